"""The Durbin-Watson test of the residuals. It is exact, then rounded to the arithmetic."""

import operator
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import numpy as np
from flint import arb

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.columns import Column, square_root
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.forms import AsBalls
from exactreg.arithmetic.matrix import Rational, diagonal_matrix, matrix
from exactreg.arithmetic.protocol import Arithmetic, Number, as_column
from exactreg.errors import ExactregError, require_choice
from exactreg.models.analyses.diagnostics.influence import is_perfect, row_weights, with_independent_rows
from exactreg.models.analyses.inference.significance import Test
from exactreg.models.core.linear import LinearModel
from exactreg.numbers import Exact, Real, is_zero
from exactreg.numbers.durbin_watson import Determinant, require_within_reach, tail
from exactreg.numbers.lazy import Inexact, Lazy
from exactreg.numbers.precision import working
from exactreg.numbers.real import require_exact

MAX_ROWS, MAX_RANK, MAX_ROWS_TIMES_SQUARED_RANK = 100_000, 50, 1_000_000
_TOY_ROWS = 24
_SIDES = {"positive": (1,), "negative": (-1,), "two-sided": (1, -1)}


def durbin_watson(fit: LinearModel, alternative: str) -> Test:
    require_choice("alternative", alternative, tuple(_SIDES))
    exact = with_independent_rows(fit, "the Durbin-Watson test")
    columns = [exact.residual_vector, *exact.regressors]
    if not fit.problem.weighting.is_identity:
        roots = square_root(row_weights(exact))
        columns = [column * roots for column in columns]
    residuals, *regressors = map(fit.problem.weighting.counted_rows, map(as_column, columns))
    statistic = None
    if not is_perfect(exact):
        steps = residuals.take(slice(1, None)) - residuals.take(slice(None, -1))
        statistic = cross([steps]).entry(0, 0) / require_exact(exact.rss)
    which = "" if alternative == "two-sided" else f"{alternative} "
    null = (f"the errors have no {which}autocorrelation",)
    rounded = None if statistic is None else fit.arithmetic.number(statistic)
    find_pvalue = partial(_pvalue, fit.arithmetic, regressors, fit.nobs, statistic, _SIDES[alternative])
    return Test("Durbin-Watson test" + classical(fit), null, "d", rounded, None, find_pvalue)


def _pvalue(
    arithmetic: Arithmetic, regressors: list[Column], rows: int, statistic: Exact | None, sides: Sequence[int]
) -> Number | None:
    rank = len(regressors)
    if statistic is None or rows - rank < 2:
        return None
    if rows > MAX_ROWS or rank > MAX_RANK or rows * rank**2 > MAX_ROWS_TIMES_SQUARED_RANK:
        raise ExactregError(
            f"The exact Durbin-Watson p-value is limited to {MAX_ROWS:,} rows, {MAX_RANK} coefficients and "
            f"rows x coefficients² of {MAX_ROWS_TIMES_SQUARED_RANK:,}; this fit has {rows:,} rows and "
            f"{rank:,} coefficients. The statistic itself is `.statistic`."
        )
    possible = _possible_sides(regressors, rows, statistic)
    if not possible:
        return None
    if len(possible) == 1:
        return arithmetic.number(Fraction(set(sides) == possible))
    tails = [_Tail(None, regressors, rows, statistic, side) for side in sides]
    return arithmetic.number(Real(operator.pos if len(tails) == 1 else _twice_the_smaller, *tails))


def _twice_the_smaller(lower: arb, upper: arb) -> arb:
    return 2 * (lower if lower < upper else upper if upper < lower else lower.min(upper))


def _possible_sides(regressors: list[Column], rows: int, statistic: Exact) -> set[int]:
    """The set holds 1 if the statistic could have been smaller, and -1 if it could have been larger.

    Very small data sets can reach an end of its range, where a tail is exactly 0.
    """
    if is_zero(statistic):
        return {-1}
    if rows > _TOY_ROWS or isinstance(statistic, Real):
        return {1, -1}
    X = matrix([EXACT.entries(column) for column in regressors], rows).T
    identity, steps = diagonal_matrix([1] * rows), matrix(np.diff(np.eye(rows, dtype=int), axis=0).tolist())
    M = identity - X @ (X.T @ X).solve(X.T)
    form = M @ (steps.T @ steps - identity * statistic) @ M
    if not isinstance(form, Rational) or form.value.rank() == rows - len(regressors):
        return {1, -1}
    # All roots are real, so by Descartes' rule a change of sign shows a positive one.
    polynomials = {side: (form.value * -side).charpoly() for side in (1, -1)}
    return {side for side, each in polynomials.items() if any(c < 0 for c in each.coeffs())}


class _Tail(Lazy):
    """The probability of a statistic below (side 1) or above (side -1) the one given."""

    __slots__ = ()

    def _enclose(self, bits: int) -> arb:
        regressors, rows, statistic, side = self.args
        require_within_reach(bits)
        with working(2 * bits), np.errstate(all="ignore"):
            form = AsBalls(2 * bits).at(slice(None))
            columns = [form.of(column).tolist() for column in regressors]
            return tail(Determinant(columns, rows, form.constant(statistic), side), bits)

    def _compute(self) -> None:
        raise Inexact


def classical(fit: LinearModel) -> str:
    return f", classical: it does not use the {fit.sandwich.name} covariance" if fit.sandwich else ""
