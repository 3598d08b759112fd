"""The functions of a formula. The numeric evaluator, the sympy reader and the audit all read this table."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from exactreg.arithmetic.columns import Scaled
from exactreg.design import values
from exactreg.design.values import Value, add, applied, divide, floor, multiply, negative, refuse_where, sqrt
from exactreg.numbers import elementary

if TYPE_CHECKING:
    from sympy import Expr

_ONE, _TWO, _TEN = (Value(Fraction(number)) for number in (1, 2, 10))
_reciprocal = partial(divide, _ONE)


class FormulaFunction(NamedTuple):
    """A function of one argument. `symbolic` is handed sympy, because a numeric fit must not import it."""

    value: Callable[[Value], Value]
    derivative: Callable[[Value], Value]
    symbolic: Callable[[ModuleType, "Expr"], "Expr"] | None


def _log(x: Value, logarithm: Callable[..., object] = elementary.log) -> Value:
    refuse_where(x.signs() <= 0, "a logarithm needs a positive number")
    return Value(applied(logarithm, x.data))


_log10 = partial(_log, logarithm=elementary.log10)


def _log2(x: Value) -> Value:
    """Powers of 2 give fractions. Any other column goes through log, which is enclosed fastest."""
    direct = _log(x, elementary.log2)
    return direct if direct.rational else Value(applied(elementary.log, x.data) / _log(_TWO).data)


def _exp(x: Value) -> Value:
    bits = values.check_size(values.largest(x) / math.log(2) + 1, _ONE)
    return Value(applied(elementary.exp, x.data), bits)


def _sign(x: Value) -> Value:
    """The derivative of abs, taken from the right at 0."""
    return Value(Scaled(np.where(x.signs() < 0, -1, 1).astype(np.int8)))


def _signum(x: Value) -> Value:
    signs = x.signs()
    return Value(Scaled(signs.astype(np.int8)) if signs.ndim else Fraction(int(signs)))


def _ceiling(x: Value) -> Value:
    return negative(floor(negative(x)))


def _trunc(x: Value) -> Value:
    return multiply(_signum(x), floor(Value(abs(x.data), x.estimate)))


def _round(x: Value) -> Value:
    """To the nearest whole number, and from a half to the even one."""
    half = Value(Fraction(1, 2))
    up, down = floor(add(x, half)), _ceiling(add(x, negative(half)))
    is_odd = values.remainder(up, _TWO).signs() != 0
    return values.chosen(is_odd, down, up)


def _flat(x: Value) -> Value:
    """The derivative of a step function."""
    return Value(Fraction(0))


def _sin(x: Value) -> Value:
    if x.over_pi is None:
        return Value(applied(elementary.sin, x.data))
    return Value(applied(elementary.sin_pi, x.over_pi))


def _cos(x: Value) -> Value:
    if x.over_pi is None:
        return Value(applied(elementary.cos, x.data))
    return Value(applied(elementary.sin_pi, x.over_pi + Fraction(1, 2)))


def _tan(x: Value) -> Value:
    """By the double angle, whose sine and cosine are rational at pi/4, so that the result is exactly 1."""
    double = multiply(_TWO, x)
    below = add(_ONE, _cos(double))
    refuse_where(below.signs() == 0, "the tangent of an odd multiple of pi/2 is infinite")
    return divide(_sin(double), below)


def _cosine_of(sine: Value) -> Value:
    return sqrt(add(_ONE, negative(multiply(sine, sine))))


def _asin(x: Value) -> Value:
    """By the half angle, since the arcsine of a ball that reaches past 1 is not defined."""
    refuse_where(Value(abs(x.data) - 1).signs() > 0, "an arcsine needs a number from -1 to 1")
    return multiply(_TWO, Value(applied(elementary.atan, divide(x, add(_ONE, _cosine_of(x))).data)))


def _logit(x: Value) -> Value:
    rest = add(_ONE, negative(x))
    refuse_where((x.signs() <= 0) | (rest.signs() <= 0), "a logit needs a number between 0 and 1")
    return _log(divide(x, rest))


FUNCTIONS = {
    "log": FormulaFunction(_log, _reciprocal, lambda sympy, x: sympy.log(x)),
    "log10": FormulaFunction(
        _log10, lambda x: _reciprocal(multiply(x, _log(_TEN))), lambda sympy, x: sympy.log(x, 10)
    ),
    "log2": FormulaFunction(
        _log2, lambda x: _reciprocal(multiply(x, _log(_TWO))), lambda sympy, x: sympy.log(x, 2)
    ),
    "log1p": FormulaFunction(
        lambda x: _log(add(x, _ONE)), lambda x: _reciprocal(add(x, _ONE)), lambda sympy, x: sympy.log(1 + x)
    ),
    "exp": FormulaFunction(_exp, _exp, lambda sympy, x: sympy.exp(x)),
    "expm1": FormulaFunction(lambda x: add(_exp(x), negative(_ONE)), _exp, lambda sympy, x: sympy.exp(x) - 1),
    "sqrt": FormulaFunction(
        sqrt, lambda x: _reciprocal(multiply(_TWO, sqrt(x))), lambda sympy, x: sympy.sqrt(x)
    ),
    "abs": FormulaFunction(lambda x: Value(abs(x.data), x.estimate), _sign, lambda sympy, x: sympy.Abs(x)),
    "sin": FormulaFunction(_sin, _cos, lambda sympy, x: sympy.sin(x)),
    "cos": FormulaFunction(_cos, lambda x: negative(_sin(x)), lambda sympy, x: sympy.cos(x)),
    "tan": FormulaFunction(
        _tan, lambda x: add(_ONE, multiply(_tan(x), _tan(x))), lambda sympy, x: sympy.tan(x)
    ),
    "asin": FormulaFunction(_asin, lambda x: _reciprocal(_cosine_of(x)), lambda sympy, x: sympy.asin(x)),
    "atan": FormulaFunction(
        lambda x: Value(applied(elementary.atan, x.data)),
        lambda x: _reciprocal(add(_ONE, multiply(x, x))),
        lambda sympy, x: sympy.atan(x),
    ),
    "asinh": FormulaFunction(
        lambda x: Value(applied(elementary.asinh, x.data)),
        lambda x: _reciprocal(sqrt(add(_ONE, multiply(x, x)))),
        lambda sympy, x: sympy.asinh(x),
    ),
    "qlogis": FormulaFunction(
        _logit,
        lambda x: _reciprocal(multiply(x, add(_ONE, negative(x)))),
        lambda sympy, x: sympy.log(x / (1 - x)),
    ),
    "sign": FormulaFunction(_signum, _flat, None),
    "floor": FormulaFunction(floor, _flat, None),
    "ceiling": FormulaFunction(_ceiling, _flat, None),
    "trunc": FormulaFunction(_trunc, _flat, None),
    "round": FormulaFunction(_round, _flat, None),
}
