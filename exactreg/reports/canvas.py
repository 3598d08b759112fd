"""What every plot starts from. matplotlib is optional."""

import io
from typing import TYPE_CHECKING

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
