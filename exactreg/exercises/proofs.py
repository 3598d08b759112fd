"""A checked derivation as an exercise: steps to supply, or slips to find."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple, TypeVar

from exactreg.derivation.mathematics import bare
from exactreg.derivation.parts import (
    AsTyped,
    Chain,
    Cited,
    Declared,
    Line,
    Mathematics,
    Part,
    Prose,
    Section,
    Side,
    Sign,
    Worked,
)
from exactreg.derivation.reading import terms_in
from exactreg.document import Tex
from exactreg.errors import ExactregError, require, whole_number
from exactreg.exercises.draws import MAX_SEED, Draws
from exactreg.exercises.slips import STRAY_MINUS, slips_in
from exactreg.proof.budget import Budget
from exactreg.proof.evidence.counterexample import Counterexample
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.sections import ClaimEntry
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import DISTRIBUTIONS, RELATIONS, Statement, Term
from exactreg.proof.verification import extends

_T = TypeVar("_T", Term, Statement)
MAX_TASKS = 50
_TRIES = 300
# The search stops after a fixed amount of work. If time stopped it first, a key made later could differ.
_SECONDS = 600
_REVERSED: dict[Sign, Sign] = {">=": "<=", "<=": ">=", ">": "<", "<": ">"}


class Step(NamedTuple):
    """Line `row` of the chain that is part `place`. `scope` is what prints it."""

    place: int
    row: int
    previous: Mathematics
    line: Line
    claim: Claim
    scope: Claim
    is_last: bool
    is_told: bool  # Whether its expression can be read elsewhere on the page.

    def touches(self, other: "Step") -> bool:
        return self.place == other.place and abs(self.row - other.row) < 2


class Gap(NamedTuple):
    """A step without its expression, or else without its reason."""

    step: Step
    is_reason: bool


class Planted(NamedTuple):
    """A step with a wrong line. `claim` is what that line says, and `example` refutes it."""

    step: Step
    line: Line
    description: str
    claim: Claim
    example: Counterexample


class Tasks(NamedTuple):
    parts: Sequence[Part]
    gaps: Sequence[Gap]
    slips: Sequence[Planted]


def tasks(parts: Sequence[Part], gaps: int, slips: int, seed: int) -> Tasks:
    """Choose the gaps and the slips, each in reading order."""
    gaps, slips = whole_number("gaps", gaps, 0, MAX_TASKS), whole_number("slips", slips, 0, MAX_TASKS)
    require(gaps or slips, "Ask for at least one gap or slip, as in gaps=3 or slips=1.")
    seed = whole_number("seed", seed, 0, MAX_SEED)
    parts = _without_numbers(parts)
    every = list(_steps(parts))
    require(every, "This derivation has no chain of steps, so it has no place for a gap or a slip.")
    draws = Draws(f"{seed}/{spell(every[0].claim.goals[0])}")
    # A step whose result the page states anyway is a poor question, and so comes last.
    steps = sorted(draws.shuffled(every), key=lambda step: step.is_told)
    planted = list(islice(_planted(every, draws), slips))
    _require_room(slips, len(planted), "slips that a counterexample shows to be wrong")
    free = [step for step in steps if not any(step.touches(each.step) for each in planted)]
    chosen = list(islice(_gaps(free), gaps))
    _require_room(gaps, len(chosen), "gaps" + " beside the slips" * bool(slips))
    return Tasks(parts, sorted(chosen, key=_position), sorted(planted, key=_position))


def _position(task: Gap | Planted) -> tuple[int, int]:
    return task.step.place, task.step.row


def _require_room(wanted: int, found: int, what: str) -> None:
    room = f"only {found}" if found else "no"
    require(found == wanted, f"This derivation has room for {room} {what}, and {wanted} were asked for.")


def _without_numbers(parts: Sequence[Part]) -> Sequence[Part]:
    """The worked numbers repeat the results."""
    first = next((at for at, part in enumerate(parts) if isinstance(part, Worked)), 0)
    return parts[: max(at for at in range(first) if isinstance(parts[at], Section))] if first else parts


def _steps(parts: Sequence[Part]) -> Iterator[Step]:
    defined = [
        part.claim.let[name] for part in parts if isinstance(part, Declared) for name in part.definitions
    ]
    printed = Counter(map(spell, terms_in([parts, defined])))
    written = _squeezed(" ".join(_texts(parts)))

    def is_told(term: Term, claim: Claim) -> bool:
        text = _squeezed(claim.worded(term))
        return printed[spell(term)] > 1 or (not text.isalnum() and text in written)

    for place, part in enumerate(parts):
        if isinstance(part, Declared):
            scope = part.claim
        elif isinstance(part, Chain):
            previous = [part.start, *(line.expression for line in part.lines)]
            for row, line in enumerate(part.lines):
                if line.check:
                    told = all(is_told(term, line.check.claim) for term in terms_in(line.expression))
                    is_last = row + 1 == len(part.lines)
                    yield Step(place, row, previous[row], line, line.check.claim, scope, is_last, told)


def _texts(item: object) -> Iterator[str]:
    """The words, and the TeX that is only typeset."""
    if isinstance(item, str):
        yield item
    elif isinstance(item, Tex):
        yield item.source
    elif isinstance(item, Prose | Cited | Chain | Line):
        yield from _texts(list(vars(item).values()))
    elif isinstance(item, list | tuple) and not isinstance(item, Term | Statement | ClaimEntry):
        for each in item:
            yield from _texts(each)


def _squeezed(text: str) -> str:
    """A form in which TeX, plain words and a claim mostly spell one expression alike."""
    text = re.sub(r"\^\{?(?:\\top|\\prime|T\b)|[′ᵀ]", "'", text)
    return re.sub(r"\\(?:mathbf|boldsymbol|left|right|cdot|[,;!])|[\s*{}\\]", "", text)


def _gaps(steps: Sequence[Step]) -> Iterator[Gap]:
    """The best first: a line that its reason and both its neighbours lead to."""
    hidden: list[Step] = []
    untold = [step for step in steps if not step.is_told]
    for step in sorted(untold, key=lambda step: (step.is_last, not any(step.line.reason))):
        if not any(map(step.touches, hidden)):
            hidden.append(step)
            yield Gap(step, False)
    # A reason is best asked for where both sides of its step can be seen.
    taken = {(step.place, step.row) for step in hidden}
    rest = [step for step in steps if (step.place, step.row) not in taken]
    for step in sorted(rest, key=lambda step: (step.place, step.row - 1) in taken):
        if any(step.line.reason) or not step.is_told:
            yield Gap(step, any(step.line.reason))
    yield from (Gap(step, True) for step in hidden if any(step.line.reason))  # In a short derivation.


def _widest(step: Step, steps: Sequence[Step]) -> Claim:
    """The step's claim under all that its section goes on to assume, which a student may well use."""
    claim = step.claim
    later = [each.claim for each in steps if each.place > step.place and extends(each.claim, claim)]
    wide = next((each for each in reversed(later) if each.namespace.fixed == claim.namespace.fixed), claim)
    if wide.given == claim.given:
        return claim
    namespace = wide.namespace.without()
    namespace.typed.update(claim.typed)
    return replace(wide, goals=claim.goals, namespace=namespace)


def _planted(steps: Sequence[Step], draws: Draws) -> Iterator[Planted]:
    """Slips in what a step itself works out come first, and then each kind has the same chance."""
    wrong = draws.shuffled([each for step in steps for each in _wrong_lines(step)])
    kinds = draws.shuffled(sorted({each.description for each in wrong}))
    kinds.sort(key=lambda kind: kind == STRAY_MINUS)
    wrong.sort(key=lambda each: (each.step.is_told, each.is_copied, kinds.index(each.description)))
    found: list[_Wrong] = []
    # The first pass takes each kind once, so that several slips are not all alike.
    for may_repeat, each in product((False, True), wrong[:_TRIES]):
        is_repeat = any(each.description == other.description for other in found)
        if (is_repeat and not may_repeat) or any(each.step.touches(other.step) for other in found):
            continue
        claim = _widest(each.step, steps)
        false = replace(claim, goals=(each.goal,), text=claim.worded(each.goal))
        with suppress(ExactregError):
            false.validate()
            if example := examine(false, Budget(_SECONDS)).counterexample:
                found.append(each)
                yield Planted(each.step, each.line, each.description, false, example)


class _Wrong(NamedTuple):
    step: Step
    line: Line
    goal: Statement
    description: str
    is_copied: bool  # Whether the spoilt part comes unchanged from the line above.


def _wrong_lines(step: Step) -> Iterator[_Wrong]:
    line, (goal, *_) = step.line, step.claim.goals
    shown, old = line.expression, {node for term in terms_in(step.previous) for node in term.walk()}
    if isinstance(shown, Side) and goal.predicate in DISTRIBUTIONS:
        places = range(1, len(goal.sides))
    elif goal.predicate in RELATIONS and (term := bare(shown)) in goal.sides:
        at = 0 if "<" in line.sign else 1
        places = range(at, at + (goal.sides[at] == term))
    else:
        return
    for at in places:
        for slip in slips_in(goal.sides[at], step.claim):
            false = goal._replace(sides=(*goal.sides[:at], slip.term, *goal.sides[at + 1 :]))
            new = (
                replace(shown, statement=_like(shown.statement, false))
                if isinstance(shown, Side)
                else _like(shown, slip.term)
            )
            yield _Wrong(step, replace(line, expression=new), false, slip.description, slip.spoilt in old)
    if line.sign in _REVERSED:
        turned = replace(line, sign=_REVERSED[line.sign])
        yield _Wrong(
            step, turned, goal._replace(sides=goal.sides[::-1]), "The inequality points the wrong way.", False
        )


def _like(old: object, new: _T) -> _T | AsTyped:
    return replace(old, item=new) if isinstance(old, AsTyped) else new
