"""The matrix W in the sum of squares e'We: the one hook that tells OLS, WLS and GLS apart."""

from collections.abc import Sequence
from copy import copy
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Column, Derived, constant
from exactreg.arithmetic.cross import cross, weighted_cross, written_out
from exactreg.arithmetic.matrix import Matrix
from exactreg.caching import cached_property
from exactreg.design.weights import require_some_weight
from exactreg.numbers import Exact, elementary, is_zero


class Weighting:
    """W = I."""

    method = "Ordinary least squares"
    description: str | None = None
    is_identity = is_diagonal = True
    counted: np.ndarray | None = None  # The rows of non-zero weight, if those are not all.

    def times(self, columns: Sequence[Column]) -> list[Column]:
        """W times each column."""
        return list(columns)

    def counted_rows(self, column: Column) -> Column:
        return column if self.counted is None else column.take(self.counted)

    def cross(self, columns: Sequence[Column]) -> Matrix:
        return cross(columns) if self.is_identity else cross(columns, self.times(columns))

    def sums(self, columns: Sequence[Column]) -> Matrix:
        """`cross`, with costly fractions put off until `written_out` is called."""
        return self.cross(columns)

    def deferred(self) -> "Weighting":
        """The same weighting, for results that are only enclosed."""
        return self

    def log_determinant(self) -> Exact:
        """Of W, over the rows that count."""
        return Fraction(0)

    def same_as(self, other: "Weighting", columns: Sequence[Column]) -> bool:
        """Whether both give the same sums of these columns, and so of every residual made from them."""
        return all(is_zero(v) for row in (self.cross(columns) - other.cross(columns)).tolist() for v in row)

    def whitened(self, values: np.ndarray) -> np.ndarray:
        """A root of W times a matrix, as a float program forms it. Only the audit uses this."""
        return values


class Weights(Weighting):
    """W is diagonal."""

    method = "Weighted least squares"
    is_identity = False

    def __init__(self, weights: Column, description: str | None) -> None:
        self.weights, self.description = weights, description
        positive = weights.signs() > 0
        require_some_weight(positive.any())
        self.counted = None if positive.all() else np.flatnonzero(positive)

    def times(self, columns: Sequence[Column]) -> list[Column]:
        return [column * self._factor for column in columns]

    @cached_property
    def _factor(self) -> Column:
        return written_out(self.weights)

    def sums(self, columns: Sequence[Column]) -> Matrix:
        return weighted_cross(columns, self.weights)

    def deferred(self) -> Weighting:
        unwritten = copy(self)
        unwritten._factor = self.weights
        return unwritten

    def log_determinant(self) -> Exact:
        weights = self.counted_rows(self.weights)
        return cross([Derived(elementary.log, weights)], [constant(1, len(weights))]).entry(0, 0)

    def whitened(self, values: np.ndarray) -> np.ndarray:
        return values * np.sqrt(self.weights.floats())[:, None]
