"""Settling, in a few passes over a long file, what reading it whole would decide."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from exactreg.data.files.computed_rows import computed_totals
from exactreg.data.files.delimited import text_column
from exactreg.data.files.grid import Grid
from exactreg.data.files.totals import Row, Totals, labelled_totals, last_rows, totals_refusal
from exactreg.data.streaming.chunks import Chunks
from exactreg.data.table import Table
from exactreg.data.text.cells import Cells
from exactreg.data.text.column import TextColumn
from exactreg.data.text.notation import Notation
from exactreg.data.variables import Categorical, Numeric, Origin
from exactreg.errors import ExactregError

_LABEL = "Checking"
# Gives a chunk's table, or none if all its rows are left out.
TableMaker = Callable[[Grid], list[Table]]


def surveyed_tables(chunks: Chunks) -> TableMaker:
    """Tables whose columns are read, or refused, as those of the whole file are."""
    heading, choice = chunks.heading, chunks.options.totals

    def checked(grid: Grid) -> Grid:
        heading.refuse_broken_rows(grid)
        return grid

    found = {} if choice == "keep" else labelled_totals(lambda: chunks.map(checked, _LABEL))
    table_of, last = _survey(chunks, found)
    tables = (table for some in chunks.map(table_of, _LABEL) for table in some)
    computed = {} if choice == "keep" else computed_totals(tables, last)
    if (found or computed) and choice == "refuse":
        raise totals_refusal(found | computed, heading.notation)
    if not last:
        raise ExactregError("The data has no rows.")
    return _survey(chunks, found | computed)[0] if computed else table_of


@dataclass
class _Witnesses:
    """The few cells of a column that decide how all of it is read."""

    lines: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, column: TextColumn, line_of: Callable[[int], int]) -> "_Witnesses":
        rows = column.witnesses()
        return cls([int(line_of(row)) for row in rows], [column.cells.text(row) for row in rows])

    def joined(self, later: "_Witnesses", notation: Notation) -> "_Witnesses":
        column = TextColumn(Cells.from_texts(self.texts + later.texts), notation)
        return self.of(column, (self.lines + later.lines).__getitem__)

    def read(self, name: str, notation: Notation) -> tuple[Numeric | Categorical, str | None]:
        origin = Origin(name, lambda row: f"line {self.lines[row]}")
        return TextColumn(Cells.from_texts(self.texts), notation).read_with_mark(origin)


@dataclass(frozen=True, eq=False)
class _SurveyedColumn(TextColumn):
    witnesses_of_file: _Witnesses

    def read(self, origin: Origin, floats: str) -> Numeric | Categorical:
        whole, mark = self.witnesses_of_file.read(origin.name, self.notation)
        if isinstance(whole, Categorical):
            return self.read_labels(origin)
        return TextColumn(self.cells, replace(self.notation, decimal=mark, fractions=True)).read(
            origin, floats
        )


def _survey(chunks: Chunks, left_out: Totals) -> tuple[TableMaker, list[Row]]:
    """Also the last rows of the file."""
    heading, notation = chunks.heading, chunks.heading.notation

    def inspect(grid: Grid) -> Iterator[tuple[Grid, list[_Witnesses]]]:
        heading.refuse_broken_rows(grid)
        if len(grid := grid.without(left_out)):
            columns = (text_column(grid, j, notation) for j in range(len(heading.header)))
            yield grid, [_Witnesses.of(column, grid.lines.item) for column in columns]

    witnesses = [_Witnesses() for _ in heading.header]
    filled: set[int] = set()
    last: list[Row] = []
    for some in chunks.map(lambda grid: list(inspect(grid)), _LABEL):
        for grid, later in some:
            witnesses = [old.joined(new, notation) for old, new in zip(witnesses, later)]
            filled |= heading.filled(grid)
            last = last_rows(grid, last)

    def column(grid: Grid, position: int, notation: Notation) -> _SurveyedColumn:
        return _SurveyedColumn(grid.column(position), notation, witnesses[position])

    def table_of(grid: Grid) -> list[Table]:
        grid = grid.without(left_out)
        return [heading.table(grid, column, filled)] if len(grid) else []

    return table_of, last
