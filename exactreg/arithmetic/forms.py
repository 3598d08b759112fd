"""The kinds of number in which rows of a column can be evaluated: rationals, balls and double-doubles."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from exactreg.arithmetic import slices, special
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.integers import magnitude_bits
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.numbers import elementary
from exactreg.numbers.lazy import FlintMatrix, FlintNumber, Lazy
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.rational import to_ball, to_fmpq
from exactreg.numbers.real import Exact

T = TypeVar("T")
_DOUBLE_DOUBLE_BITS = 2 * FIRST_RUNG
_LOOSEST = 2.0**-64  # The relative radius of a constant with which most rows still round to doubles.
_SMALL_WHOLES = (0, 1, -1, 2)
_LONGEST_IN_DOUBLES = 800


class Expressible(Protocol):
    def express(self, form: "Form[T]") -> T: ...


class Form(ABC, Generic[T]):
    """A kind of number, and the rows that are wanted in it. T holds those rows of one column."""

    rows: slice | np.ndarray
    _done: dict[int, T]

    def at(self, rows: slice | np.ndarray) -> Self:
        form = object.__new__(type(self))
        vars(form).update(vars(self), rows=rows, _done={})
        return form

    def of(self, column: Expressible) -> T:
        if id(column) not in self._done:
            self._done[id(column)] = column.express(self)
        return self._done[id(column)]

    @abstractmethod
    def constant(self, value: Exact | Matrix) -> T | FlintNumber | FlintMatrix: ...

    @abstractmethod
    def scaled(self, values: np.ndarray, scale: Fraction) -> T: ...

    @abstractmethod
    def function(self, op: Callable[..., object], *args: T) -> T: ...

    @abstractmethod
    def product(self, columns: Sequence[T], coefficients: Matrix) -> T:
        """(columns @ coefficients), indexed by the column of the result."""

    def row_forms(self, left: Sequence[T], middle: Matrix, right: Sequence[T]) -> T:
        """The diagonal of left @ middle @ right'."""
        combined: Any = self.product(left, middle)
        return reduce(operator.add, map(operator.mul, combined, right))


class _InFlint(Form[np.ndarray]):
    """One FLINT object for each entry, in an array."""

    matrix: Callable[..., FlintMatrix]

    def scaled(self, values: np.ndarray, scale: Fraction) -> np.ndarray:
        factor = self.constant(scale)
        if values.dtype == bool:
            return np.array([factor * 0, factor], object)[values.astype(np.intp)]
        return np.fromiter((factor * v for v in values.tolist()), object, len(values))

    def function(self, op: Callable[..., object], *args: np.ndarray) -> np.ndarray:
        return np.frompyfunc(op, len(args), 1)(*args)

    def stack(self, columns: Sequence[np.ndarray]) -> FlintMatrix:
        """A FLINT matrix with one row for each column given."""
        return self.matrix([column.tolist() for column in columns])

    def product(self, columns: Sequence[np.ndarray], coefficients: Matrix) -> np.ndarray:
        entries = (self.constant(coefficients).transpose() * self.stack(columns)).entries()
        return np.fromiter(entries, object, len(entries)).reshape(coefficients.shape[1], -1)


class AsRationals(_InFlint):
    """Raises `Inexact` at an entry that is not rational."""

    matrix = fmpq_mat

    def constant(self, value: Exact | Matrix) -> fmpq | fmpq_mat:
        return value.rational() if isinstance(value, Lazy) else to_fmpq(value)

    def row_forms(
        self, left: Sequence[np.ndarray], middle: Matrix, right: Sequence[np.ndarray]
    ) -> np.ndarray:
        # Over one denominator, each row is reduced to lowest terms only once.
        whole, denominator = self.constant(middle).numer_denom()
        return super().row_forms(left, Rational(fmpq_mat(whole)), right) / denominator


class AsBalls(_InFlint):
    """To be used inside `working(bits)`."""

    matrix = arb_mat

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def constant(self, value: Exact | Matrix) -> arb | arb_mat:
        return value.ball(self.bits) if isinstance(value, Lazy) else to_ball(value)


class AsDoubleDouble(Form[DoubleDouble]):
    """To be used with numpy's floating-point warnings off."""

    def __init__(self) -> None:
        self._constants: dict[int | tuple[int, int], DoubleDouble] = {}

    def constant(self, value: Exact | Matrix) -> DoubleDouble:
        key = id(value) if isinstance(value, Lazy) else value.as_integer_ratio()
        if key not in self._constants:
            self._constants[key] = _enclosed(value)
        return self._constants[key]

    def scaled(self, values: np.ndarray, scale: Fraction) -> DoubleDouble:
        if values.dtype == object and magnitude_bits(values) > _LONGEST_IN_DOUBLES:
            # Long integers can overflow a double before they are scaled.
            with working(_DOUBLE_DOUBLE_BITS):
                return DoubleDouble.of_balls(AsBalls(_DOUBLE_DOUBLE_BITS).scaled(values, scale).tolist())
        wholes = DoubleDouble.of_integers(values)
        return wholes if scale == 1 else wholes * self.constant(scale)

    def function(self, op: Callable[..., object], *args: DoubleDouble) -> DoubleDouble:
        if op in (elementary.sqrt, elementary.signed_sqrt):
            return args[0].signed_sqrt()
        if op is elementary.log:
            return args[0].log()
        if op is elementary.exp:
            return args[0].exp()
        if op is elementary.log10:
            with working(_DOUBLE_DOUBLE_BITS):
                return args[0].log() / DoubleDouble.of_balls([arb.const_log10()])
        if op is elementary.power:
            return (args[0].log() * args[1]).exp()
        if op in special.IN_DOUBLE_DOUBLES:
            return special.IN_DOUBLE_DOUBLES[op](args[0])
        return args[0].through_balls(op)

    def product(self, columns: Sequence[DoubleDouble], coefficients: Matrix) -> DoubleDouble:
        return slices.product(self.constant(coefficients).T, DoubleDouble.stack(columns))

    def row_forms(
        self, left: Sequence[DoubleDouble], middle: Matrix, right: Sequence[DoubleDouble]
    ) -> DoubleDouble:
        return slices.column_products(self.product(left, middle), DoubleDouble.stack(right))


def _enclosed(value: Exact | Matrix) -> DoubleDouble:
    """From the first rung if that will do, since the second can mean a slow pass over all rows."""
    if isinstance(value, Fraction):
        return DoubleDouble(float(value)) if value in _SMALL_WHOLES else DoubleDouble.of_fraction(value)
    is_matrix = isinstance(value, Matrix)
    first = (
        value.double_double()
        if isinstance(value, Matrix)
        else DoubleDouble.of_balls([value.ball(FIRST_RUNG)])
    )
    if first.radius.max() <= abs(first.high).max() * _LOOSEST:
        return first
    second = value.ball(_DOUBLE_DOUBLE_BITS)
    return DoubleDouble.of_balls(second.entries() if is_matrix else [second]).reshape(*first.high.shape)
