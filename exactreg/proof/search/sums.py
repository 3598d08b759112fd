"""Proves equations among sums, entries and scalars."""

from exactreg.proof.language.terms import Op, Predicate, Statement
from exactreg.proof.search.obligations import Prover
from exactreg.proof.search.steps import ProofStep

_INDEXED = (Op.SUM, Op.ROW, Op.SQRT, Op.LOG, Op.EXP, Op.DIFF, Op.SPAN)


def by_sums(prover: Prover, statement: Statement) -> list[ProofStep] | None:
    if statement.predicate != Predicate.EQUAL:
        return None
    if not any(term.op in _INDEXED for term in prover.claim.reachable(statement.sides)):
        return None
    step = prover.by_algebra(statement.sides[0], statement.sides[1])
    return [step] if step else None
