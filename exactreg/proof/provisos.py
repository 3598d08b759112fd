"""What a proof asks of the sizes: that each is at least 1, and what its provisos force."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement, islice
from typing import Literal, NamedTuple

from exactreg.proof.language import shapes
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.shapes import as_size, at_least
from exactreg.proof.language.spelling import spell_size
from exactreg.proof.language.terms import ONE, SCALAR, Op, Predicate, Size, Statement, Term, total

_MOST_ADDED = 3  # Bounds that are added up to show another.
_MOST_SUMS = 500  # Past these, a size is stated as a proviso, which is never wrong.
_MOST_RANK_BOUNDS = 20
_NONE = Size(0)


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
    return [
        Statement(Predicate.AT_LEAST, (claim.term(spell_size(size)), shapes.number(1))) for size in needed
    ]


def size_hypotheses(claim: Claim) -> list[Statement]:
    """The hypotheses that keep the other sizes at 1 or more."""
    known = _bounds(claim)
    used = {bound for size in claim.sizes for bound in _grounds(excess(size, ONE), known) or ()}
    return [hypothesis for bound, hypothesis in known.items() if bound in used]


def forced_sizes(claim: Claim, provisos: Sequence[Term]) -> list[Forced]:
    """Where the provisos fix or cap a size, as an invertible x*x' forces n = 1."""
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


def excess(larger: Size, smaller: Size) -> Size:
    return total([larger, smaller.times(-1)])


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


class Ranks:
    """Upper bounds on ranks, from the shapes of factors and summands."""

    def __init__(self, claim: Claim) -> None:
        self._let = claim.let
        self._found: dict[Term, list[Size]] = {}

    def of(self, term: Term) -> list[Size]:
        if term not in self._found:
            self._found[term] = list(dict.fromkeys([*term.shape, *self._inner(term)]))[:_MOST_RANK_BOUNDS]
        return self._found[term]

    def _inner(self, term: Term) -> list[Size]:
        if term.op == Op.NAME and term.value in self._let:
            return self.of(self._let[term.value])
        if term.op in (Op.ONES, Op.ZEROS):
            return [ONE if term.op == Op.ONES else _NONE]
        if term.op in (Op.NEG, Op.TRANSPOSE, Op.PINV, Op.DIV) or (term.op == Op.POWER and term.value):
            return self.of(term.operands[0])
        if term.op == Op.MUL:
            return [bound for factor in _matrix_factors(term) for bound in self.of(factor)]
        if term.op in (Op.ADD, Op.HSTACK, Op.VSTACK):
            counts = self._summands(term) if term.op == Op.ADD else Counter(term.operands)
            sums = [_NONE]
            for part in filter(counts.get, counts):
                added = (total([each, bound]) for each in sums for bound in self.of(part))
                sums = sorted(set(added), key=_largeness)[:_MOST_RANK_BOUNDS]
            return sums
        return []

    def _summands(self, term: Term) -> Counter[Term]:
        """With their multiples, so that I - (I - H) is H."""
        if term.op == Op.NAME and term.value in self._let:
            return self._summands(self._let[term.value])
        counts = Counter[Term]()
        if term.op not in (Op.ADD, Op.NEG):
            return Counter([term])
        for operand in term.operands:
            (counts.update if term.op == Op.ADD else counts.subtract)(self._summands(operand))
        return counts


def _largeness(size: Size) -> tuple[int, Size]:
    return sum(count for _, count in size.multiples), size


def _matrix_factors(product: Term) -> list[Term]:
    """Less the scalars, and the runs such as u'*v that come to one."""
    factors: list[Term] = []
    for factor in product.operands:
        if factor.shape != SCALAR:
            factors.append(factor)
            if (factors[0].shape[0], factor.shape[1]) == SCALAR:
                factors = []
    return factors
