import pickle
from fractions import Fraction as F

import numpy as np
import pytest

from exactreg.arithmetic.columns import Scaled
from exactreg.data import as_table
from exactreg.design import Term, build, from_arrays, regressors_of
from exactreg.errors import ExactregError

DATA = {"y": [1, 2, 4, 3], "x": [1, 4, 9, 16], "z": [2, 0, 1, 5], "g": list("abca"), "h": list("uuvv")}
GAPS = DATA | {"x": [1, None, 9, 16], "w": [1, 2, None, 4]}


def items(column):
    return [column.item(row) for row in range(len(column))]


def matrix(columns):
    return [items(column) for column in columns]


def last(formula, data=DATA):
    return build(formula, data).regressors.columns[-1]


def test_terms_and_normalised_text():
    design = build("Y~G*x", DATA)
    assert design.formula == "y ~ g * x"
    assert design.regressors.terms == (
        Term("(Intercept)", frozenset(), (0,)),
        Term("g", frozenset("g"), (1, 2)),
        Term("x", frozenset("x"), (3,)),
        Term("g:x", frozenset("gx"), (4, 5)),
    )
    assert build("log(y) ~ . - h - 1", DATA).formula == "log(y) ~ 0 + x + z + g"


def test_literals_and_powers_are_exact():
    assert items(last("y ~ I(0.1*x + 1/3)"))[0] == F(13, 30)
    assert items(last("y ~ I(x^40)"))[3] == 2**160
    assert items(last("y ~ poly(x, 30, raw=TRUE)"))[2] == 9**30
    assert len(build("y ~ I(x*1.0000000000000000001) + I(x*1)", DATA).regressors.names) == 3


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("sqrt(x)", [1, 2, 3, 4]),
        ("I(x^1.5)", [1, 8, 27, 64]),
        ("I(sqrt(z)^2)", [2, 0, 1, 5]),
        ("log10(10^z)", [2, 0, 1, 5]),
        ("sin(pi*z)", [0, 0, 0, 0]),
        ("cos(2*pi*z/6)", [F(-1, 2), 1, F(1, 2), F(1, 2)]),
    ],
)
def test_functions_with_rational_values_give_rational_columns(term, expected):
    column = last(f"y ~ {term}")
    assert isinstance(column, Scaled)
    assert items(column) == expected


def test_a_late_irrational_entry_keeps_the_column_irrational():
    column = last("y ~ sqrt(x)", {"y": [1] * 21, "x": [1] * 20 + [2]})
    assert not column.plain
    assert float(column.item(20)) == 2**0.5


def test_missing_rows_go_before_levels_and_domains_are_looked_at():
    design = build("y ~ x + g + log(z)", GAPS)
    assert (design.nrows, design.dropped.tolist()) == (3, [1])
    assert design.regressors.names == ("(Intercept)", "x", "gc", "log(z)")
    assert build("y ~ . - x - w", GAPS).nrows == 4


def test_no_copy_is_made_when_no_row_is_dropped():
    table = as_table(DATA)
    _, x, dummy = build("y ~ x + h", table).regressors.columns
    assert x.values is table.column("x").column.values
    assert dummy.values.dtype == bool


def test_factor_takes_a_column_of_numbers_and_words():
    design = build("y ~ factor(k)", DATA | {"k": ["1", "2", "3", "4+"]})
    assert design.regressors.names[-1] == "factor(k)4+"
    assert matrix(design.for_new_rows({"k": [2]})[0]) == [[1], [1], [0], [0]]


def test_weights():
    by_name = build("y ~ z", GAPS, weights="w")
    assert (by_name.weights_name, items(by_name.weights), by_name.dropped.tolist()) == ("w", [1, 2, 4], [2])
    assert items(build("y ~ z", GAPS, weights="1/x").weights) == [1, F(1, 9), F(1, 16)]
    assert items(build("y ~ x", GAPS, weights=[0, 1, None, 0.5]).weights) == [0, F(1, 2)]
    assert items(build("y ~ x", DATA | {"n obs": [1, 2, 3, 4]}, weights="n obs").weights) == [1, 2, 3, 4]
    for weights, message in [
        ([1, 1, 1, -1], "row 4 is negative"),
        ([1], "1 weights"),
        ("0*z", "Every weight"),
    ]:
        with pytest.raises(ExactregError, match=message):
            build("y ~ x", GAPS, weights=weights)


def test_offsets_add_and_follow_new_rows():
    design = build("y ~ g + offset(x) + offset(-z)", DATA)
    assert items(design.offset) == [-1, 4, 8, 11]
    columns, offset, _ = design.for_new_rows({"g": "c", "x": 5, "z": 0.5})
    assert (matrix(columns), items(offset)) == ([[1], [0], [1]], [F(9, 2)])


def test_instruments():
    design = build("y ~ z | x + h", GAPS, instruments=True)
    assert (design.instruments.names, design.nrows) == (("(Intercept)", "x", "hv"), 3)
    assert design.with_terms([]).formula == "y ~ 1 | x + h"
    with pytest.raises(ExactregError, match="after one bar"):
        build("y ~ x", DATA, instruments=True)


def test_binary_response():
    assert items(build("h ~ x", DATA, binary_response=True).response) == [0, 0, 1, 1]
    assert items(build("y > 2 ~ x", DATA, binary_response=True).response) == [0, 0, 1, 1]
    with pytest.raises(ExactregError, match="two levels"):
        build("g ~ x", DATA, binary_response=True)


def test_readings_cover_used_float_columns():
    data = DATA | {"a": [0.1, 0.2, 0.3, 0.4], "b": [0.1 + 0.2, 1.0, 2.0, 3.0], "unused": [0.5] * 4}
    assert build("y ~ a + b", data).readings == {"a": "decimal", "b": "binary"}
    design = build("y ~ a", data, floats="binary")
    assert items(design.for_new_rows({"a": [0.1]})[0][1]) == [F(0.1)]


def test_new_rows_repeat_the_coding():
    design = build("y ~ g*poly(x, 2, raw=TRUE) + factor(z) + I(x > 3)", DATA)
    new = {name: values[2:] for name, values in DATA.items() if name != "y"}
    assert matrix(design.for_new_rows(new)[0]) == [row[2:] for row in matrix(design.regressors.columns)]
    large = build("y ~ factor(k)", {"y": [1, 2], "k": [1.0, 1e5]})
    assert matrix(large.for_new_rows({"k": [100000]})[0]) == [[1], [1]]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"g": ["a", "d"], "x": [1, 2]}, "g has the new level 'd' at row 2"),
        ({"g": ["a"]}, "no column 'x'"),
        ({"g": ["a"], "x": ["b"]}, "x is a factor"),
    ],
)
def test_bad_new_rows(new, message):
    with pytest.raises(ExactregError, match=message):
        build("y ~ g + x", DATA).for_new_rows(new)


def test_new_rows_may_all_have_a_gap():
    assert build("y ~ g + x", DATA).for_new_rows({"g": ["a", "b"], "x": [None, None]}).gaps.all()


def test_fewer_terms_are_coded_afresh_on_the_same_rows():
    smaller = build("y ~ g*z + x + offset(z)", GAPS).with_terms(["g:z", "g"])
    assert (smaller.formula, smaller.nrows) == ("y ~ g + g:z + offset(z)", 3)
    assert smaller.regressors.names == ("(Intercept)", "gc", "ga:z", "gc:z")
    assert len(smaller.for_new_rows({"g": ["a"], "z": [1]})[0]) == 4
    assert build("y ~ 0 + g + h", DATA).with_terms(["h"]).regressors.names == ("hu", "hv")
    with pytest.raises(ExactregError, match="no term 'x'"):
        smaller.with_terms(["x"])


def test_sum_coding():
    coded = build("y ~ g*x", DATA).sum_coded()
    assert coded.names == ("(Intercept)", "g1", "g2", "x", "g1:x", "g2:x")
    assert matrix(coded.columns[1:3]) == [[1, 0, -1, 1], [0, 1, -1, 0]]
    assert items(coded.columns[4]) == [1, 0, -9, 16]


def test_treatment_columns_are_among_the_full_dummies():
    design = build("y ~ g*h + g:x", DATA)
    schema = design.regressors.schema
    full = schema.recoded("dummies")
    by_key = dict(
        zip(full.column_keys(), matrix(regressors_of(full, design.variables, 4).columns), strict=True)
    )
    assert by_key["g:h", ("a", "v")] == [0, 0, 0, 1]
    assert [by_key[key] for key in schema.column_keys()] == matrix(design.regressors.columns)


def test_a_design_owns_its_rows_and_pickles():
    x = np.array([1, 4, 9, 17])
    design = build("y ~ x + g + sin(pi*x/7) + I(1/x)", DATA | {"x": x})
    before = [column.floats().tolist() for column in design.regressors.columns]
    x[:] = 1
    copy = pickle.loads(pickle.dumps(design))
    assert [column.floats().tolist() for column in copy.regressors.columns] == before
    assert items(copy.for_new_rows({"x": [7], "g": ["b"]})[0][4]) == [0]


def test_arrays():
    design = from_arrays([1, 2, None, 4], [[0, 5, 2, 3], [0, 6, 2, 3], [1, 1, 1, 1], [0, 5, 2, 3]])
    assert design.regressors.names == ("x1", "x2", "(Intercept)", "x3")
    assert (design.regressors.intercept, design.dropped.tolist()) == (2, [2])
    assert matrix(design.for_new_rows([1, 2, 2, 3])[0]) == [[1], [2], [2], [3]]
    smaller = design.with_terms(["x2"]).regressors
    assert (smaller.names, smaller.intercept) == (("x2", "(Intercept)"), 1)
    with pytest.raises(ExactregError, match="2 column"):
        design.for_new_rows([[1, 2]])
    with pytest.raises(ExactregError, match="y has 2 values, but X has 3 rows"):
        from_arrays([1, 2], [1, 2, 3])


def test_named_arrays_match_new_rows_by_name():
    design = from_arrays([1, 2], {"one": [1, 1], "a": [3, 4]})
    assert design.regressors.names == ("(Intercept)", "a")
    assert matrix(design.for_new_rows({"a": [7], "one": [1]})[0]) == [[1], [7]]
