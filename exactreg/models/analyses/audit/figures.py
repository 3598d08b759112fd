"""The figures of a published table: their labels, how each is read, and the verdict on a printed one."""

import numbers
import operator
import re
import reprlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from exactreg.errors import ExactregError
from exactreg.numbers.rational import stored_value
from exactreg.numbers.real import Exact, Real, to_decimal
from exactreg.numbers.text import decimal_parts, decimal_value, exact_number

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
    "pvalues": r"p(values?)?|pr?[tz]|prob|sig",
    "rss": r"rss|resid(ual)?sumofsquares|sumsquaredresid",
    "sigma": r"sigma|rootmse|resid(ual)?(se|(std|standard)err(or)?)|seofregression|stderroroftheestimate",
    "rsquared": rf"(multiple)?r{_SQUARED}",
    "rsquared_adj": rf"adj(usted)?r{_SQUARED}|r{_SQUARED}adj(usted)?|rbar{_SQUARED}",
    "fvalue": _F,
    "f_pvalue": rf"{_F}pvalue|(p|pvalue|prob)(of)?{_F}",
    # A count is not rounded, and programs define the others in several ways.
    UNGRADED: r"n|nobs|(numberof|noof|num)?obs(ervations)?|aic|bic|loglik(elihood)?|rmse",
}
CORRECT, LAST_PLACE, WRONG = "correctly rounded", "off in the last place", "wrong"
BOUNDED, LEADING = "within the bound given", "right in the leading digits"
# A figure this long is a program's raw output. Its last digits are rounding error, and claim nothing.
LONG_DIGITS = 10
LEADING_DIGITS = 6  # Those that must be right in it, as many as a summary prints.
SURE_DIGITS = 3  # In a whole number, final zeros after this many digits may only fill places.

_REAL_DIGITS = 30
_BLANKS = {"", "na", "n/a", "-", "—", ".", "undefined", "aliased"}
_STARS = "*†‡ "
_R_DOT = " ."  # What R prints for significance at 10%.
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity|∞)", re.IGNORECASE)
# "1,234" alone is left to be refused, since its comma may be a decimal mark.
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}((,\d{3})+\.\d*|(,\d{3}){2,})")
_DEGREES = re.compile(r"\(df\b[^()]*\)$")
_BOUND = re.compile(r"(?:p\s*)?(<=|>=|[<>≤≥])(.*)", re.IGNORECASE)
_RELATIONS = {"<": operator.lt, ">": operator.gt}
_RELATIONS |= {"<=": operator.le, "≤": operator.le, ">=": operator.ge, "≥": operator.ge}
# Brackets can mean minus, so they pass only round the figures that tables set beneath a coefficient.
_BRACKETED = ("bse", "tvalues", "pvalues")
_PROBABILITIES = ("pvalues", "f_pvalue")


def key_of(label: str, keys: Iterable[str]) -> str | None:
    """Which of these keys, if any, the title of a column or the label of a row stands for."""
    spelt = unicodedata.normalize("NFKD", label).replace("\N{COMBINING MACRON}", "bar")
    bare = re.sub(r"\([\d\s,;]+\)|[\W_]", "", spelt).casefold()
    return next((key for key in keys if re.fullmatch(_LABELS[key], bare)), None)


@dataclass(frozen=True)
class Figure:
    """`value` is None for NaN or infinity. A printed figure has `text`, and `unit` for its last place.

    A bound, such as "<0.001", has the `relation` in which the exact value should stand to it.
    """

    value: Fraction | None
    text: str | None = None
    unit: Fraction | None = None
    relation: str | None = None

    @property
    def is_raw(self) -> bool:
        """Whether it is a number as a program left it, and not one that was rounded for a reader."""
        if self.value is None or self.unit is None:
            return self.relation is None
        return abs(self.value) >= self.unit * 10 ** (LONG_DIGITS - 1)

    def verdict(self, exact: Exact, digits: float | None = None) -> str | None:
        """Either rounding of a tie is correct. Its neighbours are off in the last place.

        `digits` are its correct digits. A short figure has many only if it is rounding error about a zero.
        """
        if self.value is None:
            return None
        if self.relation:
            return BOUNDED if _RELATIONS[self.relation](exact, self.value) else WRONG
        if self.unit is None:
            return None
        error = abs(self.value - exact) / self.unit
        if 2 * error <= 3:
            return CORRECT if 2 * error <= 1 else LAST_PLACE
        return LEADING if (digits or 0) >= (LEADING_DIGITS if self.is_raw else LONG_DIGITS) else WRONG


def is_blank(given: object) -> bool:
    return given is None or (isinstance(given, str) and given.strip("() ").casefold() in _BLANKS)


def read_figure(given: object, what: str, part: str = "params") -> Figure | None:
    """None where nothing is given. `part` is the figure's name on a fit."""
    if is_blank(given):
        return None
    if isinstance(given, str | Decimal):
        text = _DEGREES.sub("", str(given).strip()).removesuffix(_R_DOT).rstrip(_STARS)
        text = text.strip("()[] ") if part in _BRACKETED else text
        if part in _PROBABILITIES and (bound := _BOUND.fullmatch(text)):
            return Figure(exact_number(bound[2].rstrip(_STARS), what), text, relation=bound[1])
        return _printed(text, what)
    if isinstance(given, Real):
        return Figure(Fraction(to_decimal(given, _REAL_DIGITS)))
    if isinstance(given, bool) or (stored_value(given) is None and not isinstance(given, numbers.Real)):
        raise ExactregError(f"{what} must be a number, or its printed text, not {reprlib.repr(given)}.")
    return Figure(stored_value(given))


def _printed(text: str, what: str) -> Figure:
    if _NOT_FINITE.fullmatch(text):
        return Figure(None, text)
    text = text.rstrip(_STARS).replace("−", "-").replace("–", "-")
    plain = text.replace(",", "") if _THOUSANDS.fullmatch(text) else text
    value = exact_number(plain, what)
    if (parts := decimal_parts(plain)) is None:
        return Figure(value, text)
    place = parts[1]
    if (digits := plain.lstrip("+-0")).isdigit():
        place = max(0, len(digits) - max(SURE_DIGITS, len(digits.rstrip("0"))))
    return Figure(value, text, decimal_value(1, place))
