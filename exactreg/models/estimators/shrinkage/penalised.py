"""What ridge and the lasso share: means and residuals, and none of the inference of least squares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from exactreg.arithmetic.columns import constant
from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.arithmetic.protocol import Number
from exactreg.caching import cached_property
from exactreg.data import Data, MatrixLike
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError, UnavailableError
from exactreg.models.analyses.inference.prediction import NewRows, linear_predictor
from exactreg.models.core.problem import Problem
from exactreg.models.core.values import RowValues, TermValues
from exactreg.models.estimators.fits import Fit, NumericFit, Plottable
from exactreg.numbers import Exact, is_zero
from exactreg.numbers.text import exact_number

if TYPE_CHECKING:
    import pandas as pd


def why_not(name: str) -> str:
    return (
        f"`{name}` is not available for a penalised fit: the penalty biases the coefficients, "
        "so the formulas of least squares do not hold. Use `ols` for tests, intervals and diagnostics."
    )


@dataclass(frozen=True, repr=False)
class Means(Printable):
    """Predicted means, one for each row."""

    mean: RowValues | TermValues

    def _document(self) -> Document:
        from exactreg.reports.fits.shrinkage import means

        return means(self)

    def to_pandas(self) -> "pd.DataFrame":
        return self.mean.to_pandas().to_frame("mean")

    if not TYPE_CHECKING:  # A type checker that saw this would accept every misspelling.

        def __getattr__(self, name: str) -> object:
            if name in ("se", "conf_int", "pred_int"):
                raise UnavailableError(why_not(name))
            return object.__getattribute__(self, name)


class Penalised(Fit):
    """A fit with a penalty, which can give a coefficient to columns that least squares finds aliased."""

    def _why_not(self, name: str) -> str:
        return why_not(name)

    @property
    def rank(self) -> int:
        """Of X. The penalty lets more columns than this have a coefficient."""
        return len(self.problem.rank.kept)

    @property
    def aliased(self) -> list[str]:
        """The terms without a coefficient."""
        return [name for j, name in enumerate(self.problem.names) if j not in self.kept]


class PenalisedPredictor(Penalised, NumericFit, Plottable):
    """A penalised fit whose penalty is a number. Subclasses give `coefficients` for the columns in `kept`."""

    @cached_property
    def rss(self) -> Number:
        """The residual sum of squares, without the penalty."""
        return self.arithmetic.apply(self._rss_at, self.coefficients)

    def _rss_at(self, b: Matrix) -> Exact:
        gram, kept, y = self.problem.gram, self.kept, self.problem.response
        return gram.entry(y, y) - (b.T @ (gram.take(kept, [y]) * 2 - gram.take(kept, kept) @ b)).entry(0, 0)

    def predict(
        self, new: Data | MatrixLike | None = None, alpha: None = None, weights: None = None
    ) -> Means:
        """The `.mean` at new rows, or at the fit's own. There are no intervals."""
        if alpha is not None or weights is not None:
            raise ExactregError("A penalised fit has no intervals, so `alpha` and `weights` have no use.")
        if new is None:
            return Means(self.fittedvalues)
        columns, offset, gaps = self.problem.rows("prediction").for_new_rows(new)
        rows = NewRows(tuple(columns[j] for j in self.kept), offset, len(columns[0]), gaps).labelled_as(new)
        return Means(rows.values(linear_predictor(self, rows)))


def penalty_size(value: object, name: str) -> Fraction:
    size = exact_number(value, name)
    if size < 0:
        raise ExactregError(f"{name} must be zero or positive, but it is {value}.")
    return size


def require_penalised(columns: Sequence[int]) -> None:
    if not columns:
        raise ExactregError("The model has no term to penalise. Add a predictor, or use `ols`.")


def total_weight(problem: Problem) -> Exact:
    """The number of rows, or the sum of their weights."""
    if problem.weighting.is_identity:
        return Fraction(problem.nobs)
    return problem.weighting.cross([constant(1, problem.rows("weights").nrows)]).entry(0, 0)


def centred(problem: Problem, rows: Sequence[int], columns: Sequence[int], one: int | None) -> Matrix:
    """A block of the cross-products, about the means if `one` is the position of the intercept."""
    return problem.gram.schur_complement(rows, columns, [] if one is None else [one])


def without_rounding(problem: Problem) -> Problem:
    """With the sums that the columns would have if each relation that holds to rounding held exactly."""
    relations = {
        each.column: each.coefficients for each in problem.rank.dependencies if each.holds == "to rounding"
    }
    if not relations:
        return problem
    every = range(problem.response + 1)
    change = matrix([[relations.get(j, {j: 1}).get(k, 0) for k in every] for j in every])
    return replace(problem, sums=change @ problem.gram @ change.T)


def sum_of_squares(problem: Problem, column: int, one: int | None) -> Exact:
    """A column's sum of squares, about its mean if `one` is the position of the intercept."""
    return centred(problem, [column], [column], one).entry(0, 0)


def is_constant_response(problem: Problem, one: int | None) -> bool:
    """Whether the response is constant, or zero if there is no free intercept."""
    return is_zero(sum_of_squares(problem, problem.response, one))
