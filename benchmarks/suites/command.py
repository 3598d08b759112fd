"""A small fit as a whole process, from start to printed summary."""

import re

from benchmarks.cases import Case, Peer
from benchmarks.processes import exactreg_estimates, python, statsmodels_estimates
from exactreg import datasets


def _longley_without_sympy() -> tuple[str, str]:
    longley = datasets.describe("longley")
    job = str(longley.path), longley.formula
    if re.search(r"\| +sympy$", python("-X", "importtime", "-m", "exactreg", "fit", *job).stderr, re.M):
        raise AssertionError("A numeric fit imported sympy")
    return job


CASES = [
    Case(
        "`exactreg fit` on a 16-row CSV, whole process",
        _longley_without_sympy,
        lambda job: exactreg_estimates(*job),
        [Peer("pandas + statsmodels script", lambda job: statsmodels_estimates(*job), 4)],
    )
]
