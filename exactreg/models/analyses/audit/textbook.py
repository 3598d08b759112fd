"""Textbook factorisations that round every operation to the type of their arrays.

`numpy.linalg` works in float64 even on float32 arrays, so it cannot show what single precision loses.
On mpmath numbers, unlike BLAS, these algorithms make the same errors on every machine.
"""

from collections.abc import Sequence

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.fixed import MpmathArithmetic

_MAX_SWEEPS = 60


def solve(square: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Gauss's elimination with partial pivoting."""
    size = len(square)
    rows = np.column_stack([square, right])
    for j in range(size):
        pivot = j + int(abs(rows[j:, j]).argmax())
        if not rows[pivot, j]:
            raise np.linalg.LinAlgError("Singular matrix")
        rows[[j, pivot]] = rows[[pivot, j]]
        rows[j + 1 :, j:] -= np.outer(rows[j + 1 :, j] / rows[j, j], rows[j, j:])
    solution = rows[:, size:]
    for j in reversed(range(size)):
        solution[j] = (solution[j] - rows[j, j + 1 : size] @ solution[j + 1 :]) / rows[j, j]
    return solution.reshape(right.shape)


def inv(square: np.ndarray) -> np.ndarray:
    return solve(square, np.eye(len(square), dtype=square.dtype))


def cholesky(gram: np.ndarray) -> np.ndarray:
    """The lower triangle L for which LL' is `gram`."""
    lower = np.zeros_like(gram)
    for j in range(len(gram)):
        column = gram[j:, j] - lower[j:, :j] @ lower[j, :j]
        if not column[0] > 0:
            raise np.linalg.LinAlgError("Matrix is not positive definite")
        lower[j:, j] = column / np.sqrt(column[0])
    return lower


def triangularised(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R and Q'y, by Householder's reflections."""
    size = X.shape[1]
    columns = np.vstack([X.T, y.T]).copy(order="C")
    for j in range(size):
        column = columns[j, j:]
        largest = abs(column).max()
        if not largest:
            continue
        # Scaled first, since a square may overflow where the length does not.
        normal = column / largest
        length = np.copysign(np.sqrt(normal @ normal), normal[0])
        normal[0] += length
        for other in columns[j + 1 :, j:]:
            other -= normal * (other @ normal / (length * normal[0]))
        column[0] = -length * largest
    return np.triu(columns[:size, :size].T), columns[size:, :size].T.reshape(size, *y.shape[1:])


def svd(square: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """U, the singular values in falling order, and V', by Jacobi's rotations of pairs of rows."""
    size, scale = len(square), abs(square).max() or 1
    tolerance = np.finfo(square.dtype).eps * size**0.5
    rows = np.column_stack([square / scale, np.eye(size, dtype=square.dtype)])
    # A round-robin tournament pairs every two rows once, many at a time. Row `size` is a bye.
    players, half = np.arange(size + size % 2), (size + 1) // 2
    for _ in range(_MAX_SWEEPS):
        rotated = False
        for _ in range(len(players) - 1):
            pairs = np.array([players[:half], players[: half - 1 : -1]])
            first, second = pairs[:, (pairs < size).all(axis=0)]
            rotated |= _rotate(rows, first, second, tolerance)
            players[1:] = np.roll(players[1:], 1)
        if not rotated:
            break
    lengths = np.hypot.reduce(abs(rows[:, :size]), axis=1)
    order = np.argsort(-lengths)
    rows, lengths = rows[order], lengths[order]
    return rows[:, size:].T, lengths * scale, rows[:, :size] / lengths[:, None]


def _rotate(rows: np.ndarray, first: np.ndarray, second: np.ndarray, tolerance: np.floating) -> bool:
    """Make each of these pairs of rows orthogonal in its left half, and say whether any was not."""
    a, b = rows[first, : len(rows)], rows[second, : len(rows)]
    aa, bb, ab = (a * a).sum(axis=1), (b * b).sum(axis=1), (a * b).sum(axis=1)
    oblique = abs(ab) > tolerance * np.sqrt(aa) * np.sqrt(bb)
    first, second, cotangent = first[oblique], second[oblique], (bb - aa)[oblique] / (2 * ab[oblique])
    tangent = (np.copysign(1, cotangent) / (abs(cotangent) + np.hypot(1, cotangent)))[:, None]
    a, b, cosine = rows[first], rows[second], 1 / np.hypot(1, tangent)
    rows[first], rows[second] = cosine * (a - tangent * b), cosine * (b + tangent * a)
    return bool(oblique.any())


def rounded_data(columns: Sequence[Column], digits: int) -> np.ndarray:
    """[X y] at this working precision. 15 digits are the 53 bits of float64."""
    return np.array(list(map(MpmathArithmetic(digits).vector, columns))).T


def by_normal_equations(data: np.ndarray) -> np.ndarray:
    """Gauss's elimination on [X'X X'y], without pivoting."""
    rows = data[:, :-1].T @ data
    for j in range(len(rows) - 1):
        rows[j + 1 :] -= np.outer(rows[j + 1 :, j] / rows[j, j], rows[j])
    return _back_substituted(rows)


def by_gram_schmidt(data: np.ndarray) -> np.ndarray:
    """Modified Gram-Schmidt on [X y], a QR factorisation that needs no square roots."""
    rest, rows = data.copy(), []
    for j in range(data.shape[1] - 1):
        rows.append(rest[:, j] @ rest)
        rest -= np.outer(rest[:, j], rows[j] / rows[j][j])
    return _back_substituted(np.array(rows))


def _back_substituted(rows: np.ndarray) -> np.ndarray:
    solution = rows[:, -1].copy()
    for j in reversed(range(len(rows))):
        solution[j] /= rows[j, j]
        solution[:j] -= rows[:j, j] * solution[j]
    return solution
