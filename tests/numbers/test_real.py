import copy
import decimal
import itertools
import math
import operator
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest

from exactreg.errors import ExactregError, UndecidedError
from exactreg.numbers import Real, elementary, is_zero, to_decimal
from exactreg.numbers.real import PI, evaluate, signed_root

ROOT_TWO = signed_root(Fraction(2))


def hidden(value):
    """A rational that no ball holds exactly."""
    return Real(operator.sub, Fraction(value) + Fraction(1, 3), Fraction(1, 3))


def log(value):
    return evaluate(elementary.log, Fraction(value))


@pytest.mark.parametrize("kind", "eEfgG%")
def test_format_agrees_with_float(kind):
    rng = random.Random(kind)
    layouts = ["", "+", " ", "#", "z", "14", "<14", "*^15", "=+14", "014", ",", "_", "015,", "016,", "<014"]
    # Short mantissas, since float's own % rounds when it multiplies by 100.
    values = [0.0, 0.5, 2.5, -0.125, 999999.5, 2.0**-14, -(2.0**-40), 2.0**80, 9.99993896484375]
    values += [rng.randint(-(10**6), 10**6) * 2.0 ** rng.randint(-40, 20) for _ in range(6)]
    for value, layout, precision in itertools.product(values, layouts, ["", ".0", ".2", ".25"]):
        spec = layout + precision + kind
        assert format(hidden(value), spec) == format(value, spec), spec


def test_plain_and_invalid_formats():
    assert (str(ROOT_TWO), f"{PI:.4}", f"{PI:>18}") == ("1.4142135623731", "3.142", "  3.14159265358979")
    with pytest.raises(ValueError, match="Invalid format"):
        format(PI, "d")


def test_float_is_correctly_rounded_at_ties_and_at_both_ends_of_the_range():
    two = Fraction(2)
    ties = [1 + two**-53, 1 + 3 * two**-53, two**-1075, 3 * two**-1075, two**-1022 - two**-1075]
    for tie, nudge, side in itertools.product(ties, (0, two**-60, -(two**-60), two**-300), (1, -1)):
        value = side * tie * (1 + nudge)
        assert float(hidden(value)) == float(value)
    assert float(hidden(two**1024 - two**970)) == math.inf
    assert float(hidden(two**1024 - two**970 - 1)) == np.finfo(float).max
    assert float(evaluate(elementary.exp, Fraction(-(10**30)))) == 0


@pytest.mark.parametrize("value", [0, 3, -3, "5/2", "-7/2", "1/7", "-1/7", 10**3000 + Fraction(1, 2)])
def test_whole_parts(value):
    value = Fraction(value)
    for function in (math.floor, math.ceil, int, round, lambda x: round(x, 1), lambda x: x // 2):
        assert function(hidden(value)) == function(value)
    assert hidden(value) % 2 == value % 2


def test_whole_part_too_long_to_write():
    with pytest.raises(OverflowError):
        int(evaluate(elementary.exp, Fraction(10**12)))


def test_exact_ties():
    root = signed_root(hidden("9/400"))
    assert root == Fraction(3, 20)
    assert operator.eq(Fraction(3, 20), root)
    assert operator.ne(Fraction(3, 21), root)
    assert (f"{root:.1f}", to_decimal(root, 1)) == ("0.2", Decimal("0.2"))
    assert ROOT_TWO * ROOT_TWO == 2
    assert ROOT_TWO * signed_root(Fraction(3)) == signed_root(Fraction(6))
    assert log(2) + 1 == log(2) + 1


@pytest.mark.parametrize(
    "three", [3, 3.0, Fraction(3), Decimal(3), np.int64(3), np.float32(3), Fraction(np.int64(3))], ids=repr
)
def test_mixed_arithmetic_is_exact(three):
    value = Fraction(10**30, 7)
    for op in (operator.add, operator.sub, operator.mul, operator.truediv):
        assert op(hidden(value), three).exact() == op(value, 3)
        assert op(three, hidden(value)).exact() == op(3, value)
    assert ROOT_TWO < three < PI
    assert hidden(3) == three


def test_infinities_and_library_functions():
    assert -math.inf < PI < np.float32("inf")
    assert Decimal("inf") > PI
    assert math.nan != PI
    assert PI + math.inf == math.inf
    assert math.sqrt(hidden(4)) == 2
    assert round(PI, np.int64(25)) == Fraction("3.1415926535897932384626434")


def test_powers():
    with mpmath.workdps(60):
        assert to_decimal(3**ROOT_TWO, 40) == Decimal(mpmath.nstr(3 ** mpmath.sqrt(2), 40))
        assert to_decimal(PI ** Fraction(-2, 3), 40) == Decimal(mpmath.nstr(mpmath.cbrt(mpmath.pi) ** -2, 40))
        rounded_base = Fraction(1, 3) ** ROOT_TWO
        assert isinstance(rounded_base, float) or abs(rounded_base - 3 ** -mpmath.sqrt(2)) < 1e-50
    assert (ROOT_TWO**0, ROOT_TWO**-2, hidden(0) ** Fraction(1, 3)) == (1, Fraction(1, 2), 0)
    with pytest.raises(ZeroDivisionError):
        hidden(0) ** Fraction(-1, 3)
    with pytest.raises(ExactregError, match="negative"):
        (-PI) ** Fraction(1, 3)


def test_undecided_values_say_so():
    zero = log(2) + log(3) - log(6)
    assert (str(zero), f"{zero:.2f}", float(zero), is_zero(zero)) == ("undecided", "0.00", 0, False)
    with pytest.raises(UndecidedError):
        bool(zero)
    with pytest.raises(ZeroDivisionError):
        float(1 / hidden(0))


def test_to_decimal_agrees_with_decimal_division():
    rng = random.Random(1)
    for _ in range(400):
        digits = rng.choice([1, 2, 15, 60, 1500])
        top, bottom = (rng.getrandbits(rng.choice([8, 90, 3000])) + 1 for _ in range(2))
        if rng.random() < 0.5:
            top = (10 * rng.randrange(10 ** (digits - 1), 10**digits) + 5) * 10**400 + rng.randint(-1, 1)
            bottom = 10 ** rng.randrange(900)
        top *= rng.choice([1, -1])
        expected = decimal.Context(prec=digits).divide(top, bottom)
        for value in (Fraction(top, bottom), hidden(Fraction(top, bottom))):
            result = to_decimal(value, digits)
            assert (result, len(result.as_tuple().digits)) == (expected, digits)


def test_many_digits_whatever_the_decimal_context():
    expected = decimal.Context(prec=6000).sqrt(2)
    with decimal.localcontext(prec=3, rounding=decimal.ROUND_DOWN):
        assert to_decimal(ROOT_TWO, 6000) == expected
        assert f"{ROOT_TWO:.5999f}" == str(expected)


@pytest.mark.parametrize("text", ["-1.50", "12e30", "0.00", "-7e-400", "0." + "142857" * 1000], ids=range(5))
def test_decimals_are_read_exactly(text):
    assert (hidden(1) * Decimal(text)) == Fraction(Decimal(text))


def test_deep_chains_pickle_and_copy():
    total = sum((hidden(i) for i in range(3000)), ROOT_TWO)
    for clone in (pickle.loads(pickle.dumps(total)), copy.deepcopy(total)):
        assert clone == total
        assert float(clone) == 2999 * 1500 + math.sqrt(2)


def test_threads_share_values_and_restore_the_precision():
    before, shared, lengths = flint.ctx.prec, log(7) * 1, range(5, 900, 7)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda digits: to_decimal(shared, digits), lengths))
    assert results == [decimal.Context(prec=digits).ln(7) for digits in lengths]
    assert flint.ctx.prec == before


def test_irrational_near_ties():
    tiny = log(2) / 10**200
    assert [to_decimal(Fraction(1, 4) + side * tiny, 1) for side in (-1, 1)] == [
        Decimal("0.2"),
        Decimal("0.3"),
    ]
    assert [round(Fraction(5, 2) + side * tiny) for side in (-1, 1)] == [2, 3]
