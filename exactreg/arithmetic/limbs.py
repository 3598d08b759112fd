"""Exact sums of products, at the speed of floating-point matrix multiplication.

Each column is cut into limbs of 21 bits. BLAS then multiplies blocks of limbs without error, since every
partial sum is a whole number below 2**53, and the blocks are added up as integers.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpz_mat

from exactreg.arithmetic.columns import Power, Scaled, chunks
from exactreg.arithmetic.integers import binary_range, widened
from exactreg.arithmetic.shifted import Shifted
from exactreg.numbers.elementary import whole_power

LIMB_BITS = 21
MAX_LIMBS = 40  # Past this FLINT's multiplication of long integers is the quicker.
_RADIX = 2.0**LIMB_BITS
_EXACT_BITS = 53
_BUFFER_ENTRIES = 1 << 19
_BLOCKS_PER_WORD = 1 << (63 - _EXACT_BITS)
_SAFE_EXPONENT = 900
_USUAL_LIMBS = 3  # These hold every double that is above a thousandth of its column's largest.


class Limbs:
    """A column as `scale * sum(limb[k] * 2**(21 * k))`, where no limb exceeds 2**bits in magnitude."""

    def __init__(self, column: Scaled) -> None:
        self.column, self.scale, self.bits = column, column.scale, LIMB_BITS
        if column.holds_doubles:
            low, high = binary_range(column.values)
            if max(-low, high, high - low) < _SAFE_EXPONENT:
                self.count = max(1, -((low - high) // LIMB_BITS))
                self._top = high - LIMB_BITS
                self.scale *= Fraction(2) ** (high - LIMB_BITS * self.count)
                return
            self.column = column = column.whole()
            self.scale = column.scale
        if isinstance(column, Power):
            self._base = Limbs(column.base)
            self.count = _Digits.needed(column.bits)
        elif isinstance(column, Shifted):
            self._base, self._powers = Limbs(column.mantissas), Limbs(Scaled(column.powers))
            self.count = _Digits.needed(column.bits)
        elif column.bits <= LIMB_BITS + 1:
            # One limb of 22 bits with shorter blocks is cheaper than two limbs.
            self.count, self.bits = 1, column.bits
        else:
            self.count = -(-column.bits // LIMB_BITS)

    def __len__(self) -> int:
        return len(self.column)

    @property
    def rare(self) -> int:
        """How many of the lowest limbs are zero for all but small values."""
        return max(0, self.count - _USUAL_LIMBS) if self.column.holds_doubles else 0

    def integers(self, rows: slice) -> list[int]:
        """The sums of the limbs."""
        if self.column.holds_doubles:
            return _joined(self.cut(rows), [self])[0].tolist()
        return self.column.take(rows).values.astype(object).tolist()

    def cut(self, rows: slice) -> np.ndarray:
        """The limbs of some rows, as integers."""
        limbs = np.empty(
            (self.count, rows.stop - rows.start), float if self.column.holds_doubles else np.int64
        )
        self.fill(list(limbs), rows)
        return limbs.astype(np.int64, copy=False)

    @cached_property
    def _power_limbs(self) -> np.ndarray:
        return self._powers.cut(slice(0, len(self._powers)))

    def fill(self, out: Sequence[np.ndarray], rows: slice) -> None:
        if isinstance(self.column, Power):
            base = _Digits(self._base.cut(rows), self.column.base.bits, self.count)
            whole_power(base, self.column.exponent).copy_to(out)
            return
        if isinstance(self.column, Shifted):
            base = _Digits(self._base.cut(rows), self._base.column.bits, self.count)
            powers = self._power_limbs.take(self.column.shifts[rows], axis=1)
            (_Digits(powers, self._powers.column.bits, self.count) * base).copy_to(out)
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


def _words(values: np.ndarray, count: int) -> list[np.ndarray]:
    """Long integers as int64 words of three limbs each. Only the last word has a sign."""
    words = []
    for _ in range((count - 1) // 3):
        words.append((values & ((1 << 3 * LIMB_BITS) - 1)).astype(np.int64))
        values = values >> 3 * LIMB_BITS
    return [*words, values.astype(np.int64)]


class _Digits:
    """Whole numbers of at most `bits` bits as rows of limbs, whose products need no Python integers.

    The limbs of a product lie either side of zero, so those beyond its length vanish even if it is negative.
    `most` of them hold every product that is formed.
    """

    def __init__(self, digits: np.ndarray, bits: int, most: int) -> None:
        self.digits, self.bits, self.most = digits, bits, most

    @staticmethod
    def needed(bits: int) -> int:
        return -(-(bits + 2) // LIMB_BITS)

    def copy_to(self, out: Sequence[np.ndarray]) -> None:
        for limb, digit in zip(out, self.digits, strict=True):
            limb[:] = digit

    def __mul__(self, other: "_Digits") -> "_Digits":
        bits = self.bits + other.bits
        product = np.zeros((min(self.needed(bits), self.most), self.digits.shape[1]), np.int64)
        for k, digit in enumerate(other.digits[: len(product)]):
            part = self.digits[: len(product) - k]
            product[k : k + len(part)] += part * digit
        carry: np.ndarray | int = 0
        for digit in product:
            digit += carry
            carry = (digit + (1 << LIMB_BITS - 1)) >> LIMB_BITS
            digit -= carry << LIMB_BITS
        return _Digits(product, bits, self.most)


def limb_cross(sides: list[list[Limbs]]) -> np.ndarray:
    """The sums of products between two sides, or of one with itself, without their scales."""
    if max(limbs.count for side in sides for limbs in side) > MAX_LIMBS:
        return _long_cross(sides)
    return _joined(_joined(_sums_of_limbs(sides), sides[0]).T, sides[-1]).T


class _Buffer:
    """The limbs of one side for some rows, with the rare limbs last. Limb i is in line `places[i]`."""

    def __init__(self, side: list[Limbs], width: int) -> None:
        is_rare = [k < limbs.rare for limbs in side for k in range(limbs.count)]
        self.side, self.usual = side, is_rare.count(False)
        self.places = np.argsort(is_rare, kind="stable").argsort()
        # Lines a power of two apart would compete for the same places in the cache.
        self.lines = np.empty((len(is_rare), width + 8))

    def filled(self, rows: slice) -> np.ndarray:
        lines, places = self.lines[:, : rows.stop - rows.start], iter(self.places.tolist())
        for limbs in self.side:
            limbs.fill([lines[next(places)] for _ in range(limbs.count)], rows)
        return lines


def _sums_of_limbs(sides: list[list[Limbs]]) -> np.ndarray:
    length = len(sides[0][0])
    heights = [sum(limbs.count for limbs in side) for side in sides]
    bits = max(limbs.bits for side in sides for limbs in side)
    block = 1 << (_EXACT_BITS - 2 * bits)
    width = max(2048, 1 << (_BUFFER_ENTRIES // sum(heights)).bit_length() - 1)
    buffers = [_Buffer(side, min(width, length)) for side in sides]
    usual = [buffer.usual for buffer in buffers]
    running, pending = np.zeros((heights[0], heights[-1]), np.int64), 0
    full_words = []
    for rows in chunks(length, width):
        filled = [buffer.filled(rows) for buffer in buffers]
        for part in chunks(rows.stop - rows.start, block):
            running += _product_sparing_rare([lines[:, part] for lines in filled], usual)
            pending += 1
            if pending == _BLOCKS_PER_WORD - 1:
                full_words.append(running.astype(object))
                running[:], pending = 0, 0
    return sum(full_words, running)[buffers[0].places][:, buffers[-1].places]


def _product_sparing_rare(blocks: list[np.ndarray], usual: list[int]) -> np.ndarray:
    """Products with a rare limb are summed over only the few rows of data in which one is not zero."""
    needs = [(block[count:] != 0).any(axis=0) for block, count in zip(blocks, usual) if count < len(block)]
    if not needs or 3 * len(few := np.flatnonzero(needs[0] | needs[-1])) > len(needs[0]):
        return _block_product(blocks)
    product = _block_product([block[:, few] for block in blocks])
    product[: usual[0], : usual[-1]] = _block_product([block[:count] for block, count in zip(blocks, usual)])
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
