"""Rounding identifies no model, gives no likelihood, and makes no sums impossible. Data are made up."""

import json

import numpy as np
import pytest

import exactreg as er


def orthogonal_instrument(seed, weights=None):
    """z is what is left of noise once 1, x and w are taken out of it in floats."""
    rng = np.random.default_rng(seed)
    x, w, y, noise, good = rng.normal(size=(5, 40))
    X, root = np.c_[np.ones(40), x, w], np.ones(40) if weights is None else np.sqrt(weights)
    z = noise - X @ np.linalg.lstsq(X * root[:, None], noise * root)[0]
    return {"y": y, "x": x, "w": w, "z": z, "good": good + w}


@pytest.mark.parametrize("stored", [np.float64, np.float32, lambda z: np.round(z, 9)])
@pytest.mark.parametrize("formula", ["y ~ x | z", "y ~ x + w | z + w", "y ~ w + x | good + z"])
@pytest.mark.parametrize("weights", [None, np.arange(1, 41)])
def test_an_instrument_that_identifies_only_through_rounding(stored, formula, weights):
    data = orthogonal_instrument(1, weights)
    data["z"] = stored(data["z"])
    with pytest.raises(er.ExactregError, match=r"rank condition fails.* of x .*rounding"):
        er.iv(formula, data, weights=weights)
    assert abs(er.iv(formula, data, weights=weights, literal_rank=True).params["x"]) > 1e4


def test_a_very_weak_instrument_still_identifies():
    data = orthogonal_instrument(2)
    z = data["z"] + 1e-8 * data["x"]
    centred = z - z.mean()
    slope = er.iv("y ~ x | z", data | {"z": z}).params["x"]
    assert float(slope) == pytest.approx(centred @ data["y"] / (centred @ data["x"]), rel=1e-6)


@pytest.mark.parametrize("arithmetic", ["exact", "mpmath", "float"])
def test_a_fit_that_is_perfect_to_rounding_has_no_likelihood(arithmetic):
    x, w = np.random.default_rng(0).normal(size=(2, 20))
    data = {"x": x, "w": w, "y": 1 + x / 3 + w / 7}
    fit = er.ols("y ~ x + w", data, arithmetic=arithmetic)
    gaussian = er.glm("y ~ x + w", data, arithmetic=arithmetic)
    for each in (fit, gaussian, fit.frisch_waugh_lovell("x"), fit.restrict("3*x = 1")):
        assert (each.llf, each.aic, each.bic) == (None, None, None)
        assert json.loads(each.to_json())["aic"] is None
    assert er.ols("y ~ x + w", data, literal_rank=True).llf > 500


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(("n", "mean"), [(3, 0), (30, 0), (30, 200), (3000, 5)])
def test_a_perfect_fit_from_sums_in_floats(n, mean, whole):
    for seed in range(10):
        x = np.random.default_rng(seed).normal(mean, 1, size=(n, 2))
        X = np.c_[np.ones(n), np.round(100 * x) if whole else x]
        y = X @ [1 / 3, 2 / 7, -1 / 9]
        fit = er.from_sums(X.T @ X, X.T @ y, y @ y, n)
        assert float(fit.params["x1"]) == pytest.approx(2 / 7, rel=1e-6)
        assert fit.rss >= 0 and fit.bse["x1"] is None


def test_sums_in_floats_that_are_impossible_by_more_than_rounding():
    X = np.c_[np.ones(30), np.random.default_rng(0).normal(size=30)]
    y = X @ [1 / 3, 2 / 7]
    with pytest.raises(er.ExactregError, match="would be negative"):
        er.from_sums(X.T @ X, X.T @ y, y @ y * (1 - 1e-9), 30)
