"""A sheet to a table. Titles, header and totals are found as in text; stored doubles are read as floats."""

import datetime
import io
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import python_calamine as calamine

from exactreg.data.files import sheet_xml
from exactreg.data.files.delimited import GivenOptions, parse_table
from exactreg.data.files.grid import FieldGrid
from exactreg.data.files.sheet_xml import UnsavedFormula
from exactreg.data.memory.sources import NumberArray, Values, label
from exactreg.data.table import Table
from exactreg.data.text.cells import Cells
from exactreg.data.text.column import TextColumn
from exactreg.data.text.notation import NumberNotation, plain_spellings
from exactreg.data.variables import Categorical, Numeric, Origin
from exactreg.errors import ExactregError, suggestion
from exactreg.textfiles import FilePath

Rows = list[list[object]]


def read_sheet(path: FilePath, sheet: str | int | None, options: GivenOptions) -> Table:
    """Line n of the text is row n of the sheet, so messages, `skip` and `drop` count as the sheet does."""
    rows = sheet_rows(path, sheet)
    width = max(map(len, rows), default=0)
    for row in rows:
        row.extend([""] * (width - len(row)))
    strings = {cell.strip() for row in rows for cell in row if type(cell) is str}

    def column(grid: FieldGrid, position: int, notation: NumberNotation) -> SheetColumn:
        # Stored numbers say nothing about the decimal mark of those typed as text.
        sample = [cell for cell in notation.sample if cell in strings]
        values = [rows[line - 1][position] for line in grid.lines.tolist()]
        return SheetColumn(values, TextColumn(grid.column(position), replace(notation, sample=sample)))

    text = "\n".join("\t".join(map(_field, row)) for row in rows).encode()
    name = path if sheet is None else f"Sheet {sheet!r} of {path}"
    options["delimiter"] = "\t"
    return parse_table(text, name, column, options)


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

    values: list[object]
    text: TextColumn

    def __len__(self) -> int:
        return len(self.values)

    def read(self, origin: Origin, floats: str) -> Numeric | Categorical:
        self._refuse_unsaved_formulas(origin)
        cells, missing = self.text.cells, self.text.marked_missing()
        stored = np.array([type(value) in (int, float) for value in self.values]) & ~missing
        if not stored.any():
            return self.text.read(origin, floats)
        doubles = np.where(stored, np.array(self.values, object), 0).astype(float)
        if (stored | missing).all():
            return NumberArray(doubles, missing).read(origin, floats)
        # With zeros in place of the doubles, words are refused as they are among any numbers.
        texts = Cells.from_texts(["0" if stored[row] else cells.text(row) for row in range(len(self))])
        typed = replace(self.text, cells=texts).read(origin, floats)
        assert isinstance(typed, Numeric)
        blank = missing if typed.missing is None else typed.missing
        values: list[object] = [None if blank[row] else typed.fraction(row) for row in range(len(self))]
        for row in np.flatnonzero(stored):
            values[row] = doubles[row].item()
        return Values(values).read(origin, floats)

    def read_labels(self, origin: Origin) -> Categorical:
        self._refuse_unsaved_formulas(origin)
        return self.text.read_labels(origin)

    def _refuse_unsaved_formulas(self, origin: Origin) -> None:
        for row, value in enumerate(self.values):
            if type(value) is UnsavedFormula:
                advice = "Open the workbook in a spreadsheet program and save it again."
                raise origin.refusal(row, str(value), f"is a formula with no saved result. {advice}")


def sheet_rows(path: FilePath, sheet: str | int | None) -> Rows:
    """The rows from cell A1 on. An empty cell is an empty string."""
    try:
        content = Path(path).expanduser().read_bytes()
        try:
            name, rows = _chosen_sheet(content, path, sheet)
        except OverflowError:
            name, rows = _chosen_sheet(sheet_xml.with_huge_numbers_unformatted(content), path, sheet)
        for line, position, cell in sheet_xml.failed_formulas(content, name):
            rows.extend([] for _ in range(line + 1 - len(rows)))
            rows[line].extend([""] * (position + 1 - len(rows[line])))
            rows[line][position] = cell
    except OverflowError:
        raise ExactregError(
            f"A cell of {path} is formatted as a date or time, but is too large for one. "
            "Format it as a number, or save the workbook as .xlsx."
        ) from None
    except (calamine.CalamineError, OSError, ValueError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise ExactregError(f"Cannot read {path} as a workbook: {str(error).rstrip('.')}.") from None
    return rows


def _chosen_sheet(content: bytes, path: FilePath, sheet: str | int | None) -> tuple[str, Rows]:
    workbook = calamine.load_workbook(io.BytesIO(content))
    if sheet is None:
        return _only_table(workbook, content, path)
    name = _sheet_name(workbook.sheet_names, sheet)
    return name, _rows(workbook, content, name)


def _sheet_name(names: list[str], sheet: str | int) -> str:
    for name in names:
        if name.strip().casefold() == str(sheet).strip().casefold():
            return name
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    if str(sheet) not in numbered:
        raise ExactregError(
            f"There is no sheet {sheet!r}: give a name, or a position from 1. {suggestion(str(sheet), names)}"
        )
    return numbered[str(sheet)]


def _only_table(workbook: calamine.CalamineWorkbook, content: bytes, path: FilePath) -> tuple[str, Rows]:
    """The visible sheet that holds data, passing over covers, notes and charts."""
    sheets = {
        each.name: _rows(workbook, content, each.name)
        for each in workbook.sheets_metadata
        if each.typ == calamine.SheetTypeEnum.WorkSheet and each.visible == calamine.SheetVisibleEnum.Visible
    }
    names = [name for name in sheets if _has_numbers(sheets[name])] or [n for n in sheets if sheets[n]]
    if not names:
        raise ExactregError(f"{path} is empty.")
    if len(names) > 1:
        raise ExactregError(
            f"{path} has data on several sheets: {', '.join(map(repr, names))}. "
            "Choose one with sheet= in read_table (--sheet)."
        )
    return names[0], sheets[names[0]]


def _has_numbers(rows: Rows) -> bool:
    """Whether two rows have them; one may be a year or a version on a cover."""
    numeric = (row for row in rows if any(plain_spellings(str(cell).strip()) for cell in row))
    return bool(next(numeric, None) and next(numeric, None))


def _rows(workbook: calamine.CalamineWorkbook, content: bytes, name: str) -> Rows:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        merged = list(sheet_xml.merged_in_ods(content, name))
    try:
        rows: Rows = [list(row) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    except BaseException as error:
        # For a huge negative time, calamine panics, with an exception that cannot be imported.
        if type(error).__name__ == "PanicException":
            raise OverflowError from None
        raise
    # A cell merged down over rows of data belongs to each of them, but is stored only in the first.
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(type(cell) in (int, float) for cell in row):
                row[left] = rows[top][left]
    return rows
