"""The value of a term, in any kind of matrix. The refuter and the worked numbers both evaluate by this."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from itertools import product
from typing import Generic, Protocol, TypeVar, assert_never

from exactreg.errors import ExactregError
from exactreg.proof.syntax.terms import ONE, SCALAR, Index, Op, Size, Term

M = TypeVar("M")
_DEFERRED = frozenset((Op.E, Op.VAR, Op.COV, Op.SUM, Op.DIFF))  # Their operands have no one value.
_SELECTORS = frozenset((Op.ROW, Op.SPAN, Op.WITHOUT))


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
    def take(self, a: M, rows: Sequence[int], columns: Sequence[int]) -> M: ...
    def pi(self) -> M: ...

    def function(self, op: Op, a: M) -> M:
        """A root, a logarithm or an exponential. Raises ZeroDivisionError outside its domain."""

    def multiply(self, a: M, b: M) -> M:
        """The matrix product, or a multiple if either side is 1 by 1."""

    def inverse(self, a: M) -> M:
        """Raises ZeroDivisionError if the matrix is singular."""


class Evaluator(ABC, Generic[M]):
    """What each operator computes. A subclass supplies the names, the moments, a cache and its limits."""

    matrices: Matrices[M]
    dims: dict[str, int]
    positions: dict[Index, int]  # The row at which each index stands, from 0.

    @abstractmethod
    def evaluate(self, term: Term) -> M:
        """The result of `_compute`, which is remembered."""

    @abstractmethod
    def shape(self, term: Term) -> tuple[int, int]: ...

    @abstractmethod
    def _named(self, term: Term) -> M: ...

    @abstractmethod
    def _moment(self, term: Term) -> M: ...

    @abstractmethod
    def _derivative(self, term: Term) -> M: ...

    @abstractmethod
    def _singular(self, term: Term) -> ExactregError:
        """The error for an inverse, a quotient, a root or a logarithm that does not exist."""

    def _limit(self, term: Term, matrix: M, growth: int = 1) -> M:
        """The matrix, unless its entries would be too long after growing so many times longer."""
        return matrix

    def _compute(self, term: Term, watched: bool = False) -> M:
        """With `watched`, the entries may grow long, so partial results are held to the limit too."""
        op, matrices = term.op, self.matrices
        if op == Op.MUL and (subscripted := self._subscripted(term)) is not None:
            return subscripted
        parts = [] if op in _DEFERRED else [self.evaluate(operand) for operand in term.operands]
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
            case Op.ROW | Op.SPAN | Op.WITHOUT:
                size, selected = self.shape(term)[0], self._selected(term)
                # Each column is cut from one long column, so that no identity of that size is needed.
                zeros = matrices.filled(size, 1, 0)
                long = matrices.vstack([zeros, matrices.filled(1, 1, 1), zeros])
                columns = [matrices.take(long, range(size - at, 2 * size - at), [0]) for at in selected]
                return matrices.transpose(matrices.vstack([matrices.transpose(each) for each in columns]))
            case Op.SUM:
                return self._sum(term, watched)
            case Op.SQRT | Op.LOG | Op.EXP:
                try:
                    return matrices.function(op, parts[0])
                except ZeroDivisionError:
                    raise self._singular(term) from None
            case Op.PI:
                return matrices.pi()
            case Op.DIFF:
                return self._derivative(term)
            case _:
                assert_never(op)

    def _position(self, term: Term, index: Index) -> int:
        return self.positions.get(index, 0)

    def _ranging(self, indices: Sequence[Index]) -> Generator[None, None, None]:
        """Set the indices to each of their values in turn, the last fastest, and then put them back."""
        positions = self.positions
        outer = {index: positions[index] for index in indices if index in positions}
        sizes = [self.shape(Term(Op.ONES, (), (index.size, ONE)))[0] for index in indices]
        try:
            for rows in product(*map(range, sizes)):
                positions.update(zip(indices, rows))
                yield
        finally:
            for index in indices:
                positions.pop(index, None)
            positions.update(outer)

    def _selected(self, term: Term) -> Sequence[int]:
        """The columns of the identity that a ROW, a SPAN or a WITHOUT is made of."""
        if term.op == Op.SPAN:
            before, size, _ = (extent(each, self.dims) for each in term.value)
            if min(before, size - 1, self.shape(term)[0] - before - size) < 0:
                raise self._singular(term)
            return range(before, before + size)
        row = 0
        for index in term.value:
            row = row * extent(index.size, self.dims) + self._position(term, index)
        if term.op == Op.ROW:
            return [row]
        if (size := self.shape(term)[0]) < 2:
            raise self._singular(term)
        return [at for at in range(size) if at != row]

    def _subscripted(self, term: Term) -> M | None:
        """A product that only picks rows or columns, without multiplying."""
        first, *middle = term.operands
        left = first.operands[0] if first.op == Op.TRANSPOSE and first.operands[0].op in _SELECTORS else None
        middle = middle if left else [first, *middle]
        right = middle.pop() if len(middle) == 2 and middle[1].op in _SELECTORS else None
        if len(middle) != 1 or not (left or right):
            return None
        shape = middle[0].shape
        if (left and left.shape[0] != shape[0]) or (right and right.shape[0] != shape[1]):
            return None
        rows, columns = self.shape(middle[0])
        return self.matrices.take(
            self.evaluate(middle[0]),
            self._selected(left) if left else range(rows),
            self._selected(right) if right else range(columns),
        )

    def _sum(self, term: Term, watched: bool) -> M:
        body = term.operands[0]
        factors = body.operands if body.op == Op.MUL else ()
        is_column = len(factors) == 2 and factors[0].op == Op.ROW and factors[0].value == term.value
        if is_column and factors[1].shape == SCALAR:
            return self.matrices.vstack(self._terms(factors[1], term.value))
        parts = self._terms(body, term.value) or [self.matrices.filled(*self.shape(term), 0)]
        return self._fold(term, operator.add, parts, watched)

    def _terms(self, body: Term, indices: Sequence[Index]) -> list[M]:
        with closing(self._ranging(indices)) as rows:
            return [self._term(body) for _ in rows]

    def _term(self, body: Term) -> M:
        """One term of a sum."""
        return self.evaluate(body)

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
