"""The calls that give several columns of numbers as one term."""

import math
from abc import ABC
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from exactreg.design.constants import Constants
from exactreg.design.formula import column_names
from exactreg.design.limits import MAX_COLUMNS
from exactreg.design.statistics import Orthogonal
from exactreg.design.syntax import Node, chain


def matrix(call: Node, columns: Sequence[Node], suffixes: Sequence[str]) -> Node:
    """The suffixes tell the names of the columns apart."""
    return call.standing_in("call", "columns", columns, list(suffixes))


def _exponents(count: int, degree: int) -> list[tuple[int, ...]]:
    """Those that add up to at most the degree, with the first varying fastest."""
    found: list[tuple[int, ...]] = [()]
    for _ in range(count):
        found = [
            (*first, last) for last in range(degree + 1) for first in found if sum(first) + last <= degree
        ]
    return found


class Matrices(Constants, ABC):
    def cbind(self, call: Node) -> Node:
        """R names a column after its keyword or its bare name. Several with neither get numbers."""
        if not call.args:
            raise self.error("cbind() needs an argument.", call)
        names = [arg.text if arg.kind in ("name", "keyword") else "" for arg in call.args]
        if names.count("") > 1:
            names = [name or str(j) for j, name in enumerate(names, 1)]
        columns = [self.settled(arg.args[0] if arg.kind == "keyword" else arg) for arg in call.args]
        return matrix(call, columns, names)

    def poly(self, call: Node) -> Node:
        unnamed = {arg: self.settled(arg) for arg in call.args if arg.kind not in ("keyword", "word")}
        bases = [arg for arg, settled in unnamed.items() if column_names([settled])]
        others = tuple(arg for arg in call.args if arg not in bases[1:])
        base, degree, raw = self.polynomial_of(replace(call, args=others))
        if len(bases) > 1:
            return self._in_several(call, [unnamed[arg] for arg in bases], degree, raw)
        x = unnamed.get(base) or self.settled(base)
        rule = None if raw else Orthogonal.on(self.present(x).column(x), degree)
        options = [call.standing_in("number", str(degree)), call.standing_in("word", str(raw))]
        return call.standing_in("call", "poly", [x, *options], rule)

    def _in_several(self, call: Node, bases: Sequence[Node], degree: int, raw: bool) -> Node:
        """The products of a polynomial in each variable, up to that degree in all."""
        if math.comb(len(bases) + degree, degree) > MAX_COLUMNS:
            raise self.error(f"This expands to more than {MAX_COLUMNS:,} columns, the limit.", call)
        polynomials = [self._polynomials(base, degree, raw) for base in bases]
        exponents = _exponents(len(bases), degree)[1:]
        products = []
        for powers in exponents:
            first, *rest = (each[power - 1] for each, power in zip(polynomials, powers) if power)
            products.append(chain(call, first, *(("*", each) for each in rest)))
        return matrix(call, products, [".".join(map(str, powers)) for powers in exponents])

    def _polynomials(self, x: Node, degree: int, raw: bool) -> list[Node]:
        """From degree 1 up, written out in powers."""

        def power(base: Node, exponent: int) -> Node:
            return chain(x, base, ("^", self.constant(x, Fraction(exponent))))

        if raw:
            return [power(x, k) for k in range(1, degree + 1)]
        rule = Orthogonal.on(self.present(x).column(x), degree)
        centred = chain(x, x, ("-", self.constant(x, rule.centres[0])))
        found = []
        for (first, *rest), norm in zip(rule.coefficients(), rule.norms()):
            terms = (chain(x, power(centred, k), ("*", self.constant(x, c))) for k, c in enumerate(rest, 1))
            total = chain(x, self.constant(x, first), *(("+", term) for term in terms))
            found.append(chain(x, total, ("*", self.constant(x, norm))))
        return found
