"""The strict reader of canonical text, which is what `spell` writes.

It infers nothing. Every product has its `*`, every constant and index its size, and a name is a call only
if a bracket follows it.
"""

import re
from collections.abc import Callable, Mapping
from typing import TypeVar, assert_never

from exactreg.proof.syntax import shapes, terms
from exactreg.proof.syntax.limits import CERTIFIED
from exactreg.proof.syntax.terms import (
    COMPOUND,
    ONE,
    RELATIONS,
    Index,
    Op,
    Predicate,
    Size,
    Statement,
    Term,
)
from exactreg.proof.syntax.theory import Theory
from exactreg.refusals import ExactregError, require

# Not \w, which takes the superscripts in X² and Xᵀ for part of the name.
LETTER = "A-Za-zµÀ-ÖØ-öø-ɏΑ-ϵЀ-ӿḀ-ỿ"
NAME = rf"[{LETTER}][{LETTER}0-9_\u0300-\u036f₀-₉ₐ-ₜ]*"

_T = TypeVar("_T")
_SIGNS = "-+*/^'(),:@=>!"
_TOKEN = re.compile(rf"[0-9]+|>=|!=|[{_SIGNS}]|[^{_SIGNS} ]+")
_OPS = {op.value: op for op in Op}
_PREDICATES = {predicate.value: predicate for predicate in Predicate if predicate not in RELATIONS}
_TOO_DEEP = f"A text is nested too deeply: the limit is {CERTIFIED.depth} levels, abbreviations included."


def read_term(text: str, theory: Theory) -> Term:
    return Reader(text, theory).whole(Reader.term)


def read_statement(text: str, theory: Theory) -> Statement:
    return Reader(text, theory).whole(Reader.statement)


def read_size(text: str, theory: Theory) -> Size:
    return shapes.checked_size(Reader(text, theory).whole(Reader.size))


def depth_of(term: Term, named: Mapping[str, int]) -> int:
    """The level of the deepest leaf, which must be within the limit. `named` has those of abbreviations."""
    deepest, level, row = 1, 1, [term]
    while row:
        names = (named.get(each.value, 0) for each in row if each.op == Op.NAME) if named else ()
        deepest = max(deepest, level + max(names, default=0))
        require(deepest <= CERTIFIED.depth, _TOO_DEEP)
        level, row = level + 1, [operand for each in row for operand in each.operands]
    return deepest


class Reader:
    """The tokens are a stack, with empty ones for the end of the text."""

    def __init__(self, text: object, theory: Theory) -> None:
        if not isinstance(text, str) or len(text) > CERTIFIED.characters:
            raise ExactregError(f"Text of at most {CERTIFIED.characters:,} characters is expected.")
        self.tokens = ["", "", *reversed(_TOKEN.findall(text))]
        self.theory, self.depth = theory, 0

    def whole(self, item: Callable[["Reader"], _T]) -> _T:
        return self.then("", item(self))

    def names(self, among: Mapping[str, object]) -> list[str]:
        """The tokens that are names among these. Before a bracket, `:` or `@` it is a call or an index."""
        pairs = zip(self.tokens[1:], self.tokens)
        return [token for token, following in pairs if token in among and following not in ("(", ":", "@")]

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
            if predicate not in COMPOUND:
                return shapes.having(predicate, self.then(")", self.term()))
            statement = shapes.compound(predicate, self.then(")", self.listed(self.term)))
            variables = statement.sides[1 : 1 + len(statement.sides) // 2] * (predicate in terms.OPTIMA)
            require(all(each.value in self.theory.symbols for each in variables), "A variable is a symbol.")
            return statement
        left = self.term()
        if self.tokens[-1] not in RELATIONS:
            raise self.unexpected()
        return shapes.relation(self.tokens.pop(), left, self.term())

    def term(self) -> Term:
        self.depth += 1
        require(self.depth <= CERTIFIED.depth, _TOO_DEEP)
        parts = [self.signed()]
        while self.tokens[-1] == "-" or self.take("+"):
            parts.append(self.signed())
        self.depth -= 1
        term = parts[0]
        if len(parts) > 1:
            shape = shapes.common_shape(parts)
            term = Term(Op.ADD, tuple(shapes.summand(part, shape) for part in parts), shape)
        if not self.depth:
            depth_of(term, {})
        return term

    def signed(self) -> Term:
        negative, factors = self.take("-"), [self.factor()]
        while self.tokens[-1] in ("*", "/"):
            if self.tokens.pop() == "*":
                factors.append(self.factor())
            else:
                factors = [shapes.quotient(shapes.multiplied(factors), self.factor())]
        product = shapes.multiplied(factors) if len(factors) > 1 else factors[0]
        return Term(Op.NEG, (product,), product.shape) if negative else product

    def factor(self) -> Term:
        term = self.atom()
        if self.tokens[-1] not in ("'", "^"):
            return term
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
                return Term(op, (), terms.SCALAR)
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
