"""Quotients of FLINT polynomials, in one variable or in several."""

from collections.abc import Iterable
from functools import reduce
from typing import Self, TypeAlias

from flint import fmpq_mpoly, fmpq_poly

Polynomial: TypeAlias = fmpq_poly | fmpq_mpoly


class Quotient:
    """A rational function, in lowest terms and with a monic denominator."""

    def __init__(self, top: Polynomial, bottom: Polynomial) -> None:
        if not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, bottom

    def _like(self, top: Polynomial, bottom: Polynomial) -> Self:
        return type(self)(top, bottom)

    @staticmethod
    def _times(left: Polynomial, right: Polynomial) -> Polynomial:
        return left * right

    def __neg__(self) -> Self:
        return self._like(-self.top, self.bottom)

    def __add__(self, other: Self) -> Self:
        if self.bottom == other.bottom:
            return self._like(self.top + other.top, self.bottom)
        common = self.bottom.gcd(other.bottom)
        mine, theirs = self.bottom / common, other.bottom / common
        top = self._times(self.top, theirs) + self._times(other.top, mine)
        return self._like(top, self._times(self.bottom, theirs))

    def __sub__(self, other: Self) -> Self:
        return self + -other

    def __mul__(self, other: Self) -> Self:
        return self._like(self._times(self.top, other.top), self._times(self.bottom, other.bottom))

    def __truediv__(self, other: Self) -> Self:
        return self._like(self._times(self.top, other.bottom), self._times(self.bottom, other.top))


def least_multiple(polynomials: Iterable[Polynomial]) -> Polynomial:
    return reduce(lambda left, right: left * (right / left.gcd(right)), polynomials)
