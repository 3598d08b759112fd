"""Formulas with no result that calamine gives as empty or as 0, which would drop or falsify their rows."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from exactreg.data.text.lookalikes import SPREADSHEET_ERROR

_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*>\s*<f\b(?:[^>]*/>|[^<]*</f>)\s*(?:<v ?/>|<v></v>)?\s*</c>'
)
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class UnsavedFormula:
    """A formula whose result is not in the file, as in a workbook that a script wrote."""

    def __str__(self) -> str:
        return "=..."


# A row and a column, counted from 0, and what the cell there should be read as.
_Found = Iterator[tuple[int, int, UnsavedFormula | str]]


def failed_formulas(content: bytes, sheet: str) -> _Found:
    """Those of an .xlsx or .ods workbook. The binary formats are not searched."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if "content.xml" in archive.namelist():
                yield from _in_ods(archive.read("content.xml"), sheet)
            else:
                yield from _in_xlsx(_xlsx_part(archive, sheet))


def _xlsx_part(archive: zipfile.ZipFile, sheet: str) -> bytes:
    try:
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        attributes = {each.get("name"): each.attrib for each in sheets}[sheet]
        link = {key.rpartition("}")[2]: value for key, value in attributes.items()}["id"]
        target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
        return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    except KeyError:
        return b""


def _in_xlsx(xml: bytes) -> _Found:
    if b"</f>" not in xml:
        return
    for letters, number in _FORMULA_WITHOUT_VALUE.findall(xml):
        column = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
        yield int(number) - 1, column - 1, UnsavedFormula()


def _in_ods(xml: bytes, sheet: str) -> _Found:
    """An error may be stored as the number 0, and show only in the cell's text."""
    if b":formula=" not in xml:
        return
    tables = ElementTree.fromstring(xml).iter(f"{_ODS_TABLE}table")
    rows = (
        row
        for table in tables
        if table.get(f"{_ODS_TABLE}name") == sheet
        for row in table.iter(f"{_ODS_TABLE}table-row")
    )
    for line, row in _numbered(rows, "rows"):
        for position, cell in _numbered(iter(row), "columns"):
            if cell.get(f"{_ODS_TABLE}formula"):
                shown = cell.findtext("{*}p")
                if shown is None and cell.get(_ODS_TYPE) is None:
                    yield line, position, UnsavedFormula()
                elif shown and re.fullmatch(SPREADSHEET_ERROR, shown) and shown.strip("#"):
                    yield line, position, shown


def _numbered(
    elements: Iterator[ElementTree.Element], kind: str
) -> Iterator[tuple[int, ElementTree.Element]]:
    """One element may stand for a run of equal rows or cells, and has the number of the first."""
    number = 0
    for element in elements:
        yield number, element
        number += int(element.get(f"{_ODS_TABLE}number-{kind}-repeated", 1))
