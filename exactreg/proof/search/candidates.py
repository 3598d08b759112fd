"""Matrices that may be the inverse of a given one."""

from collections.abc import Iterator
from functools import reduce
from itertools import permutations
from operator import mul

from exactreg.proof.kernel.meaning import INVERTIBLE
from exactreg.proof.kernel.polynomials import CUT, LOOP, LetterKind, Polynomial
from exactreg.proof.language.terms import SCALAR
from exactreg.proof.search.rewriting import Rewriter
from exactreg.proof.search.words import (
    as_polynomial,
    letter_polynomial,
    letters_of_kind,
    single_letter,
    substituted,
)
from exactreg.proof.search.workspace import Workspace

_MOST_CANDIDATES = 400


def updated_inverse(space: Workspace, matrix: Polynomial) -> Polynomial | None:
    """As in Woodbury's identity, the inverse of inv(C) + V inv(A) U is C - CV inv(A + UCV) UC."""
    identity = space.meaning.identity(matrix.shape[0])
    pairs = [pair for pair in space.inverses.items() if pair[0].shape == matrix.shape]
    for base, inverse in [(identity, identity), *pairs, *(pair[::-1] for pair in pairs)]:
        for update in dict.fromkeys((matrix - base, _opened(space, matrix) - base)):
            for variant in _with_other_inverse(space, update) if len(update.terms) == 1 else ():
                candidate = inverse - inverse * variant * inverse
                error = (candidate * matrix).minus_identity()
                if space.numerics.may_be_zero(error) and space.vanishes(error, space.effort):
                    return candidate
    return None


def _with_other_inverse(space: Workspace, update: Polynomial) -> Iterator[Polynomial]:
    """A monomial with a known inverse in the place of another, or between its first letter and the rest."""
    inverses = [inverse for inverse in space.inverses.values() if single_letter(inverse)]
    for old, new in permutations(inverses, 2):
        if old.shape == new.shape and old.letters() <= update.letters():
            yield substituted(update, old, new)
    (((word, scalars), coefficient),) = update.terms.items()
    if len(word) > 1 and CUT not in word:
        first, rest = as_polynomial(space.meaning, word[0]), as_polynomial(space.meaning, word[1:], scalars)
        yield from (
            (first * new * rest).times(coefficient) for new in inverses if new.shape[0] == first.shape[1]
        )


def _opened(space: Workspace, matrix: Polynomial) -> Polynomial:
    """With its abbreviations written out, but not simplified."""
    definitions = Rewriter(space.system.ordering, [rule for rule in space.system.rules if rule.unfolds])
    return definitions.normal(matrix)


def short_products(space: Workspace, matrix: Polynomial) -> Iterator[Polynomial]:
    """Products of known inverses, left inverses and block selectors, in the shape of a left inverse."""
    meaning = space.meaning
    rows, columns = matrix.shape
    symbols = [p for p, _ in letters_of_kind(meaning, LetterKind.SYMBOL)]
    pieces = [j for partition in space.partitions for selector in partition for j in (selector, selector.T)]
    pieces += [p.T for p in symbols if p.shape != SCALAR and space.numerics.constant(p.T * p)]
    for step in space.known(INVERTIBLE):
        pieces += _left_inverses(space, step.fact.matrix, matrix.shape == SCALAR)
    pieces = list(dict.fromkeys(pieces))
    level = [p for p in pieces if p.shape[1] == rows]
    yield from (p for p in [*level, *symbols, *(p.T for p in symbols)] if p.shape == (columns, rows))
    for _ in range(2):
        level = [p * q for q in level for p in pieces if p.shape[1] == q.shape[0]][:_MOST_CANDIDATES]
        yield from (p for p in level if p.shape[0] == columns)


def _left_inverses(space: Workspace, a: Polynomial, scalars_too: bool) -> Iterator[Polynomial]:
    """Those that an invertible matrix offers: of itself, of its inverse, and of B if it is B'WB."""
    meaning, letter = space.meaning, single_letter(a)
    if letter and letter.kind == LetterKind.INV:
        return
    inverse = meaning.apply(LetterKind.INV, a)
    if scalars_too or a.shape != SCALAR:
        yield from (inverse, inverse.T, a)
    if len(a.terms) == 1 and not letter:
        ((word, scalars),) = a.terms
        letters = word.replace(CUT, "") or "".join(scalars[:1])
        if len(letters) > 1 and letters[0] != LOOP:
            yield reduce(mul, (letter_polynomial(meaning, c) for c in letters[:-1]), inverse)
