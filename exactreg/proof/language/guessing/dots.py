"""Sums, rows and columns with dots in them, such as e_1^2 + … + e_n^2, as sums over an index."""

import re
from collections.abc import Iterator, Sequence

_MAX_DEPTH = 20


def without_dots(text: str, letters: str) -> str:
    """What follows no pattern keeps its dots, and is refused."""
    text = re.sub(r"\.\s?\.\s?\.+|·\s*·\s*·|[⋯⋮⋱]", "…", text)
    if "…" not in text:
        return text
    text = text.replace("\\operatorname{diag}", "diag")
    text = re.sub(r"\|\s*(\w)_\{?1\}?\s*,(?:\s*\1_\{?2\}?\s*,)?\s*…\s*,\s*\1_\{?[nN]\}?", r"| \1", text)
    free = "".join(each for each in letters if not re.search(rf"_\{{?\w?{each}(?![a-z]{{2}})", text))
    return _rewritten(text, free, 0)


def _rewritten(text: str, letters: str, depth: int) -> str:
    if "…" not in text or depth > _MAX_DEPTH or not letters:
        return text
    parts = _split(text, "+-=,~<>≤≥")
    for at in range(2, len(parts) - 2, 2):
        is_gap = parts[at].strip() == "…" and parts[at - 1] == parts[at + 1] == "+"
        for first in range(at - 2, max(at - 8, -1), -2) if is_gap else ():
            is_added = set(parts[first + 1 : at : 2]) == {"+"} and parts[max(first - 1, 0)] != "-"
            if is_added and (found := _pattern(parts[first:at:2], parts[at + 2], letters[0])):
                term, size = found
                total = f"{{∑_{{{letters[0]}=1}}^{{{size}}} {{{_rewritten(term, letters[1:], depth + 1)}}}}}"
                return _rewritten("".join([*parts[:first], total, *parts[at + 3 :]]), letters, depth + 1)
    pieces, done = [], 0
    for start, end in _brackets(text):
        before, inside = text[done:start], text[start + 1 : end]
        if stacked := _stacked(before, inside, letters, depth):
            pieces += [re.sub(r"(?:[hv]stack|diag\s*)$", "", before), stacked]
        else:
            pieces += [before, text[start], _rewritten(inside, letters, depth + 1), text[end]]
        done = end + 1
    return "".join(pieces) + text[done:]


def _stacked(before: str, inside: str, letters: str, depth: int) -> str | None:
    """Each item times a column or a row of the identity."""
    *firsts, last = _split(inside, ",")[::2]
    is_diagonal = before.rstrip().endswith("diag")
    is_argument = re.search(r"\w\s*$", before) and not before.endswith("stack") and not is_diagonal
    if len(firsts) < 2 or is_argument or "…" not in firsts[-1] or re.sub(r"hstack|[\s…,()]", "", firsts[-1]):
        return None
    index = letters[0]
    if not (found := _pattern(firsts[:-1], last, index, "n")):
        return None
    item, size = _rewritten(found[0], letters[1:], depth + 1), found[1]
    unit = f"(I({size}))[:,{index}]"
    term = f"{unit}*({item})" if before.endswith("vstack") else f"({item})*{unit}'"
    term = f"{unit}*{term}" if is_diagonal else term
    return f"{{∑_{{{index}=1}}^{{{size}}} {{{term}}}}}"


def _pattern(firsts: Sequence[str], last: str, index: str, size: str = "") -> tuple[str, str] | None:
    """The general item and the count, if the items differ only by 1, 2, ... n in their subscripts."""
    *firsts, last = (
        " ".join(re.sub(r"_([0-9]|[a-zA-Z](?![a-z]{2}))", r"_{\1}", each).replace("}", "} ").split())
        for each in (*firsts, last)
    )
    *firsts, last = (re.sub(r" (?!\w)|(?<!\w) ", "", each) for each in (*firsts, last))
    if len(firsts[0]) != len(last):
        return None
    places = {at for at, (one, other) in enumerate(zip(firsts[0], last)) if one != other}
    sizes = {last[at] for at in places} or {size}
    if (
        len(sizes) > 1
        or not min(sizes).isalpha()
        or not all(re.search(r"_\{\w*$", last[:at]) for at in places)
    ):
        return None

    def item(subscript: object) -> str:
        return "".join(str(subscript) if at in places else each for at, each in enumerate(last))

    return (item(index), min(sizes)) if all(each == item(at) for at, each in enumerate(firsts, 1)) else None


def _brackets(text: str) -> Iterator[tuple[int, int]]:
    """Where each outermost pair opens and closes."""
    depth = start = 0
    for at, character in enumerate(text):
        if character in "([{":
            start, depth = start if depth else at, depth + 1
        elif character in ")]}" and depth:
            depth -= 1
            if not depth:
                yield start, at


def _split(text: str, signs: str) -> list[str]:
    """The items outside brackets, with the signs between them."""
    parts, depth, done = [], 0, 0
    for at, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character in signs and not depth:
            parts += [text[done:at], character]
            done = at + 1
    return [*parts, text[done:]]
