"""Checks the steps of a certificate, starting from its text."""

from functools import cache, partial
from typing import NamedTuple

from exactreg.proof.budget import Budget, ExhaustedError
from exactreg.proof.kernel.meaning import ZERO, Fact, Meaning
from exactreg.proof.kernel.reading import read_theory
from exactreg.proof.kernel.rules import RULES
from exactreg.proof.kernel.steps import Assumption, CertificateStep, Theorem
from exactreg.proof.syntax.canonical import read_statement, read_term
from exactreg.proof.syntax.records import Record, field, require_only
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import Statement
from exactreg.proof.syntax.theory import Theory
from exactreg.refusals import ExactregError, require

FORMAT = "exactreg-certificate"
VERSION = 2
SECONDS = 60
THEORY_FIELDS = ("claim", "dims", "axes", "symbols", "let", "given")
_FIELDS = ("format", "version", *THEORY_FIELDS, "abbreviations", "provisos", "instance", "steps")


class Accepted(NamedTuple):
    """The goals hold wherever the hypotheses and provisos do. `cited` has those that the steps rest on."""

    theory: Theory
    provisos: list[Statement]
    cited: set[Statement]


def check(certificate: Record, budget: Budget | None = None) -> Accepted:
    try:
        return _check(certificate, budget or Budget(SECONDS))
    except RecursionError:
        raise ExhaustedError("The working of the certificate is nested too deeply.") from None
    except ExhaustedError:
        raise
    except ExactregError as error:
        raise rejected(str(error)) from None


def rejected(reason: str) -> ExactregError:
    return ExactregError(f"The certificate is rejected: {reason.rstrip('.')}.")


def _check(certificate: Record, budget: Budget) -> Accepted:
    require(field(certificate, "format", str, "") == FORMAT, f"its format is not {FORMAT!r}")
    require(field(certificate, "version", int) == VERSION, f"this release reads versions 1 to {VERSION}")
    require_only(certificate, _FIELDS)
    theory = read_theory(certificate)
    meaning = Meaning(theory, budget)
    provisos = list(
        dict.fromkeys(read_statement(text, theory) for text in field(certificate, "provisos", list))
    )
    require(all(map(theory.requirements.get, provisos)), "a proviso is not one that the claim may have")
    excused = [fact for proviso in provisos for fact in meaning.facts(proviso)]
    require(
        all(fact.matrix or fact.is_evident for fact in excused), "a proviso asks for zero to be invertible"
    )
    theorems = replay(field(certificate, "steps", list), meaning, provisos)
    shown = {
        theorem.fact: theorem.assumptions
        for theorem in reversed(theorems)
        if all(assumption.role != "supposition" for assumption in theorem.assumptions)
    }
    used: set[Assumption] = set()
    for statement in (*theory.goals, *theory.requirements):
        for fact in meaning.facts(statement):
            if fact not in shown:
                require(fact.is_evident, f"no step shows {spell(statement)}")
            elif theory.requirements.get(statement) is False:
                is_free = not any(each.restricts(theory.variables, theory) for each in shown[fact])
                require(is_free, f"{spell(statement)} is shown for just some values of the variables")
            used.update(shown.get(fact, ()))
    return Accepted(theory, provisos, {assumption.source for assumption in used})


def replay(records: list[Record], meaning: Meaning, provisos: list[Statement]) -> list[Theorem]:
    theorems: list[Theorem] = []
    read = cache(partial(read_term, theory=meaning.claim))
    for number, record in enumerate(records, 1):
        meaning.budget.check()
        try:
            step = CertificateStep(record, meaning, read, theorems, provisos)
            name = field(record, "rule", str)
            if not (rule := RULES.get(name)):
                raise ExactregError(f"there is no rule {name[:40]!r}")
            follows = any(_gives(fact, step.fact) for fact in rule.conclusions(step))
            require(follows, f"the rule {name!r} ({rule.reason}) does not give this statement")
        except ExhaustedError:
            raise
        except ExactregError as error:
            raise ExactregError(f"in step {number}, {error}") from None
        theorems.append(Theorem(step.fact, frozenset(step.assumptions), step.statement))
    return theorems


def _gives(known: Fact, wanted: Fact) -> bool:
    """Whether the facts are the same. An equation may be rearranged and scaled."""
    return known == wanted or (known.kind == wanted.kind == ZERO and bool(known.matrix.ratio(wanted.matrix)))
