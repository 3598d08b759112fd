"""Adding up a result over the chunks of a long text file, with the reading that the whole file would get.

What a column is, its decimal mark and the rows of totals are all decided by the whole file. So one pass reads
each chunk on its own, and its sum stands if nothing is in doubt. Otherwise a survey settles these questions,
and the chunks are read again.
"""

import operator
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain
from typing import TypeVar, Unpack

from exactreg.data.files import totals
from exactreg.data.files.computed_rows import ColumnDigest, Footer, computed_totals
from exactreg.data.files.delimited import GivenOptions, TextOptions, text_column
from exactreg.data.files.grid import FieldGrid
from exactreg.data.files.totals import Row, SummaryLines, labelled_anywhere, last_rows
from exactreg.data.streaming.chunks import Chunks
from exactreg.data.table import Table
from exactreg.data.text.cells import Cells
from exactreg.data.text.column import TextColumn
from exactreg.data.text.lookalikes import may_be_quantities, respelled
from exactreg.data.text.notation import NumberNotation, marks_shown
from exactreg.data.variables import Categorical, Numeric, Origin
from exactreg.errors import ExactregError, TooManyLevelsError
from exactreg.textfiles import FilePath

T = TypeVar("T")
# One column usually shows that the last rows are no summaries, but it may have gaps or few values.
_COLUMNS_DIGESTED = 4
_LABEL = "Checking"
# Gives a chunk's table, or none if all its rows are left out.
TableMaker = Callable[[FieldGrid], list[Table]]


def sum_over_chunks(
    path: FilePath,
    work: Callable[[Table], T],
    threaded: bool = True,
    numbered: bool = False,
    **options: Unpack[GivenOptions],
) -> T:
    """The sum of the work's results on the rows of a file, which must be one that can be read again.

    If the chunks are `numbered`, each table says how many rows came `before` it.
    """
    chunks = Chunks(path, TextOptions(options), threaded and not numbered)
    try:
        return reduce(operator.add, _unsurveyed_results(chunks, _numbering(work) if numbered else work))
    except _DoubtError:
        pass
    table_of, work = surveyed_tables(chunks), _numbering(work) if numbered else work
    with closing(chunks.map(lambda grid: [work(table) for table in table_of(grid)], "Fitting")) as results:
        return reduce(operator.add, chain.from_iterable(results))


def _numbering(work: Callable[[Table], T]) -> Callable[[Table], T]:
    """For one pass over the chunks, in order."""
    count = 0

    def run(table: Table) -> T:
        nonlocal count
        table.before, count = count, count + table.nrows
        return work(table)

    return run


class _DoubtError(Exception):
    """The whole file might be read in another way than its chunks were."""


@dataclass
class _Evidence:
    """How one column was read, in one chunk or in several."""

    kinds: set[str] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)
    levels: set[str] = field(default_factory=set)
    digest: ColumnDigest = field(default_factory=ColumnDigest)

    def extend(self, later: "_Evidence") -> None:
        self.kinds |= later.kinds
        self.marks |= later.marks
        self.levels |= later.levels
        self.digest += later.digest
        conflict = len(self.kinds) > 1 or len(self.marks) > 1
        if conflict or may_be_quantities(self.levels) or respelled(self.levels):
            raise _DoubtError


@dataclass(frozen=True, eq=False)
class _WatchedColumn(TextColumn):
    evidence: _Evidence
    digested: bool

    def read(self, origin: Origin, floats: str) -> Numeric | Categorical:
        try:
            found, mark = self.read_with_mark(origin)
        except ExactregError:
            raise _DoubtError from None
        if isinstance(found, Numeric) and found.reading == "fraction":
            raise _DoubtError
        if isinstance(found, Categorical):
            self.evidence.kinds.add("factor")
            self.evidence.levels.update(found.levels)
        elif found.missing is None or not found.missing.all():
            self.evidence.kinds.add("truth" if found.logical else "numbers")
            notation = self.notation
            # Whole numbers in one chunk would make 1.200 in another ambiguous.
            if not (mark or notation.delimiter == "," or notation.decimal or marks_shown(notation.sample)):
                self.evidence.marks.add("none")
        self.evidence.marks.update(mark or "")
        if self.digested:
            self.evidence.digest = ColumnDigest.of(found)
        return found


def _unsurveyed_results(chunks: Chunks, work: Callable[[Table], T]) -> Iterator[T]:
    heading, finds_totals = chunks.heading, chunks.options.totals != "keep"

    def read(grid: FieldGrid) -> tuple[T, dict[int, _Evidence], FieldGrid]:
        heading.refuse_broken_rows(grid)
        if not heading.filled(grid) <= chunks.filled_at_top or (finds_totals and labelled_anywhere(grid)):
            raise _DoubtError
        seen: dict[int, _Evidence] = {}

        def column(grid: FieldGrid, position: int, notation: NumberNotation) -> _WatchedColumn:
            evidence = seen.setdefault(position, _Evidence())
            cells = grid.column(position)
            return _WatchedColumn(cells, notation, evidence, position in list(seen)[:_COLUMNS_DIGESTED])

        try:
            return work(heading.table(grid, column, chunks.filled_at_top)), seen, grid
        except ExactregError as error:
            # These are faults whatever the rest of the file holds.
            if isinstance(error, TooManyLevelsError) or (not seen and all(heading.header[1:])):
                raise
            raise _DoubtError from None

    columns: dict[int, _Evidence] = {}
    last: list[Row] = []
    nrows = 0
    with closing(chunks.map(read, "Reading")) as results:
        for result, seen, grid in results:
            for position, evidence in seen.items():
                columns.setdefault(position, _Evidence()).extend(evidence)
            last, nrows = last_rows(grid, last), nrows + len(grid)
            yield result
    if finds_totals:
        footer = Footer(last, nrows)
        for evidence in columns.values():
            footer.compare(evidence.digest)
        if footer.blocks or totals.labelled_at_end(last):
            raise _DoubtError


def surveyed_tables(chunks: Chunks) -> TableMaker:
    """Tables whose columns are read, or refused, as those of the whole file are."""
    heading, choice = chunks.heading, chunks.options.totals

    def checked(grid: FieldGrid) -> FieldGrid:
        heading.refuse_broken_rows(grid)
        return grid

    found = {} if choice == "keep" else totals.labelled_totals(lambda: chunks.map(checked, _LABEL))
    table_of, last = _survey(chunks, found)
    tables = chain.from_iterable(chunks.map(table_of, _LABEL))
    computed = {} if choice == "keep" else computed_totals(tables, last)
    if (found or computed) and choice == "refuse":
        raise totals.totals_refusal(found | computed, heading.notation)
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

    def joined(self, later: "_Witnesses", notation: NumberNotation) -> "_Witnesses":
        column = TextColumn(Cells.from_texts(self.texts + later.texts), notation)
        return self.of(column, (self.lines + later.lines).__getitem__)

    def read(self, name: str, notation: NumberNotation) -> tuple[Numeric | Categorical, str | None]:
        origin = Origin(name, lambda row: f"line {self.lines[row]}")
        return TextColumn(Cells.from_texts(self.texts), notation).read_with_mark(origin)


@dataclass(frozen=True, eq=False)
class _SurveyedColumn(TextColumn):
    witnesses_of_file: _Witnesses

    def read(self, origin: Origin, floats: str) -> Numeric | Categorical:
        whole, mark = self.witnesses_of_file.read(origin.name, self.notation)
        if isinstance(whole, Categorical):
            return self.read_labels(origin)
        notation = replace(self.notation, decimal=mark, fractions=True)
        return TextColumn(self.cells, notation).read(origin, floats)


def _survey(chunks: Chunks, left_out: SummaryLines) -> tuple[TableMaker, list[Row]]:
    """A maker of tables that reads columns as the whole file would, and the last rows of the file."""
    heading, notation = chunks.heading, chunks.heading.notation

    def inspect(grid: FieldGrid) -> Iterator[tuple[FieldGrid, list[_Witnesses]]]:
        heading.refuse_broken_rows(grid)
        if len(grid := grid.without(left_out)):
            columns = (text_column(grid, j, notation) for j in range(len(heading.header)))
            yield grid, [_Witnesses.of(column, grid.lines.item) for column in columns]

    witnesses = [_Witnesses() for _ in heading.header]
    filled: set[int] = set()
    last: list[Row] = []
    for grid, later in chain.from_iterable(chunks.map(lambda grid: list(inspect(grid)), _LABEL)):
        witnesses = [old.joined(new, notation) for old, new in zip(witnesses, later)]
        filled |= heading.filled(grid)
        last = last_rows(grid, last)

    def column(grid: FieldGrid, position: int, notation: NumberNotation) -> _SurveyedColumn:
        return _SurveyedColumn(grid.column(position), notation, witnesses[position])

    def table_of(grid: FieldGrid) -> list[Table]:
        grid = grid.without(left_out)
        return [heading.table(grid, column, filled)] if len(grid) else []

    return table_of, last
