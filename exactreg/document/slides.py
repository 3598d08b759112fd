r"""Slides for beamer. Each heading begins a frame, and what does not fit continues on the next.

Heights are estimated here. TeX then measures each frame and each display, and shrinks one that is too large.
"""

import copy
from collections.abc import Iterator, Sequence
from itertools import pairwise

from exactreg.document import blocks
from exactreg.document.blocks import Block, Heading, Inline
from exactreg.document.boxes import Box
from exactreg.document.characters import isolated
from exactreg.document.displays import Display, DisplayLayout
from exactreg.document.figures import Style
from exactreg.document.frames import Piece, frames, parts_of, whole, written
from exactreg.document.latex import PACKAGES, SMALL_SCALE, LatexWriter
from exactreg.document.measured import TALL
from exactreg.document.tex_notation import TexNotation
from exactreg.document.writer import Grid, _grids

PREAMBLE = rf"""\documentclass[10pt,aspectratio=169]{{beamer}}
\usepackage{{lmodern}}
{PACKAGES}"""
LOOK = r"""\usefonttheme[onlymath]{serif}
\definecolor{accent}{HTML}{1F5FA8}
\setbeamercolor{structure}{fg=accent}
\setbeamercolor{block title}{bg=accent!16}
\setbeamercolor{block body}{bg=accent!6}
\setbeamerfont{frametitle}{size=\large,series=\bfseries}
\setbeamerfont{block title}{size=\normalsize,series=\bfseries}
\setbeamersize{text margin left=8mm,text margin right=8mm}
\setbeamertemplate{navigation symbols}{}
\setbeamertemplate{frametitle}{\vskip3mm\raggedright\strut\insertframetitle\strut\par}
\setbeamertemplate{footline}{\hfill\scriptsize\color{black!60}\insertframenumber\hspace*{8mm}\vskip2mm}
\newsavebox{\slidebox}
\newsavebox{\centredbox}
% The body of a frame whose title has #1 lines. It shrinks if it is too high.
\newenvironment{fitted}[1]
  {\edef\slideroom{\the\dimexpr\textheight-23pt-14pt*#1}\begin{lrbox}{\slidebox}\begin{minipage}[b]{\linewidth}
   \raggedright\frenchspacing\setlength{\parskip}{6pt}}
  {\par\vspace{0pt}\end{minipage}\end{lrbox}%
   \ifdim\dimexpr\ht\slidebox+\dp\slidebox>\slideroom
     \typeout{Frame \insertframenumber\space shrinks from \the\ht\slidebox\space to \slideroom}%
     \resizebox*{!}{\slideroom}{\usebox{\slidebox}}\else\usebox{\slidebox}\fi}
% A display or a table. It shrinks if it is too wide.
\newcommand{\centred}[1]{\par\sbox{\centredbox}{#1}\vspace{7pt}\nointerlineskip\centerline{%
  \ifdim\wd\centredbox>\linewidth\resizebox{\linewidth}{!}{\usebox{\centredbox}}\else\usebox{\centredbox}\fi}%
  \nointerlineskip\vspace{2pt}}
\newcommand{\reason}{\color{accent}}"""
# In ems: the line of a frame, and of its title.
WIDTH, TITLE_WIDTH = 40.5, 28
# In points: a frame below a title of one line, the lines of each kind of text, and the space between blocks.
HEIGHT, TITLE_LINE, LINE, SMALL_LINE, GAP = 204, 14, 12, 11, 6
# The cost of beginning a frame within a list, table or chain, within a sentence or step, and at a display.
BETWEEN, WITHIN, AT_DISPLAY = 7, 40, 4
CONTINUED = r" {\mdseries\small(continued)}"


class SlideNotation(TexNotation):
    page_height = 13
    no_page_break = ""


class SlideWriter(LatexWriter):
    notation = SlideNotation()
    unbroken_lines = HEIGHT

    def __init__(self, style: Style, standalone: bool) -> None:
        super().__init__(style, True)
        self.width, self.table_width = WIDTH, WIDTH / SMALL_SCALE

    def write(self, title: Inline, content: Sequence[Block]) -> str:
        sections: list[tuple[Heading, list[Piece]]] = [(Heading(title, 0), [])]
        for item in self._pieces(content):
            if isinstance(item, Heading):
                sections.append((item, []))
            else:
                sections[-1][1].append(item)
        slides: list[str] = []
        for heading, pieces in sections:
            if pieces:
                slides += self._frames(heading.content, pieces)
            elif heading.level:
                slides.append(self._divider(heading.content, r"\Large"))
        if not slides or (title and (len(slides) > 1 or len(sections) > 1)):
            slides.insert(0, self._divider(title, r"\LARGE"))
        notes = [self.comments(block.lines) for block in content if isinstance(block, blocks.Comments)]
        body = isolated("\n\n".join([*notes, *slides]), self.isolate)
        return f"{PREAMBLE}\n{LOOK}\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}"

    def _divider(self, title: Inline, size: str) -> str:
        font = rf"\centering\color{{accent}}\bfseries\boldmath{size}"
        words = rf"{font} {self.flowing(title, self.width / 2)}\strut"
        return f"\\begin{{frame}}[c]\n\\begin{{fitted}}{{1}}\n{words}\n\\end{{fitted}}\n\\end{{frame}}"

    def _frames(self, heading: Inline, pieces: Sequence[Piece]) -> Iterator[str]:
        title = self.flowing(heading, TITLE_WIDTH)
        if len(lines := self.wrapped(heading, TITLE_WIDTH)) > 2:
            title, pieces = lines[0].markup + r"\,\ldots", [self._paragraph(heading), *pieces]
        depth = 1 if self.line(heading, TITLE_WIDTH).width <= TITLE_WIDTH - 3 or len(lines) > 2 else 2
        for number, parts in enumerate(frames(parts_of(pieces), HEIGHT - TITLE_LINE * (depth - 1))):
            head = rf"\frametitle{{\boldmath {title}{CONTINUED * bool(number)}}}" if title else ""
            body = f"\\begin{{fitted}}{{{depth}}}\n{written(parts)}\n\\end{{fitted}}"
            yield f"\\begin{{frame}}[t]{head}\n{body}\n\\end{{frame}}"

    def _pieces(self, content: Sequence[Block]) -> Iterator[Piece | Heading]:
        layout = DisplayLayout(self.notation, self.style, self.width - self.notation.em, reasons_beside=True)
        for block in content:
            match block:
                case Heading():
                    yield block
                case blocks.Comments():
                    pass
                case blocks.Styled(inner, style):
                    styled = copy.copy(self)
                    styled.style = style
                    yield from styled._pieces(inner)
                case blocks.Message(lines, details):
                    yield from map(self._paragraph, lines)
                    yield from self._pieces(details)
                case blocks.Theorem():
                    yield self._theorem(block)
                case blocks.Paragraph():
                    yield self._paragraph(block.content)
                case blocks.Items(items, numbered):
                    yield self._items(items, numbered)
                case blocks.Contents(headings):
                    yield self._items([heading.content for heading in headings], True)
                case blocks.Facts(pairs):
                    yield from self._pieces([blocks.Table((), pairs, "ll")])
                case blocks.Table():
                    yield from map(self._grid, _grids(self, block))
                case blocks.Picture():
                    yield self._picture(block)
                case blocks.Equation(expression, tag):
                    yield self._display(layout.equation(expression, tag))
                case blocks.Chain(_, steps):
                    equalities = next((n for n, step in enumerate(steps) if step.sign != "="), len(steps))
                    yield self._display(layout.chain(block), equalities)
                case blocks.System(terms) if terms:
                    yield self._display(layout.system(block))
                case _ if markup := self._block(block):
                    yield whole(markup, GAP + LINE * (markup.count("\n") + 1))

    def _height(self, content: Inline, room: float) -> float:
        return sum(LINE * _lines([line]) for line in self.wrapped(content, room))

    def _paragraph(self, content: Inline) -> Piece:
        lines = self.wrapped(content, self.width)

        def markup(run: range) -> str:
            is_whole = len(run) == len(lines)
            return self.paragraph(content) if is_whole else " ".join(lines[n].markup for n in run)

        return Piece([LINE * _lines([line]) for line in lines], [0, *[WITHIN] * len(lines)], GAP, markup)

    def _items(self, items: Sequence[Inline], numbered: bool) -> Piece:
        def markup(run: range) -> str:
            opening, rest = self.items([items[n] for n in run], numbered).split("\n", 1)
            count = rf"\setcounter{{enumi}}{{{run.start}}}" if numbered and run.start else ""
            return rf"{opening}\setlength{{\parskip}}{{3pt}}{count}" + f"\n{rest}"

        heights = [self._height(item, self.width - 2) + 3 for item in items]
        return Piece(heights, [AT_DISPLAY, *[BETWEEN] * len(items)], GAP, markup)

    def _theorem(self, block: blocks.Theorem) -> Piece:
        parts = parts_of(each for each in self._pieces(block.blocks) if isinstance(each, Piece))
        title = self.flowing(block.heading, self.width / 2)

        def markup(run: range) -> str:
            head = rf"\begin{{block}}{{\boldmath {title}{CONTINUED * bool(run.start)}}}\raggedright"
            return f"{head}\n{written(parts[run.start : run.stop])}\n\\end{{block}}"

        heights = [piece.heights[place] + piece.margin * (place == 0) for piece, place in parts]
        costs = [0, *(2 * BETWEEN + piece.costs[place] for piece, place in parts[1:])]
        return Piece(heights or [0], costs, self._height(block.heading, 0.85 * self.width) + 2 * GAP, markup)

    def _grid(self, grid: Grid) -> Piece:
        rows = [(number, row) for number, group in enumerate(grid.groups) for row in group] or [(0, [])]

        def markup(run: range) -> str:
            groups: dict[int, list[list[Box]]] = {}
            for number, row in rows[run.start : run.stop]:
                groups.setdefault(number, []).append(row)
            return f"\\centred{{{self.grid(grid._replace(groups=list(groups.values())))}}}"

        rules = [0, *(5 * (above != below) for (above, _), (below, _) in pairwise(rows))]
        heights = [SMALL_LINE * _lines(row) + rule for (_, row), rule in zip(rows, rules)]
        # A row without a stub is the rest of the row above.
        costs = [AT_DISPLAY, *(BETWEEN if row and row[0].markup else 2 * BETWEEN for _, row in rows[1:])]
        header = sum(SMALL_LINE * _lines(row) for row in grid.header) + 12 * bool(grid.header)
        return Piece(heights, costs, header + GAP + 3, markup)

    def _picture(self, block: blocks.Picture) -> Piece:
        caption = self.flowing(block.caption, self.width)
        below = SMALL_LINE / LINE * self._height(block.caption, self.table_width) + GAP if caption else 0
        drawn = block.image()
        height = min(drawn.height, max(HEIGHT - TITLE_LINE - below, HEIGHT / 2))
        image = self.image(drawn, height)
        height = min(height, 9.9 * self.width * drawn.height / drawn.width)
        return whole(rf"{{\centering{image}\par\small {caption}\par}}", height + below + GAP)

    def _display(self, display: Display, equalities: int = -1) -> Piece:
        """The first `equalities` steps of a chain keep its left side's value, so a frame can repeat it."""
        steps = list(display.steps)
        if display.align == "rll":
            reasons = [[*row[:2], _coloured(row[2])] for row in display.groups[0]]
            display = display._replace(groups=[reasons])
        display = display.with_tags_in_a_column(self.notation, 2)
        rows = [(number, row) for number, group in enumerate(display.groups) for row in group]

        def markup(run: range) -> str:
            groups: dict[int, list[list[Box]]] = {}
            for place in run:
                number, row = rows[place]
                if place == run.start and place in steps[1:]:
                    left = rows[0][1][0]
                    is_equal = steps.index(place) <= equalities and left.markup
                    row = [left if is_equal else Box(r"\cdots", 1), *row[1:]]
                groups.setdefault(number, []).append(row)
            return self.display(Display(list(groups.values()), display.align))

        gaps = [0, *(9 * (above != below) for (above, _), (below, _) in pairwise(rows))]
        heights = [LINE * _lines(row) + 3 + gap for (_, row), gap in zip(rows, gaps)]
        costs = [BETWEEN if not steps or place in steps else WITHIN for place in range(1, len(rows))]
        return Piece(heights, [AT_DISPLAY, *costs], GAP - 1, markup)

    def display(self, display: Display) -> str:
        display = display.with_tags_in_a_column(self.notation, 2)
        only = display.only()
        body = self.notation.alignment(display, "alignedat") if only is None else only.markup.strip()
        return f"\\centred{{$\\displaystyle\n{body}$}}"


def _lines(row: Sequence[Box]) -> float:
    """A script or two do not push lines apart, and a fraction within a fraction is set small."""
    height = max((cell.height for cell in row), default=1)
    has_matrix = any(r"\begin" in cell.markup for cell in row)
    return 1 if height <= TALL else height if has_matrix else min(height, 2 + (height - 2) / 3)


def _coloured(reason: Box) -> Box:
    return reason._replace(markup=rf"{{\reason {reason.markup}}}") if reason.markup else reason
