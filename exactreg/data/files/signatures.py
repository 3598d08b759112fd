"""Telling a file's format from its first bytes. Names mislead: many programs export text as .xls."""

import re

from exactreg.errors import ExactregError
from exactreg.textfiles import FilePath
from exactreg.unpacking import first_bytes

_SAVE = "Save it as CSV"
_READ = {
    "Parquet": rb"PAR1\x15",
    "workbook": rb"\xd0\xcf\x11\xe0|PK\x03\x04",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0",
    "SPSS": rb"\$FL[23]@|.{40}ASCII SPSS PORT",
}
# For each format that is not read: how it begins, and what to do.
_FOREIGN = {
    "a SAS file": (
        rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
        f"{_SAVE}, or pass the frame from pandas.read_sas",
    ),
    "an R data file (.rds or .RData)": (
        rb"RD[ABX][23]\n|[XB]\n\0\0\0|A\n[23]\n\d{6}\n\d{6}\n",
        f"{_SAVE} with write.csv in R",
    ),
    "an Arrow or Feather file": (rb"ARROW1\0|FEA1\0", "Pass the frame from pandas.read_feather"),
    "a MATLAB file": (rb"MATLAB \d\.\d MAT-file", _SAVE),
    "an HDF5 file": (rb"\x89HDF", _SAVE),
    "a numpy file": (rb"\x93NUMPY", "Pass the array from numpy.load"),
    "a Python pickle": (rb"\x80[\x02-\x05]", _SAVE),
    "an SQLite database": (rb"SQLite format 3\0", "Export the table as CSV"),
    "a PDF document": (rb"%PDF-", "Copy its table into a CSV file"),
    "compressed with Zstandard": (rb"\x28\xb5\x2f\xfd", "Unpack it"),
    "a 7z, RAR or tar archive": (rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ][0 ]", "Unpack it"),
}


def file_format(path: FilePath) -> str:
    """Either "text", a key of `_READ` or words for another format. The file must have been unpacked."""
    start = first_bytes(path)
    signatures = _READ | {kind: begins for kind, (begins, _) in _FOREIGN.items()}
    return next((kind for kind, begins in signatures.items() if re.match(begins, start, re.S)), "text")


def foreign_refusal(path: FilePath, kind: str) -> ExactregError:
    return ExactregError(
        f"{path} is {kind}, but only delimited text, workbooks, Parquet and the files of Stata and SPSS "
        f"are read. {_FOREIGN[kind][1]}."
    )
