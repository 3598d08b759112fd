"""Sums of columns over ranges of rows, such as clusters or moving windows."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exactreg.arithmetic import integers, slices
from exactreg.arithmetic.blocks import BLOCK_ROWS, Block, add_into
from exactreg.arithmetic.columns import Column, Rows, Scaled, Selection, chunks
from exactreg.arithmetic.cross import SHORT_SUM_ROWS
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.forms import AsDoubleDouble, Form
from exactreg.arithmetic.protocol import Vector, as_column
from exactreg.numbers import Exact

_BLOCK_ENTRIES = 1 << 20  # A block has some twenty temporaries, and a large factor makes it wide.


def range_sums(
    vectors: Sequence[Vector], order: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> list[Vector]:
    """For each vector, the sums of `vector[order][start:stop]`. No range is empty."""
    if not isinstance(vectors[0], Column):
        return [_by_doubling(np.asarray(vector)[order], starts, stops, np.asarray) for vector in vectors]
    scaled = [vector for vector in vectors if isinstance(vector, Scaled)]
    if len(scaled) == len(vectors):
        return [_by_differences(column.take(order).whole(), starts, stops) for column in scaled]
    block = Block(list(map(as_column, vectors)))
    ranges = _Ranges(block, order, starts, stops)
    return [_RangeSums(ranges, j, scale) for j, scale in enumerate(block.scales)]


def _by_differences(column: Scaled, starts: np.ndarray, stops: np.ndarray) -> Scaled:
    values = integers.widened(column.values, column.bits + len(column).bit_length())
    running = np.append(0, values.cumsum())
    return Scaled(running[stops] - running[starts], column.scale)


def _by_doubling(
    blocks: Any, starts: np.ndarray, stops: np.ndarray, lift: Callable[[np.ndarray], object]
) -> Any:
    """Adds blocks of 1, 2, 4, ... rows, so that nothing cancels. `lift` makes a mask into numbers."""
    lengths, last = stops - starts, stops.max() - 1
    total = blocks[starts] * lift(lengths & 1)
    for bit in range(1, int(lengths.max()).bit_length()):
        half = 1 << (bit - 1)
        blocks, last = blocks[:-half] + blocks[half:], last - half
        done = lengths & (2 * half - 1)
        total = total + blocks[np.minimum(starts + done, last)] * lift(lengths >> bit & 1)
    return total


class _Ranges:
    """The sums of several columns, formed together so that their common parts are worked out once."""

    def __init__(self, block: Block, order: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> None:
        self.block, self.order, self.starts, self.stops = block, order, starts, stops
        self.columns = block.unscaled_columns()

    def express(self, form: Form[Any]) -> Any:
        starts, stops = self.starts[form.rows], self.stops[form.rows]
        if isinstance(form, AsDoubleDouble):
            return self._enclosed(form, starts, stops)
        first = starts.min()
        rows = form.at(self.order[first : stops.max()])
        return [
            _by_doubling(rows.of(c), starts - first, stops - first, lambda m: form.scaled(m, Fraction(1)))
            for c in self.columns
        ]

    def _enclosed(self, form: AsDoubleDouble, starts: np.ndarray, stops: np.ndarray) -> DoubleDouble:
        """Each stretch of rows adds to the ranges that it meets."""
        first = starts.min()
        order, starts, stops = self.order[first : stops.max()], starts - first, stops - first
        total = [np.zeros((len(self.columns), len(starts))) for _ in range(3)]
        for rows in chunks(len(order), min(BLOCK_ROWS, max(64, _BLOCK_ENTRIES // len(self.columns)))):
            met = np.flatnonzero((starts < rows.stop) & (stops > rows.start))
            ends = (each[met].clip(rows.start, rows.stop) - rows.start for each in (starts, stops))
            sums = slices.range_sums(self.block.at(form.at(order[rows])), *ends)
            add_into(total, (slice(None), met), sums)
        return DoubleDouble(*total)


class _RangeSums(Column):
    def __init__(self, ranges: _Ranges, index: int, scale: Fraction) -> None:
        self.ranges, self.index, self.scale = ranges, index, scale
        self.length = len(ranges.starts)
        self.plain = len(ranges.order) <= SHORT_SUM_ROWS and all(column.plain for column in ranges.columns)

    @property
    def span(self) -> int:
        return len(self.ranges.order)

    def item(self, row: int) -> Exact:
        ranges = self.ranges
        rows = ranges.order[ranges.starts[row] : ranges.stops[row]].tolist()
        return sum(map(ranges.columns[self.index].item, rows), Fraction(0)) * self.scale

    def unscaled(self) -> tuple[Column, Fraction]:
        return _RangeSums(self.ranges, self.index, Fraction(1)), self.scale

    def take(self, rows: Rows) -> Column:
        return Selection(self, np.arange(self.length)[rows])

    def express(self, form: Form[Any]) -> Any:
        sums = form.of(self.ranges)[self.index]
        return sums if self.scale == 1 else sums * form.constant(self.scale)
