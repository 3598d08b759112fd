"""Checks a certificate, starting from the text of its claim."""

from functools import cache
from typing import NamedTuple

from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget, ExhaustedError
from exactreg.proof.kernel.meaning import INVERTIBLE, SYMMETRIC_PROPERTIES, ZERO, Fact, Meaning
from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.kernel.rules import RULES
from exactreg.proof.kernel.steps import Assumption, CertificateStep, Record, Theorem, field, require
from exactreg.proof.language.claim import Claim, declare
from exactreg.proof.language.spelling import spell
from exactreg.proof.language.terms import Op, Statement, Term

FORMAT = "exactreg-certificate"
VERSION = 1
SECONDS = 60


class Checked(NamedTuple):
    """What an accepted certificate shows: the claim holds wherever the provisos are invertible."""

    claim: Claim
    provisos: list[Term]
    hypotheses: list[Statement]
    uses_moments: bool


def check(certificate: object, budget: Budget | None = None) -> Checked:
    try:
        return _check(certificate, budget or Budget(SECONDS))
    except ExhaustedError:
        raise
    except ExactregError as error:
        raise ExactregError(f"The certificate is rejected: {str(error).rstrip('.')}.") from None


def _check(certificate: object, budget: Budget) -> Checked:
    require(field(certificate, "format", str, "") == FORMAT, f"its format is not {FORMAT!r}")
    version = field(certificate, "version", int)
    require(0 < version < 1000, "its version is not a version number")
    require(version == VERSION, f"it has version {version}, and this release reads version {VERSION}")
    kinds: dict[str, type[object]] = {"dims": list, "symbols": dict, "let": dict, "given": list}
    declarations = [field(certificate, key, kind) for key, kind in kinds.items()]
    claim = declare(field(certificate, "claim", str), *declarations)
    scope = claim.with_let(field(certificate, "abbreviations", dict, {}))
    meaning = Meaning(claim, budget, scope.let)
    denominators = {meaning.value(term): term for term in reversed(meaning.denominators())}

    texts = field(certificate, "provisos", list)
    require(all(isinstance(text, str) for text in texts), "provisos must be text")
    require(len(texts) <= len(meaning.denominators()), "there are more provisos than inverses in the claim")
    excused = [meaning.value(scope.term(text)) for text in texts]
    require(all(matrix in denominators for matrix in excused), "a proviso is not inverted in the claim")
    require(all(excused), "a proviso asks for zero to be invertible")
    # Provisos are reported in the claim's words, because the certificate's could disguise them.
    provisos = [denominators[matrix] for matrix in dict.fromkeys(excused)]

    records = field(certificate, "steps", list)
    theorems = _theorems(records, scope, meaning, excused)
    unconditional = {
        theorem.fact: theorem.assumptions
        for theorem in reversed(theorems)
        if all(assumption.role != "supposition" for assumption in theorem.assumptions)
    }
    needed = {fact: spell(goal) for goal in claim.goals for fact in meaning.facts(goal)}
    for matrix, term in denominators.items():
        if not matrix.constant():
            needed[Fact(INVERTIBLE, matrix)] = f"that {spell(term)} has an inverse"
    used: set[Assumption] = set()
    for fact, text in needed.items():
        require(fact in unconditional, f"no step shows {text}")
        used |= unconditional[fact]
    uses_moments = any(record["rule"] in ("expectation", "covariance") for record in records)
    return Checked(scope, provisos, _hypotheses(meaning, used, uses_moments), uses_moments)


def _theorems(
    records: list[Record], scope: Claim, meaning: Meaning, provisos: list[Polynomial]
) -> list[Theorem]:
    theorems: list[Theorem] = []
    read = cache(scope.term)
    for number, record in enumerate(records, 1):
        meaning.budget.check()
        try:
            step = CertificateStep(record, scope, meaning, read, theorems, provisos)
            name = field(record, "rule", str)
            require(name in RULES, f"there is no rule {name[:40]!r}")
            follows = any(_gives(fact, step.fact) for fact in RULES[name].conclusions(step))
            require(follows, f"the rule {name!r} does not give this statement")
        except ExhaustedError:
            raise
        except ExactregError as error:
            raise ExactregError(f"in step {number}, {error}") from None
        theorems.append(Theorem(step.fact, frozenset(step.assumptions)))
    return theorems


def _gives(known: Fact, wanted: Fact) -> bool:
    """Whether the facts are the same. An equation may be rearranged and scaled."""
    return known == wanted or (known.kind == wanted.kind == ZERO and bool(known.matrix.ratio(wanted.matrix)))


def _hypotheses(meaning: Meaning, used: set[Assumption], uses_moments: bool) -> list[Statement]:
    """The cited hypotheses, and the symmetry of any symbol involved, which transposing uses implicitly."""
    claim = meaning.claim
    cited = {assumption.source for assumption in used if assumption.source}
    sides = [side for statement in (*claim.goals, *cited) for side in statement.sides]
    if uses_moments and claim.random:
        sides += filter(None, (claim.random.mean, claim.random.cov))
    names = {term for term in claim.reachable(sides) if term.op == Op.NAME}
    implicit = {h for h in claim.hypotheses if h.predicate in SYMMETRIC_PROPERTIES and h.sides[0] in names}
    return [hypothesis for hypothesis in dict.fromkeys(meaning.hypotheses) if hypothesis in cited | implicit]
