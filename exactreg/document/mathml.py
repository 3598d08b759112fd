"""Mathematics as MathML Core, which browsers display without scripts or downloads.

Sanitisers, such as JupyterLab's for an untrusted notebook, drop MathML's tags and keep the text between
them. So that text is itself the formula in linear form: hidden marks make five over seven (5/7), not 57.
"""

import re
import unicodedata
from collections.abc import Sequence
from html import escape
from types import MappingProxyType

from exactreg.document.boxes import POWER, PRODUCT, Box
from exactreg.document.characters import has_right_to_left, printable
from exactreg.document.measured import MeasuredNotation
from exactreg.document.metrics import text_width


def _linear(marks: str) -> str:
    """Marks that show only once the tags are gone."""
    return f'<mphantom style="display:none"><mtext>{marks}</mtext></mphantom>'


_OPEN, _CLOSE, _LOWER, _UPPER = map(_linear, "()_^")
_SUM = '<mo movablelimits="true">∑</mo>'
_BOTH = f"<mrow>{_LOWER}%s</mrow><mrow>{_UPPER}%s</mrow>"
# MathML ignores the spaces between its elements, so they too are for the linear form.
FORMS = {
    "digits": "<mn>%s</mn>",
    "times": '<mo lspace="0" rspace="0">×</mo>',
    "hat": '<mover accent="true">%s<mo stretchy="false">ˆ</mo></mover>',
    "wide hat": (
        f'<mover accent="true"><mrow>{_linear("fitted(")}%s{_CLOSE}</mrow>'
        '<mo stretchy="true">\u0302</mo></mover>'
    ),
    "bar": '<mover accent="true">%s<mo stretchy="false">‾</mo></mover>',
    "tilde": '<mover accent="true">%s<mo stretchy="false">˜</mo></mover>',
    "space": '<mspace width="%gem"></mspace>' + _linear("&#8195;"),
    "thin": '<mspace width="0.17em"></mspace> ',
    "nothing": "<mrow></mrow>",
    "lower": f"<msub><mrow>%s</mrow><mrow>{_LOWER}%s</mrow></msub>",
    "upper": f"<msup><mrow>%s</mrow><mrow>{_UPPER}%s</mrow></msup>",
    "both": f"<msubsup><mrow>%s</mrow>{_BOTH}</msubsup>",
    "prime": '<mrow>%s<mo lspace="0" rspace="0">′</mo></mrow>',
    "T": f'<msup><mrow>%s</mrow><mrow>{_UPPER}<mi mathvariant="normal">T</mi></mrow></msup>',
    "fraction": f"<mfrac><mrow>{_OPEN}%s</mrow><mrow>{_linear('/')}%s{_CLOSE}</mrow></mfrac>",
    "root": f"<msqrt>{_linear('√(')}%s{_CLOSE}</msqrt>",
    "sum": _SUM,
    "limits": f"<munderover>{_SUM}{_BOTH}</munderover> ",
    "beneath": "<munder><mrow>{body}</mrow><mrow>" + _LOWER + "{note}</mrow></munder> ",
}
_ONE_TOKEN = re.compile(r"<(m[in])>[^<]*</\1>")
SIDES = {"l": "left", "c": "center", "r": "right"}


class MathmlNotation(MeasuredNotation):
    forms = MappingProxyType(FORMS)

    def name(self, text: str) -> Box:
        text = printable(text)
        # MathML drops ordinary spaces at the ends of a token.
        markup = escape(text).replace(" ", "&#160;")
        if has_right_to_left(text):
            # Chrome gives each child of a token a line of its own, and the <bdi> to come would be one.
            markup = f"<span>{markup}</span>"
        return Box(f"<mtext>{markup}</mtext>", text_width(text))

    def letters(self, letters: str, bold: bool) -> str:
        letters = printable(letters)
        return f"<mi>{escape(''.join(map(_bold, letters)) if bold else letters)}</mi>"

    def sign(self, character: str, spaced: bool) -> str:
        after = "0.28em" if character == "≈" else "0"
        manner = 'form="infix"' if spaced else f'stretchy="false" lspace="0" rspace="{after}"'
        markup = f"<mo {manner}>{escape(character.replace('-', '−').replace('·', '⋅'))}</mo>"
        return f"{' ' * (character not in ',;')}{markup} " if spaced else markup

    def between_factors(self, are_letters: bool) -> Box:
        return Box(" ", 0) if are_letters else super().between_factors(are_letters)

    def script(self, base: Box, lower: Box | None, upper: Box | None) -> Box:
        return super().script(base, _script(lower), _script(upper))

    def big_sum(self, lower: Box | None, upper: Box | None) -> Box:
        box = super().big_sum(_script(lower), _script(upper))
        return box._replace(
            markup=re.sub(f"{re.escape(_LOWER)}(?=</)|{re.escape(_UPPER)}(?=</)", "", box.markup)
        )

    def fraction(self, numerator: Box, denominator: Box) -> Box:
        return super().fraction(
            numerator if numerator.level >= PRODUCT else _enclosed(numerator),
            denominator if denominator.level >= POWER else _enclosed(denominator),
        )

    def brackets(self, body: str, fences: str, tall: bool) -> str:
        left, right = (f"<mo>{fence}</mo>" if tall else self.sign(fence, False) for fence in fences)
        return f"<mrow>{left}{body}{right}</mrow>"

    def array(self, rows: Sequence[Sequence[Box]], align: str) -> str:
        lines = (f"{_linear(',')}</mtd> <mtd>".join(cell.markup for cell in row) for row in rows)
        body = f"{_linear(';')}</mtd></mtr>\n<mtr><mtd>".join(lines)
        table = f'<mtable columnalign="{SIDES[align]}"><mtr><mtd>{body}</mtd></mtr></mtable>'
        return self.brackets(table, "[]", True)


def _enclosed(box: Box) -> Box:
    return box._replace(markup=_OPEN + box.markup + _CLOSE)


def _script(box: Box | None) -> Box | None:
    return box if box is None or _ONE_TOKEN.fullmatch(box.markup) else _enclosed(box)


def _bold(letter: str) -> str:
    """MathML Core has no bold variant: Unicode has bold letters of its own."""
    name = unicodedata.name(letter, "").removeprefix("LATIN ").removeprefix("GREEK ").replace("LETTER ", "")
    try:
        return unicodedata.lookup(f"MATHEMATICAL BOLD {name}")
    except KeyError:
        return letter
