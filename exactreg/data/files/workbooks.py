"""The cells of one sheet of a workbook, as calamine reads them."""

import io
import os
import re
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from exactreg.data.text.notation import plain_spellings
from exactreg.errors import ExactregError, suggestion

Rows = list[list[Any]]

_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*>\s*<f\b(?:[^>]*/>|[^<]*</f>)\s*(?:<v ?/>|<v></v>)?\s*</c>'
)


class UnsavedFormula:
    """A formula whose result is not in the file, as in a workbook that a script wrote."""

    def __str__(self) -> str:
        return "=..."


def sheet_rows(path: str | os.PathLike[str], sheet: str | int | None) -> Rows:
    """The rows from cell A1 on. An empty cell is an empty string."""
    try:
        from python_calamine import CalamineError, load_workbook
    except ImportError:
        raise ExactregError('Workbooks need python-calamine: pip install "exactreg[excel]".') from None

    try:
        content = Path(path).expanduser().read_bytes()
        workbook = load_workbook(io.BytesIO(content))
        if sheet is None:
            name, rows = _only_table(workbook, path)
        else:
            name = _sheet_name(workbook.sheet_names, sheet)
            rows = _rows(workbook, name)
        _mark_unsaved_formulas(rows, _sheet_xml(content, name))
    except (CalamineError, OSError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise ExactregError(f"Cannot read {path} as a workbook: {str(error).rstrip('.')}.") from None
    return rows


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


def _only_table(workbook: Any, path: str | os.PathLike[str]) -> tuple[str, Rows]:
    """The visible sheet that holds data, passing over covers, notes and charts."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = {
        each.name: _rows(workbook, each.name)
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


def _rows(workbook: Any, name: str) -> Rows:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), None
    rows: Rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A cell merged down over rows of data belongs to each of them, but is stored only in the first.
    for (top, left), (bottom, _) in merged or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(type(cell) in (int, float) for cell in row):
                row[left] = rows[top][left]
    return rows


def _sheet_xml(content: bytes, name: str) -> bytes:
    """The sheet's part of an .xlsx file; nothing for the other formats."""
    if not content.startswith(b"PK"):
        return b""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        try:
            sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            attributes = {each.get("name"): each.attrib for each in sheets}[name]
            link = {key.rpartition("}")[2]: value for key, value in attributes.items()}["id"]
            target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
            return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        except KeyError:
            return b""


def _mark_unsaved_formulas(rows: Rows, xml: bytes) -> None:
    """calamine gives them as empty cells, which would drop their rows."""
    if b"</f>" not in xml:
        return
    for letters, number in _FORMULA_WITHOUT_VALUE.findall(xml):
        column = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
        rows.extend([] for _ in range(int(number) - len(rows)))
        row = rows[int(number) - 1]
        row.extend([""] * (column - len(row)))
        row[column - 1] = UnsavedFormula()
