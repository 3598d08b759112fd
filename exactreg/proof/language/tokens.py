"""Cutting a text into tokens. The many ways to type a sign or a name end here."""

import re
import unicodedata
from typing import NamedTuple

from exactreg.errors import ExactregError, error_at, suggestion
from exactreg.proof.language.latex import plain
from exactreg.proof.language.limits import MAX_NAME, Limits
from exactreg.proof.language.scope import NAME, Scope
from exactreg.proof.language.terms import MOMENTS, PROPERTIES

CONSTANTS = ("I", "zeros", "ones")
FUNCTIONS = (*CONSTANTS, "inv", "pinv", "tr", "rank", "det", "hstack", "vstack", *MOMENTS, *PROPERTIES)
_ALIASES = {"trace": "tr", "Tr": "tr", "rk": "rank", "var": "Var", "cov": "Cov", "eye": "I", "t": "transpose"}
_CALLS = {**{name: name for name in FUNCTIONS}, **_ALIASES, "transpose": "transpose"}
_SQUARES = ("R", "s", "sigma", "σ")  # R² is the name R2 where there is no R.
_SIGNS = {
    **{sign: sign for sign in [*"+-*/()[]{},'=<>", ">=", "<=", "!="]},
    **dict.fromkeys("′’‘ᵀ⊤´", "'"),
    **dict.fromkeys("@·⋅×∗", "*"),
    **dict.fromkeys("−–", "-"),
    **dict.fromkeys("≥⩾⪰≽", ">="),
    **dict.fromkeys("≤⩽⪯≼", "<="),
    "==": "=",
    "≠": "!=",
    "≻": ">",
    "≺": "<",
    ".T": "'",
}
RELATION_MARKS = "".join(sign for sign, meant in _SIGNS.items() if len(sign) == 1 and meant[-1] in "=<>")
_EXPONENT = r"[-−–]?\s*(?:[0-9]+|T|⊤|\\top)|[+†]"
_FRACTION = r"\\[dt]?frac(?![A-Za-z])"
_TOKEN = re.compile(
    rf"""(?P<subscripted>I_(?=[({{]))
    |(?P<word>{NAME})
    |(?P<scientific>[0-9.]+[eE][-+]?[0-9])
    |(?P<mixed>[0-9]+\s*{_FRACTION}(?:\s*\{{\s*[0-9]+\s*\}}){{2}})
    |(?P<gap>\\q?quad(?![A-Za-z]))
    |(?P<fraction>{_FRACTION})
    |(?P<command>\\(?:[A-Za-z]+|.|$))
    |(?P<number>[0-9]*\.[0-9]+|[0-9]+)
    |(?P<root>(?:\^|\*\*)\s*[-−]?(?:1/2(?![0-9])|[0-9]*\.[0-9]))
    |(?P<power>(?:\^|\*\*)\s*(?:{_EXPONENT}|\(\s*(?:{_EXPONENT})\s*\)|\{{\s*(?:{_EXPONENT})\s*\}})
        |⁻?[⁰¹²³⁴-⁹]+|⁻ᵀ|[⁺†])
    |(?P<caret>\^|\*\*)
    |(?P<sign>[=<>!]=|\.T|\S)""",
    re.VERBOSE,
)
_BAD_POWER = "An exponent must be an integer, T or +, as in A^2, A^-1, A^T and A^+. There are no roots."
_REFUSALS = {
    "scientific": "Write a number in full, as 0.001, or a product with its sign, as 2*e.",
    "mixed": "This could be a sum or a product. Put + or * before the fraction.",
    "gap": "A wide space may start another statement or a label. Remove it, and write one claim a line.",
    "command": "This LaTeX cannot be read. Write it as plain text, as in betatilde, ones or inv(A).",
    "root": _BAD_POWER,
    "caret": _BAD_POWER,
}
_ADVICE = dict.fromkeys(
    ("ssr", "SSR"), "Books differ on what it means: write rss (residual) or ess (explained), or define it."
)


class Token(NamedTuple):
    kind: str  # name, number, call, bare (a constant without its size), fraction, power, end, or the sign.
    text: str
    start: int
    end: int


def tokenize(source: object, scope: Scope, limits: Limits) -> list[Token]:
    if not isinstance(source, str):
        raise ExactregError(f"Expected an expression as text, not {type(source).__name__}.")
    if len(source) > limits.characters:
        raise ExactregError(f"The text is too long: the limit is {limits.characters:,} characters.")
    source = plain(source)
    tokens: list[Token] = []
    absorbed = 0
    for match in _TOKEN.finditer(source):
        kind, text, (start, end) = match.lastgroup, match[0], match.span()
        if start < absorbed:
            continue
        if kind == "sign":
            if text not in _SIGNS:
                raise error_at(f"Unexpected character {text!r}.", source, start, end)
            tokens.append(Token(_SIGNS[text], text, start, end))
        elif kind == "word":
            if text in scope.names and text not in FUNCTIONS:
                tokens.append(Token("name", text, start, end))
            elif square := _square(source, text, start, scope):
                tokens.append(square)
                absorbed = square.end
            else:
                tokens += _word(source, start, end, scope)
        elif kind == "subscripted":
            tokens.append(Token("call", "I", start, end))
        elif kind in _REFUSALS:
            raise error_at(_REFUSALS[kind], source, start, end)
        elif len(text) > limits.digits:
            raise error_at(f"A number may have at most {limits.digits} digits.", source, start, end)
        else:
            tokens.append(Token(str(kind), _exponent(text) if kind == "power" else text, start, end))
    return [*tokens, Token("end", "", len(source), len(source))]


def _exponent(text: str) -> str:
    """An integer, T, -T or +."""
    text = re.sub(r"[\s^*(){}]", "", unicodedata.normalize("NFKC", text))
    return re.sub(r"⊤|\\top", "T", re.sub("[−–]", "-", text)).replace("†", "+")


def _square(source: str, word: str, start: int, scope: Scope) -> Token | None:
    if word in _SQUARES and not scope.find(word) and len(names := scope.find(word + "2")) == 1:
        after = _TOKEN.match(source, start + len(word))
        if after and after.lastgroup == "power" and _exponent(after[0]) == "2":
            return Token("name", names[0], start, after.end())
    return None


def _word(source: str, start: int, end: int, scope: Scope) -> list[Token]:
    """One name, or else several that run together."""
    word = source[start:end]
    readings = []
    if len(word) <= MAX_NAME:
        readings = _meanings(source, start, end, end, scope) or _splits(source, start, end, scope)
    if len(readings) == 1:
        return readings[0]
    if readings:
        choices = " or ".join("*".join(t.text for t in reading if t.kind not in "()") for reading in readings)
        message = f"{word!r} is ambiguous: write {choices}."
    elif word in _CALLS and word != "t":
        message = f"{word} is a function: write {word}(...)."
    else:
        advice = _ADVICE.get(word) or suggestion(word[:MAX_NAME], [*sorted(scope.names), *FUNCTIONS])
        message = f"Unknown name {word[:MAX_NAME]!r}. {advice}"
    raise error_at(message, source, start, end)


def _splits(source: str, start: int, end: int, scope: Scope) -> list[list[Token]]:
    """Up to two ways to read a word as a run of names."""
    tails: dict[int, list[list[Token]]] = {end: [[]]}
    for first in range(end - 1, start - 1, -1):
        if source[first].isalpha() and (first == start or source[first - 1] != "_"):
            tails[first] = [
                head + tail
                for last, found in tails.items()
                if found
                for head in _meanings(source, first, last, end, scope)
                for tail in found
            ][:2]
    return tails.get(start, [])


def _meanings(source: str, start: int, end: int, word_end: int, scope: Scope) -> list[list[Token]]:
    piece = source[start:end]
    names = scope.find(piece)
    following = source[end : end + 20] if end == word_end else ""
    # After a declared name, a space before the bracket means a product.
    opens = (following if names else following.lstrip()).startswith(("(", "["))
    shadowed = names and (piece not in FUNCTIONS or (piece in MOMENTS and not scope.random))
    if (
        opens
        and piece in _CALLS
        and not shadowed
        and (piece != "t" or not source[start - 1 : start].isalpha())
    ):
        return [[Token("call", _CALLS[piece], start, end)]]
    if names:
        return [[Token("name", name, start, end)] for name in names]
    if piece in CONSTANTS:
        return [[Token("bare", piece, start, end)]]
    if sized := re.fullmatch(r"(I|ones)_?(.+)", piece):
        size = unicodedata.normalize("NFKC", sized[2])
        if size in scope.dims or re.fullmatch("[0-9]+", size):
            kind = "name" if size in scope.dims else "number"
            parts = ("call", sized[1]), ("(", "("), (kind, size), (")", ")")
            return [[Token(*part, start, end) for part in parts]]
    return []
