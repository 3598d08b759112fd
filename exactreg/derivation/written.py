"""From a derivation in the language of claims, as text or as a list of steps, to its proved parts."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from exactreg.derivation import catalogue
from exactreg.derivation.arranging import arranged
from exactreg.derivation.blocks import Block
from exactreg.derivation.checking import StepError
from exactreg.derivation.parts import Derivation, Part
from exactreg.derivation.reading import Passage, Reader
from exactreg.errors import ExactregError, checks_flags, suggestion
from exactreg.proof.budget import Budget, budget_of
from exactreg.proof.conclusions import Checked
from exactreg.proof.evidence.evaluation import extent
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.evidence.values import Instance, UndefinedError
from exactreg.proof.language.claim import Claim, declare
from exactreg.proof.language.declarations import SymbolSpecs, Texts, listed, mapped, within
from exactreg.proof.language.limits import MAX_DIMS, MAX_FILE_BYTES, MAX_GIVENS, MAX_LETS, MAX_SYMBOLS
from exactreg.proof.language.sections import ClaimEntry, Declarations
from exactreg.proof.language.terms import Index
from exactreg.proof.verification import decide, extends, lemmas_for, proved_verdict
from exactreg.textfiles import read_text

if TYPE_CHECKING:
    from exactreg.models.core.linear import LinearPredictor


@checks_flags
def declared(
    dims: Texts | None = None,
    symbols: SymbolSpecs | None = None,
    let: Mapping[str, str] | None = None,
    given: Texts | None = None,
    hints: Texts | None = None,
    standard: bool = False,
    model: str | None = None,
) -> tuple[Reader, list[Block]]:
    declarations = Declarations(
        standard=standard,
        dims=listed(dims, "dims", MAX_DIMS) or None,
        symbols=mapped(symbols, "symbols", MAX_SYMBOLS),
        let=mapped(let, "let", MAX_LETS),
        given=listed(given, "given", MAX_GIVENS),
    )
    if model is not None:
        declarations.model = declare("1 = 1", standard=standard or None, model=model).model
    return Reader(declarations), [Block("hint", 1, hint) for hint in listed(hints, "hints", MAX_GIVENS)]


def text_of(source: object) -> str:
    if not isinstance(source, str | os.PathLike):
        raise ExactregError(f"Give a topic, a path, a text or a list of steps, not {type(source).__name__}.")
    if isinstance(source, str):
        if "\n" in source:
            return source
        if source != "-" and not os.path.isfile(os.path.expanduser(source)) and not Path(source).suffix:
            raise ExactregError(
                f"{source[:80]!r} is no topic or file. {suggestion(source, catalogue.titles())}"
            )
    return read_text(source, MAX_FILE_BYTES)


def proved(
    reader: Reader, blocks: Iterable[Block], fit: LinearPredictor | None, timeout: float
) -> Derivation:
    sections = reader.sections(blocks)
    proofs = [_Steps(timeout).proofs(passages) for passages in sections]
    parts: list[Part] = [part for each in zip(sections, proofs) for part in arranged(*each)]
    if fit is not None:
        from exactreg.derivation.worked import worked_example

        parts += worked_example(zip(chain(*sections), chain(*proofs)), parts, fit)
    return Derivation(reader.title or "Derivation", parts)


class _Steps:
    """Decides steps in turn. Earlier ones serve as hints, and those of one scope share their instances."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._proved: list[tuple[Claim, Checked]] = []
        self._sampled: dict[frozenset[Index], tuple[Claim, list[Instance]]] = {}  # By the free indices.

    def proofs(self, passages: Sequence[Passage]) -> list[list[Checked]]:
        """For each passage, what the checker accepted."""
        return [[self.accepted(entry) for entry in passage.checks] for passage in passages]

    def accepted(self, entry: ClaimEntry) -> Checked:
        claim = entry.claim
        for earlier, checked in self._proved:
            if earlier.goals == claim.goals and extends(claim, earlier):
                return checked
        lemmas = lemmas_for(claim, [earlier for earlier, _ in self._proved])
        budget, verdict = budget_of(self._timeout), None
        with suppress(ExactregError):  # Any trouble is met again below, and explained there.
            if instances := self._agreeing(entry, budget):
                verdict = proved_verdict(claim, entry.hints, lemmas, instances, budget, terse=True)
        if verdict is None:
            with within(f"Line {entry.line}"):
                verdict = decide(claim, entry.hints, budget_of(self._timeout), lemmas)
        if verdict.checked is None:
            raise StepError(entry.line, verdict)
        self._proved.append((claim, verdict.checked))
        return verdict.checked

    def _agreeing(self, entry: ClaimEntry, budget: Budget) -> list[Instance]:
        """The shared instances at which the step is defined, or none if it fails at any."""
        claim, fixed = entry.claim, entry.claim.namespace.fixed
        sampled, instances = self._sampled.get(fixed, (claim, []))
        if not (instances and extends(sampled, claim) and extends(claim, sampled)):
            instances = examine(claim, budget).instances
            self._sampled[fixed] = claim, instances
        agreeing = []
        for shared in instances:
            instance = shared.under(budget)
            with suppress(UndefinedError):
                if all(extent(size, shared.dims) > 0 for size in claim.sizes):
                    if not all(map(instance.holds, (*claim.goals, *entry.hints))):
                        return []
                    agreeing.append(instance)
        return agreeing
