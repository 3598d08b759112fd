"""Elementary functions on one FLINT number: a ball gives a ball, a rational gives a rational or `Inexact`."""

from typing import Protocol, Self, TypeVar

from flint import arb, fmpq, fmpz

from exactreg.numbers.lazy import FlintNumber, Inexact
from exactreg.numbers.precision import MAX_WRITTEN_BITS

_TWICE_THE_SINE = {0: 0, 1: 1, 3: 2, 5: 1, 6: 0, 7: -1, 9: -2, 11: -1}  # By sixths of pi.


class _Multiplies(Protocol):
    def __mul__(self, other: Self, /) -> Self: ...


_Factor = TypeVar("_Factor", bound=_Multiplies)


def only_at(x: fmpq, argument: int, value: int) -> fmpq:
    """The value of a function that is rational at this one argument alone."""
    if x != argument:
        raise Inexact
    return fmpq(value)


def _rational_root(x: fmpq, degree: fmpz) -> fmpq:
    if x in (0, 1) or degree == 1:
        return x
    if degree > x.height_bits():
        raise Inexact
    root = fmpq(x.p.root(int(degree)), x.q.root(int(degree)))
    if root ** int(degree) != x:
        raise Inexact
    return root


def sqrt(x: FlintNumber) -> FlintNumber:
    """The caller knows that x is not negative, even where its ball reaches below zero."""
    return x.nonnegative_part().sqrt() if isinstance(x, arb) else _rational_root(x, fmpz(2))


def signed_sqrt(x: FlintNumber) -> FlintNumber:
    """The square root of |x|, with the sign of x."""
    if x >= 0:
        return sqrt(x)
    if x < 0:
        return -sqrt(-x)
    return arb(0, x.abs_upper().sqrt().abs_upper()) if x.is_finite() else x


def log(x: FlintNumber) -> FlintNumber:
    return x.log() if isinstance(x, arb) else only_at(x, 1, 0)


def log10(x: FlintNumber) -> FlintNumber:
    if isinstance(x, arb):
        return x.log() / arb.const_log10()
    exponent = len(str(x.p)) - len(str(x.q))
    return only_at(x / fmpq(10) ** exponent, 1, exponent)


def log2(x: FlintNumber) -> FlintNumber:
    if isinstance(x, arb):
        return x.log() / arb.const_log2()
    exponent = x.p.bit_length() - x.q.bit_length()
    return only_at(x / fmpq(2) ** exponent, 1, exponent)


def exp(x: FlintNumber) -> FlintNumber:
    return x.exp() if isinstance(x, arb) else only_at(x, 0, 1)


def sin(x: FlintNumber) -> FlintNumber:
    return x.sin() if isinstance(x, arb) else only_at(x, 0, 0)


def cos(x: FlintNumber) -> FlintNumber:
    return x.cos() if isinstance(x, arb) else only_at(x, 0, 1)


def atan(x: FlintNumber) -> FlintNumber:
    return x.atan() if isinstance(x, arb) else only_at(x, 0, 0)


def asinh(x: FlintNumber) -> FlintNumber:
    return x.asinh() if isinstance(x, arb) else only_at(x, 0, 0)


def sin_pi(x: FlintNumber) -> FlintNumber:
    """sin(pi x). By Niven's theorem, no other sine of a rational angle is rational."""
    if isinstance(x, arb):
        return x.sin_pi()
    sixths = 6 * x
    if sixths.q != 1 or (twice := _TWICE_THE_SINE.get(int(sixths.p % 12))) is None:
        raise Inexact
    return fmpq(twice, 2)


def times_pi(x: FlintNumber) -> FlintNumber:
    return x * arb.pi() if isinstance(x, arb) else only_at(x, 0, 0)


def whole_power(x: _Factor, exponent: int) -> _Factor:
    """By squaring, for exponents from 1: arb's own power of a ball around zero is NaN."""
    if exponent == 1:
        return x
    half = whole_power(x, exponent // 2)
    return half * half * x if exponent % 2 else half * half


def power(base: FlintNumber, exponent: FlintNumber) -> FlintNumber:
    """For a positive base, or a zero one with a positive exponent."""
    if isinstance(base, arb):
        if base.is_finite() and base.contains(0) and exponent > 0:
            # arb's own power is NaN here.
            return base if base.is_zero() else arb(0, (base.abs_upper() ** exponent).abs_upper())
        return base**exponent
    root = _rational_root(base, exponent.q)
    if root.height_bits() * abs(exponent.p) > MAX_WRITTEN_BITS:
        raise Inexact
    return root ** int(exponent.p)
