"""Proves the steps of a written derivation, and refuses it at the first that does not hold."""

from collections.abc import Sequence
from contextlib import suppress

from exactreg.derivation.checking import StepError
from exactreg.derivation.reading import Passage
from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.certificates import budget_of
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.evidence.values import Instance, UndefinedError, extent
from exactreg.proof.kernel.checker import Checked
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.declarations import within
from exactreg.proof.language.sections import ClaimEntry
from exactreg.proof.verification import MOST_LEMMAS, decide, extends, proved_verdict


def proofs_of(passages: Sequence[Passage], timeout: float) -> list[list[Checked]]:
    """For each passage, what the checker accepted."""
    steps = _Steps(timeout)
    return [[steps.accepted(entry) for entry in passage.checks] for passage in passages]


class _Steps:
    """Decides steps in turn. Earlier ones serve as hints, and those of one scope share their instances."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._proved: list[tuple[Claim, Checked]] = []
        self._sampled: Claim | None = None
        self._instances: list[Instance] = []

    def accepted(self, entry: ClaimEntry) -> Checked:
        claim = entry.claim
        standing = [(earlier, checked) for earlier, checked in self._proved if extends(claim, earlier)]
        if repeated := next((checked for earlier, checked in standing if earlier.goals == claim.goals), None):
            return repeated
        lemmas = [goal for earlier, _ in standing[-MOST_LEMMAS:] for goal in earlier.goals]
        budget, verdict = budget_of(self._timeout), None
        with suppress(ExactregError):  # Any trouble is met again below, and explained there.
            if instances := self._agreeing(entry, budget):
                verdict = proved_verdict(claim, entry.hints, lemmas, instances, budget)
        with within(f"Line {entry.line}"):
            verdict = (
                decide(claim, entry.hints, budget_of(self._timeout), lemmas) if verdict is None else verdict
            )
        if verdict._checked is None:
            raise StepError(entry.line, verdict)
        self._proved.append((claim, verdict._checked))
        return verdict._checked

    def _agreeing(self, entry: ClaimEntry, budget: Budget) -> list[Instance]:
        """The shared instances at which the step is defined, or none if it fails at any."""
        claim, sampled = entry.claim, self._sampled
        if not (sampled and extends(sampled, claim) and extends(claim, sampled) and self._instances):
            self._sampled, self._instances = claim, examine(claim, budget).instances
        agreeing = []
        for shared in self._instances:
            instance = shared.under(budget)
            with suppress(UndefinedError):
                if all(extent(size, shared.dims) > 0 for size in claim.sizes):
                    if not all(map(instance.holds, (*claim.goals, *entry.hints))):
                        return []
                    agreeing.append(instance)
        return agreeing
