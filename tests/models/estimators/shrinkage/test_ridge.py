"""Ridge against R, against augmented least squares, and its symbolic form against its numeric one."""

import json
import pickle
import random
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import fmpq_poly

import exactreg as er
from exactreg.models.estimators.shrinkage.ridge_functions import positive_roots
from tests.reference import assert_close, inverse, made_up, shared_cases, times, transpose
from tests.tex import assert_compiles

FORMS = ["plain", "centered", "standardized"]
K = sympy.Symbol("k")
MADE_UP = {"y": [3, 1, 4, 1, 5, 9, 2], "a": [2, 7, 1, 8, 2, 8, 1], "b": [1, 4, 1, 4, 2, 1, 3], "c": [5] * 7}


@pytest.mark.parametrize("case", shared_cases("r-reference/cases.json", lambda c: "ridge" in c["method"]))
@pytest.mark.parametrize("arithmetic", ["exact", "mpmath", "float"])
def test_against_r(case, arithmetic):
    form = {"ridge": "plain", "ridge_scaled": "standardized"}[case["method"]]
    fits = {
        k: er.ridge(case["formula"], case["data"], k, form, arithmetic=arithmetic)
        for k in case["options"]["k"]
    }
    found = {
        "coef_by_k": {k: fit.params for k, fit in fits.items()},
        "gcv_by_k": {k: fit.gcv for k, fit in fits.items()},
        **{name: getattr(fits["0.1"], name) for name in ("scales", "k_hkb", "k_lw")},
    }
    expected = dict(case["expected"])
    assert fits["0"].params.keys() == expected.pop("terms")
    assert_close(found, expected)


@pytest.mark.parametrize("rows", [3, 9])
def test_augmented_data(rows):
    y, X = made_up(random.Random(rows), rows, 4)
    extra = [[Fraction(3, 2) * (i == j) for j in range(5)] for i in range(5)]
    assert er.ridge(y, X, k="9/4").params.values() == er.ols(y + [0] * 5, X + extra).params.values()
    augmented = er.ols(y + [0] * 4, X + extra[1:])
    assert er.ridge(y, X, k="9/4", form="centered").params.values() == augmented.params.values()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("rows", [3, 8])
def test_definitions_and_symbol(form, rows):
    y, X = made_up(random.Random(rows), rows, 3)
    X = [[*row, row[1] + row[2]] for row in X]
    k, gram = Fraction(7, 3), times(transpose(X), X)
    variances = [Fraction(gram[j][j], rows) - Fraction(gram[0][j], rows) ** 2 for j in range(5)]
    weights = {"plain": [1] * 5, "centered": [0, 1, 1, 1, 1], "standardized": variances}[form]
    bread = inverse(
        [[v + k * weights[i] * (i == j) for j, v in enumerate(row)] for i, row in enumerate(gram)]
    )
    hat = np.array(times(times(X, bread), transpose(X)))
    residuals = y - hat @ y
    scale = residuals @ residuals / (rows - np.trace(2 * hat - hat @ hat))
    fit = er.ridge(y, X, k, form)
    assert fit.resid == list(residuals) and fit.leverage == list(hat.diagonal())
    assert (fit.effective_df, fit.rss, fit.scale) == (np.trace(hat), residuals @ residuals, scale)
    assert fit.cov_params() == (np.array(times(times(bread, gram), bread)) * scale).tolist()
    assert fit.predict(X).mean == fit.fittedvalues

    symbolic = pickle.loads(pickle.dumps(er.ridge(y, X, K, form)))
    for name in ("rss", "rsquared", "effective_df", "df_resid", "gcv", "scale"):
        assert getattr(symbolic, name).subs(K, k) == getattr(fit, name)
    for name in ("params", "resid", "fittedvalues"):
        assert [v.subs(K, k) for v in getattr(symbolic, name)] == list(getattr(fit, name))
    assert symbolic.cov_params().subs(K, k).tolist() == fit.cov_params().tolist()
    assert [v.subs(K, k) for v in symbolic.predict(X).mean] == list(fit.fittedvalues)
    assert float(symbolic.bse[1].subs(K, k)) == pytest.approx(float(fit.bse[1]))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("formula", ["y ~ x1 + x2 + x3 + x4", "y ~ log(x1) + log(x2) + log(x1*x2) + x4"])
def test_gcv_choice_is_the_minimum(form, formula):
    trace = er.ridge_trace(formula, er.datasets.load("hald"), form)
    best = trace.at("gcv")
    assert best.k == best.k_gcv > 0
    near = [trace.at(best.k * (1 + Fraction(side, 10**8))) for side in (1, -1)]
    assert all(best.gcv < other.gcv for other in (*near, *trace.fits))


def test_gcv_counts_the_intercept_when_every_row_can_be_fitted():
    y, X = made_up(random.Random(4), 8, 2)
    rng = random.Random(1)
    X = [[*row, *(Fraction(rng.randint(-9, 9), 10) for _ in range(9))] for row in X]
    trace = er.ridge_trace(y, X, "centered")
    best = trace.at("gcv")
    assert min([best, *trace.fits], key=lambda fit: fit.rss / (8 - fit.effective_df) ** 2) is best


@pytest.mark.parametrize("form", FORMS)
def test_weights_repeat_rows_and_offsets_shift(form):
    weights = [2, 0, 1, 3, 1, 1, 2]
    repeated = {name: np.repeat(values, weights) for name, values in MADE_UP.items()}
    fit = er.ridge("y ~ a + b + offset(c)", MADE_UP, 2, form, weights=weights)
    assert fit.params == er.ridge("I(y - c) ~ a + b", repeated, 2, form).params
    assert fit.predict(MADE_UP).mean == fit.fittedvalues
    assert_close(
        fit.replacing(arithmetic=er.ols("y ~ a", MADE_UP, arithmetic="float").arithmetic).bse, list(fit.bse)
    )


def test_columns_without_a_coefficient():
    assert er.ridge("y ~ a + c", MADE_UP, 1, "standardized").aliased == ["c"]
    assert er.ridge("y ~ a + c", MADE_UP, 1, "centered").params["c"] == 0
    zero, ols = er.ridge("y ~ a + c", MADE_UP, 0), er.ols("y ~ a + c", MADE_UP)
    assert (zero.params, zero.bse, zero.predict().mean) == (ols.params, ols.bse, ols.fittedvalues)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ a", {"k": -1}, "zero or positive"),
        ("y ~ a", {}, "k must be a number"),
        ("y ~ a", {"k": "best"}, "hkb"),
        ("y ~ a", {"k": 1, "form": "centred"}, "centered"),
        ("y ~ 0 + a", {"k": 1, "form": "centered"}, "needs an intercept"),
        ("y ~ 1", {"k": 1, "form": "centered"}, "no term to penalise"),
        ("y ~ a + b + c", {"k": "hkb"}, "independent columns"),
        ("y ~ a", {"k": "gcv", "form": "centered"}, "no lowest point"),
        ("y ~ log(a)", {"k": K}, "fractions"),
        ("y ~ a", {"k": K, "arithmetic": "float"}, "exact arithmetic"),
    ],
)
def test_refusals(formula, options, message):
    with pytest.raises(er.ExactregError, match=message):
        er.ridge(formula, MADE_UP, **options)


@pytest.mark.parametrize("name", ["pvalues", "conf_int", "aic", "influence", "robust", "anova", "test"])
def test_no_least_squares_inference(name):
    with pytest.raises(er.ExactregError, match=name):
        getattr(er.ridge("y ~ a", MADE_UP, 1), name)


def test_reports():
    trace = er.ridge_trace("y ~ x1 + x2 + x3 + x4", er.datasets.load("hald"), "standardized")
    fit = trace.at("lw")
    results = [fit, trace, trace.at(K), fit.predict()]
    assert "intercept is not penalised" in str(fit)
    assert "intercept is penalised" in str(er.ridge("y ~ a", MADE_UP, 1))
    assert all(json.loads(result.to_json()) for result in results)
    assert str(pickle.loads(pickle.dumps(fit))) == str(fit)
    assert_compiles("\n".join(result.to_latex() for result in results))


def test_plot():
    pytest.importorskip("matplotlib")
    figure = er.ridge("y ~ a + b", MADE_UP, 1, "centered").plot()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["a", "b"]


def test_a_numeric_fit_leaves_sympy_alone():
    fit = f"er.ridge('y ~ a + b', {MADE_UP}, 1)"
    code = f"import sys, exactreg as er; str({fit}); {fit}.k_gcv; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_positive_roots():
    x = fmpq_poly([0, 1])
    roots = positive_roots(x * (x - 2) ** 2 * (x + 1) * (x * x - 3) * (x * x + 1) * (10**9 * x - 1) * (x - 1))
    assert sorted(map(float, roots)) == pytest.approx([1e-9, 1, 3**0.5, 2], rel=1e-15, abs=0)
