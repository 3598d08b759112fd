"""A desk calculator, exact or of a few digits, and the record of what was worked on it."""

import decimal
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, TypeVar

from exactreg.errors import UndecidedError
from exactreg.numbers import Exact, Real, to_decimal
from exactreg.numbers.real import signed_root

Rows = list[list[Exact]]
_Value = TypeVar("_Value", bound=Exact | None)
ZERO, ONE = Fraction(0), Fraction(1)


class Operation(NamedTuple):
    """One figure: the quantity `name` with the subscripts `indices`, from the numbers in `operands`.

    Where the figure is a sum of products, each operand is a tuple of factors.
    """

    name: str
    indices: tuple[int, ...]
    value: Exact | None
    operands: tuple[Any, ...] = ()


class Line(NamedTuple):
    """One row of an elimination, named "equation", "product", "reduced" or "divided".

    `stage` unknowns are gone from it, and their entries are None. `equation` counts from 0.
    `check` went through the same operations as the entries, and should equal `total`, their sum.
    """

    name: str
    equation: int
    stage: int
    entries: tuple[Exact | None, ...]
    check: Exact
    total: Exact | None = None


class Result(NamedTuple):
    coefficients: list[Exact]
    inverse: Rows
    rss: Exact


class BreakdownError(Exception):
    """Rounding made a divisor zero or negative. The argument is its `Operation`."""


class Desk:
    """With `digits`, every result is rounded to that many significant digits, with halves away from zero."""

    def __init__(self, digits: int | None = None) -> None:
        self.steps: list[Operation | Line] = []
        self._context = None
        if digits is not None:
            self._context = decimal.Context(
                digits, decimal.ROUND_HALF_UP, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[]
            )

    def enter(self, value: Exact) -> Exact:
        if self._context is None:
            return value
        if isinstance(value, Real):
            try:
                return Fraction(to_decimal(value, self._context.prec))
            except UndecidedError as error:
                raise UndecidedError(
                    "A sum of irrational terms seems to cancel exactly, so it cannot be rounded for "
                    "hand_digits. Round the columns first, or leave hand_digits out."
                ) from error
        return Fraction(self._context.divide(value.numerator, value.denominator))

    def add(self, left: Exact, right: Exact) -> Exact:
        # Like surds, as in Yule's r12 - r13 r23, add up to one surd, so that later roots come out exactly.
        if isinstance(left, Real) and isinstance(right, Real) and isinstance(ratio := right / left, Fraction):
            return left * (1 + ratio)
        return self.enter(left + right)

    def multiply(self, left: Exact, right: Exact) -> Exact:
        return self.enter(left * right)

    def divide(self, left: Exact, right: Exact) -> Exact:
        return self.enter(left / right)

    def root(self, value: Exact) -> Exact:
        return self.enter(signed_root(value))

    def total(self, values: Iterable[Exact]) -> Exact:
        start: Exact = ZERO
        return reduce(self.add, values, start)

    def sum_of_products(self, terms: Iterable[tuple[Exact, ...]]) -> Exact:
        return self.total(reduce(self.multiply, factors) for factors in terms)

    def record(self, name: str, index: tuple[int, ...], value: _Value, *operands: object) -> _Value:
        self.steps.append(Operation(name, index, value, operands))
        return value

    def accumulate(self, name: str, index: tuple[int, ...], terms: Iterable[tuple[Exact, ...]]) -> Exact:
        """Work and record a sum of products."""
        terms = tuple(terms)
        return self.record(name, index, self.sum_of_products(terms), *terms)

    def quotient(self, name: str, index: tuple[int, ...], top: Exact, bottom: Exact) -> Exact:
        """Work and record a division."""
        return self.record(name, index, self.divide(top, bottom), top, bottom)

    def is_negative_by_rounding(self, square: Exact) -> bool:
        """Whether rounding has made negative what cannot be."""
        return self._context is not None and square < 0

    def require_positive(self, name: str, index: tuple[int, ...], divisor: Exact) -> None:
        """Exact divisors need no test, since aliased terms never reach the desk."""
        if self._context is not None and divisor <= 0:
            raise BreakdownError(Operation(name, index, divisor))
