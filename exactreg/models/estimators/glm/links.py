"""Link functions, which take the mean of a row to its linear predictor, eta.

Each formula is written once. It serves arrays of floats, which find a starting point, and exact columns.
"""

import math
from abc import ABC, abstractmethod
from typing import TypeVar

import numpy as np

from exactreg.arithmetic.columns import Column, Derived
from exactreg.numbers import elementary

Values = TypeVar("Values", Column, np.ndarray)


def exp(x: Values) -> Values:
    return Derived(elementary.exp, x) if isinstance(x, Column) else np.exp(x)


def log(x: Values) -> Values:
    return Derived(elementary.log, x) if isinstance(x, Column) else np.log(x)


class Link(ABC):
    """The derivatives are given the mean beside eta, so that they can be rational where the mean is."""

    name: str
    limits: tuple[float, float]  # Of the mean, at the least and at the greatest eta.
    is_symmetric = False  # Whether mean(-eta) = 1 - mean(eta).

    @abstractmethod
    def predictor(self, mean: Values) -> Values:
        """The link function itself."""

    @abstractmethod
    def mean(self, eta: Values) -> Values:
        """The inverse of the link."""

    @abstractmethod
    def derivative(self, eta: Values, mean: Values) -> Values:
        """d mean / d eta."""

    @abstractmethod
    def second_derivative(self, eta: Values, mean: Values) -> Values: ...


class LogOfRatio(Link):
    """A link that is the logarithm of a rational function of the mean. Some fits then have a closed form."""

    @abstractmethod
    def ratio(self, mean: Values) -> Values:
        """exp(eta)."""

    def predictor(self, mean: Values) -> Values:
        return log(self.ratio(mean))


class Logit(LogOfRatio):
    name, limits, is_symmetric = "logit", (0, 1), True

    def ratio(self, mean: Values) -> Values:
        return mean / (1 - mean)

    def mean(self, eta: Values) -> Values:
        return 1 / (1 + exp(-eta))

    def derivative(self, eta: Values, mean: Values) -> Values:
        return mean * (1 - mean)

    def second_derivative(self, eta: Values, mean: Values) -> Values:
        return mean * (1 - mean) * (1 - 2 * mean)


class Log(LogOfRatio):
    name, limits = "log", (0, math.inf)

    def ratio(self, mean: Values) -> Values:
        return mean

    def mean(self, eta: Values) -> Values:
        return exp(eta)

    def derivative(self, eta: Values, mean: Values) -> Values:
        return mean

    def second_derivative(self, eta: Values, mean: Values) -> Values:
        return mean
