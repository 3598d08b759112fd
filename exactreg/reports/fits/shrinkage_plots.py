"""Plots of the ridge trace and the lasso path."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from exactreg.errors import ExactregError
from exactreg.models.estimators.shrinkage.lasso import LassoPath
from exactreg.models.estimators.shrinkage.ridge import RidgeTrace
from exactreg.numbers import Exact, to_decimal, to_float
from exactreg.reports.canvas import canvas, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LABELLED = 10  # As many as there are colours.
_TRACE_POINTS = 120


def trace_plot(trace: RidgeTrace, k: Exact | None = None) -> "Figure":
    penalty = trace.penalty
    positive = [size for size in (*map(to_float, trace.ks), to_float(k)) if size > 0]
    if len(set(positive)) < 2:
        raise ExactregError("A plot of the ridge trace needs at least two values of k above zero.")
    ks = [to_decimal(size, 4) for size in np.geomspace(min(positive), max(positive), _TRACE_POINTS)]
    values = np.array([np.asarray(trace.at(size).params, float) for size in ks])[:, penalty.penalised]
    scales = np.sqrt([to_float(weight) for weight in penalty.weights.values()])
    up = "Coefficient × standard deviation" if penalty.form == "standardized" else "Coefficient"
    figure, axes = canvas(f"Ridge trace ({penalty.form})", "k", up)
    axes.set_xscale("log")
    labels = [penalty.problem.names[j] for j in penalty.penalised]
    _draw(axes, list(map(float, ks)), values * scales, labels, k)
    return figure


def path_plot(path: LassoPath, lam: Exact | None = None) -> "Figure":
    columns = path.solutions.columns
    knots = list(map(to_float, path.knots))
    values = np.array([np.asarray(params, float) for params in path.params])[:, columns]
    figure, axes = canvas("Lasso path", "λ", "Coefficient")
    across = [1.05 * max(knots[0], to_float(lam or 0)) or 1.0, *knots]
    values = np.vstack([values[:1], values])
    if len(knots) > 2 and knots[0] > 30 * knots[-2] > 0:
        # Straight stretches bend on a log scale, so they need points in between.
        axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(knots[-2])), linscale=0.5)
        fine = np.union1d(across, np.geomspace(knots[-2] / 10, across[0], 400))
        values = np.array([np.interp(fine, across[::-1], line[::-1]) for line in values.T]).T
        across = fine.tolist()
    axes.set_xlim(0, max(across))
    axes.plot(knots, [0] * len(knots), "|", color="0.4", transform=axes.get_xaxis_transform(), markersize=12)
    _draw(axes, across, values, [path.solutions.problem.names[j] for j in columns], lam)
    return figure


def _draw(
    axes: "Axes", across: list[float], values: np.ndarray, labels: Sequence[str], mark: Exact | None
) -> None:
    """One line for each term. The largest have colours and a legend."""
    axes.axhline(0, color="0.6", linewidth=0.6)
    largest = np.argsort(-abs(values).max(axis=0), kind="stable")[:_LABELLED]
    lines = {}
    for j, label in enumerate(labels):
        if j in largest:
            (lines[plain(label)],) = axes.plot(across, values[:, j])
        else:
            axes.plot(across, values[:, j], color="0.8", linewidth=0.8, zorder=1)
    if mark:
        axes.axvline(to_float(mark), color="0.3", linestyle="--", linewidth=0.8)
    title = f"Largest {_LABELLED}" if len(labels) > _LABELLED else None
    axes.figure.legend(lines.values(), lines.keys(), loc="outside right upper", frameon=False, title=title)
