"""Telling a file's format from its first bytes. Names mislead: many programs export text as .xls."""

import os
import re
from contextlib import suppress

from exactreg.errors import ExactregError
from exactreg.textfiles import FilePath

_SAVE = "Save it as CSV"
_UNPACK = "Unpack it, or pass the frame from pandas.read_csv"
_R_DATA = "an R data file (.rds or .RData)"
_ZIP = "a zip archive"
# For each format that is not read: how it begins, and what to do.
_FOREIGN = {
    "an SPSS file": (rb"\$FL[23]@|.{40}ASCII SPSS PORT", f"{_SAVE}, or pass the frame from pandas.read_spss"),
    "a Stata file": (
        rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0",
        f"{_SAVE}, or pass the frame from pandas.read_stata",
    ),
    "a SAS file": (
        rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
        f"{_SAVE}, or pass the frame from pandas.read_sas",
    ),
    _R_DATA: (rb"RD[ABX][23]\n|[XB]\n\0\0\0|A\n[23]\n\d{6}\n\d{6}\n", f"{_SAVE} with write.csv in R"),
    "an Arrow or Feather file": (rb"ARROW1\0|FEA1\0", "Pass the frame from pandas.read_feather"),
    "a MATLAB file": (rb"MATLAB \d\.\d MAT-file", _SAVE),
    "an HDF5 file": (rb"\x89HDF", _SAVE),
    "a numpy file": (rb"\x93NUMPY", "Pass the array from numpy.load"),
    "a Python pickle": (rb"\x80[\x02-\x05]", _SAVE),
    "an SQLite database": (rb"SQLite format 3\0", "Export the table as CSV"),
    "a PDF document": (rb"%PDF-", "Copy its table into a CSV file"),
    "compressed with gzip": (rb"\x1f\x8b", _UNPACK),
    "compressed with bzip2": (rb"BZh\d1AY&SY", _UNPACK),
    "compressed with xz": (rb"\xfd7zXZ", _UNPACK),
    "compressed with Zstandard": (rb"\x28\xb5\x2f\xfd", _UNPACK),
    "a 7z, RAR or tar archive": (rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ][0 ]", "Unpack it"),
    _ZIP: (rb"PK\x03\x04", "Unpack it"),
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml", "[Content_Types].xml"}


def file_format(path: FilePath) -> str:
    """Either "text", "workbook", "Parquet" or words for another format. A pipe is taken for text."""
    start = b""
    # The text reader says what is wrong with a path.
    with suppress(OSError, TypeError, ValueError):
        if path != "-" and os.path.isfile(path := os.path.expanduser(path)):
            with open(path, "rb") as file:
                start = file.read(512)
    if start.startswith(b"PAR1\x15"):
        return "Parquet"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook"
    kind = next((kind for kind, (begins, _) in _FOREIGN.items() if re.match(begins, start, re.S)), "text")
    if kind == _ZIP and _may_be_workbook(path):
        return "workbook"
    # R compresses what it saves.
    if kind.startswith("compressed") and os.fspath(path).lower().endswith((".rds", ".rda", ".rdata")):
        return _R_DATA
    return kind


def foreign_refusal(path: FilePath, kind: str) -> ExactregError:
    return ExactregError(
        f"{path} is {kind}, but only delimited text, workbooks and Parquet are read. {_FOREIGN[kind][1]}."
    )


def _may_be_workbook(path: FilePath) -> bool:
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return True  # The workbook reader describes the damage.
