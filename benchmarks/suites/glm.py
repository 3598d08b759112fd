"""Generalised linear models, on made-up data."""

import warnings
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

import exactreg as er
from benchmarks.cases import Case, Peer

_LINKS = {
    "Logistic": ("binomial", "logit", 2),
    "Probit": ("binomial", "probit", 1),
    "Poisson": ("poisson", "log", 2),
}


def _trials(rows: int, terms: int, kind: str = "decimals") -> pd.DataFrame:
    rng = np.random.default_rng(1)
    X = rng.normal(size=(rows, terms))
    values = {"doubles": X, "decimals": X.round(3), "logs": (10 * np.exp(X) + 1).round(3)}[kind]
    data = pd.DataFrame(values, columns=[f"x{j}" for j in range(terms)])
    signal = 0.3 * X[:, :3].sum(axis=1)
    data["binomial"], data["poisson"] = (signal > rng.logistic(size=rows)) * 1, rng.poisson(np.exp(signal))
    data["separated"] = (X @ rng.normal(size=terms) > 0) * 1
    data["g"], data["firm"] = rng.choice(list("abcde"), rows), [f"f{row % 500}" for row in range(rows)]
    return data


def _formula(response: str, terms: int, kind: str = "decimals", *more: str) -> str:
    names = (f"log(x{j})" if kind == "logs" else f"x{j}" for j in range(terms))
    return f"{response} ~ {' + '.join([*names, *more])}"


def _summary(formula: str, family: str, link: str, digits: int | None, data: pd.DataFrame) -> np.ndarray:
    fit = er.glm(formula, data, family, link=link)
    str(fit.summary(digits))
    return np.array([float(fit.llf)])


def _peer_summary(formula: str, link: str, data: pd.DataFrame) -> np.ndarray:
    if link == "log":
        fit = smf.glm(formula, data, family=sm.families.Poisson()).fit()
    else:
        fit = getattr(smf, link)(formula, data).fit(disp=0)
    str(fit.summary())
    return np.array([fit.llf])


def _refusal(formula: str, data: pd.DataFrame) -> list[bool]:
    try:
        er.glm(formula, data, "binomial")
    except er.ExactregError as error:
        return ["Complete separation" in str(error)]
    return [False]


def _peer_failure(formula: str, data: pd.DataFrame) -> list[bool]:
    """Whether the fit fails to converge."""
    with warnings.catch_warnings(action="ignore"), suppress(np.linalg.LinAlgError):
        return [not smf.logit(formula, data).fit(disp=0).mle_retvals["converged"]]
    return [True]


_SEPARATED = _formula("separated", 30)
CASES = [
    *(
        Case(
            f"{method} regression with its summary, {rows:,} x 8",
            partial(_trials, rows, 3),
            partial(_summary, _formula(family, 3, "decimals", "g"), family, link, None),
            [
                Peer(
                    "statsmodels", partial(_peer_summary, _formula(family, 3, "decimals", "g"), link), speedup
                )
            ],
        )
        for method, (family, link, speedup) in _LINKS.items()
        for rows in (100, 5_000, 200_000)
    ),
    Case(
        "Refusing a separated logit, 1,000 x 30 doubles",
        partial(_trials, 1_000, 30, "doubles"),
        partial(_refusal, _SEPARATED),
        [Peer("statsmodels", partial(_peer_failure, _SEPARATED), 1 / 5)],
    ),
    *(
        Case(
            f"A logit beside a factor of 500 levels, 10,000 x 30 {kind}",
            partial(_trials, 10_000, 30, kind),
            partial(_summary, _formula("binomial", 30, kind, "firm"), "binomial", "logit", None),
            limit=2,
        )
        for kind in ("decimals", "doubles", "logs")
    ),
    Case(
        "A logit to 20 digits, 10,000 x 30 logs",
        partial(_trials, 10_000, 30, "logs"),
        partial(_summary, _formula("binomial", 30, "logs"), "binomial", "logit", 20),
        limit=2,
    ),
]
