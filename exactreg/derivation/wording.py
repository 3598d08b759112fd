"""Tells the mathematics in a paragraph or a reason from its words, so that none passes for checked."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from exactreg.proof.language.latex.translation import plain
from exactreg.proof.language.tokens import RELATION_MARKS
from exactreg.proof.syntax.terms import PROPERTIES

# Signs that the claim language lacks are found too, in order to be refused.
_OTHER_MARKS = "≈≃≅≡∼∝≪≫≦≧≔≝≜⩵＝＜＞"
_OTHER_COMMANDS = (
    r"\\(?:approx|equiv|sim|simeq|cong|propto|[gl]eq(?:slant|q)|[gl]t|gg|ll|coloneqq)(?![A-Za-z])"
)
# A tilde counts only before a distribution, as prose may hold a formula such as y ~ x.
_LAW = re.compile(r"~(?=[\s{]*(?:N|t|F|Beta|[cC]hi(?:2|sq)?|χ2?|[nN]ormal|𝒩)(?![A-Za-z0-9])[\s}]*[(\[{_^²])")
_SIGN = re.compile(rf"(?!~)[{RELATION_MARKS}]|!=|{_LAW.pattern}")
_ANY_SIGN = re.compile(rf"{_SIGN.pattern}|[{_OTHER_MARKS}]|{_OTHER_COMMANDS}")
_PROPERTY = re.compile(rf"\b(?:{'|'.join(PROPERTIES)}|independent)\(")
_MARK = re.compile(r"\$\$?|\\[^a-zA-Z]")
_CLOSING = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
UNCHECKED_MARKS = (r"\(", r"\[")
_BEYOND = (
    r"\\(?:in|to|pm|infty|lim|plim|propto|approx|[a-zA-Z]*arrow|implies|iff|[lcv]?dots|overset|stackrel|Pr)"
    r"(?![a-zA-Z])|[∈→±∞∝≈⇒⇔…]|\.\.\.|->|\bplim\b|^\s*H_?\{?[01aA]\}?\s*:|\\alpha\s*/\s*2|"
    r"\bPr?\}?\s*(?:\\left)?[(\[][^=]*(?:[<>≤≥]|\\[lg]e)"
)
_SUPPOSING = (
    r"\b(?:if|iff|when|whenever|unless|suppose|provided|whether|hypothesis|null|test|against|versus)"
    r"(?: that| is| of)?[\s,:]*(?:\$,? (?:and|or) )*$|"
    r"\b(?:if|when|suppose)\b(?:(?!then)[^.])*\b(?:i\.e\.|that is)[\s,]*$|"
    r"\b(?:sett?(?:ing)?|equat(?:e|ing))\b[^.]*\b(?:zero|0)\b[^.]*$|\bsolving\b[^.]*$"
)
_OF_A_CASE = (
    r"\b(?:for|with|at|case|under|take|taking|set|setting|put|putting|let|letting|choose|choosing|choice|"
    r"(?:solution|m..imi[sz]er|m..imum|optimum) is)[\s:]*$|\bunder\b[^.]*$"
)
_HARMLESS = (
    r"\\(?:[,;! |]|(?:(?:var)?(?:epsilon|theta|phi)|alpha|beta|[gG]amma|[dD]elta|eta|[lL]ambda|mu|nu|pi|rho|"
    r"[sS]igma|tau|chi|psi|[oO]mega|(?:wide)?(?:hat|tilde)|bar|overline|math[a-z]+|boldsymbol|bm|text|"
    r"operatorname|[dt]?frac|sqrt|sum|prod|top|prime|left|right|[lc]?dots|cdot|times|partial|log|exp|ell|max|min)"
    r"(?![a-zA-Z]))"
)
_WORD = re.compile(r"[(\"“]?([^\W\d_]{2,})[.,;:)\"”]*")
_OPERATORS = f"-+*/^−–·×{RELATION_MARKS}{_OTHER_MARKS}"
_LEAD = re.compile(
    r"(?:(?:so|and|but|then|thus|hence|therefore|since|as|by|also|now|finally|clearly|note|that|"
    r"we (?:have|get|know|find|obtain|see)|it follows|this gives)[,:]?\s+|[-*•∴]\s+)*",
    re.IGNORECASE,
)
_IN_TEX = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "->": r"\to", "~": r"\sim", "eps": r"\varepsilon"}
_PLAIN = r"[<>!]=|->|~|\b(?:alpha|beta|gamma|delta|eps|theta|lambda|mu|rho|sigma|tau|tr)(?![a-z])"
_CLAUSE = re.compile(
    r"(?:(?<=[a-z]{2}, )|(?<= that )|(?<= hence )|(?<= so )|(?<= thus )|(?<= since )|(?<= gives ))"
    r"(?![a-z]{2,} [^-+*/=<>])(?:[^$\\(),;.]|\.\d|\((?:[^$()]|\([^$()]*\))*+\)){3,200}+(?=[.,;](?: |$))"
)
BECAUSE = re.compile(r"\sbecause(?:\s+|$)")


class Span(NamedTuple):
    """Words, or the mathematics that follows an opening mark such as $ or \\(."""

    mark: str
    text: str


def spans(text: str) -> list[Span]:
    """Words and mathematics by turns. The last is words, unless a mark is left open."""
    found, mark, start, at = [], "", 0, 0
    while match := _MARK.search(text, at):
        # In $a$$b$, the two dollars in the middle close one formula and open the next.
        token = "$" if mark == "$" and match[0] == "$$" else match[0]
        at = match.start() + len(token)
        if token == _CLOSING[mark] if mark else token in _CLOSING:
            found.append(Span(mark, text[start : match.start()]))
            mark, start = "" if mark else token, at
    return [*found, Span(mark, text[start:])]


def is_open(text: str) -> bool:
    """Whether the text ends within mathematics."""
    return bool(spans(text)[-1].mark)


def may_claim(tex: str) -> bool:
    """Whether TeX holds more than letters, numbers and arithmetic."""
    return bool(re.search(r"[^\w\s(){}\[\]^'′+\-−*/.,|]|[^\W\d_]{4}", re.sub(_HARMLESS, " ", tex)))


def is_beyond_claims(tex: str) -> bool:
    """Whether TeX is of a kind that the claim language has no way to say, such as a limit."""
    return bool(re.search(_BEYOND, tex))


def is_supposed(before: str) -> bool:
    """Whether the words before a formula make it a condition, or an equation to solve."""
    return bool(re.search(_SUPPOSING, before[-300:], re.IGNORECASE))


def opens_a_case(before: str) -> bool:
    """Whether the words before a formula may bring in one value of a symbol, as in "at a = 0"."""
    return bool(re.search(_OF_A_CASE, before[-80:], re.IGNORECASE))


def quotes_a_rule(before: str, after: str) -> bool:
    """Whether the sentence round a formula says that it holds in general."""
    cues = r"rule|identity|formula|fact|property|recall|in general|for any"
    return bool(
        re.search(rf"(?i)\b(?:{cues})\b[^.]*$", before[-80:])
        or re.match(r"[^.]*\b(?:in general|(?:for|of) (?:any|every))\b", after[:80])
    )


def ending(tex: str) -> str:
    """The sentence's stop, comma or semicolon, if the formula ends in one."""
    found = re.search(r"(?<![\\.])(?<!\\right)([.,;])(?:[\s$&]|\\[\\,; ]){0,20}$", tex)
    return found[1] if found else ""


def as_tex(text: str) -> str:
    """A formula that may be in plain text, where TeX would raise only the minus of A^-1."""
    text = re.sub(r"\^(-\w+|\d\d+)|\^\((-\d)\)", lambda power: f"^{{{power[1] or power[2]}}}", text)
    if "\\" in text:
        return text
    text = re.sub(r"(?<=[\w)'}])\*(?=[a-zA-Z(])", " ", text)
    return re.sub(_PLAIN, lambda found: _IN_TEX.get(found[0], "\\" + found[0]) + " ", text)


def is_a_shape(tex: str) -> bool:
    """Whether it reads n × k, which as a product would print as nk."""
    size = r"\(?[a-zA-Z\d](?:_?\{?\d\}?)?(?: *[-+] *\w)*\)?"
    return bool(re.fullmatch(rf"\(?{size} *(?:\\times|×) *{size}\)?", tex))


def is_defining(before: str) -> bool:
    return bool(
        re.search(r"(?i)\b(?:let|define|write|put|set|where|with|writing|letting|and)\W*$", before[-20:])
    )


def starts_with_sign(text: str, known: bool = False) -> bool:
    """With `known`, only a sign of the claim language counts."""
    if text[:1].isalnum():  # Most lines are words, which would be slow to read as LaTeX.
        return False
    return bool((_SIGN if known else _ANY_SIGN).match(plain(text).lstrip("& ")))


def sign_position(text: str) -> int | None:
    found = _ANY_SIGN.search(plain(text))
    if not found:
        return None
    # A command such as \geq leaves its sign at its own last letter.
    return text.rindex("\\", 0, found.end()) if text[found.start()].isalpha() else found.start()


def states(words: str) -> bool:
    """Whether words from outside dollars hold a relation or a property."""
    text = words if words.isascii() and "\\" not in words else plain(words)
    return bool(_ANY_SIGN.search(text) or _PROPERTY.search(words))


def is_about_chance(text: str) -> bool:
    return bool(_LAW.search(plain(text))) or text.startswith("independent(")


def has_words(text: str, is_name: Callable[[str], object] = lambda _: False) -> bool:
    """Whether some word is neither a name nor an operand."""
    chunks = ["", *text.split(), ""]
    for before, chunk, after in zip(chunks, chunks[1:], chunks[2:]):
        found = _WORD.fullmatch(chunk)
        is_operand = any(edge and edge in _OPERATORS for edge in (before[-1:], after[:1]))
        if found and not is_operand and not is_name(found[1]) and not any(map(str.isupper, found[1][1:])):
            return True
    return False


def starts_as_mathematics(text: str) -> bool:
    """Whether a line opens with a symbol such as ⇒ or +, or with LaTeX, where words were due."""
    first = text[0]
    if first in "-*/^–" or text.startswith(":="):
        return not has_words(BECAUSE.split(text[1:])[0])
    return (
        first in "&\\" and not re.match(r"\\(?:[$(]|(?:eq)?ref\b|label\b)", text)
    ) or unicodedata.category(first) == "Sm"


def clauses(line: str) -> list[re.Match[str]]:
    """The clauses outside dollars that may each be one relation, as in "Recall that tr(H) = k, so ..."."""
    found = (each for each in _CLAUSE.finditer(line) if states(each[0]))
    return [each for each in found if not is_open(line[: each.start()])]


def bare_statement(line: str) -> tuple[str, str, str] | None:
    """If a line may be one statement outside dollars: its leading words, that statement, and the rest."""
    lead = line[: found.end()] if (found := _LEAD.match(line)) else ""
    head = BECAUSE.split(line[len(lead) :], maxsplit=1)[0].rstrip(".,; ")
    head = re.sub(r"[,;]? (?:and|so|but|while|whereas|and so|so that)$", "", head)
    marks, parts = zip(*spans(head))
    if is_open(head) or not any(map(states, parts[::2])) or any(mark in UNCHECKED_MARKS for mark in marks):
        return None
    return lead, " ".join(parts).strip(), line[len(lead) + len(head) :]
