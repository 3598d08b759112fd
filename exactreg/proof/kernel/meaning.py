"""What terms and statements mean, as polynomials and as facts about them.

An inverse, a rank or a moment is only a letter, of which nothing is known until a rule says so. A singular
matrix's `inv` is read as its `pinv`, so that every letter has a value and none carries a hidden hypothesis.
Likewise log x is log |x|, and a log, root, moment or derivative that does not exist is 0.
"""

import operator
from collections.abc import Sequence
from enum import StrEnum
from functools import reduce
from typing import NamedTuple, assert_never

from exactreg.proof.budget import Budget
from exactreg.proof.kernel.polynomials import Algebra, LetterKind, Polynomial, quotient
from exactreg.proof.syntax.shapes import at_least
from exactreg.proof.syntax.spelling import spell_size
from exactreg.proof.syntax.terms import (
    ONE,
    RELATIONS,
    SCALAR,
    Op,
    Predicate,
    Size,
    Statement,
    Term,
    sizes_of,
    total,
)
from exactreg.proof.syntax.theory import Theory
from exactreg.refusals import ExactregError


class FactKind(StrEnum):
    """What a fact says of its matrix."""

    ZERO = "zero"
    SEMIDEFINITE = "positive_semidefinite"
    INVERTIBLE = "invertible"
    BASIS = "basis_vector"
    DIAGONAL = "diagonal"
    BINARY = "binary"
    INDICATOR = "indicator"
    NORMAL = "normal"
    INDEPENDENT = "independent"
    GAUSSIAN = "N"
    CHI_SQUARED = "chi2"
    STUDENT = "t"
    FISHER = "F"
    BETA = "Beta"
    ARGMIN = "argmin"
    ARGMAX = "argmax"


# Short names, in which the rules are stated.
ZERO, SEMIDEFINITE, INVERTIBLE = FactKind.ZERO, FactKind.SEMIDEFINITE, FactKind.INVERTIBLE
BASIS, DIAGONAL = FactKind.BASIS, FactKind.DIAGONAL
SYMMETRIC_PROPERTIES = frozenset(
    {Predicate.SYMMETRIC, Predicate.DIAGONAL, Predicate.POSITIVE_DEFINITE, Predicate.POSITIVE_SEMIDEFINITE}
)


class Fact(NamedTuple):
    kind: FactKind
    matrix: Polynomial
    others: tuple[Polynomial, ...] = ()  # The later sides of a compound statement.

    @property
    def is_evident(self) -> bool:
        """Whether it is a true statement about the sign of a number, which needs no step."""
        number = self.matrix.constant() if self.kind in (SEMIDEFINITE, INVERTIBLE) else None
        return number is not None and (number >= 0 if self.kind == SEMIDEFINITE else number != 0)


class Meaning(Algebra):
    """The algebra of one claim."""

    def __init__(self, claim: Theory, budget: Budget) -> None:
        super().__init__(budget)
        self.claim = claim
        self.let = claim.let
        self._values: dict[Term, Polynomial] = {}
        self._facts: dict[Statement, list[Fact]] = {}
        self.terms = list(claim.nodes)
        self.hypotheses = claim.conditions

    def facts(self, statement: Statement) -> list[Fact]:
        """Facts that together are equivalent to the statement."""
        if (facts := self._facts.get(statement)) is None:
            facts = self._facts[statement] = self._stated_facts(statement)
        return list(facts)

    def _stated_facts(self, statement: Statement) -> list[Fact]:
        a, *right = map(self.value, statement.sides)
        if statement.predicate in RELATIONS:
            a -= right[0]
        match statement.predicate:
            case Predicate.EQUAL:
                return [Fact(ZERO, a)]
            case Predicate.AT_LEAST | Predicate.POSITIVE_SEMIDEFINITE:
                return [Fact(SEMIDEFINITE, a)]
            case Predicate.GREATER | Predicate.POSITIVE_DEFINITE | Predicate.POSITIVE:
                return [Fact(SEMIDEFINITE, a), Fact(INVERTIBLE, a)]
            case Predicate.UNEQUAL | Predicate.INVERTIBLE:
                return [Fact(INVERTIBLE, a)]
            case Predicate.FULL_COLUMN_RANK:
                return [Fact(INVERTIBLE, a.T * a)]
            case Predicate.FULL_ROW_RANK:
                return [Fact(INVERTIBLE, a * a.T)]
            case Predicate.SYMMETRIC:
                return [Fact(ZERO, a.T - a)]
            case Predicate.IDEMPOTENT:
                return [Fact(ZERO, a * a - a)]
            case Predicate.ORTHOGONAL:
                return [Fact(ZERO, p.minus_identity()) for p in [a.T * a, a * a.T][: 1 + a.is_square]]
            case Predicate.BASIS_VECTOR:
                return [Fact(BASIS, a)]
            case Predicate.DIAGONAL:
                return [Fact(DIAGONAL, a)]
            case _:
                return [Fact(FactKind(statement.predicate), a, tuple(right))]

    def value(self, term: Term) -> Polynomial:
        if (value := self._values.get(term)) is None:
            value = self._values[term] = self._work_out(term)
        return value

    def _work_out(self, term: Term) -> Polynomial:
        parts = [self.value(operand) for operand in term.operands]
        for size in set(sizes_of(term)) - self.claim.sizes:
            # Otherwise, writing I(n-k) would let a proof assume that n > k.
            if not any(at_least(size, known) for known in (ONE, *self.claim.sizes)):
                raise ExactregError(f"The size {spell_size(size)} is not known to be positive.")
        match term.op:
            case Op.NUMBER:
                return self.number(term.value)
            case Op.NAME:
                return self.named(term.value)
            case Op.IDENTITY:
                return self.identity(term.shape[0])
            case Op.ZEROS:
                return self.zero(term.shape)
            case Op.ONES:
                return self.ones(term.shape[0]) * self.ones(term.shape[1]).T
            case Op.ADD:
                return self.sum(term.shape, parts)
            case Op.NEG:
                return -parts[0]
            case Op.MUL:
                return reduce(operator.mul, parts)
            case Op.DIV:
                return parts[0] * self.apply(LetterKind.INV, parts[1])
            case Op.POWER:
                return reduce(operator.mul, parts * term.value, self.identity(term.shape[0]))
            case Op.TRANSPOSE:
                return parts[0].T
            case Op.TRACE:
                return parts[0].trace()
            case Op.VSTACK:
                return self._stacked(parts)
            case Op.HSTACK:
                return self._stacked([part.T for part in parts]).T
            case Op.INV | Op.PINV | Op.RANK | Op.DET | Op.E | Op.VAR | Op.COV | Op.SQRT | Op.LOG | Op.EXP:
                return self.apply(LetterKind(term.op), *parts)
            case Op.SPAN if term.shape[0] == term.shape[1]:
                return self.identity(term.shape[0])
            case Op.SPAN:
                return self.letter(LetterKind.SELECTOR, term.value, term.shape)
            case Op.ROW | Op.WITHOUT | Op.PI:
                return self.letter(LetterKind(term.op), term.value, term.shape)
            case Op.SUM | Op.DIFF:
                symmetric = term.op == Op.SUM and parts[0] == parts[0].T
                random = any(part.is_random for part in parts)
                return self.letter(LetterKind(term.op), (*parts, term.value), term.shape, symmetric, random)
            case _:
                assert_never(term.op)

    def named(self, name: str) -> Polynomial:
        """The letter for a name. An abbreviation has its own, unless it only renames another letter."""
        if symbol := self.claim.symbols.get(name):
            symmetric = not SYMMETRIC_PROPERTIES.isdisjoint(symbol.assume)
            return self.letter(LetterKind.SYMBOL, name, symbol.shape, symmetric, symbol.mean is not None)
        if name not in self.let:
            return self.letter(LetterKind.DIMENSION, name, SCALAR)
        body = self.value(self.let[name])
        if any(body == letter for letter in self._known.values()):
            return body
        return self.letter(LetterKind.LET, name, body.shape, body == body.T, body.is_random)

    def apply(self, kind: LetterKind, *operands: Polynomial) -> Polynomial:
        """The letter for a function of the operands, or its value where that is evident."""
        a = operands[0]
        rows, columns = a.shape
        if kind in (LetterKind.INV, LetterKind.DET) and not a.is_square:
            raise ExactregError(f"{kind} is applied to a matrix that is not square.")
        match kind:
            case LetterKind.INV | LetterKind.PINV:
                if constant := a.constant():
                    return self.identity(rows).times(quotient(1, constant))
                return self.letter(kind, operands, (columns, rows), a == a.T, a.is_random)
            case LetterKind.RANK | LetterKind.DET:
                constant = a.constant()
                if kind == LetterKind.DET and (a.shape == SCALAR or constant in (0, 1)):
                    return a if constant is None else self.number(constant)
                either = (a.T,) if (kind, (a.T,)) in self._known else operands
                return self.letter(kind, either, SCALAR, random=a.is_random)
            case LetterKind.E | LetterKind.VAR | LetterKind.COV:
                shape = a.shape if kind == LetterKind.E else (rows, operands[-1].shape[0])
                return self.letter(kind, operands, shape, symmetric=kind == LetterKind.VAR)
            case LetterKind.SQRT | LetterKind.LOG | LetterKind.EXP:
                return self.letter(kind, operands, SCALAR, random=a.is_random)
            case _:
                raise ValueError(f"{kind} is not a function.")

    def ones(self, size: Size) -> Polynomial:
        return self.number(1) if size == ONE else self.letter(LetterKind.ONES, size, (size, ONE))

    def selectors(self, sizes: Sequence[Size]) -> list[Polynomial]:
        """The identity, cut into blocks of columns."""
        whole = total(sizes)
        places = [(total(sizes[:at]), size, total(sizes[at + 1 :])) for at, size in enumerate(sizes)]
        return [self.letter(LetterKind.SELECTOR, place, (whole, place[1])) for place in places]

    def _stacked(self, parts: list[Polynomial]) -> Polynomial:
        selectors = self.selectors([part.shape[0] for part in parts])
        shape = (selectors[0].shape[0], parts[0].shape[1])
        return self.sum(shape, map(operator.mul, selectors, parts))
