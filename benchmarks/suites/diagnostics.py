"""Influence, predictions by row, feasible GLS and the exact Durbin-Watson p-value, with the fit included."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm  # type: ignore[import-untyped]
import statsmodels.formula.api as smf  # type: ignore[import-untyped]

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


def _printed(data: Problem) -> np.ndarray:
    influence = er.ols(*data).influence()
    str(influence)
    return np.asarray(influence.cooks_distance)


def _printed_frame(data: Problem) -> np.ndarray:
    frame = sm.OLS(*data).fit().get_influence().summary_frame()
    str(frame)
    return frame["cooks_d"].to_numpy()


def _columns(kind: str, rows: int, terms: int) -> tuple[str, dict[str, np.ndarray]]:
    y, X = problem(rows, terms, kind != "doubles")
    data = {"y": y, **{f"x{j}": X[:, j] for j in range(1, terms)}}
    names = list(data)
    if kind == "logs":
        data, names = {name: (abs(v) + 1).round(3) for name, v in data.items()}, [f"log({n})" for n in names]
    return f"{names[0]} ~ {' + '.join(names[1:])}", data


def _feasible_gls(model: tuple[str, dict[str, np.ndarray]]) -> np.ndarray:
    formula, data = model
    auxiliary = er.ols("log(e^2) ~" + formula.partition("~")[2], {**data, "e": er.ols(*model).resid})
    return np.asarray(er.wls(formula, data, weights=1 / np.exp(auxiliary.fittedvalues)).bse)


_BY_ROW: dict[str, Callable[[er.LeastSquaresFit], list[float]]] = {
    "Iterating over `leverage`": lambda fit: [float(value) for value in fit.leverage],
    "Iterating over intervals": lambda fit: [
        float(end or 0) for pair in fit.predict().pred_int for end in pair
    ],
    "Printing influence": lambda fit: [len(str(fit.influence()))],
    "JSON of influence": lambda fit: [len(fit.influence().to_json())],
    "Printing predictions": lambda fit: [len(str(fit.predict()))],
    "JSON of predictions": lambda fit: [len(fit.predict().to_json())],
}


def _by_row(work: str, kind: str) -> Case:
    prepare = partial(_columns, kind, 10_000, 30)
    return Case(f"{work}, 10,000 x 30 {kind}", prepare, lambda model: _BY_ROW[work](er.ols(*model)), limit=2)


def _years(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(rows)
    year, x = rng.integers(1990, 2011, rows), (1 + rng.lognormal(2, 1, rows)).round(3)
    trend = 0.02 * (year - 1990) + 0.002 * (year - 2000) ** 2
    return pd.DataFrame({"year": year, "x": x, "y": (1 + x**0.3 * rng.lognormal(trend, 0.3)).round(3)})


def _trend(data: pd.DataFrame) -> np.ndarray:
    fit = er.ols("log(y) ~ log(x) + year + I(year^2)", data).robust("HC3")
    return np.append(np.asarray(fit.predict().pred_int), np.asarray(fit.bse)[1])


def _centred_trend(data: pd.DataFrame) -> np.ndarray:
    """statsmodels gets centred years, without which it loses too many digits for the answers to agree."""
    fit = smf.ols("np.log(y) ~ np.log(x) + I(year - 2000) + I((year - 2000)**2)", data).fit(
        cov_type="HC3", use_t=True
    )
    return np.append(fit.get_prediction().conf_int(obs=True), fit.bse.iloc[1])


CASES = [
    Case(
        "Printing `influence()`, 1,000 x 30 doubles",
        partial(problem, 1_000, 30, False),
        _printed,
        [Peer("statsmodels `summary_frame()`, printed", _printed_frame, 2)],
    ),
    *(_by_row(work, kind) for work in _BY_ROW for kind in ("decimals", "doubles", "logs")),
    Case("Feasible GLS, 100 x 6", partial(_columns, "decimals", 100, 6), _feasible_gls, limit=0.05),
    Case("Feasible GLS, 100,000 x 6", partial(_columns, "decimals", 100_000, 6), _feasible_gls, limit=1),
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
CASES += [
    Case(
        f"HC3 errors and prediction intervals for a quadratic in years, {rows:,} rows",
        partial(_years, rows),
        _trend,
        [Peer("statsmodels' formula interface", _centred_trend, None)],
    )
    for rows in (5_000, 100_000)
]
