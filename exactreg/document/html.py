"""HTML with mathematics in MathML Core, which browsers display without scripts or downloads.

Sanitisers, such as JupyterLab's for an untrusted notebook, drop MathML's tags and keep the text between
them. So that text is itself the formula in linear form: hidden marks make five over seven (5/7), not 57.
"""

import re
import unicodedata
from collections.abc import Sequence
from html import escape
from types import MappingProxyType

from exactreg.document.blocks import Heading, Inline, MarkedLines, Picture
from exactreg.document.boxes import POWER, PRODUCT, Box
from exactreg.document.characters import has_right_to_left, printable, text_width
from exactreg.document.displays import Display
from exactreg.document.linear import hidden
from exactreg.document.measured import MeasuredDrawing
from exactreg.document.writer import Grid, Writer

# Scoped, and without colours, so that a fragment suits a notebook's theme.
# Sanitisers drop this sheet, so what keeps digits in line is in `style` attributes instead.
STYLE = """<style>
.exactreg math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math; }
.exactreg .wide { overflow-x: auto; margin: 0.8em 0; padding: 0.2em 0; }
.exactreg table { border-collapse: collapse; margin: 0; table-layout: auto; font-size: inherit; }
.exactreg table tbody tr { background: none !important; }
.exactreg table tr > * { padding: 0.12em 0.6em; vertical-align: baseline; }
.exactreg :is(h4, h5, h6) { font-weight: bold; }
.exactreg th { font-weight: normal; }
.exactreg .ruled { border-top: 1.5px solid; border-bottom: 1.5px solid; }
.exactreg .ruled tbody { border-top: 1px solid; }
.exactreg .display { margin: 0 auto; }
.exactreg .display td { padding: 0.25em 0; }
.exactreg .display tbody + tbody tr:first-child td { padding-top: 0.9em; }
.exactreg mtd { padding: 0.25em 0.45em; }
.exactreg [columnalign="right"] > mtr > mtd { text-align: right; text-align: -webkit-right; }
</style>"""
PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ max-width: 56em; margin: 2em auto; padding: 0 1em; }}
body {{ font: 17px/1.4 "Latin Modern Roman", "STIX Two Text", Cambria, serif; }}
</style>
</head>
<body>
{body}
</body>
</html>"""
# The widest common mathematics font, against the measured one.
FONT_SLACK = 1.11


_OPEN, _CLOSE, _LOWER, _UPPER = map(hidden, "()_^")
_SUM = '<mo movablelimits="true">∑</mo>'
_BOTH = f"<mrow>{_LOWER}%s</mrow><mrow>{_UPPER}%s</mrow>"
# MathML ignores the spaces between its elements, so they too are for the linear form.
FORMS = {
    "digits": "<mn>%s</mn>",
    "times": '<mo lspace="0" rspace="0">×</mo>',
    "hat": '<mover accent="true">%s<mo stretchy="false">ˆ</mo></mover>',
    "wide hat": (
        f'<mover accent="true"><mrow>{hidden("fitted(")}%s{_CLOSE}</mrow>'
        '<mo stretchy="true">\u0302</mo></mover>'
    ),
    "bar": '<mover accent="true">%s<mo stretchy="false">‾</mo></mover>',
    "tilde": '<mover accent="true">%s<mo stretchy="false">˜</mo></mover>',
    "space": '<mspace width="%gem"></mspace>' + hidden("&#8195;"),
    "thin": '<mspace width="0.17em"></mspace> ',
    "nothing": "<mrow></mrow>",
    "lower": f"<msub><mrow>%s</mrow><mrow>{_LOWER}%s</mrow></msub>",
    "upper": f"<msup><mrow>%s</mrow><mrow>{_UPPER}%s</mrow></msup>",
    "both": f"<msubsup><mrow>%s</mrow>{_BOTH}</msubsup>",
    "prime": '<mrow>%s<mo lspace="0" rspace="0">′</mo></mrow>',
    "T": f'<msup><mrow>%s</mrow><mrow>{_UPPER}<mi mathvariant="normal">T</mi></mrow></msup>',
    "fraction": f"<mfrac><mrow>{_OPEN}%s</mrow><mrow>{hidden('/')}%s{_CLOSE}</mrow></mfrac>",
    "root": f"<msqrt>{hidden('√(')}%s{_CLOSE}</msqrt>",
    "sum": _SUM,
    "limits": f"<munderover>{_SUM}{_BOTH}</munderover> ",
    "beneath": "<munder><mrow>{body}</mrow><mrow>" + _LOWER + "{note}</mrow></munder> ",
}
_ONE_TOKEN = re.compile(r"<(m[in])>[^<]*</\1>")
SIDES = {"l": "left", "c": "center", "r": "right"}


class MathmlDrawing(MeasuredDrawing):
    forms = MappingProxyType(FORMS)

    def name(self, text: str) -> Box:
        text = printable(text)
        # MathML drops ordinary spaces at the ends of a token.
        markup = escape(text).replace(" ", "&#160;")
        if has_right_to_left(text):
            # Chrome gives each child of a token a line of its own, and the <bdi> to come would be one.
            markup = f"<span>{markup}</span>"
        return Box(f"<mtext>{markup}</mtext>", text_width(text))

    def tex(self, source: str, display: bool, room: float) -> Box:
        from exactreg.document.tex_mathml import typeset  # slow to import

        formula = typeset(source)
        return Box(formula.markup, min(formula.width, room), formula.height)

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
        marks_of_absent_limits = f"{re.escape(_LOWER)}(?=</)|{re.escape(_UPPER)}(?=</)"
        return box._replace(markup=re.sub(marks_of_absent_limits, "", box.markup))

    def fraction(self, numerator: Box, denominator: Box) -> Box:
        return super().fraction(
            numerator if numerator.level >= PRODUCT else _enclosed(numerator),
            denominator if denominator.level >= POWER else _enclosed(denominator),
        )

    def brackets(self, body: str, fences: str, tall: bool) -> str:
        left, right = (f"<mo>{fence}</mo>" if tall else self.sign(fence, False) for fence in fences)
        return f"<mrow>{left}{body}{right}</mrow>"

    def array(self, rows: Sequence[Sequence[Box]], align: str) -> str:
        lines = (f"{hidden(',')}</mtd> <mtd>".join(cell.markup for cell in row) for row in rows)
        body = f"{hidden(';')}</mtd></mtr>\n<mtr><mtd>".join(lines)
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


class HtmlWriter(Writer):
    drawing: MathmlDrawing = MathmlDrawing()
    tie = "\u00a0"
    width = 50
    table_width = 54
    page_break = '<div style="break-before: page"></div>\n'
    column_gap = 1.2
    rule = "<hr>"
    break_point = "<wbr>"
    isolate = "<bdi>%s</bdi>"

    def text(self, text: str) -> Box:
        text = printable(text)
        return Box(escape(text), text_width(text))

    def emphasis(self, text: str) -> Box:
        return _element("em", self.text(text))

    def strong(self, text: str, italic: bool) -> Box:
        return _element("strong", self.emphasis(text) if italic else self.text(text))

    def link(self, text: str, address: str) -> Box:
        return _element("a", self.text(text), f' href="{escape(address)}"')

    def code(self, text: str) -> Box:
        return _element("code", self.text(text))

    def math(self, box: Box) -> Box:
        return _element("math", box)

    def padded(self, head: Box, tail: Box, tail_width: float) -> Box:
        style = f"display:inline-block;text-align:left;min-width:{FONT_SLACK * tail_width:.2f}em"
        rest = f'<span style="{style}">{self.math(tail).markup}</span>' if tail_width else ""
        return Box(self.math(head).markup + rest, head.width + tail_width)

    def blank(self, width: float) -> str:
        return f'<span style="margin-left:{width:.2f}em"></span>' if width > 0.005 else ""

    def heading(self, content: Inline, level: int) -> str:
        tag = f"h{min(level + 2, 6)}"
        return f"<{tag}>{self.flowing(content, self.width / 2)}</{tag}>"

    def paragraph(self, content: Inline) -> str:
        return f"<p>{self.flowing(content, self.width)}</p>"

    def items(self, items: Sequence[Inline], numbered: bool) -> str:
        tag = "ol" if numbered else "ul"
        lines = [f"<li>{self.flowing(item, self.width - 3)}</li>" for item in items]
        return "\n".join([f"<{tag}>", *lines, f"</{tag}>"])

    def outline(self, items: Sequence[str], first: int | None) -> str:
        tag, start = ("ul", "") if first is None else ("ol", f' start="{first}"')
        return "\n".join([f"<{tag}{start}>", *(f"<li>{item}</li>" for item in items), f"</{tag}>"])

    def quotation(self, body: str) -> str:
        style = "border-left:3px solid #8884;padding-left:1em;margin:1em 0 1em 1em"
        return f'<blockquote style="{style}">\n{body}\n</blockquote>'

    def verbatim(self, lines: Sequence[str]) -> str:
        return '<pre style="overflow-x:auto"><code>' + "\n".join(map(escape, lines)) + "</code></pre>"

    def grid(self, grid: Grid) -> str:
        header = [_section("thead", "th", grid.header, grid.align)] if grid.header else []
        groups = [_section("tbody", "td", group, grid.align) for group in grid.groups]
        return _table("ruled" if header else "plain", header + groups)

    def display(self, display: Display) -> str:
        display = display.with_tags_in_a_column(self.drawing, 2)
        groups = (
            [[_element("math", cell, ' displaystyle="true"') for cell in row] for row in group]
            for group in display.groups
        )
        return _table("display", [_section("tbody", "td", group, display.align) for group in groups])

    def message(self, lines: Sequence[str], details: str) -> str:
        style = "border-left:3px solid #8888;padding-left:1em;margin:1.2em 0"
        heads = "<br>".join(self.text(line).markup for line in lines)
        return f'<div style="{style}"><p><strong>{heads}</strong></p>\n{details}</div>'

    def theorem(self, heading: Inline, body: str) -> str:
        style = "border-left:3px solid #8888;padding-left:1em;margin:1.2em 0"
        return (
            f'<div style="{style}"><p><strong>{self.flowing(heading, self.width)}</strong></p>\n{body}</div>'
        )

    def anchor(self, name: str) -> str:
        return f'<a id="exactreg-{escape(name)}" style="display:block;scroll-margin-top:5em"></a>'

    def contents(self, headings: Sequence[Heading]) -> str:
        links = (
            f'<li><a href="#exactreg-{escape(each.anchor)}">{self.flowing(each.content, self.width)}</a></li>'
            for each in headings
        )
        return "\n".join(["<ol>", *links, "</ol>"])

    def picture(self, block: Picture) -> str:
        from exactreg.document.pictures import address, plain_words

        drawn = block.image()
        source, words = address(drawn, self.style), escape(plain_words(block.words(), self.style))
        # A screen's type is larger than a drawing's labels, and a plot's are as large as they need be.
        width = max(drawn.width * 4 / 3, min(drawn.width * 5 / 3, 560))
        image = f'<img src="{source}" alt="{words}" width="{width:.0f}" style="max-width:100%">'
        caption = (
            f"<figcaption>{self.flowing(block.caption, self.width)}</figcaption>" if block.caption else ""
        )
        return f'<figure style="text-align:center">{image}{caption}</figure>'

    def marked(self, block: MarkedLines) -> str:
        from exactreg.document.quoting import marked_table  # slow to import

        return f"{self.heading(block.title, 1)}\n{marked_table(block.groups)}" if block.groups else ""

    def page(self, title: Inline, body: str) -> str:
        # The last two classes stop a notebook's MathJax from reading a $ in a name.
        body = f'<div class="exactreg tex2jax_ignore mathjax_ignore">\n{STYLE}\n{body}\n</div>'
        if not self.standalone:
            return body
        words = re.sub("<[^>]*>", "", self.flowing(title, self.width)) if title else "exactreg"
        return PAGE.format(title=words, body=body)


def _element(tag: str, box: Box, attributes: str = "") -> Box:
    return Box(f"<{tag}{attributes}>{box.markup}</{tag}>" if box.markup else "", box.width)


def _section(tag: str, cell_tag: str, rows: Sequence[Sequence[Box]], align: str) -> str:
    cells = [f'<{cell_tag} style="text-align:{SIDES[side]}">%s</{cell_tag}>' for side in align]
    lines = ("".join(cell % box.markup for cell, box in zip(cells, row)) for row in rows)
    return "\n".join([f"<{tag}>", *(f"<tr>{line}</tr>" for line in lines), f"</{tag}>"])


def _table(kind: str, sections: Sequence[str]) -> str:
    # Quarto would otherwise rewrite the table, and leave its mathematics as raw TeX.
    start = f'<table class="{kind}" style="white-space:nowrap" data-quarto-disable-processing="true">'
    return "\n".join([f'<div class="wide">{start}', *sections, "</table></div>"])
