"""The limb cross-product against plain sums of fractions."""

import itertools
import random
from fractions import Fraction

import numpy as np
import pytest

from exactreg.arithmetic.columns import Scaled
from exactreg.arithmetic.shifted import Shifted
from exactreg.arithmetic.sparse import scaled_cross


def plain_sum(a, b):
    pairs = ((x, y) for x, y in zip(a.values.tolist(), b.values.tolist()) if x and y)
    if a.holds_doubles or b.holds_doubles:
        pairs = ((Fraction(x), Fraction(y)) for x, y in pairs)
    return sum(x * y for x, y in pairs) * a.scale * b.scale


def assert_exact(left, right=None):
    found = scaled_cross(left, right).tolist()
    assert found == [[plain_sum(a, b) for b in right or left] for a in left]


def whole(values, scale=1):
    fits = all(-(2**63) <= value < 2**63 for value in values)
    return Scaled(np.array(values, np.int64 if fits else object), scale)


@pytest.mark.parametrize("bits", [1, 20, 21, 22, 23, 41, 42, 43, 62, 63, 64, 84, 126, 127, 840, 841])
@pytest.mark.parametrize("rows", [1, 512, 513, 2047, 2048, 2049, 4097])
def test_largest_values_at_the_limb_and_block_bounds(bits, rows):
    top = 2**bits - 1
    columns = [whole([top] * rows), whole([-top] * rows), whole(([top, 1 - top] * rows)[:rows])]
    assert_exact(columns)
    assert_exact([whole([-top - 1] * rows)], columns)


def test_sums_that_outgrow_a_machine_word():
    rows, top = 2048 * 1100, 2**22 - 1
    column = Scaled(np.full(rows, top, np.int32))
    assert scaled_cross([column])[0, 0] == rows * top**2


def test_sums_of_several_limbs_that_outgrow_a_machine_word():
    rows, top = 2048 * 1100, 2**63 - 1
    assert scaled_cross([Scaled(np.full(rows, top))])[0, 0] == rows * top**2


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
def test_extremes_of_each_integer_type(dtype):
    limits = np.iinfo(dtype)
    values = np.array([limits.min, limits.max, 0, 1, limits.max - 1], dtype)
    assert_exact([Scaled(values), Scaled(values[::-1], Fraction(-3, 7)), Scaled(values > 0)])


@pytest.mark.parametrize(
    "values",
    [
        [1e-200, 1e200, -3.3],
        [1e-200, 3e-200, 0.0],
        [5e-324, -1.5e-323, 2.2250738585072014e-308],
        [5e-324, 1.7976931348623157e308, -1.0],
        [1e308, -1.7976931348623157e308, 1e307],
        [1e-120, 1e120, 0.1],
        [0.0, -0.0, 0.0],
        [1 - 2.0**-53, -(1 - 2.0**-53), 2.0**-10 + 2.0**-62],
        [1 - 2.0**-53, 0.5 + 2.0**-22, 2.0**-11 + 2.0**-63],
    ],
)
def test_doubles_of_any_magnitude(values):
    columns = [Scaled(np.array(values)), Scaled(np.array([0.1, 1e200, -7.0])), whole([3, -1, 2**40])]
    assert_exact(columns)
    assert_exact(columns[:1])
    assert_exact(columns[2:], columns[:1])


def test_doubles_whose_limbs_all_round_up():
    assert_exact([Scaled(np.full(4100, 1 - 2.0**-53)), Scaled(np.full(4100, 2.0**-53 - 1))])


@pytest.mark.parametrize("tiny_rows", [0, 1, 30, 3000])
def test_a_few_small_doubles_among_many(tiny_rows):
    rng = np.random.default_rng(tiny_rows)
    values = rng.normal(size=(2, 5000))
    values[0, rng.choice(5000, tiny_rows, replace=False)] *= 1e-30
    columns = [*map(Scaled, values), Scaled(rng.integers(-99, 99, 5000), Fraction(1, 10))]
    assert_exact(columns)
    assert_exact(columns[1:], columns[:1])


def test_very_long_integers():
    assert_exact([whole([10**5000 + 1, -(7**4000), 0]), whole([1, 2, 3], Fraction(1, 10**3000))])


@pytest.mark.parametrize("bits", [1, 7, 20, 21, 22, 41, 63, 64, 150])
@pytest.mark.parametrize("exponent", [2, 3, 10, 21, 64])
def test_powers(bits, exponent):
    rng, top = random.Random(bits), 2**bits - 1
    base = whole(
        [top, -top, 0, -1, 2 ** (bits - 1), *(rng.randint(-top, top) for _ in range(20))], Fraction(-2, 3)
    )
    doubles = Scaled(np.random.default_rng(bits).normal(size=25))
    assert_exact([base, base**exponent, doubles**exponent, doubles])
    assert_exact([(base**exponent).take(slice(2, 4))])


@pytest.mark.parametrize("bits", [1, 7, 22, 50, 63, 90])
@pytest.mark.parametrize("widest", [1, 19, 60, 300])
def test_shifted_decimals(bits, widest):
    rng, top = random.Random(bits), 2**bits - 1
    mantissas = whole([top, -top, 0, *(rng.randint(-top, top) for _ in range(20))], Fraction(1, 10**9))
    shifts = np.array([widest, widest, *(rng.randint(0, widest) for _ in range(21))])
    column = Shifted(mantissas, np.array([10**k for k in range(widest + 1)], object), shifts)
    parts = [column.take(slice(row, row + 1)) for row in range(5)]
    assert column.bits == (top * 10**widest).bit_length()
    assert column.item(1) == Fraction(-top * 10**widest, 10**9)
    assert_exact([column, mantissas, column**3])
    assert_exact(parts)


def grouped_columns(seed, rows=1100):
    """Dummies of two factors, alone and times other columns, beside dense columns and long powers."""
    rng = np.random.default_rng(seed)
    g, h = ([Scaled(codes == k) for k in range(33)] for codes in rng.integers(34, size=(2, rows)))
    slope = random_column(random.Random(seed), rows)
    few = [Scaled(rng.integers(-9, 30, rows), Fraction(1, 10)) for _ in range(2)]
    return [few[0], *g, slope, *(each * slope for each in h), few[0] ** 201, few[1] ** 180, few[1] ** 20]


@pytest.mark.parametrize("seed", range(8))
def test_sums_by_group(seed):
    left = grouped_columns(seed)
    right = [column * left[0] for column in left[:40]] + left[-2:]
    picked = [0, 1, 2, 33, 34, 35, -4, -3, -2, -1]
    for other in (None, right):
        found = scaled_cross(left, other)
        for i, j in itertools.product(picked, picked):
            assert found[i, j] == plain_sum(left[i], (other or left)[j])


def random_column(rng, rows):
    scale = Fraction(rng.randint(-50, 50), rng.choice([1, 3, 1000, 2**70]))
    if rng.random() < 0.4:
        centre, spread = rng.randint(-600, 600), rng.choice([0, 5, 40, 400])
        exponents = (centre + rng.randint(-spread, spread) for _ in range(rows))
        return Scaled(np.array([rng.uniform(-1, 1) * 2.0**e for e in exponents]), scale)
    bound = 2 ** rng.choice([0, 7, 21, 22, 42, 63, 64, 130, 300])
    return whole([rng.randint(-bound, bound) for _ in range(rows)], scale)


@pytest.mark.parametrize("seed", range(60))
def test_random_mixtures(seed):
    rng = random.Random(seed)
    rows = rng.choice([1, 2, 17, 100])
    left, right = ([random_column(rng, rows) for _ in range(rng.randint(1, 4))] for _ in range(2))
    assert_exact(left)
    assert_exact(left, right)


@pytest.mark.parametrize(("count", "rows"), [(1, 1_100_000), (3, 40_000), (9, 130_000), (17, 70_000)])
def test_strips_and_threads_at_the_largest_limbs(count, rows):
    rng = np.random.default_rng(count)
    values = (2**22 - 1 - rng.integers(0, 3, (count, rows))) * rng.choice([-1, 1], (count, 1))
    parts = np.array_split(values, 4, axis=1)
    expected = sum((part @ part.T).astype(object) for part in parts)
    assert scaled_cross([Scaled(column) for column in values]).tolist() == expected.tolist()


@pytest.mark.parametrize("share", [0, 0.01, 0.6])
def test_rare_limbs_of_long_columns_of_doubles(share):
    rng, rows = np.random.default_rng(3), 2 * 2**14 + 77
    small = np.where(rng.random((3, rows)) < share, 2.0 ** -rng.integers(10, 45, (3, rows)), 1)
    small[0, -1] = 2.0**-30  # Past the whole blocks, which then may hold no rare limb at all.
    a, b, c = (Scaled(values) for values in rng.uniform(1, 2, (3, rows)) * small * [[1], [-1], [1e5]])
    columns = [a, Scaled(rng.integers(-(2**40), 2**40, rows)), b, c]
    wholes = [(column.whole().values.astype(object), column.whole().scale) for column in columns]
    assert scaled_cross(columns).tolist() == [[(x @ y) * s * t for y, t in wholes] for x, s in wholes]
