"""Scalars as products of powers, and the relations among such products. They only suggest what to prove."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import gcd
from typing import TypeAlias, TypeVar

from flint import fmpq, fmpz

from exactreg.errors import ExactregError
from exactreg.proof.search.building import UNIT, over, scalar_factors, times
from exactreg.proof.search.obligations import Prover
from exactreg.proof.search.substituting import replaced
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.terms import SCALAR, Op, Term

_K = TypeVar("_K", bound=Hashable)
Powers: TypeAlias = dict[Term, Fraction]
Vector: TypeAlias = dict[Hashable, Fraction]

IRRATIONAL = (Op.SQRT, Op.LOG, Op.EXP, Op.PI)
_LARGEST_FACTORED = 10**12
_MULTIPLICATIVE = (Op.MUL, Op.DIV, Op.POWER, Op.INV, Op.NEG, Op.SQRT, Op.EXP, Op.NAME)


def combined(parts: Iterable[tuple[Mapping[_K, Fraction], Fraction | int]]) -> dict[_K, Fraction]:
    total: dict[_K, Fraction] = {}
    for vector, factor in parts:
        for key, value in vector.items():
            total[key] = total.get(key, 0) + factor * value
    return {key: value for key, value in total.items() if value}


def dependencies(vectors: Sequence[Vector]) -> dict[int, dict[int, Fraction]]:
    """Each vector that is a combination of earlier ones, with the multiple of each of those."""
    pivots: list[tuple[Hashable, Vector, dict[int, Fraction]]] = []
    found = {}
    for at, vector in enumerate(vectors):
        taken: dict[int, Fraction] = {}
        for key, row, sources in pivots:
            if factor := vector.get(key, 0) / row[key]:
                vector = combined([(vector, 1), (row, -factor)])
                taken = combined([(taken, 1), (sources, factor)])
        if vector:
            pivots.append((next(iter(vector)), vector, combined([({at: Fraction(1)}, 1), (taken, -1)])))
        else:
            found[at] = taken
    return found


def powers_of(term: Term, let: Mapping[str, Term]) -> Powers:
    """The factors of a scalar's absolute value."""
    op, operands, _, value = term
    parts: list[tuple[Term, Fraction | int]] = []
    if op == Op.NUMBER and 0 < value < _LARGEST_FACTORED:
        return {shapes.number(int(prime)): Fraction(power) for prime, power in fmpz(value).factor()}
    if op == Op.NAME and value in let and let[value].op in _MULTIPLICATIVE:
        opened = powers_of(let[value], let)
        return {term: Fraction(1)} if list(opened) == [let[value]] and let[value].op == Op.MUL else opened
    if op == Op.MUL and (split := scalar_factors(term))[0]:
        parts = [(factor, 1) for factor in (*split[0], times(*split[1]))]
    elif op in (Op.DIV, Op.INV, Op.NEG):
        parts = list(zip(operands, (-1,) if op == Op.INV else (1, -1)))
    elif op in (Op.POWER, Op.SQRT):
        parts = [(operands[0], value if op == Op.POWER else Fraction(1, 2))]
    return combined((powers_of(part, let), power) for part, power in parts) if parts else {term: Fraction(1)}


def squared(term: Term, let: Mapping[str, Term]) -> Term:
    """The square of a scalar, without the roots that are its factors."""
    op, operands, _, value = term
    if op == Op.SQRT:
        return operands[0]
    if term != UNIT and not has_root_factor(term, let):
        return shapes.power(operands[0] if op == Op.NEG else term, 2)
    if op == Op.MUL:
        scalars, matrices = scalar_factors(term)
        return times(*(squared(factor, let) for factor in (*scalars, times(*matrices))))
    if op == Op.NAME or op == Op.NEG:
        return squared(let[value] if op == Op.NAME else operands[0], let)
    inner = tuple(squared(operand, let) for operand in operands)
    return over(*inner) if op == Op.DIV else term._replace(operands=inner)


def has_root_factor(term: Term, let: Mapping[str, Term]) -> bool:
    if term.shape != SCALAR or term.op not in _MULTIPLICATIVE or term.op == Op.EXP:
        return False
    parts = [let[term.value]] if term.op == Op.NAME and term.value in let else term.operands
    return term.op == Op.SQRT or any(has_root_factor(part, let) for part in parts)


def without_squared_roots(prover: Prover, term: Term) -> Term:
    let = prover.claim.let
    even = (node for node in prover.claim.reachable([term]) if node.op == Op.POWER and node.value % 2 == 0)
    squares = {
        node: shapes.power(squared(node.operands[0], let), node.value // 2)
        for node in even
        if has_root_factor(node, let)
    }
    return replaced(term, squares, prover.claim)


def in_common_factors(prover: Prover, products: Sequence[Powers], by_values: bool) -> list[Powers]:
    """The products, with factors that are products of the others taken apart.

    With `by_values`, the instances tell which those are: so 1 - R2 is found to be rss/tss.
    """
    factors = list(dict.fromkeys(factor for product in products for factor in product))
    vectors: dict[Term, Vector] = {f: {prover.meaning.value(f): Fraction(1)} for f in factors}
    if by_values:
        values = _values(prover, factors)
        factors.sort(
            key=lambda f: sum(
                x.numerator.bit_length() + x.denominator.bit_length() for x in values.get(f, ())
            )
        )
        vectors |= {factor: {} for factor in values}
        for at, column in enumerate(zip(*values.values())):
            base = _coprime([part for value in column for part in value.as_integer_ratio()])
            for factor, value in zip(values, column):
                orders = {
                    part: _order(value.numerator, part) - _order(value.denominator, part) for part in base
                }
                vectors[factor] |= {(at, part): Fraction(order) for part, order in orders.items() if order}
    found = dependencies([vectors[factor] for factor in factors])
    parts = {
        factor: {factors[other]: power for other, power in found.get(at, {at: Fraction(1)}).items()}
        for at, factor in enumerate(factors)
    }
    return [combined((parts[factor], power) for factor, power in product.items()) for product in products]


def _values(prover: Prover, factors: list[Term]) -> dict[Term, list[Fraction]]:
    """The absolute values of the rational factors, on the instances where none is zero."""
    numerics, rows = prover.space.numerics, []
    plain = {factor: without_squared_roots(prover, factor) for factor in factors}
    rational = [f for f in factors if not any(n.op in IRRATIONAL for n in prover.claim.reachable([plain[f]]))]
    for index in range(len(numerics.instances)):
        with suppress(ExactregError):
            row = [numerics.value(prover.meaning.value(plain[factor]), index)[0, 0] for factor in rational]
            if all(isinstance(value, fmpq) and value for value in row):
                rows.append([abs(Fraction(int(value.p), int(value.q))) for value in row])
    return dict(zip(rational, map(list, zip(*rows))))


def _coprime(numbers: list[int]) -> list[int]:
    """Numbers with no common factor, of which each of these is a product."""
    base: list[int] = []
    while numbers:
        number = numbers.pop()
        if shared := next((each for each in base if gcd(each, number) > 1), None):
            base.remove(shared)
            common = gcd(shared, number)
            numbers += [common, shared // common, number // common]
        elif number > 1:
            base.append(number)
    return base


def _order(number: int, part: int) -> int:
    order = 0
    while number % part == 0:
        number, order = number // part, order + 1
    return order
