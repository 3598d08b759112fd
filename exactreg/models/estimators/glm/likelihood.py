"""The log-likelihood of a family under a link, its score and information, and the rows that enter it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Column, constant
from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.forms import AsRationals
from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.caching import cached_property
from exactreg.errors import ExactregError
from exactreg.models.core.problem import Problem
from exactreg.models.estimators.glm.families import Family, total
from exactreg.models.estimators.glm.links import Link, Values
from exactreg.numbers import Exact

_LONG_ROWS = 300
# Below these condition numbers, double-doubles have digits to spare. Above them, floats find no basis.
_MENDED_CONDITIONS = (2.0**6, 2.0**50)


@dataclass(frozen=True)
class Likelihood:
    """What one row of weight 1 contributes, as a function of its linear predictor, eta.

    Under the canonical link theta is eta. The formulas then shorten, and stay rational where the mean is.
    """

    family: Family
    link: Link

    def __post_init__(self) -> None:
        if self.link.name not in (link.name for link in self.family.links):
            raise ExactregError(f"The {self.family.name} family does not take the {self.link.name} link.")

    @property
    def is_canonical(self) -> bool:
        return self.link.name == self.family.canonical_link.name

    def kernel(self, y: Values, eta: Values) -> Values:
        """The part of the log-likelihood that eta changes."""
        theta = eta if self.is_canonical else self.family.canonical_link.predictor(self.link.mean(eta))
        return y * theta - self.family.cumulant(theta)

    def unit_deviance(self, y: Column, eta: Column) -> Column:
        return 2 * (self.family.saturated(y) - self.kernel(y, eta))

    def score(self, y: Values, eta: Values, mean: Values) -> Values:
        """The derivative of the log-likelihood."""
        if self.is_canonical:
            return y - mean
        return (y - mean) * self.link.derivative(eta, mean) / self.family.variance(mean)

    def expected_information(self, eta: Values, mean: Values) -> Values:
        """The variance of the score. As in R, standard errors come from this."""
        variance = self.family.variance(mean)
        return variance if self.is_canonical else self.link.derivative(eta, mean) ** 2 / variance

    def observed_information(self, y: Values, eta: Values, mean: Values) -> Values:
        """Minus the derivative of the score. Newton's method uses this."""
        family, expected = self.family, self.expected_information(eta, mean)
        if self.is_canonical:
            return expected
        curvature = self.link.second_derivative(eta, mean) - expected * family.variance_derivative(mean)
        return expected - (y - mean) * curvature / family.variance(mean)


@dataclass(frozen=True, eq=False)
class Sample:
    """Independent columns, on rows of positive weight.

    Balls forget that the errors of nearly dependent columns cancel. So the likelihood is taken along `axes`,
    which are exactly the columns times `basis`, if there is one.
    """

    likelihood: Likelihood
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
        return total(self.likelihood.kernel(self.response, eta), self.weights)

    def weighted_axes(self, information: Column) -> list[Column]:
        """The axes times each row's information. Their cross-products with the axes are the whole of it."""
        weights = self.weights * information
        return [axis * weights for axis in self.axes]


def sample_of(problem: Problem, likelihood: Likelihood) -> Sample:
    design = problem.rows("a generalised linear model")

    def rows(column: Column | None, default: int = 0) -> Column:
        return constant(default, problem.nobs) if column is None else problem.weighting.counted_rows(column)

    names = tuple(problem.names[j] for j in problem.rank.kept)
    columns = tuple(rows(design.regressors.columns[j]) for j in problem.rank.kept)
    sample = Sample(
        likelihood, names, columns, rows(design.response), rows(design.weights, 1), rows(design.offset)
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
