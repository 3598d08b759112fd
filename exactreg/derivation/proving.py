"""Proves the steps of a written derivation, and refuses it at the first that does not hold."""

from collections.abc import Sequence
from contextlib import suppress

from exactreg.derivation.checking import StepError
from exactreg.derivation.reading import Passage
from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.certificates import budget_of
from exactreg.proof.evidence.evaluation import extent
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.evidence.values import Instance, UndefinedError
from exactreg.proof.kernel.checker import Checked
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.declarations import within
from exactreg.proof.language.sections import ClaimEntry
from exactreg.proof.verification import decide, extends, lemmas_for, proved_verdict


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
        for earlier, checked in self._proved:
            if earlier.goals == claim.goals and extends(claim, earlier):
                return checked
        lemmas = lemmas_for(claim, [earlier for earlier, _ in self._proved])
        budget, verdict = budget_of(self._timeout), None
        with suppress(ExactregError):  # Any trouble is met again below, and explained there.
            if instances := self._agreeing(entry, budget):
                verdict = proved_verdict(claim, entry.hints, lemmas, instances, budget)
        with within(f"Line {entry.line}"):
            verdict = (
                decide(claim, entry.hints, budget_of(self._timeout), lemmas) if verdict is None else verdict
            )
        if verdict.checked is None:
            raise StepError(entry.line, verdict)
        self._proved.append((claim, verdict.checked))
        return verdict.checked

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
