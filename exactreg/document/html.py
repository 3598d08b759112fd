"""HTML that needs no script and no network."""

import re
from collections.abc import Sequence
from html import escape

from exactreg.document.blocks import Inline
from exactreg.document.boxes import Box
from exactreg.document.characters import printable
from exactreg.document.displays import Display
from exactreg.document.mathml import SIDES, MathmlNotation
from exactreg.document.metrics import text_width
from exactreg.document.tables import Grid
from exactreg.document.writer import Writer

# Scoped, and without colours, so that a fragment suits a notebook's theme.
# Sanitisers drop this sheet, so what keeps digits in line is in `style` attributes instead.
STYLE = """<style>
.exactreg math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math; }
.exactreg .wide { overflow-x: auto; margin: 0.8em 0; padding: 0.2em 0; }
.exactreg table { border-collapse: collapse; margin: 0; table-layout: auto; font-size: inherit; }
.exactreg table tbody tr { background: none !important; }
.exactreg table tr > * { padding: 0.12em 0.6em; vertical-align: baseline; }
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


class HtmlWriter(Writer):
    notation: MathmlNotation = MathmlNotation()
    width = 50
    table_width = 54
    page_break = '<div style="break-before: page"></div>\n'
    column_gap = 1.2
    break_point = "<wbr>"
    isolate = "<bdi>%s</bdi>"

    def text(self, text: str) -> Box:
        text = printable(text)
        return Box(escape(text), text_width(text))

    def emphasis(self, text: str) -> Box:
        return _element("em", self.text(text))

    def code(self, text: str) -> Box:
        return _element("code", self.text(text))

    def math(self, box: Box) -> Box:
        return _element("math", box)

    def padded(self, head: Box, tail: Box, tail_width: float) -> Box:
        span = (
            f'<span style="display:inline-block;text-align:left;min-width:{FONT_SLACK * tail_width:.2f}em">'
        )
        rest = f"{span}{self.math(tail).markup}</span>" if tail_width else ""
        return Box(self.math(head).markup + rest, head.width + tail_width)

    def heading(self, content: Inline, level: int) -> str:
        tag = f"h{min(level + 2, 6)}"
        return f"<{tag}>{self.flowing(content, self.width / 2)}</{tag}>"

    def paragraph(self, content: Inline) -> str:
        return f"<p>{self.flowing(content, self.width)}</p>"

    def items(self, items: Sequence[Inline], numbered: bool) -> str:
        tag = "ol" if numbered else "ul"
        lines = [f"<li>{self.flowing(item, self.width - 3)}</li>" for item in items]
        return "\n".join([f"<{tag}>", *lines, f"</{tag}>"])

    def grid(self, grid: Grid) -> str:
        header = [_section("thead", "th", grid.header, grid.align)] if grid.header else []
        groups = [_section("tbody", "td", group, grid.align) for group in grid.groups]
        return _table("ruled" if header else "plain", header + groups)

    def display(self, display: Display) -> str:
        groups = (
            [[_element("math", cell, ' displaystyle="true"') for cell in row] for row in group]
            for group in display.groups
        )
        return _table("display", [_section("tbody", "td", group, display.align) for group in groups])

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
    starts = [f'<{cell_tag} style="text-align:{SIDES[side]}">' for side in align]
    lines = (
        "".join(f"{start}{cell.markup}</{cell_tag}>" for start, cell in zip(starts, row)) for row in rows
    )
    return "\n".join([f"<{tag}>", *(f"<tr>{line}</tr>" for line in lines), f"</{tag}>"])


def _table(kind: str, sections: Sequence[str]) -> str:
    # Quarto would otherwise rewrite the table, and leave its mathematics as raw TeX.
    start = f'<table class="{kind}" style="white-space:nowrap" data-quarto-disable-processing="true">'
    return "\n".join([f'<div class="wide">{start}', *sections, "</table></div>"])
