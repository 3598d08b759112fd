"""Checks the steps of a certificate, starting from its text."""

from importlib import import_module
from itertools import chain
from typing import NamedTuple

from exactreg.proof.budget import Budget, ExhaustedError
from exactreg.proof.kernel.meaning import Meaning, refusal
from exactreg.proof.kernel.steps import Assumption, Step
from exactreg.proof.syntax.canonical import read_statement, read_theory
from exactreg.proof.syntax.terms import Statement
from exactreg.proof.syntax.theory import Theory
from exactreg.refusals import ExactregError, Record, field, require, require_only

FORMAT = "exactreg-certificate"
VERSION = 2
SECONDS = 60
THEORY_FIELDS = ("claim", "dims", "axes", "symbols", "let", "given")
_FIELDS = ("format", "version", *THEORY_FIELDS, "abbreviations", "provisos", "instance", "steps")
# A family of rules is loaded only if those before it lack a rule, so a proof about matrices trusts less.
FAMILIES = ("logic", "axioms", "matrices", "algebra", "calculus", "distributions")


class Accepted(NamedTuple):
    """The goals hold wherever the hypotheses and provisos do. `grounds` has those that each rests on."""

    theory: Theory
    provisos: list[Statement]
    grounds: dict[Statement, set[Assumption]]  # For each goal and requirement.


def check(certificate: Record, budget: Budget | None = None, *retired: type[Step]) -> Accepted:
    """`retired` holds rules that only an earlier version had."""
    try:
        return _check(certificate, budget or Budget(SECONDS), *retired)
    except RecursionError:
        raise ExhaustedError("The working of the certificate is nested too deeply.") from None
    except ExhaustedError:
        raise
    except ExactregError as error:
        raise rejected(str(error)) from None


def rejected(reason: str) -> ExactregError:
    return ExactregError(f"The certificate is rejected: {reason.rstrip('.')}.")


def _check(certificate: Record, budget: Budget, *retired: type[Step]) -> Accepted:
    require(field(certificate, "format", str, "") == FORMAT, f"its format is not {FORMAT!r}")
    require(field(certificate, "version", int) == VERSION, f"this release reads versions 1 to {VERSION}")
    require_only(certificate, _FIELDS)
    theory = read_theory(certificate)
    meaning = Meaning(theory, budget)
    provisos = [*dict.fromkeys(read_statement(text, theory) for text in field(certificate, "provisos", list))]
    require(all(map(theory.requirements.get, provisos)), "a proviso is not one that the claim may have")
    excused = [fact for proviso in provisos for fact in meaning.facts(proviso)]
    require(all(f.matrix or f.is_evident for f in excused), "a proviso asks for zero to be invertible")
    shown = {
        theorem.fact: theorem.assumptions
        for theorem in reversed(replay(field(certificate, "steps", list), meaning, provisos, *retired))
        if all(assumption.role != "supposition" for assumption in theorem.assumptions)
    }
    grounds: dict[Statement, set[Assumption]] = {}
    for statement in (*theory.goals, *theory.requirements):
        facts = meaning.facts(statement)
        if not all(fact in shown or fact.is_evident for fact in facts):
            raise refusal("no step shows {}", statement)
        grounds[statement] = used = {each for fact in facts for each in shown.get(fact, ())}
        is_about_variables = theory.requirements.get(statement) is False
        if is_about_variables and any(each.restricts(theory.variables, theory) for each in used):
            raise refusal("{} is shown for just some values of the variables", statement)
    return Accepted(theory, provisos, grounds)


def replay(
    records: list[Record], meaning: Meaning, provisos: list[Statement], *retired: type[Step]
) -> list[Step]:
    theorems: list[Step] = []
    for number, record in enumerate(records, 1):
        meaning.budget.check()
        try:
            name = field(record, "rule", str)
            families = chain(retired, (import_module(f"{__package__}.rules.{f}").Rules for f in FAMILIES))
            if not (family := next((each for each in families if name in each.rules), None)):
                raise ExactregError(f"there is no rule {name[:40]!r}")
            step = family(record, meaning, theorems, provisos)
            follows = any(fact.gives(step.fact) for fact in family.rules[name](step))
            require(follows, f"the rule {name!r} does not give this statement")
        except ExhaustedError:
            raise
        except ExactregError as error:
            raise ExactregError(f"in step {number}, {error}") from None
        theorems.append(step)
    return theorems
