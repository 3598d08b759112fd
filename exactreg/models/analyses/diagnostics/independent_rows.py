"""What the diagnostics of single rows need from a fit."""

from exactreg.arithmetic.columns import Column, constant
from exactreg.errors import ExactregError
from exactreg.models.core.linear import LinearModel, LinearPredictor
from exactreg.models.core.undefined import vanishes
from exactreg.numbers import is_zero
from exactreg.numbers.real import require_exact


def with_independent_rows(fit: LinearModel, purpose: str) -> LinearModel:
    """The fit in exact arithmetic, if it is ordinary or weighted least squares and has its rows."""
    fit.require_least_squares(purpose)
    fit.problem.rows(purpose)
    if not fit.problem.weighting.is_diagonal:
        raise ExactregError(
            f"Generalised least squares has correlated rows, and {purpose} is for independent ones."
        )
    return fit.in_exact_arithmetic()


def row_weights(fit: LinearPredictor) -> Column:
    return fit.problem.weighting.times([constant(1, fit.problem.rows("weights").nrows)])[0]


def is_perfect(fit: LinearModel) -> bool:
    return is_zero(fit.tss) or fit.is_perfect_to_rounding or vanishes(require_exact(fit.rss / fit.tss))
