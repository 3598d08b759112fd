"""The steps of a proof, before they are numbered and written out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, ZERO, Fact
from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.language.terms import Statement, Term

POLYNOMIAL = "polynomial"


class Shown(NamedTuple):
    """A polynomial, with the term that shows it. The term may have polynomials as leaves."""

    value: Polynomial
    term: Term


def leaf(polynomial: Polynomial) -> Term:
    return Term(POLYNOMIAL, (), polynomial.shape, polynomial)


def shown(side: Polynomial | Shown) -> Shown:
    return side if isinstance(side, Shown) else Shown(side, leaf(side))


def applied(op: str, value: Polynomial, *operands: Polynomial) -> Shown:
    return Shown(value, Term(op, tuple(map(leaf, operands)), value.shape))


class Step:
    """The witness holds polynomials, terms and earlier steps, where the certificate has text and numbers."""

    def __init__(
        self, statement: Statement, fact: Fact, rule: str, premises: Sequence["Step"] = (), **witness: Any
    ) -> None:
        self.statement = statement
        self.fact = fact
        self.rule = rule
        self.premises = premises
        self.witness = witness


def equation(
    left: Polynomial | Shown, right: Polynomial | Shown, /, rule: str, *premises: Step, **witness: Any
) -> Step:
    a, b = shown(left), shown(right)
    return Step(Statement("=", (a.term, b.term)), Fact(ZERO, a.value - b.value), rule, premises, **witness)


def stating(fact: Fact, rule: str, *premises: Step, **witness: Any) -> Step:
    matrix = fact.matrix
    sides = (leaf(matrix), leaf(matrix.times(0)))
    if fact.kind in (ZERO, SEMIDEFINITE):
        statement = Statement("=" if fact.kind == ZERO else ">=", sides)
    else:
        statement = Statement(fact.kind, sides[:1])
    return Step(statement, fact, rule, premises, **witness)


def invertible(matrix: Polynomial, rule: str, *premises: Step, **witness: Any) -> Step:
    return stating(Fact(INVERTIBLE, matrix), rule, *premises, **witness)


def semidefinite(matrix: Polynomial, rule: str, *premises: Step) -> Step:
    return stating(Fact(SEMIDEFINITE, matrix), rule, *premises)
