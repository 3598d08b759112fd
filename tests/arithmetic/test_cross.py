import operator
import pickle
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest

from exactreg.arithmetic.columns import Derived, Scaled, constant
from exactreg.arithmetic.cross import cross
from exactreg.numbers import elementary, to_decimal
from exactreg.numbers.precision import FIRST_RUNG, working


def columns(length, scale=1):
    rng = np.random.default_rng(length)
    x = Scaled(rng.integers(1, 60, length), Fraction(scale) / 10)
    y = Scaled(rng.normal(size=length) * 10.0 ** rng.integers(-8, 8, length))
    return [x, y, 1 / x, y / x, Scaled(rng.random(length) < 0.5) / x, x / x - 1]


def exact_cross(left, right):
    left, right = ([[c.item(i) for i in range(len(c))] for c in side] for side in (left, right))
    return [[sum(map(operator.mul, a, b)) for b in right] for a in left]


def test_short_sums_are_fractions():
    some = columns(40)
    result = cross(some).tolist()
    assert all(isinstance(v, Fraction) for row in result for v in row)
    assert result == exact_cross(some, some)


@pytest.mark.parametrize("scale", ["1", "1e-150", "1e290", "1e-310", "1e400"])
def test_long_sums_enclose_and_equal_the_fractions(scale):
    some = columns(510, scale)
    for left, right in ((some, None), (some[2:4], some[:3])):
        lazy, expected = cross(left, right), exact_cross(left, right or left)
        ball = lazy.ball(FIRST_RUNG)
        for i, j in np.ndindex(lazy.shape):
            middle, radius = (Fraction(str(part.fmpq())) for part in (ball[i, j].mid(), ball[i, j].rad()))
            assert abs(middle - expected[i][j]) <= radius
        assert lazy.tolist() == expected


@pytest.mark.parametrize("share", [0.001, 0.05, 0.9])
def test_doubles_of_which_some_are_far_smaller_than_the_rest(share):
    rng, length = np.random.default_rng(2), 4_500

    def doubles():
        small = 10.0 ** -rng.integers(3, 25, length)
        return Scaled(rng.normal(size=length) * np.where(rng.random(length) < share, small, 1))

    whole = Scaled(rng.integers(-(2**40), 2**40, length))
    some = [doubles(), whole, doubles()]
    for left, right in ((some, None), (some[:2], some[1:]), ([whole], some), (some, [whole])):
        assert cross(left, right).tolist() == exact_cross(left, right or left)


def test_many_rows_with_logs_and_reciprocals():
    whole = np.random.default_rng(1).integers(1, 200, 40_000)
    x = Scaled(whole, Fraction(1, 10))
    lazy = cross([constant(1, len(x)), 1 / x, Derived(elementary.log, x)])
    assert lazy.ball(FIRST_RUNG)[1, 2].rel_accuracy_bits() > 80
    counts = list(enumerate(np.bincount(whole).tolist()))[1:]
    with mpmath.workdps(70):
        expected = mpmath.fsum(n * mpmath.log(mpmath.mpf(v) / 10) * 10 / v for v, n in counts)
    for digits in (20, 45):
        assert to_decimal(lazy[1, 2], digits) == Decimal(mpmath.nstr(expected, digits))
    assert lazy[0, 0] == 40_000
    assert cross([1 / x])[0, 0].exact() == sum(Fraction(100 * n, v * v) for v, n in counts)


def test_fractional_power_of_a_zero_that_balls_do_not_hold():
    logs = Derived(elementary.log, Scaled(np.array([10, 20]), Fraction(1, 10)))
    with mpmath.workdps(40):
        expected = float(mpmath.log(2) ** 3)
    assert float(cross([Derived(elementary.power, logs, Fraction(3, 2))])[0, 0]) == expected


def test_the_same_sum_twice_is_known_to_be_equal():
    logs = [Derived(elementary.log, columns(300)[0])]
    assert cross(logs)[0, 0] == cross(logs)[0, 0]


def test_pickles_and_threads():
    some, before = columns(600)[:4], flint.ctx.prec
    lazy, expected = pickle.loads(pickle.dumps(cross(some))), exact_cross(some[2:3], some[3:])[0][0]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda digits: to_decimal(lazy[2, 3], digits), range(5, 200, 10)))
    assert results == [to_decimal(expected, digits) for digits in range(5, 200, 10)]
    assert flint.ctx.prec == before


def test_a_part_of_a_part_keeps_its_exact_sums():
    x, y = columns(20)[:2]
    part = cross([Derived(elementary.log, x), x, y]).take([2, 0, 1], [0, 1, 2])
    assert part.take([2, 0], [1, 2]).value == cross([x, y]).value
    assert type(part[0, 1]) is Fraction and part[0, 1] == exact_cross([y], [x])[0][0]


@pytest.mark.parametrize("weighted", [False, True])
def test_sums_beside_a_large_factor_enclose_the_fractions(weighted):
    rng = np.random.default_rng(5)
    levels, other = rng.integers(0, 70, 900), rng.integers(0, 40, 900)
    dense = Scaled(rng.integers(1, 9, 900), Fraction(1, 10))
    columns = [Scaled(levels == j) for j in range(1, 71)] + [Scaled(other == 3) * dense, 1 / dense]
    weights = 1 / (dense + 1)
    sums = cross(columns, [column * weights for column in columns] if weighted else None)
    found = sums.ball(FIRST_RUNG)
    with working(4 * FIRST_RUNG):
        assert found.contains(flint.arb_mat(sums.rational()))
    assert min(found[j, j].rel_accuracy_bits() for j in (0, 33, 70, 71)) > 90
