"""Typed floats are their decimals, and computed ones are their bits."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from exactreg.data import read_matrix, read_vector
from exactreg.data.scaling import without_trailing_zeros
from exactreg.errors import ExactregError

DIGITS = {2: 3, 4: 6, 8: 15}


def by_the_rule(values):
    printed = [Decimal(str(value)) for value in values]
    if all(len(each.normalize().as_tuple().digits) <= DIGITS[values.itemsize] for each in printed):
        return "decimal", [Fraction(each) for each in printed]
    return "binary", [Fraction(float(value)) for value in values]


def random_floats(rng, dtype, rows):
    itemsize = np.dtype(dtype).itemsize
    reach = rng.choice([0, 2, {2: 2, 4: 28, 8: 280}[itemsize]])
    digits = rng.integers(1, DIGITS[itemsize] + 2)
    mantissas = rng.integers(-(10**digits), 10**digits, rows)
    exponents = rng.integers(-reach, reach + 1, rng.choice([1, rows])) - digits + rng.integers(3)
    return np.array([float(f"{m}e{e}") for m, e in np.broadcast(mantissas, exponents)]).astype(dtype)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f8", ">f4"])
@pytest.mark.parametrize("order", "CF")
def test_random_columns_follow_the_rule(dtype, order, entries):
    rng = np.random.default_rng(1)
    columns = [random_floats(rng, dtype, 150) for _ in range(60)]
    found = read_matrix(np.array(np.column_stack(columns), dtype, order=order))[1]
    assert [(each.reading, entries(each)) for each in found] == list(map(by_the_rule, columns))


@pytest.mark.parametrize(
    "odd", [0.1 + 0.2, 0.12345, 300.0, 4e9, 1e15, 1e15 + 1, 2.0**63, -(2.0**63), 1e200, 1e-200, 5e-324]
)
@pytest.mark.parametrize("usual", [0.0, 1.5, 123456789012.5])
def test_one_odd_value_outside_the_sample(odd, usual, entries):
    values = np.full(300, usual)
    values[201] = odd
    found = read_vector(values, "x")
    assert (found.reading, entries(found)) == by_the_rule(values)


def test_a_large_matrix_with_late_surprises():
    rng = np.random.default_rng(2)
    integers = rng.integers(-9999, 9999, (300_000, 4))
    matrix = integers / 1000
    matrix[-2, 1], matrix[-3, 2] = np.nan, 1 / 3
    plain, gapped, computed, _ = read_matrix(matrix)[1]
    assert plain.column.scale == Fraction(1, 1000)
    assert np.array_equal(plain.column.values, integers[:, 0])
    assert np.flatnonzero(gapped.missing).tolist() == [299_998]
    assert gapped.column.item(299_998) == 0
    assert computed.reading == "binary"
    assert np.array_equal(computed.column.values, matrix[:, 2])


@pytest.mark.parametrize(("dtype", "digits"), [(np.int64, 18), (object, 90)])
def test_trailing_zeros_go(dtype, digits):
    pairs = [(m, e) for m in (1, -9, 7, 101, -37) for e in range(digits + 2 - len(str(abs(m))))]
    values = np.array([0, *(m * 10**e for m, e in pairs)], dtype)
    found = without_trailing_zeros(values, np.zeros(len(values), int))
    assert list(zip(*found)) == [(0, 0), *pairs]


def test_the_reading_can_be_set(entries):
    assert entries(read_vector([0.1], "x", "binary")) == [Fraction(0.1)]
    assert entries(read_vector([0.1, 0.1 + 0.2], "x", "decimal")) == [
        Fraction("0.1"),
        Fraction("0.30000000000000004"),
    ]
    with pytest.raises(ExactregError, match="'binary'"):
        read_vector([0.1], "x", "binray")


@pytest.mark.parametrize("other", [0.5, 1 / 3])
def test_nan_is_missing_and_infinity_is_refused(other, entries):
    assert entries(read_vector([other, np.nan], "x")) == [Fraction(other), None]
    with pytest.raises(ExactregError, match=r"'x', row 2: -inf is infinite"):
        read_vector([other, -np.inf], "x")


def test_a_sparse_column_keeps_its_missing_rows(entries):
    values = np.zeros(1000)
    values[[101, 202, 503]] = 0.01, np.nan, 123456.7
    found = entries(read_vector(values, "x"))
    assert {row: value for row, value in enumerate(found) if value != 0} == {
        101: Fraction("0.01"),
        202: None,
        503: Fraction("123456.7"),
    }
