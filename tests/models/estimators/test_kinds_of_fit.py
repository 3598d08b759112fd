"""Each kind of fit has just what it can do, and every estimator takes the same options. Data are made up."""

import inspect
import pickle

import pytest
import sympy

import exactreg as er

DATA = {
    "y": [1, 2, 4, 7, 3, 9, 4, 8],
    "x": [1, 3, 2, 6, 4, 8, 1, 5],
    "w": [2, 1, 5, 3, 3, 7, 9, 1],
    "z": [0, 0, 1, 1, 0, 3, 1, 2],
}
MODEL = "y ~ x + w"
# A way to make the fit, a member that it lacks, and the reason.
KINDS = {
    "ols": (lambda: er.ols(MODEL, DATA), "parms", "Did you mean 'params'"),
    "gls": (lambda: er.gls(MODEL, DATA, er.ar1("0.5")), "influence", "correlated rows"),
    "iv": (lambda: er.iv(f"{MODEL} | z + w", DATA), "anova", "two-stage"),
    "restricted": (lambda: er.ols(MODEL, DATA).restrict("x = 1"), "audit", "restricted"),
    "partial": (lambda: er.ols(MODEL, DATA).frisch_waugh_lovell("x"), "predict", "whole model"),
    "sums": (lambda: er.ols(er.cross_products(MODEL, DATA)), "influence", "sums alone"),
    "printed": (lambda: er.from_sums([[3, 7], [21]], [8, 23], 26, 3), "resid", "sums alone"),
    "no hat": (lambda: er.from_sums([[3, 7], [21]], [8, 23], 26, 3), "hat_matrix", "sums alone"),
    "symbolic": (lambda: er.ols(sympy.symbols("y:3"), [[1, 1], [1, 2], [1, 4]]), "test", "needs numbers"),
    "ridge": (lambda: er.ridge(MODEL, DATA, 1), "pvalues", "penal"),
    "lasso": (lambda: er.lasso(MODEL, DATA, 1), "bse", "penal"),
    "glm": (lambda: er.glm(MODEL, DATA, "poisson"), "rsquared", "rsquared"),
    "stepwise": (lambda: er.stepwise(MODEL, DATA), "pth", "Did you mean 'path'"),
}


@pytest.mark.parametrize(("make", "lacking", "reason"), KINDS.values(), ids=KINDS)
def test_a_fit_lists_what_it_has_and_says_why_it_lacks_the_rest(make, lacking, reason):
    fit = pickle.loads(pickle.dumps(make()))
    assert isinstance(fit, er.Fit)
    assert not hasattr(fit, lacking) and lacking not in dir(fit)
    with pytest.raises(er.ExactregError, match=reason):
        getattr(fit, lacking)
    assert [name for name in dir(fit) if not name.startswith("_") and not hasattr(fit, name)] == []


ESTIMATORS = ["ols", "wls", "gls", "iv", "glm", "stepwise", "best_subsets"]
ESTIMATORS += ["ridge", "ridge_trace", "lasso", "lasso_path"]


@pytest.mark.parametrize("name", ESTIMATORS)
def test_help_shows_the_options_and_others_are_refused(name):
    estimator = getattr(er, name)
    parameters = inspect.signature(estimator).parameters
    defaults = {"arithmetic": "exact", "digits": None, "floats": "auto", "literal_rank": False}
    assert {option: parameters[option].default for option in defaults} == defaults
    assert all(f"\n{option}: " in estimator.__doc__ for option in defaults)
    with pytest.raises(er.ExactregError, match=f"{name} has no argument 'digit'. Did you mean 'digits'"):
        estimator(MODEL, DATA, digit=20)


def test_printed_sums_take_no_option_about_rows():
    with pytest.raises(TypeError, match="no argument 'floats'"):
        er.from_sums([[3, 7], [21]], [8, 23], 26, 3, floats="binary")


ROWS = {"x": [1, 2, 4, 7, 9, 3, 5, 6], "z": [1, 0, 3, 2, 2, 8, 1, 1], "y": [2, 3, 5, 4, 9, 1, 1, 7]}
BY_ROW = ("robust", "hat_matrix", "influence", "audit", "white", "worksheet")


@pytest.mark.parametrize(
    ("make", "restricted", "partial"),
    [
        (lambda: er.ols("y ~ x + z", ROWS), {"robust", "hat_matrix"}, set(BY_ROW)),
        (lambda: er.gls("y ~ x + z", ROWS, er.ar1(0.5)), {"hat_matrix"}, {"hat_matrix", "audit"}),
        (lambda: er.ols(er.cross_products("y ~ x + z", ROWS)), set(), {"worksheet"}),
    ],
)
def test_a_restricted_or_partial_fit_has_just_the_methods_that_work(make, restricted, partial):
    fit = make()
    twice = (
        fit.restrict("x = z").restrict("x = 1"),
        fit.frisch_waugh_lovell("x", "z").frisch_waugh_lovell("x"),
    )
    for derived, expected in zip(twice, (restricted, partial)):
        assert {name for name in BY_ROW if hasattr(derived, name)} == expected
        assert all(getattr(derived, name)() is not None for name in expected)


def test_a_restricted_fit_from_sums_predicts_as_the_rows_do():
    fits = er.ols("y ~ x + z", ROWS), er.ols(er.cross_products("y ~ x + z", ROWS))
    rows, sums = (fit.restrict("x = z").predict({"x": 3, "z": 5}) for fit in fits)
    assert sums.mean[0] == rows.mean[0]
    assert list(map(float, sums.pred_int[0])) == list(map(float, rows.pred_int[0]))
