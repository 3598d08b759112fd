"""Pictures as markup. Each is written into the document itself, so that no file has to travel with it."""

from __future__ import annotations

import base64
import importlib.util
import io
import math
from collections.abc import Callable, Iterator
from html import escape
from typing import TYPE_CHECKING

from exactreg.document.blocks import Inline
from exactreg.document.figures import Style
from exactreg.document.images import DASH, LABEL_SIZE, Diagram, Path, Raster
from exactreg.document.text import TextWriter

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from PIL.Image import Image as Pixels

# Dots to the inch: enough for print.
RESOLUTION = 240
# TeX holds a picture in memory several times over, as one word for each hexadecimal digit.
MAX_BYTES = 200_000
# pdfTeX, LuaTeX and XeTeX each have their own name for handing drawing operators to the PDF.
# Within a beamer frame, a definition cannot have a parameter.
_LITERAL = (
    r"\def\drawn{}"
    r"\ifdefined\pdfliteral\let\draw\pdfliteral\else\ifdefined\pdfextension\def\draw{\pdfextension literal}"
    r"\else\let\draw\special\def\drawn{pdf:content }\fi\fi"
)
_TEX_SIDES = {"left": "[l]", "center": "", "right": "[r]"}
_SVG_SIDES = {"left": "start", "center": "middle", "right": "end"}


def plain_words(content: Inline, style: Style) -> str:
    return TextWriter(style, False).line(content, math.inf).markup


def raster(figure: Figure) -> Raster:
    """A matplotlib figure as it stands now, on white. One with very much detail gets fewer dots."""
    from PIL import Image  # matplotlib depends on it.

    inches = figure.get_size_inches()
    dots = RESOLUTION * min(1, 6.4 / max(inches))
    figure.savefig(drawn := io.BytesIO(), format="png", dpi=dots, facecolor="white", transparent=False)
    image = Image.open(drawn).convert("RGB")
    return shrunk(image, 72 * image.width / dots, 72 * image.height / dots)


def shrunk(whole: Pixels, width: float, height: float) -> Raster:
    """An image of this size in points, with as many of its dots as TeX has room for."""
    image = whole
    while True:
        image.save(file := io.BytesIO(), format="png", dpi=(72 * image.width / width,) * 2)
        if file.tell() <= MAX_BYTES:
            return Raster(width, height, file.getvalue())
        image = whole.resize((max(1, int(0.8 * image.width)), max(1, int(0.8 * image.height))))


def paint(drawing: Diagram, axes: Axes, style: Style) -> None:
    """Put a drawing on matplotlib's axes, with one scale across and up."""
    for layer, path in enumerate(drawing.paths):
        x, y = zip(*path.points)
        if path.fill:
            axes.fill(x, y, facecolor=path.fill, linewidth=0, zorder=layer)
        if path.colour and len(x) == 1:
            axes.plot(x, y, "o", color=path.colour, markersize=path.weight, markeredgewidth=0, zorder=layer)
        elif path.colour:
            dashes = (0, DASH) if path.dashed else "-"
            axes.plot(x, y, color=path.colour, linewidth=path.weight, linestyle=dashes, zorder=layer)
    for label in drawing.labels:
        words, top = plain_words(label.content, style), len(drawing.paths)
        axes.text(*label.at, words, ha=label.side, va="center", size=LABEL_SIZE, zorder=top, parse_math=False)
    axes.set(xlim=(0, drawing.width), ylim=(0, drawing.height), aspect="equal")
    axes.set_axis_off()


def address(image: Diagram | Raster, style: Style, pixels: bool = False) -> str:
    """A data: address. `pixels` asks for PNG, which more readers of Markdown take, if matplotlib is there."""
    if isinstance(image, Diagram) and pixels and importlib.util.find_spec("matplotlib"):
        from matplotlib.figure import Figure

        figure = Figure(figsize=(image.width / 72, image.height / 72))
        paint(image, figure.add_axes((0, 0, 1, 1)), style)
        image = raster(figure)
    kind, content = (
        ("png", image.png) if isinstance(image, Raster) else ("svg+xml", _svg(image, style).encode())
    )
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _svg(drawing: Diagram, style: Style) -> str:
    width, height = drawing.width, drawing.height
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}pt" height="{height:g}pt" '
        f'viewBox="0 0 {width:g} {height:g}" stroke-linecap="round" stroke-linejoin="round" '
        f'font-family="Cambria, Times New Roman, serif" font-size="{LABEL_SIZE}">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for path in drawing.paths:
        points = " ".join(f"{x:.1f},{height - y:.1f}" for x, y in _ends(path))
        dashes = f' stroke-dasharray="{DASH[0]} {DASH[1]}"' * path.dashed
        paints = f'fill="{path.fill or "none"}" stroke="{path.colour or "none"}"'
        parts.append(f'<polyline points="{points}" {paints} stroke-width="{path.weight:g}"{dashes}/>')
    for label in drawing.labels:
        place = f'x="{label.at[0]:.1f}" y="{height - label.at[1] + LABEL_SIZE / 3:.1f}"'
        words = escape(plain_words(label.content, style))
        parts.append(f'<text {place} text-anchor="{_SVG_SIDES[label.side]}">{words}</text>')
    return "\n".join([*parts, "</svg>"])


def tex(image: Diagram | Raster, scale: float, typeset: Callable[[Inline], str]) -> str:
    """A box that needs no package. A drawing's labels are set in the document's own fonts."""
    lines = [rf"{{\setlength{{\unitlength}}{{{scale:.3f}bp}}{_LITERAL}%"]
    lines.append(rf"\begin{{picture}}({image.width:.1f},{image.height:.1f})")
    lines.append(rf"\put(0,0){{\draw{{\drawn q {scale:.3f} 0 0 {scale:.3f} 0 0 cm")
    lines += _inline_image(image) if isinstance(image, Raster) else map(_operators, image.paths)
    lines.append("Q}}")
    if isinstance(image, Diagram):
        size = max(7, LABEL_SIZE * scale)
        lines.append(rf"\fontsize{{{size:.0f}}}{{{size:.0f}}}\selectfont")
        for label in image.labels:
            box = rf"\makebox(0,0){_TEX_SIDES[label.side]}{{{typeset(label.content)}}}"
            lines.append(rf"\put({label.at[0]:.1f},{label.at[1]:.1f}){{{box}}}")
    return "\n".join([*lines, r"\end{picture}}"])


def _inline_image(image: Raster) -> Iterator[str]:
    columns, rows, data = image.pixels()
    yield f"{image.width:.1f} 0 0 {image.height:.1f} 0 0 cm BI /W {columns} /H {rows} /CS /RGB /BPC 8"
    yield f"/F [/AHx /Fl] /DP [null << /Predictor 15 /Colors 3 /Columns {columns} >>] ID"
    yield data.hex("\n", -500) + " > EI"


def _operators(path: Path) -> str:
    first, *rest = (f"{x:.1f} {y:.1f}" for x, y in _ends(path))
    words = [f"{path.weight:g} w 1 J 1 j", f"[{DASH[0]} {DASH[1]}] 0 d" if path.dashed else "[] 0 d"]
    words += [f"{_rgb(colour)} {use}" for colour, use in ((path.colour, "RG"), (path.fill, "rg")) if colour]
    words += [f"{first} m", *(f"{point} l" for point in rest)]
    return " ".join([*words, "B" if path.fill and path.colour else "f" if path.fill else "S"])


def _ends(path: Path) -> list[tuple[float, float]]:
    """A dot is a line of no length, with round ends."""
    return list(path.points) * (2 if len(path.points) == 1 else 1)


def _rgb(colour: str) -> str:
    return " ".join(f"{part / 255:.2f}" for part in bytes.fromhex(colour[1:]))
