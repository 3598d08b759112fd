"""Edits that give an undeclared name, or an unusual index, its customary meaning."""

from __future__ import annotations

import re
from collections.abc import Iterator

from exactreg.proof.language.abbreviations import split_indices
from exactreg.proof.language.faults import Fault
from exactreg.proof.language.guessing import customs
from exactreg.proof.language.guessing.edits import Edit
from exactreg.proof.language.scope import Scope
from exactreg.proof.language.tokens import LETTER_NAME, SQUARED

_WORD = r"(?:\\operatorname\{{)?{}\}}?"
# What se(b), Var_hat(b), s_b and σ_b may mean.
_SPREADS = {
    **dict.fromkeys(("s", "S", "σ_hat"), ("sqrt(s2/sigma^2*Var({}))",)),
    "se": ("sqrt(s2/sigma^2*Var({}))", "SD({})"),
    "Var_hat": ("s2/sigma^2*Var({})",),
    "σ": ("SD({})",),
}
_SUBSCRIPT = r"(?<![∑∏I01])(?<!ones)(?<!χ)(?<!~ [tF])_(?:\{{\s*{0}\s*\}}|{0})"


def renamed(text: str, fault: Fault, scope: Scope) -> Iterator[Edit]:
    name, indices = fault.name, fault.indices
    word = f"{name}_{indices}" if indices else name
    if index := re.fullmatch(r".+_([ntk])", word):
        yield from reindexed(text, index[1], scope)
    if fault.source == text and (parts := _factors(text[fault.start : fault.end], word, scope)):
        yield Edit(f"{text[: fault.start]} {' '.join(parts)}{text[fault.end :]}")
        return
    stem, _, last = word.rpartition("_")
    spelled = rf"{_WORD.format(re.escape(stem))}_(?:{last}|\{{\s*{last}\s*\}})" if stem else re.escape(word)
    marked = spelled if stem else rf"\\operatorname\{{{spelled}\}}|{spelled}"
    alone = rf"(?<![^\W\d])(?:(?<!_\{{)|(?<=[I2tF}}]_\{{))(?<!~ )(?<!~)(?:{marked})(?:(?<=\}})|(?!\w))"
    square = rf"{alone}\^(?:2|\{{\s*2\s*\}})"
    is_square = re.fullmatch(SQUARED, word) and not indices and re.search(square, text)
    if is_square and (meanings := customs.meanings(f"{word}2", "", scope)):
        for meaning in meanings:
            yield from _replaced(text, square, f"{word}^2", meaning)
        return
    for meaning in customs.meanings(name, indices.strip("()"), scope):
        if indices.startswith("("):
            pattern = rf"(?<![^\W\d]){re.escape(name)}(?=_\{{?[(-])"
            yield from _replaced(text, pattern, name, meaning._replace(text=meaning.text[:-2]))
        else:
            yield from _replaced(text, alone, word, meaning)
    if stem in ("I", "ones") and not indices:
        yield Edit(re.sub(alone, f" {stem}({last})", text))
    subject = re.sub("(?<=[^i])([ij])$", r"_\1", last)
    is_estimate = "hat" in last or re.fullmatch("b[0-9ij]?|[yY]bar", last)
    for form in _SPREADS.get(stem, ()) if is_estimate or stem in ("se", "Var_hat") else ():
        if scope.find("s2") or "s2" not in form:
            yield from _replaced(text, alone, word, customs.Meaning(form.format(subject)))
    if re.fullmatch("[A-Z]1", word) and scope.find(word[0]):
        yield Edit(re.sub(alone, f"{word[0]} ones", text), "1 as ones")
    if word == "Σ" and scope.model == "simple":
        yield Edit(text.replace("Σ", "∑"))
    if word == "δ":
        yield Edit(re.sub(r"\\frac\{\s*δ([^{}]*)\}\{\s*δ", r"\\frac{∂\1}{∂", text), "δ as ∂")
    if word in ("V", "D", "C") and scope.randoms:
        called = "Cov" if word == "C" else "Var"
        if (edited := re.sub(rf"{alone}(?=\s*[(\[])", called, text)) != text:
            yield Edit(edited, f"{word} as {called}")


def _factors(marked: str, word: str, scope: Scope) -> list[str]:
    """The names of a run such as XY, if the unknown word is one of them, or one has a meaning."""
    parts = re.findall(LETTER_NAME, marked)
    if len(parts) < 2 or "".join(parts) != marked:
        return []
    names = [re.sub("[{}]", "", part) for part in parts]
    stems = [split_indices(name, scope.letters) for name in names]
    is_known = [each[0] == "E" or scope.find(each[0]) or customs.meanings(*each, scope) for each in stems]
    is_run = len(parts) == 2 and any(is_known) and not customs.meanings(*split_indices(word, "ijl"), scope)
    return parts if word in names or (is_run and marked[:2] not in ("SE", "SS", "se", "MS")) else []


def _replaced(text: str, pattern: str, word: str, meaning: customs.Meaning) -> Iterator[Edit]:
    """Brackets round a compound meaning are braces, which never look like an argument."""

    def replacement(found: re.Match[str]) -> str:
        if re.fullmatch(r"\w+", meaning.text):
            return meaning.text + " " * text[found.end() : found.end() + 1].isalnum()
        is_factor = re.search(
            r"[\w)\]}'](?<![a-z]{2})(?<!\bE)\s*$", text[max(0, found.start() - 9) : found.start()]
        )
        return f"{'*' if is_factor and not _follows_limits(text, found.start()) else ''}({meaning.text})"

    if (edited := re.sub(pattern, replacement, text)) != text:
        edited = re.sub(r"(\(\w+\[\w,:\])'\)(?:'|\^T|\^\{T\})", r"\1)", edited)  # Two transposes cancel.
        yield Edit(edited, f"{word} as {meaning.text}", meaning.is_sure)


def _follows_limits(text: str, at: int) -> bool:
    script = r"(?:[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|\w))"
    return bool(re.search(rf"(?:[∑∏Σ]{script}+|\{{\s*∂[^{{}}]*\}})\s*$", text[max(0, at - 60) : at]))


def reindexed(text: str, letter: str, scope: Scope) -> Iterator[Edit]:
    """Where n, t or k numbers the rows."""
    free = [each for each in scope.letters if not re.search(rf"_\{{?[a-z]?{each}", text)]
    if not free or scope.ranges:
        return
    edited = re.sub(rf"([∑∏Σ]_\{{?\s*){letter}(?=[\s=≠}}^])", rf"\g<1>{free[0]}", text)
    edited = re.sub(_SUBSCRIPT.format(letter), f"_{{{free[0]}}}", edited)
    edited = re.sub(rf"_\{{(?:([ijl]){letter}|{letter}([ijl]))\}}", rf"_{{\1{free[0]}\2}}", edited)
    if edited != text:
        yield Edit(edited, f"the index {letter} as {free[0]}", letter in "nt" or "∑" in text)
