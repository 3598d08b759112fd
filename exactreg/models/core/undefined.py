"""Arithmetic in which a result can be undefined (None) or infinite."""

import math
from contextlib import suppress
from functools import singledispatch
from typing import overload

from exactreg.arithmetic.dependencies import AGREED_DIGITS
from exactreg.arithmetic.protocol import Arithmetic, Number
from exactreg.numbers import Exact, Real, is_zero
from exactreg.numbers.lazy import Inexact
from exactreg.numbers.precision import ladder


def is_infinite(value: Number | None) -> bool:
    return isinstance(value, float) and math.isinf(value)


@singledispatch
def signed_infinity(value: Number) -> Number:
    return math.inf if value > 0 else -math.inf


def ratio(numerator: Number | None, denominator: Number | None) -> Number | None:
    """0/0 is undefined, and anything else over 0 is infinite."""
    if numerator is None or denominator is None:
        return None
    if is_zero(denominator):
        return None if is_zero(numerator) else signed_infinity(numerator)
    return numerator / denominator


def mean_square(total: Number | None, df: Number) -> Number | None:
    """A sum of squares over its degrees of freedom; undefined if there are none."""
    return None if total is None or is_zero(df) else total / df


@overload
def root(arithmetic: Arithmetic, value: Number) -> Number: ...


@overload
def root(arithmetic: Arithmetic, value: Number | None) -> Number | None: ...


def root(arithmetic: Arithmetic, value: Number | None) -> Number | None:
    return value if value is None or is_infinite(value) else arithmetic.sqrt(value)


def tail(arithmetic: Arithmetic, statistic: Number | None, df1: int, df2: int | None) -> Number | None:
    """The upper tail of F."""
    if statistic is None:
        return None
    return arithmetic.number(0) if is_infinite(statistic) else arithmetic.f_tail(statistic, df1, df2)


def vanishes(share: Exact) -> bool:
    """Whether a number of ordinary size is zero. Irrational ones are checked as closely as a rank is."""
    if not isinstance(share, Real):
        return not share
    for bits in ladder(0):
        ball = share.ball(bits)
        if not ball.contains(0):
            return False
        if ball.rad() < 10.0**-AGREED_DIGITS:
            with suppress(Inexact):
                return share.rational() == 0
            return True
    return is_zero(share)
