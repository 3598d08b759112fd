r"""Tokens to terms and statements.

statements = property(sum) | sum (relation sum)+
sum        = product ((+|-) product)*
product    = (+|-)? factor ((*|/|nothing) factor)*
factor     = (+|-)* atom (' | power)*
atom       = number | name | constant | (sum) | function(sum, ...) | \frac{sum}{sum}
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from exactreg.errors import ExactregError, error_at
from exactreg.proof.language import shapes
from exactreg.proof.language.limits import TYPED, Limits
from exactreg.proof.language.lookalikes import require_product
from exactreg.proof.language.scope import Scope, too_deep
from exactreg.proof.language.shapes import ZERO, ShapeError, Unknowns, as_size
from exactreg.proof.language.terms import (
    CONSTANTS,
    MOMENTS,
    ONE,
    PROPERTIES,
    SCALAR,
    Op,
    Predicate,
    Shape,
    Size,
    Statement,
    Term,
)
from exactreg.proof.language.tokens import RELATION_SIGNS, Token, tokenize

_T = TypeVar("_T")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_STARTS = ("name", "number", "call", "bare", "fraction", *_CLOSERS)
# The most arguments that a function takes. The others take one.
_ARGUMENTS = {Op.ZEROS: 2, Op.ONES: 2, Op.COV: 2, Op.HSTACK: None, Op.VSTACK: None}
_ONES = " For a column of ones, write ones."


@dataclass
class _Run:
    """Factors that multiply from the left."""

    factors: list[Term]
    shape: Shape
    token: Token

    def term(self) -> Term:
        return Term(Op.MUL, tuple(self.factors), self.shape) if len(self.factors) > 1 else self.factors[0]


class Parser:
    """Reads one text in a scope."""

    def __init__(self, source: str, scope: Scope, limits: Limits = TYPED) -> None:
        self.source, self.scope, self.limits = source, scope, limits
        self.tokens = tokenize(source, scope, limits)
        self._unknowns = Unknowns()
        self._next = self._nesting = 0
        self._blamed = self.tokens[0]  # Where a ShapeError points.

    def term(self, shape: Shape | None = None) -> Term:
        def read() -> Term:
            term, self._blamed = self._sum(), self.tokens[0]
            return shapes.fitted(term, shape or term.shape, "This must be {}, but it is {}.")

        term = self._whole(read)
        self.scope.measure(term, self.limits)
        return term

    def size(self) -> Size:
        return shapes.checked_size(as_size(self.term(), self.scope.dims))

    def statements(self) -> tuple[Statement, ...]:
        statements = self._whole(self._statements)
        for statement in statements:
            for side in statement.sides:
                self.scope.measure(side, self.limits)
        return statements

    def _whole(self, read: Callable[[], _T]) -> _T:
        """Parse the whole text. When a shape error determines a missing size, start again with that size."""
        while True:
            self._next = self._nesting = 0
            try:
                result = read()
                break
            except ShapeError as error:
                if not self._unknowns.settle(error.needs):
                    raise self._error(re.sub(r"\?\d+", "?", str(error)), self._blamed) from None
        self._expect("end", "an operator or the end")
        if (place := self._unknowns.unsettled()) is not None:
            message = "The size of this cannot be inferred. State it, as in I(n), ones(n) or zeros(n,k)."
            raise error_at(message, self.source, place)
        return result

    def _error(self, message: str, token: Token) -> ExactregError:
        return error_at(message, self.source, token.start, token.end)

    def _take(self) -> Token:
        self._next += 1
        return self.tokens[self._next - 1]

    def _peek(self) -> str:
        return self.tokens[self._next].kind

    def _expect(self, kind: str, what: str) -> None:
        if (token := self._take()).kind != kind:
            raise self._unexpected(token, what)

    def _unexpected(self, token: Token, what: str) -> ExactregError:
        found = "the text ends" if token.kind == "end" else f"found {self.source[token.start : token.end]!r}"
        return self._error(f"Expected {what}, but {found}.", token)

    def _statements(self) -> tuple[Statement, ...]:
        if self._peek() == "call" and self.tokens[0].text in PROPERTIES:
            token = self._take()
            return (shapes.having(Predicate(token.text), *self._arguments(token, 1)),)
        statements = []
        left = self._sum()
        while self._peek() in RELATION_SIGNS:
            token, right = self._take(), self._sum()
            self._blamed = token
            statements.append(shapes.relation(token.kind, left, right))
            left = right
        if not statements:
            raise self._unexpected(self._take(), "a relation such as = or >=")
        return tuple(statements)

    def _sum(self) -> Term:
        signs = [self._take() if self._peek() in ("+", "-") else self.tokens[self._next]]
        terms = [self._product()]
        while self._peek() in ("+", "-"):
            signs.append(self._take())
            terms.append(self._product())
        shape = shapes.common_shape(terms)
        for i, sign in enumerate(signs):
            self._blamed = sign
            term = terms[i] if terms[i].shape == shape else shapes.summand(terms[i], shape)
            terms[i] = Term(Op.NEG, (term,), shape) if sign.kind == "-" else term
        return Term(Op.ADD, tuple(terms), shape) if len(terms) > 1 else terms[0]

    def _product(self) -> Term:
        """Parse a product. A row that does not conform starts an inner scalar product, as u'*v in A*u'*v."""
        token, factor = self.tokens[self._next], self._factor()
        runs, divided = [_Run([factor], factor.shape, token)], False
        while (token := self.tokens[self._next]).kind in ("*", "/") or token.kind in _STARTS:
            if token.kind in ("*", "/"):
                self._next += 1
            elif divided:
                raise self._error("It is unclear how much divides here. Write (a/b)*c or a/(b*c).", token)
            elif token.kind == "number":
                raise self._error("A number after a factor needs a sign, such as * or ^." + _ONES, token)
            elif self.limits is TYPED:  # However a certificate's own lines are read, the kernel checks them.
                require_product(self.source, self.tokens, self._next, factor, self.scope)
            factor, run, divided = self._factor(), runs[-1], token.kind == "/"
            self._blamed = token
            if divided:
                run.factors = [shapes.quotient(run.term(), factor)]
            elif shape := shapes.product_shape(run.shape, factor.shape):
                run.factors.append(factor)
                run.shape = shape
                if shape == SCALAR and len(runs) > 1:
                    runs[-2].factors.append(run.term())
                    runs.pop()
            elif factor.shape[0] == ONE:
                runs.append(_Run([factor], factor.shape, token))
            else:
                raise shapes.product_error(run.shape, factor.shape)
        if len(runs) > 1:
            self._blamed = runs[1].token
            raise shapes.product_error(runs[0].shape, runs[1].shape)
        return runs[0].term()

    def _factor(self) -> Term:
        negative = False
        while (first := self._take()).kind in ("+", "-"):
            negative ^= first.kind == "-"
        term = self.scope.leaves[first.text] if first.kind == "name" else self._atom(first)
        raised = False
        while self._peek() in ("'", "power"):
            token = self._blamed = self._take()
            if token.kind == "'" or token.text in ("T", "-T"):
                if first.kind == "number":
                    raise self._error("A number has no transpose." + _ONES, first)
                term = shapes.unary(Op.TRANSPOSE, shapes.unary(Op.INV, term) if token.text == "-T" else term)
            elif token.text == "+":
                term = shapes.unary(Op.PINV, term)
            elif raised:
                raise self._error("A power of a power needs brackets, as in (A^2)^3.", token)
            else:
                term, raised = shapes.power(term, int(token.text)), True
        return shapes.unary(Op.NEG, term) if negative else term

    def _atom(self, token: Token) -> Term:
        if token.kind == "number":
            if "." not in token.text:
                return shapes.number(int(token.text))
            top, bottom = map(shapes.number, Fraction(token.text).as_integer_ratio())
            return top if bottom.value == 1 else shapes.quotient(top, bottom)
        if token.kind == "bare":
            self._blamed = token
            columns = self._unknowns.size(token.start, 1) if token.text == Op.ZEROS else ONE
            return shapes.constant(Op(token.text), self._unknowns.size(token.start, 0), columns)
        if token.kind == "call":
            return self._call(token)
        if token.kind == "fraction":
            return shapes.quotient(self._braced(token), self._braced(token))
        if token.kind not in _CLOSERS:
            raise self._unexpected(token, "a name, a number or a bracket")
        self._next -= 1
        return self._arguments(token, 1)[0]

    def _braced(self, fraction: Token) -> Term:
        if self._peek() != "{":
            raise self._error(r"Put both parts of a fraction in braces, as in \frac{1}{2}.", fraction)
        return self._arguments(fraction, 1)[0]

    def _arguments(self, token: Token, most: int | None) -> list[Term]:
        closer = _CLOSERS[self._take().kind]
        self._nesting += 1
        if self._nesting > self.limits.depth:
            raise too_deep(self.limits)
        terms = [self._sum()]
        while self._peek() == "," and len(terms) != most:
            self._next += 1
            terms.append(self._sum())
        self._expect(closer, repr(closer))
        self._nesting -= 1
        self._blamed = token
        return terms

    def _call(self, token: Token) -> Term:
        if token.text in PROPERTIES:
            message = f"{token.text}(...) is a whole statement, and cannot be part of an expression."
            raise self._error(message, token)
        op = Op(token.text)
        terms = self._arguments(token, _ARGUMENTS.get(op, 1))
        if op in CONSTANTS:
            for term in terms:
                self.scope.measure(term, self.limits)
            return shapes.constant(op, *(as_size(term, self.scope.dims) for term in terms))
        if op in (Op.HSTACK, Op.VSTACK):
            return shapes.stack(op, self._blocks(token, terms))
        if op in MOMENTS:
            self._check_degree(token, terms)
        if op == Op.COV:
            return shapes.covariance(*terms) if len(terms) == 2 else shapes.unary(Op.VAR, terms[0])
        return shapes.unary(op, terms[0])

    def _blocks(self, token: Token, terms: list[Term]) -> list[Term]:
        """A 0 beside a matrix is a block, whose other size must be inferred."""
        rows, columns = shapes.common_shape(terms)
        across = token.text == Op.HSTACK
        for i, term in enumerate(terms):
            if term == ZERO and (rows if across else columns) != ONE:
                free = self._unknowns.size(token.start, i)
                terms[i] = shapes.constant(Op.ZEROS, *((rows, free) if across else (free, columns)))
        return terms

    def _check_degree(self, token: Token, terms: list[Term]) -> None:
        random = self.scope.random
        if random is None:
            raise self._error(f"{token.text} needs a random vector, and none is declared.", token)
        most = 2 if token.text == Op.E else 1
        if any(self.scope.measure(term, self.limits).degree > most for term in terms):
            raise self._error(
                f"{token.text} needs a polynomial of degree at most {most} in {random}, because only the "
                f"mean and covariance of {random} are known.",
                token,
            )
