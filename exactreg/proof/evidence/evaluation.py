"""The value of a term, in any kind of matrix. The refuter and the worked numbers both evaluate by this."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, Protocol, TypeVar, assert_never

from exactreg.errors import ExactregError
from exactreg.proof.language.terms import MOMENTS, Op, Size, Term

M = TypeVar("M")


def extent(size: Size, dims: dict[str, int]) -> int:
    number = size.constant
    for name, count in size.multiples:
        number += count * dims[name]
    return number


class Matrices(Protocol[M]):
    """The operations on one kind of matrix. A scalar is a 1 by 1 matrix."""

    def filled(self, rows: int, columns: int, entry: int) -> M: ...
    def identity(self, size: int) -> M: ...
    def negative(self, a: M) -> M: ...
    def transpose(self, a: M) -> M: ...
    def trace(self, a: M) -> M: ...
    def det(self, a: M) -> M: ...
    def rank(self, a: M) -> M: ...
    def pseudoinverse(self, a: M) -> M: ...
    def vstack(self, blocks: Sequence[M]) -> M: ...

    def multiply(self, a: M, b: M) -> M:
        """The matrix product, or a multiple if either side is 1 by 1."""

    def inverse(self, a: M) -> M:
        """Raises ZeroDivisionError if the matrix is singular."""


class Evaluator(ABC, Generic[M]):
    """What each operator computes. A subclass supplies the names, the moments, a cache and its limits."""

    matrices: Matrices[M]

    @abstractmethod
    def value(self, term: Term) -> M:
        """The result of `_compute`, which is remembered."""

    @abstractmethod
    def shape(self, term: Term) -> tuple[int, int]: ...

    @abstractmethod
    def _named(self, term: Term) -> M: ...

    @abstractmethod
    def _moment(self, term: Term) -> M: ...

    @abstractmethod
    def _singular(self, term: Term) -> ExactregError:
        """The error for an inverse or a quotient that does not exist."""

    def _limit(self, term: Term, matrix: M, growth: int = 1) -> M:
        """The matrix, unless its entries would be too long after growing so many times longer."""
        return matrix

    def _compute(self, term: Term, watched: bool = False) -> M:
        """With `watched`, the entries may grow long, so partial results are held to the limit too."""
        op, matrices = term.op, self.matrices
        parts = [] if op in MOMENTS else [self.value(operand) for operand in term.operands]
        match op:
            case Op.NAME:
                return self._named(term)
            case Op.MUL:
                return self._product(term, parts, watched)
            case Op.TRANSPOSE:
                return matrices.transpose(parts[0])
            case Op.ADD:
                return self._fold(term, operator.add, parts, watched)
            case Op.NEG:
                return matrices.negative(parts[0])
            case Op.NUMBER:
                return matrices.filled(1, 1, term.value)
            case Op.IDENTITY:
                return matrices.identity(self.shape(term)[0])
            case Op.ZEROS | Op.ONES:
                return matrices.filled(*self.shape(term), int(op == Op.ONES))
            case Op.TRACE:
                return matrices.trace(parts[0])
            case Op.POWER:
                return self._power(term, parts[0])
            case Op.HSTACK | Op.VSTACK:
                self.shape(term)  # It refuses a stack that is too large.
                if op == Op.VSTACK:
                    return matrices.vstack(parts)
                return matrices.transpose(matrices.vstack([matrices.transpose(part) for part in parts]))
            case Op.INV | Op.DIV:
                a = self._before_elimination(term, parts[0], watched)
                try:
                    return (
                        matrices.inverse(a)
                        if op == Op.INV
                        else matrices.multiply(a, matrices.inverse(parts[1]))
                    )
                except ZeroDivisionError:
                    raise self._singular(term) from None
            case Op.PINV:
                return matrices.pseudoinverse(self._before_elimination(term, parts[0], watched, rounds=4))
            case Op.RANK:
                return matrices.rank(self._before_elimination(term, parts[0], watched))
            case Op.DET:
                return matrices.det(self._before_elimination(term, parts[0], watched))
            case Op.E | Op.VAR | Op.COV:
                return self._moment(term)
            case _:
                assert_never(op)

    def _before_elimination(self, term: Term, matrix: M, watched: bool, rounds: int = 1) -> M:
        """A round of elimination makes the entries about as many times longer as there are rows."""
        return self._limit(term, matrix, rounds * self.shape(term.operands[0])[0]) if watched else matrix

    def _product(self, term: Term, factors: Sequence[M], watched: bool) -> M:
        return self._fold(term, self.matrices.multiply, factors, watched)

    def _fold(self, term: Term, combine: Callable[[M, M], M], parts: Sequence[M], watched: bool) -> M:
        result = parts[0]
        for part in parts[1:]:
            result = combine(result, part)
            if watched:
                self._limit(term, result)
        return result

    def _power(self, term: Term, base: M) -> M:
        """By repeated squaring."""
        multiply, result = self.matrices.multiply, self.matrices.identity(self.shape(term)[0])
        for bit in f"{term.value:b}":
            square = multiply(result, result)
            result = self._limit(term, multiply(square, base) if bit == "1" else square)
        return result
