"""Making a counterexample small enough to check by hand."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from exactreg.numbers.rational import to_fraction
from exactreg.proof.budget import ExhaustedError
from exactreg.proof.evidence.draws import ALIGNED, DEGENERATE, SCALED, SMALL, TINY
from exactreg.proof.evidence.matrices import identity, is_symmetric, negative_direction
from exactreg.proof.evidence.sampler import Sampler, UnmetError
from exactreg.proof.evidence.values import Instance, UndefinedError
from exactreg.proof.language.terms import Predicate, Statement

Rows = list[list[Fraction]]
_SECONDS = 1.0
_REDRAWS = 60
_REDRAWS_IF_LARGE = 1500
_LARGE = 4  # A dimension above this is worth much work to avoid.
_ENOUGH = 8  # Counterexamples of the best sizes, to choose the simplest from.
_STYLES = (TINY, SMALL, TINY, DEGENERATE, TINY, SCALED, TINY, ALIGNED)
_ORDERINGS = (
    Predicate.AT_LEAST,
    Predicate.GREATER,
    Predicate.POSITIVE_SEMIDEFINITE,
    Predicate.POSITIVE_DEFINITE,
)


class Counterexample(NamedTuple):
    dims: dict[str, int]
    values: dict[str, Rows]
    statement: Statement  # The goal that fails.
    sides: tuple[Rows, ...]
    direction: Rows | None  # A column v with v'(L - R)v < 0, where an ordering of symmetric matrices fails.


def present(sampler: Sampler, found: Instance) -> Counterexample:
    """The simplest counterexample that a little more work finds, starting from any one."""
    best = _verified(sampler, found)
    with suppress(ExhaustedError):  # A large counterexample is still a counterexample.
        for smaller in _improvements(sampler, found):
            found = smaller
        best = _verified(sampler, found)
    return best


def _verified(sampler: Sampler, found: Instance) -> Counterexample:
    fresh = Instance(sampler.scope, found.dims, found.values, sampler.budget)
    goal = sampler.failing_goal(fresh)
    if goal is None or not sampler.refutes(fresh):
        raise AssertionError("A counterexample failed when it was evaluated again.")
    sides = [fresh.value(side) for side in goal.sides]
    difference = sides[0] - sides[1] if len(sides) == 2 else sides[0]
    ordered = goal.predicate in _ORDERINGS and is_symmetric(difference)
    direction = negative_direction(difference) if ordered else None
    values = {name: _rows(fresh.values[name]) for name in sampler.claim.symbols}
    column = None if direction is None else _rows(direction)
    return Counterexample(dict(fresh.dims), values, goal, tuple(map(_rows, sides)), column)


def _rows(matrix: fmpq_mat) -> Rows:
    return [[to_fraction(entry) for entry in row] for row in matrix.tolist()]


def _improvements(sampler: Sampler, best: Instance) -> Iterator[Instance]:
    """Ever simpler counterexamples, for a part of the time left."""
    reserve = max(sampler.budget.remaining / 2, sampler.budget.remaining - _SECONDS)
    best = Instance(best.scope, best.dims, best.values, sampler.budget)
    for candidate in _redrawn(sampler, best):
        if sampler.budget.remaining < reserve:
            return
        if candidate is not None and _cost(sampler, candidate) < _cost(sampler, best):
            yield (best := candidate)
    for name in [*best.values] * 2:
        for cell in [None, *range(len(best.values[name].entries()))]:
            for value in _simpler(best.values[name], cell):
                if sampler.budget.remaining < reserve:
                    return
                if sampler.refutes(candidate := best.replacing(name, value)):
                    yield (best := candidate)
                    break


def _redrawn(sampler: Sampler, found: Instance) -> Iterator[Instance | None]:
    """New counterexamples with small entries, of sizes no worse; None for each draw that is not one."""
    rng, sizes, dims, hits = sampler.rng, sampler.sizes, found.dims, 0
    tidiest = sizes.choose(rng, 2, 2, 1)
    for attempt in range(_REDRAWS_IF_LARGE):
        options = [tidiest, sizes.choose(rng, 2, 3, 1), sizes.choose(rng, 1, 3)]
        better = [option for option in options if _size_cost(sampler, option) < _size_cost(sampler, dims)]
        chosen = rng.choice(better) if better and rng.random() < 0.7 else dims
        candidate = None
        with suppress(UnmetError, UndefinedError):
            drawn = sampler.draw(chosen, rng.choice(_STYLES), explore=rng.random() < 0.5)
            if sampler.failing_goal(drawn):
                candidate, hits, dims = drawn, hits + 1 if chosen == dims else 1, chosen
        yield candidate
        large = better and max(dims.values()) > _LARGE
        if (hits >= _ENOUGH and not better) or (attempt >= _REDRAWS and not large):
            return


def _simpler(matrix: fmpq_mat, cell: int | None) -> Iterator[fmpq_mat]:
    """The matrix made simpler in one entry, or as a whole if none is named."""
    if cell is None:
        whole = [identity(matrix.nrows())] if matrix.nrows() == matrix.ncols() else []
        whole.append(fmpq_mat(matrix.numer_denom()[0]))
        for divisor in (1000, 100, 10, 3, 1):
            whole.append(fmpq_mat([[(entry / divisor).round() for entry in row] for row in matrix.tolist()]))
        yield from (value for value in whole if _length(value) < _length(matrix))
        return
    i, j = divmod(cell, matrix.ncols())
    for entry in (0, 1, -1, 2, -2, 3):
        if _digits(fmpq(entry)) < _digits(matrix[i, j]):
            changed = fmpq_mat(matrix)
            changed[i, j] = entry
            if i != j and is_symmetric(matrix):
                changed[j, i] = entry
            yield changed


def _digits(entry: fmpq) -> int:
    return int(2 * entry.p.bit_length() + (entry < 0) + 6 * (entry.q - 1).bit_length())


def _length(matrix: fmpq_mat) -> int:
    return sum(map(_digits, matrix.entries()))


def _size_cost(sampler: Sampler, dims: dict[str, int]) -> tuple[int, int]:
    return sampler.sizes.oddness(dims), sum(dims.values())


def _cost(sampler: Sampler, instance: Instance) -> tuple[int, ...]:
    """Prefer small sizes, then few fractions, because changing single entries seldom removes those."""
    values = instance.values.values()
    fractions = sum(value.numer_denom()[1] != 1 for value in values)
    return *_size_cost(sampler, instance.dims), fractions, sum(map(_length, values))
