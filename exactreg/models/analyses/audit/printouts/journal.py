"""A journal's table: a column for each model, with figures in brackets beneath or beside the coefficients."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from exactreg.models.analyses.audit.figures import OF_FIT, UNGRADED, key_of
from exactreg.models.analyses.audit.printouts.printout import (
    MISSING,
    NUMBER,
    Printout,
    UnplacedError,
    chosen,
    without_repeats,
)

_STARS = r"[*†‡∗+]*"
_FIGURE = re.compile(
    rf"(?:{NUMBER}(?:/\d+)?|{MISSING}){_STARS}|[(\[]<?{NUMBER}(?:/\d+)?{_STARS}[)\]]{_STARS}"
)
_ASIDE = re.compile(r"\((?:df\b[^()]*|uncent[er]+d|undefined)\)")
_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}(?:,\d{3})+(?!\d)")
_COUNT = re.compile(r"(?i)n|.*obs.*")
_PAST_LABELS = 10**6  # Where the first column of separated cells lies, clear of any label.
_KINDS = {
    "bse": r"(?:standard|std\.?) err|\bs\.?e\.?s?\b",
    "tvalues": r"\b[tz][- ]*(?:stat|value|ratio|score)",
    "pvalues": r"\bp[- ]*value",
}


class _Cell(NamedTuple):
    """`start` and `end` are its place across the page."""

    text: str
    start: int
    end: int

    @property
    def is_bracketed(self) -> bool:
        return self.text[0] in "(["


class Row(NamedTuple):
    label: str
    figures: list[_Cell]
    bracketed: list[_Cell]


def text_rows(lines: Iterable[str]) -> list[Row]:
    rows = []
    for line in lines:
        line = _ASIDE.sub(lambda aside: " " * len(aside[0]), line.expandtabs())
        # Stars may stand apart from their figure, and a bracket may touch it.
        line = re.sub(r"(?<=[\d)]) ([*∗]+)(?= |$)", r"\1 ", line)
        words = [_Cell(found[0], *found.span()) for found in re.finditer(r"\S+", line)]
        first = len(words)
        while first and (_FIGURE.fullmatch(words[first - 1].text) or words[first - 1].text == "aliased"):
            first -= 1
        cells = words[first:]
        if first and cells[1:] and _ends_a_name(words[first - 1], *cells[:2]):
            first += 1
        label = " ".join(word.text for word in words[:first])
        if label.endswith(("<", "=", "≤")):  # The legend of the stars.
            first = len(words)
        rows.append(_row(label, [word for word in words[first:] if word.text != "aliased"]))
    return rows


def _ends_a_name(before: _Cell, word: _Cell, after: _Cell) -> bool:
    """Whether a whole number belongs to the label, as in "Year 2000", and not to a model."""
    is_apart = after.start > word.end + 1 or not after.text.isdigit()
    return word.text.isdigit() and word.start == before.end + 1 and is_apart and not after.is_bracketed


def cell_rows(table: Iterable[Sequence[str]]) -> list[Row]:
    rows = []
    for label, *texts in table:
        cells = []
        for j, text in enumerate(texts, _PAST_LABELS):
            words = re.sub(r"\s+(?=[*∗])", "", _ASIDE.sub("", text)).replace("(", " (").split()
            cells += [_Cell(word, j, j + 1) for word in words if all(map(_FIGURE.fullmatch, words))]
        if _FIGURE.fullmatch(label) and label[0] in "([":
            label, cells = "", [_Cell(label, _PAST_LABELS, _PAST_LABELS + 1), *cells]
        rows.append(_row(_ASIDE.sub("", label).strip(), cells))
    return rows


def _row(label: str, cells: Sequence[_Cell]) -> Row:
    """A bracket beside a figure takes that figure's place."""
    figures: list[_Cell] = []
    bracketed = []
    for cell in cells:
        if cell.is_bracketed:
            bracketed.append(figures[-1]._replace(text=cell.text) if figures else cell)
        else:
            figures.append(cell)
    return Row(label, figures, bracketed)


def has_brackets_beneath(rows: Sequence[Row]) -> bool:
    return any(
        above.label and above.figures and below.bracketed and not below.figures and not below.label
        for above, below in pairwise(rows)
    )


def read_journal(rows: Sequence[Row], text: str, model: int | None) -> Printout:
    count = max([0, *(len(cells) for row in rows for cells in (row.figures, row.bracketed) if row.figures)])
    count = max([count, *(len(row.bracketed) for row in rows if not row.figures)])
    rows = _paired(rows)
    if not rows:
        raise UnplacedError("it has no table of coefficients in a known form")
    if any(len(row.bracketed) > len(row.figures) for row in rows):
        raise UnplacedError("it has more figures in brackets than coefficients")
    paired = [i for i, row in enumerate(rows) if row.bracketed]
    if count > 1 and not paired and model is None:
        raise UnplacedError(
            f"its {count} columns have no known titles, so they could be models, or errors and tests. "
            "Title them estimate, se, t and p, or choose the coefficients with model=N or --model N"
        )
    without_repeats((rows[i].label, i) for i in paired)
    place, extents = chosen(count, model), _extents(rows, count)
    has_points = any("." in cell.text for row in rows for cell in row.figures)

    def own(cells: Sequence[_Cell]) -> str:
        figure = _in_column(cells, place, count, extents).replace("∗", "*").rstrip("+")
        return _THOUSANDS.sub(lambda found: found[0].replace(",", ""), figure) if has_points else figure

    found, params, in_foot = Printout("the table"), [], False
    beneath: dict[str, str] = {}
    for i, (label, figures, bracketed) in enumerate(rows):
        is_outside = bool(paired) and not paired[0] <= i <= paired[-1]
        key = key_of(label, [*OF_FIT, UNGRADED]) if is_outside or not paired else None
        in_foot |= key is not None and i > max(paired, default=0)
        if not (figure := own(figures)):
            if own(bracketed):
                raise UnplacedError(f"the row {label!r} has a figure in brackets, but no coefficient")
        elif key in OF_FIT and key not in found:
            found[key] = figure
        elif key and _COUNT.fullmatch(label) and figure.isdigit():
            found.nobs = int(figure[:20])
        elif in_foot and not bracketed:
            found.ungraded.append(label)
        elif is_outside:
            found.doubtful[label] = figure
        else:
            params.append((label, figure))
            beneath |= {label: figure} if (figure := own(bracketed)) else {}
    found["params"] = without_repeats(params)
    kind, found.covariance = _explained(text)
    if beneath and kind:
        found[kind] = beneath
    else:
        found.in_brackets = beneath
    return found


def _paired(rows: Sequence[Row]) -> list[Row]:
    """The rows that have a label and figures, each with the brackets from the line beneath."""
    paired: list[Row] = []
    above = None
    for row in rows:
        if row.figures and row.label:
            paired.append(row)
        elif row.figures:
            if paired and any("." in cell.text for cell in row.figures):
                raise UnplacedError(f"the figure {row.figures[0].text} has no label and no brackets")
        elif not row.bracketed:
            above = None if row.label else above
            continue
        elif all(re.fullmatch(r"\(\d\d?\)", cell.text) for cell in row.bracketed) and not above:
            pass  # The numbers of the models.
        elif not above or above.bracketed:
            raise UnplacedError(f"{row.bracketed[0].text} does not stand directly beneath a coefficient")
        else:  # A long label runs on beside the brackets.
            paired[-1] = above = Row(f"{above.label} {row.label}".strip(), above.figures, row.bracketed)
            continue
        above = row if row.figures and row.label else None
    return paired


def _extents(rows: Sequence[Row], count: int) -> list[tuple[int, int]]:
    """Where each column lies, by the rows that all the models fill. Nothing if they do not line up."""
    full = [cells for row in rows for cells in (row.figures, row.bracketed) if len(cells) == count]
    extents = [
        (min(cell.start for cell in column), max(cell.end for cell in column)) for column in zip(*full)
    ]
    pairs = (pair for row in rows if len(row.bracketed) == count for pair in zip(row.figures, row.bracketed))
    is_beneath = all(upper.start < lower.end and lower.start < upper.end for upper, lower in pairs)
    is_clear = all(cell.start > len(row.label) for row in rows for cell in row.bracketed)
    return (
        extents
        if is_beneath and is_clear and all(left[1] <= right[0] for left, right in pairwise(extents))
        else []
    )


def _in_column(cells: Sequence[_Cell], place: int, count: int, extents: Sequence[tuple[int, int]]) -> str:
    if len(cells) == count:
        return cells[place].text
    for cell in cells:
        columns = [j for j, (start, end) in enumerate(extents) if cell.start < end and start < cell.end]
        if len(columns) != 1:
            raise UnplacedError(f"the columns are not aligned, so {cell.text} could belong to several models")
        if columns == [place]:
            return cell.text
    return ""


def _explained(text: str) -> tuple[str | None, str | None]:
    """What the note says that the brackets hold, and the kind of errors. None where it is not plain."""
    words = " ".join(re.sub(r"\\[a-z]+|[${}\\&]|<[^<>]*>", " ", text).lower().split())
    words = re.sub(r"\b(std|err|s\.e)\.", r"\1", words)
    clauses = [clause for clause in re.split(r"[.;] ", words) if re.search(r"parenthes|bracket", clause)]
    kinds = set()
    for clause in clauses:
        subject = re.split(r"based on|computed|calculated", clause)[0]
        kinds |= {kind for kind, pattern in _KINDS.items() if re.search(pattern, subject)}
    note = " ".join(clauses)
    if named := re.search(r"\bhc\d|newey-west", note):
        covariance: str | None = named[0].upper() if named[0][0] == "h" else "Newey-West"
    else:
        covariance = "robust" if re.search("robust|cluster", note) else None
    return (kinds.pop() if len(kinds) == 1 else None), "nonrobust" if "(classical)" in note else covariance
