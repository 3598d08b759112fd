"""Text that is neither a number nor safely a level: dates, amounts, seasons, errors and second spellings."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

_QUANTITY = r"[-+−]?[.,]?\d[\d.,]*\s?([^\d\s.,]\D*)"
# With no more distinct values than this, "5 mg", "10 mg", ... are taken for the levels of a treatment.
_MOST_DOSES = 6
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?:[ T].*)?|(?:19|20)\d\d-(?:0\d|1[0-2])|0\d/\d{1,4}|\d{1,4}/0\d"
    rf"|\d+:\d\d(?::[\d.]+)?(?: ?[ap]m)?|\d\d?\.?[- ]{_MONTH}(?:[-., ]+\d+)?"
    rf"|{_MONTH}[-. ]+(?:\d\d?, ?)?\d{{2,4}}|-?PT\d+H\d+M[\d.]+S"  # The last is a time in an .ods file.
)
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF)"
_AMOUNT = r"[-+−(]?\s?[.,]?\d[\d.,'\s]*"

SPREADSHEET_ERROR = r"#(?:[A-ZÄÖÜ/0]+[!?]|N/A|NV|#+)|Err:\d+"
_INFINITY = r"[-+−]?(?:inf|infinity|∞)"
_CORRECT_IT = "Correct it, or declare it as missing, for a file with missing= in read_table (--missing)."
_LOOKALIKES = {
    SPREADSHEET_ERROR: f"is a spreadsheet error. {_CORRECT_IT}",
    r'["”〃]|\'\'|-"-': "is a ditto mark. Write the value out.",
    _INFINITY: f"is infinite. {_CORRECT_IT}",
    _DATE: "is a date or time. Turn it into a number, such as days from a start, or use factor().",
    rf"{_AMOUNT}%\)?": "has a percent sign, so it could mean a share or percentage points. Remove the sign.",
    rf"[-+−(]?{_CURRENCY}{_AMOUNT}\)?|{_AMOUNT}{_CURRENCY}\)?": "has a currency sign. Remove the sign.",
    r"\(\d[\d.,]*\)|\d[\d.,]*-": "may be an accountant's negative. Put a minus sign first, or use factor().",
}
_PAIR = re.compile(r"([0-9]{1,18}) ?/ ?([0-9]{1,18})")
_YEARS = range(1800, 2100)


def lookalike_complaint(text: str) -> str | None:
    """Why this text, which stands for a quantity, can be neither a number nor a level; None for a word."""
    if len(text) > 40 or (text.isalpha() and not text.lower().startswith("inf")):
        return None
    return next((why for pattern, why in _LOOKALIKES.items() if re.fullmatch(pattern, text, re.I)), None)


def respelled(labels: Iterable[str]) -> tuple[str, str] | None:
    """Two labels that differ only in letter case, width, spacing or a final full stop."""
    seen: dict[str, str] = {}
    for label in labels:
        key = " ".join(unicodedata.normalize("NFKC", label).casefold().removesuffix(".").split())
        # In short codes, such as the genotypes AA and Aa, the case has a meaning.
        if len(key) > 2 and seen.setdefault(key, label) != label:
            return seen[key], label
    return None


def _unit(word: str) -> str | None:
    match = re.fullmatch(_QUANTITY, word[:40])
    return match[1] if match else None


def may_be_quantities(words: Collection[str]) -> bool:
    """Whether these could be numbers with a unit, and not levels."""
    return len(words) > _MOST_DOSES and all(map(_unit, words))


def first_lookalike(words: list[str], among_numbers: bool) -> tuple[str, str] | None:
    """The first word that stands for a quantity, and why it is refused."""
    for word in words:
        # Beside other words, "Inf" is a level like any other.
        if (complaint := lookalike_complaint(word)) and (
            among_numbers or not re.fullmatch(_INFINITY, word, re.I) or all(map(lookalike_complaint, words))
        ):
            return word, complaint
    if len(words) > _MOST_DOSES and not words[0][0].isalpha():
        units = set(map(_unit, words))
        if len(units) == 1 and None not in units:
            return words[0], "is a number with a unit. Remove the unit, or use factor()."
    return None


class Slashed(NamedTuple):
    """A text with a slash. `resembles` names what else it could be; `reduced` means in lowest terms."""

    resembles: str | None
    reduced: bool
    denominator: str


def slashed(text: str) -> Slashed:
    """What else a text could be, given that it can be read as a fraction."""
    denominator = text.partition("/")[2].strip()
    if not (match := _PAIR.fullmatch(text)):
        return Slashed(None, True, denominator)
    above, below = map(int, match.groups())
    return Slashed(_resembles(above, below), math.gcd(above, below) == 1, denominator)


def _resembles(above: int, below: int) -> str | None:
    if (above in _YEARS and below in (above + 1, (above + 1) % 100)) or 12 <= above == below - 1 < 99:
        return "a season"
    if (1 <= above <= 53 and below in _YEARS) or (above in _YEARS and 1 <= below <= 53):
        return "a date"
    if 30 <= below < above <= 300 and above >= 60 and below <= 200:
        return "a pair of readings"
    return None


def first_label(texts: Iterable[str], among_numbers: bool) -> tuple[str, str] | None:
    """A text that shows the slashes of a column to be no divisions, and why it is refused."""
    found = {text: slashed(text) for text in texts}
    if found and all(each.resembles for each in found.values()):
        text, each = next(iter(found.items()))
        return text, f"looks like {each.resembles}, not a fraction."
    # Shares of one total, such as 3/10 and 4/10, are often left unreduced.
    if not among_numbers and len({each.denominator for each in found.values()}) > 1:
        for text, each in found.items():
            if not each.reduced:
                return text, "may be a label or a date, since it is not a fraction in lowest terms."
    return None
