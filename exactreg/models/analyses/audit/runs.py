"""A fit as a float program sees it, the digits that each run keeps, and the causes of their loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Scaled
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.integers import binary_range
from exactreg.arithmetic.protocol import Number
from exactreg.caching import cached_property
from exactreg.models.analyses.audit.digits import correct_digits, digits_of_float, fewest
from exactreg.models.analyses.audit.methods import METHODS, Arrays, Attempt, by_uncut_svd
from exactreg.models.core.linear import LinearSmoother
from exactreg.models.core.problem import target
from exactreg.models.core.values import TermValues
from exactreg.numbers.real import Exact, require_exact, signed_root, to_float

_SPARE_BITS = 53 - 24  # The last bits of a double that holds a float32 are zero.


class FloatProblem:
    """The exact fit, with classical standard errors, and its data in float64."""

    def __init__(self, fit: LinearSmoother) -> None:
        self.fit = fit.replacing(sandwich=None) if fit.sandwich else fit

    @property
    def penalty(self) -> list[Exact]:
        return self.fit.penalty_diagonal

    @cached_property
    def unweighted(self) -> np.ndarray:
        """[X y Z], each entry correctly rounded."""
        fit = self.fit
        columns = [*fit.kept_columns("an audit"), target(fit.problem.rows("an audit"))]
        if fit.projection and fit.projection.endogenous:
            columns += fit.projection.basis_columns()
        return np.array([column.floats() for column in columns]).T

    @cached_property
    def arrays(self) -> Arrays:
        return self.in_basis(self.unweighted, np.eye(len(self.fit.kept)))

    def in_basis(self, unweighted: np.ndarray, back: np.ndarray) -> Arrays:
        """The weighted and penalised data. `back` converts their coefficients to those of the fit."""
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
        return problem.sums.entry(problem.response, problem.response) or Fraction(1)

    @cached_property
    def units(self) -> dict[int, Exact]:
        """|y| / |x|, against which an error in a coefficient or standard error of 0 is measured."""
        gram = self.fit.problem.sums
        return {j: signed_root(self.total / (gram.entry(j, j) or 1)) for j in self.fit.kept}

    @cached_property
    def noise(self) -> set[int]:
        """In a fit that is perfect to rounding, the terms whose coefficients come only from that rounding."""
        fit = self.fit
        relation = fit.problem.rounded_response if getattr(fit, "is_perfect_to_rounding", False) else None
        return set(fit.kept) - set(relation.coefficients) if relation else set()

    @cached_property
    def _coefficients(self) -> list[Number]:
        return list(map(self.fit.params.values().__getitem__, self.fit.kept))

    def term_digits(self, found: object, exact: Number, j: int) -> float:
        """The correct digits of a coefficient or a standard error of column j."""
        is_noise = j in self.noise
        if not is_noise and (digits := digits_of_float(found, exact)) is not None:
            return digits
        return correct_digits(found, require_exact(exact), self.units[j], is_noise=is_noise)

    def digits(
        self, found: np.ndarray | Sequence[Exact], exact: Sequence[Number] | None = None
    ) -> TermValues[float]:
        """The correct digits of a value for each kept column. `exact` defaults to the coefficients."""
        fit = self.fit
        exact = self._coefficients if exact is None else exact
        return fit.by_term(map(self.term_digits, np.asarray(found).tolist(), exact, fit.kept))


class Run:
    """The correct digits of one method in one precision. A run that fails has none."""

    def __init__(self, floats: FloatProblem, method: str, arrays: Arrays) -> None:
        self._floats, self.method, self.precision = floats, method, arrays.X.dtype.name
        self.attempt = Attempt(METHODS[method], arrays)
        self.failure, self.cut = self.attempt.failure, self.attempt.cut

    def __repr__(self) -> str:
        return f"<{self.method} in {self.precision}: {self.failure or f'{self.fewest:.1f} correct digits'}>"

    @cached_property
    def params(self) -> TermValues[float]:
        return self._floats.digits(self.attempt.coefficients)

    @property
    def fewest(self) -> float:
        return fewest(self.params)

    @cached_property
    def bse(self) -> TermValues[float] | None:
        """None where the fit has no standard errors."""
        fit = self._floats.fit
        if fit.scale is None:
            return None
        return self._floats.digits(self.attempt.standard_errors(fit.nobs), [fit.bse[j] for j in fit.kept])

    @cached_property
    def rss(self) -> float:
        fit, total, found = self._floats.fit, self._floats.total, self.attempt.rss
        return correct_digits(found, require_exact(fit.rss), total, is_noise=fit.is_perfect_to_rounding)


@dataclass(frozen=True)
class Causes:
    """The digits that each cause alone leaves in the worst coefficient, or None where it has no part.

    `rounding` compares the exact solution of the rounded data with the true one. `algorithm` compares the
    run, with no rank cut, with that solution. `truncation` compares the run with and without its cut.
    """

    rounding: float
    algorithm: float | None
    truncation: float | None

    @property
    def chief(self) -> str:
        """The cause that leaves the fewest digits. A tie goes to the earliest stage."""
        present = {name: digits for name, digits in vars(self).items() if digits is not None}
        return min(present, key=present.__getitem__)


def _stored(values: np.ndarray) -> Scaled:
    """The floats, bit for bit. Float32 values become whole numbers, which multiply faster."""
    doubles = np.ascontiguousarray(values, float)
    if values.dtype == np.float32:
        low, high = binary_range(doubles)
        low += _SPARE_BITS
        if high - low < np.iinfo(np.int64).bits:
            return Scaled((doubles * 2.0**-low).astype(np.int64), Fraction(2) ** low)
    return Scaled(doubles)


def solved_exactly(arrays: Arrays) -> list[Exact] | None:
    """The solution for the floats as they are stored; None if they overflow or have none."""
    columns, size = [*arrays.X.T, arrays.y, *arrays.Z.T], arrays.X.shape[1]
    if not all(np.isfinite(column).all() for column in columns):
        return None
    sums = cross(list(map(_stored, columns)))
    model, instruments = range(size + 1), range(size + 1, len(columns))
    try:
        if instruments:
            mixed = sums.take(instruments, model)
            sums = mixed.T @ sums.take(instruments, instruments).solve(mixed)
        square = sums.take(range(size), range(size))
        return [row[0] for row in square.solve(sums.take(range(size), [size])).tolist()]
    except ZeroDivisionError:
        return None


def causes(floats: FloatProblem, run: Run, rounded: list[Exact] | None) -> Causes:
    if rounded is None:
        return Causes(0.0, None, None)
    attempt = run.attempt
    uncut = (Attempt(by_uncut_svd, attempt.arrays) if run.cut else attempt).coefficients
    truncation = None
    if run.cut and np.isfinite(uncut).all():
        truncation = fewest(floats.digits(attempt.coefficients, list(map(Fraction, uncut.tolist()))))
    return Causes(fewest(floats.digits(rounded)), fewest(floats.digits(uncut, rounded)), truncation)
