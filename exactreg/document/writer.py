"""What all page writers share: the walk over blocks, running text, and the layout of tables."""

from __future__ import annotations

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from exactreg.document import blocks
from exactreg.document.blocks import Block, Code, Emphasis, Inline, Span, Table, spans
from exactreg.document.boxes import EMPTY, Box, even_runs, fragments, runs, spill
from exactreg.document.characters import isolated
from exactreg.document.displays import Display, DisplayLayout
from exactreg.document.drawing import Drawing
from exactreg.document.expressions import Name
from exactreg.document.figures import Figure, Style, figure_of
from exactreg.document.typesetter import Typesetter, is_number


class Writer(ABC):
    """Subclasses supply the markup. What goes on which line is decided here and in the layouts."""

    notation: Drawing
    width: float
    table_width: float
    column_gap: float
    # Markup that lets the reader's program break a line inside a word.
    break_point = ""
    page_break = ""
    # The markup around right-to-left words that keeps their neighbours in order.
    isolate = "\u2068%s\u2069"

    def __init__(self, style: Style, standalone: bool) -> None:
        self.style = style
        self.standalone = standalone

    @abstractmethod
    def text(self, text: str) -> Box: ...

    @abstractmethod
    def emphasis(self, text: str) -> Box: ...

    @abstractmethod
    def code(self, text: str) -> Box: ...

    @abstractmethod
    def math(self, box: Box) -> Box:
        """Mathematics within a line of text."""

    @abstractmethod
    def padded(self, head: Box, tail: Box, tail_width: float) -> Box:
        """A table cell from the halves of a figure, the second widened to `tail_width`."""

    @abstractmethod
    def heading(self, content: Inline, level: int) -> str:
        """Level 0 is the title."""

    @abstractmethod
    def items(self, items: Sequence[Inline], numbered: bool) -> str: ...

    @abstractmethod
    def grid(self, grid: Grid) -> str: ...

    @abstractmethod
    def display(self, display: Display) -> str: ...

    def paragraph(self, content: Inline) -> str:
        return self.flowing(content, self.width)

    def message(self, lines: Sequence[str], details: str) -> str:
        return "\n\n".join([*map(self.paragraph, lines), details]).rstrip()

    def theorem(self, heading: Inline, body: str) -> str:
        return f"{self.paragraph(heading)}\n\n{body}"

    def anchor(self, name: str) -> str:
        """What follows a heading that a list of contents points to."""
        return ""

    def contents(self, headings: Sequence[blocks.Heading]) -> str:
        return self.items([heading.content for heading in headings], numbered=True)

    def picture(self, block: blocks.Picture) -> str:
        return self.paragraph(["[Picture", ": " * bool(block.title or block.caption), block.words(), "]"])

    def comments(self, lines: Sequence[str]) -> str:
        return ""

    def marked(self, block: blocks.MarkedLines) -> str:
        return ""

    def page(self, title: Inline, body: str) -> str:
        """The body inside whatever the format puts around it."""
        return body

    def write(self, title: Inline, content: Sequence[Block]) -> str:
        parts = [self.heading(title, 0)] if title else []
        parts += filter(None, map(self._block, content))
        return self.page(title, isolated("\n\n".join(parts), self.isolate))

    def _block(self, block: Block) -> str:
        match block:
            case blocks.Heading(content, level, new_page, anchor):
                heading = self.page_break * new_page + self.heading(content, level)
                return heading + self.anchor(anchor) if anchor else heading
            case blocks.Contents(headings):
                return self.contents(headings)
            case blocks.Theorem(title, content):
                indented = copy.copy(self)
                indented.width = indented.table_width = self.width - 2 * self.notation.em
                return self.theorem(title, "\n\n".join(filter(None, map(indented._block, content))))
            case blocks.Paragraph():
                return self.paragraph(block.content)
            case blocks.Items(items, numbered):
                return self.items(items, numbered) if items else ""
            case blocks.Facts(pairs):
                return self._block(blocks.Table((), pairs, "ll"))
            case blocks.Styled(content, style):
                return "\n\n".join(filter(None, map(type(self)(style, self.standalone)._block, content)))
            case blocks.Message(lines, details):
                indented = type(self)(self.style, self.standalone)
                indented.width = indented.table_width = self.table_width - 2 * self.notation.em
                return self.message(lines, "\n\n".join(filter(None, map(indented._block, details))))
            case blocks.Picture():
                return self.picture(block)
            case blocks.Comments(lines):
                return self.comments(lines)
            case blocks.MarkedLines():
                return self.marked(block)
            case blocks.Table():
                return "\n\n".join(map(self.grid, _grids(self, block)))
        layout = DisplayLayout(self.notation, self.style, self.width - 2 * self.notation.em)
        match block:
            case blocks.Equation(expression, tag):
                return self.display(layout.equation(expression, tag))
            case blocks.Chain():
                return self.display(layout.chain(block))
            case blocks.System(terms):
                return self.display(layout.system(block)) if terms else ""
        raise TypeError(f"{block!r} is not a block")

    def halves(self, figure: Figure) -> tuple[Box, Box]:
        """A figure's mathematics up to the decimal point, and from there on."""
        notation = self.notation
        whole, point, decimals = figure.body.partition(".")
        marks = "≈" * figure.rounded + "-" * figure.negative
        head = notation.join([*map(notation.mark, marks), notation.digits(whole)])
        tail = [notation.digits(point + decimals)] if point else []
        if figure.exponent is not None:
            tail.append(notation.power_of_ten(figure.exponent))
        if figure.denominator:
            tail += [notation.mark("/"), notation.digits(figure.denominator)]
        return head, notation.join(tail)

    def numeral(self, figure: Figure, room: float) -> Box:
        """A figure within a line of text."""
        setter = Typesetter(self.notation, self.style, room, display=False)
        box = setter.negated(figure.negative, setter.magnitude(figure))
        return self._in_line(setter.with_mark(box, figure.rounded), room)

    def wrapped(self, content: Inline, room: float) -> list[Box]:
        """Running text as lines that fit."""
        whole = self.line(content, room)
        if whole.width <= room:
            return [whole]
        pieces = [piece for word in self._words(content, room) for piece in fragments(word, room)]
        lines = (self.notation.join(pieces[run]) for run in runs([piece.width for piece in pieces], room))
        return [line._replace(markup=line.markup.strip()) for line in lines]

    def flowing(self, content: Inline, room: float) -> str:
        """Running text for a format that breaks its own lines, and needs help only with overlong words."""
        words = (fragments(word, room) for word in self._words(content, room))
        return "".join(self.break_point.join(piece.markup for piece in word) for word in words).strip()

    def line(self, content: Inline, room: float) -> Box:
        """Running text on one line, with parts no wider than `room`."""
        if isinstance(content, str | Figure) or not isinstance(content, Sequence):
            return self._span(content, room)
        return self.notation.join([self._span(span, room) for span in spans(content)])

    def _words(self, content: Inline, room: float) -> Iterator[Box]:
        """Each word with the space after it. Punctuation stays with the mathematics that it touches."""
        word: list[Box] = []
        for span in [content] if isinstance(content, Figure) else spans(content):
            for piece in re.findall(r"\S+\s*|\s+", span) if isinstance(span, str) else [span]:
                word.append(self._span(piece, room))
                if isinstance(piece, str) and piece[-1].isspace():
                    yield word[0] if len(word) == 1 else self.notation.join(word)
                    word = []
        yield self.notation.join(word)

    def _span(self, span: Span | Figure, room: float) -> Box:
        draw: Callable[[str], Box] = self.text
        if isinstance(span, (Name, Emphasis, Code)):
            draw = {Name: self.text, Emphasis: self.emphasis, Code: self.code}[type(span)]
            span = span.text
        if isinstance(span, str):
            return self.notation.divisible(span, draw, room) if span else EMPTY
        if isinstance(span, Figure) or is_number(span):
            figure = span if isinstance(span, Figure) else figure_of(span, self.style)
            return self.text(figure.body) if figure.body.isalpha() else self.numeral(figure, room)
        return self._in_line(Typesetter(self.notation, self.style, room, display=False).marked(span), room)

    def _in_line(self, box: Box, room: float) -> Box:
        lines = self.notation.lines(box, room)
        return self.notation.join([self.math(line)._replace(parts=()) for line in lines])


class Grid(NamedTuple):
    """A table that fits: lines of the header, then groups of lines with rules between them."""

    header: list[list[Box]]
    groups: list[list[list[Box]]]
    align: str


class _Column(NamedTuple):
    header: list[Box]
    cells: list[list[Box]]
    align: str
    width: float


def _grids(writer: Writer, table: Table) -> list[Grid]:
    """The table with its points aligned and long cells wrapped, in as many parts as the width needs."""
    count = max(map(len, [table.header, *table.rows]))
    if count == 0:
        return []
    header, *rows = ([*row, *[""] * (count - len(row))] for row in [table.header, *table.rows])
    stub = min(table.stub, count - 1)
    gap = writer.column_gap
    room = writer.table_width
    columns = []
    for index in range(count):
        limit = writer.table_width / 2 / stub - gap if index < stub else room
        align = table.align[index] if table.align else None
        columns.append(_column(writer, header[index], [row[index] for row in rows], align, limit))
        if index < stub:
            room -= columns[-1].width + gap
    starts = sorted({0, *(rule for rule in table.rules if 0 < rule < len(rows))})
    grids = []
    for run in even_runs([column.width for column in columns[stub:]], room, gap):
        shown = columns[:stub] + columns[stub:][run]
        groups = [
            [line for i in range(start, stop) for line in spill([column.cells[i] for column in shown])]
            for start, stop in zip(starts, [*starts[1:], len(rows)])
        ]
        heading = spill([column.header for column in shown]) if table.header else []
        grids.append(Grid(heading, groups, "".join(column.align for column in shown)))
    return grids


def _column(
    writer: Writer, title: Inline, contents: Sequence[Inline], align: str | None, room: float
) -> _Column:
    figures = {i: figure_of(cell, writer.style) for i, cell in enumerate(contents) if is_number(cell)}
    numerals = {i: figure for i, figure in figures.items() if figure.body[0].isdigit()}
    align = align or ("d" if figures else "l")
    if title != "" and len(numerals) > 1 and all(figure.rounded for figure in numerals.values()):
        # One mark in the header is quieter than one in every cell.
        title = (title, " ≈")
        numerals = {i: figure._replace(rounded=False) for i, figure in numerals.items()}
    aligned = _aligned(writer, numerals, room) if align == "d" else {}
    cells = [
        [aligned[i]] if i in aligned else writer.wrapped(numerals.get(i) or figures.get(i) or cell, room)
        for i, cell in enumerate(contents)
    ]
    header = writer.wrapped(title, room)
    width = max([line.width for lines in (header, *cells) for line in lines])
    return _Column(header, cells, "r" if align == "d" else align, width)


def _aligned(writer: Writer, figures: dict[int, Figure], room: float) -> dict[int, Box]:
    """Figures padded on the right so that their points line up, or nothing if that is too wide."""
    halves = {i: writer.halves(figure) for i, figure in figures.items()}
    tail_width = max([tail.width for _, tail in halves.values()], default=0)
    if max([head.width for head, _ in halves.values()], default=0) + tail_width > room:
        return {}
    return {i: writer.padded(head, tail, tail_width) for i, (head, tail) in halves.items()}
