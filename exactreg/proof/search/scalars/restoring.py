"""A line or a mean fitted without one row. Each product over the other rows is the whole, less that row."""

from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.search.building import minus
from exactreg.proof.search.calculus.derivatives import opened
from exactreg.proof.search.matrix.words import matches
from exactreg.proof.search.obligations import Prover, Use
from exactreg.proof.search.scalars.closed import is_opaque
from exactreg.proof.search.steps import ProofStep
from exactreg.proof.search.workspace import BRIEF
from exactreg.proof.search.writing import Terms
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.terms import Op, Term


def with_rows_restored(prover: Prover, left: Term, right: Term) -> ProofStep | None:
    claim, meaning = prover.claim, prover.meaning
    waiting = list(claim.reachable([minus(left, right)]))
    deletions = [node for node in waiting if node.op == Op.WITHOUT]
    if len(deletions) != 1 or any(map(is_opaque, waiting)):
        return None
    (deletion,) = deletions
    fewer, uses = deletion.shape[1], dict[Term, Use]()
    while waiting:
        node = waiting.pop()
        is_closed = fewer not in node.shape and any(fewer in each.shape for each in node.operands)
        if node.op == Op.MUL and is_closed and node not in uses:
            value = _restored(prover, meaning.value(opened(prover, node, deletions)), deletion)
            new = Terms(meaning).polynomial(value)
            if not (step := prover.space.equal(prover.shown(node), prover.shown(new), BRIEF)):
                return None
            uses[node] = Use(step, node, new)
            waiting += claim.reachable([new])
    return prover.by_algebra(left, right, (), list(uses.values()), idea="entrywise")


def _restored(prover: Prover, value: Polynomial, deletion: Term) -> Polynomial:
    """With I - uu' for WW'."""
    meaning = prover.meaning
    w, u = meaning.value(deletion), meaning.value(shapes.row(deletion.value, {}))
    (old,), new = (w * w.T).terms, meaning.identity(u.shape[0]) - u * u.T
    parts = []
    for monomial, coefficient in value.terms.items():
        part = meaning.collect(value.shape, [(monomial, 1)])
        if context := next(matches(meaning, old, monomial), None):
            part = _restored(prover, meaning.collect(value.shape, context.around(new)), deletion)
        parts.append(part.times(coefficient))
    return meaning.sum(value.shape, parts)
