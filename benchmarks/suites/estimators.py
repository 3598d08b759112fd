"""Weighted, generalised and two-stage fits. Ten times the rows get ten times the limit."""

from functools import partial
from typing import Any

import numpy as np

import exactreg as er
from benchmarks.cases import Case

_FORMULA = "y ~ x + " + " + ".join(f"w{j}" for j in range(8))
_FITS = {
    "Weights `1/x`": lambda data: er.wls(_FORMULA, data, weights="1/x"),
    "AR(1) errors": lambda data: er.gls(_FORMULA, data, er.ar1("0.8")),
    "Two-stage": lambda data: er.iv(f"{_FORMULA} | {_FORMULA.replace('y ~ x', 'z')}", data),
}
_SECONDS_PER_ROW = 1e-5


def _made_up(rows: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    data = {name: rng.uniform(1, 100, rows) for name in ["z", *(f"w{j}" for j in range(8))]}
    data["x"] = data["z"] + rng.uniform(0, 50, rows)
    data["y"] = sum(data.values()) + rng.normal(size=rows)
    return {name: column.round(3) for name, column in data.items()}


def _figures(name: str, data: Any) -> np.ndarray:
    fit = _FITS[name](data)
    return np.array([*fit.params.values(), *fit.bse.values()], dtype=float)


def _dense(rows: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
    root = np.random.default_rng(0).normal(size=(rows, rows))
    return _made_up(rows), (root @ root.T / rows + np.eye(rows)).round(3)


CASES = [
    Case(
        f"{name}, {rows:,} x 10",
        partial(_made_up, rows),
        partial(_figures, name),
        limit=rows * _SECONDS_PER_ROW,
    )
    for name in _FITS
    for rows in (10_000, 100_000)
]
CASES.append(
    Case(
        "A dense covariance with its summary, 600 x 10",
        partial(_dense, 600),
        lambda given: str(er.gls(_FORMULA, *given)),
        limit=3,
    )
)
