"""What a correct digit is."""

import math
from collections.abc import Iterable
from fractions import Fraction

from exactreg.models.core.undefined import vanishes
from exactreg.numbers import is_zero
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.rational import stored_value, to_ball
from exactreg.numbers.real import Exact, Real, to_float

FULL_DIGITS = 15.0
_ERROR_BITS = 20  # These give a count of digits to six decimals.
_NO_ERROR = 10**-FULL_DIGITS


def correct_digits(
    approximate: object, exact: Exact, unit: Exact, most: float = FULL_DIGITS, *, is_noise: bool = False
) -> float:
    """-log10 of the relative error, from 0 to `most`.

    The error is relative to `unit` if the exact value is 0, or `is_noise`: not 0 only through rounded data.
    """
    error = None
    if isinstance(approximate, float | Fraction) and not is_noise and most <= FULL_DIGITS:
        error = _error_from_ball(approximate, exact)
    if error is None:
        if (stored := stored_value(approximate)) is None:
            return 0.0
        # The first test is the quick one, and the second holds at any scale.
        is_nothing = vanishes(exact) and (is_zero(exact) or vanishes(exact / unit))
        difference = stored / unit if is_nothing else (stored - exact) / (unit if is_noise else exact)
        error = 0 if most <= FULL_DIGITS and vanishes(difference) else abs(to_float(difference))
    return _digits(error, most)


def digits_of_float(found: object, exact: object) -> float | None:
    """`correct_digits` in the commonest case, a finite float against a number clear of 0; else None."""
    if type(found) is not float or not math.isfinite(found):
        return None
    if type(exact) is Real:
        error = _error_from_ball(found, exact)
        return None if error is None else _digits(error, FULL_DIGITS)
    if type(exact) is not Fraction or not exact:
        return None
    top, bottom = found.as_integer_ratio()
    size = abs(exact.numerator) * bottom
    difference = abs(top * exact.denominator - exact.numerator * bottom)
    return _digits(min(difference, size) / size, FULL_DIGITS)


def _digits(error: float, most: float) -> float:
    return min(most, max(0.0, -math.log10(error))) if error else most


def _error_from_ball(found: float | Fraction, exact: Exact) -> float | None:
    """The relative error, if the first enclosure of the exact value is narrow enough. It usually is."""
    with working(FIRST_RUNG):
        ball = exact.ball(FIRST_RUNG) if isinstance(exact, Real) else to_ball(exact)
        error = abs((found if isinstance(found, float) else to_ball(found)) / ball - 1)
        return float(error) if error.rel_accuracy_bits() >= _ERROR_BITS or error < _NO_ERROR else None


def fewest(digits: Iterable[float | None]) -> float:
    """The digits of the worst term. Aliased terms have None."""
    return min((value for value in digits if value is not None), default=FULL_DIGITS)
