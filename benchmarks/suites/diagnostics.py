"""Influence measures and the exact Durbin-Watson p-value, with the fit included."""

from functools import partial

import numpy as np
import statsmodels.api as sm  # type: ignore[import-untyped]

import exactreg as er
from benchmarks.cases import Case, Peer
from benchmarks.suites.arrays import Problem, problem

_MEASURES = (
    "dfbetas",
    "cooks_distance",
    "rstandard",
    "leverage",
    "rstudent",
    "dffits",
    "covratio",
    "loo_errors",
)


def _problems() -> tuple[Problem, Problem]:
    """The data, and the same with the fitted values taken from y, which changes no influence measure.

    statsmodels gets the second. Its DFBETAS are differences of refitted coefficients, and with t values near
    500 they would be off by 4e-12, which is more than the tolerance allows in a figure near 1e-6.
    """
    y, X = problem(2_000, 10, True)
    return (y, X), (y - X @ np.linalg.lstsq(X, y)[0], X)


def _exactreg(data: tuple[Problem, Problem]) -> np.ndarray:
    influence = er.ols(*data[0]).influence()
    columns = np.column_stack([np.asarray(getattr(influence, name), dtype=float) for name in _MEASURES])
    return np.append(columns.T, float(influence.press))


def _statsmodels(data: tuple[Problem, Problem]) -> np.ndarray:
    return (
        sm.OLS(*data[1])
        .fit()
        .get_influence()
        .summary_frame()
        .drop(columns="dffits_internal")
        .to_numpy()
        .T.ravel()
    )


CASES = [
    Case(
        "`influence()`, 2,000 x 10, every measure as floats",
        _problems,
        _exactreg,
        [Peer("statsmodels `summary_frame()`", _statsmodels, 5)],
    ),
    Case(
        "Durbin-Watson p-value, 500 x 5",
        partial(problem, 500, 5, True),
        lambda data: [float(er.ols(*data).durbin_watson().pvalue)],
        limit=1,
    ),
    Case(
        "Durbin-Watson p-value, a trend of 1,000 rows",
        lambda: {"t": np.arange(1_000), "y": np.arange(1_000) ** 2},
        lambda data: [float(er.ols("y ~ t", data).durbin_watson().pvalue)],
        limit=2,
    ),
]
