"""The slips that students make in a step. Only a counterexample shows that one is a mistake there."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from exactreg.errors import ExactregError
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.indices import entry_parts
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.terms import CONSTANTS, ONE, SCALAR, Op, Term

_OPEN = (
    Op.ADD,
    Op.NEG,
    Op.MUL,
    Op.DIV,
    Op.POWER,
    Op.TRANSPOSE,
    Op.INV,
    Op.TRACE,
    Op.SQRT,
    Op.SUM,
    Op.E,
    Op.VAR,
)
STRAY_MINUS = "A plus has become a minus."  # The least instructive, for a step that allows no other.
Edit = Callable[[Term, Claim], Iterator[Term]]


class Slip(NamedTuple):
    """A whole side after one slip, what that was, and the part of the true side that it spoilt."""

    term: Term
    description: str
    spoilt: Term


def slips_in(term: Term, claim: Claim) -> Iterator[Slip]:
    """Every slip that leaves the shapes conformable, since a misfit is seen without any thought."""
    if entry_parts(term) or (term in claim.typed and term.op != Op.SUM):
        return  # It prints as one symbol, such as a subscript or a function's value.
    if miscounted := list(_freedom(term, claim)):
        yield from (Slip(new, "The degrees of freedom are miscounted.", term) for new in miscounted)
        return  # Nobody writes n + k, or n - n.
    for description, edit in _EDITS.items():
        yield from (Slip(new, description, term) for new in edit(term, claim) if new.shape == term.shape)
    for at, operand in enumerate(term.operands if term.op in _OPEN else ()):
        for slip in slips_in(operand, claim):
            yield slip._replace(term=_with(term, at, slip.term))


def _with(term: Term, at: int, *new: Term) -> Term:
    """The term with others, or with nothing, in the place of one operand."""
    operands = (*term.operands[:at], *new, *term.operands[at + 1 :])
    if len(operands) == 1 and term.op in (Op.ADD, Op.MUL):
        return operands[0]
    return term._replace(operands=operands)


def _product(factors: tuple[Term, ...]) -> Iterator[Term]:
    with suppress(ExactregError):
        yield shapes.multiplied(factors)


def _is_matrix(term: Term) -> bool:
    return ONE not in term.shape and term.op not in CONSTANTS


def _sign(term: Term, claim: Claim) -> Iterator[Term]:
    for at, each in enumerate(term.operands if term.op == Op.ADD else ()):
        if each.op == Op.NEG:
            yield _with(term, at, each.operands[0])


def _stray_minus(term: Term, claim: Claim) -> Iterator[Term]:
    for at, each in enumerate(term.operands if term.op == Op.ADD else ()):
        if at and each.op not in (Op.NEG, Op.ZEROS):
            yield _with(term, at, shapes.unary(Op.NEG, each))


def _order(term: Term, claim: Claim) -> Iterator[Term]:
    factors = term.operands if term.op == Op.MUL else ()
    for at in range(len(factors) - 1):
        if all(map(_is_matrix, factors[at : at + 2])) and factors[at] != factors[at + 1]:
            yield from _product((*factors[:at], factors[at + 1], factors[at], *factors[at + 2 :]))


def _transpose(term: Term, claim: Claim) -> Iterator[Term]:
    if term.op == Op.TRANSPOSE and _is_matrix(term):
        yield term.operands[0]


def _inverse(term: Term, claim: Claim) -> Iterator[Term]:
    if term.op == Op.INV:
        yield term.operands[0]


def _square(term: Term, claim: Claim) -> Iterator[Term]:
    if term.op == Op.POWER and term.value == 2:
        yield term.operands[0]


def _root(term: Term, claim: Claim) -> Iterator[Term]:
    if term.op == Op.SQRT:
        yield term.operands[0]


def _termwise(term: Term, claim: Claim) -> Iterator[Term]:
    match term:
        case Term(Op.POWER, (Term(Op.ADD, (first, second)) as base,), _, 2) if first.op != Op.NEG:
            square = shapes.power(second.operands[0] if second.op == Op.NEG else second, 2)
            last = shapes.unary(Op.NEG, square) if second.op == Op.NEG else square
            yield base._replace(operands=(shapes.power(first, 2), last))


def _split_sum(term: Term, claim: Claim) -> Iterator[Term]:
    match term:
        case Term(Op.SUM, (Term(Op.MUL, (first, second)),)) if entry_parts(first) and entry_parts(second):
            if first.shape == second.shape == SCALAR:
                yield shapes.multiplied([_with(term, 0, first), _with(term, 0, second)])


def _factor(term: Term, claim: Claim) -> Iterator[Term]:
    for at, each in enumerate(term.operands if term.op == Op.MUL else ()):
        base = each.operands[0] if each.op == Op.POWER else each
        is_constant = base.op == Op.NUMBER or (base.op == Op.NAME and not claim.is_random(base))
        if (
            each.shape == SCALAR
            and is_constant
            and (base.op == Op.NUMBER or term.shape != SCALAR or _is_count(base, claim))
        ):
            yield _with(term, at)


def _divisor(term: Term, claim: Claim) -> Iterator[Term]:
    if term.op == Op.DIV and term.operands[0].op != Op.NUMBER:
        yield term.operands[0]


def _is_count(term: Term, claim: Claim) -> bool:
    return term.op == Op.NAME and term.value in claim.dims


def _freedom(term: Term, claim: Claim) -> Iterator[Term]:
    """n - k as n, or as n - 1."""
    match term:
        case Term(Op.ADD, (rows, Term(Op.NEG, (lost,)))) if _is_count(rows, claim):
            yield rows
            if lost != shapes.number(1):
                yield _with(term, 1, shapes.unary(Op.NEG, shapes.number(1)))


def _term(term: Term, claim: Claim) -> Iterator[Term]:
    if term.op == Op.ADD and len(term.operands) > 2:
        yield from (_with(term, at) for at in range(1, len(term.operands)))


def _count(term: Term, claim: Claim) -> Iterator[Term]:
    if _is_count(term, claim) and term.value != "n" and "n" in claim.dims:
        yield term._replace(value="n")


_EDITS: dict[str, Edit] = {
    "A minus sign is lost.": _sign,
    STRAY_MINUS: _stray_minus,
    "A sum of products is taken for a product of sums.": _split_sum,
    "Two matrices have changed places, but matrix products depend on their order.": _order,
    "A transpose is lost.": _transpose,
    "An inverse is lost.": _inverse,
    "A square is lost.": _square,
    "A square root is lost.": _root,
    "A bracket is squared term by term, which loses the cross product.": _termwise,
    "A constant factor is lost.": _factor,
    "A divisor is lost.": _divisor,
    "A term is lost.": _term,
    "One size is taken for another.": _count,
}
