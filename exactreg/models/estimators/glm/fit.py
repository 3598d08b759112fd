"""The fits that `glm` returns, with their residuals, predictions and analyses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.columns import Column, Derived, Scaled, constant
from exactreg.arithmetic.combinations import row_forms
from exactreg.arithmetic.protocol import Number
from exactreg.caching import cached_property
from exactreg.data import Categorical, ColumnLike, Data, MatrixLike, NumberLike
from exactreg.document import Document, Printable
from exactreg.models.analyses.inference.prediction import Intervals, NewRows, new_rows
from exactreg.models.analyses.inference.robust import sandwich
from exactreg.models.core import frames
from exactreg.models.core.estimates import significance_level
from exactreg.models.core.values import RowValues, places_of
from exactreg.models.estimators.fits import LeastSquaresFit, TestableFit
from exactreg.models.estimators.glm.deviance import AnalysisOfDeviance, analysis_of_deviance
from exactreg.models.estimators.glm.likelihood import Contributions
from exactreg.models.estimators.glm.links import Identity
from exactreg.models.estimators.glm.model import GeneralisedModel
from exactreg.models.estimators.glm.robust import ScoreSandwich
from exactreg.models.estimators.glm.sample import linear_predictor
from exactreg.numbers import elementary

if TYPE_CHECKING:
    from pandas import DataFrame

_BESIDE_COVARIANCE = (
    "sample", "maximum", "_optimum", "_by_column", "_closed_form", "_rows", "exact_params",
    "_informed", "_inverse_information", "_working_model", "exact_deviance",
)  # fmt: skip


class GaussianFit(LeastSquaresFit):
    """Least squares, with the names that the other families use."""

    family, link, is_global_maximum = "gaussian", "identity", True

    @property
    def dispersion(self) -> Number | None:
        return self.scale

    @property
    def deviance(self) -> Number:
        return self.rss

    @property
    def null_deviance(self) -> Number:
        return self.tss


@dataclass(frozen=True, repr=False, eq=False)
class MeanPrediction(Printable):
    """`se` is by the delta method. `conf_int` is the interval of `link`, carried to the scale of the mean."""

    link: RowValues
    mean: RowValues
    se: RowValues
    lower: RowValues
    upper: RowValues
    alpha: NumberLike
    modelled_level: str | None = None

    def _document(self) -> Document:
        from exactreg.reports.fits.glm import prediction

        return prediction(self)

    @cached_property
    def conf_int(self) -> Intervals:
        return Intervals(self.lower, self.upper)

    def to_pandas(self) -> "DataFrame":
        """The figures as floats, with the index of the rows."""
        columns = {name: getattr(self, name) for name in ("link", "mean", "se", "conf_int")}
        return frames.frame(columns, self.mean.places.labels())


class GeneralisedFit(TestableFit, GeneralisedModel):
    """A fit by maximum likelihood, or by maximum quasi-likelihood."""

    def _why_not(self, name: str) -> str:
        return f"This is a {self.family} model, fitted by maximum likelihood, and {super()._why_not(name)}"

    @property
    def link(self) -> str:
        return self.likelihood.link.name

    @property
    def family(self) -> str:
        return self.likelihood.family.name

    def _document(self) -> Document:
        from exactreg.reports.fits.glm import generalised

        return generalised(self)

    @property
    def modelled_level(self) -> str | None:
        """The level whose probability is modelled, if the response is a factor."""
        return self._levels[1]

    @property
    def reference_level(self) -> str | None:
        return self._levels[0]

    @property
    def _levels(self) -> Sequence[str | None]:
        response = self.problem.rows("the levels").variables.get(self.problem.response_name)
        return response.levels if isinstance(response, Categorical) else (None, None)

    def robust(
        self,
        kind: str = "HC3",
        *,
        groups: str | ColumnLike | None = None,
        lags: int | None = None,
        df: int | None = None,
    ) -> Self:
        """The same fit with the covariance "HC0" to "HC3", "cluster" by `groups`, or "newey_west".

        df: the degrees of freedom of t tests and intervals. Without it they are by the normal distribution.
        """
        chosen = sandwich(self._working_model, kind, groups, lags, df)
        scores = ScoreSandwich(**vars(replace(chosen, df=df and chosen.df)))
        return self._keeping(_BESIDE_COVARIANCE, sandwich=scores)

    def anova(self, type: int = 1, test: str | None = None) -> AnalysisOfDeviance:
        """The deviance of each term: in sequence (1), after all that do not contain it (2), or last (3).

        test: "Chisq" or "F". The default is F where the dispersion is estimated.
        """
        return analysis_of_deviance(self, type, test)

    def _predictor(self, rows: NewRows) -> Column:
        return linear_predictor(self.sample.along_axes(rows.columns), self.maximum, rows.offset, rows.count)

    @cached_property
    def _complete_rows(self) -> Contributions[Column]:
        """Those of zero weight too."""
        if self.problem.weighting.counted is None:
            return self._rows
        return self.likelihood.at(self.problem.rows("residuals").response, self._predictor(new_rows(self)))

    def _by_row(self, column: Column) -> RowValues:
        return RowValues(self.arithmetic.vector(column), places_of(self.problem.rows("residuals")))

    def _weighted(self, values: Column) -> Column:
        weights = self.problem.rows("residuals").weights
        return values if weights is None else values * weights

    @property
    def fittedvalues(self) -> RowValues:
        """The fitted means."""
        return self._by_row(self._complete_rows.link.mean)

    @property
    def resid(self) -> RowValues:
        """The response less the fitted mean."""
        return self._by_row(self._complete_rows.residual)

    resid_response = resid

    @cached_property
    def resid_pearson(self) -> RowValues:
        rows = self._complete_rows
        return self._by_row(rows.residual * Derived(elementary.sqrt, self._weighted(1 / rows.variance)))

    @cached_property
    def resid_deviance(self) -> RowValues:
        """Signed roots, whose squares add up to the deviance."""
        rows = self._complete_rows
        shares = self._weighted(2 * (self.likelihood.family.saturated(rows.y) - rows.kernel))
        return self._by_row(Scaled(rows.residual.signs()) * Derived(elementary.sqrt, shares))

    def predict(self, new: Data | MatrixLike | None = None, alpha: NumberLike = 0.05) -> MeanPrediction:
        """Means, with their standard errors and intervals, at new rows or at the fit's own."""
        level, link, rows = significance_level(alpha), self.likelihood.link, new_rows(self, new)
        at = self._complete_rows.link if new is None else link(self._predictor(rows))

        def values(column: Column, *predictors: Column) -> RowValues:
            return replace(rows, gaps=self._gaps(rows, at.eta, predictors)).values(
                self.arithmetic.vector(column)
            )

        etas, means = values(at.eta), values(at.mean, at.eta)
        if self._axes_covariance is None:
            errors = rows.values(np.full(rows.count, None))
            return MeanPrediction(etas, means, errors, errors, errors, alpha, self.modelled_level)
        axes = self._informed.along_axes(rows.columns)
        variance = row_forms(axes, self._axes_covariance, axes) if axes else constant(0, rows.count)
        error, direction = Derived(elementary.sqrt, variance), 1 if link.limits[0] < link.limits[1] else -1
        half_width = error * (EXACT.t_critical(level, self.reference_df) * direction)
        ends = at.eta - half_width, at.eta + half_width
        lower, upper = (values(link(end).mean, *ends) for end in ends)
        errors = values(error * at.derivative * direction, at.eta)
        return MeanPrediction(etas, means, errors, lower, upper, alpha, self.modelled_level)

    def _gaps(self, rows: NewRows, eta: Column, predictors: Sequence[Column]) -> np.ndarray | None:
        """The rows with a missing value, or with a predictor past zero, where a root or an inverse turns."""
        gaps, likelihood = rows.gaps, self.likelihood
        if likelihood.link.is_power and likelihood.link is not Identity:
            for predictor in predictors:
                is_past = (predictor if likelihood.is_bounded else predictor * eta).signs() <= 0
                if is_past.any():
                    gaps = is_past if gaps is None else gaps | is_past
        return gaps
