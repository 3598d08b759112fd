"""Inexact sums over a file: formed cheaply at first, and read again only where a digit is undecided."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import arb_mat, fmpq_mat

from exactreg.arithmetic.columns import Column, Derived, constant
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.arithmetic.totals import HELD_BITS, Totals, enclosed, total_logarithm, totals_of
from exactreg.errors import UndecidedError
from exactreg.numbers import Exact, elementary
from exactreg.numbers.precision import FIRST_RUNG


def totals_at(bits: int, columns: Sequence[Column], weights: Column | None = None) -> Totals:
    """The sums Z'WZ at this precision. Only at the highest are unlike fractions added exactly."""
    if bits < HELD_BITS:
        weighted = None if weights is None else [column * weights for column in columns]
        with suppress(UndecidedError):
            return enclosed(cross(columns, weighted), bits)
    return totals_of(columns, weights)


def logarithm_at(bits: int, column: Column) -> Totals:
    """The sum of the logarithms of positive entries."""
    if bits == FIRST_RUNG:
        with suppress(UndecidedError):
            return enclosed(cross([Derived(elementary.log, column)], [constant(1, len(column))]), bits)
    return total_logarithm(column)


@dataclass(frozen=True, eq=False)
class Refinable(Totals):
    """Totals at the first precision. `at` gives them at any other, up to the highest that is held."""

    at: Callable[[int], Totals]

    @classmethod
    def of(cls, at: Callable[[int], Totals]) -> "Refinable":
        first = at(FIRST_RUNG)
        return cls(first.centre, first.radius, at)

    def moved(self, places: Sequence[int | None], size: int) -> "Refinable":
        return self.of(lambda bits: self.at(bits).moved(places, size))

    def matrix(self) -> Matrix:
        first = super().matrix()
        return first if self.is_exact else _Refined(first, lambda bits: self.at(bits).matrix())


class _Refined(Matrix):
    """The entries that were exact from the first are still fractions."""

    __slots__ = ("_at", "_first")

    def __init__(self, first: Matrix, at: Callable[[int], Matrix]) -> None:
        super().__init__(first.shape, None, at)
        self._first, self._at = first, at

    def entry(self, i: int, j: int) -> Exact:
        first = self._first.entry(i, j)
        return first if isinstance(first, Fraction) else super().entry(i, j)

    def take(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        first = self._first.take(rows, columns)
        if isinstance(first, Rational):
            return first
        return _Refined(first, lambda bits: self._at(bits).take(rows, columns))

    def _enclose(self, bits: int) -> arb_mat:
        sums = self._first if bits <= FIRST_RUNG else self._at(min(bits, HELD_BITS))
        return sums.ball(bits)

    def _compute(self) -> fmpq_mat:
        return self._at(HELD_BITS).rational()
