"""What a correct digit is."""

import math
from collections.abc import Iterable
from typing import Any

from exactreg.models.undefined import vanishes
from exactreg.numbers import is_zero
from exactreg.numbers.rational import stored_value
from exactreg.numbers.real import Exact, to_float

FULL_DIGITS = 15.0


def correct_digits(approximate: Any, exact: Exact, unit: Exact, most: float = FULL_DIGITS) -> float:
    """-log10 of the relative error, from 0 to `most`. An error in an exact 0 is relative to `unit`."""
    if (stored := stored_value(approximate)) is None:
        return 0.0
    # The first test is the quick one, and the second holds at any scale.
    is_nothing = vanishes(exact) and (is_zero(exact) or vanishes(exact / unit))
    difference = stored / unit if is_nothing else stored / exact - 1
    error = 0 if most <= FULL_DIGITS and vanishes(difference) else abs(to_float(difference))
    return min(most, max(0.0, -math.log10(error))) if error else most


def fewest(digits: Iterable[float | None]) -> float:
    """The digits of the worst term. Aliased terms have None."""
    return min((value for value in digits if value is not None), default=FULL_DIGITS)
