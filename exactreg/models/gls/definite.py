"""What floats can prove about a large symmetric matrix, in far less time than exact elimination takes."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

_ROUNDING = 2.0**-53
_MOST_REFINED_BITS = 2048
_FEWEST_BITS_A_STEP = 8


class FloatImage:
    """A symmetric matrix V with a positive diagonal, rounded and scaled to correlations."""

    def __init__(self, floats: np.ndarray) -> None:
        self.floats = floats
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

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.inv(self.correlations) * self.scales * self.scales[:, None]

    def solve(self, V: Any, right: Any) -> Any:
        """On FLINT's matrices. Balls come from iterative refinement, within |residual| / floor."""
        if not isinstance(V, arb_mat):
            return V.solve(right)
        if not self.floor or ctx.prec > _MOST_REFINED_BITS:
            return V.solve(right, nonstop=True)
        solution, residual = arb_mat(right.nrows(), right.ncols()), right
        for _ in range(ctx.prec // _FEWEST_BITS_A_STEP):
            columns = residual.transpose().tolist()
            sizes = [sum((abs(v.mid()) for v in column), arb(0)).mid() for column in columns]
            if not any(size > sum(v.rad() for v in column) for size, column in zip(sizes, columns)):
                break
            units = [
                [float(v / size) if size > 0 else 0.0 for v in column] for size, column in zip(sizes, columns)
            ]
            steps = (np.array(units) @ self._inverse).tolist()
            correction = arb_mat([[size * v for v in step] for size, step in zip(sizes, steps)])
            solution = (solution + correction.transpose()).mid()
            residual = right - V * solution
        errors = [sum(v.abs_upper() for v in column) / self.floor for column in residual.transpose().tolist()]
        return solution + arb_mat([[error * arb(0, 1) for error in errors]] * right.nrows())
