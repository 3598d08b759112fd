"""What a format must be able to draw for the typesetter to write any expression in it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from exactreg.document.boxes import ATOM, EMPTY, SLASH, Box, fragments, runs
from exactreg.document.expressions import Symbol


class Drawing(ABC):
    """The marks of one format. Precedence, signs and line breaks are decided elsewhere."""

    em: float = 1
    page_height: float = math.inf
    equation_gap: float = 0  # After the comma between two equations on display.

    @abstractmethod
    def digits(self, text: str) -> Box: ...

    @abstractmethod
    def power_of_ten(self, exponent: int) -> Box:
        """What follows the mantissa."""

    @abstractmethod
    def symbol(self, symbol: Symbol) -> Box: ...

    @abstractmethod
    def name(self, text: str) -> Box: ...

    @abstractmethod
    def mark(self, character: str) -> Box:
        """A prefix, a bracket or a slash, with no space around it."""

    @abstractmethod
    def operator(self, character: str) -> Box:
        """An operator, relation or comma, with its spaces."""

    @abstractmethod
    def space(self, width: float) -> Box: ...

    @abstractmethod
    def between_factors(self, are_letters: bool) -> Box: ...

    @abstractmethod
    def script(self, base: Box, lower: Box | None, upper: Box | None) -> Box: ...

    @abstractmethod
    def transpose(self, base: Box, mark: str) -> Box: ...

    @abstractmethod
    def fraction(self, numerator: Box, denominator: Box) -> Box: ...

    @abstractmethod
    def root(self, radicand: Box) -> Box: ...

    @abstractmethod
    def fenced(self, body: Box, fences: str) -> Box: ...

    @abstractmethod
    def big_sum(self, lower: Box | None, upper: Box | None) -> Box: ...

    @abstractmethod
    def matrix(self, rows: Sequence[Sequence[Box]], align: str) -> Box:
        """Entries in brackets, with columns an em apart and all aligned l, c or r."""

    @abstractmethod
    def beneath(self, body: Box, note: Box) -> Box: ...

    @abstractmethod
    def tex(self, source: str, display: bool, room: float) -> Box:
        """Mathematics that a user typed."""

    def wide_hat(self, body: Box) -> Box | None:
        """None if the format cannot draw one over this."""
        return None

    def join(self, parts: Sequence[Box], level: int = ATOM) -> Box:
        """Boxes side by side. A line may break between them."""
        if len(parts) == 1:
            (only,) = parts
            return Box(only.markup, only.width, only.height, level, (only,))
        markups, widths, heights, *_ = zip(*parts) if parts else ((), (), (1,))
        return Box("".join(markups), sum(widths), max(heights), level, tuple(parts))

    def glued(self, before: Box, box: Box, after: Box) -> Box:
        """A box with marks at its ends, and no line break between it and them."""
        if not box.parts:
            return self.join([before, box, after])._replace(parts=())
        parts = list(box.parts)
        if before.width:
            parts[0] = self.glued(before, parts[0], EMPTY)
        if after.width:
            parts[-1] = self.glued(EMPTY, parts[-1], after)
        return self.join(parts)

    def slashed(self, numerator: Box, denominator: Box) -> Box:
        return self.join([numerator, self.mark("/"), denominator], SLASH)

    def lines(self, box: Box, room: float) -> list[Box]:
        """The box broken into lines that fit."""
        if box.width <= room:
            return [box]
        pieces = list(fragments(box, room))
        return [self.join(pieces[run]) for run in runs([piece.width for piece in pieces], room)]

    def divisible(self, text: str, draw: Callable[[str], Box], room: float) -> Box:
        """Text that breaks at spaces if it is too wide, and then inside its words."""
        whole = draw(text)
        if whole.width <= room or len(text) < 2:
            return whole
        *words, last = text.split(" ")
        pieces = [word + " " for word in words] + [last] * bool(last)
        if len(pieces) < 2:
            size = min(10, len(text) // 2)
            pieces = [text[start : start + size] for start in range(0, len(text), size)]
        return self.join([self.divisible(piece, draw, room) for piece in pieces])
