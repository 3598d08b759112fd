"""Proofs that a coefficient is exactly zero, or that the fitted means are rational. Balls cannot show either.

Both find another zero of the score. Where the log-likelihood is concave, that is the maximum.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
from flint import fmpq, fmpq_mat

from exactreg.arithmetic.columns import Column, Derived, Scaled, Selection, constant
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.denominators import from_fractions
from exactreg.arithmetic.forms import AsBalls
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.errors import ExactregError
from exactreg.models.estimators.glm.existence import maximum_of
from exactreg.models.estimators.glm.links import Rational as RationalLink
from exactreg.models.estimators.glm.newton import TIGHT_BITS
from exactreg.models.estimators.glm.optimum import Optimum
from exactreg.models.estimators.glm.sample import Sample, rationals
from exactreg.numbers import Exact, elementary, real
from exactreg.numbers.lazy import Inexact
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.rational import to_ball, to_fmpq, to_fraction

_LONGEST_DENOMINATOR = 2**64
_LONGEST_FACTORED_BITS = 140
_FIRST_ROWS = 8


def closed_form(optimum: Optimum, maximum: Matrix) -> tuple[list[Exact], Column] | None:
    """The coefficients and the means, if the means are short fractions, as in a saturated model."""
    sample, link = optimum.sample, optimum.sample.likelihood.link
    if not (issubclass(link, RationalLink) and all(column.plain for column in sample.columns)):
        return None
    means = optimum.rows.link.mean
    # A long sample's first balls show shorter denominators. Tighter ones are worth their time for a zero.
    is_worth_more = not sample.is_long or _possible_zeros(maximum)
    for bits in [FIRST_RUNG] * sample.is_long + [TIGHT_BITS] * bool(is_worth_more):
        with suppress(Inexact, ZeroDivisionError):
            _short_fractions(means.take(slice(_FIRST_ROWS)), bits)
            shifts = _exponentials(sample.offset) if link.is_logarithm else sample.offset
            firsts, codes = _patterns([*sample.columns, shifts])
            guesses = from_fractions(_short_fractions(means.take(firsts), bits))
            _require_maximum(sample, guesses.take(codes), len(firsts))
            ratios, shifted = link.ratio(rationals(guesses)), rationals(shifts.take(firsts))
            if link.is_logarithm:
                return _from_logarithms(sample, ratios / shifted, firsts), guesses.take(codes)
            solved = _solved(sample, fmpq_mat(len(firsts), 1, (ratios - shifted).tolist()), firsts)
            return [value for (value,) in solved], guesses.take(codes)
    return None


def _require_maximum(sample: Sample, means: Column, patterns: int) -> None:
    """Raises `Inexact` unless these means solve the score equations.

    Without concavity, that gives the maximum if they fit every row, or if each pattern has a mean of its own.
    """
    rows = sample.likelihood.at(sample.response, sample.offset, means)  # The link reads only the means.
    if not sample.likelihood.is_concave and patterns > len(sample.columns) and rows.residual.signs().any():
        raise Inexact
    if any(cross(sample.columns, [sample.weighted(rows.score)]).rational().entries()):
        raise Inexact


def _from_logarithms(sample: Sample, ratios: np.ndarray, firsts: np.ndarray) -> list[Exact]:
    """The coefficients whose linear predictors are the logarithms of these fractions.

    The logarithms of primes are independent over the rationals, so each prime's exponents are linear in X.
    """
    powers = list(map(cache(_prime_powers), ratios))
    primes = sorted({prime for each in powers for prime in each})
    exponents = fmpq_mat(len(powers), len(primes), [each.get(p, 0) for each in powers for p in primes])
    logs = [real.evaluate(elementary.log, Fraction(prime)) for prime in primes]
    return [sum(map(operator.mul, logs, row), Fraction(0)) for row in _solved(sample, exponents, firsts)]


def _solved(sample: Sample, targets: fmpq_mat, firsts: np.ndarray) -> list[list[Exact]]:
    """The B with XB = targets at these rows. Raises `Inexact` if there is none."""
    transposed = fmpq_mat([rationals(column.take(firsts)).tolist() for column in sample.columns])
    X = transposed.transpose()
    solved = (transposed * X).solve(transposed * targets)
    if X * solved != targets:
        raise Inexact
    return Rational(solved).tolist()


def _patterns(columns: Sequence[Column]) -> tuple[np.ndarray, np.ndarray]:
    """The first row with each combination of values, and for every row the number of its combination."""
    codes = np.zeros(len(columns[0]), int)
    for column in columns:
        values = column.values if isinstance(column, Scaled) else rationals(column)
        distinct, places = np.unique(values, return_inverse=True)
        _, firsts, codes = np.unique(codes * len(distinct) + places, return_index=True, return_inverse=True)
    return firsts, codes


def _possible_zeros(maximum: Matrix) -> list[int]:
    return [j for j, ball in enumerate(maximum.ball(FIRST_RUNG).entries()) if ball.contains(0)]


def with_zeros(sample: Sample, maximum: Matrix) -> list[Exact]:
    """The coefficients, with an exact 0 for those that a balance in the data makes zero."""
    zeros = _possible_zeros(maximum) if sample.likelihood.is_concave else []
    try:
        proved = (
            zeros if zeros and _are_balanced(sample, zeros) and _has_maximum_without(sample, zeros) else []
        )
    except (Inexact, ExactregError):
        proved = []
    return [Fraction(0) if j in proved else maximum.entry(j, 0) for j in range(maximum.shape[0])]


def _has_maximum_without(sample: Sample, zeros: Sequence[int]) -> bool:
    """With no edge to run into, a concave likelihood that has one maximum has one on every subspace."""
    if not sample.likelihood.is_bounded:
        return True
    kept = [j for j in range(len(sample.columns)) if j not in zeros]
    names, columns = tuple(sample.names[j] for j in kept), tuple(sample.columns[j] for j in kept)
    sums = sample.sums and sample.sums.take(kept, kept)
    return bool(kept and maximum_of(replace(sample, names=names, columns=columns, sums=sums), str))


def _are_balanced(sample: Sample, zeros: Sequence[int]) -> bool:
    """Whether the score equations of these columns follow from those of the others, in the fit without them.

    Rows that agree in the other columns and the offset share a mean and a slope of the natural parameter. So
    each score is linear in the groups' unknown slopes, and slopes times means. A canonical link has
    one slope.
    """
    link, columns, is_canonical = sample.likelihood.link, sample.columns, sample.likelihood.is_canonical
    others = [column for j, column in enumerate(columns) if j not in zeros]
    usable = [column for column in others if column.plain]
    X = np.column_stack([rationals(column) for column in [*usable, *(columns[j] for j in zeros)]])
    keys = np.column_stack([part for column in [*others, sample.offset] for part in _inputs(column)])
    is_linear = len(usable) == len(others) and sample.offset.plain  # Whether eta is linear in the keys.
    sums: dict[object, np.ndarray] = defaultdict(lambda: np.full(X.shape[1], fmpq(0), object))
    for x, key, y, weight in zip(X, keys, rationals(sample.response), rationals(sample.weights)):
        leading = next(filter(None, key), 0) if is_linear else 1
        if leading < 0 and link.is_symmetric:
            x, key, y = -x, -key, 1 - y
        if not leading and link.centre is not None:
            y = y - to_fmpq(link.centre)
        else:
            sums["mean", *key] += x * weight
        sums["slope", *(() if is_canonical else key)] += x * (weight * y)
    scores = np.array(list(sums.values()), object)
    return fmpq_mat(scores.tolist()).rank() == fmpq_mat(scores[:, : len(usable)].tolist()).rank()


def _inputs(column: Column) -> list[np.ndarray]:
    """Rational columns of which this one is a function."""
    if not column.plain and isinstance(column, Selection):
        return [part[column.rows] for part in _inputs(column.source)]
    if not column.plain and isinstance(column, Derived):
        return [part for each in column.args if isinstance(each, Column) for part in _inputs(each)]
    return [rationals(column)]


def _exponentials(offset: Column) -> Column:
    if isinstance(offset, Derived) and offset.op is elementary.log:
        return offset.args[0]
    is_zero = offset.plain and not offset.signs().any()
    return constant(1, len(offset)) if is_zero else Derived(elementary.exp, offset)


def _short_fractions(means: Column, bits: int) -> list[Fraction]:
    """Raises `Inexact` unless the ball of each mean holds one, too short to be there by chance."""
    found = []
    with working(TIGHT_BITS), np.errstate(all="ignore"):
        for ball in AsBalls(bits).at(slice(None)).of(means):
            if not ball > 1 / _LONGEST_DENOMINATOR or not ball.is_finite():
                raise Inexact
            longest = math.ceil(max(64 * float(ball.rad()), _LONGEST_DENOMINATOR**-2) ** -0.5) or 1
            found.append(to_fraction(ball.mid().fmpq()).limit_denominator(longest))
            if not ball.overlaps(to_ball(found[-1])):
                raise Inexact
    return found


def _prime_powers(value: fmpq) -> dict[int, int]:
    if value <= 0 or value.height_bits() > _LONGEST_FACTORED_BITS:
        raise Inexact
    parts = ((value.p, 1), (value.q, -1))
    return {int(prime): sign * int(power) for part, sign in parts for prime, power in part.factor()}
