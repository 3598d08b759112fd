"""Work that is timed as a whole process."""

import re
import subprocess
import sys

from benchmarks.cases import Peer

_STATSMODELS_SCRIPT = """
import sys
import pandas
import statsmodels.formula.api as smf

fit = smf.ols(sys.argv[2], pandas.read_csv(sys.argv[1])).fit()
print(fit.summary())
print(*fit.params)
"""


def python(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", check=True)


def exit_code(*arguments: str) -> list[int]:
    return [python(*arguments).returncode]


def exactreg_estimates(path: str, formula: str) -> list[float]:
    summary = python("-m", "exactreg", "fit", path, formula, "--digits", "10").stdout
    estimates = re.findall(r"^ *(?:\(Intercept\)|x\d+) +≈?(-?[\d.]+(?:e[-+]?\d+)?)", summary, re.M)
    return list(map(float, estimates))


def statsmodels_estimates(path: str, formula: str) -> list[float]:
    return list(map(float, python("-c", _STATSMODELS_SCRIPT, path, formula).stdout.splitlines()[-1].split()))


TWICE_IMPORTING_SYMPY = Peer('python -c "import sympy"', lambda _: exit_code("-c", "import sympy"), 0.5)
