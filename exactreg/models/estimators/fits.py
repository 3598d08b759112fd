"""The fits that users hold. Each joins a model's statistics to just the analyses that apply to it.

No analysis imports this module. Each is imported when it is called only so that a plain fit starts sooner.
"""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from exactreg.arithmetic.protocol import Number, first_column
from exactreg.data import ColumnLike, Data, MatrixLike, NumberLike
from exactreg.document import Document
from exactreg.errors import UnavailableError, checks_flags, suggestion
from exactreg.models.analyses.diagnostics.partial import PartialModel, frisch_waugh_lovell
from exactreg.models.analyses.inference.restricted import Restricted
from exactreg.models.core import frames
from exactreg.models.core.estimates import Estimates, Model, term_statistic
from exactreg.models.core.linear import LinearModel, LinearPredictor, LinearSmoother
from exactreg.models.core.values import ColumnValues, MatrixValues, RowValues, TermValues, places_of

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    import numpy as np
    import pandas as pd
    from matplotlib.figure import Figure

    from exactreg.models.analyses.audit import Audit
    from exactreg.models.analyses.audit.grading import Grade
    from exactreg.models.analyses.diagnostics.influence import Influence
    from exactreg.models.analyses.inference.anova import Anova
    from exactreg.models.analyses.inference.contrasts import Contrast
    from exactreg.models.analyses.inference.prediction import Prediction
    from exactreg.models.analyses.inference.significance import Test
    from exactreg.models.analyses.worksheets import Worksheet

# Members of every linear model that need its rows, which a fit from sums does not have.
_ROW_STATISTICS = {
    *("fittedvalues", "resid", "leverage", "rows_used", "design_matrix", "fitted_vector", "residual_vector"),
    *("leverage_vector", "regressors", "weighted_regressors", "solved_regressors"),
}
_NEED_INDEPENDENT_ROWS = {
    *("robust", "influence", "press", "worksheet"),
    *("durbin_watson", "breusch_pagan", "white", "reset"),
}
RestrictedKind = TypeVar("RestrictedKind", bound="RestrictedFit", covariant=True)
PartialKind = TypeVar("PartialKind", bound="PartialFit", covariant=True)


class Fit(Model):
    """A fitted model of any kind. It is immutable, and computes each statistic when it is first read."""

    @checks_flags
    def summary(self, digits: int | None = None, fractions: bool = False) -> Document:
        """The table of coefficients and the fit's statistics, as a document."""
        return self._document().styled(digits, fractions)

    @property
    def rows_used(self) -> np.ndarray:
        """The positions in the data, from 0, of the rows that were not left out or incomplete."""
        return places_of(self.problem.rows("the rows used")).positions

    @classmethod
    def _of(cls, model: Model) -> Self:
        """The same model, with the methods of this kind of fit."""
        return cls(model.problem, model.arithmetic, **model._settings)

    def _why_not(self, name: str) -> str:
        """The reason why this fit lacks a member that a least-squares fit has."""
        if self.problem.design is None:
            return f"This fit was made from sums alone, and `{name}` cannot be had without the rows."
        if name in _NEED_INDEPENDENT_ROWS and not self.problem.weighting.is_diagonal:
            return (
                f"This is a fit by generalised least squares, which has correlated rows, and `{name}` is for "
                "independent ones. Use it on an ordinary or weighted least squares fit."
            )
        kinds = (
            "ordinary or weighted" if name in _NEED_INDEPENDENT_ROWS else "ordinary, weighted or generalised"
        )
        return f"`{name}` can only be had for {kinds} least squares."

    def __dir__(self) -> list[str]:
        lacking = _ROW_STATISTICS if self.problem.design is None else set()
        return [name for name in super().__dir__() if name not in lacking]

    if not TYPE_CHECKING:  # A type checker that saw this would accept every misspelling.

        def __getattr__(self, name: str) -> object:
            if name.startswith("_") or hasattr(type(self), name):
                # Python also comes here when a property raises AttributeError. This raises it again.
                return object.__getattribute__(self, name)
            if hasattr(LeastSquaresFit, name):
                raise UnavailableError(self._why_not(name))
            if name in ("emmeans", "lsmeans", "margins", "marginal_means"):
                raise UnavailableError(
                    "Marginal means are not supported. `predict` gives the mean at given values."
                )
            known = (each for each in dir(self) if not each.startswith("_"))
            raise UnavailableError(f"This fit has no `{name}`. {suggestion(name, known)}")


class NumericFit(Fit):
    """A fit whose coefficients are numbers, not expressions in symbols."""

    @checks_flags
    def equation(self, standard_errors: bool = False) -> Document:
        """The fitted equation, as a document."""
        from exactreg.reports.fits.fitted_equation import fitted_equation

        return fitted_equation(self, standard_errors=standard_errors)

    def design_matrix(self) -> ColumnValues:
        """X on the rows used, with a column for every term, aliased or not. It serves as data."""
        design = self.problem.rows("the design matrix")
        places, vectors = places_of(design), map(self.arithmetic.vector, design.regressors.columns)
        columns = {name: RowValues(vector, places) for name, vector in zip(self.problem.names, vectors)}
        return ColumnValues("Design matrix", places, columns)

    def to_pandas(self) -> pd.DataFrame:
        """The table of coefficients as floats, with as many of their statistics as this fit has."""
        columns = {n: getattr(self, n) for n in ("params", "bse", "tvalues", "pvalues") if hasattr(self, n)}
        intervals = {"conf_int": self.conf_int()} if isinstance(self, Estimates) else {}
        return frames.frame(columns | intervals, list(self.problem.names))

    def grade(self, other: object) -> Grade:
        """Somebody else's answer against this fit. Unlike `audit`, it serves every estimator."""
        from exactreg.models.analyses.audit.grading import Grade

        return Grade(self.in_exact_arithmetic(), other)


class TestableFit(NumericFit, Estimates):
    __test__ = False  # Keeps pytest from collecting it.

    def test(self, *hypotheses: str | Sequence[str]) -> Test:
        """The joint test of linear hypotheses, such as "a - b = 0" and "c = 5"."""
        from exactreg.models.analyses.inference.hypotheses import wald_test

        return wald_test(self, hypotheses)

    def estimate(self, combination: str, alpha: NumberLike = 0.05) -> Contrast:
        """A combination of the coefficients, such as "a - b", with its error, test and interval."""
        from exactreg.models.analyses.inference.contrasts import estimate

        return estimate(self, combination, alpha)


class Plottable(LinearPredictor):
    def plot(self, kind: str = "residuals", term: str | None = None) -> Figure:
        """A matplotlib figure.

        kind: "fit" along a term, "projection", "residuals", "qq", "leverage", "influence", or
            "added-variable" of a term.
        """
        from exactreg.reports.analyses.plots import plot

        return plot(self, kind=kind, term=term)


class WithHatMatrix(LinearSmoother):
    def hat_matrix(self) -> MatrixValues:
        """The matrix H that takes the response to the fitted values."""
        return self._hat_matrix()


class Auditable(WithHatMatrix):
    def audit(
        self, other: object = None, *, reach: int = 15, half_widths: Mapping[str, NumberLike] | None = None
    ) -> Audit:
        """The digits that floats keep on this problem, why they lose the rest, and what cures it.

        other: somebody else's answer, to be graded.
        reach: the correct digits for which the audit finds mpmath's working precision.
        half_widths: how far each variable may be from its recorded values, as {"y": 5, "year": "exact"}.
        """
        from exactreg.models.analyses.audit import Audit

        return Audit(self.in_exact_arithmetic(), other, reach, half_widths)


class WithNormalEquations(LinearModel):
    def normal_equations(
        self,
        style: str = "modern",
        *,
        deviations: bool | None = None,
        show: str = "both",
        places: int | None = None,
    ) -> Document:
        """The normal equations as a scalar system, in symbols and in numbers."""
        from exactreg.reports.equations.normal_equations import normal_equations

        return normal_equations(self, style, deviations, show, places)


class LinearFit(TestableFit, LinearModel):
    """What least squares and its variants share."""

    may_use_axes = True

    def _document(self) -> Document:
        from exactreg.reports.fits.summary import linear_summary

        return self.printed(linear_summary)

    def _why_not(self, name: str) -> str:
        if self.is_least_squares or self.problem.design is None or not self.problem.weighting.is_diagonal:
            return super()._why_not(name)
        return f"This is a fit by {self.method[0].lower()}{self.method[1:]}, and {super()._why_not(name)}"


class WithPrediction(LinearFit):
    def predict(
        self,
        new: Data | MatrixLike | None = None,
        alpha: NumberLike = 0.05,
        weights: str | ColumnLike | None = None,
    ) -> Prediction:
        """Means and intervals at new rows, or at the fit's own. `weights` are those of the new rows."""
        from exactreg.models.analyses.inference.prediction import predict

        return predict(self, new, alpha, weights)


class WithRestrictions(WithPrediction, Generic[RestrictedKind]):
    def _restricted_kind(self) -> type[RestrictedKind]:
        raise NotImplementedError

    def restrict(self, *restrictions: str | Sequence[str]) -> RestrictedKind:
        """The fit subject to linear restrictions, written as for `test`."""
        from exactreg.models.analyses.inference.hypotheses import constraints, unwrapped

        earlier = self.texts if isinstance(self, Restricted) else ()
        texts = (*earlier, *unwrapped(restrictions))
        joined = constraints(self, texts)
        return self._restricted_kind()(
            self.problem, self.arithmetic, restrictions=joined, texts=texts, sandwich=self.sandwich
        )


class WithRobustErrors(LinearFit, Plottable, WithHatMatrix):
    def robust(
        self,
        kind: str = "HC3",
        *,
        groups: str | ColumnLike | None = None,
        lags: int | None = None,
        df: int | None = None,
    ) -> Self:
        """The same fit with the covariance "HC0" to "HC3", "cluster" by `groups`, or "newey_west".

        df: the degrees of freedom of tests and intervals. The default is G - 1 for G clusters, or else n - p.
        """
        from exactreg.models.analyses.inference.robust import sandwich

        return self.with_covariance(sandwich(self, kind, groups, lags, df))


class WithDecompositions(LinearFit, WithNormalEquations, Generic[PartialKind]):
    """The analyses of least squares that need only its cross-products."""

    def _partial_kind(self) -> type[PartialKind]:
        raise NotImplementedError

    def anova(self, type: int = 1) -> Anova:
        """Sums of squares by term: in sequence (1), after all that do not contain it (2), or last (3)."""
        from exactreg.models.analyses.inference.anova import anova

        return anova(self, type)

    def vif(self) -> TermValues:
        """Variance inflation by term, generalised where a term has several columns."""
        from exactreg.models.analyses.diagnostics.collinearity import variance_inflation

        return variance_inflation(self)

    def partial_correlations(self) -> TermValues:
        """Of each column with the response, given the other columns."""
        from exactreg.models.analyses.diagnostics.collinearity import partial_correlations

        return partial_correlations(self)

    def frisch_waugh_lovell(self, *terms: str) -> PartialKind:
        """The regression on these terms, with the others first taken out of both sides."""
        return self._partial_kind()._of(frisch_waugh_lovell(self, terms))


class WithWorksheet(LinearModel):
    def worksheet(
        self, method: str = "elimination", hand_digits: int | None = None, *, deviations: bool | None = None
    ) -> Worksheet:
        """The normal equations solved step by step, as on paper. `hand_digits` rounds every operation."""
        from exactreg.models.analyses.worksheets import worksheet

        return worksheet(self, method, hand_digits, deviations)


class WithDiagnostics(WithRobustErrors, Auditable):
    """The analyses of least squares that need its rows."""

    @property
    def _diagnosed(self) -> LinearModel:
        return self

    def influence(self) -> Influence:
        """What leaving out each row would change."""
        from exactreg.models.analyses.diagnostics.influence import Influence

        return Influence(self._diagnosed)

    @property
    def press(self) -> Number | None:
        """The sum of squared leave-one-out errors."""
        return self.influence().press

    def durbin_watson(self, alternative: str = "positive") -> Test:
        """The test for "positive", "negative" or "two-sided" autocorrelation of the errors."""
        from exactreg.models.analyses.diagnostics.residual_tests import durbin_watson

        return durbin_watson(self._diagnosed, alternative)

    @checks_flags
    def breusch_pagan(self, studentize: bool = True, *, on: str | MatrixLike | None = None) -> Test:
        """The test for an error variance that depends on the regressors.

        on: other variables, as the right side of a formula, a list of names, or values.
        """
        from exactreg.models.analyses.diagnostics.specification import breusch_pagan

        return breusch_pagan(self._diagnosed, studentize, on)

    @checks_flags
    def white(self, fitted: bool = False) -> Test:
        """White's test on the regressors, their squares and products, or on the `fitted` values."""
        from exactreg.models.analyses.diagnostics.specification import white

        return white(self._diagnosed, fitted)

    def reset(self, powers: int | Sequence[int] = (2, 3)) -> Test:
        """Ramsey's test of the functional form: whether these powers of the fitted values add anything."""
        from exactreg.models.analyses.diagnostics.specification import reset

        return reset(self._diagnosed, powers)


class RestrictedFit(Restricted, WithRestrictions[RestrictedKind]):
    """A least-squares fit subject to linear restrictions. Each estimator adds what its own kind can do."""

    def _document(self) -> Document:
        from exactreg.reports.analyses.inference import restricted

        return self.printed(restricted)


class PartialFit(PartialModel, WithDecompositions[PartialKind]):
    """A Frisch-Waugh-Lovell regression. Each estimator adds what its own kind can do."""

    def _document(self) -> Document:
        from exactreg.reports.analyses.influence import partial_fit

        return partial_fit(self)

    def _why_not(self, name: str) -> str:
        if name not in ("restrict", "predict"):
            return super()._why_not(name)
        action = "be restricted" if name == "restrict" else name
        return f"A Frisch-Waugh-Lovell regression cannot {action}. Use the whole model."


class RestrictedLeastSquaresFit(RestrictedFit["RestrictedLeastSquaresFit"], WithRobustErrors):
    def _restricted_kind(self) -> type[RestrictedLeastSquaresFit]:
        return RestrictedLeastSquaresFit


class PartialLeastSquaresFit(PartialFit["PartialLeastSquaresFit"], WithWorksheet, WithDiagnostics):
    """Its diagnostics are those of the whole model."""

    def _partial_kind(self) -> type[PartialLeastSquaresFit]:
        return PartialLeastSquaresFit

    @property
    def _diagnosed(self) -> LinearModel:
        return LeastSquaresFit._of(self._whole_fit)


class LeastSquaresFit(
    WithRestrictions[RestrictedLeastSquaresFit],
    WithDecompositions[PartialLeastSquaresFit],
    WithWorksheet,
    WithDiagnostics,
):
    """A fit by ordinary or weighted least squares."""

    def _restricted_kind(self) -> type[RestrictedLeastSquaresFit]:
        return RestrictedLeastSquaresFit

    def _partial_kind(self) -> type[PartialLeastSquaresFit]:
        return PartialLeastSquaresFit

    @term_statistic
    def params(self) -> TermValues:
        values = first_column(self.coefficients)
        if (one := self.problem.intercept) is not None and self._passes_through_origin:
            values[self.kept.index(one)] = Fraction(0)  # No enclosure could show this.
        return self.by_term(values)

    @property
    def _passes_through_origin(self) -> bool:
        """Whether centring makes the intercept zero. Floats keep their rounding errors."""
        design, is_plain = self.problem.design, self.problem.weighting.is_identity
        return self.arithmetic.name == "exact" and is_plain and design is not None and design.is_centred
