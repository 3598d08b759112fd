"""The functions behind the probit and complementary log-log links, on balls, double-doubles and floats.

Mills' ratio R(x) = Phi(-x) / phi(x) gives the normal distribution function without underflow. It is the
integral of exp(-xt - t^2/2) over t > 0, so no derivative of it grows in size with x. And R' = xR - 1, so its
Taylor coefficients about a node x follow from (n + 1) c[n + 1] = x c[n] + c[n - 1].
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from flint import arb

from exactreg.arithmetic.double_double import OUTWARD, UNDERFLOW, DoubleDouble, two_product, two_sum
from exactreg.numbers.elementary import only_at
from exactreg.numbers.lazy import FlintNumber, Inexact
from exactreg.numbers.precision import working

_NODES_PER_UNIT = 64  # No point is further than 2**-7 from a node.
_REACHES = (4, 8, 32)  # Of ever longer tables. Most fits need only the first.
_TERMS, _LONG_TERMS = 13, 7  # Of the series, and those of them that need double-doubles.
# In units of 2**-106. From -2**-7 on, |c[13]| < 2**-16.9 leaves a remainder below 1, and |c[7]| < 2**-6.6
# keeps the error of the terms in doubles below 1. The table is good to 2. The last step of Horner's rule
# rounds by less than 9, and each earlier one counts 2**7 times less.
_MILLS_ERROR = 16 * 2.0**-106
_STEEPEST = 1.03  # Of |R'| from -2**-6 on.
_WIDEST = 2.0**-7
_SERIES_BELOW = 2.0**-30
_SERIES_ERROR = 2.0**-51  # Of x^2: two roundings, the low part of x, and the terms from x^4 on.


def mills(x: FlintNumber) -> FlintNumber:
    if not isinstance(x, arb):
        raise Inexact
    return (arb.pi() / 2).sqrt() * (x / arb(2).sqrt()).erfc() * (x * x / 2).exp()


def expm1(x: FlintNumber) -> FlintNumber:
    return x.expm1() if isinstance(x, arb) else only_at(x, 0, 0)


@cache
def _coefficients(reach: int) -> DoubleDouble:
    """Row n holds c[n] at every node."""
    with working(256):
        nodes = [arb(j) / _NODES_PER_UNIT for j in range(reach * _NODES_PER_UNIT + 1)]
        values = list(map(mills, nodes))
        rows = [values, [x * value - 1 for x, value in zip(nodes, values)]]
        for n in range(2, _TERMS):
            rows.append([(x * last + before) / n for x, before, last in zip(nodes, *rows[-2:])])
        high = [list(map(float, row)) for row in rows]
        low = [[float(c - h) for c, h in zip(*pair)] for pair in zip(rows[:_LONG_TERMS], high)]
    return DoubleDouble(np.array(high), np.vstack([low, np.zeros((_TERMS - _LONG_TERMS, len(nodes)))]))


def _nearest_nodes(x: np.ndarray) -> tuple[DoubleDouble, np.ndarray, np.ndarray]:
    """The table, each point's place in it, and its exact distance from there. Outside, that is long."""
    peak = x.max(initial=0)
    reach = next((each for each in _REACHES if peak <= each), _REACHES[-1])
    places = np.rint(np.fmin(np.fmax(x, 0), reach) * _NODES_PER_UNIT)
    return _coefficients(reach), places.astype(np.intp), x - places / _NODES_PER_UNIT


def _horner(rows: np.ndarray, places: np.ndarray, step: np.ndarray) -> np.ndarray:
    total = rows[-1].take(places)
    for row in rows[-2::-1]:
        total *= step
        total += row.take(places)
    return total


def rough_mills(x: np.ndarray) -> np.ndarray:
    """To about 15 digits, for x from 0."""
    table, places, step = _nearest_nodes(x)
    found = _horner(table.high[:_LONG_TERMS], places, step)
    if (far := step > _WIDEST).any():
        fraction = x[far]
        for n in range(8, 0, -1):  # Laplace's continued fraction.
            fraction = x[far] + n / fraction
        found[far] = 1 / fraction
    return found


def _enclosed_mills(x: DoubleDouble) -> DoubleDouble:
    table, places, step = _nearest_nodes(x.high)
    high, low = _horner(table.high[_LONG_TERMS:], places, step), np.zeros(())
    for n in reversed(range(_LONG_TERMS)):
        product, error = two_product(high, step)
        error += low * step
        error += table.low[n].take(places)
        high, low = two_sum(table.high[n].take(places), product)
        low += error
    # The low part of x enters to the first order. R' = xR - 1 is known here to within 2**-51.
    shift = abs(x.low)
    low += (x.high * high - 1) * x.low
    radius = (_MILLS_ERROR + shift * (2.0**-50 + shift) + x.radius * _STEEPEST) * OUTWARD
    high, low = two_sum(high, low)
    radius = np.broadcast_to(radius, high.shape).copy()
    if not (inside := (abs(step) <= _WIDEST) & (x.radius < _WIDEST / 2)).all():
        high[~inside], low[~inside], radius[~inside] = x[~inside].through_balls(mills).parts()
    return DoubleDouble(high, low, radius)


def _enclosed_expm1(x: DoubleDouble) -> DoubleDouble:
    found = x.exp() - DoubleDouble(1.0)
    if not (small := abs(x.high) + x.radius < _SERIES_BELOW).any():
        return found
    square = x.high * x.high
    error = square * _SERIES_ERROR + x.radius * 4 * _SERIES_BELOW + UNDERFLOW
    series = x + DoubleDouble(square * (0.5 + x.high / 6), radius=error)
    return DoubleDouble(*(np.where(small, a, b) for a, b in zip(series.parts(), found.parts())))


IN_DOUBLE_DOUBLES: dict[Callable[..., object], Callable[[DoubleDouble], DoubleDouble]] = {
    mills: _enclosed_mills,
    expm1: _enclosed_expm1,
}
