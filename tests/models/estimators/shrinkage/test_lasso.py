"""The lasso against glmnet, and against its optimality conditions worked out from the rows."""

import itertools
import json
import pickle
import random
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np
import pytest

import exactreg as er
from tests.reference import assert_close, least_squares, made_up, shared_cases
from tests.tex import assert_compiles

MADE_UP = {"y": [3, 1, 4, 1, 5, 9, 2], "a": [2, 7, 1, 8, 2, 8, 1], "b": [1, 4, 1, 4, 2, 1, 3]}


@pytest.mark.parametrize("case", shared_cases("r-reference/cases.json", lambda c: c["method"] == "lasso"))
@pytest.mark.parametrize("arithmetic", ["exact", "mpmath", "float"])
def test_against_r(case, arithmetic):
    lams = case["options"]["lambda"]
    found = {lam: er.lasso(case["formula"], case["data"], lam, arithmetic=arithmetic).params for lam in lams}
    expected = dict(case["expected"])
    assert found[lams[0]].keys() == expected.pop("terms")
    assert_close({"coef_by_lambda": found}, expected)


def is_optimal(y, X, b, lam):
    X, b = np.array(X, object), np.array(b, object)
    first, *correlations = X.T @ (np.array(y, object) - X @ b) / Fraction(len(y))
    pairs = zip(correlations, b[1:])
    return first == 0 and all(g == lam * np.sign(v) if v else abs(g) <= lam for g, v in pairs)


def vertices(y, X, fit):
    """Every solution with independent columns, found by trying each subset."""
    found, width = set(), len(X[0])
    for size in range(width):
        for subset in itertools.combinations(range(1, width), size):
            part = [[row[j] for j in (0, *subset)] for row in X]
            if np.linalg.matrix_rank(np.array(part, float)) == size + 1:
                known = dict(zip((0, *subset), least_squares(list(fit.fittedvalues), part)[0]))
                b = tuple(known.get(j, 0) for j in range(width))
                if is_optimal(y, X, b, fit.lam):
                    found.add(b)
    return found


@pytest.mark.parametrize("seed", range(60))
def test_paths_full_of_ties(seed):
    rng = random.Random(seed)
    rows, width = rng.randint(3, 6), rng.randint(2, 5)
    X = [[1, *(rng.randint(-(seed % 2), 1) for _ in range(width))] for _ in range(rows)]
    y = [rng.randint(-2, 2) for _ in range(rows)]
    path = er.lasso_path(y, X)
    assert path.knots[-1] == 0 and not path.fits[0].active
    assert all(is_optimal(y, X, list(fit.params), fit.lam) for fit in path.fits)
    fits = list(path.fits[:-1])
    for upper, lower in itertools.pairwise(path.fits):
        fits.append(fit := er.lasso(y, X, (upper.lam + lower.lam) / 2))
        assert list(fit.params) == [(a + b) / 2 for a, b in zip(upper.params, lower.params)]
        assert is_optimal(y, X, list(fit.params), fit.lam)
    assert [fit.unique for fit in fits] == [len(vertices(y, X, fit)) == 1 for fit in fits]
    assert path.unique == all(fit.unique for fit in fits)


def test_more_terms_than_rows_and_terms_that_leave():
    y, X = made_up(random.Random(2), 12, 30)
    path = er.lasso_path(y, X)
    assert any(leaving for _, leaving in path.changes)
    assert all(is_optimal(y, X, list(fit.params), fit.lam) for fit in path.fits)
    assert path.unique and not path.fits[-1].unique and path.fits[-1].rss == 0


def test_duplicates():
    fit = er.lasso("y ~ a + b + c", {**MADE_UP, "c": MADE_UP["b"]}, "0.1")
    assert fit.not_unique == ["b", "c"] and "not unique" in str(fit)
    assert fit.fittedvalues == er.lasso("y ~ a + b", MADE_UP, "0.1").fittedvalues


def test_weights_offsets_and_no_intercept():
    weights = [2, 0, 1, 3, 1, 1, 2]
    repeated = {name: np.repeat(values, weights) for name, values in MADE_UP.items()}
    fit = er.lasso("y ~ 0 + a + b + offset(b)", MADE_UP, 1, weights=weights)
    same = er.lasso("I(y - b) ~ 0 + a + b", repeated, 1)
    assert (fit.params, fit.objective) == (same.params, same.objective)
    assert fit.predict(MADE_UP).mean == fit.fittedvalues
    assert er.lasso("y ~ a + b", MADE_UP, 0).params == er.ols("y ~ a + b", MADE_UP).params


def test_irrational_columns():
    rounded = {**MADE_UP, "y": [Decimal(v).ln(Context(60)) for v in MADE_UP["y"]]}
    path, close = er.lasso_path("log(y) ~ a + b", MADE_UP), er.lasso_path("y ~ a + b", rounded)
    assert [er.to_decimal(v, 50) for v in path.knots] == [er.to_decimal(v, 50) for v in close.knots]
    for lam in (0, "0.01", "0.4", 9):
        assert_close(path.at(lam).params, list(close.at(lam).params), rel=1e-15)
    assert er.lasso("y ~ log(a) + b", MADE_UP, 1).params["log(a)"] == 0
    with pytest.raises(er.ExactregError, match="could not be certified"):
        er.lasso("y ~ log(a) + log(1/a)", MADE_UP, "0.01")


def test_refusals():
    for formula, lam, message in [
        ("y ~ a", -1, "positive"),
        ("y ~ a", None, "Give lam"),
        ("y ~ 1", 1, "no term"),
    ]:
        with pytest.raises(er.ExactregError, match=message):
            er.lasso(formula, MADE_UP, lam)
    for name in ("bse", "pvalues", "cov_params", "leverage", "aic"):
        with pytest.raises(er.ExactregError, match=name):
            getattr(er.lasso("y ~ a", MADE_UP, 1), name)


def test_reports():
    path = er.lasso_path("y ~ x1 + x2 + x3 + x4", er.datasets.load("hald"))
    for result in (path, path.at(1)):
        assert json.loads(result.to_json())["unique"] is True
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
    assert_compiles(path.to_latex() + path.at(1).to_latex())


def test_plot():
    pytest.importorskip("matplotlib")
    figure = er.lasso_path("y ~ a + b", MADE_UP).plot()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["a", "b"]
