"""Tails and quantiles of the t, F, chi-squared and normal distributions, to any number of digits."""

import itertools
import operator
from fractions import Fraction
from functools import lru_cache

from flint import arb, arb_poly, ctx, fmpq

from exactreg.numbers import elementary
from exactreg.numbers.lazy import FlintNumber, Inexact
from exactreg.numbers.precision import working
from exactreg.numbers.real import Exact, Real, evaluate, require_exact, signed_root
from exactreg.numbers.rounding import binary_exponent

_SHORT_TAIL_BITS = 4_000
_NEWTON_STEPS = 200
_NEWTON_SLACK = 2.0**-12
_GUARD_BITS = 64
_RUN = 48  # The terms of a series that FLINT sums in one call.
_MANY_BITS = 1_000  # From here on, series are long and each product counts.


def f_tail(statistic: Exact, df1: int, df2: int) -> Exact:
    """P(F > statistic). Some of these are rational; short ones come back as fractions."""
    statistic, df1, df2 = require_exact(statistic), int(df1), int(df2)
    if isinstance(statistic, Fraction) and (
        not statistic
        or (df1 + df2) * (statistic.numerator + statistic.denominator).bit_length() < _SHORT_TAIL_BITS
    ):
        return evaluate(_f_tail, statistic, df1, df2)
    return Real(_f_tail, statistic, df1, df2)


def chi_squared_tail(statistic: Exact, df: int) -> Exact:
    return evaluate(_chi_squared_tail, require_exact(statistic), int(df))


def t_critical(alpha: Fraction, df: int | None) -> Exact:
    """The t with P(|T| > t) = alpha. Without `df`, T is standard normal."""
    if df == 2:
        return signed_root(2 * (1 - alpha) ** 2 / (1 - (1 - alpha) ** 2))
    if df == 1 and alpha == Fraction(1, 2):
        return Fraction(1)
    return Real(_t_critical, require_exact(alpha), None if df is None else int(df))


def _f_tail(statistic: FlintNumber, df1: int, df2: int) -> FlintNumber:
    if not isinstance(statistic, arb):
        return _rational_beta(df2 / (df2 + df1 * statistic), df2, df1)
    if not statistic.is_finite():
        return arb.nan()
    if statistic > 0:
        middle = statistic.mid()
        kernel = _f_kernel(statistic, df1, df2)
        return _f_tail_at(middle, kernel, df1, df2) + kernel / statistic * (statistic - middle)
    if statistic.is_zero():
        return arb(1)
    # The statistic may be zero, where the slope can be unbounded: the tail lies between its end values.
    return _f_tail(statistic.abs_upper(), df1, df2).union(arb(1))


def _f_kernel(statistic: arb, df1: int, df2: int) -> arb:
    """The density of F times the statistic."""
    odds = statistic * df1 / df2
    return odds.sqrt() ** df1 * (1 + odds).rsqrt() ** (df1 + df2) * _inverse_beta(df1, df2, ctx.prec)


@lru_cache(maxsize=16)
def _inverse_beta(df1: int, df2: int, bits: int) -> arb:
    """1 / B(df1/2, df2/2), which all the p-values of a fit share."""
    with working(bits):
        a, b = arb(df2) / 2, arb(df1) / 2
        return (a + b).gamma() / (a.gamma() * b.gamma())


def _f_tail_at(point: arb, kernel: arb, df1: int, df2: int) -> arb:
    """At an exact point, so that extra working precision makes up for any cancellation.

    `kernel` encloses `_f_kernel` there. The series are summed here because `arb.beta_lower` takes minutes
    on tails as plain as F(3, 898) > 220.
    """
    bits = ctx.prec
    cancelled = max(0, -binary_exponent(kernel)) if point > 1 and kernel.is_finite() else 0
    # The finite sum has (df1 + df2) / 2 terms. A series gains a few bits with each.
    is_finite_shorter = df1 + df2 + cancelled < bits
    if not is_finite_shorter:
        with working(bits + _GUARD_BITS):
            odds = point * df1 / df2
            if odds >= 1:
                return kernel * _beta_series(1 / (1 + odds), df2, df1, bits)
            if cancelled > bits and (far := _far_series(odds, df1, df2, bits)) is not None:
                return kernel * far
    with working(bits + cancelled + _GUARD_BITS):
        odds = point * df1 / df2
        if is_finite_shorter:
            return _finite_tail(odds, df1, df2)
        return 1 - _f_kernel(point, df1, df2) * _beta_series(odds / (1 + odds), df1, df2, bits + cancelled)


def _finite_tail(odds: arb, df1: int, df2: int) -> arb:
    """From its closed form at 1 or 2 degrees of freedom, by raising each in steps of 2."""
    x, y = 1 / (1 + odds), odds / (1 + odds)
    first, second = 2 - df1 % 2, 2 - df2 % 2
    kernel = (x if second == 2 else x.sqrt()) * (y if first == 2 else y.sqrt())
    if first == second == 1:
        tail, kernel = 2 * odds.rsqrt().atan() / arb.pi(), kernel / arb.pi()
    else:
        tail = x if first == second else x.sqrt() if first == 2 else 1 - y.sqrt()
        kernel = kernel * first * second / 4
    # From one step to the next, kernel / df is multiplied by x (first + df) / (df + 2).
    total, last = _partial_sum(x, first + second, second + 2, (df2 - second) // 2)
    tail, kernel = tail - 2 * kernel / second * total, kernel * last * df2 / second
    if df1 > first:
        tail += 2 * kernel / first * _partial_sum(y, df2 + first, first + 2, (df1 - first) // 2)[0]
    return tail


@lru_cache(maxsize=32)
def _run(top: int, bottom: int, count: int) -> tuple[arb_poly, int, int]:
    """The coefficients of `_partial_sum`, and the next one, as whole numbers; and their denominator."""
    tops = list(itertools.accumulate(range(top, top + 2 * count, 2), operator.mul, initial=1))
    falling = range(bottom + 2 * count - 2, bottom - 2, -2)
    bottoms = list(itertools.accumulate(falling, operator.mul, initial=1))[::-1]
    return arb_poly(list(map(operator.mul, tops[:-1], bottoms))), tops[-1], bottoms[0]


def _partial_sum(x: arb, top: int, bottom: int, count: int) -> tuple[arb, arb]:
    """The sum of so many terms, and the next. They start at 1, with ratios x (top + 2n) / (bottom + 2n)."""
    total, term = arb(0), arb(1)
    for start in range(0, count, _RUN):
        length = min(_RUN, count - start)
        polynomial, following, denominator = _run(top + 2 * start, bottom + 2 * start, length)
        term /= denominator
        total += term * polynomial(x)
        term *= x**length * following
    return total, term


def _beta_series(x: arb, twice_a: int, twice_b: int, bits: int) -> arb:
    """2F1(a + b, 1; a + 1; x) / a, for x up to about 1/2. All its terms are positive."""
    total, term = arb(0), arb(2) / twice_a
    small = arb(2) ** (-bits - 8)
    for n in itertools.count(0, 2 * _RUN):
        top, bottom = twice_a + twice_b + n, twice_a + 2 + n
        part, following = _partial_sum(x, top, bottom, _RUN)
        total, term = total + term * part, term * following
        ratio = x * (top + 2 * _RUN) / (bottom + 2 * _RUN)
        if term < total * small and ratio < 1:
            break
    # The ratios move steadily towards x, so a geometric series bounds what is left.
    return total + arb(0, (term / (1 - ratio.max(x))).abs_upper())


def _far_series(odds: arb, df1: int, df2: int, bits: int) -> arb | None:
    """The tail over the kernel, far out; None if the terms grow before they are small enough.

    With a = df2/2 and b = df1/2 it is (1 + 1/odds) times the integral of (1 - t)^(a-1) (1 + t/odds)^(b-1)
    over [0, 1]. Past b - 1 terms of the binomial series, Taylor's remainder is within the next term.
    """
    total, term, n = arb(0), 2 * (1 + 1 / odds) / df2, 0
    small = arb(2) ** (-bits - 8)
    while 2 * n < df1 or not abs(term) < total * small:
        ratio = (df1 - 2 - 2 * n) / (odds * (df2 + 2 + 2 * n))
        if not ratio > -1:
            return None
        total, term, n = total + term, term * ratio, n + 1
    return total + arb(0, term.abs_upper())


def _rational_beta(x: fmpq, twice_a: int, twice_b: int) -> fmpq:
    """The regularised incomplete beta function, in the cases where it is rational."""
    if x == 1 or (twice_a == twice_b and 2 * x == 1):
        return x
    if twice_b % 2 == 0:
        term, total = elementary.power(x, fmpq(twice_a, 2)), fmpq(0)
        for j in range(twice_b // 2):
            total += term
            term *= (1 - x) * fmpq(twice_a + 2 * j, 2 * j + 2)
        return total
    if twice_a % 2 == 0:
        return 1 - _rational_beta(1 - x, twice_b, twice_a)
    if twice_a == twice_b == 1 and 4 * x in (1, 3):
        return fmpq(1 if 4 * x == 1 else 2, 3)
    raise Inexact


def _chi_squared_tail(statistic: FlintNumber, df: int) -> FlintNumber:
    if not isinstance(statistic, arb):
        return elementary.only_at(statistic, 0, 1)
    if df == 1 and statistic > 0:
        return (statistic / 2).sqrt().erfc()  # The incomplete gamma function can lose 30 bits of a ball.
    if statistic > 0 or not statistic.is_finite():
        return (statistic / 2).gamma_upper(arb(df) / 2, regularized=1)
    return (statistic.abs_upper() / 2).gamma_upper(arb(df) / 2, regularized=1).union(arb(1))


def _t_critical(alpha: FlintNumber, df: int | None) -> arb:
    if not isinstance(alpha, arb):
        raise Inexact
    if df is None:
        return alpha.erfcinv() * arb(2).sqrt()
    margin = arb(2) ** (16 - ctx.prec) / (1 - alpha)
    t = _near_t_critical(alpha, df, ctx.prec)
    with working(ctx.prec + _GUARD_BITS):
        low, high = (t * (1 - margin)).mid(), (t * (1 + margin)).mid()
        if low > 0 and _f_tail(low * low, 1, df) > alpha > _f_tail(high * high, 1, df):
            return low.union(high)
    return arb.nan()


def _near_t_critical(alpha: arb, df: int, bits: int) -> arb:
    """Newton's method on log(tail) against log(t), which is concave, so that any start converges."""
    with working(bits + _GUARD_BITS):
        margin = arb(2) ** (16 - bits) / (1 - alpha)
        # Each step doubles the digits, so the early ones need few.
        t = _near_t_critical(alpha, df, bits // 2) if bits > _MANY_BITS else (-2 * alpha.log()).sqrt().mid()
        for _ in range(_NEWTON_STEPS):
            square = (t * t).mid()
            kernel = _f_kernel(square, 1, df)
            tail = _f_tail_at(square, kernel, 1, df)
            step = ((tail / alpha).log() * tail / (2 * kernel)).mid()
            t = (t * step.exp()).mid()
            # The error that is left is about the square of the step.
            if not step * step > margin * _NEWTON_SLACK:
                break
    return t
