"""Exact sums of products, at the speed of floating-point matrix multiplication.

Each column is cut into limbs of 21 bits. BLAS then multiplies blocks of limbs without error, since every
partial sum is a whole number below 2**53, and the blocks are added up as integers.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import fmpz_mat

from exactreg.arithmetic.columns import Power, Scaled, chunks
from exactreg.arithmetic.integers import binary_range, widened
from exactreg.arithmetic.shifted import Shifted
from exactreg.arithmetic.threads import in_halves
from exactreg.caching import cached_property
from exactreg.numbers.elementary import whole_power

LIMB_BITS = 21
MAX_LIMBS = 40  # Past this FLINT's multiplication of long integers is the quicker.
_RADIX = 2.0**LIMB_BITS
_EXACT_BITS = 53
_BUFFER_ENTRIES = 1 << 21
_CUT_ROWS = 1 << 14  # Enough to repay each call of numpy, while one column's limbs stay in cache.
_ROWS_PER_WORD = 1 << (62 - 2 * (LIMB_BITS + 1))  # Their sum of products fits a machine word.
_SAFE_EXPONENT = 900
_STRIP_LINES, _STRIP_ROWS = 8, 1 << (_EXACT_BITS - 2 * (LIMB_BITS + 1))
_MOST_STRIPPED_LINES = 127  # OpenBLAS starts threads of its own at 2**19 products in a call.
_CACHE_LINE = 8  # In doubles.


class Limbs:
    """A column as `scale * sum(limb[k] * 2**(21 * k))`, where no limb exceeds 2**bits in magnitude."""

    def __init__(self, column: Scaled) -> None:
        self.column, self.scale, self.bits = column, column.scale, LIMB_BITS
        self.rare = 0  # So many of the lowest limbs are zero in all but the smallest values.
        if column.holds_doubles:
            low, high = binary_range(column.values)
            if max(-low, high, high - low) < _SAFE_EXPONENT:
                self.count = max(1, -((low - high) // LIMB_BITS))
                self._top, self.rare = high - LIMB_BITS, max(0, self.count - 3)
                self.scale = _times_power_of_two(self.scale, high - LIMB_BITS * self.count)
                return
            self.column = column = column.whole()
            self.scale = column.scale
        if isinstance(column, Power):
            self._base = Limbs(column.base)
            self.count = _LongIntegers.needed(column.bits)
        elif isinstance(column, Shifted):
            self._base, self._powers = Limbs(column.mantissas), Limbs(Scaled(column.powers))
            self.count = _LongIntegers.needed(column.bits)
        elif column.bits <= LIMB_BITS + 1:
            # One limb of 22 bits with shorter blocks is cheaper than two limbs.
            self.count, self.bits = 1, column.bits
        else:
            self.count = -(-column.bits // LIMB_BITS)

    def __len__(self) -> int:
        return len(self.column)

    def integers(self, rows: slice) -> list[int]:
        """The sums of the limbs."""
        if self.column.holds_doubles:
            return _joined(self.cut(rows), [self])[0].tolist()
        return self.column.take(rows).values.astype(object).tolist()

    def cut(self, rows: slice) -> np.ndarray:
        """The limbs of some rows, as integers."""
        kind = float if self.column.holds_doubles else np.int64
        limbs = np.empty((self.count, rows.stop - rows.start), kind)
        self.fill(list(limbs), rows)
        return limbs.astype(np.int64, copy=False)

    @cached_property
    def _power_limbs(self) -> np.ndarray:
        return self._powers.cut(slice(0, len(self._powers)))

    def _product(self, rows: slice) -> "_LongIntegers | None":
        """The limbs of a column that is kept as its factors."""
        if isinstance(self.column, Power):
            base = _LongIntegers(self._base.cut(rows), self.column.base.bits, self.count)
            return whole_power(base, self.column.exponent)
        if isinstance(self.column, Shifted):
            base = _LongIntegers(self._base.cut(rows), self._base.column.bits, self.count)
            powers = self._power_limbs.take(self.column.shifts[rows], axis=1)
            return _LongIntegers(powers, self._powers.column.bits, self.count) * base
        return None

    def fill(self, out: list[np.ndarray], rows: slice) -> None:
        """Writes the limbs of some rows, one limb to a line."""
        if self.column.is_long and (product := self._product(rows)):
            for line, limb in zip(out, product.limbs, strict=True):
                line[:] = limb
            return
        values = self.column.values[rows]
        if values.dtype == np.float64:
            rest = np.multiply(values, 2.0**-self._top, out=out[0])
            for limb in out[:0:-1]:
                np.rint(rest, out=limb)
                rest -= limb
                rest *= _RADIX
        elif self.count == 1:
            out[0][:] = values
        else:
            # Only values of up to three limbs can be cut up in a machine word.
            is_long = values.dtype == object or self.count > 3
            words = _words(widened(values, self.column.bits), self.count) if is_long else [values]
            for k in range(self.count):
                shifted = words[k // 3] >> (LIMB_BITS * (k % 3))
                out[k][:] = shifted if k == self.count - 1 else shifted & ((1 << LIMB_BITS) - 1)


def _times_power_of_two(value: Fraction, exponent: int) -> Fraction:
    return Fraction(value.numerator << max(exponent, 0), value.denominator << max(-exponent, 0))


def _words(values: np.ndarray, count: int) -> list[np.ndarray]:
    """Long integers as int64 words of three limbs each. Only the last word has a sign."""
    words = []
    for _ in range((count - 1) // 3):
        words.append((values & ((1 << 3 * LIMB_BITS) - 1)).astype(np.int64))
        values = values >> 3 * LIMB_BITS
    return [*words, values.astype(np.int64)]


class _LongIntegers:
    """Whole numbers of at most `bits` bits as rows of limbs, whose products need no Python integers.

    The limbs of a product lie either side of zero, so those beyond its length vanish even if it is negative.
    `most` of them hold every product that is formed.
    """

    def __init__(self, limbs: np.ndarray, bits: int, most: int) -> None:
        self.limbs, self.bits, self.most = limbs, bits, most

    @staticmethod
    def needed(bits: int) -> int:
        return -(-(bits + 2) // LIMB_BITS)

    def __mul__(self, other: "_LongIntegers") -> "_LongIntegers":
        bits = self.bits + other.bits
        product = np.zeros((min(self.needed(bits), self.most), self.limbs.shape[1]), np.int64)
        for k, limb in enumerate(other.limbs[: len(product)]):
            part = self.limbs[: len(product) - k]
            product[k : k + len(part)] += part * limb
        carry: np.ndarray | int = 0
        for limb in product:
            limb += carry
            carry = (limb + (1 << LIMB_BITS - 1)) >> LIMB_BITS
            limb -= carry << LIMB_BITS
        return _LongIntegers(product, bits, self.most)


def limb_cross(sides: list[list[Limbs]]) -> np.ndarray:
    """The sums of products between two sides, or of one with itself, without their scales."""
    if max(limbs.count for side in sides for limbs in side) > MAX_LIMBS:
        return _long_cross(sides)
    return _joined(_joined(_sums_of_limbs(sides), sides[0]).T, sides[-1]).T


def _filled(buffer: np.ndarray, places: Sequence[int], side: list[Limbs], rows: slice) -> np.ndarray:
    """The limbs of one side for some rows, each in the line of the buffer that `places` gives."""
    block, start = buffer[:, : rows.stop - rows.start], 0
    lines = [block[place] for place in places]
    for limbs in side:
        limbs.fill(lines[start : start + limbs.count], rows)
        start += limbs.count
    return block


def _buffer(height: int, width: int) -> np.ndarray:
    """Each line starts a line of the cache. Lines a power of two apart would compete for the same ones."""
    width = (-(-width // _CACHE_LINE) | 1) * _CACHE_LINE
    flat = np.empty(height * width + _CACHE_LINE)
    start = -flat.ctypes.data // flat.itemsize % _CACHE_LINE if width >= _STRIP_ROWS else 0
    return flat[start : start + height * width].reshape(height, width)


def _sums_of_limbs(sides: list[list[Limbs]]) -> np.ndarray:
    length = len(sides[0][0])
    heights = [sum(limbs.count for limbs in side) for side in sides]
    bits = max(limbs.bits for side in sides for limbs in side)
    block = 1 << (_EXACT_BITS - 2 * bits)
    width = min(_CUT_ROWS, max(2048, 1 << (_BUFFER_ENTRIES // sum(heights)).bit_length() - 1))
    in_strips = len(sides) == 1 and heights[0] <= _MOST_STRIPPED_LINES and length >= width
    places: list[Sequence[int]] = list(map(range, heights))
    if in_strips:  # The rare limbs go last.
        is_rare = [k < limbs.rare for limbs in sides[0] for k in range(limbs.count)]
        places, common = [np.argsort(is_rare, kind="stable").argsort().tolist()], is_rare.count(False)

    def add_up(parts: Sequence[slice]) -> np.ndarray:
        buffers = [_buffer(height, min(width, length)) for height in heights]
        running = np.zeros((heights[0], heights[-1]), np.int64)
        full_words = []
        for done, rows in enumerate(parts, 1):
            filled = [_filled(*each, rows) for each in zip(buffers, places, sides)]
            if in_strips and rows.stop - rows.start == width:
                running += _product_with_rare(filled[0], common)
            else:
                for part in chunks(rows.stop - rows.start, block):
                    running += _block_product([lines[:, part] for lines in filled])
            if done % (_ROWS_PER_WORD // width) == 0:
                full_words.append(running.astype(object))
                running[:] = 0
        return sum(full_words, running)

    # On larger products BLAS has its own threads, and a third would only hold them up.
    first, *others = in_halves(add_up, list(chunks(length, width)), length * heights[0] * in_strips)
    total = sum((each.astype(object) for each in others), first)
    return total[np.ix_(places[0], places[0])] if in_strips else total


def _product_with_rare(lines: np.ndarray, common: int) -> np.ndarray:
    """lines @ lines.T, where those after the first `common` may be zero in most rows."""
    height, width = lines.shape
    if common == height:
        return _strip_product(lines)
    has_rare = (lines[common:] != 0).any(axis=0)
    if 3 * len(rows := np.flatnonzero(has_rare)) > width:
        return _strip_product(lines)
    # A row with no rare limb adds nothing to their sums, and so can fill up the last strip.
    rows = np.append(rows, np.full(-len(rows) % _STRIP_ROWS, has_rare.argmin()))
    product = _strip_product(lines[:, rows], common)
    product[:common, :common] = _strip_product(lines[:common])
    return product


def _strip_product(lines: np.ndarray, start: int = 0) -> np.ndarray:
    """lines @ lines.T, from products so small that BLAS neither repacks them nor starts threads.

    The sums among the lines before `start` are left out.
    """
    height, width = lines.shape
    stack = lines.reshape(height, width // _STRIP_ROWS, _STRIP_ROWS).swapaxes(0, 1)
    product = np.zeros((height, height), np.int64)
    for first in range(start, height, _STRIP_LINES):
        # numpy would take a square for a symmetric product, which BLAS does repack.
        strip, rest = slice(first, first + _STRIP_LINES), slice(first + _STRIP_LINES + (not first))
        sums = (stack[:, strip] @ stack[:, rest].mT).sum(axis=0, dtype=np.int64)
        product[strip, rest], product[rest, strip] = sums, sums.T
    return product


def _block_product(blocks: list[np.ndarray]) -> np.ndarray:
    product = blocks[0] @ blocks[-1].T
    # By Cauchy-Schwarz no partial sum exceeds the largest sum of squares, so that is the bound to check.
    squares = [product.diagonal()] if len(blocks) == 1 else [np.vecdot(block, block) for block in blocks]
    if max(sums.max() for sums in squares) < 2.0**_EXACT_BITS:
        return product.astype(np.int64)
    half = blocks[0].shape[1] // 2
    return _block_product([b[:, :half] for b in blocks]) + _block_product([b[:, half:] for b in blocks])


def _joined(sums: np.ndarray, side: list[Limbs]) -> np.ndarray:
    """Add up the rows that belong to the limbs of one column."""
    if len(sums) == len(side):
        return sums
    shifts = np.array([LIMB_BITS * k for limbs in side for k in range(limbs.count)], object)
    starts = np.cumsum([0] + [limbs.count for limbs in side[:-1]])
    return np.add.reduceat(sums << shifts[:, None], starts)


def _long_cross(sides: list[list[Limbs]]) -> np.ndarray:
    total = fmpz_mat(len(sides[0]), len(sides[-1]))
    for rows in chunks(len(sides[0][0])):
        blocks = [fmpz_mat([limbs.integers(rows) for limbs in side]) for side in sides]
        total += blocks[0] * blocks[-1].transpose()
    return np.array([[int(entry) for entry in row] for row in total.tolist()], object)
