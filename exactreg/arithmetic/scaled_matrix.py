"""Rational matrices kept as whole numbers and scales, which is how sums of scaled columns arise."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.integers import magnitude_bits, over_one_denominator
from exactreg.arithmetic.inversion import SAFE_EXPONENT, corrected_inverse
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.rational import to_ball, to_fmpq


class ScaledMatrix(Rational):
    """Entry (i, j) is `wholes[i, j] * row_scales[i] * column_scales[j]`, and no scale is zero.

    Making a fraction of every entry would take as long as the rest of a wide fit, so that waits for `value`.
    """

    def __init__(self, wholes: np.ndarray, row_scales: list[Fraction], column_scales: list[Fraction]) -> None:
        self.wholes, self.row_scales, self.column_scales = wholes, row_scales, column_scales
        shape = len(row_scales), len(column_scales)
        Matrix.__init__(self, shape, None, wholes.tolist(), row_scales, column_scales)

    def __reduce__(self) -> tuple[Any, ...]:
        return ScaledMatrix, (self.wholes, self.row_scales, self.column_scales)

    @cached_property
    def value(self) -> fmpq_mat:
        (rows, above), (columns, beside) = map(over_one_denominator, (self.row_scales, self.column_scales))
        return fmpq_mat(fmpz_mat((self.wholes * rows[:, None] * columns).tolist())) / (above * beside)

    @cached_property
    def _in_flint(self) -> fmpz_mat:
        return fmpz_mat(self.args[0])

    def without_denominators(self) -> fmpz_mat:
        return self._in_flint

    def _fraction(self, i: int, j: int) -> fmpq:
        return to_fmpq(self.row_scales[i]) * to_fmpq(self.column_scales[j]) * self.wholes.item(i, j)

    def _block(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        if not len(rows) or not len(columns):
            return Rational(fmpq_mat(len(rows), len(columns)))
        return ScaledMatrix(
            self.wholes[np.ix_(rows, columns)],
            [self.row_scales[i] for i in rows],
            [self.column_scales[j] for j in columns],
        )

    def solve(self, right: Matrix) -> Matrix:
        # Longer numbers tend to share factors with their scales, which fractions cancel.
        is_short = self.wholes.dtype != object
        if not (is_short and isinstance(right, ScaledMatrix) and right.row_scales == self.row_scales):
            return super().solve(right)
        rows = self._in_flint.solve(right._in_flint).tolist()
        below, above = (list(map(to_fmpq, side.column_scales)) for side in (self, right))
        return Rational(fmpq_mat([[v * (a / b) for v, a in zip(row, above)] for row, b in zip(rows, below)]))

    def quick_inverse(self) -> DoubleDouble | None:
        if magnitude_bits(self.wholes) >= SAFE_EXPONENT:
            return super().quick_inverse()
        if (inverse := corrected_inverse(DoubleDouble.of_integers(self.wholes))) is None:
            return None
        return inverse * _reciprocals(self.column_scales).reshape(-1, 1) * _reciprocals(self.row_scales)


def _reciprocals(scales: list[Fraction]) -> DoubleDouble:
    with working(2 * FIRST_RUNG):
        return DoubleDouble.of_balls([1 / to_ball(scale) for scale in scales])
