"""TeX as MathML Core and as plain text, by way of latex2mathml. No link, style or script comes through."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from html import escape, unescape
from typing import NamedTuple
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from exactreg.document.boxes import Box, column_widths
from exactreg.document.characters import (
    SUBSCRIPTS,
    SUPERSCRIPTS,
    has_right_to_left,
    letter_width,
    printable,
    text_width,
)
from exactreg.document.linear import hidden
from exactreg.document.tex_checking import checked

_ATTRIBUTES = {"accent", "displaystyle", "fence", "form", "linethickness", "movablelimits", "stretchy"}
_TOKENS = ("mi", "mn", "mo", "mtext")
_RELATIONS = "=<>≤≥≠≈∼≃≅≡∝≪≫∈∉⊂⊆⊃⊇∣∥→←↔⇒⇐⇔⟶⟵⟹⟸⟺↦≺≻⪯⪰⩽⩾≜≁⟂"
_BINARY = "+−±∓×÷⋅·∘⊗⊕∪∩∖∧∨"
_BIG = "∑∏∐⋃⋂⨁⨂⋁⋀"
# The library's sign for an accent, the one that browsers draw well, and the one that combines in text.
_ACCENTS = {
    **dict.fromkeys("^ˆ\u0302", ("ˆ", "\u0302", "hat")),
    **dict.fromkeys("¯―‾_", ("‾", "\u0304", "bar")),
    **dict.fromkeys("~˜\u0303", ("˜", "\u0303", "tilde")),
    "˙": ("˙", "\u0307", "dot"),
    "¨": ("¨", "\u0308", "ddot"),
    "ˇ": ("ˇ", "\u030c", "check"),
    "˘": ("˘", "\u0306", "breve"),
    "´": ("´", "\u0301", "acute"),
    "`": ("`", "\u0300", "grave"),
    "→": ("→", "\u20d7", "vec"),
}
_WORD_STYLES = {
    r"\textbf": "font-weight:bold",
    r"\textit": "font-style:italic",
    r"\texttt": "font-family:monospace",
}
_SIDES = {"left": "text-align:left", "right": "text-align:right;text-align:-webkit-right"}
_TIGHT = ' lspace="0" rspace="0"'
_SMALL = 0.78


class Converted(NamedTuple):
    """The size is an estimate, in ems and lines. `rows` has the cells of a formula that is one table."""

    markup: str
    text: str
    width: float
    height: float = 1
    rows: Sequence[Sequence[str]] = ()


@lru_cache(maxsize=1024)
def typeset(source: str) -> Converted:
    """A formula that `checked` accepts."""
    formula = checked(source, basic=True)
    numbers = iter(range(len(formula.words)))
    return converted(formula.filled(lambda *_: rf"\text{{{next(numbers)}}}"), formula.words)


def converted(latex: str, words: Sequence[tuple[str, str]] = ()) -> Converted:
    """With `words`, each \\text holds the number of one. The library has no common class for its errors."""
    whole = _Converter(words).row(list(convert_to_element(latex)), small=False)
    return whole._replace(text=_tidy(whole.text))


class _Converter:
    def __init__(self, words: Sequence[tuple[str, str]]) -> None:
        self.words = words

    def row(self, elements: Sequence[Element], small: bool) -> Converted:
        parts: list[Converted] = []
        before = "("
        for element in elements:
            part = self.element(element, small)
            if part.text.strip() in ("+", "-", "±") and before[-1:] in _RELATIONS + _BINARY + "([{,;-~":
                part = Converted(re.sub("<mo>", f"<mo{_TIGHT}>", part.markup.strip()), part.text.strip(), 0.8)
            # In text, nothing else ends a script or a name.
            is_open = re.search(r"[_^][^\W₀-₉ᵀ]+$", before) or re.fullmatch(r"[a-zA-Z]{2,}", before)
            if is_open and part.text[:1].isalnum():
                part = part._replace(text=" " + part.text, markup=" " + part.markup)
            parts.append(part)
            before = part.text.strip() or ("x" if element.tag == "mrow" else before)
        if len(parts) == 1:
            return parts[0]
        markups, texts, widths, heights, _ = zip(*parts) if parts else ((), (), (), (1,), ())
        return Converted("".join(markups), "".join(texts), sum(widths), max(heights))

    def element(self, element: Element, small: bool) -> Converted:
        tag, children = element.tag, list(element)
        if tag in _TOKENS:
            return self.token(element, small)
        if tag == "mspace":
            ems = re.fullmatch(r"(\d*\.?\d+)em", element.get("width", ""))
            width = float(ems[1]) if ems else 0
            text = "\u2003" if width >= 1 else " " * (width > 0)
            return Converted(f'<mspace width="{width:g}em"></mspace>{text and " "}', text, width)
        if tag == "mtable":
            return self.table(element)
        if tag in ("msub", "msup", "msubsup", "munder", "mover", "munderover") and len(children) > 1:
            return self.scripts(tag, children, small)
        if tag == "mfrac" and len(children) == 2:
            top, bottom = (self.element(child, small) for child in children)
            is_binomial = element.get("linethickness") == "0"
            line = " choose " if is_binomial else "/"
            top, bottom = (
                _bound(top, r"[^ /]+"),
                _bound(bottom, r"√?(?:[\d.]+|[^\W\d][\u0300-\u036f]*|[A-Za-z]{3,})[₀-₉⁰-⁹²³¹]*"),
            )
            markup = f"<mrow>{top.markup}</mrow><mrow>{hidden(line)}{bottom.markup}</mrow>"
            size = max(top.width, bottom.width) + 0.3, top.height + bottom.height
            return Converted(_tagged(element, markup) + " ", f"{top.text}{line}{bottom.text}\u2009", *size)
        if tag == "mroot" and len(children) == 2:
            body, index = _bound(self.element(children[0], small)), self.element(children[1], True)
            markup = f"<mrow>{body.markup}</mrow><mrow>{hidden('^(1/')}{index.markup}{hidden(')')}</mrow>"
            return Converted(
                _tagged(element, markup), f"{body.text}^(1/{index.text})", body.width + 1.2, body.height
            )
        inner = self.row(children, small)
        if tag == "msqrt":
            inner = _bound(inner)
            return Converted(
                _tagged(element, hidden("√") + inner.markup), "√" + inner.text, inner.width + 1, inner.height
            )
        if tag == "menclose":
            return inner._replace(
                markup=f'<mrow style="border:1px solid;padding:0.25em">{inner.markup}</mrow>'
            )
        return inner._replace(markup=_tagged(element, inner.markup), text=inner.text * (tag != "mphantom"))

    def token(self, element: Element, small: bool) -> Converted:
        tag, text, variant = element.tag, unescape(element.text or ""), element.get("mathvariant", "")
        if tag == "mtext" and self.words and text.isdigit():
            return _word(*self.words[int(text)])
        if tag == "mi" and text[1:].isalpha():  # A command that the library lacks, such as \arg.
            text = text.removeprefix("\\")
        text = printable({"~": "∼", "*": "∗"}.get(text, text))
        plain = (
            unicodedata.normalize("NFKC", text) if "BOLD" in unicodedata.name(text[:1] or " ", "") else text
        )
        plain = {"−": "-", "∣": "|", "∼": "~", "′": "'", "″": "''", "∗": "*", "⋅": "·", "∑": "Σ"}.get(
            plain, plain
        )
        if len(text) == 1 and text in _RELATIONS + _BINARY + ",;":
            before, after = " " * (not small and text not in ",;"), " " * (not small)
            width = 0.45 if text in ",;" else 0.8 if small else 1.3
            return Converted(
                f"{before}<mo{_TIGHT * small}>{escape(text)}</mo>{after}", before + plain + after, width
            )
        # TeX puts no space around these, where browsers would.
        if (text in ("⊤", "/", "|", "‖") and element.get("stretchy") != "true") or (text == "⊥" and small):
            return Converted(f'<mo stretchy="false"{_TIGHT}>{text}</mo>', text, 0.6)
        if tag == "mi" and variant not in ("", "normal"):
            text = "".join(_in_alphabet(letter, variant) for letter in text)
        elif tag == "mn" and variant.startswith("bold"):
            text = "".join(_in_alphabet(digit, "bold") for digit in text)
        elif tag == "mi" and (variant or "Α" <= text <= "Ω"):
            return Converted(f'<mi mathvariant="normal">{escape(text)}</mi>', plain, text_width(text))
        width = letter_width(plain) if tag == "mi" and len(plain) == 1 else text_width(plain)
        return Converted(_tagged(element, escape(text)), plain, 1.6 if text and text in _BIG + "∫" else width)

    def scripts(self, tag: str, children: Sequence[Element], small: bool) -> Converted:
        base, sign = self.element(children[0], small), unescape(children[1].text or "")
        if tag == "mover" and children[1].tag == "mo" and sign in _ACCENTS:
            shown, combining, name = _ACCENTS[sign]
            is_letter = len(base.text.strip()) == 1
            text = base.text.strip() + combining if is_letter else f"{name}({_tidy(base.text)})"
            if len(base.text) > 1 and re.fullmatch(r"\w(?:[₀-₉]+|_\w+)", base.text):
                text = base.text[0] + combining + base.text[1:]
            mark = (
                f'<mo stretchy="false">{shown}</mo>'
                if is_letter
                else f'<mo stretchy="true">{shown if name == "bar" else combining}</mo>'
            )
            body = base.markup if is_letter else hidden("(") + base.markup + hidden(")")
            markup = f'<mover accent="true"><mrow>{body}</mrow>{mark}</mover>'
            return Converted(markup, unicodedata.normalize("NFC", text), base.width, base.height)
        if tag in ("munder", "mover") and children[1].tag == "mo" and sign in ("⏟", "⏞", "―", "_", "‾"):
            markup = (
                f'<{tag}><mrow>{base.markup}</mrow><mo stretchy="true">{sign.replace("―", "_")}</mo></{tag}>'
            )
            return Converted(markup, _bound(base).text, base.width, base.height + 0.5)
        if tag == "msup" and sign in ("′", "″"):
            markup = f'<mrow>{base.markup}<mo lspace="0" rspace="0">{sign}</mo></mrow>'
            return Converted(markup, base.text + "'" * (1 + (sign == "″")), base.width + 0.3, base.height)
        has_limits = "movablelimits" in base.markup[:60] or (
            base.text in ("Σ", *_BIG) and base.markup.startswith("<mo")
        )
        marks = {"msub": "_", "munder": "_", "msup": "^", "mover": "^"}.get(tag, "_^")
        if has_limits and children[0].tag in _TOKENS:
            tag = {"_": "munder", "^": "mover"}.get(marks, "munderover")
        nucleus = base.markup.strip()
        markup = nucleus if children[0].tag in _TOKENS and has_limits else f"<mrow>{nucleus}</mrow>"
        text, widths = base.text.rstrip(" \u2009"), []
        for mark, child in zip(marks, children[1:]):
            script = _bound(self.element(child, small=True), r"\w+|.")
            markup += f"<mrow>{hidden(mark)}{script.markup}</mrow>"
            text += _raised(script.text) if mark == "^" else _lowered(script.text)
            widths.append(_SMALL * script.width)
        is_stacked = tag.startswith(("munder", "mover"))
        width = max(base.width, *widths) if is_stacked else base.width + max(widths)
        is_spaced = has_limits or base.text.endswith(" ")
        height = base.height + len(marks) * (0.7 if is_stacked else 0.1)
        return Converted(f"<{tag}>{markup}</{tag}>" + " " * is_spaced, text + " " * is_spaced, width, height)

    def table(self, element: Element) -> Converted:
        rows = [[self.row(list(cell), False) for cell in row] for row in element]
        sides = [[cell.get("columnalign", "") for cell in row] for row in element]
        is_aligned = bool(sides) and sides[0][:2] == ["right", "left"]
        lines = []
        for row, aligns in zip(rows, sides):
            styles = [
                _SIDES.get(side, "") + f";padding-{'left' if side == 'left' else 'right'}:0" * is_aligned
                for side in aligns
            ]
            cells = (f'<mtd style="{style}">{cell.markup}' for cell, style in zip(row, styles))
            lines.append(f"{hidden(',') * (not is_aligned)}</mtd> ".join(cells))
        body = f"{hidden(';')}</mtd></mtr> <mtr>".join(lines)
        texts = [[_tidy(cell.text) for cell in row] for row in rows]
        text = "; ".join((" " if is_aligned else ", ").join(filter(None, row)) for row in texts)
        count = max(map(len, rows), default=0)
        widths = column_widths(
            [Box("", cell.width) for cell in row] + [Box("", 0)] * (count - len(row)) for row in rows
        )
        height = sum(max([cell.height for cell in row], default=1) for row in rows)
        is_display = is_aligned or count == 1
        markup = (
            f'<mtable displaystyle="{str(is_aligned).lower()}"><mtr>{body}</mtd></mtr></mtable>'
            if rows
            else ""
        )
        return Converted(markup, text, sum(widths) + count, height, texts if is_display else ())


def _word(command: str, text: str) -> Converted:
    text = printable(text)
    # MathML drops ordinary spaces at the ends of a token.
    markup = escape(text).replace(" ", "&#160;")
    markup = f"<span>{markup}</span>" if has_right_to_left(text) else markup  # As a name has, for Chrome.
    if command.startswith(r"\operatorname"):
        limits = ' movablelimits="true"' * command.endswith("*")
        markup = f'<mo lspace="0.1em" rspace="0.17em"{limits}>{markup}</mo>'
        return Converted(markup, "\u2009" + text, text_width(text) + 0.3)
    style = f' style="{_WORD_STYLES[command]}"' if command in _WORD_STYLES else ""
    return Converted(f"<mtext{style}>{markup}</mtext>", text, text_width(text))


def _tagged(element: Element, content: str) -> str:
    """The library's own serialiser would turn escaped text back into markup."""
    kept = "".join(f' {key}="{escape(value)}"' for key, value in element.items() if key in _ATTRIBUTES)
    return f"<{element.tag}{kept}>{content}</{element.tag}>"


def _bound(part: Converted, bare: str = r"[\w.\u0300-\u036f]+") -> Converted:
    """In parentheses that only plain text shows, unless it matches `bare` or has its own."""
    text = _tidy(part.text)
    if not text or re.fullmatch(rf"{bare}|\([^()]*\)", text):
        return part._replace(text=text)
    return part._replace(markup=hidden("(") + part.markup + hidden(")"), text=f"({text})")


def _raised(text: str) -> str:
    if re.fullmatch(r"\(?[-+]?[0-9]+\)?", text) and (text[0] != "(" or text[1] in "+-"):
        return text.strip("()").translate(SUPERSCRIPTS)
    return {"⊤": "ᵀ", "T": "ᵀ", "⊺": "ᵀ", "'": "'", "*": "*", "": ""}.get(text, "^" + text)


def _lowered(text: str) -> str:
    return text.translate(SUBSCRIPTS) if re.fullmatch("[0-9]*", text) else "_" + text


def _tidy(text: str) -> str:
    """A thin space is one that is needed only between two operands."""
    text = re.sub("(?<=[(\\[{|-])\u2009|\u2009+(?=[)\\]},;.|])", "", text)
    return re.sub("[ \u2009]+", " ", text).strip()


def _in_alphabet(letter: str, variant: str) -> str:
    """MathML Core has no variants: Unicode has such letters of its own."""
    name = re.sub("LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(letter, ""))
    style = variant.upper().replace("BOLD-", "BOLD ")
    for full in (f"MATHEMATICAL {style} {name}", f"{style} {name}"):
        try:
            return unicodedata.lookup(full)
        except KeyError:
            continue
    return letter
