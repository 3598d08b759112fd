"""The best subset of each size, by branch and bound."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from exactreg.arithmetic.protocol import Number
from exactreg.data import ColumnLike, Data, MatrixLike
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError
from exactreg.models.estimators.fits import LeastSquaresFit
from exactreg.models.estimators.options import Keywords, Options, takes_options
from exactreg.models.estimators.selection.sweeps import BITS, ResidualSum, Subset, Sweeps
from exactreg.numbers import is_zero
from exactreg.numbers.precision import working
from exactreg.progress import progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_TERMS = 30


@dataclass(frozen=True, eq=False, repr=False)
class BestSubset:
    """The terms with the least residual sum of squares among all subsets of their number."""

    terms: tuple[str, ...]
    fit: LeastSquaresFit
    full: LeastSquaresFit

    @property
    def rss(self) -> Number:
        return self.fit.rss

    @property
    def rsquared(self) -> Number | None:
        return self.fit.rsquared

    @property
    def rsquared_adj(self) -> Number | None:
        return self.fit.rsquared_adj

    @property
    def aic(self) -> Number | None:
        return self.fit.aic

    @property
    def bic(self) -> Number | None:
        return self.fit.bic

    @property
    def size(self) -> int:
        return len(self.terms)

    @property
    def cp(self) -> Number | None:
        """Mallows' Cp. It is undefined if the full model leaves no residual."""
        fit, full = self.fit, self.full
        if is_zero(full.rss) or full.scale is None:
            return None
        if self.size == sum(bool(term.variables) for term in full.problem.terms):
            return fit.arithmetic.number(fit.rank)
        return fit.rss / full.scale - fit.nobs + 2 * fit.rank

    def __repr__(self) -> str:
        return f"BestSubset({' + '.join(self.terms)})"


class BestSubsets(Printable, tuple[BestSubset, ...]):
    """One row for each number of terms, from 1."""

    __slots__ = ()

    def _document(self) -> Document:
        from exactreg.reports.fits.selection import subsets

        return subsets(self)

    def plot(self) -> "Figure":
        """A matplotlib figure of Cp against the number of coefficients."""
        from exactreg.reports.fits.selection import cp_plot

        return cp_plot(self)


@takes_options
def best_subsets(
    formula: str | ColumnLike,
    data: Data | MatrixLike | None = None,
    *,
    weights: str | ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> BestSubsets:
    """For each number of terms, the subset with the least residual sum of squares.

    A factor is one term, and an interaction comes only with its margins. A tie goes to the earlier terms.
    """
    options = Options(**keywords)
    design = options.design(formula, data, weights)
    count = sum(bool(term.variables) for term in design.regressors.terms)
    if not count:
        raise ExactregError("The model has no terms to choose among.")
    if count > MAX_TERMS:
        raise ExactregError(f"Best subsets takes up to {MAX_TERMS} terms, not {count:,}. Use stepwise.")
    problem = options.pose(design)
    with working(BITS), progress("Best subsets", 2**count, " subsets") as advance:
        sweeps = Sweeps(problem)
        winners = _Search(sweeps, advance).run()
    full = LeastSquaresFit(problem, options.working)
    return BestSubsets(
        BestSubset(sweeps.labels(subset), LeastSquaresFit(sweeps.subproblem(subset), options.working), full)
        for subset in winners
    )


class _Search:
    """Drops terms from the full model. Dropping never lowers the sum of squares, and that is the bound."""

    def __init__(self, sweeps: Sweeps, advance: Callable[[float], object]) -> None:
        self.sweeps, self.advance = sweeps, advance
        self.best: dict[int, tuple[Subset, ResidualSum]] = {}

    def run(self) -> list[Subset]:
        everything = self.sweeps.everything
        self.best[len(everything)] = everything, self.sweeps.score(everything)
        self._branch(everything, everything)
        return [self.best[size][0] for size in range(1, len(everything) + 1)]

    def _beats(self, subset: Subset, score: ResidualSum) -> bool:
        if len(subset) not in self.best:
            return True
        holder, record = self.best[len(subset)]
        return (score.compare(record), subset) < (0, holder)

    def _offer(self, subset: Subset, score: ResidualSum) -> None:
        if subset and self._beats(subset, score):
            self.best[len(subset)] = subset, score

    def _is_promising(self, subset: Subset, free: Sequence[int], floor: ResidualSum) -> bool:
        """Whether, at some size, the earliest subset in the branch would win if it reached the floor."""
        fixed, order = [i for i in subset if i not in free], sorted(free)
        earliest = (tuple(sorted([*fixed, *order[:more]])) for more in range(not fixed, len(free)))
        return any(self._beats(each, floor) for each in earliest)

    def _branch(self, subset: Subset, free: Sequence[int]) -> None:
        """Search the subsets that lack one or more of the free terms."""
        sweeps = self.sweeps
        if (contenders := sweeps.contenders(subset, free, self.advance)) is not None:
            for child, score in zip(contenders, sweeps.scores_within(subset, contenders)):
                self._offer(child, score)
            return
        lost = [{term, *sweeps.containing(term, subset)} for term in free]
        smaller = [tuple(i for i in subset if i not in terms) for terms in lost]
        # The costliest terms head the largest branches, which are then the likeliest to be cut.
        # Collinear terms count as costliest: once they are settled, the rest can be screened.
        collinear = sweeps.collinear(subset)
        children = sorted(
            zip(free, lost, smaller, sweeps.scores_within(subset, smaller)),
            key=lambda each: (each[0] in collinear, float(each[3].ball)),
        )
        for _, _, child, score in children:
            self._offer(child, score)
        cheaper: list[int] = []
        unsearched = 2 ** len(free)
        for term, terms, child, score in children:
            rest = [i for i in cheaper if i not in terms]
            cheaper.append(term)
            if terms.issubset(cheaper) and self._is_promising(child, rest, sweeps.floor(child, score)):
                self._branch(child, rest)
                unsearched -= 2 ** len(rest)
        self.advance(unsearched)
