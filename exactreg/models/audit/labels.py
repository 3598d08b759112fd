"""What can be graded, by its name on a fit, and what published tables call it."""

import re
import unicodedata

BY_TERM = {"params": "coefficient", "bse": "standard error", "tvalues": "t value", "pvalues": "p-value"}
OF_FIT = {
    "rss": "residual sum",
    "sigma": "residual standard error",
    "rsquared": "R-squared",
    "rsquared_adj": "adjusted R-squared",
    "fvalue": "F statistic",
    "f_pvalue": "p-value of F",
}
UNGRADED = "ungraded"

_SQUARED = r"(2|sq|squared?)"
_F = r"f(value|stat|statistic|ratio)?"
# Labels in lower case, without punctuation or the degrees of freedom in "F(2, 10)".
_LABELS = {
    "params": r"estimates?|coef|coefficients?|params|value|b",
    "bse": r"b?se|std(err|error)|standarderror",
    "tvalues": r"[tz](values?|stat|statistic|ratio)?|statistic",
    "pvalues": r"p(values?)?|pr?t|prob|sig",
    "rss": r"rss|resid(ual)?sumofsquares|sumsquaredresid",
    "sigma": r"sigma|rootmse|resid(ual)?(se|(std|standard)err(or)?)|seofregression|stderroroftheestimate",
    "rsquared": rf"(multiple)?r{_SQUARED}",
    "rsquared_adj": rf"adj(usted)?r{_SQUARED}|r{_SQUARED}adj(usted)?|rbar{_SQUARED}",
    "fvalue": _F,
    "f_pvalue": rf"{_F}pvalue|(p|pvalue|prob)(of)?{_F}",
    # A count is not rounded, and programs define the others in several ways.
    UNGRADED: r"n|nobs|(numberof|noof|num)?obs(ervations)?|aic|bic|loglik(elihood)?|rmse",
}


def column_named(title: str) -> str | None:
    """The key in `BY_TERM` of the figures under this title, if any."""
    return _named(title, [*BY_TERM])


def statistic_named(label: str) -> str | None:
    """For a row from the foot of a table, its key in `OF_FIT`, or `UNGRADED`. For any other, None."""
    return _named(label, [*OF_FIT, UNGRADED])


def _named(label: str, keys: list[str]) -> str | None:
    spelt = unicodedata.normalize("NFKD", label).replace("\N{COMBINING MACRON}", "bar")
    bare = re.sub(r"\([\d\s,;]+\)|[\W_]", "", spelt).casefold()
    return next((key for key in keys if re.fullmatch(_LABELS[key], bare)), None)
