"""Double-double arithmetic on arrays, with a radius that makes each entry a ball of about 100 bits.

This is the first rung of the precision ladder for long columns: numpy runs it hundreds of times faster
than one FLINT ball per entry. Overflow shows as a non-finite entry, which sends the caller up the ladder.

Errors are counted in units of u^2, where u = 2**-53 is the relative error of one operation on doubles.
"""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import TypeAlias

import numpy as np
from flint import arb, arb_mat

from exactreg.arithmetic.integers import magnitude_bits
from exactreg.numbers.precision import working

Doubles: TypeAlias = np.ndarray | float

_SUM_ERROR = 4 * 2.0**-106  # Of the operands' sizes. Two roundings add up to 3 units.
_PRODUCT_ERROR = 9 * 2.0**-106  # Four roundings and the product of the low parts add up to 8.
_QUOTIENT_ERROR = 16 * 2.0**-106  # Four roundings and the divisor's low part add up to 12.
_LOG_ERROR = 64 * 2.0**-106  # Not relative. About ten roundings of terms below 2**-50 add up to 35.
_CORRECTION_ERROR = 2.0**-51  # Of a small last term that is worked out in plain doubles.
_LOW_ERROR = 2.0**-53  # Of a low part that is rounded to the nearest double.
UNDERFLOW = 2.0**-1000
OUTWARD = 1 + 2.0**-40  # Radii are computed in floats too.
_BALL_BITS = 128
_ABSENT = np.zeros(())  # A low part or radius that is known to be zero, and so costs no work.

_LOG_STAGES = ((8, 256, 512), (16, 2**16 - 130, 2**16 + 130), (24, 2**24 - 130, 2**24 + 130))
_LOG_PIECE_BITS = 38
_LEAST_EXPONENT = -700  # Its exponential is below `UNDERFLOW`.


def two_sum(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rounded sum, and exactly what the rounding lost."""
    total = a + b
    b_part = total - a
    error = a - (total - b_part)
    error += b - b_part
    return total, error


def _halves(a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    high = a * (2.0**27 + 1)
    high -= high - a
    return high, a - high


def two_product(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rounded product, and exactly what the rounding lost."""
    product, (a1, a2), (b1, b2) = a * b, _halves(a), _halves(b)
    error = a1 * b1
    error -= product
    error += a1 * b2
    error += a2 * b1
    error += a2 * b2
    return product, error


def _in_doubles(value: Fraction) -> tuple[float, float, float]:
    """Python rounds a quotient of integers correctly."""
    top, bottom = value.as_integer_ratio()
    try:
        high = top / bottom
        above, below = high.as_integer_ratio()
    except OverflowError:
        return math.nan, math.nan, math.nan
    low = (top * below - above * bottom) / (bottom * below)
    total = high + low
    return total, low - (total - high), abs(low) * _LOW_ERROR + UNDERFLOW


@cache
def _log_table(bits: int, first: int, last: int) -> np.ndarray:
    """log(j / 2**bits) in three pieces. The first two are so short that their sums are exact."""
    with working(2 * _BALL_BITS):
        rests = [(arb(j) / 2**bits).log() for j in range(first, last + 1)]
        pieces = []
        for unit in (2.0**-_LOG_PIECE_BITS, 4.0**-_LOG_PIECE_BITS):
            pieces.append([round(float(rest) / unit) * unit for rest in rests])
            rests = [rest - piece for rest, piece in zip(rests, pieces[-1])]
        return np.array([*pieces, list(map(float, rests))])


class DoubleDouble:
    """Each true value is within `radius` of `high + low`, and `high` is that sum rounded to a double.

    `low` and `radius` broadcast to the shape of `high`.
    """

    __slots__ = ("high", "low", "radius")

    def __init__(self, high: Doubles, low: Doubles = _ABSENT, radius: Doubles = _ABSENT) -> None:
        self.high: np.ndarray = np.asarray(high)
        self.low: np.ndarray = np.asarray(low)
        self.radius: np.ndarray = np.asarray(radius)

    @classmethod
    def of_balls(cls, balls: Sequence[arb]) -> "DoubleDouble":
        with working(_BALL_BITS):
            highs = list(map(float, balls))
            rests = list(map(operator.sub, balls, highs))
        high, low, radius = np.array([highs, [*map(float, rests)], [*map(float, map(arb.rad, rests))]])
        total = high + low
        return cls(total, low - (total - high), (radius + abs(low) * _LOW_ERROR) * OUTWARD + UNDERFLOW)

    @classmethod
    def of_fraction(cls, value: Fraction) -> "DoubleDouble":
        return cls(*_in_doubles(value))

    @classmethod
    def of_fractions(cls, values: Sequence[Fraction]) -> "DoubleDouble":
        parts = np.array(list(map(_in_doubles, values))).reshape(-1, 3)
        return cls(parts[:, 0], parts[:, 1], parts[:, 2])

    @classmethod
    def of_integers(cls, values: np.ndarray) -> "DoubleDouble":
        """Whole numbers within the range of a double, or doubles."""
        if values.dtype == object:
            high = values.astype(float)
            rest = (values - np.frompyfunc(int, 1, 1)(high)).astype(float)
            return cls(*two_sum(high, rest), abs(rest) * _CORRECTION_ERROR)
        if values.dtype.kind == "f" or values.itemsize < 8 or magnitude_bits(values) <= 53:
            return cls(values.astype(float))
        low = values & 0xFFFFFFFF
        return cls(*two_sum((values - low).astype(float), low.astype(float)))

    @classmethod
    def stack(cls, columns: Sequence["DoubleDouble"]) -> "DoubleDouble":
        """One row of the result for each column given."""
        high = np.array([column.high for column in columns])

        def stacked(parts: list[np.ndarray]) -> np.ndarray:
            if all(part is _ABSENT for part in parts):
                return _ABSENT
            rows = np.empty(high.shape)
            for i, part in enumerate(parts):
                rows[i] = part
            return rows

        return cls(high, stacked([c.low for c in columns]), stacked([c.radius for c in columns]))

    @property
    def has_low(self) -> bool:
        return self.low is not _ABSENT

    @property
    def has_radius(self) -> bool:
        return self.radius is not _ABSENT

    def is_finite(self) -> bool:
        return bool(np.count_nonzero(np.isfinite(self.high + self.low + self.radius)) == self.high.size)

    def balls(self) -> arb_mat:
        """Of a matrix of finite entries, at the working precision."""
        high, low, radius = (arb_mat(part.tolist()) for part in self.parts())
        return high + low + radius * arb(0, 1)

    def parts(self) -> Sequence[np.ndarray]:
        shape = self.high.shape
        return [
            p if p.shape == shape else np.broadcast_to(p, shape) for p in (self.high, self.low, self.radius)
        ]

    def rearranged(self, move: Callable[[np.ndarray], np.ndarray]) -> "DoubleDouble":
        """The entries as `move` picks or orders those of an array."""
        shape = self.high.shape
        low, radius = (
            p if p is _ABSENT else move(p if p.shape == shape else np.broadcast_to(p, shape))
            for p in (self.low, self.radius)
        )
        return DoubleDouble(move(self.high), low, radius)

    def __getitem__(self, index: int | slice | np.ndarray | tuple[slice | np.ndarray, ...]) -> "DoubleDouble":
        return self.rearranged(lambda part: part[index])

    def reshape(self, *shape: int) -> "DoubleDouble":
        return self.rearranged(lambda part: part.reshape(shape))

    @property
    def T(self) -> "DoubleDouble":
        if self.low.ndim == 1 or self.radius.ndim == 1:
            return self.rearranged(np.transpose)
        low, radius = (part if part is _ABSENT else part.T for part in (self.low, self.radius))
        return DoubleDouble(self.high.T, low, radius)

    def rounds_to_high(self) -> np.ndarray:
        slack = (self.radius + abs(self.low) * 2.0**-50) * OUTWARD
        above, below = self.high + (self.low + slack), self.high + (self.low - slack)
        return (above == self.high) & (below == self.high) & np.isfinite(self.high)

    def __neg__(self) -> "DoubleDouble":
        return DoubleDouble(-self.high, -self.low if self.has_low else _ABSENT, self.radius)

    def __abs__(self) -> "DoubleDouble":
        low = np.sign(self.high) * self.low if self.has_low else _ABSENT
        return DoubleDouble(abs(self.high), low, self.radius)

    def __add__(self, other: "DoubleDouble") -> "DoubleDouble":
        high, low = two_sum(self.high, other.high)
        if self.has_low or other.has_low:
            low += self.low + other.low
        radius = abs(self.high) + abs(other.high)
        radius *= _SUM_ERROR
        radius += self.radius + other.radius
        radius *= OUTWARD
        return DoubleDouble(*two_sum(high, low), radius)

    def __sub__(self, other: "DoubleDouble") -> "DoubleDouble":
        return self + -other

    def __mul__(self, other: "DoubleDouble") -> "DoubleDouble":
        if other.high.size > self.high.size:
            return other * self
        high, low = two_product(self.high, other.high)
        size = abs(other.high)
        # What depends on `other` alone is cheap where it is one number, or one row of a block.
        radius = abs(self.high) * ((size * _PRODUCT_ERROR + other.radius + UNDERFLOW) * OUTWARD)
        if self.has_radius:
            radius += self.radius * ((size + other.radius) * OUTWARD)
        radius += UNDERFLOW
        if self.has_low:
            low += self.high * other.low + self.low * other.high
        elif other.has_low:
            low += self.high * other.low
        total = high + low
        high -= total
        low += high
        return DoubleDouble(total, low, radius)

    def __truediv__(self, other: "DoubleDouble") -> "DoubleDouble":
        first = self.high / other.high
        product, error = two_product(first, other.high)
        second = (self.high - product - error + self.low - first * other.low) / other.high
        size, least = abs(first), np.maximum(abs(other.high) / OUTWARD - other.radius, 0)
        radius = (self.radius + UNDERFLOW + size * other.radius) / least + size * _QUOTIENT_ERROR
        total = first + second
        return DoubleDouble(total, second - (total - first), radius * OUTWARD + UNDERFLOW)

    def signed_sqrt(self) -> "DoubleDouble":
        """The square root of |x|, with the sign of x: s + (|x| - s^2) / 2s, for the root s of `high`."""
        sign, size = np.sign(self.high), abs(self.high)
        first = np.sqrt(size)
        square, error = two_product(first, first)
        second = (size - square - error + sign * self.low) / (2 * first)
        total = first + second
        low = second - (total - first)
        radius = (self.radius + UNDERFLOW) / first + first * _QUOTIENT_ERROR
        if not (clear_of_zero := size > 2 * self.radius).all():
            total, low = np.where(clear_of_zero, total, 0.0), np.where(clear_of_zero, low, 0.0)
            radius = np.where(clear_of_zero, radius, np.sqrt(size + self.radius))
        return DoubleDouble(sign * total, sign * low, radius * OUTWARD)

    def log(self) -> "DoubleDouble":
        """Three short factors, whose logarithms are in tables, take the mantissa to within 2**-24.9 of 1."""
        mantissa, exponent = np.frexp(self.high)
        pieces = np.multiply.outer(_log_table(0, 2, 2)[:, 0], exponent.astype(float))
        factor, reduced = np.asarray(1.0), mantissa
        for bits, first, last in _LOG_STAGES:
            whole = np.rint(2.0**bits / reduced)
            pieces -= _log_table(bits, first, last).take((whole - first).astype(np.intp), axis=1, mode="clip")
            factor = factor * whole * 2.0**-bits  # Exact: all three have fewer than 50 bits together.
            reduced = mantissa * factor
        reduced, error = two_product(mantissa, factor)
        z = reduced - 1
        # log(1 + z) - z, and the first order in what `high` and `reduced` leave out.
        small = z * z * (z * (1 / 3 - z / 4) - 0.5) + (error / reduced + self.low / self.high) + pieces[2]
        high, low = two_sum(pieces[0], pieces[1] + z)
        least = np.maximum(self.high / OUTWARD - self.radius, 0)
        radius = self.radius / least + (abs(high) * _SUM_ERROR + _LOG_ERROR)
        return DoubleDouble(*two_sum(high, low + small), radius * OUTWARD)

    def exp(self) -> "DoubleDouble":
        """g exp(d), where g is numpy's exponential and d = x - log(g). So nothing rests on g's accuracy."""
        guess = np.exp(self.high)
        gap = self - DoubleDouble(guess).log()
        d = gap.high
        step = guess * (d + d * d / 2)
        is_small = (abs(d) < 2.0**-30) & (gap.radius < 2.0**-8)
        radius = np.where(is_small, guess * (abs(d) * _CORRECTION_ERROR + gap.radius) * 1.01, np.inf)
        total = guess + step
        parts = [total, step - (total - guess), radius]
        if (vanishes := self.high / OUTWARD + self.radius < _LEAST_EXPONENT).any():
            parts = [np.where(vanishes, 0.0, part) for part in parts]
        return DoubleDouble(parts[0], parts[1], parts[2] + UNDERFLOW)

    def through_balls(self, function: Callable[[arb], arb]) -> "DoubleDouble":
        """Any function, with one FLINT call for each distinct entry."""
        high, low, radius = self.parts()
        distinct, position = np.unique(high + 1j * low if low.any() else high, return_inverse=True)
        radii = np.zeros(len(distinct))
        np.maximum.at(radii, position, radius)
        with working(_BALL_BITS):
            entries = zip(distinct.real.tolist(), distinct.imag.tolist(), radii.tolist())
            return DoubleDouble.of_balls([function(arb(h, r) + lo) for h, lo, r in entries])[position]

    def scaled(self, factor: np.ndarray) -> "DoubleDouble":
        """Times powers of two."""
        low = self.low * factor if self.has_low else _ABSENT
        return DoubleDouble(self.high * factor, low, self.radius * factor + UNDERFLOW)
