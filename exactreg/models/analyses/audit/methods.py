"""The float programs that are audited, and the arrays that they are given."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import ModuleType

import numpy as np

from exactreg.caching import cached_property
from exactreg.models.analyses.audit import textbook

PRECISIONS = ("float64", "float32")
USUAL_METHODS = ("normal_equations", "qr", "svd")
_LONG_ROWS = 10_000

# The coefficients, a function for the inverse of X'X, and the rank that was used.
Solved = tuple[np.ndarray, Callable[[], np.ndarray], int]
Method = Callable[[np.ndarray, np.ndarray], Solved]


def finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise np.linalg.LinAlgError("Overflow")
    return values


def _linalg(values: np.ndarray) -> ModuleType:
    """The solvers that work in the precision of these values."""
    return textbook if values.dtype == np.float32 else np.linalg


def _inverse_from_factor(upper: np.ndarray) -> np.ndarray:
    root = _linalg(upper).inv(upper)
    return root @ root.T


def _by_normal_equations(X: np.ndarray, y: np.ndarray) -> Solved:
    gram, linalg = finite(X.T @ X), _linalg(X)
    return linalg.solve(gram, X.T @ y), lambda: linalg.inv(gram), len(gram)


def _by_inverse(X: np.ndarray, y: np.ndarray) -> Solved:
    inverse = _linalg(X).inv(finite(X.T @ X))
    return inverse @ (X.T @ y), lambda: inverse, len(inverse)


def _by_cholesky(X: np.ndarray, y: np.ndarray) -> Solved:
    linalg = _linalg(X)
    lower = linalg.cholesky(finite(X.T @ X))
    # Reversed, the factor is upper triangular, so that `solve` substitutes and does not pivot.
    half = linalg.solve(lower[::-1, ::-1], (X.T @ y)[::-1])[::-1]
    return linalg.solve(lower.T, half), lambda: _inverse_from_factor(lower.T), len(lower)


def _by_qr(X: np.ndarray, y: np.ndarray) -> Solved:
    if X.dtype == np.float32:
        r, rotated = textbook.triangularised(X, y)
    else:
        q, r = np.linalg.qr(X)
        rotated = q.T @ y
    return _linalg(X).solve(r, rotated), lambda: _inverse_from_factor(r), len(r)


def _by_svd(X: np.ndarray, y: np.ndarray, cutoff: float | None = None) -> Solved:
    if X.dtype == np.float32:
        r, rotated = textbook.triangularised(X, y)
        left, values, right = textbook.svd(finite(r))
        kept = int((values > (cutoff or float(np.finfo(X.dtype).eps)) * values[0]).sum())
        root = right[:kept].T / values[:kept]
        return root @ (left[:, :kept].T @ rotated), lambda: root @ root.T, kept
    coefficients, _, rank, _ = np.linalg.lstsq(X, y, cutoff)

    def inverse() -> np.ndarray:
        _, values, right = np.linalg.svd(X, full_matrices=False)
        root = right[:rank].T / values[:rank]
        return root @ root.T

    return coefficients, inverse, int(rank)


def by_uncut_svd(X: np.ndarray, y: np.ndarray) -> Solved:
    """LAPACK would read a cutoff of 0 as the machine precision."""
    return _by_svd(X, y, 1e-300)


METHODS: dict[str, Method] = {
    "normal_equations": _by_normal_equations,
    "inverse": _by_inverse,
    "cholesky": _by_cholesky,
    "qr": _by_qr,
    "svd": _by_svd,
}


@dataclass(frozen=True, eq=False)
class Arrays:
    """The weighted data, in floats. Z holds any instruments. A ridge penalty is the rows after `rows`."""

    X: np.ndarray
    y: np.ndarray
    Z: np.ndarray
    rows: int

    def astype(self, precision: str) -> "Arrays":
        with np.errstate(all="ignore"):
            X, y, Z = (part.astype(precision, copy=False) for part in (self.X, self.y, self.Z))
        return Arrays(X, y, Z, self.rows)


class Attempt:
    """One method on some arrays, with a first stage by the same method. A failure leaves NaN."""

    def __init__(self, method: Method, arrays: Arrays) -> None:
        self.arrays, size = arrays, arrays.X.shape[1]
        self.failure: str | None = None
        self.cut: tuple[int, int] | None = None  # The rank that was used, and the full one.
        try:
            with np.errstate(all="ignore"):
                X = finite(arrays.X)
                if arrays.Z.size:
                    X = finite(arrays.Z @ self._solve(method, finite(arrays.Z), X))
                self.coefficients = finite(self._solve(method, X, finite(arrays.y)))
        except np.linalg.LinAlgError as error:
            self.failure = str(error).lower().removeprefix("matrix is ")
            self.coefficients = np.full(size, np.nan)

    def _solve(self, method: Method, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        coefficients, self._inverse, rank = method(X, y)
        if rank < X.shape[1]:
            self.cut = rank, X.shape[1]
        return coefficients

    @cached_property
    def rss(self) -> float:
        arrays = self.arrays
        with np.errstate(all="ignore"):
            residuals = (arrays.y - arrays.X @ self.coefficients)[: arrays.rows]
            return float(residuals @ residuals)

    def standard_errors(self, nobs: int) -> np.ndarray:
        """NaN where a variance comes out negative, or cannot be formed."""
        missing = np.full(len(self.coefficients), np.nan)
        if self.failure:
            return missing
        penalty, df = self.arrays.X[self.arrays.rows :], nobs - len(missing)
        with np.errstate(all="ignore"):
            try:
                inverse = self._inverse()
            except np.linalg.LinAlgError:
                return missing
            if len(penalty):
                data = self.arrays.X[: self.arrays.rows]
                shrinkage = inverse @ (data.T @ data)
                df = nobs - 2 * np.trace(shrinkage) + np.trace(shrinkage @ shrinkage)
                inverse = shrinkage @ inverse
            return np.sqrt(np.diag(inverse) * self.rss / df)


def usual_solutions(arrays: Arrays) -> dict[str, np.ndarray]:
    """The coefficients by each of the usual methods in float64.

    On long data, QR and the SVD share their first step, Householder's reduction of [X y] to a triangle.
    LAPACK's SVD solver takes that step too, and forming Q would take three times as long.
    """
    rows, size = arrays.X.shape
    if arrays.Z.size or rows < _LONG_ROWS:
        return {method: Attempt(METHODS[method], arrays).coefficients for method in USUAL_METHODS}
    triangle = np.asarray(np.linalg.qr(np.vstack([arrays.X.T, arrays.y]).T, mode="r"))[:size]
    reduced = Arrays(triangle[:, :size], triangle[:, size], arrays.Z, size)
    attempts = {
        "normal_equations": Attempt(_by_normal_equations, arrays),
        "qr": Attempt(_by_qr, reduced),
        "svd": Attempt(partial(_by_svd, cutoff=float(np.finfo(float).eps) * rows), reduced),
    }
    return {method: attempt.coefficients for method, attempt in attempts.items()}
