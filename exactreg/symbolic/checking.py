"""Whether one step between scalar sympy expressions is right. What is not shown to hold is False."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from exactreg.symbolic.identities import NOT_EXACT, Meaningless, vanishes
from exactreg.symbolic.layout import Over, meaning

_ALLOWED = {"=": {0}, ">=": {0, 1}, ">": {1}, "<=": {-1, 0}, "<": {-1}}
_REAL = {-1, 0, 1}


def holds(sign: str, left: Any, right: Any, given: Iterable[Any] = ()) -> bool:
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
        for form in (meaning, known.opened):
            sides = form(left), form(right)
            if all(map(known.signs, sides)):
                signs = known.signs(sides[0] - sides[1])
                if (signs and signs <= allowed) or (0 in allowed and known.is_zero(left, right)):
                    return True
    except Meaningless:
        pass
    return False


@lru_cache(maxsize=4096)
def _of_kind(kind: type, expression: Any) -> frozenset[Any]:
    """As `atoms`, but each part is searched only once, however many steps it stands in."""
    own = frozenset([expression] if isinstance(expression, kind) else [])
    return own.union(*(_of_kind(kind, part) for part in expression.args))


def _denominators(expression: Any) -> set[Any]:
    found = {power.base for power in _of_kind(sympy.Pow, expression) if power.exp.is_negative}
    found |= {over.args[1] for over in _of_kind(Over, expression)}
    return {part for part in found if not part.is_Number}


class _Known:
    """The given facts, sorted by use."""

    def __init__(self, facts: Sequence[Any], indices: frozenset[Any]) -> None:
        self.definitions: dict[Any, Any] = {}
        self.bounds: list[tuple[Any, set[int]]] = []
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
        self.opened = cache(self._opened)
        self.equations = [self.opened(equation) for equation in equations]

    def _opened(self, expression: Any) -> Any:
        """With the definitions put in, and then the derivatives taken."""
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

    def is_zero(self, left: Any, right: Any = sympy.S.Zero) -> bool:
        difference = self.opened(left) - self.opened(right)
        return difference == 0 or vanishes(difference, self.equations)

    def signs(self, expression: Any) -> set[int]:
        """The signs that it can have, or none if it is not known to be real."""
        signs = self._signs_by_form(expression)
        for (bounded, allowed), side in product(self.bounds, (1, -1)):
            if expression == side * bounded:
                signs = (signs or _REAL) & {side * sign for sign in allowed}
        return signs

    def _signs_by_form(self, expression: Any) -> set[int]:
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


def _derivative(derivative: Any) -> Any:
    # A function that lacks its variable is a name whose definition is missing, rather than a constant.
    if not all(x.is_Symbol and x in derivative.expr.free_symbols for x in derivative.variables):
        raise Meaningless
    return sympy.diff(derivative.expr, *derivative.variables)
