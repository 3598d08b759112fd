"""Drawings that explain least squares. They need no matplotlib, and are the same on every machine."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from exactreg.document import Inline, Operand, Picture, Symbol, equals
from exactreg.document.images import Diagram, Path, Point, Text
from exactreg.errors import require_choice
from exactreg.reports.symbols import X_MATRIX, matrix

BLUE, RED, GREY, PALE, DEEPER = "#1f5fa8", "#c0392b", "#666666", "#e4edf7", "#b5cdea"
_Y, _FITTED, _RESIDUAL = matrix("y"), replace(matrix("y"), accent="hat"), matrix("e")
_PLANE: Sequence[Operand] = ("column space of ", X_MATRIX)
_WIDTH = 300
_CORNER = 8


def sketch(name: str, caption: Inline = "") -> Picture:
    """One of the SKETCHES, with its own caption unless another is given."""
    require_choice("figure", name, tuple(SKETCHES))
    draw, usual, names = SKETCHES[name]
    return Picture(draw, caption or usual, "", names)


def projection_drawing(fitted: float, residual: float, names: Sequence[Sequence[Operand]]) -> Diagram:
    """A right triangle with legs in this ratio. The names are of y, its projection, e and the plane.

    The triangle lies in the plane of the page, so that its lengths and its right angle are true.
    """
    longest = max(fitted / 165, residual / 115) or 1
    across, up = fitted / longest, residual / longest
    origin = (55 + (165 - across) / 2, 42.0)
    foot = (origin[0] + across, origin[1])
    top = (foot[0], foot[1] + up)
    plane = [(2, 4), (248, 4), (298, 66), (52, 66), (2, 4)]
    paths = [Path(plane, DEEPER, fill=PALE)]
    if (corner := min(_CORNER, across / 2, up / 2)) > 1:
        left, above = foot[0] - corner, foot[1] + corner
        paths.append(Path([(left, foot[1]), (left, above), (foot[0], above)], GREY, 0.6))
    paths += [*_arrow(origin, top, "#000000"), *_arrow(origin, foot, BLUE), *_arrow(foot, top, RED)]
    paths.append(Path([origin], weight=3.5))
    labels = [
        Text(["0"], (origin[0] - 5, origin[1] - 2), "right"),
        Text(names[0], (origin[0] + across / 2 - 5, origin[1] + up / 2 + 9), "right"),
        Text(names[1], (origin[0] + across / 2, origin[1] - 10)),
        Text(names[2], (foot[0] + 6, foot[1] + max(up / 2, min(up, 34))), "left"),
        Text(names[3], (238, 13), "right"),
    ]
    return Diagram(_WIDTH + 20, max(top[1], 66) + 14, paths, labels)


def _arrow(start: Point, end: Point, colour: str) -> list[Path]:
    length = math.dist(start, end)
    if length < 0.1:
        return []
    head = min(7, length)
    dx, dy = ((b - a) * head / length for a, b in zip(start, end))
    neck = (end[0] - dx, end[1] - dy)
    barbs = [(neck[0] - side * dy, neck[1] + side * dx) for side in (0.36, -0.36)]
    return [Path([start, neck], colour, 1.3), Path([end, *barbs], None, fill=colour)]


def _projection(*names: Sequence[Operand]) -> Diagram:
    return projection_drawing(3, 2, names)


def _bands() -> Diagram:
    import numpy as np

    from exactreg import datasets
    from exactreg.models.estimators.least_squares import ols

    data = datasets.load("hald")
    grid = list(range(20, 78, 2))
    band = ols("y ~ x2", data).predict({"x2": grid})
    mean = np.asarray(band.mean, float)
    confidence, prediction = (np.asarray(ends, float).T for ends in (band.conf_int, band.pred_int))
    points = zip(*(np.asarray(data[name], float) for name in ("x2", "y")))

    def place(x: float, y: float) -> Point:
        return 34 + (x - 20) * 4.6, 28 + (y - 40) * 1.15

    def curve(values: Iterable[float]) -> list[Point]:
        return list(map(place, grid, values))

    paths = [
        Path(curve(prediction[0]) + curve(prediction[1])[::-1], None, fill=PALE),
        Path(curve(confidence[0]) + curve(confidence[1])[::-1], None, fill=DEEPER),
        *(Path(curve(edge), BLUE, 0.5, dashed=True) for edge in prediction),
        Path(curve(mean), BLUE, 1.3),
        *(Path([place(x, y)], weight=3.5) for x, y in points),
        Path([place(20, 145), place(20, 40), place(76, 40)], GREY, 0.6),
    ]
    labels = [Text([Symbol("x")], place(48, 21)), Text([Symbol("y")], place(13.5, 90))]
    for x in range(20, 80, 10):
        paths.append(Path([place(x, 40), place(x, 38)], GREY, 0.6))
        labels.append(Text([str(x)], place(x, 33)))
    for y in range(40, 150, 20):
        paths.append(Path([place(20, y), place(19.4, y)], GREY, 0.6))
        labels.append(Text([str(y)], place(19, y), "right"))
    return Diagram(_WIDTH, 155, paths, labels)


# Each is drawn only when a format can show it.
SKETCHES: dict[str, tuple[Callable[..., Diagram], Inline, Sequence[Inline]]] = {
    "projection": (
        _projection,
        [
            ["The fit ", _FITTED, " is the point of the ", _PLANE, " that is nearest to ", _Y, ". "],
            ["The residual ", _RESIDUAL, " is at right angles to that space."],
        ],
        [[_Y], [_FITTED], [equals(_RESIDUAL, _Y - _FITTED)], _PLANE],
    ),
    "bands": (
        _bands,
        "A line fitted to Hald's cement data, with the 95% confidence band for the mean (dark) and the 95% "
        "prediction band for a new observation (light).",
        (),
    ),
}
