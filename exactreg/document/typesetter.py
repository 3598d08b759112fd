"""Expressions to boxes: parentheses, signs and the mark of rounding, for any format."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise
from typing import TypeGuard

from exactreg.document import boxes
from exactreg.document import expressions as ex
from exactreg.document.blocks import Inline
from exactreg.document.boxes import ATOM, BIG_SUM, EMPTY, POWER, PRODUCT, RELATION, SUM, Box
from exactreg.document.drawing import Drawing
from exactreg.document.expressions import Operand
from exactreg.document.figures import Figure, Style, figure_of, unlike_a_whole
from exactreg.document.rounding import noted
from exactreg.numbers import known_rational

# Longer integers over a common denominator are harder to read than decimals.
LARGEST_SCALED_ENTRY = 10**7
_NOT_NUMBERS = (ex.Node, str, tuple, list)


class Typesetter:
    """Writes expressions so that no unbreakable piece is wider than `room`.

    What would be wider takes a linear form that can break: a fraction gets a slash, a root a power.
    Without `display`, everything stays on one line.
    """

    def __init__(self, drawing: Drawing, style: Style, room: float, display: bool) -> None:
        self.drawing = drawing
        self.style = style
        self.room = room
        self.display = display
        # Whether a rounded number has been written that no sign or note has yet accounted for.
        self._rounded = False
        self._rounded_figures: list[Figure] = []
        # A quotient inside another takes a slash, so that no fraction has four storeys.
        self._in_quotient = False

    def marked(self, expression: Operand) -> Box:
        """The expression. Rounded numbers that no relation accounts for are left to the note."""
        return self.with_mark(*self.side(expression))

    def side(self, expression: Operand) -> tuple[Box, bool]:
        """The expression unmarked, and whether it shows a rounded number."""
        outer, self._rounded = self._rounded, False
        box = self._box(expression)
        rounded, self._rounded = self._rounded, outer
        return box, rounded

    def term(self, expression: Operand) -> tuple[bool, Box, bool]:
        """Whether a term is subtracted, its magnitude, and whether that is rounded."""
        self._rounded = False
        return *self._signed(expression), self._rounded

    def related(self, start: Operand, links: Sequence[tuple[str, Operand]]) -> list[Box]:
        """The start of a chain, then each further side behind its sign.

        On display, = beside a rounded number becomes ≈. In running text it stays, and the note says so.
        """
        box, was_rounded = self.side(start)
        sides = [box if links and links[0][0] in "=≈" else self.with_mark(box, was_rounded)]
        for sign, expression in links:
            box, rounded = self.side(expression)
            if sign not in "=≈":
                box = self.with_mark(box, rounded)
            elif (rounded or was_rounded) and (self.display or sign == "≈" or not self._noted()):
                sign = "≈"
            sides.append(self.drawing.join([self.drawing.operator(sign), box]))
            was_rounded = rounded
        return sides

    def negated(self, negative: bool, magnitude: Box) -> Box:
        return self._prefixed("-", magnitude, SUM) if negative else magnitude

    def magnitude(self, figure: Figure) -> Box:
        """A figure without its sign."""
        drawing = self.drawing
        if figure.body.isalpha():
            return drawing.name(figure.body)
        if figure.body == "∞":
            return drawing.mark("∞")
        body = drawing.divisible(figure.body, drawing.digits, self.room)
        if figure.denominator:
            return self._quotient(body, drawing.divisible(figure.denominator, drawing.digits, self.room))
        if figure.exponent is not None:
            return drawing.join([body, drawing.power_of_ten(figure.exponent)], PRODUCT)
        return body

    def with_mark(self, box: Box, rounded: bool) -> Box:
        return self._prefixed("≈", box, box.level) if rounded and not self._noted() else box

    def _noted(self) -> bool:
        figures, self._rounded_figures = self._rounded_figures, []
        return noted(*figures)

    def _prefixed(self, character: str, box: Box, level: int) -> Box:
        return self.drawing.join([self.drawing.mark(character), box], level)

    def _box(self, expression: Operand) -> Box:
        drawing = self.drawing
        match expression:
            case str(text) | ex.Name(text):
                box = drawing.divisible(text, drawing.name, self.room)
                # A power of the name "a + b" must not read as a power of b.
                return box._replace(level=POWER) if any(c in text for c in " +-*/^:") else box
            case ex.Tex(source):
                return drawing.tex(source, self.display, self.room)
            case ex.Symbol():
                return drawing.symbol(expression)
            case ex.Script(base, lower, upper):
                return self._script(base, lower, upper)
            case ex.Transpose(base, mark):
                is_subscripted = isinstance(base, ex.Script) and base.upper is None
                inner = self._bound(self._box(base), POWER if is_subscripted else ATOM)
                if inner.width + drawing.em > self.room:
                    return drawing.join([inner, drawing.transpose(EMPTY, mark)], POWER)
                return drawing.transpose(inner, mark)._replace(level=POWER)
            case ex.Sum(terms):
                return self._sum(terms)
            case ex.Quotient(numerator, denominator):
                outer, self._in_quotient = self._in_quotient, True
                top, bottom = self._box(numerator), self._box(denominator)
                self._in_quotient = outer
                return self._quotient(top, bottom)
            case ex.Root(radicand):
                inner = self._box(radicand)
                if (root := drawing.root(inner)).width <= self.room:
                    return root._replace(level=POWER)
                half = drawing.slashed(drawing.digits("1"), drawing.digits("2"))
                return drawing.join([self._fenced(inner), drawing.script(EMPTY, None, half)], POWER)
            case ex.Hat(body):
                return drawing.wide_hat(self._box(body)) or self._box(ex.Call("fitted", body))
            case ex.Call(function, argument):
                return drawing.join([self._box(function), self._fenced(self._box(argument))])
            case ex.Fenced(body, fences):
                return self._fenced(self._box(body), fences)
            case ex.BigSum(body, lower, upper):
                sign = drawing.big_sum(self._small(lower), self._small(upper))
                return drawing.join([sign, self._bound(self._box(body), BIG_SUM)], BIG_SUM)
            case ex.Partial(body, variable):
                top, bottom = (self._bound(self._box(part), POWER) for part in (body, variable))
                return self._quotient(self._prefixed("∂", top, POWER), self._prefixed("∂", bottom, POWER))
            case ex.Commas([ex.Relation(), *_] as items) if self.display:
                return self._separated([self._box(item) for item in items], ",", drawing.equation_gap)
            case ex.Commas(items):
                return self._separated([self._box(item) for item in items], ",")
            case ex.Range(first, last):
                return drawing.join([self._box(first), drawing.mark(":"), self._box(last)], RELATION)
            case ex.Given(body, condition):
                return drawing.join([self._box(body), drawing.operator("∣"), self._box(condition)], RELATION)
            case ex.Matrix(rows):
                return self._matrix(rows)
            case ex.Relation():
                return drawing.join(self.related(*unchain(expression)), RELATION)
        if not (is_number(expression) or isinstance(expression, ex.Negative | ex.Product | ex.Annotated)):
            raise TypeError(f"{expression!r} is not an expression")
        return self.negated(*self._signed(expression))

    def _signed(self, expression: Operand) -> tuple[bool, Box]:
        """Whether a term begins with a minus, and the rest of it."""
        match expression:
            case ex.Negative(operand):
                return True, self._bound(self._box(operand), BIG_SUM)
            case ex.Product():
                return self._product(expression)
            case ex.Annotated(body, note):
                negative, box = self._signed(body)
                below = self._fenced(self._box(note))
                if self.display and max(box.width, below.width) <= self.room:
                    return negative, self.drawing.beneath(box, below)._replace(level=max(box.level, PRODUCT))
                return negative, self.drawing.join([box, self.drawing.name(" "), below], PRODUCT)
        if is_number(expression):
            figure = (figure_of if self.display else unlike_a_whole)(expression, self.style)
            if figure.rounded:
                self._rounded = True
                self._rounded_figures.append(figure)
            return figure.negative, self.magnitude(figure)
        return False, self._bound(self._box(expression), BIG_SUM)

    def _sum(self, terms: Sequence[Operand]) -> Box:
        if len(terms) < 2:
            return self._box(terms[0] if terms else 0)
        parts = [self._box(terms[0])]
        for negative, box in map(self._signed, terms[1:]):
            parts.append(self.drawing.join([self.drawing.operator("-" if negative else "+"), box]))
        return self.drawing.join(parts, SUM)

    def _product(self, product: ex.Product) -> tuple[bool, Box]:
        drawing = self.drawing
        factors = list(_flattened(product)) or [1]
        negative, box = self._signed(factors[0])
        match factors[0]:
            case ex.Fenced(ex.Quotient() as quotient, "()") if box.height > 1:
                # A stacked fraction needs no brackets.
                if (bare := self._box(quotient)).level == PRODUCT:
                    box = bare
        parts = []
        for previous, factor in pairwise(factors):
            # Σx Σy is plain, but in Σx y the sum would swallow y.
            both_sums = isinstance(previous, ex.BigSum) and isinstance(factor, ex.BigSum)
            parts.append(self._bound(box, BIG_SUM if both_sums else PRODUCT))
            box = self._box(factor)
            if product.dot or (_begins_with_digit(factor) and box.level >= PRODUCT):
                parts.append(drawing.operator("·"))
            else:
                parts.append(drawing.between_factors(_is_letter_like(previous) and _is_letter_like(factor)))
        ends_in_sum = isinstance(factors[-1], ex.BigSum)
        parts.append(box if ends_in_sum else self._bound(box, PRODUCT))
        return negative, drawing.join(parts, BIG_SUM if ends_in_sum else PRODUCT)

    def _quotient(self, top: Box, bottom: Box) -> Box:
        drawing = self.drawing
        can_stack = self.display and not self._in_quotient
        can_stack = can_stack and top.height + bottom.height <= drawing.page_height
        if can_stack and (stacked := drawing.fraction(top, bottom)).width <= self.room:
            return stacked
        return drawing.slashed(self._bound(top, PRODUCT), self._bound(bottom, POWER))

    def _script(self, base: Operand, lower: Operand, upper: Operand) -> Box:
        drawing = self.drawing
        inner, below, above = self._bound(self._box(base), ATOM), self._small(lower), self._small(upper)
        if (whole := drawing.script(inner, below, above)).width <= self.room:
            return whole._replace(level=POWER, parts=())
        if (scripts := drawing.script(EMPTY, below, above)).width <= 2 * drawing.em and inner.parts:
            return drawing.glued(EMPTY, inner, scripts)._replace(level=POWER)
        if scripts.width <= self.room:
            return drawing.join([inner, scripts._replace(parts=())], POWER)
        parts = [inner]
        for sign, script in (("_", below), ("^", above)):
            if script:
                parts += [drawing.name(sign), self._fenced(script)]
        return drawing.join(parts, POWER)

    def _small(self, script: Operand) -> Box | None:
        if script is None:
            return None
        display, self.display = self.display, False
        box = self._box(script)
        self.display = display
        return box

    def _matrix(self, rows: Sequence[Sequence[Operand]]) -> Box:
        drawing = self.drawing
        is_numeric = all(is_number(entry) for row in rows for entry in row)
        if is_numeric and (scaled := common_denominator(rows, self.style)):
            factor = self._box(scaled.factors[0])
            with self._narrowed(min(factor.width + drawing.em, self.room / 4)):
                return self._box(scaled)
        with self._narrowed(2 * drawing.em):
            cells = [[self._box(entry) for entry in row] for row in rows]
        if self.display and cells and cells[0]:
            return matrix_blocks(drawing, cells, "r" if is_numeric else "c", self.room)
        return self._fenced(self._separated([self._separated(row, ",") for row in cells], ";"), "[]")

    @contextmanager
    def _narrowed(self, margin: float) -> Iterator[None]:
        self.room -= margin
        yield
        self.room += margin

    def _separated(self, items: Sequence[Box], separator: str, gap: float = 0) -> Box:
        marks = [self.drawing.operator(separator), *([self.drawing.space(gap)] if gap else [])]
        followed = (self.drawing.join([box, *marks]) for box in items[:-1])
        return self.drawing.join([*followed, *items[-1:]], RELATION)

    def _bound(self, box: Box, level: int) -> Box:
        return box if box.level >= level else self._fenced(box)

    def _fenced(self, body: Box, fences: str = "()") -> Box:
        drawing = self.drawing
        if (whole := drawing.fenced(body, fences)).width <= self.room:
            return whole
        return drawing.glued(drawing.mark(fences[0]), body, drawing.mark(fences[1]))


def is_number(content: Inline) -> TypeGuard[ex.Number | ex.Value]:
    return isinstance(content, ex.Number) or not isinstance(content, _NOT_NUMBERS)


def unchain(expression: Operand) -> tuple[Operand, list[tuple[ex.RelationSign, Operand]]]:
    """The first side of a = b = c, and each later side with its sign."""
    links: list[tuple[ex.RelationSign, Operand]] = []
    while isinstance(expression, ex.Relation):
        links.insert(0, (expression.sign, expression.right))
        expression = expression.left
    return expression, links


def _flattened(product: ex.Product) -> Iterator[Operand]:
    for factor in product.factors:
        if isinstance(factor, ex.Product) and factor.dot == product.dot:
            yield from _flattened(factor)
        else:
            yield factor


def _begins_with_digit(factor: Operand) -> bool:
    match factor:
        case ex.Script(first) | ex.Product([first, *_]) | ex.Quotient(first):
            return _begins_with_digit(first)
        case str(text) | ex.Name(text):
            return text[:1].isdigit()
    return is_number(factor)


def _is_letter_like(factor: Operand) -> bool:
    """Whether a factor reads clearly with no space beside it, as in X'X."""
    match factor:
        case ex.Symbol(letters):
            return len(letters) == 1
        case ex.Transpose(base) | ex.Script(base, None, int() | "+"):
            return isinstance(base, ex.Product | ex.Transpose) or _is_letter_like(base)
    return isinstance(factor, ex.Fenced | ex.Sum)


def common_denominator(rows: Sequence[Sequence[Operand]], style: Style) -> ex.Product | None:
    """A matrix of numbers as 1/d times a matrix of integers, where that is easier to read."""
    values: list[Fraction] = []
    common = largest = 1
    for entry in (entry for row in rows for entry in row):
        if isinstance(entry, ex.Number) and entry.digits is None and entry.places is None:
            entry = entry.value
        if entry is None or isinstance(entry, ex.Number) or (value := known_rational(entry)) is None:
            return None
        values.append(value)
        common, largest = math.lcm(common, value.denominator), max(largest, value.denominator)
        if common >= LARGEST_SCALED_ENTRY * (largest if style.fractions else 1):
            return None
    if not style.fractions and any(abs(value) * common >= LARGEST_SCALED_ENTRY for value in values):
        return None
    figures = (figure_of(value, style) for value in values)
    if sum(figure.rounded or figure.denominator is not None for figure in figures) < 2:
        return None
    scaled = (int(value * common) for value in values)
    return ex.Product((ex.Quotient(1, common), ex.Matrix([[next(scaled) for _ in row] for row in rows])))


def matrix_blocks(drawing: Drawing, cells: Sequence[Sequence[Box]], align: str, room: float) -> Box:
    """The matrix whole if it fits, or else as blocks that each say which rows and columns they hold."""
    inside = room - 2 * drawing.em
    entries = [[drawing.lines(cell, inside) for cell in row] for row in cells]
    widths = boxes.column_widths(line for row in entries for line in boxes.spill(row))
    column_runs = boxes.even_runs(widths, inside, drawing.em)
    blocks = []
    for columns in column_runs:
        numbered = [(i, line) for i, row in enumerate(entries) for line in _spilled(drawing, row[columns])]
        heights = [max(cell.height for cell in line) for _, line in numbered]
        row_runs = boxes.even_runs(heights, drawing.page_height)
        for rows in row_runs:
            indices, lines = zip(*numbered[rows])
            block = drawing.matrix(lines, align)
            places = [_span("row", indices[0], indices[-1])] * (len(row_runs) > 1)
            places += [_span("column", columns.start, columns.stop - 1)] * (len(column_runs) > 1)
            if places:
                block = drawing.beneath(block, drawing.name(", ".join(places)))
                # Claiming most of the width gives each block a line of its own.
                block = block._replace(width=max(block.width, math.ceil(0.7 * room)))
            blocks.append(block)
    # At this level a power or transpose encloses all the blocks, not the last alone.
    return blocks[0] if len(blocks) == 1 else drawing.join(blocks, PRODUCT)


def _spilled(drawing: Drawing, row: Sequence[Sequence[Box]]) -> list[list[Box]]:
    """The lines of one row. A blank line sets off a row whose entries run on."""
    lines = boxes.spill(row)
    return lines if len(lines) == 1 else [*lines, [drawing.space(0)] * len(row)]


def _span(noun: str, first: int, last: int) -> str:
    return f"{noun} {first + 1}" if first == last else f"{noun}s {first + 1} to {last + 1}"
