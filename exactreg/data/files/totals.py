"""Finding rows of totals, which must never be fitted as observations."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from exactreg.data.files.grid import Grid
from exactreg.data.table import Table
from exactreg.data.text.notation import Notation, plain_spellings
from exactreg.data.variables import Categorical, Numeric
from exactreg.errors import ExactregError

_TOTAL = re.compile(r"(?:grand |sub[- ]?)?totals?:?", re.I)
_SUMMARY = re.compile(
    r"(?:.* )?totals?:?|(?:total[es]?|totaal|sum|summe|suma|somme|gesamt|insgesamt"
    r"|overall|mean|average|avg|median)(?:\W.*)?",
    re.I,
)
_LAST_ROWS = 3
# With fewer rows, a last row may well be the sum of the others by chance.
_FEWEST_ROWS = 5


# A line's number and its cells.
Row = tuple[int, list[str]]
# The reason for each line.
Totals = dict[int, str]


def totals_refusal(found: Totals, notation: Notation) -> ExactregError:
    line = min(found)
    return ExactregError(
        f"Line {line} looks like a row of totals: {found[line]}. Leave it out with "
        f"{notation.option('totals', 'drop')}, or fit it as data with 'keep'."
    )


def labelled_totals(chunks: Callable[[], Iterable[Grid]]) -> Totals:
    """The rows that call themselves totals. `chunks` goes through the file each time that it is called."""
    found: Totals = {}
    last: list[Row] = []
    for grid in chunks():
        found |= labelled_anywhere(grid)
        last = last_rows(grid, last)
    # A word such as Mean would be an ordinary level if other rows had it too.
    for line, position, label in summary_labels(last):
        if sum(len(grid.column(position).equal_to(label)) for grid in chunks()) == 1:
            found[line] = f"it is labelled {label!r}"
    return found


def labelled_anywhere(grid: Grid) -> Totals:
    cells = grid.column(0)
    initials = cells.buffer[cells.starts] | 0x20
    rows = np.flatnonzero((initials == ord("g")) | (initials == ord("s")) | (initials == ord("t")))
    codes, texts = cells.take(rows).distinct()
    is_total = np.array([bool(_TOTAL.fullmatch(text)) for text in texts], bool)[codes]
    return {int(grid.lines[row]): f"it is labelled {cells.text(row)!r}" for row in rows[is_total].tolist()}


def last_rows(grid: Grid, earlier: Iterable[Row] = ()) -> list[Row]:
    """The rows where a summary would stand, if the file ended with this chunk."""
    end = grid.take(slice(-_LAST_ROWS, None))
    return [*earlier, *zip(end.lines.tolist(), end.texts())][-_LAST_ROWS:]


def summary_labels(last: list[Row]) -> list[tuple[int, int, str]]:
    """The line, position and text of each first word that is like Mean."""
    found = []
    for line, cells in last:
        position, label = next(((j, cell) for j, cell in enumerate(cells) if cell[:1].isalpha()), (0, ""))
        if _SUMMARY.fullmatch(label):
            found.append((line, position, label))
    return found


@dataclass(frozen=True)
class ColumnSum:
    """A column's last number, which is None if it is missing, and the sum of those above it."""

    above: float = 0.0
    last: float | None = None
    nonzero: int = 0

    @classmethod
    def of(cls, found: Numeric | Categorical) -> "ColumnSum":
        if not isinstance(found, Numeric) or found.logical:
            return cls()
        with np.errstate(all="ignore"):
            values = found.column.floats()
            last = float(values[-1]) if found.missing is None or not found.missing[-1] else None
            return cls(float(values[:-1].sum()), last, int(np.count_nonzero(values)))

    def __add__(self, below: "ColumnSum") -> "ColumnSum":
        return ColumnSum(
            self.above + (self.last or 0) + below.above, below.last, self.nonzero + below.nonzero
        )

    @property
    def rules_out_totals(self) -> bool:
        return self.last is not None and not math.isclose(self.above, self.last, rel_tol=1e-12)


def may_be_sum(row: Row) -> bool:
    return sum(map(bool, map(plain_spellings, row[1]))) >= 2


def summed_totals(tables: Iterable[Table], last: Row) -> Totals:
    """The last row, if each of its numbers is the sum of those above it in these chunks."""
    if not may_be_sum(last):
        return {}
    sums: dict[str, ColumnSum] = {}
    count = 0
    for table, following in pairwise(chain(tables, [None])):
        assert table is not None
        count += table.nrows
        for name in table.names:
            with suppress(ExactregError):
                sums[name] = sums.get(name, ColumnSum()) + ColumnSum.of(table.column(name))
                if following is None and sums[name].rules_out_totals:
                    return {}
    if count < _FEWEST_ROWS or sum(each.last is not None and each.nonzero > 2 for each in sums.values()) < 2:
        return {}
    return {last[0]: "each of its numbers is the sum of those above"}
