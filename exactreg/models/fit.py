"""The linear fit that users hold: the statistics of `LinearModel`, and everything that starts from them.

Each method imports its module when it is called, so that a plain fit starts quickly.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from exactreg.errors import checks_flags
from exactreg.models.linear import LinearModel

if TYPE_CHECKING:
    from exactreg.models.audit import Audit
    from exactreg.models.diagnostics.influence import Influence
    from exactreg.models.inference.anova import Anova
    from exactreg.models.inference.prediction import Prediction
    from exactreg.models.inference.significance import Test
    from exactreg.models.values import TermValues


class Fit(LinearModel):
    """An immutable fit. Each statistic is computed when it is first read."""

    def robust(
        self, kind: str = "HC3", *, groups: Any = None, lags: int | None = None, df: int | None = None
    ) -> Self:
        """The same fit with the covariance "HC0" to "HC3", "cluster" by `groups`, or "newey_west".

        df: the degrees of freedom of tests and intervals. The default is G - 1 for G clusters, or else n - p.
        """
        from exactreg.models.inference.robust import sandwich

        return self.replacing(sandwich=sandwich(self, kind, groups, lags, df))

    @property
    def reference_df(self) -> int | None:
        return (self.sandwich and self.sandwich.df) or super().reference_df

    def restrict(self, *restrictions: str) -> Any:
        """The fit subject to linear restrictions, written as for `test`."""
        from exactreg.models.inference.restricted import restricted

        return restricted(self, restrictions)

    def anova(self, type: int = 1) -> Anova:
        """Sums of squares by term: in sequence (1), after all that do not contain it (2), or last (3)."""
        from exactreg.models.inference.anova import anova

        return anova(self, type)

    def predict(self, new: Any = None, alpha: Any = 0.05, weights: Any = None) -> Prediction:
        """Means and intervals at new rows, or at the fit's own. `weights` are those of the new rows."""
        from exactreg.models.inference.prediction import predict

        return predict(self, new, alpha, weights)

    def influence(self) -> Influence:
        """What leaving out each row would change."""
        from exactreg.models.diagnostics.influence import Influence

        return Influence(self)

    @property
    def press(self) -> Any:
        """The sum of squared leave-one-out errors."""
        return self.influence().press

    def vif(self) -> TermValues:
        """Variance inflation by term, generalised where a term has several columns."""
        from exactreg.models.diagnostics.partial import variance_inflation

        return variance_inflation(self)

    def partial_correlations(self) -> TermValues:
        """Of each column with the response, given the other columns."""
        from exactreg.models.diagnostics.partial import partial_correlations

        return partial_correlations(self)

    def frisch_waugh_lovell(self, *terms: str) -> Any:
        """The regression on these terms, with the others first taken out of both sides."""
        from exactreg.models.diagnostics.partial import frisch_waugh_lovell

        return frisch_waugh_lovell(self, terms)

    def durbin_watson(self, alternative: str = "positive") -> Test:
        """The test for "positive", "negative" or "two-sided" autocorrelation of the errors."""
        from exactreg.models.diagnostics.residual_tests import durbin_watson

        return durbin_watson(self, alternative)

    @checks_flags
    def breusch_pagan(self, studentize: bool = True) -> Test:
        """The test for an error variance that depends on the regressors."""
        from exactreg.models.diagnostics.residual_tests import breusch_pagan

        return breusch_pagan(self, studentize)

    def plot(self, kind: str = "residuals", term: str | None = None) -> Any:
        """A matplotlib figure: "residuals", "qq", "leverage", "influence" or "added-variable" of a term."""
        from exactreg.reports.analyses.plots import plot

        return plot(self, kind=kind, term=term)

    def audit(self, other: Any = None, *, reach: int = 15, half_widths: Any = None) -> Audit:
        """The digits that floats keep on this problem, why they lose the rest, and what cures it.

        other: somebody else's answer, to be graded.
        reach: the correct digits for which the audit finds mpmath's working precision.
        half_widths: how far each variable may be from its recorded values, as {"y": 5, "year": "exact"}.
        """
        from exactreg.models.audit import Audit

        return Audit(self.in_exact_arithmetic(), other, reach, half_widths)

    def normal_equations(self, style: str = "modern", **options: Any) -> Any:
        """The normal equations as a scalar system, in symbols and in numbers."""
        from exactreg.reports.equations.normal_equations import normal_equations

        return normal_equations(self, style=style, **options)

    def worksheet(self, method: str = "elimination", hand_digits: int | None = None, **options: Any) -> Any:
        """The normal equations solved step by step, as on paper. `hand_digits` rounds every operation."""
        from exactreg.models.worksheets import worksheet

        return worksheet(self, method, hand_digits, **options)
