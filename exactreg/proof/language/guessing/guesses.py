"""Readings that only lecture notes justify, such as N for n. `verify` makes none of them.

A text is read as it stands. Where that fails, the fault says which small edits might mend it, and each is
tried in turn. Every reading is a text that the ordinary reader accepts, so it can be shown and proved.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from exactreg.errors import ExactregError
from exactreg.proof.language.abbreviations import Head, head_of
from exactreg.proof.language.faults import Fault, fault_of
from exactreg.proof.language.guessing.alternatives import alternatives, likelier
from exactreg.proof.language.guessing.edits import Edit
from exactreg.proof.language.guessing.mending import mends
from exactreg.proof.language.guessing.renaming import reindexed
from exactreg.proof.language.guessing.tidying import tidied
from exactreg.proof.language.latex.translation import translated
from exactreg.proof.language.parser import Parser
from exactreg.proof.language.scope import Scope
from exactreg.proof.language.tokens import CALLED, SQUARED, tokenize
from exactreg.proof.syntax.limits import TYPED

MAX_READINGS = 8
_MAX_CHARACTERS = 40_000  # Read in all, over the attempts at one text.
_MAX_ATTEMPTS = 120
_NO_HEADS = ("SD", "sd", "Corr", "corr", "cor", "log", "ln", "exp", "sqrt", "mean", "sum")


class Reading(NamedTuple):
    text: str
    guesses: tuple[str, ...] = ()
    is_sure: bool = True  # No guess is one on which books differ.

    def edited(self, edit: Edit) -> Reading:
        guesses = dict.fromkeys(filter(None, (*self.guesses, edit.guess)))
        return Reading(edit.text, tuple(guesses), self.is_sure and edit.is_sure)


def readings(text: str, scope: Scope, *, is_term: bool = False) -> Iterator[Reading]:
    """The readings of a statement or an expression, likeliest first. With none, an error is raised."""
    scope = scope.without()
    first = Reading(tidied(text, scope) if len(text) <= TYPED.characters else text)
    # With each, whether it is an attempt to mend a misfit.
    pending, seen, errors = [(first, False)], {first.text}, list[tuple[int, ExactregError]]()
    found = spent = 0

    def edited(reading: Reading, edits: Iterable[Edit], is_attempt: bool) -> list[tuple[Reading, bool]]:
        fresh = [e for e in edits if e.text not in seen and not (e.once and e.guess in reading.guesses)]
        seen.update(edit.text for edit in fresh)
        return [(reading.edited(edit), is_attempt) for edit in reversed(fresh)]

    while pending and found < MAX_READINGS and spent < _MAX_CHARACTERS:
        reading, is_attempt = pending.pop()
        spent += max(len(reading.text), _MAX_CHARACTERS // _MAX_ATTEMPTS)
        try:
            parser = Parser(reading.text, scope, is_goal=not is_term)
            parser.term() if is_term else parser.statements()
        except ExactregError as error:
            fault = fault_of(error)
            is_misfit = fault.kind in ("shapes", "notation")
            others = edited(reading, mends(reading.text, fault, scope), is_attempt or is_misfit)
            errors.append((-1 if is_attempt and is_misfit else _weight(reading, fault, bool(others)), error))
            pending += others
        else:
            if usual := edited(reading, likelier(reading.text, parser.tokens, scope), is_attempt):
                pending += usual
                continue
            found += 1
            yield reading
            pending[:0] = edited(reading, alternatives(reading.text, parser, scope), False)
    if not found:
        raise max(errors, key=lambda each: each[0])[1]


def _weight(reading: Reading, fault: Fault, has_mends: bool) -> int:
    """How telling an error is. A misfit counts only if no doubtful guess may have caused it."""
    if fault.kind == "notation" and fault.name:
        return 100
    if fault.kind == "variable" or (fault.kind == "name" and not has_mends and reading.is_sure):
        return 99
    if reading.is_sure:
        return 2 + len(reading.guesses)
    return 98 if fault.kind == "name" and not has_mends else 0


def name_of(text: str, scope: Scope, guesses: Iterable[str] = ()) -> Head | None:
    """The left side of a definition, if it is a name, a name with indices, or the head of a function.

    `guesses` are those made on the right side. An index that they rename is renamed here too.
    """
    try:
        marked = tidied(text[: TYPED.characters], scope)
        for letter in re.findall("the index (.) as", " ".join(guesses)):
            marked = next(reindexed(marked, letter, scope), Edit(marked)).text
        found = re.fullmatch(r"(.+?)(?:(?<![_{])\s*\(([^()]*)\))?", translated(marked).text.strip())
        name = found and _name(found[1], "\\" in marked, scope)
        if not found or not name:
            return None
        if found[2] is None:
            return head_of(name, scope.letters)
        listed = re.split("[,;]", re.sub(r"σ\^(?:2|\{2\})", "σ2", found[2]))
        parameters = [_name(each.strip(), False, scope) or "" for each in listed]
        is_product = name in scope.leaves and scope.leaves[name].shape[1].multiples
        if is_product or name in (*CALLED, *_NO_HEADS):
            return None
        return head_of(f"{name}({', '.join(parameters)})", scope.letters)
    except ExactregError:
        return None


def _name(text: str, is_word: bool, scope: Scope) -> str | None:
    text = re.sub(r"_\{(\w+)\}", r"_\1", re.sub(r"\s+(?=[_^])|(?<=[{(])\s+|\s+(?=[})])", "", text))
    if square := re.fullmatch(r"(.+)\^(?:2|\{2\})", text):
        if not re.fullmatch(SQUARED, square[1]) or scope.find(square[1]) or re.search("_[ijl]$", square[1]):
            return None
        return f"{square[1]}2"
    return text if _is_one_name(text, is_word, scope) else None


def _is_one_name(text: str, is_word: bool, scope: Scope) -> bool:
    """Rather than a product, as Xb and AY are."""
    if not re.fullmatch(r"[^\W\d_][\w\u0300-\u036f]*(?:(?<=_)\{?\(?-?[a-z]\)?\}?)?", text):
        return False
    stem = text.partition("_")[0]
    if stem in ("I", "ones", "ι") and not scope.find(stem):
        return False
    if re.search(r"_[ijl][^\W\d]_(?![^\W\d_]{3})|_[0-9][^\W\dijl]", text):  # As in x_iy_i.
        return False
    if is_word or scope.find(text) or re.fullmatch(r".[0-9]*|SS\w*|MS\w*|[RET]SS|se|Var", stem):
        return True
    try:
        return len(tokenize(text, scope, TYPED)) == 2
    except ExactregError:
        is_run = all(scope.find(letter) or scope.find(letter.lower()) for letter in stem)
        return len(stem) > 2 and stem.isascii() and not is_run
