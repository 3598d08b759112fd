"""Writes the made-up trial.csv as workbooks: .xls and .ods by LibreOffice, and .xlsb record by record."""

import csv
import datetime
import struct
import subprocess
import tempfile
import zipfile
from pathlib import Path

import openpyxl

HERE = Path(__file__).parent
FORMULAS = {"#DIV/0!": "=1/0", "#N/A": "=NA()"}
ERROR_CODES = {"#DIV/0!": 0x07, "#N/A": 0x2A}
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def stored(text):
    if text.count("-") == 2:
        return datetime.date.fromisoformat(text)
    if text.endswith(":00:00"):
        return datetime.timedelta(hours=int(text[:-6]))
    return float(text) if text[:1].isdigit() else {"TRUE": True, "FALSE": False}.get(text, text)


def by_libreoffice(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([FORMULAS.get(cell, cell) if cell != "" else None for cell in row])
    with tempfile.TemporaryDirectory() as folder:
        # With the other format, LibreOffice would save the truth values as numbers.
        for kind, truth_format in {"xls": "General", "ods": "BOOLEAN"}.items():
            for cell in book.active["D"][3:]:
                cell.number_format = truth_format
            book.save(source := Path(folder, "trial.xlsx"))
            subprocess.run(
                ["soffice", "--headless", "--convert-to", kind, "--outdir", HERE, source], check=True
            )


def record(kind, body=b""):
    head = [kind] if kind < 128 else [kind % 128 + 128, kind // 128]
    return bytes([*head, len(body)]) + body


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def cell_record(column, value):
    style = 0
    if isinstance(value, datetime.date):
        style, value = 1, float((value - datetime.date(1899, 12, 30)).days)
    elif isinstance(value, datetime.timedelta):
        style, value = 2, value / datetime.timedelta(days=1)
    place = struct.pack("<II", column, style)
    if value in ERROR_CODES:
        return record(11, place + bytes([ERROR_CODES[value]]) + bytes(10))  # The result of a formula.
    if isinstance(value, bool):
        return record(4, place + bytes([value]))
    return (
        record(6, place + wide(value))
        if isinstance(value, str)
        else record(5, place + struct.pack("<d", value))
    )


def as_xlsb(rows):
    cells = b""
    for number, row in enumerate(rows):
        cells += record(0, struct.pack("<I", number) + bytes(13))
        cells += b"".join(cell_record(column, value) for column, value in enumerate(row) if value != "")
    extent = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[-1]) - 1))
    formats = b"".join(record(47, struct.pack("<HH", 0, code) + bytes(12)) for code in (0, 14, 46))
    sheet = record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Sheet"))
    link = f'<Relationship Id="rId1" Type="{LINKS}/worksheet" Target="worksheets/sheet1.bin"/>'
    parts = {
        "workbook.bin": record(131)
        + record(143)
        + sheet
        + record(144)
        + record(157, bytes(26))
        + record(132),
        "_rels/workbook.bin.rels": f"<Relationships>{link}</Relationships>",
        "styles.bin": record(278) + record(617, struct.pack("<I", 3)) + formats + record(618) + record(279),
        "worksheets/sheet1.bin": record(129) + extent + record(145) + cells + record(146) + record(130),
    }
    with zipfile.ZipFile(HERE / "trial.xlsb", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(f"xl/{name}", content)


if __name__ == "__main__":
    lines = (HERE / "trial.csv").read_text("utf-8").splitlines()
    table = [list(map(stored, row)) for row in csv.reader(lines)]
    by_libreoffice(table)
    as_xlsb(table)
