"""Columns that are an irrational constant times a scaled column, as those of scale(x) and poly(x, 2) are.

Their sums are a fraction times the constants. So a sum that is zero is exactly zero, which balls added over
the rows could never show, and the intercept of a standardised model is 0 and not undecided.
"""

import operator
from collections.abc import Sequence
from fractions import Fraction

from flint import arb_mat

from exactreg.arithmetic.columns import Column, Derived, Scaled, Selection
from exactreg.arithmetic.forms import AsBalls
from exactreg.arithmetic.sparse import scaled_cross
from exactreg.numbers.real import Exact, Real


def _as_multiple(column: Column) -> tuple[Scaled, Exact] | None:
    if isinstance(column, Scaled):
        return column, Fraction(1)
    if isinstance(column, Selection):
        found = None if column.plain else _as_multiple(column.source)
        return found and (found[0].take(column.rows), found[1])
    if not isinstance(column, Derived) or column.plain:
        return None
    if column.op is operator.truediv and isinstance(column.args[1], Real):
        found = _as_multiple(column.args[0])
        return found and (found[0], found[1] / column.args[1])
    if column.op is not operator.mul:
        return None
    left, right = sorted(column.args, key=lambda arg: not isinstance(arg, Column))
    if not (found := _as_multiple(left)):
        return None
    if not isinstance(right, Column):
        return found[0], found[1] * right
    other = _as_multiple(right)
    return other and (found[0].times(other[0]), found[1] * other[1])


def sums_of_multiples(sides: Sequence[Sequence[Column]], bits: int) -> arb_mat | None:
    """The cross-products, if every column is such a multiple. To be used inside `working(bits)`."""
    found = [[each for each in map(_as_multiple, side) if each] for side in sides]
    if list(map(len, found)) != list(map(len, sides)):
        return None
    sums = scaled_cross(*([column for column, _ in side] for side in found)).ball(bits).tolist()
    factors = [[AsBalls(bits).constant(factor) for _, factor in side] for side in found]
    return arb_mat([[a * b * each for b, each in zip(factors[-1], row)] for a, row in zip(factors[0], sums)])
