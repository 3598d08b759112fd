"""Exact statistics of a whole column, and the polynomials that are orthogonal on it."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Column, Derived, Scaled, constant
from exactreg.arithmetic.cross import cross
from exactreg.design.values import Fault
from exactreg.numbers import Exact, real

_WRITTEN_OUT_ROWS = 2_000  # Beyond this, the long fractions of a polynomial are left as a recipe.


def total(column: Column) -> Exact:
    return cross([column], [constant(1, len(column))]).entry(0, 0)


def mean(column: Column) -> Exact:
    return total(column) / len(column)


def moments(column: Column, degree: int) -> list[Exact]:
    """The sums of its powers, from 0 to twice the degree."""
    sums = cross([column**power for power in range(degree + 1)])
    return [sums.entry(k // 2, k - k // 2) for k in range(2 * degree + 1)]


def variance(column: Column, lost: int = 1) -> Exact:
    """The squares about the mean, over the number of rows less the degrees of freedom `lost`."""
    if len(column) <= lost:
        raise Fault("it needs at least two values")
    if not isinstance(column, Scaled) and quantiles(column, [0]) == quantiles(column, [1]):
        return Fraction(0)
    count, first, second = moments(column, 1)
    return (second - first * first / count) / (len(column) - lost)


def quantiles(column: Column, shares: Sequence[Fraction | int]) -> list[Exact]:
    """Interpolated between order statistics, as by default in R and numpy."""
    floats = column.floats()
    ordered = np.sort(floats)

    def at(position: int) -> Exact:
        # Rounding keeps the order, so only the rows that round to this float need an exact look.
        tied = column.take(np.flatnonzero(floats == ordered[position]))
        among = position - int(np.searchsorted(ordered, ordered[position]))
        if isinstance(tied, Scaled):
            return tied.item(int(np.argsort(tied.values)[among if tied.scale > 0 else -1 - among]))
        return sorted(map(tied.item, range(len(tied))))[among]

    found = []
    for share in shares:
        position, rest = divmod(share * Fraction(len(column) - 1), 1)
        low = at(position)
        found.append(low + rest * (at(position + 1) - low) if rest else low)
    return found


@dataclass(frozen=True, eq=False)
class Orthogonal:
    """The recurrence p[k+1] = (x - centres[k]) p[k] - squares[k] / squares[k-1] p[k-1], from p[0] = 1.

    `squares` are the sums of squares of the polynomials, on the column that they were made for.
    """

    centres: tuple[Exact, ...]
    squares: tuple[Exact, ...]

    @classmethod
    def on(cls, column: Column, degree: int) -> "Orthogonal":
        """By Chebyshev's algorithm, in which row k holds the sums of p[k] times each power of x."""
        if len(np.unique(column.floats())) <= degree:
            raise Fault("the degree must be less than the number of distinct values")
        row = moments(column, degree)
        before: list[Exact] = [Fraction(0)] * len(row)
        centres, squares = [], [row[0]]
        for k in range(degree):
            centre, ratio = row[k + 1] / row[k], row[k] / before[k - 1] if k else Fraction(0)
            centres.append(centre - before[k] / before[k - 1] if k else centre)
            following = [row[j + 1] - centres[k] * row[j] - ratio * before[j] for j in range(len(row) - 1)]
            before, row = row, following
            squares.append(row[k + 1])
        return cls(tuple(centres), tuple(squares))

    def columns(self, x: Column) -> tuple[Column, ...]:
        """The polynomials from degree 1 up, each scaled to length 1 on the column that they were made for."""
        return self._normalised(self._recurrence(x))

    def derivatives(self, x: Column) -> tuple[Column, ...]:
        return self._normalised(self._recurrence(x, self._recurrence(x)))

    def norms(self) -> list[Exact]:
        return [real.signed_root(1 / square) for square in self.squares[1:]]

    def coefficients(self) -> list[list[Exact]]:
        """Of each polynomial from degree 1 up, in rising powers of x less its mean."""
        zero = Fraction(0)
        found: list[list[Exact]] = [[Fraction(1)], [zero, Fraction(1)]]
        for k, centre in enumerate(self.centres[1:], 1):
            shift, ratio = centre - self.centres[0], self.squares[k] / self.squares[k - 1]
            rows = zip([zero, *found[k]], [*found[k], zero], [*found[k - 1], zero, zero])
            found.append([raised - shift * same - ratio * before for raised, same, before in rows])
        return found[1:]

    def _recurrence(self, x: Column, added: Sequence[Column] = ()) -> list[Column]:
        """The polynomials. Given those, their derivatives, which obey the same rule with p[k] added."""
        found = [constant(0 if added else 1, len(x))]
        for k, centre in enumerate(self.centres):
            centred = x - centre if len(x) <= _WRITTEN_OUT_ROWS else Derived(operator.sub, x, centre)
            step = centred * found[k] if k or added else centred
            if k:
                step = step - found[k - 1] * (self.squares[k] / self.squares[k - 1])
            found.append(step + added[k] if added else step)
        return found

    def _normalised(self, columns: Sequence[Column]) -> tuple[Column, ...]:
        return tuple(map(operator.mul, columns[1:], self.norms()))
