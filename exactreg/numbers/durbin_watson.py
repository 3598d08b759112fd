"""The exact law of the Durbin-Watson statistic e'Ae / e'e, in ball arithmetic.

Let u range over the eigenvalues of side * (A - dI) on the residual space, and D(t) be the product of 1 + tu.
The tail is the integral of D(t)^(-1/2) / (2 pi i t) up a line Re t = c > 0. With B = side * (A - dI),

    D(t) = det(I + tB) det(X'(I + tB)^-1 X) / det(X'X),

so no eigenvalue is needed. The line passes near the saddle point, so that tiny tails keep their digits.
"""

import math
import operator
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

import numpy as np
from flint import acb, acb_mat, arb, arb_mat, ctx, fmpz_mat, fmpz_poly

from exactreg.errors import UndecidedError
from exactreg.numbers.precision import FIRST_RUNG
from exactreg.progress import progress

_MAX_WORK = 150_000_000  # In products of balls at the first precision, for one integral.
_NODE_WORK = 5_000
_SADDLE_STEPS = 14
_LARGEST = 8  # No coefficient of a series exceeds this.
_OFF_AXIS = 2.0**-40  # The slope at which a real point is approached from above.


class Determinant:
    """log D(t) for Im t > 0: the sum of the principal logarithms of its factors.

    A is tridiagonal with constant bands, so for 1 / r + r = 2 - s and |r| < 1, entry (i, j) of (A - sI)^-1 is
    r^|i-j| + r^(i+j+1) and their mirror images r^(2n-...), times r / ((1 - r^2)(1 - r^2n)).
    """

    def __init__(self, columns: Sequence[Sequence[arb]], rows: int, statistic: arb, side: int) -> None:
        self.rows, self.rank, self.statistic, self.side = rows, len(columns), statistic, side
        self.work = 0
        units = _orthonormal(columns)
        self._pairs = np.triu_indices(self.rank)
        pairs = np.transpose(self._pairs).tolist()
        # At the first rung a coefficient fills two words, which FLINT multiplies five times as fast as three.
        self._places = ctx.prec * 2 // 3 - 5
        series, radius = _lag_series(units, pairs, self._places)
        self._leading = cache(lambda length: _Polynomials(series, radius, self._places, length))
        gram = units * units.transpose()
        self._log_gram = self._log_det([acb(gram[a, b]) for a, b in pairs])

    def log(self, t: acb) -> acb:
        signed = t * self.side
        w = 2 - self.statistic + 1 / signed
        r = 2 / (w * (1 + (1 - 4 / (w * w)).sqrt()))
        wrapped = 1 - r ** (2 * self.rows)
        whole = self.rows * (signed / r).log() + (1 - r).log() - (1 + r).log() + wrapped.log()
        factor = r / ((1 - r * r) * wrapped * signed)
        return whole + self._log_det([value * factor for value in self._series_at(r)]) - self._log_gram

    def _series_at(self, r: acb) -> list[acb]:
        """Powers of r below the working precision are bounded, not summed."""
        size, length = abs(r).upper(), 16
        while length <= 2 * self.rows and not size**length < arb(2) ** -self._places:
            length *= 2
        rest = arb(0, (_LARGEST * size**length / (1 - size)).upper()) if length <= 2 * self.rows else arb(0)
        length = min(length, 2 * self.rows + 1)
        series_work = length // (16 if ctx.prec <= 2 * FIRST_RUNG else 4)
        self.work += _NODE_WORK + self.rank**2 * (series_work + 2 * self.rank)
        return [value + acb(rest, rest) for value in self._leading(length).at(r)]

    def _log_det(self, upper: list[acb]) -> acb:
        """t times the matrix has a positive definite imaginary part, so no pivot crosses the log's cut."""
        block, total = np.empty((self.rank, self.rank), object), acb(0)
        block[self._pairs] = upper
        for i in range(self.rank):
            total += block[i, i].log()
            for j in range(i + 1, self.rank):
                block[j, j:] -= block[i, j:] * (block[i, j] / block[i, i])
        return total


class _Polynomials:
    """The first terms of several polynomials, whose coefficients are within `radius` of whole / 2**places.

    Summing them in blocks of whole numbers is faster than Horner's rule.
    """

    def __init__(self, wholes: np.ndarray, radius: arb, places: int, length: int) -> None:
        self.count, self.width = len(wholes), min(length, math.isqrt(length * len(wholes)) + 1)
        self.blocks, self.radius, self.places = -(-length // self.width), radius, places
        terms = np.zeros((self.count, self.blocks * self.width), object)
        terms[:, :length] = wholes[:, :length]
        self.terms = fmpz_mat(self.count * self.blocks, self.width, terms.ravel().tolist())

    def at(self, r: acb) -> list[acb]:
        """For |r| <= 1."""
        if not (self.count and r.is_finite()):
            return [r] * self.count
        powers, off = _whole_powers(r, self.width, self.places)
        sums = (self.terms * powers).entries()
        steps = accumulate([r**self.width] * (self.blocks - 1), operator.mul, initial=acb(4) ** -self.places)
        outer = acb_mat(self.blocks, 1, list(steps))
        real, imaginary = (acb_mat(self.count, self.blocks, sums[part::2]) * outer for part in (0, 1))
        error = arb(0, (self.blocks * self.width * (self.radius * (1 + off) + _LARGEST * off)).upper())
        return [value + acb(error, error) for value in (real + imaginary * acb(0, 1)).entries()]


def _whole(value: arb, places: int) -> int:
    """The middle of a ball times 2**places, rounded down."""
    mantissa, exponent = map(int, value.mid().man_exp())
    return mantissa << (exponent + places) if exponent + places >= 0 else mantissa >> -(exponent + places)


def _whole_powers(r: acb, count: int, places: int) -> tuple[fmpz_mat, arb]:
    """The two parts of r**j times 2**places, for |r| <= 1, and how far the powers may be off."""
    bits = ctx.prec
    a, b, x, y = _whole(r.real, bits), _whole(r.imag, bits), 1 << bits, 0
    parts: list[int] = []
    for _ in range(count):
        parts += x >> bits - places, y >> bits - places
        x, y = (a * x - b * y) >> bits, (a * y + b * x) >> bits
    each = r.real.rad() + r.imag.rad() + arb(2) ** (2 - bits)
    return fmpz_mat(count, 2, parts), (each * count).expm1() + arb(2) ** (1 - places)


def _orthonormal(columns: Sequence[Sequence[arb]]) -> arb_mat:
    """Rows of length 1 with the same span. They are nearly orthogonal, so that little cancels later."""
    if not columns:
        return arb_mat(0, 0)
    rows, rank = arb_mat(columns), len(columns)
    swept = np.hstack([np.array((rows * rows.transpose()).tolist()), np.eye(rank, dtype=int).astype(object)])
    for i in range(rank):
        swept[i + 1 :] -= np.outer(swept[i + 1 :, i] / swept[i, i], swept[i])
    triangle = np.tril(swept[:, rank:], -1) + np.eye(rank, dtype=int)
    rows = arb_mat(triangle.tolist()).mid() * rows
    gram = rows * rows.transpose()
    return arb_mat(np.diag([gram[i, i].rsqrt() for i in range(rank)]).tolist()) * rows


def _lag_series(units: arb_mat, pairs: list[list[int]], places: int) -> tuple[np.ndarray, arb]:
    """For each pair of rows, the coefficients of its series in r, times 2**places; and their error."""
    n, bits, entries = units.ncols(), ctx.prec, units.tolist()
    series = np.zeros((len(pairs), 2 * n + 1), object)
    drift = max((sum((v.rad() for v in row), arb(0)).upper() for row in entries), default=arb(0))
    if not all(v.is_finite() for row in entries for v in row):
        return series, arb.nan()
    wholes = [[_whole(v, bits) for v in row] for row in entries]
    forward, backward = [fmpz_poly(row) for row in wholes], [fmpz_poly(row[::-1]) for row in wholes]
    for half, (a, b) in zip(series, pairs):
        # Sums by i - j, and by i + j. FLINT leaves out leading zeros.
        lags, sums = np.zeros(2 * n - 1, object), (forward[a] * forward[b]).coeffs()
        found = (forward[a] * backward[b]).coeffs()
        lags[: len(found)], half[1 : len(sums) + 1] = found, sums
        half[:n] += lags[n - 1 :]
        half[1:n] += lags[: n - 1][::-1]
        half[: n + 1] = (half[: n + 1] + half[n:][::-1]) >> 2 * bits - places
        half[n:] = half[n::-1]
    # A coefficient adds at most six inner products of shifted rows, each off by `drift` in length.
    drift += n * arb(2) ** -bits
    return series, 6 * drift * (2 + drift) + arb(2) ** -places


def require_within_reach(bits: int, work: float | None = None) -> None:
    """Refuses too much work at this precision. By default that is the least that any integral takes."""
    if (work or _NODE_WORK * bits / 3) * (bits / FIRST_RUNG) ** 1.5 > _MAX_WORK:
        raise UndecidedError(
            "The Durbin-Watson p-value would take too long to certify so closely. Ask for fewer digits "
            "(small data allow about 100), fit fewer terms, or use the statistic alone."
        )


def tail(determinant: Determinant, bits: int) -> arb:
    """P(side * (statistic - d) < 0), by the trapezoidal rule in x, where t = c + i b sinh(x).

    Write D(t) / D(c) as the product of 1 + i v sinh(x), with every |v| <= beta. Where |Im x| <= a, the
    squared modulus of a factor is at least cos(a)^2 (1 - beta^2), and at least (1 - sin a)(1 - beta^2) times
    its value on the real line. That bounds the integral along the strip's edges, and so the rule's error.
    """
    df = determinant.rows - determinant.rank
    beta = arb(min(0.5, 2 / math.sqrt(df)))
    # A's eigenvalues lie in [0, 4].
    pole = (1 / (2 + determinant.side * (determinant.statistic - 2))).lower()
    c = _saddle(determinant, pole)
    if c > pole * (1 - beta):
        pole = _nearer_pole(determinant, pole, bits)
        c = _saddle(determinant, pole)
    b = (beta * c.min(pole - c)).lower()
    peak = _log_on_axis(determinant, c, b, bits)
    if not peak.is_finite():
        return arb.nan()
    wanted = bits * math.log(2)
    a = arb(min(1.0, 2 * math.sqrt(wanted / df)))
    growth = (a.cos() ** 2 * (1 - beta**2)) ** (arb(-df) / 4) / ((1 - a.sin()) * (1 - beta**2)) ** 1.5
    step = (2 * arb.pi() * a / (wanted + growth.log())).mid()

    total, node, height, level = b / c / 2, 0, arb(0), arb(0)
    with progress("Durbin-Watson p-value", unit=" points") as advance:
        while True:
            node, last_height, last_level = node + 1, height, level
            height = b * (node * step).sinh()
            t = acb(c, height)
            exponent = (peak - determinant.log(t)) / 2
            total += (exponent.exp() / t).real * b * (node * step).cosh()
            level = exponent.real
            if not total.is_finite():
                return arb.nan()
            if node > 1 and level < -wanted:
                break
            require_within_reach(bits, determinant.work)
            advance(1)

    # The level is concave in log(height), so from here on it falls at least as fast as it just did.
    decay = (last_level - level) / (height / last_height).log()
    beyond = level.exp() / (decay * step).expm1()
    edge = growth * (node * step + max(1, df / 4) / decay)
    error = step * beyond + 2 * edge / (2 * arb.pi() * a / step).expm1()
    return (step * total + arb(0, error.abs_upper())) * (-peak / 2).exp() / arb.pi()


def _log_on_axis(determinant: Determinant, c: arb, b: arb, bits: int) -> arb:
    """log D(c), from just above c. At a height of b s, no factor's log has grown by as much as s^2."""
    df = determinant.rows - determinant.rank
    return determinant.log(acb(c, b * arb(2) ** -(bits // 2))).real + arb(0, 1) * arb(2) ** -bits * df


def _nearer_pole(determinant: Determinant, low: arb, bits: int) -> arb:
    """A proved bound just below the least positive root of D, from any bound below it.

    Trends among the regressors can put that root far beyond what A alone allows, and the saddle with it.
    """

    def is_below(c: arb) -> bool:
        # A factor that is not positive at c turns D by -pi/2 or more, and none turns it back by _OFF_AXIS.
        return determinant.log(acb(c, c * _OFF_AXIS)).imag > -1

    for _ in range(bits):
        if not is_below(2 * low):
            break
        low *= 2
    gap = low
    for _ in range(determinant.rows.bit_length() + 2):
        gap /= 2
        if is_below(further := (low + gap).mid()):
            low = further
    return low


def _saddle(determinant: Determinant, pole: arb) -> arb:
    """A c in (0, pole) where the integrand is small and far from both ends. Any would be correct."""

    def point(logit: float) -> arb:
        return (pole / (1 + math.exp(-logit))).mid()

    def size(logit: float) -> float:
        c = point(logit)
        return float(-determinant.log(acb(c, c * _OFF_AXIS)).real / 2 - (c * (1 - c / pole)).log())

    low, high = -20.0, 12.0
    for _ in range(_SADDLE_STEPS):
        middle = (low + high) / 2
        low, high = (low, middle) if size(middle) < size(middle + 0.001) else (middle, high)
    return point(low)
