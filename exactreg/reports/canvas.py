"""What every plot starts from. matplotlib is optional."""

import io
import sys
from typing import TYPE_CHECKING

from exactreg.document import Picture
from exactreg.errors import ExactregError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def canvas(title: str, across: str, up: str) -> "tuple[Figure, Axes]":
    """A figure and its axes. pyplot is left alone, so nothing global changes and no window opens."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise ExactregError("Plots need matplotlib: pip install matplotlib") from None

    class Plot(Figure):
        def _repr_png_(self) -> bytes:
            self.savefig(picture := io.BytesIO(), format="png")
            return picture.getvalue()

    figure = Plot(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.set(title=plain(title), xlabel=plain(across), ylabel=plain(up))
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plain(text: str) -> str:
    """Text that matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")


def picture_of(part: object) -> Picture | None:
    """A matplotlib figure, or axes in one, as it stands now. The figure's label is its caption."""
    # Whoever holds a figure has imported matplotlib.
    if "matplotlib.figure" not in sys.modules:
        return None
    from matplotlib.figure import Figure

    from exactreg.document.pictures import raster

    figure = part if isinstance(part, Figure) else getattr(part, "figure", None)
    if not isinstance(figure, Figure):
        return None
    titles = [figure.get_suptitle(), *(axes.get_title() for axes in figure.axes)]
    try:
        image = raster(figure)
    except (ValueError, RuntimeError) as error:
        raise ExactregError(f"matplotlib cannot draw this figure: {str(error).strip()}") from error
    return Picture(lambda: image, str(figure.get_label()), next(filter(None, titles), "").replace(r"\$", "$"))
