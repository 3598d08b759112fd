"""Generalised linear models."""

from dataclasses import replace
from typing import Any

from exactreg.arithmetic import arithmetic_named
from exactreg.errors import checks_flags, require_choice
from exactreg.models.estimators import design_of
from exactreg.models.glm.families import FAMILIES
from exactreg.models.glm.fit import GaussianFit, GeneralisedFit
from exactreg.models.glm.likelihood import Likelihood
from exactreg.models.problem import pose


@checks_flags
def glm(
    formula: Any,
    data: Any = None,
    family: str = "gaussian",
    *,
    weights: Any = None,
    arithmetic: str = "exact",
    digits: int | None = None,
    floats: str = "auto",
    literal_rank: bool = False,
) -> GeneralisedFit | GaussianFit:
    """Maximum likelihood for the "binomial" (logit), "poisson" (log) or "gaussian" (identity) family.

    A binomial response is 0 or 1, a factor of two levels, or a proportion of `weights` trials.
    Data for which the likelihood has no maximum are refused.

    >>> fit = glm("y ~ x", {"x": [0, 0, 0, 1, 1, 1], "y": [0, 0, 1, 0, 1, 1]}, family="binomial")
    >>> f"{fit.params['x']:.25f}"
    '1.3862943611198906188344642'
    """
    require_choice("family", family, [*FAMILIES, "gaussian"])
    working = arithmetic_named(arithmetic, digits)
    options = {"binary_response": True} if family == "binomial" and isinstance(formula, str) else {}
    design = design_of(formula, data, floats=floats, weights=weights, **options)
    if family == "gaussian":
        return GaussianFit(pose(design, literal_rank=literal_rank), working)
    chosen = FAMILIES[family]
    design = replace(design, response=chosen.checked_response(design))
    fit = GeneralisedFit(
        pose(design, literal_rank=literal_rank), working, likelihood=Likelihood(chosen, chosen.canonical_link)
    )
    _ = fit.maximum  # Separation is refused now, not when a figure is first read.
    return fit
