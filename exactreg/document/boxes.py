"""Measured pieces of markup, and the breaking and splitting that every writer shares."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# How tightly an expression binds, loosest first.
RELATION, SUM, BIG_SUM, SLASH, PRODUCT, POWER, ATOM = range(7)


class Box(NamedTuple):
    """Markup with its width (columns in text, ems elsewhere) and its height in lines.

    A line may break between `parts`. `axis` is the line that stands level with the neighbours.
    """

    markup: str
    width: float
    height: float = 1
    level: int = ATOM
    parts: tuple["Box", ...] = ()
    axis: int = 0


EMPTY = Box("", 0)


def fragments(box: Box, room: float) -> Iterator[Box]:
    """The box split into its parts, and those into theirs, until each piece fits."""
    if box.width <= room or not box.parts:
        yield box
    else:
        for part in box.parts:
            yield from fragments(part, room)


def runs(sizes: Iterable[float], room: float, gap: float = 0) -> list[slice]:
    """Consecutive runs of items, each as long as fits, and never empty."""
    starts, used, count = [0], -gap, 0
    for count, size in enumerate(sizes, 1):
        used += gap + size
        if used > room and count - 1 > starts[-1]:
            starts.append(count - 1)
            used = size
    return [slice(start, stop) for start, stop in zip(starts, [*starts[1:], count])]


def even_runs(sizes: Sequence[float], room: float, gap: float = 0) -> list[slice]:
    """As few runs as `runs` gives, but of like lengths, so that no column is left by itself."""
    best = runs(sizes, room, gap)
    if len(best) > 1:
        for percent in range(95, 45, -5):
            tighter = runs(sizes, room * percent / 100, gap)
            if len(tighter) > len(best):
                break
            best = tighter
    return best


def column_widths(rows: Iterable[Sequence[Box]]) -> list[float]:
    return [max([cell.width for cell in column]) for column in zip(*rows)]


def spill(cells: Sequence[Sequence[Box]]) -> list[list[Box]]:
    """A row whose cells have several lines, as several rows."""
    depth = max(map(len, cells), default=0)
    if depth == 1:
        return [[lines[0] if lines else EMPTY for lines in cells]]
    return [[lines[i] if i < len(lines) else EMPTY for lines in cells] for i in range(depth)]
