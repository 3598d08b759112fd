"""The audit's plots."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from exactreg.models.analyses.audit import Audit
from exactreg.models.analyses.audit.methods import METHODS, PRECISIONS
from exactreg.reports.audit.summary import LABELS
from exactreg.reports.canvas import canvas

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DIGITS = "Correct digits of the worst coefficient"
_POINTS = 16


def digits_plot(result: Audit) -> Figure:
    figure, axes = canvas("Digits kept, by method", _DIGITS, "")
    for precision, shift, colour in zip(PRECISIONS, (-0.2, 0.2), ("C0", "C1")):
        runs = {name: run for name, run in result.runs.items() if run.precision == precision}
        places = np.arange(len(runs)) + shift
        bars = axes.barh(places, [run.fewest for run in runs.values()], 0.38, color=colour, label=precision)
        labels = [
            "fails" if run.failure else f"{run.fewest:.1f}{' (rank cut)' if run.cut else ''}"
            for run in runs.values()
        ]
        axes.bar_label(bars, labels, padding=3, fontsize="small", color=colour)
        limit = result.causes[next(iter(runs))].rounding
        axes.axvline(limit, color=colour, linestyle=":", zorder=0, label=f"data rounded to {precision}")
    names = [LABELS[method] for method in METHODS]
    if "other" in result.fewest_digits:
        bars = axes.barh(len(names), result.fewest_digits["other"], 0.38, color="C2")
        axes.bar_label(bars, fmt="%.1f", padding=3, fontsize="small")
        names.append("other answer")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(0, 16.5), xticks=range(0, 16, 3))
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def precision_plot(result: Audit) -> Figure:
    figure, axes = canvas("Digits kept in mpmath arithmetic", "Working precision (decimal digits)", _DIGITS)
    needed = result.precision or result.reach
    grid = sorted({needed, *np.linspace(1, needed + 10, _POINTS).round().astype(int).tolist()})
    axes.plot(grid, grid, color="grey", linestyle=":", label="no loss")
    axes.plot(grid, [result.digits_at(precision) for precision in grid], marker=".", label="measured")
    if result.precision:
        label = f"{result.reach} digits at precision {needed}"
        axes.plot(needed, result.digits_at(needed), "o", color="C3", label=label)
    axes.legend(frameon=False)
    return figure
