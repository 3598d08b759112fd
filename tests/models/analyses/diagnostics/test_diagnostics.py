"""Influence, variance inflation, partial regressions and residual tests. All data here are made up."""

import json
import math
import pickle
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import exactreg as er
from tests.reference import assert_close, least_squares, made_up, shared_cases
from tests.tex import assert_compiles

MEASURES = ("rstandard", "rstudent", "cooks_distance", "dffits", "covratio")
ARITHMETICS = [{}, {"arithmetic": "float"}, {"arithmetic": "mpmath", "digits": 30}]
DATA = {
    "y": [1, 3, 2, 7, 5, 4, 9, 6, 11],
    "x": [1, 2, 3, 4, 5, 7, 8, 11, 12],
    "g": list("aaabbbbac"),
    "w": [1, 2, 0, 3, 1, 1, 2, 5, 1],
}
FIGURES = {
    "terms": lambda fit: fit.params.keys(),
    "nobs": lambda fit: fit.nobs,
    "coef": lambda fit: fit.params,
    "hat": lambda fit: fit.influence().leverage,
    **{name: lambda fit, name=name: getattr(fit.influence(), name) for name in (*MEASURES, "dfbetas")},
    "vif": lambda fit: fit.vif(),
    "durbin_watson": lambda fit: fit.durbin_watson().statistic,
    "durbin_watson_p": lambda fit: fit.durbin_watson().pvalue,
    "bp_df": lambda fit: fit.breusch_pagan().df,
    "bp_koenker": lambda fit: fit.breusch_pagan().statistic,
    "bp_koenker_p": lambda fit: fit.breusch_pagan().pvalue,
    "bp_original": lambda fit: fit.breusch_pagan(studentize=False).statistic,
    "bp_original_p": lambda fit: fit.breusch_pagan(studentize=False).pvalue,
}


@pytest.mark.parametrize("options", ARITHMETICS)
@pytest.mark.parametrize(
    "case",
    shared_cases("r-reference/cases.json", lambda c: c["method"] in ("influence", "vif", "residual_tests")),
)
def test_against_r(case, options):
    fit = er.ols(case["formula"], case["data"], **options)
    for name, expected in case["expected"].items():
        if name == "terms":
            assert FIGURES[name](fit) == expected
        else:
            assert_close(FIGURES[name](fit), expected)


@pytest.mark.parametrize("seed", range(4))
def test_deletion_formulas_equal_refits(seed):
    rng = random.Random(seed)
    y, X = made_up(rng, 9, 2)
    w = [rng.randint(1, 1 + seed) for _ in y]
    fit = er.wls(y, X, w)
    found, press = fit.influence(), 0
    for i, row in enumerate(X):
        rest = er.wls(*(each[:i] + each[i + 1 :] for each in (y, X, w)))
        error = y[i] - sum(b * x for b, x in zip(rest.params, row))
        press += w[i] * error**2
        moves = [a - b for a, b in zip(fit.params, rest.params)]
        shifts = [sum(m * x for m, x in zip(moves, each)) for each in X]
        assert found.loo_errors[i] == error
        assert found.cooks_distance[i] == sum(v * s**2 for v, s in zip(w, shifts)) / (3 * fit.scale)
        assert found.rstudent[i] ** 2 == w[i] * error**2 * (1 - fit.leverage[i]) / rest.scale
        assert found.dffits[i] ** 2 == w[i] * shifts[i] ** 2 / (rest.scale * fit.leverage[i])
        assert found.covratio[i] == rest.covariance.det() / fit.covariance.det()
        for value, move, se in zip(found.dfbetas[i], moves, fit.bse):
            assert value * abs(value) == move * abs(move) * fit.scale / (se**2 * rest.scale)
    assert isinstance(fit.press, Fraction)
    assert fit.press == press


@pytest.mark.parametrize("options", ARITHMETICS)
@pytest.mark.parametrize("formula", ["y ~ x + g", "y ~ log(x) + g"])
def test_leverage_one_and_zero_weight(formula, options):
    found = er.wls(formula, DATA, "w", **options).influence()
    assert (found.leverage[2], found.leverage[8], found.press) == (0, 1, None)
    for name in MEASURES:
        assert [i for i, value in enumerate(getattr(found, name)) if value is None] == [2, 8]
    assert np.flatnonzero(np.isnan(np.asarray(found.dfbetas, dtype=float)).any(axis=1)).tolist() == [2, 8]
    assert "undecided" not in str(found)


def test_perfect_fits_with_and_without_a_row():
    found = er.ols("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [1, 2, 0, 4, 5]}).influence()
    assert (found.rstudent[2], found.covratio[2], found.dfbetas[2]) == (-math.inf, 0, [-math.inf, None])
    perfect = er.ols("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]})
    assert (perfect.influence().rstandard, perfect.press) == ([None] * 4, 0)
    assert perfect.durbin_watson().pvalue is perfect.breusch_pagan().pvalue is None
    assert er.ols("y ~ x", {"x": [1, 2, 3], "y": [2, 5, 6]}).influence().rstudent == [None] * 3


def test_exact_zeros_stay_zero_as_floats():
    rng = random.Random(0)
    data = {"g": list("abc") * 200, "y": [rng.random() for _ in range(600)]}
    changes = np.asarray(er.ols("y ~ 0 + g", data).influence().dfbetas, dtype=float)
    assert ((changes != 0) == np.tile(np.eye(3), (200, 1))).all()


def test_inflation_and_partial_correlation_equal_auxiliary_regressions():
    y, X = made_up(random.Random(1), 12, 3)
    fit, others = er.ols(y, X), [row[:3] for row in X]
    last = [row[3] for row in X]
    u, v = least_squares(last, others)[1], least_squares(y, others)[1]
    assert fit.vif()[-1] == 1 / (1 - er.ols(last, others).rsquared)
    assert fit.partial_correlations()[-1] ** 2 == np.dot(u, v) ** 2 / (np.dot(u, u) * np.dot(v, v))
    assert list(fit.frisch_waugh_lovell(fit.params.keys()[-1]).partialled.values()) == [v, u]


def test_dependent_terms_have_infinite_inflation():
    found = er.ols("y ~ x + I(2*x) + w", DATA).vif()
    assert found.values() == [math.inf, math.inf, er.ols("y ~ x + w", DATA).vif()["w"]]


@pytest.mark.parametrize("terms", [("x",), ("g",), ("gb", "x"), ("(Intercept)", "x", "g")])
def test_frisch_waugh_lovell_keeps_the_inference(terms):
    whole = er.wls("y ~ x + g + offset(w)", DATA, "w")
    part = whole.frisch_waugh_lovell(*terms)
    assert (part.df_resid, part.resid, part.leverage) == (whole.df_resid, whole.resid, whole.leverage)
    for name in part.params.keys():  # noqa: SIM118
        assert (part.params[name], part.bse[name]) == (whole.params[name], whole.bse[name])


@pytest.mark.parametrize("kind", ["HC1", "HC3"])
def test_frisch_waugh_lovell_keeps_a_robust_covariance(kind):
    whole = er.ols("y ~ x + w", DATA).robust(kind)
    assert whole.frisch_waugh_lovell("x").bse["x"] == whole.bse["x"]


def imhof(X, d):
    """P(statistic < d), from eigenvalues and mpmath's quadrature."""
    n, X = len(X), mpmath.matrix(X)
    steps = mpmath.matrix(np.diff(np.eye(n), axis=0).tolist())
    M = mpmath.eye(n) - X * (X.T * X) ** -1 * X.T
    roots = [u for u in mpmath.eigsy(M * (steps.T * steps - d * mpmath.eye(n)) * M)[0] if abs(u) > 1e-25]

    def integrand(t):
        return mpmath.fprod((1 + 1j * t * u) ** -0.5 for u in roots).imag / t

    return 0.5 + mpmath.quad(integrand, [0, 1, 10, 100, mpmath.inf]) / mpmath.pi


@pytest.mark.parametrize(("rows", "predictors", "start"), [(5, 2, 0), (9, 2, 1), (14, 1, 0)])
def test_durbin_watson_to_many_digits(rows, predictors, start):
    y, X = made_up(random.Random(rows), rows, predictors)
    X = [[int(100 * v) for v in row[start:]] for row in X]
    fit = er.ols(y, X)
    d = fit.durbin_watson().statistic
    with mpmath.workdps(40):
        p = imhof(X, mpmath.mpf(d.numerator) / d.denominator)
        for alternative, expected in {
            "positive": p,
            "negative": 1 - p,
            "two-sided": 2 * min(p, 1 - p),
        }.items():
            found = er.to_decimal(fit.durbin_watson(alternative).pvalue, 22)
            assert abs(mpmath.mpf(str(found)) / expected - 1) < 1e-21


def test_durbin_watson_far_in_the_tail():
    """Against eigenvalues in floats, integrated up a line that passes near the saddle."""
    t = np.arange(1000)
    test = er.ols("y ~ t", {"t": t, "y": t**2}).durbin_watson()
    residual_space = np.linalg.qr(np.vander(t, 2), "complete")[0][:, 2:]
    roots = np.linalg.svd(np.diff(residual_space, axis=0), compute_uv=False) ** 2 - float(test.statistic)
    c, heights = -0.998 / roots.min(), np.arange(-1500, 1501) / 3000
    line = c * (1 + 1j * heights)
    logs = -np.log(1 + np.outer(line, roots)).sum(axis=1) / 2
    peak = logs.real.max()
    expected = peak + np.log((np.exp(logs - peak) / line).sum().real * c / 3000 / (2 * np.pi))
    assert float(er.to_decimal(test.pvalue, 12).ln()) == pytest.approx(expected, abs=1e-6)


def test_durbin_watson_at_the_end_of_its_range():
    fit = er.ols("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 4, 9, 16]})
    assert [fit.durbin_watson(side).pvalue for side in ("positive", "negative", "two-sided")] == [0, 1, 0]


def test_durbin_watson_refuses_past_its_limit():
    rng = np.random.default_rng(0)
    test = er.ols(rng.integers(9, size=70), rng.integers(9, size=(70, 61))).durbin_watson()
    assert 0 < test.statistic < 4
    with pytest.raises(er.ExactregError, match="limited to"):
        _ = test.pvalue


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda fit: fit.frisch_waugh_lovell(), "at least one term"),
        (lambda fit: fit.frisch_waugh_lovell("z"), "no term 'z'"),
        (lambda fit: fit.frisch_waugh_lovell("x").restrict("x = 1"), "whole model"),
        (lambda fit: er.ridge("y ~ x", DATA, k=1).influence(), "penalised"),
        (lambda fit: er.gls("y ~ x", DATA, covariance=er.ar1("0.5")).influence(), "correlated rows"),
        (lambda fit: fit.durbin_watson("less"), "alternative"),
        (lambda fit: fit.plot("pie"), "kind"),
        (lambda fit: fit.plot("added-variable"), "needs a term"),
        (lambda fit: fit.plot("added-variable", "g"), "several columns"),
        (lambda fit: er.ols("y ~ 1", DATA).breusch_pagan(), "not constant"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(er.ExactregError, match=cause):
        call(er.ols("y ~ x + g", DATA))


def test_results_print_and_pickle():
    fit = er.ols("y ~ x + g", DATA)
    results = [fit.influence(), fit.frisch_waugh_lovell("x"), fit.durbin_watson(), fit.breusch_pagan()]
    for result in results:
        assert json.loads(result.to_json())
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
        assert max(map(len, str(result).splitlines())) <= 80
    assert_compiles("\n".join(result.to_latex() for result in results))


def test_plots_show_the_measures_under_the_rows_own_numbers():
    fit = er.ols("y ~ x", {"x": [None, *DATA["x"]], "y": [0, *DATA["y"]]})
    found = fit.influence()
    heights = {"residuals": fit.resid, "qq": found.rstandard, "leverage": found.rstandard}
    for kind, values in {**heights, "influence": found.cooks_distance}.items():
        axes = fit.plot(kind).axes[0]
        assert axes.collections[0].get_offsets()[:, 1].tolist() == list(map(float, values))
    assert axes.texts[0].get_text() == str(np.argmax(np.asarray(values, dtype=float)) + 2)
    x, y = fit.plot("added-variable", "x").axes[0].collections[0].get_offsets().T
    assert np.dot(x, y) / np.dot(x, x) == pytest.approx(float(fit.params["x"]))
