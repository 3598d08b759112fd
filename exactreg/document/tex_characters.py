"""Any text as markup that TeX sets literally. Only the letters of other scripts stay outside ASCII."""

import re
import unicodedata

from exactreg.document.characters import code_point, printable


def _commands(characters: str, names: str) -> dict[str, str]:
    return {character: "\\" + name for character, name in zip(characters, names.split(), strict=True)}


MATH = {
    **_commands(
        "αβγδεϵζηθϑικλμµνξπρσςτυφϕχψω",
        "alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa lambda mu mu nu xi pi "
        "rho sigma varsigma tau upsilon varphi phi chi psi omega",
    ),
    **_commands("ΓΔΘΛΞΠΣΥΦΨΩ", "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"),
    **_commands(
        "≈≥≤≠∼⇒→←∞∂·×±÷√∈≡⊥ℓ∑‖∇",
        "approx geq leq neq sim Rightarrow rightarrow leftarrow infty partial cdot times pm div surd in "
        "equiv perp ell Sigma Vert nabla",
    ),
    **_commands(
        "⩾⩽⪰≽⪯≼≻≺≪≫≃≅∝∓⋅∗∘⊗⊕⊤∣∥∉⊂⊆⊃⊇∪∩∅∀∃¬∧∨∏∫∆⇔⇐↔↦↑↓⋯⟨⟩†‡ϱϖ",
        "geq leq succeq succeq preceq preceq succ prec ll gg simeq cong propto mp cdot ast circ otimes oplus "
        "top mid parallel notin subset subseteq supset supseteq cup cap emptyset forall exists neg wedge vee "
        "Pi smallint Delta Leftrightarrow Leftarrow leftrightarrow mapsto uparrow downarrow cdots langle "
        "rangle dagger ddagger varrho varpi",
    ),
    **{greek: rf"\mathrm{{{latin}}}" for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX")},
    **{raised: f"{{}}^{{{plain}}}" for raised, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀⁱʲᵏⁿᵖ", "0123456789-+Tijknp")},
    **{
        lowered: f"{{}}_{plain}"
        for lowered, plain in zip("₀₁₂₃₄₅₆₇₈₉₋₊ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", "0123456789-+aehijklmnoprstuvx")
    },
    "□": r"\square",
    "ο": "o",
    "−": "-",
    "′": "{}'",
    "″": "{}''",
    "𝟏": r"\mathbf{1}",
}
_WORDS = _commands(
    "«»„№©®™‰¢•\\^~<>|`ßæÆœŒøØłŁıðÐþÞđĐ£€¥§°–—‘’“”…¿¡",
    "guillemotleft guillemotright quotedblbase textnumero textcopyright textregistered texttrademark "
    "textperthousand textcent textbullet "
    "textbackslash textasciicircum textasciitilde textless textgreater textbar textasciigrave ss ae AE oe OE "
    "o O l L i dh DH th TH dj DJ pounds texteuro textyen S textdegree textendash textemdash textquoteleft "
    "textquoteright textquotedblleft textquotedblright ldots textquestiondown textexclamdown",
)
TEXT = {
    **{character: rf"\ensuremath{{{command}}}" for character, command in MATH.items()},
    **{character: command + "{}" for character, command in _WORDS.items()},
    **{character: "\\" + character for character in "#$%&_{}"},
    # After \\ or \item these would be read as options.
    **{character: f"{{{character}}}" for character in "[]*"},
    '"': r"\texttt{\char34}",
}
TEXT_ACCENTS = _commands(
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
    "` ' ^ ~ = u . \" r H v d c k",
)
MATH_ACCENTS = _commands("\u0300\u0301\u0302\u0303\u0304\u0308", "grave acute hat tilde bar ddot")
LETTER = re.compile(".[\u0300-\u036f]*")
# A Greek letter by itself is a symbol, and so is one with a hat or a bar.
_GREEK_WORD = re.compile("((?:[ΆΈ-ώ\u1f00-\u1ffc](?![\u0300-\u036f])){2,})")
_LIGATURE = re.compile(r"([-,'])(?=\1)")


def spelt(text: str) -> str:
    """The text with each sign that TeX's standard fonts lack replaced by its code point."""
    text = printable(text)
    if text.isascii():
        return text
    letters = LETTER.findall(unicodedata.normalize("NFC", text))
    return "".join(letter if _letter(letter) else "".join(map(code_point, letter)) for letter in letters)


def escaped(text: str) -> str:
    """Text that has been `spelt`, for TeX's text mode."""
    pieces = enumerate(_GREEK_WORD.split(text))
    markup = (
        piece if is_word % 2 else "".join(map(_letter, LETTER.findall(piece))) for is_word, piece in pieces
    )
    return _LIGATURE.sub(r"\1{}", "".join(markup))


def _letter(letter: str) -> str:
    """As `latin_or_math` gives it, or else itself if it belongs to a script's words."""
    if markup := latin_or_math(letter):
        return markup
    first = letter[0]
    is_in_words = unicodedata.category(first)[0] in "LMP" or first.isdecimal() or first in "\u200c\u200d"
    is_shared = first.isascii() or re.match("[\u0080-\u00bf\u0300-\u036f\u2010-\u2bff\ufe00-\ufe0f]", first)
    return letter if is_in_words and not is_shared else ""


def latin_or_math(letter: str) -> str:
    """A character with its accents, or "" if it cannot be set."""
    if letter in TEXT or letter.isascii():
        return TEXT.get(letter, letter)
    if markup := math_letter(letter):
        return rf"\ensuremath{{{markup}}}"
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base in MATH or not (base.isalpha() and (base.isascii() or base in TEXT)):
        return ""
    return _accented(TEXT.get(base, base), accents, TEXT_ACCENTS)


def math_letter(letter: str) -> str:
    """A Greek letter with its accents, for math mode, or "" if it is not one that can be set."""
    base, *accents = list(unicodedata.normalize("NFD", letter))
    return _accented(MATH[base], accents, MATH_ACCENTS) if base in MATH and base.isalpha() else ""


def mathematics(letter: str) -> str:
    """A character with its accents for math mode, or "" if the fonts of running text have it or none does."""
    if markup := MATH.get(letter) or math_letter(letter):
        return markup
    base, *accents = list(unicodedata.normalize("NFD", letter))
    # Unlike é, a letter such as x̄ has no code point of its own.
    if base.isascii() and base.isalpha() and len(unicodedata.normalize("NFC", letter)) > 1:
        return _accented(base, accents, MATH_ACCENTS)
    return ""


def _accented(markup: str, accents: list[str], commands: dict[str, str]) -> str:
    if set(accents) - commands.keys():
        return ""
    for accent in accents:
        markup = f"{commands[accent]}{{{markup}}}"
    return markup
