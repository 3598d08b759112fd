"""Arithmetic on rational functions of symbols, with fraction-free elimination."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from flint import fmpq_mpoly

from exactreg.arithmetic.dependencies import Dependency
from exactreg.arithmetic.field import Field, Function, product, too_large
from exactreg.arithmetic.fixed import ArrayArithmetic
from exactreg.arithmetic.matrix import Matrix
from exactreg.arithmetic.protocol import Array, Number, Solution
from exactreg.arithmetic.quotients import least_multiple
from exactreg.arithmetic.rank import Rank
from exactreg.caching import cached_property

MAX_WORK = 20_000_000  # Pairs of terms multiplied in one elimination.


class Elimination:
    """Bareiss's Gauss-Jordan elimination on [A B], where A holds cross-products.

    Every entry stays a minor of the matrix, so each division is exact and no gcd is needed. The pivots are on
    the diagonal: among real cross-products, a zero there means that the column depends on earlier ones.
    """

    def __init__(self, field: Field, augmented: np.ndarray) -> None:
        self._field, self._work = field, 0
        self._rows = []
        for row in augmented.tolist():
            common = least_multiple(entry.bottom for entry in row)
            self._rows.append([product(entry.top, common / entry.bottom) for entry in row])
        self._shape = len(augmented), augmented.shape[1] - len(augmented)
        # Of the kept columns, times the denominators that were cleared.
        self.determinant: fmpq_mpoly = field.one
        kept: list[int] = []
        dependencies = []
        for k in range(len(augmented)):
            if field.vanishes(self._rows[k][k]):
                used: Any = {i: self._entry(i, k) for i in kept if not field.vanishes(self._rows[i][k])}
                dependencies.append(Dependency(k, used))
            else:
                self._clear(k)
                kept.append(k)
        self.rank = Rank(tuple(kept), tuple(dependencies))

    def _clear(self, k: int) -> None:
        lead = self._rows[k]
        others = [(row, j) for row in self._rows if row is not lead for j in range(k + 1, len(lead))]
        self._work += sum(len(lead[k]) * len(row[j]) + len(row[k]) * len(lead[j]) for row, j in others)
        if self._work > MAX_WORK:
            raise too_large(f"the elimination would pass the limit of {MAX_WORK:,} pairs of terms")
        for row, j in others:
            row[j] = (product(lead[k], row[j]) - product(row[k], lead[j])) / self.determinant
        self.determinant = lead[k]

    def _entry(self, i: int, j: int) -> Function:
        return Function(self._field, self._rows[i][j], self.determinant)

    def solution(self) -> np.ndarray:
        """(inverse of A) B, where A has full rank."""
        size, width = self._shape
        entries = [self._entry(i, size + j) for i in range(size) for j in range(width)]
        return np.array(entries, object).reshape(size, width)


class SymbolicGram:
    """Cross-products of symbolic columns, with the `entry` and `take` of an exact Matrix."""

    def __init__(self, entries: np.ndarray) -> None:
        self.entries, self.shape = entries, entries.shape

    def entry(self, i: int, j: int) -> Function:
        return self.entries[i, j]

    def take(self, rows: Sequence[int], columns: Sequence[int]) -> np.ndarray:
        return self.entries[list(rows)][:, list(columns)]


class SymbolicSolution(Solution):
    def __init__(
        self, arithmetic: "SymbolicArithmetic", gram: SymbolicGram, regressors: Sequence[int], response: int
    ) -> None:
        self._arithmetic = arithmetic
        self._left, self._right = gram.take(regressors, regressors), gram.take(regressors, [response])
        self._total = gram.entry(response, response)

    @cached_property
    def coefficients(self) -> np.ndarray:
        return self._arithmetic.solve(self._left, self._right)

    @cached_property
    def rss(self) -> Function:
        return self._total - (self._right * self.coefficients).sum()

    @cached_property
    def inverse(self) -> np.ndarray:
        identity = self._arithmetic.from_rows(np.eye(len(self._left), dtype=int).tolist())
        return self._arithmetic.solve(self._left, identity)


class SymbolicArithmetic(ArrayArithmetic):
    """Its numbers are Functions, and sympy expressions once a root or logarithm is taken."""

    name, dtype = "symbolic", object

    def __init__(self, field: Field) -> None:
        self.field = field

    def number(self, value: Number) -> Number:
        return self.field.constant(value) if isinstance(value, int | Fraction) else value

    @property
    def pi(self) -> Number:
        return sympy.pi

    def regress(self, gram: Any, regressors: Sequence[int], response: int) -> SymbolicSolution:
        return SymbolicSolution(self, gram, regressors, response)

    def solve(self, matrix: Array, right: Array) -> np.ndarray:
        return Elimination(self.field, np.hstack([np.asarray(matrix), np.asarray(right)])).solution()

    def _apply(self, function: Callable[..., Matrix | Number], *args: object) -> Array | Number:
        return function(*(sympy.sympify(each, strict=True) for each in args))

    def sqrt(self, value: Number) -> Number:
        return self.apply(sympy.sqrt, value)

    def log(self, value: Number) -> Number:
        return self.apply(sympy.log, value)

    def f_tail(self, statistic: Number, df1: int, df2: int | None) -> None:
        return None
