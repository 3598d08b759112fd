"""Named columns, each converted when it is first asked for."""

import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from exactreg.data import variables
from exactreg.data.variables import Categorical, Holding, Numeric, Origin, RawColumn, are_codes, row_number
from exactreg.errors import ExactregError, UnknownNameError, suggestion

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import DTypeLike


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


@dataclass(frozen=True, eq=False)
class RowIndex:
    """The pandas index of some rows. They were `reordered` if their columns came in different orders."""

    labels: "pd.Index"
    reordered: bool = False


@dataclass(eq=False, repr=False)
class Table:
    """The columns of a file or frame. One that is never used is never looked at, so it cannot stop a fit.

    `row_names` are columns that label the rows. They are not among `names`, but can be asked for.
    """

    sources: Sequence[tuple[str, Callable[[], RawColumn]]]
    nrows: int
    floats: str = "auto"
    place: Callable[[int], str] = row_number
    index: RowIndex | None = None
    row_names: Collection[str] = ()
    borrowed: Sequence[tuple[str, object]] | None = None  # Columns that their owner may still edit.
    before: int = 0  # The rows that precede these, in a file whose chunks are numbered.

    def __post_init__(self) -> None:
        variables.require_reading(self.floats)
        self._known = tuple(dict(self.sources))
        self.names = tuple(name for name in self._known if name not in self.row_names)
        self._columns: dict[str, Numeric | Categorical] = {}

    def __repr__(self) -> str:
        return f"<Table of {self.nrows} rows: {', '.join(self.names)}>"

    def keys(self) -> tuple[str, ...]:
        """With these and indexing, {**table, "e": fit.resid} adds a column."""
        return self.names

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, name: str) -> "TableColumn":
        if self.index is not None:
            raise ExactregError("A column of this table would lose its pandas index. Take it from the frame.")
        return TableColumn(self, self.origin(str(name)).name)

    def with_floats(self, floats: str) -> "Table":
        """The same data with its float columns read another way."""
        return replace(self, floats=floats)

    def resolve(self, name: str) -> str | None:
        """The column with this name, or else the only one that differs from it in letter case or spacing."""
        if name in self._known:
            return name
        matches = [known for known in self._known if _folded(known) == _folded(name)]
        return matches[0] if len(matches) == 1 else None

    def column(self, name: str) -> Numeric | Categorical:
        """Numbers or a factor, whichever the column holds."""
        origin = self.origin(name)
        if origin.name not in self._columns:
            self._columns[origin.name] = self.source(origin.name).read(origin, self.floats)
        return self._columns[origin.name]

    def labels(self, name: str, as_written: bool = False) -> Numeric | Categorical:
        """A column that only tells rows apart. Its text stays as written, though it may look like numbers.

        A file has no other way to hold numbers, so there they stay numbers unless they are codes,
        or `as_written` is asked for.
        """
        origin = self.origin(name)
        found = self.column_or_words(name)
        if isinstance(found, Categorical) or (found.logical and not as_written):
            return found
        source = self.source(origin.name)
        holds: Holding = getattr(source, "holds", "cells")
        if holds == "numbers" or (holds == "plain integers" and not as_written):
            return found
        written = replace(source.read_labels(origin), as_written=True)
        return written if holds == "text" or as_written or are_codes(written.levels) else found

    def column_or_words(self, name: str) -> Numeric | Categorical:
        """What `column` gives, or where that refuses a cell, the factor of the cells as they are written."""
        origin = self.origin(name)
        try:
            return self.column(name)
        except ExactregError:
            return replace(self.source(origin.name).read_labels(origin), as_written=True)

    def origin(self, name: str) -> Origin:
        if (known := self.resolve(name)) is None:
            raise UnknownNameError(f"There is no column {name!r}. {suggestion(name, self.names)}")
        return Origin(known, self.place)

    def source(self, name: str) -> RawColumn:
        makers = [make for known, make in self.sources if known == name]
        if len(makers) > 1:
            raise ExactregError(
                f"The name {name!r} is a duplicate: {len(makers)} columns have it. Rename them; for a file, "
                "names= in read_table (--names) replaces the header."
            )
        source = makers[0]()
        if len(source) != self.nrows:
            raise ExactregError(
                f"Column {name!r} has {len(source)} values, but the data has {self.nrows} rows."
            )
        return source


@dataclass(frozen=True, eq=False)
class TableColumn(Collection[Fraction | str | None]):
    """As data it is read as it would be in its table. Iterating gives fractions or labels, and None."""

    table: Table
    name: str

    def __len__(self) -> int:
        return self.table.nrows

    def __iter__(self) -> Iterator[Fraction | str | None]:
        found = self.table.column(self.name)
        if isinstance(found, Categorical):
            return (None if code < 0 else found.levels[code] for code in found.codes.tolist())
        missing = found.missing
        return (None if missing is not None and missing[i] else found.fraction(i) for i in range(len(self)))

    def __array__(self, dtype: "DTypeLike | None" = None, copy: bool | None = None) -> np.ndarray:
        """Floats with NaN, or labels."""
        found = self.table.column(self.name)
        if isinstance(found, Categorical):
            return np.array(list(self), dtype or object)
        floats = found.column.floats()
        return np.asarray(floats if found.missing is None else np.where(found.missing, np.nan, floats), dtype)

    def __contains__(self, value: object) -> bool:
        return any(each == value for each in self)
