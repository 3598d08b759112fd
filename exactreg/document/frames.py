"""Sharing out measured material among slides."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from exactreg.document.figures import Figure

# What the breaks are chosen by. One more frame costs FRAME, and a frame that is all blank EMPTINESS more.
FRAME, EMPTINESS = 10, 6
# A frame may be this much too full, and TeX then shrinks it. That has a cost for each per cent.
SQUEEZE, PER_CENT = 1.13, 1.8


class Piece(NamedTuple):
    """A block as parts, such as lines or steps, between which a frame may end. Heights are in points.

    `costs` says how bad it is to begin a frame with each part, and `cost_after` to end one with the last.
    `markup` writes a run of parts, and `margin` is what each run takes besides, such as a table's header.
    `rounded` holds the figures that need a note on rounding. `grown` gives the piece with more height to use.
    """

    heights: Sequence[float]
    costs: Sequence[float]
    margin: float
    markup: Callable[[range], str]
    rounded: Sequence[Figure] = ()
    cost_after: float = 0
    grown: "Callable[[float], Piece] | None" = None


class Part(NamedTuple):
    piece: Piece
    place: int


def whole(markup: str, height: float, cost: float = 0) -> Piece:
    return Piece([height], [cost], 0, lambda _: markup)


def parts_of(pieces: Iterable[Piece]) -> list[Part]:
    return [Part(piece, place) for piece in pieces for place in range(len(piece.heights))]


def written(parts: Sequence[Part]) -> str:
    runs = (list(run) for _, run in groupby(parts, lambda part: id(part.piece)))
    return "\n\n".join(run[0].piece.markup(range(run[0].place, run[-1].place + 1)) for run in runs)


def enclosing(
    parts: Sequence[Part], costs: Sequence[float], margin: float, markup: Callable[[range], str]
) -> Piece:
    """One piece made of the parts of others, as a list is."""
    heights = [piece.heights[place] + piece.margin * (place == 0) for piece, place in parts]
    return Piece(heights, costs, margin, markup, rounded_in(parts))


def rounded_in(parts: Sequence[Part]) -> list[Figure]:
    return [figure for piece in {id(piece): piece for piece, _ in parts}.values() for figure in piece.rounded]


def cost_between(above: Part, below: Part) -> float:
    return below.piece.costs[below.place] + above.piece.cost_after * (below.place == 0)


def frames(parts: Sequence[Part], room: float) -> list[list[Part]]:
    """The cheapest division into frames of this height. A part that is higher has a frame to itself."""
    best = [(0.0, 0)] + [(math.inf, 0)] * len(parts)
    for start, first in enumerate(parts):
        height = 0.0
        before = best[start][0] + FRAME + (cost_between(parts[start - 1], first) if start else 0)
        for stop in range(start + 1, len(parts) + 1):
            piece, place = parts[stop - 1]
            height += piece.heights[place] + (piece.margin if place == 0 or stop == start + 1 else 0)
            if height > SQUEEZE * room and stop > start + 1:
                break
            excess = height / room - 1
            cost = before + (100 * PER_CENT * excess if excess > 0 else EMPTINESS * excess**2)
            best[stop] = min(best[stop], (cost, start))
    found, stop = [], len(parts)
    while stop:
        start = best[stop][1]
        found.append(_filled(parts[start:stop], room))
        stop = start
    return found[::-1]


def _filled(parts: Sequence[Part], room: float) -> list[Part]:
    """What can grow shares the height that is left."""
    margins = {id(piece): piece.margin for piece, _ in parts}
    spare = room - sum(margins.values()) - sum(piece.heights[place] for piece, place in parts)
    share = max(spare, 0) / max(1, sum(piece.grown is not None for piece, _ in parts))
    return [
        Part(piece.grown(share)._replace(rounded=piece.rounded), place) if piece.grown else Part(piece, place)
        for piece, place in parts
    ]
