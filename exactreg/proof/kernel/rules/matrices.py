"""Rules for particular matrices, inverses and rank."""

import operator
from functools import reduce
from itertools import combinations

from exactreg.proof.kernel.meaning import BASIS, DIAGONAL, INVERTIBLE, SEMIDEFINITE, ZERO, Fact
from exactreg.proof.kernel.polynomials import LetterKind, Polynomial
from exactreg.proof.kernel.steps import CertificateStep, Facts, Rules, product, require, sandwich, zero
from exactreg.proof.syntax.terms import ONE, Op, Term, dimension, total

RULES = Rules()


@RULES.add("dimension", "a size is at least 1")
def _dimension(step: CertificateStep) -> Facts:
    for size in map(step.meaning.size, (*map(dimension, step.scope.dims), *step.scope.sizes)):
        yield from (Fact(SEMIDEFINITE, size), Fact(INVERTIBLE, size))
        yield Fact(SEMIDEFINITE, size.minus_identity())


@RULES.add("ones", "n ones add up to n")
def _ones(step: CertificateStep) -> Facts:
    size = step.matrix("of").shape[0]
    ones = step.meaning.ones(size)
    return zero(ones.T * ones - step.meaning.size(size))


@RULES.add("blocks", "multiplying block by block")
def _blocks(step: CertificateStep) -> Facts:
    meaning = step.meaning
    stack = step.term("of")
    require(stack.op == Op.VSTACK, "'of' must be a vstack")
    selectors = meaning.selectors([meaning.value(part).shape[0] for part in stack.operands])
    whole = selectors[0].shape[0]
    yield from zero(*((j.T * j).minus_identity() for j in selectors))
    yield from zero(*(i.T * j for i, j in combinations(selectors, 2)))
    yield from zero(meaning.sum((whole, whole), [j * j.T for j in selectors]).minus_identity())
    pieces = [j * meaning.ones(j.shape[1]) for j in selectors]
    yield from zero(meaning.ones(whole) - meaning.sum((whole, ONE), pieces))


@RULES.add("block", "a block of the stack")
def _block(step: CertificateStep) -> Facts:
    name = step.term("of")
    stack = step.scope.let.get(name.value, name)
    require(stack.op in (Op.HSTACK, Op.VSTACK), "'of' must name a stack")
    flip = operator.attrgetter("T") if stack.op == Op.HSTACK else lambda matrix: matrix
    whole, *parts = (flip(step.meaning.value(term)) for term in (name, *stack.operands))
    for j, part in zip(step.meaning.selectors([part.shape[0] for part in parts]), parts):
        yield from zero(flip(j.T * whole - part))


@RULES.add("slice", "picking rows by their positions")
def _slice(step: CertificateStep) -> Facts:
    """With `other`: a slice of this slice, or one that starts after its end."""
    meaning, first = step.meaning, step.term("of")
    other = step.term("other") if "other" in step.record else first
    require(first.op == other.op == Op.SPAN, "the rule is about slices")
    (before, size, after), (start, width, rest) = first.value, other.value
    j, k = meaning.value(first), meaning.value(other)
    yield from zero((j.T * j).minus_identity(), j.T * meaning.ones(j.shape[0]) - meaning.ones(size))
    if size == k.shape[0]:
        place = total([before, start]), width, total([rest, after])
        yield from zero(j * k - meaning.value(Term(Op.SPAN, (), (j.shape[0], width), place)))
    gap = total([start, before.times(-1), size.times(-1)])
    if min([gap.constant, *dict(gap.multiples).values()]) >= 0:
        yield from zero(product(j.T, k))


@RULES.add("deleted-row", "all the rows, less the deleted one")
def _deleted_row(step: CertificateStep) -> Facts:
    meaning, term = step.meaning, step.term("of")
    require(term.op == Op.WITHOUT, "'of' must delete a row")
    w, u = meaning.value(term), meaning.value(Term(Op.ROW, (), (term.shape[0], ONE), term.value))
    yield from zero((w.T * w).minus_identity(), (w * w.T + u * u.T).minus_identity(), w.T * u)
    yield from zero(w.T * meaning.ones(w.shape[0]) - meaning.ones(w.shape[1]))


@RULES.add("basis-vector", "a basis vector holds one 1 among zeros")
def _basis_vector(step: CertificateStep) -> Facts:
    if len(step.sources) == 1:
        (u,) = step.premises(BASIS)
        return zero((u.T * u).minus_identity(), (step.meaning.ones(u.shape[0]).T * u).minus_identity())
    u, v = step.premises(BASIS, BASIS)
    return zero(product(u.T, v) * (u - v))


@RULES.add("diagonal", "a diagonal matrix scales each row")
def _diagonal(step: CertificateStep) -> Facts:
    if len(step.sources) == 1:
        (d,) = step.premises(DIAGONAL)
        return zero(d.T - d)
    if step.fact.matrix.is_square:
        d, e = step.premises(DIAGONAL, DIAGONAL)
        return zero(product(d, e) - e * d)
    d, u = step.premises(DIAGONAL, BASIS)
    return zero(d * u - sandwich(u, d) * u)


@RULES.add("inverse", "a matrix times its inverse")
def _inverse(step: CertificateStep) -> Facts:
    (a,) = step.premises(INVERTIBLE)
    inverse = step.meaning.apply(LetterKind.INV, a)
    return zero((inverse * a).minus_identity(), (a * inverse).minus_identity())


@RULES.add("penrose", "the Penrose equations")
def _penrose(step: CertificateStep) -> Facts:
    a = step.matrix("of")
    p = step.meaning.apply(LetterKind.PINV, a)
    return zero(a * p * a - a, p * a * p - p, (a * p).T - a * p, (p * a).T - p * a)


@RULES.add("one-sided-inverse", "a square matrix with an inverse on one side")
def _one_sided_inverse(step: CertificateStep) -> Facts:
    a, inverse = step.fact.matrix, step.matrix("inverse")
    (known,) = step.premises(ZERO)
    require(a.is_square and a.shape == inverse.shape, "the matrices must be square")
    if known.ratio((inverse * a).minus_identity()) or known.ratio((a * inverse).minus_identity()):
        yield Fact(INVERTIBLE, a)


@RULES.add("factors", "a product of invertible factors")
def _factors(step: CertificateStep) -> Facts:
    a = step.fact.matrix
    factors = step.premises(*[INVERTIBLE] * len(step.sources))
    whole = reduce(operator.mul, factors, step.meaning.identity(a.shape[0]))
    if a.ratio(whole) or a.ratio(whole.T):
        yield Fact(INVERTIBLE, a)


@RULES.add("rank", "rank(A) = tr(AB) when ABA = A")
def _rank(step: CertificateStep) -> Facts:
    a, inverse = step.matrix("of"), step.matrix("inverse")
    step.premises(ZERO)
    step.require_zero(step.sources[0], product(product(a, inverse), a) - a)
    return zero(_rank_of(a, step) - (a * inverse).trace())


@RULES.add("rank-size", "a rank lies between 0 and each size")
def _rank_size(step: CertificateStep) -> Facts:
    a = step.matrix("of")
    for gap in (_rank_of(a, step), *(step.meaning.size(size) - _rank_of(a, step) for size in a.shape)):
        yield Fact(SEMIDEFINITE, gap)


@RULES.add("rank-bound", "multiplying never raises a rank, and adding at most adds ranks")
def _rank_bound(step: CertificateStep) -> Facts:
    a, terms = step.matrix("of"), step.records("terms")
    parts = [[step.matrix(key, term) for key in ("left", "of", "right")] for term in terms]
    if rest := a - step.meaning.sum(a.shape, [reduce(product, part) for part in parts]):
        step.require_zero(step.record.get("equality"), rest)
    yield Fact(SEMIDEFINITE, sum((_rank_of(part[1], step) for part in parts), -_rank_of(a, step)))


@RULES.add("rank-sylvester", "Sylvester's rank inequality")
def _rank_sylvester(step: CertificateStep) -> Facts:
    a, b = step.matrix("left"), step.matrix("right")
    lost = _rank_of(a, step) + _rank_of(b, step) - _rank_of(product(a, b), step)
    yield Fact(SEMIDEFINITE, step.meaning.size(a.shape[1]) - lost)


@RULES.add("full-rank", "its rank is its number of columns")
def _full_rank(step: CertificateStep) -> Facts:
    a, (known,) = step.matrix("of"), step.premises(ZERO)
    if known.ratio(_rank_of(a, step) - step.meaning.size(a.shape[1])):
        yield from (Fact(INVERTIBLE, each) for each in [a.T * a, a][: 1 + a.is_square])


def _rank_of(matrix: Polynomial, step: CertificateStep) -> Polynomial:
    return step.meaning.apply(LetterKind.RANK, matrix)
