"""What leaving out each row would change, from the deletion formulas.

The formulas subtract nearly equal numbers just where they matter, so they are worked out exactly in every
arithmetic, and rounded once.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial, wraps
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled, constant, square_root
from exactreg.arithmetic.protocol import Number, as_column, diagonal
from exactreg.caching import cached_property
from exactreg.data.memory.results import Places
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError
from exactreg.models.core import frames
from exactreg.models.core.entries import Entries
from exactreg.models.core.linear import LinearModel, LinearPredictor
from exactreg.models.core.undefined import ratio, vanishes
from exactreg.models.core.values import ColumnValues, RowValues, Values, floats_side_by_side, places_of
from exactreg.numbers import Exact, is_zero
from exactreg.numbers.real import require_exact, signed_root

if TYPE_CHECKING:
    import pandas as pd

V = TypeVar("V", bound=Values)
MEASURES = ("leverage", "rstandard", "rstudent", "cooks_distance", "dffits", "covratio", "loo_errors")


def with_independent_rows(fit: LinearModel, purpose: str) -> LinearModel:
    """The fit in exact arithmetic, if it is ordinary or weighted least squares and has its rows."""
    fit.require_least_squares(purpose)
    fit.problem.rows(purpose)
    if not fit.problem.weighting.is_diagonal:
        raise ExactregError(
            f"Generalised least squares has correlated rows, and {purpose} is for independent ones."
        )
    return fit.in_exact_arithmetic()


def row_weights(fit: LinearPredictor) -> Column:
    return fit.problem.weighting.times([constant(1, fit.problem.rows("weights").nrows)])[0]


def is_perfect(fit: LinearModel) -> bool:
    return is_zero(fit.tss) or fit.is_perfect_to_rounding or vanishes(require_exact(fit.rss / fit.tss))


def _zero_rows(shares: Column) -> list[int]:
    return [row for row in shares.possible_zeros().tolist() if vanishes(shares.item(row))]


def _ones_at(rows: list[int], length: int) -> Column:
    """Added to a divisor in the rows whose results are replaced, so that no row divides by zero."""
    return Scaled(np.isin(np.arange(length), rows))


def _on_demand(kind: type[V]) -> Callable[[Callable[["Influence"], V]], Callable[["Influence"], V]]:
    """Makes a measure take its floats from the enclosed influence, where fractions would be long."""

    def decorate(compute: Callable[["Influence"], V]) -> Callable[["Influence"], V]:
        @wraps(compute)
        def measure(self: "Influence") -> V:
            if not self.has_long_fractions:
                return compute(self)
            return kind.on_demand(partial(compute, self._in_fractions), partial(compute, self.enclosed))

        return measure

    return decorate


@dataclass(frozen=True, repr=False, eq=False)
class Influence(Printable):
    """One value for each complete row. Those of a row with leverage 1 or weight 0 are undefined."""

    fit: LinearModel
    is_enclosed: bool = False

    def _document(self) -> Document:
        from exactreg.reports.analyses.influence import influence

        return influence(self)

    def __post_init__(self) -> None:
        _ = self._exact  # Refuses at once.

    @cached_property
    def _exact(self) -> LinearModel:
        exact = with_independent_rows(self.fit, "influence")
        return exact.deferred if self.is_enclosed else exact

    @property
    def has_long_fractions(self) -> bool:
        return self._exact._has_long_fractions

    @cached_property
    def enclosed(self) -> "Influence":
        """The same measures, with no fraction formed."""
        return replace(self, is_enclosed=True)

    @cached_property
    def _in_fractions(self) -> "Influence":
        return replace(self)  # A copy, so that this and its measures do not keep each other alive.

    @cached_property
    def _places(self) -> Places:
        return places_of(self.fit.problem.rows("influence"))

    def to_pandas(self) -> "pd.DataFrame":
        """Every measure as floats, with a column of DFBETAS for each term."""
        by_term = {f"dfbetas_{name}": each for name, each in self.dfbetas.enclosed._by_name.items()}
        measures = {name: getattr(self, name) for name in MEASURES} | by_term
        return frames.labelled(floats_side_by_side([*measures.values()]), self._places.labels(), [*measures])

    @property
    def _leverage(self) -> Column:
        return as_column(self._exact.leverage_vector)

    @property
    def _residuals(self) -> Column:
        return as_column(self._exact.residual_vector)

    @property
    def _rss(self) -> Exact:
        return require_exact(self._exact.rss)

    @property
    def _length(self) -> int:
        return self.fit.problem.rows("influence").nrows

    @cached_property
    def indispensable_rows(self) -> list[int]:
        """The positions of the rows with leverage 1. Without one of them, the rank would fall."""
        if self.has_long_fractions:
            return self.enclosed.indispensable_rows
        return _zero_rows(1 - self._leverage)

    @cached_property
    def _unmeasured(self) -> dict[int, Number | None]:
        counted = self.fit.problem.weighting.counted
        weightless = [] if counted is None else np.setdiff1d(np.arange(self._length), counted).tolist()
        return dict.fromkeys([*self.indispensable_rows, *weightless])

    @cached_property
    def _complement(self) -> Column:
        """1 minus the leverage."""
        return 1 - self._leverage + _ones_at(self.indispensable_rows, self._length)

    @cached_property
    def _errors(self) -> Column:
        return self._residuals / self._complement

    @cached_property
    def _share(self) -> Column:
        """The part of the residual sum of squares that goes with each row."""
        return self._residuals * self._errors * row_weights(self._exact) / self._rss

    @cached_property
    def _sole_outliers(self) -> list[int]:
        """The rows without which the fit would be perfect."""
        return _zero_rows(1 - self._share)

    @cached_property
    def _variance_without(self) -> Column:
        rest = 1 - self._share + _ones_at(self._sole_outliers, self._length)
        return rest * (self._rss / (self.fit.df_resid - 1))

    @cached_property
    def _has_scale(self) -> bool:
        return not is_perfect(self._exact)

    @property
    def _has_scale_without(self) -> bool:
        return self.fit.df_resid > 1 and self._has_scale

    def _measure(self, column: Column, special: Mapping[int, Number | None]) -> RowValues:
        return RowValues(Entries(column, special, self.fit.arithmetic), self._places)

    @cached_property
    def _undefined(self) -> RowValues:
        return self._measure(constant(0, self._length), dict.fromkeys(range(self._length)))

    def _studentised(self, change: Column, measure: Column) -> RowValues:
        """The measure is a positive multiple of the change, over the standard error without the row."""
        changes = {row: change.item(row) for row in self._sole_outliers}
        infinite = {row: None if vanishes(each) else ratio(each, 0) for row, each in changes.items()}
        return self._measure(measure, infinite | self._unmeasured)

    @cached_property
    @_on_demand(RowValues)
    def leverage(self) -> RowValues:
        """The diagonal of the hat matrix."""
        return self._measure(self._leverage, dict.fromkeys(self.indispensable_rows, Fraction(1)))

    @cached_property
    @_on_demand(RowValues)
    def loo_errors(self) -> RowValues:
        """The response less its prediction from all other rows, without weights."""
        return self._measure(self._errors, dict.fromkeys(self.indispensable_rows))

    @cached_property
    def press(self) -> Number | None:
        """The sum of squared leave-one-out errors, weighted if the fit is."""
        if self.indispensable_rows:
            return None
        total = self._exact.problem.weighting.cross([self._errors]).entry(0, 0) if self._has_scale else 0
        return self.fit.arithmetic.number(total)

    @cached_property
    @_on_demand(RowValues)
    def rstandard(self) -> RowValues:
        """Each residual over its standard error."""
        if not self._has_scale:
            return self._undefined
        precision = row_weights(self._exact) / self._complement / (self._rss / self.fit.df_resid)
        return self._measure(self._residuals * square_root(precision), self._unmeasured)

    @cached_property
    @_on_demand(RowValues)
    def rstudent(self) -> RowValues:
        """The same, with the error variance estimated without the row."""
        if not self._has_scale_without:
            return self._undefined
        precision = row_weights(self._exact) / self._complement / self._variance_without
        return self._studentised(self._residuals, self._residuals * square_root(precision))

    @cached_property
    @_on_demand(RowValues)
    def cooks_distance(self) -> RowValues:
        if not self._has_scale or not self.fit.rank:
            return self._undefined
        odds, factor = self._leverage / self._complement, Fraction(self.fit.df_resid, self.fit.rank)
        return self._measure(self._share * odds * factor, self._unmeasured)

    @cached_property
    @_on_demand(RowValues)
    def dffits(self) -> RowValues:
        """The change in the row's fitted value, in standard errors."""
        if not self._has_scale_without:
            return self._undefined
        change = self._errors * square_root(self._leverage)
        factor = square_root(row_weights(self._exact) / self._variance_without)
        return self._studentised(change, change * factor)

    @cached_property
    @_on_demand(ColumnValues)
    def dfbetas(self) -> ColumnValues:
        """The change in each coefficient, in standard errors, as `[row, term]`. Aliased terms have none."""
        exact = self._exact
        measures = [self._undefined] * exact.rank
        if self._has_scale_without:
            scores = self._errors * row_weights(exact)
            factor = scores * square_root(1 / self._variance_without)
            roots = (
                signed_root(1 / require_exact(each)) for each in diagonal(exact.solution.working_inverse)
            )
            # A factor's columns are mostly zeros, which are found in bulk if they stand alone on the left.
            measures = [
                self._studentised(solved * scores, solved * (factor * root))
                for solved, root in zip(map(as_column, exact.solved_regressors), roots)
            ]
        names = [exact.problem.names[j] for j in exact.kept]
        return ColumnValues("DFBETAS", self._places, dict(zip(names, measures)))

    @cached_property
    @_on_demand(RowValues)
    def covratio(self) -> RowValues:
        """The determinant of the coefficients' covariance without the row, over that with it."""
        if not self._has_scale_without:
            return self._undefined
        scale = self._rss / self.fit.df_resid
        ratios = (self._variance_without / scale) ** self.fit.rank / self._complement
        collapsed = dict.fromkeys(self._sole_outliers if self.fit.rank else (), Fraction(0))
        return self._measure(ratios, {**collapsed, **self._unmeasured})
