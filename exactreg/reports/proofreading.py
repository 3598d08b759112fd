"""Proofread notes: the findings, then what was and was not checked, then the declarations that would help."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from exactreg.document import Block, Code, Document, Items, Json, MarkedLine, MarkedLines, Message, Paragraph
from exactreg.proofreading.steps import MOST_SUGGESTIONS, STATUSES, Proofreading, Status, Step
from exactreg.reports.phrases import count, listed
from exactreg.reports.proofs.counterexamples import counterexample, counterexample_data
from exactreg.reports.proofs.formulas import Formulas
from exactreg.reports.proofs.lettering import Lettering
from exactreg.reports.proofs.verdicts import EXACT

_MOST_LINES = 20
_TONES: dict[Status, Literal["good", "bad", "warning", "plain"]] = {
    "proved": "good",
    "wrong": "bad",
    "doubtful": "warning",
    "definition": "plain",
    "skipped": "plain",
}


def findings(results: Sequence[Proofreading], every_step: bool = False) -> Document:
    """Wrong steps come before doubtful ones. With `every_step`, the others get a line each."""
    found = [finding for result in results for finding in result.findings]
    blocks: list[Block] = [_finding(each) for each in sorted(found, key=lambda each: not _is_wrong(each))]
    for result in results:
        lines = [f"{part.file}:{part.line}: not read: {part.reason}" for part in result.unread]
        lines += [_line(step) for step in result if every_step and step.status not in ("wrong", "doubtful")]
        blocks += [Message(lines)] if lines else []
    for result in results:
        blocks += _summary(result, every_step)
    if wanted := _suggestions(results):
        blocks.append(Paragraph("These declarations would let most of the skipped steps be checked:"))
        blocks.append(Items([[Code(text), f" ({count(steps, 'step')})"] for text, steps in wanted]))
    blocks += [MarkedLines(f"The steps of {result.file}", _marked(result)) for result in results]
    return Document("", blocks, lambda: _data(results), EXACT)


def _is_wrong(finding: Sequence[Step]) -> bool:
    return any(step.status == "wrong" for step in finding)


def _line(step: Step) -> str:
    return f"{step.file}:{step.line}: {step.status}: {step.reason}"


def _finding(steps: Sequence[Step]) -> Message:
    first = next((step for step in steps if step.status == "wrong"), steps[0])
    relation = first.relation
    written = f"{relation.left} {relation.sign} {relation.right}"
    details: list[Block] = [
        Paragraph("Read as: ", Code(first.read)) if first.read else Paragraph("Written: ", Code(written))
    ]
    if first.verdict is not None and (example := first.counterexample):
        claim = first.verdict.parsed
        details += counterexample(claim, example, Formulas(claim, Lettering()))
    for step in steps:
        if step is not first:
            details.append(Paragraph(f"The same slip spoils the step on line {step.line}."))
    return Message([_line(first)], details)


def _summary(result: Proofreading, every_step: bool) -> Iterator[Block]:
    if not result.steps:
        yield Message([f"{result.file}: no displayed equation was found, so nothing was checked."])
        return
    counts = result.counts
    parts = [count(counts[s], s) if s == "definition" else f"{counts[s]:,} {s}" for s in STATUSES]
    guess = " No model was given, and this one fits the notes best." if result.model_guessed else ""
    details: list[Block] = [Paragraph("Model: ", Code(result.model), ".", guess)]
    if not every_step:
        for note, steps in _rests_on(result).items():
            details.append(Paragraph(f"Proved on {_lines(steps, result)}: {note}"))
        if skipped := [step for step in result if step.status == "skipped"]:
            details.append(Paragraph(f"Not checked: {_lines(skipped, result)}. --all gives the reasons."))
    yield Message([f"{result.file}: {count(len(result), 'step')}: {', '.join(parts)}."], details)


def _rests_on(result: Proofreading) -> dict[str, list[Step]]:
    """The proved steps under each reading or assumption that they need."""
    steps: dict[str, list[Step]] = {}
    for step in result:
        for note in step.notes if step.status == "proved" else ():
            steps.setdefault(note, []).append(step)
    return steps


def _place(step: Step, result: Proofreading) -> str:
    return str(step.line) if step.file == result.file else f"{os.path.basename(step.file)}:{step.line}"


def _lines(steps: Sequence[Step], result: Proofreading) -> str:
    places = list(dict.fromkeys(_place(step, result) for step in steps))
    if len(places) > _MOST_LINES:
        places[_MOST_LINES - 1 :] = [count(len(places) - _MOST_LINES + 1, "other")]
    return f"line{'s' * (len(places) > 1)} {''.join(map(str, listed(places)))}"


def _suggestions(results: Sequence[Proofreading]) -> list[tuple[str, int]]:
    wanted = sum((Counter(dict(result.suggestions)) for result in results), Counter[str]())
    return wanted.most_common(MOST_SUGGESTIONS)


def _marked(result: Proofreading) -> list[list[MarkedLine]]:
    """A group for each chain."""
    chains: list[list[MarkedLine]] = []
    last = None
    for step in result:
        relation = step.relation
        follows = relation.continues and relation.left == last
        if not follows:
            chains.append([])
        note = step.reason if step.notes or step.status not in ("proved", "definition") else ""
        left, right = "" if follows else relation.left, f"{relation.sign} {relation.right}"
        chains[-1].append(
            MarkedLine(_place(step, result), left, right, step.status, _TONES[step.status], note)
        )
        last = relation.right
    return chains


def _step_data(step: Step) -> dict[str, Json]:
    relation, example = step.relation, step.counterexample
    return {
        "file": step.file,
        "line": step.line,
        "nth": relation.nth,
        "status": step.status,
        "reason": step.reason,
        "left": relation.left,
        "sign": relation.sign,
        "right": relation.right,
        "read": step.read,
        "shares_slip": step.shares_slip,
        "declarations": step.declarations,
        "counterexample": example and counterexample_data(example),
    }


def _data(results: Sequence[Proofreading]) -> dict[str, Json]:
    return {
        "counts": {status: sum(result.counts[status] for result in results) for status in STATUSES},
        "files": [
            {"file": each.file, "model": each.model, "model_guessed": each.model_guessed} for each in results
        ],
        "steps": [_step_data(step) for result in results for step in result],
        "unread": [
            {"file": part.file, "line": part.line, "reason": part.reason}
            for result in results
            for part in result.unread
        ],
        "suggestions": [{"declaration": text, "steps": steps} for text, steps in _suggestions(results)],
    }
