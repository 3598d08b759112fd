"""Robust standard errors, with the fit. The two sizes of HC3 show how the time grows with the rows."""

from functools import partial

import numpy as np
import pandas as pd

import exactreg as er
from benchmarks.cases import Case
from benchmarks.suites.arrays import Problem, problem

_TERMS = 10
_SECONDS_PER_ROW = 2e-5  # One rate for every size, so that growth faster than linear misses it.


def _errors(kind: str, data: Problem) -> np.ndarray:
    groups = np.arange(len(data[0])) % 500 if kind == "cluster" else None
    fit = er.ols(*data).robust(kind, groups=groups, lags=4 if kind == "newey_west" else None)
    return np.asarray(fit.bse, dtype=float)


def _case(kind: str, rows: int) -> Case:
    work, prepare = f"Standard errors, {kind}, {rows:,} x {_TERMS}", partial(problem, rows, _TERMS, True)
    return Case(work, prepare, partial(_errors, kind), limit=rows * _SECONDS_PER_ROW)


def _panel(kind: str) -> tuple[str, pd.DataFrame]:
    rng, rows = np.random.default_rng(1), 10_000
    data = pd.DataFrame({f"x{j}": 10 * np.exp(rng.normal(size=rows)) + 1 for j in range(30)})
    data.insert(0, "y", data["x1"] ** 0.3 * np.exp(0.3 * rng.normal(size=rows)) + 1)
    response, *terms = (f"log({name})" if kind == "logs" else name for name in data)
    data = data if kind == "doubles" else data.round(3)
    data["firm"], data["town"] = [f"f{k}" for k in rng.integers(0, 500, rows)], rng.integers(0, 200, rows)
    return f"{response} ~ {' + '.join(terms)} + firm", data


def _clustered_summary(model: tuple[str, pd.DataFrame]) -> list[int]:
    return [len(str(er.ols(*model).robust("cluster", groups="town")))]


CASES = [_case("HC3", 25_000), _case("HC3", 100_000), _case("cluster", 100_000), _case("newey_west", 100_000)]
CASES += [
    Case(
        f"Clustered errors beside a factor of 500 levels, printed, 10,000 x 30 {kind}",
        partial(_panel, kind),
        _clustered_summary,
        limit=2,
    )
    for kind in ("decimals", "doubles", "logs")
]
