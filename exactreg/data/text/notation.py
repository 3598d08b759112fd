"""How numbers are spelled: decimal marks, thousands separators, and text that only resembles a number."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

DEFAULT_MISSING = ("NA", "NaN", "nan")

_GROUPED = r"[1-9][0-9]{0,2}(?P<gap>[%s\s'’])(?:[0-9]{2,3}(?P=gap))*[0-9]{3}"
_SPELLINGS = {
    mark: re.compile(
        rf"[-+−]?(?=[{mark}]?[0-9])(?:[0-9]*+|{_GROUPED % other})"
        rf"(?:[{mark}][0-9]*)?(?:[eE][-+−]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_FRACTION = re.compile(r"[-+−]?(?!0[0-9]/)[0-9]+ ?/ ?[0-9]+")

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?:[ T].*)?|(?:19|20)\d\d-(?:0\d|1[0-2])|0\d/\d{2,4}"
    rf"|\d+:\d\d(?::[\d.]+)?(?: ?[ap]m)?|\d\d?\.?[- ]{_MONTH}(?:[-., ]+\d+)?"
    rf"|{_MONTH}[-. ]+(?:\d\d?, ?)?\d{{2,4}}"
)
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF)"
_AMOUNT = r"[-+−(]?\s?[.,]?\d[\d.,'\s]*"

SPREADSHEET_ERROR = r"#(?:[A-ZÄÖÜ/0]+[!?]|N/A|NV|#+)|Err:\d+"
INFINITY = r"[-+−]?(?:inf|infinity|∞)"
_CORRECT_IT = "Correct it, or declare it as missing, for a file with missing= in read_table (--missing)."
_LOOKALIKES = {
    SPREADSHEET_ERROR: f"is a spreadsheet error. {_CORRECT_IT}",
    INFINITY: f"is infinite. {_CORRECT_IT}",
    _DATE: "is a date or time. Turn it into a number, such as days from a start, or use factor().",
    rf"{_AMOUNT}%\)?": "has a percent sign, so it could mean a share or percentage points. Remove the sign.",
    rf"[-+−(]?{_CURRENCY}{_AMOUNT}\)?|{_AMOUNT}{_CURRENCY}\)?": "has a currency sign. Remove the sign.",
    r"\(\d[\d.,]*\)|\d[\d.,]*-": "may be an accountant's negative. Put a minus sign first, or use factor().",
}


def plain_spellings(text: str) -> dict[str, str]:
    """For each decimal mark with which the text is a number, the number as `parse_number` takes it.

    >>> plain_spellings("1.234,5"), plain_spellings("1,234")
    ({',': '1234.5'}, {'.': '1234', ',': '1.234'})
    """
    if _FRACTION.fullmatch(text):
        return dict.fromkeys(_SPELLINGS, text)
    return {
        mark: text.replace(match["gap"] or " ", "").replace(mark, ".")
        for mark, spelling in _SPELLINGS.items()
        if (match := spelling.fullmatch(text))
    }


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


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks of those texts that can be read in only one way."""
    return {mark for text in texts if len(spellings := plain_spellings(text)) == 1 for mark in spellings}


@dataclass(frozen=True)
class Notation:
    """The conventions of one file, or of strings in memory."""

    decimal: str | None = None
    missing: Sequence[str] = DEFAULT_MISSING
    delimiter: str | None = None  # None in memory
    sample: Sequence[str] = ()  # cells from all the columns

    def likely_marks(self, written: str) -> set[str]:
        """The decimal marks that the rest of the file suggests for 1.234 or 1,234, as `written` says."""
        shown = marks_shown(self.sample)
        if written == "," or self.delimiter == ";":
            return shown
        if shown != {","}:
            return {"."}
        return {".", ","} if self.delimiter == "," else shown

    def option(self, name: str, value: str) -> str:
        """An option of `read_table` as a message offers it."""
        return f"{name}={value!r} in read_table (--{name} {value!r})"
