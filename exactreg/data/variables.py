"""What a column becomes once it is read: numbers, or a factor whose levels are labelled as R labels them."""

import re
import reprlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Literal, Protocol, cast

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled
from exactreg.data.scaling import narrowed
from exactreg.errors import ExactregError, require_choice
from exactreg.numbers.rounding import rational_to_decimal, trimmed

_DECIMAL = re.compile(r"[-+]?(?:[0-9]++|[0-9]*+[.,][0-9]++)(?:[eE][-+]?[0-9]{1,4})?")
_CODE = re.compile(r"[-+]?0[0-9]|.*/|[0-9]+E[0-9]")


@dataclass(frozen=True, eq=False)
class Numeric:
    """Exact numbers, with 0 at the missing rows. `missing` is None when no row is.

    `reading` tells how floats were read, or that text such as 1/2 was divided.
    """

    column: Column
    missing: np.ndarray | None = None
    reading: Literal["exact", "decimal", "binary", "fraction"] = "exact"
    logical: bool = False

    def fraction(self, row: int) -> Fraction:
        """One entry of a column as it was read, which is always rational."""
        return cast(Fraction, self.column.item(row))


@dataclass(frozen=True, eq=False)
class Categorical:
    """A factor: each code is a position in `levels`, or -1 at a missing row. Every level occurs.

    With `as_written`, the levels are text as it was given, even where they look like numbers.
    Where the levels are value labels, `numbers` holds the values behind them, which serve in arithmetic.
    """

    codes: np.ndarray
    levels: tuple[str, ...]
    missing: np.ndarray | None = None
    as_written: bool = False
    numbers: Numeric | None = None


def row_number(row: int) -> str:
    """A row of data in memory, counted from 1."""
    return f"row {row + 1}"


@dataclass(frozen=True)
class Origin:
    """Where a column comes from, so that a refusal can point there."""

    name: str
    place: Callable[[int], str] = row_number

    def refusal(self, row: int, found: object, complaint: str) -> ExactregError:
        return ExactregError(
            f"Column {self.name!r}, {self.place(int(row))}: {reprlib.repr(found)} {complaint}"
        )


# The "cells" of a file may mean either numbers or text. Plain integers are spelt alike as both.
Holding = Literal["numbers", "text", "cells", "plain integers"]


class RawColumn(Protocol):
    """A column that has not been converted yet. It may say what it `holds`, which is otherwise "cells"."""

    def __len__(self) -> int: ...

    def read(self, origin: Origin, floats: str) -> Numeric | Categorical:
        """What the values are, or a refusal."""

    def read_labels(self, origin: Origin) -> Categorical:
        """The values as words, for a column that serves as labels."""


def require_reading(floats: str) -> None:
    require_choice("floats option", floats, ("auto", "decimal", "binary"))


def if_any(mask: np.ndarray | None) -> np.ndarray | None:
    return mask if mask is not None and mask.any() else None


def logical(values: np.ndarray, missing: np.ndarray | None) -> Numeric:
    return Numeric(Scaled(values), if_any(missing), logical=True)


def decimal_of(label: str) -> Decimal | None:
    return Decimal(label.replace(",", ".")) if _DECIMAL.fullmatch(label) else None


def sorted_levels(labels: Collection[str]) -> list[str]:
    """In increasing order if all are decimals, and otherwise in that of their code points."""
    if all(map(_DECIMAL.fullmatch, labels)):
        return sorted(labels, key=lambda label: (decimal_of(label), label))
    return sorted(labels)


def factor(codes: np.ndarray, labels: Sequence[str | None], *, sort: bool) -> Categorical:
    """The factor whose rows are labels[codes]. Equal labels merge; code -1 and label None are missing."""
    occurs = np.bincount(codes.astype(np.intp) + 1, minlength=len(labels) + 1)[1:].tolist()
    found = dict.fromkeys(label for label, count in zip(labels, occurs) if count and label is not None)
    levels = tuple(sorted_levels(found) if sort else found)
    position: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    recoded = narrowed(np.array([position.get(label, -1) for label in [*labels, None]]))[codes]
    return Categorical(recoded, levels, if_any(recoded < 0))


def distinct(values: Sequence) -> tuple[np.ndarray, list]:
    """Codes, and the distinct values in order of appearance."""
    position = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(position.__getitem__, values), np.intp, len(values)), list(position)


def are_codes(texts: Collection[str]) -> bool:
    """Whether these distinct cells of a file, which are all numbers, would lose something as numbers.

    >>> are_codes(["1.1", "1.10"]), are_codes(["01", "02"]), are_codes(["0.50", "1", "1.0"])
    (True, True, False)
    """
    if any(map(_CODE.match, texts)):
        return True
    if all(map(str.isdigit, texts)):
        return False
    # Programs differ on whether a whole number ends in ".0", and on the sign of zero.
    spellings = {re.sub(r"(?<=[0-9])[.,]0{1,2}$", "", text) for text in texts} - {"-0"}
    values = [value for value in map(decimal_of, spellings) if value is not None]
    return len(set(values)) < len(values)


def factor_of(numbers: Numeric) -> Categorical:
    """The factor with one level for each distinct number, in increasing order."""
    column = numbers.column
    keys = column.values if isinstance(column, Scaled) else np.array([*map(column.item, range(len(column)))])
    _, first_rows, codes = np.unique(keys, return_index=True, return_inverse=True)
    values = [numbers.fraction(row) for row in first_rows.tolist()]
    if numbers.logical:
        labels = ["TRUE" if value else "FALSE" for value in values]
    else:
        labels = number_labels(values, numbers.reading)
    if numbers.missing is not None:
        codes[numbers.missing] = -1
    return factor(codes, labels, sort=False)


def number_labels(values: Sequence[Fraction], reading: str) -> list[str]:
    """As R writes integers, if all are whole and none was a float, and otherwise as it writes doubles."""
    whole = reading == "exact" and all(value.denominator == 1 and abs(value) < 10**100 for value in values)
    return [str(value) if whole or _is_long_integer(value) else double_label(value) for value in values]


def _is_long_integer(value: Fraction) -> bool:
    """An identifier of sixteen digits, which a double holds exactly but fifteen digits would merge."""
    return value.denominator == 1 and 10**15 < abs(value) <= 2**53 and value % 10 != 0


def double_label(value: Fraction) -> str:
    """Fifteen significant digits, in scientific notation only where that is shorter.

    >>> double_label(Fraction(1, 3)), double_label(Fraction(100000)), double_label(Fraction(1, 1000))
    ('0.333333333333333', '1e+05', '0.001')
    """
    rounded = trimmed(rational_to_decimal(value, 15))
    digits, _, exponent = f"{rounded:e}".partition("e")
    return min(f"{rounded:f}", f"{digits}e{int(exponent):+03d}", key=len)
