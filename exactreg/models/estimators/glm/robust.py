"""Sandwich covariances of a generalised linear model: those of its last weighted least-squares step."""

from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled
from exactreg.arithmetic.combinations import row_forms
from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.arithmetic.protocol import Number, Solution, Vector, as_matrix
from exactreg.caching import cached_property
from exactreg.models.analyses.inference.robust import Sandwich
from exactreg.models.core.linear import LinearModel
from exactreg.models.estimators.glm.sample import Sample


class _LastStep(Solution):
    """Only its inverse is wanted, since at the maximum the step is zero."""

    def __init__(self, inverse: Matrix) -> None:
        self._inverse = inverse

    @property
    def inverse(self) -> Matrix:
        return self._inverse

    @property
    def coefficients(self) -> Matrix:
        return matrix([[0]] * self._inverse.shape[0], 1).deferred()

    @property
    def rss(self) -> Number:
        raise NotImplementedError


class WorkingModel(LinearModel):
    """What a sandwich reads of a fit. The residuals carry the weights, so that they are the rows' scores."""

    sample: Sample
    scores: Column
    by_row: Column  # Each row's information.
    information: Matrix
    inverse: Matrix

    @property
    def kept(self) -> tuple[int, ...]:
        return tuple(range(len(self.sample.columns)))

    @property
    def system(self) -> Matrix:
        return self.information

    def _at_all_rows(self, column: Column) -> Column:
        """With 0 at the rows of zero weight."""
        if (counted := self.problem.weighting.counted) is None:
            return column
        places = np.full(self.problem.rows("a robust covariance").nrows, -1)
        places[counted] = np.arange(len(counted))
        return column.take(places.clip(0)) * Scaled(places >= 0)

    @cached_property
    def solution(self) -> Solution:
        return _LastStep(self.inverse)

    @cached_property
    def regressors(self) -> list[Vector]:
        return list(map(self._at_all_rows, self.sample.axes))

    @cached_property
    def weighted_regressors(self) -> list[Vector]:
        return self.regressors

    @cached_property
    def residual_vector(self) -> Vector:
        return self._at_all_rows(self.sample.weighted(self.scores))

    @cached_property
    def leverage_vector(self) -> Vector:
        axes = self.sample.axes
        return self._at_all_rows(row_forms(axes, self.inverse, axes) * self.sample.weighted(self.by_row))

    @property
    def deferred(self) -> "WorkingModel":
        return self


class ScoreSandwich(Sandwich):
    """As in R's sandwich, the factor for G clusters is G / (G - 1) alone."""

    def _factor(self, fit: LinearModel) -> Fraction:
        return Fraction(self.clusters, self.clusters - 1) if self.clusters else super()._factor(fit)

    def of(self, model: WorkingModel) -> Matrix:
        return as_matrix(self.covariance(model))
