"""Markdown with pipe tables and `$` mathematics, as Jupyter and Quarto read it."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter

from exactreg.document.blocks import Inline, Picture
from exactreg.document.boxes import Box, column_widths, even_runs
from exactreg.document.characters import code_point, columns, printable, text_width
from exactreg.document.displays import Display
from exactreg.document.tex_characters import LETTER, MATH, mathematics
from exactreg.document.tex_drawing import TexDrawing, standing_alone
from exactreg.document.writer import Grid, Writer, hanging

# MathJax and KaTeX disagree on escapes inside \text, and agree on these outside it.
OUTSIDE_TEXT = {
    **{character: f"{{{command}}}" for character, command in MATH.items()},
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "<>*[]"},
    "\\": r"{\backslash}",
    "|": r"{\vert}",
    "^": r"\hat{\;}",
    "`": r"\grave{\;}",
    "~": r"{\sim}",
}
_SPECIAL = re.compile(r"[\\`*_{}\[\]|~^#@$]|-(?=-)|(?<=-)-|(?<=:):")
ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Jupyter looks for mathematics after it has removed backslashes, but not across elements.
DOLLAR = r"<span>\$</span>"
_LIST_MARKER = re.compile(r"^(\(?(?:\d+|[a-zA-Z]|[ivxIVX]+)(?=[.)](?: |$))|(?=[-+=:%]))")
# Stands after a closing delimiter until its neighbour is known. No printable text holds it.
END = "\0"
# Likewise before a link, which a ! would turn into a picture.
LINK = "\1"
RULES = {"l": ":{}-", "r": "-{}:", "c": ":{}:"}


class MarkdownDrawing(TexDrawing):
    no_page_break = ""

    def name(self, text: str) -> Box:
        text = printable(text)
        markup = ""
        for is_math, run in groupby(LETTER.findall(text), lambda letter: bool(_outside_text(letter))):
            letters = list(run)
            markup += "".join(map(_outside_text, letters)) if is_math else rf"\text{{{''.join(letters)}}}"
        return Box(markup, text_width(text))

    def typed(self, source: str, display: bool, width: float, room: float) -> str:
        """Spaces keep a reader that knows no mathematics from finding a tag or a link in it."""
        from exactreg.document.tex_checking import checked

        markup = checked(source).filled(self.words)
        if not display:
            # A bar would end a table's cell. An array's own rules have no other spelling.
            markup = re.sub(
                r"(?<=\\begin{array}){[^}]*}", lambda columns: columns[0].replace("|", ""), markup
            )
            markup = re.sub(r"\\?\|", lambda bar: r"\vert " if bar[0] == "|" else r"\Vert ", markup)
        return re.sub(r"<(?! )|\](?=[(\[:])|{(?=<)", r"\g<0> ", markup).strip()

    def words(self, command: str, text: str) -> str:
        markup = super().words(command, text)
        return (
            markup if markup.count("\\") == markup.count("{") == 1 and markup[-1] == "}" else f"{{{markup}}}"
        )


class MarkdownWriter(Writer):
    drawing: MarkdownDrawing = MarkdownDrawing()
    # In ems: the line of Quarto's PDF, on which a wider table would print one number over the next.
    width = 40
    table_width = 38
    column_gap = 1
    sets_any_letter = False

    def text(self, text: str) -> Box:
        return self._with_mathematics(text, _escaped)

    def emphasis(self, text: str) -> Box:
        return self._with_mathematics(text, _emphasised)

    def strong(self, text: str, italic: bool) -> Box:
        return self._with_mathematics(text, lambda run: _emphasised(run, 2 + italic))

    def link(self, text: str, address: str) -> Box:
        box = self.text(text)
        return Box(f"{LINK}[{box.markup}]({address})", box.width)

    def code(self, text: str) -> Box:
        return self._with_mathematics(text, _code)

    def _with_mathematics(self, text: str, markup_of: Callable[[str], str]) -> Box:
        """Greek letters and signs go between dollars: on the way to PDF, TeX's text fonts would drop them."""
        text = printable(text)
        if text.isascii() or self.sets_any_letter:
            return Box(markup_of(text), text_width(text))
        markup = ""
        letters = LETTER.findall(unicodedata.normalize("NFC", text))
        for is_math, run in groupby(letters, lambda letter: bool(mathematics(letter))):
            if is_math:
                markup += "$" + "".join(f"{{{mathematics(letter)}}}" for letter in run) + "$" + END
            else:
                markup += markup_of("".join(run))
        return Box(markup, text_width(text))

    def math(self, box: Box) -> Box:
        return box._replace(markup=f"${standing_alone(box.markup)}${END}" if box.markup else "")

    def heading(self, content: Inline, level: int) -> str:
        return f"{'#' * min(level + 2, 6)} {self.paragraph(content)}"

    def paragraph(self, content: Inline) -> str:
        return _LIST_MARKER.sub(r"\1\\", _closed(self.flowing(content, self.width)))

    def theorem(self, heading: Inline, body: str) -> str:
        return self.quotation(f"**{self.paragraph(heading)}**\n\n{body}")

    def outline(self, items: Sequence[str], first: int | None) -> str:
        return hanging(items, first)

    def verbatim(self, lines: Sequence[str]) -> str:
        code = "\n".join(lines)
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
        return f"{fence}\n{code}\n{fence}"

    def quotation(self, body: str) -> str:
        # Jupyter would take the marks of a quotation for part of a display that has several lines.
        body = re.sub(r"(?ms)^\$\$\n.*?\n\$\$$", lambda found: found[0].replace("\n", " "), body)
        return "\n".join(f"> {line}".rstrip() for line in body.split("\n"))

    def items(self, items: Sequence[Inline], numbered: bool) -> str:
        labels = (f"{number}." if numbered else "-" for number in range(1, len(items) + 1))
        return "\n".join(f"{label} {self.paragraph(item)}" for label, item in zip(labels, items))

    def picture(self, block: Picture) -> str:
        """The caption is a paragraph, since most readers of Markdown hide an image's own words."""
        from exactreg.document.pictures import address

        image = f"![]({address(block.image(), self.style, pixels=True)})"
        return f"{image}\n\n{self.paragraph(block.caption)}".rstrip()

    def grid(self, grid: Grid) -> str:
        header = [" ".join(line[i].markup for line in grid.header).strip() for i in range(len(grid.align))]
        body = ([cell.markup for cell in row] for group in grid.groups for row in group)
        rows = [list(map(_closed, row)) for row in (header, *body)]
        # Pandoc shares out the page by the lengths of these rules, so they follow the typeset widths.
        ems = column_widths([*grid.header, *(row for group in grid.groups for row in group)])
        dashes = ("-" * max(1, round(2 * width) - 1) for width in ems)
        rows.insert(1, [RULES[side].format(rule) for side, rule in zip(grid.align, dashes)])
        widths = [max(map(columns, column)) for column in zip(*rows)]
        lines = ([cell + " " * (width - columns(cell)) for cell, width in zip(row, widths)] for row in rows)
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def display(self, display: Display) -> str:
        """In a PDF no display runs over a page, so a tall one is written as several."""
        display = display.with_tags_in_a_column(self.drawing, 2)  # No \tag works in every reader.
        rows = [(number, row) for number, group in enumerate(display.groups) for row in group]
        heights = [max(cell.height for cell in row) for _, row in rows]
        parts = (
            [[row for _, row in group] for _, group in groupby(rows[run], itemgetter(0))]
            for run in even_runs(heights, self.drawing.page_height)
        )
        return "\n\n".join(self._between_dollars(Display(groups, display.align)) for groups in parts)

    def _between_dollars(self, display: Display) -> str:
        only = display.only()
        body = self.drawing.alignment(display, "alignedat") if only is None else only.markup.strip()
        # To Markdown, a line that starts with a sign would start a list.
        return "$$\n" + re.sub(r"(?m)^(?=[-+>] )", "{}", body) + "\n$$"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text).translate(ENTITIES).replace(r"\$", DOLLAR)


def _emphasised(text: str, stars: int = 1) -> str:
    return re.sub(r"\S(.*\S)?", rf"{'*' * stars}\g<0>{'*' * stars}", _escaped(text)) + END


def _code(text: str) -> str:
    # Between backticks these two would end the span or the table's cell.
    if "`" in text or "|" in text:
        return f"<code>{_escaped(text)}</code>"
    return re.sub(r"\S(.*\S)?", r"`\g<0>`", text) + END


def _outside_text(letter: str) -> str:
    """The mathematics for a character and its accents, or "" if they belong inside \\text."""
    if letter not in OUTSIDE_TEXT and (markup := mathematics(letter)):
        return f"{{{markup}}}"
    if letter[0] not in OUTSIDE_TEXT and not unicodedata.combining(letter[0]):
        return ""
    # KaTeX refuses an accent that has no letter to stand on.
    return "".join(OUTSIDE_TEXT.get(part) or rf"\text{{{code_point(part)}}}" for part in letter)


def _closed(markup: str) -> str:
    """An empty comment follows a closing delimiter where the next character would stop it closing."""
    markup = markup.replace("!" + LINK, r"\!").replace(LINK, "")
    return re.sub(f"{END}(?=[$`*0-9])", "<!-- -->", markup).replace(END, "")
