"""What LaTeX sets on or around a row of a chain, as that row's reason. There it is checked or marked."""

import re

from exactreg.derivation import wording

_INSIDE = r"[^{}]*+"
for _ in range(5):
    _INSIDE = rf"(?:[^{{}}]|\{{{_INSIDE}\}})*+"
_GROUP = rf"\s*\{{({_INSIDE})\}}"
_INTERTEXT = rf"\\(?:short)?intertext{_GROUP}"
_BRACE = rf"\\(?:underbrace{_GROUP}\s*_|overbrace{_GROUP}\s*\^)(?:{_GROUP}|(\w|\\[A-Za-z]+))"
# A letter over a sign, as in equality in distribution, changes its meaning. A reference or words do not.
_OVER_SIGN = (
    r"\\(?:overset|stackrel)\{(?:\\text\{([^{}]*)\}|(\(\w{1,3}\)|\\eqref\{[^{}]*\}))\}"
    r"\{\s*([=<>]|\\[lg]eq?)\s*\}"
)


def unboxed(text: str) -> str:
    """A box round a whole formula or a whole side is only for the eye."""
    if "boxed" not in text:
        return text
    return re.sub(
        rf"(^|[=<>&]|\\[lg]eq?\b)\s*\\A?boxed{_GROUP}(?=[\s.,;]*(?:$|&|\\q?quad|\\label))", r"\1 \2", text
    )


def without_notes(row: str) -> tuple[str, list[str]]:
    """The row's mathematics, and what was said of it."""
    notes: list[str] = []
    if not re.search(r"intertext|brace|overset|stackrel", row):  # The patterns are slow to compile.
        return unboxed(row).strip(), notes

    def between(found: re.Match[str]) -> str:
        notes.append(found[1].strip(" ,:"))
        return ""

    def over_sign(found: re.Match[str]) -> str:
        notes.append(found[1] or found[2])
        return f" {found[3]} "

    def brace(found: re.Match[str]) -> str:
        part, label = found[1] or found[2] or "", (found[3] or found[4] or "").strip()
        if words := re.fullmatch(r"\\text\{([^{}]*)\}", label):
            notes.append(f"${part}$: {words[1]}")
        elif wording.is_a_shape(label):
            notes.append(f"${part}$ is ${label}$")
        else:
            notes.append(f"${part} {'' if wording.starts_with_sign(label) else '= '}{label}$")
        return f" {{{part}}} "

    row = re.sub(_OVER_SIGN, over_sign, re.sub(_INTERTEXT, between, row))
    return unboxed(re.sub(_BRACE, brace, row)).strip(), notes
