"""Correct rounding of rationals and of balls, and the layout of the rounded digits.

A ball gives None while its two ends round differently.
"""

import decimal
import math
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from flint import arb, ctx, fmpz

_LONG_BITS = 1_000  # Beyond this, Decimal's own conversion of an integer is slow: it takes quadratic time.
_SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ]?)(?P<z>z?)(?P<alternate>#?)(?P<zeros>0?)"
    r"(?P<width>\d*)(?P<group>[,_]?)(?:\.(?P<precision>\d+))?(?P<type>[eEfFgG%]?)",
    re.DOTALL,
)
_DEFAULT_DIGITS = 15


@lru_cache(maxsize=64)
def _context(digits: int) -> decimal.Context:
    return decimal.Context(
        digits, decimal.ROUND_HALF_EVEN, decimal.MIN_EMIN, decimal.MAX_EMAX, capitals=1, clamp=0, traps=[]
    )


def shifted(integer: int, exponent: int) -> Decimal:
    """integer * 10**exponent, whatever the caller's decimal context."""
    whole = Decimal(integer if integer.bit_length() < _LONG_BITS else str(fmpz(integer)))
    return whole.scaleb(exponent, _context(decimal.MAX_PREC))


def trimmed(value: Decimal) -> Decimal:
    """Without trailing zeros, whatever the caller's decimal context."""
    return value.normalize(_context(decimal.MAX_PREC))


@lru_cache(maxsize=64)
def _unit(exponent: int) -> Decimal:
    return shifted(1, exponent)


def _padded(value: Decimal, digits: int) -> Decimal:
    if not value:
        return Decimal(0)
    return _context(digits).quantize(value, _unit(value.adjusted() - digits + 1))


def rational_to_decimal(value: Fraction, digits: int) -> Decimal:
    top, bottom = value.numerator, value.denominator
    if max(top.bit_length(), bottom.bit_length()) < _LONG_BITS:
        return _padded(_context(digits).divide(Decimal(top), Decimal(bottom)), digits)
    places = digits + 3 - math.floor((top.bit_length() - bottom.bit_length()) * math.log10(2))
    quotient, rest = divmod(abs(top) * fmpz(10) ** max(places, 0), bottom * fmpz(10) ** max(-places, 0))
    # One more digit records whether anything was cut off, which tells a tie from a near one.
    marked = 10 * int(quotient) + (rest != 0)
    return _padded(_context(digits).plus(shifted(marked if top > 0 else -marked, -places - 1)), digits)


def narrow_ball_to_decimal(ball: arb, digits: int) -> Decimal | None:
    """A short cut through floats, which Python prints correctly rounded. It settles most short figures."""
    if (bits := ball.rel_accuracy_bits()) < 20 or not 1e-300 < abs(middle := float(ball)) < 1e300:
        return None
    # These two enclose the ball, whichever way its middle and the products were rounded.
    slack = 2.0 ** -min(bits, 60) + 2.0**-50
    near, far = "%.*e" % (digits - 1, middle * (1 - slack)), "%.*e" % (digits - 1, middle * (1 + slack))  # noqa: UP031
    return Decimal(near) if near == far else None


def ball_to_decimal(ball: arb, digits: int) -> Decimal | None:
    if ball.is_zero():
        return Decimal(0)
    if ball.contains(0):
        return None
    # All the digits of the working precision, or a near tie would stay open on every rung.
    middle, radius, exponent = map(int, ball.mid_rad_10exp(max(digits, ctx.prec // 3) + 5))
    if abs(exponent) > decimal.MAX_EMAX // 2:
        return None
    nearest = _context(digits).plus
    low, high = nearest(shifted(middle - radius, exponent)), nearest(shifted(middle + radius, exponent))
    return _padded(low, digits) if low == high else None


def rational_to_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return float("inf") if value > 0 else float("-inf")


def ball_to_float(ball: arb) -> float | None:
    low, high = float(ball.lower()), float(ball.upper())
    return high if low == high else None


def ball_sign(ball: arb) -> int | None:
    return 1 if ball > 0 else -1 if ball < 0 else 0 if ball.is_zero() else None


def binary_exponent(ball: arb) -> int:
    """An e for which this finite ball lies within ±2**e."""
    size = ball.abs_upper()
    return int(size.bits() + size.man_exp()[1])


def ball_whole_bits(ball: arb) -> int | None:
    """About the length of the whole part. A wide ball would overstate it."""
    size = ball.abs_upper()
    return None if size > 2 * ball.abs_lower() + 1 else max(0, binary_exponent(size))


def ball_nearest(ball: arb) -> int | None:
    raised = ball + 0.5
    return None if raised.contains_integer() else ball_floor(raised)


def ball_floor(ball: arb) -> int | None:
    floor = ball.floor().unique_fmpz()
    return None if floor is None else int(floor)


def formatted(spec: str, to_places: Callable[[int], Decimal], to_digits: Callable[[int], Decimal]) -> str:
    """A format spec of `float`, on correctly rounded digits. The default is `g` with 15 digits."""
    parts = _SPEC.fullmatch(spec)
    if parts is None:
        raise ValueError(f"Invalid format specifier {spec!r} for a Real")
    kind = parts["type"] or "g"
    precision = int(parts["precision"] or (6 if parts["type"] else _DEFAULT_DIGITS))
    shift, suffix = 0, ""
    if kind == "%":
        value, shift, suffix = to_places(precision + 2), 2, "%"
    elif kind in "fF":
        value = to_places(precision)
    else:
        digits = precision + 1 if kind in "eE" else max(precision, 1)
        value = to_digits(digits)
        if kind in "eE" or not -4 <= value.adjusted() < digits:
            shift, suffix = -value.adjusted(), f"{'E' if kind.isupper() else 'e'}{value.adjusted():+03d}"
        precision = digits - 1 - value.adjusted() - shift
    _, figures, exponent = value.as_tuple()
    whole, _, decimals = f"{Decimal((0, figures, int(exponent) + shift)):.{precision}f}".partition(".")
    if kind in "gG" and not parts["alternate"]:
        decimals = decimals.rstrip("0")
    point = "." if decimals or parts["alternate"] else ""
    negative = value.is_signed() and (value or not parts["z"])
    return _laid_out(parts, "-" if negative else parts["sign"].strip("-"), whole, point + decimals + suffix)


def _laid_out(parts: re.Match[str], sign: str, whole: str, rest: str) -> str:
    fill = parts["fill"] or parts["zeros"] or " "
    align = parts["align"] or ("=" if parts["zeros"] else ">")
    width = int(parts["width"] or 0)
    if parts["group"]:
        room = width - len(sign + rest) if (fill, align) == ("0", "=") else 0
        whole = f"{Decimal(whole):0{max(room, 1)},f}".replace(",", parts["group"])
    if align == "=":
        return sign + (whole + rest).rjust(width - len(sign), fill)
    return format(sign + whole + rest, f"{fill}{align}{width or ''}")
