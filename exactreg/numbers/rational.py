"""Passing rationals between Python and FLINT."""

import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import arb, fmpq, fmpz

from exactreg.errors import ExactregError

# Of a Decimal or an mpf, in powers of ten. The p-values of long files have exponents in the millions.
MAX_STORED_EXPONENT = 100_000_000
_SHORT_DECIMAL = 100  # In digits.


@numbers.Rational.register
class _LowestTerms:
    """Fraction copies a Rational's parts as they are, which saves a slow gcd of long integers."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator, self.denominator = numerator, denominator


def to_fraction(value: fmpq) -> Fraction:
    parts: Any = _LowestTerms(int(value.numerator), int(value.denominator))
    return Fraction(parts)


def to_fmpq(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def to_ball(value: Fraction | int) -> arb:
    above, below = value.as_integer_ratio()
    return arb(above) / below


def midpoint(ball: arb) -> Fraction:
    return to_fraction(ball.mid().fmpq())


def known_rational(value: object) -> Fraction | None:
    """The value as a Fraction if its type is an exact one; nothing is computed."""
    if type(value) is Fraction:
        above, below = value.as_integer_ratio()
        if type(above) is type(below) is int:
            return value
    elif type(value) is int:
        return Fraction(value)
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    return None


def stored_value(value: object) -> Fraction | None:
    """The rational that a number of any fixed-size type holds, bit for bit. None if it is not finite."""
    if (rational := known_rational(value)) is not None:
        return rational
    if hasattr(value, "_mpf_"):
        sign, mantissa, exponent, _ = value._mpf_
        _check_exponent(exponent * 3 // 10 if mantissa else 0)
        return None if exponent and not mantissa else (-1) ** sign * int(mantissa) * Fraction(2) ** exponent
    if isinstance(value, Decimal) and value:
        _check_exponent(value.adjusted())
        if value.is_finite() and len(str(value)) + abs(value.adjusted()) > _SHORT_DECIMAL:
            # Decimal's own conversion takes quadratic time.
            sign, digits, exponent = value.as_tuple()
            return to_fraction(fmpz(str(Decimal((sign, digits, 0)))) * fmpq(10) ** int(exponent))
    if isinstance(value, Decimal | numbers.Real) and hasattr(value, "as_integer_ratio"):
        try:
            return Fraction(*value.as_integer_ratio())
        except (OverflowError, ValueError):
            return None
    return None


def _check_exponent(exponent: int) -> None:
    if abs(exponent) > MAX_STORED_EXPONENT:
        raise ExactregError(f"The exponent of this number is beyond the limit of ±{MAX_STORED_EXPONENT:,}.")


def fraction_text(value: Fraction | int) -> str:
    """`p/q` at any length: Python's own `str` stops at 4,300 digits."""
    numerator = str(fmpz(value.numerator))
    return numerator if value.denominator == 1 else f"{numerator}/{fmpz(value.denominator)}"
