"""The moves that take away part of a square: the inequalities of Bessel, and of Cauchy and Schwarz."""

from collections.abc import Iterator
from functools import partial, reduce
from operator import mul

from exactreg.proof.kernel.meaning import BASIS
from exactreg.proof.kernel.polynomials import LetterKind, Polynomial
from exactreg.proof.language.terms import ONE, SCALAR, Op, dimension
from exactreg.proof.search.decomposing import Decomposer, Move, Squares
from exactreg.proof.search.squares import Square, learn_root, squares_step
from exactreg.proof.search.steps import ProofStep
from exactreg.proof.search.words import letters_of_kind, single_letter
from exactreg.proof.search.workspace import BRIEF, Workspace


def by_projecting(search: Decomposer, matrix: Polynomial, version: Polynomial) -> Iterator[Move]:
    """Take away a term of this version of the matrix that is a square, whole or in part."""
    for square in _positive_parts(search, version):
        yield Move(matrix - square.value, [square].copy)
        for reading in search.readings(square, 2):
            yield from _bessel(search, matrix, reading)


def by_stated_products(search: Decomposer, matrix: Polynomial) -> Iterator[Move]:
    """Where the claim's greater side is a product of two squares, Cauchy and Schwarz may apply to it."""
    meaning = search.meaning
    for goal in meaning.claim.goals:
        op, factors, shape, _ = goal.sides[0]
        if op != Op.MUL or shape != SCALAR or search.space.normal(meaning.facts(goal)[0].matrix) != matrix:
            continue
        values = list(map(meaning.value, factors))
        for cut in range(1, len(values)):
            first = reduce(mul, values[:cut])
            if first.shape == SCALAR and (weight := search.prove(first, 1)):
                for part in search.parts(reduce(mul, values[cut:])):
                    for reading in search.readings(part._replace(weights=(weight, *part.weights)), 2):
                        yield from _cauchy_schwarz(search, matrix, reading, weight)


def _positive_parts(search: Decomposer, matrix: Polynomial) -> Iterator[Square]:
    """The terms that are squares, among them 1 as u'u and n as tr(I)."""
    meaning = search.meaning
    for monomial, coefficient in matrix.terms.items():
        for square in search.term_squares(matrix, monomial) if coefficient > 0 else ():
            yield square
            if square.side.shape == SCALAR and not square.core:
                for step in search.space.known(BASIS):
                    yield square._replace(side=step.fact.matrix * square.side)
                for weight in square.weights:
                    letter = single_letter(weight.fact.matrix)
                    if letter and letter.kind == LetterKind.DIMENSION:
                        rest = square._replace(weights=tuple(w for w in square.weights if w is not weight))
                        size = dimension(letter.key)
                        yield rest._replace(side=meaning.identity(size) * square.side, traced=True)


def _bessel(search: Decomposer, matrix: Polynomial, square: Square) -> Iterator[Move]:
    """A square splits into its projection and the rest. Either may be taken away."""
    for projected in _projections(search, square.middle):
        for part in (square.middle - projected, projected):
            yield Move(matrix - square.around(part), partial(search.inside, part, square))
    for weight in square.weights:
        yield from _cauchy_schwarz(search, matrix, square, weight)


def _projections(search: Decomposer, core: Polynomial) -> list[Polynomial]:
    """Matrices between 0 and the core: WC inv(C'WC + ...) C'W, and the known projections if it is I."""
    space, meaning, size = search.space, search.meaning, core.shape[0]
    key = ("projections", core)
    if key in space.memory:
        return space.memory[key]
    found = []
    for p, letter in letters_of_kind(meaning):
        if letter.kind == LetterKind.PINV or (
            letter.kind == LetterKind.INV and letter.key[0] in space.inverses
        ):
            for part in search.parts(letter.key[0]) if letter.key[0] == letter.key[0].T else ():
                for reading in search.readings(part, 1):
                    if reading.middle == core and not reading.traced:
                        half = Square(reading.side.T * core, None, reading.times, reading.weights)
                        found.append(half.around(p))
        if core.constant() == 1 and size != ONE:
            options = [p, p * p.T, p.T * p]
            if letter.kind == LetterKind.PINV:
                options += [p * letter.key[0], letter.key[0] * p]
            if letter.kind == LetterKind.ONES and letter.key == size:
                options.append(p * p.T * (space.inverse_of(meaning.size(size)) or meaning.number(1)))
            found[:0] = [q for q in options if q.shape == core.shape and space.numerics.ratio(q, core) == 1]
    distinct = {space.normal(projection): projection for projection in reversed(found)}
    space.memory[key] = [p for normal, p in reversed(distinct.items()) if normal != space.normal(core)]
    return space.memory[key]


def _cauchy_schwarz(
    search: Decomposer, matrix: Polynomial, square: Square, weight: ProofStep
) -> Iterator[Move]:
    """(a'Wa) B'WB is at least (a'WB)'(a'WB). So it is with traces, where a is a matrix."""
    others = list(square.weights)
    others.remove(weight)
    outer = Square(search.meaning.identity(matrix.shape[0]), None, square.times, tuple(others))
    main = square._replace(times=1, weights=(weight,))
    for part in search.parts(weight.fact.matrix):
        for first in search.readings(part, 2):
            fits = (
                square.traced and first.side.shape == square.side.shape if first.traced else not square.traced
            )
            if fits and first.middle == square.middle and first.side.shape[0] != ONE:
                inner = first.side.T * first.middle * square.side
                inner = inner.trace() if first.traced else inner
                gap = main.value - inner.T * inner
                yield Move(matrix - outer.around(gap), partial(_by_cases, search, first, main, inner, outer))


def _by_cases(
    search: Decomposer, first: Square, main: Square, inner: Polynomial, outer: Square
) -> Squares | None:
    scalar, gap = main.weights[0].fact.matrix, main.value - inner.T * inner

    def case(branch: Workspace, supposed: ProofStep) -> ProofStep | None:
        if reciprocal := branch.inverse_of(scalar):
            side = main.side - reciprocal * first.side * inner
            return squares_step(branch, gap, [main._replace(side=side)], branch.effort)
        learn_root(branch, first, BRIEF)
        return squares_step(branch, gap, [], BRIEF)

    step = search.space.by_cases(scalar, case)
    return [outer._replace(core=step)] if step else None
