"""A sheet to a table. Titles, header and totals are found as in text; stored doubles are read as floats."""

import datetime
import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from exactreg.data.files.delimited import parse_table
from exactreg.data.files.grid import Grid
from exactreg.data.files.sheet_xml import UnsavedFormula
from exactreg.data.files.workbooks import sheet_rows
from exactreg.data.memory.sources import NumberArray, Values, label
from exactreg.data.table import Table
from exactreg.data.text.cells import Cells
from exactreg.data.text.column import TextColumn
from exactreg.data.text.notation import Notation
from exactreg.data.variables import Categorical, Numeric, Origin


def read_sheet(path: str | os.PathLike[str], sheet: str | int | None, **options: Any) -> Table:
    """Line n of the text is row n of the sheet, so messages, `skip` and `drop` count as the sheet does."""
    rows = sheet_rows(path, sheet)
    width = max(map(len, rows), default=0)
    for row in rows:
        row.extend([""] * (width - len(row)))
    strings = {cell.strip() for row in rows for cell in row if type(cell) is str}

    def column(grid: Grid, position: int, notation: Notation) -> SheetColumn:
        # Stored numbers say nothing about the decimal mark of those typed as text.
        sample = [cell for cell in notation.sample if cell in strings]
        values = [rows[line - 1][position] for line in grid.lines.tolist()]
        return SheetColumn(values, TextColumn(grid.column(position), replace(notation, sample=sample)))

    text = "\n".join("\t".join(map(_field, row)) for row in rows).encode()
    name = path if sheet is None else f"Sheet {sheet!r} of {path}"
    return parse_table(text, name, column, delimiter="\t", **options)


def _field(cell: object) -> str:
    if type(cell) is float:
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:02g}"
    text = " ".join(label(cell).replace("\t", " ").splitlines()).strip()
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


@dataclass(frozen=True, eq=False)
class SheetColumn:
    """The cells as stored, and as text."""

    values: list[Any]
    text: TextColumn

    def __len__(self) -> int:
        return len(self.values)

    def read(self, origin: Origin, floats: str) -> Numeric | Categorical:
        self._refuse_unsaved_formulas(origin)
        cells, missing = self.text.cells, self.text.marked_missing()
        stored = np.array([type(value) in (int, float) for value in self.values]) & ~missing
        if not stored.any():
            return self.text.read(origin, floats)
        if (stored | missing).all():
            doubles = np.where(stored, np.array(self.values, object), 0).astype(float)
            return NumberArray(doubles, missing).read(origin, floats)
        # With zeros in place of the doubles, words are refused as they are among any numbers.
        texts = Cells.from_texts(["0" if stored[row] else cells.text(row) for row in range(len(self))])
        typed = replace(self.text, cells=texts).read(origin, floats)
        assert isinstance(typed, Numeric)
        blank = missing if typed.missing is None else typed.missing
        return Values(
            [
                float(value) if stored[row] else None if blank[row] else typed.fraction(row)
                for row, value in enumerate(self.values)
            ]
        ).read(origin, floats)

    def read_labels(self, origin: Origin) -> Categorical:
        self._refuse_unsaved_formulas(origin)
        return self.text.read_labels(origin)

    def _refuse_unsaved_formulas(self, origin: Origin) -> None:
        for row, value in enumerate(self.values):
            if type(value) is UnsavedFormula:
                advice = "Open the workbook in a spreadsheet program and save it again."
                raise origin.refusal(row, str(value), f"is a formula with no saved result. {advice}")
