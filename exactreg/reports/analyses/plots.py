"""Plots of residuals, leverage and influence. The most extreme rows are labelled with their numbers."""

from __future__ import annotations

from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from exactreg.errors import ExactregError, require_choice
from exactreg.models.analyses.diagnostics.influence import Influence, row_weights
from exactreg.models.core.linear import LinearPredictor
from exactreg.models.core.values import RowValues
from exactreg.models.estimators.fits import WithDecompositions, WithDiagnostics
from exactreg.reports.analyses.fitted_plots import MANY_POINTS, fit_plot, projection_plot
from exactreg.reports.analyses.influence import row_numbers
from exactreg.reports.canvas import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LABELLED = 3
_GUIDE: dict[str, Any] = {"color": "0.45", "linewidth": 0.9, "linestyle": "--", "zorder": 1}


def plot(fit: LinearPredictor, kind: str, term: str | None) -> Figure:
    plots = {"residuals": _residuals, "qq": _quantiles, "leverage": _leverage, "influence": _influence}
    require_choice("kind", kind, (*plots, "added-variable", "fit", "projection"))
    if kind == "fit":
        return fit_plot(fit, term)
    if kind == "added-variable":
        return _added_variable(fit, term)
    if term is not None:
        raise ExactregError("Only the added-variable plot and the plot of the fit take a term.")
    return projection_plot(fit) if kind == "projection" else plots[kind](fit)


def _influence_of(fit: LinearPredictor) -> Influence:
    fit.require_least_squares("influence")
    assert isinstance(fit, WithDiagnostics)
    return fit.influence()


def _floats(values: RowValues) -> np.ndarray:
    return np.asarray(values, dtype=float)


def _scatter(axes: Axes, fit: LinearPredictor, x: np.ndarray, y: np.ndarray, extremity: np.ndarray) -> None:
    counted = fit.problem.weighting.counted
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    rows = rows if counted is None else np.intersect1d(rows, counted)
    if not len(rows):
        raise ExactregError("There is nothing to plot: the fit is perfect, so this measure is undefined.")
    many = len(rows) > MANY_POINTS
    axes.scatter(x[rows], y[rows], s=4 if many else 18, alpha=0.3 if many else 0.8, lw=0, rasterized=many)
    numbers = row_numbers(fit.problem)
    for row in rows[np.argsort(-extremity[rows])[:_LABELLED]]:
        if extremity[row] > 0:
            axes.annotate(numbers[row], (x[row], y[row]), (4, 3), textcoords="offset points", fontsize=8)


def _residuals(fit: LinearPredictor) -> Figure:
    figure, axes = canvas("Residuals against fitted values", "Fitted value", "Residual")
    residuals, weighting = _floats(fit.resid), fit.problem.weighting
    if weighting.is_diagonal and not weighting.is_identity:
        residuals = residuals * np.sqrt(row_weights(fit).floats())
        axes.set_ylabel("Residual times the root of its weight")
    _scatter(axes, fit, _floats(fit.fittedvalues), residuals, abs(residuals))
    axes.axhline(0, **_GUIDE)
    return figure


def _quantiles(fit: LinearPredictor) -> Figure:
    residuals = _floats(_influence_of(fit).rstandard)
    figure, axes = canvas("Normal quantiles", "Normal quantile", "Standardised residual")
    n = int(np.isfinite(residuals).sum())
    shift = 3 / 8 if n <= 10 else 1 / 2  # R's ppoints.
    quantiles = np.full(len(residuals), np.nan)
    levels = (np.arange(1, n + 1) - shift) / (n + 1 - 2 * shift)
    quantiles[np.argsort(residuals)[:n]] = list(map(NormalDist().inv_cdf, levels))
    _scatter(axes, fit, quantiles, residuals, abs(residuals))
    axes.axline((0, 0), slope=1, **_GUIDE)
    return figure


def _leverage(fit: LinearPredictor) -> Figure:
    influence = _influence_of(fit)
    figure, axes = canvas("Residuals against leverage", "Leverage", "Standardised residual")
    _scatter(axes, fit, *map(_floats, (influence.leverage, influence.rstandard, influence.cooks_distance)))
    axes.axhline(0, **_GUIDE)
    axes.set(xlim=(0, axes.get_xlim()[1]), ylim=axes.get_ylim())
    h = np.linspace(0, min(1, axes.get_xlim()[1]), 200)[1:]
    for distance, style in ((0.5, ":"), (1, "-.")):
        bound = np.sqrt(distance * influence.fit.rank * (1 - h) / h)
        if bound[-1] < max(map(abs, axes.get_ylim())):
            axes.plot(h, bound, style, color="C3", linewidth=1, label=f"Cook's distance {distance}")
            axes.plot(h, -bound, style, color="C3", linewidth=1)
    if axes.get_legend_handles_labels()[0]:
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _influence(fit: LinearPredictor) -> Figure:
    distances, numbers = _floats(_influence_of(fit).cooks_distance), row_numbers(fit.problem)
    figure, axes = canvas("Influence of each row", "Row", "Cook's distance")
    _scatter(axes, fit, numbers, distances, distances)
    axes.vlines(numbers, 0, distances, linewidth=0.8, rasterized=len(numbers) > MANY_POINTS)
    axes.set_ylim(bottom=0)
    axes.locator_params(axis="x", integer=True)
    return figure


def _added_variable(fit: LinearPredictor, term: str | None) -> Figure:
    if term is None:
        raise ExactregError('The added-variable plot needs a term, as in plot("added-variable", "x").')
    fit.require_least_squares("the Frisch-Waugh-Lovell regression")
    assert isinstance(fit, WithDecompositions)
    partial = fit.frisch_waugh_lovell(term)
    if partial.rank > 1:
        raise ExactregError(f"{term!r} has several columns. Plot one of {', '.join(partial.params.keys())}.")
    (response, y), (name, x) = partial.partialled.items()
    given = ", given the others"
    figure, axes = canvas(f"Added variable: {name}", name + given, response + given)
    _scatter(axes, fit, _floats(x), _floats(y), abs(_floats(partial.resid)))
    axes.axline((0, 0), slope=float(partial.params[0]), color="C3", linewidth=1.2)
    return figure
