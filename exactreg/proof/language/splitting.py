"""Cutting a line into its items."""

import re

_QUANTIFIER = re.compile(r"(?:for (?:all|every|each) |∀|\\forall)?\s*[ijkl]")


def comma_parts(text: str) -> list[str]:
    """Split at the commas that are outside brackets. LaTeX's thin space is no comma."""
    cuts, depth = [-1], 0
    for i, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth and text[i - 1 : i] != "\\":
            cuts.append(i)
    return [text[start + 1 : end].strip() for start, end in zip(cuts, [*cuts[1:], len(text)])]


def statement_parts(text: str) -> list[str]:
    """The comma of "for all i, j" starts no statement."""
    parts: list[str] = []
    for part in comma_parts(text):
        if parts and _QUANTIFIER.fullmatch(part):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    return parts
