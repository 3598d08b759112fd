"""A fit as a float program sees it, and the digits of each run of such a program."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from exactreg.models.audit.digits import FULL_DIGITS, correct_digits, fewest
from exactreg.models.audit.methods import METHODS, Arrays, Attempt
from exactreg.models.iv import TwoStageFit
from exactreg.models.linear import LinearModel
from exactreg.models.problem import target
from exactreg.models.values import TermValues
from exactreg.numbers.real import Exact, signed_root, to_float


class Subject:
    """The exact fit, with classical standard errors, and its data in float64."""

    def __init__(self, fit: LinearModel) -> None:
        self.fit = fit.replacing(sandwich=None) if fit.sandwich else fit
        self.penalty: list[Exact] = []  # The diagonal that ridge adds to X'X.
        if not fit.is_least_squares and not isinstance(fit, TwoStageFit):
            from exactreg.models.shrinkage.ridge import Ridge  # An ordinary summary should not wait for it.

            if not isinstance(fit, Ridge):
                fit.require_least_squares("an audit")
            elif fit.k:
                self.penalty = [fit.k * fit.penalty.weights.get(j, 0) for j in fit.kept]

    @cached_property
    def unweighted(self) -> np.ndarray:
        """[X y Z], each entry correctly rounded."""
        fit = self.fit
        columns = [*fit.kept_columns("an audit"), target(fit.problem.rows("an audit"))]
        if isinstance(fit, TwoStageFit) and fit.endogenous:
            columns += fit.projection.basis_columns()
        return np.array([column.floats() for column in columns]).T

    @cached_property
    def arrays(self) -> Arrays:
        return self.posed(self.unweighted, np.eye(len(self.fit.kept)))

    def posed(self, unweighted: np.ndarray, back: np.ndarray) -> Arrays:
        """Weighted and penalised, in a basis whose coefficients `back` takes to those of the fit."""
        fit, size = self.fit, len(back)
        with np.errstate(all="ignore"):
            values = fit.problem.weighting.whitened(unweighted)
            if self.penalty:
                roots = np.sqrt(list(map(to_float, self.penalty)))
                values = np.vstack([values, np.c_[roots[:, None] * back, np.zeros(size)]])
        return Arrays(values[:, :size], values[:, size], values[:, size + 1 :], len(unweighted))

    @cached_property
    def total(self) -> Exact:
        """y'y, against which an error in a residual sum of 0 is measured."""
        problem = self.fit.problem
        return problem.gram.entry(problem.response, problem.response) or Fraction(1)

    @cached_property
    def units(self) -> list[Exact]:
        """|y| / |x|, against which an error in a coefficient or standard error of 0 is measured."""
        gram = self.fit.problem.gram
        return [signed_root(self.total / (gram.entry(j, j) or 1)) for j in self.fit.kept]

    def digits(
        self, found: Any, exact: Sequence[Exact] | None = None, most: float = FULL_DIGITS
    ) -> TermValues:
        """Of values for the kept columns, against the exact coefficients unless others are given."""
        fit = self.fit
        exact = [fit.params[j] for j in fit.kept] if exact is None else exact
        found = found.tolist() if isinstance(found, np.ndarray) else found
        return fit.by_term(correct_digits(*each, most) for each in zip(found, exact, self.units))


class Run:
    """The correct digits of one method in one precision. A run that fails has none."""

    def __init__(self, subject: Subject, method: str, arrays: Arrays) -> None:
        self._subject, self.method, self.precision = subject, method, arrays.X.dtype.name
        self.attempt = Attempt(METHODS[method], arrays)
        self.failure, self.cut = self.attempt.failure, self.attempt.cut

    def __repr__(self) -> str:
        return f"<{self.method} in {self.precision}: {self.failure or f'{self.fewest:.1f} correct digits'}>"

    @cached_property
    def params(self) -> TermValues:
        return self._subject.digits(self.attempt.coefficients)

    @property
    def fewest(self) -> float:
        return fewest(self.params)

    @cached_property
    def bse(self) -> TermValues | None:
        """None where the fit has no standard errors."""
        fit = self._subject.fit
        if fit.scale is None:
            return None
        return self._subject.digits(self.attempt.standard_errors(fit.nobs), [fit.bse[j] for j in fit.kept])

    @cached_property
    def rss(self) -> float:
        return correct_digits(self.attempt.rss, self._subject.fit.rss, self._subject.total)
