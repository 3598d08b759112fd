"""What calamine misses or stumbles on, from the XML of an .xlsx or .ods sheet."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, fromstring

from exactreg.data.text.lookalikes import SPREADSHEET_ERROR

_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*>\s*<f\b(?:[^>]*/>|[^<]*</f>)\s*(?:<v ?/>|<v></v>)?\s*</c>'
)
_FORMULA_WITH_VALUE = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*>\s*<f\b(?:[^>]*/>|[^<]*</f>)\s*<v>([^<]+)</v>')
_STYLED_NUMBER = re.compile(
    rb'(<c\b[^>]*?) s="\d+"([^>]*>\s*(?:<f\b(?:[^>]*/>|[^<]*</f>)\s*)?<v>(-?\d+\.?\d*(?:[eE][-+]?\d+)?)</v>)'
)
_MOST_DAYS = 999_999_999  # in a timedelta
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class UnsavedFormula:
    """A formula whose result is not in the file, as in a workbook that a script wrote."""

    def __str__(self) -> str:
        return "=..."


# A row and a column, counted from 0, and what the cell there should be read as.
_Found = Iterator[tuple[int, int, UnsavedFormula | str]]


def failed_formulas(content: bytes, sheet: str) -> _Found:
    """The formulas that calamine gives as empty or as 0, which would drop or falsify their rows."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if "content.xml" in archive.namelist():
                yield from _in_ods(archive.read("content.xml"), sheet)
            else:
                xml = _xlsx_part(archive, sheet)
                yield from _in_xlsx(xml, bool(xml) and b"fullCalcOnLoad" in archive.read("xl/workbook.xml"))


def merged_in_ods(content: bytes, sheet: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The top and bottom cells of each range that is merged down."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read("content.xml")
    if b"number-rows-spanned" in xml:
        for line, position, cell in _ods_cells(xml, sheet):
            if (height := int(cell.get(f"{_ODS_TABLE}number-rows-spanned", 1))) > 1:
                yield (line, position), (line + height - 1, position)


def with_huge_numbers_unformatted(content: bytes) -> bytes:
    """An .xlsx workbook in which no number that is too large for a date or a duration is formatted as one."""

    def plain(cell: re.Match[bytes]) -> bytes:
        return cell[1] + cell[2] if abs(float(cell[3])) >= _MOST_DAYS else cell[0]

    if not content.startswith(b"PK"):
        return content
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            target.writestr(name, _STYLED_NUMBER.sub(plain, part) if name.endswith(".xml") else part)
    return copy.getvalue()


def _xlsx_part(archive: zipfile.ZipFile, sheet: str) -> bytes:
    try:
        sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        attributes = {each.get("name"): each.attrib for each in sheets}[sheet]
        link = {key.rpartition("}")[2]: value for key, value in attributes.items()}["id"]
        target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
        return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    except KeyError:
        return b""


def _in_xlsx(xml: bytes, asks_to_be_calculated: bool) -> _Found:
    if b"</f>" not in xml:
        return
    unsaved = _FORMULA_WITHOUT_VALUE.findall(xml)
    # XlsxWriter, which pandas and polars use, stores 0 as the result of every formula.
    saved = _FORMULA_WITH_VALUE.findall(xml) if asks_to_be_calculated else []
    if all(value == b"0" for _, _, value in saved):
        unsaved += [(letters, number) for letters, number, _ in saved]
    for letters, number in unsaved:
        column = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
        yield int(number) - 1, column - 1, UnsavedFormula()


def _in_ods(xml: bytes, sheet: str) -> _Found:
    """An error may be stored as the number 0, and show only in the cell's text."""
    if b":formula=" not in xml:
        return
    for line, position, cell in _ods_cells(xml, sheet):
        if cell.get(f"{_ODS_TABLE}formula"):
            shown = cell.findtext("{*}p")
            if shown is None and cell.get(_ODS_TYPE) is None:
                yield line, position, UnsavedFormula()
            elif shown and re.fullmatch(SPREADSHEET_ERROR, shown) and shown.strip("#"):
                yield line, position, shown


def _ods_cells(xml: bytes, sheet: str) -> Iterator[tuple[int, int, Element]]:
    for table in fromstring(xml).iter(f"{_ODS_TABLE}table"):
        if table.get(f"{_ODS_TABLE}name") == sheet:
            for line, row in _numbered(table.iter(f"{_ODS_TABLE}table-row"), "rows"):
                yield from ((line, position, cell) for position, cell in _numbered(row, "columns"))


def _numbered(elements: Iterable[Element], kind: str) -> Iterator[tuple[int, Element]]:
    """One element may stand for a run of equal rows or cells, and has the number of the first."""
    number = 0
    for element in elements:
        yield number, element
        number += int(element.get(f"{_ODS_TABLE}number-{kind}-repeated", 1))
