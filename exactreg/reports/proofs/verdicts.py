"""Verdicts as documents: one in full, or many at a line each."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Literal, cast, get_args

from exactreg.document import Block, Code, Document, Heading, Inline, Json, Paragraph, Table
from exactreg.document.figures import Style
from exactreg.errors import require_choice
from exactreg.proof.verdict import Status, Verdict, Verdicts
from exactreg.reports.phrases import count
from exactreg.reports.proofs.certificates import argument, opening, provisos
from exactreg.reports.proofs.counterexamples import counterexample, counterexample_data
from exactreg.reports.proofs.formulas import Formulas
from exactreg.reports.proofs.lettering import Lettering

EXACT = Style(fractions=True)


def verdict(
    result: Verdict,
    transpose: Literal["prime", "T"] = "prime",
    bold: bool = False,
    renamed: Mapping[str, str] | None = None,
    full: bool = False,
) -> Document:
    require_choice("transpose", transpose, ("prime", "T"))
    claim = result.checked.claim if result.checked else result.parsed  # As the checker read it.
    lettering = Lettering(transpose, bold, renamed)
    formulas = Formulas(claim, lettering)
    title, blocks = opening(result.status.capitalize(), claim, result.checked, formulas)
    if result.name:
        blocks.insert(0, Paragraph(result.name, "."))
    if result.checked:
        blocks += argument(result.checked, formulas, full)
    elif example := result.counterexample:
        blocks += counterexample(claim, example, formulas)
    else:
        blocks.append(Paragraph(result.reason))
    return Document(*lettering.applied(title, blocks), lambda: _data(result), EXACT)


def overview(results: Verdicts) -> Document:
    rows = [[result.status, _summary(result)] for result in results]
    blocks = [Table((), rows, "ll"), Paragraph(_total(results)), *_bad_lines(results)]
    return Document("", blocks, lambda: _overview_data(results), EXACT)


def in_full(
    results: Verdicts,
    transpose: Literal["prime", "T"],
    bold: bool,
    renamed: Mapping[str, str] | None,
    full: bool,
) -> Document:
    blocks = _bad_lines(results)
    for result in results:
        document = verdict(result, transpose, bold, renamed, full)
        blocks += [Heading(document.title), *document.blocks]
    return Document(_total(results)[:-1], blocks, lambda: _overview_data(results), EXACT)


def _summary(result: Verdict) -> Inline:
    checked = result.checked
    conditions = provisos(checked, Formulas(checked.claim, Lettering())) if checked else ()
    reason: Inline = [". ", result.reason] if result.status == "unknown" else ""
    typed, read = (re.sub(r"[\s*]", "", text) for text in (result.claim, result.understood))
    reading: Inline = [", read as ", Code(result.understood)] if typed != read else ""
    return [f"{result.name}: " if result.name else "", Code(result.claim), reading, conditions, reason]


def _bad_lines(results: Verdicts) -> list[Block]:
    """Each error without its indented excerpt, whose mark would not line up in running text."""
    return [
        Paragraph(" ".join(line for line in message.splitlines() if not line.startswith(" ")))
        for message in results.bad_lines
    ]


def _total(results: Verdicts) -> str:
    statuses = Counter(result.status for result in results)
    counts = [f"{statuses[status]} {status}" for status in get_args(Status) if statuses[status]]
    left_out = f"; {count(len(results.bad_lines), 'bad line')} left out" if results.bad_lines else ""
    return f"{count(len(results), 'claim')}{': ' * bool(counts)}{', '.join(counts)}{left_out}."


def _data(result: Verdict) -> dict[str, Json]:
    example = result.counterexample
    return {
        "name": result.name,
        "claim": result.claim,
        "understood": result.understood,
        "declarations": cast(Json, result.parsed.declarations()),
        "status": result.status,
        "reason": result.reason,
        "provisos": result.provisos,
        "hypotheses": result.hypotheses,
        "certificate": result.certificate,
        "counterexample": example and counterexample_data(example),
    }


def _overview_data(results: Verdicts) -> dict[str, Json]:
    verdicts = [_data(result) for result in results]
    return {"status": results.status, "verdicts": verdicts, "bad_lines": list(results.bad_lines)}
