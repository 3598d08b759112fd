"""Reading a delimited text file into a table."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from exactreg.data.files.grid import WHITESPACE, Grid, split
from exactreg.data.files.layout import Layout, find_layout, is_figures
from exactreg.data.files.totals import labelled_totals, last_rows, summed_totals, totals_refusal
from exactreg.data.table import Table
from exactreg.data.text.column import TextColumn
from exactreg.data.text.notation import DEFAULT_MISSING, Notation
from exactreg.data.variables import Source
from exactreg.errors import ExactregError, require_choice
from exactreg.textfiles import FilePath, read_text

END_OF_FILE = b"\x1a"
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": WHITESPACE, "whitespace": WHITESPACE}
_SEP_LINE = re.compile(rb'"?sep=([ -~\t])"?[,;\t ]*\n', re.I)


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
            row = ragged[0]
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


class TextOptions:
    """The options for text, checked. `formats.read_table` explains them."""

    def __init__(
        self,
        delimiter: str | None = None,
        decimal: str | None = None,
        skip: int = 0,
        names: Sequence[str] | None = None,
        missing: str | Sequence[str] | None = None,
        drop: int | Iterable[int] = (),
        totals: str = "refuse",
    ) -> None:
        if decimal is not None:
            require_choice("decimal mark", decimal, (".", ","))
        require_choice("totals option", totals, ("refuse", "drop", "keep"))
        self.delimiter, self.decimal, self.totals = _delimiter(delimiter), decimal, totals
        self.names = None if names is None else _strings(names, "names")
        self.missing = DEFAULT_MISSING if missing is None else _strings(missing, "missing")
        if not isinstance(skip, int) or skip < 0:
            raise ExactregError(f"skip must be a number of lines, not {skip!r}.")
        self.skip, self._drop = skip, drop
        self.dropped = list(drop) if isinstance(drop, Iterable) else [drop]
        self.require_lines(math.inf)

    def require_lines(self, count: float) -> None:
        """That the dropped lines are in a file with this many."""
        if not all(isinstance(line, int) and 0 < line <= count for line in self.dropped):
            raise ExactregError(
                f"drop must hold numbers of lines in the file, counted from 1, not {self._drop!r}."
            )

    def obey_sep_line(self, text: bytes) -> None:
        """Excel names the delimiter in a first line."""
        if declared := _SEP_LINE.match(text):
            self.delimiter, self.skip = self.delimiter or declared[1].decode(), max(self.skip, 1)

    def blanked(self, text: bytes, first_line: int = 1) -> bytes:
        """With the lines that are not data emptied, so that the others keep their numbers."""
        skip = max(self.skip - first_line + 1, 0)
        dropped = [line - first_line for line in self.dropped if 0 <= line - first_line <= len(text)]
        if not skip and not dropped:
            return text
        lines = text.split(b"\n", min(max([skip, *dropped]) + 1, len(text)))
        for line in [*range(min(skip, len(lines))), *(each for each in dropped if each < len(lines))]:
            lines[line] = b""
        return b"\n".join(lines)

    def layout(self, text: bytes, path: FilePath) -> Layout:
        if not text or text.isspace():
            raise ExactregError(f"{path} is empty.")
        return find_layout(text, self.delimiter)

    def heading(self, grid: Grid, layout: Layout, path: FilePath) -> tuple[Heading, Grid]:
        """From the first rows of the file, with those of them that are data."""
        names = self.names
        header, grid = _find_header(grid, layout) if names is None else _given_header(grid, layout, names)
        if not len(grid):
            raise ExactregError(f"{path} has no rows of data.")
        sample = [cell for row in layout.rows[layout.header :] for cell in row if cell in layout.numbers]
        notation = Notation(self.decimal, self.missing, layout.delimiter, sample)
        return Heading(layout.delimiter, header, notation), grid


def read_delimited(path: FilePath, **options: Any) -> Table:
    """The table of a text file; "-" is standard input."""
    text = with_line_feeds(read_text(path).encode()).removesuffix(END_OF_FILE)
    return parse_table(text, path, text_column, **options)


def parse_table(text: bytes, path: FilePath, column: ColumnMaker, **given: Any) -> Table:
    """The table of UTF-8 text whose lines end in a line feed."""
    options = TextOptions(**given)
    if options.dropped:
        options.require_lines(text.count(b"\n") + 1)
    options.obey_sep_line(text)
    text = options.blanked(text)
    layout = options.layout(text, path)
    heading, grid = options.heading(split(text, layout.delimiter), layout, path)
    heading.refuse_ragged_rows(grid)
    table = heading.table(grid, column)
    if options.totals == "keep":
        return table
    found = labelled_totals(lambda: [grid]) or summed_totals([table], last_rows(grid)[-1])
    if found and options.totals == "refuse":
        raise totals_refusal(found, heading.notation)
    return heading.table(grid.without(found), column) if found else table


def with_line_feeds(text: bytes) -> bytes:
    """A line feed for every kind of line end."""
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _delimiter(option: str | None) -> str | None:
    if option is None:
        return None
    character = _DELIMITER_NAMES.get(str(option), str(option))
    if len(character) != 1 or not character.isascii() or character.isalnum() or character in '"\r\n':
        raise ExactregError(f"The delimiter must be one ASCII sign, 'tab' or 'space', not {option!r}.")
    return character


def _strings(option: str | Sequence[str], what: str) -> list[str]:
    if not isinstance(option, Iterable):
        raise ExactregError(f"{what} must be a list of strings, not {option!r}.")
    return [option] if isinstance(option, str) else [str(each).strip() for each in option]


def _given_header(grid: Grid, layout: Layout, names: list[str]) -> tuple[list[str], Grid]:
    has_header = layout.header_is_words and bool(layout.numbers)
    return names, grid.take(slice(layout.header + 1 if has_header else 0, None))


def _find_header(grid: Grid, layout: Layout) -> tuple[list[str], Grid]:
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


def text_column(grid: Grid, position: int, notation: Notation) -> TextColumn:
    return TextColumn(grid.column(position), notation)
