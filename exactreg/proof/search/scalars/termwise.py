"""Work on summands one row at a time. The index algebra cancels no quotient that lies within a sum."""

from exactreg.proof.search import building
from exactreg.proof.search.building import NOUGHT, UNIT, added, minus, replaced
from exactreg.proof.search.obligations import Use
from exactreg.proof.search.scalars.closed import ClosedForms
from exactreg.proof.search.scalars.lines import Line, chain
from exactreg.proof.search.scalars.ratios import Ratio, constant
from exactreg.proof.search.steps import ProofStep
from exactreg.proof.syntax.terms import SCALAR, Op, Term


def as_one_sum(closed: ClosedForms, value: Ratio) -> Term | None:
    """Multiples of sums over the same rows, as one sum."""
    ratios, let = closed.ratios, closed.theory.let
    names = (atom for atom in ratios.atoms(value) if atom.op == Op.NAME and atom.value in let)
    value = ratios.substituted(
        value, {a: ratios.of(let[a.value]) for a in names if let[a.value].op == Op.SUM}
    )
    groups = [(c, ratios.written(part)) for c, part in ratios.gathered(value, lambda atom: atom.op == Op.SUM)]
    indices = {each.value for _, each in groups if each != UNIT}
    if len(groups) < 2 or len(indices) != 1 or any(each.op != Op.SUM and each != UNIT for _, each in groups):
        return None
    (own,) = indices
    count = closed.value(building.summed(UNIT, own, closed.theory)) or constant(1)
    parts = [
        building.fraction(ratios.written(c), each.operands[0]) if each != UNIT else ratios.written(c / count)
        for c, each in groups
    ]
    return Term(Op.SUM, (added(parts),), SCALAR, own)


def by_terms(closed: ClosedForms, left: Term, right: Term) -> ProofStep | None:
    """Two sides are equal if their difference is a sum of zeros."""
    prover = closed.prover
    if not (whole := as_one_sum(closed, closed.ratios.of(minus(left, right)))):
        return None
    (body,) = whole.operands
    if not closed.ratios.of(body):
        step = prover.by_algebra(body, NOUGHT, idea="collect")
    else:
        step = prover.equal(body, NOUGHT) if may_vanish(closed, body) else None
    return step and chain(
        prover, left, [Line(added([right, whole]), "split-sum"), Line(right, None, [Use(step, body, NOUGHT)])]
    )


def may_vanish(closed: ClosedForms, term: Term) -> bool:
    return not any(value[0, 0] for value in closed.prover.space.numerics.term_values(term))


def by_cancelling(closed: ClosedForms, left: Term, right: Term) -> ProofStep | None:
    """A factor of a summand cancels a divisor in the definition of another, as in Σ(n_i - 1) s_i²."""
    prover, ratios, uses = closed.prover, closed.ratios, []
    for body in dict.fromkeys(
        n.operands[0] for n in minus(left, right).walk() if n.op == Op.SUM and n.shape == SCALAR
    ):
        tables = (atom for atom in building.atoms(body) if building.entry_parts(atom))
        bodies = {t: own for t in tables if (own := building.definition(t, closed.theory))}
        opened = replaced(body, {t: own for t, own in bodies.items() if _divisors(own)})
        neat = ratios.written(ratios.of(opened))
        if _divisors(neat) < _divisors(opened) and (step := prover.by_algebra(body, neat, idea="cancel")):
            uses.append(Use(step, body, neat))
    first, second = (replaced(side, {use.old: use.new for use in uses}) for side in (left, right))
    if not uses or not (middle := prover.equal(first, second)):
        return None
    return chain(
        prover,
        left,
        [Line(first, None, uses), Line(second, None, [Use(middle, first, second)]), Line(right, None, uses)],
    )


def _divisors(term: Term) -> int:
    return sum(node.op == Op.DIV and node.operands[1].op not in (Op.NAME, Op.NUMBER) for node in term.walk())
