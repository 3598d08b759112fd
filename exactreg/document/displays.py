"""Equations, chains and systems laid out as aligned rows that fit the page."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from exactreg.document.blocks import Chain, ChainStep, Code, Emphasis, Inline, Link, Strong, System, spans
from exactreg.document.boxes import EMPTY, Box, column_widths, spill
from exactreg.document.drawing import Drawing
from exactreg.document.expressions import Number, Operand, Quotient, Relation, equals
from exactreg.document.figures import Style
from exactreg.document.typesetter import Typesetter, is_number, unchain

# An operator or relation, and the term behind it.
Slot = tuple[Box, Box]


class Display(NamedTuple):
    """Groups of rows, set a little apart. Columns touch, and are aligned l or r.

    `tags` has a text for the margin of each row of the first group, or is empty. `steps` has the
    rows at which the steps of a chain begin.
    """

    groups: list[list[list[Box]]]
    align: str
    tags: Sequence[str] = ()
    steps: Sequence[int] = ()

    def with_tags_in_a_column(self, drawing: Drawing, gap: float) -> "Display":
        """For a format that has no margin."""
        if not self.tags:
            return self
        cells = [drawing.join([drawing.space(gap), drawing.name(t)]) if t else EMPTY for t in self.tags]
        return Display([[[*row, cell] for row, cell in zip(self.groups[0], cells)]], self.align + "r")

    def only(self) -> Box | None:
        """The one cell of a display that needs no alignment."""
        cells = [cell for group in self.groups for row in group for cell in row]
        return cells[0] if len(cells) == 1 else None


class DisplayLayout:
    def __init__(self, drawing: Drawing, style: Style, room: float, reasons_beside: bool = False) -> None:
        """With `reasons_beside`, a step is broken rather than have its reason beneath it."""
        self.reasons_beside = reasons_beside
        self.drawing = drawing
        self.style = style
        self.room = room
        self.indent = drawing.space(2 * drawing.em)

    def equation(self, expression: Operand, tag: str = "", ending: str = "") -> Display:
        expression = self._without_repeat(expression)
        if not tag:
            return self._equation(expression, ending)
        display = self._beside([tag])._equation(expression, ending)
        return display._replace(tags=[*[""] * (len(display.groups[0]) - 1), tag])

    def chain(self, chain: Chain) -> Display:
        tags = [step.tag for step in chain.steps if step.tag]
        return (self._beside(tags) if tags else self)._chain(chain)

    def _beside(self, tags: Sequence[str]) -> "DisplayLayout":
        """A layout that leaves the margin free."""
        margin = max(self.drawing.name(tag).width for tag in tags) + self.indent.width
        narrower = copy.copy(self)
        narrower.room = self.room - margin
        return narrower

    def _without_repeat(self, expression: Operand) -> Operand:
        """In x = 29/7 = 29/7, the result is given as a decimal, or else only once."""
        match expression:
            case Relation(Relation(_, "=", Quotient() as working) as start, "=", result) if is_number(result):
                setter = self._typesetter(self.room)
                if setter.side(working)[0].markup == setter.side(result)[0].markup:
                    value = result.value if isinstance(result, Number) else result
                    return start if self.style.fractions else equals(start, Number(value, self.style.digits))
        return expression

    def _ended(self, box: Box, ending: str) -> Box:
        return self.drawing.glued(EMPTY, box, self.drawing.mark(ending)) if ending else box

    def _equation(self, expression: Operand, ending: str) -> Display:
        whole = self._ended(self._typesetter(self.room).marked(expression), ending)
        if whole.width <= self.room and whole.height <= self.drawing.page_height:
            return Display([[[whole]]], "l")
        start, links = unchain(expression)
        if not links:
            return Display([[[line] for line in self._hanging(whole, self.room)]], "l")
        *steps, last = (ChainStep(side, "", sign) for sign, side in links)
        return self.chain(Chain(start, [*steps, replace(last, ending=ending)]))

    def _chain(self, chain: Chain) -> Display:
        """Reasons stand beside the steps if there is room, and otherwise beneath them."""
        drawing = self.drawing
        start, _ = self._typesetter(self.room).side(chain.start)
        leads = bool(chain.steps) and start.width <= self.room / 3
        room = self.room - (start.width if leads else 0)
        links = [(step.sign, step.expression) for step in chain.steps]
        longest = max((self._reason(step.reason, room).width for step in chain.steps), default=0)
        least = min(longest, self.room / (4 if self.reasons_beside else 3))
        step_room = room - least - self.indent.width if self.reasons_beside and longest else room
        start, *sides = self._typesetter(step_room).related(chain.start, links)
        steps = [self._hanging(self._ended(s, step.ending), step_room) for s, step in zip(sides, chain.steps)]
        above = [] if leads else self._hanging(start, step_room)
        spare = room - max(line.width for lines in [above, *steps] for line in lines) - self.indent.width
        beside = longest > 0 and (spare >= least or self.reasons_beside)
        reason_room = max(spare, least) if beside else room - 2 * self.indent.width
        margin = [self.indent] * (1 if beside else 2)
        groups = [[[EMPTY, line, EMPTY]] for line in above]
        tags, firsts = [""] * len(above), []
        for step, lines in zip(chain.steps, steps):
            reason = self._reason(step.reason, reason_room)
            reason_lines = drawing.lines(reason, reason_room)
            notes = [drawing.join([*margin, line]) for line in reason_lines if line.width]
            left = [] if groups else [start]
            groups.append(spill([left, lines, notes] if beside else [left, lines + notes, []]))
            firsts.append(len(tags))
            tags += [step.tag if at == len(lines) - 1 else "" for at in range(len(groups[-1]))]
        rows = [row if beside else row[:2] for group in groups for row in group]
        return Display([rows], "rll" if beside else "rl", tags if any(tags) else (), firsts)

    def system(self, system: System) -> Display:
        """Each equation takes as few lines as it can, with the same unknowns on each."""
        setter = self._typesetter(self.room)
        count = max(map(len, system.terms), default=0)
        equations = [
            self._slots(setter, [*terms, *[None] * (count - len(terms))], total, system.total_first)
            for terms, total in zip(system.terms, system.totals, strict=True)
        ]
        for per_line in sorted({-(-(count + 1) // depth) for depth in range(1, count + 2)}, reverse=True):
            groups = [_folded(slots, per_line) for slots in equations]
            rows = [row for group in groups for row in group]
            if sum(column_widths(rows)) <= self.room:
                return Display([rows] if per_line > count else groups, "lr" * per_line)
        join = self.drawing.join
        wholes = [join([join(slot) for slot in slots]) for slots in equations]
        return Display([[[line] for line in self._hanging(whole, self.room)] for whole in wholes], "l")

    def _slots(
        self, setter: Typesetter, terms: Sequence[Operand], total: Operand, total_first: bool
    ) -> list[Slot]:
        operator = self.drawing.operator
        if all(term is None for term in terms):
            terms = [*terms[:-1], 0]
        total_box, any_rounded = setter.side(total)
        slots: list[Slot] = []
        started = False
        for term in terms:
            if term is None:
                slots.append((EMPTY, EMPTY))
                continue
            negative, box, rounded = setter.term(term)
            any_rounded |= rounded
            sign = operator("-" if negative else "+")
            slots.append((sign, box) if started else (EMPTY, setter.negated(negative, box)))
            started = True
        sign = operator("≈" if any_rounded else "=")
        if total_first:
            return [(EMPTY, total_box), (sign, slots[0][1]), *slots[1:]]
        return [*slots, (sign, total_box)]

    def _typesetter(self, room: float) -> Typesetter:
        """A typesetter that leaves room for an indent and a sign before each piece."""
        return Typesetter(self.drawing, self.style, room - 2 * self.indent.width, display=True)

    def _hanging(self, box: Box, room: float) -> list[Box]:
        """Lines that fit, all but the first indented."""
        if box.width <= room:
            return [box]
        first, *rest = self.drawing.lines(box, room - self.indent.width)
        return [first, *(self.drawing.join([self.indent, line]) for line in rest)]

    def _reason(self, reason: Inline, room: float) -> Box:
        setter = Typesetter(self.drawing, self.style, room, display=False)
        parts = (
            span.text if isinstance(span, Emphasis | Code | Strong | Link) else span for span in spans(reason)
        )
        pieces = [setter.marked(part) for part in parts if not isinstance(part, str) or part]
        return self.drawing.join(pieces)


def _folded(slots: Sequence[Slot], per_line: int) -> list[list[Box]]:
    cells = [cell for slot in slots for cell in slot]
    size = 2 * per_line
    cells += [EMPTY] * (-len(cells) % size)
    rows = (cells[start : start + size] for start in range(0, len(cells), size))
    return [row for row in rows if any(cell.width for cell in row)]
