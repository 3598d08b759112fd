"""`exactreg derive` as a whole process, with every step checked, against merely importing sympy."""

import subprocess
import sys
from functools import partial

from benchmarks.cases import Case, Peer

# Of all the topics, the slowest with sympy and the slowest with the prover.
_SLOWEST = (
    "two-predictors",
    "simple-regression",
    "lasso",
    "variance-inflation",
    "r-squared",
    "frisch-waugh-lovell",
)


def _python(arguments: list[str], _: None) -> list[int]:
    return [subprocess.run([sys.executable, *arguments], capture_output=True, check=True).returncode]


CASES = [
    Case(
        f"`exactreg derive {topic}`, whole process",
        lambda: None,
        partial(_python, ["-m", "exactreg", "derive", topic]),
        [Peer("import sympy", partial(_python, ["-c", "import sympy"]), 0.5)],
    )
    for topic in ("gauss-markov", *_SLOWEST)
]
