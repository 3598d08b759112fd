"""Refuting an optimum, by another admissible point that is at least as good."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import arb_mat, fmpq, fmpq_mat

from exactreg.proof.evidence.balls import Value, decide, is_nonzero, midpoints
from exactreg.proof.evidence.matrices import negative_direction, null_projector, unit, vstack
from exactreg.proof.evidence.undefined import OutsideError, UndefinedError
from exactreg.proof.evidence.valuation import Valuation
from exactreg.proof.syntax.terms import Predicate, Statement, Term

_HALVINGS = 24
_MOST_CURVED = 12  # Entries of the variables, for which the curvature is worked out.


class Rival(NamedTuple):
    """The claimed point and another, with the objective at each. With no other, it is out of the domain."""

    claimed: Sequence[Value]
    other: Sequence[Value] = ()
    objectives: Sequence[Value] = ()


def rival(instance: Valuation, statement: Statement) -> Rival | None:
    """Raises OutsideError if the claimed point is not admissible: that it is may be a proviso."""
    objective, *rest = statement.sides
    variables, optimum = rest[: len(rest) // 2], rest[len(rest) // 2 :]
    scope, names = instance.scope, {variable.value for variable in variables}
    claimed = [instance.enclosure(term) for term in optimum]
    for variable, term, value in zip(variables, optimum, claimed):
        if any(decide(each, value) is False for each in scope.claim.symbols[variable.value].assume):
            if scope.strict:
                return Rival(claimed)
            raise OutsideError(term, f"The claimed value of {variable.value} never lay in its domain.")
    there = _moved(instance, variables, claimed)
    best = there.enclosure(objective)
    sign = 1 if statement.predicate == Predicate.ARGMIN else -1
    limits = [
        hypothesis
        for hypothesis in scope.claim.hypotheses
        if hypothesis.predicate != Predicate.NORMAL
        and any(not names.isdisjoint(scope.profile(side).degrees) for side in hypothesis.sides)
    ]
    for point in _candidates(instance, there, objective, variables, sign):
        if not any(is_nonzero(_less(a, b)) for a, b in zip(point, claimed)):
            continue
        with suppress(UndefinedError):
            other = _moved(instance, variables, point)
            if all(map(other.meets, limits)):
                value = other.enclosure(objective)
                if decide(Predicate.AT_LEAST, _less(best, value) * sign):
                    return Rival(claimed, point, (best, value))
    return None


def _less(a: Value, b: Value) -> Value:
    return a - b if type(a) is type(b) else arb_mat(a) - arb_mat(b)


def _moved(instance: Valuation, variables: Sequence[Term], point: Sequence[Value]) -> Valuation:
    for variable, value in zip(variables, point):
        instance = instance.replacing(variable.value, value)
    return instance


def _candidates(
    instance: Valuation, there: Valuation, objective: Term, variables: Sequence[Term], sign: int
) -> Iterator[Sequence[Value]]:
    """The instance's own point, and in a thorough search, those that the slope and curvature suggest."""
    yield [instance.values[variable.value] for variable in variables]
    if not instance.scope.thorough:
        return
    claimed = [there.values[variable.value] for variable in variables]
    yield [-value for value in claimed]
    start = _column([value if isinstance(value, fmpq_mat) else _rounded(value) for value in claimed])
    size = start.nrows()

    def point(column: fmpq_mat) -> list[fmpq_mat]:
        entries = iter(column.entries())
        shapes = map(instance.shape, variables)
        return [fmpq_mat(r, c, [next(entries) for _ in range(r * c)]) for r, c in shapes]

    def gradient(at: Valuation) -> fmpq_mat:
        slopes = [at.enclosure(instance.scope.derivatives.gradient(objective, each)) for each in variables]
        return _column([midpoints(slope) * int(is_nonzero(slope)) for slope in slopes]) * sign

    with suppress(UndefinedError):
        slope = gradient(there)
        directions = [-slope / max(map(abs, slope.entries()))] if slope else []
        if not slope and size <= _MOST_CURVED:
            nearby = (_moved(instance, variables, point(start + unit(size, 1, i))) for i in range(size))
            curvature = vstack([gradient(each).transpose() for each in nearby])
            curvature += curvature.transpose()
            flat = [fmpq_mat(size, 1, row) for row in null_projector(curvature).numer_denom()[0].tolist()]
            directions = [each for each in (negative_direction(curvature), *flat) if each][:1]
        for direction in directions:
            simple = fmpq_mat(size, 1, [entry.round() for entry in direction.entries()])
            for halvings in range(_HALVINGS):
                yield from (point(start + step / 2**halvings) for step in (simple, direction))


def _column(blocks: Sequence[fmpq_mat]) -> fmpq_mat:
    return fmpq_mat([[entry] for block in blocks for entry in block.entries()])


def _rounded(value: Value) -> fmpq_mat:
    return fmpq_mat(
        [[fmpq((entry * 100).round(), 100) for entry in row] for row in midpoints(value).tolist()]
    )
