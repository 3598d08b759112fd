"""The binomial and Poisson families."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from exactreg.arithmetic.columns import Column, Derived, Scaled, constant
from exactreg.arithmetic.cross import cross
from exactreg.design import Design
from exactreg.errors import ExactregError
from exactreg.numbers import Exact, elementary
from exactreg.numbers.lazy import Inexact

# How far a proportion may lie from successes / trials: the rounding of one saved with 15 digits.
_PROPORTION_ROUNDING = 1e-14


class Family(ABC):
    """The log-likelihood of a row is y eta - cumulant(eta) + a constant; mean and variance are its slopes."""

    name: str
    link: str
    is_symmetric = False  # Whether mean(-eta) = 1 - mean(eta).

    @abstractmethod
    def cumulant(self, eta: Column) -> Column: ...

    @abstractmethod
    def mean(self, eta: Column) -> Column: ...

    @abstractmethod
    def variance(self, mean: Any) -> Any:
        """Of an array or a column."""

    @abstractmethod
    def exp_link(self, mean: Any) -> Any:
        """exp(eta), which is rational where the mean is."""

    @abstractmethod
    def rough(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cumulant and the mean in floats."""

    @abstractmethod
    def edges(self, y: Column) -> np.ndarray:
        """-1 or 1 where the response is the least or the greatest possible, and 0 elsewhere."""

    @abstractmethod
    def saturated(self, y: Column) -> Column:
        """y eta - cumulant(eta) where the mean is y."""

    @abstractmethod
    def log_constant(self, y: Column, weights: Column) -> Exact:
        """The part of the log-likelihood that no coefficient changes."""

    @abstractmethod
    def checked_response(self, design: Design) -> Column: ...


class Binomial(Family):
    name, link, is_symmetric = "binomial", "logit", True

    def cumulant(self, eta: Column) -> Column:
        return Derived(elementary.log, 1 + Derived(elementary.exp, eta))

    def mean(self, eta: Column) -> Column:
        return 1 / (1 + Derived(elementary.exp, -eta))

    def variance(self, mean: Any) -> Any:
        return mean * (1 - mean)

    def exp_link(self, mean: Any) -> Any:
        return mean / (1 - mean)

    def rough(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.logaddexp(0, eta), 1 / (1 + np.exp(-eta))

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
    name, link = "poisson", "log"

    def cumulant(self, eta: Column) -> Column:
        return Derived(elementary.exp, eta)

    def mean(self, eta: Column) -> Column:
        return Derived(elementary.exp, eta)

    def variance(self, mean: Any) -> Any:
        return mean

    def exp_link(self, mean: Any) -> Any:
        return mean

    def rough(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (mean := np.exp(eta)), mean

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
    return values * Derived(elementary.log, values + Scaled(values.signs() == 0))


def _log_factorial(count: Any) -> Any:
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
