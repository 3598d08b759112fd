"""Generalised linear models."""

from typing import Unpack

from exactreg.data import ColumnLike, Data, MatrixLike
from exactreg.models.estimators.glm.fit import GaussianFit, GeneralisedFit
from exactreg.models.estimators.glm.naming import likelihood_named
from exactreg.models.estimators.options import Keywords, Options, takes_options


@takes_options
def glm(
    formula: str | ColumnLike,
    data: Data | MatrixLike | None = None,
    family: str = "gaussian",
    *,
    link: str | None = None,
    variance: str | None = None,
    weights: str | ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> GeneralisedFit | GaussianFit:
    """Maximum likelihood for a family and a link, by R's names.

    family: "gaussian", "binomial", "poisson", "Gamma", "inverse.gaussian", "quasibinomial", "quasipoisson"
        or "quasi". A call such as "binomial(link=probit)" is read too.
    link: "logit", "probit", "cloglog", "log", "identity", "inverse", "sqrt" or "1/mu^2", as the family
        allows. The default is its canonical link.
    variance: of the quasi family: "constant", "mu(1-mu)", "mu", "mu^2" or "mu^3".

    A binomial response is 0 or 1, a factor of two levels, cbind(successes, failures), or a proportion of
    `weights` trials. Data for which the likelihood has no maximum are refused.

    >>> fit = glm("y ~ x", {"x": [0, 0, 0, 1, 1, 1], "y": [0, 0, 1, 0, 1, 1]}, family="binomial")
    >>> f"{fit.params['x']:.25f}"
    '1.3862943611198906188344642'
    """
    likelihood, options = likelihood_named(family, link, variance), Options(**keywords)
    design = options.design(formula, data, weights, binary_response=likelihood.family.is_binomial)
    if likelihood.family.name == "gaussian" and likelihood.is_canonical:
        return GaussianFit(options.pose(design), options.working)
    problem = options.pose(likelihood.family.checked(design))
    fit = GeneralisedFit(problem, options.working, likelihood=likelihood)
    _ = fit.maximum  # Separation is refused now, not when a figure is first read.
    return fit
