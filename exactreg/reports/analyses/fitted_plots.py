"""Pictures of the fit itself: the line with its bands, and the projection."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from exactreg.data import Categorical
from exactreg.design.design import Design
from exactreg.design.formula import column_names
from exactreg.design.inputs import factor_column
from exactreg.document import Number, Operand, Style, Symbol, equals
from exactreg.document.images import Diagram
from exactreg.document.pictures import paint
from exactreg.errors import ExactregError, UnavailableError, suggestion
from exactreg.models.analyses.inference.prediction import Prediction
from exactreg.models.core.linear import LinearPredictor
from exactreg.models.estimators.fits import WithPrediction
from exactreg.reports.canvas import canvas, plain
from exactreg.reports.sketches import projection_drawing
from exactreg.reports.symbols import spelt

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MANY_POINTS = 2_000
_GRID = 121
# Up to this many levels of a factor have a line each.
_LINES = 4
_NOTE_LENGTH = 60


class _Predictor(NamedTuple):
    """The value in each row that counts. For a factor it is a position in `levels`."""

    values: np.ndarray
    levels: tuple[str, ...] = ()

    def typical(self) -> float:
        """A value that occurs, so that every function of it can be worked out."""
        if self.levels:
            return float(np.bincount(self.values).argmax())
        return float(np.sort(self.values)[(len(self.values) - 1) // 2])

    def cells(self, values: np.ndarray) -> np.ndarray | list[str]:
        return [self.levels[int(value)] for value in values] if self.levels else values

    def at(self, name: str, value: float) -> str:
        if self.levels:
            return f"{name} = {self.levels[int(value)]}"
        return f"{name} {'=' if float(f'{value:g}') == value else '≈'} {value:g}"


def _predictors(design: Design, rows: np.ndarray) -> dict[str, _Predictor]:
    """The columns of the data that the right-hand side reads, or else those of X."""
    schema = design.regressors.schema
    if schema is None or design.snapshot is None:
        columns = zip(design.regressors.names, design.regressors.columns)
        return {name: _Predictor(column.floats()[rows]) for name, column in columns}
    factors = {
        factor_column(node): variable
        for label, node in schema.side.variables.items()
        if isinstance(variable := design.variables.get(label), Categorical)
    }
    found = {}
    for name in column_names(schema.side.nodes()):
        each = factors.get(name) or design.snapshot.inputs[name]
        values = each.codes if isinstance(each, Categorical) else each.column.floats()
        values = (np.delete(values, design.dropped) if len(values) > design.nrows else values)[rows]
        if isinstance(each, Categorical):
            used, codes = np.unique(values, return_inverse=True)
            found[name] = _Predictor(codes, tuple(each.levels[code] for code in used))
        else:
            found[name] = _Predictor(values)
    return found


def fit_plot(fit: LinearPredictor, term: str | None) -> Figure:
    """The response against one predictor. The others are held fixed, and the points are moved to match."""
    design = fit.problem.rows("a plot")
    counted = fit.problem.weighting.counted
    rows = np.arange(design.nrows) if counted is None else counted
    predictors = _predictors(design, rows)
    varying = [name for name, each in predictors.items() if np.ptp(each.values)]
    if not varying:
        raise ExactregError("There is no line to plot: the model has no predictor that varies.")
    if term is None:
        term = min(varying, key=lambda name: bool(predictors[name].levels))
    elif term not in varying:
        raise ExactregError(f"There is no predictor {term!r} to plot. {suggestion(str(term), varying)}")
    x, others = predictors[term], [name for name in varying if name != term]
    held = {name: each.typical() for name, each in predictors.items()}
    figure, axes = canvas(f"Fit of {design.response_name} against {term}", term, design.response_name)
    figure.set_size_inches(6, 3.6)
    lines: list[tuple[str, dict[str, float], np.ndarray]] = [("", held, np.ones(len(rows), bool))]
    if len(others) == 1 and not x.levels and 0 < len((group := predictors[others[0]]).levels) <= _LINES:
        name = others.pop()
        codes = np.unique(group.values)
        lines = [(group.at(name, n), held | {name: n}, group.values == n) for n in codes]
    for number, (label, fixed, among) in enumerate(lines):
        across = x.values[among]
        grid = np.unique(across) if x.levels else np.unique(np.linspace(across.min(), across.max(), _GRID))
        new = {name: each.cells(np.full(len(grid), fixed[name])) for name, each in predictors.items()}
        mean, bands = _predicted(fit, design, new | {term: x.cells(grid)})
        if others:
            up = np.interp(across, grid, mean) + np.asarray(fit.resid, float)[rows]
        else:
            up = design.response.floats()[rows][among]
        colour, many = f"C{number}", len(rows) > MANY_POINTS
        _draw(axes, grid, mean, bands, colour, label, bool(x.levels), explained=number == 0)
        dots = colour if label else "0.55" if many else "0.15"
        axes.scatter(across, up, 4 if many else 18, dots, alpha=0.3 if many else 0.9, lw=0, rasterized=many)
    if x.levels:
        axes.set_xticks(range(len(x.levels)), map(plain, x.levels), rotation=90 * (len(x.levels) > 8))
        axes.set_xlim(-0.5, len(x.levels) - 0.5)
    if others:
        figure.set_figheight(4)
        where = ", ".join(predictors[name].at(name, held[name]) for name in others)
        where = where if len(where) <= _NOTE_LENGTH else "the other predictors at typical values"
        note = plain(f"With {where}.\nEach point is the fit there plus its row's residual.")
        axes.annotate(note, (0.5, 0), (0, -6), axes.xaxis.label, "offset points", ha="center", va="top")
    keys = sorted(zip(*axes.get_legend_handles_labels()), key=lambda key: key[1].startswith("95%"))
    figure.legend(*zip(*keys), loc="outside lower center", ncols=3, frameon=False)
    return figure


def _predicted(
    fit: LinearPredictor, design: Design, new: dict[str, np.ndarray | list[str]]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The means, and the ends of those intervals that this fit has."""
    rows: dict[str, np.ndarray | list[str]] | np.ndarray = new
    if design.regressors.schema is None:
        rows = np.column_stack(list(new.values()))
    try:
        prediction = cast(WithPrediction, fit).predict(rows)
    except ExactregError as error:
        raise ExactregError(f"The line is made of predictions, and these cannot be made. {error}") from error
    bands = {}
    for name, attribute in (("prediction", "pred_int"), ("confidence", "conf_int")):
        try:
            if isinstance(prediction, Prediction):
                bands[name] = np.asarray(getattr(prediction, attribute), float).T
        except UnavailableError:
            continue
    return np.asarray(prediction.mean, float), {
        k: ends for k, ends in bands.items() if np.isfinite(ends).any()
    }


def _draw(
    axes: Axes,
    grid: np.ndarray,
    mean: np.ndarray,
    bands: dict[str, np.ndarray],
    colour: str,
    label: str,
    is_factor: bool,
    explained: bool,
) -> None:
    if is_factor:
        axes.hlines(mean, grid - 0.25, grid + 0.25, colour, linewidth=1.8, label="Fitted mean")
    else:
        axes.plot(grid, mean, color=colour, linewidth=1.8, label=plain(label) or "Fit")
    for name, (lower, upper) in bands.items():
        alpha = 0.3 if name == "confidence" else 0.12
        legend = f"95% {name} {'interval' if is_factor else 'band'}" if explained else None
        if is_factor:
            axes.bar(grid, upper - lower, 0.5, lower, color=colour, alpha=alpha, label=legend, zorder=0)
            axes.use_sticky_edges = False
        else:
            axes.fill_between(grid, lower, upper, color=colour, alpha=alpha, lw=0, label=legend, zorder=0)


def projection_plot(fit: LinearPredictor) -> Figure:
    """With an intercept, also the same triangle about the mean, which is the one that R² describes."""
    fit.require_least_squares("the picture of a projection")
    problem = fit.problem
    total = fit.arithmetic.number(problem.gram.entry(problem.response, problem.response))
    y, hat, bar = (spelt(Symbol("y", accent=accent)) for accent in (None, "hat", "bar"))
    less = " − offset" if problem.offsets else ""
    panels = {"To scale": (total, y + less, hat + less, f"column space of {spelt(Symbol('X'))}")}
    if problem.intercept is not None and fit.rank > 1:
        less += " − mean" if problem.offsets else f" − {bar}"
        panels["To scale, about the mean"] = (fit.tss, y + less, hat + less, "centred columns")
    drawings = {}
    for title, (whole, *names, plane) in panels.items():
        lengths = [fit.arithmetic.sqrt(abs(square)) for square in (whole, whole - fit.rss, fit.rss)]
        labels: list[list[Operand]] = [
            [equals(f"‖{name}‖", Number(length, digits=4))]
            for name, length in zip([*names, spelt(Symbol("e"))], lengths)
        ]
        shares = [float(length / lengths[0]) if float(lengths[0]) else 0.0 for length in lengths[1:]]
        drawings[title] = projection_drawing(shares[0], shares[1], [*labels, [plane]])
    weighted = "" if problem.weighting.is_identity else ", weighted"
    figure, first = canvas("", "", "")
    first.remove()
    figure.suptitle(f"The projection of {y} on the column space{weighted}")
    height = max(drawing.height for drawing in drawings.values())
    figure.set_size_inches(4.4 * len(drawings) + 0.4, height / 72 + 0.8)
    for place, (title, drawing) in enumerate(drawings.items(), 1):
        axes = figure.add_subplot(1, len(drawings), place)
        paint(Diagram(drawing.width, height, drawing.paths, drawing.labels), axes, Style())
        axes.set_title(title, size="medium")
    return figure
