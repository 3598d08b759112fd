"""The strict reader of canonical text, which is what `spell` writes.

It infers nothing. Every product has its `*`, every constant and index its size, and a name is a call only
if a bracket follows it.
"""

import re
from collections.abc import Callable
from typing import TypeVar, assert_never

from exactreg.errors import ExactregError
from exactreg.proof.language import shapes
from exactreg.proof.language.limits import CERTIFIED
from exactreg.proof.language.terms import (
    COMPOUND,
    ONE,
    RELATIONS,
    SCALAR,
    Index,
    Op,
    Predicate,
    Size,
    Statement,
    Term,
)
from exactreg.proof.language.theory import Theory

_T = TypeVar("_T")
_SIGNS = "-+*/^'(),:@=>!"
_TOKEN = re.compile(rf"[0-9]+|>=|!=|[{_SIGNS}]|[^{_SIGNS} ]+")
_OPS = {op.value: op for op in Op}
_PREDICATES = {predicate.value: predicate for predicate in Predicate if predicate not in RELATIONS}


def read_term(text: str, theory: Theory) -> Term:
    reader = _Reader(text, theory)
    return reader.then("", reader.term())


def read_statement(text: str, theory: Theory) -> Statement:
    reader = _Reader(text, theory)
    return reader.then("", reader.statement())


def read_size(text: str, theory: Theory) -> Size:
    reader = _Reader(text, theory)
    return reader.then("", shapes.checked_size(reader.size()))


class _Reader:
    """The tokens are a stack, with empty ones for the end of the text."""

    def __init__(self, text: str, theory: Theory) -> None:
        if len(text) > CERTIFIED.characters:
            raise ExactregError(f"A text has more than {CERTIFIED.characters:,} characters.")
        self.tokens = ["", "", *reversed(_TOKEN.findall(text))]
        self.theory, self.depth = theory, 0

    def take(self, sign: str) -> bool:
        found = self.tokens[-1] == sign
        if found:
            self.tokens.pop()
        return found

    def unexpected(self) -> ExactregError:
        return ExactregError(f"{self.tokens[-1][:40] or 'The end'!r} is not canonical text at its place.")

    def then(self, sign: str, value: _T) -> _T:
        """What was just read, which this sign must follow."""
        if not self.take(sign):
            raise self.unexpected()
        return value

    def listed(self, item: Callable[[], _T]) -> list[_T]:
        items = [item()]
        while self.take(","):
            items.append(item())
        return items

    def statement(self) -> Statement:
        if self.tokens[-2] == "(" and (predicate := _PREDICATES.get(self.tokens[-1])):
            del self.tokens[-2:]
            if predicate in COMPOUND:
                return shapes.compound(predicate, self.then(")", self.listed(self.term)))
            return shapes.having(predicate, self.then(")", self.term()))
        left = self.term()
        if self.tokens[-1] not in RELATIONS:
            raise self.unexpected()
        return shapes.relation(self.tokens.pop(), left, self.term())

    def term(self) -> Term:
        self.depth += 1
        if self.depth > CERTIFIED.depth:
            raise ExactregError(f"A text is nested more than {CERTIFIED.depth} levels deep.")
        parts = [self.signed()]
        while self.tokens[-1] == "-" or self.take("+"):
            parts.append(self.signed())
        self.depth -= 1
        shape = shapes.common_shape(parts)
        return (
            Term(Op.ADD, tuple(shapes.summand(part, shape) for part in parts), shape)
            if parts[1:]
            else parts[0]
        )

    def signed(self) -> Term:
        negative, factors = self.take("-"), [self.factor()]
        while self.tokens[-1] in ("*", "/"):
            if self.tokens.pop() == "*":
                factors.append(self.factor())
            else:
                factors = [shapes.quotient(shapes.multiplied(factors), self.factor())]
        product = shapes.multiplied(factors)
        return Term(Op.NEG, (product,), product.shape) if negative else product

    def factor(self) -> Term:
        term = self.atom()
        while self.take("'"):
            term = shapes.unary(Op.TRANSPOSE, term)
        if self.take("^"):
            return shapes.power(term, self.then(")", self.number()) if self.take("(") else self.number())
        return term

    def number(self) -> int:
        if not re.fullmatch(f"[0-9]{{1,{CERTIFIED.digits}}}", self.tokens[-1]):
            raise self.unexpected()
        return int(self.tokens.pop())

    def atom(self) -> Term:
        if self.take("("):
            return self.then(")", self.term())
        if self.tokens[-2] == "(" and (op := _OPS.get(self.tokens[-1])):
            del self.tokens[-2:]
            return self.then(")", self.call(op))
        if self.tokens[-1] in self.theory.leaves:
            return self.theory.leaves[self.tokens.pop()]
        return shapes.number(self.number())

    def size(self) -> Size:
        return shapes.as_size(self.term(), self.theory.dims)

    def index(self) -> Index:
        if not re.fullmatch("[a-z][0-9]*", self.tokens[-1]):
            raise self.unexpected()
        name = self.tokens.pop()
        fixed = self.take("@") or self.then(":", False)
        if (size := shapes.checked_size(self.size())) in self.theory.axes or size == ONE:
            raise ExactregError("An index cannot range over a size of 1, or over one that has axes.")
        return Index(name, size, fixed)

    def call(self, op: Op) -> Term:
        match op:
            case Op.IDENTITY | Op.ZEROS | Op.ONES:
                rows = self.size()
                return shapes.constant(op, rows, self.size() if op != Op.IDENTITY and self.take(",") else ONE)
            case Op.INV | Op.PINV | Op.TRACE | Op.RANK | Op.DET | Op.E | Op.VAR | Op.SQRT | Op.LOG | Op.EXP:
                return shapes.unary(op, self.term())
            case Op.COV:
                return shapes.covariance(self.then(",", self.term()), self.term())
            case Op.HSTACK | Op.VSTACK:
                return shapes.stack(op, self.listed(self.term))
            case Op.ROW:
                return shapes.row(self.listed(self.index), self.theory.axes)
            case Op.WITHOUT:
                return shapes.without(self.index())
            case Op.SPAN:
                return shapes.span(self.then(",", self.size()), self.then(",", self.size()), self.size())
            case Op.SUM:
                return shapes.summed(self.then(",", self.term()), self.listed(self.index))
            case Op.PI:
                return Term(op, (), SCALAR)
            case Op.DIFF:
                body, variable = self.then(",", self.term()), self.term()
                symbol = self.theory.symbols.get(variable.value)
                if not symbol or symbol.assume not in ((), (Predicate.POSITIVE,)):
                    raise ExactregError("A derivative is taken by a symbol that is free, or just positive.")
                return shapes.derivative(body, variable)
            case Op.NUMBER | Op.NAME | Op.ADD | Op.NEG | Op.MUL | Op.DIV | Op.POWER | Op.TRANSPOSE:
                raise ExactregError(f"There is no function {op}.")
            case _:
                assert_never(op)
