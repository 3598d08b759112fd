"""What floats can prove about a large symmetric matrix, in far less time than exact elimination takes."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.forms import AsDoubleDouble

_ROUNDING = 2.0**-53
_FEWEST_BITS_A_STEP = 8


class FloatImage:
    """A symmetric matrix V with a positive diagonal, rounded and scaled to correlations."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self.floats = floats = np.array([column.floats() for column in columns])
        with np.errstate(all="ignore"):
            self.scales = floats.diagonal() ** -0.5
            self.correlations = floats * self.scales * self.scales[:, None]
        self.is_in_range = bool(np.isfinite(self.correlations).all() and floats.diagonal().min() > 2.0**-900)
        self.least = float(np.linalg.eigvalsh(self.correlations)[0]) if self.is_in_range else math.nan

    @cached_property
    def floor(self) -> float:
        """A proved positive bound below the eigenvalues of V, or 0 if floats find none.

        A Cholesky factor in floats is exact for a matrix within (n + 1) n roundings, in the 2-norm. So one
        that survives a larger shift, which also covers the rounding of the entries, is a proof.
        """
        if not self.least > 0:
            return 0.0
        size = len(self.floats)
        shift = self.least / 2 + 8 * size * (size + 2) * _ROUNDING
        try:
            factor = np.linalg.cholesky(self.correlations - shift * np.eye(size))
        except np.linalg.LinAlgError:
            return 0.0
        return float(self.least / 4 * self.floats.diagonal().min()) if np.isfinite(factor).all() else 0.0

    def log_determinant(self) -> arb | None:
        """Of V; None if floats do not suffice.

        For a triangular R with R V R' = I + E, it is log det(I + E) - 2 sum log R_ii. The first term is
        within the sum of squares of E of its trace, if that sum is below 1/4.
        """
        if not self.floor:
            return None
        R, form = (
            np.tril(np.linalg.inv(np.linalg.cholesky(self.correlations))),
            AsDoubleDouble().at(slice(None)),
        )
        with np.errstate(all="ignore"):
            # Powers of two balance V without rounding, since a product's error goes by its largest entry.
            units = np.ldexp(1.0, np.frexp(self.scales)[1])
            V = DoubleDouble.stack([form.of(column) for column in self.columns]) * DoubleDouble(
                np.outer(units, units)
            )
            R *= self.scales / units
            E = DoubleDouble(R) @ V @ DoubleDouble(R.T) - DoubleDouble(np.eye(len(R)))
            squares = 2 * float(((abs(E.high) + E.radius) ** 2).sum())  # Doubled, to cover its rounding.
        if not squares < 0.25:
            return None
        trace = sum(arb(high, radius) + low for high, low, radius in zip(*map(np.diagonal, E.parts())))
        return trace + arb(0, squares) - 2 * sum(arb(entry).log() for entry in R.diagonal() * units)

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.inv(self.correlations) * self.scales * self.scales[:, None]

    def solve(self, right: arb_mat, times: Callable[[fmpq_mat], arb_mat]) -> arb_mat:
        """By iterative refinement, within |residual| / floor. The floor is positive; `times` is by V."""
        solution, residual = arb_mat(right.nrows(), right.ncols()), right
        for _ in range(ctx.prec // _FEWEST_BITS_A_STEP):
            columns = residual.transpose().tolist()
            sizes = [sum((abs(v.mid()) for v in column), arb(0)).mid() for column in columns]
            if not any(size > sum(v.rad() for v in column) for size, column in zip(sizes, columns)):
                break
            units = [
                [float(v / size) if size > 0 else 0.0 for v in column] for size, column in zip(sizes, columns)
            ]
            rows = (self._inverse @ np.array(units).T).tolist()
            steps = fmpq_mat([[fmpq(*v.as_integer_ratio()) for v in row] for row in rows])
            stretch = arb_mat(np.diag(np.array(sizes, object)).tolist())
            solution += arb_mat(steps) * stretch
            residual -= times(steps) * stretch
        errors = [sum(v.abs_upper() for v in column) / self.floor for column in residual.transpose().tolist()]
        return solution + arb_mat([[error * arb(0, 1) for error in errors]] * right.nrows())
