"""The cells of one sheet of a workbook, as calamine reads them."""

import io
import os
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from exactreg.data.files.sheet_xml import failed_formulas, merged_in_ods, with_huge_numbers_unformatted
from exactreg.data.text.notation import plain_spellings
from exactreg.errors import ExactregError, suggestion

Rows = list[list[Any]]


def sheet_rows(path: str | os.PathLike[str], sheet: str | int | None) -> Rows:
    """The rows from cell A1 on. An empty cell is an empty string."""
    try:
        from python_calamine import CalamineError
    except ImportError:
        raise ExactregError("Workbooks need python-calamine: pip install python-calamine.") from None

    try:
        content = Path(path).expanduser().read_bytes()
        try:
            name, rows = _chosen_sheet(content, path, sheet)
        except OverflowError:
            name, rows = _chosen_sheet(with_huge_numbers_unformatted(content), path, sheet)
        for line, position, cell in failed_formulas(content, name):
            rows.extend([] for _ in range(line + 1 - len(rows)))
            rows[line].extend([""] * (position + 1 - len(rows[line])))
            rows[line][position] = cell
    except OverflowError:
        raise ExactregError(
            f"A cell of {path} is formatted as a date or time, but is too large for one. "
            "Format it as a number, or save the workbook as .xlsx."
        ) from None
    except (CalamineError, OSError, ValueError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise ExactregError(f"Cannot read {path} as a workbook: {str(error).rstrip('.')}.") from None
    return rows


def _chosen_sheet(content: bytes, path: str | os.PathLike[str], sheet: str | int | None) -> tuple[str, Rows]:
    from python_calamine import load_workbook

    workbook = load_workbook(io.BytesIO(content))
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


def _only_table(workbook: Any, content: bytes, path: str | os.PathLike[str]) -> tuple[str, Rows]:
    """The visible sheet that holds data, passing over covers, notes and charts."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = {
        each.name: _rows(workbook, content, each.name)
        for each in workbook.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible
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


def _rows(workbook: Any, content: bytes, name: str) -> Rows:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        merged = merged_in_ods(content, name)
    try:
        rows: Rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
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
