"""Whether one step between scalar sympy expressions is right. What is not shown to hold is False."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import product

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from sympy.core.function import AppliedUndef

from exactreg.symbolic.layout import Over, meaning
from exactreg.symbolic.sums import normalised

_ALLOWED = {"=": {0}, ">=": {0, 1}, ">": {1}, "<=": {-1, 0}, "<": {-1}}
_REAL = {-1, 0, 1}
NOT_EXACT = (sympy.Float, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.MatrixExpr)


def holds(sign: str, left: sympy.Expr, right: sympy.Expr, given: Iterable[object] = ()) -> bool:
    """Whether `left sign right` follows from the equations and inequalities in `given`.

    The first equation with a lone symbol, x[i] or f(x) on its left defines it. Denominators are taken to be
    non-zero, unless they vanish identically or by the given equations. An inequality needs real sides, and
    a difference whose sign is evident from squares, the symbols' assumptions and the given inequalities.
    """
    left, right = (sympy.sympify(side, strict=True) for side in (left, right))
    if not all(isinstance(side, sympy.Expr) and side.is_commutative for side in (left, right)):
        return False
    try:
        facts = tuple(fact for fact in given if isinstance(fact, sympy.Rel))
        sums = (total for each in (left, right, *facts) for total in _of_kind(sympy.Sum, each))
        known = _known(facts, frozenset(limits[0] for total in sums for limits in total.limits))
        if any(map(known.is_zero, _denominators(left) | _denominators(right))):
            return False
        allowed = _ALLOWED[sign]
        if sign == "=":
            return known.is_zero(left, right)
        for form in (meaning, known.expanded):
            sides = form(left), form(right)
            if all(map(known.signs, sides)):
                signs = known.signs(sides[0] - sides[1])
                if (signs and signs <= allowed) or (0 in allowed and known.is_zero(left, right)):
                    return True
    except Meaningless:
        pass
    return False


@lru_cache(maxsize=4096)
def _of_kind(kind: type, expression: sympy.Expr) -> frozenset[sympy.Expr]:
    """As `atoms`, but each part is searched only once, however many steps it stands in."""
    own = frozenset([expression] if isinstance(expression, kind) else [])
    return own.union(*(_of_kind(kind, part) for part in expression.args))


def _denominators(expression: sympy.Expr) -> set[sympy.Expr]:
    found = {power.base for power in _of_kind(sympy.Pow, expression) if power.exp.is_negative}
    found |= {over.args[1] for over in _of_kind(Over, expression)}
    return {part for part in found if not part.is_Number}


class _Known:
    """The given facts, sorted by use."""

    def __init__(self, facts: Sequence[sympy.Rel], indices: frozenset[sympy.Symbol]) -> None:
        self.definitions: dict[sympy.Expr, sympy.Expr] = {}
        self.bounds: list[tuple[sympy.Expr, set[int]]] = []
        equations = []
        for fact in facts:
            left, right = meaning(fact.lhs), meaning(fact.rhs)
            is_name = isinstance(left, sympy.Symbol | sympy.Indexed | AppliedUndef) and left not in indices
            # Inside a sum, an index that only the right side has would be captured.
            is_closed = is_name and right.free_symbols & indices <= left.free_symbols
            if fact.rel_op == "==" and is_closed and left not in self.definitions:
                self.definitions[left] = right
            elif fact.rel_op == "==":
                equations.append(left - right)
            elif fact.rel_op in _ALLOWED and not (left - right).free_symbols & indices:
                self.bounds.append((left - right, _ALLOWED[fact.rel_op]))
        self.expanded = cache(self._expanded)
        self.equations = [self.expanded(equation) for equation in equations]

    def _expanded(self, expression: sympy.Expr) -> sympy.Expr:
        """The expression with the definitions substituted, and then its derivatives taken."""
        expression = meaning(expression)
        for _ in range(len(self.definitions) + 1):
            derivatives = _of_kind(sympy.Derivative, expression)
            if any(x in self.definitions for part in derivatives for x in part.variables):
                raise Meaningless
            before, expression = expression, expression.xreplace(self.definitions)
            if expression == before:
                break
        else:  # The definitions go round in a circle.
            raise Meaningless
        if derivatives:
            expression = expression.replace(lambda part: isinstance(part, sympy.Derivative), _derivative)
        if expression.has(*NOT_EXACT):
            raise Meaningless
        return expression

    def is_zero(self, left: sympy.Expr, right: sympy.Expr = sympy.S.Zero) -> bool:
        difference = self.expanded(left) - self.expanded(right)
        return difference == 0 or vanishes(difference, self.equations)

    def signs(self, expression: sympy.Expr) -> set[int]:
        """The signs that it can have, or none if it is not known to be real."""
        signs = self._signs_by_form(expression)
        for (bounded, allowed), side in product(self.bounds, (1, -1)):
            if expression == side * bounded:
                signs = (signs or _REAL) & {side * sign for sign in allowed}
        return signs

    def _signs_by_form(self, expression: sympy.Expr) -> set[int]:
        if expression.is_Atom or expression.is_Indexed:
            possible = {-1: expression.is_negative, 0: expression.is_zero, 1: expression.is_positive}
            return {s for s, answer in possible.items() if answer is not False and expression.is_real}
        if isinstance(expression, sympy.Sum):
            has_terms = all(
                first.is_positive and (last - first).is_nonnegative for _, first, last in expression.limits
            )
            return _added([self.signs(expression.function)]) if has_terms else set()
        if not isinstance(expression, sympy.Add | sympy.Mul | sympy.Pow | sympy.Abs | sympy.log):
            return set()
        parts = [self.signs(part) for part in expression.args]
        if not all(parts):
            return set()
        if expression.is_Add:
            return _added(parts)
        if expression.is_Mul:
            signs = {1}
            for part in parts:
                signs = set(map(math.prod, product(signs, part)))
            return signs
        if expression.is_Pow and expression.exp.is_Integer:
            return {sign ** abs(int(expression.exp)) for sign in parts[0] if sign or expression.exp > 0}
        if isinstance(expression, sympy.Abs):
            return set(map(abs, parts[0]))
        return set() if parts[0] != {1} else {1} if expression.is_Pow else _REAL


# The steps of a chain share their facts.
_known = lru_cache(maxsize=16)(_Known)


def _added(parts: Sequence[set[int]]) -> set[int]:
    signs = set().union(*parts)
    if {-1, 1} <= signs:
        return _REAL
    return signs if all(0 in part for part in parts) else signs - {0}


def _derivative(derivative: sympy.Derivative) -> sympy.Expr:
    # A function that lacks its variable is a name whose definition is missing, rather than a constant.
    if not all(x.is_Symbol and x in derivative.expr.free_symbols for x in derivative.variables):
        raise Meaningless
    return sympy.diff(derivative.expr, *derivative.variables)


class Meaningless(Exception):
    """The expression or the equations cannot be reasoned with, as after a division by zero."""


def vanishes(expression: sympy.Expr, equations: Sequence[sympy.Expr]) -> bool:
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


def _solved(equation: fmpq_mpoly) -> tuple[int, fmpq_mpoly] | None:
    """An unknown's position, and its solution. A coefficient that could be zero would lose some."""
    for j, degree in enumerate(equation.degrees()):
        if degree == 1 and (slope := equation.derivative(j)).is_constant():
            return j, equation.context().gen(j) - equation / slope
    return None


def _substituted(polynomial: fmpq_mpoly, j: int, solution: fmpq_mpoly) -> fmpq_mpoly:
    if polynomial.degrees()[j] < 1:  # Composing is slow, even where it changes nothing.
        return polynomial
    unknowns = list(polynomial.context().gens())
    unknowns[j] = solution
    return polynomial.compose(*unknowns)


def _is_arithmetic(part: sympy.Expr) -> bool:
    return part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer)


@lru_cache(maxsize=1024)
def _free(expression: sympy.Expr) -> set[sympy.Symbol]:
    return expression.free_symbols


@lru_cache(maxsize=1024)
def _normal_form(expression: sympy.Expr) -> sympy.Expr:
    """Split the sums and expand the logarithms. The arithmetic is left for FLINT to carry out."""
    if isinstance(expression, sympy.Sum):
        return _split(expression)
    if _is_arithmetic(expression):
        return expression.func(*map(_normal_form, expression.args), evaluate=False)
    if expression.has(sympy.Sum, sympy.log):
        expression = sympy.expand_log(normalised(expression))
    if expression.has(*NOT_EXACT):
        raise Meaningless
    return expression


def _split(total: sympy.Sum) -> sympy.Expr:
    """FLINT multiplies the summand out, so that sympy sees each product of observations only once."""
    indices = set(total.variables)

    def is_polynomial(part: sympy.Expr) -> bool:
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
def _summed(product: sympy.Expr, limits: tuple[sympy.Tuple, ...]) -> sympy.Expr:
    return normalised(sympy.Sum(product, *limits))


def _numerators(
    expressions: Sequence[sympy.Expr], opens: Callable[[sympy.Expr], bool]
) -> tuple[list[sympy.Expr], list[fmpq_mpoly]]:
    """The unknowns of one ring, and in it each expression's numerator in lowest terms.

    `opens` says which sums, products and whole powers to carry out. Any other part is an unknown.
    """
    unknowns: dict[sympy.Expr, None] = {}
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

    def quotient(part: sympy.Expr) -> tuple[fmpq_mpoly, fmpq_mpoly]:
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
