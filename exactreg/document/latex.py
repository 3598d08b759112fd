"""LaTeX on standard packages, as a fragment or a whole document."""

import re
from collections.abc import Mapping, Sequence

from exactreg.document.blocks import Heading, Inline, Picture, spelt_link
from exactreg.document.boxes import Box
from exactreg.document.characters import TYPEWRITER, printable, text_width
from exactreg.document.displays import Display
from exactreg.document.figures import Figure, Style
from exactreg.document.images import Diagram, Raster
from exactreg.document.tex_characters import escaped, spelt
from exactreg.document.tex_drawing import TexDrawing, standing_alone
from exactreg.document.tex_packages import fragment, whole_file
from exactreg.document.writer import Grid, Writer

PACKAGES = r"\usepackage[T1]{fontenc} \usepackage{amsmath,booktabs,longtable}"
PREAMBLE = rf"""\documentclass{{article}}
\usepackage[a4paper,margin=22mm]{{geometry}}
\usepackage{{lmodern}}
{PACKAGES}"""
# A ragged margin cannot be overrun. The group keeps these settings out of the host document.
SETTINGS = r"""\begingroup\raggedright\frenchspacing\allowdisplaybreaks
\setlength{\parskip}{\medskipamount}\setlength{\belowdisplayshortskip}{\belowdisplayskip}"""
THEOREM = (
    r"""\begin{list}{}{\setlength{\leftmargin}{1em}\setlength{\rightmargin}{1em}\setlength{\topsep}{2pt}}"""
)
# In ems: the page above, and the narrowest line of the article class at 10, 11 or 12 points.
PAGE_WIDTH, FRAGMENT_WIDTH = 47, 32.5
SMALL_SCALE = 0.94
PAGE_LINES = 38  # Those of a table that fit on any page of the article class.
HEADINGS = ("section", "subsection", "subsubsection")
# In points, so that two pictures and some text share a page.
PICTURE_HEIGHT = 250


class LatexWriter(Writer):
    drawing: TexDrawing = TexDrawing()
    column_gap = 1.2
    # Longer tables may run over a page.
    unbroken_lines = 16
    page_break = "\\clearpage\n"
    rule = r"\noindent\hrulefill"
    tie = "~"
    isolate = "%s"
    break_point = r"\allowbreak{}"

    def __init__(self, style: Style, standalone: bool) -> None:
        super().__init__(style, standalone)
        self.width = PAGE_WIDTH if standalone else FRAGMENT_WIDTH
        self.table_width = self.width / SMALL_SCALE

    def text(self, text: str) -> Box:
        text = spelt(text)
        return Box(escaped(text), text_width(text))

    def emphasis(self, text: str) -> Box:
        box = self.text(text)
        return Box(rf"\emph{{{box.markup}}}", 1.15 * box.width)

    def strong(self, text: str, italic: bool) -> Box:
        box = self.emphasis(text) if italic else self.text(text)
        return Box(rf"\textbf{{{box.markup}}}", 1.15 * box.width)

    def link(self, text: str, address: str) -> Box:
        pieces = re.findall(r"[^/?&]{1,20}[/?&]*|[/?&]+", spelt_link(text, address))
        box = self.drawing.join([self.text(piece) for piece in pieces])
        return Box(self.break_point.join(part.markup for part in box.parts), box.width)

    def code(self, text: str) -> Box:
        box = self.text(text)
        width = TYPEWRITER * len(spelt(text)) + (0 if text.isascii() else box.width)
        return Box(rf"\texttt{{{box.markup}}}", width)

    def math(self, box: Box) -> Box:
        return box._replace(markup=f"${standing_alone(box.markup)}$" if box.markup else "")

    def padded(self, head: Box, tail: Box, tail_width: float) -> Box:
        rest = rf"\makebox[{tail_width:.2f}em][l]{{{self.math(tail).markup}}}" if tail_width else ""
        return Box(self.math(head).markup + rest, head.width + tail_width)

    def centred_cells(self, figures: Mapping[int, Figure], room: float) -> dict[int, Box]:
        """Authors edit and search the source of a journal's table, so each of its figures stays whole."""
        halves = {i: self.with_marks(figure, *self.halves(figure)) for i, figure in figures.items()}
        left, right = (max(half.width for half in side) for side in zip(*halves.values()))
        cells = {}
        for i, (head, tail) in halves.items():
            whole = self.math(self.drawing.join([head, tail])).markup
            cells[i] = Box(
                self.blank(left - head.width) + whole + self.blank(right - tail.width), left + right
            )
        return cells if left + right <= room else {}

    def blank(self, width: float) -> str:
        return rf"\hspace*{{{width:.2f}em}}" if width > 0.005 else ""

    def heading(self, content: Inline, level: int) -> str:
        # Large bold type is nearly twice as wide.
        return rf"\{HEADINGS[min(level, 2)]}*{{{self.flowing(content, self.width / 2)}}}"

    def items(self, items: Sequence[Inline], numbered: bool) -> str:
        kind = "enumerate" if numbered else "itemize"
        lines = [rf"\item{{}}{self.flowing(item, self.width - 3)}" for item in items]
        return "\n".join([rf"\begin{{{kind}}}\setlength{{\itemsep}}{{0pt}}", *lines, rf"\end{{{kind}}}"])

    def outline(self, items: Sequence[str], first: int | None) -> str:
        labels = ("" if first is None else f"[{first + index}.]" for index in range(len(items)))
        lines = [rf"\item{label}{{}}{item}" for label, item in zip(labels, items)]
        return "\n".join([r"\begin{itemize}\setlength{\itemsep}{0pt}", *lines, r"\end{itemize}"])

    def quotation(self, body: str) -> str:
        return "\n".join([r"\begin{list}{}{\setlength{\leftmargin}{2em}}\item\relax", body, r"\end{list}"])

    def verbatim(self, lines: Sequence[str]) -> str:
        # The verbatim environment could be closed from within, and cannot stand on a slide.
        count = int((self.width - 1) / (SMALL_SCALE * TYPEWRITER))
        parts = (line[start : start + count] for line in lines for start in range(0, len(line) or 1, count))
        rows = (r"\mbox{" + self.text(part).markup.replace(" ", "~") + "}" for part in parts)
        return r"{\small\ttfamily " + "\\\\\n".join(rows) + r"\par}"

    def theorem(self, heading: Inline, body: str) -> str:
        title = rf"\item\relax\textbf{{{self.flowing(heading, self.width / 2)}}}\par\nobreak"
        return "\n".join([THEOREM, title, body, r"\end{list}"])

    def anchor(self, name: str) -> str:
        return rf"\label{{exactreg:{name}}}"

    def contents(self, headings: Sequence[Heading]) -> str:
        pages = (rf"\dotfill\pageref{{exactreg:{each.anchor}}}" for each in headings)
        start, *items, end = self.items([each.content for each in headings], numbered=True).split("\n")
        return "\n".join([start, *(item + page for item, page in zip(items, pages, strict=True)), end])

    def picture(self, block: Picture) -> str:
        caption = self.flowing(block.caption, self.width - 4)
        below = rf"\par\nopagebreak\small\parbox{{0.9\linewidth}}{{\centering {caption}}}" if caption else ""
        return f"\\begin{{center}}\n{self.image(block.image(), PICTURE_HEIGHT)}{below}\n\\end{{center}}"

    def image(self, image: Diagram | Raster, height: float) -> str:
        """No larger than its natural size, the line, or `height` in points."""
        from exactreg.document.pictures import tex

        scale = min(1, 9.9 * self.width / image.width, height / image.height)
        return tex(image, scale, lambda label: self.line(label, self.width).markup)

    def comments(self, lines: Sequence[str]) -> str:
        return "\n".join(f"% {printable(line)}" for line in lines if self.standalone)

    def grid(self, grid: Grid) -> str:
        most = max(self.unbroken_lines, PAGE_LINES * grid.kept_whole)
        is_long = sum(map(len, [grid.header, *grid.groups])) > most
        lines = []
        if grid.header:
            lines += [r"\toprule", _rows(grid.header), r"\midrule", *[r"\endhead"] * is_long]
        lines.append("\n\\midrule\n".join(map(_rows, grid.groups)))
        lines += [r"\bottomrule"] * bool(grid.header)
        kind, place = ("longtable", "[l]") if is_long else ("tabular", "[t]")
        start = rf"{{\small\setlength{{\tabcolsep}}{{{self.column_gap / 2}em}}"
        start += rf"\begin{{{kind}}}{place}{{@{{}}{grid.align}@{{}}}}"
        return "\n".join([start, *filter(None, lines), rf"\end{{{kind}}}\par}}\smallskip"])

    def display(self, display: Display) -> str:
        if (only := display.only()) is not None:
            tag = self.drawing.tag("".join(display.tags))
            return f"\\[\n{only.markup.strip() or '{}'}{tag}\n\\]"
        return self.drawing.alignment(display, "alignat*")

    def page(self, title: Inline, body: str) -> str:
        # A display that starts a paragraph would stand below an empty line.
        for opening in ("\\[", "\\begin{alignat*}"):
            body = body.replace("\n\n" + opening, "\n" + opening)
        body = body or r"\mbox{}"
        if self.standalone:
            return whole_file(PREAMBLE, f"{SETTINGS}\n\n{body}\n\n\\endgroup")
        return fragment(PACKAGES, SETTINGS, body)


def _rows(rows: Sequence[Sequence[Box]]) -> str:
    return "\n".join(" & ".join(cell.markup for cell in row) + r" \\" for row in rows)
