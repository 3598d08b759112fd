"""Choosing terms, on made-up data."""

import numpy as np

import exactreg as er
from benchmarks.cases import Case


def _noise(predictors: int) -> dict[str, np.ndarray]:
    """No predictor matters, so the bounds prune less than usual."""
    rng = np.random.default_rng(1)
    return {name: rng.normal(size=1_000).round(3) for name in ["y", *(f"x{j}" for j in range(predictors))]}


def _equal_effects(predictors: int) -> dict[str, np.ndarray]:
    """All predictors matter alike, so the bounds prune almost nothing."""
    data = _noise(predictors)
    return {**data, "y": np.sum(list(data.values()), axis=0).round(3)}


def _cp(data: dict[str, np.ndarray]) -> list[float]:
    return [float(row.cp) for row in er.best_subsets("y ~ .", data)]


CASES = [
    Case("`best_subsets`, 1,000 x 20, equal effects", lambda: _equal_effects(20), _cp, limit=5),
    Case("`best_subsets`, 1,000 x 30, equal effects", lambda: _equal_effects(30), _cp, limit=5),
    Case("`best_subsets`, 1,000 x 20, noise", lambda: _noise(20), _cp, limit=5),
    Case("`stepwise`, 1,000 x 50", lambda: _noise(50), lambda data: er.stepwise("y ~ .", data).rss, limit=5),
]
