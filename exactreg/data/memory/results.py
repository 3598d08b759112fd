"""A fit's results as data. They know which rows they belong to, and their numbers stay exact."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.caching import cached_property
from exactreg.data.table import RowIndex
from exactreg.data.variables import Categorical, Numeric, Origin, RawColumn

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Places:
    """Where some rows stand among the `total` rows of their data, all of which the `index` labels."""

    total: int
    dropped: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))
    index: RowIndex | None = None

    def __len__(self) -> int:
        return self.total - len(self.dropped)

    @cached_property
    def positions(self) -> np.ndarray:
        positions = np.delete(np.arange(self.total), self.dropped.astype(np.intp))
        positions.flags.writeable = False
        return positions

    def labels(self) -> "pd.Index | np.ndarray":
        """Rows without labels of their own have their positions."""
        if self.index is None:
            return self.positions
        return self.index.labels[self.positions] if len(self.dropped) else self.index.labels

    def spread(self) -> np.ndarray:
        """For each row of the data, its number among these rows, or -1."""
        rows = np.full(self.total, -1)
        rows[self.positions] = np.arange(len(self))
        return rows


class RowResult:
    """A result with a value for each of some rows."""

    @property
    def places(self) -> Places:
        raise NotImplementedError

    def _moved(self, rows: np.ndarray, places: Places) -> "RowResult | np.ndarray":
        """These of its rows, in new places. Row -1 is missing."""
        raise NotImplementedError

    def _as_source(self) -> RawColumn:
        raise NotImplementedError


class ColumnsResult:
    """A result with named columns of such values."""

    def _columns(self) -> dict[str, RowResult]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class ExactColumn:
    """Numbers that need no reading. They are 0 at the missing rows."""

    column: Column
    missing: np.ndarray | None = None
    holds = "numbers"

    def __len__(self) -> int:
        return len(self.column)

    def read(self, origin: Origin, floats: str) -> Numeric:
        return Numeric(self.column, self.missing)

    def read_labels(self, origin: Origin) -> Categorical:
        raise origin.refusal(0, self.column.item(0), "is a result of a fit, and cannot serve as a label.")
