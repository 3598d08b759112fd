"""Gives each link its status."""

import re
from collections.abc import Sequence
from dataclasses import replace

from exactreg.proof.conclusions import used_hypotheses
from exactreg.proof.language.model import Model
from exactreg.proof.language.terms import DISTRIBUTIONS, SCALAR, Op, Predicate
from exactreg.proofreading import failures
from exactreg.proofreading.advice import advised
from exactreg.proofreading.asking import RANGE, Asker
from exactreg.proofreading.assumptions import hypothesis_of, normality_of
from exactreg.proofreading.chains import Link
from exactreg.proofreading.checking import Kind, Outcome, check
from exactreg.proofreading.cues import Cue
from exactreg.proofreading.definitions import Definitions
from exactreg.proofreading.laws import changed_law
from exactreg.proofreading.models import aliases, names_in
from exactreg.proofreading.steps import Status, Step

_UNCHECKED = {
    r"\approx": "An approximation is not checked.",
    r"\propto": "A proportionality is not checked.",
    r"\to": "A limit is not checked.",
}
_FAILED = (Kind.FALSE, Kind.MISFIT, Kind.UNDEFINED)


class Judge:
    def __init__(self, ask: Asker) -> None:
        self.ask, self.meanings, self.assumptions = ask, ask.meanings, ask.assumptions
        self.definitions = Definitions(ask)
        self.steps: dict[Link, Step] = {}
        self._last_finding: Link | None = None

    def judge(self, link: Link) -> Step:
        if link not in self.steps:
            step = self._step(link)
            if step.status in ("wrong", "doubtful") and not link.is_inline:
                step = replace(step, shares_slip=step.shares_slip or self._shares_slip(link))
                self._last_finding = link
            self.steps[link] = step
        return self.steps[link]

    def _step(self, link: Link) -> Step:
        relation = link.relation
        if relation.is_condition:
            return Step(relation, "skipped", "It is a condition on another step.")
        if reason := _UNCHECKED.get(link.sign):
            return Step(relation, "skipped", reason)
        if not (link.left and link.right):
            return Step(relation, "skipped", "One of its sides is missing.")
        if self.ask.budget.remaining <= 0:
            return Step(relation, "skipped", f"The time budget of {self.ask.budget.seconds:g} s ran out.")
        if link.sign == "=" and (step := self.definitions.new_name(link)):
            return step
        outcome = self.ask.outcome(link)
        if not outcome.holds and (changed := changed_law(link, outcome, self.ask)):
            return Step(relation, "skipped", f"{changed} That holds from here on.")
        if link.sign == "=" and (step := self.definitions.other_kind(link, outcome)):
            return step
        self.meanings.used |= names_in(outcome.sides, {})
        if self.meanings.is_described(failures.fixed_moments(outcome)):
            return self._made(
                link, "skipped", "It takes a moment of a name that has no distribution.", outcome
            )
        if outcome.holds:
            return self._held(link, outcome)
        return self._failed(link, outcome) if outcome.kind in _FAILED else self._skipped(link, outcome)

    def _made(
        self, link: Link, status: Status, reason: str, outcome: Outcome, declarations: Sequence[str] = ()
    ) -> Step:
        claim, verdict = outcome.claim, outcome.verdict
        notes = [f"It is read with {' and '.join(outcome.guesses)}."] if outcome.guesses else []
        names = names_in(outcome.sides, claim.let) if claim else set()
        notes += [self.meanings.notes[name] for name in sorted(names & self.meanings.notes.keys())]
        if failures.has_chance(outcome):
            notes += self.meanings.laws.values()
        if status == "proved" and verdict is not None and verdict.checked:
            used = set(used_hypotheses(verdict.checked))
            for each in (self.assumptions.normality, *self.assumptions.standing):
                if (
                    each
                    and claim
                    and set(each.statements)
                    & (used if each is self.assumptions.normality else set(claim.given))
                ):
                    notes.append(f"It assumes {each.text}, as line {each.line} does.")
            notes += [f"It is for {each}." for each in self.ask.conditions(link) if not outcome.doubt]
            if provisos := [f"{each}" for each in _provisos(outcome)]:
                notes.append(f"It holds provided that {' and '.join(provisos)}.")
        if status == "skipped":
            verdict = None
        reason = " ".join(filter(None, [reason, *dict.fromkeys(notes), advised(declarations)]))
        read = claim.understood if claim else None
        return Step(
            link.relation, status, reason, read, verdict, tuple(declarations), tuple(dict.fromkeys(notes))
        )

    def _held(self, link: Link, outcome: Outcome) -> Step:
        self.meanings.confirm(outcome.sides)
        if link.sign == "=" and not link.previous and outcome.sides[0].op == Op.NAME and not outcome.guesses:
            self.meanings.reaffirm(outcome.sides[0].value)
        if outcome.kind == Kind.PROVED:
            return self._made(link, "proved", "The checker accepted its proof.", outcome)
        return self._normal(link, outcome) or self._made(link, "skipped", outcome.reason, outcome)

    def _normal(self, link: Link, outcome: Outcome) -> Step | None:
        """A distribution that would follow from normal errors. That of the errors themselves assumes them."""
        model, claim = self.meanings.model, outcome.claim
        if self.assumptions.normality or not claim or claim.goals[0].predicate not in DISTRIBUTIONS:
            return None
        if not (normality := normality_of(model, link.line)) or not self.ask.retry(link)(
            model, normality.statements
        ):
            return None
        if (
            claim.goals[0].predicate == Predicate.GAUSSIAN
            and self._is_error(link)
            and link.cue != Cue.SUPPOSED
        ):
            self.assumptions.normality = normality
            return self._made(
                link, "skipped", f"It assumes {normality.text}, which holds from here on.", outcome
            )
        return self._made(link, "skipped", "It needs normal errors.", outcome, [f"given {normality.text}"])

    def _is_error(self, link: Link) -> bool:
        """Whether the left side is the response or the errors, given X or not."""
        name = self.ask.head(re.split(r"\||\\mid", self.ask.sides(link)[0])[0].strip())[1]
        model = self.meanings.model
        names = {name, *aliases(model, name or "")}
        return bool(names & {*model.scope.randoms, "eps", *self.meanings.error_terms})

    def _skipped(self, link: Link, outcome: Outcome) -> Step:
        self._unsettle(link, outcome, "could not be read")
        if link.cue in (Cue.ASSUMED, Cue.SUPPOSED) and not link.previous and not RANGE.search(link.right):
            self._unread_assumption(link, outcome)
        declarations = () if link.is_inline else self.ask.wanted(self.ask.text(link), outcome)
        return self._made(link, "skipped", outcome.reason, outcome, declarations)

    def _unread_assumption(self, link: Link, outcome: Outcome) -> None:
        reason = f"Line {link.line} assumes something that could not be read."
        if re.fullmatch(r"[ijlt]", link.left.strip()):
            return
        if link.cue == Cue.ASSUMED:
            self.assumptions.unread = reason
        else:
            self.assumptions.unread_here = reason

    def _unsettle(self, link: Link, outcome: Outcome, why: str) -> str | None:
        """The name that opens this chain, which may mean something else from now on."""
        left, right = self.ask.sides(link)
        if link.is_inline and link.cue == Cue.SUPPOSED:
            return None
        if link.previous or failures.is_number(right) or link.sign not in ("=", r"\sim"):
            return None
        if self._is_error(link) and (link.sign != "=" or not RANGE.search(right) or "+" in right):
            self.assumptions.other_law = f"Line {link.line} may have another model for the response."
        name = self.ask.head(left)[1] if link.sign == "=" else None
        if not name or name in self.meanings.model.symbols or name in self.meanings.model.scope.dims:
            return None
        if not re.search(rf"{RANGE.pattern}|arg", right):  # These only restate it.
            self.meanings.unsettle(name, f"Line {link.line} {why}, and may give {name} another meaning.")
        return name

    def _failed(self, link: Link, outcome: Outcome) -> Step:
        if step := self._normal(link, outcome):
            return step
        if reason := failures.beside_the_point(link, outcome):
            return self._made(link, "skipped", reason, outcome)
        if link.sign not in ("=", r"\sim") and self.meanings.is_described(outcome.sides):
            if link.is_inline and link.cue in (Cue.ASSUMED, Cue.SUPPOSED):
                self._suppose(link, outcome)
            reason = "It needs signs or properties that were not read. State them with given."
            return self._made(link, "skipped", reason, outcome)
        model, assumptions = self.ask.model(link), self.assumptions
        doubt = next(filter(None, failures.doubts(link, outcome, self.meanings, assumptions)), None)
        name = self._unsettle(link, outcome, "does not follow")
        if outcome.kind != Kind.FALSE:
            if link.cue in (Cue.ASSUMED, Cue.SUPPOSED):
                self._unread_assumption(link, outcome)
            start = "Its shapes do not fit. " if outcome.kind == Kind.MISFIT else ""
            return self._made(link, "doubtful", start + outcome.reason, outcome)
        condition = failures.may_be_condition(link, outcome)
        found, untried = (
            ([], None) if link.is_inline else failures.excuse(model, assumptions, self.ask.retry(link))
        )
        if condition and not found:
            self._suppose(link, outcome)
        if found:
            lines = " and ".join(f"line {line}" for line in dict.fromkeys(each.line for each in found))
            if all(each.is_stated for each in found):
                reason = f"It holds only if what {lines} assumes still stands."
                return self._made(link, "skipped", reason, outcome, [f"given {each.text}" for each in found])
            step = self._made(link, "doubtful", f"It holds only if {lines} does.", outcome)
            root = self._root_finding()
            return replace(step, shares_slip=root is not None and root.line <= found[0].line)
        if name:
            condition = f"It is not what {name} meant so far, so it may redefine {name}."
        if not (reason := condition or doubt or untried or self._other_meaning(link, outcome, model)):
            return self._made(link, "wrong", f"The sides differ. {outcome.reason}", outcome)
        return self._made(link, "doubtful", f"It does not follow. {reason}", outcome)

    def _other_meaning(self, link: Link, outcome: Outcome, model: Model) -> str | None:
        retry, written = self.ask.retry(link), self.meanings.written(outcome.sides)
        for name, former in self.meanings.formers.items():
            if name in written and retry(former.model, ()):
                return f"It holds if {name} means what it did before line {former.line}."
        if failures.holds_at_estimates(link, outcome, model, retry):
            return "It holds at the estimates, so it may be an equation that is being solved."
        return None

    def _suppose(self, link: Link, outcome: Outcome) -> None:
        """Keep a false equation that may be assumed. A displayed one is in doubt, so it proves nothing."""
        is_stated = link.cue in (Cue.ASSUMED, Cue.SUPPOSED)
        if link.is_inline and not is_stated and link.cue not in (Cue.SOLVED, Cue.LET):
            return
        if not is_stated and not failures.is_solvable(outcome):
            return
        hypothesis = hypothesis_of(self.meanings.model, self.ask.text(link), link.line, is_stated)
        if is_stated and failures.has_chance(outcome):
            self.assumptions.other_law = f"Line {link.line} assumes other moments than the model has."
        elif not hypothesis:
            if is_stated:
                self._unread_assumption(link, outcome)
        elif link.is_inline and link.cue == Cue.ASSUMED:
            self.assumptions.assume(hypothesis)
        elif not failures.has_chance(outcome):
            self.assumptions.allow(hypothesis)

    def _root_finding(self) -> Link | None:
        """The first link of the latest finding."""
        failed = [link for link, step in self.steps.items() if step.status in ("wrong", "doubtful")]
        return next(
            (link for link in reversed(failed) if not link.is_inline and not self.steps[link].shares_slip),
            None,
        )

    def _shares_slip(self, link: Link) -> bool:
        """Whether the side between two failed links is the one slip: without it, the chain holds."""
        previous = link.previous
        if not previous or previous is not self._last_finding or not link.sign == previous.sign == "=":
            return False
        text = f"{self.ask.sides(previous)[0]} = {self.ask.sides(link)[1]}"
        outcome = check(self.ask.model(link), text, self.ask.glance(), prove=False)
        if outcome.holds and outcome.sides[0].op == Op.NAME:
            self.meanings.reaffirm(outcome.sides[0].value)
        return outcome.holds or (outcome.kind != Kind.FALSE and not self.steps[previous].shares_slip)


def _provisos(outcome: Outcome) -> list[str]:
    verdict = outcome.verdict
    if verdict is None or not verdict.checked:
        return []
    inverted = {verdict.checked.claim.worded(term): term for term in verdict.checked.inverted}
    return [
        text
        if text not in inverted
        else f"{text} is {'not 0' if inverted[text].shape == SCALAR else 'invertible'}"
        for text in verdict.provisos
    ]
