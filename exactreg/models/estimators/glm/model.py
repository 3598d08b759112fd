"""The coefficients of a generalised linear model, their covariance, and its deviance and likelihood."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.columns import Column, Scaled, constant
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.matrix import Matrix
from exactreg.arithmetic.protocol import Array, Number
from exactreg.arithmetic.rank import Rank
from exactreg.caching import cached_property
from exactreg.errors import ExactregError
from exactreg.models.core.estimates import Estimates
from exactreg.models.core.undefined import ratio
from exactreg.models.core.values import TermValues
from exactreg.models.estimators.glm.exact_values import closed_form, with_zeros
from exactreg.models.estimators.glm.existence import maximum_of
from exactreg.models.estimators.glm.families import total
from exactreg.models.estimators.glm.likelihood import Contributions, Likelihood
from exactreg.models.estimators.glm.links import Identity
from exactreg.models.estimators.glm.newton import information
from exactreg.models.estimators.glm.optimum import Optimum
from exactreg.models.estimators.glm.robust import ScoreSandwich, WorkingModel
from exactreg.models.estimators.glm.sample import Sample, sample_of
from exactreg.numbers import Exact, is_zero


class GeneralisedModel(Estimates):
    """Every figure is certified first. The other arithmetics then round it."""

    likelihood: Likelihood
    sandwich: ScoreSandwich | None = None

    @cached_property
    def sample(self) -> Sample:
        return sample_of(self.problem, self.likelihood)

    @cached_property
    def maximum(self) -> Matrix:
        """The exact coefficients of the sample's axes. That they exist is proved here."""
        design, counted = self.problem.rows("a generalised linear model"), self.problem.weighting.counted
        return maximum_of(
            self.sample, lambda row: design.place(row if counted is None else int(counted[row]))
        )

    @cached_property
    def _optimum(self) -> Optimum:
        return Optimum(self.sample, self.maximum)

    @cached_property
    def _by_column(self) -> Matrix:
        return self.sample.for_columns(self.maximum)

    @cached_property
    def _closed_form(self) -> tuple[list[Exact], Column] | None:
        return closed_form(self._optimum, self._by_column) if self.kept else None

    @property
    def rational_means(self) -> Column | None:
        """The fitted means of the sample, where they are known to be fractions."""
        if self._closed_form:
            return self._closed_form[1]
        return None if self.df_resid else self.sample.response

    @cached_property
    def _rows(self) -> Contributions[Column]:
        """At the maximum, with the means as fractions where they are known to be."""
        y, means = self.sample.response, self.rational_means
        return (
            self._optimum.rows if means is None else self.likelihood.at(y, self._optimum.rows.link.eta, means)
        )

    @cached_property
    def _is_perfect(self) -> bool:
        return not self.df_resid or bool(self._closed_form and not self._rows.residual.signs().any())

    @cached_property
    def exact_params(self) -> list[Exact]:
        if self._closed_form:
            return self._closed_form[0]
        return list(map(self._optimum.held_back, with_zeros(self.sample, self._by_column)))

    @cached_property
    def params(self) -> TermValues:
        return self.by_term(map(self.arithmetic.number, self.exact_params))

    @cached_property
    def coefficients(self) -> Array:
        return self.arithmetic.from_rows([[self.params[j]] for j in self.kept], 1)

    @cached_property
    def _dispersion(self) -> Exact | None:
        if not self.likelihood.family.has_dispersion:
            return Fraction(1)
        if self._is_perfect:
            return Fraction(0) if self.df_resid else None
        return self.sample.total(self._rows.residual**2 / self._rows.variance) / self.df_resid

    @cached_property
    def scale(self) -> Number | None:
        """The dispersion: 1, or Pearson's statistic over its degrees of freedom."""
        return None if self._dispersion is None else self.arithmetic.number(self._dispersion)

    @property
    def dispersion(self) -> Number | None:
        return self.scale

    @property
    def reference_df(self) -> int | None:
        if self.sandwich:
            return self.sandwich.df
        return self.df_resid if self.likelihood.family.has_dispersion else None

    @cached_property
    def _informed(self) -> Sample:
        """The sample whose axes the information is along. Where that is rational, it needs no basis."""
        return replace(self.sample, sums=None) if self._rows.expected_information.plain else self.sample

    @cached_property
    def _information(self) -> Matrix:
        if self.rational_means is None:
            return self._optimum.information
        return information(self._informed, self._rows.expected_information)

    @cached_property
    def _inverse_information(self) -> Matrix:
        return self._information.inverse() if self.rational_means else self._optimum.inverse_information

    @cached_property
    def _working_model(self) -> WorkingModel:
        scores = constant(0, self.nobs) if self._is_perfect else self._rows.score
        return WorkingModel(
            self.problem,
            EXACT,
            sample=self._informed,
            scores=scores,
            by_row=self._rows.expected_information,
            information=self._information,
            inverse=self._inverse_information,
        )

    @cached_property
    def _axes_covariance(self) -> Matrix | None:
        if self.sandwich and self.kept:
            return self.sandwich.of(self._working_model) if self.df_resid else None
        if not self.likelihood.family.has_dispersion:
            return self._inverse_information
        return None if self._dispersion is None else self._inverse_information * self._dispersion

    @cached_property
    def covariance(self) -> Array | None:
        if self._axes_covariance is None:
            return None
        return self.arithmetic.array(self._informed.covariance_for_columns(self._axes_covariance))

    @cached_property
    def variances(self) -> Sequence[Number | None]:
        if self.sandwich or self.rational_means or self._dispersion is None or not self.kept:
            return super().variances
        return list(map(self.arithmetic.number, self._optimum.variances(self._dispersion)))

    @cached_property
    def _saturated(self) -> Exact:
        y, weights = self.sample.tally
        return total(self.likelihood.family.saturated(y), weights)

    @cached_property
    def exact_deviance(self) -> Exact:
        if self._is_perfect:
            return Fraction(0)
        return 2 * (self._saturated - self._optimum.kernel())

    @cached_property
    def deviance(self) -> Number:
        return self.arithmetic.number(self.exact_deviance)

    def with_columns(self, kept: Sequence[int]) -> "GeneralisedModel":
        """The model of the same rows with these independent columns alone."""
        if tuple(kept) == self.kept:
            return self
        return self.replacing(problem=replace(self.problem, rank=Rank(tuple(kept))), sandwich=None)

    @cached_property
    def _null_deviance(self) -> Exact | None:
        """Of the model with only the intercept and the offset, where it has them and they give a maximum."""
        intercept = self.problem.intercept
        if not self.df_model:
            return self.exact_deviance
        if intercept is None or self.sample.given_offset is not None:
            try:
                return self.with_columns([] if intercept is None else [intercept]).exact_deviance
            except ExactregError:
                return None
        # Every mean is then the average response, and the deviance is that of the responses about it.
        y, weights = self.sample.tally
        (count,), (amount,) = cross([constant(1, len(y)), y], [weights]).tolist()
        average = amount / count
        if not (y - average).signs().any():
            return Fraction(0)
        level = self.likelihood.family.saturated(constant(average, 1)).item(0)
        return 2 * (self._saturated - count * level)

    @cached_property
    def null_deviance(self) -> Number | None:
        return None if self._null_deviance is None else self.arithmetic.number(self._null_deviance)

    @cached_property
    def llf(self) -> Number | None:
        """None for a quasi-likelihood."""
        return self._log_likelihood(self.exact_deviance)

    @cached_property
    def llnull(self) -> Number | None:
        """The log-likelihood of the null model."""
        return None if self._null_deviance is None else self._log_likelihood(self._null_deviance)

    @cached_property
    def prsquared(self) -> Number | None:
        """McFadden's pseudo R-squared, for a binomial or Poisson model."""
        null, llnull = self.null_deviance, self.llnull
        if self.likelihood.family.has_dispersion or null is None or llnull is None:
            return None
        return ratio(self.deviance - null, 2 * llnull)

    def _log_likelihood(self, deviance: Exact) -> Number | None:
        family, design = self.likelihood.family, self.problem.rows("the log-likelihood")
        if not family.has_likelihood:
            return None
        if family.has_dispersion and is_zero(deviance):
            return math.inf
        y, weights = (
            (self.sample.response, self.sample.weights) if family.has_dispersion else self.sample.tally
        )
        trials = weights
        if design.failures is not None:  # Other weights may have multiplied the trials.
            trials = self.problem.weighting.counted_rows(design.failures) / (
                1 - y + Scaled(family.edges(y) > 0)
            )
        return self.arithmetic.number(family.log_likelihood(y, weights, trials, deviance))

    @property
    def _parameters(self) -> int:
        """As in R, an estimated dispersion counts."""
        return self.rank + self.likelihood.family.has_dispersion

    @cached_property
    def is_global_maximum(self) -> bool:
        """Whether it is proved that no other coefficients have a higher likelihood.

        If the log-likelihood is not concave, each row's still is over a range of means. A row that leaves
        its range may add more deviance than the whole fit has. All better fits then lie where it is concave.
        """
        edge, y = self.likelihood.pairing.concave_until, self.sample.response
        if edge is None or self.rational_means:
            return True
        if (y.signs() <= 0).any():
            return False
        means = y * edge
        kernel = self.likelihood.family.kernel(y, Identity(means))
        least = self.sample.weighted(2 * (self.likelihood.family.saturated(y) - kernel))
        return not len((room := least - self.exact_deviance).possible_zeros()) and bool(
            (room.signs() > 0).all()
        )
