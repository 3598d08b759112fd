"""Sums of products of double-doubles, at the speed of BLAS.

Each side is cut into slices so short that their products, and the sums of those, are exact in doubles. Only
what the slices leave over is rounded, and that is far smaller than the result.
"""

import math

import numpy as np

from exactreg.arithmetic.double_double import OUTWARD, UNDERFLOW, DoubleDouble, two_product, two_sum

_ROUNDING = 2.0**-52  # Twice the error of one operation, which also covers rounding in the bounds.
_JOINING_ERROR = 2.0**-102  # Of adding up a few exact parts as a double-double.
_SLICE_BITS = 25  # Of a slice's length. Three products of two slices still add up to less than 2**53.
_FEW_TERMS = 12  # Up to so many, two slices give over 90 bits.
_SHORT_SUM = 64
_LEAST_LENGTH = 2.0**-400  # Keeps the products of slices clear of underflow.
_MAX_RESIDUAL = 2.0**-26  # Its cube is the relative error of an inverse, which has to settle a double.
_MAX_BALANCED = 2.0**20  # Keeps the columns of X so large that the radius of A covers any underflow.
_MILD_SIZE = 2.0**200  # Rows within this factor of 1 need no scaling.
_PIECE_ENTRIES = 1 << 19  # The slices take a dozen times the memory of what is sliced.
SAFE_EXPONENT = 400

# glibc hands freed memory back to the system beyond twice the largest block that it has freed, and each
# block of rows would then fault its pages in again. This one is never touched, so it costs nothing.
np.empty(8 << 20, np.uint8)


def _power_above(sizes: np.ndarray) -> np.ndarray:
    """It is NaN where the size is not finite, and so is all that is computed from it."""
    return np.ldexp(1 + 0 * sizes, np.frexp(sizes)[1])


def _peaks(values: np.ndarray) -> np.ndarray:
    """A power of two above the finite entries of each row: one overflow must not spoil its neighbours."""
    sizes = abs(values)
    peak = sizes.max(axis=1, keepdims=True)
    if not math.isfinite(sum(peak.ravel().tolist())):
        peak = sizes.max(axis=1, keepdims=True, where=np.isfinite(sizes), initial=0)
    return _power_above(peak)


def _lengths(rows: np.ndarray) -> np.ndarray:
    """An upper bound on the length of each row."""
    squares = np.vecdot(rows, rows) if rows.flags.c_contiguous else np.einsum("ij,ij->i", rows, rows)
    return np.sqrt(squares + _LEAST_LENGTH**2) * ((1 + rows.shape[1] * _ROUNDING) * OUTWARD)


def _rounded(values: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """To multiples of a power of two, for values of at most 2**51 units."""
    shift = unit * (1.5 * 2.0**52)
    result = values + shift
    result -= shift
    return result


class _Sliced:
    """The rows of a matrix in slices. `rests[j]` is what the first j slices leave, rounded to doubles.

    Slice j and rest j are no longer than about `top * 2**(-width * j)`. Both lists end early if nothing
    is left, as of short whole numbers.
    """

    def __init__(self, rows: DoubleDouble, width: int, count: int) -> None:
        high, has_low = rows.high, rows.has_low
        self.length = _lengths(high)
        self.top = _power_above(self.length)
        self.radius = _radius_lengths(rows)
        # One allocation, in the order of `high`: fresh memory costs more than the arithmetic done in it.
        if high.flags.c_contiguous:
            lines = np.empty((2 * count + 1, *high.shape))
        else:
            lines = np.empty((2 * count + 1, *high.shape[::-1])).transpose(0, 2, 1)
        self.slices, self.rests = [], [high]
        shift, exact_rest = self.top[:, None] * (1.5 * 2.0 ** (52 - _SLICE_BITS)), high
        for j in range(count):
            piece, rest = np.add(self.rests[j], shift, out=lines[2 * j]), lines[2 * j + 1]
            piece -= shift
            self.slices.append(piece)
            if has_low:
                exact_rest = np.subtract(exact_rest, piece, out=lines[-1])
                np.add(exact_rest, rows.low, out=rest)
            elif not np.subtract(self.rests[j], piece, out=rest).any():
                break
            self.rests.append(rest)
            shift *= 2.0**-width


def _radius_lengths(rows: DoubleDouble) -> np.ndarray | float:
    if not rows.has_radius:
        return 0.0
    radius, terms = rows.radius, rows.high.shape[1]
    if radius.ndim and radius.shape[-1] == terms:
        return _lengths(radius.reshape(-1, terms))
    return radius.ravel() * (math.sqrt(terms) * OUTWARD)  # One radius stands for its whole row.


def _diagonal_sum(
    left: list[np.ndarray], right: list[np.ndarray], level: int, total: np.ndarray | None = None
) -> np.ndarray | None:
    """Adds `left[j] @ right[level - j].T` to the total, for each j at which both exist."""
    for j in range(max(0, level + 1 - len(right)), min(level + 1, len(left))):
        term = left[j] @ right[level - j].T
        total = term if total is None else np.add(total, term, out=total)
    return total


def _level(left: list[np.ndarray], right: list[np.ndarray], level: int) -> np.ndarray | None:
    """The same sum. Between a list and itself, half of its terms mirror the others."""
    if left is not right:
        return _diagonal_sum(left, right, level)
    half = _diagonal_sum(left[: (level + 1) // 2], right, level)
    middle = [] if level % 2 else left[level // 2 :][:1]
    return _diagonal_sum(middle, middle, 0, None if half is None else half + half.T)


def _left_over(a: _Sliced, b: _Sliced, count: int) -> np.ndarray | None:
    """The products of all slices i and j, endless in number, with i + j >= count."""
    if a is not b:
        return _diagonal_sum(a.rests[count:], b.rests, 0, _diagonal_sum(a.slices, b.rests, count))
    middle = (count + 1) // 2
    half, rest = _diagonal_sum(a.slices[:middle], a.rests, count), a.rests[middle:]
    return _diagonal_sum(rest, rest, 0, None if half is None else half + half.T)


def _absorb(high: np.ndarray, part: np.ndarray) -> np.ndarray:
    """The rounded sum, leaving its error in `part`. `high` is a multiple of the last bit of `part`."""
    total = high + part
    high -= total
    part += high
    return total


def inner_products(left: DoubleDouble, right: DoubleDouble) -> DoubleDouble:
    """Each row of `left` times each row of `right`. The errors are relative to the lengths of the rows."""
    terms = left.high.shape[1]
    width, count = _SLICE_BITS + 1 - ((terms - 1).bit_length() + 1) // 2, 2 if terms <= _FEW_TERMS else 3
    a = _Sliced(left, width, count)
    b = a if right is left else _Sliced(right, width, count)
    high, low = a.slices[0] @ b.slices[0].T, _left_over(a, b, count)
    low = np.zeros(high.shape) if low is None else low
    for level in range(1, count):
        if (exact := _level(a.slices, b.slices, level)) is not None:
            high = _absorb(high, exact)
            low += exact
    rounding = (count + 1) * (terms + 8) * _ROUNDING * 0.55 * 2.0 ** (-width * count) + _JOINING_ERROR
    # The tops are so far above underflow that rounding outward covers it.
    mine, theirs = np.empty((3, len(a.top))), np.empty((3, len(b.top)))
    mine[0], mine[1], mine[2] = a.top * rounding, a.radius, a.length
    theirs[0], theirs[1], theirs[2] = b.top, b.length + b.radius, b.radius
    return DoubleDouble(_absorb(high, low), low, (mine.T * OUTWARD) @ theirs)


def product(left: DoubleDouble, right: DoubleDouble) -> DoubleDouble:
    """The matrix product. The rows of `right` may be of very different sizes, as variables are."""
    count = right.high.shape[1]
    if count > (step := max(len(left.high), _PIECE_ENTRIES // len(right.high))):
        pieces = [product(left, right[:, start : start + step]).parts() for start in range(0, count, step)]
        return DoubleDouble(*map(np.hstack, zip(*pieces)))
    if len(right.high) > _SHORT_SUM:
        # Large matrices are often sparse, and then lengths would overstate what the radii contribute.
        sizes, terms = abs(right.high), len(right.high)
        mine, theirs = left.parts()[2], right.parts()[2]
        spread = mine @ (sizes + theirs) + abs(left.high) @ theirs
        centre = _product(DoubleDouble(left.high, left.low), DoubleDouble(right.high, right.low))
        radius = (centre.radius + spread * (1 + terms * _ROUNDING)) * OUTWARD
        return DoubleDouble(centre.high, centre.low, radius)
    return _product(left, right)


def _product(left: DoubleDouble, right: DoubleDouble) -> DoubleDouble:
    balance = _peaks(right.high)
    left, right = left.scaled(balance.T), right.scaled(1 / balance).T
    size = _peaks(left.high)
    if all(1 / _MILD_SIZE < each < _MILD_SIZE for each in size.ravel().tolist()):
        return inner_products(left, right)
    return inner_products(left.scaled(1 / size), right).scaled(size)


def column_products(left: DoubleDouble, right: DoubleDouble) -> DoubleDouble:
    """Each column of `left` times the same column of `right`."""
    high, low = two_product(left.high, right.high)
    low += left.low * right.high
    sizes, terms = abs(right.high), len(high)
    if right.has_low:
        low += left.high * right.low
    spread = left.radius * (sizes + right.radius if right.has_radius else sizes)
    if right.has_radius:
        spread += abs(left.high) * right.radius
    top = _power_above(abs(high).sum(axis=0))
    leading = _rounded(high, top * 2.0**-51)
    low += high - leading
    # Each of the rounded terms is below 2**-52 of the top, apart from a share of 2**-51 among them all.
    rounding = (terms + 4) ** 2 * 2.0**-53 * _ROUNDING
    radius = (spread.sum(axis=0) + top * rounding) * OUTWARD + UNDERFLOW
    return DoubleDouble(*two_sum(leading.sum(axis=0), low.sum(axis=0)), radius)


def range_sums(rows: DoubleDouble, starts: np.ndarray, stops: np.ndarray) -> DoubleDouble:
    """The sums of `row[start:stop]`, from running sums if they overlap. Those of two slices are exact."""
    terms = rows.high.shape[1]
    is_partition = stops[-1] == terms and np.array_equal(starts[1:], stops[:-1]) and (starts < stops).all()

    def sums(values: np.ndarray) -> np.ndarray:
        if is_partition:
            return np.add.reduceat(values, starts.astype(np.intp), axis=1)
        running = np.zeros((len(values), terms + 1))
        np.cumsum(values, axis=1, out=running[:, 1:])
        return running.take(stops, axis=1) - running.take(starts, axis=1)

    unit = _power_above(abs(rows.high).sum(axis=1, keepdims=True) + _LEAST_LENGTH) * 2.0**-51
    fine = unit * 2.0 ** (terms.bit_length() - 51)
    rest = rows.high - (first := _rounded(rows.high, unit))
    second = _rounded(rest + rows.low, fine)
    radii = rows.parts()[2]
    rounding = (radii.sum(axis=1, keepdims=True) + fine * terms) * (2 * terms * _ROUNDING)
    radius = (sums(radii) + rounding) * OUTWARD
    exact = DoubleDouble(*two_sum(sums(first), sums(second)))
    return exact + DoubleDouble(sums(rest - second + rows.low), radius=radius)


def inverse(a: DoubleDouble) -> DoubleDouble | None:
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
        guess = np.linalg.inv(a.high)
    except np.linalg.LinAlgError:
        return None
    residual = DoubleDouble(np.eye(len(guess))) - inner_products(a, DoubleDouble(guess.T))
    r, error = residual.high, abs(residual.low) + residual.radius
    size = abs(r) + error
    norm, rounding = size.sum(axis=1).max(), (len(r) + 2) * _ROUNDING
    if not norm < _MAX_RESIDUAL:
        return None
    series = r + r @ r
    # What R^2 and the later terms can differ by from r @ r, anywhere in a column.
    share = error.sum(axis=1).max() + norm * (rounding + norm)
    beyond = norm * error.max(axis=0) + size.max(axis=0) * share
    radius = abs(guess) @ (2 * (error + beyond) + rounding * abs(series))
    return (DoubleDouble(guess) + DoubleDouble(guess @ series, radius=radius)).scaled(balance)


def solve(a: DoubleDouble, inverse: DoubleDouble, right: DoubleDouble) -> DoubleDouble:
    """x + A^-1 (right - Ax), for a guess x. So the radius of the inverse meets only a small residual."""
    guess = DoubleDouble(inverse.high @ right.high)
    return guess + product(inverse, right - product(a, guess))
