"""A file of any format to a table."""

from collections.abc import Iterable, Sequence
from importlib import import_module

from exactreg.data.files.delimited import GivenOptions, read_delimited
from exactreg.data.files.signatures import file_format, foreign_refusal
from exactreg.data.table import Table
from exactreg.errors import ExactregError
from exactreg.textfiles import FilePath
from exactreg.unpacking import unpacked


def read_table(
    path: FilePath,
    *,
    sheet: str | int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    skip: int = 0,
    names: Sequence[str] | None = None,
    missing: str | Sequence[str] | None = None,
    drop: int | Iterable[int] = (),
    totals: str = "refuse",
) -> Table:
    """Read delimited text, a workbook, Parquet, or a file of Stata or SPSS. Any of them may be compressed.

    "-" is standard input. Ordinary files need no options.

    sheet: a workbook's sheet, by name or by position from 1. Needed only if several hold data.
    delimiter: one character, "tab", or "space" for any run of spaces and tabs.
    decimal: the decimal mark, "." or ",". The other one then separates thousands.
    skip: the number of lines to ignore at the top.
    names: the column names. They replace a first line of words, and precede a first line with numbers.
    missing: the texts that mean missing, in place of NA, NaN and nan. An empty cell always does.
    drop: the numbers, from 1, of lines that are not data, such as a row of units.
    totals: "refuse", "drop" or "keep" the rows that look like totals, means or other summaries.
    """
    options = GivenOptions(
        delimiter=delimiter,
        decimal=decimal,
        skip=skip,
        names=names,
        missing=missing,
        drop=drop,
        totals=totals,
    )
    with unpacked(path) as plain:
        return _read(plain, sheet, options)


def _read(path: FilePath, sheet: str | int | None, options: GivenOptions) -> Table:
    kind = file_format(path)
    if kind == "text":
        _refuse_options(path, "workbooks", sheet=sheet is not None)
        return read_delimited(path, options)
    if kind == "workbook":
        _refuse_options(path, "text files", delimiter=options["delimiter"])
        _require("python-calamine", "Workbooks")
        from exactreg.data.files.workbooks import read_sheet

        return read_sheet(path, sheet, options)
    if kind not in ("Parquet", "Stata", "SPSS"):
        raise foreign_refusal(path, kind)
    _refuse_options(path, "workbooks", sheet=sheet is not None)
    _refuse_options(path, "text files", **{**options, "totals": options["totals"] == "drop"})
    if kind != "Parquet":
        _require("pyreadstat", f"{kind} files")
        from exactreg.data.files.labelled import read_labelled

        return read_labelled(path, kind)
    _require("pyarrow", "Parquet files")
    from exactreg.data.files.parquet import read_parquet

    return read_parquet(path)


def _require(package: str, files: str) -> None:
    try:
        import_module(package.replace("-", "_"))
    except ImportError:
        raise ExactregError(f"{files} need {package}: pip install {package}.") from None


def _refuse_options(path: FilePath, meant_for: str, **given: object) -> None:
    for name, value in given.items():
        if value:
            raise ExactregError(f"{name}= (--{name}) is for {meant_for}, and {path} is not one.")
