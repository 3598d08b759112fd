"""`subset=`. The data are made up. R's values are from lm() in R, to 12 digits."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from command import run

import exactreg as er

DATA = pd.DataFrame(
    {
        "y": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, None, 8, 9, 7],
        "x": [0, 7, 1, 8, 2, 8, 1, 9, 2, 8, 4, 5, 9, 3],
        "z": [1, 4, 1, 5, 2, 6, 3, 5, 1, 7, 3, None, 8, 2],
        "g": list("abcbcbcabcbccb"),
        "w": [-1, 2, 1, 3, 1, 2, 2, 1, 1, 3, 1, 2, 1, 2],
    },
    index=list("ABCDEFGHIJKLMN"),
)
CONDITION = 'x > 0 & g != "a"'
CHOSEN = (DATA.x > 0) & (DATA.g != "a")
FROM_R = [
    ("y ~ log(x) + g", 'x > 0 & g != "a"', [3.19268252799, 0.891096105591, 0.996859949884]),
    ("y ~ scale(x)", "z < 6", [3.67236024845, -0.311732599628]),
    ("y ~ poly(x, 2)", "-c(6, 13)", [4.03277570506, -1.52051293996, -3.47205536931]),
    ("y ~ x", "1:4", [3.61, -0.34]),
    ("y ~ x", "x < max(x)", [4.2972972973, 0.0162162162162]),
    ("y ~ x", "!(z > 5)", [4.1231884058, -0.0942028985507]),
    ("y ~ x", "z > 5 | x <= 5", [3.58671952428, 0.490584737364]),
    ("y ~ I(x - mean(x))", 'g %in% c("b", "c")', [4.89208494208, 0.137837837838]),
    ("y ~ x", "seq(1, 13, 2)", [2.93769470405, 0.691588785047]),
]


@pytest.mark.parametrize(("formula", "subset", "expected"), FROM_R)
def test_the_answers_of_r(formula, subset, expected):
    assert list(map(float, er.ols(formula, DATA, subset=subset).params)) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    "fit",
    [
        lambda data, **more: er.ols("y ~ log(x) + g", data, **more),
        lambda data, **more: er.wls("y ~ x + g", data, "w", **more),
        lambda data, **more: er.wls("y ~ x + g", data, DATA.w.iloc[::-1], **more),
        lambda data, **more: er.iv("y ~ x | z", data, **more),
        lambda data, **more: er.glm("y ~ x + g", data, family="poisson", **more),
        lambda data, **more: er.ridge("y ~ x + g", data, k=2, **more),
        lambda data, **more: er.lasso("y ~ x + g", data, lam=1, **more),
        lambda data, **more: er.stepwise("y ~ x + z + g", data, **more),
        lambda data, **more: er.ols("y ~ x + offset(z)", data, **more).robust("cluster", groups="g"),
        lambda data, **more: er.ols("y ~ x", data, **more).robust("cluster", groups=DATA.w),
        lambda data, **more: er.ols(er.cross_products("y ~ x + g", data, "w", **more)),
    ],
)
def test_every_estimator_fits_the_chosen_rows(fit):
    found, expected = fit(DATA, subset=CONDITION), fit(DATA[CHOSEN])
    assert found.nobs == expected.nobs
    assert np.array_equal(found.params, expected.params)
    assert not hasattr(expected, "bse") or np.array_equal(found.bse, expected.bse)


@pytest.mark.parametrize(
    "subset",
    [
        "-c(1, 8)",
        "c(9:14, 2:7)",
        CHOSEN,
        CHOSEN.iloc[::-1],
        CHOSEN.to_numpy(),
        CHOSEN.tolist(),
        CHOSEN.astype("boolean").where(CHOSEN),
        [chosen or None for chosen in CHOSEN],
        pl.Series(CHOSEN.tolist()),
        DATA.index[CHOSEN],
        "x > 0 & x + 2*z != 19 | is.na(z)",
    ],
)
def test_each_form_chooses_the_same_rows(subset):
    expected = er.ols("y ~ 0 + x + z", DATA[CHOSEN])
    for fit in (
        er.ols("y ~ 0 + x + z", DATA, subset=subset),
        er.ols(DATA.y, DATA[["x", "z"]], subset=subset),
    ):
        assert fit.params == expected.params
        assert fit.resid.to_pandas().equals(expected.resid.to_pandas())
        assert pickle.loads(pickle.dumps(fit)).params == expected.params


@pytest.mark.parametrize(
    ("subset", "message"),
    [
        ([1, 2, 3, 4], "from 0 or from 1"),
        (range(5), "from 0 or from 1"),
        (slice(5), "from 0 or from 1"),
        (CHOSEN * 1, "from 0 or from 1"),
        (list("ABCD"), "pandas Index"),
        ([True, False], "2 values, but the data has 14"),
        (CHOSEN.iloc[1:], "label 'A'"),
        (pd.Index(["A", "Z"]), "label 'Z'"),
        ("0:5", "counted from 1"),
        ("c(1, -2)", "mixes"),
        ("c(1, 2, 2, 3)", "row 2 more than once"),
        ("-15", "row 15, but the data has 14"),
        ("x", "not a condition"),
        (" ", "empty"),
        ("x > 99", "every row of the 14"),
        ("x == 4", "in the subset: column 'y' is missing in 1 of 1"),
    ],
)
def test_refusals(subset, message):
    with pytest.raises(er.ExactregError, match=message):
        er.ols("y ~ x", DATA, subset=subset)


def test_a_fault_matters_only_in_a_chosen_row():
    with pytest.raises(er.ExactregError, match="row 3"):
        er.ols("y ~ log(x - 1)", DATA, subset="x > 0")
    logs = DATA.assign(x=DATA.x.where(DATA.x > 0, -np.inf))
    assert er.ols("y ~ x", logs, subset=CHOSEN).params == er.ols("y ~ x", DATA[CHOSEN]).params
    for formula, subset in [("y ~ x", "1:5"), ("y ~ lag(x)", CHOSEN)]:
        with pytest.raises(er.ExactregError, match="infinite"):
            er.ols(formula, logs, subset=subset)


def test_a_covariance_keeps_the_rows_and_columns_of_the_chosen():
    full = np.array([[Fraction(1, 2) ** abs(i - j) for j in range(14)] for i in range(14)])
    expected = er.gls("y ~ x", DATA[CHOSEN], full[CHOSEN][:, CHOSEN])
    for covariance in (full, er.ar1("1/2")):
        assert er.gls("y ~ x", DATA, covariance, subset=CONDITION).params == expected.params


def test_plain_arrays_have_no_names_for_a_condition():
    y, X = [1, 2, 4], [[1], [2], [3]]
    assert er.ols(y, X, subset="seq(1, 2)").params[0] == 1
    with pytest.raises(er.ExactregError, match="X has no column names"):
        er.ols(y, X, subset="x1 > 1")


def test_symbols():
    t = sympy.Symbol("t")
    data = {"y": [t, 5, 1, 2], "x": [0, 9, 1, 2]}
    assert er.ols("y ~ x", data, subset="x < 9").params["x"].equals(1 - t / 2)
    assert er.ols(data["y"], [[1, x] for x in data["x"]], subset="-2").params[1].equals(1 - t / 2)
    with pytest.raises(er.ExactregError, match="holds symbols"):
        er.ols("y ~ x", data, subset="y < 3")


def test_sums_refuse_what_would_differ_by_chunk():
    with pytest.raises(er.ExactregError, match="each chunk"):
        er.cross_products("y ~ x", DATA, subset="x < max(x)")
    with pytest.raises(er.ExactregError, match="cross_products"):
        er.ols(er.cross_products("y ~ x", DATA), subset="x > 0")


def test_the_command_line_counts_the_subset_apart_from_the_missing(tmp_path):
    DATA.to_csv(path := tmp_path / "data.csv", index=False)
    arguments = ["fit", path, "y ~ x", "--subset", "-c(1, 8)"]
    counts = "11 rows (2 rows left out by the subset, 1 row with missing values dropped)"
    assert counts in " ".join(run(*arguments).output.split())
    found = json.loads(run(*arguments, "--format", "json").output)
    assert (found["nobs"], found["excluded_rows"], found["dropped_rows"]) == (11, 2, 1)


@pytest.mark.parametrize(
    "fit",
    [
        lambda data: er.ols("y ~ log(x) + g", data),
        lambda data: er.ols("y ~ ifelse(x > 4, x, 0)", data),
        lambda data: er.ols(data.y, data[["x", "w"]]),
        lambda data: er.wls("y ~ x", data, "1/x"),
        lambda data: er.gls("y ~ x", data, er.ar1("1/2")),
        lambda data: er.iv("y ~ x | z", data),
        lambda data: er.glm("y ~ x", data, family="poisson"),
        lambda data: er.glm("y ~ x", data, family="Gamma"),
        lambda data: er.ridge("y ~ x", data, k=1),
        lambda data: er.lasso("y ~ x", data, lam=1),
        lambda data: er.ols(er.cross_products("y ~ x + g", data)),
    ],
)
def test_a_new_row_with_a_missing_value_predicts_none_even_alone(fit):
    fit = fit(DATA[CHOSEN])
    new = DATA.iloc[1:3].assign(x=[None, 1.0])
    both, alone = fit.predict(new), fit.predict(new.iloc[0])
    assert both.mean[0] is None and alone.mean == [None]
    assert float(both.mean[1]) == float(fit.predict(new.iloc[1]).mean[0])
    assert np.isnan(np.asarray(getattr(alone, "conf_int", alone.mean), float)).all()
    assert str(alone)
