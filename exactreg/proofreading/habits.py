"""Habits of notation that show only in the notes as a whole."""

import re
from collections.abc import Sequence

from exactreg.proofreading.cues import Shaped
from exactreg.proofreading.items import Declaration
from exactreg.proofreading.meanings import Meanings

_K_SLOPES = re.compile(r"n\s*-\s*k\s*-\s*1|(?<![A-Za-z])k\s*\+\s*1")
_P_AS_SIZE = re.compile(
    r"[nN]\s*-\s*p(?![A-Za-z_])(\s*-\s*1)?|(?<![A-Za-z])p\s*\+\s*(1)|(?:\\times\s*|I_\{?)p\b(?!\s*\+)"
)
_NEW_POINTS = ("x_0", "x_h", "x_new", "x_star")  # Where a line is used to predict.
_E_HAT = re.compile(r"\\(?:wide)?hat[\s{]*(?:\\[a-z]+[\s{]+)?e(?![a-z])")


def follow_habits(meanings: Meanings, texts: Sequence[str]) -> None:
    model = meanings.model.scope.model
    if model == "standard":
        if sum(bool(_K_SLOPES.search(text)) for text in texts) > 1:
            meanings.doubts["k"] = "The notes may count k + 1 columns, where the model has k."
        _read_p(meanings, texts)
    if model == "simple":
        for name in _NEW_POINTS:
            meanings.describe(Shaped(name, (), ()), 0)
    if {"e", "eps"} <= meanings.model.let.keys() - meanings.own and any(map(_E_HAT.search, texts)):
        meanings.declare([Declaration("", 0, "let e_i = eps_i" if model == "simple" else "let e = eps")])
        meanings.error_terms.add("e")
        meanings.notes["e"] = "e is read as the error, because the notes put a hat on it for the residual."


def _read_p(meanings: Meanings, texts: Sequence[str]) -> None:
    """By a vote, in which the first use breaks a tie. If each step chose, n - p - 1 could never be a slip."""
    votes = [bool(found[1] or found[2]) for text in texts for found in _P_AS_SIZE.finditer(text)]
    if votes and not meanings.model.scope.find("p"):
        size = "k - 1" if 2 * sum(votes) + votes[0] > len(votes) else "k"
        meanings.declare([Declaration("", 0, f"let p = {size}")])
        meanings.notes["p"] = f"p is read as {size}, where X has k columns."
        meanings.loosen("p", "Books differ on whether p counts the intercept.")
