"""What all page writers share: the walk over blocks, running text, and the layout of tables."""

from __future__ import annotations

import copy
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Self

from exactreg.document import blocks
from exactreg.document.blocks import Block, Code, Emphasis, Inline, Span, Table, spans
from exactreg.document.boxes import EMPTY, Box, even_runs, fragments, runs, spill
from exactreg.document.characters import isolated, printable
from exactreg.document.columns import Column, in_one_style, reported
from exactreg.document.displays import Display, DisplayLayout
from exactreg.document.drawing import Drawing
from exactreg.document.expressions import Name
from exactreg.document.figures import Figure, Style, figure_of, unlike_a_whole
from exactreg.document.rounding import noted, rounding_note
from exactreg.document.typesetter import Typesetter, is_number

# Only within a sentence, since a heading or a caption that starts so has no break there.
_NUMBERED = re.compile(r"(?<=[ (])((?:Figure|Table|Theorem|Lemma|Proposition|Corollary|Section)s?) (?=\d)")


class Writer(ABC):
    """Subclasses supply the markup. What goes on which line is decided here and in the layouts."""

    drawing: Drawing
    width: float
    table_width: float
    column_gap: float
    # Markup that lets the reader's program break a line inside a word.
    break_point = ""
    # The space in "Figure 1", where a line must not break.
    tie = " "
    page_break = ""
    rule = "* * *"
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
    def strong(self, text: str, italic: bool) -> Box: ...

    @abstractmethod
    def link(self, text: str, address: str) -> Box: ...

    @abstractmethod
    def code(self, text: str) -> Box: ...

    @abstractmethod
    def math(self, box: Box) -> Box:
        """Mathematics within a line of text."""

    def padded(self, head: Box, tail: Box, tail_width: float) -> Box:
        """A table cell from the halves of a figure, the second widened to `tail_width` if the format can."""
        return self.math(self.drawing.join([head, tail]))

    @abstractmethod
    def heading(self, content: Inline, level: int) -> str:
        """Level 0 is the title."""

    @abstractmethod
    def items(self, items: Sequence[Inline], numbered: bool) -> str: ...

    @abstractmethod
    def outline(self, items: Sequence[str], first: int | None) -> str:
        """A list of items that are already written."""

    @abstractmethod
    def quotation(self, body: str) -> str: ...

    @abstractmethod
    def verbatim(self, lines: Sequence[str]) -> str: ...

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
        with rounding_note() as note:
            parts = [self.heading(title, 0)] if title else []
            for page in _pages(self._flattened(content)):
                # The note follows the table that has the last rounded number, or else ends that part.
                place, part = None, None
                for writer, block in page:
                    before = len(note.figures)
                    parts.append(writer._block(block))
                    if len(note.figures) > before:
                        place, part = len(parts), None if isinstance(block, Table | blocks.Facts) else writer
                    elif writer is part:
                        place = len(parts)
                if note.figures:
                    parts.insert(place or len(parts), self.paragraph(note.take()))
        return self.page(title, isolated("\n\n".join(filter(None, parts)), self.isolate))

    def _flattened(self, content: Sequence[Block]) -> Iterator[tuple[Writer, Block]]:
        """Each block with the writer of its part."""
        for block in content:
            if isinstance(block, blocks.Styled):
                yield from self.styled(block.style)._flattened(block.blocks)
            else:
                yield self, block

    def _block(self, block: Block) -> str:
        match block:
            case blocks.Heading(content, level, new_page, anchor):
                heading = self.page_break * new_page + self.heading(content, level)
                return heading + self.anchor(anchor) if anchor else heading
            case blocks.Contents(headings):
                return self.contents(headings)
            case blocks.Theorem(title, content):
                return self.theorem(title, self._indented(content, 2))
            case blocks.Outline(entries, first):
                return self.outline([self._indented(entry, 2.5) for entry in entries], first)
            case blocks.Quotation(content):
                return self.quotation(self._indented(content, 2.5))
            case blocks.Verbatim(lines):
                return self.verbatim([printable(line) for line in lines]) if lines else ""
            case blocks.Rule():
                return self.rule
            case blocks.Paragraph():
                return self.paragraph(block.content)
            case blocks.Items(items, numbered):
                return self.items(items, numbered) if items else ""
            case blocks.Styled(content, style):
                return "\n\n".join(filter(None, map(self.styled(style)._block, content)))
            case blocks.Message(lines, details):
                indented = type(self)(self.style, self.standalone)
                indented.width = indented.table_width = self.table_width - 2 * self.drawing.em
                return self.message(lines, "\n\n".join(filter(None, map(indented._block, details))))
            case blocks.Picture():
                return self.picture(block)
            case blocks.Comments(lines):
                return self.comments(lines)
            case blocks.MarkedLines():
                return self.marked(block)
            case blocks.Table() | blocks.Facts():
                return "\n\n".join(map(self.grid, self.grids(block)))
        layout = DisplayLayout(self.drawing, self.style, self.width - 2 * self.drawing.em)
        match block:
            case blocks.Equation(expression, tag, ending):
                return self.display(layout.equation(expression, tag, ending))
            case blocks.Chain():
                return self.display(layout.chain(block))
            case blocks.System(terms):
                return self.display(layout.system(block)) if terms else ""
        raise TypeError(f"{block!r} is not a block")

    def styled(self, style: Style) -> Self:
        """The writer of a part. One that has chosen no style takes that of the whole."""
        writer = copy.copy(self)
        writer.style = self.style if style == Style() else style
        return writer

    def grids(self, block: Table | blocks.Facts) -> list[Grid]:
        if isinstance(block, Table):
            return _grids(self, block)
        is_numeric = not self.style.fractions and all(is_number(value) for _, value in block.pairs)
        return _grids(self, Table((), block.pairs, "ld" if is_numeric else "ll"), alike=False)

    def narrower(self, ems: float) -> Self:
        writer = copy.copy(self)
        writer.width = writer.table_width = self.width - ems * self.drawing.em
        return writer

    def _indented(self, content: Sequence[Block], ems: float) -> str:
        return "\n\n".join(filter(None, map(self.narrower(ems)._block, content)))

    def halves(self, figure: Figure) -> tuple[Box, Box]:
        """A figure's mathematics up to the decimal point, and from there on."""
        drawing = self.drawing
        whole, point, decimals = figure.body.partition(".")
        head = drawing.join([*[drawing.mark("-")] * figure.negative, drawing.digits(whole)])
        tail = [drawing.digits(point + decimals)] if point else []
        if figure.exponent is not None:
            tail.append(drawing.power_of_ten(figure.exponent))
        if figure.denominator:
            tail += [drawing.mark("/"), drawing.digits(figure.denominator)]
        return head, drawing.join(tail)

    def with_marks(self, figure: Figure, head: Box, tail: Box) -> tuple[Box, Box]:
        """The halves of a figure, with its brackets and stars."""
        drawing = self.drawing
        if figure.bracketed:
            head, tail = drawing.join([drawing.mark("("), head]), drawing.join([tail, drawing.mark(")")])
        if figure.stars:
            stars = drawing.join([drawing.mark("*")] * figure.stars)._replace(width=figure.stars / 2)
            tail = drawing.join([tail, drawing.script(EMPTY, None, stars)])
        return head, tail

    def figure_cells(self, figures: Mapping[int, Figure], room: float) -> dict[int, Box]:
        """Figures padded on the right so that their points line up, or nothing if that is too wide."""
        halves = {i: self.with_marks(figure, *self.halves(figure)) for i, figure in figures.items()}
        tail_width = max([tail.width for _, tail in halves.values()])
        if max([head.width for head, _ in halves.values()]) + tail_width > room:
            return {}
        return {i: self.padded(head, tail, tail_width) for i, (head, tail) in halves.items()}

    def centred_cells(self, figures: Mapping[int, Figure], room: float) -> dict[int, Box]:
        """Figures padded on both sides to one width, so that their points line up when they are centred."""
        cells = self.figure_cells(figures, room)
        width = max([cell.width for cell in cells.values()], default=0)
        return {i: Box(self.blank(width - cell.width) + cell.markup, width) for i, cell in cells.items()}

    def blank(self, width: float) -> str:
        """Space within a table's cell, if the format has any."""
        return ""

    def numeral(self, figure: Figure, room: float) -> Box:
        """A figure within a line of text."""
        setter = Typesetter(self.drawing, self.style, room, display=False)
        box = setter.negated(figure.negative, setter.magnitude(figure))
        return self._in_line(setter.with_mark(box, figure.rounded), room)

    def wrapped(self, content: Inline, room: float) -> list[Box]:
        """Running text as lines that fit."""
        whole = self.line(content, room)
        if whole.width <= room:
            return [whole]
        pieces = [piece for word in self._words(content, room) for piece in fragments(word, room)]
        lines = (self.drawing.join(pieces[run]) for run in runs([piece.width for piece in pieces], room))
        return [line._replace(markup=line.markup.strip()) for line in lines]

    def flowing(self, content: Inline, room: float) -> str:
        """Running text for a format that breaks its own lines, and needs help only with overlong words."""
        words = (fragments(word, room) for word in self._words(content, room))
        text = "".join(self.break_point.join(piece.markup for piece in word) for word in words).strip()
        return _NUMBERED.sub(lambda found: found[1] + self.tie, text) if self.tie != " " else text

    def line(self, content: Inline, room: float) -> Box:
        """Running text on one line, with parts no wider than `room`."""
        if isinstance(content, str | Figure) or not isinstance(content, Sequence):
            return self._span(content, room)
        return self.drawing.join([self._span(span, room) for span in spans(content)])

    def _words(self, content: Inline, room: float) -> Iterator[Box]:
        """Each word with the space after it. Punctuation stays with the mathematics that it touches."""
        word: list[Box] = []
        for span in [content] if isinstance(content, Figure) else spans(content):
            for piece in re.findall(r"\S+\s*|\s+", span) if isinstance(span, str) else [span]:
                word.append(self._span(piece, room))
                if isinstance(piece, str) and piece[-1].isspace():
                    yield word[0] if len(word) == 1 else self.drawing.join(word)
                    word = []
        yield self.drawing.join(word)

    def _span(self, span: Span | Figure, room: float) -> Box:
        draw: Callable[[str], Box] = self.text
        if isinstance(span, blocks.Reported):
            span = reported(span, self.style)
        if isinstance(span, Figure) and (span.stars or span.bracketed):
            bare = self._span(span._replace(stars=0, bracketed=False), room - 2 * self.drawing.em)
            marks = "(" * span.bracketed, ")" * span.bracketed + "*" * span.stars
            return self.drawing.join([self.text(marks[0]), bare, self.text(marks[1])])
        if isinstance(span, blocks.Link):
            return self.link(span.text, span.address)
        if isinstance(span, blocks.Strong):
            return self.drawing.divisible(span.text, partial(self.strong, italic=span.italic), room)
        if isinstance(span, (Name, Emphasis, Code)):
            draw = {Name: self.text, Emphasis: self.emphasis, Code: self.code}[type(span)]
            span = span.text
        if isinstance(span, str):
            return self.drawing.divisible(span, draw, room) if span else EMPTY
        if isinstance(span, Figure) or is_number(span):
            figure = span if isinstance(span, Figure) else unlike_a_whole(span, self.style)
            return self.text(figure.body) if figure.body.isalpha() else self.numeral(_unmarked(figure), room)
        return self._in_line(Typesetter(self.drawing, self.style, room, display=False).marked(span), room)

    def _in_line(self, box: Box, room: float) -> Box:
        lines = self.drawing.lines(box, room)
        return self.drawing.join([self.math(line)._replace(parts=()) for line in lines])


def _pages(content: Iterator[tuple[Writer, Block]]) -> list[list[tuple[Writer, Block]]]:
    pages: list[list[tuple[Writer, Block]]] = [[]]
    for writer, block in content:
        if isinstance(block, blocks.Heading) and block.new_page:
            pages.append([])
        pages[-1].append((writer, block))
    return pages


class Grid(NamedTuple):
    """A table that fits: lines of the header, then groups of lines with rules between them."""

    header: list[list[Box]]
    groups: list[list[list[Box]]]
    align: str
    kept_whole: bool = False  # It should run over a page only if no page can hold it.


class _Column(NamedTuple):
    header: list[Box]
    cells: list[list[Box]]
    align: str
    width: float


class _Cells(NamedTuple):
    """What a column holds, before it is drawn."""

    title: Inline
    contents: Sequence[Inline]
    align: str
    numbers: Column


def _cells(writer: Writer, table: Table, alike: bool) -> list[_Cells]:
    count = max(map(len, [table.header, *table.rows]))
    header, *rows = ([*row, *[""] * (count - len(row))] for row in [table.header, *table.rows])
    style = writer.style
    contents = [[row[index] for row in rows] for index in range(count)]
    numbers = [{i: cell for i, cell in enumerate(column) if is_number(cell)} for column in contents]
    figures = [{i: figure_of(cell, style) for i, cell in column.items()} for column in numbers]
    rounded = any(figure.rounded for column in figures for figure in column.values())
    cells = []
    for j, column in enumerate(contents):
        styled = in_one_style(numbers[j], figures[j], style, among_rounded=rounded, alike=alike)
        styled.figures.update(
            {i: reported(cell, style) for i, cell in enumerate(column) if type(cell) is blocks.Reported}
        )
        align = table.align[j] if table.align else "d" if styled.figures else "l"
        cells.append(_Cells(header[j], column, align, styled))
    return cells


def _grids(writer: Writer, table: Table, alike: bool = True) -> list[Grid]:
    """The table with its points aligned and long cells wrapped, in as many parts as the width needs."""
    cells = _cells(writer, table, alike)
    if not cells:
        return []
    gap = writer.column_gap
    room = writer.table_width
    if any(each.numbers.exact for each in cells):
        columns = [
            column for each in cells for column in _with_exact_beside(writer, each, bool(table.header))
        ]
        if sum([column.width + gap for column in columns]) - gap <= room:
            return [_grid(table, columns)]
    stub = min(table.stub, len(cells) - 1)
    beneath = {i for each in cells for i in each.numbers.exact}
    columns = []
    for index, each in enumerate(cells):
        columns.append(_column(writer, each, writer.table_width / 2 / stub - gap if index < stub else room))
        if index == stub - 1 and beneath and not each.numbers.exact:
            columns[-1] = _labelled(writer, columns[-1], beneath)
        if index < stub:
            room -= columns[-1].width + gap
    parts = even_runs([column.width for column in columns[stub:]], room, gap)
    grid = _journal_grid if any(_is_reported(each) for each in cells) else _grid
    return [grid(table, columns[:stub] + columns[stub:][run]) for run in parts]


def _is_reported(cells: _Cells) -> bool:
    return any(type(cell) is blocks.Reported for cell in cells.contents)


def _journal_grid(table: Table, columns: Sequence[_Column]) -> Grid:
    """A part of a journal's table has only the rows that its own models fill."""
    rows = range(len(table.rows))
    filled = [i for i in rows if any(line.markup for column in columns[1:] for line in column.cells[i])]
    rules = [sum(i < rule for i in filled) for rule in table.rules]
    part = Table(table.header, [table.rows[i] for i in filled], rules=rules)
    grid = _grid(part, [column._replace(cells=[column.cells[i] for i in filled]) for column in columns])
    return grid._replace(kept_whole=True)


def _grid(table: Table, columns: Sequence[_Column]) -> Grid:
    starts = sorted({0, *(rule for rule in table.rules if 0 < rule < len(table.rows))})
    rows = list(zip(*[column.cells for column in columns]))
    groups = [
        [line for row in rows[start:stop] for line in spill(row)]
        for start, stop in zip(starts, [*starts[1:], len(rows)])
    ]
    heading = spill([column.header for column in columns]) if table.header else []
    return Grid(heading, groups, "".join([column.align for column in columns]))


def _with_exact_beside(writer: Writer, cells: _Cells, has_header: bool) -> list[_Column]:
    figures, exact = cells.numbers
    room = writer.table_width
    decimals = _column(writer, cells._replace(numbers=Column(figures, {})), room)
    if not exact:
        return [decimals]
    rows = range(len(cells.contents))
    if has_header:
        return [decimals, _column(writer, _Cells("exactly", [""] * len(rows), "d", Column(exact, {})), room)]
    return [
        decimals,
        _column(writer, _Cells("", ["exactly" * (i in exact) for i in rows], "l", Column({}, {})), room),
        _column(writer, _Cells("", [""] * len(rows), "l", Column(exact, {})), room),
    ]


def _labelled(writer: Writer, column: _Column, rows: set[int]) -> _Column:
    """The stub, with a word for the line of exact forms beneath these rows."""
    label = writer.emphasis("exactly")
    cells = [
        [*lines, label] if i in rows and len(lines) == 1 else lines for i, lines in enumerate(column.cells)
    ]
    return column._replace(cells=cells, width=max(column.width, label.width))


def _column(writer: Writer, cells: _Cells, room: float) -> _Column:
    """Any exact forms stand beneath their decimals."""
    figures, exact = cells.numbers
    numerals = {i: figure for i, figure in figures.items() if figure.body[0].isdigit()}
    # Without a note, each rounded figure is written by itself, with its mark.
    rounded = [figure for figure in numerals.values() if figure.rounded]
    is_centred = cells.align == "c" and _is_reported(cells)
    is_aligned = numerals and (cells.align in "dr" or is_centred) and (not rounded or noted(*rounded))
    aligned = (
        (writer.centred_cells if is_centred else writer.figure_cells)(numerals, room) if is_aligned else {}
    )
    lines = [
        [aligned[i]] if i in aligned else writer.wrapped(figures.get(i) or cell, room)
        for i, cell in enumerate(cells.contents)
    ]
    for i, figure in exact.items():
        lines[i] += writer.wrapped(figure, room)
    header = writer.wrapped(cells.title, room)
    width = max([line.width for each in (header, *lines) for line in each])
    return _Column(header, lines, "r" if cells.align == "d" else cells.align, width)


def _unmarked(figure: Figure) -> Figure:
    if figure.rounded and noted(figure):
        return Figure(figure.body, figure.negative, False, figure.exponent)
    return figure


def hanging(items: Sequence[str], first: int | None) -> str:
    """A list in plain text or Markdown, with each item's lines under its first."""
    labels = ["- " if first is None else f"{first + index}. " for index in range(len(items))]
    return "\n\n".join(
        (label + textwrap.indent(item, " " * len(label))[len(label) :]).rstrip()
        for label, item in zip(labels, items)
    )
