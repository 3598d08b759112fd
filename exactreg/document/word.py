"""Markdown for pandoc alone, which makes a Word file of it."""

import re

from exactreg.document.blocks import Inline, Picture
from exactreg.document.boxes import EMPTY, Box, column_widths
from exactreg.document.characters import SUPERSCRIPTS, text_width
from exactreg.document.displays import Display
from exactreg.document.figures import Figure
from exactreg.document.markdown import MarkdownDrawing, MarkdownWriter
from exactreg.document.tex_drawing import standing_alone
from exactreg.document.writer import Grid

# LibreOffice shows an error for an empty cell, or a sign with nothing beside it, and it drops TeX's spaces.
_NOTHING, _EM = "\\text{\u200b}", "\u2003"
# It reads a bar that is not one of a marked pair as "or".
_LONE_BAR = re.compile(r"(?<!\\left)(?<!\\right)(?:(?<!\\)\||\\[lr]?vert(?![a-zA-Z]))")


class WordDrawing(MarkdownDrawing):
    def space(self, width: float) -> Box:
        return Box(rf"\text{{{_EM * round(width) or ' '}}}", width) if width else EMPTY

    def name(self, text: str) -> Box:
        box = super().name(text)
        return box._replace(markup=re.sub(r"(?<={) | (?=})", "\u2005", box.markup))

    def letters(self, letters: str, bold: bool) -> str:
        """A word such as RSS is one piece of text, which LibreOffice would otherwise set as a product."""
        return self.name(letters).markup if len(letters) > 1 and not bold else super().letters(letters, bold)

    def brackets(self, body: str, fences: str, tall: bool) -> str:
        """LibreOffice reads bars as a pair only if they are marked as one."""
        return super().brackets(body, fences, tall or fences == "||")

    def alignment(self, display: Display, environment: str) -> str:
        rows = (
            " & ".join(standing_alone(cell.markup) or "{}" for cell in row)
            + " & {}" * (len(display.align) - len(row))
            for group in display.groups
            for row in group
        )
        return _filled(f"\\begin{{array}}{{{display.align}}}\n" + " \\\\\n".join(rows) + "\n\\end{array}")

    def typed(self, source: str, display: bool, width: float, room: float) -> str:
        from exactreg.document.tex_checking import checked

        markup = _LONE_BAR.sub(r"\\text{|}", checked(source, basic=True).filled(self.words))
        return _filled(re.sub(r"\\(q?)quad", lambda gap: self.space(1 + len(gap[1])).markup, markup))

    def words(self, command: str, text: str) -> str:
        if command.startswith(r"\operatorname"):
            return rf"\text{{{text}}}" + r"\," * (command[-1] != "*")
        return super().words(command, text)


def _filled(markup: str) -> str:
    return re.sub(r"(?<![\w}*\]]){}", lambda _: _NOTHING, markup)


class WordWriter(MarkdownWriter):
    drawing: WordDrawing = WordDrawing()
    tie = "\u00a0"
    # In ems: the line of pandoc's page, less a margin for Word's wider mathematics.
    width = table_width = 38
    page_break = '```{=openxml}\n<w:p><w:r><w:br w:type="page"/></w:r></w:p>\n```\n\n'
    column_gap = 1
    sets_any_letter = True

    def numeral(self, figure: Figure, room: float) -> Box:
        """A number is text, which can be searched for and copied to a spreadsheet."""
        box = self.drawing.join([self.text("≈" * figure.rounded), *self.halves(figure)])
        return box._replace(parts=()) if box.width <= room else super().numeral(figure, room)

    def halves(self, figure: Figure) -> tuple[Box, Box]:
        whole, point, decimals = figure.body.partition(".")
        power = "" if figure.exponent is None else "×10" + str(figure.exponent).translate(SUPERSCRIPTS)
        below = f"/{figure.denominator}" if figure.denominator else ""
        return self.text("−" * figure.negative + whole), self.text(point + decimals + power + below)

    def with_marks(self, figure: Figure, head: Box, tail: Box) -> tuple[Box, Box]:
        before, after = (
            self.text("(" * figure.bracketed),
            self.text(")" * figure.bracketed + "*" * figure.stars),
        )
        return self.drawing.join([before, head]), self.drawing.join([tail, after])

    def blank(self, width: float) -> str:
        spaces = "\u2007" * round(width / text_width("0"))
        return "\u200b" * bool(spaces) + spaces

    def padded(self, head: Box, tail: Box, tail_width: float) -> Box:
        # A figure space is as wide as a digit, and a punctuation space as a point.
        point = "\u2008" * (tail_width > 0 and not tail.markup)
        spaces = "\u2007" * round((tail_width - tail.width - text_width(".") * len(point)) / text_width("0"))
        return Box(
            head.markup + tail.markup + point + spaces + "\u200b" * bool(point + spaces),
            head.width + tail_width,
        )

    def grid(self, grid: Grid) -> str:
        """Pandoc shares out the page by a table's rules if they are long. If not, Word sets the widths."""
        parts = [grid.header, *grid.groups]
        is_wide = sum(column_widths(row for rows in parts for row in rows)) > self.table_width / 2
        stretch = 8 if is_wide else 1
        groups = [
            [[cell._replace(width=stretch * (cell.width + 1.6)) for cell in row] for row in rows]
            for rows in parts
        ]
        return super().grid(Grid(groups[0], groups[1:], grid.align))

    def heading(self, content: Inline, level: int) -> str:
        if level:
            return super().heading(content, level)
        return f'::: {{custom-style="Title"}}\n{self.paragraph(content)}\n:::'

    def picture(self, block: Picture) -> str:
        from exactreg.document.pictures import address

        image = block.image()
        source = address(image, self.style, pixels=True)
        # An image in a paragraph of its own is a figure, with its words for a caption.
        return f"![{self.paragraph(block.caption)}]({source}){{width={min(image.width, 440):.0f}pt}}"
