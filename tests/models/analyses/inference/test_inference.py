"""Robust covariances, hypotheses, restrictions, analyses of variance and predictions."""

import json
import math
import pickle
import random
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from models.estimators.test_against_r import cases
from reference import assert_close, least_squares, made_up, stored_cases, times, transpose
from tex import assert_compiles

import exactreg as er

arithmetics = pytest.mark.parametrize("arithmetic", ["exact", "mpmath", "float"])


def check(fit, case, /, **figures):
    """Compare every listed figure: one that nothing reads is a KeyError."""
    expected = dict(case["expected"])
    assert expected.pop("terms") == fit.params.keys()
    rel = 1e-8 if case["id"] == "robust-newey-west" else 1e-10
    assert_close({"nobs": fit.nobs, "coef": fit.params, **figures}, expected, rel)


def frame(rows=24, seed=1):
    """Made-up data, in which c = a + b."""
    rng = np.random.default_rng(seed)
    data = {name: rng.integers(1, 30, rows) for name in ("y", "a", "b", "w")}
    labels = {"g": np.resize(["p", "q", "r-s"], rows), "firm": np.arange(rows) * 5 // rows}
    return pd.DataFrame({**data, "c": data["a"] + data["b"], **labels})


@arithmetics
@cases("robust")
def test_robust_against_r(case, arithmetic):
    fit, options = er.ols(case["formula"], case["data"], arithmetic=arithmetic), case["options"]
    fits = {k: fit.robust(k, groups=options.get("cluster"), lags=options.get("lag")) for k in options["type"]}
    covariances = {kind: each.cov_params().tolist() for kind, each in fits.items()}
    check(fit, case, se_by_type={k: each.bse for k, each in fits.items()}, vcov_by_type=covariances)


@arithmetics
@cases("hypothesis")
def test_hypothesis_against_r(case, arithmetic):
    fit = er.ols(case["formula"], case["data"], arithmetic=arithmetic)
    small = fit.restrict(*case["options"]["hypothesis"])
    for test in (fit.test(*case["options"]["hypothesis"]), er.compare(small, fit)):
        check(fit, case, df=test.df, f=test.statistic, p=test.pvalue, rss=fit.rss, rss_restricted=small.rss)


@arithmetics
@cases("anova")
def test_anova_against_r(case, arithmetic):
    fit = er.ols(case["formula"], case["data"], arithmetic=arithmetic)
    for name, rows in case["expected"].items():
        table = fit.anova(int(name.removeprefix("type")))
        assert table.keys() == [row["term"] for row in rows]
        for found, row in zip(table, rows):
            figures = {"df": found.df, "ss": found.ss, "f": found.fvalue, "p": found.pvalue}
            assert_close(figures, {key: value for key, value in row.items() if key != "term"})


@arithmetics
@cases("predict")
def test_predict_against_r(case, arithmetic):
    fit = er.ols(case["formula"], case["data"], arithmetic=arithmetic)
    found = fit.predict(case["data"].parent / case["options"]["newdata"])
    ends = [*zip(*found.conf_int), *zip(*found.pred_int)]
    names = [f"{kind}_{end}" for kind in ("confidence", "prediction") for end in ("lower", "upper")]
    check(fit, case, **dict(zip(names, ends)), se_fit=found.se, fit=found.mean)


@pytest.mark.parametrize("case", stored_cases("hard-inputs/cases.json", lambda c: "type1_ss" in c["exact"]))
def test_terms_keep_their_order(case):
    table = er.ols(case["formula"], case["data"]).anova()
    assert {row.term: row.ss for row in table} == {k: F(v) for k, v in case["exact"]["type1_ss"].items()}


@pytest.mark.parametrize("seed", range(3))
def test_sandwiches_equal_their_definitions(seed):
    y, X = made_up(random.Random(seed), 12, 2)
    _, e, bread = least_squares(y, X)
    solved, groups = times(X, bread), [i * i % 5 for i in range(12)]
    h = [sum(a * b for a, b in zip(*pair)) for pair in zip(solved, X)]
    kernels = [
        ("HC2", {}, lambda i, j: (i == j) / (1 - h[i])),
        ("HC3", {}, lambda i, j: (i == j) / (1 - h[i]) ** 2),
        ("cluster", {"groups": groups}, lambda i, j: (groups[i] == groups[j]) * F(3, 2) * F(11, 9)),
        ("newey_west", {"lags": 5}, lambda i, j: max(0, 1 - F(abs(i - j), 6))),
    ]
    for kind, options, kernel in kernels:
        middle = [[e[i] * e[j] * kernel(i, j) for j in range(12)] for i in range(12)]
        found = er.ols(y, X).robust(kind, **options).cov_params()
        assert found.tolist() == times(times(transpose(solved), middle), solved)
        assert isinstance(found[0, 0], F)


@pytest.mark.parametrize("rows", [40, 700])
@pytest.mark.parametrize(
    "options", [{"kind": "cluster", "groups": "firm"}, {"kind": "newey_west", "lags": 6}, {}]
)
def test_lazy_sums_agree_with_floats(rows, options):
    fits = [er.wls("y ~ log(a) + b", frame(rows), "1/w", arithmetic=name) for name in ("exact", "float")]
    exact, rounded = (fit.robust(**options) for fit in fits)
    assert_close([*exact.bse, exact.fvalue], [*rounded.bse, rounded.fvalue])
    assert er.to_decimal(exact.bse[1], 50) > 0


@pytest.mark.parametrize("kind", ["HC1", "HC3", "cluster"])
def test_zero_weights_are_absent_rows(kind):
    data, options = frame(), {"groups": "firm"} if kind == "cluster" else {}
    data.loc[data.firm == 0, "w"] = 0
    both = [er.wls("y ~ a", each, "w").robust(kind, **options) for each in (data, data[data.w > 0])]
    assert both[0].cov_params() == both[1].cov_params()


@pytest.mark.parametrize("container", ["frame", "arrays", "lists", "file"])
def test_groups_are_those_at_the_time_of_the_fit(container, tmp_path):
    source, path = frame(), tmp_path / "data.csv"
    source.to_csv(path, index=False)
    expected = er.ols("y ~ a", source).robust("cluster", groups=source.firm).cov_params()
    arrays = {name: np.array(values) for name, values in source.items()}
    data = {"frame": source, "arrays": arrays, "lists": source.to_dict("list"), "file": path}[container]
    fit = er.ols("y ~ a", data)
    path.write_text("y\n1\n")
    source.loc[0, "firm"] = 3
    if isinstance(data, dict):
        data["firm"][0] = 3
    for each in (fit, pickle.loads(pickle.dumps(fit))):
        assert each.robust("cluster", groups="firm").cov_params() == expected


@arithmetics
def test_robust_edges(arithmetic):
    data = frame().assign(lone=np.arange(24) == 3, gap=[None, *range(23)])
    fit = er.ols("y ~ log(a) + b + lone", data, arithmetic=arithmetic)
    for options, message in [
        ({"kind": "HC3"}, "row 4 has leverage 1"),
        ({"kind": "cluster", "groups": [1] * 24}, "one cluster"),
        ({"kind": "cluster", "groups": "gap"}, "missing at row 1"),
        ({"kind": "cluster", "groups": [1, 2]}, "2 values"),
        ({"kind": "cluster"}, "needs groups"),
        ({"kind": "newey_west", "lags": 1.5}, "whole number"),
    ]:
        with pytest.raises(er.ExactregError, match=message):
            fit.robust(**options)
    within = er.ols("y ~ a + factor(firm)", data, arithmetic=arithmetic).robust("cluster", groups="firm")
    assert within.fvalue is None and "singular" in str(within)
    with pytest.raises(er.ExactregError, match="singular"):
        within.test("a = factor(firm)1 = 0")


def test_a_vanishing_robust_variance_is_flagged():
    assert "trusted" in str(er.ols("y ~ g", frame()).robust("cluster", groups="g"))


def test_own_instruments_give_the_ordinary_sandwich():
    assert er.iv("y ~ a | a", frame()).robust().cov_params() == er.ols("y ~ a", frame()).robust().cov_params()


def test_hypotheses_as_text():
    fit = er.ols("y ~ a * g + I(a^2) + `my b`", frame().rename(columns={"b": "my b"}))
    for name, pvalue in fit.pvalues.items():
        assert fit.test(f"{name} = 0").pvalue == pvalue
    same = ["2a - `gr-s`/3 = 1/2", "12*a == 3 + 2 gr-s", "-(gr-s + 1.5) / 6 = -a"]
    assert len({fit.test(text).statistic for text in same}) == 1
    assert fit.test("a = I(a ^ 2) = 0").statistic == fit.test(["a", "I(a^2)", "a + I(a^2)"]).statistic
    assert fit.test(", ".join(fit.params.keys()[1:])).statistic == fit.fvalue


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = 1, a = 2", "'a = 2' contradicts 'a = 1'"),
        ("a = a", "whatever"),
        ("a = 0", "'a = 0' is not estimable"),
        ("a * b = 1", "not linear"),
        ("a / 0", "by zero"),
        ("a > 0", "linear equation"),
        ("Intercept", "Did you mean '\\(Intercept\\)'"),
        ("print(1)", "no coefficient"),
        ("a =", "Expected"),
        ("(" * 5000, "limit"),
    ],
)
def test_bad_hypotheses(text, message):
    with pytest.raises(er.ExactregError, match=message):
        er.ols("y ~ a + b + c", frame()).test(text)


def test_rank_deficient_fits_answer_what_is_estimable():
    fit, full = er.ols("y ~ a + b + c", frame()), er.ols("y ~ a + b", frame())
    assert fit.test("a + c = 1").statistic == full.test("a = 1").statistic
    assert fit.predict({"a": 1, "b": 2, "c": 3}).mean == full.predict({"a": 1, "b": 2}).mean
    assert [row.df for row in fit.anova(2)] == [0, 0, 0, 21]
    with pytest.raises(er.ExactregError, match="row 2 is not estimable"):
        fit.predict({"a": [1, 1], "b": [2, 2], "c": [3, 4]})
    logs = er.ols("y ~ log(a) + log(b) + log(a*b)", frame())
    assert_close(
        logs.predict({"a": 2, "b": 3}).mean[0],
        er.ols("y ~ log(a) + log(b)", frame()).predict({"a": 2, "b": 3}).mean[0],
    )


def test_a_restriction_is_a_substitution():
    fit, by_hand = er.ols("y ~ a + b", frame()), er.ols("y ~ I(a - b) + offset(b)", frame())
    small = fit.restrict("a + b = 1")
    assert (small.params[1], small.rss, small.resid) == (by_hand.params[1], by_hand.rss, by_hand.resid)
    assert small.robust().cov_params()[1, 1] == by_hand.robust().cov_params()[1, 1]
    assert_close(small.aic, by_hand.aic)
    assert er.compare(by_hand, fit).statistic == fit.test("a + b = 1").statistic
    fixed = small.restrict("a = 2", "(Intercept) = 0")
    assert (fixed.params, fixed.pvalues, fixed.df_resid) == ([0, 2, -1], [None] * 3, 24)


def test_compare_checks_columns_and_rows():
    data = frame()
    big = er.ols("log(y) ~ log(a) + a + b", data)
    assert er.compare(big, er.ols("log(y) ~ log(a) + c", data)).df == (1, 20)
    for small, message in [
        (er.ols("log(y) ~ w", data), "not nested"),
        (er.ols("log(y) ~ a", data.assign(a=data.w)), "not nested"),
        (er.ols("log(y) ~ a + offset(w)", data), "offset"),
        (er.ols("log(y) ~ a", data[1:]), "same rows"),
        (er.ols("y ~ a", data), "same response"),
        (er.wls("log(y) ~ a", data, "w"), "same weights"),
    ]:
        with pytest.raises(er.ExactregError, match=message):
            er.compare(small, big)


@pytest.mark.parametrize("covariance", [er.ar1("0.8"), np.eye(24, dtype=int) + 1])
def test_compare_after_generalised_least_squares(covariance):
    small, big = (
        er.gls(formula, frame(), covariance=covariance) for formula in ("log(y) ~ a", "log(y) ~ a + b")
    )
    assert_close(er.compare(small, big).pvalue, big.pvalues["b"])
    with pytest.raises(er.ExactregError, match="same weights or covariance"):
        er.compare(small, er.gls("log(y) ~ a + b", frame(), covariance=er.ar1("0.5")))


def test_a_model_with_z_tests_gets_chi_squared():
    class Normal(er.LeastSquaresFit):
        reference_df = None

    fit = er.ols("y ~ a + b", frame())
    test = Normal(fit.problem, fit.arithmetic).test("a = b = 0")
    assert (test.statistic, test.df) == (2 * fit.fvalue, 2)
    assert_close(test.pvalue, math.exp(-fit.fvalue))


def test_prediction_weights_and_offsets():
    fit = er.wls("y ~ a + offset(b)", frame(), "w")
    assert fit.predict().mean == fit.fittedvalues
    found = fit.predict({"a": [1, 1, 1], "b": [0, 5, 0], "w": [4, 1, 0]})
    assert found.mean[1] - found.mean[0] == 5 and found.pred_int[2] == (-math.inf, math.inf)
    half = (found.pred_int[0][1] - found.mean[0]) / fit.critical_value(0.05)
    assert_close(half**2, found.se[0] ** 2 + fit.scale / 4)
    assert_close(fit.predict({"a": 1, "b": 5}, weights=[1]).pred_int[0], list(found.pred_int[1]))
    assert np.asarray(found.pred_int, dtype=float).shape == (3, 2)


@arithmetics
def test_no_residual_variance(arithmetic):
    saturated = er.ols("y ~ x", {"x": [1, 2], "y": [1, 3]}, arithmetic=arithmetic).robust()
    assert saturated.test("x").statistic is None
    assert saturated.predict({"x": 3}).pred_int == [(None, None)]
    perfect = er.ols("y ~ x", {"x": [1, 2, 3], "y": [1, 3, 5]}, arithmetic=arithmetic).robust()
    assert (perfect.test("x = 1").statistic, perfect.test("x = 2").statistic) == (math.inf, None)


def test_results_print_and_pickle():
    fit = er.ols("y ~ a * g", frame())
    robust, small = fit.robust("cluster", groups="firm"), fit.restrict("a = 1", "gq = gr-s")
    results = [robust, robust.test("a"), small, fit.anova(3), er.compare(small, fit), robust.predict()]
    for result in results:
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
        assert max(map(len, str(result).splitlines())) <= 80 and json.loads(result.to_json())
    assert "5 clusters by firm" in " ".join(str(robust).split())
    assert_compiles("\n".join(result.to_latex() for result in results))


def test_a_new_row_of_weight_w_has_the_error_variance_over_w():
    fit = er.wls("y ~ x", {"x": [1, 2, 3, 5], "y": [2, 3, 7, 8]}, weights=[1, 2, 1, 3])
    found = fit.predict({"x": [4]}, weights=[4])
    reach = fit.critical_value(0.05) * (found.se[0] ** 2 + fit.scale / 4) ** 0.5
    assert float(found.pred_int[0][1]) == pytest.approx(float(found.mean[0] + reach), rel=1e-12)


@pytest.mark.parametrize("clusters", [2, 30])
def test_a_few_long_clusters_agree_with_floats(clusters):
    random = np.random.default_rng(clusters)
    data = {name: random.integers(-999, 999, 6_000) for name in "yabcdefg"}
    groups = random.integers(0, clusters, 6_000)
    fits = [er.ols("y ~ .", data, **options) for options in ({}, {"arithmetic": "float"})]
    exact, fixed = (np.asarray(fit.robust("cluster", groups=groups).bse, dtype=float) for fit in fits)
    assert exact == pytest.approx(fixed, rel=1e-10)


@pytest.mark.parametrize("weights", ["1/w", list(range(1, 25))])
def test_no_weight_is_assumed_for_a_new_row(weights):
    found = er.wls("y ~ a", frame(), weights).predict({"a": 1})
    with pytest.raises(er.ExactregError, match=r"predict\(new, weights="):
        _ = found.pred_int
    assert "CI lower" in str(found) and "PI lower" not in str(found) and "weights=" in str(found)
    assert "pred_int" not in json.loads(found.to_json())


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_compare_accepts_a_term_that_is_reproduced_to_rounding(kind):
    a, b, y = np.random.default_rng(0).normal(size=(3, 30)).astype(kind)
    data = {"a": a, "b": b, "y": y, "total": a + b, "near": a + b + y / 1000}
    small, big = er.ols("y ~ total", data), er.ols("y ~ a + b", data)
    found = er.compare(small, big)
    assert found.df == (1, 27)
    assert float(found.statistic) == pytest.approx(float(big.test("a = b").statistic), rel=1e-4)
    for pair in [(er.ols("y ~ near", data), big), (small, er.ols("y ~ a + b", data, literal_rank=True))]:
        with pytest.raises(er.ExactregError, match="not nested"):
            er.compare(*pair)


def test_rounding_gives_no_negative_sum_of_squares():
    a, b = np.random.default_rng(0).normal(size=(2, 30))
    data = {"a": a, "b": b, "total": a + b, "y": a + b}
    assert er.compare(er.ols("y ~ total", data), er.ols("y ~ a + b", data)).ss == 0
