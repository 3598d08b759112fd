"""What an accepted certificate shows, as a verdict reports it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from exactreg.proof.kernel.checker import Accepted
from exactreg.proof.kernel.meaning import SYMMETRIC_PROPERTIES
from exactreg.proof.language.claim import Claim, as_claim
from exactreg.proof.provisos import size_hypotheses, size_provisos
from exactreg.proof.simplifying import simplest
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.canonical import read_statement
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import DISTRIBUTIONS, MOMENTS, SCALAR, Op, Predicate, Statement, Term
from exactreg.proof.syntax.theory import Theory

# These steps may hold a moment, but do not work it out.
_WITHOUT_LAW = ("hypothesis", "proviso", "definition", "chain", "congruence", "squares", "substitution")


class Checked(NamedTuple):
    """The claim holds wherever the provisos do. It has the proof's abbreviations among its own."""

    claim: Claim
    provisos: list[Statement]
    hypotheses: list[Statement]
    moments: list[Statement]  # The means and covariances that the proof used.
    certificate: Mapping[str, Any]  # Of the current version.
    borrowed: list[Statement]  # That a divisor is not zero, where this is shown from a later proviso.

    @property
    def inverted(self) -> list[Term]:
        """What the provisos ask to be invertible."""
        return [sides[0] for predicate, sides in self.provisos if predicate == Predicate.INVERTIBLE]


def concluded(accepted: Accepted, certificate: Mapping[str, Any], typed: Claim | None = None) -> Checked:
    """`typed` is the claim as its user typed it, which lends its wording."""
    theory = accepted.theory
    claim = replace(typed or as_claim(theory), let=theory.let)
    steps = [step for step in certificate["steps"] if theory.randoms and step["rule"] not in _WITHOUT_LAW]
    moments = moments_needed(theory, [read_statement(step["statement"], theory) for step in steps])
    hypotheses = _hypotheses(accepted, moments)
    return Checked(claim, accepted.provisos, hypotheses, moments, certificate, _borrowed(accepted))


def _borrowed(accepted: Accepted) -> list[Statement]:
    order = {need: at for at, need in enumerate(accepted.theory.requirements)}
    divisors = (n for n in order if n.predicate == Predicate.INVERTIBLE and n.sides[0].shape == SCALAR)
    return [
        need
        for need in divisors
        if any(each.role == "proviso" and order[each.source] > order[need] for each in accepted.grounds[need])
    ]


def _hypotheses(accepted: Accepted, moments: Sequence[Statement]) -> list[Statement]:
    """The cited hypotheses, and the symmetry of any symbol involved, which transposing uses implicitly."""
    theory, cited = accepted.theory, {each.source for used in accepted.grounds.values() for each in used}
    sides = [side for statement in (*theory.goals, *cited, *moments) for side in statement.sides]
    names = {term for term in theory.reachable(sides) if term.op == Op.NAME}
    implicit = {h for h in theory.hypotheses if h.predicate in SYMMETRIC_PROPERTIES and h.sides[0] in names}
    return [hypothesis for hypothesis in dict.fromkeys(theory.conditions) if hypothesis in cited | implicit]


def proviso_text(proviso: Statement, words: Callable[[Term | Statement], str] = spell) -> str:
    """What must be invertible stands alone."""
    return words(proviso.sides[0] if proviso.predicate == Predicate.INVERTIBLE else proviso)


def listed_provisos(result: Checked) -> list[Statement]:
    """The provisos of the proof, less those that follow, and then the sizes that must be at least 1.

    A proviso may follow from a requirement that was shown from it. That requirement is then listed instead.
    """
    assumed = [*result.provisos, *result.borrowed]
    return [*simplest(result.claim, assumed, result.hypotheses), *size_provisos(result.claim)]


def proviso_texts(result: Checked) -> list[str]:
    return [proviso_text(each, result.claim.worded) for each in listed_provisos(result)]


def hypothesis_texts(result: Checked) -> list[str]:
    return list(map(result.claim.worded, used_hypotheses(result)))


def used_hypotheses(result: Checked) -> list[Statement]:
    """The hypotheses that a proof or its sizes need, with the moments of the random symbols if used."""
    return list(dict.fromkeys([*cited_hypotheses(result), *size_hypotheses(result.claim)]))


def cited_hypotheses(result: Checked) -> list[Statement]:
    # The checker also counts that a covariance is semidefinite, which goes without saying.
    stated = [hypothesis for hypothesis in result.hypotheses if hypothesis in result.claim.hypotheses]
    covariances = {each.sides[0] for each in result.hypotheses if each not in stated}
    moments = [each for each in law(result.claim) if each in result.moments or each.sides[1] in covariances]
    return [*stated, *moments]


def moments_needed(theory: Theory, statements: Sequence[Statement]) -> list[Statement]:
    """The means and covariances that can bear on the statements. The mean of Ay needs no covariance."""
    if not theory.randoms:
        return []
    needed: set[tuple[Op, str]] = set()
    for statement in statements:
        if statement.predicate in (*DISTRIBUTIONS, Predicate.INDEPENDENT):
            names = theory.names_in(statement.sides)
            is_linear = (
                statement.predicate == Predicate.INDEPENDENT and max(map(theory.degree, statement.sides)) < 2
            )
            needed |= {(op, name) for name in names for op in (Op.VAR, Op.E)[: 2 - is_linear]}
    for node in theory.reachable(side for statement in statements for side in statement.sides):
        if node.op in MOMENTS:
            is_linear = max(map(theory.degree, node.operands)) < 2
            ops = (Op.E, Op.VAR) if not is_linear else (Op.E,) if node.op == Op.E else (Op.VAR,)
            needed |= {(op, name) for name in theory.names_in(node.operands) for op in ops}
    return [each for each in law(theory) if (each.sides[0].op, each.sides[0].operands[0].value) in needed]


def law(claim: Theory) -> list[Statement]:
    """The mean and the covariance of each random symbol, as equations."""
    return [
        Statement(Predicate.EQUAL, (shapes.unary(op, claim.leaves[symbol.name]), value))
        for symbol in claim.randoms
        for op, value in ((Op.E, symbol.mean), (Op.VAR, symbol.cov))
        if value
    ]
