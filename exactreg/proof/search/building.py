"""Terms as one would write them, without factors of 1 or summands of 0."""

from collections.abc import Iterable
from fractions import Fraction

from exactreg.proof.kernel.polynomials import Rational
from exactreg.proof.language import shapes
from exactreg.proof.language.terms import SCALAR, Op, Term

UNIT = shapes.number(1)


def times(*factors: Term) -> Term:
    return shapes.multiplied([factor for factor in factors if factor != UNIT] or [UNIT])


def over(top: Term, bottom: Term) -> Term:
    return top if bottom == UNIT else shapes.quotient(top, bottom)


def negated(term: Term) -> Term:
    if term == shapes.ZERO:
        return term
    return term.operands[0] if term.op == Op.NEG else shapes.unary(Op.NEG, term)


def plus(*summands: Term) -> Term:
    flat = (part for each in summands for part in (each.operands if each.op == Op.ADD else (each,)))
    parts = tuple(part for part in flat if part != shapes.ZERO and part.op != Op.ZEROS)
    if len(parts) < 2:
        return (parts or summands or [shapes.ZERO])[0]
    return Term(Op.ADD, parts, parts[0].shape)


def minus(left: Term, right: Term) -> Term:
    return left if right.op == Op.ZEROS else plus(left, negated(right))


def multiple(coefficient: Rational, term: Term) -> Term:
    size = abs(Fraction(coefficient))
    result = over(times(shapes.number(size.numerator), term), shapes.number(size.denominator))
    return result if coefficient > 0 else negated(result)


def product_of(powers: Iterable[tuple[Term, int]]) -> Term:
    """A product of powers of scalars, with the negative ones below the line."""
    powers = list(powers)
    top, bottom = (
        times(*(shapes.power(base, sign * power) for base, power in powers if sign * power > 0))
        for sign in (1, -1)
    )
    return over(top, bottom)


def scalar_factors(term: Term) -> tuple[list[Term], list[Term]]:
    """The scalars of a product, and its matrices."""
    factors = term.operands if term.op == Op.MUL else (term,)
    return [f for f in factors if f.shape == SCALAR], [f for f in factors if f.shape != SCALAR]
