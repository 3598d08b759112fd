"""The reason for a line that works out an expectation or a covariance."""

from exactreg.document import Inline
from exactreg.proof.certificates import law
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.terms import Op, Term
from exactreg.reports.proofs.formulas import Formulas


def moment_reason(moment: Term, claim: Claim, formulas: Formulas) -> Inline:
    degrees = [_degree(argument, claim) for argument in moment.operands]
    if not all(degrees):
        return "a constant does not vary"
    if max(degrees) > 1:
        return "the mean of a quadratic form"
    wanted = Op.E if moment.op == Op.E else Op.VAR
    stated = [formulas.statement(known) for known in law(claim) if known.sides[0].op == wanted]
    return ["linearity", [", and ", *stated] if stated else ""]


def _degree(term: Term, claim: Claim) -> int:
    """In the random vector."""
    degrees: dict[Term, int] = {}
    for node in claim.reachable([term]):
        parts = [degrees[part] for part in node.operands]
        if node.op == Op.NAME and node.value in claim.let:
            parts = [degrees[claim.let[node.value]]]
        elif node.op == Op.NAME and claim.random:
            parts = [int(node.value == claim.random.name)]
        elif node.op == Op.POWER:
            parts *= abs(node.value)
        degrees[node] = sum(parts) if node.op in (Op.MUL, Op.POWER) else max(parts, default=0)
    return degrees[term]
