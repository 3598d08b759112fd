"""`exactreg derive` as a whole process, with every step checked, against merely importing sympy."""

from functools import partial

from benchmarks.cases import Case
from benchmarks.processes import TWICE_IMPORTING_SYMPY, exit_code

# Of all the topics, the slowest in sums and the slowest in matrices.
_SLOWEST = (
    "two-predictors",
    "t-and-f-tests",
    "simple-regression",
    "lasso",
    "variance-inflation",
    "r-squared",
    "frisch-waugh-lovell",
)


CASES = [
    Case(
        f"`exactreg derive {topic}`, whole process",
        partial(str, topic),
        partial(exit_code, "-m", "exactreg", "derive"),
        [TWICE_IMPORTING_SYMPY],
    )
    for topic in ("gauss-markov", *_SLOWEST)
]
