"""Means and intervals at new rows. `new_rows` and `linear_predictor` serve any estimator."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled, constant, square_root
from exactreg.arithmetic.combinations import Shortcut
from exactreg.arithmetic.matrix import Rational
from exactreg.arithmetic.protocol import Arithmetic, Number, Vector
from exactreg.caching import cached_property
from exactreg.data import ColumnLike, Data, MatrixLike, NumberLike, Numeric
from exactreg.data.memory.results import Places
from exactreg.design.prediction import NewColumns, new_index
from exactreg.design.weights import new_weights
from exactreg.document import Document, Printable
from exactreg.errors import UnavailableError
from exactreg.models.analyses.inference.estimable import require_estimable
from exactreg.models.core import frames
from exactreg.models.core.entries import Entries
from exactreg.models.core.estimates import Estimates, Model, significance_level
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.values import Interval, RowValues, floats_side_by_side, places_of
from exactreg.numbers import is_zero

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class NewRows:
    """The kept columns of X, and the offset. At the `gaps` a value was missing, and there is no result."""

    columns: tuple[Column, ...]
    offset: Column | None
    count: int
    gaps: np.ndarray | None = None
    places: Places | None = None  # Among the rows of the data, if that is more than their order.

    def values(self, vector: Vector | np.ndarray) -> RowValues:
        if self.gaps is None:
            return RowValues(vector, self.places)
        if isinstance(vector, Column):
            return RowValues(Entries(vector, dict.fromkeys(np.flatnonzero(self.gaps).tolist())), self.places)
        return RowValues(np.where(self.gaps, np.array(None), np.asarray(vector, object)), self.places)

    def labelled_as(self, new: object) -> "NewRows":
        return replace(self, places=Places(self.count, index=new_index(new, self.count)))


def new_rows(fit: Estimates, new: object = None) -> NewRows:
    """The rows of `new`, or else the fit's own."""
    design = fit.problem.rows("a prediction")
    own = NewColumns(design.regressors.columns, design.offset)
    columns, offset, gaps = own if new is None else design.for_new_rows(new)
    count = next((len(column) for column in (*columns, offset) if column is not None), design.nrows)
    if new is None:
        return NewRows(tuple(columns[j] for j in fit.kept), offset, count, None, places_of(design))
    return estimable_rows(fit, columns, offset, count, gaps).labelled_as(new)


def estimable_rows(
    fit: Estimates, columns: Sequence[Column], offset: Column | None, count: int, gaps: np.ndarray | None
) -> NewRows:
    """The kept ones among all these columns of X. A row whose mean is not estimable is refused."""

    def subject(row: int) -> str:
        if gaps is not None and gaps[row]:
            row = int(gaps.argmin())  # A row with a gap was filled from the first complete one.
        return f"The prediction at row {row + 1}"

    require_estimable(fit.problem, columns, subject)
    return NewRows(tuple(columns[j] for j in fit.kept), offset, count, gaps)


def linear_predictor(fit: Model, rows: NewRows) -> Vector:
    """X b, plus the offset."""
    arithmetic = fit.arithmetic
    offset = arithmetic.vector(constant(0, rows.count) if rows.offset is None else rows.offset)
    if not rows.columns:
        return offset
    explained = fit.explained(list(map(arithmetic.vector, rows.columns)))
    return explained if rows.offset is None else explained + offset


def _roots(arithmetic: Arithmetic, variances: Vector) -> Vector:
    if isinstance(variances, Column):
        return square_root(variances)
    # A variance of zero can be rounded to just below it.
    entries = np.asarray(variances)
    if entries.dtype != object:
        return np.sqrt(abs(entries))
    return np.array([arithmetic.sqrt(abs(v)) for v in entries.tolist()], entries.dtype)


@dataclass(frozen=True, eq=False)
class _Ends:
    lower: RowValues
    upper: RowValues
    unbounded: np.ndarray

    def __len__(self) -> int:
        return len(self.lower)

    def item(self, row: int) -> Interval:
        if self.unbounded[row]:
            return -math.inf, math.inf
        lower, upper = self.lower[row], self.upper[row]
        return (None, None) if lower is None or upper is None else (lower, upper)


class Intervals(RowValues[Interval]):
    """(lower, upper) for each row."""

    _vector: _Ends

    def __init__(self, lower: RowValues, upper: RowValues, unbounded: np.ndarray | None = None) -> None:
        unbounded = np.zeros(len(lower), bool) if unbounded is None else unbounded
        super().__init__(_Ends(lower, upper, unbounded), lower.places)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), 2

    def _document(self) -> Document:
        from exactreg.reports.analyses.inference import intervals

        return intervals(self)

    def _nearby_floats(self) -> np.ndarray:
        return self._floats(nearby=True)

    def _floats(self, nearby: bool = False) -> np.ndarray:
        ends = self._vector
        both = floats_side_by_side([ends.lower, ends.upper], nearby)
        return np.where(ends.unbounded[:, None], [-math.inf, math.inf], both)


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Printable):
    """`conf_int` is for the mean, and `pred_int` for one new response. `weights` are those of the rows."""

    fit: LinearModel
    rows: NewRows
    alpha: Fraction
    weights: Numeric | None

    def _document(self) -> Document:
        from exactreg.reports.analyses.inference import prediction

        return prediction(self)

    @cached_property
    def _mean(self) -> Vector:
        return linear_predictor(self.fit, self.rows)

    @cached_property
    def _variance(self) -> Vector | None:
        """The diagonal of X V X'."""
        arithmetic = self.fit.arithmetic
        if self.fit.covariance is None:
            return None
        vectors = list(map(arithmetic.vector, self.rows.columns))
        if not vectors:
            return arithmetic.vector(constant(0, self.rows.count))
        return self.fit.explained_variance(vectors)

    @property
    def mean(self) -> RowValues:
        if isinstance(self.fit.problem.sums, Rational) or not (deferred := self._deferred):
            return self.rows.values(self._mean)
        return RowValues.on_demand(lambda: self.rows.values(self._mean), lambda: deferred.mean)

    @property
    def parts(self) -> list[str]:
        """The names of the results that these rows have."""
        has_interval = self.fit.problem.weighting.is_diagonal and not self.lacks_weights
        return ["mean", "se", "conf_int", *["pred_int"] * has_interval]

    def to_pandas(self) -> "pd.DataFrame":
        """The means, their errors and the ends of the intervals, as floats."""
        return frames.frame({name: getattr(self, name) for name in self.parts}, self.mean.places.labels())

    @property
    def se(self) -> RowValues:
        """The standard error of the mean."""
        if deferred := self._deferred:
            return RowValues.on_demand(lambda: self._se, lambda: deferred._se)
        return self._se

    @cached_property
    def _se(self) -> RowValues:
        if self._variance is None:
            return self.rows.values(np.full(self.rows.count, None))
        return self.rows.values(_roots(self.fit.arithmetic, self._variance))

    @cached_property
    def _deferred(self) -> "Prediction | None":
        """The same prediction without fractions. Only a perfect fit has rational intervals."""
        fit = self.fit.deferred
        return None if fit is self.fit or is_zero(fit.scale) else replace(self, fit=fit)

    @cached_property
    def conf_int(self) -> Intervals:
        return self._intervals(False, False)

    @property
    def lacks_weights(self) -> bool:
        """Whether the fit is weighted and these rows are not, so that their error variance is unknown."""
        weighting = self.fit.problem.weighting
        return self.weights is None and weighting.is_diagonal and not weighting.is_identity

    @cached_property
    def pred_int(self) -> Intervals:
        fit = self.fit
        if not fit.problem.weighting.is_diagonal:
            raise UnavailableError(
                "After generalised least squares, a prediction interval would need the covariance of the new "
                "rows with the old. The interval for the mean is `conf_int`."
            )
        if self.lacks_weights:
            raise UnavailableError(
                "After weighted least squares, a prediction interval needs the weight of each new row. Give "
                "them as in predict(new, weights=[1, 1]), or add the columns of the fit's weights to `new`."
            )
        return self._intervals(True, self._weights.signs() == 0 if self._has_scale else False)

    @property
    def _has_scale(self) -> bool:
        return self.fit.deferred.scale is not None and self.fit.critical_value(self.alpha) is not None

    @property
    def _weights(self) -> Column:
        return constant(1, self.rows.count) if self.weights is None else self.weights.column

    def _ends_around(self, variance: Vector) -> list[Vector]:
        half_width = _roots(self.fit.arithmetic, variance) * cast(Number, self.fit.critical_value(self.alpha))
        return [self._mean - half_width, self._mean + half_width]

    @cached_property
    def _mean_ends(self) -> list[Vector]:
        assert self._variance is not None
        return self._ends_around(self._variance)

    @cached_property
    def _response_ends(self) -> list[Vector]:
        assert self._variance is not None and self.fit.scale is not None
        inverses = 1 / (self._weights + Scaled(self._weights.signs() == 0))
        return self._ends_around(self._variance + self.fit.arithmetic.vector(inverses) * self.fit.scale)

    def _end(self, of_response: bool, side: int) -> Column:
        return cast(Column, (self._response_ends if of_response else self._mean_ends)[side])

    def _intervals(self, of_response: bool, unbounded: np.ndarray | bool) -> Intervals:
        rows = self.rows
        if of_response and self.weights is not None and self.weights.missing is not None:
            rows = replace(rows, gaps=self.weights.missing)
        gaps = rows.gaps
        unbounded = np.ones(self.rows.count, bool) & unbounded & (True if gaps is None else ~gaps)
        if not self._has_scale:
            undefined = self.rows.values(np.full(self.rows.count, None))
            return Intervals(undefined, undefined, unbounded)
        ends = [(self._deferred or self)._end(of_response, side) for side in (0, 1)]
        if self._deferred:
            # A copy, so that this prediction and its intervals do not keep each other alive.
            full = replace(self)
            ends = [Shortcut(end, partial(full._end, of_response, side)) for side, end in enumerate(ends)]
        lower, upper = map(rows.values, ends)
        return Intervals(lower, upper, unbounded)


def predict(
    fit: LinearModel,
    new: Data | MatrixLike | None = None,
    alpha: NumberLike = 0.05,
    weights: str | ColumnLike | None = None,
) -> Prediction:
    """`weights` are those of the new rows. By default the fit's own expression is used, if `new` has it."""
    level = significance_level(alpha)
    rows = new_rows(fit, new)
    found = new_weights(fit.problem.rows("a prediction"), new, weights, rows.count, rows.gaps)
    return Prediction(fit, rows, level, found)
