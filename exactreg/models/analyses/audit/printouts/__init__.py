"""Reads what programs and journals print. Each figure stays text, to be judged by its own digits."""

import csv
import json
import re

from exactreg.errors import ExactregError
from exactreg.models.analyses.audit.printouts import frames, journal, markup
from exactreg.models.analyses.audit.printouts.printout import Printout, UnplacedError, chosen, without_repeats
from exactreg.models.analyses.audit.printouts.stata import read_stata
from exactreg.models.analyses.audit.printouts.summaries import read_summaries, read_vector

MAX_BYTES = 1_000_000
_LONGEST_LINE = 50_000
_COMMENT = re.compile(r"(?m)^ *(?:##|#>) ?")  # As knitr and reprex mark R's output.
_PANDAS_FOOT = re.compile(r"(?m)^(?:Name: .*, )?dtype: \w+$")


def read_printout(text: str, where: str, model: int | None = None) -> dict[str, object] | list[object]:
    """`where` names the text in a refusal."""
    try:
        if len(text) > MAX_BYTES:
            raise UnplacedError(f"it has more than {MAX_BYTES:,} characters")
        if re.match(r'\s*(\[(?!\d+\] )|{\s*["}])', text):
            chosen(1, model)
            return json.loads(
                text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=without_repeats
            )
        return _read(_PANDAS_FOOT.sub("", _COMMENT.sub("", text.replace("\r\n", "\n"))), model)
    except (ValueError, RecursionError, csv.Error) as error:
        raise ExactregError(f"Cannot read an answer from {where}: {error}.") from None


def _read(text: str, model: int | None) -> Printout:
    if text.lstrip().startswith("{smcl}"):
        raise UnplacedError("it is in Stata's SMCL. Convert it with `translate NAME.smcl NAME.log`")
    lines = text.replace("\xa0", " ").splitlines()
    if any(len(line) > _LONGEST_LINE for line in lines) and "<table" not in text:
        raise UnplacedError(
            f"it has a line of more than {_LONGEST_LINE:,} characters. Give it a row for each term"
        )
    if (cells := markup.marked_up_cells(text)) is not None:
        cells = [row for row in cells if any(row)]
        if titled := [i for i, row in enumerate(cells) if frames.is_titled(row)]:
            tables = [cells[start:end] for start, end in zip(titled, [*titled[1:], None])]
            return _joined(tables, model)
        return journal.read_journal(journal.cell_rows(cells), text, model)
    rows = journal.text_rows(lines)
    is_journal = journal.has_brackets_beneath(rows)
    found = [*read_stata(lines), *read_summaries([] if is_journal and _has_one_title(lines) else lines)]
    if found and is_journal:
        raise UnplacedError("it has both a program's summary and a journal's table. Keep one")
    if found := found or ([] if is_journal else read_vector(lines)):
        return found[chosen(len(found), model)]
    if is_journal and "\t" not in text:
        return journal.read_journal(rows, text, model)
    cells = markup.delimited_cells(text)
    if journal.has_brackets_beneath(parted := journal.cell_rows(cells)):
        return journal.read_journal(parted, text, model)
    is_spaced = any(row.label and row.figures and row.label[-1] not in ",;" for row in rows)
    if is_journal or (is_spaced and 2 * sum(len(row) > 1 for row in cells) < len(cells)):
        return journal.read_journal(rows, text, model)
    chosen(1, model)
    return frames.read_rows(cells)


def _joined(tables: list[list[list[str]]], model: int | None) -> Printout:
    """A table without coefficients holds the other columns of the one before it."""
    found: list[Printout] = []
    for table in tables:
        part = frames.read_rows([row for row in table if len(row) == len(table[0])])
        if found and "params" not in part:
            found[-1].update(part)
        else:
            found.append(part)
    return found[chosen(len(found), model)]


def _has_one_title(lines: list[str]) -> bool:
    """A journal's column may be headed "Estimate", but has no column of errors beside it."""
    return not any(re.search(r"(?i)(estimate|coef\.?) +std", line) for line in lines)
