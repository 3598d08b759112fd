"""Cutting a text into tokens. Each way to type a sign or a name gives the same token."""

import re
import unicodedata
from typing import NamedTuple

from exactreg.errors import ExactregError, error_at, suggestion
from exactreg.proof.language.latex import operator_ends, plain, word_ends
from exactreg.proof.language.limits import MAX_NAME, Limits
from exactreg.proof.language.scope import NAME, SUBSCRIPT, Scope, has_subscript, unbraced
from exactreg.proof.language.terms import CONSTANTS, MOMENTS, PROPERTIES, Op

_CALLED = (*CONSTANTS, Op.INV, Op.PINV, Op.TRACE, Op.RANK, Op.DET, Op.HSTACK, Op.VSTACK, *MOMENTS)
FUNCTIONS = (*map(str, _CALLED), *PROPERTIES)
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
RELATION_SIGNS = ("=", ">=", "<=", ">", "<", "!=")
RELATION_MARKS = "".join(sign for sign, meant in _SIGNS.items() if len(sign) == 1 and meant[-1] in "=<>")
INDICES = ("i", "j", "l")
# Words that are never a run of one-letter names, whatever is declared.
_FUNCTION_WORDS = (
    "abs|adj|col|cor|corr|cos|diag|dim|exp|ker|lim|ln|log|max|mean|min|norm|plim|sd|se|sgn|sign|sin|span|sqrt|"
    "sum|vec|vech|SD|SE"
)
_WHOLE_WORDS = (
    "all|and|any|for|iff|let|not|since|the|then|when|where|with|"
    "AIC|BIC|GCV|GLS|MSE|MSR|OLS|PRESS|RMSE|SSE|SSR|SST|VIF|WLS"
)
_WHOLE = re.compile(rf"(?:{_FUNCTION_WORDS})(?=\s*[(\[])|(?:{_WHOLE_WORDS}|if)(?!\w)")
_UNCUT = re.compile(
    r"hat|bar|tilde|star|alpha|beta|gamma|delta|theta|eta|rho|tau|phi|psi|sigma|omega|"
    rf"(?:var|cov|det|inv|rank|trace)(?!\w)|_\s*{SUBSCRIPT}"
)
_INDEXING = re.compile(r"\[(?=[^]\[]{0,40}(?::|\b[ijl]\b))[\w\s,:+-]{1,40}\]")
_EXPONENT = r"[-−–]?\s*(?:[0-9]+|T|⊤|\\top)|[+†]"
_FRACTION = r"\\[dt]?frac(?![A-Za-z])"
_TOKEN = re.compile(
    rf"""(?P<word>{NAME}(?:(?<=_)\s*{SUBSCRIPT})?)
    |(?P<arrow><-(?=\s))
    |(?P<starred>(?<=\w)\*(?=\s+[-+]\s))
    |(?P<scientific>[0-9.]+[eE][-+]?[0-9])
    |(?P<mixed>[0-9]+\s*{_FRACTION}(?:\s*\{{\s*[0-9]+\s*\}}){{2}})
    |(?P<gap>\\q?quad(?![A-Za-z]))
    |(?P<fraction>{_FRACTION})
    |(?P<command>\\(?:[A-Za-z]+|.|$))
    |(?P<number>[0-9]*\.[0-9]+|[0-9]+)
    |(?P<root>(?:\^|\*\*)\s*[-−]?(?:1/2(?![0-9])|[0-9]*\.[0-9]))
    |(?P<hat>\^(?=\s+[-−+]\s))
    |(?P<power>(?:\^|\*\*)\s*(?:{_EXPONENT}|\(\s*(?:{_EXPONENT})\s*\)|\{{\s*(?:{_EXPONENT})\s*\}})
        |⁻?[⁰¹²³⁴-⁹]+|⁻ᵀ|[⁺†])
    |(?P<caret>\^|\*\*)
    |(?P<sign>[=<>!]=|\.T|\S)""",
    re.VERBOSE,
)
_BAD_POWER = "An exponent must be an integer, T or +, as in A^2, A^-1, A^T and A^+. There are no roots."
SUBSCRIPTED = (
    "Square brackets here are a subscript, and entries, rows and columns cannot be read. Declare a "
    "basis_vector u, and write u'b or u'H u. For a product, write *."
)
_BAD_SUBSCRIPT = "A subscript is part of a name, and holds only letters and digits, as in X_1 or b_{ols}."
_REFUSALS = {
    "arrow": "Write = for an equation, or < -a for less than a negative.",
    "starred": "This star could be part of a name. Write a name such as bstar, or a product as a*(-b).",
    "scientific": "Write a number in full, as 0.001, or a product with its sign, as 2*e.",
    "mixed": "This could be a sum or a product. Put + or * before the fraction.",
    "gap": "A wide space may start another statement or a label. Remove it, and write one claim a line.",
    "command": "This LaTeX cannot be read. Write it as plain text, as in betatilde, ones or inv(A).",
    "root": _BAD_POWER,
    "hat": "This ^ could be a hat. Write a name such as yhat, or an exponent without spaces, as in A^-1.",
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
    words, operators, source = word_ends(source), operator_ends(source), plain(source)
    tokens: list[Token] = []
    place = 0
    while match := _TOKEN.search(source, place):
        kind, text, (start, end) = match.lastgroup, match[0], match.span()
        place = end
        if kind == "sign":
            if text not in _SIGNS:
                raise error_at(f"Unexpected character {text!r}.", source, start, end)
            if text == "[" and tokens and (index := _indexing(source, start, scope)):
                raise error_at(SUBSCRIPTED, source, start, index.end())
            tokens.append(Token(_SIGNS[text], text, start, end))
        elif kind == "word":
            if text in scope.names and text not in FUNCTIONS and text[-1] != "_":
                tokens.append(Token("name", text, start, end))
            elif _opens_size(source, text, start, scope):
                tokens.append(Token("call", "I", start, start + 2))
                place = start + 2
            elif square := _square(source, text, start, scope):
                tokens.append(square)
                place = square.end
            else:
                tokens += _word(source, start, end, scope, whole=end in words)
            if end in operators and tokens[-1].kind != "call":
                raise error_at(f"There is no function {text}.", source, start, end)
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
        if (
            after
            and after.lastgroup == "power"
            and _exponent(after[0]) == "2"
            and not has_subscript(names[0])
        ):
            return Token("name", names[0], start, after.end())
    return None


def _opens_size(source: str, word: str, start: int, scope: Scope) -> bool:
    """I_{n-k} is an identity, but I_{1} may be a declared name."""
    return source.startswith(("I_(", "I_{"), start) and (word == "I_" or not scope.find(_spelled(word)))


def _indexing(source: str, start: int, scope: Scope) -> re.Match[str] | None:
    """Brackets such as [i,:], which would otherwise be refused for a name or a character."""
    found = _INDEXING.match(source, start)
    if found and (":" in found[0] or not all(map(scope.find, re.findall(r"\b[ijl]\b", found[0])))):
        return found
    return None


def _spelled(text: str) -> str:
    """Without the braces of a subscript, or the spaces that LaTeX left before them."""
    return unbraced("".join(text.split())) if text[-1] == "}" else text


def _word(source: str, start: int, end: int, scope: Scope, whole: bool) -> list[Token]:
    """One name, or else several that run together."""
    word = _spelled(source[start:end])
    if word[-1] == "_" and (word not in scope.names or source.startswith("{", end)):
        raise error_at(_BAD_SUBSCRIPT, source, start, end)
    readings = []
    if len(word) <= MAX_NAME:
        readings = _meanings(source, start, end, end, scope)
        if not (readings or whole or _WHOLE.match(source, start)):
            readings = _splits(source, start, end, scope)
    if len(readings) == 1:
        return readings[0]
    if readings:
        choices = " or ".join("*".join(t.text for t in reading if t.kind not in "()") for reading in readings)
        message = f"{word!r} is ambiguous: write {choices}."
    elif word in _CALLS and word != "t":
        message = f"{word} is a function: write {word}(...)."
    else:
        advice = _ADVICE.get(word) or suggestion(word[:MAX_NAME], [*sorted(scope.names), *FUNCTIONS])
        if has_subscript(word):
            advice = f"A subscript is part of the name. {advice}"
        message = f"Unknown name {word[:MAX_NAME]!r}. {advice}"
    raise error_at(message, source, start, end)


def _splits(source: str, start: int, end: int, scope: Scope) -> list[list[Token]]:
    """Up to two ways to read a word as a run of names."""
    tails: dict[int, list[list[Token]]] = {end: [[]]}
    uncut = {
        at for found in _UNCUT.finditer(source, start, end) for at in range(found.start() + 1, found.end())
    }
    for first in range(end - 1, start - 1, -1):
        if first == start or (first not in uncut and _may_start(source, first)):
            tails[first] = [
                head + tail
                for last, found in tails.items()
                if found
                for head in _meanings(source, first, last, end, scope)
                for tail in found
                if not (tail and "_" in source[first:last] and tail[0].text in (*scope.dims, *INDICES))
            ][:2]
    return tails.get(start, [])


def _may_start(source: str, at: int) -> bool:
    """Whether a name may start inside a word. A subscript, such as the n of C_n or Cₙ, starts none."""
    return source[at].isalpha() and source[at - 1] != "_" and unicodedata.category(source[at]) != "Lm"


def _meanings(source: str, start: int, end: int, word_end: int, scope: Scope) -> list[list[Token]]:
    piece = _spelled(source[start:end])
    names = scope.find(piece)
    following = source[end : end + 20] if end == word_end else ""
    # After a declared name, a space before the bracket means a product.
    opens = (following if names else following.lstrip()).startswith(("(", "["))
    shadowed = names and (piece not in FUNCTIONS or (piece in MOMENTS and not scope.random))
    if piece in CONSTANTS and following.lstrip().startswith("[") and not names:
        return [[Token("bare", piece, start, end)]]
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
        size = next(iter(scope.find(size)), size)
        if size in scope.dims or re.fullmatch("[0-9]+", size):
            kind = "name" if size in scope.dims else "number"
            parts = ("call", sized[1]), ("(", "("), (kind, size), (")", ")")
            return [[Token(*part, start, end) for part in parts]]
    return []
