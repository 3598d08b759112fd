"""Generalised linear models."""

from dataclasses import replace
from typing import Unpack

from exactreg.data import ColumnLike, Data, MatrixLike
from exactreg.errors import require_choice
from exactreg.models.estimators.glm.families import FAMILIES
from exactreg.models.estimators.glm.fit import GaussianFit, GeneralisedFit
from exactreg.models.estimators.glm.likelihood import Likelihood
from exactreg.models.estimators.options import Keywords, Options, takes_options


@takes_options
def glm(
    formula: str | ColumnLike,
    data: Data | MatrixLike | None = None,
    family: str = "gaussian",
    *,
    weights: str | ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> GeneralisedFit | GaussianFit:
    """Maximum likelihood for the "binomial" (logit), "poisson" (log) or "gaussian" (identity) family.

    A binomial response is 0 or 1, a factor of two levels, or a proportion of `weights` trials.
    Data for which the likelihood has no maximum are refused.

    >>> fit = glm("y ~ x", {"x": [0, 0, 0, 1, 1, 1], "y": [0, 0, 1, 0, 1, 1]}, family="binomial")
    >>> f"{fit.params['x']:.25f}"
    '1.3862943611198906188344642'
    """
    require_choice("family", family, [*FAMILIES, "gaussian"])
    options = Options(**keywords)
    design = options.design(formula, data, weights, binary_response=family == "binomial")
    if family == "gaussian":
        return GaussianFit(options.pose(design), options.working)
    chosen = FAMILIES[family]
    problem = options.pose(replace(design, response=chosen.checked_response(design)))
    fit = GeneralisedFit(problem, options.working, likelihood=Likelihood(chosen, chosen.canonical_link))
    _ = fit.maximum  # Separation is refused now, not when a figure is first read.
    return fit
