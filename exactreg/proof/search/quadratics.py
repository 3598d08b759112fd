"""Reads a symmetric polynomial as a quadratic in one of its letters, so that the square can be completed."""

from collections.abc import Iterator

from exactreg.proof.kernel.meaning import INVERTIBLE
from exactreg.proof.kernel.polynomials import CUT, LetterKind, Polynomial, quotient
from exactreg.proof.language.terms import ONE, SCALAR
from exactreg.proof.search.words import (
    column_coefficient,
    common_scalars,
    divided,
    form_coefficient,
    letter_polynomial,
    letters_of_kind,
    scalar_polynomial,
    split_by_vector,
    without,
)
from exactreg.proof.search.workspace import Workspace

Quadratic = tuple[Polynomial, Polynomial, Polynomial]  # B, W and C in B'WB + B'C + C'B + ...


def borders(space: Workspace, matrix: Polynomial) -> Iterator[tuple[Polynomial, Polynomial, bool]]:
    """Sides S and cores W such that S'WS holds every term with some letter, and whether it is the whole."""
    quadratics = [*_in_vectors(matrix), *_in_scalars(matrix)] if matrix.shape == SCALAR else _in_ends(matrix)
    later = []
    for side, core, cross in quadratics:
        if core and side.T * core * side == matrix:
            yield side, core, True
        elif core and space.numerics.may_be_semidefinite(core):
            later.append((side, core, cross))
    for side, core, cross in later:
        for inverse in _inverses(space, core) if cross else [core.times(0)]:
            if not space.normal(core * inverse * cross - cross):
                yield side + space.normal(inverse * cross), core, False
                break


def _in_vectors(scalar: Polynomial) -> Iterator[Quadratic]:
    algebra = scalar.algebra
    for character in sorted(scalar.letters(), reverse=True):
        letter = letter_polynomial(algebra, character)
        if letter.shape != SCALAR and ONE in letter.shape:
            vector = letter if letter.shape[1] == ONE else letter.T
            uses = split_by_vector(scalar, vector)
            cross = column_coefficient(vector, uses["column"], ONE).T.times(quotient(1, 2))
            yield vector, form_coefficient(vector, uses["quadratic"]), cross


def _in_scalars(polynomial: Polynomial) -> Iterator[Quadratic]:
    algebra = polynomial.algebra
    for scalar in sorted({s for _, scalars in polynomial.terms for s in scalars if scalars.count(s) == 2}):
        core, cross = (
            algebra.collect(
                SCALAR,
                (
                    ((CUT, without(scalars, [scalar] * power) or ()), c)
                    for (_, scalars), c in polynomial.terms.items()
                    if min(scalars.count(scalar), 2) == power
                ),
            )
            for power in (2, 1)
        )
        yield scalar_polynomial(algebra, scalar), core, cross.times(quotient(1, 2))


def _in_ends(matrix: Polynomial) -> Iterator[Quadratic]:
    """The borders are the letters that words end with, and the identity."""
    algebra = matrix.algebra
    for last in sorted({word[-1] for word, _ in matrix.terms if word}, reverse=True):
        side, first = letter_polynomial(algebra, last), algebra.reversed(last)
        inner, outer = [], []
        for (word, scalars), c in matrix.terms.items():
            if word.startswith(first) and len(word) > 1 and word.endswith(last):
                inner.append(((word[1:-1], scalars), c))
            elif word.startswith(first):
                outer.append(((word[1:], scalars), quotient(c, 2) if word == last else c))
        size = side.shape[0]
        yield side, algebra.collect((size, size), inner), algebra.collect(side.shape, outer)


def _inverses(space: Workspace, core: Polynomial) -> Iterator[Polynomial]:
    """Matrices that may be a generalised inverse of the core."""
    meaning = space.meaning
    scale = meaning.number(1)
    normal = space.normal(core)
    for scalar in common_scalars(normal):
        if reciprocal := space.inverse_of(scalar_polynomial(meaning, scalar)):
            scale, normal = scale * reciprocal, divided(normal, (scalar,))
    for step in space.known(INVERTIBLE):
        if step.fact.matrix.ratio(normal):
            space.inverse_of(step.fact.matrix)
    pairs = [(a, inverse) for a, inverse in space.inverses.items() if a.shape == core.shape]
    for a, inverse in [*pairs, *((inverse, a) for a, inverse in pairs)]:
        if ratio := space.normal(a).ratio(normal):
            yield scale * inverse.times(ratio)
    yield scale * meaning.identity(core.shape[0]).times(quotient(1, normal.constant() or 1))
    for p, _ in letters_of_kind(meaning, LetterKind.PINV):
        yield from (scale * q for q in (p, p * p.T, p.T * p) if q.shape == core.shape)
