"""The log-likelihood of a family under a link, with its score and information."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.caching import cached_property
from exactreg.models.estimators.glm.families import Family, Pairing
from exactreg.models.estimators.glm.links import Link, Values, kept


@dataclass(frozen=True)
class Likelihood:
    family: Family
    pairing: Pairing

    @property
    def link(self) -> type[Link]:
        return self.pairing.link

    @property
    def is_canonical(self) -> bool:
        return self.link is self.family.pairings[0].link

    @property
    def is_concave(self) -> bool:
        return self.pairing.concave_until is None

    @property
    def is_bounded(self) -> bool:
        """Whether some linear predictors give means that the family does not allow."""
        return any(map(math.isfinite, self.pairing.domain))

    def margins(self, eta: Values) -> list[Values]:
        """How far eta lies inside each finite end of its domain."""
        ends = zip(self.pairing.domain, (1, -1))
        return [(eta - int(end)) * side for end, side in ends if math.isfinite(end)]

    def units(self, eta: np.ndarray) -> np.ndarray | float:
        """The size of a change in eta over which the information changes markedly."""
        units = abs(eta) if self.link.is_power else 1.0
        for margin in self.margins(eta):
            units = np.minimum(units, abs(margin))
        return units

    def at(self, y: Values, eta: Values, mean: Values | None = None) -> "Contributions[Values]":
        return Contributions(self, y, self.link(eta, mean))


class Contributions(Generic[Values]):
    """What each row would contribute with a weight of 1 and a dispersion of 1."""

    def __init__(self, likelihood: Likelihood, y: Values, link: Link[Values]) -> None:
        self._family, self._is_canonical = likelihood.family, likelihood.is_canonical
        self.y: Values = y
        self.link: Link[Values] = link

    @cached_property
    def kernel(self) -> Values:
        """The part of the log-likelihood that eta changes."""
        return self._family.kernel(self.y, self.link)

    @cached_property
    def residual(self) -> Values:
        return self.link.residual(self.y)

    @cached_property
    def variance(self) -> Values:
        return self._family.variance(self.link)

    @cached_property
    def _slope(self) -> Values:
        return kept(self._family.natural_slope(self.link))

    def _times_slope(self, values: Values) -> Values:
        if not self._is_canonical:
            return kept(values * self._slope)
        slope: Fraction = self._family.canonical_slope
        return values if slope == 1 else values * (slope if isinstance(values, Column) else float(slope))

    @cached_property
    def score(self) -> Values:
        """The derivative of the log-likelihood."""
        return self._times_slope(self.residual)

    @cached_property
    def expected_information(self) -> Values:
        """The variance of the score. As in R, standard errors come from this."""
        return self._times_slope(self.link.derivative)

    @cached_property
    def observed_information(self) -> Values:
        """Minus the derivative of the score. Newton's method uses this."""
        if self._is_canonical:
            return self.expected_information
        growth = self.link.bend - self._slope * self._family.variance_derivative(self.link.mean)
        return kept(self.expected_information - self.score * growth)
