"""The ladder of working precisions, and safe use of FLINT's one global setting."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import flint

from exactreg.errors import whole_number

FIRST_RUNG = 96
MAX_DIGITS = 100_000
MAX_WRITTEN_BITS = 10_000_000  # Of a whole number that a short request, such as a power, may ask for.
_SPARE_BITS = 6_000
_lock = threading.RLock()


@contextmanager
def working(bits: int) -> Iterator[None]:
    """Run ball arithmetic at this precision. FLINT shares it between threads, hence the lock."""
    with _lock:
        before = flint.ctx.prec
        flint.ctx.prec = bits
        try:
            yield
        finally:
            flint.ctx.prec = before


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
