"""Exact algebra on arrays of whole numbers, in the narrowest type that cannot overflow."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

WORD_BITS = 63


def magnitude(values: np.ndarray) -> int:
    """The largest magnitude among whole numbers."""
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def magnitude_bits(values: np.ndarray) -> int:
    """The bit length of the largest magnitude among whole numbers."""
    return 1 if values.dtype == bool else magnitude(values).bit_length()


def widened(values: np.ndarray, bits: int) -> np.ndarray:
    """The same whole numbers in a type that holds results of this many bits."""
    return values.astype(np.int32 if bits < 32 else np.int64 if bits <= WORD_BITS else object, copy=False)


def fitted(values: np.ndarray) -> np.ndarray:
    """The same whole numbers in machine words, if they fit."""
    return widened(values, magnitude_bits(values))


def over_one_denominator(values: Sequence[Fraction]) -> tuple[np.ndarray, int]:
    ratios = [value.as_integer_ratio() for value in values]
    denominator = math.lcm(*[below for _, below in ratios])
    return np.array([above * (denominator // below) for above, below in ratios], object), denominator


def binary_range(values: np.ndarray) -> tuple[int, int]:
    """Exponents (low, high) such that these doubles are multiples of 2**low and below 2**high."""
    magnitudes = np.abs(values)
    smallest = magnitudes.min(initial=np.inf) or magnitudes[magnitudes > 0].min(initial=np.inf)
    if smallest == np.inf:
        return 0, 0
    return math.frexp(smallest)[1] - 53, math.frexp(magnitudes.max())[1]


def doubles_as_integers(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Whole numbers m and one exponent e with values = m * 2**e."""
    low, high = binary_range(values)
    if high - low <= WORD_BITS:
        return np.ldexp(values, -low).astype(np.int64), low
    mantissas, exponents = np.frexp(values)
    whole = np.ldexp(mantissas, 53).astype(np.int64).astype(object)
    return whole << np.maximum(exponents - 53 - low, 0).astype(object), low
