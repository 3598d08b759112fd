"""What a column becomes once it is read: numbers or a factor."""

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

_DECIMAL = re.compile(r"[-+]?(?:[0-9]++|[0-9]*+[.,][0-9]++)(?:[eE][-+]?[0-9]{1,4})?")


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
    """

    codes: np.ndarray
    levels: tuple[str, ...]
    missing: np.ndarray | None = None
    as_written: bool = False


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


class Source(Protocol):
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
