"""Fits in process: a large factor, a printed summary, and mpmath arithmetic."""

from typing import Any

import mpmath
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf  # type: ignore[import-untyped]

import exactreg as er
from benchmarks.cases import Case, Peer
from benchmarks.suites.arrays import Problem, problem
from exactreg import datasets

_LONGLEY = datasets.describe("longley")
_FACTOR_FORMULA = "y ~ g + x"
_DIGITS = 50


def factor_frame(rows: int = 1_000_000, levels: int = 20) -> pd.DataFrame:
    """Made-up data with three decimals, and a factor held as text."""
    rng = np.random.default_rng(0)
    codes, x = rng.integers(levels, size=rows), rng.normal(scale=10, size=rows)
    y = codes + 2 * x + rng.normal(size=rows)
    labels = np.array([f"level{k:04}" for k in range(levels)], dtype=object)
    return pd.DataFrame({"y": y.round(3), "g": labels[codes], "x": x.round(3)})


def _factor(frame: pd.DataFrame) -> list[Any]:
    fit = er.ols(_FACTOR_FORMULA, frame)
    return [*fit.params.values(), *np.asarray(fit.bse, dtype=float)]


def _statsmodels_factor(frame: pd.DataFrame) -> list[float]:
    fit = smf.ols(_FACTOR_FORMULA, frame).fit()
    return [*fit.params, *fit.bse]


def _printed(fit: Any) -> Any:
    str(fit.summary())
    return fit.params


def _mpmath_problem() -> tuple[Problem, Any, Any]:
    """The peer's matrices are made here, so it is not charged for converting them."""
    y, X = problem(1_000, 10, typed=True)
    with mpmath.workdps(_DIGITS):
        return (y, X), mpmath.matrix(X.astype(str).tolist()), mpmath.matrix(y.astype(str).tolist())


def _mpmath(data: tuple[Problem, Any, Any]) -> list[Any]:
    return list(er.ols(*data[0], arithmetic="mpmath", digits=_DIGITS).params)


def _qr_solve(data: tuple[Problem, Any, Any]) -> list[Any]:
    with mpmath.workdps(_DIGITS):
        return list(mpmath.qr_solve(*data[1:])[0])


CASES = [
    Case(
        "Formula with a 20-level factor, 1,000,000-row pandas frame",
        factor_frame,
        _factor,
        [Peer("statsmodels' formula interface", _statsmodels_factor, 3)],
    ),
    Case(
        "Formula with a 300-level factor, 100,000-row pandas frame",
        lambda: factor_frame(100_000, 300),
        _factor,
        [Peer("statsmodels' formula interface", _statsmodels_factor, 2)],
    ),
    Case(
        "Longley, formula to printed summary, in process",
        lambda: pd.read_csv(_LONGLEY.path),
        lambda frame: _printed(er.ols(_LONGLEY.formula, frame)),
        [Peer("statsmodels", lambda frame: _printed(smf.ols(_LONGLEY.formula, frame).fit()), 2)],
    ),
    Case(
        f"mpmath arithmetic, {_DIGITS} digits, 1,000 x 10",
        _mpmath_problem,
        _mpmath,
        [Peer("mpmath.qr_solve", _qr_solve, 10)],
    ),
]
