"""Running totals of cross-products. They keep no rows, so their size does not grow with the data."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from exactreg.arithmetic.columns import Column, Scaled, chunks
from exactreg.arithmetic.cross import SHORT_SUM_BITS, SHORT_SUM_ROWS, cross
from exactreg.arithmetic.denominators import over_common_denominator
from exactreg.arithmetic.dependencies import CLOSE_BITS
from exactreg.arithmetic.forms import AsBalls, AsRationals
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.errors import UndecidedError
from exactreg.numbers.lazy import Inexact
from exactreg.numbers.precision import working
from exactreg.numbers.rational import to_fmpq
from exactreg.numbers.real import Exact

HELD_BITS = CLOSE_BITS  # What a decision on the rank needs.
HELD_DIGITS = HELD_BITS * 3 // 10
MAX_FRACTION_BITS = 2**19
_SHORT_BITS = 512


@dataclass(frozen=True, eq=False)
class Totals:
    """Each true sum is within `radius` of `centre`. A radius of zero marks an exact one."""

    centre: Rational
    radius: Rational

    @classmethod
    def exact(cls, value: fmpq_mat) -> "Totals":
        return cls(Rational(value), Rational(fmpq_mat(value.nrows(), value.ncols())))

    @property
    def is_exact(self) -> bool:
        return not any(self.radius.value.entries())

    def __add__(self, other: "Totals") -> "Totals":
        centre = Rational(self.centre.value + other.centre.value)
        radius = Rational(self.radius.value + other.radius.value)
        if not _is_too_long(centre.value):
            return Totals(centre, radius)
        return enclosed(_Held(centre.shape, None, centre, radius), HELD_BITS)

    def moved(self, places: Sequence[int | None], size: int) -> "Totals":
        """With column j at `places[j]`. Columns sent to one place add up, and None leaves one out."""
        if list(places) == list(range(size)):
            return self
        pairs = [(j, place) for j, place in enumerate(places) if place is not None]

        def move(source: fmpq_mat) -> Rational:
            result = fmpq_mat(size, size)
            for i, row in pairs:
                for j, column in pairs:
                    if value := source[i, j]:
                        result[row, column] += value
            return Rational(result)

        return Totals(move(self.centre.value), move(self.radius.value))

    def matrix(self) -> Matrix:
        if not self.is_exact:
            return _Held(self.centre.shape, None, self.centre, self.radius)
        if _denominator_bits(self.centre.value) * self.centre.shape[0] > 2 * SHORT_SUM_BITS:
            # As in a fit from rows, fractions this long are solved only on request.
            return Matrix(self.centre.shape, operator.mul, self.centre, 1)
        return self.centre


def totals_of(columns: Sequence[Column], weights: Column | None = None) -> Totals:
    """The sums Z'WZ."""
    columns = list(map(_scaled_if_short, columns))
    weights = None if weights is None else _scaled_if_short(weights)

    def sums(rows: slice) -> Matrix:
        part = columns if rows == slice(None) else [column.take(rows) for column in columns]
        return cross(part) if weights is None else cross(part, [c * weights.take(rows) for c in part])

    whole = sums(slice(None))
    if isinstance(whole, Rational):
        return Totals.exact(whole.value)
    total = fmpq_mat(*whole.shape)
    try:
        for rows in chunks(len(columns[0]), SHORT_SUM_ROWS):
            total += sums(rows).rational()
            if _is_too_long(total):
                break
        else:
            return Totals.exact(total)
    except Inexact:
        pass
    return enclosed(whole, HELD_BITS)


def _scaled_if_short(column: Column) -> Column:
    """Fractions with few denominators, such as 1 / count, then take the quick path."""
    if isinstance(column, Scaled) or not column.plain:
        return column
    for rows in (slice(SHORT_SUM_ROWS), slice(None)):
        scaled = over_common_denominator(AsRationals().at(rows).of(column), _SHORT_BITS, column.sources)
        if scaled is None:
            break
    return scaled or column


def total_logarithm(column: Column) -> Totals:
    """Of positive entries. One logarithm of their product is far quicker than one for each."""
    with working(HELD_BITS), np.errstate(all="ignore"):
        balls, product = AsBalls(HELD_BITS), arb(1)
        for rows in chunks(len(column)):
            product *= math.prod(balls.at(rows).of(column))
        ball = product.log()
    return Totals(*(Rational(fmpq_mat([[part.fmpq()]])) for part in (ball.mid(), ball.rad())))


def _denominator_bits(value: fmpq_mat) -> int:
    return max((entry.q.bit_length() for entry in value.entries()), default=0)


def _is_too_long(value: fmpq_mat) -> bool:
    return _denominator_bits(value) > MAX_FRACTION_BITS


def enclosed(sums: Matrix, bits: int) -> Totals:
    """Short fractions as they are, and the ball of every other entry. An unbounded one is refused."""
    if isinstance(sums, Rational):
        return Totals.exact(sums.value)
    balls, centre, radius = sums.ball(bits), fmpq_mat(*sums.shape), fmpq_mat(*sums.shape)
    for i, j in np.ndindex(sums.shape):
        entry, ball = sums.entry(i, j), balls[i, j]
        if isinstance(entry, Fraction) and entry.denominator.bit_length() <= MAX_FRACTION_BITS:
            centre[i, j] = to_fmpq(entry)
        elif ball.is_finite():
            centre[i, j], radius[i, j] = ball.mid().fmpq(), ball.rad().fmpq()
        else:
            raise UndecidedError(f"A sum of products could not be bounded at {HELD_DIGITS} digits.")
    return Totals(Rational(centre), Rational(radius))


class _Held(Matrix):
    """Sums that cannot be refined, since their rows are gone."""

    def entry(self, i: int, j: int) -> Exact:
        centre, radius = self.args
        return super().entry(i, j) if radius.value[i, j] else centre.entry(i, j)

    def take(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        centre, radius = (part.take(rows, columns) for part in self.args)
        return _Held(centre.shape, None, centre, radius) if any(radius.value.entries()) else centre

    def _compute(self) -> fmpq_mat:
        raise Inexact

    def _enclose(self, bits: int) -> arb_mat:
        if bits > 2 * HELD_BITS:
            raise UndecidedError(
                f"This needs more digits than the sums hold: about {HELD_DIGITS} of each sum that is "
                "irrational or a very long fraction. Ask for fewer, or fit from the rows."
            )
        entries = zip(*(part.value.entries() for part in self.args))
        return arb_mat(*self.shape, [arb(centre) + arb(0, 1) * radius for centre, radius in entries])
