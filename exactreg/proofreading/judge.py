"""Gives each link its status."""

from dataclasses import replace
from functools import partial

from exactreg.proof.syntax.terms import DISTRIBUTIONS, Op, Predicate
from exactreg.proofreading import aftermath, failures
from exactreg.proofreading.asking import Asker
from exactreg.proofreading.assumptions import normality_of
from exactreg.proofreading.chains import Link
from exactreg.proofreading.checking import Kind, Outcome, check
from exactreg.proofreading.cues import Cue
from exactreg.proofreading.definitions import Definitions
from exactreg.proofreading.laws import changed_law
from exactreg.proofreading.models import names_in
from exactreg.proofreading.reasons import step_of
from exactreg.proofreading.steps import Step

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
        self._made = partial(step_of, ask)
        self._last_finding: Link | None = None
        self._finding_line = 0  # Where the latest finding starts.
        self._solved: set[Link] = set()  # The doubtful links that hold at the estimates.

    def judge(self, link: Link) -> Step:
        if link not in self.steps:
            step = self._step(link)
            if step.status in ("wrong", "doubtful") and not link.is_inline:
                step = replace(step, shares_slip=step.shares_slip or self._shares_slip(link))
                self._last_finding = link
                self._finding_line = self._finding_line if step.shares_slip else link.line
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
        self.definitions.take_labels(link)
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

    def _held(self, link: Link, outcome: Outcome) -> Step:
        self.meanings.confirm(outcome.sides)
        if link.sign == "=" and not link.previous and outcome.sides[0].op == Op.NAME and not outcome.guesses:
            self.meanings.reaffirm(outcome.sides[0].value)
        if outcome.kind == Kind.PROVED:
            return self._made(link, "proved", "The checker accepted its proof.", outcome)
        return self._normal(link, outcome) or self._made(link, "skipped", outcome.reason, outcome)

    def _skipped(self, link: Link, outcome: Outcome) -> Step:
        aftermath.unsettle(self.ask, link, "could not be read")
        aftermath.note_unread(self.ask, link)
        declarations = () if link.is_inline else self.ask.wanted(self.ask.text(link), outcome)
        return self._made(link, "skipped", outcome.reason, outcome, declarations)

    def _normal(self, link: Link, outcome: Outcome) -> Step | None:
        """A distribution that would follow from normal errors. That of the errors themselves assumes them."""
        model, law = self.meanings.model, outcome.claim and outcome.claim.goals[0].predicate
        normality = normality_of(model, link.line)
        if self.assumptions.normality or law not in DISTRIBUTIONS or not normality:
            return None
        if not self.ask.retry(link)(model, normality.statements):
            return None
        if (
            law == Predicate.GAUSSIAN
            and link.cue != Cue.SUPPOSED
            and aftermath.is_about_errors(self.ask, link)
        ):
            self.assumptions.normality = normality
            return self._made(link, "skipped", f"It assumes {normality.text} from here on.", outcome)
        return self._made(link, "skipped", "It needs normal errors.", outcome, [f"given {normality.text}"])

    def _failed(self, link: Link, outcome: Outcome) -> Step:
        if step := self._normal(link, outcome) or self._resumed(link):
            return step
        if reason := failures.beside_the_point(link, outcome):
            return self._made(link, "skipped", reason, outcome)
        if link.sign not in ("=", r"\sim") and self.meanings.is_described(outcome.sides):
            if link.is_inline and outcome.kind == Kind.FALSE:
                aftermath.suppose(self.ask, link, outcome)
            reason = "It needs signs or properties that were not read. State them with given."
            return self._made(link, "skipped", reason, outcome)
        if outcome.kind == Kind.FALSE:
            return self._false(link, outcome)
        aftermath.unsettle(self.ask, link, "does not follow")
        aftermath.note_unread(self.ask, link)
        start = "Its shapes do not fit. " if outcome.kind == Kind.MISFIT else ""
        return self._made(link, "doubtful", start + outcome.reason, outcome)

    def _resumed(self, link: Link) -> Step | None:
        """A display that opens with its sign, after words, may go on from an earlier chain than the last."""
        for earlier in link.resumable:
            other = Link(replace(link.relation, left=earlier.right), link.cue)
            outcome = self.ask.check(other, self.meanings.model)
            if outcome.holds:
                guesses = (*outcome.guesses, f"the end of line {earlier.line} as its left side")
                return self._held(link, outcome._replace(guesses=guesses))
        return None

    def _false(self, link: Link, outcome: Outcome) -> Step:
        model, retry = self.ask.model(link), self.ask.retry(link)
        doubt = next(filter(None, failures.doubts(link, outcome, self.meanings, self.assumptions)), None)
        condition = failures.may_be_condition(link, outcome)
        if name := aftermath.unsettle(self.ask, link, "does not follow"):
            condition = f"It is not what {name} meant so far, so it may redefine {name}."
        found, untried = ([], None) if link.is_inline else failures.excuse(model, self.assumptions, retry)
        lines = " and ".join(f"line {line}" for line in dict.fromkeys(each.line for each in found))
        if found and all(each.is_stated for each in found):
            reason = f"It holds only if what {lines} assumes still stands."
            return self._made(link, "skipped", reason, outcome, [f"given {each.text}" for each in found])
        if condition and not found:
            aftermath.suppose(self.ask, link, outcome)
        if link.is_inline:
            return self._made(link, "doubtful", "", outcome)
        if (condition or not link.previous) and failures.holds_at_estimates(outcome, model, retry):
            reason = "It holds at the estimates, so it may be an equation that is being solved."
            shares = self._last_finding in self._solved
            self._solved.add(link)
            return replace(self._made(link, "doubtful", reason, outcome), shares_slip=shares)
        if found:
            self.assumptions.renew(found)
            step = self._made(link, "doubtful", f"It holds only if {lines} does.", outcome)
            return replace(step, shares_slip=0 < self._finding_line <= found[0].line)
        if why := condition or doubt or untried or failures.other_meaning(outcome, self.meanings, retry):
            return self._made(link, "doubtful", f"It does not follow. {why}", outcome)
        return self._made(link, "wrong", f"The sides differ. {outcome.reason}", outcome)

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
