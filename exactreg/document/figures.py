"""Which digits of a number are printed, and whether they are exact."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from exactreg.document.expressions import Number, Value
from exactreg.errors import UndecidedError
from exactreg.numbers import fraction_text, known_rational, to_decimal
from exactreg.numbers.rational import stored_value
from exactreg.numbers.real import Real, require_exact
from exactreg.numbers.rounding import shifted

if TYPE_CHECKING:
    from exactreg.document.notation import Notation

LONGEST_INTEGER = 20
LONGEST_DECIMAL = 15
LONGEST_FRACTION = 8
# Below this power of ten, leading zeros are harder to count than an exponent is to read.
SMALLEST_PLAIN_POWER = -4


class Style(NamedTuple):
    """Significant digits of rounded numbers, and whether every rational is written as a fraction."""

    digits: int = 6
    fractions: bool = False
    notation: "Notation | None" = None  # A part without one takes that of the whole.


class Figure(NamedTuple):
    """A number as it is printed. `body` is digits, "∞", "undefined" or "undecided"."""

    body: str
    negative: bool = False
    rounded: bool = False
    exponent: int | None = None
    denominator: str | None = None
    stars: int = 0
    bracketed: bool = False

    def plain(self) -> str:
        """The figure on one line, without the mark of rounding."""
        text = "-" + self.body if self.negative else self.body
        if self.denominator:
            return f"{text}/{self.denominator}"
        return text if self.exponent is None else f"{text}e{self.exponent:+d}"


UNDEFINED = Figure("undefined")
UNDECIDED = Figure("undecided")


def figure_of(number: Number | Value, style: Style) -> Figure:
    """How a Number or a bare value is printed."""
    value, digits, places = (
        (number.value, number.digits, number.places) if isinstance(number, Number) else (number, None, None)
    )
    if value is None:
        return UNDEFINED
    exact = None if type(value) is Real else known_rational(value)
    if exact is not None and digits is None and places is None and (figure := _in_full(exact, style)):
        return figure
    floating = exact is None and is_floating(value)
    if floating and value != value:
        return UNDEFINED
    if floating and abs(value) == math.inf:
        return Figure("∞", bool(value < 0))
    try:
        if places is not None:
            decimal = shifted(round(require_exact(value) * 10**places), -places)
            rounded = exact is None or not equals_decimal(exact, decimal)
            return Figure(f"{decimal.copy_abs():f}", decimal < 0, rounded)
        digits = digits or style.digits
        decimal = to_decimal(value, digits)
    except UndecidedError:
        return UNDECIDED
    if not decimal:
        return Figure("0", rounded=floating)
    if exact is not None and equals_decimal(exact, decimal):
        return _terminating(decimal)
    # An exponent takes the place of trailing zeros that would not be true digits.
    return from_decimal(decimal, True, SMALLEST_PLAIN_POWER <= decimal.adjusted() < digits)


def unlike_a_whole(number: Number | Value, style: Style, figure: Figure | None = None) -> Figure:
    """The figure, with one more digit if it is rounded and would pass for a whole number."""
    figure = figure or figure_of(number, style)
    if not figure.rounded or "." in figure.body or figure.exponent is not None:
        return figure
    if isinstance(number, Number) and number.places is not None:
        return figure
    longer = figure_of(Number(number.value if isinstance(number, Number) else number, places=1), style)
    return longer if longer.body[0].isdigit() else figure


def is_floating(value: Value) -> bool:
    """Whether this is a float or an mpmath number, whose digits are only as good as its arithmetic."""
    if type(value) is Real or type(value) is Fraction:
        return False
    return isinstance(value, float) or (hasattr(value, "_mpf_") and hasattr(value, "context"))


def equals_decimal(value: Fraction, decimal: Decimal) -> bool:
    return _terminates(value.denominator) and value == stored_value(decimal)


def _terminates(denominator: int) -> bool:
    # Only a denominator made of twos and fives divides a power of ten.
    if denominator % 2 and denominator % 5:
        return denominator == 1
    odd = denominator // (denominator & -denominator)
    return odd == 1 or (odd % 5 == 0 and pow(5, odd.bit_length(), odd) == 0)


def _in_full(value: Fraction, style: Style) -> Figure | None:
    """The exact figure, if it is short or asked for."""
    denominator = value.denominator
    is_short_integer = denominator == 1 and abs(value.numerator) < 10**LONGEST_INTEGER
    if not (is_short_integer or style.fractions) and _terminates(denominator):
        decimal = to_decimal(value, max(LONGEST_DECIMAL, style.digits))
        if stored_value(decimal) == value:
            return _terminating(decimal)
    return short_fraction(value, style)


def short_fraction(value: Fraction, style: Style) -> Figure | None:
    """A whole number or a fraction, if it is short or asked for."""
    numerator, denominator = abs(value.numerator), value.denominator
    if denominator == 1 and numerator < 10**LONGEST_INTEGER:
        return Figure(str(numerator), value.numerator < 0)
    if not style.fractions:
        too_long = max(numerator, denominator) >= 10**LONGEST_FRACTION
        if too_long or len(f"{numerator}{denominator}") > LONGEST_FRACTION:
            return None
    top, _, bottom = fraction_text(abs(value)).partition("/")
    return Figure(top, value < 0, denominator=bottom or None)


def _terminating(decimal: Decimal) -> Figure:
    is_plain = 2 * SMALLEST_PLAIN_POWER <= decimal.adjusted() < LONGEST_INTEGER
    figure = from_decimal(decimal, False, is_plain)
    return figure._replace(body=figure.body.rstrip("0").rstrip(".")) if "." in figure.body else figure


def from_decimal(decimal: Decimal, rounded: bool, is_plain: bool) -> Figure:
    if is_plain:
        return Figure(f"{decimal.copy_abs():f}", decimal.is_signed(), rounded)
    mantissa = f"{decimal.copy_abs():e}".partition("e")[0]
    return Figure(mantissa, decimal.is_signed(), rounded, decimal.adjusted())
