"""numpy's arithmetic and comparisons on exact entries. Where one has no finite value, numpy's own stands."""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from exactreg.arithmetic.columns import Column, Derived, Scaled, constant, square_root
from exactreg.arithmetic.protocol import Number
from exactreg.models.core.entries import Entries
from exactreg.models.core.undefined import vanishes
from exactreg.numbers import Exact, elementary, real, to_float

Operand = Entries | Exact
COMPARISONS = (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal)
_HIGHEST_POWER = 1_000


def signs(column: Column) -> np.ndarray:
    """An irrational entry counts as zero where a rank would take it for zero."""
    if column.plain:
        return column.signs()
    is_zero = np.zeros(len(column), bool)
    is_zero[[row for row in column.possible_zeros().tolist() if vanishes(column.item(row))]] = True
    return np.where(is_zero, 0, (column + Scaled(is_zero)).signs()) if is_zero.any() else column.signs()


def _log(x: Column) -> Column:
    return Derived(elementary.log, x)


def _exp(x: Column) -> Column:
    return Derived(elementary.exp, x)


def _is_positive(x: Column) -> np.ndarray:
    return signs(x) > 0


def _fixed_power(exponent: Exact | Column) -> Fraction | None:
    return exponent if isinstance(exponent, Fraction) else None


def _power(base: Column, exponent: Exact | Column) -> Column:
    fixed = _fixed_power(exponent)
    if fixed is None or fixed.denominator > 2 or abs(fixed) > _HIGHEST_POWER:
        return Derived(elementary.power, base, exponent)
    return (base if fixed.denominator == 1 else square_root(base)) ** fixed.numerator


def _has_power(base: Column, exponent: Exact | Column) -> np.ndarray | bool:
    fixed = _fixed_power(exponent)
    if fixed is None or fixed.denominator > 1 or abs(fixed) > _HIGHEST_POWER:
        return _is_positive(base)
    return fixed >= 0 or signs(base) != 0


class _Operation(NamedTuple):
    """The first argument of both is a column, and any second is a column or a constant."""

    value: Callable[..., Column]
    is_defined: Callable[..., np.ndarray | bool] = lambda *_: True


EXACT_UFUNCS: dict[np.ufunc, _Operation] = {
    np.add: _Operation(operator.add),
    np.subtract: _Operation(operator.sub),
    np.multiply: _Operation(operator.mul),
    np.divide: _Operation(
        operator.truediv, lambda _, y: signs(y) != 0 if isinstance(y, Column) else not real.is_zero(y)
    ),
    np.power: _Operation(_power, _has_power),
    np.negative: _Operation(operator.neg),
    np.positive: _Operation(lambda x: x),
    np.absolute: _Operation(abs),
    np.fabs: _Operation(abs),
    np.square: _Operation(lambda x: x**2),
    np.reciprocal: _Operation(lambda x: 1 / x, lambda x: signs(x) != 0),
    np.sqrt: _Operation(square_root, _is_positive),
    np.exp: _Operation(_exp),
    np.expm1: _Operation(lambda x: _exp(x) - 1),
    np.log: _Operation(_log, _is_positive),
    np.log1p: _Operation(lambda x: _log(x + 1), lambda x: _is_positive(x + 1)),
    np.log2: _Operation(lambda x: _log(x) / real.evaluate(elementary.log, Fraction(2)), _is_positive),
    np.log10: _Operation(lambda x: Derived(elementary.log10, x), _is_positive),
}


def _columns(operands: Sequence[Operand]) -> tuple[list[Any], np.ndarray]:
    """The arguments of an operation, and the rows where one of them is not finite."""
    length = next(len(each) for each in operands if isinstance(each, Entries))
    arguments: list[Exact | Column] = []
    gaps = np.zeros(length, bool)
    for each in operands:
        if isinstance(each, Entries):
            column, missing = each.finite()
            arguments.append(column)
            gaps |= missing
        else:
            arguments.append(each if arguments else constant(each, length))
    return arguments, gaps


def _in_floats(ufunc: np.ufunc, operands: Sequence[Operand], rows: np.ndarray) -> np.ndarray:
    floats = [each.take(rows).floats() if isinstance(each, Entries) else to_float(each) for each in operands]
    with np.errstate(all="ignore"):
        return ufunc(*(each + 0.0 for each in floats))  # No exact zero is negative.


def applied(ufunc: np.ufunc, operands: Sequence[Operand]) -> Entries | None:
    """None for a power of a negative number that only floats can give."""
    operation = EXACT_UFUNCS[ufunc]
    arguments, gaps = _columns(operands)
    odd = gaps | np.logical_not(operation.is_defined(*arguments))
    if not odd.any():
        return Entries(operation.value(*arguments))
    rows = np.flatnonzero(odd)
    values = _in_floats(ufunc, operands, rows)
    if ufunc is np.power and (~np.isnan(values) & (signs(arguments[0])[rows] < 0)).any():
        return None
    special: dict[int, Number | None] = {
        row: None if math.isnan(value) else value if math.isinf(value) else Fraction(value)
        for row, value in zip(rows.tolist(), values.tolist())
    }
    if odd.all():
        return Entries(constant(0, len(odd)), special)
    # An ordinary row stands in, so that the column has a value everywhere.
    filled = np.where(odd, odd.argmin(), np.arange(len(odd)))
    arguments = [each.take(filled) if isinstance(each, Column) else each for each in arguments]
    return Entries(operation.value(*arguments), special)


def compared(ufunc: np.ufunc, operands: Sequence[Operand]) -> np.ndarray:
    """Exactly, also where both sides round to one float. An undefined value compares as NaN does."""
    (left, right), gaps = _columns(operands)
    result = ufunc(signs(left - right), 0)
    if gaps.any():
        result[gaps] = _in_floats(ufunc, operands, np.flatnonzero(gaps))
    return result
