"""Sums over a symbolic number of rows, in a form in which equal sums look alike."""

from collections.abc import Mapping, Sequence

import sympy


def normalised(expression: sympy.Expr) -> sympy.Expr:
    """Every sum split into sums of single products, with constant factors outside.

    Σ(y - a - bx) becomes Σy - na - bΣx. Inner sums go first, so a mean inside a sum is a constant.
    """
    return expression.replace(lambda part: isinstance(part, sympy.Sum), _split)


def written_out(
    expression: sympy.Expr, size: sympy.Symbol, columns: Mapping[sympy.IndexedBase, Sequence[sympy.Expr]]
) -> sympy.Expr:
    """The expression on data. `columns` maps each `IndexedBase` to its values, from row 1."""
    rows = len(next(iter(columns.values())))
    cells = {base[row]: value for base, values in columns.items() for row, value in enumerate(values, 1)}

    def added(total: sympy.Sum) -> sympy.Expr:
        body = total.function
        for index, first, last in total.limits:
            terms = (body.xreplace({index: sympy.Integer(row)}) for row in range(first, last + 1))
            body = sympy.Add(*terms).xreplace(cells)
        return body

    sized = expression.xreplace({size: sympy.Integer(rows)})
    return sized.replace(lambda part: isinstance(part, sympy.Sum), added)


def _split(total: sympy.Sum) -> sympy.Expr:
    body = total.function
    for index, first, last in total.limits:
        parts = []
        for term in sympy.Add.make_args(sympy.expand(body, log=False, power_exp=False)):
            constant, varying = _separated(term, index)
            summed = last - first + 1 if varying == 1 else sympy.Sum(varying, (index, first, last))
            parts.append(constant * summed)
        body = sympy.Add(*parts)
    return body


def _separated(term: sympy.Expr, index: sympy.Symbol) -> tuple[sympy.Expr, sympy.Expr]:
    """The factors without the index, and those with it."""
    # Expanding multiplies out a denominator, which hides its constant factors.
    factors = sympy.Mul.make_args(sympy.factor_terms(term) if term.has(sympy.Add) else term)
    varying, constant = sympy.sift(factors, lambda factor: index in factor.free_symbols, binary=True)
    return sympy.Mul(*constant), sympy.Mul(*varying)
