"""The sheet and the key of an exercise that is made from a derivation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

from exactreg.derivation.parts import Chain, Declared, Line, Mathematics, Part, Section
from exactreg.document import Block, Document, Emphasis, Fenced, Heading, Json, Name, Paragraph, Printable
from exactreg.errors import whole_number
from exactreg.exercises.options import MAX_MARKS
from exactreg.exercises.proofs import Gap, Planted, Step, Tasks
from exactreg.proof.language.claim import Claim
from exactreg.reports.phrases import count
from exactreg.reports.proofs.counterexamples import counterexample, counterexample_data
from exactreg.reports.proofs.formulas import Formulas

_GAP_MARKS, _SLIP_MARKS = 2, 3


@dataclass(frozen=True, repr=False)
class ProofExercise(Printable):
    """A derivation with gaps or slips. It prints as its question sheet.

    `page` and `formulas` print parts and claims as the derivation itself does.
    """

    _source: Document
    _tasks: Tasks
    _marks: bool | int
    _page: Callable[[Sequence[Part | Block]], Sequence[Block]]
    _formulas: Callable[[Claim], Formulas]

    def __post_init__(self) -> None:
        if not isinstance(self._marks, bool):
            whole_number("marks", self._marks, 1, MAX_MARKS)

    def _document(self) -> Document:
        return self.question

    @property
    def question(self) -> Document:
        """The sheet, which holds no answer in any format."""
        parts, gaps, slips = list(self._tasks.parts), self._tasks.gaps, self._tasks.slips
        for number, task in enumerate(list[Gap | Planted]([*gaps, *slips]), 1):
            place, row = task.step.place, task.step.row
            chain = cast(Chain, parts[place])
            lines = list(chain.lines)
            lines[row] = _blanked(lines[row], task, number) if isinstance(task, Gap) else task.line
            parts[place] = replace(chain, lines=lines)
        blocks = [*self._instructions(), *self._page(parts)]
        return Document(["Exercise: ", self._source.title], blocks, None, self._source.style)

    @property
    def solution(self) -> Document:
        """Each answer, with a counterexample to each slip, and then the whole derivation."""
        parts, gaps, slips = self._tasks
        answers: list[Part | Block] = []
        for number, gap in enumerate(gaps, 1):
            answers += [
                Heading(f"Gap {number}{self._worth(_GAP_MARKS)}", 2),
                Paragraph(f"It is the {'reason' if gap.is_reason else 'right side'} of this step."),
                *_shown(gap.step, gap.step.line),
            ]
        if gaps:
            answers.append(Paragraph("An answer in another form is as good, if it makes the same step."))
        for number, slip in enumerate(slips, 1):
            name = f"Slip {number}" if slips[1:] else "The slip"
            answers += [Heading(name + self._worth(_SLIP_MARKS), 2), *self._exposed(slip)]
        blocks = self._page([Section("Answers"), *answers, Section("The whole derivation"), *parts])
        return Document(["Key: ", self._source.title], blocks, self._answers, self._source.style)

    def _worth(self, usual: int, each: bool = False) -> str:
        marks = usual if self._marks is True else self._marks
        return f" [{count(marks, 'mark')}{' each' * each}]" if marks else ""

    def _instructions(self) -> Iterator[Block]:
        gaps, slips = len(self._tasks.gaps), len(self._tasks.slips)
        if gaps:
            which = f"the {gaps} gaps" if gaps > 1 else "the gap"
            kinds = {"a reason" if gap.is_reason else "an expression" for gap in self._tasks.gaps}
            needs = f"{'Each' if gaps > 1 else 'It'} needs {' or '.join(sorted(kinds, reverse=True))}."
            worth = self._worth(_GAP_MARKS, gaps > 1)
            yield Paragraph(Emphasis(f"Fill in {which} in the steps below. {needs}{worth}"))
        if slips:
            task = (
                "One line of the steps below has a slip. Find it"
                if slips == 1
                else f"{slips} lines of the steps below have a slip. Find each"
            )
            yield Paragraph(
                Emphasis(
                    f"{task}, say why it does not follow, and correct it. A slip spoils only its own line: "
                    f"the rest goes on from the right one.{self._worth(_SLIP_MARKS, slips > 1)}"
                )
            )

    def _exposed(self, slip: Planted) -> Iterator[Part | Block]:
        yield Paragraph("The sheet has")
        yield from _shown(slip.step, replace(slip.line, reason=()))
        yield Paragraph(slip.description, " The step should read")
        yield from _shown(slip.step, slip.step.line)
        yield Paragraph("An exact counterexample shows that the sheet's line is false.")
        yield from counterexample(slip.claim, slip.example, self._formulas(slip.claim))

    def _answers(self) -> dict[str, Json]:
        return {
            "gaps": [
                {"step": step.claim.understood, "hidden": "reason" if is_reason else "expression"}
                for step, is_reason in self._tasks.gaps
            ],
            "slips": [
                {
                    "step": slip.step.claim.understood,
                    "wrong": slip.claim.understood,
                    "slip": slip.description,
                    "declarations": cast(Json, slip.claim.declarations()),
                    "counterexample": counterexample_data(slip.example),
                }
                for slip in self._tasks.slips
            ],
            "text": str(self.solution),
        }


def _blanked(line: Line, gap: Gap, number: int) -> Line:
    if gap.is_reason:
        return replace(line, reason=[f"[gap {number}: the reason]"])
    return replace(line, expression=cast(Mathematics, Fenced(Name(f"gap {number}"), "[]")))


def _shown(step: Step, line: Line) -> list[Part]:
    """One step by itself. Its number stays with the whole derivation."""
    return [Declared(step.scope), Chain(step.previous, [replace(line, label="")])]
