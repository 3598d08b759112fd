"""Exact columns in which some rows are undefined or infinite."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.columns import Column, Scaled, constant, with_sources
from exactreg.arithmetic.cross import SHORT_SUM_ROWS
from exactreg.arithmetic.denominators import over_common_denominator
from exactreg.arithmetic.forms import AsRationals
from exactreg.arithmetic.listed import Listed
from exactreg.arithmetic.protocol import Arithmetic, Number
from exactreg.caching import cached_property
from exactreg.data.memory.results import ExactColumn
from exactreg.data.variables import if_any
from exactreg.numbers import Real, to_float

_SHORT_BITS = 2_000  # Of the common denominator of data whose fit is given in fractions.


@dataclass(frozen=True, eq=False)
class Entries:
    """An exact column, except in the `special` rows, which are None, infinite, 0 or ±1.

    The column has some finite value there. Entries are rounded once, to the `arithmetic`.
    """

    column: Column
    special: Mapping[int, Number | None] = field(default_factory=dict)
    arithmetic: Arithmetic = EXACT

    @classmethod
    def of(cls, values: Sequence[object]) -> "Entries | None":
        """None unless each value is exact, undefined or infinite."""
        special = {
            i: v for i, v in enumerate(values) if v is None or (isinstance(v, float) and math.isinf(v))
        }
        exact = [Fraction(1) if i in special else v for i, v in enumerate(values)]
        numbers = [v for v in exact if isinstance(v, Fraction | Real)]
        return cls(Listed(numbers), special) if len(numbers) == len(values) else None

    def __len__(self) -> int:
        return len(self.column)

    def item(self, row: int) -> Number | None:
        if self.arithmetic.name == "float":
            return self._in_floats[row]
        value = self.special[row] if row in self.special else self.column.item(row)
        return self.arithmetic.number(value) if isinstance(value, Fraction | Real) else value

    @cached_property
    def _in_floats(self) -> list[float | None]:
        return [None if math.isnan(value) else value for value in self.floats().tolist()]

    def floats(self) -> np.ndarray:
        return self.completed(self.ordinary.floats())

    @cached_property
    def ordinary(self) -> Column:
        """The column with 0 in the special rows, where its own value may be costly to round."""
        if not self.special:
            return self.column
        return Scaled(~np.isin(np.arange(len(self)), list(self.special))) * self.column

    def completed(self, floats: np.ndarray) -> np.ndarray:
        """The floats of the column, with those of the special rows put in."""
        floats[list(self.special)] = [to_float(value) for value in self.special.values()]
        return floats

    def finite(self) -> tuple[Column, np.ndarray]:
        """The entries with 0 for each that is undefined or infinite, and a mask of those."""
        if not self.special:
            return self.column, np.zeros(len(self), bool)
        given = self.completed(np.zeros(len(self)))
        gaps = ~np.isfinite(given)
        column, wholes = self.ordinary, np.where(gaps, 0, given).astype(np.int8)
        return column + Scaled(wholes) if wholes.any() else column, gaps

    def as_data(self) -> ExactColumn:
        """For another fit. None of the entries is infinite."""
        column, gaps = self.finite()
        if column.plain and not isinstance(column, Scaled) and len(column) <= SHORT_SUM_ROWS:
            # Weights such as 1/e**2 would give huge fractions. A factor that is a Real puts those off.
            values = AsRationals().at(slice(None)).of(column)
            column = over_common_denominator(values, _SHORT_BITS) or column * Real(operator.pos, Fraction(1))
        # The entries are exact, whatever rounding the data behind them carried.
        return ExactColumn(with_sources(column, frozenset()), if_any(gaps))

    def take(self, rows: np.ndarray) -> "Entries":
        """Row -1 is undefined."""
        special: dict[int, Number | None] = dict.fromkeys(np.flatnonzero(rows < 0).tolist())
        for new in np.flatnonzero(np.isin(rows, list(self.special))).tolist():
            special[new] = self.special[int(rows[new])]
        column = self.column.take(np.maximum(rows, 0)) if len(self) else constant(0, len(rows))
        return Entries(column, special, self.arithmetic)
