"""Finding rows of totals, means and other summaries, which must never be fitted as observations."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from exactreg.caching import cached_property
from exactreg.data.files.grid import FieldGrid
from exactreg.data.text.notation import DEFAULT_MISSING, NumberNotation, plain_spellings
from exactreg.errors import ExactregError

_TOTAL = re.compile(r"(?:grand |sub[- ]?)?totals?:?", re.I)
_ANYWHERE = re.compile(
    rf"{_TOTAL.pattern}|(?:mean|average|median|sum|variance"
    r"|st(?:d|andard)?[ .]*(?:dev|deviation|error)\.?):?",
    re.I,
)
_INITIALS = np.isin(np.arange(256), list(b"agmstvAGMSTV"))  # First letters of _ANYWHERE.
_GROUP_TOTAL = re.compile(r".* (?:sub)?total", re.I)
_SUMMARY = re.compile(
    r"(?:.* )?totals?:?|(?:total[es]?|totaal|sum|summe|suma|somme|gesamt|insgesamt"
    r"|overall|mean|average|avg|median)(?:\W.*)?",
    re.I,
)
# These two are matched by a label's letters and digits alone.
_STATISTIC = re.compile(
    r"(?:sample|pop|population|column|grand|group|arithmetic|geometric|weighted|trimmed)?"
    r"(?:sums?|means?|averages?|medians?|variances?|minimum|maximum|skew(?:ness)?|kurt(?:osis)?|iqr"
    r"|(?:st|std|stand|standard)(?:d|dev|deviations?|err|errors?)(?:[sp]|(?:of)?(?:the)?mean)?|var[sp]"
    r"|(?:1st|3rd|first|third|lower|upper)qu(?:artile)?|\d+(?:th)?percentile|coef\w*var\w*|sumofsquares"
    r"|nobs|validn|samplesize|(?:numberof)?observations|nullcount|mittelwert|durchschnitt|standardabweichung"
    r"|varianz|moyenne|m[ée]diane|[ée]carttype|promedio|mediana|varianza|desviaci[óo]n\w*|gemiddelde)"
)
# Each could also be a name or a code: Max, South Dakota, the first quarter.
_STATISTIC_OR_NAME = re.compile(
    r"[mns]|sd|se|sem|var|min|max|med|cv|mad|count|range|mode|all|obs|q[13]|(?:25|50|75)%|m[ée]dia|anzahl|[σμ∑]"
)
LAST_ROWS = 20
# A summary may have this many other rows below it, such as notes.
_MOST_ROWS_BELOW = 2

# The reason for each line.
SummaryLines = dict[int, str]


@dataclass(frozen=True)
class Row:
    """One of the last rows of a file."""

    line: int
    cells: list[str]

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""

    @cached_property
    def label_position(self) -> int:
        """The position of the first cell with a word, or 0 if there is none."""
        return next((j for j, cell in enumerate(self.cells) if _is_word(cell) or cell.endswith("%")), 0)

    @property
    def label(self) -> str:
        return self.cell(self.label_position)

    @cached_property
    def _key(self) -> str:
        """The label without its case, its punctuation and any remark in brackets."""
        return re.sub(r"\(.*\)|[\s.:_-]", "", self.label[:80]).casefold()

    @cached_property
    def names_statistic(self) -> bool:
        return bool(_SUMMARY.fullmatch(self.label) or _STATISTIC.fullmatch(self._key))

    @cached_property
    def may_name_statistic(self) -> bool:
        return self.names_statistic or bool(_STATISTIC_OR_NAME.fullmatch(self._key))

    @property
    def label_leads(self) -> bool:
        return not any(self.cells[: self.label_position])


def _is_word(cell: str) -> bool:
    return cell not in DEFAULT_MISSING and any(map(str.isalpha, cell)) and not plain_spellings(cell)


def totals_refusal(found: SummaryLines, notation: NumberNotation) -> ExactregError:
    line, *others = sorted(found)
    listed = ", ".join(map(str, others[:LAST_ROWS])) + (", ..." if others[LAST_ROWS:] else "")
    also = f" So {'do lines' if others[1:] else 'does line'} {listed}." if others else ""
    them = "them" if others else "it"
    return ExactregError(
        f"Line {line} looks like a row of totals or another summary: {found[line]}.{also} Leave {them} out "
        f"with {notation.option('totals', 'drop')}, or fit {them} as data with 'keep'."
    )


def labelled_totals(chunks: Callable[[], Iterable[FieldGrid]]) -> SummaryLines:
    """The rows that call themselves summaries. `chunks` goes through the file each time that it is called."""
    labels: dict[int, str] = {}
    last: list[Row] = []
    for grid in chunks():
        labels |= labelled_anywhere(grid)
        last = last_rows(grid, last)
    found = {line: label for line, label in labels.items() if _TOTAL.fullmatch(label)}
    # The lines of each other label, by its column, its text and whether it begins its row.
    lines: dict[tuple[int, str, bool], list[int]] = {
        (0, label, True): [] for line, label in labels.items() if line not in found
    }
    lines |= {(row.label_position, row.label, row.label_leads): [] for row in labelled_at_end(last)}
    has_total = bool(found)
    for grid in chunks() if found or lines else ():
        if has_total:  # A spreadsheet's subtotals, such as "North Total", come with a grand total.
            found |= _labelled(grid, np.arange(len(grid)), _GROUP_TOTAL)
        for (position, label, _), seen in lines.items():
            seen += grid.lines[grid.column(position).equal_to(label)].tolist()
    for (position, label, leads), seen in lines.items():
        # A word that other rows have too is an ordinary level, unless it stands among numbers.
        others = [row.cell(position) for row in last if not row.may_name_statistic]
        if len(seen) == 1 or (leads and others and all(map(plain_spellings, others))):
            found |= dict.fromkeys(seen, label)
    return {line: f"it is labelled {label!r}" for line, label in found.items()}


def labelled_anywhere(grid: FieldGrid) -> dict[int, str]:
    """The lines that begin with a word such as Total or Mean, and that word."""
    cells = grid.column(0)
    rows = np.flatnonzero(_INITIALS[cells.buffer[cells.starts]])
    return _labelled(grid, rows[cells.lengths[rows] > 2], _ANYWHERE) if len(rows) else {}


def _labelled(grid: FieldGrid, rows: np.ndarray, pattern: re.Pattern[str]) -> dict[int, str]:
    codes, texts = grid.column(0).take(rows).distinct()
    matches = np.array([bool(pattern.fullmatch(text)) for text in texts], bool)[codes]
    lines = grid.lines[rows[matches]].tolist()
    return {line: texts[code] for line, code in zip(lines, codes[matches].tolist())}


def last_rows(grid: FieldGrid, earlier: Iterable[Row] = ()) -> list[Row]:
    """The rows where a summary would stand, if the file ended with this chunk."""
    end = grid.take(slice(-LAST_ROWS, None))
    return [*earlier, *map(Row, end.lines.tolist(), end.texts())][-LAST_ROWS:]


def labelled_at_end(last: list[Row]) -> list[Row]:
    """The closing rows whose label names a statistic, and is not just one of the column's names or codes."""
    block: list[Row] = []
    gap = 0
    for row in reversed(last):
        gap = 0 if row.may_name_statistic else gap + 1
        if gap > _MOST_ROWS_BELOW:
            break
        if not gap:
            block.insert(0, row)
    ordinary = [row for row in last if not row.may_name_statistic]
    sure = {
        row.line for row in block if row.names_statistic or (row.label_leads and _stands_out(row, ordinary))
    }
    # Right below a summary, a label such as Max is one too.
    for above, row in pairwise(last):
        if above.line in sure and row.may_name_statistic and row.label_position == above.label_position:
            sure.add(row.line)
    return [row for row in block if row.line in sure]


def _stands_out(row: Row, ordinary: list[Row]) -> bool:
    """Whether the label is written unlike the others, as SD is among names but not among states."""
    shapes = {_shape(each.cell(row.label_position)) for each in ordinary}
    return len(ordinary) > 1 and _shape(row.label) not in shapes


def _shape(label: str) -> str:
    """The first word's pattern of capitals, small letters and digits."""
    word = re.split(r"[\s,-]", label)[0][:40]
    kinds = "".join("A" if c.isupper() else "a" if c.isalpha() else "9" if c.isdigit() else c for c in word)
    return re.sub(r"(?<=AA)A+|(?<=[Aa]a)a+|(?<=9)9+", "", kinds)
