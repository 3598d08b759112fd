"""Markdown for pandoc alone, which makes a Word file of it."""

from exactreg.document.blocks import Inline, Picture
from exactreg.document.boxes import Box
from exactreg.document.characters import SUPERSCRIPTS, text_width
from exactreg.document.figures import Figure
from exactreg.document.markdown import MarkdownNotation, MarkdownWriter
from exactreg.document.writer import Grid

_OPERATOR = r"\operatorname"


class WordNotation(MarkdownNotation):
    def typed(self, source: str, display: bool, width: float, room: float) -> str:
        from exactreg.document.tex_checking import checked

        return checked(source, basic=True).filled(self.words)

    def words(self, command: str, text: str) -> str:
        return (
            f"{command}{{{text.replace(' ', '')}}}"
            if command.startswith(_OPERATOR)
            else super().words(command, text)
        )


class WordWriter(MarkdownWriter):
    notation: WordNotation = WordNotation()
    # In ems: the line of pandoc's page, less a margin for Word's wider mathematics.
    width = table_width = 36
    page_break = '```{=openxml}\n<w:p><w:r><w:br w:type="page"/></w:r></w:p>\n```\n\n'
    column_gap = 2
    sets_any_letter = True

    def numeral(self, figure: Figure, room: float) -> Box:
        """A number is text, which can be searched for and copied to a spreadsheet."""
        box = self.notation.join(self.halves(figure))
        return box._replace(parts=()) if box.width <= room else super().numeral(figure, room)

    def halves(self, figure: Figure) -> tuple[Box, Box]:
        whole, point, decimals = figure.body.partition(".")
        power = "" if figure.exponent is None else "×10" + str(figure.exponent).translate(SUPERSCRIPTS)
        below = f"/{figure.denominator}" if figure.denominator else ""
        return self.text("≈" * figure.rounded + "−" * figure.negative + whole), self.text(
            point + decimals + power + below
        )

    def padded(self, head: Box, tail: Box, tail_width: float) -> Box:
        # A figure space is as wide as a digit, and a punctuation space as a point.
        point = "\u2008" * (tail_width > 0 and not tail.markup)
        spaces = "\u2007" * round((tail_width - tail.width - text_width(".") * len(point)) / text_width("0"))
        return Box(
            head.markup + tail.markup + point + spaces + "\u200b" * bool(point + spaces),
            head.width + tail_width,
        )

    def grid(self, grid: Grid) -> str:
        """Pandoc shares out the page by the widths of the cells, which have margins in Word."""
        groups = [
            [[cell._replace(width=cell.width + 2) for cell in row] for row in rows]
            for rows in [grid.header, *grid.groups]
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
