"""What a Picture shows: a drawing of lines and labels, which needs no library, or a plot's pixels."""

import struct
from collections.abc import Sequence
from typing import Literal, TypeAlias

from exactreg.document.expressions import Node, Operand

# In printer's points, from the lower left corner.
Point: TypeAlias = tuple[float, float]
LABEL_SIZE = 10
DASH = (4, 3)


class Path(Node):
    """Straight pieces through the points, in colours such as "#1f77b4". One point is a dot, `weight` wide."""

    points: Sequence[Point]
    colour: str | None = "#000000"
    weight: float = 0.8
    dashed: bool = False
    fill: str | None = None


class Text(Node):
    """Words and mathematics, centred on their point from top to bottom, and with their `side` there."""

    content: Sequence[Operand]
    at: Point
    side: Literal["left", "center", "right"] = "center"


class Diagram(Node):
    """Later paths cover earlier ones, and labels cover all."""

    width: float
    height: float
    paths: Sequence[Path]
    labels: Sequence[Text]


class Raster(Node):
    """A PNG file of 8-bit RGB without interlacing, and its natural size in points."""

    width: float
    height: float
    png: bytes

    def pixels(self) -> tuple[int, int, bytes]:
        """The columns, the rows, and the compressed data, which PDF reads as they are."""
        data, place = [], 8
        while place < len(self.png):
            size, kind = struct.unpack_from(">I4s", self.png, place)
            if kind == b"IDAT":
                data.append(self.png[place + 8 : place + 8 + size])
            place += size + 12
        columns, rows = struct.unpack_from(">II", self.png, 16)
        return columns, rows, b"".join(data)
