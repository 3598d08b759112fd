"""Sympy expressions that keep the order and the brackets they were written with."""

import re
from functools import lru_cache

import sympy
from sympy import Add, Expr, Mul, S

_NaturalKey = list[int | str]


class Unevaluated(Expr):
    """An operation that sympy leaves alone."""

    is_commutative = True

    def __new__(cls, *parts: Expr | int) -> "Unevaluated":
        return super().__new__(cls, *(sympy.sympify(part, strict=True) for part in parts))


class Terms(Unevaluated):
    """A sum."""


class Factors(Unevaluated):
    """A product."""


class Over(Unevaluated):
    """A numerator and a denominator."""


def arranged(expression: Expr) -> Expr:
    """The outermost sum, product or reciprocal in a textbook's order. Only a minus sign stays a Mul."""
    if isinstance(expression, Add):
        return Terms(*sorted(expression.args, key=_term_order))
    if not (isinstance(expression, Mul) or _is_reciprocal(expression)):
        return expression
    number, factors = expression.as_coeff_mul()
    factors = sorted(factors, key=_factor_order)
    above = [factor for factor in factors if not _is_reciprocal(factor)]
    below = [1 / factor for factor in factors if _is_reciprocal(factor)]
    top, bottom = _product(abs(number.p), above), _product(number.q, below)
    size = top if bottom is S.One else Over(top, bottom)
    return Mul(-1, size, evaluate=False) if number < 0 else size


def _product(number: int, factors: list[Expr]) -> Expr:
    parts = factors if factors and number == 1 else [sympy.Integer(number), *factors]
    return Factors(*parts) if len(parts) > 1 else parts[0]


def _is_reciprocal(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Rational and factor.exp < 0)


def _natural(symbol: sympy.Symbol) -> _NaturalKey:
    """Sorts b2 before b10."""
    return [int(part) if k % 2 else part for k, part in enumerate(re.split(r"([0-9]+)", symbol.name))]


@lru_cache(maxsize=1024)
def _names(expression: Expr) -> list[_NaturalKey]:
    return sorted(map(_natural, expression.atoms(sympy.Symbol)))


def _term_order(term: Expr) -> tuple[bool, int, list[_NaturalKey]]:
    number, factors = term.as_coeff_mul()
    return bool(number < 0), len(factors), _names(term)


def _factor_order(factor: Expr) -> tuple[int, list[_NaturalKey]]:
    """Counts, then coefficients, statistics, observations, brackets and sums."""
    base = factor.as_base_exp()[0]
    if base.is_Symbol:
        return 0 if base.is_integer else 2 if base.name[:1].isupper() else 1, _names(base)
    return 3 if base.is_Indexed else 5 if isinstance(base, sympy.Sum) else 4, _names(base)
