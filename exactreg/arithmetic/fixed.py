"""Arithmetic at a fixed precision, on numpy arrays.

The triangular factor R of [X y] is rounded once from the exact sums, which is what a QR factorisation
aims at. Everything after that is rounded at each operation.
"""

import copyreg
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import arb, arb_mat

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.arithmetic.protocol import Arithmetic, Array, Number, Solution, Vector
from exactreg.caching import cached_property
from exactreg.errors import ExactregError, UndecidedError
from exactreg.numbers.precision import ladder, working
from exactreg.numbers.rational import known_rational, midpoint, stored_value
from exactreg.numbers.real import to_float

if TYPE_CHECKING:
    import mpmath


class TriangularSolution(Solution):
    def __init__(self, factor: np.ndarray, rss: Number, identity: np.ndarray) -> None:
        self._factor, self._rss, self._identity = factor, rss, identity

    def _back_substituted(self, right: np.ndarray) -> np.ndarray:
        result = right.copy()
        with np.errstate(all="ignore"):
            for i in reversed(range(len(result))):
                result[i] = (result[i] - self._factor[i, i + 1 : -1] @ result[i + 1 :]) / self._factor[i, i]
        return result

    @cached_property
    def coefficients(self) -> np.ndarray:
        return self._back_substituted(self._factor[:, -1:])

    @property
    def rss(self) -> Number:
        return self._rss

    @cached_property
    def inverse(self) -> np.ndarray:
        root = self._back_substituted(self._identity)
        with np.errstate(all="ignore"):
            return root @ root.T


class ArrayArithmetic(Arithmetic):
    """Its vectors and matrices are numpy arrays."""

    dtype: type

    def array(self, matrix: Matrix) -> np.ndarray:
        return self.from_rows(matrix.tolist(), matrix.shape[1])

    def from_rows(self, rows: Sequence[Sequence[Number]], width: int = 0) -> np.ndarray:
        entries = [self.number(value) for row in rows for value in row]
        return np.array(entries, self.dtype).reshape(len(rows), len(rows[0]) if rows else width)

    def vector(self, column: Column) -> np.ndarray:
        return np.array([self.number(column.item(row)) for row in range(len(column))], self.dtype)

    def entries(self, vector: Vector) -> list[Number]:
        return np.asarray(vector).tolist()

    def combine(self, vectors: Sequence[Vector], coefficients: Array) -> list[np.ndarray]:
        return list(np.asarray(coefficients).T @ np.array(vectors))

    def cross(self, left: Sequence[Vector], right: Sequence[Vector] | None = None) -> np.ndarray:
        return np.array(left) @ np.array(left if right is None else right).T


class FixedArithmetic(ArrayArithmetic):
    bits: int  # Each number is the nearest one of this precision.

    def regress(self, gram: Matrix, regressors: Sequence[int], response: int) -> TriangularSolution:
        order, size = [*regressors, response], len(regressors)
        *rows, last = _cholesky(gram.take(order, order), self.bits)
        identity = self.from_rows([[0, 1]])[0][np.eye(size, dtype=int)]
        return TriangularSolution(self.from_rows(rows, size + 1), self.number(last[-1]), identity)

    def _apply(self, function: Callable[..., Matrix | Number], *args: object) -> Array | Number:
        result = function(*map(self._exact, args))
        return self.array(result) if isinstance(result, Matrix) else self.number(result)

    def _exact(self, value: object) -> object:
        if isinstance(value, np.ndarray):
            return matrix([[self._stored(v) for v in row] for row in value.tolist()], value.shape[1])
        return self._stored(value) if isinstance(value, float) or hasattr(value, "_mpf_") else value

    @staticmethod
    def _stored(value: object) -> Fraction:
        if (stored := stored_value(value)) is None:
            raise ExactregError("A result overflowed in float arithmetic. Use exact or mpmath arithmetic.")
        return stored


class FloatArithmetic(FixedArithmetic):
    name, bits, dtype = "float", 53, np.float64

    def number(self, value: Number) -> float:
        return to_float(value)

    def vector(self, column: Column) -> np.ndarray:
        return column.floats()


class MpmathArithmetic(FixedArithmetic):
    name, dtype = "mpmath", object
    digits: int

    def __init__(self, digits: int) -> None:
        self.digits, self.bits = digits, math.ceil((digits + 1) * math.log2(10))

    def number(self, value: Number) -> Number:
        return _nearest_mpf(value, self.digits)


def _cholesky(gram: Matrix, bits: int) -> list[list[Fraction]]:
    """The rows of R, where R'R = gram, to well beyond this precision. The last pivot stays squared."""
    for precision in ladder(2 * bits + 32):
        with working(precision):
            if (rows := _ball_cholesky(gram.ball(precision), bits)) is not None:
                return [[Fraction(0) if v.contains(0) else midpoint(v) for v in row] for row in rows]
    raise UndecidedError(f"The columns are too close to dependent to be factorised at {precision} bits.")


def _ball_cholesky(gram: arb_mat, bits: int) -> list[list[arb]] | None:
    size = gram.nrows()
    factor, slack = arb_mat(size, size), arb(2) ** (-2 * bits - 8)
    allowed = [gram[j, j].sqrt() * slack for j in range(size)]
    for i in range(size):
        explained = arb_mat([[factor[k, i] for k in range(size)]]) * factor
        pivot = gram[i, i] - explained[0, i]
        is_tight = pivot.rel_accuracy_bits() > bits + 8
        if i == size - 1:
            factor[i, i] = pivot
            return factor.tolist() if is_tight or pivot.abs_upper() <= allowed[i] ** 2 else None
        if not is_tight:
            return None
        root = pivot.sqrt()
        for j in range(i, size):
            factor[i, j] = entry = (gram[i, j] - explained[0, j]) / root
            if not entry.rad() <= allowed[j]:
                return None
    return None


@cache
def _context(digits: int) -> "mpmath.MPContext":
    """Its numbers carry their own precision, so that mpmath's global setting is never touched."""
    import mpmath

    context = mpmath.mp.clone()
    context.dps = digits
    # A clone's own numbers are no instances of mpmath.mpf, and do not pickle.
    kind: Any = type("mpf", (mpmath.mpf,), {"context": context})
    kind._ctxdata = [kind, *context.mpf._ctxdata[1:]]
    context.mpf = kind
    copyreg.pickle(kind, lambda number: (_nearest_mpf, (mpmath.mp.make_mpf(number._mpf_), digits)))
    return context


def _nearest_mpf(value: Number, digits: int) -> Number:
    """The nearest number with this many digits. Arithmetic on it keeps that precision."""
    from mpmath.libmp import from_man_exp, from_rational, round_nearest

    context = _context(digits)
    if (rational := known_rational(value)) is not None:
        top, bottom = rational.as_integer_ratio()
        if bottom.bit_count() == 1:  # mpmath would strip its zeros a byte at a time.
            return context.make_mpf(from_man_exp(top, 1 - bottom.bit_length(), context.prec, round_nearest))
        return context.make_mpf(from_rational(top, bottom, context.prec, round_nearest))
    return context.mpf(value)
