"""What an accepted certificate shows, as a verdict reports it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from exactreg.proof.kernel.checker import Accepted
from exactreg.proof.kernel.meaning import SYMMETRIC_PROPERTIES
from exactreg.proof.language import shapes
from exactreg.proof.language.canonical import read_statement
from exactreg.proof.language.claim import Claim, as_claim
from exactreg.proof.language.spelling import spell
from exactreg.proof.language.terms import MOMENTS, Op, Predicate, Statement, Term
from exactreg.proof.language.theory import Theory
from exactreg.proof.provisos import size_hypotheses, size_provisos

_MOMENT_RULES = ("expectation", "covariance", "algebra")


class Checked(NamedTuple):
    """The claim holds wherever the provisos do. It has the proof's abbreviations among its own."""

    claim: Claim
    provisos: list[Statement]
    hypotheses: list[Statement]
    uses_moments: bool
    certificate: Mapping[str, Any]  # Of the current version.

    @property
    def inverted(self) -> list[Term]:
        """What the provisos ask to be invertible."""
        return [sides[0] for predicate, sides in self.provisos if predicate == Predicate.INVERTIBLE]


def concluded(accepted: Accepted, certificate: Mapping[str, Any], typed: Claim | None = None) -> Checked:
    """`typed` is the claim as its user typed it, which lends its wording."""
    theory = accepted.theory
    claim = replace(typed or as_claim(theory), let=theory.let)
    texts = (step["statement"] for step in certificate["steps"] if step["rule"] in _MOMENT_RULES)
    sides = (side for text in texts for side in read_statement(text, theory).sides)
    uses_moments = bool(theory.randoms) and any(node.op in MOMENTS for node in theory.reachable(sides))
    return Checked(claim, accepted.provisos, _hypotheses(accepted, uses_moments), uses_moments, certificate)


def _hypotheses(accepted: Accepted, uses_moments: bool) -> list[Statement]:
    """The cited hypotheses, and the symmetry of any symbol involved, which transposing uses implicitly."""
    theory, _, cited = accepted
    sides = [side for statement in (*theory.goals, *cited) for side in statement.sides]
    names = {term for term in theory.reachable(sides + theory.moments * uses_moments) if term.op == Op.NAME}
    implicit = {h for h in theory.hypotheses if h.predicate in SYMMETRIC_PROPERTIES and h.sides[0] in names}
    return [hypothesis for hypothesis in dict.fromkeys(theory.conditions) if hypothesis in cited | implicit]


def proviso_text(proviso: Statement) -> str:
    """What must be invertible stands alone."""
    return spell(proviso.sides[0] if proviso.predicate == Predicate.INVERTIBLE else proviso)


def proviso_texts(result: Checked) -> list[str]:
    """The provisos of the proof, and then the sizes that must be at least 1."""
    return [*map(proviso_text, (*result.provisos, *size_provisos(result.claim)))]


def used_hypotheses(result: Checked) -> list[Statement]:
    """The hypotheses that a proof or its sizes need, with the moments of the random symbols if used."""
    return list(dict.fromkeys([*cited_hypotheses(result), *size_hypotheses(result.claim)]))


def cited_hypotheses(result: Checked) -> list[Statement]:
    # The checker also counts that a covariance is semidefinite, which goes without saying.
    stated = [hypothesis for hypothesis in result.hypotheses if hypothesis in result.claim.hypotheses]
    uses_law = result.uses_moments or len(stated) < len(result.hypotheses)
    return [*stated, *law(result.claim)] if uses_law else stated


def law(claim: Theory) -> list[Statement]:
    """The mean and the covariance of each random symbol, as equations."""
    return [
        Statement(Predicate.EQUAL, (shapes.unary(op, claim.leaves[symbol.name]), value))
        for symbol in claim.randoms
        for op, value in ((Op.E, symbol.mean), (Op.VAR, symbol.cov))
        if value
    ]
