"""Columns of fractions, over one denominator where that is short enough."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpz_mat

from exactreg.arithmetic import integers
from exactreg.arithmetic.columns import Column, Scaled, Sources
from exactreg.arithmetic.forms import AsRationals

_COMMON_DENOMINATOR_BITS = 512


def over_common_denominator(
    values: Sequence[Fraction | fmpq] | np.ndarray, max_bits: int, sources: Sources = frozenset()
) -> Scaled | None:
    """Python's or FLINT's fractions as a scaled column, unless their common denominator is too long."""
    denominators = [int(value.denominator) for value in values]
    common = 1
    for denominator in set(denominators):
        common = math.lcm(common, denominator)
        if common.bit_length() > max_bits:
            return None
    whole = np.array([int(v.numerator) * (common // d) for v, d in zip(values, denominators)], dtype=object)
    return Scaled(integers.fitted(whole), Fraction(1, common), sources)


def from_fractions(values: Sequence[Fraction], sources: Sources = frozenset()) -> Column:
    longest = max((value.denominator for value in values), default=1).bit_length()
    scaled = over_common_denominator(values, 2 * longest + _COMMON_DENOMINATOR_BITS, sources)
    if scaled is not None:
        return scaled
    numerators = from_fractions([Fraction(value.numerator) for value in values], sources)
    return numerators / from_fractions([Fraction(value.denominator) for value in values])


def whole_rows(columns: Sequence[Column]) -> tuple[fmpz_mat, int]:
    """Whole numbers with a row for each column, and their least denominator."""
    scaled = [column.whole() for column in columns if isinstance(column, Scaled)]
    if len(scaled) < len(columns):
        form = AsRationals().at(slice(None))
        return form.stack([form.of(column) for column in columns]).numer_denom()
    # Whole numbers reach FLINT many times faster than fractions.
    factors, common = integers.over_one_denominator([column.scale for column in scaled])
    rows = np.array([column.values.astype(object) for column in scaled]) * factors[:, None]
    shared = math.gcd(common, *rows.flat)
    return fmpz_mat((rows // shared).tolist()), common // shared
