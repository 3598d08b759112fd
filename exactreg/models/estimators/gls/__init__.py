"""Generalised least squares, with autoregressive errors or a covariance given in full."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Unpack

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.denominators import from_fractions, over_common_denominator
from exactreg.data import ColumnLike, Data, MatrixLike, NumberLike, PathLike
from exactreg.data.arguments.square_matrix import read_square
from exactreg.errors import ExactregError
from exactreg.models.core.weighting import Weighting
from exactreg.models.estimators.fits import (
    Auditable,
    PartialFit,
    Plottable,
    RestrictedFit,
    WithDecompositions,
    WithHatMatrix,
    WithRestrictions,
)
from exactreg.models.estimators.gls.covariance import MAX_ROWS, Covariance
from exactreg.models.estimators.options import Keywords, Options, takes_options
from exactreg.numbers import Exact, elementary, fraction_text, to_decimal
from exactreg.numbers.real import evaluate
from exactreg.numbers.rounding import trimmed
from exactreg.numbers.text import exact_number

_SHORT_DENOMINATOR_BITS = 1024


@dataclass(frozen=True, repr=False)
class AR1:
    """The correlation rho^|i - j| between the errors of rows i and j."""

    rho: Fraction

    def __repr__(self) -> str:
        decimal = trimmed(to_decimal(self.rho, 15))
        return f"ar1({format(decimal, 'f') if decimal == self.rho else fraction_text(self.rho)})"


class Autoregression(Weighting):
    """Given the row before it, g steps back, an error has mean r = rho^g times that one's, and variance
    1 - r^2. So e'We is the sum of (e - r e_before)^2 / (1 - r^2), with r = 0 in the first row.
    """

    method = "Generalised least squares"
    is_identity = is_diagonal = False

    def __init__(self, process: AR1, rows: np.ndarray) -> None:
        """`rows` are the positions in the data of the complete rows."""
        self.description = f"errors {process}"
        gaps, self.codes = np.unique(np.diff(rows, prepend=rows[0]), return_inverse=True)
        self.links = [process.rho**gap if gap else Fraction(0) for gap in gaps.tolist()]

    def times(self, columns: Sequence[Column]) -> list[Column]:
        # Rolling pairs the last row with the first, whose link is zero.
        positions = np.arange(len(self.codes))
        before, after = np.roll(positions, 1), np.roll(positions, -1)
        precision = _looked_up([1 / (1 - r**2) for r in self.links], self.codes)
        pull = _looked_up([r / (1 - r**2) for r in self.links], self.codes)
        own, next_pull = precision + precision.take(after) - 1, pull.take(after)
        return [own * x - pull * x.take(before) - next_pull * x.take(after) for x in columns]

    def log_determinant(self) -> Exact:
        counts = np.bincount(self.codes).tolist()
        return -sum((n * evaluate(elementary.log, 1 - r**2) for n, r in zip(counts, self.links)), Fraction(0))

    def same_as(self, other: Weighting, columns: Sequence[Column]) -> bool:
        if isinstance(other, Autoregression):
            return self.links == other.links and np.array_equal(self.codes, other.codes)
        return super().same_as(other, columns)

    def whitened(self, values: np.ndarray) -> np.ndarray:
        links = np.array(self.links, dtype=float)[self.codes, None]
        return (values - links * np.roll(values, 1, axis=0)) / np.sqrt(1 - links**2)


def _looked_up(table: list[Fraction], codes: np.ndarray) -> Column:
    """One long gap must not lengthen the numbers of every other row."""
    if (scaled := over_common_denominator(table, _SHORT_DENOMINATOR_BITS)) is not None:
        return scaled.take(codes)
    numerators, denominators = zip(*(map(Fraction, value.as_integer_ratio()) for value in table))
    return (from_fractions(numerators) / from_fractions(denominators)).take(codes)


class RestrictedGLSFit(RestrictedFit["RestrictedGLSFit"], Plottable, WithHatMatrix):
    def _restricted_kind(self) -> type["RestrictedGLSFit"]:
        return RestrictedGLSFit


class PartialGLSFit(PartialFit["PartialGLSFit"], Auditable, Plottable):
    def _partial_kind(self) -> type["PartialGLSFit"]:
        return PartialGLSFit


class GLSFit(WithRestrictions[RestrictedGLSFit], WithDecompositions[PartialGLSFit], Auditable, Plottable):
    """A fit by generalised least squares. It has no analysis that takes the rows to be independent."""

    def _restricted_kind(self) -> type[RestrictedGLSFit]:
        return RestrictedGLSFit

    def _partial_kind(self) -> type[PartialGLSFit]:
        return PartialGLSFit


def ar1(rho: NumberLike) -> AR1:
    """The covariance rho^|i - j| between rows i and j, for `gls`. The matrix is never formed."""
    value = exact_number(rho, "rho")
    if abs(value) >= 1:
        raise ExactregError(
            f"rho must lie strictly between -1 and 1 for a positive definite covariance, but it is {rho}."
        )
    return AR1(value)


@takes_options
def gls(
    formula: str | ColumnLike,
    data: Data | MatrixLike,
    covariance: AR1 | MatrixLike | PathLike,
    **keywords: Unpack[Keywords],
) -> GLSFit:
    """Generalised least squares, for errors whose covariance is an unknown multiple of `covariance`.

    That is `ar1(rho)`, or a symmetric positive definite matrix with a row for each row of the data:
    a list of rows, an array, a sympy matrix, or the path of a file without a header.

    >>> gls("y ~ 1", {"y": [1, 2, 6]}, ar1("1/2")).params[0]
    Fraction(16, 5)
    """
    options = Options(**keywords)
    design = options.design(formula, data)
    size, rows = design.nrows + len(design.dropped), design.positions
    if isinstance(covariance, AR1):
        return GLSFit(options.pose(design, Autoregression(covariance, rows)), options.working)
    if size > MAX_ROWS:
        raise ExactregError(
            f"The data has {size:,} rows, and the limit for a full covariance matrix is {MAX_ROWS:,}. "
            "There is none for ar1(rho), or for wls if the matrix is diagonal."
        )
    columns, reading = read_square(covariance, size, "covariance", options.floats, design.index)
    if reading != "exact":
        design = replace(design, readings={**design.readings, "covariance": reading})
    return GLSFit(options.pose(design, Covariance(columns, rows, options.literal_rank)), options.working)
