"""Single numbers, as users write them, to exact values."""

import re
import reprlib
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from exactreg.errors import ExactregError
from exactreg.numbers.rational import known_rational

MAX_DIGITS = 4000
MAX_EXPONENT = 1000

_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*+)\.?([0-9]*+)(?:[eE]([+-]?)([0-9]++))?")


def decimal_parts(text: str) -> tuple[int, int] | None:
    """The integers (m, e) with text = m * 10**e, or None if the text is not a decimal.

    >>> decimal_parts("-1.50e3")
    (-150, 1)
    """
    match = _DECIMAL.fullmatch(text.strip().replace("−", "-"))
    if not match:
        return None
    sign, whole, decimals, exponent_sign, exponent = match.groups("")
    if len(whole) + len(decimals) > MAX_DIGITS:
        raise ExactregError(f"The number {reprlib.repr(text)} has more than {MAX_DIGITS} digits, the limit.")
    # Ten digits are enough to see that an exponent is too large.
    power = int(exponent.lstrip("0")[:10] or 0)
    if power > MAX_EXPONENT:
        raise ExactregError(f"The exponent of {reprlib.repr(text)} is beyond the limit of ±{MAX_EXPONENT}.")
    return int(sign + whole + decimals), (-power if exponent_sign == "-" else power) - len(decimals)


def decimal_value(mantissa: int, exponent: int) -> Fraction:
    """mantissa * 10**exponent."""
    return Fraction(mantissa * 10**exponent) if exponent >= 0 else Fraction(mantissa, 10**-exponent)


def parse_number(text: str) -> Fraction:
    """The exact value of a decimal, with or without an exponent, or of a fraction.

    >>> parse_number("0.1"), parse_number("-1/3"), parse_number("2.5e-3")
    (Fraction(1, 10), Fraction(-1, 3), Fraction(1, 400))
    """
    above, slash, below = text.partition("/")
    numerator, denominator = decimal_parts(above), decimal_parts(below) if slash else (1, 0)
    if numerator is None or denominator is None:
        raise ExactregError(f"{reprlib.repr(text)} is not a number such as 0.25, 1e-3 or 1/3.")
    if denominator[0] == 0:
        raise ExactregError(f"{reprlib.repr(text)} divides by zero.")
    return decimal_value(*numerator) / decimal_value(*denominator)


def printed_parts(value: float | np.floating) -> tuple[int, int]:
    """`decimal_parts` of the shortest decimal that gives this finite float, at its own precision."""
    digits, _, exponent = np.format_float_scientific(value, unique=True).partition("e")
    whole, _, decimals = digits.partition(".")
    return int(whole + decimals), int(exponent) - len(decimals)


@cache
def typed_limit(dtype: np.dtype | type[np.floating]) -> int:
    """A float was typed if the digits that it prints, as an integer, stay below this."""
    return 10 ** int(np.finfo(dtype).precision)


def plain_number(value: Any) -> Any:
    """A sympy Float as the Python float, or the longer Decimal, that it holds; anything else unchanged."""
    if getattr(value, "is_Float", None) is True:
        return float(value) if value._prec <= 53 else Decimal(str(value))
    return value


def exact_number(value: object, what: str) -> Fraction:
    """The exact value of a number of any type. `what` names it in a refusal.

    A float that prints in 15 significant digits (6 for float32) is that decimal; any other is its bits.

    >>> exact_number(0.1, "k"), exact_number(0.1 + 0.2, "k").denominator == 2**52
    (Fraction(1, 10), True)
    """
    value = plain_number(value)
    if not isinstance(value, bool) and (rational := known_rational(value)) is not None:
        return rational
    if isinstance(value, float | np.floating):
        if not np.isfinite(value):
            raise ExactregError(f"{what} must be a finite number, not {value}.")
        mantissa, exponent = printed_parts(value)
        if abs(mantissa) < typed_limit(np.result_type(value)):
            return decimal_value(mantissa, exponent)
        return Fraction(*np.asarray(value).item().as_integer_ratio())
    if isinstance(value, str | Decimal):
        try:
            return parse_number(str(value))
        except ExactregError as error:
            raise ExactregError(f"{what}: {error}") from None
    raise ExactregError(f"{what} must be a rational number, not {reprlib.repr(value)}.")
