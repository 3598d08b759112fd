"""What a proof asks of the sizes: that each is at least 1, and what its provisos force."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement, islice
from typing import Literal, NamedTuple

from exactreg.proof.language.claim import Claim
from exactreg.proof.sizes import Ranks, excess
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.canonical import read_term
from exactreg.proof.syntax.shapes import as_size, at_least
from exactreg.proof.syntax.spelling import spell_size
from exactreg.proof.syntax.terms import ONE, Predicate, Size, Statement, Term, total

_MOST_ADDED = 3  # Bounds that are added up to show another.
_MOST_SUMS = 500  # Past these, a size is stated as a proviso, which is never wrong.


class Forced(NamedTuple):
    size: Size
    sign: Literal["=", "<="]
    bound: Size

    def __str__(self) -> str:
        return f"{spell_size(self.size)} {self.sign} {spell_size(self.bound)}"


def size_provisos(claim: Claim) -> list[Statement]:
    """`size >= 1` for each size in the claim that its hypotheses may leave below 1."""
    known = _bounds(claim)
    open_ = [size for size in sorted(claim.sizes) if _grounds(excess(size, ONE), known) is None]
    needed = [size for size in open_ if not any(other != size and at_least(size, other) for other in open_)]
    one = shapes.number(1)
    return [Statement(Predicate.AT_LEAST, (read_term(spell_size(size), claim), one)) for size in needed]


def size_hypotheses(claim: Claim) -> list[Statement]:
    """The hypotheses that keep the other sizes at 1 or more."""
    known = _bounds(claim)
    used = {bound for size in claim.sizes for bound in _grounds(excess(size, ONE), known) or ()}
    return [hypothesis for bound, hypothesis in known.items() if bound in used]


def forced_sizes(claim: Claim, provisos: Sequence[Term]) -> list[Forced]:
    """Where the provisos fix or cap a size, as an invertible x*x' forces n = 1."""
    if not provisos:
        return []
    known = list(_bounds(claim))
    ranks = Ranks(claim)
    limits = {
        excess(bound, term.shape[0]): (term.shape[0], bound) for term in provisos for bound in ranks.of(term)
    }
    forced: dict[Size, Forced] = {}
    for gap, (side, bound) in limits.items():
        if _grounds(gap, known) is not None or gap.times(-1) in forced:
            continue
        if _grounds(gap.times(-1), [*known, *limits]) is not None:
            forced[gap] = Forced(side, "=", bound)
        elif not bound.multiples and not any(other != gap and at_least(gap, other) for other in limits):
            forced[gap] = Forced(side, "<=", bound)
    return list(forced.values())


def _bounds(claim: Claim) -> dict[Size, Statement]:
    """Sizes that a hypothesis keeps from being negative."""
    bounds: dict[Size, Statement] = {}
    for hypothesis in claim.hypotheses:
        for bound in _stated_bounds(hypothesis, claim.dims):
            bounds.setdefault(bound, hypothesis)
    return bounds


def _stated_bounds(hypothesis: Statement, dims: Sequence[str]) -> Iterator[Size]:
    predicate, sides = hypothesis
    if predicate in (Predicate.FULL_COLUMN_RANK, Predicate.FULL_ROW_RANK):
        yield excess(*sides[0].shape).times(1 if predicate == Predicate.FULL_COLUMN_RANK else -1)
    elif predicate in (Predicate.EQUAL, Predicate.AT_LEAST, Predicate.GREATER):
        with suppress(shapes.ShapeError):
            gap = excess(as_size(sides[0], dims), as_size(sides[1], dims))
            yield excess(gap, ONE) if predicate == Predicate.GREATER else gap
            if predicate == Predicate.EQUAL:
                yield gap.times(-1)


def _grounds(size: Size, bounds: Iterable[Size]) -> tuple[Size, ...] | None:
    """The fewest bounds that show that a size is not negative, if a few do."""
    bounds = list(bounds)
    sums = (each for count in range(_MOST_ADDED + 1) for each in combinations_with_replacement(bounds, count))
    return next((chosen for chosen in islice(sums, _MOST_SUMS) if at_least(size, total(chosen))), None)
