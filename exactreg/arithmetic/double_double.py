"""Double-double arithmetic on arrays, with a radius that makes each entry a ball of about 100 bits.

This is the first rung of the precision ladder for long columns: numpy runs it hundreds of times faster
than one FLINT ball per entry. Overflow shows as a non-finite entry, which sends the caller up the ladder.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from flint import arb, arb_mat

from exactreg.numbers import elementary
from exactreg.numbers.precision import working

Doubles: TypeAlias = np.ndarray | float

_ROUNDING = 2.0**-102  # Above the relative error of any one operation here, which is 8 * 2**-106 at most.
_UNDERFLOW = 2.0**-1000
_OUTWARD = 1 + 2.0**-40  # Radii are computed in floats too.
_BALL_BITS = 128

# For the certified inverse.
_DOUBLE_ROUNDING = 2.0**-52  # Twice the error of one operation, which also covers rounding in the bounds.
_MAX_RESIDUAL = 2.0**-26  # Its cube is the relative error, which has to settle a double.
_MAX_BALANCED = 2.0**20  # Keeps the columns of X so large that the radius of A covers any underflow.
SAFE_EXPONENT = 400
_SLICES = 3  # Enough for a double.


def _two_sum(a: Doubles, b: Doubles) -> tuple[Doubles, Doubles]:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _halves(a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    spread = a * (2.0**27 + 1)
    high = spread - (spread - a)
    return high, a - high


def _two_product(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    product, (a1, a2), (b1, b2) = a * b, _halves(a), _halves(b)
    return product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def _in_doubles(ball: arb) -> tuple[float, float, float]:
    high = float(ball)
    low = float(ball - high)
    return high, low, float((ball - high - low).abs_upper())


@lru_cache(maxsize=1 << 14)
def _grid_log(point: float) -> tuple[float, float, float]:
    """Every chunk of a long column meets much the same points."""
    with working(_BALL_BITS):
        return _in_doubles(arb(point).log())


class DoubleDouble:
    """Each true value is within `radius` of `high + low`, and `high` is that sum rounded to a double."""

    __slots__ = ("high", "low", "radius")

    def __init__(self, high: Doubles, low: Doubles = 0.0, radius: Doubles = 0.0) -> None:
        self.high: np.ndarray = np.asarray(high)
        self.low: np.ndarray = np.asarray(low)
        self.radius: np.ndarray = np.asarray(radius)

    @classmethod
    def of_balls(cls, balls: Sequence[arb]) -> "DoubleDouble":
        with working(_BALL_BITS):
            return cls._of_rows(list(map(_in_doubles, balls)))

    @classmethod
    def _of_rows(cls, rows: list[tuple[float, float, float]]) -> "DoubleDouble":
        high, low, radius = np.array(rows).reshape(-1, 3).T
        return cls(*_two_sum(high, low), radius * _OUTWARD + _UNDERFLOW)

    @classmethod
    def of_integers(cls, values: np.ndarray) -> "DoubleDouble":
        """Whole numbers within the range of a double, or doubles."""
        if values.dtype == object:
            high = values.astype(float)
            rest = (values - np.frompyfunc(int, 1, 1)(high)).astype(float)
            return cls(*_two_sum(high, rest), abs(rest) * 2.0**-52)
        if values.dtype.kind == "f" or values.itemsize < 8:
            return cls(values.astype(float))
        low = values & 0xFFFFFFFF
        return cls(*_two_sum((values - low).astype(float), low.astype(float)))

    @classmethod
    def stack(cls, columns: Sequence["DoubleDouble"]) -> "DoubleDouble":
        """One row of the result for each column given."""
        return cls(*(np.array(part) for part in zip(*(column.parts() for column in columns))))

    def balls(self) -> arb_mat:
        """Of a matrix of finite entries, at the working precision."""
        high, low, radius = (arb_mat(part.tolist()) for part in self.parts())
        return high + low + radius * arb(0, 1)

    def parts(self) -> Sequence[np.ndarray]:
        return np.broadcast_arrays(self.high, self.low, self.radius)

    def __getitem__(self, index: int | np.ndarray | tuple[np.ndarray, ...]) -> "DoubleDouble":
        return DoubleDouble(*(part[index] for part in self.parts()))

    def reshape(self, *shape: int) -> "DoubleDouble":
        return DoubleDouble(*(part.reshape(shape) for part in self.parts()))

    def rounds_to_high(self) -> np.ndarray:
        slack = (self.radius + abs(self.low) * 2.0**-50) * _OUTWARD
        above, below = self.high + (self.low + slack), self.high + (self.low - slack)
        return (above == self.high) & (below == self.high) & np.isfinite(self.high)

    def __neg__(self) -> "DoubleDouble":
        return DoubleDouble(-self.high, -self.low, self.radius)

    def __abs__(self) -> "DoubleDouble":
        return DoubleDouble(abs(self.high), np.sign(self.high) * self.low, self.radius)

    def __add__(self, other: "DoubleDouble") -> "DoubleDouble":
        high, low = _two_sum(self.high, other.high)
        radius = self.radius + other.radius + (abs(self.high) + abs(other.high)) * _ROUNDING
        return DoubleDouble(*_two_sum(high, low + (self.low + other.low)), radius * _OUTWARD)

    def __sub__(self, other: "DoubleDouble") -> "DoubleDouble":
        return self + -other

    def __mul__(self, other: "DoubleDouble") -> "DoubleDouble":
        high, low = _two_product(self.high, other.high)
        low += self.high * other.low + self.low * other.high
        radius = (abs(self.high) + self.radius) * other.radius + abs(other.high) * self.radius
        total = high + low
        radius = (radius + abs(high) * _ROUNDING) * _OUTWARD + _UNDERFLOW
        return DoubleDouble(total, low - (total - high), radius)

    def __truediv__(self, other: "DoubleDouble") -> "DoubleDouble":
        first = self.high / other.high
        rest = self - other * DoubleDouble(first)
        return rest._corrects(first, other.high, abs(other.low) + other.radius)

    def signed_sqrt(self) -> "DoubleDouble":
        """The square root of |x|, with the sign of x."""
        size = abs(self)
        first = np.sqrt(size.high)
        gap = size - DoubleDouble(first) * DoubleDouble(first)
        # sqrt(x) = s + (x - s*s) / (s + sqrt(x)), and sqrt(x) is within |x - s*s| / s of s.
        root = gap._corrects(first, 2 * first, (abs(gap.high) + gap.radius) / first * _OUTWARD)
        sign, clear_of_zero = np.sign(self.high), size.high > 2 * self.radius
        return DoubleDouble(
            np.where(clear_of_zero, sign * root.high, 0.0),
            np.where(clear_of_zero, sign * root.low, 0.0),
            np.where(clear_of_zero, root.radius, np.sqrt(size.high + self.radius) * _OUTWARD),
        )

    def _corrects(self, first: np.ndarray, divisor: np.ndarray, divisor_error: np.ndarray) -> "DoubleDouble":
        """first + self / d, for a small self and any d within `divisor_error` of `divisor`."""
        step = self.high / divisor
        least = np.maximum(abs(divisor) - divisor_error * _OUTWARD, 0)
        radius = (self.radius + abs(step) * divisor_error) / least + abs(step) * 2.0**-51
        return DoubleDouble(*_two_sum(first, step), radius * _OUTWARD + _UNDERFLOW)

    def log(self) -> "DoubleDouble":
        """log(x) = log(g) + 2 atanh(z), for a nearby g on a coarse grid and z = (x - g) / (x + g)."""
        mantissa, exponent = np.frexp(self.high)
        grid = DoubleDouble(np.ldexp(np.rint(mantissa * 512), exponent - 9))
        z = (self - grid) / (self + grid)
        square = z * z
        s = square.high
        # With s below 2**-18, the later terms of the series need only one double.
        rest = s * (1 / 7 + s * (1 / 9 + s / 11))
        radius = np.where(s + square.radius < 2.0**-18, 2.0**-69 + square.radius, np.inf)
        series = DoubleDouble(rest, 0.0, radius)
        for denominator in (5.0, 3.0):
            series = (series + DoubleDouble(1.0) / DoubleDouble(denominator)) * square
        atanh = z + z * series
        points, position = np.unique(grid.high, return_inverse=True)
        return DoubleDouble._of_rows(list(map(_grid_log, points.tolist())))[position] + atanh + atanh

    def exp(self) -> "DoubleDouble":
        """exp(whole + part + z), where the first two take few values, and z is small enough for a series."""
        whole = np.rint(self.high)
        part = np.rint((self.high - whole) * 256) / 256
        z = self - DoubleDouble(whole + part)
        s = z.high
        # Horner's rule for 120 exp(z). From the fifth power on, the terms need only one double.
        rest = 1 + s / 6 * (1 + s / 7 * (1 + s / 8 * (1 + s / 9 * (1 + s / 10))))
        series = DoubleDouble(rest, 0.0, np.where(abs(s) + z.radius < 2.0**-8, 2.0**-51 + z.radius, np.inf))
        for coefficient in (5.0, 20.0, 60.0, 120.0, 120.0):
            series = series * z + DoubleDouble(coefficient)
        near_one = series * DoubleDouble(part).through_balls(lambda ball: ball.exp() / 120)
        return near_one * DoubleDouble(whole).through_balls(elementary.exp)

    def through_balls(self, function: Callable[[arb], arb]) -> "DoubleDouble":
        """Any function, with one FLINT call for each distinct entry."""
        high, low, radius = self.parts()
        distinct, position = np.unique(high + 1j * low if low.any() else high, return_inverse=True)
        radii = np.zeros(len(distinct))
        np.maximum.at(radii, position, radius)
        with working(_BALL_BITS):
            entries = zip(distinct.real.tolist(), distinct.imag.tolist(), radii.tolist())
            return DoubleDouble.of_balls([function(arb(h, r) + lo) for h, lo, r in entries])[position]

    def __matmul__(self, other: "DoubleDouble") -> "DoubleDouble":
        """Cut both sides into slices so short that BLAS multiplies the leading ones without error."""
        inner = other.high.shape[0]
        width = slice_width(inner)
        balance = power_above(other.high, axis=1)
        left, right = self.scaled(balance.T), other.scaled(1 / balance)
        size = power_above(left.high, axis=1)
        left = left.scaled(1 / size)
        (a1, a2), left_rest = left.slices(1.0, width, 2)
        (b1, b2), right_rest = right.slices(1.0, width, 2)
        a3, b3 = left_rest.high, right_rest.high
        tail = a1 @ b3 + a2 @ (b2 + b3) + a3 @ right.high
        product = DoubleDouble(*_two_sum(a1 @ b1, a1 @ b2 + a2 @ b1)) + DoubleDouble(tail)
        left_radius, right_radius = left.radius.sum(axis=1, keepdims=True), right.radius.sum(axis=0)
        rounding = inner * (inner + 8) * 2.0 ** (-52 - 2 * width)
        radius = product.radius + rounding + left_radius + right_radius + left_radius * right_radius
        return DoubleDouble(product.high * size, product.low * size, radius * size * _OUTWARD + _UNDERFLOW)

    def scaled(self, factor: np.ndarray) -> "DoubleDouble":
        """Times powers of two."""
        return DoubleDouble(self.high * factor, self.low * factor, self.radius * factor + _UNDERFLOW)

    def slices(self, top: Doubles, width: int, count: int) -> tuple[list[np.ndarray], "DoubleDouble"]:
        """For entries up to `top`, a power of two: `count` runs of `width` bits, and the rest."""
        slices, rest = [], self.high
        for _ in range(count):
            top = top * 2.0**-width
            slices.append(np.rint(rest / top) * top)
            rest = rest - slices[-1]
        return slices, DoubleDouble(*_two_sum(rest, self.low), self.radius)


def slice_width(terms: int) -> int:
    """The bits that two doubles may each have, if a sum of this many of their products is to be exact."""
    return (52 - terms.bit_length()) // 2


def power_above(values: np.ndarray, axis: int) -> np.ndarray:
    """Of the finite entries: one overflow must not leave its neighbours unscaled."""
    sizes = abs(values)
    peak = sizes.max(axis=axis, keepdims=True)
    if not np.isfinite(peak).all():
        peak = sizes.max(axis=axis, keepdims=True, where=np.isfinite(sizes), initial=0)
    return np.ldexp(1.0, np.frexp(peak)[1])


def corrected_inverse(a: DoubleDouble) -> DoubleDouble | None:
    """An enclosure of the inverse, or None where doubles do not suffice. Overflow leaves entries non-finite.

    For any X and R = I - AX of norm below 1, the inverse is X + X (R + R^2 + (I - R)^-1 R^3).
    """
    diagonal = abs(a.high.diagonal())
    if not ((diagonal > 2.0**-SAFE_EXPONENT) & (diagonal < 2.0**SAFE_EXPONENT)).all():
        return None
    # Powers of two balance the matrix without rounding.
    scales = np.ldexp(1.0, -np.frexp(diagonal)[1] // 2)
    balance = np.outer(scales, scales)
    a = a.scaled(balance)
    if not abs(a.high).max() < _MAX_BALANCED:
        return None
    try:
        guess, residual = _with_residual(a, np.linalg.inv(a.high))
    except np.linalg.LinAlgError:
        return None
    r, error = residual.high, abs(residual.low) + residual.radius
    size = abs(r) + error
    norm, rounding = size.sum(axis=1).max(), (len(r) + 2) * _DOUBLE_ROUNDING
    if not norm < _MAX_RESIDUAL:
        return None
    series = r + r @ r
    # What R^2 and the later terms can differ by from r @ r, anywhere in a column.
    share = error.sum(axis=1).max() + norm * (rounding + norm)
    beyond = norm * error.max(axis=0) + size.max(axis=0) * share
    radius = abs(guess) @ (2 * (error + beyond) + rounding * abs(series))
    return (DoubleDouble(guess) + DoubleDouble(guess @ series, 0.0, radius)).scaled(balance)


def _with_residual(a: DoubleDouble, guess: np.ndarray) -> tuple[np.ndarray, DoubleDouble]:
    """X, which is the guess rounded a little, and I - AX. BLAS multiplies their slices without error."""
    width = slice_width(len(guess))
    lefts, rest = a.slices(power_above(a.high, axis=1), width, _SLICES)
    rights, _ = DoubleDouble(guess).slices(power_above(guess, axis=0), width, _SLICES)
    x = np.sum(rights, axis=0)
    lost = (len(x) + 2) * _DOUBLE_ROUNDING * abs(rest.high) + 2 * rest.radius
    residual = DoubleDouble(np.eye(len(x)), 0.0, lost @ abs(x))
    for left in filter(np.any, lefts):
        for right in rights:
            residual += DoubleDouble(-left @ right)
    return x, residual + DoubleDouble(-rest.high @ x)
