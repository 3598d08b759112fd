"""Numbers as the levels of a factor, labelled as R labels them."""

import re
from collections.abc import Collection, Sequence
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Scaled
from exactreg.data.variables import Categorical, Numeric, decimal_of, factor
from exactreg.numbers.rounding import rational_to_decimal, trimmed

_CODE = re.compile(r"[-+]?0[0-9]|.*/|[0-9]+E[0-9]")


def are_codes(texts: Collection[str]) -> bool:
    """Whether these distinct cells of a file, which are all numbers, would lose something as numbers.

    >>> are_codes(["1.1", "1.10"]), are_codes(["01", "02"]), are_codes(["0.50", "1", "1.0"])
    (True, True, False)
    """
    if any(map(_CODE.match, texts)):
        return True
    if all(map(str.isdigit, texts)):
        return False
    # Programs differ on whether a whole number ends in ".0", and on the sign of zero.
    spellings = {re.sub(r"(?<=[0-9])[.,]0{1,2}$", "", text) for text in texts} - {"-0"}
    values = [value for value in map(decimal_of, spellings) if value is not None]
    return len(set(values)) < len(values)


def factor_of(numbers: Numeric) -> Categorical:
    """The factor with one level for each distinct number, in increasing order."""
    column = numbers.column
    keys = (
        column.values if isinstance(column, Scaled) else np.array(list(map(column.item, range(len(column)))))
    )
    _, first_rows, codes = np.unique(keys, return_index=True, return_inverse=True)
    values = [numbers.fraction(row) for row in first_rows.tolist()]
    if numbers.logical:
        labels = ["TRUE" if value else "FALSE" for value in values]
    else:
        labels = number_labels(values, numbers.reading)
    if numbers.missing is not None:
        codes[numbers.missing] = -1
    return factor(codes, labels, sort=False)


def number_labels(values: Sequence[Fraction], reading: str) -> list[str]:
    """As R writes integers, if all are whole and none was a float, and otherwise as it writes doubles."""
    whole = reading == "exact" and all(value.denominator == 1 and abs(value) < 10**100 for value in values)
    return [str(value) if whole or _is_long_integer(value) else double_label(value) for value in values]


def _is_long_integer(value: Fraction) -> bool:
    """An identifier of sixteen digits, which a double holds exactly but fifteen digits would merge."""
    return value.denominator == 1 and 10**15 < abs(value) <= 2**53 and value % 10 != 0


def double_label(value: Fraction) -> str:
    """Fifteen significant digits, in scientific notation only where that is shorter.

    >>> double_label(Fraction(1, 3)), double_label(Fraction(100000)), double_label(Fraction(1, 1000))
    ('0.333333333333333', '1e+05', '0.001')
    """
    rounded = trimmed(rational_to_decimal(value, 15))
    digits, _, exponent = f"{rounded:e}".partition("e")
    return min(f"{rounded:f}", f"{digits}e{int(exponent):+03d}", key=len)
