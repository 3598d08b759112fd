"""A penalty or a search must not fit the rounding by which dependent columns differ. The data are made up."""

import numpy as np
import pytest

import exactreg as er


def columns(seed):
    """With t = a + b computed in floats."""
    a, b, noise = np.random.default_rng(seed).normal(size=(3, 12))
    return {"a": a, "b": b, "t": a + b, "y": (3 * a + noise).round(2)}


def floats(values):
    return np.nan_to_num(np.asarray(values, dtype=float))


@pytest.mark.parametrize("seed", range(12))
def test_the_results_are_those_of_the_exact_sum(seed):
    data, formulas = columns(seed), ("y ~ a + b + t", "y ~ a + b + I(a + b)")
    ridge, exact_ridge = (er.ridge(formula, data, k="gcv") for formula in formulas)
    assert floats(ridge.params) == pytest.approx(floats(exact_ridge.params))
    path, exact_path = (er.lasso_path(formula, data) for formula in formulas)
    assert floats(path.knots) == pytest.approx(floats(exact_path.knots))
    assert floats(path.at(0).params) == pytest.approx(floats(exact_path.params[-1]))
    assert abs(floats(er.stepwise(formulas[0], data).params)).max() < 10
    for row in er.best_subsets(formulas[0], data):
        assert abs(floats(row.fit.params)).max() < 10 and row.rss == row.fit.rss


def test_the_literal_rank_keeps_the_rounding():
    path = er.lasso_path("y ~ a + b + t", columns(0), literal_rank=True)
    assert abs(floats(path.params[-1])).max() > 1e10


def test_ridge_without_a_penalty_gives_no_errors_for_a_fit_that_is_perfect_to_rounding():
    x = np.random.default_rng(0).normal(size=20)
    data = {"x": x, "y": 0.1 + x / 3}
    assert er.ols("y ~ x", data).is_perfect_to_rounding
    fit = er.ridge("y ~ x", data, k=0)
    assert list(fit.bse) == [None, None] and fit.sigma is None
    assert "perfect to rounding" in str(fit)
    for other in (er.ridge("y ~ x", data, k=1), er.ridge("y ~ x", data, k=0, literal_rank=True)):
        assert all(error > 0 for error in other.bse)
        assert "perfect to rounding" not in str(other)
