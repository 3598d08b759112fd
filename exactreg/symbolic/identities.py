"""Whether an expression with sums is zero, as a quotient of polynomials in what is not arithmetic."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx

from exactreg.symbolic.sums import normalised

NOT_EXACT = (sympy.Float, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.MatrixExpr)


class Meaningless(Exception):
    """The expression or the equations cannot be reasoned with, as after a division by zero."""


def vanishes(expression: Any, equations: Sequence[Any]) -> bool:
    """Whether the expression is shown to be zero wherever each of `equations` is."""
    # Multiplying by n lets n*b = n*m show that b = m.
    units = {symbol for each in equations for symbol in _free(each) if symbol.is_positive}
    forms = [_normal_form(each) for each in (expression, sympy.Mul(*units), *equations)]
    _, (target, unit, *pending) = _numerators(forms, _is_arithmetic)
    divisors = []
    while pending and target:
        equation = pending.pop(0)
        if equation and equation.is_constant():
            raise Meaningless
        if solved := _solved(equation):
            target, unit, *pending = (_substituted(each, *solved) for each in (target, unit, *pending))
        elif equation:
            divisors.append(equation)
    if not unit:
        raise Meaningless
    target *= unit
    for divisor in divisors:
        target %= divisor
    return not target


def _solved(equation: Any) -> tuple[int, Any] | None:
    """An unknown's position, and its solution. A coefficient that could be zero would lose some."""
    for j, degree in enumerate(equation.degrees()):
        if degree == 1 and (slope := equation.derivative(j)).is_constant():
            return j, equation.context().gen(j) - equation / slope
    return None


def _substituted(polynomial: Any, j: int, solution: Any) -> Any:
    if polynomial.degrees()[j] < 1:  # Composing is slow, even where it changes nothing.
        return polynomial
    unknowns = list(polynomial.context().gens())
    unknowns[j] = solution
    return polynomial.compose(*unknowns)


def _is_arithmetic(part: Any) -> bool:
    return part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer)


@lru_cache(maxsize=1024)
def _free(expression: Any) -> set[Any]:
    return expression.free_symbols


@lru_cache(maxsize=1024)
def _normal_form(expression: Any) -> Any:
    """With sums split and logarithms expanded. The arithmetic is left for FLINT to carry out."""
    if isinstance(expression, sympy.Sum):
        return _split(expression)
    if _is_arithmetic(expression):
        return expression.func(*map(_normal_form, expression.args), evaluate=False)
    if expression.has(sympy.Sum, sympy.log):
        expression = sympy.expand_log(normalised(expression))
    if expression.has(*NOT_EXACT):
        raise Meaningless
    return expression


def _split(total: Any) -> Any:
    """FLINT multiplies the summand out, so that sympy sees each product of observations only once."""
    indices = set(total.variables)

    def is_polynomial(part: Any) -> bool:
        return _is_arithmetic(part) and not (part.is_Pow and part.exp <= 0) and bool(_free(part) & indices)

    factors, (summand,) = _numerators([total.function], is_polynomial)
    terms = []
    for powers, number in summand.terms():
        varying, constant = [], [sympy.Rational(int(number.p), int(number.q))]
        for factor, power in zip(factors, powers):
            if power and _free(factor) & indices:
                varying.append(factor ** int(power))
            elif power:
                constant += [_normal_form(factor)] * int(power)
        terms.append(sympy.Mul(*constant, _summed(sympy.Mul(*varying), total.limits), evaluate=False))
    return sympy.Add(*terms, evaluate=False)


@lru_cache(maxsize=1024)
def _summed(product: Any, limits: Any) -> Any:
    return normalised(sympy.Sum(product, *limits))


def _numerators(expressions: Sequence[Any], opens: Callable[[Any], bool]) -> tuple[list[Any], list[Any]]:
    """The unknowns of one ring, and in it each expression's numerator in lowest terms.

    `opens` says which sums, products and whole powers to carry out. Any other part is an unknown.
    """
    unknowns: dict[Any, None] = {}
    pending = list(expressions)
    while pending:
        part = pending.pop()
        if opens(part):
            pending += part.args
        elif not part.is_Rational:
            unknowns[part] = None
    # Sums go first, so that equations are solved for them.
    ordered = sorted(unknowns, key=lambda unknown: not isinstance(unknown, sympy.Sum))
    ring = fmpq_mpoly_ctx.get(("t", len(ordered) + 1), "lex")
    one = ring.constant(1)
    known = {unknown: (generator, one) for unknown, generator in zip(ordered, ring.gens())}

    def quotient(part: Any) -> tuple[Any, Any]:
        if part in known:
            return known[part]
        if part.is_Rational:
            return ring.constant(fmpq(part.p, part.q)), one
        if part.is_Pow:
            power = int(part.exp)
            top, bottom = quotient(part.base)[:: 1 if power > 0 else -1]
            if not bottom:
                raise Meaningless
            return top ** abs(power), bottom ** abs(power)
        (top, bottom), *others = map(quotient, part.args)
        for above, below in others:
            if part.is_Add and below == bottom:
                top = top + above
            elif part.is_Mul and bottom == below == one:
                top = top * above
            else:
                top, bottom = top * above if part.is_Mul else top * below + above * bottom, bottom * below
                common = top.gcd(bottom)
                top, bottom = top / common, bottom / common
        return known.setdefault(part, (top, bottom))

    return ordered, [top / top.gcd(bottom) for top, bottom in map(quotient, expressions)]
