"""The ladder of working precisions, and safe use of FLINT's one global setting."""

import threading
from collections.abc import Iterator

import flint

from exactreg.errors import whole_number

FIRST_RUNG = 96
MAX_DIGITS = 100_000
MAX_WRITTEN_BITS = 10_000_000  # Of a whole number that a short request, such as a power, may ask for.
_SPARE_BITS = 6_000
_lock = threading.RLock()


class working:
    """Run ball arithmetic at this precision. FLINT shares it between threads, hence the lock."""

    # A class, since every printed number passes through here and a generator is slower.
    __slots__ = ("_before", "_bits")

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __enter__(self) -> None:
        _lock.acquire()
        try:
            self._before, flint.ctx.prec = flint.ctx.prec, self._bits
        except BaseException:
            _lock.release()
            raise

    def __exit__(self, *error: object) -> None:
        try:
            flint.ctx.prec = self._before
        finally:
            _lock.release()


def ladder(wanted: int) -> Iterator[int]:
    """Doubling precisions up to the cap. All callers use the same rungs, so they share cached balls."""
    bits = FIRST_RUNG
    while bits < wanted + 16:
        bits *= 2
    cap = 2 * bits + _SPARE_BITS
    while bits <= cap:
        yield bits
        bits *= 2


def bits_for(digits: object) -> int:
    """The bits that carry this many decimal digits."""
    return whole_number("digits", digits, 1, MAX_DIGITS) * 10 // 3 + 1
