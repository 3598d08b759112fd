"""Several columns as one block of double-doubles, so that numpy works on all of them in each call."""

import operator
from collections.abc import Sequence
from fractions import Fraction

from exactreg.arithmetic.columns import Column, Derived
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.forms import AsDoubleDouble

BLOCK_ROWS = 4096  # Longer sums would leave each slice fewer bits.


class Block:
    """Column j is `scales[j]` times row j of the block.

    Weighted columns and scores share a factor, which is applied to them all at once.
    """

    def __init__(self, columns: Sequence[Column]) -> None:
        factors = [_factor(column) for column in columns]
        self._factor = factors[0] if all(each is factors[0] for each in factors) else None
        if self._factor is not None:
            columns = [column.args[0] for column in columns if isinstance(column, Derived)]
        unscaled = [column.unscaled() for column in columns]
        self._columns = [column for column, _ in unscaled]
        self.scales: list[Fraction] = [scale for _, scale in unscaled]

    def unscaled_columns(self) -> list[Column]:
        return [c if self._factor is None else c * self._factor for c in self._columns]

    def at(self, form: AsDoubleDouble) -> DoubleDouble:
        block = DoubleDouble.stack([form.of(column) for column in self._columns])
        return block if self._factor is None else block * form.of(self._factor)


def _factor(column: Column) -> Column | None:
    if isinstance(column, Derived) and column.op is operator.mul:
        return column.args[1] if all(isinstance(each, Column) for each in column.args) else None
    return None
