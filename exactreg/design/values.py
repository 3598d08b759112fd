"""Exact arithmetic on constants and columns alike, with their domains and sizes checked first."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

import numpy as np

from exactreg.arithmetic import integers
from exactreg.arithmetic.columns import Column, Derived, Scaled, constant, sources_of
from exactreg.arithmetic.denominators import from_fractions
from exactreg.design.limits import MAX_COLUMN_BITS, MAX_NUMBER_BITS, MAX_POWER
from exactreg.numbers import Exact, elementary, real

T = TypeVar("T")
_PROBED_ROWS = 8


class Fault(Exception):
    """An operation has no value, or too long a one. The caller knows the term and adds it."""

    def __init__(self, complaint: str, row: int | None = None) -> None:
        super().__init__(complaint)
        self.row = row


@dataclass(frozen=True, eq=False)
class Value:
    """A constant or a column.

    `estimate` is the length in bits of a number that is not written out. `over_pi` is the value divided
    by pi, where that is rational: no ball could show that sin(2*pi*t/12) is exactly 0 at t = 6.
    """

    data: Exact | Column
    estimate: int = 0
    logical: bool = False
    over_pi: Exact | Column | None = None

    @property
    def bits(self) -> int:
        data = self.data
        if isinstance(data, Fraction):
            return _height(data)
        if not isinstance(data, Scaled):
            return self.estimate or 64
        if data.holds_doubles:
            low, high = integers.binary_range(data.values)
            return max(high, 0) - min(low, 0) + _height(data.scale)
        return data.bits + _height(data.scale) - 1

    @property
    def rational(self) -> bool:
        return isinstance(self.data, Fraction) or (isinstance(self.data, Column) and self.data.plain)

    def column(self, length: int) -> Column:
        return self.data if isinstance(self.data, Column) else constant(self.data, length)

    def signs(self) -> np.ndarray:
        """One sign for each row, or a single one, with no axis, for a constant."""
        return self.data.signs() if isinstance(self.data, Column) else np.array(real.sign(self.data))


PI = Value(real.PI, over_pi=Fraction(1))


def _height(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def truth(mask: np.ndarray) -> Value:
    return Value(Scaled(mask) if mask.ndim else Fraction(int(mask)), logical=True)


def refuse_where(faulty: np.ndarray, complaint: str) -> None:
    if faulty.any():
        raise Fault(complaint, int(faulty.argmax()) if faulty.ndim else None)


def check_size(bits: float, *operands: Value, columns: int = 1) -> int:
    if bits > MAX_NUMBER_BITS:
        raise Fault(f"its numbers would pass the limit of {MAX_NUMBER_BITS:,} bits")
    rows = max(len(value.data) if isinstance(value.data, Scaled) else 1 for value in operands)
    if bits * rows * columns > MAX_COLUMN_BITS:
        raise Fault(f"its numbers would pass the limit of {MAX_COLUMN_BITS >> 33} GB in all")
    return math.ceil(bits)


def balanced(op: Callable[[T, T], T], items: Sequence[T]) -> T:
    """Reduce in pairs, since a computed column recurses as deep as its recipe."""
    half = len(items) // 2
    return op(balanced(op, items[:half]), balanced(op, items[half:])) if half else items[0]


def negative(a: Value) -> Value:
    return Value(-a.data, a.estimate, over_pi=None if a.over_pi is None else -a.over_pi)


def add(a: Value, b: Value) -> Value:
    over_pi = None if a.over_pi is None or b.over_pi is None else a.over_pi + b.over_pi
    total = Value(a.data + b.data, max(a.bits, b.bits) + 1, over_pi=over_pi)
    check_size(total.bits, total)
    return total


def compare(a: Value, b: Value) -> np.ndarray:
    """The signs of a - b. Where floats were computed, two sides that round to the same float are equal."""
    signs = Value(a.data - b.data).signs()
    columns = [each.data for each in (a, b) if isinstance(each.data, Column)]
    types = {source.float_type for source in sources_of(columns)} - {None}
    if not types:
        return signs
    dtype = np.float32 if np.float32 in types else np.float64
    with np.errstate(all="ignore"):
        left, right = (each.column(len(signs)).floats().astype(dtype) for each in (a, b))
    return np.where((left == right) & np.isfinite(left) & (left != 0), 0, signs)


def multiply(a: Value, b: Value) -> Value:
    bits = check_size(a.bits + b.bits, a, b)
    if b.over_pi is not None:
        a, b = b, a
    over_pi = a.over_pi * b.data if a.over_pi is not None and b.rational else None
    return Value(a.data * b.data, bits, over_pi=over_pi)


def divide(a: Value, b: Value) -> Value:
    refuse_where(b.signs() == 0, "it divides by zero")
    bits = check_size(a.bits + b.bits, a, b)
    over_pi = a.over_pi / b.data if a.over_pi is not None and b.rational else None
    return Value(a.data / b.data, bits, over_pi=over_pi)


def power(base: Value, exponent: Value) -> Value:
    size = largest(exponent)
    if size > MAX_POWER:
        raise Fault(f"its exponent is beyond the limit of ±{MAX_POWER:,}")
    bits = check_size(base.bits * max(size, 1), base)
    fixed = exponent.data if isinstance(exponent.data, Fraction) else None
    if fixed is not None and fixed <= 0:
        one = Value(Fraction(1))
        return divide(one, power(base, negative(exponent))) if fixed else one
    if fixed is not None and fixed.denominator == 1:
        return Value(_simplified(base.data ** int(fixed)), bits)
    signs = base.signs()
    refuse_where(signs < 0, "a negative number can only take a fixed whole power")
    refuse_where((signs == 0) & (exponent.signs() <= 0), "zero can only take a positive power")
    if fixed is not None and fixed.denominator == 2:
        return power(sqrt(base), Value(2 * fixed))
    return Value(applied(elementary.power, base.data, exponent.data), bits)


def largest(a: Value) -> float:
    if isinstance(a.data, Column):
        # Adding 1 keeps a disguised zero, whose rounding cannot be decided, out of the way.
        return float((abs(a.data) + 1).floats().max(initial=1)) - 1
    return real.to_float(abs(a.data) + 1) - 1


def applied(op: Callable[..., object], *args: Exact | Column) -> Exact | Column:
    if any(isinstance(arg, Column) for arg in args):
        return _simplified(Derived(op, *args))
    return real.evaluate(op, *args)


def _simplified(data: Exact | Column) -> Exact | Column:
    """A computed column as fractions if every entry is one, so that its fit is in fractions too."""
    if not isinstance(data, Derived) or data.plain:
        return data
    if _fractions(data, range(min(len(data), _PROBED_ROWS))) is None:
        return data
    inputs = [arg for arg in data.args if isinstance(arg, Column)]
    if len(inputs) == 1 and isinstance(inputs[0], Scaled):
        _, rows, places = np.unique(inputs[0].values, return_index=True, return_inverse=True)
    else:
        rows = places = np.arange(len(data))
    found = _fractions(data, rows.tolist())
    return data if found is None else from_fractions(found, data.sources).take(places)


def _fractions(column: Column, rows: Sequence[int]) -> list[Fraction] | None:
    found = []
    for row in rows:
        if not isinstance(item := column.item(row), Fraction):
            return None
        found.append(item)
    return found


def sqrt(a: Value) -> Value:
    refuse_where(a.signs() < 0, "a negative number has no square root")
    return Value(applied(elementary.signed_sqrt, a.data), a.bits // 2 + 1)


def floor(a: Value) -> Value:
    data = a.data
    if not isinstance(data, Column):
        return Value(Fraction(math.floor(data)))
    if isinstance(data, Scaled):
        whole = data.whole()
        above, below = whole.scale.as_integer_ratio()
        bits = max(whole.bits + above.bit_length(), below.bit_length())
        return Value(Scaled(integers.fitted(integers.widened(whole.values, bits) * above // below)))
    # Rounding keeps the order, so a float that is not whole has the floor of the number itself.
    rounded = (abs(data) + 1).floats()
    floors = (np.floor(np.nan_to_num(rounded, posinf=0)) - 1).clip(0, 2.0**53).astype(np.int64)
    floors = np.where(data.signs() < 0, -floors - 1, floors).astype(object)
    for row in np.flatnonzero(rounded == np.floor(rounded)).tolist():
        floors[row] = math.floor(data.item(row))
    return Value(Scaled(integers.fitted(floors)))


def remainder(a: Value, b: Value) -> Value:
    """With the sign of the divisor, as in R."""
    return add(a, negative(multiply(b, floor(divide(a, b)))))


def chosen(where: np.ndarray, a: Value, b: Value) -> Value:
    """The first value in the rows `where`, and the second in the others."""
    if where.all() or not where.any():
        return a if where.all() else b
    total = add(multiply(truth(where), a), multiply(truth(~where), b))
    return Value(total.data, max(a.bits, b.bits), logical=a.logical and b.logical)


def spread(a: Value, where: np.ndarray) -> Value:
    """A value that is known in the rows `where`, on all rows. In the others it repeats a neighbour."""
    if not isinstance(a.data, Column):
        return a
    return Value(a.data.take(np.maximum(np.cumsum(where) - 1, 0)), a.estimate, a.logical)
