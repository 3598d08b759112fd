"""Least squares: each statistic of a linear fit, written once for all arithmetics."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol, Self, TypeVar, cast

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.axes import Axes, SharpenedColumn, SharpenedSolution, sharpened
from exactreg.arithmetic.columns import Column, constant
from exactreg.arithmetic.exact import ExactSolution
from exactreg.arithmetic.matrix import Matrix, Rational, matrix
from exactreg.arithmetic.protocol import Array, Number, Solution, Vector, as_column, as_matrix, diagonal
from exactreg.caching import cached_property
from exactreg.errors import ExactregError
from exactreg.models.core import estimates
from exactreg.models.core.problem import target
from exactreg.models.core.projection import Projection
from exactreg.models.core.undefined import mean_square, ratio, root, tail
from exactreg.models.core.values import MatrixValues, RowValues, places_of
from exactreg.numbers import Exact, is_zero
from exactreg.numbers.short import may_be_short

MAX_HAT_ROWS = 2_000
_INEFFICIENCY = 10**6  # How far instruments or true restrictions may inflate a residual sum of squares.
_BESIDE_COVARIANCE = ("gram", "solution", "regressors", "residual_vector", "leverage_vector")

Linear = TypeVar("Linear", bound="LinearModel")


class RobustCovariance(estimates.CovarianceKind, Protocol):
    """A robust covariance of a linear model. `inference.robust` provides it."""

    def covariance(self, fit: "LinearModel") -> Array: ...

    def score_covariance(self, fit: "LinearModel", columns: Sequence[Vector]) -> Array: ...

    def applied_to(self, fit: Linear) -> Linear: ...


class LinearPredictor(estimates.Model):
    """A model whose fitted values are Xb, however b was chosen. Subclasses give `coefficients` and `rss`."""

    @property
    def method(self) -> str:
        return self.problem.weighting.method

    @cached_property
    def gram(self) -> Matrix:
        return self.problem.sums.deferred() if self.is_deferred else self.problem.gram

    def require_least_squares(self, purpose: str) -> None:
        if not self.is_least_squares:
            raise ExactregError(
                f"This is a fit by {self.method[0].lower()}{self.method[1:]}, and {purpose} "
                "can only be had for ordinary, weighted or generalised least squares."
            )

    @cached_property
    def rss(self) -> Number:
        """The residual sum of squares, weighted if the fit is."""
        raise NotImplementedError

    @cached_property
    def tss(self) -> Number:
        """The total sum of squares: about the mean if there is an intercept, and about zero if not."""
        gram, one, y = self.gram, self.problem.intercept, self.problem.response
        total = gram.entry(y, y)
        return self.arithmetic.number(
            total if one is None else total - gram.entry(one, y) ** 2 / gram.entry(one, one)
        )

    @cached_property
    def rsquared(self) -> Number | None:
        return None if is_zero(self.tss) else 1 - self.rss / self.tss

    @cached_property
    def is_perfect_to_rounding(self) -> bool:
        """Whether the residuals are not zero, but no more than the rounding of the data."""
        return False  # A penalty leaves residuals of its own.

    def kept_columns(self, purpose: str) -> list[Column]:
        columns = self.problem.rows(purpose).regressors.columns
        return [columns[j] for j in self.kept]

    @cached_property
    def regressors(self) -> list[Vector]:
        """The kept columns of X."""
        return [self.arithmetic.vector(column) for column in self.kept_columns("row statistics")]

    def zeros(self, purpose: str) -> Vector:
        return self.arithmetic.vector(constant(0, self.problem.rows(purpose).nrows))

    @cached_property
    def fitted_vector(self) -> Vector:
        offset = self.problem.rows("fitted values and residuals").offset
        fitted = self.explained(self.regressors) if self.kept else self.zeros("fitted values")
        return fitted if offset is None else fitted + self.arithmetic.vector(offset)

    @cached_property
    def residual_vector(self) -> Vector:
        if self.problem.weighting.counted is None and is_zero(self.rss):
            return self.zeros("residuals")
        return self.arithmetic.vector(self.problem.rows("residuals").response) - self.fitted_vector

    @property
    def fittedvalues(self) -> RowValues:
        return self._by_row(lambda model: model.fitted_vector)

    def _by_row(self, vector: Callable[[Self], Vector]) -> RowValues:
        """Sums that are fractions already are soon solved, and then exact zeros are found in bulk."""
        places = places_of(self.problem.rows("fitted values and residuals"))
        if isinstance(self.problem.sums, Rational):
            return RowValues(vector(self), places)
        return self.on_demand(RowValues, lambda model: RowValues(vector(model), places))

    @property
    def resid(self) -> RowValues:
        """The response less the fitted value, without weights."""
        return self._by_row(lambda model: model.residual_vector)


class LinearSmoother(LinearPredictor, estimates.WithCovariance):
    """A model that solves normal equations, so that b is linear in y: least squares, two stages or ridge."""

    @property
    def system(self) -> Matrix:
        """The exact cross-products whose normal equations are solved."""
        return self.gram

    @cached_property
    def projection(self) -> Projection | None:
        """The first stage, if there are instruments."""
        return None

    @property
    def penalty_diagonal(self) -> list[Exact]:
        """What a penalty adds to the diagonal of X'X at each kept column. It is empty without one."""
        return []

    @property
    def _solved_system(self) -> Matrix:
        return self.system.deferred() if self.is_deferred else self.system

    @cached_property
    def solution(self) -> Solution:
        return self.arithmetic.regress(self._solved_system, self.kept, self.problem.response)

    @property
    def coefficients(self) -> Array:
        return self.solution.coefficients

    @cached_property
    def scale(self) -> Number | None:
        """The estimate of the error variance. Residuals that are only rounding give none."""
        return None if self.is_perfect_to_rounding else mean_square(self.rss, self.df_resid)

    @cached_property
    def sigma(self) -> Number | None:
        return root(self.arithmetic, self.scale)

    @cached_property
    def weighted_regressors(self) -> list[Vector]:
        """The columns S for which the coefficients are (inverse) S'y: here, those of WX."""
        if self.problem.weighting.is_identity:
            return self.regressors
        weighting = self.problem.weighting
        weighted = (weighting.deferred() if self.is_deferred else weighting).times(
            self.kept_columns("row statistics")
        )
        return list(map(self.arithmetic.vector, weighted))

    @cached_property
    def solved_regressors(self) -> Sequence[Vector]:
        """The columns of X (inverse)."""
        return self.arithmetic.combine(self.regressors, self.solution.working_inverse) if self.kept else []

    @cached_property
    def leverage_vector(self) -> Vector:
        if not self.kept:
            return self.zeros("leverage")
        return self.arithmetic.row_forms(
            self.regressors, self.solution.working_inverse, self.weighted_regressors
        )

    @property
    def leverage(self) -> RowValues:
        """The diagonal of the hat matrix."""
        places = places_of(self.problem.rows("leverage"))
        return self.on_demand(RowValues, lambda model: RowValues(model.leverage_vector, places))

    def _hat_matrix(self) -> MatrixValues:
        n = self.problem.rows("the hat matrix").nrows
        if n > MAX_HAT_ROWS:
            raise ExactregError(
                f"The hat matrix would have {n * n:,} entries; the limit is {MAX_HAT_ROWS:,} rows. "
                "Its diagonal is `leverage`."
            )
        if not self._has_long_fractions:
            return self._hat_rows()
        return self.on_demand(MatrixValues, LinearSmoother._hat_rows)

    def _hat_rows(self) -> MatrixValues:
        arithmetic, places = self.arithmetic, places_of(self.problem.rows("the hat matrix"))
        n, inverse = len(places), self.solution.inverse
        left = [arithmetic.entries(vector) for vector in self.regressors]
        if self.is_deferred:
            rows = arithmetic.combine(self.weighted_regressors, inverse.T @ arithmetic.from_rows(left, n))
            return MatrixValues("Hat matrix", (n, n), lambda i: RowValues(rows[i]), places=places)
        right = arithmetic.from_rows([arithmetic.entries(vector) for vector in self.weighted_regressors], n)

        def row(i: int) -> Sequence[Number]:
            return (arithmetic.from_rows([[column[i] for column in left]]) @ inverse @ right).tolist()[0]

        return MatrixValues("Hat matrix", (n, n), row, places=places)


class LinearModel(LinearSmoother, estimates.Estimates):
    """Least squares. Two-stage and restricted least squares override what differs."""

    sandwich: RobustCovariance | None = None
    is_least_squares = True
    has_sandwich = False  # Allows `robust` on a fit that is not least squares.
    may_use_axes = False  # Whether it is the plain fit of its problem's rows, which `OnAxes` would repeat.

    @property
    def deferred(self) -> Self:
        return self._deferred or self

    @cached_property
    def _deferred(self) -> Self | None:
        """None stands for the model itself, which must not refer to itself if its rows are to be freed."""
        if self.is_deferred or self.arithmetic.name != "exact" or not self.problem.sums.is_of_fractions:
            return None
        return self.replacing(is_deferred=True)

    @cached_property
    def _has_long_fractions(self) -> bool:
        if (deferred := self.deferred) is self:
            return False
        # Short results come from a simple design, whose fractions are cheap and worth printing.
        return not any(may_be_short(value) for value in (*deferred.params, deferred.rss))

    def with_covariance(self, sandwich: RobustCovariance) -> Self:
        """The same model with another covariance. What does not depend on it is not worked out again."""
        model = self._keeping(_BESIDE_COVARIANCE, sandwich=sandwich)
        if self._deferred:
            vars(model)["_deferred"] = self._deferred.with_covariance(sandwich)
        if on_axes := vars(self).get("_on_axes"):
            vars(model)["_on_axes"] = on_axes.with_covariance(sandwich)
        return model

    @cached_property
    def _on_axes(self) -> "OnAxes | None":
        """The source of the first rung, if nearly dependent columns would leave this model's too wide."""
        if not (self.may_use_axes and self.is_least_squares and self.arithmetic.name == "exact"):
            return None
        if (axes := self.problem.axes) is None:
            return None
        return OnAxes(self.problem, EXACT, axes=axes, sandwich=self.sandwich, is_deferred=True)

    @cached_property
    def solution(self) -> Solution:
        # Sums that are fractions give a later rung with no pass over the rows.
        if isinstance(self.problem.sums, Rational) or not (on_axes := self._on_axes):
            return super().solution
        return SharpenedSolution(
            self._solved_system, self.kept, self.problem.response, on_axes.axes, on_axes.exact_solution
        )

    def explained(self, vectors: Sequence[Vector]) -> Vector:
        own = super().explained(vectors)
        if isinstance(self.coefficients, Rational) or not (on_axes := self._on_axes):
            return own
        return SharpenedColumn(own, partial(on_axes.explained, on_axes.along(vectors)))

    def explained_variance(self, vectors: Sequence[Vector]) -> Vector:
        """The diagonal of X V X', for the kept columns of X at any rows."""
        assert self.covariance is not None
        own = self.arithmetic.row_forms(vectors, self.covariance, vectors)
        if is_zero(self.scale) or not (on_axes := self._on_axes):
            return own
        return SharpenedColumn(own, partial(on_axes.explained_variance, on_axes.along(vectors)))

    @cached_property
    def leverage_vector(self) -> Vector:
        own, on_axes = super().leverage_vector, self._on_axes
        return SharpenedColumn(own, partial(getattr, on_axes, "leverage_vector")) if on_axes else own

    @cached_property
    def solved_regressors(self) -> Sequence[Vector]:
        own, on_axes = super().solved_regressors, self._on_axes
        if not on_axes:
            return own
        return [SharpenedColumn(each, partial(on_axes.solved_regressor, j)) for j, each in enumerate(own)]

    @cached_property
    def covariance(self) -> Array | None:
        if self.scale is None:
            return None
        if self.sandwich and self.kept and not is_zero(self.scale):
            own, on_axes = self.sandwich.covariance(self), self._on_axes
            return sharpened(as_matrix(own), on_axes.covariance_for_columns) if on_axes else own
        return self.solution.inverse * self.scale

    @cached_property
    def variances(self) -> Sequence[Number | None]:
        if self.scale is None:
            return [None] * self.rank
        if self.sandwich:
            return super().variances
        return [entry * self.scale for entry in diagonal(self.solution.working_inverse)]

    @property
    def reference_df(self) -> int | None:
        return self.sandwich.df if self.sandwich and self.sandwich.df else self.df_resid

    @cached_property
    def rss(self) -> Number:
        """The residual sum of squares, weighted if the fit is."""
        if not self.df_resid or is_zero(self.tss):
            return self.arithmetic.number(0)
        return self.solution.rss if self.df_model else self.tss

    @cached_property
    def ess(self) -> Number:
        return self.tss - self.rss

    @cached_property
    def is_perfect_to_rounding(self) -> bool:
        if not (self.is_least_squares or self.has_sandwich) or self.problem.rounded_response is None:
            return False
        if self.is_least_squares:
            return True
        # Instruments and restrictions may leave residuals of their own.
        least = EXACT.regress(self.problem.gram, self.kept, self.problem.response).rss
        return bool(self.in_exact_arithmetic().rss < least * _INEFFICIENCY)

    @cached_property
    def rsquared_adj(self) -> Number | None:
        if self.rsquared is None or self.scale is None:
            return None
        return 1 - self.scale / (self.tss / (self.df_model + self.df_resid))

    @cached_property
    def fvalue(self) -> Number | None:
        """The F statistic for all terms but the intercept."""
        if self.sandwich:
            return self.wald_fvalue([j for j in self.kept if j != self.problem.intercept])
        return ratio(mean_square(self.ess, self.df_model), self.scale)

    def wald_fvalue(self, columns: Sequence[int]) -> Number | None:
        """The F statistic for these columns, from the covariance. It is undefined if theirs is singular."""
        if not columns or (
            self.sandwich and len(columns) >= (self.sandwich.clusters or math.inf) and self.scale
        ):
            return None
        rows = [[int(j == k) for j in self.kept] for k in columns]
        left, right = matrix(rows), matrix([[0]] * len(rows))
        try:
            return mean_square(estimates.wald_statistic(self, left, right), len(rows))
        except estimates.SingularError:
            return None

    @cached_property
    def f_pvalue(self) -> Number | None:
        return tail(self.arithmetic, self.fvalue, self.df_model, self.reference_df)

    @cached_property
    def llf(self) -> Number | None:
        """The normal log-likelihood at its maximum. Residuals that are only rounding give none."""
        if self.is_perfect_to_rounding:
            return None
        if is_zero(self.rss):
            return math.inf
        arithmetic, n = self.arithmetic, self.nobs
        spread = arithmetic.log(2 * arithmetic.pi * self.rss / n)
        return (arithmetic.number(self.problem.weighting.log_determinant()) - n * (spread + 1)) / 2

    @property
    def _parameters(self) -> int:
        """As in R, the error variance counts."""
        return self.nobs - self.df_resid + 1


class OnAxes(LinearModel):
    """The same fit, with `axes` for the kept columns. Only early rungs are read, so it decides no zero."""

    axes: Axes

    def along(self, vectors: Sequence[Vector]) -> list[Column]:
        """The axes at the rows of these columns. Those of the fit's own rows are formed once."""
        columns = [*map(as_column, vectors)]
        return self._columns if columns == super().kept_columns("axes") else self.axes.of(columns)

    def kept_columns(self, purpose: str) -> list[Column]:
        return self._columns

    @cached_property
    def _columns(self) -> list[Column]:
        return self.axes.of(super().kept_columns("axes"))

    @cached_property
    def gram(self) -> Matrix:
        design = self.problem.rows("axes")
        axes = dict(zip(self.kept, self._columns))
        columns = [axes.get(j, column) for j, column in enumerate(design.regressors.columns)]
        return self.problem.weighting.sums([*columns, target(design)]).deferred()

    def exact_solution(self) -> ExactSolution:
        return cast(ExactSolution, self.solution)

    @cached_property
    def residual_vector(self) -> Vector:
        return self.problem.rows("residuals").response - as_column(self.fitted_vector)

    @cached_property
    def covariance(self) -> Array:
        if self.sandwich:
            return self.sandwich.covariance(self)
        return self.solution.inverse * (self.solution.rss / self.df_resid)

    def explained_variance(self, vectors: Sequence[Vector]) -> Vector:
        return self.arithmetic.row_forms(vectors, self.covariance, vectors)

    @cached_property
    def solved_regressors(self) -> Sequence[Vector]:
        """Those of the model that this one stands in for."""
        inverse = self.axes.for_columns(as_matrix(self.solution.working_inverse))
        return self.arithmetic.combine(self.regressors, inverse.T)

    def solved_regressor(self, j: int) -> Vector:
        return self.solved_regressors[j]

    def covariance_for_columns(self) -> Matrix:
        return self.axes.covariance_for_columns(as_matrix(self.covariance))
