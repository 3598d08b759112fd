"""Telling fractions from the seasons, months and paired readings that are also written with a slash."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

_PAIR = re.compile(r"([0-9]{1,18}) ?/ ?([0-9]{1,18})")
_YEARS = range(1800, 2100)


class Slashed(NamedTuple):
    """`resembles` names what else the text could be. It is `reduced` if a fraction is written just so."""

    resembles: str | None
    reduced: bool
    denominator: str


def slashed(text: str) -> Slashed:
    """Of a text that can be read as a fraction."""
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
