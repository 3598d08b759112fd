"""What lecture notes often mean by a name that they never declare."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from exactreg.proof.language.scope import Scope, plain
from exactreg.proof.syntax.terms import ONE, dimension


class Meaning(NamedTuple):
    text: str
    is_sure: bool = False  # Books do not differ on it.


# A pattern of plain names, and what they may mean, likeliest first. A meaning serves only where it reads.
_SURE = (
    ("N", "n"),
    ("SSR(?:es)|SSE|RSS|SSerr", "rss"),
    ("(?:Rbar|Radj|Ra|RAdj|Radjusted)2|R2(?:a|Adj)", "R2adj"),
    ("([xy])bar[nN]", r"\1bar"),
    ("(?:Eps|Epsilon)", "eps"),
)
_UNSURE = (
    ("T", "n"),
    ("MSE", "s2"),
    ("[pK]", "k; k - 1"),
    ("SSR|SSr", "ess; rss"),
    ("SSM|SSm", "ess"),
    ("MSR|MSReg|MSreg", "ess/(k - 1); ess"),
    ("sigmahat(?:ML|MLE|ml|mle)2|sigma(?:ML|MLE)2", "rss/n"),
    ("sigmahat(?:eps|e|u|OLS)?2|sigmatilde2", "s2; rss/n"),
    ("sigmahat(?:eps|e|u)?", "sqrt(s2); sqrt(rss/n)"),
    ("[sS](?:e|eps|u)?2", "s2"),
    ("[sS](?:e|eps|u)?", "sqrt(s2)"),
    ("sigma(?:eps|e|u)", "sigma"),
    ("(?:[sS]|SD|sd|sigmahat)([xy])", r"sqrt(S\1\1/(n - 1)); sqrt(S\1\1/n)"),
    ("(?:SS|SST)([xy])", r"S\1\1"),
    ("S(?:S)?yx", "Sxy"),
    ("S(xx|xy|yy)", r"S\1"),
    ("[sc](xx|xy|yy)", r"S\1/(n - 1); S\1; S\1/n"),
    ("r(?:xy|yx)|rhohat", "r"),
    ("r2", "R2"),
    ("u|U", "eps"),
    ("uhat|Uhat|r", "e"),
    ("e", "eps"),
    ("P|[PH]x", "H"),
    ("Mx", "M"),
    ("M(?:0|iota)", "C"),
    ("alpha", "beta0"),
    ("beta", "beta1; vstack(beta0, beta1)"),
    ("alphahat|a", "b0"),
    ("betahat|b", "b1; vstack(b0, b1)"),
    ("b([0-9]?)(?:hat)?|betahat([0-9]?)", r"betahat\1\2; b\1\2"),
    ("theta(hat)?", r"beta\1"),
    ("B([01])", r"b\1"),
    ("(b|beta|betahat)o", r"\g<1>0"),
    ("muhat", "yhat"),
    ("O", "0"),
    ("[ijl]|[ijl]n", "ones"),
    ("Jn?", "ones(n,n)"),
)
# What is declared, but which many books use otherwise.
_OTHERWISE = {"J": "ones(n,n)", "e": "eps", "ESS": "rss", "SSE": "ess", "RSS": "ess"}


def meanings(name: str, indices: str, scope: Scope) -> list[Meaning]:
    """The texts that may stand for a name. The caller finds out which of them read."""
    found: dict[str, bool] = {}
    for text, is_sure in (*_of_matrix(name, indices, scope), *_of_name(name, indices, scope)):
        found.setdefault(text, is_sure)
    return [Meaning(*each) for each in found.items()]


def otherwise(name: str, scope: Scope) -> str | None:
    """A second meaning of one of a model's own names."""
    return _OTHERWISE.get(name) if scope.model else None


def _of_matrix(name: str, indices: str, scope: Scope) -> Iterator[Meaning]:
    """x_i is a row of X, as a column or as a row, and x_j may be a column of X."""
    if len(indices) != 1 or not plain(name)[0].isalpha():
        return
    capital = name[0].upper() + name[1:]
    for matrix in scope.find(capital):
        if matrix in scope.leaves and ONE not in scope.leaves[matrix].shape:
            is_sure = scope.model != "simple"
            rows = [f"{matrix}[{indices},:]'", f"{matrix}[{indices},:]"]
            column = [f"{matrix}[:,{indices}]"]
            ordered = column + rows if indices == "j" else rows
            if is_sure or not scope.find(name.lower()):
                yield from (Meaning(text, is_sure) for text in ordered)


def _of_name(name: str, indices: str, scope: Scope) -> Iterator[Meaning]:
    subscript = f"_{indices}" if indices else ""
    word = plain(name)
    if word == "delta" and len(indices) == 2 and "n" in scope.dims:
        yield Meaning(f"(I(n))[{','.join(indices)}]")
    # In a subscript, as in S_XY, case says nothing.
    folded = word[0] + re.sub("[XY]", lambda found: found[0].lower(), word[1:])
    if re.fullmatch("[xXyY](?:hat|bar|tilde)?[0-9]?", word) and _has(
        other := word[0].swapcase() + word[1:], scope
    ):
        yield Meaning(other + subscript, word[0] in "yY" or scope.model == "simple")
    for table, is_sure in ((_SURE, True), (_UNSURE, False)):
        for pattern, texts in table:
            if found := re.fullmatch(pattern, folded):
                for text in found.expand(texts).split("; "):
                    if _is_known(text, scope) and text != word and not (indices and not text.isalnum()):
                        yield Meaning(text + subscript, is_sure)
    if not indices:
        yield from _of_entry(word, scope)
    if not indices and word.endswith("bar") and (stem := word[:-3]) and not _has(word.lower(), scope):
        for column, is_sure in (Meaning(stem, True), *_of_name(stem, "", scope)):
            if _is_data(column, scope):
                yield Meaning(f"mean({scope.find(column)[0]}_i)", is_sure)
                break


def _of_entry(word: str, scope: Scope) -> Iterator[Meaning]:
    """y_1 is an entry. Coefficients may count from 0, so they are left alone."""
    if found := re.fullmatch("([xXyYeu](?:hat)?|eps(?:hat)?)([1-9])", word):
        for stem in [each for each in (found[1], found[1].lower()) if _is_data(each, scope)][:1]:
            yield Meaning(f"{scope.find(stem)[0]}[{found[2]}]")


def _is_data(word: str, scope: Scope) -> bool:
    """Whether it names a column with an entry for each row."""
    leaf = scope.leaves.get(min(scope.find(word), default=""))
    return leaf is not None and leaf.shape == (dimension("n"), ONE)


def _has(name: str, scope: Scope) -> bool:
    return bool(scope.find(name) or scope.definitions.get(plain(name)))


def _is_known(text: str, scope: Scope) -> bool:
    names = set(re.findall(r"[A-Za-z]\w*", text)) - {"sqrt", "vstack", "ones", "I"}
    return all(_has(name, scope) for name in names)
