"""FLINT's polynomials, factorised and as sympy expressions."""

from collections.abc import Iterable, Sequence
from functools import cache, cmp_to_key, reduce
from itertools import compress

import sympy
from flint import fmpq, fmpq_mpoly

_CANONICAL = cmp_to_key(sympy.Basic.compare)


def factorised(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """FLINT's `factor`, with a short cut for coefficients, which are linear in the response."""
    degrees = polynomial.degrees()
    if 1 not in degrees:
        return polynomial.factor()
    # In Av + B, all factors but one divide both A and B.
    shared = polynomial.gcd(polynomial.derivative(degrees.index(1)))
    constant, others = shared.factor()
    last = polynomial / shared
    content = reduce(fmpq.gcd, last.coeffs(), fmpq(0)) * (1 if last.leading_coefficient() > 0 else -1)
    return constant * content, [*others, (last / content, 1)]


def expression_of(terms: Iterable[tuple[Sequence[int], fmpq]], variables: Sequence[sympy.Expr]) -> sympy.Expr:
    """The polynomial with these pairs of distinct exponents and FLINT coefficients."""
    places = range(len(variables))
    monomials = [([(j, int(each[j])) for j in compress(places, each)], c) for each, c in terms if c]
    powers = {(j, k): variables[j] ** k for j, k in {pair for pairs, _ in monomials for pair in pairs}}
    if all(variable.is_Symbol for variable in variables):
        return _assembled(monomials, powers)
    return sympy.Add(*(sympy.Mul(rational(c), *map(powers.get, pairs)) for pairs, c in monomials))


def product_of(constant: sympy.Rational, factors: Iterable[sympy.Expr]) -> sympy.Expr:
    """The product of powers of distinct polynomials in symbols. Only a sign is spread over a lone sum.

    sympy's Mul would hash every term of every factor, in search of like ones.
    """
    ordered = sorted(factors, key=_CANONICAL)
    if constant == -1 and len(ordered) == 1:
        return -ordered[0]
    return sympy.Mul._from_args(ordered if constant == 1 else [constant, *ordered], True)


def rational(value: fmpq) -> sympy.Rational:
    return sympy.Rational(int(value.p), int(value.q))


def _assembled(
    monomials: list[tuple[list[tuple[int, int]], fmpq]], powers: dict[tuple[int, int], sympy.Expr]
) -> sympy.Expr:
    """The expression that sympy's Add and Mul would build, made more quickly.

    They spend their time on sorting and on seeking like terms, of which there are none. Here each distinct
    factor is ranked once, and the terms are sorted by those ranks.
    """
    any_product = sympy.Mul(sympy.Integer(2), sympy.Dummy())
    pieces = sorted([*powers.values(), any_product], key=_CANONICAL)
    places = {piece: rank for rank, piece in enumerate(pieces)}
    ranks = {pair: places[power] for pair, power in powers.items()}
    product_rank = places[any_product]
    number_of = cache(sympy.Rational)
    constants, keyed = [], []
    for pairs, c in monomials:
        order = sorted(map(ranks.__getitem__, pairs))
        factors = [pieces[rank] for rank in order]
        if not factors:
            constants.append(rational(c))
            continue
        lead: tuple[int, ...] = ()
        p, q = int(c.p), int(c.q)
        if p != q:
            factors.insert(0, number := number_of(p, q))
            lead = (_NUMBER_RANKS[type(number)], p, q)
        key = (product_rank, len(factors), *lead, *order) if len(factors) > 1 else tuple(order)
        keyed.append((key, sympy.Mul._from_args(factors, True)))
    keyed.sort(key=lambda pair: pair[0])
    return sympy.Add._from_args([*constants, *(term for _, term in keyed)], True)


# sympy orders numbers by their class first, and puts them all before symbols.
_NUMBERS = sorted(map(sympy.Rational, (-1, 2, 2, 1), (1, 1, 3, 2)), key=_CANONICAL)
_NUMBER_RANKS = {type(number): rank for rank, number in enumerate(_NUMBERS, -len(_NUMBERS))}
