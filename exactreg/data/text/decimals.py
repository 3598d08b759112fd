"""Decimals parsed from bytes by numpy.

`parse_decimals` finds those such as -12.5, 12,5 or 1.25e+01 among any cells, a block at a time.
`plain_decimals` is quicker, at eight digits to a machine word, for a column that holds only ones like -12.5.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from exactreg.data.scaling import INT64_DIGITS
from exactreg.data.text.cells import WIDEST_WINDOW, Cells
from exactreg.numbers.text import MAX_EXPONENT

_BLOCK_CELLS = 1 << 15
_MOST_WORDS = 3
_WORD = np.dtype("<u8")
# Place p holds a mark that has p - 1 decimals after it. Nothing stands before place 0, or those from 19 on.
_DIVISORS = np.array([10**place if 0 < place < 19 else 2**63 - 1 for place in range(8 * _MOST_WORDS + 1)])
_NINES = np.array([9 * 10 ** (place - 1) if 0 < place < 19 else 0 for place in range(8 * _MOST_WORDS + 1)])


class Decimals(NamedTuple):
    """For each cell, mantissa * 10**exponent. The mantissa and the mark are 0 where a cell is not valid."""

    valid: np.ndarray
    mantissas: np.ndarray
    exponents: np.ndarray
    marks: np.ndarray  # the byte that stands as decimal mark, or 0
    doubtful: np.ndarray  # the mark might separate thousands, as in 1,234


def parse_decimals(cells: Cells) -> Decimals:
    starts = range(0, max(len(cells), 1), _BLOCK_CELLS)
    blocks = [_parse_block(cells.take(slice(start, start + _BLOCK_CELLS))) for start in starts]
    return Decimals(*map(np.concatenate, zip(*blocks)))


def _characters(cells: Cells) -> np.ndarray:
    return cells.last_bytes(min(int(cells.lengths.max(initial=1)), WIDEST_WINDOW))


def _count(flags: np.ndarray) -> np.ndarray:
    return flags.sum(axis=0, dtype=np.uint8)


def _distance_from_end(flags: np.ndarray) -> np.ndarray:
    """How many characters follow the flagged one in each cell; 0 if none is flagged."""
    return (flags * np.arange(len(flags), dtype=np.uint8)[::-1, None]).max(axis=0)


def _parse_block(cells: Cells) -> Decimals:
    characters = _characters(cells)
    after_e = _distance_from_end(characters | 0x20 == ord("e"))
    if not after_e.any():
        return _parse_fixed_point(cells, characters)
    scientific = (after_e > 0) & (after_e <= 5)
    after_e *= scientific
    heads = Cells(cells.buffer, cells.starts, cells.ends - after_e - scientific)
    tails = Cells(cells.buffer, cells.ends - after_e, cells.ends)
    head, tail = (_parse_fixed_point(part, _characters(part)) for part in (heads, tails))
    valid = head.valid & (
        ~scientific | tail.valid & (tail.marks == 0) & (abs(tail.mantissas) <= MAX_EXPONENT)
    )
    exponents = head.exponents + tail.mantissas
    return Decimals(valid, head.mantissas * valid, exponents, head.marks * valid, head.doubtful & ~scientific)


def _parse_fixed_point(cells: Cells, characters: np.ndarray) -> Decimals:
    digits = characters - np.uint8(ord("0"))
    is_digit = digits < 10
    is_mark = (characters == ord(".")) | (characters == ord(","))
    first = cells.buffer[cells.starts]
    negative = first == ord("-")
    signed = negative | (first == ord("+"))
    digit_count, mark_count = _count(is_digit), _count(is_mark)
    valid = (digit_count > 0) & (mark_count <= 1) & (digit_count + mark_count + signed == cells.lengths)

    mantissas = _horner(digits * (is_digit & valid), np.uint8(10) - is_mark * np.uint8(9))
    decimals = _distance_from_end(is_mark)
    marks = (characters * is_mark).max(axis=0) * valid
    doubtful = (decimals == 3) & (digit_count <= 6) & (mantissas >= 1000)
    mantissas *= 1 - 2 * negative.view(np.int8)
    return Decimals(valid, mantissas, -decimals.astype(np.int64), marks, doubtful)


def _horner(digits: np.ndarray, bases: np.ndarray) -> np.ndarray:
    """The integers with these digits. A base of 1 steps over the decimal mark."""
    if len(digits) > INT64_DIGITS:
        high, low = slice(-INT64_DIGITS), slice(-INT64_DIGITS, None)
        leading, shift = _horner(digits[high], bases[high]), bases[low].prod(axis=0, dtype=np.int64)
        if (leading * shift.astype(float)).max(initial=0) > 8e18:
            leading = leading.astype(object)
        return leading * shift + _horner(digits[low], bases[low])
    total: np.ndarray = np.zeros(digits.shape[1], np.int32 if len(digits) <= 9 else np.int64)
    for digit, base in zip(digits, bases):
        total *= base
        total += digit
    return total.astype(np.int64, copy=False)


def plain_decimals(cells: Cells, mark: str) -> tuple[np.ndarray, np.ndarray] | None:
    """Mantissas, and the place of each mark from the end: 1 in "5.", 2 in "0.5" and 0 in "5".

    None unless every cell is empty, or digits with at most a minus sign and this mark.
    """
    lengths = cells.lengths
    negative = (cells.buffer.take(cells.starts) == ord("-")) & (lengths > 0)
    widths = lengths - negative
    words = -(-int(widths.max(initial=0)) // 8)
    if not 0 < words <= _MOST_WORDS:
        return None
    size = 8 * words
    windows = np.ndarray(len(cells.buffer) - size + 1, f"V{size}", cells.buffer.data, strides=(1,))
    digits = windows[cells.ends - size].view(np.uint8)
    digits ^= ord("0")
    digits &= _masks(words).take(widths).view(np.uint8)
    is_mark = digits == ord(mark) ^ ord("0")
    digits *= ~is_mark
    if digits.max() > 9:
        return None

    places = _places(is_mark.view(_WORD).reshape(-1, words))
    has_mark = places > 0
    lacks_digits = ((widths == has_mark) & (lengths > 0)).any()
    if lacks_digits or np.count_nonzero(is_mark) != np.count_nonzero(has_mark):
        return None
    groups = _eight_digit_groups(digits).reshape(-1, words)
    if words == _MOST_WORDS and groups[:, 0].max() >= 900:  # Past int64.
        return None
    mantissas = groups[:, 0]
    for group in groups.T[1:]:
        mantissas = mantissas * 10**8 + group
    # The mark was read as a zero, so the digits before it are worth ten times too much.
    place = places[0] if (places == places[0]).all() else places
    mantissas -= mantissas // _DIVISORS.take(place) * _NINES.take(place)
    mantissas *= 1 - 2 * negative.view(np.int8)
    return mantissas, places


@cache
def _masks(words: int) -> np.ndarray:
    """Entry n keeps the last n bytes of a window."""
    size = 8 * words
    return np.frombuffer(b"".join((b"\xff" * n).rjust(size, b"\0") for n in range(size + 1)), f"V{size}")


def _places(flags: np.ndarray) -> np.ndarray:
    """The place of the flagged byte in each row of words. A multiplication sums places in the top byte."""
    total = np.zeros(len(flags), np.uint64)
    for later, word in enumerate(flags.T[::-1]):
        total += word * np.uint64(int.from_bytes(bytes(range(8 * later + 1, 8 * later + 9)), "little"))
    total >>= np.uint64(56)
    return total.view(np.int64)


def _eight_digit_groups(digits: np.ndarray) -> np.ndarray:
    """In place: neighbouring digits join into pairs, then fours, then eights."""
    for size in (1, 2, 4):
        lanes = digits.view(f"<u{2 * size}")
        lanes *= (10**size << 8 * size) + 1
        lanes >>= 8 * size
    return digits.view("<i8")
