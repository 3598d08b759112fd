"""Reading a delimited text file into a table, under the options of `read_table`."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import TypedDict

from exactreg.data.files.computed_rows import computed_totals
from exactreg.data.files.grid import WHITESPACE, FieldGrid, split
from exactreg.data.files.layout import ColumnMaker, FileHeading, FileLayout, find_header, find_layout
from exactreg.data.files.totals import labelled_totals, last_rows, totals_refusal
from exactreg.data.table import Table
from exactreg.data.text.column import TextColumn
from exactreg.data.text.notation import DEFAULT_MISSING, NumberNotation
from exactreg.errors import ExactregError, require_choice
from exactreg.textfiles import FilePath, read_text

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": WHITESPACE, "whitespace": WHITESPACE}
_SEP_LINE = re.compile(rb'"?sep=([ -~\t])"?[,;\t ]*\n', re.I)
END_OF_FILE = b"\x1a"


class GivenOptions(TypedDict, total=False):
    """The options for text as keywords."""

    delimiter: str | None
    decimal: str | None
    skip: int
    names: Sequence[str] | None
    missing: str | Sequence[str] | None
    drop: int | Iterable[int]
    totals: str


class TextOptions:
    """The options for text, checked. `formats.read_table` explains them."""

    def __init__(self, given: GivenOptions) -> None:
        decimal, names, missing = given.get("decimal"), given.get("names"), given.get("missing")
        skip, drop, totals = given.get("skip", 0), given.get("drop", ()), given.get("totals", "refuse")
        if decimal is not None:
            require_choice("decimal mark", decimal, (".", ","))
        require_choice("totals option", totals, ("refuse", "drop", "keep"))
        self.delimiter, self.decimal, self.totals = _delimiter(given.get("delimiter")), decimal, totals
        self.names = None if names is None else _strings(names, "names")
        self.missing = DEFAULT_MISSING if missing is None else _strings(missing, "missing")
        if not isinstance(skip, int) or skip < 0:
            raise ExactregError(f"skip must be a number of lines, not {skip!r}.")
        self.skip, self._drop = skip, drop
        self.dropped = list(drop) if isinstance(drop, Iterable) else [drop]
        self.require_lines(math.inf)

    def require_lines(self, count: float) -> None:
        """Refuse to drop a line that a file of `count` lines does not have."""
        if not all(isinstance(line, int) and 0 < line <= count for line in self.dropped):
            raise ExactregError(
                f"drop must hold numbers of lines in the file, counted from 1, not {self._drop!r}."
            )

    def obey_sep_line(self, text: bytes) -> None:
        """Excel names the delimiter in a first line."""
        if declared := _SEP_LINE.match(text):
            self.delimiter, self.skip = self.delimiter or declared[1].decode(), max(self.skip, 1)

    def blanked(self, text: bytes, first_line: int = 1) -> bytes:
        """The text with skipped and dropped lines emptied, so that the others keep their numbers."""
        skip = max(self.skip - first_line + 1, 0)
        dropped = [line - first_line for line in self.dropped if 0 <= line - first_line <= len(text)]
        if not skip and not dropped:
            return text
        lines = text.split(b"\n", min(max([skip, *dropped]) + 1, len(text)))
        for line in [*range(min(skip, len(lines))), *(each for each in dropped if each < len(lines))]:
            lines[line] = b""
        return b"\n".join(lines)

    def layout(self, text: bytes, path: FilePath) -> FileLayout:
        if not text or text.isspace():
            raise ExactregError(f"{path} is empty.")
        return find_layout(text, self.delimiter)

    def heading(self, grid: FieldGrid, layout: FileLayout, path: FilePath) -> tuple[FileHeading, FieldGrid]:
        """The heading that these first rows of the file give, and those of them that are data."""
        header, body = find_header(grid, layout, self.names)
        sample = [cell for row in layout.rows[layout.header :] for cell in row if cell in layout.numbers]
        notation = NumberNotation(self.decimal, self.missing, layout.delimiter, sample)
        heading = FileHeading(layout.delimiter, header, notation)
        # A quote in the header or a title could hide the first rows.
        heading.refuse_stray_quotes(grid.take(slice(len(grid) - len(body))), is_top=True)
        if not len(body):
            raise ExactregError(f"{path} has no rows of data.")
        return heading, body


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


def read_delimited(path: FilePath, options: GivenOptions) -> Table:
    """The table of a text file; "-" is standard input."""
    return parse_table(read_lines(path), path, text_column, options)


def read_lines(path: FilePath) -> bytes:
    """The file as UTF-8 text whose lines end in a line feed."""
    return with_line_feeds(read_text(path).encode()).removesuffix(END_OF_FILE)


def parse_table(text: bytes, path: FilePath, column: ColumnMaker, given: GivenOptions) -> Table:
    """The table of UTF-8 text whose lines end in a line feed."""
    options = TextOptions(given)
    if options.dropped:
        options.require_lines(text.count(b"\n") + 1)
    options.obey_sep_line(text)
    text = options.blanked(text)
    layout = options.layout(text, path)
    heading, grid = options.heading(split(text, layout.delimiter), layout, path)
    heading.refuse_broken_rows(grid)
    if options.totals == "keep":
        return heading.table(grid, column)
    found = labelled_totals(lambda: [grid])
    rest = grid.without(found)
    table = heading.table(rest, column)
    computed = computed_totals([table], last_rows(rest))
    if (found or computed) and options.totals == "refuse":
        raise totals_refusal(found | computed, heading.notation)
    return heading.table(rest.without(computed), column) if computed else table


def with_line_feeds(text: bytes) -> bytes:
    """A line feed for every kind of line end."""
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def text_column(grid: FieldGrid, position: int, notation: NumberNotation) -> TextColumn:
    return TextColumn(grid.column(position), notation)
