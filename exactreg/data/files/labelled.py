"""Reading the files of Stata and SPSS, whose values may have labels."""

import io
import math
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyreadstat

from exactreg.data.files.isolation import CrashError, isolated
from exactreg.data.memory.sources import Levels, NumberArray, Strings, Values, label
from exactreg.data.table import Table
from exactreg.data.variables import Categorical, Numeric, Origin, RawColumn, distinct
from exactreg.errors import ExactregError
from exactreg.textfiles import FilePath

if TYPE_CHECKING:
    from pyreadstat import metadata_container

# pyreadstat makes a Python object of each value, and goes through the whole file for any column.
_VALUES_AT_ONCE = 1 << 22
_READ_ERRORS = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, MemoryError, CrashError)
_STATA_EPOCH, _SPSS_EPOCH = datetime(1960, 1, 1), datetime(1582, 10, 14)
# For the formats that show a number as a time: its zero, its unit, and whether it is a whole day.
_TIME_FORMATS = {
    r"%-?t?d": (_STATA_EPOCH, timedelta(days=1), True),
    r"%-?tc": (_STATA_EPOCH, timedelta(milliseconds=1), False),
    r"DATETIME|YMDHMS": (_SPSS_EPOCH, timedelta(seconds=1), False),
    r"[AEJS]?DATE|(Q|MO|WK)YR": (_SPSS_EPOCH, timedelta(seconds=1), True),
}


def read_labelled(path: FilePath, program: str) -> Table:
    file = _File(path, program)
    if not file.nrows:
        raise ExactregError(f"{path} has no rows of data.")
    return Table([(name, partial(file.column, name)) for name in file.names], file.nrows)


class _File:
    """The content of a file. A column is decoded when it is first asked for, along with its neighbours."""

    def __init__(self, path: FilePath, program: str) -> None:
        self.name, self.program = str(path), program
        self.content = Path(path).expanduser().read_bytes()
        # The value labels come last, and without them a factor would pass for numbers.
        if self.content.startswith(b"<stata_dta>") and self.content.rfind(b"</stata_dta>") < 0:
            raise ExactregError(f"Cannot read {path} as a file of Stata: its end is cut off.")
        self.columns: dict[str, RawColumn] = {}
        described = self._read(metadataonly=True)[1]
        self.names: list[str] = described.column_names
        if not all(self.names):
            raise ExactregError(f"Cannot read {path} as a file of {program}: a column has no name.")
        # SPSS need not state the number of rows, and a damaged file may state too many.
        self.nrows = max(described.number_rows or 0, 0)
        self.nrows = len(self.column(self.names[0])) if self.names else 0

    def column(self, name: str) -> RawColumn:
        if name not in self.columns:
            width = max(_VALUES_AT_ONCE // max(self.nrows, 1), 1)
            start = self.names.index(name) // width * width
            values, described = self._read(usecols=self.names[start : start + width])
            self.columns |= {each: _column(values[each], each, described) for each in values}
        return self.columns[name]

    def _read(
        self, metadataonly: bool = False, usecols: list[str] | None = None
    ) -> tuple[Mapping[str, list], "metadata_container"]:
        spss = pyreadstat.read_sav if self.content.startswith(b"$FL") else pyreadstat.read_por
        read = partial(
            pyreadstat.read_dta if self.program == "Stata" else spss,
            io.BytesIO(self.content),
            metadataonly=metadataonly,
            usecols=usecols,
            disable_datetime_conversion=True,
            output_format="dict",
        )
        try:
            # Damaged bytes can crash its reader of SPSS files.
            return read() if self.program == "Stata" else isolated(read)
        except _READ_ERRORS as error:
            reason = str(error).rstrip(".") or "it claims too many rows"
            raise ExactregError(f"Cannot read {self.name} as a file of {self.program}: {reason}.") from None


def _column(values: list, name: str, described: "metadata_container") -> RawColumn:
    """Every kind of missing value has come as None."""
    storage, labels = described.readstat_variable_types[name], described.variable_value_labels.get(name, {})
    if storage == "string":
        codes, texts = distinct(values)
        strings = Strings(codes, [text or "" for text in texts])
        if not any(text in labels for text in texts if text):
            return strings
        present = sorted(filter(None, texts))
        position = {text: code for code, text in enumerate(present)}
        return Levels(np.array([position.get(text, -1) for text in texts])[codes], _names(present, labels))
    floats = np.array(values, np.float32 if storage == "float" else np.float64)
    missing = np.isnan(floats)
    is_whole = storage.startswith("int")
    numbers = NumberArray(np.where(missing, 0, floats).astype(np.int32) if is_whole else floats, missing)
    shown = described.original_variable_types.get(name) or ""
    if time := next((time for pattern, time in _TIME_FORMATS.items() if re.match(pattern, shown)), None):
        with suppress(OverflowError):  # Beyond the calendar, they stay numbers.
            return _times(floats, *time)
    return _Labelled.of(numbers, labels) if labels else numbers


def _times(counts: np.ndarray, zero: datetime, unit: timedelta, is_day: bool) -> Values:
    values, codes = np.unique(counts, return_inverse=True)
    times = [None if math.isnan(value) else zero + value * unit for value in values.tolist()]
    shown = [time.date() if time and is_day else time for time in times]
    return Values([shown[code] for code in codes.tolist()])


def _names(codes: list, labels: Mapping) -> list[str]:
    """A code without a label is its own name. Codes that share a label remain different levels."""
    names = [labels.get(code, "").strip() or label(code) for code in codes]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({label(code)})" for name, code in zip(names, codes)]


@dataclass(frozen=True, eq=False, kw_only=True)
class _Labelled(Levels):
    """Numbers with value labels. They are a factor if every value that occurs has one."""

    numbers: NumberArray
    is_factor: bool
    holds = "text"

    @classmethod
    def of(cls, numbers: NumberArray, labels: Mapping) -> "_Labelled":
        assert numbers.missing is not None
        values = np.unique(numbers.values[~numbers.missing])
        codes = np.where(numbers.missing, -1, np.searchsorted(values, numbers.values))
        is_factor = len(values) > 0 and all(labels.get(value, "").strip() for value in values.tolist())
        return cls(codes, _names(values.tolist(), labels), numbers=numbers, is_factor=is_factor)

    def read(self, origin: Origin, floats: str) -> Numeric | Categorical:  # type: ignore[override]
        return self.read_labels(origin) if self.is_factor else self.numbers.read(origin, floats)

    def read_labels(self, origin: Origin) -> Categorical:
        found = super().read_labels(origin)
        return replace(found, as_written=True, numbers=self.numbers.read(origin, "auto"))
