"""The rows and columns that enter a likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactreg.arithmetic.axes import Axes, find_axes
from exactreg.arithmetic.columns import Column, Recipe, Rows, Scaled, constant
from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.forms import AsBalls, AsRationals, Form
from exactreg.arithmetic.matrix import Matrix
from exactreg.caching import cached_property
from exactreg.models.core.problem import Problem
from exactreg.models.estimators.glm.families import total
from exactreg.models.estimators.glm.floats import Dummies, FloatColumns, large_factors
from exactreg.models.estimators.glm.likelihood import Contributions, Likelihood
from exactreg.numbers import Exact

_LONG_ROWS = 48
_KEPT_BALLS = 500_000  # At about 100 bytes each.
_MILD_CONDITION = 2.0**6  # Up to this condition number, the proofs in floats have digits to spare.


@dataclass(frozen=True, eq=False)
class Sample:
    """Independent columns, on rows of positive weight. Without an offset or weights, those are None.

    The likelihood is taken along `axes`. They differ from the columns only if there is a `basis`.
    """

    likelihood: Likelihood
    names: tuple[str, ...]
    columns: tuple[Column, ...]
    response: Column
    given_weights: Column | None
    given_offset: Column | None
    sums: Matrix | None  # The columns' cross-products. Without them, there is no basis.

    @cached_property
    def weights(self) -> Column:
        return self.given_weights or constant(1, len(self.response))

    @cached_property
    def offset(self) -> Column:
        return self.given_offset or constant(0, len(self.response))

    @property
    def is_long(self) -> bool:
        """Whether a pass over the rows in FLINT's balls is worth avoiding."""
        return len(self.response) > _LONG_ROWS

    @property
    def allows_offset(self) -> bool:
        """Whether the offset alone gives means that the family allows."""
        likelihood = self.likelihood
        if likelihood.link.centre is None and likelihood.link.is_power and not self.offset.signs().all():
            return False
        return all((margin.signs() > 0).all() for margin in likelihood.margins(self.offset))

    @cached_property
    def _factors(self) -> list[Dummies]:
        return large_factors(self.columns)

    @cached_property
    def basis(self) -> Axes | None:
        if self.sums is None:
            return None
        dummies = {j for factor in self._factors for j in factor.places}
        return find_axes(self.sums, range(len(self.columns)), dummies, _MILD_CONDITION)

    @cached_property
    def column_floats(self) -> FloatColumns:
        return FloatColumns.of(self.columns, self._factors)

    @cached_property
    def axes(self) -> Sequence[Column]:
        axes = self.along_axes(self.columns)
        if not self.is_long or len(axes) * len(self.response) > _KEPT_BALLS:
            return axes
        return [axis if axis.plain else _KeptInBalls(axis) for axis in axes]

    @cached_property
    def axis_floats(self) -> FloatColumns:
        return self.column_floats if self.basis is None else FloatColumns.of(self.axes, self._factors)

    def along_axes(self, columns: Sequence[Column]) -> Sequence[Column]:
        """The axes, at the rows of these columns."""
        return columns if self.basis is None else self.basis.of(columns)

    def for_columns(self, along_axes: Matrix) -> Matrix:
        """The same coefficients, for the columns."""
        return along_axes if self.basis is None else self.basis.for_columns(along_axes)

    def floats_for_columns(self, along_axes: np.ndarray) -> np.ndarray:
        return along_axes.copy() if self.basis is None else self.basis.floats_for_columns(along_axes)

    def covariance_for_columns(self, along_axes: Matrix) -> Matrix:
        return along_axes if self.basis is None else self.basis.covariance_for_columns(along_axes)

    def predictor(self, along_axes: Matrix) -> Column:
        if not self._factors:
            return linear_predictor(self.axes, along_axes, self.given_offset, len(self.response))
        places = self.axis_floats.places
        axes, coefficients = [self.axes[j] for j in places], along_axes.take(places, [0])
        eta = linear_predictor(axes, coefficients, self.given_offset, len(self.response))
        for factor in self._factors:
            effects = _Effects(along_axes.take(factor.places, [0]), (factor.codes - 1).clip(0))
            eta += effects * Scaled(factor.codes > 0)
        return eta

    def at(self, along_axes: Matrix) -> Contributions[Column]:
        return self.likelihood.at(self.response, self.predictor(along_axes))

    def weighted(self, values: Column) -> Column:
        return values if self.given_weights is None else values * self.given_weights

    def total(self, values: Column) -> Exact:
        return total(values, self.weights)

    @cached_property
    def tally(self) -> tuple[Column, Column]:
        """Responses and weights with the same weighted sums as the rows. Counts have few distinct values."""
        y = self.response
        if self.given_weights is not None or not isinstance(y, Scaled) or y.is_long:
            return y, self.weights
        values, counts = np.unique(y.values, return_counts=True)
        return Scaled(values, y.scale), Scaled(counts.astype(np.int64))

    def weighted_axes(self, information: Column) -> list[Column]:
        """The axes times each row's information. Their cross-products with the axes are the whole of it."""
        weights = self.weighted(information)
        return [axis * weights for axis in self.axes]


class _KeptInBalls(Recipe):
    """An irrational column that remembers its balls, since each pass over the rows would form them again."""

    plain = False

    def __init__(self, source: Column) -> None:
        self.source, self.length = source, len(source)
        self._balls: dict[tuple[int, int, int], tuple[int, Any]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return _KeptInBalls, (self.source,)

    def item(self, row: int) -> Exact:
        return self.source.item(row)

    def take(self, rows: Rows) -> Column:
        return self.source.take(rows)

    def _evaluate(self, form: Form[Any]) -> Any:
        if not (isinstance(form, AsBalls) and isinstance(form.rows, slice)):
            return form.of(self.source)
        key = form.rows.indices(self.length)
        if self._balls.get(key, (0, None))[0] < form.bits:
            self._balls[key] = form.bits, form.of(self.source)
        return self._balls[key][1]


class _Effects(Recipe):
    """In each row, the coefficient of its level."""

    plain = False

    def __init__(self, coefficients: Matrix, codes: np.ndarray) -> None:
        self.coefficients, self.codes, self.length = coefficients, codes, len(codes)

    def item(self, row: int) -> Exact:
        return self.coefficients.entry(int(self.codes[row]), 0)

    def _evaluate(self, form: Form[Any]) -> Any:
        values, codes = form.constant(self.coefficients), self.codes[form.rows]
        if isinstance(values, DoubleDouble):
            return values.reshape(-1)[codes]
        return np.array(values.entries(), object)[codes]


def linear_predictor(
    axes: Sequence[Column], coefficients: Matrix, offset: Column | None, rows: int
) -> Column:
    if not axes:
        return offset or constant(0, rows)
    combined = combinations(axes, coefficients)[0]
    return combined if offset is None else combined + offset


def sample_of(problem: Problem, likelihood: Likelihood) -> Sample:
    design, rows = problem.rows("a generalised linear model"), problem.weighting.counted_rows
    names = tuple(problem.names[j] for j in problem.rank.kept)
    columns = tuple(rows(design.regressors.columns[j]) for j in problem.rank.kept)
    weights, offset = (column and rows(column) for column in (design.weights, design.offset))
    sums = problem.sums.take(problem.rank.kept, problem.rank.kept)
    return Sample(likelihood, names, columns, rows(design.response), weights, offset, sums)


def rationals(column: Column) -> np.ndarray:
    """The entries as FLINT's fractions. Raises `Inexact` if one is not known to be rational."""
    return AsRationals().at(slice(None)).of(column)
