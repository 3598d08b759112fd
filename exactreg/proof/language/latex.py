"""LaTeX and Unicode, as books print them, translated to the plain text that the tokenizer reads.

A translation is a list of rewrites, applied in order. What has no single reading is left alone, and the
tokenizer refuses it. Every character remembers its place in the source, so errors point at what was typed.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
)
_FUNCTIONS = ("log", "ln", "exp", "det", "arg", "min", "max")
# Commands without arguments. A space before each keeps it apart from the name that it follows.
_COMMANDS = {
    **{
        spell(name): unicodedata.lookup(f"GREEK {case} LETTER {name.replace('lambda', 'lamda')}")
        for name in _GREEK.split()
        for spell, case in ((str.lower, "SMALL"), (str.title, "CAPITAL"))
    },
    **{name: name for name in (*_FUNCTIONS, "argmin", "argmax")},
    **dict.fromkeys(("left", "right", "middle", " ", ",", ";", ":", "!"), ""),
    **dict.fromkeys(("limits", "nolimits", "displaystyle", "textstyle"), ""),
    **{size + side: "" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")},
    **dict.fromkeys(("cdot", "bullet"), "·"),
    **dict.fromkeys(("le", "leq", "leqslant", "preceq"), "≤"),
    **dict.fromkeys(("ge", "geq", "geqslant", "succeq"), "≥"),
    **dict.fromkeys(("ne", "neq"), "≠"),
    **dict.fromkeys(("prime", "intercal"), "⊤"),
    **dict.fromkeys(("mid", "vert", "lvert", "rvert"), "|"),
    **dict.fromkeys(("|", "Vert", "lVert", "rVert"), "‖"),
    "times": "*",
    "succ": ">",
    "prec": "<",
    "varepsilon": "ε",
    "ell": "l",
    "sum": "∑",
    "sqrt": "√",
    "partial": "∂",
    "sim": "~",
    "perp": "⊥",
    "forall": "∀",
    **dict.fromkeys(("dots", "ldots", "cdots"), "…"),
    "{": "(",
    "}": ")",
}
_ACCENTS = {"hat": "hat", "widehat": "hat", "bar": "bar", "widebar": "bar", "overline": "bar"}
_ACCENTS |= {"tilde": "tilde", "widetilde": "tilde"}
_FONT = r"\\(?:math(?:bf|rm|sf|bb|cal|it)|boldsymbol|bm|text(?:rm|bf|it)?|operatorname\*?)"
_WORD = re.compile(r"\\(?:text|operatorname)\{\s*[^\W\d_]{2,}(?=\})")
_OPERATOR = re.compile(r"\\(?:operatorname\{\s*[^\W\d_]|mathbb\{\s*[CNPRV])(?=\}\s*(?:\\left)?[(\[])")
_LETTER = r"[^\W\d_]"
_SUBSCRIPT = r"_\s*(?:\{[^{}]*\}|\w)"
_RAISED = r"\^(?:[0-9T]|\{[^{}]*\})|['′²]"
_INDICES = r"_(?:\{[ijkl]{1,3}\}|[ijl](?![a-z]))"
# Most texts have nothing to rewrite, and are spared the time that it takes to compile the patterns.
_MAY_NEED = re.compile(r"[\\$.]|[^\x00-\x7f]|[\s'})\]]_|\^-?\w_|,\s*\w\s*\}")


class Translation(NamedTuple):
    text: str
    origins: list[tuple[int, int]]  # The part of the source that each character comes from.
    words: set[
        int
    ]  # Where in the source a \text or an \operatorname ends. It holds one word, never a product.
    operators: set[int]  # Where a letter ends that is set as a function, as in \mathbb{P}(A).

    def span(self, start: int, end: int) -> tuple[int, int]:
        """A part of the text, as a part of the source."""
        if not self.origins:
            return start, end
        origins = self.origins[start:end] or self.origins[-1:]
        return min(each[0] for each in origins), max(each[1] for each in origins)


# What replaces a match: pieces of new text, and the numbers of groups to keep.
_Pieces = tuple[str | int, ...]
_Rewrite = tuple[str, _Pieces | Callable[[re.Match[str]], _Pieces]]


def _command(found: re.Match[str]) -> _Pieces:
    if found[1] not in _COMMANDS:
        return (0,)
    return " ", _COMMANDS[found[1]], " " * (found[1] in _FUNCTIONS)


def _accented(found: re.Match[str]) -> _Pieces:
    return " ", 2, f"_{_ACCENTS[found[1]]}", *((3,) if found.lastindex == 3 else ())


def _lowered(found: re.Match[str]) -> _Pieces:
    return ("_{" + unicodedata.normalize("NFKC", found[0]) + "}",)


def _bracketed(found: re.Match[str]) -> _Pieces:
    return 1, f"[{','.join(filter(None, found.groups()[1:]))}]"


def _averaged(found: re.Match[str]) -> _Pieces:
    """A dot stands for an index that is averaged over, and only in that index's place."""
    marks = re.sub(r"[\s{}]", "", found[2])
    places = ("il", "j", "k")
    if not re.search("[·.•]", marks) or len(marks) > 3:
        return (0,)
    if any(mark.isalpha() and mark not in place for mark, place in zip(marks, places)):
        return (0,)
    letters = re.sub("[·.•]", "", marks)
    return 1, f"_{{{letters}}}" if letters else ""


_REWRITES: tuple[_Rewrite, ...] = (
    (r"^\s*(?:\$\$?|\\[(\[])|\.?(?:\$\$?|\\[)\]])\.?\s*$", (" ",)),
    (r"\\([A-Za-z]+|.)", _command),
    (r"⊥\s*⊥", ("⫫",)),
    ("𝒩", ("N",)),
    ("𝔼", ("E",)),
    (rf"{_FONT}\{{\s*((?:arg\s+)?{_LETTER}+|for(?: all)? )\s*\}}", (" ", 1)),
    (rf"{_FONT}\s+({_LETTER})", (" ", 1)),
    (rf"\\({'|'.join(_ACCENTS)})\s*\{{\s*({_LETTER})\s*({_SUBSCRIPT})?\s*\}}", _accented),
    (rf"\\({'|'.join(_ACCENTS)})\s+({_LETTER})", _accented),
    (rf"{_FONT}\{{\s*({_LETTER}_(?:hat|bar|tilde))\}}", (" ", 1)),
    (r"\\underset\s*(\{[^{}]*\})\s*\{\s*(arg\s*m(?:in|ax))\s*\}", (" ", 2, "_", 1)),
    (r"[ₐ-ₜ₀-₉₊₋₌]{0,40}[ᵢⱼ₊₋₌][ᵢⱼₐ-ₜ₀-₉₊₋₌]*", _lowered),
    (r"(?<=\})ⁿ", ("^n",)),
    (
        r"(?<=[~∼])(\s*(?:χ²|t|F))([ₐ-ₜ₀-₉]+)",
        lambda found: (1, "_{", unicodedata.normalize("NFKC", found[2]), "}"),
    ),
    (r"(?<=\w)\s+(?=_)", ()),
    (r"(bar|[\u0304\u0305ȳ])_(\{[ijkl·.•\s]+\}|[ijkl·.•]{1,3}(?![\w(]))", _averaged),
    (rf"(?<={_LETTER})_\{{\s*([ijl])\s*,\s*([ijkl])\s*\}}", ("_{", 1, 2, "}")),
    (rf"χ({_SUBSCRIPT})\s*(\^2|\^\{{2\}}|²)", ("χ", 2, 1)),
    (r"([Σ∑])\s*(\^(?:\{[^{}]*\}|\w))\s*(_\{[^{}]*\})", (1, 3, 2)),
    # A subscript may follow a power or a prime, as in x^2_i. But G^{-1}_{jj} has two readings.
    (rf"(?<=[a-zα-ω])(?<!χ)({_RAISED})({_INDICES})", (2, 1)),
    (rf"(?<=[A-Z])({_RAISED})(_(?:\{{[ijl]\}}|[ijl](?![a-z])))", (2, 1)),
    (
        rf"([)\]](?:{_RAISED}|\^-1)?)_(?:\{{\s*([ijl])[\s,]*([ijl]?)\s*\}}|([ijl])([ijl]?)(?![a-z]))",
        _bracketed,
    ),
    (r"\.\s*$", (" ",)),
)


@cache
def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text)


def translated(source: str) -> Translation:
    if not _MAY_NEED.search(source):
        return Translation(source, [], set(), set())
    text, origins = source, [(at, at + 1) for at in range(len(source))]
    for pattern, replacement in _REWRITES:
        parts, places, done = [], [], 0
        for found in _pattern(pattern).finditer(text):
            parts.append(text[done : found.start()])
            places += origins[done : found.start()]
            whole, done = (origins[found.start()][0], origins[found.end() - 1][1]), found.end()
            for piece in replacement(found) if callable(replacement) else replacement:
                parts.append(piece if isinstance(piece, str) else found[piece])
                places += (
                    [whole] * len(piece) if isinstance(piece, str) else origins[slice(*found.span(piece))]
                )
        text, origins = "".join(parts) + text[done:], places + origins[done:]
    ends = ({found.end() for found in each.finditer(source)} for each in (_WORD, _OPERATOR))
    return Translation(text, origins, *ends)


def plain(source: str) -> str:
    return translated(source).text
