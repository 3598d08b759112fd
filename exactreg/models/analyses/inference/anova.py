"""Sums of squares by term, and between nested models."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.columns import Column, Derived, constant
from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.matrix import Matrix
from exactreg.arithmetic.protocol import Number, Solution, as_matrix
from exactreg.caching import cached_property
from exactreg.design import Term
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError
from exactreg.models.analyses.inference.restricted import Restricted
from exactreg.models.core import frames
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.problem import Problem, pose, rank_of, target
from exactreg.models.core.undefined import mean_square, ratio, tail
from exactreg.models.core.values import TermValues
from exactreg.models.core.weighting import Weighting
from exactreg.numbers import Exact, is_zero, to_float

if TYPE_CHECKING:
    import pandas as pd

SOURCE_FIGURES = ("df", "ss", "mean_square", "fvalue", "pvalue")
RESIDUALS = "Residuals"
_PURPOSE = "an analysis of variance"
_COMPARISON = "a comparison of models"


class _Regressions:
    """The response on sets of a problem's columns. If `is_deferred`, the results are only enclosed."""

    def __init__(self, problem: Problem, is_deferred: bool = False) -> None:
        self.problem, self.is_deferred = problem, is_deferred
        self._solved: dict[tuple[int, ...], Solution] = {}

    @cached_property
    def deferred(self) -> "_Regressions":
        return _Regressions(self.problem, True)

    @cached_property
    def _gram(self) -> Matrix:
        return self.problem.sums.deferred() if self.is_deferred else self.problem.gram

    def _on(self, columns: tuple[int, ...]) -> Solution:
        if columns not in self._solved:
            self._solved[columns] = EXACT.regress(self._gram, columns, self.problem.response)
        return self._solved[columns]

    def reduction(self, without: tuple[int, ...], within: tuple[int, ...]) -> Number:
        """By how much the residual sum of squares is smaller on the second set."""
        if len(within) == len(without):
            return Fraction(0)
        if self.is_deferred and within == self.problem.rank.kept and (earlier := set(without)) < set(within):
            # b' V^-1 b, for the added columns: one inverse then serves every term.
            full, added = self._on(within), [i for i, j in enumerate(within) if j not in earlier]
            slopes = as_matrix(full.coefficients).take(added, [0])
            return (slopes.T @ as_matrix(full.inverse).take(added, added).solve(slopes)).entry(0, 0)
        return self._on(without).rss - self._on(within).rss


@dataclass(frozen=True, eq=False)
class _Reduction:
    """A sum of squares that is worked out when it is read."""

    regressions: _Regressions
    without: tuple[int, ...]
    within: tuple[int, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """A sum of squares, tested against the error variance of `fit`. That of the residuals is not tested."""

    term: str
    df: int
    _sum: Number | _Reduction | None
    fit: LinearModel

    @property
    def is_tested(self) -> bool:
        return self._sum is not None

    @cached_property
    def ss(self) -> Number:
        found = self._sum
        if isinstance(found, _Reduction):
            # The difference is taken exactly, since it can cancel.
            return self.fit.arithmetic.number(found.regressions.reduction(found.without, found.within))
        return self.fit.rss if found is None else found

    @cached_property
    def _deferred(self) -> "Source":
        found = self._sum
        if isinstance(found, _Reduction):
            found = _Reduction(found.regressions.deferred, found.without, found.within)
        return Source(self.term, self.df, found, self.fit.deferred)

    @property
    def mean_square(self) -> Number | None:
        return mean_square(self.ss, self.df)

    @cached_property
    def fvalue(self) -> Number | None:
        return ratio(self.mean_square, self.fit.scale) if self.is_tested else None

    @cached_property
    def pvalue(self) -> Number | None:
        return tail(self.fit.arithmetic, self.fvalue, self.df, self.fit.df_resid)

    def __repr__(self) -> str:
        return f"<{self.term}: df={self.df}, ss={self.ss}, fvalue={self.fvalue}, pvalue={self.pvalue}>"


class Anova(TermValues[Source]):
    """A `Source` for each term and for the residuals, by name or position."""

    def _document(self) -> Document:
        from exactreg.reports.analyses.inference import anova

        def report(fit: LinearModel) -> Document:
            return anova(self if fit is self.fit else Anova(fit, self.type, [row._deferred for row in self]))

        return self.fit.printed(report, (row._deferred.ss for row in self if row.df))

    def __init__(self, fit: LinearModel, type: int, rows: Sequence[Source]) -> None:
        super().__init__((row.term for row in rows), rows)
        self._fit, self._type = fit, type

    @property
    def fit(self) -> LinearModel:
        return self._fit

    @property
    def type(self) -> int:
        return self._type

    def to_pandas(self) -> "pd.DataFrame":
        """The table as floats."""
        return _in_pandas(self.values())


def _in_pandas(sources: Sequence[Source]) -> "pd.DataFrame":
    columns = {name: [to_float(getattr(each, name)) for each in sources] for name in SOURCE_FIGURES}
    return frames.frame(columns, [each.term for each in sources])


def require_type(type: int) -> None:
    if isinstance(type, bool) or type not in (1, 2, 3):
        raise ExactregError(f"The type of an analysis of variance is 1, 2 or 3, not {type!r}.")


def anova(fit: LinearModel, type: int = 1) -> Anova:
    require_type(type)
    fit.require_least_squares(_PURPOSE)
    _refuse_sandwich(fit, _PURPOSE)
    problem = sum_coded(fit) if type == 3 else fit.problem
    regressions, rows = _Regressions(problem), []
    for term, before in adjustments(problem, type):
        without, within = independent(problem, before), independent(problem, [*before, term])
        df = len(within) - len(without)
        rows.append(Source(term.label, df, _Reduction(regressions, without, within), fit))
    return Anova(fit, type, [*rows, Source(RESIDUALS, fit.df_resid, None, fit)])


def adjustments(problem: Problem, type: int) -> Iterator[tuple[Term, list[Term]]]:
    """Each term of the table, and those that are fitted before it."""
    terms = sorted(problem.terms, key=lambda term: bool(term.variables))
    for i, term in enumerate(terms):
        if type == 3:
            yield term, terms[:i] + terms[i + 1 :]
        elif term.variables:
            yield term, terms[:i] if type == 1 else [t for t in terms if not term.variables <= t.variables]


def independent(problem: Problem, terms: Iterable[Term]) -> tuple[int, ...]:
    """A basis of these terms' columns. One that is aliased in the whole model may not be so here."""
    chosen = sorted(j for term in terms for j in term.columns)
    if not problem.rank.dependencies:
        return tuple(chosen)
    kept = tuple(j for j in chosen if j in problem.rank.kept)
    dependencies = [each for each in problem.rank.dependencies if each.column in chosen]
    if all(set(each.coefficients) <= set(kept) for each in dependencies):
        return kept
    columns = problem.rows(_PURPOSE).regressors.columns
    gram = problem.gram.take(chosen, chosen)
    rank = rank_of([columns[j] for j in chosen], gram, problem.weighting, problem.literal_rank)
    return tuple(chosen[j] for j in rank.kept)


def sum_coded(fit: LinearModel) -> Problem:
    if fit.aliased:
        raise ExactregError(
            f"Type 3 sums of squares are not estimable, since {fit.aliased[0]} is aliased with other terms. "
            "Use type 1 or 2."
        )
    problem = fit.problem
    if all(len(term.columns) == 1 for term in problem.terms) and problem.formula is None:
        return problem  # Without a formula there is no factor to recode.
    design = problem.rows("type 3 sums of squares")
    return pose(replace(design, regressors=design.sum_coded()), problem.weighting, problem.literal_rank)


def _refuse_sandwich(fit: LinearModel, purpose: str) -> None:
    if fit.sandwich:
        raise ExactregError(
            f"This fit has the {fit.sandwich.name} covariance, but {purpose} assumes errors of one variance. "
            "Use the plain fit, or `test` for a robust test."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Printable):
    """Nested `fits`, smallest first, and the `steps` between them. The test is that of the last step."""

    fits: tuple[LinearModel, ...]
    steps: tuple[Source, ...]

    @property
    def ss(self) -> Number:
        return self.steps[-1].ss

    @property
    def df(self) -> tuple[int, int]:
        return self.steps[-1].df, self.fits[-1].df_resid

    @property
    def fvalue(self) -> Number | None:
        return self.steps[-1].fvalue

    statistic = fvalue

    @property
    def pvalue(self) -> Number | None:
        return self.steps[-1].pvalue

    def _document(self) -> Document:
        from exactreg.reports.analyses.inference import comparison

        return comparison(self)

    def to_pandas(self) -> "pd.DataFrame":
        """The steps as floats."""
        return _in_pandas(self.steps)


def compare(fits: Sequence[LinearModel]) -> Comparison:
    """F tests between nested least-squares fits, against the error variance of the largest."""
    for fit in fits:
        if not isinstance(fit, Restricted):
            fit.require_least_squares(_COMPARISON)
        _refuse_sandwich(fit, "a comparison of sums of squares")
    ordered = sorted(fits, key=lambda fit: -fit.df_resid)
    largest, steps = ordered[-1], []
    for number, (small, big) in enumerate(pairwise(ordered), 2):
        to_rounding = require_nested(small, big)
        df = small.df_resid - big.df_resid
        ss = small.in_exact_arithmetic().rss - big.in_exact_arithmetic().rss if df else 0
        if to_rounding and ss < 0:
            ss = 0  # The smaller model can fit better only through that rounding.
        steps.append(Source(f"Model {number}", df, largest.arithmetic.number(ss), largest))
    return Comparison(tuple(ordered), tuple(steps))


def require_nested(small: LinearModel, big: LinearModel) -> bool:
    """Compare the columns themselves, since names prove nothing. True if they nest only to rounding."""
    _require_same_rows(small.problem, big.problem)
    (inner, inner_origin), (outer, outer_origin) = _space(small), _space(big)
    extra = {name: c for name, c in inner.items() if not (name in outer and same(c, outer[name]))}
    if not same(inner_origin, outer_origin):
        extra["offset or restrictions"] = inner_origin - outer_origin
    if not extra:
        return False
    columns = list(map(big.problem.weighting.counted_rows, [*outer.values(), *extra.values()]))
    plain, literal = Weighting(), small.problem.literal_rank or big.problem.literal_rank
    rank = rank_of(columns, plain.cross(columns), plain, literal)
    if outside := [j for j in rank.kept if j >= len(outer)]:
        name = list(extra)[outside[0] - len(outer)]
        raise ExactregError(
            f"The models are not nested: the terms of {big.formula or 'the larger'} cannot reproduce "
            f"the {name} of {small.formula or 'the smaller'}."
        )
    return any(each.holds == "to rounding" for each in rank.dependencies)


def _space(fit: LinearModel) -> tuple[dict[str, Column], Column]:
    """The affine space of possible fitted values: the named columns that span it, and its origin."""
    design, columns = fit.problem.rows(_COMPARISON), fit.kept_columns(_COMPARISON)
    origin = constant(0, design.nrows) if design.offset is None else design.offset
    if not isinstance(fit, Restricted):
        return {f"term {fit.problem.names[j]}": column for j, column in zip(fit.kept, columns)}, origin
    free = combinations(columns, fit.directions)
    named = {f"free combination {j}": column for j, column in enumerate(free, 1)}
    return named, origin + combinations(columns, fit.origin)[0]


def _require_same_rows(small: Problem, big: Problem) -> None:
    one, other = small.rows(_COMPARISON), big.rows(_COMPARISON)
    same_data = len(one.dropped) == len(other.dropped)
    if one.nrows != other.nrows or (same_data and not np.array_equal(one.dropped, other.dropped)):
        raise ExactregError(
            f"The models were not fitted to the same rows: they use {one.nrows:,} and {other.nrows:,}, and "
            f"drop {len(one.dropped):,} and {len(other.dropped):,}. Leave out incomplete rows before fitting."
        )
    if not same(one.response, other.response):
        raise ExactregError("The models do not have the same response in the same rows.")
    if small.weighting.is_diagonal and big.weighting.is_diagonal:
        ones = [constant(1, one.nrows)]
        alike = same(small.weighting.times(ones)[0], big.weighting.times(ones)[0])
    else:
        alike = small.weighting.same_as(big.weighting, [*other.regressors.columns, target(other)])
    if not alike:
        raise ExactregError("The models do not have the same weights or covariance.")


def same(one: Column | Exact, other: Column | Exact) -> bool:
    """Whether these are equal. Expressions are compared first, as no ball shows log(x) - log(x) = 0."""
    if not (isinstance(one, Column) and isinstance(other, Column)):
        return not isinstance(one, Column) and not isinstance(other, Column) and is_zero(one - other)
    if one is other or (isinstance(one, Derived) and isinstance(other, Derived) and _same_recipe(one, other)):
        return True
    return not (one - other).signs().any()


def _same_recipe(one: Derived, other: Derived) -> bool:
    return one.op is other.op and all(map(same, one.args, other.args))
