"""Writes a topic's file out for any number of terms, such as the powers of a polynomial.

Whatever stands between « and » is repeated, with 1, 2 and so on in the place of each @. After a bar comes
what joins the copies, which is otherwise nothing. `@@` is the number of terms.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from exactreg.errors import ExactregError, whole_number

if TYPE_CHECKING:
    from exactreg.models.core.linear import LinearPredictor

MOST_TERMS = 10
_INNERMOST = re.compile(r"«([^«»|]*)(?:\|([^«»]*))?»")
_POWERS = re.compile(r"\^\((\d+)\+(\d+)\)")


def repeats(source: str) -> bool:
    return "«" in source


def written_out(source: str, count: int) -> str:
    """In a repetition within another, `?` is the outer number."""

    def copies(found: re.Match[str]) -> str:
        numbered = (found[1].replace("@", str(number)) for number in range(1, count + 1))
        return (found[2] or "").join(numbered).replace("?", "@")

    source = source.replace("@@", str(count))
    for _ in range(2):
        source = _INNERMOST.sub(copies, source)
    source = _POWERS.sub(lambda found: f"^{int(found[1]) + int(found[2])}", source)
    return re.sub(r"\^1\b", "", source)


def term_count(fit: LinearPredictor | None, asked: object, option: str) -> int:
    """How many terms stand beside the intercept: as asked, or else as in the fit, or else two."""
    if asked is not None:
        return whole_number(option, asked, 1, MOST_TERMS)
    count = 2 if fit is None else len(fit.problem.names) - (fit.problem.intercept is not None)
    if not 1 <= count <= MOST_TERMS:
        raise ExactregError(
            f"This derivation needs 1 to {MOST_TERMS} terms beside the intercept, but the fit has {count}."
        )
    return count
