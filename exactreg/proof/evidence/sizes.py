"""Choosing numbers for the dimensions."""

from collections.abc import Sequence
from random import Random

from exactreg.proof.evidence.evaluation import extent
from exactreg.proof.evidence.values import Instance, UndefinedError
from exactreg.proof.language.sizes import at_least
from exactreg.proof.language.spelling import spell_size
from exactreg.proof.language.terms import ONE, SCALAR, Op, Predicate, Size, Statement, Term, dimension, total

_REPAIRS = 80


def _excess(larger: Size, smaller: Size, margin: int = 0) -> Size:
    return total([larger, smaller.times(-1), Size(-margin)])


class Sizes:
    """What the hypotheses ask of the dimensions, as sizes that must not be negative."""

    def __init__(self, blank: Instance, hypotheses: Sequence[Statement]) -> None:
        claim = blank.scope.claim
        self.names = claim.dims
        self._uncertain = sorted(size for size in claim.sizes if not at_least(size, ONE))
        self._required = [_excess(size, ONE) for size in self._uncertain]
        gaps = []  # Those that are positive in a typical regression.
        for statement in hypotheses:
            rows, columns = statement.sides[0].shape
            if statement.predicate == Predicate.FULL_COLUMN_RANK:
                gaps.append(_excess(rows, columns))
            elif statement.predicate == Predicate.FULL_ROW_RANK:
                gaps.append(_excess(columns, rows))
            elif (
                statement.predicate in (Predicate.EQUAL, Predicate.AT_LEAST, Predicate.GREATER)
                and (rows, columns) == SCALAR
            ):
                self._required += _bounds(blank, statement)
        self._required += gaps
        if "n" in self.names:
            gaps += [_excess(dimension("n"), dimension(name)) for name in self.names if name != "n"]
        self._gaps = [gap for gap in dict.fromkeys(gaps) if gap.multiples]

    def choose(self, rng: Random, low: int, high: int, margin: int = 0) -> dict[str, int]:
        """Sizes from low to high, moved as far as the hypotheses need. A margin keeps n above k."""
        start = {name: rng.randint(low, high) for name in self.names}
        wanted = [_excess(gap, Size(margin)) for gap in self._gaps] if margin else []
        return _repair(start, self._required + wanted, rng) or _repair(start, self._required, rng) or start

    def require_positive(self, dims: dict[str, int]) -> None:
        """A claim says nothing of empty matrices, and `choose` cannot always avoid them."""
        for size in self._uncertain:
            if extent(size, dims) < 1:
                raise UndefinedError(
                    Term(Op.IDENTITY, (), (size, size)),
                    f"No instance was found in which the size {spell_size(size)} is at least 1.",
                )

    def oddness(self, dims: dict[str, int], margin: int = 1) -> int:
        """How far the sizes are from the usual n > k >= 2."""
        return sum(size < 2 for size in dims.values()) + sum(extent(gap, dims) < margin for gap in self._gaps)


def _repair(start: dict[str, int], bounds: list[Size], rng: Random) -> dict[str, int] | None:
    dims = dict(start)
    for _ in range(_REPAIRS):
        broken = next((bound for bound in bounds if extent(bound, dims) < 0), None)
        if broken is None:
            return dims
        if raised := [(name, count) for name, count in broken.multiples if count > 0]:
            name, count = rng.choice(raised)
            dims[name] -= extent(broken, dims) // count
        elif lowered := [name for name, _ in broken.multiples if dims[name] > 1]:
            dims[rng.choice(lowered)] -= 1
        else:
            break
    return None


def _bounds(blank: Instance, statement: Statement) -> list[Size]:
    """The bounds in a relation between dimensions alone, if it seems linear."""
    if any(blank.scope.profile(side).degrees for side in statement.sides):
        return []
    names = sorted(blank.scope.claim.dims)

    def difference(steps: dict[str, int]) -> int:
        dims = {name: 1 + steps.get(name, 0) for name in names}
        left, right = map(Instance(blank.scope, dims, {}, blank.budget).value, statement.sides)
        return int((left - right)[0, 0].floor())

    try:
        base = difference({})
        slopes = {name: difference({name: 1}) - base for name in names}
        if difference(dict.fromkeys(names, 3)) != base + 3 * sum(slopes.values()):
            return []
    except UndefinedError:
        return []
    bound = Size(base - sum(slopes.values()), tuple(item for item in slopes.items() if item[1]))
    if statement.predicate == Predicate.EQUAL:
        return [bound, bound.times(-1)]
    return [_excess(bound, Size(int(statement.predicate == Predicate.GREATER)))]
