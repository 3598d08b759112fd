"""Fits of numpy arrays: input conversion, exact coefficients, and standard errors as floats."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import polars_ds
import statsmodels.api as sm  # type: ignore[import-untyped]
from flint import fmpz_mat

import exactreg as er
from benchmarks.cases import ROUNDS, Case, Peer

Problem = tuple[np.ndarray, np.ndarray]
_DECIMALS = 3


def problem(rows: int, terms: int, typed: bool) -> Problem:
    """A response and a design with an intercept: normal draws, rounded to three decimals if `typed`."""
    rng = np.random.default_rng(0)
    X = rng.normal(scale=10, size=(rows, terms))
    X[:, 0] = 1
    y = X @ rng.normal(size=terms) + rng.normal(size=rows)
    return (y.round(_DECIMALS), X.round(_DECIMALS)) if typed else (y, X)


def _exactreg(data: Problem) -> list[Any]:
    fit = er.ols(*data)
    return [*fit.params.values(), *np.asarray(fit.bse, dtype=float)]


def _statsmodels(data: Problem) -> list[float]:
    fit = sm.OLS(*data).fit()
    return [*fit.params, *fit.bse]


def _lstsq(data: Problem) -> np.ndarray:
    y, X = data
    return np.linalg.lstsq(X, y)[0]


def _frame(data: Problem) -> pl.DataFrame:
    y, X = data
    return pl.from_numpy(X, orient="row").with_columns(y=y)


def _polars(frame: pl.DataFrame) -> list[float]:
    report = frame.select(polars_ds.lin_reg_report(*frame.columns[:-1], target="y"))
    report = report.unnest(report.columns)
    return [*report["beta"], *report["std_err"]]


def _polars_peer(speedup: float) -> Peer:
    return Peer("polars-ds `lin_reg_report`", _polars, speedup, prepare=_frame)


def _flint(data: Problem) -> list[float]:
    y, X = (fmpz_mat(np.rint(np.c_[part] * 10**_DECIMALS).astype(np.int64).tolist()) for part in data)
    transposed = X.transpose()
    return [int(value.p) / int(value.q) for value in (transposed * X).solve(transposed * y).entries()]


def _case(rows: int, terms: int, typed: bool, peers: Sequence[Peer]) -> Case:
    work = f"Arrays, {rows:,} x {terms}, {'three decimals' if typed else 'full doubles'}"
    # On a million rows both sides use two threads, which the system often leaves on one core.
    rounds = 20 if rows >= 1_000_000 else ROUNDS
    return Case(work, partial(problem, rows, terms, typed), _exactreg, peers, rounds=rounds)


CASES = [
    _case(
        1_000_000,
        20,
        True,
        [_polars_peer(1.2), Peer("numpy.linalg.lstsq", _lstsq, 3), Peer("statsmodels", _statsmodels, 5)],
    ),
    _case(100_000, 20, True, [Peer("FLINT called directly", _flint, 15)]),
    _case(1_000_000, 20, False, [_polars_peer(0.6), Peer("statsmodels", _statsmodels, 2)]),
    _case(10_000, 100, True, [Peer("statsmodels", _statsmodels, 1)]),
]
