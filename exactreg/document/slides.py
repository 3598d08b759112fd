r"""Slides for beamer. Each heading begins a frame, and what does not fit continues on the next.

Heights are estimated here. TeX then measures each frame and each display, and shrinks one that is too large.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, starmap

from exactreg.document import blocks
from exactreg.document.blocks import Block, Heading, Inline
from exactreg.document.boxes import Box
from exactreg.document.characters import isolated, printable
from exactreg.document.displays import Display, DisplayLayout
from exactreg.document.expressions import Tex
from exactreg.document.figures import Style
from exactreg.document.frames import (
    Part,
    Piece,
    cost_between,
    enclosing,
    frames,
    parts_of,
    rounded_in,
    whole,
    written,
)
from exactreg.document.latex import PACKAGES, SMALL_SCALE, LatexWriter
from exactreg.document.measured import TALL
from exactreg.document.rounding import rounding_note
from exactreg.document.tex_drawing import TexDrawing
from exactreg.document.tex_packages import whole_file
from exactreg.document.writer import Grid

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
\newcommand{\slidenote}{}
\setbeamertemplate{footline}{\scriptsize\color{black!65}%
  \hspace*{8mm}\smash{\slidenote}\hfill\insertframenumber\hspace*{8mm}\vskip2mm}
\newsavebox{\slidebox}
\newsavebox{\centredbox}
\newlength{\tomargin}
% The body of a frame whose title has #1 lines. It shrinks if it is too high.
\newenvironment{fitted}[1]
  {\edef\slideroom{\the\dimexpr\textheight-23pt-14pt*#1}\begin{lrbox}{\slidebox}\begin{minipage}[b]{\linewidth}
   \raggedright\frenchspacing\setlength{\parskip}{6pt}}
  {\par\vspace{0pt}\end{minipage}\end{lrbox}%
   \ifdim\dimexpr\ht\slidebox+\dp\slidebox>\slideroom
     \typeout{Frame \insertframenumber\space shrinks from \the\ht\slidebox\space to \slideroom}%
     \resizebox*{!}{\slideroom}{\usebox{\slidebox}}\else\usebox{\slidebox}\fi}
% A display or a table. It shrinks if it is too wide.
\newcommand{\centred}[1]{\par\sbox{\centredbox}{#1}%
  \setlength{\tomargin}{\dimexpr(\linewidth-\wd\centredbox)/2}\sbox{\centredbox}{#1}%
  \vspace{7pt}\nointerlineskip\centerline{%
  \ifdim\wd\centredbox>\linewidth\resizebox{\linewidth}{!}{\usebox{\centredbox}}\else\usebox{\centredbox}\fi}%
  \nointerlineskip\vspace{2pt}}
\newcommand{\numbered}[1]{\rlap{\hspace{\ifdim\tomargin<2em 2em\else\tomargin\fi}\llap{#1}}}
\newenvironment{points}{\begin{list}{}{\setlength{\leftmargin}{2em}\setlength{\labelwidth}{1.5em}%
  \setlength{\topsep}{0pt}\setlength{\partopsep}{0pt}\setlength{\itemsep}{0pt}\setlength{\parsep}{5pt}}}
  {\end{list}}
\newcommand{\reason}{\color{accent}}"""
# In ems: the line of a frame, and of its title.
WIDTH, TITLE_WIDTH = 40.5, 28
# The width of a slide's text, against the roman type that is measured.
SANS_SCALE = 0.96
# In points: a frame below a title of one line, the lines of each kind of text, and the space between blocks.
HEIGHT, TITLE_LINE, LINE, SMALL_LINE, GAP = 204, 14, 12, 11, 6
# In points. A picture shrinks this far to share a frame with the words that introduce it.
PICTURE_HEIGHT = 145
# The cost of beginning a frame within a list, table or chain, within a sentence or step, and at a display.
BETWEEN, WITHIN, AT_DISPLAY = 7, 40, 4
CONTINUED = r" {\mdseries\small(continued)}"
_ALIGNMENT = re.compile(r"(?P<begin>\\begin\{(aligned|gathered)\})(?P<rows>.*)(?P<end>\\end\{\2\})")


class SlideDrawing(TexDrawing):
    page_height = 13
    no_page_break = ""


class SlideWriter(LatexWriter):
    drawing = SlideDrawing()
    unbroken_lines = HEIGHT
    gap: float = GAP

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
        for is_bare, run in groupby(sections, lambda section: not section[1]):
            if not is_bare:
                slides += (
                    frame for heading, pieces in run for frame in self._frames(heading.content, pieces)
                )
            elif headings := [heading.content for heading, _ in run if heading.level]:
                slides.append(self._divider(headings, r"\Large"))
        if not slides or (title and (len(slides) > 1 or len(sections) > 1)):
            slides.insert(0, self._divider([title], r"\LARGE"))
        notes = [self.comments(block.lines) for block in content if isinstance(block, blocks.Comments)]
        body = isolated("\n\n".join([*notes, *slides]), self.isolate)
        return whole_file(f"{PREAMBLE}\n{LOOK}", f"\n{body}\n")

    def _divider(self, titles: Sequence[Inline], size: str) -> str:
        font = rf"\centering\color{{accent}}\bfseries\boldmath{size}"
        words = font + "".join(f"\n{self.flowing(title, self.width / 2)}\\strut\\par" for title in titles)
        return f"\\begin{{frame}}[c]\n\\begin{{fitted}}{{1}}\n{words}\n\\end{{fitted}}\n\\end{{frame}}"

    def _frames(self, heading: Inline, pieces: Sequence[Piece]) -> Iterator[str]:
        title = self.flowing(heading, TITLE_WIDTH)
        if len(lines := self.wrapped(heading, TITLE_WIDTH)) > 2:
            title, pieces = lines[0].markup + r"\,\ldots", [self._paragraph(heading), *pieces]
        depth = 1 if self.line(heading, TITLE_WIDTH).width <= TITLE_WIDTH - 3 or len(lines) > 2 else 2
        for number, parts in enumerate(frames(parts_of(pieces), HEIGHT - TITLE_LINE * (depth - 1))):
            head = rf"\frametitle{{\boldmath {title}{CONTINUED * bool(number)}}}" if title else ""
            with rounding_note() as note:
                body = f"\\begin{{fitted}}{{{depth}}}\n{written(parts)}\n\\end{{fitted}}"
            frame = f"\\begin{{frame}}[t]{head}\n{body}\n\\end{{frame}}"
            note.figures = rounded_in(parts)
            yield f"{{\\renewcommand{{\\slidenote}}{{{note.take()}}}\n{frame}}}" if note.figures else frame

    def _pieces(self, content: Sequence[Block]) -> Iterator[Piece | Heading]:
        for block in content:
            if isinstance(block, Heading):
                yield block
            elif isinstance(block, blocks.Styled):
                yield from self.styled(block.style)._pieces(block.blocks)
            elif isinstance(block, blocks.Message):
                yield from self._pieces([*map(blocks.Paragraph, block.lines), *block.details])
            else:
                with rounding_note() as note:
                    pieces = [piece for piece in self._measured(block) if piece.heights]
                yield from (piece._replace(rounded=[*piece.rounded, *note.figures]) for piece in pieces)

    def _measured(self, block: Block) -> Iterator[Piece]:
        layout = DisplayLayout(self.drawing, self.style, self.width - self.drawing.em, reasons_beside=True)
        match block:
            case blocks.Comments():
                pass
            case blocks.Paragraph():
                yield self._paragraph(block.content)
            case blocks.Theorem():
                yield self._theorem(block)
            case blocks.Quotation(inner):
                parts = self._within(inner)
                costs = [0, *starmap(cost_between, pairwise(parts))]
                yield enclosing(
                    parts, costs, 0, lambda run: self.quotation(written(parts[run.start : run.stop]))
                )
            case blocks.Outline(entries, first):
                yield self._outline(entries, first)
            case blocks.Items(items, numbered):
                yield self._outline([[blocks.Paragraph(item)] for item in items], 1 if numbered else None)
            case blocks.Contents(headings):
                yield self._outline([[blocks.Paragraph(heading.content)] for heading in headings], 1)
            case blocks.Verbatim(lines):
                yield self._verbatim(list(map(printable, lines)))
            case blocks.Table() | blocks.Facts():
                yield from map(self._grid, self.grids(block))
            case blocks.Picture():
                yield self._picture(block)
            case blocks.Equation(Tex() as typed, "", ending) if piece := self._typed_rows(typed, ending):
                yield piece
            case blocks.Equation(expression, tag, ending):
                yield self._display(layout.equation(expression, tag, ending))
            case blocks.Chain(_, steps):
                equalities = next((n for n, step in enumerate(steps) if step.sign != "="), len(steps))
                yield self._display(layout.chain(block), equalities)
            case blocks.System(terms) if terms:
                yield self._display(layout.system(block))
            case _ if markup := self._block(block):
                yield whole(markup, GAP + LINE)

    def _within(self, content: Sequence[Block], ems: float = 2) -> list[Part]:
        """The parts of a list's item, a quotation or a theorem. A heading there begins no frame."""
        inner = self.narrower(ems)
        return parts_of(
            whole(rf"\textbf{{{inner.paragraph(each.content)}}}", GAP + LINE)
            if isinstance(each, Heading)
            else each
            for each in inner._pieces(content or [blocks.Paragraph()])
        )

    def _height(self, content: Inline, room: float) -> float:
        return sum(map(_text_height, self.wrapped(content, room)))

    def _paragraph(self, content: Inline) -> Piece:
        lines = self.wrapped(content, self.width / SANS_SCALE)

        def markup(run: range) -> str:
            is_whole = len(run) == len(lines)
            return self.paragraph(content) if is_whole else " ".join(lines[n].markup for n in run)

        # "Proof." is a good start for a frame, and the rest of a sentence is a bad one.
        first, *rest = [*blocks.spans(content)] or [""]
        is_opening = isinstance(first, blocks.Emphasis) and bool(rest)
        cost = BETWEEN * ((isinstance(first, str) and first[:1].islower()) - is_opening)
        heights, costs = list(map(_text_height, lines)), [cost, *[WITHIN] * len(lines)]
        introduces = lines[-1].markup.rstrip().endswith(":")
        return Piece(heights, costs, self.gap, markup, cost_after=3 * BETWEEN * introduces)

    def _outline(self, entries: Sequence[Sequence[Block]], first: int | None) -> Piece:
        numbered = [(number, part) for number, entry in enumerate(entries) for part in self._within(entry)]

        def markup(run: range) -> str:
            shown = groupby(numbered[run.start : run.stop], lambda pair: pair[0])
            items = [written([part for _, part in pairs]) for _, pairs in shown]
            return self.outline(items, None if first is None else first + numbered[run.start][0])

        costs = [
            BETWEEN + (one == other) * (BETWEEN + cost_between(above, below))
            for (one, above), (other, below) in pairwise(numbered)
        ]
        return enclosing([part for _, part in numbered], [AT_DISPLAY, *costs], 0, markup)

    def outline(self, items: Sequence[str], first: int | None) -> str:
        """Beamer's own lists nest only three deep."""
        labels = (r"\textbullet" if first is None else f"{first + n}." for n in range(len(items)))
        lines = [rf"\item[\color{{accent}}{label}]{{}}{item}" for label, item in zip(labels, items)]
        return "\n".join([r"\begin{points}", *lines, r"\end{points}"])

    def quotation(self, body: str) -> str:
        return f"\\begin{{points}}\\item[]{{}}{body}\n\\end{{points}}"

    def _verbatim(self, lines: Sequence[str]) -> Piece:
        heights = [SMALL_LINE * (self.verbatim([line]).count("\n") + 1) for line in lines]
        costs = [AT_DISPLAY, *[BETWEEN] * len(lines)]
        return Piece(heights, costs, GAP, lambda run: self.verbatim(lines[run.start : run.stop]))

    def _theorem(self, block: blocks.Theorem) -> Piece:
        close = self.narrower(0)
        close.gap = GAP / 2
        parts = close._within(block.blocks, 0)
        title = self.flowing(block.heading, self.width / 2)

        def markup(run: range) -> str:
            head = rf"\begin{{block}}{{\boldmath {title}{CONTINUED * bool(run.start)}}}\raggedright"
            head += rf"\setlength{{\parskip}}{{{close.gap:g}pt}}"
            return f"{head}\n{written(parts[run.start : run.stop])}\n\\end{{block}}"

        costs = [0, *(3 * BETWEEN + cost_between(*pair) for pair in pairwise(parts))]
        return enclosing(parts, costs, self._height(block.heading, 0.85 * self.width) + 2 * GAP, markup)

    def _grid(self, grid: Grid) -> Piece:
        rows = [(number, row) for number, group in enumerate(grid.groups) for row in group] or [(0, [])]

        def markup(run: range) -> str:
            groups: dict[int, list[list[Box]]] = {}
            for number, row in rows[run.start : run.stop]:
                groups.setdefault(number, []).append(row)
            return f"\\centred{{{self.grid(grid._replace(groups=list(groups.values())))}}}"

        rules = [0, *(5 * (above != below) for (above, _), (below, _) in pairwise(rows))]
        heights = [SMALL_LINE * _lines(row) + rule for (_, row), rule in zip(rows, rules)]
        # A row without a stub is the rest of the row above. No row or two should stand alone.
        costs = [0] + [
            2 * BETWEEN if row and row[0].markup and 3 <= place <= len(rows) - 3 else WITHIN
            for place, (_, row) in enumerate(rows[1:], 1)
        ]
        header = sum(SMALL_LINE * _lines(row) for row in grid.header) + 12 * bool(grid.header)
        return Piece(heights, costs, header + GAP + 3, markup)

    def _picture(self, block: blocks.Picture) -> Piece:
        caption = self.flowing(block.caption, self.width)
        below = SMALL_LINE / LINE * self._height(block.caption, self.table_width) + GAP if caption else 0
        drawn = block.image()
        largest = min(drawn.height, 9.9 * self.width * drawn.height / drawn.width)
        least = min(largest, PICTURE_HEIGHT, max(HEIGHT - TITLE_LINE - below, HEIGHT / 2))

        def grown(extra: float) -> Piece:
            height = min(least + extra, largest)
            markup = rf"\smallskip{{\centering{self.image(drawn, height)}\par\small {caption}\par}}"
            return whole(markup, height + below + 2 * GAP)

        return grown(0)._replace(grown=grown)

    def _display(self, display: Display, equalities: int = -1) -> Piece:
        """The first `equalities` steps of a chain keep its left side's value, so a frame can repeat it."""
        steps = list(display.steps)
        if display.align == "rll":
            reasons = [[*row[:2], _coloured(row[2])] for row in display.groups[0]]
            display = display._replace(groups=[reasons])
        display = self._tagged(display)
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
        if steps:
            # One equation on several lines is worse to divide than a chain of reasoning.
            cost = BETWEEN if display.align.startswith("rll") else 3 * BETWEEN
            costs = [cost if place in steps[1:] else WITHIN for place in range(1, len(rows))]
        else:
            # A system's equations are its groups, or else its rows.
            costs = [BETWEEN if gap or not any(gaps) else WITHIN for gap in gaps[1:]]
        return Piece(heights, [AT_DISPLAY, *costs], GAP - 1, markup)

    def _typed_rows(self, typed: Tex, ending: str) -> Piece | None:
        """A user's display of several rows, which may go on over frames as a chain does."""
        from exactreg.document.tex_checking import checked

        found = _ALIGNMENT.fullmatch(checked(typed.source).filled(self.drawing.words))
        if not found or len(rows := _rows_of(found["rows"])) < 2:
            return None
        rows[-1] += ending
        height = LINE * self.drawing.tex(typed.source, True, self.width).height / len(rows) + 3

        def markup(run: range) -> str:
            # A bracket at the start would be read as an option.
            body = "{}" + "\\\\\n".join(rows[run.start : run.stop])
            return self.display(Display([[[Box(found["begin"] + body + found["end"], 0)]]], "l"))

        return Piece([height] * len(rows), [AT_DISPLAY, *[BETWEEN] * len(rows)], GAP - 1, markup)

    def _tagged(self, display: Display) -> Display:
        """A last column, of no width, from which each tag reaches to the margin."""
        if not display.tags:
            return display
        tags = (Box(rf"\numbered{{{self.text(tag).markup}}}" if tag else "", 0) for tag in display.tags)
        return Display([[[*row, tag] for row, tag in zip(display.groups[0], tags)]], display.align + "r")

    def display(self, display: Display) -> str:
        display = self._tagged(display)
        only = display.only()
        body = self.drawing.alignment(display, "alignedat") if only is None else only.markup.strip()
        return f"\\centred{{$\\displaystyle\n{body}$}}"


def _lines(row: Sequence[Box]) -> float:
    """A script or two do not push lines apart, and a fraction within a fraction is set small."""
    height = max((cell.height for cell in row), default=1)
    has_matrix = any(r"\begin" in cell.markup for cell in row)
    return 1 if height <= TALL else height if has_matrix else min(height, 2 + (height - 2) / 3)


def _text_height(line: Box) -> float:
    """Within a line, fractions and sums are set small."""
    return LINE * (line.height if r"\begin" in line.markup else min(_lines([line]), 1.25))


def _rows_of(alignment: str) -> list[str]:
    """The rows, with any matrices in them whole. There are none if this is more than one environment."""
    cuts, depth = [-2], 0
    for token in re.finditer(r"\\[a-zA-Z]+|\\.|[{}]", alignment):
        depth += (token[0] in ("{", r"\begin")) - (token[0] in ("}", r"\end"))
        if depth < 0:
            return []
        if depth == 0 and token[0] == "\\\\":
            cuts.append(token.start())
    return [alignment[start + 2 : stop] for start, stop in pairwise([*cuts, len(alignment)])]


def _coloured(reason: Box) -> Box:
    return reason._replace(markup=rf"{{\reason {reason.markup}}}") if reason.markup else reason
