"""Stepwise paths and best subsets as documents, and the plot of Cp."""

import textwrap
from dataclasses import fields
from typing import TYPE_CHECKING

from exactreg.document import Block, Call, Document, Heading, Inline, Items, Json, Paragraph, Symbol, Table
from exactreg.errors import ExactregError
from exactreg.models.estimators.selection.stepwise import Move, Path, StepwiseFit
from exactreg.models.estimators.selection.subsets import BestSubsets
from exactreg.numbers import to_float
from exactreg.reports.canvas import canvas, plain
from exactreg.reports.fits import notes
from exactreg.reports.fits.summary import linear_summary
from exactreg.reports.phrases import names
from exactreg.reports.symbols import RSS, K, N
from exactreg.reports.values import figures

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES = ("rss", "cp", "rsquared_adj", "aic", "bic")


def path(steps: Path) -> Document:
    return Document("Stepwise path", [_path_table(steps, "Criterion")], lambda: {"path": _path_data(steps)})


def _path_table(steps: Path, criterion: str) -> Block:
    rows = [[each.step or "Start", each.df_resid, each.rss, each.criterion] for each in steps]
    return Table(["Step", "Residual df", RSS, criterion], rows, "lrdd")


def _path_data(steps: Path) -> list[dict[str, Json]]:
    return [figures(each, [field.name for field in fields(Move)]) for each in steps]


def stepwise(fit: StepwiseFit) -> Document:
    summary, name = linear_summary(fit), fit.criterion.upper()
    way = "in both directions" if fit.direction == "both" else fit.direction
    blocks = [
        *summary.blocks,
        Heading(f"Stepwise selection, {way}"),
        _path_table(fit.path, name),
        Paragraph(
            f"The path's {name} is ",
            N * Call("log", RSS / N) + (2 * K if name == "AIC" else K * Call("log", N)),
            ", which differs from the fit's by a constant. The standard errors and p-values do not allow for "
            "the selection.",
        ),
    ]

    def data() -> dict[str, Json]:
        search = {"direction": fit.direction, "criterion": fit.criterion, "path": _path_data(fit.path)}
        return {**summary.fields(), **search}

    return Document(summary.title, blocks, data)


def subsets(rows: BestSubsets) -> Document:
    full = rows[0].full
    header: list[Inline] = ["Size", RSS, "Cp", ["Adjusted ", Symbol("R") ** 2], "AIC", "BIC"]
    blocks = [
        notes.setting(full),
        Table(header, [[row.size, *(getattr(row, name) for name in _FIGURES)] for row in rows], "rddddd"),
        Paragraph("The terms, by size:"),
        Items([names(row.terms, row.size) for row in rows], numbered=True),
    ]
    if rows[0].cp is None:
        blocks.append(Paragraph("Cp is undefined, because the full model leaves no residual."))

    def data() -> dict[str, Json]:
        shown = ("size", "terms", "rsquared", *_FIGURES)
        return {**notes.problem_data(full), "subsets": [figures(row, shown) for row in rows]}

    return Document(notes.title("Best subsets", full.problem), blocks, data)


def cp_plot(rows: BestSubsets) -> "Figure":
    if rows[0].cp is None:
        raise ExactregError(
            "Cp cannot be plotted: it is undefined, because the full model leaves no residual."
        )
    figure, axes = canvas("Best subset of each size", "Coefficients, p", "Mallows' Cp")
    ranks, values = [row.fit.rank for row in rows], [to_float(row.cp) for row in rows]
    line = range(min(ranks), max(ranks) + 1)
    axes.plot(line, line, "--", color="grey", label="Cp = p")
    axes.plot(ranks, values, "o-", label="Best subset")
    least = values.index(min(values))
    terms = plain(textwrap.fill(textwrap.shorten(" + ".join(rows[least].terms), 120, placeholder=" ..."), 40))
    axes.plot(ranks[least], values[least], "o", color="C3", markersize=9, label=f"Least: {terms}")
    if max(values) > 10 * max(ranks):  # Small models would flatten the part that matters.
        edge = 10 ** len(str(max(ranks)))
        axes.set_yscale("symlog", linthresh=edge, linscale=2)
        powers = [10**k for k in range(len(str(edge)), len(str(int(max(values)))))]
        ticks = [*range(0, edge + 1, edge // 5), *powers[:: 1 + len(powers) // 8]]
        axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.set_ylabel(f"Mallows' Cp (logarithmic above {edge})")
    axes.locator_params(axis="x", integer=True)
    axes.legend(frameon=False)
    return figure
