"""Formulas that call functions, against R's answers on made-up data with gaps (see r_calls.R)."""

import json
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy

import exactreg as er
from exactreg.design import build
from exactreg.design.values import Value
from exactreg.models.analyses.audit.derivatives import RecordedData

DATA = Path(__file__).with_name("r_calls.csv")
CALLS = json.loads(DATA.with_suffix(".json").read_text())


def floats(values):
    return [None if value is None else float(value) for value in values]


@pytest.mark.parametrize(("formula", "names", "params", "nobs"), CALLS, ids=[call[0] for call in CALLS])
def test_a_call_means_what_it_does_in_r(formula, names, params, nobs):
    fit = er.ols(formula, DATA)
    assert fit.nobs == nobs
    assert floats(fit.params) == pytest.approx(params, rel=1e-9, abs=1e-12)
    assert names in (None, list(fit.params.keys()))
    if re.search(r"\b(ave|cumsum|rank|rep(?!\(NA))\(", formula):
        with pytest.raises(er.ExactregError, match="no column"):
            fit.predict(DATA)
        return
    predicted = np.delete(np.array(floats(fit.predict(DATA).mean)), fit.problem.rows("rows").dropped)
    assert predicted.tolist() == pytest.approx(floats(fit.fittedvalues))


SMALL = {"y": [3, 5, 4, 9, 8, 12, 11, 17], "x": [1, 2, 3, 4, 6, 7, 9, 16], "g": list("abcabcab")}


@pytest.mark.parametrize(
    "terms",
    ["scale(x)", "I(x - mean(x))", "I(x/max(x))", "poly(x, 3)", "cut(x, 3)", "as.numeric(g)", "C(g, Sum)",
     'relevel(g, "c")', 'factor(g, labels=c("u", "v", "w"))', "ordered(g)", "I(x > median(x))"],
)  # fmt: skip
def test_one_new_row_is_coded_as_the_fit_coded_it(terms):
    fit = er.ols(f"y ~ {terms}", SMALL)
    for row in (2, 7):
        new = {name: values[row] for name, values in SMALL.items()}
        assert float(fit.predict(new).mean[0]) == pytest.approx(float(fit.fittedvalues[row]))


def test_new_rows_without_a_value_get_none():
    assert floats(er.ols("y ~ cut(x, c(0, 4, 20))", SMALL).predict({"x": [21, 4]}).mean) == [None, 5.25]
    fit = er.ols("y ~ lag(x)", SMALL)
    assert list(fit.predict({"x": [1, 2]}).mean) == [None, fit.fittedvalues[0]]
    assert list(fit.predict({"lag(x)": [1]}).mean) == [fit.fittedvalues[0]]


def test_statistics_and_lags_come_before_the_subset():
    fit = er.ols("y ~ I(x - mean(x)) + lag(y)", SMALL, subset="x > 2")
    by_hand = {"y": SMALL["y"][2:], "x": [x - 6 for x in SMALL["x"][2:]], "before": SMALL["y"][1:-1]}
    assert list(fit.params) == list(er.ols("y ~ x + before", by_hand).params)


def test_levels_are_dropped_after_the_subset():
    fit = er.ols('y ~ relevel(g, "c")', SMALL, subset='g != "c"')
    assert list(fit.params.keys())[1:] == ['relevel(g, "c")b']
    assert list(er.ols("y ~ C(g, Sum)", SMALL, subset='g != "c"').params.keys())[1:] == ["C(g, Sum)1"]
    with pytest.raises(er.ExactregError, match="R would drop them"):
        er.ols("y ~ C(g, sum)", SMALL, subset='g != "c"')


def test_declared_levels_count_though_no_row_has_them():
    frame = pd.DataFrame(SMALL).assign(g=pd.Categorical(SMALL["g"], ["c", "unused", "a", "b"]))
    by_hand = SMALL | {"g": [{"c": 1, "a": 3, "b": 4}[g] for g in SMALL["g"]]}
    assert list(er.ols("y ~ as.numeric(g)", frame).params) == list(er.ols("y ~ g", by_hand).params)


@pytest.mark.parametrize(("unit", "first"), [("D", 18262), ("h", 18262 * 86400)])
def test_dates_count_days_and_times_count_seconds(unit, first):
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta(SMALL["x"], unit)
    by_hand = SMALL | {"x": [first + x * (3600 if unit == "h" else 1) for x in SMALL["x"]]}
    fit = er.ols("y ~ as.numeric(t)", pd.DataFrame({"y": SMALL["y"], "t": times}))
    assert list(fit.params) == list(er.ols("y ~ x", by_hand).params)
    midnight = fit.predict(pd.DataFrame({"t": [pd.Timestamp("2020-01-01")]}))
    assert midnight.mean[0] == fit.params[0] + first * fit.params[1]


@pytest.mark.parametrize("trend", ["seq_along(y)", "I(1:8)", "c(1:4, 5, 6, 7, 8)"])
def test_a_trend(trend):
    by_hand = SMALL | {"x": range(1, 9)}
    assert list(er.ols(f"y ~ {trend}", SMALL).params) == list(er.ols("y ~ x", by_hand).params)


def test_a_value_on_a_computed_break_goes_where_r_puts_it():
    data = {"y": [1, 2, 4, 3], "x": [-2, -0.1, 3, 3.7]}
    for right in ("TRUE", "FALSE"):
        design = build(f"y ~ 0 + cut(x, 6, right={right}, labels=FALSE)", data)
        assert design.regressors.columns[0].floats().tolist() == [1, 2, 6, 6]
    with pytest.raises(er.ExactregError, match="lies on a break"):
        er.ols("y ~ cut(x + 0, 6, right=FALSE)", data)


def test_a_model_without_coefficients():
    empty, line = er.ols("y ~ 0 + offset(x)", SMALL), er.ols("y ~ x + offset(x)", SMALL)
    assert (len(empty.params), empty.df_resid, empty.rss) == (0, 8, 73)
    assert list(empty.predict({"x": [5]}).mean) == [5]
    assert er.compare(empty, line).statistic == line.test("(Intercept) = x = 0").statistic
    assert "y ~ 0" in str(er.glm("y ~ 0", SMALL, family="poisson"))


def test_a_model_without_coefficients_predicts_each_new_row():
    for fit in (er.ols("y ~ 0", SMALL), er.ols(er.cross_products("y ~ 0", SMALL))):
        assert list(fit.predict({"x": [1, 2]}).mean) == [0, 0]
    assert list(er.ols("y ~ 0 + offset(x)", SMALL).predict({"x": [None]}).mean) == [None]


@pytest.mark.parametrize("weights", [None, "1/w", [None, 1, Fraction(1, 2), 1]])
def test_a_new_row_without_a_weight_still_has_a_mean(weights):
    fit = er.wls("y ~ x", SMALL | {"w": SMALL["x"]}, weights="1/w")
    whole = fit.predict({"x": [3, 4], "w": [1, 2]})
    found = fit.predict({"x": [3, None, 4, 3], "w": [None, 0, 2, 1]}, weights=weights)
    assert list(found.mean) == [whole.mean[0], None, whole.mean[1], whole.mean[0]]
    assert found.conf_int[0] == whole.conf_int[0]
    assert list(found.pred_int) == [(None, None), (None, None), whole.pred_int[1], whole.pred_int[0]]
    assert "PI lower" in str(found)


def test_a_result_joins_the_columns_of_a_file():
    table, frame = er.read_table(DATA), pd.read_csv(DATA)
    found = [
        er.ols("log(e^2) ~ h + m", {**d, "e": er.ols("y ~ x", d, subset="k > 0").resid})
        for d in (table, frame)
    ]
    assert found[0].rows_used.tolist() == found[1].rows_used.tolist()
    assert floats(found[0].params) == floats(found[1].params)
    assert np.array_equal(table["m"], frame.m, equal_nan=True)
    assert list(table["m"])[:2] == [Fraction(19, 5), None]
    assert er.wls("y ~ x", table, weights=table["k"]).params == er.wls("y ~ x", table, weights="k").params


def test_a_half_is_rounded_as_in_r():
    data = {"y": range(7), "x": [0.15, 0.25, 0.35, 0.45, 0.55, 0.65, -0.15]}
    found = build("y ~ 0 + round(x, 1)", data).regressors.columns[0].floats()
    assert found.tolist() == [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, -0.1]
    for term in ("np.round(x, 1)", "round(3 * x, 1)"):
        with pytest.raises(er.ExactregError, match="halfway"):
            er.ols(f"y ~ {term}", data)


def test_means_of_more_groups_than_a_factor_may_have():
    units = np.arange(9000) // 3
    data = {"unit": units, "x": np.arange(9000) ** 2 % 17}
    data["y"] = 3 * data["x"] + units**2
    assert er.ols("I(y - ave(y, unit)) ~ I(x - ave(x, unit))", data).params == [0, 3]


def test_new_rows_get_the_weights_that_need_no_other_row():
    fit, new = er.wls("y ~ x", SMALL, weights="ifelse(x > 4, 1, 3)"), {"x": [2, 9]}
    assert fit.predict(new).pred_int[0] == fit.predict(new, weights=[3, 1]).pred_int[0]
    with pytest.raises(er.ExactregError, match="weight of each new row"):
        er.wls("y ~ x", SMALL, weights="x/mean(x)").predict(new).pred_int  # noqa: B018


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ('day > as.Date("2020-06-01")', 'day > "2020-06-01"'),
        ('as.Date(day) <= "2020-06-01"', 'day <= "2020-06-01"'),
        ("which(m > 3)", "m > 3"),
        ("-which(m > 3)", "is.na(m) | m <= 3"),
        ("-which.max(y)", "y < max(y, na.rm=TRUE)"),
        ("-c(which.min(m), 1)", "seq_along(m) > 1 & (is.na(m) | m > min(m, na.rm=TRUE))"),
        ("is.finite(m)", "!is.na(m)"),
    ],
)
def test_other_ways_to_type_a_subset(typed, plain):
    first, second = (er.ols("y ~ x", DATA, subset=text) for text in (typed, plain))
    assert 5 < first.nobs < 38
    assert list(first.params) == list(second.params)


def test_coefficients_that_vanish_beside_roots_are_exactly_zero():
    assert er.ols("scale(y) ~ scale(x) + scale(x^2)", SMALL).params[0] == 0
    assert er.ols("y ~ poly(x, 2)", {"x": [1, 2, 3, 4, 5], "y": [1, 3, 4, 3, 1]}).params[1] == 0
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["x", "y"])
    assert er.ols("scale(y) ~ scale(x)", frame).params[0] == 0


def test_a_dot_after_the_bar_is_the_regressors():
    short = er.iv("y ~ x + g + offset(m) | . - x + z + k", DATA)
    assert short.formula == "y ~ x + g + offset(m) | g + z + k"
    assert list(short.params) == list(er.iv(short.formula, DATA).params)


@pytest.mark.parametrize(
    "terms",
    ["scale(x)", "I(x - mean(x))", "lag(x)", "D(x)", "cut(x, 2)", "poly(x, 2)", "as.numeric(g)", "I(1:8)",
     'relevel(g, "b")', "C(g, Sum)", 'factor(g, labels="L")', "pmin(x, np.median(x))"],
)  # fmt: skip
def test_sums_refuse_what_needs_all_rows(terms):
    with pytest.raises(er.ExactregError, match="all the rows"):
        er.cross_products(f"y ~ {terms}", SMALL)


def test_sums_add_for_functions_of_one_row():
    formula = (
        'y ~ (x > 9) + I(h %in% c("lo", "hi")) + pmax(k, 2) + factor(k %% 3) + I(z > 0 | m > 3) + floor(z)'
    )
    frame = pd.read_csv(DATA)
    first, *rest = (er.cross_products(formula, frame[start : start + 2]) for start in range(0, len(frame), 2))
    added, whole = er.ols(sum(rest, first)), er.ols(formula, frame)
    assert dict(added.params.items()) == dict(whole.params.items())


def test_marginal_means_are_refused_by_name():
    with pytest.raises(er.ExactregError, match="Marginal means"):
        er.ols("y ~ g", SMALL).emmeans("g")


def test_nothing_is_learned_from_symbols():
    with pytest.raises(er.ExactregError, match=r"mean\(\) cannot take symbols"):
        er.ols("y ~ I(x - mean(x))", SMALL | {"x": [sympy.Symbol("a"), *SMALL["x"][1:]]})


def test_orthogonal_polynomials_are_not_printed_as_powers():
    assert "poly(x, 2)2" in str(er.ols("y ~ poly(x, 2)", SMALL).equation())


@pytest.mark.parametrize(
    "term",
    [
        "poly(x, 3)",
        "ifelse(x > 5, x^2, log(x))",
        "pmax(x^2, 10)",
        "I(x^2 %% 0.7)",
        "poly(x, log(x), degree=2)",
        "cbind(x^2, 1/x)",
    ],
)
def test_the_audit_differentiates_the_new_functions(term):
    design, step = build(f"y ~ {term}", SMALL), Fraction(1, 10**9)
    found = RecordedData(design).derivatives("x").regressors
    moved = design.for_new_rows({"x": [x + step for x in SMALL["x"]]}).columns
    for j, column in enumerate(design.regressors.columns[1:], 1):
        assert Value(found[j]).column(8).floats() == pytest.approx(
            ((moved[j] - column) / step).floats(), rel=1e-6
        )


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("x + (1 | g)", "Mixed models"),
        ("x | g", "Absorbed fixed effects"),
        ("splines::bs(x, df=4)", "Splines"),
        ("I(m - mean(m))", "na.rm=TRUE"),
        ("max(x, 0)", "pmax"),
        ("lag(x, -1)", "disagree"),
        ("stats::lag(x)", "does not move"),
        ('relevel(g, "B")', "no level 'B'"),
        ("relevel(k, 3)", 'ref="3"'),
        ("factor(g, levels=1:3)", "None of these"),
        ('factor(g, labels=c("u", "v"))', "one label for each"),
        ("cut(x, c(1, 1, 3))", "different numbers"),
        ("cut(x, z)", "fixed values"),
        ("scale(x - x)", "same in every row"),
        ('ifelse(x > 5, "u", 0)', "both must be"),
        ("ifelse(x > 5, g, h)", "is a factor"),
        ("I(C(g, sum))", "term of its own"),
        ("log(poly(x, 2))", "term of its own"),
        ("C(g, Diff)", "not supported"),
        ("I(k %% 0)", "divides by zero"),
        ('I(k == "none" | k > 5)', "read as numbers"),
        ('I(k %in% c("none", "1")) + k', "read as numbers"),
        ('I(g < "b")', "only be compared"),
        ("I(x %in% 1:1e9)", "limit"),
        ("diff(" * 25 + "x" + ")" * 25, "limit"),
        ("C(g, , 1)", "contr.poly"),
        ("C(g, sum, 3)", "from 1 to 2"),
        ("pmin(x, , z)", "argument is missing"),
        ("ave(x, h)", "every row"),
        ("ave(x, g, FUN=sd)", "choices"),
        ("rank(m)", "na.last"),
        ("log(cbind(x, z))", "term of its own"),
        ("poly(x, z, k, m, degree=30)", "limit"),
        ("rep(1:9, 1e9)", "limit"),
        ("x[-1]", "subset="),
        ("factor(cycle(x))", "seq_along"),
        ("poly(x, max(k), raw=TRUE)", "a variable and a degree"),
        ("c(NA, diff(x, 2))", "one value for each row"),
        ("I(x - mean(x[m > 0]))", "na.rm=TRUE"),
        ("I(x - mean(x[k]))", "not a condition"),
        ("log()", "needs its argument"),
    ],
    ids=lambda text: text[:25],
)
def test_refusal(terms, message):
    with pytest.raises(er.ExactregError, match=re.escape(message)):
        er.ols(f"y ~ {terms}", DATA)
