"""A starting point for the proof, found by Newton's method in floats. No proof rests on it."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from exactreg.models.estimators.glm.likelihood import Contributions
from exactreg.models.estimators.glm.sample import Sample

FEW_STEPS, MANY_STEPS = 20, 200  # After the few, separation is the likelier cause.
_CLOSE = 1e-7  # After a step this short, Newton's method is at the limit of floats.
_NEAR = 1e-2
_HALVINGS = 60
_WARY_MOVE = 2.0
_PULLS = (1e-1, 1e-2, 1e-3, 1e-5, 1e-7, 1e-9)
_ON_EDGE = 1e-4


@dataclass(frozen=True)
class Start:
    """Coefficients of the axes. `unit` is the least change in a linear predictor that matters there."""

    point: tuple[float, ...]
    unit: float = 1.0


class Search:
    def __init__(self, sample: Sample) -> None:
        self.likelihood, self.X = sample.likelihood, sample.axis_floats
        self.y, self.weights = sample.response.floats(), sample.weights.floats()
        self._is_weighted = sample.given_weights is not None
        self.offset = 0.0 if sample.given_offset is None else sample.offset.floats()
        self.edge: tuple[int, float] | None = None  # A row whose mean seems to end on an edge, and that mean.

    def found(self, steps: int) -> Start | None:
        """A point that seems to be near a maximum."""
        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
            # If R's start has failed without concavity, it may have led to a plateau.
            is_wary = steps > FEW_STEPS and not self.likelihood.is_concave
            if (point := self._first_point(is_wary)) is None:
                return None
            is_hemmed_in = steps > FEW_STEPS and self.likelihood.is_bounded
            point = self._from_inside(point) if is_hemmed_in else point
            point, has_arrived = self._climb(self.y, point, steps, _WARY_MOVE if is_wary else np.inf)
            if has_arrived:
                return Start(tuple(point.tolist()), float(np.min(self.likelihood.units(self._eta(point)))))
        return None

    def _eta(self, point: np.ndarray) -> np.ndarray:
        return self.X.times(point) + self.offset

    def _solved(self, information: np.ndarray, scores: np.ndarray) -> np.ndarray:
        if self._is_weighted:
            information, scores = self.weights * information, self.weights * scores
        return np.linalg.solve(self.X.gram(information), self.X.sums(scores))

    def _log_likelihood(self, rows: Contributions[np.ndarray]) -> float:
        is_allowed = all((margin > 0).all() for margin in self.likelihood.margins(rows.link.eta))
        return float(self.weights @ rows.kernel) if is_allowed else np.nan

    def _first_point(self, is_level: bool) -> np.ndarray | None:
        """The first step of R, or else the same mean in every row, which stays within the domain."""
        likelihood, y = self.likelihood, self.y
        means = likelihood.family.starting_means(y, self.weights)
        rows = likelihood.at(y, likelihood.link.predictor(means))
        weights = rows.expected_information
        point = self._solved(weights, weights * (rows.link.eta - self.offset) + rows.score)
        if likelihood.is_concave and not likelihood.is_bounded and np.isfinite(point).all():
            return point
        if not is_level and np.isfinite(self._log_likelihood(likelihood.at(y, self._eta(point)))):
            return point
        level = likelihood.link.predictor(np.full(len(y), np.average(means, weights=self.weights)))
        for shift in (self.offset, np.min(self.offset), np.max(self.offset)):
            point = self._solved(np.ones(len(y)), level - shift)
            if np.isfinite(self._log_likelihood(likelihood.at(y, self._eta(point)))):
                return point
        return None

    def _from_inside(self, point: np.ndarray) -> np.ndarray:
        """Newton's method can jam against an edge. A response that is pulled inwards keeps it away."""
        likelihood = self.likelihood
        inside = np.average(likelihood.family.starting_means(self.y, self.weights), weights=self.weights)
        margins = []
        for pull in _PULLS:
            with suppress(np.linalg.LinAlgError):
                point = self._climb(self.y + pull * (inside - self.y), point, 2 * FEW_STEPS)[0]
            margins.append(np.min(likelihood.margins(self._eta(point)), axis=0))
        shrunk = margins[-1] / margins[0]
        if shrunk[row := int(shrunk.argmin())] < _ON_EDGE:
            eta = self._eta(point)[row]
            end = min(likelihood.pairing.domain, key=lambda end: abs(end - eta))
            self.edge = row, float(likelihood.link(np.array([end], float)).mean[0])
        return point

    def _climb(
        self, y: np.ndarray, point: np.ndarray, steps: int, longest: float = np.inf
    ) -> tuple[np.ndarray, bool]:
        """The last point, and whether the steps have died away there."""
        likelihood, is_near = self.likelihood, False
        rows = likelihood.at(y, self._eta(point))
        for _ in range(steps):
            # Far from a maximum that is not concave, only the expected information points uphill.
            is_newton = likelihood.is_concave or is_near
            step = self._solved(
                rows.observed_information if is_newton else rows.expected_information, rows.score
            )
            change = self.X.times(step)
            move = (abs(change) / likelihood.units(rows.link.eta)).max()
            if move < _CLOSE and is_newton:
                return point + step, True
            if not np.isfinite(move):
                break
            if move > longest:
                step, change, move = step * (longest / move), change * (longest / move), longest
            is_near, before = move < _NEAR, rows
            is_safe = move < (0.5 if likelihood.is_canonical else _NEAR)
            floor = -np.inf if is_safe else self._log_likelihood(before)
            for _ in range(_HALVINGS):
                rows = likelihood.at(y, before.link.eta + change)
                if is_safe or move < _NEAR or self._log_likelihood(rows) > floor:
                    break
                step, change, move = step / 2, change / 2, move / 2
            else:
                break
            point = point + step
        return point, False
