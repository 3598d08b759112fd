"""The textbook's trick: a difference of two squares is often the square of the difference."""

from collections.abc import Callable
from contextlib import suppress
from itertools import combinations

from exactreg.proof.evidence.values import UndefinedError
from exactreg.proof.kernel.polynomials import LetterKind, Polynomial
from exactreg.proof.language.terms import ONE, SCALAR, Op
from exactreg.proof.search.squares import Square
from exactreg.proof.search.steps import ProofStep
from exactreg.proof.search.words import common_scalars, letters_of_kind, scalar_polynomial
from exactreg.proof.search.workspace import Workspace

_MOST_SIDES = 32


def guess_square(
    space: Workspace, matrix: Polynomial, semidefinite: Callable[[Polynomial], ProofStep | None]
) -> list[Square] | None:
    """Try the claim's own expressions, and their differences, as the side of one square."""
    meaning, numerics = space.meaning, space.numerics
    if not numerics.instances:
        return None
    scalars = [scalar_polynomial(meaning, s) for s in common_scalars(space.normal(matrix)) if len(s) == 1]
    weights = tuple(filter(None, map(semidefinite, scalars)))
    parts = [meaning.value(term) for term in meaning.terms if term.op not in (Op.NEG, Op.NUMBER, Op.ZEROS)]
    parts += [
        j * p
        for partition in space.partitions
        for j in partition
        for p in parts
        if p.shape == (j.shape[1], ONE)
    ]
    either_way = [side for part in (*space.coefficients, *parts) for side in (part, part.T)]
    fitting = dict.fromkeys(
        side for side in either_way if side.shape[1] == matrix.shape[1] and side.shape != SCALAR
    )
    pool = sorted(fitting, key=lambda side: len(side.terms))
    cores = [
        p
        for p, _ in letters_of_kind(meaning, LetterKind.SYMBOL, LetterKind.LET, LetterKind.INV)
        if p == p.T and p.shape != SCALAR
    ]
    with suppress(UndefinedError):
        target = numerics.value(matrix, 0)
        factor = numerics.value(Square(meaning.number(1), weights=weights).value, 0)[0, 0]
        sides = [(side, numerics.value(side, 0)) for side in pool[:_MOST_SIDES]]
        options = [(a, a.times(0), value) for a, value in sides]
        options += [(a, b, u - v) for (a, u), (b, v) in combinations(sides, 2) if a.shape == b.shape]
        for core in [None, *cores]:
            middle = numerics.value(core, 0) if core else 1
            for a, b, value in options:
                meaning.budget.check()
                fits = not core or core.shape[1] == a.shape[0]
                if not fits or value.transpose() * middle * value * factor != target:
                    continue
                square = Square(a - b, semidefinite(core) if core else None, 1, weights)
                difference = matrix - square.value
                if numerics.may_be_zero(difference) and space.vanishes(difference, space.effort):
                    return [square]
    return None
