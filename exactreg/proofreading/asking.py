"""Putting a link to the prover, with all that the notes have said before it."""

import re
from collections.abc import Callable, Sequence

from exactreg.proof.budget import Budget
from exactreg.proof.language.abbreviations import Head
from exactreg.proof.language.model import Model
from exactreg.proof.language.scope import plain
from exactreg.proof.syntax.terms import Statement
from exactreg.proofreading import failures
from exactreg.proofreading.advice import wanted
from exactreg.proofreading.assumptions import Assumptions
from exactreg.proofreading.chains import Link
from exactreg.proofreading.checking import Kind, Outcome, check
from exactreg.proofreading.meanings import Meanings
from exactreg.proofreading.models import names_in, with_variables

STEP_SECONDS = 3
_RETRY_SECONDS = 1  # For a look at instances alone, which takes a part of this.
MOST_NAMES = 8  # That one step may fetch from elsewhere in the notes.
RANGE = re.compile(r"dots|\.\.\.|…")
_DERIVATIVE = re.compile(r"\\partial|\\nabla|∂|\\d?frac\s*\{[^{}]*\bd")


class Asker:
    """`fetch` takes up the definition of a name if it comes a little later, and says whether it did."""

    def __init__(self, model: str | None, budget: Budget, fetch: Callable[[str], bool]) -> None:
        self.meanings, self.assumptions = Meanings(model), Assumptions()
        self.budget, self.fetch = budget, fetch
        self._variables: dict[Link, list[str]] = {}  # What a chain differentiates by, under its first link.
        self._guessed: set[Link] = set()
        self._true: set[Link] = set()
        self._advised: dict[str, str] = {}  # The declaration that was first suggested for each name.

    def glance(self) -> Budget:
        return Budget(min(_RETRY_SECONDS, self.budget.remaining))

    def sides(self, link: Link) -> tuple[str, str]:
        return self.meanings.spelled(link.left), self.meanings.spelled(link.right)

    def text(self, link: Link) -> str:
        return f" {link.sign} ".join(self.sides(link))

    def model(self, link: Link) -> Model:
        """Throughout a chain that differentiates by an estimate, that estimate is a free variable."""
        variables = self._variables.get(link.chain[0])
        return with_variables(self.meanings.model, variables) if variables else self.meanings.model

    def conditions(self, link: Link) -> list[str]:
        found = (each for each in link.conditions if not RANGE.search(each.right))
        return [f"{each.left} {each.sign} {each.right}" for each in found]

    def check(
        self, link: Link, model: Model, hypotheses: Sequence[Statement] = (), prove: bool = True
    ) -> Outcome:
        sides = [side for each in hypotheses for side in each.sides]
        if names_in(sides, model.let) & model.symbols.keys() == {"X"} and "c_ones" in model.symbols:
            # A design such as X'X = I is seldom meant to have an intercept, and hard to draw with one.
            given = [each for each in model.given if "c_ones" not in names_in(each.sides, {})]
            if len(given) < len(model.given):
                outcome = self.check(link, model._replace(given=given), hypotheses, prove)
                if outcome.holds:
                    return outcome
        prove = prove and not link.is_inline
        budget = Budget(min(STEP_SECONDS if prove else _RETRY_SECONDS, self.budget.remaining))
        normality = self.assumptions.normality
        if normality and re.search(r"\\sim|[Vv]ar|[Cc]ov|E", self.text(link)):
            hypotheses = [*normality.statements, *hypotheses]
        text, conditions, previous = self.text(link), self.conditions(link), link.previous
        if previous in self._guessed and previous and previous.sign == link.sign == "=":
            # The side that two links share must be read alike in both.
            chain = f"{self.sides(previous)[0]} = {text}"
            outcome = check(model, chain, budget, conditions, hypotheses, prove=prove, is_chain=True)
            if outcome.claim:
                return outcome
        outcome = check(
            model, text, budget, conditions, hypotheses, prove=prove, loose=self.meanings.unconfirmed
        )
        if conditions and not outcome.claim:
            outcome = check(model, text, budget, (), hypotheses, prove=prove)
            return outcome._replace(doubt="Its condition could not be read.")
        return outcome

    def outcome(self, link: Link) -> Outcome:
        for _ in range(MOST_NAMES):
            outcome = self.check(link, self.model(link))
            variables = self._variables.setdefault(link.chain[0], [])
            if outcome.variable and outcome.variable not in variables:
                variables.append(outcome.variable)
            elif not any(map(self.supplied, [outcome.missing, *outcome.guessed])):
                break
        outcome = self._unless_misguessed(link, outcome)
        if outcome.guesses and outcome.holds:
            self._guessed.add(link)
        if outcome.kind == Kind.FALSE and variables and not _DERIVATIVE.search(self.text(link)):
            at_optimum = self.check(link, self.meanings.model)
            if at_optimum.holds and any(map(failures.is_zero, outcome.sides)):
                return at_optimum
            if at_optimum.holds:
                return outcome._replace(doubt="It holds at the estimates, but not for all coefficients.")
        if outcome.kind in (Kind.FALSE, Kind.UNDEFINED) and (standing := self.assumptions.standing):
            assumed = self.check(link, self.model(link), [s for each in standing for s in each.statements])
            if assumed.holds or assumed.kind == Kind.FALSE:
                return assumed
            doubt = f"It could not be tried under what line {standing[-1].line} assumes."
            return outcome._replace(doubt=doubt)
        if not outcome.holds:
            for name, former in self.meanings.formers.items():
                is_used = former.lingers and self._mentions(link, name)
                if is_used and (before := self.check(link, former.model)).holds:
                    return before._replace(guesses=(*before.guesses, f"{name} as before line {former.line}"))
        return outcome

    def _unless_misguessed(self, link: Link, outcome: Outcome) -> Outcome:
        """No guess may stand in for a meaning that the notes gave, and that could not be read."""
        for name in outcome.guessed:
            if plain(name) in self.meanings.unread:
                return Outcome(Kind.UNREAD, f"{name} has no meaning here.", missing=name)
        if outcome.holds and link.previous and link.previous not in self._true and "I" in outcome.guessed:
            return Outcome(
                Kind.UNREAD, "The size of I should follow from the step before. State it, as in I_n."
            )
        if outcome.holds:
            self._true.add(link)
        return outcome

    def _mentions(self, link: Link, name: str) -> bool:
        return name in self.text(link) or plain(name) in self.text(link)

    def supplied(self, name: str | None) -> bool:
        return bool(name and (self.fetch(name) or self.meanings.declare_described(name)))

    def retry(self, link: Link) -> failures.Retry:
        def holds(model: Model, hypotheses: Sequence[Statement]) -> bool | None:
            outcome = self.check(link, model, hypotheses, prove=False)
            return outcome.holds if outcome.holds or outcome.kind == Kind.FALSE else None

        return holds

    def head(self, side: str) -> tuple[Head | None, str | None]:
        """A side as a name, and the declared name that it is."""
        head = self.meanings.head(side)
        return head, head and self.meanings.named(side, head)

    def wanted(self, text: str, outcome: Outcome) -> tuple[str, ...]:
        if outcome.missing:
            budget = Budget(min(_RETRY_SECONDS / 4, self.budget.remaining))
            lines = wanted(self.meanings.model, text, outcome.missing, self._advised, budget)
            # A name whose definition could not be read needs what that definition needs.
            needs = (self.meanings.unread.get(plain(name), (line,)) for name, line in lines.items())
            return tuple(dict.fromkeys(each for need in needs for each in need))
        return tuple(re.findall(r"given normal\(.*?\)", outcome.reason)[:1])
