"""Exponential families: the distribution of the response, given its mean."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from exactreg.arithmetic.columns import Column, Derived, Scaled, constant
from exactreg.arithmetic.cross import cross
from exactreg.design import Design
from exactreg.errors import ExactregError
from exactreg.models.estimators.glm import links
from exactreg.models.estimators.glm.links import Link, Values, log
from exactreg.numbers import Exact, elementary, real
from exactreg.numbers.lazy import Inexact

# How far a proportion may lie from successes / trials: the rounding of one saved with 15 digits.
_PROPORTION_ROUNDING = 1e-14
_FOR_SHARES = " The quasibinomial family takes any proportion."
_FOR_AMOUNTS = " The quasipoisson family takes any number from 0."
_EVERYWHERE, _POSITIVE = (-math.inf, math.inf), (0, math.inf)


@dataclass(frozen=True)
class Pairing:
    """A link that a family takes. `domain` is the open interval of eta whose means the family allows.

    The log-likelihood is concave in eta, unless `concave_until` is given. That of a positive response y is
    then concave only on the side of mean = concave_until * y on which y itself lies.
    """

    link: type[Link]
    domain: tuple[float, float] = _EVERYWHERE
    concave_until: Fraction | None = None


class Family(ABC):
    """The log-likelihood of a row is its `kernel` over the dispersion, and a part that no mean changes."""

    name: str
    pairings: tuple[Pairing, ...]  # The first has the canonical link.
    canonical_slope = Fraction(1)  # The natural parameter, over the eta of the canonical link.
    is_self_concordant = False  # Whether |d variance / d mean| <= 1, which allows a quicker proof.
    has_dispersion = False  # Whether it is estimated. If not, it is 1.
    has_likelihood = True
    is_binomial = False

    @abstractmethod
    def kernel(self, y: Values, at: Link[Values]) -> Values: ...

    @abstractmethod
    def variance(self, at: Link[Values]) -> Values: ...

    @abstractmethod
    def variance_derivative(self, mean: Values) -> Values | int: ...

    def natural_slope(self, at: Link[Values]) -> Values:
        """The derivative of the natural parameter by eta."""
        return at.derivative / self.variance(at)

    def edges(self, y: Column) -> np.ndarray:
        """-1 or 1 where the response is the least or the greatest possible, and 0 elsewhere."""
        return np.zeros(len(y))

    def starting_means(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Those of R, so that both are likely to reach the same of several maxima."""
        return y

    @abstractmethod
    def saturated(self, y: Column) -> Column:
        """The kernel where the mean is y."""

    def log_likelihood(self, y: Column, weights: Column, trials: Column, deviance: Exact) -> Exact:
        """At the maximum, as R has it. `trials` are those of a binomial response."""
        raise NotImplementedError

    @abstractmethod
    def checked(self, design: Design) -> Design:
        """The design, unless its response holds a value that this family cannot take."""


class QuasiBinomial(Family):
    name, is_self_concordant, has_dispersion, is_binomial = "quasibinomial", True, True, True
    has_likelihood = False
    pairings = (
        Pairing(links.Logit),
        Pairing(links.Probit),
        Pairing(links.Cloglog),
        Pairing(links.Log, (-math.inf, 0)),
        Pairing(links.Identity, (0, 1)),
    )

    def kernel(self, y: Values, at: Link[Values]) -> Values:
        return at.binomial_kernel(y)

    def variance(self, at: Link[Values]) -> Values:
        return at.mean * at.complement

    def variance_derivative(self, mean: Values) -> Values:
        return 1 - 2 * mean

    def natural_slope(self, at: Link[Values]) -> Values:
        return at.logit_slope

    def edges(self, y: Column) -> np.ndarray:
        return y.signs() + (y - 1).signs()

    def starting_means(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return (weights * y + 0.5) / (weights + 1)

    def saturated(self, y: Column) -> Column:
        if self.edges(y).all():
            return constant(0, len(y))
        return _times_own_log(y) + _times_own_log(1 - y)

    def checked(self, design: Design) -> Design:
        y = design.response
        if design.failures is None:
            is_outside = (y.signs() < 0) | ((y - 1).signs() > 0)
            _refuse_rows(design, is_outside, "A binomial response lies from 0 to 1")
            return design
        for kind, counts in (("successes", y), ("failures", design.failures)):
            named = replace(design, response=counts, response_name=f"the number of {kind}")
            _refuse_rows(named, counts.signs() < 0, f"{design.response_name} takes counts")
            if not self.has_dispersion:
                _refuse_rows(named, _is_fractional(counts), f"{design.response_name} takes whole counts")
        trials = y + design.failures
        weights, name = trials, "the trials"
        if design.weights is not None:
            weights, name = design.weights * trials, f"{design.weights_name} * trials"
        share = y / (trials + Scaled(trials.signs() == 0))
        return replace(design, response=share, weights=weights, weights_name=name)


class Binomial(QuasiBinomial):
    name, has_dispersion, has_likelihood = "binomial", False, True

    def log_likelihood(self, y: Column, weights: Column, trials: Column, deviance: Exact) -> Exact:
        mixed = np.flatnonzero(self.edges(y) == 0)
        if not len(mixed):
            return deviance / -2
        y, weights, trials = (column.take(mixed) for column in (y, weights, trials))
        whole, first, second = (Derived(_log_factorial, n) for n in (trials, trials * y, trials * (1 - y)))
        return total((whole - first - second) / trials + self.saturated(y), weights) - deviance / 2

    def checked(self, design: Design) -> Design:
        design = super().checked(design)
        y, trials = design.response, design.weights
        if design.failures is not None or not (mixed := self.edges(y) == 0).any():
            return design
        if trials is None:
            _refuse_rows(
                design,
                mixed,
                "Without the numbers of trials as weights, a binomial response is 0 or 1",
                _FOR_SHARES,
            )
            return design
        counts = trials.floats()
        successes = np.rint(y.floats() * counts)
        is_off = abs(y.floats() * counts - successes) > _PROPORTION_ROUNDING * successes
        rule = "A proportion is whole successes over whole trials, the weights, as in I(successes/trials)"
        _refuse_rows(design, mixed & (is_off | _is_fractional(trials)), rule, _FOR_SHARES)
        # A float such as 1/3 stands for the ratio that it was rounded from.
        mixed &= counts > 0
        exact = Scaled(successes * mixed) / Scaled(np.where(mixed, counts, 1.0))
        return replace(design, response=exact + y * Scaled(~mixed))


class QuasiPoisson(Family):
    name, is_self_concordant, has_dispersion = "quasipoisson", True, True
    has_likelihood = False
    pairings = (Pairing(links.Log), Pairing(links.Identity, _POSITIVE), Pairing(links.Root, _POSITIVE))

    def kernel(self, y: Values, at: Link[Values]) -> Values:
        return y * at.log_mean - at.mean

    def variance(self, at: Link[Values]) -> Values:
        return at.mean

    def variance_derivative(self, mean: Values) -> int:
        return 1

    def edges(self, y: Column) -> np.ndarray:
        return y.signs() - 1

    def starting_means(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return y + 0.1

    def saturated(self, y: Column) -> Column:
        return _times_own_log(y) - y

    def checked(self, design: Design) -> Design:
        _refuse_rows(design, design.response.signs() < 0, "A quasi-Poisson response is not negative")
        return design


class Poisson(QuasiPoisson):
    name, has_dispersion, has_likelihood = "poisson", False, True

    def log_likelihood(self, y: Column, weights: Column, trials: Column, deviance: Exact) -> Exact:
        return total(self.saturated(y) - Derived(_log_factorial, y), weights) - deviance / 2

    def checked(self, design: Design) -> Design:
        y = design.response
        rule = "A Poisson response is a count: 0, 1, 2, ..."
        _refuse_rows(design, (y.signs() < 0) | _is_fractional(y), rule, _FOR_AMOUNTS)
        return design


class Gamma(Family):
    name, has_dispersion, canonical_slope = "Gamma", True, Fraction(-1)
    pairings = (
        Pairing(links.Inverse, _POSITIVE),
        Pairing(links.Log),
        Pairing(links.Identity, _POSITIVE, Fraction(2)),
    )

    def kernel(self, y: Values, at: Link[Values]) -> Values:
        return -(y / at.mean + at.log_mean)

    def variance(self, at: Link[Values]) -> Values:
        return at.mean**2

    def variance_derivative(self, mean: Values) -> Values:
        return 2 * mean

    def saturated(self, y: Column) -> Column:
        return -1 - log(y)

    def log_likelihood(self, y: Column, weights: Column, trials: Column, deviance: Exact) -> Exact:
        count = total(constant(1, len(y)), weights)
        shape = count / deviance
        spread = shape * (_log(shape) - 1) - real.evaluate(_log_factorial, shape - 1) - Fraction(1, 2)
        return count * spread - total(log(y), weights)

    def checked(self, design: Design) -> Design:
        _refuse_rows(design, design.response.signs() <= 0, "A Gamma response is above zero")
        return design


class InverseGaussian(Family):
    name, has_dispersion, canonical_slope = "inverse.gaussian", True, Fraction(-1, 2)
    pairings = (
        Pairing(links.InverseSquare, _POSITIVE),
        Pairing(links.Inverse, _POSITIVE),
        Pairing(links.Log, _EVERYWHERE, Fraction(2)),
        Pairing(links.Identity, _POSITIVE, Fraction(3, 2)),
    )

    def kernel(self, y: Values, at: Link[Values]) -> Values:
        return (1 - y / (2 * at.mean)) / at.mean

    def variance(self, at: Link[Values]) -> Values:
        return at.mean**3

    def variance_derivative(self, mean: Values) -> Values:
        return 3 * mean**2

    def saturated(self, y: Column) -> Column:
        return 1 / (2 * y)

    def log_likelihood(self, y: Column, weights: Column, trials: Column, deviance: Exact) -> Exact:
        count = total(constant(1, len(y)), weights)
        return (count * (1 + _log(2 * real.PI * deviance / count)) + 3 * total(log(y), weights)) / -2

    def checked(self, design: Design) -> Design:
        _refuse_rows(design, design.response.signs() <= 0, "An inverse Gaussian response is above zero")
        return design


class Gaussian(Family):
    name, has_dispersion = "gaussian", True
    pairings = (
        Pairing(links.Identity),
        Pairing(links.Log, _EVERYWHERE, Fraction(1, 2)),
        Pairing(links.Inverse, _EVERYWHERE, Fraction(2, 3)),
    )

    def kernel(self, y: Values, at: Link[Values]) -> Values:
        # Floats would lose the residuals beside y^2 / 2, which no mean changes.
        return (y - at.mean / 2) * at.mean if isinstance(y, Column) else at.residual(y) ** 2 / -2

    def variance(self, at: Link[Values]) -> Values:
        return at.mean**0

    def variance_derivative(self, mean: Values) -> int:
        return 0

    def saturated(self, y: Column) -> Column:
        return y**2 / 2

    def log_likelihood(self, y: Column, weights: Column, trials: Column, deviance: Exact) -> Exact:
        count = len(y)
        return (
            total(log(weights), constant(1, count)) - count * (1 + _log(2 * real.PI * deviance / count))
        ) / 2

    def checked(self, design: Design) -> Design:
        return design


FAMILIES: dict[str, Family] = {
    kind.name: kind()
    for kind in (Gaussian, Binomial, Poisson, Gamma, InverseGaussian, QuasiBinomial, QuasiPoisson)
}


def total(values: Column, weights: Column) -> Exact:
    return cross([values], [weights]).entry(0, 0)


def _log(value: Exact) -> Exact:
    return real.evaluate(elementary.log, value)


def _times_own_log(values: Column) -> Column:
    """x log x, and 0 at 0."""
    return values * log(values + Scaled(values.signs() == 0))


def _log_factorial(count: arb | fmpq) -> arb | fmpq:
    if isinstance(count, arb):
        return (count + 1).lgamma()
    if count not in (0, 1):
        raise Inexact
    return 0 * count


def _is_fractional(values: Column) -> np.ndarray:
    if isinstance(values, Scaled) and not values.holds_doubles and values.scale.denominator == 1:
        return np.zeros(len(values), bool)
    nearest = np.rint(np.clip(values.floats(), -(2.0**53), 2.0**53))
    suspects = np.flatnonzero((values - Scaled(nearest)).signs())
    found = np.zeros(len(values), bool)
    found[suspects] = [abs(nearest[row]) < 2.0**53 or values.item(int(row)) % 1 != 0 for row in suspects]
    return found


def _refuse_rows(design: Design, faulty: np.ndarray, rule: str, advice: str = "") -> None:
    if faulty.any():
        row = int(faulty.argmax())
        value = design.response.take(slice(row, row + 1)).floats()[0]
        raise ExactregError(f"{rule}, but {design.response_name} is {value} at {design.place(row)}.{advice}")
