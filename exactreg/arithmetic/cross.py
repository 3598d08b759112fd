"""Cross-products of any exact columns."""

from collections.abc import Sequence

import numpy as np
from flint import arb_mat, fmpq_mat

from exactreg.arithmetic.blocks import enclosed_cross
from exactreg.arithmetic.columns import CHUNK, Column, Scaled, chunks, pairwise_sum
from exactreg.arithmetic.denominators import over_common_denominator
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.forms import AsBalls, AsRationals
from exactreg.arithmetic.matrix import BULK_FROM_ENTRIES, Bulk, Matrix, Rational
from exactreg.arithmetic.multiples import sums_of_multiples
from exactreg.arithmetic.sparse import scaled_cross
from exactreg.errors import ExactregError
from exactreg.numbers.lazy import FlintMatrix
from exactreg.numbers.real import Exact
from exactreg.progress import step

# Sums of unlike fractions are written out up to these sizes, and are Reals beyond them.
SHORT_SUM_ROWS = 500
SHORT_SUM_BITS = 400_000  # The common denominator's length, times the number of columns.
MAX_SUMS_BYTES = 1_000_000_000
_DOUBLE_DOUBLE_FROM_ROWS = 48
_CHUNK_BITS = 1 << 22  # Of one column, so that many digits take no more memory than few.


def cross(left: Sequence[Column], right: Sequence[Column] | None = None) -> Matrix:
    """The matrix left' right, or left' left."""
    shape = (len(left), len(left if right is None else right))
    if not all(shape) or not len(left[0]):
        return Rational(fmpq_mat(*shape))
    sides = [[written_out(c, max(shape)) for c in side] for side in (left, right) if side is not None]
    known = [[i for i, column in enumerate(side) if isinstance(column, Scaled)] for side in sides]
    scaled = [[column for column in side if isinstance(column, Scaled)] for side in sides]
    # FLINT ends the process if it runs out of memory, so the size is judged first.
    bits = [sum(column.bits for column in side if column.is_long) for side in scaled]
    if bits[0] * len(scaled[-1]) + bits[-1] * len(scaled[0]) > 8 * MAX_SUMS_BYTES:
        raise ExactregError(
            f"The exact cross-products would pass the limit of {MAX_SUMS_BYTES:,} bytes. "
            "Use fewer terms, lower powers or shorter numbers."
        )
    block = scaled_cross(*scaled) if all(scaled) else Rational(fmpq_mat(0, 0))
    return block if block.shape == shape else _LazyCross(shape, None, sides, known, block)


def weighted_cross(columns: Sequence[Column], weights: Column) -> Matrix:
    """X'WX. Short sums of unlike fractions are only enclosed, until `written_out` is called."""
    if not _is_short(weights):
        return cross(columns, [column * weights for column in columns])
    sides = [list(columns), [column * weights for column in columns]]
    return _Postponed((len(columns),) * 2, None, sides, [[], []], Rational(fmpq_mat(0, 0)), weights)


def _is_short(column: Column) -> bool:
    """Whether it holds unlike fractions, and so few that their sums are given as fractions."""
    return not isinstance(column, Scaled) and column.plain and len(column) <= SHORT_SUM_ROWS


def written_out(column: Column, companions: int = 1) -> Column:
    """A short column of unlike fractions over one denominator; any other column as it is."""
    if not _is_short(column):
        return column
    values = AsRationals().at(slice(None)).of(column)
    return over_common_denominator(values, SHORT_SUM_BITS // companions, column.sources) or column


class _LazyCross(Bulk):
    """Sums that involve a derived column. Those between scaled columns are still fractions."""

    def diagonal(self) -> list[Exact]:
        return Matrix.diagonal(self)

    def entry(self, i: int, j: int) -> Exact:
        _, known, block = self.args[:3]
        if i in known[0] and j in known[-1]:
            return block.entry(known[0].index(i), known[-1].index(j))
        return super().entry(i, j)

    def take(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        _, known, block = self.args[:3]
        if set(rows) <= set(known[0]) and set(columns) <= set(known[-1]):
            return block.take([known[0].index(i) for i in rows], [known[-1].index(j) for j in columns])
        part = super().take(rows, columns)
        return part if isinstance(part, Rational) else _CrossBlock(part.shape, part.op, *part.args)

    def _compute(self) -> fmpq_mat:
        sides = self.args[0]
        form = AsRationals()
        return pairwise_sum([_flint_cross(form.at(rows), sides) for rows in chunks(len(sides[0][0]), 16)])

    def _in_bulk(self) -> DoubleDouble | None:
        sides, known, block = self.args[:3]
        if max(column.span for side in sides for column in side) <= _DOUBLE_DOUBLE_FROM_ROWS:
            return None
        total = enclosed_cross(sides)
        # Only in a large matrix do the radii of the exact sums add up to much.
        if block.shape[0] * block.shape[1] < BULK_FROM_ENTRIES:
            return total
        merged = [np.array(part) for part in total.parts()]
        for part, exact in zip(merged, block.double_double().parts()):
            part[np.ix_(known[0], known[-1])] = exact
        return DoubleDouble(*merged)

    def _in_balls(self, bits: int) -> arb_mat:
        sides, known, block = self.args[:3]
        if (multiples := sums_of_multiples(sides, bits)) is not None:
            return multiples
        total = arb_mat(*self.shape)
        for rows in chunks(len(sides[0][0]), min(2 * CHUNK, max(8, _CHUNK_BITS // bits))):
            total += _flint_cross(AsBalls(bits).at(rows), sides)
            step()
        exact = block.ball(bits)
        for a, i in enumerate(known[0]):
            for b, j in enumerate(known[-1]):
                total[i, j] = exact[a, b]
        return total


class _Postponed(_LazyCross):
    is_of_fractions = True

    def written_out(self) -> Matrix:
        columns, weights = self.args[0][0], written_out(self.args[3])
        return cross(columns, [column * weights for column in columns])


class _CrossBlock(Bulk):
    """Part of a `_LazyCross`. Its own parts are taken from the whole, which knows the exact ones."""

    def diagonal(self) -> list[Exact]:
        return Matrix.diagonal(self)

    def _in_bulk(self) -> DoubleDouble | None:
        return None if self.args[0].enclosure is None else super()._in_bulk()

    def _enclose(self, bits: int) -> arb_mat:
        rows, columns = self.args[0].shape
        return self._in_balls(bits) if rows * columns < BULK_FROM_ENTRIES else super()._enclose(bits)

    def entry(self, i: int, j: int) -> Exact:
        whole, rows, columns = self.args
        return whole.entry(rows[i], columns[j])

    def take(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        whole, own_rows, own_columns = self.args
        return whole.take([own_rows[i] for i in rows], [own_columns[j] for j in columns])


def _flint_cross(form: AsBalls | AsRationals, sides: list[list[Column]]) -> FlintMatrix:
    with np.errstate(all="ignore"):  # numpy would report the flags that FLINT's own use of doubles sets.
        blocks = [form.stack([form.of(column) for column in side]) for side in sides]
    return blocks[0] * blocks[-1].transpose()
