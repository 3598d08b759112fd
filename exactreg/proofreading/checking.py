"""One text in one model: reading it in each sensible way, and asking for a counterexample or a proof."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.evidence.refuter import Evidence, examine
from exactreg.proof.language.claim import Claim, claim_about
from exactreg.proof.language.faults import fault_of
from exactreg.proof.language.guessing.guesses import Reading, readings
from exactreg.proof.language.model import Model
from exactreg.proof.language.parser import Parser
from exactreg.proof.search.prover import algebra_certificate, is_equation_in_sums
from exactreg.proof.syntax.terms import Op, Statement, Term
from exactreg.proof.verdict import Verdict
from exactreg.proof.verification import checked_verdict, decide
from exactreg.proofreading.models import names_in

# Two capitals in a row are a product, unless they are a usual abbreviation.
_CAPITALS = re.compile(r"(?!SS|MS|SE|SD|CV|DW|LR|LM|CI)[A-Z]{2}")


class Kind(Enum):
    PROVED = auto()
    HELD = auto()  # On every instance that was tried, without a proof.
    FALSE = auto()
    UNDEFINED = auto()  # A divisor is always zero, or an inverse never exists.
    MISFIT = auto()  # Its shapes do not fit.
    UNDECIDED = auto()
    UNREAD = auto()


class Outcome(NamedTuple):
    kind: Kind
    reason: str
    claim: Claim | None = None
    verdict: Verdict | None = None
    guesses: tuple[str, ...] = ()  # Those of its reading.
    is_sure: bool = True  # No guess is one on which books differ.
    doubt: str | None = None  # Why this reading may not be the author's.
    missing: str | None = None  # The unknown name that stopped the reading.
    variable: str | None = None  # The abbreviation that it takes a derivative by.

    @property
    def holds(self) -> bool:
        return self.kind in (Kind.PROVED, Kind.HELD)

    @property
    def guessed(self) -> list[str]:
        """The names that were given a meaning, if books differ on any of them."""
        return [] if self.is_sure else [guess.partition(" as ")[0] for guess in self.guesses]

    @property
    def sides(self) -> list[Term]:
        return [side for goal in self.claim.goals for side in goal.sides] if self.claim else []


def check(
    model: Model,
    text: str,
    budget: Budget,
    conditions: Sequence[str] = (),
    hypotheses: Sequence[Statement] = (),
    *,
    prove: bool = True,
    is_chain: bool = False,
    loose: Collection[str] = (),
) -> Outcome:
    """With `is_chain` only the last link is checked, in a reading under which the links before it hold.

    The model's meaning of a `loose` name is only a guess itself, so another guess may replace it.
    """
    model = model._replace(given=[*model.given, *hypotheses])
    failures: list[Outcome] = []
    try:
        for reading, claim in _claims(model, text, conditions):
            if is_chain:
                if examine(_trimmed(claim, claim.goals[:-1]), budget).counterexample:
                    continue
                claim = _trimmed(claim, claim.goals[-1:])
            # What has a meaning as it is written is never proved in another.
            overrules = bool(failures) and not failures[0].guesses and failures[0].kind == Kind.FALSE
            overrules = overrules and not all(each.partition(" as ")[0] in loose for each in reading.guesses)
            outcome = _decided(claim, budget, prove and not overrules)._replace(
                guesses=reading.guesses, is_sure=reading.is_sure
            )
            if outcome.holds and overrules:
                return failures[0]._replace(doubt=f"It holds if one reads {' and '.join(reading.guesses)}.")
            if outcome.holds or outcome.kind == Kind.UNDECIDED:
                return outcome
            failures.append(outcome)
    except ExactregError as error:
        failures.append(unreadable(error, model))
    return failures[0] if failures else Outcome(Kind.UNDECIDED, "No reading agrees with the step before.")


def parsed(model: Model, text: str) -> Outcome:
    """Reads a statement, and decides nothing."""
    try:
        reading, claim = next(_claims(model, text, ()))
    except ExactregError as error:
        return unreadable(error, model)
    return Outcome(Kind.UNDECIDED, "", claim, guesses=reading.guesses, is_sure=reading.is_sure)


def term_of(model: Model, text: str) -> tuple[Reading, Term]:
    """The likeliest reading of an expression."""
    reading = next(iter(readings(text, model.scope, is_term=True)))
    return reading, Parser(reading.text, model.scope.without()).term()


def unreadable(error: ExactregError, model: Model) -> Outcome:
    fault = fault_of(error)
    if fault.kind == "name":
        name = f"{fault.name}_{fault.indices}" if fault.indices else fault.name
        if is_product(name):
            name = next((letter for letter in name if not model.scope.find(letter)), name)
        return Outcome(Kind.UNREAD, f"{name} has no meaning here.", missing=name)
    kind = Kind.MISFIT if fault.kind == "shapes" else Kind.UNREAD
    return Outcome(kind, _sentence(error), variable=fault.name if fault.kind == "variable" else None)


def is_product(word: str) -> bool:
    return bool(_CAPITALS.fullmatch(word))


def _sentence(error: ExactregError) -> str:
    """On one line. An error shows its text on a second line, and marks the place on a third."""
    message, *shown = str(error).split("\n")
    if len(shown) == 2 and (place := shown[0][shown[1].find("^") :][:30].strip()):
        return f'At "{place}": {message}'
    return message


def _claims(model: Model, text: str, conditions: Sequence[str]) -> Iterator[tuple[Reading, Claim]]:
    """Each different reading. If there is none, the error says why."""
    seen, errors = set(), []
    for reading in readings(text, model.scope):
        try:
            claim = claim_about(model.copy(), reading.text, list(conditions))
        except ExactregError as error:
            errors.append(error)
            continue
        if claim.goals not in seen:
            seen.add(claim.goals)
            yield reading, _trimmed(claim, claim.goals)
    if not seen:
        raise errors[0]


def _trimmed(claim: Claim, goals: tuple[Statement, ...]) -> Claim:
    """Without the declarations that cannot bear on the goals, of which long notes gather many."""
    symbols = claim.symbols
    groups = [names_in(given.sides, claim.let) for given in claim.given]
    laws = [{name} | names_in([s.mean, s.cov], claim.let) for name, s in symbols.items() if s.mean and s.cov]
    needed, count = names_in([side for goal in goals for side in goal.sides], claim.let), -1
    while count != len(needed):
        count = len(needed)
        for names in (*groups, *laws):
            if names & needed & symbols.keys() or not names & symbols.keys():
                needed |= names
    return replace(
        claim,
        goals=goals,
        symbols={name: symbol for name, symbol in symbols.items() if name in needed},
        let={name: term for name, term in claim.let.items() if name in needed},
        given=tuple(given for given, names in zip(claim.given, groups) if names <= needed),
    )


def _decided(claim: Claim, budget: Budget, prove: bool) -> Outcome:
    """A few instances are enough to steer a proof. More are drawn if it needs a proviso, or is not sought."""
    if prove and (few := examine(claim, budget, briefly=True)).instances:
        outcome = _concluded(claim, few, budget, prove)
        checked = outcome.verdict.checked if outcome.verdict is not None else None
        if not (checked and checked.inverted and examine(claim, budget).confinement):
            return outcome
    return _concluded(claim, examine(claim, budget), budget, prove)


def _concluded(claim: Claim, evidence: Evidence, budget: Budget, prove: bool) -> Outcome:
    if not (prove or evidence.counterexample or evidence.instances or evidence.missing_inverse):
        evidence = examine(claim, budget, thorough=True)  # Some hypotheses are hard to meet.
    if evidence.missing_inverse and _divides(claim):
        return Outcome(Kind.UNDEFINED, str(evidence.obstacle), claim)
    if not (prove or evidence.counterexample):
        return Outcome(Kind.HELD if evidence.instances else Kind.UNDECIDED, evidence.obstacle or "", claim)
    try:
        verdict = _by_algebra(claim, evidence, budget)
        if verdict is None:
            verdict = decide(claim, (), budget, evidence=evidence, terse=True)
    except ExactregError as error:
        return Outcome(Kind.UNDECIDED, str(error), claim)
    if verdict.status == "unknown":
        return Outcome(Kind.HELD if evidence.instances else Kind.UNDECIDED, verdict.reason, claim)
    return Outcome(Kind.PROVED if verdict else Kind.FALSE, verdict.reason, claim, verdict)


def _by_algebra(claim: Claim, evidence: Evidence, budget: Budget) -> Verdict | None:
    """Most equations in sums only need multiplying out, which the checker does with no search."""
    if not is_equation_in_sums(claim):
        return None
    if evidence.counterexample or evidence.confinement or not evidence.instances:
        return None
    share = Budget(budget.remaining / 2)
    with suppress(ExactregError):
        if certificate := algebra_certificate(claim, evidence.instances, share):
            return checked_verdict(claim, certificate, evidence.instances, share)
    return None


def _divides(claim: Claim) -> bool:
    """Whether the goals themselves divide. Otherwise it is a hypothesis that has no value."""
    sides = (side for goal in claim.goals for side in goal.sides)
    return any(node.op in (Op.DIV, Op.INV) for node in claim.reachable(sides))
