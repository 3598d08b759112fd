"""Link functions, which take the mean of a row to its linear predictor, eta.

Each formula is written once. It serves arrays of floats, which find a starting point, and exact columns.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import ClassVar, Generic, TypeVar

import numpy as np

from exactreg.arithmetic import special
from exactreg.arithmetic.columns import Column, Derived, Scaled, chunks
from exactreg.arithmetic.forms import AsDoubleDouble
from exactreg.caching import cached_property
from exactreg.numbers import elementary, real

Values = TypeVar("Values", Column, np.ndarray)
_LOG_ROOT_TWO_PI = real.evaluate(elementary.log, 2 * real.PI) / 2


def _function(exact: Callable[..., object], rough: Callable[..., np.ndarray], x: Values) -> Values:
    return Derived(exact, x) if isinstance(x, Column) else rough(x)


def kept(x: Values) -> Values:
    """The same values. A column that several sums read keeps its enclosure."""
    if isinstance(x, Derived):
        x.is_costly = True
    return x


def exp(x: Values) -> Values:
    return _function(elementary.exp, np.exp, x)


def log(x: Values) -> Values:
    return _function(elementary.log, np.log, x)


def sqrt(x: Values) -> Values:
    return _function(elementary.signed_sqrt, np.sqrt, x)


class Link(ABC, Generic[Values]):
    """A class is a link, and an instance is that link at some rows. Its figures share their common parts.

    Where the means are known to be fractions, they are given beside eta, so that what follows is rational.
    """

    name: ClassVar[str]
    limits: ClassVar[tuple[float, float]]  # Of the mean, at the least and at the greatest eta.
    is_symmetric: ClassVar[bool] = False  # Whether mean(-eta) = 1 - mean(eta).
    is_power: ClassVar[bool] = False  # Whether eta carries the units of the response.
    centre: ClassVar[Fraction | None] = None  # The mean at 0, if that is rational.

    def __init__(self, eta: Values, mean: Values | None = None) -> None:
        self.eta: Values = eta
        self.mean: Values = self._mean() if mean is None else mean

    @staticmethod
    @abstractmethod
    def predictor(mean: np.ndarray) -> np.ndarray:
        """The link function itself, roughly."""

    @abstractmethod
    def _mean(self) -> Values: ...

    @property
    @abstractmethod
    def derivative(self) -> Values:
        """d mean / d eta."""

    @property
    @abstractmethod
    def bend(self) -> Values | int:
        """The second derivative of the mean, over the first."""

    def residual(self, y: Values) -> Values:
        return y - self.mean

    @property
    def log_mean(self) -> Values:
        return log(self.mean)

    @property
    def complement(self) -> Values:
        return 1 - self.mean

    @property
    def logit_slope(self) -> Values:
        """d logit(mean) / d eta."""
        return self.derivative / (self.mean * self.complement)

    def binomial_kernel(self, y: Values) -> Values:
        return y * self.log_mean + (1 - y) * log(self.complement)


class Rational(Link[Values]):
    """A link that is a rational function of the mean, or the log of one. Some fits have a closed form."""

    is_logarithm: ClassVar[bool] = True

    @staticmethod
    @abstractmethod
    def ratio(mean: np.ndarray) -> np.ndarray:
        """That rational function."""

    @classmethod
    def predictor(cls, mean: np.ndarray) -> np.ndarray:
        return np.log(cls.ratio(mean)) if cls.is_logarithm else cls.ratio(mean)


class Logit(Rational[Values]):
    name, limits, is_symmetric, centre = "logit", (0, 1), True, Fraction(1, 2)

    @staticmethod
    def ratio(mean: np.ndarray) -> np.ndarray:
        return mean / (1 - mean)

    @cached_property
    def _reciprocal(self) -> Values:
        return 1 + exp(-self.eta)

    def _mean(self) -> Values:
        return kept(1 / self._reciprocal)

    @property
    def derivative(self) -> Values:
        return self.mean * self.complement

    @property
    def bend(self) -> Values:
        return 1 - 2 * self.mean

    def binomial_kernel(self, y: Values) -> Values:
        if isinstance(y, Column):
            return (y - 1) * self.eta - log(self._reciprocal)
        # The same, without overflow.
        return y * self.eta - np.maximum(self.eta, 0) - np.log(1 + np.exp(-abs(self.eta)))


class Probit(Link[Values]):
    """Worked out from the smaller tail, Phi(-z), where z = side * eta. The formulas hold for either side."""

    name, limits, is_symmetric, centre = "probit", (0, 1), True, Fraction(1, 2)

    def __init__(self, eta: Values, mean: Values | None = None) -> None:
        self._above: Values = _seems_positive(eta)
        self._side: Values = 2 * self._above - 1
        z = self._side * eta
        constant = _LOG_ROOT_TWO_PI if isinstance(eta, Column) else math.log(2 * math.pi) / 2
        self._log_density: Values = eta * eta / -2 - constant
        self._density: Values = exp(self._log_density)
        self._mills: Values = _function(special.mills, special.rough_mills, z)
        self._tail: Values = kept(self._density * self._mills)
        self._signed_tail: Values = self._side * self._tail
        self.eta, self.mean = eta, self._mean() if mean is None else mean

    @staticmethod
    def predictor(mean: np.ndarray) -> np.ndarray:
        return 4.91 * (mean**0.14 - (1 - mean) ** 0.14)  # A quantile of Tukey's lambda distribution.

    def _mean(self) -> Values:
        return self._above - self._signed_tail

    @property
    def derivative(self) -> Values:
        return self._density

    @property
    def bend(self) -> Values:
        return -self.eta

    def residual(self, y: Values) -> Values:
        return (y - self._above) + self._signed_tail

    @property
    def complement(self) -> Values:
        return (1 - self._above) + self._signed_tail

    @property
    def logit_slope(self) -> Values:
        return 1 / (self._mills * (1 - self._tail))

    def binomial_kernel(self, y: Values) -> Values:
        in_tail = self._above - self._side * y
        return in_tail * (log(self._mills) + self._log_density) + (1 - in_tail) * log(1 - self._tail)


def _seems_positive(eta: Values) -> Values:
    """1 or 0 in each row. A wrong guess costs only time."""
    if not isinstance(eta, Column):
        return (eta > 0) * 1.0
    form, found = AsDoubleDouble(), np.empty(len(eta), bool)
    with np.errstate(all="ignore"):
        for rows in chunks(len(eta)):
            found[rows] = form.at(rows).of(eta).high > 0
    return Scaled(found)


class Cloglog(Link[Values]):
    name, limits = "cloglog", (0, 1)

    def __init__(self, eta: Values, mean: Values | None = None) -> None:
        self._rate: Values = exp(eta)
        self._exponent: Values = -self._rate
        self._survival: Values = exp(self._exponent)
        self.eta, self.mean = eta, self._mean() if mean is None else mean

    @staticmethod
    def predictor(mean: np.ndarray) -> np.ndarray:
        return np.log(-np.log1p(-mean))

    def _mean(self) -> Values:
        return -_function(special.expm1, np.expm1, self._exponent)

    @property
    def derivative(self) -> Values:
        return self._rate * self._survival

    @property
    def bend(self) -> Values:
        return 1 - self._rate

    def residual(self, y: Values) -> Values:
        return y * self._survival + (y - 1) * self.mean

    @property
    def complement(self) -> Values:
        return self._survival

    @property
    def logit_slope(self) -> Values:
        return self._rate / self.mean

    def binomial_kernel(self, y: Values) -> Values:
        return y * self.log_mean + (y - 1) * self._rate


class Log(Rational[Values]):
    name, limits, centre = "log", (0, math.inf), Fraction(1)
    bend = 1

    @staticmethod
    def ratio(mean: np.ndarray) -> np.ndarray:
        return mean

    def _mean(self) -> Values:
        return exp(self.eta)

    @property
    def derivative(self) -> Values:
        return self.mean

    @property
    def log_mean(self) -> Values:
        return self.eta


class Identity(Rational[Values]):
    name, limits, is_power, is_logarithm, centre = "identity", (-math.inf, math.inf), True, False, Fraction(0)
    bend = 0

    @staticmethod
    def ratio(mean: np.ndarray) -> np.ndarray:
        return mean

    def _mean(self) -> Values:
        return self.eta

    @property
    def derivative(self) -> Values:
        return self.mean**0


class Inverse(Rational[Values]):
    name, limits, is_power, is_logarithm = "inverse", (math.inf, 0), True, False

    @staticmethod
    def ratio(mean: np.ndarray) -> np.ndarray:
        return 1 / mean

    def _mean(self) -> Values:
        return 1 / self.eta

    @property
    def derivative(self) -> Values:
        return -(self.mean**2)

    @property
    def bend(self) -> Values:
        return -2 * self.mean


class InverseSquare(Rational[Values]):
    name, limits, is_power, is_logarithm = "1/mu^2", (math.inf, 0), True, False

    @staticmethod
    def ratio(mean: np.ndarray) -> np.ndarray:
        return 1 / mean**2

    def _mean(self) -> Values:
        return 1 / sqrt(self.eta)

    @property
    def derivative(self) -> Values:
        return self.mean**3 / -2

    @property
    def bend(self) -> Values:
        return self.mean**2 * -3 / 2


class Root(Link[Values]):
    name, limits, is_power, centre = "sqrt", (0, math.inf), True, Fraction(0)

    @staticmethod
    def predictor(mean: np.ndarray) -> np.ndarray:
        return np.sqrt(mean)

    def _mean(self) -> Values:
        return self.eta**2

    @property
    def derivative(self) -> Values:
        return 2 * self.eta

    @property
    def bend(self) -> Values:
        return 1 / self.eta
