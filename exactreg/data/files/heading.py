"""The names of a file's columns, and where its rows of data begin."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile

import numpy as np

from exactreg.data.files.grid import Grid, fields_of_line
from exactreg.data.files.layout import Layout, is_figures
from exactreg.data.table import Table
from exactreg.data.text.notation import Notation, plain_spellings
from exactreg.data.variables import Source
from exactreg.errors import ExactregError

ColumnMaker = Callable[[Grid, int, Notation], Source]
# What pandas and readr call a column of row names that they have read from a file.
_NO_NAME = re.compile(r"|Unnamed: \d+(?:\.\d+)*|\.\.\.1")


@dataclass(frozen=True)
class Heading:
    """What the top of a file says about all its rows."""

    delimiter: str
    header: list[str]
    notation: Notation

    @cached_property
    def _needed(self) -> int:
        """The fields that a row must have."""
        return max((j + 1 for j, name in enumerate(self.header) if name), default=0)

    def refuse_broken_rows(self, grid: Grid) -> None:
        """The first that is ragged, or that a stray quote has joined to the next."""
        ragged = np.flatnonzero((grid.counts < self._needed) | ~grid.empty_from(len(self.header)))
        self.refuse_stray_quotes(grid.take(slice(ragged[0] + 1)) if len(ragged) else grid)
        if len(ragged):
            row = int(ragged[0])
            raise ExactregError(
                f"The rows are ragged: {grid.place(row)} has {grid.counts[row]} fields, but the header has "
                f"{len(self.header)}. Correct the line, or use the options of read_table: drop= (--drop) "
                "leaves a line out, skip= (--skip) ignores titles, and delimiter= (--delimiter) names the "
                "separator."
            )

    def refuse_stray_quotes(self, grid: Grid, is_top: bool = False) -> None:
        """`is_top` says that these are the titles and the header."""
        for row, lines in grid.continued_rows():
            opening, closing = (fields_of_line(lines[end], self.delimiter) for end in (0, -1))
            if not (self._is_whole_row(opening) and self._is_whole_row(closing)):
                continue
            if any(map(plain_spellings, closing)) if is_top else self._are_alike(opening, closing):
                first = int(grid.lines[row])
                raise ExactregError(
                    f'A quote (") on line {first} and another on line {first + len(lines) - 1} would join '
                    "all between them into one cell, but these lines look like rows. Remove the quotes, and "
                    "write out the value of a ditto mark. If it is one cell, remove its line breaks."
                )

    def _is_whole_row(self, cells: list[str]) -> bool:
        return len(cells) >= self._needed and not any(cells[len(self.header) :])

    def _are_alike(self, first: list[str], last: list[str]) -> bool:
        """Whether both lines have a ditto mark, or the last has numbers where the first has."""
        if '"' in first and '"' in last:
            return True
        missing = self.notation.missing
        below = [b for a, b in zip(first, last) if (plain_spellings(a) or a in missing) and '"' not in b]
        return bool(below) and all(is_figures(cell) or cell in ("", *missing) for cell in below)

    def filled(self, grid: Grid) -> set[int]:
        """The positions of the columns that have a name or a value."""
        return {j for j, name in enumerate(self.header) if name or grid.column(j).lengths.any()}

    def table(self, grid: Grid, column: ColumnMaker, filled: set[int] | None = None) -> Table:
        """Empty unnamed columns are left out, and so are the first unnamed ones, which hold row names."""
        positions = sorted(self.filled(grid) if filled is None else filled)
        index = list(takewhile(lambda j: _NO_NAME.fullmatch(self.header[j]), positions))
        positions = [j for j in positions if self.header[j] or j not in index]
        sources = [(self.name(j), partial(column, grid, j, self.notation)) for j in positions]
        return Table(sources, len(grid), place=grid.place, row_names=[self.header[j] for j in index])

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
