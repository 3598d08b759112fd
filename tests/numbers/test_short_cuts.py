"""Rounding through floats gives the digits that fractions give, or declines."""

import random
from fractions import Fraction

from flint import arb

from exactreg.numbers.precision import working
from exactreg.numbers.rational import to_ball
from exactreg.numbers.rounding import narrow_ball_to_decimal, rational_to_decimal


def test_near_ties_and_powers_of_ten():
    draw, settled = random.Random(1), 0
    for _ in range(3000):
        digits = draw.randint(1, 15)
        leading = draw.choice([draw.randrange(10 ** (digits - 1), 10**digits), 10**digits - 1])
        off = Fraction(draw.randint(-9, 9), 10 ** draw.randint(1, 20))
        value = (
            draw.choice([-1, 1]) * (leading + Fraction(1, 2) + off) * Fraction(10) ** draw.randint(-330, 310)
        )
        with working(96):
            found = narrow_ball_to_decimal(to_ball(value), digits)
        if found is not None:
            settled += 1
            assert found.as_tuple() == rational_to_decimal(value, digits).as_tuple()
    assert 500 < settled < 2500


def test_a_wide_ball_is_rounded_only_if_both_its_ends_agree():
    draw, settled = random.Random(2), 0
    for _ in range(2000):
        middle = (draw.randrange(10**5, 10**6) + 0.5) * (
            1 + draw.uniform(-1, 1) * 2.0 ** -draw.randint(20, 50)
        )
        radius = middle * draw.random() * 2.0 ** -draw.randint(20, 50)
        if (found := narrow_ball_to_decimal(arb(middle, radius), 6)) is not None:
            settled += 1
            for end in (Fraction(middle) - Fraction(radius), Fraction(middle) + Fraction(radius)):
                assert found == rational_to_decimal(end, 6)
    assert 500 < settled < 1500
