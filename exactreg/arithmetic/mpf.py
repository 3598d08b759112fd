"""mpmath numbers that carry their own precision, so that mpmath's global setting is never touched."""

import copyreg
from functools import cache
from typing import Any

import mpmath
from mpmath.libmp import from_rational, round_nearest

from exactreg.numbers.rational import known_rational


@cache
def _context(digits: int) -> Any:
    context = mpmath.mp.clone()
    context.dps = digits
    # A clone's own numbers are no instances of mpmath.mpf, and do not pickle.
    kind: Any = type("mpf", (mpmath.mpf,), {"context": context})
    kind._ctxdata = [kind, *context.mpf._ctxdata[1:]]
    context.mpf = kind
    copyreg.pickle(kind, lambda number: (rounded, (mpmath.mp.make_mpf(number._mpf_), digits)))
    return context


def rounded(value: Any, digits: int) -> Any:
    """The nearest number with this many digits. Arithmetic on it keeps that precision."""
    context = _context(digits)
    if (rational := known_rational(value)) is not None:
        return context.make_mpf(from_rational(*rational.as_integer_ratio(), context.prec, round_nearest))
    return context.mpf(value)
