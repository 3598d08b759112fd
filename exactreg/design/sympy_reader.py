"""The expressions of a formula in sympy, for symbols in the data and for models of symbolic size."""

from collections.abc import Callable, Sequence
from functools import partial

import sympy

from exactreg.design.functions import FUNCTIONS
from exactreg.design.inputs import FACTOR_CALLS
from exactreg.design.syntax import Checker, Node
from exactreg.errors import suggestion
from exactreg.numbers.text import parse_number

Values = Sequence[sympy.Expr]
_SYMBOLIC = {name: each.symbolic for name, each in FUNCTIONS.items() if each.symbolic}


def is_finite_real(value: sympy.Expr) -> bool:
    """Whether nothing shows this to be infinite, complex or a matrix."""
    is_plain = not value.has(sympy.nan, sympy.oo, -sympy.oo, sympy.zoo, sympy.I)
    return bool(value.is_commutative and is_plain and value.is_extended_real is not False)


class SympyReader(Checker):
    """Gives an expression's value in each row. A model of symbolic size has one row, the i-th.

    `known` gives the values of every name, and of any other expression that its caller works out itself.
    """

    def __init__(
        self, source: str, known: Callable[[Node], Values | None], nrows: int, max_power: int
    ) -> None:
        self.source, self.known, self.nrows, self.max_power = source, known, nrows, max_power

    def columns(self, node: Node) -> list[Values]:
        """The columns of a variable: one, or the powers of a polynomial."""
        if node.is_call("columns"):
            return [self.values(arg) for arg in node.args]
        if not node.is_call("poly"):
            return [self.values(node)]
        base, degree, raw = self.polynomial_of(node)
        if not raw:
            fixed = f"poly({base.short}, {degree}, raw=TRUE)"
            raise self.error(f"With symbols, polynomials cannot be orthogonal. Write {fixed}.", node)
        values = self.values(base)
        return [[value**power for value in values] for power in range(1, degree + 1)]

    def values(self, node: Node) -> Values:
        if (found := self.known(node)) is not None:
            return found
        if node.kind in ("number", "pi"):
            return [sympy.pi if node.kind == "pi" else sympy.Rational(parse_number(node.text))] * self.nrows
        if node.kind == "brackets" or node.is_call("I"):
            return self.values(self.argument(node))
        operation = self._operation(node)
        operands = [self.values(arg) for arg in node.args]
        if node.is_chain("^") and any(p.is_number and abs(p) > self.max_power for p in operands[1]):
            raise self.error(f"With symbols, a power is limited to {self.max_power:,}.", node)
        found = list(map(operation, *operands))
        if not all(map(is_finite_real, found)):
            raise self.error("This is not a real number.", node)
        return found

    def _operation(self, node: Node) -> Callable[..., sympy.Expr]:
        if node.is_call(*_SYMBOLIC):
            self.argument(node)
            return partial(_SYMBOLIC[node.text], sympy)
        if node.kind == "prefix" and node.text in "+-":
            return partial(sympy.Mul, -1 if node.text == "-" else 1)
        signs = ("", *node.operators)
        if node.is_chain("+", "-"):
            return lambda *terms: sympy.Add(*(-x if sign == "-" else x for sign, x in zip(signs, terms)))
        if node.is_chain("*", "/"):
            return lambda *terms: sympy.Mul(*(1 / x if sign == "/" else x for sign, x in zip(signs, terms)))
        if node.is_chain("^"):
            return sympy.Pow
        if node.kind == "call" and not node.is_call(*FACTOR_CALLS):
            name = node.text[:40]
            raise self.error(f"There is no function {name!r} here. {suggestion(name, _SYMBOLIC)}", node)
        advice = "Name one variable for each dummy" if node.kind == "call" else "Give this a name of its own"
        offered = ", ".join(_SYMBOLIC)
        raise self.error(f"With symbols, a term may use only arithmetic and {offered}. {advice}.", node)
