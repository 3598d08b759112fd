"""The whole printed audit, with the fit included."""

from functools import partial

import numpy as np

import exactreg as er
from benchmarks.cases import Case, Peer
from benchmarks.suites.arrays import Problem, problem
from exactreg.models.analyses.audit.methods import METHODS, PRECISIONS, Arrays, Attempt
from exactreg.models.estimators.fits import LeastSquaresFit


def _audited(fit: LeastSquaresFit) -> list[float]:
    str(fit.audit().report("all"))
    return [float(value) for value in fit.params]


def _float_runs(data: Problem) -> np.ndarray:
    """The ten runs of the audit's first table. Those of the cures are not counted."""
    y, X = data
    arrays = Arrays(np.asfortranarray(X), y, X[:, :0], len(y))
    stored = [arrays.astype(precision) for precision in PRECISIONS]
    attempts = [Attempt(method, each) for each in stored for method in METHODS.values()]
    for attempt in attempts:
        attempt.standard_errors(len(y))
    return attempts[0].coefficients


CASES = [
    Case(
        "Audit of Filip, printed",
        partial(er.datasets.load, "filip"),
        lambda data: _audited(er.ols(er.datasets.describe("filip").formula, data)),
        limit=0.5,
    ),
    Case(
        "Audit of 100,000 x 20, printed",
        partial(problem, 100_000, 20, True),
        lambda data: _audited(er.ols(*data)),
        [Peer("the ten numpy runs that it reports on", _float_runs, 1 / 3)],
    ),
]
