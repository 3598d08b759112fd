"""How numbers are spelled: decimal marks and thousands separators."""

import re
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
_FRACTION = re.compile(r"[-+−]?(?!0[0-9]/)[0-9]+ ?/ ?(?!0[0-9])[0-9]+")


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


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks of those texts that can be read in only one way."""
    return {mark for text in texts if len(spellings := plain_spellings(text)) == 1 for mark in spellings}


@dataclass(frozen=True)
class NumberNotation:
    """The conventions of one file, or of strings in memory."""

    decimal: str | None = None
    missing: Sequence[str] = DEFAULT_MISSING
    delimiter: str | None = None  # None in memory
    sample: Sequence[str] = ()  # cells from all the columns
    fractions: bool = False  # whether a slash is already known to divide

    def likely_marks(self, written: str, beside_whole: bool = False) -> set[str]:
        """The decimal marks that the rest of the file suggests for 1.234 or 1,234, as `written` says."""
        shown = marks_shown(self.sample)
        # Beside 950, 1.200 may well be 1200, unless commas separate the fields.
        if written == "," or self.delimiter == ";" or (beside_whole and self.delimiter not in (",", None)):
            return shown
        if shown != {","}:
            return {"."}
        return {".", ","} if self.delimiter == "," else shown

    def option(self, name: str, value: str) -> str:
        """An option of `read_table` as a message offers it."""
        return f"{name}={value!r} in read_table (--{name} {value!r})"
