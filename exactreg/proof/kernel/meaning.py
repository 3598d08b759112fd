"""What terms and statements mean, as polynomials and as facts about them.

An inverse, a rank or a moment is only a letter, of which nothing is known until a rule says so. A singular
matrix's `inv` is read as its `pinv`, so that every letter has a value and none carries a hidden hypothesis.
"""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.kernel.polynomials import Algebra, Polynomial, quotient
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.spelling import spell_size
from exactreg.proof.language.terms import MOMENTS, ONE, SCALAR, Size, Statement, Term, total

ZERO, SEMIDEFINITE, INVERTIBLE = "zero", "positive_semidefinite", "invertible"
BASIS, DIAGONAL = "basis_vector", "diagonal"
SYMMETRIC_PROPERTIES = frozenset({"symmetric", "diagonal", "positive_definite", "positive_semidefinite"})


class Fact(NamedTuple):
    kind: str
    matrix: Polynomial


class Meaning(Algebra):
    """The algebra of one claim. A certificate may add abbreviations, but no size that might not exist."""

    def __init__(self, claim: Claim, budget: Budget, abbreviations: dict[str, Term] | None = None) -> None:
        super().__init__(budget)
        self.claim = claim
        self.let = abbreviations or claim.let
        self._values: dict[Term, Polynomial] = {}
        law = [claim.random.mean, claim.random.cov] if claim.random else []
        stated = [side for statement in (*claim.goals, *claim.given) for side in statement.sides]
        self.terms = list(claim.reachable([*stated, *filter(None, law)]))
        self.hypotheses = claim.conditions

    def denominators(self) -> list[Term]:
        """All that the claim inverts or divides by, inner ones first."""
        return [term.operands[-1] for term in self.terms if term.op in ("inv", "div")]

    def facts(self, statement: Statement) -> list[Fact]:
        """Together, these say just what the statement says."""
        a, *right = map(self.value, statement.sides)
        if right:
            a -= right[0]
        match statement.predicate:
            case "=":
                return [Fact(ZERO, a)]
            case ">=" | "positive_semidefinite":
                return [Fact(SEMIDEFINITE, a)]
            case ">" | "positive_definite" | "positive":
                return [Fact(SEMIDEFINITE, a), Fact(INVERTIBLE, a)]
            case "!=" | "invertible":
                return [Fact(INVERTIBLE, a)]
            case "full_column_rank":
                return [Fact(INVERTIBLE, a.T * a)]
            case "full_row_rank":
                return [Fact(INVERTIBLE, a * a.T)]
            case "symmetric":
                return [Fact(ZERO, a.T - a)]
            case "idempotent":
                return [Fact(ZERO, a * a - a)]
            case "orthogonal":
                return [Fact(ZERO, p.minus_identity()) for p in [a.T * a, a * a.T][: 1 + a.is_square]]
        return [Fact(statement.predicate, a)]

    def value(self, term: Term) -> Polynomial:
        if term not in self._values:
            self._values[term] = self._work_out(term)
        return self._values[term]

    def _work_out(self, term: Term) -> Polynomial:
        parts = [self.value(operand) for operand in term.operands]
        if term.op in ("I", "zeros", "ones"):
            for size in term.shape:
                self._require_positive(size)
        match term.op:
            case "number":
                return self.number(term.value)
            case "name":
                return self.named(term.value)
            case "I":
                return self.identity(term.shape[0])
            case "zeros":
                return self.zero(term.shape)
            case "ones":
                return self.ones(term.shape[0]) * self.ones(term.shape[1]).T
            case "add":
                return self.sum(term.shape, parts)
            case "neg":
                return -parts[0]
            case "mul":
                return reduce(operator.mul, parts)
            case "div":
                return parts[0] * self.apply("inv", parts[1])
            case "power":
                return reduce(operator.mul, parts * term.value, self.identity(term.shape[0]))
            case "transpose":
                return parts[0].T
            case "tr":
                return parts[0].trace()
            case "vstack":
                return self._stacked(parts)
            case "hstack":
                return self._stacked([part.T for part in parts]).T
        return self.apply(term.op, *parts)

    def _require_positive(self, size: Size) -> None:
        counts = [size.constant, *(count for _, count in size.multiples)]
        if size not in self.claim.sizes and (min(counts) < 0 or not any(counts)):
            raise ExactregError(f"The size {spell_size(size)} is not known to be positive.")

    def named(self, name: str) -> Polynomial:
        """An abbreviation is a letter too, unless it only renames one."""
        if symbol := self.claim.symbols.get(name):
            symmetric = not SYMMETRIC_PROPERTIES.isdisjoint(symbol.assume)
            return self.letter("symbol", name, symbol.shape, symmetric, symbol.mean is not None)
        if name not in self.let:
            return self.letter("dimension", name, SCALAR)
        body = self.value(self.let[name])
        if any(body == letter for letter in self._known.values()):
            return body
        return self.letter("let", name, body.shape, body == body.T, body.is_random)

    def apply(self, op: str, *operands: Polynomial) -> Polynomial:
        """inv, pinv, rank, det, E, Var or Cov."""
        a = operands[0]
        rows, columns = a.shape
        if op in MOMENTS:
            shape = a.shape if op == "E" else (rows, operands[-1].shape[0])
            return self.letter(op, operands, shape, symmetric=op == "Var")
        if op in ("inv", "det") and not a.is_square:
            raise ExactregError(f"{op} is applied to a matrix that is not square.")
        constant = a.constant()
        if op in ("inv", "pinv"):
            if constant:
                return self.identity(rows).times(quotient(1, constant))
            return self.letter(op, operands, (columns, rows), a == a.T, a.is_random)
        if op == "det" and (a.shape == SCALAR or constant in (0, 1)):
            return a if constant is None else self.number(constant)
        either = (a.T,) if (op, (a.T,)) in self._known else operands
        return self.letter(op, either, SCALAR, random=a.is_random)

    def ones(self, size: Size) -> Polynomial:
        return self.number(1) if size == ONE else self.letter("ones", size, (size, ONE))

    def selectors(self, sizes: Sequence[Size]) -> list[Polynomial]:
        """The identity, cut into blocks of columns."""
        whole = total(sizes)
        places = [(total(sizes[:at]), size, total(sizes[at + 1 :])) for at, size in enumerate(sizes)]
        return [self.letter("selector", place, (whole, place[1])) for place in places]

    def _stacked(self, parts: list[Polynomial]) -> Polynomial:
        selectors = self.selectors([part.shape[0] for part in parts])
        shape = (selectors[0].shape[0], parts[0].shape[1])
        return self.sum(shape, map(operator.mul, selectors, parts))
