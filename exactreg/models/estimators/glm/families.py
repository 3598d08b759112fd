"""Exponential families: the distribution of the response, given its mean."""

from abc import ABC, abstractmethod
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from exactreg.arithmetic.columns import Column, Derived, Scaled, constant
from exactreg.arithmetic.cross import cross
from exactreg.design import Design
from exactreg.errors import ExactregError
from exactreg.models.estimators.glm.links import Link, Log, Logit, Values, exp, log
from exactreg.numbers import Exact
from exactreg.numbers.lazy import Inexact

# How far a proportion may lie from successes / trials: the rounding of one saved with 15 digits.
_PROPORTION_ROUNDING = 1e-14


class Family(ABC):
    """The log-likelihood of a row is y theta - cumulant(theta) + a constant.

    theta, the natural parameter, is the canonical link of the mean.
    """

    name: str
    # The canonical link, then any others. The log-likelihood must be concave in eta under each of them:
    # that is what makes a stationary point the maximum.
    links: tuple[Link, ...]
    is_self_concordant = False  # Whether |d variance / d mean| <= 1, which allows a quicker proof.

    @property
    def canonical_link(self) -> Link:
        return self.links[0]

    @abstractmethod
    def cumulant(self, theta: Values) -> Values: ...

    @abstractmethod
    def variance(self, mean: Values) -> Values: ...

    @abstractmethod
    def variance_derivative(self, mean: Values) -> Values: ...

    @abstractmethod
    def edges(self, y: Column) -> np.ndarray:
        """-1 or 1 where the response is the least or the greatest possible, and 0 elsewhere."""

    @abstractmethod
    def saturated(self, y: Column) -> Column:
        """y theta - cumulant(theta) where the mean is y."""

    @abstractmethod
    def log_constant(self, y: Column, weights: Column) -> Exact:
        """The part of the log-likelihood that no coefficient changes."""

    @abstractmethod
    def checked_response(self, design: Design) -> Column:
        """The response, unless it holds a value that this family cannot take."""


class Binomial(Family):
    name, is_self_concordant = "binomial", True
    links: tuple[Link, ...] = (Logit(),)

    def cumulant(self, theta: Values) -> Values:
        return log(1 + exp(theta)) if isinstance(theta, Column) else np.logaddexp(0, theta)

    def variance(self, mean: Values) -> Values:
        return mean * (1 - mean)

    def variance_derivative(self, mean: Values) -> Values:
        return 1 - 2 * mean

    def edges(self, y: Column) -> np.ndarray:
        return y.signs() + (y - 1).signs()

    def saturated(self, y: Column) -> Column:
        if self.edges(y).all():
            return constant(0, len(y))
        return _times_own_log(y) + _times_own_log(1 - y)

    def log_constant(self, y: Column, weights: Column) -> Exact:
        mixed = np.flatnonzero(self.edges(y) == 0)
        if not len(mixed):
            return Fraction(0)
        trials, successes = weights.take(mixed), (weights * y).take(mixed)
        whole, first, second = (Derived(_log_factorial, n) for n in (trials, successes, trials - successes))
        return total(whole - first - second, constant(1, len(mixed)))

    def checked_response(self, design: Design) -> Column:
        y, trials = design.response, design.weights
        _refuse_rows(design, (y.signs() < 0) | ((y - 1).signs() > 0), "A binomial response lies from 0 to 1")
        mixed = self.edges(y) == 0
        if not mixed.any():
            return y
        if trials is None:
            _refuse_rows(
                design, mixed, "Without the numbers of trials as weights, a binomial response is 0 or 1"
            )
            return y
        counts = trials.floats()
        successes = np.rint(y.floats() * counts)
        is_off = abs(y.floats() * counts - successes) > _PROPORTION_ROUNDING * successes
        rule = "A proportion is whole successes over whole trials, the weights, as in I(successes/trials)"
        _refuse_rows(design, mixed & (is_off | _is_fractional(trials)), rule)
        # A float such as 1/3 stands for the ratio that it was rounded from.
        mixed &= counts > 0
        exact = Scaled(successes * mixed) / Scaled(np.where(mixed, counts, 1.0))
        return exact + y * Scaled(~mixed)


class Poisson(Family):
    name, is_self_concordant = "poisson", True
    links: tuple[Link, ...] = (Log(),)

    def cumulant(self, theta: Values) -> Values:
        return exp(theta)

    def variance(self, mean: Values) -> Values:
        return mean

    def variance_derivative(self, mean: Values) -> Values:
        return mean**0

    def edges(self, y: Column) -> np.ndarray:
        return y.signs() - 1

    def saturated(self, y: Column) -> Column:
        return _times_own_log(y) - y

    def log_constant(self, y: Column, weights: Column) -> Exact:
        return -total(Derived(_log_factorial, y), weights)

    def checked_response(self, design: Design) -> Column:
        y = design.response
        _refuse_rows(
            design, (y.signs() < 0) | _is_fractional(y), "A Poisson response is a count: 0, 1, 2, ..."
        )
        return y


FAMILIES: dict[str, Family] = {family.name: family for family in (Binomial(), Poisson())}


def total(values: Column, weights: Column) -> Exact:
    return cross([values], [weights]).entry(0, 0)


def _times_own_log(values: Column) -> Column:
    """x log x, and 0 at 0."""
    return values * log(values + Scaled(values.signs() == 0))


def _log_factorial(count: arb | fmpq) -> arb | fmpq:
    if isinstance(count, arb):
        return (count + 1).lgamma()
    if count > 1:
        raise Inexact
    return 0 * count


def _is_fractional(values: Column) -> np.ndarray:
    nearest = np.rint(np.clip(values.floats(), -(2.0**53), 2.0**53))
    suspects = np.flatnonzero((values - Scaled(nearest)).signs())
    found = np.zeros(len(values), bool)
    found[suspects] = [abs(nearest[row]) < 2.0**53 or values.item(int(row)) % 1 != 0 for row in suspects]
    return found


def _refuse_rows(design: Design, faulty: np.ndarray, rule: str) -> None:
    if faulty.any():
        row = int(faulty.argmax())
        value = design.response.take(slice(row, row + 1)).floats()[0]
        raise ExactregError(f"{rule}, but {design.response_name} is {value} at {design.place(row)}.")
