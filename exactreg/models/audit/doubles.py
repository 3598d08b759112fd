"""The problem that a float program is given: the same model, with each column rounded to float64."""

from dataclasses import replace

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled
from exactreg.design import Regressors
from exactreg.errors import ExactregError
from exactreg.models.linear import LinearModel
from exactreg.models.problem import target
from exactreg.models.weighting import Weights

_DOUBLE_BITS = 53


def on_doubles(fit: LinearModel) -> LinearModel | None:
    """The exact fit of the rounded columns, with the same terms. None if they overflow or are singular."""
    problem, design = fit.problem, fit.problem.rows("an audit")
    try:
        design = replace(
            design,
            response=_rounded(target(design)),
            offset=None,
            regressors=_all_rounded(design.regressors),
            instruments=design.instruments and _all_rounded(design.instruments),
        )
        weighting = problem.weighting
        if isinstance(weighting, Weights):
            weighting = Weights(_rounded(weighting.weights), weighting.description)
        gram = weighting.cross([*design.regressors.columns, design.response])
        rounded = fit.replacing(problem=replace(problem, design=design, gram=gram, weighting=weighting))
        _ = rounded.params
    except (OverflowError, ZeroDivisionError, ExactregError):
        return None
    return rounded


def _all_rounded(regressors: Regressors) -> Regressors:
    return replace(regressors, columns=tuple(map(_rounded, regressors.columns)))


def _rounded(column: Column) -> Column:
    if (
        isinstance(column, Scaled)
        and column.scale == 1
        and (column.holds_doubles or column.bits <= _DOUBLE_BITS)
    ):
        return column
    doubles = column.floats()
    if not np.isfinite(doubles).all():
        raise OverflowError
    return Scaled(doubles)
