"""The names of a file's columns, and where its rows of data begin."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from exactreg.data.files.grid import Grid
from exactreg.data.files.layout import Layout, is_figures
from exactreg.data.table import Table
from exactreg.data.text.notation import Notation
from exactreg.data.variables import Source
from exactreg.errors import ExactregError

ColumnMaker = Callable[[Grid, int, Notation], Source]


@dataclass(frozen=True)
class Heading:
    """What the top of a file says about all its rows."""

    delimiter: str
    header: list[str]
    notation: Notation

    def refuse_ragged_rows(self, grid: Grid) -> None:
        needed = max((j + 1 for j, name in enumerate(self.header) if name), default=0)
        ragged = np.flatnonzero((grid.counts < needed) | ~grid.empty_from(len(self.header)))
        if len(ragged):
            row = int(ragged[0])
            raise ExactregError(
                f"The rows are ragged: {grid.place(row)} has {grid.counts[row]} fields, but the header has "
                f"{len(self.header)}. Correct the line, or use the options of read_table: drop= (--drop) "
                "leaves a line out, skip= (--skip) ignores titles, and delimiter= (--delimiter) names the "
                "separator."
            )

    def filled(self, grid: Grid) -> set[int]:
        """The positions of the columns that have a name or a value."""
        return {j for j, name in enumerate(self.header) if name or grid.column(j).lengths.any()}

    def table(self, grid: Grid, column: ColumnMaker, filled: set[int] | None = None) -> Table:
        """Empty unnamed columns are left out, and so is a first unnamed one, which holds row names."""
        positions = sorted(self.filled(grid) if filled is None else filled)
        if positions and not self.header[positions[0]]:
            del positions[0]
        sources = [(self.name(j), partial(column, grid, j, self.notation)) for j in positions]
        return Table(sources, len(grid), place=grid.place)

    def name(self, position: int) -> str:
        return self.header[position] or f"V{position + 1}"


def given_header(grid: Grid, layout: Layout, names: list[str]) -> tuple[list[str], Grid]:
    has_header = layout.header_is_words and bool(layout.numbers)
    return names, grid.take(slice(layout.header + 1 if has_header else 0, None))


def find_header(grid: Grid, layout: Layout) -> tuple[list[str], Grid]:
    header, body = layout.rows[layout.header], grid.take(slice(layout.header + 1, None))
    if len(grid) and all(is_figures(name) for name in header if name):
        raise ExactregError(
            f"There is no header: {grid.place(layout.header)} holds numbers, not column names. "
            "Give the names with names= in read_table (--names)."
        )
    if len(header) == layout.width - 1 and _starts_with_row_names(body, layout):
        header = ["", *header]
    return header, body


def _starts_with_row_names(body: Grid, layout: Layout) -> bool:
    """Whether this is R's write.table, whose header has no field for the row names."""
    rows = layout.rows[layout.header + 1 :]
    labels = [row[0] for row in rows]
    if len(set(labels)) < len(labels) or not any(row[-1] for row in rows):
        return False
    quoted = bool((body.buffer[body.bounds[body.firsts[: len(rows)]] + 1] == ord('"')).all())
    counted = labels == [str(number) for number in range(1, len(labels) + 1)]
    # Other bare numbers are more likely a column that lost its name, or the halves of a decimal comma.
    return quoted or counted or not any(map(is_figures, labels))
