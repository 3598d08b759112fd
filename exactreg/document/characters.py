"""Which characters can be printed, their direction, and their widths."""

import re
import unicodedata
from functools import lru_cache

# Persian and the Indic scripts spell words with these.
_JOINERS = "\u200c\u200d"
# The blocks that Unicode keeps for right-to-left scripts.
_RTL = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_IN_WORD = rf"{_RTL}|[0-9_{_JOINERS}\u0300-\u036f]|\\_|<wbr>"
# What stands between the words of a phrase, as the writers spell it. An operator or two spaces end one.
_IN_PHRASE = r"""[,.;!?'"]|:(?= )|(?<! )-| (?! )|&#160;|&#x27;|&quot;"""
_WORD = rf"{_RTL}(?:{_IN_WORD})*+"
_NUMBERING = r"(?: |&#160;)[0-9]++(?![.,/][0-9]|\w)"  # As in "Region 2".
_RTL_PHRASE = rf"{_WORD}(?:(?:{_IN_PHRASE}|[0-9])++{_WORD})*+(?:{_NUMBERING})?"
SUPERSCRIPTS = str.maketrans("+-0123456789", "⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def printable(text: str) -> str:
    """The text with line breaks as spaces, and with control characters spelt out."""
    if text.isprintable():
        return text
    return "".join(
        c
        if c.isprintable() or (c in _JOINERS and not before.isascii())
        else " "
        if c.isspace()
        else code_point(c)
        for before, c in zip(" " + text, text)
    )


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def columns(text: str) -> int:
    """How many columns of a terminal the text fills."""
    if text.isascii():
        return len(text)
    return sum(map(_columns_of, text))


@lru_cache(maxsize=1024)
def _columns_of(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 1 + (unicodedata.east_asian_width(character) in "WF")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(c) in ("R", "AL", "AN") for c in set(text))


def isolated(markup: str, isolate: str) -> str:
    """The markup with each right-to-left phrase put in the %-template `isolate`.

    Otherwise the numbers and names that follow such a phrase are displayed in reverse order.
    """
    # Most pages have no such phrase, and are spared the time that the pattern takes to compile.
    if not has_right_to_left(markup):
        return markup
    return re.sub(_RTL_PHRASE, lambda phrase: isolate % phrase[0], markup)


# Widths in ems. They are those of Latin Modern and its kin, rounded up, so what fits here fits in TeX.
_UPRIGHT = {
    0.29: "il.,:;!'|[]",
    0.34: " fj-",
    0.4: "rst()I",
    0.46: "cez",
    0.51: "0123456789ago$*/?\\{}`",
    0.57: 'bdhknpquvxyJS"^~',
    0.66: "абвгдезиклнопрстухцчъьэяієαβγδεζηθικλμνξοπρςστυφχψω",
    0.73: "wBCEFLPTZ",
    0.79: "ADGHKNOQRUVXY&+<=>@_",
    0.85: "m#%",
}
_ITALIC = {0.47: "ceijlstι", 0.62: "abdfghknopqruvxyzIβεθλμρτ", 0.8: "wαγδζηκνξπσυφχψω"}
UPRIGHT = {character: width for width, characters in _UPRIGHT.items() for character in characters}
ITALIC = {character: width for width, characters in _ITALIC.items() for character in characters}
WIDEST = 1.1
TYPEWRITER = 0.53


def text_width(text: str) -> float:
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFD", text) if columns(c))
    return sum([UPRIGHT.get(character, WIDEST) for character in text])


def letter_width(letter: str) -> float:
    """The width of a letter of mathematics, with its italic correction."""
    return ITALIC.get(letter, WIDEST if letter in "MW" or not letter.isascii() else 0.92)
