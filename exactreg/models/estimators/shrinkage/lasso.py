"""The lasso: the b that minimises RSS/(2n) + lam sum|b|, with a free intercept."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from exactreg.arithmetic.protocol import Arithmetic, Array, Number
from exactreg.caching import cached_property
from exactreg.data import ColumnLike, Data, MatrixLike, NumberLike
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError
from exactreg.models.core.values import TermValues
from exactreg.models.estimators.options import Keywords, Options, takes_options
from exactreg.models.estimators.shrinkage import penalised
from exactreg.models.estimators.shrinkage.lasso_solutions import LassoSolutions, Point
from exactreg.numbers import Exact, is_zero

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Lasso(penalised.PenalisedPredictor):
    """A lasso fit. It exists only once its optimality conditions have been verified."""

    solutions: LassoSolutions
    point: Point
    method = "Lasso"

    def _document(self) -> Document:
        from exactreg.reports.fits.shrinkage import lasso_summary

        return lasso_summary(self)

    @property
    def lam(self) -> Exact:
        return self.point.lam

    @property
    def kept(self) -> tuple[int, ...]:
        return tuple(range(len(self.problem.names)))

    @cached_property
    def coefficients(self) -> Array:
        return self.arithmetic.from_rows([[value] for value in self.solutions.coefficients(self.point)])

    @cached_property
    def params(self) -> TermValues:
        return self.by_term(map(self.arithmetic.number, self.solutions.coefficients(self.point)))

    @cached_property
    def rss(self) -> Number:
        """The residual sum of squares, without the penalty."""
        interpolates = self.rank == self.nobs and is_zero(self.lam)
        if interpolates or penalised.is_constant_response(self.problem, self.problem.intercept):
            return self.arithmetic.number(0)
        return super().rss

    @property
    def active(self) -> list[str]:
        """The penalised terms whose coefficients are not zero."""
        return [self.problem.names[self.solutions.columns[j]] for j in self.point.support]

    @cached_property
    def not_unique(self) -> list[str]:
        """Terms whose coefficients differ in other solutions, which have the same fitted values."""
        return [self.problem.names[j] for j in sorted(self.solutions.not_unique(self.point))]

    @property
    def unique(self) -> bool:
        return not self.not_unique

    @cached_property
    def objective(self) -> Number:
        """The minimum."""
        number = self.arithmetic.number
        size = sum(s * self.point.slopes.entry(j, 0) for j, s in self.point.support.items())
        return self.rss / number(2 * penalised.total_weight(self.problem)) + number(self.lam * size)

    def plot(self, kind: str = "path", term: str | None = None) -> "Figure":
        """The whole path, with this lam marked."""
        if kind != "path":
            return super().plot(kind, term)
        from exactreg.reports.fits.shrinkage_plots import path_plot

        return path_plot(_path(self.solutions, self.arithmetic), lam=self.lam)


@dataclass(frozen=True, eq=False, repr=False)
class LassoPath(Printable):
    """The fits at the knots, from the largest lam down to 0. Coefficients are linear in between."""

    solutions: LassoSolutions
    arithmetic: Arithmetic
    fits: tuple[Lasso, ...]

    def _document(self) -> Document:
        from exactreg.reports.fits.shrinkage import path_summary

        return path_summary(self)

    @property
    def knots(self) -> list[Exact]:
        return [fit.lam for fit in self.fits]

    @property
    def params(self) -> list[TermValues]:
        return [fit.params for fit in self.fits]

    def at(self, lam: NumberLike) -> Lasso:
        """The fit at any lam."""
        for fit in self.fits:
            if fit.lam is lam:  # An irrational knot could not be told from its neighbourhood.
                return fit
        return _fit(self.solutions, self.arithmetic, self.solutions.at(penalised.penalty_size(lam, "lam")))

    @cached_property
    def changes(self) -> list[tuple[list[str], list[str]]]:
        """For each knot, the terms that enter below it, and those that reach zero at it."""
        names = [self.solutions.problem.names[j] for j in self.solutions.columns]
        supports = [{}, *(point.support for point in self.solutions.knots), {}]
        return [
            ([names[j] for j in below if j not in here], [names[j] for j in above if j not in here])
            for above, here, below in zip(supports, supports[1:], supports[2:])
        ]

    @cached_property
    def not_unique(self) -> list[str]:
        """Terms whose coefficients differ in other solutions, at some lam above 0."""
        points = [*self.solutions.knots[:-1], *self.solutions.middles()]
        found = {j for point in points for j in self.solutions.not_unique(point)}
        return [self.solutions.problem.names[j] for j in sorted(found)]

    @property
    def unique(self) -> bool:
        """Whether there is only one solution at every lam above 0."""
        return not self.not_unique

    def plot(self) -> "Figure":
        """A matplotlib figure of the coefficients against lam."""
        from exactreg.reports.fits.shrinkage_plots import path_plot

        return path_plot(self)


def _fit(solutions: LassoSolutions, arithmetic: Arithmetic, point: Point) -> Lasso:
    return Lasso(solutions.problem, arithmetic, solutions=solutions, point=point)


def _path(solutions: LassoSolutions, arithmetic: Arithmetic) -> LassoPath:
    return LassoPath(solutions, arithmetic, tuple(_fit(solutions, arithmetic, p) for p in solutions.knots))


@takes_options
def lasso(
    formula: str | ColumnLike,
    data: Data | MatrixLike | None = None,
    lam: NumberLike | None = None,
    *,
    weights: str | ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Lasso:
    """Minimise RSS/(2n) + lam sum|b|. The intercept is free, and the columns are not rescaled.

    With `weights`, n is their sum. Any arithmetic rounds the exact solution, so zeros stay true.

    >>> lasso("y ~ x", {"x": [1, 2, 4], "y": [1, 3, 4]}, lam=1).params["x"]
    Fraction(2, 7)
    """
    if lam is None:
        raise ExactregError("Give lam, the size of the penalty. `lasso_path` fits every lam at once.")
    options, size = Options(**keywords), penalised.penalty_size(lam, "lam")
    solutions = LassoSolutions(options.problem(formula, data, weights))
    return _fit(solutions, options.working, solutions.at(size))


@takes_options
def lasso_path(
    formula: str | ColumnLike,
    data: Data | MatrixLike | None = None,
    *,
    weights: str | ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> LassoPath:
    """The lasso for every lam at once."""
    options = Options(**keywords)
    return _path(LassoSolutions(options.problem(formula, data, weights)), options.working)
