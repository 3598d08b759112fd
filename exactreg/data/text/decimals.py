"""The decimals such as -12.5, 12,5 or 1.25e+01 among any cells, parsed from bytes a block at a time."""

from typing import NamedTuple

import numpy as np

from exactreg.data.scaling import INT64_DIGITS
from exactreg.data.text.cells import WIDEST_WINDOW, Cells
from exactreg.numbers.text import MAX_EXPONENT

_BLOCK_CELLS = 1 << 15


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
