"""How near the design is to singular, in which columns, and what error that allows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb

from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.arithmetic.protocol import Array, Number, as_matrix
from exactreg.arithmetic.spectrum import Spectrum, eigenpairs, entries_of, unit_diagonal
from exactreg.caching import cached_property
from exactreg.document import Document, Printable
from exactreg.errors import checks_flags
from exactreg.models.core.linear import LinearSmoother
from exactreg.models.core.values import TermValues
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.real import Exact, is_zero, require_exact, signed_root, to_decimal, to_float

UNIT_ROUNDOFF = 2.0**-53
HIGH_INDEX = 30  # Belsley, Kuh and Welsch's threshold.
MAX_DEPENDENCIES = 3
_LOOSEST = 0.25
_SAME_EIGENVALUE = 1e-8
_PARTIAL_CORRELATIONS = (0.7, 0.3, 0.1, 0.01, 1e-9)


@dataclass(frozen=True)
class ErrorBound:
    """Wedin's bound on |Δb|/|b| when X and y each change by one float64 rounding, u, in norm.

    With κ the condition number, it is (2κu + κ(κ + 1)u |r| / (|X||b|)) / (1 - κu); infinite if κu >= 1.
    """

    condition_term: float
    residual_term: float

    @property
    def total(self) -> float:
        return self.condition_term + self.residual_term


@dataclass(frozen=True)
class Component:
    """One singular value of the scaled X: the largest over it, and its share of each variance."""

    index: float
    proportions: TermValues[float]


@dataclass(frozen=True)
class NearDependency:
    """A column's fit on others, by position. The `remainder` is the share of its length that is left."""

    column: int
    coefficients: dict[int, Exact]
    remainder: Exact


class Conditioning(Printable):
    """X is the matrix that is solved: weighted, projected on any instruments, and with ridge's rows √(kD).

    With aliased terms the four condition numbers are infinite, and all else is of the kept columns.
    """

    def _document(self) -> Document:
        from exactreg.reports.audit.conditioning import conditioning

        return conditioning(self)

    def __init__(self, fit: LinearSmoother) -> None:
        self.fit = fit

    @cached_property
    def gram(self) -> Matrix:
        return self.fit.system.take(self.fit.kept, self.fit.kept)

    @cached_property
    def _spectra(self) -> dict[bool, Spectrum]:
        """The spectrum of X'X, keyed by whether the columns are scaled to unit length."""
        return {False: Spectrum(self.gram), True: Spectrum(unit_diagonal(self.gram))}

    def kept_square(self, scaled: bool) -> Exact:
        """The condition number of X'X without the aliased terms."""
        return self._spectra[scaled].condition_number

    @property
    def gram_condition_number(self) -> Number:
        """The condition number of X'X."""
        return math.inf if self.fit.aliased else self.kept_square(scaled=False)

    @property
    def scaled_gram_condition_number(self) -> Number:
        return math.inf if self.fit.aliased else self.kept_square(scaled=True)

    @cached_property
    def condition_number(self) -> Number:
        """The condition number of X, in the 2-norm."""
        return math.inf if self.fit.aliased else signed_root(self.kept_square(scaled=False))

    @cached_property
    def scaled_condition_number(self) -> Number:
        """The condition number of X with its columns scaled to unit length."""
        return math.inf if self.fit.aliased else signed_root(self.kept_square(scaled=True))

    @cached_property
    def bits(self) -> int:
        """A precision that leaves some 20 digits after a solve with X'X, and is a rung of the ladder."""
        needed = 4 * to_decimal(self.kept_square(scaled=True), 3).adjusted() + 80
        return FIRST_RUNG << max(0, math.ceil(math.log2(needed / FIRST_RUNG)))

    def balls(self, values: Array) -> np.ndarray:
        return entries_of(as_matrix(values).ball(self.bits).mid())

    def length(self, squares: Number) -> arb:
        """The root of a sum of squares. It uses the midpoint, since no ball can show that a sum is zero."""
        with working(self.bits):
            return abs(self.balls(matrix([[require_exact(squares)]]))[0, 0]).sqrt()

    def sizes(self, scaled: bool) -> np.ndarray:
        """|b| for each kept term, as balls; times the length of its column if `scaled`."""
        with working(self.bits):
            sizes = abs(self.balls(self.fit.coefficients)[:, 0])
            return sizes * np.sqrt(self.balls(self.gram).diagonal()) if scaled else sizes

    @checks_flags
    def error_bound(self, scaled: bool = False) -> ErrorBound | None:
        """Wedin's bound, or None if every coefficient is zero and so has no relative error."""
        fit = self.fit
        if all(is_zero(fit.params[j]) for j in fit.kept):
            return None
        kappa = math.sqrt(to_float(self.kept_square(scaled)))
        if kappa * UNIT_ROUNDOFF >= 1:
            return ErrorBound(math.inf, math.inf)
        growth = kappa * UNIT_ROUNDOFF / (1 - kappa * UNIT_ROUNDOFF)
        residual = self.length(fit.rss if fit.is_least_squares else fit.solution.rss)
        with working(self.bits):
            largest = self._spectra[scaled].largest.ball(FIRST_RUNG)
            fitted = largest * (self.sizes(scaled) ** 2).sum()
            misfit = float(residual / fitted.sqrt())
        return ErrorBound(2 * growth, growth * (kappa + 1) * misfit)

    @checks_flags
    def relative_error(self, found: Sequence[float], scaled: bool = False) -> float:
        """|Δb|/|b| of some values for the kept coefficients: what `error_bound` bounds."""
        with working(self.bits):
            errors = self.balls(self.fit.coefficients)[:, 0] - np.array(list(map(arb, found)))
            squares = errors * errors * (self.balls(self.gram).diagonal() if scaled else 1)
            return math.sqrt(float(squares.sum() / (self.sizes(scaled) ** 2).sum()))

    @cached_property
    def components(self) -> list[Component]:
        """Belsley's table, in floats good to about eight digits. Columns are scaled, and not centred."""
        if not self.fit.kept:
            return []
        values, vectors = eigenpairs(unit_diagonal(self.gram), self.bits)
        with working(self.bits):
            logs = np.array([float((values[0] / value).log()) for value in values])
        order = logs.argsort()
        logs, shares = logs[order], (vectors**2 * np.exp(logs - logs.max()))[:, order]
        # Equal eigenvalues have no particular eigenvectors, and only their joint share means anything.
        for equal in np.split(np.arange(len(logs)), np.flatnonzero(np.diff(logs) > _SAME_EIGENVALUE) + 1):
            shares[:, equal] = shares[:, equal].mean(axis=1, keepdims=True)
        with np.errstate(all="ignore"):
            indexes, shares = np.exp(logs / 2), shares / shares.sum(axis=1, keepdims=True)
        return list(map(Component, indexes.tolist(), map(self.fit.by_term, shares.T.tolist())))

    @cached_property
    def near_dependencies(self) -> list[NearDependency]:
        """The closest few, without any penalty. Each leaves out the columns that earlier ones explain."""
        fit = self.fit
        sums = fit.system if fit.projection else fit.problem.gram
        columns, found = list(fit.problem.rank.kept), []
        for _ in range(min(MAX_DEPENDENCIES, sum(each.index >= HIGH_INDEX for each in self.components))):
            if len(columns) < 2:
                break
            tightest = _tightest(sums, columns, fit.problem.intercept)
            if to_float(tightest.remainder) > _LOOSEST:
                break
            found.append(tightest)
            columns.remove(found[-1].column)
        return found


def _fitted_on(sums: Matrix, column: int, others: Sequence[int]) -> NearDependency:
    used = [column, *others]
    inverse = sums.take(used, used).deferred_inverse()
    pivot = inverse.entry(0, 0)
    coefficients = {j: -inverse.entry(0, place) / pivot for place, j in enumerate(others, 1)}
    return NearDependency(column, coefficients, signed_root(1 / (pivot * sums.entry(column, column))))


def _tightest(sums: Matrix, columns: list[int], intercept: int | None) -> NearDependency:
    """The column that the others fit best, on as few of them as leave at most twice the remainder."""
    inverse = sums.take(columns, columns).deferred_inverse()
    inflation = {
        place: Fraction(to_decimal(inverse.entry(place, place) * sums.entry(j, j), 12))
        for place, j in enumerate(columns)
    }
    best = max((place for place in inflation if columns[place] != intercept), key=lambda k: (inflation[k], k))
    # A ball cannot round an exact zero, so 1 is added first.
    partial = {
        j: to_float(1 + inverse[best, place] / signed_root(inverse[best, best] * inverse[place, place])) - 1
        for place, j in enumerate(columns)
        if place != best
    }
    for least in _PARTIAL_CORRELATIONS:
        found = _fitted_on(sums, columns[best], [j for j, value in partial.items() if abs(value) > least])
        if Fraction(to_decimal(found.remainder, 12)) ** 2 * inflation[best] <= 4:
            break
    return found
