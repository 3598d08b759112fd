"""Cross-products of any exact columns."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from exactreg.arithmetic.columns import CHUNK, Column, Scaled, chunks
from exactreg.arithmetic.denominators import over_common_denominator
from exactreg.arithmetic.forms import AsBalls, AsDoubleDouble, AsRationals
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.arithmetic.sparse import scaled_cross
from exactreg.errors import ExactregError
from exactreg.numbers.lazy import FlintMatrix
from exactreg.numbers.precision import FIRST_RUNG
from exactreg.numbers.real import Exact

# Sums of unlike fractions are written out up to these sizes, and are Reals beyond them.
SHORT_SUM_ROWS = 500
SHORT_SUM_BITS = 400_000  # The common denominator's length, times the number of columns.
MAX_SUMS_BYTES = 1_000_000_000
_DOUBLE_DOUBLE_FROM_ROWS = 200
_TOP_BITS, _REST_BITS = 62, 41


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


def written_out(column: Column, companions: int = 1) -> Column:
    """A short column of unlike fractions over one denominator; any other column as it is."""
    if isinstance(column, Scaled) or not column.plain or len(column) > SHORT_SUM_ROWS:
        return column
    values = AsRationals().at(slice(None)).of(column)
    return over_common_denominator(values, SHORT_SUM_BITS // companions, column.sources) or column


class _LazyCross(Matrix):
    """Sums that involve a derived column. Those between scaled columns are still fractions."""

    def entry(self, i: int, j: int) -> Exact:
        _, known, block = self.args
        if i in known[0] and j in known[-1]:
            return block.entry(known[0].index(i), known[-1].index(j))
        return super().entry(i, j)

    def take(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        _, known, block = self.args
        if set(rows) <= set(known[0]) and set(columns) <= set(known[-1]):
            return block.take([known[0].index(i) for i in rows], [known[-1].index(j) for j in columns])
        part = super().take(rows, columns)
        return part if isinstance(part, Rational) else _CrossBlock(part.shape, part.op, *part.args)

    def _compute(self) -> fmpq_mat:
        sides = self.args[0]
        form = AsRationals()
        parts = [_flint_cross(form.at(rows), sides) for rows in chunks(len(sides[0][0]), 16)]
        while len(parts) > 1:  # In pairs, so that most additions are of short fractions.
            parts = [sum(parts[i + 1 : i + 2], parts[i]) for i in range(0, len(parts), 2)]
        return parts[0]

    def _enclose(self, bits: int) -> arb_mat:
        sides, known, block = self.args
        length = len(sides[0][0])
        is_long = max(column.span for side in sides for column in side) > _DOUBLE_DOUBLE_FROM_ROWS
        total, form = arb_mat(*self.shape), AsDoubleDouble()
        for rows in chunks(length, 2 * CHUNK):
            quick = _double_double_cross(form.at(rows), sides) if bits == FIRST_RUNG and is_long else None
            total += _flint_cross(AsBalls(bits).at(rows), sides) if quick is None else quick
        exact = block.ball(bits)
        for a, i in enumerate(known[0]):
            for b, j in enumerate(known[-1]):
                total[i, j] = exact[a, b]
        return total


class _CrossBlock(Matrix):
    """Part of a `_LazyCross`. Its own parts are taken from the whole, which knows the exact ones."""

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


def _double_double_cross(form: AsDoubleDouble, sides: list[list[Column]]) -> arb_mat | None:
    """The exact sums of nearby scaled columns, widened by what the difference can contribute."""
    parts, folds, sizes, errors = [], [], [], []
    for side in sides:
        with np.errstate(all="ignore"):
            nearby = [_nearby(column, form) for column in side]
        if not np.isfinite([bounds for _, *bounds in nearby]).all():
            return None
        parts.append([part for columns, _, _ in nearby for part in columns])
        owners = [i for i, (columns, _, _) in enumerate(nearby) for _ in columns]
        folds.append(fmpq_mat([[int(owner == i) for owner in owners] for i in range(len(side))]))
        sizes.append(arb_mat([[size + error] for _, size, error in nearby]))
        errors.append(arb_mat([[error] for _, _, error in nearby]))
    spread = sizes[0] * errors[-1].transpose() + errors[0] * sizes[-1].transpose()
    length = len(parts[0][0])
    return arb_mat(folds[0] * scaled_cross(*parts).value * folds[-1].transpose()) + spread * arb(0, length)


def _nearby(column: Column, form: AsDoubleDouble) -> tuple[list[Scaled], float, float]:
    """Scaled columns whose sum is near this one, with bounds on the root mean square of it and the gap."""
    if isinstance(column, Scaled):
        part = column.take(form.rows)
        return [part], _root_mean_square(part.floats()), 0.0
    high, low, radius = form.of(column).parts()
    if not np.isfinite(high + low).all():
        return [], np.inf, np.inf
    shift = _TOP_BITS - int(np.frexp(abs(high).max())[1])
    stretched = np.ldexp(high, shift)
    # `low` may reach the last ten bits of the top part, so those are carried across first.
    top, rest = np.rint(stretched), np.ldexp(low, shift)
    carry = np.rint(rest)
    fine = np.rint(((stretched - top) + (rest - carry)) * 2.0**_REST_BITS)
    unit = Fraction(2) ** -shift
    whole = Scaled(top.astype(np.int64) + carry.astype(np.int64), unit)
    error = _root_mean_square(radius) + np.ldexp(1.0, -shift - _REST_BITS)
    return [whole, Scaled(fine.astype(np.int64), unit / 2**_REST_BITS)], _root_mean_square(high), error


def _root_mean_square(values: np.ndarray) -> float:
    """An upper bound, safe from overflow and underflow."""
    peak = abs(values).max() + 2.0**-1000
    return float(peak * (np.sqrt(np.mean((values / peak) ** 2)) * (1 + 2.0**-30) + 2.0**-60) + 2.0**-1000)
