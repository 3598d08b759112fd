"""Claims pasted from lecture notes: the LaTeX that has one plain reading, and a closing full stop."""

import re
import unicodedata

_GREEK = "alpha beta gamma delta epsilon theta lambda mu rho sigma tau phi psi omega"
_COMMANDS = {
    **{
        spell(name): unicodedata.lookup(f"GREEK {case} LETTER {name.replace('lambda', 'lamda')}")
        for name in _GREEK.split()
        for spell, case in ((str.lower, "SMALL"), (str.title, "CAPITAL"))
    },
    **dict.fromkeys(("left", "right", " ", ",", ";", "!"), ""),
    **dict.fromkeys(("cdot", "times"), "*"),
    **dict.fromkeys(("le", "leq", "preceq"), "≤"),
    **dict.fromkeys(("ge", "geq", "succeq"), "≥"),
    **dict.fromkeys(("ne", "neq"), "≠"),
    "succ": ">",
    "prec": "<",
    "varepsilon": "ε",
}
_FONT = r"\\(?:mathbf|mathrm|mathsf|mathbb|boldsymbol|bm|text|operatorname)"
_WORD = re.compile(r"\\(?:text|operatorname)\{\s*[^\W\d_]{2,}\}")
_OPERATOR = re.compile(r"\\(?:operatorname\{\s*[^\W\d_]|mathbb\{\s*[CNPRV])\}(?=\s*(?:\\left)?[(\[])")
_LETTER = r"[^\W\d_]"


def word_ends(source: str) -> set[int]:
    r"""Where a \text or an \operatorname ends. What it holds is one word, never a product."""
    return {found.end() for found in _WORD.finditer(source)}


def operator_ends(source: str) -> set[int]:
    r"""Where a letter ends that is set as a function, as in \mathbb{P}(A)."""
    return {found.end() for found in _OPERATOR.finditer(source)}


def plain(source: str) -> str:
    """Every rewrite is padded to its old length, so that errors still point at the right place."""

    def rewrite(pattern: str, template: str) -> str:
        return re.sub(pattern, lambda found: found.expand(template).rjust(len(found[0])), source)

    if "\\" in source:
        source = re.sub(
            r"\\([A-Za-z]+|.)", lambda found: _COMMANDS.get(found[1], found[0]).rjust(len(found[0])), source
        )
        source = rewrite(r"\\(?:prime|intercal)(?![A-Za-z])", "⊤")
        source = rewrite(rf"{_FONT}\{{\s*({_LETTER}+)\}}", r"\1")
        source = rewrite(rf"\\(?:wide)?(hat|bar)\{{\s*({_LETTER})\}}", r"\2_\1")
        source = rewrite(rf"\\(hat|bar)\s+({_LETTER})", r"\2_\1")
    if "$" not in source and "." not in source:
        return source
    return re.sub(r"^\s*\$\$?|\.?\$?\$?\.?$", lambda found: " " * len(found[0]), source)
