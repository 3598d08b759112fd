"""Plain text, 80 columns wide. Matrices and annotated figures take several lines."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from exactreg.document.blocks import Code, Emphasis, Inline, Link, Strong, spans, spelt_link
from exactreg.document.boxes import ATOM, POWER, PRODUCT, Box, column_widths, runs
from exactreg.document.characters import SUBSCRIPTS, SUPERSCRIPTS, columns, printable
from exactreg.document.displays import Display
from exactreg.document.drawing import Drawing
from exactreg.document.expressions import Script, Symbol
from exactreg.document.figures import Figure
from exactreg.document.writer import Grid, Writer, hanging

ACCENTS = {None: "", "hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}


def plain(text: str) -> Box:
    return Box(text, columns(text))


def _letters(symbol: Symbol) -> str:
    # Only boldness tells a column of ones from the number.
    letters = "𝟏" if symbol.bold and symbol.letters == "1" else symbol.letters
    return unicodedata.normalize("NFC", letters + ACCENTS[symbol.accent]) + symbol.index.translate(SUBSCRIPTS)


class TextDrawing(Drawing):
    em = 2

    def digits(self, text: str) -> Box:
        return Box(text, len(text))

    def power_of_ten(self, exponent: int) -> Box:
        return plain(f"e{exponent:+d}")

    def symbol(self, symbol: Symbol) -> Box:
        return self.name(_letters(symbol))

    def name(self, text: str) -> Box:
        return plain(printable(text))

    def tex(self, source: str, display: bool, room: float) -> Box:
        from exactreg.document.tex_mathml import typeset  # slow to import

        formula = typeset(source)
        if display and formula.rows:
            count = max(map(len, formula.rows))
            cells = [[*map(plain, row), *[plain("")] * (count - len(row))] for row in formula.rows]
            lines = self.aligned(cells, ("rl" * count)[:count] if count > 1 else "l", 1)
            if columns(lines[0]) <= room:
                return Box("\n".join(lines), columns(lines[0]), len(lines), axis=len(lines) - 1)
        return self.divisible(formula.text.replace("\u2003", "   "), plain, room)

    def mark(self, character: str) -> Box:
        return Box(character, 1)

    def operator(self, character: str) -> Box:
        character = {"∣": "|", "∼": "~"}.get(character, character)
        return Box(character + " ", 2) if character in ",;" else Box(f" {character} ", 3)

    def space(self, width: float) -> Box:
        return Box(" " * int(width), int(width))

    def between_factors(self, are_letters: bool) -> Box:
        return self.space(0 if are_letters else 1)

    def script(self, base: Box, lower: Box | None, upper: Box | None) -> Box:
        scripts = ""
        if lower:
            is_bare = base.width == 1 and re.fullmatch(r"\d[\d.]*y?", lower.markup)
            scripts += lower.markup if is_bare else "_" + _index(lower)
        if upper:
            can_rise = re.fullmatch(r"-?[0-9]+|\+", upper.markup)
            raised = "*" if upper.markup == "∗" else "^" + _grouped(upper)
            scripts += upper.markup.translate(SUPERSCRIPTS) if can_rise else raised
        return self.join([base, plain(scripts)])

    def transpose(self, base: Box, mark: str) -> Box:
        return self.join([base, self.mark("ᵀ" if mark == "T" else "'")])

    def fraction(self, numerator: Box, denominator: Box) -> Box:
        return self.slashed(self._bound(numerator, PRODUCT), self._bound(denominator, POWER))

    def root(self, radicand: Box) -> Box:
        return self.join([self.mark("√"), self._bound(radicand, ATOM)])

    def fenced(self, body: Box, fences: str) -> Box:
        return self.join([self.mark(fences[0]), body, self.mark(fences[1])])

    def big_sum(self, lower: Box | None, upper: Box | None) -> Box:
        if lower and not upper and lower.markup.isalpha():
            return plain(f"Σ_{lower.markup} ")
        limits = "..".join(limit.markup.replace(" = ", "=") for limit in (lower, upper) if limit)
        return plain(f"Σ[{limits}] " if limits else "Σ")

    def matrix(self, rows: Sequence[Sequence[Box]], align: str) -> Box:
        lines = self.aligned(rows, align * len(rows[0]), self.em)
        edges = ["[]"] if len(lines) == 1 else ["⎡⎤", *["⎢⎥"] * (len(lines) - 2), "⎣⎦"]
        markup = "\n".join(f"{edge[0]} {line} {edge[1]}" for line, edge in zip(lines, edges))
        return Box(markup, columns(lines[0]) + 4, len(lines), axis=(len(lines) - 1) // 2)

    def beneath(self, body: Box, note: Box) -> Box:
        width = max(body.width, note.width)
        markup = "\n".join(self.aligned([[body], [note]], "c", 0))
        return Box(markup, width, body.height + note.height, axis=body.axis)

    def join(self, parts: Sequence[Box], level: int = ATOM) -> Box:
        box = super().join(parts, level)
        if box.height == 1:
            return box
        axis = max(part.axis for part in parts)
        height = int(max(axis - part.axis + part.height for part in parts))
        lines = [""] * height
        for part in parts:
            own = [""] * (axis - part.axis) + part.markup.split("\n")
            for i, line in enumerate(own + [""] * (height - len(own))):
                lines[i] += line + " " * (int(part.width) - columns(line))
        return Box("\n".join(lines), box.width, height, level, box.parts, axis)

    def aligned(self, rows: Sequence[Sequence[Box]], align: str, gap: float) -> list[str]:
        """Rows of cells as lines of equal width."""
        widths = column_widths(rows)
        if "c" not in align and max([cell.height for row in rows for cell in row], default=1) == 1:
            padded = [
                [" " * int(width - cell.width) + cell.markup for cell in column]
                if side == "r"
                else [cell.markup + " " * int(width - cell.width) for cell in column]
                for column, width, side in zip(zip(*rows), widths, align)
            ]
            if padded:
                return list(map((" " * int(gap)).join, zip(*padded)))
        lines = []
        for row in rows:
            cells: list[tuple[str, Box, str]] = []
            for cell, width, side in zip(row, widths, align):
                spare = int(width - cell.width)
                before = spare if side == "r" else spare // 2 if side == "c" else 0
                cells.append((" " * (before + int(gap) * bool(cells)), cell, " " * (spare - before)))
            if all(cell.height == 1 for cell in row):
                lines.append("".join([left + cell.markup + right for left, cell, right in cells]))
            else:
                spaced = [box for left, cell, right in cells for box in (plain(left), cell, plain(right))]
                lines += self.join(spaced).markup.split("\n")
        return lines

    def _bound(self, box: Box, level: int) -> Box:
        return box if box.level >= level else self.fenced(box, "()")


def _index(script: Box) -> str:
    """Letters side by side, as in h_ij, need no brackets. Nor does what has its own."""
    is_closed = re.fullmatch(r"\[[^][]*\]", script.markup)
    return script.markup if is_closed or script.markup.replace("·", "").isalpha() else _grouped(script)


def _grouped(script: Box) -> str:
    return script.markup if script.level >= POWER and " " not in script.markup else f"({script.markup})"


def _words_alone(content: Inline) -> str | None:
    """Running text as one string, if it holds no mathematics but letters and their squares."""
    if type(content) is str:
        return content
    if type(content) is Code:
        return None if " " in content.text else content.text  # A line does not break inside it.
    if type(content) is Symbol:
        return _letters(content)
    if type(content) is Script and type(content.base) is Symbol and content.lower is None:
        return _letters(content.base) + "²" if type(content.upper) is int and content.upper == 2 else None
    if type(content) is not tuple:
        return None
    pieces = [_words_alone(piece) for piece in content]
    return None if None in pieces else "".join(cast("list[str]", pieces))


class TextWriter(Writer):
    drawing: TextDrawing = TextDrawing()
    width = table_width = 80
    column_gap = 2

    def text(self, text: str) -> Box:
        return plain(printable(text))

    emphasis = code = text

    def strong(self, text: str, italic: bool) -> Box:
        return self.text(text)

    def link(self, text: str, address: str) -> Box:
        return self.text(spelt_link(text, address))

    def _words(self, content: Inline, room: float) -> Iterator[Box]:
        """Marked text looks like any other here, so it breaks like any other."""
        if isinstance(content, Figure):
            return super()._words(content, room)
        pieces = (spelt_link(s.text, s.address) if isinstance(s, Link) else s for s in spans(content))
        return super()._words([s.text if isinstance(s, Strong | Emphasis) else s for s in pieces], room)

    def outline(self, items: Sequence[str], first: int | None) -> str:
        return hanging(items, first)

    def quotation(self, body: str) -> str:
        return "\n".join(f"  | {line}".rstrip() for line in body.split("\n"))

    def verbatim(self, lines: Sequence[str]) -> str:
        return "\n".join(f"    {line}".rstrip() for line in lines)

    def math(self, box: Box) -> Box:
        return box

    def wrapped(self, content: Inline, room: float) -> list[Box]:
        # Most cells and sentences are plain words, which need no typesetting.
        text = _words_alone(content)
        if text is not None and text.isprintable():
            if (width := columns(text)) <= room:
                return [Box(text, width)]
            words = re.findall(r"\S+\s*|\s+", text)
            if words and text.isascii() and max(widths := list(map(len, words))) <= room:
                return [Box("".join(words[run]).strip(), sum(widths[run])) for run in runs(widths, room)]
        return super().wrapped(content, room)

    def figure_cells(self, figures: Mapping[int, Figure], room: float) -> dict[int, Box]:
        texts = {i: figure.plain() for i, figure in figures.items()}
        heads = {i: figure.negative + len(figure.body.partition(".")[0]) for i, figure in figures.items()}
        for i, figure in figures.items():
            if figure.bracketed:
                texts[i], heads[i] = f"({texts[i]})", heads[i] + 1
            texts[i] += "*" * figure.stars
        tail = max([len(texts[i]) - heads[i] for i in texts])
        if max(heads.values()) + tail > room:
            return {}
        return {i: Box(text.ljust(heads[i] + tail), heads[i] + tail) for i, text in texts.items()}

    def blank(self, width: float) -> str:
        return " " * int(width)

    def numeral(self, figure: Figure, room: float) -> Box:
        # One that fits has nowhere to break, so it needs no typesetting.
        box = plain("≈" * figure.rounded + figure.plain())
        return box if box.width <= room else super().numeral(figure, room)

    def heading(self, content: Inline, level: int) -> str:
        lines = [line.markup for line in self.wrapped(content, self.width)]
        if level < 2:
            lines.append("=-"[level] * max(map(columns, lines)))
        return "\n".join(lines)

    def paragraph(self, content: Inline) -> str:
        return "\n".join(line.markup for line in self.wrapped(content, self.width))

    def message(self, lines: Sequence[str], details: str) -> str:
        indented = (f"    {each}" for each in details.split("\n") if each)
        return "\n".join([*map(printable, lines), *indented])

    def theorem(self, heading: Inline, body: str) -> str:
        indented = (f"  {line}".rstrip() for line in body.split("\n"))
        return "\n".join([self.paragraph(heading), *indented])

    def items(self, items: Sequence[Inline], numbered: bool) -> str:
        indent = len(f"{len(items)}. ") if numbered else 2
        lines = []
        for number, item in enumerate(items, 1):
            label = f"{number}. " if numbered else "- "
            for line in self.wrapped(item, self.width - indent):
                lines.append(label.rjust(indent) + line.markup)
                label = ""
        return "\n".join(lines)

    def grid(self, grid: Grid) -> str:
        rows = grid.header + [row for group in grid.groups for row in group]
        lines = self.drawing.aligned(rows, grid.align, self.column_gap)
        rule = "-" * columns(lines[0])
        position = len(lines)
        for group in reversed(grid.groups):
            position -= len(group)
            if position:
                lines.insert(position, rule)
        return "\n".join([line.rstrip() for line in lines])

    def display(self, display: Display) -> str:
        if display.tags:
            spare = self.width - 2 - sum(column_widths(display.groups[0])) - max(map(len, display.tags))
            display = display.with_tags_in_a_column(self.drawing, max(spare, 2))
        blank = [self.drawing.space(0)] * len(display.align)
        rows: list[list[Box]] = []
        for group in display.groups:
            for index, row in enumerate(group):
                if rows and (index == 0 or any(cell.height > 1 for cell in rows[-1])):
                    rows.append(blank)
                rows.append(row)
        return "\n".join(f"  {line}".rstrip() for line in self.drawing.aligned(rows, display.align, 0))
