import itertools
import math
import operator
import pickle
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from exactreg.arithmetic.columns import Derived, Scaled, constant
from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.denominators import from_fractions
from exactreg.arithmetic.matrix import matrix
from exactreg.arithmetic.sources import Source
from exactreg.numbers import elementary, to_float
from exactreg.numbers.real import signed_root

OPERATORS = [operator.add, operator.sub, operator.mul, operator.truediv]
STORED = [
    (np.array([True, False, True, True]), 1),
    (np.array([-(2**31), 2**31 - 1, 0, 7], np.int32), Fraction(-1, 10)),
    (np.array([-(2**63), 2**63 - 1, 2**53 + 1, -1]), 1),
    (np.array([46341, -46341, 3, 1], np.int32), Fraction(10**30, 7)),
    (np.array([1e-200, 1e200, -0.1, 5e-324]), 1),
    (np.array([0.1, 0.0, 1.7e308, -3.0]), Fraction(1, 3)),
    (np.array([10**400, -3, 10**30, 1], object), Fraction(1, 10**20)),
    (np.array([3**90, -3, 10**30, 1], object), Fraction(1, 10**20)),
    (np.zeros(4, np.int32), 10**40),
]
CASES = [(Scaled(values, scale), [Fraction(v) * scale for v in values.tolist()]) for values, scale in STORED]
CASES.append((1 / CASES[3][0], [1 / v for v in CASES[3][1]]))


def assert_holds(column, values):
    assert [column.item(i) for i in range(len(column))] == values
    assert column.floats().tolist() == [to_float(v) for v in values]
    assert column.signs().tolist() == [(v > 0) - (v < 0) for v in values]


@pytest.mark.parametrize("op", OPERATORS)
def test_operators_between_columns(op):
    for (a, xs), (b, ys) in itertools.product(CASES, CASES):
        if op is not operator.truediv or all(ys):
            assert_holds(op(a, b), list(map(op, xs, ys)))


@pytest.mark.parametrize("op", OPERATORS)
@pytest.mark.parametrize("number", [0, -1, Fraction(2, 3), 0.1, np.int64(2**62), np.float32(0.5)], ids=repr)
def test_operators_with_constants(op, number):
    exact = Fraction(number.item() if isinstance(number, np.generic) else number)
    for column, values in CASES:
        if op is not operator.truediv or exact:
            assert_holds(op(column, number), [op(v, exact) for v in values])
        if op is not operator.truediv or all(values):
            assert_holds(op(number, column), [op(exact, v) for v in values])


@pytest.mark.parametrize(("column", "values"), CASES)
def test_powers_signs_rows_and_pickles(column, values):
    for exponent in (0, 1, 2, 3, 7, *([-1, -2] if all(values) else [])):
        assert_holds(column**exponent, [v**exponent for v in values])
    assert_holds(abs(column), [abs(v) for v in values])
    assert_holds(pickle.loads(pickle.dumps(-column)), [-v for v in values])
    assert_holds(column.take(np.array([3, 0, 0])).take(slice(0, 2)), [values[3], values[0]])
    assert_holds(column.take(np.zeros(4, bool)), [])
    assert column.item(-1) == values[-1]


@pytest.mark.parametrize(
    ("op", "args", "reference"),
    [
        (elementary.log, (), mpmath.log),
        (elementary.log10, (), mpmath.log10),
        (elementary.sqrt, (), mpmath.sqrt),
        (elementary.signed_sqrt, (), mpmath.sqrt),
        (elementary.exp, (), mpmath.exp),
        (elementary.sin, (), mpmath.sin),
        (elementary.cos, (), mpmath.cos),
        (elementary.power, (Fraction(-2, 3),), lambda x: mpmath.cbrt(x) ** -2),
    ],
)
def test_functions_round_correctly(op, args, reference):
    whole = np.array([1000, 1001, 999, 8000, 10**5, 1, *np.random.default_rng(0).integers(1, 600_000, 300)])
    column = Derived(op, Scaled(whole, Fraction(1, 1000)), *args)
    with mpmath.workdps(60):
        expected = [float(reference(mpmath.mpf(v) / 1000)) for v in whole.tolist()]
    assert column.floats().tolist() == expected
    assert [float(column.item(i)) for i in range(20)] == expected[:20]
    assert column.signs().tolist() == np.sign(expected).tolist()


def test_zeros_of_sums_of_products():
    logs = Derived(elementary.log, Scaled(np.full(4, 2)))
    total = logs * Scaled(np.array([0, 0, 1, 1])) + Scaled(np.array([0, 1, 0, 1])) * logs
    assert total.floats().tolist() == [0, math.log(2), math.log(2), math.log(4)]
    assert total.signs().tolist() == [0, 1, 1, 1]


def test_irrational_constants():
    root = signed_root(Fraction(2))
    assert (Scaled(np.array([0, 1, -4])) * root).floats().tolist() == [0, 2**0.5, -4 * 2**0.5]
    assert (root - constant(root, 2)).signs().tolist() == [0, 0]


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("gap", [0, Fraction(1, 10**12), Fraction(1, 3**900), 1], ids=range(4))
def test_residuals_under_cancellation(gap, lazy):
    rng = np.random.default_rng(3)
    data = rng.integers(-(10**6), 10**6, (3, 300))
    xs = [Scaled(row, Fraction(1, 100)) for row in data]
    truth = [Fraction(1, 3), Fraction(-22, 7), Fraction(10**6)]
    y = sum(x * b for x, b in zip(xs, truth))
    b = matrix([[value + gap] for value in truth])
    if lazy:
        b = matrix([[3, 1, 0], [1, 3, 0], [0, 0, 7]]).deferred_inverse() @ (
            matrix([[3, 1, 0], [1, 3, 0], [0, 0, 7]]) @ b
        )
    assert_holds(y - combinations(xs, b)[0], [-gap * Fraction(v, 100) for v in data.sum(axis=0).tolist()])


def test_one_overflow_leaves_the_other_rows_right():
    values = np.random.default_rng(4).uniform(1e9, 1e10, 200)
    values[0] = 1e308
    x, b = Scaled(values, Fraction(10, 3)), Fraction(5, 7)
    assert_holds(combinations([x], matrix([[b]]))[0], [x.item(i) * b for i in range(200)])


def test_long_sums_of_computed_columns():
    x = np.arange(1, 4)
    total = sum(1 / Scaled(x + j) for j in range(1200))
    expected = [sum(Fraction(1, v + j) for j in range(1200)) for v in x.tolist()]
    assert_holds(pickle.loads(pickle.dumps(total)), expected)


def test_unlike_fractions():
    rng = random.Random(5)
    values = [Fraction(rng.randint(-99, 99), rng.getrandbits(40) + 1) for _ in range(300)]
    column = from_fractions(values)
    assert_holds(column, values)
    assert_holds(column - column, [0] * 300)


@pytest.mark.parametrize("values", [[0, 0], [1, 0, 1], [1947, -1962, 0, 3], [8388607, 1000000], [10**12, 7]])
def test_the_last_digit_of_counts_is_that_of_their_digits(values):
    source = Source(Scaled(np.array(values)))
    assert source.is_count == source.digits.is_count
    assert source.last_digit == pytest.approx(source.digits.last_digit, rel=1e-12, abs=0)
