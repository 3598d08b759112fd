"""The moves that take away an inequality: a hypothesis, a lemma, or one that a rule gives."""

from collections.abc import Iterator
from itertools import permutations

from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, Fact
from exactreg.proof.kernel.polynomials import CUT, LOOP, LetterKind, Polynomial, quotient
from exactreg.proof.kernel.rules.order import is_whole
from exactreg.proof.language.terms import SCALAR, Op, dimension
from exactreg.proof.search.decomposing import Decomposer, Move
from exactreg.proof.search.squares import Square, views
from exactreg.proof.search.steps import ProofStep, semidefinite
from exactreg.proof.search.words import as_polynomial, by_word, rotations, single_letter
from exactreg.proof.search.workspace import Workspace


def by_inequalities(search: Decomposer, matrix: Polynomial) -> Iterator[Move]:
    """Take away an inequality, placed where one of its positive terms is a square's core."""
    meaning = search.meaning
    steps = [step for step in search.space.known(SEMIDEFINITE) if len(step.fact.matrix.terms) > 1]
    steps += [step for step in _at_least_one(search.space) if step.fact.matrix.letters() & matrix.letters()]
    steps += [*_trace_bounds(search, matrix), *_determinant_bounds(search, matrix)]
    outers = [Square(meaning.identity(matrix.shape[0]))]
    for monomial, coefficient in matrix.terms.items():
        for view in views(meaning, monomial, matrix.shape):
            if square := search.justified(view._replace(core=None)):
                outers.append(square._replace(times=max(coefficient, -coefficient)))
    for step in steps:
        for outer in dict.fromkeys(outers):
            if outer.side.shape[0] == step.fact.matrix.shape[0]:
                square = outer._replace(core=step)
                yield Move(matrix - square.value, [square].copy)


def _at_least_one(space: Workspace) -> Iterator[ProofStep]:
    """For each dimension, and each whole number that is known to be positive, such as n - k."""
    for name in space.meaning.claim.dims:
        yield semidefinite(space.meaning.size(dimension(name)).minus_identity(), "dimension")
    for sign in space.known(SEMIDEFINITE):
        number = sign.fact.matrix
        nonzero = space.facts.get(Fact(INVERTIBLE, number))
        if nonzero and is_whole(number) and not single_letter(number):
            yield semidefinite(number.minus_identity(), "whole-number", sign, nonzero)


def _trace_bounds(search: Decomposer, matrix: Polynomial) -> Iterator[ProofStep]:
    """tr(A)I >= A, for the traces that multiply something in a positive term."""
    meaning = search.meaning
    loops = [
        scalar[1:]
        for (word, scalars), coefficient in matrix.terms.items()
        for scalar in scalars
        if scalar[0] == LOOP and coefficient > 0 and (word != CUT or len(scalars) > 1)
    ]
    for word in dict.fromkeys(turn for loop in loops for turn in rotations(loop)):
        a = as_polynomial(meaning, word)
        if a == a.T and (sign := search.prove(a, 0)):
            yield semidefinite(a.trace() * meaning.identity(a.shape[0]) - a, "trace-bound", sign)


def _determinant_bounds(search: Decomposer, scalar: Polynomial) -> Iterator[ProofStep]:
    """det(A) >= det(B), for the claim's determinants and that of the identity."""
    meaning = search.meaning
    matrices = [meaning.value(term.operands[0]) for term in meaning.terms if term.op == Op.DET]
    matrices += [meaning.identity(a.shape[0]) for a in matrices]
    for a, b in permutations(dict.fromkeys(matrices), 2) if scalar.shape == SCALAR else ():
        if a.shape == b.shape and (excess := search.prove(a - b, 2)) and (lower := search.prove(b, 2)):
            gap = meaning.apply(LetterKind.DET, a) - meaning.apply(LetterKind.DET, b)
            yield semidefinite(gap, "determinant-order", lower, excess)


def by_convexity(search: Decomposer, matrix: Polynomial) -> Iterator[Move]:
    """Set several inverses against one, K: each inv(A) exceeds its tangent 2K - KAK by a square."""
    meaning = search.meaning
    greater, lesser = [], []
    for word, coefficient in by_word(matrix).items():
        inverse = as_polynomial(meaning, word, size=matrix.shape[0])
        letter = single_letter(inverse)
        if not letter or letter.kind != LetterKind.INV:
            return
        if (weight := search.prove(coefficient, 1)) and (core := search.prove(letter.key[0], 1)):
            greater.append((inverse, core, weight))
        else:
            lesser.append(-coefficient * inverse)
    total = meaning.sum(SCALAR, [weight.fact.matrix for *_, weight in greater]).constant()
    if len(greater) > 1 and len(lesser) == 1 and total:
        point = lesser[0].times(quotient(1, total))
        squares = [Square(inverse - point, core, weights=(weight,)) for inverse, core, weight in greater]
        yield Move(matrix - meaning.sum(matrix.shape, [square.value for square in squares]), squares.copy)
