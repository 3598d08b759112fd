"""What the reports of ridge and the lasso share, and their plots."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactreg.document import BigSum, Document, Expression, Symbol
from exactreg.errors import ExactregError
from exactreg.models.shrinkage.lasso import LassoPath
from exactreg.models.shrinkage.penalised import Means, Penalised
from exactreg.models.shrinkage.ridge import RidgeTrace
from exactreg.numbers import Exact, to_decimal, to_float
from exactreg.reports.canvas import canvas, plain
from exactreg.reports.fits.notes import setting_data
from exactreg.reports.values import figures

J = Symbol("j")
B, RSS = Symbol("b").sub(J), Symbol("RSS")
_LABELLED = 10  # As many as there are colours.
_TRACE_POINTS = 120


def over_terms(body: Expression) -> BigSum:
    return BigSum(body, J)


def intercept_sentence(intercept: int | None, is_free: bool) -> str:
    if intercept is None:
        return "There is no intercept."
    return "The intercept is not penalised." if is_free else "The intercept is penalised too."


def fit_data(fit: Penalised, *statistics: str) -> dict[str, Any]:
    """The JSON form, with these attributes."""
    return {"method": fit.method, **setting_data(fit), **figures(fit, statistics)}


def means(prediction: Means) -> Document:
    table = prediction.mean._document()
    return Document(
        "Predicted means",
        table.blocks,
        lambda: {"mean": table.data() if callable(table.data) else table.data},
    )


def trace_plot(trace: RidgeTrace, k: Exact | None = None) -> Any:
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


def path_plot(path: LassoPath, lam: Exact | None = None) -> Any:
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


def _draw(axes: Any, across: list[float], values: np.ndarray, labels: Sequence[str], mark: Any) -> None:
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
