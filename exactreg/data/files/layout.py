"""The delimiter of a file, the names of its columns, and where its data begin, found from its first rows."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, takewhile

import numpy as np

from exactreg.data.files.grid import (
    MAX_ROW_BYTES,
    NO_DELIMITER,
    WHITESPACE,
    FieldGrid,
    end_of_rows,
    fields_of_line,
    split,
    without_long_cells,
)
from exactreg.data.table import Table
from exactreg.data.text.notation import DEFAULT_MISSING, NumberNotation, plain_spellings
from exactreg.data.variables import RawColumn
from exactreg.errors import ExactregError

_SAMPLE_ROWS = 100
_DELIMITERS = ("\t", ";", ",", "|", WHITESPACE)
_ANY_DELIMITER = "".join(_DELIMITERS)
_HEADER_MARKS = ("#", "Data:")  # What numpy and NIST write before the names.
ColumnMaker = Callable[[FieldGrid, int, NumberNotation], RawColumn]
# What pandas and readr call a column of row names that they have read from a file.
_NO_NAME = re.compile(r"|Unnamed: \d+(?:\.\d+)*|\.\.\.1")


@dataclass(frozen=True)
class FileLayout:
    """The first non-empty rows as one delimiter cuts them."""

    delimiter: str
    rows: list[list[str]]
    header: int  # position in `rows`; those before it are titles
    width: int  # the usual number of fields in a row
    numbers: frozenset[str]  # the cells that are numbers

    @property
    def header_is_words(self) -> bool:
        return not any(map(is_figures, self.rows[self.header]))

    @property
    def is_regular(self) -> bool:
        header, *body = self.rows[self.header :]
        return all(_is_whole_row(row, header) for row in body)

    @property
    def joins_numbers(self) -> bool:
        """Whether most rows have a cell that is several numbers with spaces between."""
        body = self.rows[self.header + 1 :]
        cells = ([cell.split() for cell in row if cell not in self.numbers] for row in body)
        joined = sum(
            any(len(parts) > 1 and all(map(plain_spellings, parts)) for parts in row) for row in cells
        )
        return 2 * joined > len(body)

    @property
    def digits_read(self) -> int:
        """A wrong delimiter leaves numbers joined to their neighbours, so this is lower."""
        return sum(sum(map(str.isdigit, cell)) for row in self.rows for cell in row if cell in self.numbers)


def _is_whole_row(cells: list[str], header: list[str]) -> bool:
    """Whether there is a field for every name, and no value without one."""
    return not any(header[len(cells) :]) and not any(cells[len(header) :])


def is_figures(cell: str) -> bool:
    """Whether a cell is one number or several, and so unlike a name."""
    return (any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell))) or bool(plain_spellings(cell))


def _sample(text: bytes, delimiter: str | None) -> bytes:
    start = len(text) - len(text.lstrip())
    return text[: end_of_rows(text, start, _SAMPLE_ROWS, delimiter or _ANY_DELIMITER)]


def holds_sample(head: bytes, delimiter: str | None) -> bool:
    """Whether the start of a file is enough to find its layout. An odd quote may open a long cell."""
    sample = _sample(head, delimiter)
    return len(sample) < len(head) and (sample.count(b'"') % 2 == 0 or len(head) > MAX_ROW_BYTES)


def find_layout(text: bytes, delimiter: str | None) -> FileLayout:
    """The layout of a text that is not blank."""
    sample = _sample(text, delimiter)
    if delimiter:
        return _layout(sample, delimiter)
    short = without_long_cells(sample, _ANY_DELIMITER)
    likeliest = _likeliest_layout(short)
    return likeliest if short == sample else _layout(sample, likeliest.delimiter)


def _likeliest_layout(sample: bytes) -> FileLayout:
    signs = sample.replace(b"\t\t", b"\t ")  # A run of tabs may be one gap.
    layouts = [_layout(sample, each) for each in _DELIMITERS if each.encode() in signs]
    layouts = [layout for layout in layouts if layout.width > 1]
    if len(layouts) > 1 and _tabs_only_align(layouts[0], layouts[-1]):
        del layouts[0]
    if not any(layout.header_is_words for layout in layouts):
        layouts.append(_layout(sample, NO_DELIMITER))
    if len(layouts) == 1:
        return layouts[0]
    # Spaces also occur inside cells, so they win only by reading more.
    return max(
        layouts,
        key=lambda each: (
            each.header_is_words and each.delimiter not in (WHITESPACE, NO_DELIMITER),
            each.digits_read,
            each.header_is_words and each.delimiter == NO_DELIMITER and each.digits_read > 0,
        ),
    )


def _tabs_only_align(tabs: FileLayout, spaces: FileLayout) -> bool:
    """Whether tabs and spaces were used alike, to line the columns up."""
    if (tabs.delimiter, spaces.delimiter) != ("\t", WHITESPACE) or not spaces.header_is_words:
        return False
    return spaces.is_regular and (not tabs.is_regular or tabs.joins_numbers)


def _layout(sample: bytes, delimiter: str) -> FileLayout:
    grid = split(sample, delimiter)
    rows = grid.texts() or [[""]]
    numbers = frozenset(filter(plain_spellings, {cell for row in rows for cell in row}))
    # Counted from the end, so that a tie goes to the data and not to the titles.
    widths = Counter(len(row) for row in reversed(rows))
    width = max(widths, key=lambda count: widths[count] * (1 if count == 1 else 2))
    if delimiter == WHITESPACE:
        for row, below in pairwise(rows):
            if len(row) == width + 1 and row[0] in _HEADER_MARKS and not numbers.isdisjoint(below):
                del row[0]
    return FileLayout(delimiter, rows, _header(rows, grid.lines.tolist(), width, numbers), width, numbers)


def _header(rows: list[list[str]], lines: list[int], width: int, numbers: frozenset[str]) -> int:
    """The row of words above the data that names its columns best; failing that, the first row of data."""
    full = [row for row in rows if len(row) == width]
    end = _start_of_side_notes(full, width)
    rows = [row[:end] for row in rows]
    filled = [sum(map(bool, row)) for row in rows]
    used = len({j for row in full for j, cell in enumerate(row[:end]) if cell})
    has_values = [any(cell in numbers or cell in DEFAULT_MISSING for cell in row) for row in rows]
    # A title such as "Report, 2024" stands alone at the top, above a whole row of names.
    is_title = has_values[:3] == [True, False, True] and lines[1] > lines[0] + 1 and filled[1] >= used
    first_data = next((i for i in range(is_title, len(rows)) if 2 * filled[i] > used and has_values[i]), None)
    if first_data is None:
        return next((i for i, count in enumerate(filled) if 2 * count > used), 0)
    # A column of row names has no name of its own.
    named = [min(count + (not row[0]), max(count, used)) for row, count in zip(rows, filled)]
    candidates = [i for i in range(is_title, first_data) if 2 * named[i] > used]
    # Of equally good rows, titles end at an empty line, and units come after the names.
    gaps_above = [line - i for i, line in enumerate(lines)]
    return max(candidates, key=lambda i: (-abs(named[i] - used), gaps_above[i]), default=first_data)


def _start_of_side_notes(rows: list[list[str]], width: int) -> int | None:
    """The empty column, if any, that parts the table from a few cells to its right."""
    counts = [sum(bool(row[j]) for row in rows) for j in range(width)]
    last_dense = max((j for j in range(width) if 2 * counts[j] > len(rows)), default=width)
    return next((j for j in range(last_dense, width) if not counts[j]), None)


@dataclass(frozen=True)
class FileHeading:
    """What the top of a file says about all its rows."""

    delimiter: str
    header: list[str]
    notation: NumberNotation

    def refuse_broken_rows(self, grid: FieldGrid) -> None:
        """Refuse the first row that is ragged, or that a stray quote has joined to the next."""
        needed = max((j + 1 for j, name in enumerate(self.header) if name), default=0)
        ragged = np.flatnonzero((grid.counts < needed) | ~grid.empty_from(len(self.header)))
        self.refuse_stray_quotes(grid.take(slice(ragged[0] + 1)) if len(ragged) else grid)
        if len(ragged):
            row = int(ragged[0])
            raise ExactregError(
                f"The rows are ragged: {grid.place(row)} has {grid.counts[row]} fields, but the header has "
                f"{len(self.header)}. Correct the line, or use the options of read_table: drop= (--drop) "
                "leaves a line out, skip= (--skip) ignores titles, and delimiter= (--delimiter) names the "
                "separator."
            )

    def refuse_stray_quotes(self, grid: FieldGrid, is_top: bool = False) -> None:
        """`is_top` says that these are the titles and the header."""
        for row, lines in grid.continued_rows():
            opening, closing = (fields_of_line(lines[end], self.delimiter) for end in (0, -1))
            if not (_is_whole_row(opening, self.header) and _is_whole_row(closing, self.header)):
                continue
            if any(map(plain_spellings, closing)) if is_top else self._are_alike(opening, closing):
                first = int(grid.lines[row])
                raise ExactregError(
                    f'A quote (") on line {first} and another on line {first + len(lines) - 1} would join '
                    "all between them into one cell, but these lines look like rows. Remove the quotes, and "
                    "write out the value of a ditto mark. If it is one cell, remove its line breaks."
                )

    def _are_alike(self, first: list[str], last: list[str]) -> bool:
        """Whether both lines have a ditto mark, or the last has numbers where the first has."""
        if '"' in first and '"' in last:
            return True
        missing = self.notation.missing
        below = [b for a, b in zip(first, last) if (plain_spellings(a) or a in missing) and '"' not in b]
        return bool(below) and all(is_figures(cell) or cell in ("", *missing) for cell in below)

    def filled(self, grid: FieldGrid) -> set[int]:
        """The positions of the columns that have a name or a value."""
        return {j for j, name in enumerate(self.header) if name or grid.column(j).lengths.any()}

    def table(self, grid: FieldGrid, column: ColumnMaker, filled: set[int] | None = None) -> Table:
        """Empty unnamed columns are left out, and so are the first unnamed ones, which hold row names."""
        positions = sorted(self.filled(grid) if filled is None else filled)
        index = list(takewhile(lambda j: _NO_NAME.fullmatch(self.header[j]), positions))
        positions = [j for j in positions if self.header[j] or j not in index]
        sources = [
            (self.header[j] or f"V{j + 1}", partial(column, grid, j, self.notation)) for j in positions
        ]
        return Table(sources, len(grid), place=grid.place, row_names=[self.header[j] for j in index])


def find_header(grid: FieldGrid, layout: FileLayout, names: list[str] | None) -> tuple[list[str], FieldGrid]:
    """The names of the columns, unless they are given, and the rows of data."""
    header, body = layout.rows[layout.header], grid.take(slice(layout.header + 1, None))
    if names is not None:
        return names, body if layout.header_is_words and layout.numbers else grid
    if len(grid) and all(is_figures(name) for name in header if name):
        raise ExactregError(
            f"There is no header: {grid.place(layout.header)} holds numbers, not column names. "
            "Give the names with names= in read_table (--names)."
        )
    if len(header) == layout.width - 1 and _starts_with_row_names(body, layout):
        header = ["", *header]
    return header, body


def _starts_with_row_names(body: FieldGrid, layout: FileLayout) -> bool:
    """Whether this is R's write.table, whose header has no field for the row names."""
    rows = layout.rows[layout.header + 1 :]
    labels = [row[0] for row in rows]
    if len(set(labels)) < len(labels) or not any(row[-1] for row in rows):
        return False
    quoted = bool((body.buffer[body.bounds[body.firsts[: len(rows)]] + 1] == ord('"')).all())
    counted = labels == [str(number) for number in range(1, len(labels) + 1)]
    # Other bare numbers are more likely a column that lost its name, or the halves of a decimal comma.
    return quoted or counted or not any(map(is_figures, labels))
