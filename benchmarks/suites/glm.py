"""Logistic and Poisson regression, on made-up data."""

from functools import partial

import numpy as np

import exactreg as er
from benchmarks.cases import Case

_METHODS = {"binomial": "Logistic", "poisson": "Poisson"}


def _trials(family: str, rows: int, terms: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(1)
    X = rng.normal(size=(terms, rows)).round(3)
    signal = X[:3].sum(axis=0)
    y = (signal > rng.logistic(size=rows)) * 1 if family == "binomial" else rng.poisson(np.exp(0.3 * signal))
    return {"y": y, **{f"x{j}": x for j, x in enumerate(X)}}


def _summary(family: str, data: dict[str, np.ndarray]) -> str:
    return str(er.glm("y ~ .", data, family=family))


CASES = [
    Case(
        f"{method} regression with its summary, {rows:,} x {terms}",
        partial(_trials, family, rows, terms),
        partial(_summary, family),
        limit=5,
    )
    for family, method in _METHODS.items()
    for rows, terms in ((10_000, 10), (200_000, 3))
]
