"""Whether one least-squares fit is a special case of another, on the same rows."""

import numpy as np

from exactreg.arithmetic.columns import Column, Derived, constant
from exactreg.arithmetic.combinations import combinations
from exactreg.errors import ExactregError
from exactreg.models.inference.restricted import Restricted
from exactreg.models.linear import LinearModel
from exactreg.models.problem import Problem, rank_of, target
from exactreg.models.weighting import Weighting
from exactreg.numbers import Exact, is_zero

_PURPOSE = "a comparison of models"


def require_nested(small: LinearModel, big: LinearModel) -> bool:
    """Compare the columns themselves, since names prove nothing. True if they nest only to rounding."""
    _require_same_rows(small.problem, big.problem)
    (inner, inner_origin), (outer, outer_origin) = _space(small), _space(big)
    extra = {name: c for name, c in inner.items() if not (name in outer and _same(c, outer[name]))}
    if not _same(inner_origin, outer_origin):
        extra["offset or restrictions"] = inner_origin - outer_origin
    if not extra:
        return False
    columns = list(map(big.problem.weighting.counted_rows, [*outer.values(), *extra.values()]))
    plain = Weighting()
    rank = rank_of(
        columns, plain.cross(columns), plain, small.problem.literal_rank or big.problem.literal_rank
    )
    if outside := [j for j in rank.kept if j >= len(outer)]:
        name = list(extra)[outside[0] - len(outer)]
        raise ExactregError(
            f"The models are not nested: the terms of {big.formula or 'the larger'} cannot reproduce "
            f"the {name} of {small.formula or 'the smaller'}."
        )
    return any(each.holds == "to rounding" for each in rank.dependencies)


def _space(fit: LinearModel) -> tuple[dict[str, Column], Column]:
    """The fitted values can be any combination of the first, plus the second."""
    design, columns = fit.problem.rows(_PURPOSE), fit.kept_columns(_PURPOSE)
    origin = constant(0, design.nrows) if design.offset is None else design.offset
    if not isinstance(fit, Restricted):
        return {f"term {fit.problem.names[j]}": column for j, column in zip(fit.kept, columns)}, origin
    free = combinations(columns, fit.directions)
    named = {f"free combination {j}": column for j, column in enumerate(free, 1)}
    return named, origin + combinations(columns, fit.origin)[0]


def _require_same_rows(small: Problem, big: Problem) -> None:
    one, other = small.rows(_PURPOSE), big.rows(_PURPOSE)
    same_data = len(one.dropped) == len(other.dropped)
    if one.nrows != other.nrows or (same_data and not np.array_equal(one.dropped, other.dropped)):
        raise ExactregError(
            f"The models were not fitted to the same rows: they use {one.nrows:,} and {other.nrows:,}, and "
            f"drop {len(one.dropped):,} and {len(other.dropped):,}. Leave out incomplete rows before fitting."
        )
    if not _same(one.response, other.response):
        raise ExactregError("The models do not have the same response in the same rows.")
    if small.weighting.is_diagonal and big.weighting.is_diagonal:
        ones = [constant(1, one.nrows)]
        alike = _same(small.weighting.times(ones)[0], big.weighting.times(ones)[0])
    else:
        alike = small.weighting.same_as(big.weighting, [*other.regressors.columns, target(other)])
    if not alike:
        raise ExactregError("The models do not have the same weights or covariance.")


def _same(one: Column | Exact, other: Column | Exact) -> bool:
    """Recipes are compared first, since no ball shows that log(x) - log(x) is zero."""
    if not (isinstance(one, Column) and isinstance(other, Column)):
        return not isinstance(one, Column) and not isinstance(other, Column) and is_zero(one - other)
    if one is other or (isinstance(one, Derived) and isinstance(other, Derived) and _same_recipe(one, other)):
        return True
    return not (one - other).signs().any()


def _same_recipe(one: Derived, other: Derived) -> bool:
    return one.op is other.op and all(map(_same, one.args, other.args))
