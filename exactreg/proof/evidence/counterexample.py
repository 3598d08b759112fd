"""Making a counterexample small enough to check by hand."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from exactreg.numbers.precision import working
from exactreg.numbers.rational import to_fraction
from exactreg.proof.budget import ExhaustedError
from exactreg.proof.evidence import laws, optima
from exactreg.proof.evidence.balls import BITS, Value, midpoints
from exactreg.proof.evidence.draws import ALIGNED, DEGENERATE, SCALED, SMALL, TINY
from exactreg.proof.evidence.matrices import identity, is_symmetric, negative_direction
from exactreg.proof.evidence.sampler import Sampler, UnmetError
from exactreg.proof.evidence.values import Instance, UndefinedError
from exactreg.proof.syntax.terms import COMPOUND, OPTIMA, Predicate, Statement

Rows = list[list[Fraction | Decimal]]  # A Decimal is an irrational number, rounded.
_WORK = 25_000  # The operations spent on making a counterexample simpler.
_DIGITS = 6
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
    indices: Mapping[str, int] = {}  # The row of each free index, from 1.
    flaw: laws.Flaw | None = None  # What differs, for a law. `sides` has the value found and the one needed.
    points: tuple[tuple[Rows, ...], ...] = ()  # A claimed optimum and its rival. `sides` has the objectives.


def present(sampler: Sampler, found: Instance) -> Counterexample:
    """The simplest counterexample that a little more work finds, starting from any one."""
    best = _verified(sampler, found)
    with suppress(ExhaustedError):  # A large counterexample is still a counterexample.
        for smaller in _improvements(sampler, found):
            found = smaller
        best = _verified(sampler, found)
    return best


def _verified(sampler: Sampler, found: Instance) -> Counterexample:
    fresh = Instance(sampler.scope, found.dims, found.values, sampler.budget, found.positions)
    goal = sampler.failing_goal(fresh)
    if goal is None or not sampler.refutes(fresh):
        raise AssertionError("A counterexample failed when it was evaluated again.")
    with closing(fresh.everywhere(*goal.sides)) as rows:
        positions = next(dict(fresh.positions) for _ in rows if fresh.decide_here(goal) is False)
    fresh.positions.update(positions)
    values = {name: _rows(fresh.values[name]) for name in sampler.claim.symbols}
    indices = {index.name: row + 1 for index, row in positions.items()}
    example = Counterexample(dict(fresh.dims), values, goal, (), None, indices)
    with working(BITS):
        if goal.predicate in OPTIMA and (rival := optima.rival(fresh, goal)):
            points = tuple(tuple(map(_rows, point)) for point in (rival.claimed, rival.other) if point)
            return example._replace(sides=_apart(rival.objectives), points=points)
        if goal.predicate in COMPOUND and (flaw := laws.flaw(fresh, goal)):
            sides = [side for side in (flaw.found, flaw.needed) if side is not None]
            return example._replace(sides=_apart(sides), flaw=flaw._replace(found=None, needed=None))
    sides = [fresh.enclosure(side) for side in goal.sides]
    if goal.predicate in _ORDERINGS and all(isinstance(side, fmpq_mat) for side in sides):
        difference = midpoints(sides[0] - sides[1] if len(sides) == 2 else sides[0])
        if is_symmetric(difference) and (direction := negative_direction(difference)) is not None:
            example = example._replace(direction=_rows(direction))
    return example._replace(sides=_apart(sides))


def _rows(matrix: Value, digits: int = _DIGITS) -> Rows:
    rows = [[to_fraction(entry) for entry in row] for row in midpoints(matrix).tolist()]
    if isinstance(matrix, fmpq_mat):
        return [[*row] for row in rows]
    divide = Context(prec=digits).divide
    return [
        [Decimal(0) if 0 in ball else divide(mid.numerator, mid.denominator) for mid, ball in zip(*pair)]
        for pair in zip(rows, matrix.tolist())
    ]


def _apart(sides: Sequence[Value]) -> tuple[Rows, ...]:
    """With enough digits to tell the sides from each other."""
    digits = _DIGITS
    if len(sides) == 2 and not all(isinstance(side, fmpq_mat) for side in sides):
        left, right = map(midpoints, sides)
        gap, size = (max(map(abs, each.entries())) for each in (left - right, left))
        while digits < BITS // 4 and gap * 10 ** (digits - 2) < size:
            digits += 1
    return tuple(_rows(side, digits) for side in sides)


def _improvements(sampler: Sampler, best: Instance) -> Iterator[Instance]:
    """Ever simpler counterexamples, for a fixed amount of work."""
    limit = sampler.scope.work + _WORK * (1 if max(best.dims.values(), default=0) <= _LARGE else 3)
    best = Instance(best.scope, best.dims, best.values, sampler.budget, best.positions)
    for candidate in _redrawn(sampler, best):
        if sampler.scope.work > limit:
            break
        if candidate is not None and _cost(sampler, candidate) < _cost(sampler, best):
            yield (best := candidate)
    limit = sampler.scope.work + _WORK
    for name in [*best.values] * 2:
        for cell in [None, *range(len(best.values[name].entries()))]:
            for value in _simpler(midpoints(best.values[name]), cell):
                if sampler.scope.work > limit:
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
    values = [*map(midpoints, instance.values.values())]
    fractions = sum(value.numer_denom()[1] != 1 for value in values)
    return *_size_cost(sampler, instance.dims), fractions, sum(map(_length, values))
