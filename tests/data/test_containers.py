"""Lists, arrays and frames."""

import datetime
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy

import exactreg as er
from exactreg.data import as_table, read_matrix, read_vector
from exactreg.data.variables import factor_of
from exactreg.errors import ExactregError

TENTHS = [Fraction(1, 10), None, Fraction(-5, 2)]


def column_of(values):
    return as_table({"x": values}).column("x")


@pytest.mark.parametrize(
    "values",
    [
        [0.1, None, -2.5],
        (0.1, float("nan"), -2.5),
        ["0.1", "NA", "-5/2"],
        [" 1e-1", "", "−2.5"],
        [Decimal("0.1"), Decimal("NaN"), Decimal("-2.50")],
        [Fraction(1, 10), None, Fraction(-5, 2)],
        ["0.1", pd.NA, -2.5],
        [np.float32(0.1), np.nan, sympy.Rational(-5, 2)],
        np.array(["0.1", "", "-2.5"]),
        np.array([b"0.1", b"NA", b"-2.5"]),
        np.array(["0.1", "", "-2.5"], "T"),
        np.array(["0.1", "nan", "-2.5"], np.longdouble),
        np.array(TENTHS),
        np.ma.array([0.1, np.inf, -2.5], mask=[0, 1, 0]),
        np.ma.array(["0.1", "word", "-2.5"], mask=[0, 1, 0]),
        *(pd.Series([0.1, None, -2.5], dtype=t) for t in ("f4", "f8", "Float32", "Float64", object)),
        *(pd.Series(["0.1", None, "-2.5"], dtype=t) for t in (object, "string")),
        pd.Series([0.1, None, -2.5], index=[7, 7, 0]),
        pd.Series([0.1, None, -2.5], dtype="Sparse[float]"),
        pd.array([0.1, None, -2.5], dtype="Float32"),
        pd.Index([0.1, None, -2.5], dtype="f4"),
        *(pl.Series([0.1, None, -2.5], dtype=t) for t in (pl.Float32, pl.Float64)),
        pl.Series([0.1, float("nan"), -2.5]),
        pl.Series(["0.1", None, "-2.5"]),
        pl.Series([Decimal("0.1"), None, Decimal("-2.5")]),
    ],
)
def test_every_container_gives_the_same_numbers(values, entries):
    assert entries(column_of(values)) == TENTHS
    assert entries(read_vector(values, "y")) == TENTHS


def test_arrow_columns(entries):
    pa = pytest.importorskip("pyarrow")
    arrays = [
        pa.array([0.1, None, -2.5]),
        pa.array([0.1, None, -2.5], pa.float32()),
        pa.array(["0.1", None, "-2.5"]),
        pa.array([Decimal("0.1"), None, Decimal("-2.5")]),
    ]

    def read(array):
        return entries(column_of(pd.Series(pd.arrays.ArrowExtensionArray(array))))

    assert list(map(read, arrays)) == [TENTHS] * 4
    assert read(pa.array([2**63 - 1, None])) == [2**63 - 1, None]
    assert read(pa.array([True, None, False])) == [1, None, 0]
    assert read(pa.array(["b", None, "a"]).dictionary_encode()) == ["b", None, "a"]


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", ">i8"])
def test_integer_extremes(dtype, entries):
    extremes = [int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)]
    assert entries(column_of(np.array(extremes, dtype))) == extremes
    assert entries(column_of(np.ma.array([*extremes, 1], dtype, mask=[0, 0, 1]))) == [*extremes, None]


@pytest.mark.parametrize(("dtype", "value"), [("Int64", 1 - 2**63), ("UInt64", 2**64 - 1)])
def test_nullable_integers_do_not_pass_through_floats(dtype, value, entries):
    values = [value, None]
    for each in (values, pd.Series(values, dtype=dtype), pl.Series(values, dtype=getattr(pl, dtype))):
        assert entries(column_of(each)) == values


@pytest.mark.parametrize(
    "values",
    [
        [True, None, False],
        ["TRUE", "NA", "FALSE"],
        pd.Series([True, None, False], dtype="boolean"),
        pl.Series([True, None, False]),
    ],
)
def test_truth_values(values, entries):
    table = as_table({"x": values})
    assert table.column("x").logical
    assert entries(table.column("x")) == [1, None, 0]
    assert entries(factor_of(table.column("x"))) == ["TRUE", None, "FALSE"]


@pytest.mark.parametrize(
    "make",
    [list, np.array, pd.Series, pd.Categorical, pl.Series, lambda v: pl.Series(v, dtype=pl.Categorical)],
)
def test_the_word_none_is_a_level_and_none_itself_is_missing(make, entries):
    values = ["Some", "None", None, "All", "None"]
    found = column_of(make(values))
    assert found.levels == ("All", "None", "Some")
    assert entries(found) == values


def test_declared_levels_keep_their_order_and_unused_ones_go():
    order = ["low", "mid", "high"]
    assert column_of(pd.Categorical(["high", "low"], order)).levels == ("low", "high")
    assert column_of(pl.Series(["high", "low"], dtype=pl.Enum(order))).levels == ("low", "high")
    assert column_of(pd.Series([10, 2], dtype="category")).levels == ("2", "10")


def test_numbers_as_levels_are_in_numeric_order(entries):
    found = factor_of(as_table({"x": [10.0, 2.5, None, -1.0]}).column("x"))
    assert found.levels == ("-1", "2.5", "10")
    assert entries(found) == ["10", "2.5", None, "-1"]


@pytest.mark.parametrize(
    "values",
    [["1", "1", "oops"], [1, 2.5, "oops"], pd.Series(["1", "1", "oops"]), pl.Series(["1", "1", "oops"])],
)
def test_a_stray_word_is_refused_at_its_row(values):
    table = as_table({"x": values})
    with pytest.raises(ExactregError, match="'x', row 3: 'oops' is not a number"):
        table.column("x")
    assert "oops" in table.column_or_words("x").levels


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([datetime.date(2020, 1, 1)], "date"),
        (np.array(["2020-01-01"], "M8[ns]"), "date"),
        (np.array([1], "m8[ns]"), "date"),
        (pd.Series(pd.to_datetime(["2020-01-01"], utc=True)), "date"),
        (pl.Series([datetime.date(2020, 1, 1)]), "date"),
        (np.array([1j]), "not a rational"),
        ([[1, 2]], "not a rational"),
        ([Decimal("Infinity")], "row 1"),
        ({1, 2}, "sequence"),
        (np.ones((2, 2)), "one column"),
    ],
)
def test_other_values_are_refused(values, cause):
    with pytest.raises(ExactregError, match=cause):
        column_of(values)


@pytest.mark.parametrize(
    "data",
    [
        {"a": [1, 2], "b": [0.5, 0.1]},
        [{"a": 1, "b": 0.5}, {"a": 2, "b": 0.1}],
        pd.DataFrame({"a": [1, 2], "b": [0.5, 0.1]}),
        pl.DataFrame({"a": [1, 2], "b": [0.5, 0.1]}),
        np.array([(1, 0.5), (2, 0.1)], [("a", "i4"), ("b", "f4")]),
    ],
)
def test_tables(data, entries):
    table = as_table(data)
    assert (table.names, table.nrows) == (("a", "b"), 2)
    assert entries(table.column("b")) == [Fraction(1, 2), Fraction(1, 10)]


def test_only_a_column_that_is_used_can_be_refused(entries):
    table = as_table({"height": [1, 2], "b": [3, 4], "short": [1]})
    assert entries(table.column("height")) == [1, 2]
    with pytest.raises(ExactregError, match="1 values, but the data has 2 rows"):
        table.column("short")
    with pytest.raises(ExactregError, match="Did you mean 'height'"):
        table.column("hieght")


@pytest.mark.parametrize("make", [list, np.array, np.asfortranarray, np.ma.array, sympy.Matrix, pd.DataFrame])
def test_matrices(make, entries):
    columns = read_matrix(make([[1, 0.1], [1, 0.2], [1, 7]]))[1]
    assert list(map(entries, columns)) == [[1, 1, 1], [Fraction(1, 10), Fraction(1, 5), 7]]


def test_rows_of_long_integers_beside_floats(entries):
    assert entries(read_matrix([[2**70 + 1, 0.5], [1, 1.5]])[1][0]) == [2**70 + 1, 1]


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [([[1, 2], [3]], "Row 2"), (np.ones((2, 2, 2)), "shape"), ([["a"], ["b"]], "factor"), (3, "sequence")],
)
def test_bad_matrices(matrix, cause):
    with pytest.raises(ExactregError, match=cause):
        read_matrix(matrix)


@pytest.mark.parametrize("shape", [(0, 2), (3, 0)])
def test_empty_matrices(shape):
    assert [len(each.column) for each in read_matrix(np.ones(shape))[1]] == [shape[0]] * shape[1]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("value", [True, np.int8(3), 2**62, 0.5, 1 / 3])
def test_columns_own_their_rows(value, order, entries):
    matrix = np.full((4, 2), value, order=order)
    masked = np.ma.array(matrix[:, 0], mask=[0, 1, 0, 0])
    columns = [*read_matrix(matrix)[1], read_vector(matrix[:, 0], "y"), read_vector(masked, "y")]
    before = list(map(entries, columns))
    matrix[:], masked.mask[:] = 0, True
    assert list(map(entries, columns)) == before


def test_arrays_need_no_heavy_library():
    script = "import sys, exactreg.data as d; d.read_matrix([[1.5]]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "polars", "sympy", "charset_normalizer"} & set(loaded.split())


@pytest.mark.parametrize("whole", [7, 10**15 - 1, 10**15 + 1, 2**53 + 1])
def test_an_integer_among_typed_floats_leaves_them_typed(whole, entries):
    assert entries(column_of([whole, None, 0.1])) == [whole, None, Fraction(1, 10)]


@pytest.mark.parametrize("dtype", ["i8", "u8"])
def test_a_matrix_of_integer_extremes(dtype, entries):
    rows = [[int(np.iinfo(dtype).min), 1], [int(np.iinfo(dtype).max), 2]]
    assert list(map(entries, read_matrix(np.array(rows, dtype))[1])) == list(map(list, zip(*rows)))


@pytest.mark.parametrize("labels", [["y", "x", "g"], ["y", "x", 7]])
def test_a_frame_is_read_as_it_was_when_the_fit_was_made(labels):
    frame = pd.DataFrame(dict(zip(labels, ([1, 2, 4, 8, 3, 5], [1, 2, 3, 4, 6, 7], [1, 1, 2, 2, 3, 3]))))
    expected = er.ols("y ~ x", frame).robust("cluster", groups=[1, 1, 2, 2, 3, 3]).cov_params().tolist()
    fit = er.ols("y ~ x", frame)
    frame.iloc[0] = 3
    frame.columns = ["a", "b", "c"]
    assert fit.robust("cluster", groups=str(labels[2])).cov_params().tolist() == expected
