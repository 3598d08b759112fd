"""First-order autoregressive errors, whose inverse covariance has only three diagonals."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.denominators import from_fractions, over_common_denominator
from exactreg.models.weighting import Weighting
from exactreg.numbers import Exact, elementary, fraction_text, to_decimal
from exactreg.numbers.real import evaluate
from exactreg.numbers.rounding import trimmed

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
