"""Everyday jobs, from a pandas frame and a formula to floats or printed text, beside statsmodels."""

import math
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import statsmodels.api as sm  # type: ignore[import-untyped]
import statsmodels.formula.api as smf  # type: ignore[import-untyped]

import exactreg as er
from benchmarks.cases import Case, Peer, Result, require_agreement

# By the number of rows, how often each side runs.
_ROUNDS = {60: 7, 400: 7, 3_000: 5, 20_000: 3, 150_000: 2}
_MEAN_TARGET, _SLOWEST_TARGET = 3, 1
_LINEAR = "price ~ area + rooms + age + distance + noise + tax + district"
_LOGS = "log(price) ~ log(area) + log(distance) + age + tax + district"
_SOLD, _VISITS = "sold ~ area + age + tax + district", "visits ~ log(area) + age + district"


def houses(rows: int, typed: bool) -> pd.DataFrame:
    """Made-up data, with three decimals or in full doubles."""
    rng = np.random.default_rng(rows)
    names = ["area", "rooms", "age", "distance", "noise", "tax"]
    frame = pd.DataFrame(1 + rng.lognormal(2.3, 1, (rows, len(names))), columns=names)
    frame["price"] = 1 + frame.area**0.3 * rng.lognormal(0, 0.3, rows)
    return (frame.round(3) if typed else frame).assign(
        district=rng.permutation(np.resize(["centre", "east", "north", "south", "west"], rows)),
        street=rng.integers(max(10, rows // 25), size=rows),
        sold=(frame.area / 30 + rng.logistic(size=rows) > 0.5).astype(int),
        visits=rng.poisson(2 * frame.area**0.3),
    )


class Job(NamedTuple):
    """Each side gives numbers that must agree."""

    name: str
    ours: Callable[[pd.DataFrame], Any]
    theirs: Callable[[pd.DataFrame], Any]


def _model(formula: str, frame: pd.DataFrame, make: Callable[..., Any] = smf.ols, **options: Any) -> Any:
    return make(formula.replace("log(", "np.log("), frame, **options)


def _sorted(values: Any) -> np.ndarray:
    """The two order their terms differently."""
    return np.sort(np.asarray(values, dtype=float))


def _summarised(fit: Any) -> np.ndarray:
    str(fit.summary())
    return _sorted(fit.params)


def _our_anova(frame: pd.DataFrame) -> list[float]:
    table = er.ols(_LINEAR, frame).anova(2)
    str(table)
    return sorted(row.df for row in table)


def _their_anova(frame: pd.DataFrame) -> list[float]:
    table = sm.stats.anova_lm(_model(_LINEAR, frame).fit(), typ=2)
    str(table)
    return sorted(table.df)


def _robust(name: str, formula: str, kind: str) -> Job:
    return Job(
        name,
        lambda d: _sorted(er.ols(formula, d).robust(kind).bse),
        lambda d: _sorted(_model(formula, d).fit(cov_type=kind).bse),
    )


def _summary(name: str, formula: str) -> Job:
    return Job(
        name, lambda d: _summarised(er.ols(formula, d)), lambda d: _summarised(_model(formula, d).fit())
    )


JOBS = [
    _summary("a summary", _LINEAR),
    _summary("a summary in logs", _LOGS),
    Job(
        "residuals in logs",
        lambda d: np.asarray(er.ols(_LOGS, d).resid, dtype=float),
        lambda d: _model(_LOGS, d).fit().resid,
    ),
    _robust("HC3", _LINEAR, "HC3"),
    _robust("HC1 in logs", _LOGS, "HC1"),
    Job(
        "clustered errors",
        lambda d: _sorted(er.ols(_LINEAR, d).robust("cluster", groups="street").bse),
        lambda d: _sorted(_model(_LINEAR, d).fit(cov_type="cluster", cov_kwds={"groups": d.street}).bse),
    ),
    Job(
        "weights 1/x",
        lambda d: _sorted(er.wls(_LINEAR, d, weights="1/area").bse),
        lambda d: _sorted(_model(_LINEAR, d, smf.wls, weights=1 / d.area).fit().bse),
    ),
    Job("an analysis of variance", _our_anova, _their_anova),
    Job(
        "prediction intervals",
        lambda d: np.asarray(er.ols(_LINEAR, d).predict(d).pred_int, dtype=float),
        lambda d: _model(_LINEAR, d).fit().get_prediction(d).conf_int(obs=True),
    ),
    Job(
        "a logit",
        lambda d: _summarised(er.glm(_SOLD, d, family="binomial")),
        lambda d: _summarised(_model(_SOLD, d, smf.logit).fit(disp=0)),
    ),
    Job(
        "a Poisson regression",
        lambda d: _summarised(er.glm(_VISITS, d, family="poisson")),
        lambda d: _summarised(_model(_VISITS, d, smf.glm, family=sm.families.Poisson()).fit()),
    ),
]


def _best_times(job: Job, frame: pd.DataFrame) -> list[float]:
    """The sides take turns with no pause between them, as there are hundreds of runs."""
    best, answers = [math.inf] * 2, [None] * 2
    with warnings.catch_warnings(action="ignore"):
        for _ in range(_ROUNDS[len(frame)]):
            for side, run in enumerate((job.ours, job.theirs)):
                start = time.perf_counter()
                answers[side] = run(frame)
                best[side] = min(best[side], time.perf_counter() - start)
    require_agreement(*answers, f"{job.name}, {len(frame):,} rows: exactreg and statsmodels disagree")
    return best


def _result(work: str, ours: float, theirs: float, target: float) -> Result:
    return Result(Case(work, list, list), ours, Peer("statsmodels' formula interface", list, target), theirs)


def results() -> Iterator[Result]:
    """The geometric mean of all jobs, sizes and kinds of number, and the job with the lowest ratio."""
    times = {}
    for rows in _ROUNDS:
        for typed, kind in ((True, "decimals"), (False, "doubles")):
            frame = houses(rows, typed)
            times |= {f"{job.name}, {rows:,} rows of {kind}": _best_times(job, frame) for job in JOBS}
    ours, theirs = map(statistics.geometric_mean, zip(*times.values()))
    sizes = f"{min(_ROUNDS):,} to {max(_ROUNDS):,} rows"
    yield _result(f"{len(times)} everyday jobs of {sizes}, geometric mean", ours, theirs, _MEAN_TARGET)
    name, (ours, theirs) = min(times.items(), key=lambda item: item[1][1] / item[1][0])
    yield _result(f"The slowest of them: {name}", ours, theirs, _SLOWEST_TARGET)
