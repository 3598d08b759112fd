"""Influence measures and Frisch-Waugh-Lovell regressions as documents."""

import numpy as np

from exactreg.document import Block, Document, Facts, Heading, Inline, Json, Number, Paragraph, Table
from exactreg.document.blocks import Rounded
from exactreg.models.analyses.diagnostics.influence import MEASURES, Influence
from exactreg.models.core.problem import Problem
from exactreg.models.core.values import places_of
from exactreg.models.estimators.fits import PartialFit
from exactreg.reports import tables
from exactreg.reports.fits import notes
from exactreg.reports.fits.summary import linear_summary
from exactreg.reports.phrases import count, listed, names
from exactreg.reports.values import Reader, in_bulk, reading, to_print

SHOWN_ROWS = 60
_FEW_ROWS = 20
_MEASURES = {
    "leverage": "Leverage",
    "rstandard": "Standardised",
    "rstudent": "Studentised",
    "cooks_distance": "Cook's D",
    "dffits": "DFFITS",
    "covratio": "COVRATIO",
}


def row_numbers(problem: Problem) -> np.ndarray:
    """The numbers of the complete rows in the user's data, counted from 1."""
    return places_of(problem.rows("row numbers")).positions + 1


def influence(result: Influence) -> Document:
    numbers = row_numbers(result.fit.problem).tolist()
    shown = list(range(len(numbers)))
    blocks: list[Block] = [notes.setting(result.fit)]
    if sandwich := result.fit.sandwich:
        blocks.append(Paragraph(f"These measures use the classical covariance, not the {sandwich.name} one."))
    if len(shown) > SHOWN_ROWS:
        distances = np.asarray(result.cooks_distance, dtype=float)
        shown = np.argsort(-distances, kind="stable")[:_FEW_ROWS].tolist()
        blocks.append(Paragraph(f"The {_FEW_ROWS} rows with the largest Cook's distance:"))
    press = to_print(result.enclosed.press, lambda: result.press)

    def table(read: Reader) -> list[Block]:
        measures = [getattr(result, name) for name in _MEASURES]
        rows: list[list[Inline]] = [
            [str(numbers[i]), *(Number(read(each, i), 4) for each in measures)] for i in shown
        ]
        return [Table(["Row", *_MEASURES.values()], rows, "rdddddd")]

    total = Rounded([Facts([("PRESS", Number(press))])], lambda: [Facts([("PRESS", Number(result.press))])])
    blocks += [reading(table), total]
    if alone := [str(numbers[i]) for i in result.indispensable_rows]:
        if len(alone) > _FEW_ROWS:
            alone[_FEW_ROWS:] = [count(len(alone) - _FEW_ROWS, "other")]
        opening = f"Leverage is 1 in {'row' if len(alone) == 1 else 'rows'} "
        ending = ". The model cannot be fitted without such a row, so its measures and PRESS are undefined."
        blocks.append(Paragraph(opening, listed(alone), ending))

    def data() -> dict[str, Json]:
        from exactreg.document.json_text import Numbers

        is_cheap = not result.has_long_fractions
        measures = {name: in_bulk(getattr(result, name), is_cheap) for name in (*MEASURES, "dfbetas")}
        is_small = is_cheap and len(numbers) <= tables.SHOWN_ROWS
        measures["press"] = Numbers(lambda: result.press, (), lambda _: result.press if is_small else press)
        terms = result.dfbetas.enclosed.column_names
        return {"rows": numbers, "terms": terms, "covariance": "classical", **measures}

    return Document(notes.title("Influence", result.fit.problem), blocks, data)


def partial_fit(fit: PartialFit) -> Document:
    summary = linear_summary(fit)
    removed = names(fit.partialled_out) or "nothing"
    blocks = [
        Paragraph("Taken out of both sides: ", removed, ". The degrees of freedom are the whole model's."),
        *summary.blocks,
    ]
    if fit.problem.design is not None:
        columns, numbers = fit.partialled, row_numbers(fit.problem).tolist()
        shown = numbers if len(numbers) <= SHOWN_ROWS else numbers[:_FEW_ROWS]
        rows = [[str(number), *(column[i] for column in columns.values())] for i, number in enumerate(shown)]
        blocks += [
            Heading("Partialled columns" + (f", first {_FEW_ROWS} rows" if shown != numbers else "")),
            Table(["Row", *columns], rows, "r" + "d" * len(columns)),
        ]
    return Document(summary.title, blocks, lambda: {**summary.fields(), "partialled_out": fit.partialled_out})
