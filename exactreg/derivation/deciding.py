"""Decides the many small steps of a derivation, each by the quickest route to an accepted certificate."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from exactreg.derivation.checking import IN_PROSE, StepError
from exactreg.derivation.parts import Mark, Theorem
from exactreg.derivation.reading import Passage
from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget, budget_of
from exactreg.proof.conclusions import Checked
from exactreg.proof.evidence.evaluation import extent
from exactreg.proof.evidence.profiles import Profiles
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.evidence.values import Instance, UndefinedError
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.declarations import within
from exactreg.proof.language.sections import ClaimEntry
from exactreg.proof.search.prover import algebra_certificate, is_equation_in_sums
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import Index, Op, Predicate, Statement, Term
from exactreg.proof.verdict import Verdict
from exactreg.proof.verification import checked_verdict, decide, extends, lemmas_for, proved_verdict


class _Shared(NamedTuple):
    """What serves every step with the same declarations as the claim."""

    claim: Claim
    instances: list[Instance]
    certificates: dict[frozenset[Statement], dict[str, Any] | None]  # By what a step needs to have a value.


class Steps:
    """Decides steps in turn. Earlier ones serve as hints."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._proved: list[tuple[Claim, Checked]] = []
        self._shared: dict[frozenset[Index], _Shared] = {}  # By the free indices.

    def proofs(self, passages: Sequence[Passage]) -> list[list[Checked]]:
        """For each passage, what the checker accepted. A theorem waits for the steps of its proof."""
        proofs: list[list[Checked]] = []
        waiting = None
        for passage in [*passages, None]:
            part = passage.part if passage else Mark(is_end=True)
            if waiting is not None and (
                isinstance(part, Theorem) or (isinstance(part, Mark) and part.is_end)
            ):
                proofs[waiting] = [
                    proof for each in passages[waiting].checks for proof in self._concluded(each)
                ]
                waiting = None
            if isinstance(part, Theorem):
                waiting = len(proofs)
                proofs.append([])
            elif passage:
                proofs.append([self.accepted(entry) for entry in passage.checks])
        return proofs

    def _concluded(self, entry: ClaimEntry) -> list[Checked]:
        """The proofs of a theorem's statement. If it joins the two ends of a chain, they are the chain's."""
        match entry.claim.goals:
            case [Statement(Predicate.EQUAL, (Term(op=Op.NAME, value=name), value))]:
                if entry.claim.let.get(name) == value:
                    return []  # It only displays a definition.
        return self._path(entry.claim) or [self.accepted(self._widened(entry))]

    def _path(self, claim: Claim) -> list[Checked]:
        """Accepted equations and inequalities that lead from one side to the other, assuming no more."""
        (predicate, sides), *others = claim.goals
        if others or predicate not in (Predicate.EQUAL, Predicate.AT_LEAST):
            return []
        links: dict[Term, list[tuple[Term, Checked]]] = {}
        meanings = dict(claim.let)
        for step, checked in self._proved:
            (sign, ends), *more = step.goals
            agrees = all(meanings.get(name, term) == term for name, term in step.let.items())
            if (
                agrees
                and not more
                and sign in (Predicate.EQUAL, predicate)
                and extends(replace(claim, let=step.let), step)
            ):
                meanings |= step.let
                for start, end in (ends, ends[::-1]) if sign == Predicate.EQUAL else [ends]:
                    links.setdefault(start, []).append((end, checked))
        paths: dict[Term, list[Checked]] = {sides[0]: []}
        reached = [sides[0]]
        for start in reached:
            for end, checked in links.get(start, ()):
                if end not in paths:
                    paths[end] = [*paths[start], checked]
                    reached.append(end)
        return paths.get(sides[1], [])

    def _widened(self, entry: ClaimEntry) -> ClaimEntry:
        """With the abbreviations that the proof brought in, but none of its symbols or assumptions."""
        claim = entry.claim
        for later, _ in self._proved:
            if later.symbols == claim.symbols and later.given == claim.given:
                with suppress(ExactregError):
                    claim = claim.with_let({n: spell(t) for n, t in later.let.items() if n not in claim.let})
        return entry._replace(claim=claim)

    def accepted(self, entry: ClaimEntry) -> Checked:
        claim = entry.claim
        for earlier, checked in self._proved:
            if earlier.goals == claim.goals and extends(claim, earlier):
                return checked
        lemmas = lemmas_for(claim, [earlier for earlier, _ in self._proved])
        budget, verdict = budget_of(self._timeout), None
        with suppress(ExactregError):  # Any trouble is met again below, and explained there.
            shared = self._shared_by(claim, budget)
            if instances := _agreeing(entry, shared.instances, budget):
                verdict = _by_algebra(claim, shared, instances, budget) or proved_verdict(
                    claim, entry.hints, lemmas, instances, budget, terse=True
                )
        if verdict is None:
            with within(f"Line {entry.line}"):
                verdict = decide(claim, entry.hints, budget_of(self._timeout), lemmas)
        if verdict.checked is None:
            raise StepError(entry.line, verdict, entry.title == IN_PROSE)
        self._proved.append((claim, verdict.checked))
        return verdict.checked

    def _shared_by(self, claim: Claim, budget: Budget) -> _Shared:
        shared = self._shared.get(claim.namespace.fixed)
        if shared and shared.instances and _assumes_the_same(claim, shared.claim):
            if claim.let == shared.claim.let:
                return shared
            scope = Profiles(claim)  # More abbreviations need no new numbers.
            instances = [Instance(scope, i.dims, i.values, budget, i.positions) for i in shared.instances]
        else:
            instances = examine(claim, budget, briefly=True).instances
        shared = self._shared[claim.namespace.fixed] = _Shared(claim, instances, {})
        return shared


def _assumes_the_same(claim: Claim, earlier: Claim) -> bool:
    added = (claim.dims, claim.symbols, claim.given) != (earlier.dims, earlier.symbols, earlier.given)
    return extends(claim, earlier) and not added


def _agreeing(entry: ClaimEntry, instances: Sequence[Instance], budget: Budget) -> list[Instance]:
    """The instances at which the step is defined, or none if it fails at any."""
    agreeing = []
    for shared in instances:
        instance = shared.under(budget)
        with suppress(UndefinedError):
            if all(extent(size, shared.dims) > 0 for size in entry.claim.sizes):
                if not all(map(instance.holds, (*entry.claim.goals, *entry.hints))):
                    return []
                agreeing.append(instance)
    return agreeing


def _by_algebra(claim: Claim, shared: _Shared, instances: list[Instance], budget: Budget) -> Verdict | None:
    """Most equations in sums only need multiplying out. Then only the checker works them, with no search."""
    if not is_equation_in_sums(claim):
        return None
    share = Budget(budget.remaining / 2)
    with suppress(ExactregError):
        if (needs := frozenset(claim.requirements)) not in shared.certificates:
            shared.certificates[needs] = algebra_certificate(claim, instances, share)
        if earlier := shared.certificates[needs]:
            (goal,), (*signs, last) = claim.goals, earlier["steps"]
            steps = [*signs, {**last, "statement": spell(goal)}]
            return checked_verdict(claim, {**earlier, "claim": spell(goal), "steps": steps}, instances, share)
    return None
