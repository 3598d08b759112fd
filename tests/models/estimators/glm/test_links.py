"""Links that the package does not offer, defined from outside it. The data are made up."""

import math

import mpmath
import numpy as np
import pytest

import exactreg as er
from exactreg.models.estimators.glm.families import Binomial, Poisson
from exactreg.models.estimators.glm.likelihood import Likelihood
from exactreg.models.estimators.glm.links import Link, Log, Logit, exp, log


class Cloglog(Link):
    name, limits = "cloglog", (0, 1)

    def predictor(self, mean):
        return log(-log(1 - mean))

    def mean(self, eta):
        return 1 - exp(-exp(eta))

    def derivative(self, eta, mean):
        return exp(eta) * (1 - mean)

    def second_derivative(self, eta, mean):
        return self.derivative(eta, mean) * (1 - exp(eta))


class Identity(Link):
    name, limits = "identity", (-math.inf, math.inf)

    def predictor(self, mean):
        return mean

    def mean(self, eta):
        return eta

    def derivative(self, eta, mean):
        return eta**0

    def second_derivative(self, eta, mean):
        return eta * 0


class MoreBinomial(Binomial):
    links = (Logit(), Cloglog(), Log())


class MorePoisson(Poisson):
    links = (Log(), Identity())


CLOGLOG = Likelihood(MoreBinomial(), Cloglog())
IDENTITY = Likelihood(MorePoisson(), Identity())
RELATIVE_RISK = Likelihood(MoreBinomial(), Log())


def fitted(likelihood, data):
    return er.glm("y ~ .", data, family=likelihood.family.name).replacing(likelihood=likelihood)


def made_up(likelihood, rows):
    rng = np.random.default_rng(rows)
    x, z = rng.random((2, rows)).round(2)
    y = rng.poisson(3 + 4 * x - z) if likelihood is IDENTITY else rng.binomial(1, 0.2 + 0.3 * x + 0.1 * z)
    return {"x": x, "z": z, "y": y}


@pytest.mark.filterwarnings("ignore:The .* link function")
@pytest.mark.parametrize("rows", [60, 400])
@pytest.mark.parametrize(
    ("likelihood", "name"), [(CLOGLOG, "CLogLog"), (IDENTITY, "Identity"), (RELATIVE_RISK, "Log")]
)
def test_a_link_that_is_not_canonical_matches_statsmodels(likelihood, name, rows):
    sm = pytest.importorskip("statsmodels.api")
    data = made_up(likelihood, rows)
    X = np.column_stack([np.ones(rows), data["x"], data["z"]])
    family = getattr(sm.families, likelihood.family.name.title())(getattr(sm.families.links, name)())
    theirs = sm.GLM(data["y"], X, family).fit(tol=1e-13, tol_criterion="params", maxiter=500)
    ours = fitted(likelihood, data)
    for figure in ("params", "bse", "pvalues", "fittedvalues", "resid_pearson", "resid_deviance"):
        assert list(map(float, getattr(ours, figure))) == pytest.approx(getattr(theirs, figure), rel=1e-8)
    for figure in ("deviance", "null_deviance", "llf", "aic"):
        assert float(getattr(ours, figure)) == pytest.approx(getattr(theirs, figure), rel=1e-10)
    predicted, expected = ours.predict(), theirs.get_prediction()
    assert list(map(float, predicted.se)) == pytest.approx(expected.se_mean, rel=1e-8)
    assert np.array(predicted.conf_int, float) == pytest.approx(expected.conf_int(), rel=1e-7)
    assert f"The link is the {likelihood.link.name}" in str(ours)


def test_the_enclosure_holds_sixty_digits():
    x, y = [1, 2, 3, 4, 5, 6, 7], [0, 1, 0, 0, 1, 1, 1]
    fit = fitted(CLOGLOG, {"x": x, "y": y})

    def score(a, b):
        rates = [mpmath.exp(a + b * each) for each in x]
        parts = [rate / mpmath.expm1(rate) if success else -rate for rate, success in zip(rates, y)]
        return mpmath.fsum(parts), mpmath.fdot(parts, x)

    with mpmath.workdps(80):
        for ours, root in zip(fit.params, mpmath.findroot(score, (-2, 0.5))):
            assert abs(mpmath.mpf(f"{ours:.62f}") - root) < 1e-60


def test_a_maximum_on_the_edge_of_the_means_is_not_certified():
    fit = fitted(IDENTITY, {"x": [0, 1, 2, 3, 4], "y": [0, 0, 1, 5, 9]})
    with pytest.raises(er.ExactregError, match="No maximum"):
        _ = fit.params


def test_a_family_takes_only_the_links_that_it_lists():
    with pytest.raises(er.ExactregError, match="does not take the cloglog link"):
        Likelihood(Poisson(), Cloglog())
