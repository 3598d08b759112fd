"""The statistics of a generalised linear model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import fmpq_mat

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.columns import Column, Derived, Scaled, constant
from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.arithmetic.protocol import Array, Number
from exactreg.caching import cached_property
from exactreg.data import Categorical, Data, MatrixLike, NumberLike
from exactreg.document import Document, Printable
from exactreg.errors import UndecidedError
from exactreg.models.analyses.inference.prediction import NewRows, new_rows
from exactreg.models.core.estimates import significance_level
from exactreg.models.core.problem import pose
from exactreg.models.core.values import RowValues, TermValues
from exactreg.models.estimators.fits import LeastSquaresFit, TestableFit
from exactreg.models.estimators.glm.exact_values import closed_form, with_zeros
from exactreg.models.estimators.glm.families import total
from exactreg.models.estimators.glm.likelihood import Likelihood, Sample, sample_of
from exactreg.models.estimators.glm.newton import TIGHT_BITS, Maximum, is_bounded, rough_maximum
from exactreg.models.estimators.glm.separation import refuse_separation
from exactreg.numbers import Exact, elementary

_PROOF_BITS = (TIGHT_BITS, 4 * TIGHT_BITS)


class GaussianFit(LeastSquaresFit):
    """Least squares, with the names that the other families use."""

    family = "gaussian"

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
    def conf_int(self) -> tuple[tuple[Number, Number], ...]:
        return tuple(zip(self.lower, self.upper))


class GeneralisedFit(TestableFit):
    """A binomial or Poisson fit. The other arithmetics round its certified figures."""

    likelihood: Likelihood
    reference_df = None

    def _why_not(self, name: str) -> str:
        return f"This is a {self.family} model, fitted by maximum likelihood, and {super()._why_not(name)}"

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

    @cached_property
    def sample(self) -> Sample:
        return sample_of(self.problem, self.likelihood)

    @cached_property
    def maximum(self) -> Matrix:
        """The exact coefficients of the sample's axes. That they exist is proved here."""
        if not self.kept:
            return Rational(fmpq_mat(0, 1))
        start, seems_near = rough_maximum(self.sample)
        found = Maximum((self.rank, 1), None, self.sample, start)
        if seems_near and is_bounded(found.ball(TIGHT_BITS)):
            return found
        refuse_separation(self.sample)
        if not any(is_bounded(found.ball(bits)) for bits in _PROOF_BITS):
            raise UndecidedError(
                f"No maximum of the likelihood could be certified at {_PROOF_BITS[-1]} bits. "
                "The data are extremely close to separation, or the columns to dependence."
            )
        return found

    @cached_property
    def _eta(self) -> Column:
        return self.sample.predictor(self.maximum)

    @cached_property
    def _by_column(self) -> Matrix:
        return self.sample.for_columns(self.maximum)

    @cached_property
    def _closed_form(self) -> tuple[list[Exact], Column] | None:
        return closed_form(self.sample, self._eta, self._by_column) if self.kept else None

    @cached_property
    def _means(self) -> Column:
        if self._closed_form:
            return self._closed_form[1]
        return self.likelihood.link.mean(self._eta) if self.df_resid else self.sample.response

    @cached_property
    def params(self) -> TermValues:
        exact = self._closed_form[0] if self._closed_form else with_zeros(self.sample, self._by_column)
        return self.by_term(map(self.arithmetic.number, exact))

    @cached_property
    def coefficients(self) -> Array:
        return self.arithmetic.from_rows([[self.params[j]] for j in self.kept], 1)

    @cached_property
    def _informed(self) -> Sample:
        """The sample whose axes the information is along. At rational means it is exact without a basis."""
        return replace(self.sample, basis=None) if self._means.plain else self.sample

    @cached_property
    def _inverse_information(self) -> Matrix:
        information = self.likelihood.expected_information(self._eta, self._means)
        return cross(self._informed.axes, self._informed.weighted_axes(information)).inverse()

    @cached_property
    def covariance(self) -> Array:
        for_columns = self._informed.for_columns
        return self.arithmetic.array(for_columns(for_columns(self._inverse_information).T))

    @cached_property
    def _kernel(self) -> Exact:
        return self.sample.kernel(self._eta)

    @cached_property
    def deviance(self) -> Number:
        sample = self.sample
        if not self.df_resid or (self._closed_form and not (sample.response - self._means).signs().any()):
            return self.arithmetic.number(Fraction(0))
        saturated = total(self.likelihood.family.saturated(sample.response), sample.weights)
        return self.arithmetic.number(2 * (saturated - self._kernel))

    @cached_property
    def null_deviance(self) -> Number:
        """Of the model with only the intercept and the offset, where it has them."""
        if not self.df_model:
            return self.deviance
        return self.replacing(problem=pose(self.problem.rows("the null deviance").with_terms([]))).deviance

    @cached_property
    def llf(self) -> Number:
        log_constant = self.likelihood.family.log_constant(self.sample.response, self.sample.weights)
        return self.arithmetic.number(self._kernel + log_constant)

    def _rows(self, new: Data | MatrixLike | None = None) -> tuple[NewRows, Column]:
        """The kept columns and the linear predictor, at new rows or at all complete ones."""
        rows = new_rows(self, new)
        offset = rows.offset or constant(0, rows.count)
        return rows, replace(self.sample, columns=rows.columns, offset=offset).predictor(self.maximum)

    @cached_property
    def _fitted(self) -> Column:
        if self.problem.weighting.counted is None:
            return self._means
        return self.likelihood.link.mean(self._rows()[1])

    def _by_row(self, column: Column) -> RowValues:
        return RowValues(self.arithmetic.vector(column))

    @property
    def fittedvalues(self) -> RowValues:
        """The fitted means."""
        return self._by_row(self._fitted)

    @cached_property
    def _residuals(self) -> tuple[Column, Column]:
        """The response less the mean, and the weights."""
        design = self.problem.rows("residuals")
        return design.response - self._fitted, design.weights or constant(1, design.nrows)

    @property
    def resid(self) -> RowValues:
        """The response less the fitted mean."""
        return self._by_row(self._residuals[0])

    resid_response = resid

    @cached_property
    def resid_pearson(self) -> RowValues:
        residuals, weights = self._residuals
        return self._by_row(
            residuals * Derived(elementary.sqrt, weights / self.likelihood.family.variance(self._fitted))
        )

    @cached_property
    def resid_deviance(self) -> RowValues:
        """Signed roots, whose squares add up to the deviance."""
        (residuals, weights), y = self._residuals, self.problem.rows("residuals").response
        shares = weights * self.likelihood.unit_deviance(y, self._rows()[1])
        return self._by_row(Scaled(residuals.signs()) * Derived(elementary.sqrt, shares))

    def predict(self, new: Data | MatrixLike | None = None, alpha: NumberLike = 0.05) -> MeanPrediction:
        """Means, with their standard errors and intervals, at new rows or at the fit's own."""
        link = self.likelihood.link
        critical = EXACT.t_critical(significance_level(alpha), None)
        rows, eta = self._rows(new)
        axes = replace(self._informed, columns=rows.columns).axes
        solved = combinations(axes, self._inverse_information) if axes else []
        error = Derived(elementary.sqrt, sum((a * b for a, b in zip(solved, axes)), constant(0, len(eta))))
        mean = self._fitted if new is None else link.mean(eta)
        sides = (-1, 1) if link.limits[0] < link.limits[1] else (1, -1)
        ends = (link.mean(eta + error * (critical * side)) for side in sides)
        columns = (eta, mean, error * link.derivative(eta, mean) * sides[1], *ends)
        etas, means, errors, lower, upper = (rows.values(self.arithmetic.vector(each)) for each in columns)
        return MeanPrediction(etas, means, errors, lower, upper, alpha, self.modelled_level)
