"""Exact columns.

A `Scaled` column holds its numbers. A `Derived` one holds a recipe, and is worked out a few rows at a
time in whichever form is asked for: double-doubles, balls or rationals.
"""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, TypeVar, cast

import numpy as np
from flint import arb, fmpq_mat

from exactreg.arithmetic import integers
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.forms import AsBalls, AsDoubleDouble, AsRationals, Form, T
from exactreg.arithmetic.matrix import Matrix
from exactreg.arithmetic.sources import Digits, Source, sampled_digits
from exactreg.caching import cached_property
from exactreg.numbers import elementary, real, rounding
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.rational import known_rational, to_fraction
from exactreg.numbers.real import Exact, Real

Rows = slice | np.ndarray
Sources = frozenset[Source]
_Answers = tuple[np.ndarray, np.ndarray]  # One for each row, and whether it is certain.
_Summand = TypeVar("_Summand", DoubleDouble, fmpq_mat)
CHUNK = 8192  # Rows whose temporaries stay in the processor's cache.
_ITEM_CHUNK = 64
_KEPT_ROWS = 1 << 18  # A costly column keeps its enclosure up to this length, at 24 bytes a row.
_MANY_OPEN_ROWS = 256
_ONE = Fraction(1)
_FIELD_OPERATIONS = (operator.add, operator.sub, operator.mul, operator.truediv, abs, elementary.whole_power)


def chunks(length: int, size: int = CHUNK) -> Iterator[slice]:
    return (slice(start, min(start + size, length)) for start in range(0, length, size))


def pairwise_sum(parts: list[_Summand]) -> _Summand:
    """Added in pairs, so that each part meets few roundings, and most additions are of short fractions."""
    while len(parts) > 1:
        parts = [sum(parts[i + 1 : i + 2], parts[i]) for i in range(0, len(parts), 2)]
    return parts[0]


def _operator(op: Callable[..., object], reflected: bool = False) -> Callable[["Column", object], "Column"]:
    def method(self: "Column", other: object) -> "Column":
        other = other if isinstance(other, Column) else real.require_exact(other)
        return _combine(op, other, self) if reflected else _combine(op, self, other)

    return method


class Column(ABC):
    """A column of exact numbers, with entry-by-entry arithmetic."""

    __array_ufunc__ = None
    length: int
    sources: Sources = frozenset()  # The columns of data that it is formed from.
    plain: bool  # Whether every entry is a fraction that is cheap to write out.

    def __len__(self) -> int:
        return self.length

    @property
    def span(self) -> int:
        """How many rows of data it is worked out from."""
        return len(self)

    @abstractmethod
    def item(self, row: int) -> Exact: ...

    @abstractmethod
    def take(self, rows: Rows) -> "Column": ...

    @abstractmethod
    def express(self, form: Form[T]) -> T:
        """The rows of `form`, in that form. Call it through `form.of`, which shares common parts."""

    def unscaled(self) -> tuple["Column", Fraction]:
        """A column and a factor whose product this is. Doubles hold short whole numbers without error."""
        return self, _ONE

    def floats(self) -> np.ndarray:
        """Every entry, correctly rounded."""
        return floats_of([self])[0]

    def signs(self) -> np.ndarray:
        first = first_pass([self], _certain_signs)[0]
        return self._finish(*first, Scaled.signs, rounding.ball_sign, real.sign)

    def possible_zeros(self) -> np.ndarray:
        """The rows that about 30 digits do not tell from zero."""
        return np.flatnonzero(~first_pass([self], _certain_signs)[0][1])

    def _zeros_among(self, rows: np.ndarray) -> np.ndarray:
        """Those of the rows that are quickly shown to be zero."""
        return rows[:0]

    def _finish(
        self,
        result: np.ndarray,
        settled: np.ndarray,
        of_scaled: Callable[["Scaled"], np.ndarray],
        of_ball: Callable[[arb], float | None],
        of_item: Callable[[Exact], float],
    ) -> np.ndarray:
        if np.count_nonzero(settled) == len(settled):
            return result
        zeros = self._zeros_among(np.flatnonzero(~settled))
        result[zeros], settled[zeros] = 0, True
        if not self.plain:
            self._settle_in_balls(result, settled, of_ball)
        open_rows = np.flatnonzero(~settled)
        for part in chunks(len(open_rows), 4 * CHUNK):
            picked = open_rows[part]
            rest = self.take(picked)
            if self.plain and not isinstance(self, Scaled) and len(picked) >= _MANY_OPEN_ROWS:
                # No ball settles an exact zero, and a perfect fit has one in every row.
                rest = _AsColumns().at(picked).of(self)
                if isinstance(rest, Scaled):
                    result[picked] = of_scaled(rest)
                    continue
            result[picked] = [of_item(rest.item(i)) for i in range(len(picked))]
        return result

    def _settle_in_balls(
        self, result: np.ndarray, settled: np.ndarray, of_ball: Callable[[arb], float | None]
    ) -> None:
        """The second rung, for the open rows together. Nearly collinear terms can leave them all open."""
        open_rows, bits = np.flatnonzero(~settled), 2 * FIRST_RUNG
        with working(bits), np.errstate(all="ignore"):
            for part in chunks(len(open_rows)):
                rows = open_rows[part]
                for row, ball in zip(rows.tolist(), AsBalls(bits).at(rows).of(self).tolist()):
                    if ball.is_finite() and (answer := of_ball(ball)) is not None:
                        result[row], settled[row] = answer, True

    def __neg__(self) -> "Column":
        return self * -1

    def __abs__(self) -> "Column":
        return Derived(abs, self)

    def __pow__(self, exponent: int) -> "Column":
        exponent = operator.index(exponent)
        if exponent < 0:
            return 1 / self**-exponent
        if exponent == 0:
            return constant(1, self.length)
        return self if exponent == 1 else self._power(exponent)

    def _power(self, exponent: int) -> "Column":
        return Derived(elementary.whole_power, self, exponent)

    __add__, __radd__ = _operator(operator.add), _operator(operator.add, reflected=True)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, reflected=True)
    __mul__, __rmul__ = _operator(operator.mul), _operator(operator.mul, reflected=True)
    __truediv__, __rtruediv__ = _operator(operator.truediv), _operator(operator.truediv, reflected=True)


def first_pass(columns: Sequence[Column], answer: Callable[[DoubleDouble], _Answers]) -> list[_Answers]:
    """For each column, an answer in every row from double-doubles, and whether it is certain."""
    answers = [(np.empty(len(column)), np.empty(len(column), bool)) for column in columns]
    double_doubles = AsDoubleDouble()
    with np.errstate(all="ignore"):
        for rows in chunks(max(map(len, columns), default=0)):
            form = double_doubles.at(rows)
            for column, (result, settled) in zip(columns, answers):
                result[rows], settled[rows] = answer(form.of(column))
    return answers


def _certain_signs(values: DoubleDouble) -> _Answers:
    return np.sign(values.high), abs(values.high) > 2 * values.radius


def floats_of(columns: Sequence[Column]) -> list[np.ndarray]:
    """Columns of one length, correctly rounded. What they share is worked out once."""
    answers = first_pass(columns, lambda values: (values.high, values.rounds_to_high()))
    return [
        column._finish(*answer, Scaled.floats, rounding.ball_to_float, real.to_float)
        for column, answer in zip(columns, answers)
    ]


class Scaled(Column):
    """Entry i is `values[i] * scale`. The values are whole numbers, or doubles taken bit for bit."""

    plain = True

    def __init__(
        self, values: np.ndarray, scale: Fraction | int = _ONE, sources: Sources = frozenset()
    ) -> None:
        self.values, self.sources, self.length = values, sources, len(values)
        self.scale = _ONE if scale is _ONE else known_rational(scale) or Fraction(scale)

    @cached_property
    def bits(self) -> int:
        """For whole values, the length of the largest."""
        return integers.magnitude_bits(self.values)

    @property
    def holds_doubles(self) -> bool:
        return self.values.dtype == np.float64

    @property
    def is_long(self) -> bool:
        """Whether the values are Python's integers, and not machine words."""
        return self.values.dtype == object

    def whole(self) -> "Scaled":
        """The same column with whole numbers as its values."""
        if not self.holds_doubles:
            return self
        values, exponent = integers.doubles_as_integers(self.values)
        return Scaled(values, self.scale * Fraction(2) ** exponent, self.sources)

    def item(self, row: int) -> Fraction:
        return Fraction(self.values.item(row)) * self.scale

    def take(self, rows: Rows) -> "Scaled":
        return Scaled(self.values[rows], self.scale, self.sources)

    def express(self, form: Form[T]) -> T:
        if self.scale == 1 and not self.is_long and isinstance(form, AsDoubleDouble):
            return cast(T, DoubleDouble.of_integers(self.values[form.rows]))
        part = self.take(form.rows)
        part = part if isinstance(form, AsDoubleDouble) else part.whole()
        return form.scaled(part.values, part.scale)

    def unscaled(self) -> tuple[Column, Fraction]:
        if self.is_long or self.scale == 1:
            return super().unscaled()
        return Scaled(self.values, _ONE, self.sources), self.scale

    def floats(self) -> np.ndarray:
        if self.holds_doubles:
            return self.values.copy() if self.scale == 1 else super().floats()
        numerator, denominator = self.scale.as_integer_ratio()
        if self.bits + numerator.bit_length() <= 53 and denominator.bit_length() <= 53:
            return self.values.astype(float) * numerator / denominator + 0.0  # No zero is negative.
        if not self.values.any():
            return np.zeros(self.length)
        if self.is_long:
            with suppress(OverflowError):
                return (self.values * numerator / denominator).astype(float)  # Python rounds this correctly.
        return super().floats()

    def signs(self) -> np.ndarray:
        return ((self.values > 0).astype(float) - (self.values < 0)) * real.sign(self.scale)

    def __abs__(self) -> "Scaled":
        values = self.values if self.holds_doubles else integers.widened(self.values, self.bits)
        return Scaled(np.abs(values), abs(self.scale), self.sources)

    def _power(self, exponent: int) -> "Scaled":
        if self.values.dtype == bool:
            return Scaled(self.values, self.scale**exponent, self.sources)
        whole = self.whole()
        if whole.bits * exponent > integers.WORD_BITS:
            return Power(whole, exponent)
        values = integers.widened(whole.values, whole.bits * exponent) ** exponent
        return Scaled(values, whole.scale**exponent, self.sources)

    def times(self, other: "Scaled") -> "Scaled":
        sources = self.sources | other.sources
        if self.values.dtype == bool or other.values.dtype == bool:
            return Scaled(self.values * other.values, self.scale * other.scale, sources)
        a, b = self.whole(), other.whole()
        bits = a.bits + b.bits
        values = integers.widened(a.values, bits) * integers.widened(b.values, bits)
        return Scaled(values, a.scale * b.scale, sources)

    def plus(self, other: "Scaled") -> "Scaled":
        a, b = self.whole(), other.whole()
        unit = Fraction(
            math.gcd(a.scale.numerator, b.scale.numerator) or 1,
            math.lcm(a.scale.denominator, b.scale.denominator),
        )
        m, n = int(a.scale / unit), int(b.scale / unit)
        bits = max(a.bits + m.bit_length(), b.bits + n.bit_length()) + 1
        values = integers.widened(a.values, bits) * m + integers.widened(b.values, bits) * n
        return Scaled(values, unit, a.sources | b.sources)


class Power(Scaled):
    """A power too long for machine words. Its sums are formed from the base, so `values` wait until read."""

    holds_doubles, is_long = False, True

    def __init__(self, base: Scaled, exponent: int) -> None:
        self.base, self.exponent = base, exponent
        self.scale, self.sources, self.length = base.scale**exponent, base.sources, base.length

    @cached_property
    def values(self) -> np.ndarray:  # type: ignore[override]
        return self.base.values.astype(object) ** self.exponent

    @cached_property
    def bits(self) -> int:
        return (integers.magnitude(self.base.values) ** self.exponent).bit_length()

    def item(self, row: int) -> Fraction:
        return self.base.item(row) ** self.exponent

    def take(self, rows: Rows) -> "Power":
        return Power(self.base.take(rows), self.exponent)

    def express(self, form: Form[Any]) -> Any:
        return elementary.whole_power(form.of(self.base), self.exponent)

    def _power(self, exponent: int) -> "Power":
        return Power(self.base, self.exponent * exponent)


class Recipe(Column):
    """A column computed on demand. Its entries come in batches, and `take` computes nothing."""

    is_costly = False  # Whether its enclosure is worth keeping.
    _batch = (0, np.empty(0, object))  # The first row of the last batch, and its fractions.
    _enclosed = (0, DoubleDouble(np.empty(0)))  # The same, of its double-doubles.

    @abstractmethod
    def _evaluate(self, form: Form[T]) -> T: ...

    def express(self, form: Form[T]) -> T:
        if self.is_costly and self.length <= _KEPT_ROWS and isinstance(form, AsDoubleDouble):
            return cast(T, self._enclosure[form.rows])
        return self._evaluate(form)

    @cached_property
    def _enclosure(self) -> DoubleDouble:
        form = AsDoubleDouble()
        pieces = [self._evaluate(form.at(rows)) for rows in chunks(self.length or 1)]
        if len(pieces) == 1:
            return pieces[0]
        return DoubleDouble(*map(np.concatenate, zip(*(piece.parts() for piece in pieces))))

    def ball_at(self, row: int) -> arb:
        """At the working precision, from the double-doubles of a batch of rows."""
        start, values = self._enclosed
        if not start <= row < start + len(values.high):
            size = CHUNK if row == start + len(values.high) and row else _ITEM_CHUNK
            with np.errstate(all="ignore"):
                found = AsDoubleDouble().at(slice(row, row + size)).of(self)
            start, values = self._enclosed = row, DoubleDouble(*found.parts())
        row -= start
        return arb(values.high.item(row), values.radius.item(row)) + values.low.item(row)

    def _plain_item(self, row: int) -> Fraction:
        row = range(self.length)[row]
        start, values = self._batch
        if not start <= row < start + len(values):
            # A batch pays only when rows are read in order.
            size = _ITEM_CHUNK if row == start + len(values) else 1
            start, values = self._batch = row, AsRationals().at(slice(row, row + size)).of(self)
        return to_fraction(values[row - start])

    def take(self, rows: Rows) -> Column:
        return Selection(self, np.arange(self.length)[rows])


class Selection(Recipe):
    """Some rows of a computed column."""

    def __init__(self, source: Column, rows: np.ndarray) -> None:
        self.source, self.rows = source, rows
        self.length, self.sources, self.plain = len(rows), source.sources, source.plain

    def item(self, row: int) -> Exact:
        return self._plain_item(row) if self.plain else self.source.item(int(self.rows[row]))

    def _evaluate(self, form: Form[T]) -> T:
        return form.at(self.rows[form.rows]).of(self.source)


class Derived(Recipe):
    """`op(*args)` on each row. An argument is a column, an exact constant, or an int for `op` itself."""

    def __init__(self, op: Callable[..., Any], *args: Any) -> None:
        self.op, self.args = op, args
        inputs = [a for a in args if isinstance(a, Column)]
        self.length, self.sources = len(inputs[0]), sources_of(inputs)
        self.is_costly = op not in _FIELD_OPERATIONS
        self.terms = sum(map(_terms, args)) if op is operator.add else 1
        self.plain = (
            op in _FIELD_OPERATIONS
            and all(column.plain for column in inputs)
            and not any(isinstance(a, Real) for a in args)
        )

    def item(self, row: int) -> Exact:
        if self.plain:
            return self._plain_item(row)
        args = [a.item(row) if isinstance(a, Column) else a for a in self.args]
        if self.op is elementary.whole_power:
            return real.power(args[0], Fraction(self.args[1]))
        return self.op(*args) if self.op in _FIELD_OPERATIONS else real.evaluate(self.op, *args)

    def _zeros_among(self, rows: np.ndarray) -> np.ndarray:
        if self.plain or self.op not in (operator.mul, operator.add):
            return rows[:0]
        left, right = self.args
        zeros = zeros_of(left, rows)
        if self.op is operator.add:
            return zeros_of(right, zeros)
        return np.union1d(zeros, zeros_of(right, np.setdiff1d(rows, zeros)))

    def _evaluate(self, form: Form[T]) -> T:
        args: list[Any] = [
            form.of(a) if isinstance(a, Column) else a if isinstance(a, int) else form.constant(a)
            for a in self.args
        ]
        return self.op(*args) if self.op in _FIELD_OPERATIONS else form.function(self.op, *args)


class _AsColumns(Form[Any]):
    """Evaluates plain columns in whole numbers, as far as they need no division."""

    def constant(self, value: Exact | Matrix) -> Exact | Matrix:
        return value

    def scaled(self, values: np.ndarray, scale: Fraction) -> Scaled:
        return Scaled(values, scale)

    def function(self, op: Callable[..., object], *args: object) -> Column:
        return Derived(op, *args)

    def product(self, columns: Sequence[Column], coefficients: Matrix) -> list[Column | int]:
        return [sum(map(operator.mul, columns, weights)) for weights in coefficients.T.tolist()]


def sources_of(columns: Sequence[Column]) -> Sources:
    return frozenset().union(*(column.sources for column in columns))


def as_data(column: Column) -> Column:
    """The column, marked as the source of whatever is formed from it."""
    return with_sources(column, frozenset([Source(column)])) if isinstance(column, Scaled) else column


def with_sources(column: Column, sources: Sources) -> Column:
    marked = object.__new__(type(column))
    vars(marked).update(vars(column), sources=sources)
    return marked


def digits_of(column: Column) -> Digits:
    return sampled_digits(column) if isinstance(column, Scaled) else Digits(has_fractions=True)


def constant(value: Exact | int, length: int) -> Column:
    ones = Scaled(np.ones(length, bool))
    return ones if type(value) is int and value == 1 else ones * value


def square_root(column: Column) -> Column:
    """Of each entry, none of which is negative."""
    return Derived(elementary.signed_sqrt, column)


def zeros_of(operand: object, rows: np.ndarray) -> np.ndarray:
    if not isinstance(operand, Column) or not len(rows):
        return rows[:0]
    return rows[operand.take(rows).signs() == 0] if operand.plain else operand._zeros_among(rows)


def _terms(value: object) -> int:
    return value.terms if isinstance(value, Derived) else 1


def _sum(left: object, right: object) -> Derived:
    """Regrouped as it grows, or a sum of hundreds of columns would nest past the recursion limit."""
    if isinstance(left, Derived) and left.terms > 1 and isinstance(right, Column):
        first, second = left.args
        if _terms(second) + _terms(right) <= _terms(first):
            return Derived(operator.add, first, _sum(second, right))
    return Derived(operator.add, left, right)


def _combine(op: Callable[..., object], left: Any, right: Any) -> Column:
    """Scaled columns stay scaled wherever they can, since their sums are the quick ones."""
    if op is operator.add:
        for side, other in ((left, right), (right, left)):
            if isinstance(side, Fraction) and not side:
                return other
    if not all(isinstance(side, Scaled | Fraction) for side in (left, right)):
        return _sum(left, right) if op is operator.add else Derived(op, left, right)
    if op is operator.truediv:
        return left * (1 / right) if isinstance(right, Fraction) else Derived(op, left, right)
    if op is operator.sub:
        op, right = operator.add, -right
    column, other = (left, right) if isinstance(left, Scaled) else (right, left)
    if isinstance(other, Scaled):
        return column.plus(other) if op is operator.add else column.times(other)
    if op is operator.add:
        return column.plus(Scaled(np.ones(len(column), bool), other))
    return Scaled(column.values, column.scale * other, column.sources)
