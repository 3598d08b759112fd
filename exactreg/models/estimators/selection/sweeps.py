"""Sums of squares for subsets of a model's terms, from its cross-products alone."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from flint import arb, arb_mat

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.matrix import ball_block, partial_out
from exactreg.arithmetic.rank import Rank
from exactreg.caching import cached_property
from exactreg.design.regressors import regressors_of
from exactreg.design.schema import schema_of
from exactreg.errors import UndecidedError
from exactreg.models.core.problem import Problem, pose, rank_of
from exactreg.models.estimators.selection import screening
from exactreg.numbers import Exact
from exactreg.numbers.real import sign

BITS = 384  # Balls only save time: wherever two overlap, the exact values decide.
_HIGH_VIF = 10**7
Subset = tuple[int, ...]  # Positions in `Sweeps.terms`.


@dataclass(eq=False)
class ResidualSum:
    """The residual sum of squares on some independent columns, as a ball and, when needed, exactly."""

    problem: Problem
    columns: tuple[int, ...]
    ball: arb

    @cached_property
    def rss(self) -> Exact:
        return EXACT.regress(self.problem.gram, self.columns, self.problem.response).rss

    def compare(self, other: "ResidualSum") -> int:
        """The sign of the difference. Irrational sums that no precision tells apart count as equal."""
        if self.ball < other.ball:
            return -1
        if self.ball > other.ball:
            return 1
        return 0 if self.columns == other.columns else sign_or_tie(self.rss - other.rss)


def sign_or_tie(value: Exact) -> int:
    try:
        return sign(value)
    except UndecidedError:
        return 0


class Sweeps:
    """To be used inside `working(BITS)`, on subsets that hold the margins of each of their terms."""

    def __init__(self, problem: Problem) -> None:
        self.design = design = problem.rows("a choice of terms")
        self.terms = terms = [term for term in problem.terms if term.variables]
        self.everything: Subset = tuple(range(len(terms)))
        self.margins = [{i for i, a in enumerate(terms) if a.variables < b.variables} for b in terms]
        self.schema = schema = design.regressors.schema
        # Leaving out a term can change the coding of a factor in another, as in 0 + f + g.
        self.recodes = schema is not None and (
            (problem.intercept is None and any(p.coding == "contrasts" for t in schema.terms for p in t))
            or not all(map(self._has_one_coding, self.everything))
        )
        if schema and self.recodes:
            dummies = schema.recoded("dummies")
            self._places = {key: j for j, key in enumerate(dummies.column_keys())}
            regressors = regressors_of(dummies, design.variables, design.nrows)
            problem = pose(replace(design, regressors=regressors), problem.weighting, problem.literal_rank)
        self.pool = problem
        self._spans = [term.columns for term in problem.terms if term.variables]
        self._balls = problem.gram.ball(BITS).tolist()
        self._entangled = set(problem.rank.entangled())
        self._swept = lru_cache(maxsize=1)(self._sweep)
        self._aliased: dict[tuple[int, ...], tuple[set[int], set[int]]] = {}

    def _keys(self, subset: Iterable[int]) -> list[tuple[str, tuple[str, ...]]]:
        assert self.schema is not None
        side = self.schema.side
        chosen = sorted((side.terms[i] for i in subset), key=len)
        return schema_of(side.keeping(chosen), self.design.variables).column_keys()

    def _has_one_coding(self, term: int) -> bool:
        """Whether a term has as many columns in the smallest model that may hold it as in the largest."""
        keys = self._keys([*sorted(self.margins[term]), term])
        return sum(label == self.terms[term].label for label, _ in keys) == len(self.terms[term].columns)

    def labels(self, subset: Subset) -> tuple[str, ...]:
        return tuple(self.terms[i].label for i in subset)

    def containing(self, term: int, subset: Subset) -> set[int]:
        """The terms that cannot stay without this one."""
        return {i for i in subset if term in self.margins[i]}

    def _pooled(self, subset: Subset) -> list[int]:
        constant = [] if self.pool.intercept is None else [self.pool.intercept]
        return sorted([*constant, *(j for i in subset for j in self._spans[i])])

    def _columns(self, subset: Subset) -> list[int]:
        return (
            sorted(self._places[key] for key in self._keys(subset)) if self.recodes else self._pooled(subset)
        )

    def _rank(self, positions: Sequence[int]) -> Rank:
        pool = self.pool
        columns = [pool.rows("a choice of terms").regressors.columns[j] for j in positions]
        return rank_of(columns, pool.gram.take(positions, positions), pool.weighting, pool.literal_rank)

    def _dependencies(self, columns: Sequence[int]) -> tuple[set[int], set[int]]:
        """The columns that are aliased, and all that are in a dependency."""
        suspects = tuple(j for j in columns if j in self._entangled)
        if suspects not in self._aliased:
            rank = self._rank(suspects) if suspects else Rank(())
            aliased = {suspects[each.column] for each in rank.dependencies}
            self._aliased[suspects] = aliased, {suspects[k] for k in rank.entangled()}
        return self._aliased[suspects]

    def _independent(self, columns: Sequence[int]) -> tuple[int, ...]:
        aliased = self._dependencies(columns)[0]
        return tuple(j for j in columns if j not in aliased)

    def entangled(self, subset: Subset) -> set[int]:
        """The terms with a column in a dependency."""
        columns = self._dependencies(self._columns(subset))[1]
        return {i for i in subset if columns.intersection(self._spans[i])}

    def collinear(self, subset: Subset) -> set[int]:
        """The terms in a dependency, or so near one that floats cannot screen them."""
        columns, sums, ones = self._independent(self._columns(subset)), self._balls, self.pool.intercept
        inverse, inflated = self._swept(columns)[0], set()
        for i, j in enumerate(columns):
            spread = sums[j][j] if ones is None else sums[j][j] - sums[j][ones] ** 2 / sums[ones][ones]
            if inverse[i, i] * spread > _HIGH_VIF:
                inflated.add(j)
        return self.entangled(subset) | {i for i in subset if inflated.intersection(self._spans[i])}

    def _sweep(self, columns: tuple[int, ...]) -> tuple[arb_mat, arb_mat, arb]:
        """The inverse, the coefficients and the residual sum of squares."""
        inverse = ball_block(self._balls, columns, columns).inv(nonstop=True)
        right = ball_block(self._balls, columns, [-1])
        solved = inverse * right
        return inverse, solved, self._balls[-1][-1] - (right.transpose() * solved)[0, 0]

    def _score(self, columns: Sequence[int]) -> ResidualSum:
        kept = self._independent(columns)
        return ResidualSum(self.pool, kept, self._swept(kept)[2])

    def score(self, subset: Subset) -> ResidualSum:
        return self._score(self._columns(subset))

    def floor(self, subset: Subset, score: ResidualSum) -> ResidualSum:
        """No model within this subset has a smaller sum of squares."""
        return self._score(self._pooled(subset)) if self.recodes else score

    def scores_within(self, subset: Subset, smaller: Sequence[Subset]) -> list[ResidualSum]:
        """One sweep serves them all: leaving out columns S adds b_S' (V_SS)^-1 b_S, for the inverse V."""
        if self.recodes:
            return [self.score(each) for each in smaller]
        columns, entangled = self._independent(self._columns(subset)), self.entangled(subset)
        inverse, solved, rss = self._swept(columns)
        entries, scores = inverse.tolist(), []
        for each in smaller:
            if not entangled.issubset(each):  # An aliased column may take the place of one that leaves.
                scores.append(self.score(each))
                continue
            kept = set(self._columns(each)).intersection(columns)
            out = [i for i, j in enumerate(columns) if j not in kept]
            b = arb_mat(len(out), 1, [solved[i, 0] for i in out])
            rise = (b.transpose() * ball_block(entries, out, out).solve(b, nonstop=True))[0, 0]
            scores.append(ResidualSum(self.pool, tuple(sorted(kept)), rss + rise))
        return scores

    def scores_beyond(self, subset: Subset, larger: Sequence[Subset]) -> list[ResidualSum]:
        """One sweep serves them all: new columns are regressed on what the subset leaves of the response."""
        if self.recodes or not larger:
            return [self.score(each) for each in larger]
        base = self._independent(self._columns(subset))
        every = range(len(self._balls))
        partial_sums = partial_out(self._balls, every, base)[0].tolist()
        scores = []
        for each in larger:
            kept = self._independent(self._columns(each))
            if not set(base).issubset(kept):  # A new column has made a later one aliased.
                scores.append(self.score(each))
                continue
            new, y = [j for j in kept if j not in base], self.pool.response
            rss = partial_out(partial_sums, [y], new)[0][0, 0]
            scores.append(ResidualSum(self.pool, kept, rss))
        return scores

    def contenders(
        self, subset: Subset, free: Sequence[int], advance: Callable[[float], object]
    ) -> list[Subset] | None:
        """Of the subsets without some free terms, those that may be best; None if floats cannot tell."""
        if self.recodes or self.entangled(subset).intersection(free):
            return None
        columns = self._independent(self._columns(subset))
        inverse, solved, _ = self._swept(columns)
        free = [i for i in free if self.containing(i, subset).issubset(free)]
        if not free:
            return []
        groups = [[columns.index(j) for j in self._spans[i]] for i in free]
        containing = [set(map(free.index, self.containing(i, subset))) for i in free]
        if (found := screening.contenders(inverse, solved, groups, containing, advance)) is None:
            return None
        return [tuple(sorted(set(subset).difference(free[k] for k in lost))) for lost in found]

    def subproblem(self, subset: Subset) -> Problem:
        """The problem with only these terms, on the same rows and from the same sums."""
        design, pool = self.design.with_terms(self.labels(subset)), self.pool
        regressors = design.regressors
        if regressors.schema is None:
            positions = self._columns(subset)
        else:
            schema = pool.rows("a choice of terms").regressors.schema
            assert schema is not None
            positions = list(map(schema.column_keys().index, regressors.schema.column_keys()))
        order = [*positions, pool.response]
        rank = self._rank(positions) if self._entangled else Rank(tuple(range(len(positions))))
        return Problem.of(design, pool.gram.take(order, order), rank, pool.weighting, pool.literal_rank)
