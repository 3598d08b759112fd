"""What a statistic may ask of an arithmetic, so that it is written once for all of them.

An arithmetic has its own numbers, vectors and matrices. Numbers and vectors take `+ - * /` and whole
powers. Matrices take `@ + -`, a scalar on the right, `.T`, `.shape`, `.tolist()` and `[numpy.ix_(...)]`.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, Protocol, overload

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.matrix import Matrix
from exactreg.numbers import elementary, real, tails
from exactreg.numbers.real import Number as Number


class Vector(Protocol):
    """One number for each row of data: a `Column` in exact arithmetic, and a numpy array in any other."""

    def __add__(self, other: "Vector | Number", /) -> "Vector": ...
    def __radd__(self, other: "Vector | Number", /) -> "Vector": ...
    def __sub__(self, other: "Vector | Number", /) -> "Vector": ...
    def __rsub__(self, other: "Vector | Number", /) -> "Vector": ...
    def __mul__(self, other: "Vector | Number", /) -> "Vector": ...
    def __rmul__(self, other: "Vector | Number", /) -> "Vector": ...
    def __truediv__(self, other: "Vector | Number", /) -> "Vector": ...
    def __rtruediv__(self, other: "Vector | Number", /) -> "Vector": ...
    def __pow__(self, exponent: int, /) -> "Vector": ...
    def __neg__(self) -> "Vector": ...
    def __abs__(self) -> "Vector": ...
    def __len__(self) -> int: ...
    def item(self, row: int, /) -> Number: ...


class Array(Protocol):
    """A `Matrix` in exact arithmetic, and a numpy array in any other. An operand is of the same kind."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def T(self) -> "Array": ...
    def __matmul__(self, other: Any, /) -> "Array": ...
    def __add__(self, other: Any, /) -> "Array": ...
    def __sub__(self, other: Any, /) -> "Array": ...
    def __mul__(self, other: Number, /) -> "Array": ...
    def __rmul__(self, other: Number, /) -> "Array": ...
    @overload
    def __getitem__(self, index: tuple[np.ndarray, ...], /) -> "Array": ...
    @overload
    def __getitem__(self, index: tuple[int, int], /) -> Number: ...
    def tolist(self) -> Sequence[Sequence[Number]]: ...


def as_column(vector: Vector) -> Column:
    """For code that runs only in exact arithmetic."""
    if not isinstance(vector, Column):
        raise TypeError(f"An exact column is needed, not {type(vector).__name__}.")
    return vector


def as_matrix(array: Array) -> Matrix:
    """For code that runs only in exact arithmetic."""
    if not isinstance(array, Matrix):
        raise TypeError(f"An exact matrix is needed, not {type(array).__name__}.")
    return array


class Solution(ABC):
    """The solution of normal equations A b = c, where A and c are blocks of a matrix of cross-products."""

    @property
    @abstractmethod
    def coefficients(self) -> Array:
        """b, as one column."""

    @property
    @abstractmethod
    def rss(self) -> Number:
        """y'y - b'c."""

    @property
    @abstractmethod
    def inverse(self) -> Array:
        """The inverse of A."""

    @property
    def working_inverse(self) -> Array:
        """The same inverse, in the form that is quickest to compute further with."""
        return self.inverse


class Arithmetic(ABC):
    name: str
    digits: int | None = None

    @abstractmethod
    def number(self, value: Number) -> Number: ...

    @abstractmethod
    def vector(self, column: Column) -> Vector: ...

    @abstractmethod
    def array(self, matrix: Matrix) -> Array: ...

    @abstractmethod
    def from_rows(self, rows: Sequence[Sequence[Number]], width: int = 0) -> Array:
        """`width` matters only where there are no rows."""

    @abstractmethod
    def entries(self, vector: Vector) -> Sequence[Number]: ...

    @abstractmethod
    def regress(self, gram: Matrix, regressors: Sequence[int], response: int) -> Solution:
        """Regress one column on some independent others, given their cross-products."""

    @abstractmethod
    def combine(self, vectors: Sequence[Vector], coefficients: Array) -> Sequence[Vector]:
        """The columns of (vectors @ coefficients), for at least one vector."""

    def row_forms(self, left: Sequence[Vector], middle: Array, right: Sequence[Vector]) -> Vector:
        """The diagonal of left @ middle @ right', for at least one vector on each side."""
        return reduce(operator.add, map(operator.mul, self.combine(left, middle), right))

    @abstractmethod
    def cross(self, left: Sequence[Vector], right: Sequence[Vector] | None = None) -> Array:
        """left' right, or left' left."""

    @overload
    def apply(self, function: Callable[..., Matrix], *args: object) -> Array: ...
    @overload
    def apply(self, function: Callable[..., Number], *args: object) -> Number: ...
    def apply(self, function: Callable[..., Matrix | Number], *args: object) -> Array | Number:
        """A function of exact numbers or matrices, on this arithmetic's own."""
        return self._apply(function, *args)

    @abstractmethod
    def _apply(self, function: Callable[..., Matrix | Number], *args: object) -> Array | Number: ...

    def solve(self, matrix: Array, right: Array) -> Array:
        """The caller has established that the matrix is invertible."""
        return self.apply(Matrix.solve, matrix, right)

    @property
    def pi(self) -> Number:
        return self.number(real.PI)

    def sqrt(self, value: Number) -> Number:
        return self.apply(real.signed_root, value)

    def log(self, value: Number) -> Number:
        return self.apply(real.evaluate, elementary.log, value)

    def f_tail(self, statistic: Number, df1: int, df2: int | None) -> Number | None:
        """Without `df2`, the limit in which `df1 * statistic` is chi-squared. None for symbols."""
        if df2 is None:
            return self.apply(tails.chi_squared_tail, statistic * df1, df1)
        return self.apply(tails.f_tail, statistic, df1, df2)

    def t_critical(self, alpha: Fraction, df: int | None) -> Number:
        return self.number(tails.t_critical(alpha, df))


def diagonal(matrix: Array) -> list[Number]:
    return [*matrix.diagonal()] if isinstance(matrix, Matrix) else np.asarray(matrix).diagonal().tolist()


def first_column(matrix: Array) -> list[Number]:
    return [row[0] for row in matrix.tolist()]


def scalar(matrix: Array) -> Number:
    """The entry of a 1 by 1 matrix."""
    return matrix.tolist()[0][0]
