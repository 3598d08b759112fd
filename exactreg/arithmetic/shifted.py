"""Short decimals of widely different magnitudes."""

from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Rows, Scaled
from exactreg.caching import cached_property


class Shifted(Scaled):
    """Value i is `mantissas[i] * powers[shifts[i]]`, which is too long for a machine word.

    Sums are formed from the two factors, so `values` wait until read.
    """

    holds_doubles, is_long = False, True

    def __init__(self, mantissas: Scaled, powers: np.ndarray, shifts: np.ndarray) -> None:
        self.mantissas, self.powers, self.shifts = mantissas, powers, shifts
        self.scale, self.sources, self.length = mantissas.scale, mantissas.sources, mantissas.length

    @cached_property
    def values(self) -> np.ndarray:  # type: ignore[override]
        return np.multiply(self.mantissas.values, self.powers[self.shifts], dtype=object)

    @cached_property
    def bits(self) -> int:
        sizes = abs(self.mantissas).values
        peaks = np.zeros(len(self.powers), sizes.dtype)
        np.maximum.at(peaks, self.shifts, sizes)
        return max(peaks.astype(object) * self.powers).bit_length()

    def item(self, row: int) -> Fraction:
        return self.mantissas.item(row) * self.powers[self.shifts[row]]

    def take(self, rows: Rows) -> Scaled:
        if "values" in vars(self):
            return super().take(rows)
        taken = Shifted(self.mantissas.take(rows), self.powers, self.shifts[rows])
        taken.sources = self.sources
        return taken
