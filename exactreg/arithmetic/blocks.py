"""Several columns as one block of double-doubles, so that numpy works on all of them in each call."""

import operator
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from exactreg.arithmetic import slices
from exactreg.arithmetic.columns import Column, Derived, Scaled, chunks, pairwise_sum
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.forms import AsDoubleDouble
from exactreg.arithmetic.matrix import bulk_scaled

BLOCK_ROWS = 4096  # Longer sums would leave each slice fewer bits.
_MANY_COLUMNS = 32
_FEWEST_ROWS = 256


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

    def at(self, form: AsDoubleDouble, chosen: np.ndarray | None = None) -> DoubleDouble:
        columns = self._columns if chosen is None else [self._columns[j] for j in chosen.tolist()]
        block = DoubleDouble.stack([form.of(column) for column in columns])
        return block if self._factor is None else block * form.of(self._factor)

    def sparse_rows(self) -> dict[int, np.ndarray]:
        """For each column that is nearly all zeros, such as a dummy of a large factor, its other rows."""
        if len(self._columns) < _MANY_COLUMNS:
            return {}
        return {
            j: np.flatnonzero(column.values)
            for j, column in enumerate(self._columns)
            if isinstance(column, Scaled) and np.count_nonzero(column.values) * _MANY_COLUMNS < len(column)
        }


def enclosed_cross(sides: Sequence[Sequence[Column]]) -> DoubleDouble:
    """The sums of products between two sides, or of one with itself."""
    blocks, length = [Block(side) for side in sides], len(sides[0][0])
    sparse = [block.sparse_rows() for block in blocks]
    if max(map(len, sparse)) >= _MANY_COLUMNS:
        total = _sparse_cross(blocks, sparse, length)
    else:
        form, parts = AsDoubleDouble(), []
        for rows in map(form.at, chunks(length, BLOCK_ROWS)):
            enclosed = [block.at(rows) for block in blocks]
            parts.append(slices.inner_products(enclosed[0], enclosed[-1]))
        total = pairwise_sum(parts)
    return bulk_scaled(total, blocks[0].scales, blocks[-1].scales)


def _sparse_cross(blocks: list[Block], sparse: list[dict[int, np.ndarray]], length: int) -> DoubleDouble:
    """Sorts the rows by their rarest dummy. Each stretch of them then meets only a few of the columns."""
    widest, groups = max(sparse, key=len), np.full(length, -1)
    for j in sorted(widest, key=lambda j: -len(widest[j])):
        groups[widest[j]] = j
    order = groups.argsort(kind="stable")
    size = min(max(_MANY_COLUMNS * length // len(widest), _FEWEST_ROWS), BLOCK_ROWS)
    stretch_of = order.argsort() // size
    met = [np.ones((stretch_of.max() + 1, len(block.scales)), bool) for block in blocks]
    for table, columns in zip(met, sparse):
        for j, rows in columns.items():
            table[:, j] = False
            table[stretch_of[rows], j] = True
    form, total = AsDoubleDouble(), [np.zeros((met[0].shape[1], met[-1].shape[1])) for _ in range(3)]
    for stretch, places in enumerate(chunks(length, size)):
        at_rows, chosen = form.at(order[places]), [np.flatnonzero(table[stretch]) for table in met]
        if all(map(len, chosen)):
            enclosed = [block.at(at_rows, each) for block, each in zip(blocks, chosen)]
            add_into(total, np.ix_(chosen[0], chosen[-1]), slices.inner_products(enclosed[0], enclosed[-1]))
    return DoubleDouble(*total)


def add_into(total: list[np.ndarray], place: tuple[slice | np.ndarray, ...], sums: DoubleDouble) -> None:
    """`total` holds the three parts of a double-double."""
    sums += DoubleDouble(*(part[place] for part in total))
    for part, new in zip(total, sums.parts()):
        part[place] = new


def _factor(column: Column) -> Column | None:
    if isinstance(column, Derived) and column.op is operator.mul:
        return column.args[1] if all(isinstance(each, Column) for each in column.args) else None
    return None
