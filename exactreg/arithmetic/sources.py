"""Columns of data as sources of rounding error. The size of that error is judged from the values alone."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

import numpy as np

from exactreg.caching import cached_property

DOUBLE, SINGLE, HALF = 2.0**-53, 2.0**-24, 2.0**-11
MIN_DIGITS = 7  # Shorter numbers are taken as they stand.
DOUBLE_DIGITS = 15
FLOOR = 1e-12  # Centring and differences of logarithms magnify a double's rounding.
_DOUBLE_DIGITS_BITS = 47
_SAMPLE_ROWS = 512
_EXACT_SAMPLE_ROWS = 32
_COARSEST_GRID = 2.0**-16  # Halves, eighths and the like are typed.
_LENGTHS = np.arange(1, DOUBLE_DIGITS)


@dataclass(frozen=True)
class Digits:
    """How the values of a column are written. Those of chunks add.

    `longest` counts significant digits. `place` and `grid` are the finest decimal and binary units.
    `double`, `single` and `half` say that every value is, or prints as, such a float. The norms are of the
    values, of the unit of each one's first digit, and of a 1 for each that is not zero. `strays` says that
    values may lie a bit or two off their shortest decimals, as 0.1 + 0.2 does.
    """

    longest: int = 0
    whole: bool = True
    double: bool = True
    single: bool = True
    place: float = math.inf
    grid: float = math.inf
    peak: float = 0.0
    norms: tuple[float, ...] = (0.0, 0.0, 0.0)
    has_fractions: bool = False
    strays: bool = False
    half: bool = True

    def __add__(self, other: "Digits") -> "Digits":
        return Digits(
            max(self.longest, other.longest),
            self.whole and other.whole,
            self.double and other.double,
            self.single and other.single,
            min(self.place, other.place),
            min(self.grid, other.grid),
            max(self.peak, other.peak),
            tuple(map(math.hypot, self.norms, other.norms)),
            self.has_fractions or other.has_fractions,
            self.strays or other.strays,
            self.half and other.half,
        )

    @property
    def is_rounded(self) -> bool:
        """Whole numbers are exact, unless they are too large for their digits to show a fraction."""
        if self.has_fractions:
            return False
        if not self.whole:
            return self.strays or self.longest >= MIN_DIGITS
        if self.longest < MIN_DIGITS:
            return False
        # At a fixed number of digits, the largest values end in more zeros than the smaller ones.
        is_cut = self.peak >= max(self.place, 10) * 10.0**self.longest
        is_double = self.double and self.peak > 2**53 and self.longest >= DOUBLE_DIGITS
        return is_cut or is_double or (self.single and self.peak > 2**26)

    @property
    def is_count(self) -> bool:
        return self.whole and not self.is_rounded

    @property
    def is_full_double(self) -> bool:
        """Whether the values show all the digits of a double."""
        return self.is_rounded and self.double and (self.strays or self.longest >= DOUBLE_DIGITS)

    @property
    def storage(self) -> float:
        """The relative rounding of the type of float that the values came from, if they show one."""
        if not self.is_rounded or not self.double:
            return 0.0
        return SINGLE if self.single and self.longest >= MIN_DIGITS else DOUBLE

    @property
    def last_digit(self) -> float:
        """A unit in the last digit of each value, as a share of the column's length."""
        length, first_digits, ones = self.norms
        if not length or self.has_fractions:
            return 0.0
        if self.is_count:
            return ones / length
        if self.half and self.longest >= MIN_DIGITS:
            return 2 * HALF
        return max(first_digits / length * 10.0 ** (1 - self.longest), ones / length * self.place)

    @property
    def rounding(self) -> float:
        """A bound on the length of the rounding errors, as a share of the column's."""
        if not self.is_rounded:
            return 0.0
        if self.longest < MIN_DIGITS:
            return FLOOR
        # A difference of larger floats keeps their last bit.
        grid = self.grid * self.norms[2] / self.norms[0] if self.grid <= _COARSEST_GRID else 0.0
        return max(self.last_digit, 4 * self.storage, 2 * grid, FLOOR * (self.double and not self.whole))


class ScaledValues(Protocol):
    """What is read here of a `columns.Scaled`. That module imports this one."""

    values: np.ndarray
    scale: Fraction

    @property
    def bits(self) -> int: ...
    @property
    def holds_doubles(self) -> bool: ...
    @property
    def is_long(self) -> bool: ...
    def __len__(self) -> int: ...
    def item(self, row: int) -> Fraction: ...
    def take(self, rows: np.ndarray) -> "ScaledValues": ...
    def floats(self) -> np.ndarray: ...


class Source:
    """A column of data that other columns were formed from. They share its rounding."""

    def __init__(self, values: ScaledValues | Digits) -> None:
        self.values = values

    @property
    def origin(self) -> "Source":
        """The same for every expression that this column of data enters."""
        return self

    @property
    def gain(self) -> float:
        """The relative error that comes out for a relative error in the data."""
        return 1.0

    @cached_property
    def digits(self) -> Digits:
        if self.origin is not self:
            return self.origin.digits
        return self.values if isinstance(self.values, Digits) else sampled_digits(self.values)

    @property
    def is_count(self) -> bool:
        return self._short_wholes is not None or self.digits.is_count

    @cached_property
    def last_digit(self) -> float:
        if (wholes := self._short_wholes) is None:
            return self.digits.last_digit
        return math.sqrt(np.count_nonzero(wholes) / (wholes @ wholes or 1))

    @cached_property
    def _short_wholes(self) -> np.ndarray | None:
        """The values of a short column of counts, whose digits need no study."""
        values = self.origin.values
        if isinstance(values, Digits) or len(values) > _SAMPLE_ROWS or values.scale != 1:
            return None
        return None if self.origin.may_be_rounded else values.values.astype(float)

    @property
    def float_type(self) -> type | None:
        """The type of float that the values were computed in, if they were."""
        if not isinstance(self.values, Digits) and self.values.holds_doubles:
            return np.float32 if self.digits.storage == SINGLE else np.float64
        is_computed = self.may_be_rounded and self.digits.is_full_double and not self.digits.whole
        return np.float64 if is_computed else None

    @cached_property
    def may_be_rounded(self) -> bool:
        """A quick look, which spares short decimals any other."""
        values = self.values
        if isinstance(values, Digits):
            return values.is_rounded
        if values.holds_doubles:
            return True
        if values.scale == 1:
            return values.bits > 23
        shown = _decimal(values.scale)
        return shown is not None and shown[0] << values.bits > 10 ** (MIN_DIGITS - 1)


def sampled_digits(column: ScaledValues) -> Digits:
    """From a sample of the rows."""
    if not _decimal(column.scale):
        return Digits(has_fractions=True)
    rows, weight = _sample(column)
    sample = column.take(rows)
    with np.errstate(all="ignore"):
        sizes = abs(sample.floats())
        sizes = sizes[(sizes > 1e-290) & (sizes < 1e290)]
        if not len(sizes):
            return Digits()
        firsts = 10.0 ** np.floor(np.log10(sizes))
        # Some readers of text miss the nearest double by a bit or two.
        shifted = (sizes / firsts)[:, None] * 10.0 ** (_LENGTHS - 1)
        ends = abs(shifted - np.rint(shifted)) <= 6 * DOUBLE * shifted
        lengths = np.where(ends.any(axis=1), ends.argmax(axis=1) + 1, DOUBLE_DIGITS)
        places = firsts * 10.0 ** (1 - lengths)
        off_single = abs(sizes.astype(np.float32) - sizes)
        single = bool((off_single <= np.maximum(0.51 * places, FLOOR * sizes)).all())
        half = sample.holds_doubles and bool((sizes.astype(np.float16) == sizes).all())
    longest, place, whole, double = int(lengths.max()), float(places.min()), not (sizes % 1).any(), True
    if not sample.holds_doubles and sample.bits > 53:
        items = [item for item in map(sample.item, range(len(rows))[-_EXACT_SAMPLE_ROWS:]) if item]
        shown = [(item, *found) for item in items if 1e-290 < abs(item) < 1e290 and (found := _decimal(item))]
        whole = whole and all(item.denominator == 1 for item in items)
        if not all(abs(item - Fraction(float(item))) < unit for item, _, unit in shown):
            longest = min(max(int(math.log10(digits)) + 1 for _, digits, _ in shown), 300)
            place, double, single = float(min(unit for _, _, unit in shown)), False, False
    mantissas, exponents = np.frexp(sizes)
    bits = np.ldexp(mantissas, 53).astype(np.int64)
    grid = float(np.ldexp((bits & -bits).astype(float), exponents - 53).min()) if double else 0.0
    peak = float(sizes.max())
    # The largest value stands for itself alone.
    weights = np.where(np.arange(len(sizes)) == sizes.argmax(), 1.0, weight)
    norms = [peak * math.sqrt(weights @ (each / peak) ** 2) for each in (sizes, firsts)]
    norms.append(math.sqrt(weights.sum()))
    strays = double and (sample.holds_doubles or sample.bits >= _DOUBLE_DIGITS_BITS)
    return Digits(longest, whole, double, single, place, grid, peak, tuple(norms), False, strays, half)


def _sample(column: ScaledValues) -> tuple[np.ndarray, float]:
    """Rows that show how the column is written, and the number of rows that each stands for."""
    if len(column) <= _SAMPLE_ROWS:
        return np.arange(len(column)), 1.0
    step = len(column) // _SAMPLE_ROWS | 1
    rows = np.arange(0, len(column), step)
    if 4 * np.count_nonzero(column.take(rows).values) < len(rows):
        rows = np.flatnonzero(column.values)
        step = len(rows) // _SAMPLE_ROWS | 1
        rows = rows[::step]
    if not column.is_long:
        values = column.values
        extremes = [values.argmin(), values.argmax()]
        # A few computed values among typed ones alone use the last decimal.
        if not column.holds_doubles and not (values[rows] % 10).any():
            extremes += np.flatnonzero(values % 10)[:_EXACT_SAMPLE_ROWS].tolist()
        rows = np.append(np.setdiff1d(rows, extremes), extremes)
    return rows, float(step)


def _decimal(value: Fraction) -> tuple[int, Fraction] | None:
    """Its significant digits and the unit of the last; None if they never end."""
    places = value.denominator.bit_length()
    digits, rest = divmod(abs(value.numerator) * 10**places, value.denominator)
    if rest or not digits:
        return None
    for zeros in (256, 16, 1):
        while not digits % 10**zeros:
            digits, places = digits // 10**zeros, places - zeros
    return digits, Fraction(10) ** -places
