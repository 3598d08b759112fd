"""The rows that enter a likelihood."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from exactreg.arithmetic.columns import Column, constant
from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.forms import AsRationals
from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.models.glm.families import Family, total
from exactreg.models.problem import Problem
from exactreg.numbers import Exact

_LONG_ROWS = 300
# Below these condition numbers, pairs of doubles have digits to spare. Above them, floats find no basis.
_MENDED_CONDITIONS = (2.0**6, 2.0**50)


@dataclass(frozen=True, eq=False)
class Sample:
    """Independent columns, on rows of positive weight.

    Balls forget that the errors of nearly dependent columns cancel. So the likelihood is taken along `axes`,
    which are exactly the columns times `basis`, if there is one.
    """

    family: Family
    names: tuple[str, ...]
    columns: tuple[Column, ...]
    response: Column
    weights: Column
    offset: Column
    basis: Matrix | None = None

    @property
    def is_long(self) -> bool:
        """Whether a pass over the rows in FLINT's balls is worth avoiding."""
        return len(self.response) > _LONG_ROWS

    @cached_property
    def axes(self) -> Sequence[Column]:
        return self.columns if self.basis is None else combinations(self.columns, self.basis)

    def for_columns(self, along_axes: Matrix) -> Matrix:
        """The same coefficients, for the columns."""
        return along_axes if self.basis is None else self.basis @ along_axes

    def column_floats(self) -> np.ndarray:
        return np.column_stack([column.floats() for column in self.columns])

    def predictor(self, along_axes: Matrix) -> Column:
        return combinations(self.axes, along_axes)[0] + self.offset if self.columns else self.offset

    def kernel(self, eta: Column) -> Exact:
        """The part of the log-likelihood that the coefficients change."""
        return total(self.response * eta - self.family.cumulant(eta), self.weights)

    def weighted_axes(self, means: Column) -> list[Column]:
        """Their cross-products with the axes are the information."""
        spread = self.weights * self.family.variance(means)
        return [axis * spread for axis in self.axes]


def sample_of(problem: Problem, family: Family) -> Sample:
    design = problem.rows("a generalised linear model")

    def rows(column: Column | None, default: int = 0) -> Column:
        return constant(default, problem.nobs) if column is None else problem.weighting.counted_rows(column)

    names = tuple(problem.names[j] for j in problem.rank.kept)
    columns = tuple(rows(design.regressors.columns[j]) for j in problem.rank.kept)
    sample = Sample(
        family, names, columns, rows(design.response), rows(design.weights, 1), rows(design.offset)
    )
    return replace(sample, basis=_basis(sample.column_floats())) if columns and sample.is_long else sample


def _basis(X: np.ndarray) -> Matrix | None:
    """An invertible triangle that makes these columns nearly orthonormal, if they need one."""
    least, most = _MENDED_CONDITIONS
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        triangle = np.linalg.qr(X, mode="r")
        inverse = np.triu(np.linalg.inv(triangle))
        condition = np.linalg.cond(triangle / np.linalg.norm(triangle, axis=0))
        if least < condition < most and np.isfinite(inverse).all() and inverse.diagonal().all():
            return matrix([list(map(Fraction, row)) for row in inverse.tolist()])
    return None


def rationals(column: Column) -> np.ndarray:
    """The entries as FLINT's fractions. Raises `Inexact` if one is not known to be rational."""
    return AsRationals().at(slice(None)).of(column)
