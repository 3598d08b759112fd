"""Reading a delimited text file into a table."""

from typing import Any

from exactreg.data.files.computed_rows import computed_totals
from exactreg.data.files.grid import Grid, split
from exactreg.data.files.heading import ColumnMaker
from exactreg.data.files.options import TextOptions
from exactreg.data.files.totals import labelled_totals, last_rows, totals_refusal
from exactreg.data.table import Table
from exactreg.data.text.column import TextColumn
from exactreg.data.text.notation import Notation
from exactreg.textfiles import FilePath, read_text

END_OF_FILE = b"\x1a"


def read_delimited(path: FilePath, **options: Any) -> Table:
    """The table of a text file; "-" is standard input."""
    return parse_table(read_lines(path), path, text_column, **options)


def read_lines(path: FilePath) -> bytes:
    """The file as UTF-8 text whose lines end in a line feed."""
    return with_line_feeds(read_text(path).encode()).removesuffix(END_OF_FILE)


def parse_table(text: bytes, path: FilePath, column: ColumnMaker, **given: Any) -> Table:
    """The table of UTF-8 text whose lines end in a line feed."""
    options = TextOptions(**given)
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


def text_column(grid: Grid, position: int, notation: Notation) -> TextColumn:
    return TextColumn(grid.column(position), notation)
