"""The quick way through a column that holds only decimals such as -12.5: eight digits to a machine word."""

from functools import cache

import numpy as np

from exactreg.data.text.cells import Cells

_MOST_WORDS = 3
_WORD = np.dtype("<u8")
# Place p holds a mark that has p - 1 decimals after it. Nothing stands before place 0, or those from 19 on.
_DIVISORS = np.array([10**place if 0 < place < 19 else 2**63 - 1 for place in range(8 * _MOST_WORDS + 1)])
_NINES = np.array([9 * 10 ** (place - 1) if 0 < place < 19 else 0 for place in range(8 * _MOST_WORDS + 1)])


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
    if (
        np.count_nonzero(is_mark) != np.count_nonzero(has_mark)
        or ((widths == has_mark) & (lengths > 0)).any()
    ):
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
    """From words whose bytes are 0 or 1. One multiplication adds the places up in the top byte."""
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
