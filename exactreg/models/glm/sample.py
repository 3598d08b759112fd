"""The rows that enter a likelihood."""

from dataclasses import dataclass

import numpy as np

from exactreg.arithmetic.columns import Column, constant
from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.forms import AsRationals
from exactreg.arithmetic.matrix import Matrix
from exactreg.models.glm.families import Family, total
from exactreg.models.problem import Problem
from exactreg.numbers import Exact

_LONG_ROWS = 300


@dataclass(frozen=True, eq=False)
class Sample:
    """Independent columns, on rows of positive weight."""

    family: Family
    names: tuple[str, ...]
    columns: tuple[Column, ...]
    response: Column
    weights: Column
    offset: Column

    @property
    def is_long(self) -> bool:
        """Whether a pass over the rows in FLINT's balls is worth avoiding."""
        return len(self.response) > _LONG_ROWS

    def predictor(self, coefficients: Matrix) -> Column:
        return combinations(self.columns, coefficients)[0] + self.offset if self.columns else self.offset

    def kernel(self, eta: Column) -> Exact:
        """The part of the log-likelihood that the coefficients change."""
        return total(self.response * eta - self.family.cumulant(eta), self.weights)

    def weighted_columns(self, means: Column) -> list[Column]:
        """Their cross-products with the columns are the information."""
        spread = self.weights * self.family.variance(means)
        return [column * spread for column in self.columns]


def sample_of(problem: Problem, family: Family) -> Sample:
    design = problem.rows("a generalised linear model")

    def rows(column: Column | None, default: int = 0) -> Column:
        return constant(default, problem.nobs) if column is None else problem.weighting.counted_rows(column)

    names = tuple(problem.names[j] for j in problem.rank.kept)
    columns = tuple(rows(design.regressors.columns[j]) for j in problem.rank.kept)
    return Sample(family, names, columns, rows(design.response), rows(design.weights, 1), rows(design.offset))


def rationals(column: Column) -> np.ndarray:
    """The entries as FLINT's fractions. Raises `Inexact` if one is not known to be rational."""
    return AsRationals().at(slice(None)).of(column)
