"""One model's figures as a program or a journal printed them, and what the readers share."""

import re
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
NUMBER = r"[-+−–]?(?:\d[\d,]*(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
MISSING = r"NA|NaN|nan|[-+]?[Ii]nf"

_VALUE = rf"\s*[:=]\s*(<\s*{NUMBER}|{NUMBER})"
_R_SQUARED = r"R-squared(?: \(uncentered\))?"
_STATISTICS = {
    "sigma": r"(?:Residual standard error|Root MSE)" + _VALUE,
    "rsquared": r"(?:^|\s\s|\t|Multiple )" + _R_SQUARED + _VALUE,
    "rsquared_adj": r"Adj(?:usted|\.)? " + _R_SQUARED + _VALUE,
    "fvalue": r"(?:F-statistic|\bF\( *\d+, *[\d,]+\))" + _VALUE,
    "f_pvalue": r"(?:DF, +p-value|Prob \(F-statistic\)|Prob > F)" + _VALUE,
}


class UnplacedError(ValueError):
    """A figure cannot be placed with certainty. The message completes "Cannot read an answer: "."""


class Printout(dict[str, object]):
    """The figures under the names that a fit has, with what the text says about them.

    `covariance` is the kind of errors, if the text tells. `in_brackets` are figures beneath the coefficients
    that it does not explain. The `doubtful` rows have no such figure, and need not be terms.
    """

    def __init__(self, source: str = "the other answer") -> None:
        self.source = source
        self.covariance: str | None = None
        self.nobs: int | None = None
        self.has_z = False
        self.uses_hessian = False  # Whether a GLM's errors are from the observed information.
        self.in_brackets: dict[str, str] = {}
        self.doubtful: dict[str, str] = {}
        self.ungraded: list[str] = []

    def read_statistics(self, lines: Iterable[str]) -> None:
        """Those that R, statsmodels and Stata print beside their labels."""
        text = "\n".join(lines)
        for key, pattern in _STATISTICS.items():
            if found := re.search(pattern, text, re.MULTILINE):
                self[key] = found[1].rstrip(",") if "<" in found[1] else found[1].replace(",", "")
        if found := re.search(r"(?:No\. Observations|Number of obs)\s*[:=]\s*([\d,]{1,15})", text):
            self.nobs = int("0" + found[1].replace(",", ""))


def without_repeats(pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    found: dict[str, T] = {}
    for name, value in pairs:
        if name in found:
            raise UnplacedError(f"{name!r} is given twice, as if there were several models")
        found[name] = value
    return found


def chosen(count: int, model: int | None) -> int:
    """The position of the model to read."""
    if model is None and count > 1:
        raise UnplacedError(f"it has {count} models. Choose one by its place, with model=N or --model N")
    if model is not None and model > count:
        raise UnplacedError(f"there is no model {model}, since it has {count}")
    return (model or 1) - 1
