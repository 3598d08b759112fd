"""Arrays of decimal mantissas and exponents, to columns of scaled integers."""

import math

import numpy as np

from exactreg.arithmetic.columns import Scaled, chunks
from exactreg.arithmetic.integers import magnitude
from exactreg.arithmetic.shifted import Shifted
from exactreg.numbers.text import decimal_value

INT64_DIGITS = 18
_POWERS = 10 ** np.arange(INT64_DIGITS + 1, dtype=np.int64)


def narrowest_dtype(bound: float) -> type:
    """The smallest signed type that holds ±bound."""
    for dtype, bits in ((np.int8, 7), (np.int16, 15), (np.int32, 31), (np.int64, 63)):
        if bound < 1 << bits:
            return dtype
    return object


def narrowed(integers: np.ndarray) -> np.ndarray:
    """A copy in the smallest type that holds every value."""
    return integers.astype(narrowest_dtype(magnitude(integers)))


def without_trailing_zeros(mantissas: np.ndarray, exponents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same numbers, written with the fewest digits."""
    mantissas, exponents = mantissas.copy(), exponents.copy()
    # numpy divides by a constant far quicker than it takes remainders.
    candidates = np.flatnonzero((mantissas // 10 * 10 == mantissas) & (mantissas != 0))
    for part in chunks(len(candidates)):
        rows = candidates[part]
        digits, places = mantissas[rows], exponents[rows]
        most_zeros = int(math.log10(magnitude(digits))) + 1
        for step in (1 << bit for bit in reversed(range(most_zeros.bit_length()))):
            shorter = digits // 10**step
            divides = shorter * 10**step == digits
            digits += (shorter - digits) * divides
            places += step * divides
        mantissas[rows], exponents[rows] = digits, places
    return mantissas, exponents


def scaled_decimals(mantissas: np.ndarray, exponents: np.ndarray) -> Scaled:
    """The column of mantissas * 10**exponents, over one common power of ten."""
    nonzero = mantissas != 0
    if not nonzero.any():
        return Scaled(narrowed(mantissas))
    lowest = int(exponents.min())
    if lowest < exponents.max():
        if not nonzero.all():
            lowest = int(exponents[nonzero].min())
        shifts = (exponents - lowest) * nonzero
        widest = int(shifts.max())
        if widest <= INT64_DIGITS and (
            magnitude(mantissas) * 10**widest < 2**63
            or (np.abs(mantissas) < _POWERS[INT64_DIGITS - shifts] * 9).all()
        ):
            mantissas = mantissas * _POWERS.take(shifts)
        else:
            powers = np.array([10**shift for shift in range(widest + 1)], dtype=object)
            short = Scaled(narrowed(mantissas), decimal_value(1, lowest))
            return Shifted(short, powers, narrowed(shifts))
    return Scaled(narrowed(mantissas), decimal_value(1, lowest))
