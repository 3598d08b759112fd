"""`Real`: a number that is known exactly, and gives as many correct digits as are asked for."""

import math
import numbers
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol, TypeAlias, TypeVar

from flint import arb

from exactreg.errors import ExactregError, UndecidedError
from exactreg.numbers import elementary, rounding
from exactreg.numbers.lazy import Inexact, Lazy
from exactreg.numbers.precision import FIRST_RUNG, MAX_WRITTEN_BITS, bits_for, ladder, working
from exactreg.numbers.rational import known_rational, stored_value, to_fmpq, to_fraction
from exactreg.progress import digits_progress, step

T = TypeVar("T")
# An operation, its arguments, and those that are earlier steps.
_Step = tuple[Callable[..., object] | None, list[object], dict[int, int]]
_FLOAT_DIGITS = 15
_QUICK_ROOT_BITS = 4_000  # Past this, FLINT's roots are much quicker than Python's.
_HIGH_POWER = 10_000  # Past this, a power is written out only if it is short.


def _binary(op: Callable[..., Any], reflected: bool = False) -> Callable[["Real", "Number"], "Exact"]:
    def method(self: "Real", other: object) -> Any:
        value = other if type(other) is Real else as_exact(other)
        if value is None:
            if not isinstance(other, Decimal | numbers.Real):
                return NotImplemented
            return op(float(other), float(self)) if reflected else op(float(self), float(other))
        return _combine(op, value, self) if reflected else _combine(op, self, value)

    return method


def _comparison(op: Callable[..., bool]) -> Callable[["Real", object], bool]:
    def method(self: "Real", other: object) -> bool:
        value = as_exact(other)
        if value is None:
            return op(0.0, float(other)) if isinstance(other, Decimal | numbers.Real) else NotImplemented
        if (squares := _signed_squares(self, value)) is not None:
            return op(*squares)
        return op(sign(self - value), 0)

    return method


@numbers.Real.register
class Real(Lazy):
    """An irrational number, or a rational one that is too costly to write out.

    `float()`, `format()`, `round()` and comparisons refine it until the answer is certain, and raise
    `UndecidedError` if the precision cap comes first. Arithmetic with other numbers stays exact.
    """

    __slots__ = ()
    imag = 0  # Fraction reads both parts of whatever it is compared with.

    @property
    def real(self) -> "Real":
        return self

    def conjugate(self) -> "Real":
        return self

    def __reduce__(self) -> tuple[object, ...]:
        # As a flat list of steps, since pickle recurses and a sum nests as deep as it is long.
        places: dict[int, int] = {}
        steps: list[_Step] = []
        for node in self._inputs_first(lambda node: isinstance(node, Real) and id(node) not in places):
            links = {i: places[id(a)] for i, a in enumerate(node.args) if isinstance(a, Real)}
            places[id(node)] = len(steps)
            steps.append((node.op, [None if i in links else a for i, a in enumerate(node.args)], links))
        return _from_steps, (steps,)

    def exact(self) -> Fraction:
        """The fraction that this number equals. It may be very long."""
        try:
            return to_fraction(self.rational())
        except Inexact:
            raise ExactregError("This number is not known to be rational, so it has no fraction.") from None

    def settle(
        self, bits: int, of_ball: Callable[[arb], T | None], of_rational: Callable[[Fraction], T]
    ) -> T:
        """Refine until `of_ball` answers. A ball cannot settle a tie, so the exact value is tried too."""
        tried_exact = False
        for attempt, precision in enumerate(ladder(bits)):
            with working(precision):
                ball = self.ball(precision)
                if ball.is_finite() and (answer := of_ball(ball)) is not None:
                    return answer
            # An unbounded ball is more often short of precision than undefined, and fractions can be long.
            if not tried_exact and attempt >= (1 if ball.is_finite() else 2):
                tried_exact = True
                try:
                    return of_rational(to_fraction(self.rational()))
                except Inexact:
                    pass
        with working(precision):
            known = f"it lies in {ball.str(10)}" if ball.is_finite() else "it may be infinite or undefined"
        raise UndecidedError(f"A number could not be decided at {precision} bits: {known}.")

    def __float__(self) -> float:
        return self.settle(53, rounding.ball_to_float, rounding.rational_to_float)

    def _whole(self, of_ball: Callable[[arb], int | None], of_rational: Callable[[Fraction], int]) -> int:
        bits = self.settle(0, rounding.ball_whole_bits, lambda rational: int(rational).bit_length())
        if bits > MAX_WRITTEN_BITS:
            raise OverflowError("This Real is too large to write out as a whole number.")
        return self.settle(bits, of_ball, of_rational)

    def __floor__(self) -> int:
        return self._whole(rounding.ball_floor, math.floor)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __trunc__(self) -> int:
        return math.floor(self) if self >= 0 else math.ceil(self)

    __int__ = __trunc__

    def __round__(self, places: int | None = None) -> int | Fraction:
        if places is not None:
            bits_for(abs(places) or 1)
            factor = Fraction(10) ** operator.index(places)
            return round(self * factor) / factor
        return self._whole(rounding.ball_nearest, round)

    def __format__(self, spec: str) -> str:
        return rounding.formatted(spec, self._to_places, lambda digits: to_decimal(self, digits))

    def _to_places(self, places: int) -> Decimal:
        bits_for(max(places, 1))
        value = rounding.shifted(round(self * 10**places), -places)
        if value:
            return value
        try:
            return value.copy_negate() if self < 0 else value
        except UndecidedError:
            return value

    def __str__(self) -> str:
        try:
            return format(self, "")
        except UndecidedError:
            return "undecided"

    def __repr__(self) -> str:
        return f"Real(≈{self})"

    def _mpmath_(self, bits: int, mode: str) -> object:
        from mpmath import libmp, mp

        def of_ball(ball: arb) -> object:
            ends = (map(int, end.man_exp()) for end in (ball.lower(), ball.upper()))
            low, high = (libmp.from_man_exp(*end, bits, mode) for end in ends)
            return low if low == high else None

        def of_rational(value: Fraction) -> object:
            return libmp.from_rational(*value.as_integer_ratio(), bits, mode)

        with digits_progress(libmp.prec_to_dps(bits)):
            return mp.make_mpf(self.settle(bits, of_ball, of_rational))

    def _sympy_(self) -> object:
        import sympy

        if self.op is elementary.signed_sqrt and isinstance(square := self.args[0], Fraction):
            return sign(square) * sympy.sqrt(sympy.Rational(abs(square)))
        return sympy.Float(to_decimal(self, 50), 50)

    def __bool__(self) -> bool:
        return sign(self) != 0

    def __pos__(self) -> "Real":
        return self

    def __neg__(self) -> "Exact":
        return self * -1

    def __abs__(self) -> "Exact":
        return signed_root(abs(self.args[0])) if self.op is elementary.signed_sqrt else Real(abs, self)

    def __pow__(self, exponent: "Number") -> "Exact":
        value = as_exact(exponent)
        return NotImplemented if value is None else power(self, value)

    def __rpow__(self, base: Fraction | float) -> "Exact | float":
        if isinstance(base, float):
            # Older Pythons round a Fraction base to a float on the way here, so claim no more digits.
            return base ** float(self)
        value = as_exact(base)
        return NotImplemented if value is None else power(value, self)

    def __floordiv__(self, other: "Exact | float") -> int:
        return math.floor(self / other)

    def __rfloordiv__(self, other: "Exact | float") -> int:
        return math.floor(other / self)

    def __mod__(self, other: "Number") -> "Exact":
        value = as_exact(other)
        return NotImplemented if value is None else self - value * (self // value)

    def __rmod__(self, other: Fraction | int) -> "Exact":
        return other - self * (other // self)

    __add__, __radd__ = _binary(operator.add), _binary(operator.add, reflected=True)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, reflected=True)
    __mul__, __rmul__ = _binary(operator.mul), _binary(operator.mul, reflected=True)
    __truediv__, __rtruediv__ = _binary(operator.truediv), _binary(operator.truediv, reflected=True)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__ = _comparison(operator.eq)


class OtherNumber(Protocol):
    """A number of another library: an mpmath `mpf`, or an expression in the symbols of the data."""

    def __add__(self, other: "Number", /) -> "Number": ...
    def __radd__(self, other: "Number", /) -> "Number": ...
    def __sub__(self, other: "Number", /) -> "Number": ...
    def __rsub__(self, other: "Number", /) -> "Number": ...
    def __mul__(self, other: "Number", /) -> "Number": ...
    def __rmul__(self, other: "Number", /) -> "Number": ...
    def __truediv__(self, other: "Number", /) -> "Number": ...
    def __rtruediv__(self, other: "Number", /) -> "Number": ...
    def __lt__(self, other: "Number", /) -> bool: ...
    def __le__(self, other: "Number", /) -> bool: ...
    def __gt__(self, other: "Number", /) -> bool: ...
    def __ge__(self, other: "Number", /) -> bool: ...
    def __pow__(self, exponent: int, /) -> "Number": ...
    def __neg__(self) -> "Number": ...
    def __abs__(self) -> "Number": ...
    def __float__(self) -> float: ...


Exact: TypeAlias = Fraction | Real
Number: TypeAlias = Fraction | Real | float | OtherNumber  # A result, in whichever arithmetic.


def _from_steps(steps: list[_Step]) -> Real:
    nodes: list[Real] = []
    for op, args, links in steps:
        nodes.append(Real(op, *(nodes[links[i]] if i in links else a for i, a in enumerate(args))))
    return nodes[-1]


def require_exact(value: object) -> Exact:
    """Unlike `Fraction(value)`, this leaves no numpy integer inside to overflow later."""
    if (exact := as_exact(value)) is None:
        raise ExactregError(f"A finite number is needed, not {value!r}.")
    return exact


def as_exact(value: object) -> Exact | None:
    """Any finite number as a Fraction or a Real, else None."""
    return value if isinstance(value, Real) else stored_value(value)


def sign(value: Exact) -> int:
    if not isinstance(value, Real):
        return (value > 0) - (value < 0)
    return value.settle(1, rounding.ball_sign, sign)


def is_zero(value: object) -> bool:
    """Whether the value is certainly zero. One left undecided stays so in whatever is computed from it."""
    try:
        if isinstance(value, Real) and value.op is elementary.signed_sqrt:
            value = value.args[0]
        if isinstance(value, Real):
            return value.ball(FIRST_RUNG).contains(0) and not sign(value)
        return bool(value == 0)
    except UndecidedError:
        return False


def to_float(value: Number | None) -> float:
    """The nearest float; NaN for an undefined value."""
    if value is None:
        return math.nan
    return rounding.rational_to_float(value) if isinstance(value, Fraction) else float(value)


def to_decimal(value: Number | Decimal | None, digits: int) -> Decimal:
    """The value, correctly rounded (ties to even) to this many significant digits."""
    if type(digits) is int and 0 < digits <= _FLOAT_DIGITS:
        if type(value) is Fraction and known_rational(value) is value:
            return rounding.rational_to_decimal(value, digits)
        if isinstance(value, Real) and (
            quick := rounding.narrow_ball_to_decimal(value.ball(FIRST_RUNG), digits)
        ):
            return quick
    bits, digits = bits_for(digits), int(digits)
    step()
    if isinstance(value, Real):
        with digits_progress(digits):
            return value.settle(
                bits,
                lambda ball: rounding.ball_to_decimal(ball, digits),
                lambda rational: rounding.rational_to_decimal(rational, digits),
            )
    if (rational := stored_value(value)) is not None:
        return rounding.rational_to_decimal(rational, digits)
    if isinstance(value, numbers.Real):
        return Decimal.from_float(float(value))
    given = "an undefined value" if value is None else repr(value)
    raise ExactregError(f"to_decimal needs a number, not {given}.")


def evaluate(op: Callable[..., object], *args: object) -> Exact:
    """`op(*args)` as a Fraction if rational arguments give a rational result, and as a Real otherwise."""
    if not any(isinstance(a, Lazy) for a in args):
        try:
            return to_fraction(op(*(to_fmpq(a) if type(a) is Fraction else a for a in args)))
        except Inexact:
            pass
    return Real(op, *args)


def signed_root(signed_square: Exact) -> Exact:
    """The square root of |x| with the sign of x. Products and quotients of these stay in this form."""
    if isinstance(signed_square, Real) or not _may_be_square(signed_square.denominator):
        return Real(elementary.signed_sqrt, signed_square)
    return evaluate(elementary.signed_sqrt, signed_square)


def _may_be_square(whole: int) -> bool:
    return whole.bit_length() > _QUICK_ROOT_BITS or math.isqrt(whole) ** 2 == whole


def power(base: Exact, exponent: Exact) -> Exact:
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        whole = exponent.numerator
        if not isinstance(base, Real):
            if base and abs(whole) > _HIGH_POWER:
                return evaluate(elementary.power, abs(base), exponent) * sign(base) ** (whole % 2)
            return base**whole
        if whole <= 0:
            return 1 / power(base, -exponent) if whole else Fraction(1)
        if base.op is elementary.signed_sqrt:
            even = power(abs(base.args[0]), Fraction(whole // 2))
            return even * base if whole % 2 else even
        return Real(elementary.whole_power, base, whole)
    if (base_sign := sign(base)) == 0:
        return Fraction(0) ** sign(exponent)
    if base_sign < 0:
        raise ExactregError("A negative number has no real power with a fractional exponent.")
    if isinstance(exponent, Fraction) and exponent.denominator == 2:
        return power(signed_root(base), 2 * exponent)
    return evaluate(elementary.power, base, exponent)


def _signed_squares(*values: Exact) -> list[Exact] | None:
    """x|x| for each value, if all are rationals or square roots."""
    for value in values:
        if isinstance(value, Real) and value.op is not elementary.signed_sqrt:
            return None
    return [v.args[0] if isinstance(v, Real) else v**2 if v.numerator >= 0 else -(v**2) for v in values]


def _combine(op: Callable[..., Any], left: Exact, right: Exact) -> Exact:
    left_zero, right_zero = not (isinstance(left, Real) or left), not (isinstance(right, Real) or right)
    if op in (operator.mul, operator.truediv):
        if right_zero and op is operator.truediv:
            raise ZeroDivisionError("division of a Real by zero")
        if right_zero or (left_zero and op is operator.mul):
            return Fraction(0)
        if (squares := _signed_squares(left, right)) is not None:
            return signed_root(op(*squares))
    elif right_zero:
        return left
    elif left_zero:
        return right if op is operator.add else -right
    elif (
        op is operator.sub and isinstance(left, Real) and isinstance(right, Real) and left.same_recipe(right)
    ):
        return Fraction(0)
    return Real(op, left, right)


PI = Real(elementary.times_pi, Fraction(1))
