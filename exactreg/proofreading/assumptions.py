"""What the notes assume beyond their model, and what they may be assuming."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from exactreg.errors import ExactregError
from exactreg.proof.language.declarations import assume
from exactreg.proof.language.guessing.guesses import readings
from exactreg.proof.language.model import Model
from exactreg.proof.language.wording import worded
from exactreg.proof.syntax.terms import Predicate, Statement
from exactreg.proofreading.models import names_in

_REACH = 3  # In displays.
_MOST = 6  # Of each kind. The latest are kept.


class Hypothesis(NamedTuple):
    statements: tuple[Statement, ...]
    text: str
    line: int
    is_stated: (
        bool  # The notes say that they assume it. Otherwise it is only an equation that does not follow.
    )

    @property
    def names(self) -> set[str]:
        return names_in((side for statement in self.statements for side in statement.sides), {})


class Assumptions:
    """Only normality and the `standing` assumptions serve in proofs. The others can excuse a failure."""

    def __init__(self) -> None:
        self.normality: Hypothesis | None = None
        self.standing: list[Hypothesis] = []
        self.possible: list[Hypothesis] = []
        self.unread: str | None = None  # Why any later failure is in doubt.
        self.unread_here: str | None = None  # The same, up to the next heading.
        self.unread_now: str | None = None  # The same, for the next few displays.
        self._displays = self._unread_at = 0
        self._last_used: dict[int, int] = {}  # The display that last had a use for each line's equation.
        self.other_law: str | None = None  # Why any failure of a moment or a distribution is.

    def assume(self, hypothesis: Hypothesis) -> None:
        self.standing = [*self.standing, hypothesis][-_MOST:]

    def allow(self, hypothesis: Hypothesis) -> None:
        self.renew([hypothesis])
        stated = [each for each in self.possible if each.is_stated][-2 * _MOST :]
        others = [each for each in self.possible if not each.is_stated][-_MOST:]
        self.possible = sorted([*stated, *others, hypothesis], key=lambda each: each.line)

    def renew(self, hypotheses: Iterable[Hypothesis]) -> None:
        self._last_used.update({each.line: self._displays for each in hypotheses})

    def doubt_for_now(self, reason: str) -> None:
        self.unread_now, self._unread_at = reason, self._displays

    def end_display(self) -> None:
        """An equation that is being solved excuses only what comes soon after it."""
        self._displays += 1
        start = self._displays - _REACH
        self.possible = [
            each for each in self.possible if each.is_stated or self._last_used[each.line] >= start
        ]
        if self._unread_at < start:
            self.unread_now = None

    def end_section(self, own: Collection[str]) -> None:
        """What is assumed of the notes' `own` symbols is part of their meaning. Anything else may lapse."""
        standing, self.standing, self.unread_here = self.standing, [], None
        self.possible, self.unread_now = [each for each in self.possible if each.is_stated], None
        for hypothesis in standing:
            (self.allow if hypothesis.names.isdisjoint(own) else self.assume)(hypothesis)

    def drop(self, names: Collection[str]) -> None:
        """Those about names that no longer mean the same."""
        self.standing = [each for each in self.standing if each.names.isdisjoint(names)]
        self.possible = [each for each in self.possible if each.names.isdisjoint(names)]


def hypothesis_of(model: Model, text: str, line: int, is_stated: bool) -> Hypothesis | None:
    """None if it cannot be given."""
    trial = model.copy()
    try:
        assume(trial, [next(iter(readings(text, model.scope))).text])
    except ExactregError:
        return None
    statements = tuple(trial.given[len(model.given) :])
    return Hypothesis(
        statements, ", ".join(worded(each, trial.scope) for each in statements), line, is_stated
    )


def normality_of(model: Model, line: int) -> Hypothesis | None:
    """That the random symbols are normal, unless there are none or the model says so."""
    randoms = model.scope.randoms
    if not randoms or any(given.predicate == Predicate.NORMAL for given in model.given):
        return None
    statement = Statement(Predicate.NORMAL, tuple(model.scope.leaves[name] for name in randoms))
    return Hypothesis((statement,), f"normal({', '.join(randoms)})", line, True)
