"""Results that are sympy expressions."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import sympy

from exactreg import document as doc
from exactreg.document import Block, Document, Equation, Json, Matrix, Name, Paragraph, Symbol, Value, equals
from exactreg.document.expressions import RelationSign
from exactreg.models.core.values import MatrixValues, RowValues, TermValues
from exactreg.numbers import Real
from exactreg.reports.fits import notes
from exactreg.reports.fits.summary import STATISTICS, edge_notes
from exactreg.reports.values import figures, matrix_values, printed

if TYPE_CHECKING:
    from exactreg.models.estimators.symbols import SymbolicFit

MAX_PRINTED = 1_500  # Characters of one expression as sympy writes it.
MAX_IN_MATRIX = 40  # A longer entry needs a line of its own.
_TOO_LONG = "is too long to print. Read it in Python."


def summary(fit: "SymbolicFit") -> Document:
    centring = "" if fit.problem.intercept is not None else ", uncentred"
    scalars = [(Symbol("RSS"), fit.rss), (Symbol("s") ** 2, fit.scale), (Symbol("R") ** 2, fit.rsquared)]
    blocks = [
        notes.setting(fit),
        Paragraph("The coefficients are" if fit.rank else "The model has no coefficients."),
        *displayed((Name(name), value) for name, value in fit.params.items() if value is not None),
        *condition_notes(fit),
        Paragraph(
            f"The residual sum of squares, the error variance ({fit.df_resid:,} df) and the share explained"
            f"{centring}{centring[:1]} are"
        ),
        *displayed(scalars),
        *notes.rank_notes(fit),
        *edge_notes(fit),
    ]

    def data() -> Json:
        shown = figures(fit, ("conditions", "params", "bse", *STATISTICS))
        return as_texts({"method": fit.method, **notes.problem_data(fit), **shown})

    return Document(notes.title(fit.method, fit.problem), blocks, data)


def condition_notes(fit: "SymbolicFit") -> list[Block]:
    if not fit.conditions:
        return [Paragraph("This holds for all real values at which the data are real numbers.")]
    blocks: list[Block] = []
    for condition in fit.conditions:
        sign: RelationSign = "=" if isinstance(condition, sympy.Ne) else "≤"
        if _length(condition.lhs) > MAX_PRINTED:
            blocks.append(Paragraph("One condition ", _TOO_LONG))
        else:
            blocks.append(Equation(doc.Relation(printed(condition.lhs), sign, 0)))
    return [Paragraph("The solution fails where", " any of these holds:" if blocks[1:] else ""), *blocks]


def displayed(pairs: Iterable[tuple[doc.Expression, Value]]) -> list[Block]:
    """An equation for each label and value."""
    blocks: list[Block] = []
    for label, value in pairs:
        if value is None or _length(value) > MAX_PRINTED:
            blocks.append(Paragraph(label, " ", "is undefined." if value is None else _TOO_LONG))
        else:
            blocks.append(Equation(equals(label, printed(value))))
    return blocks


def _length(value: object) -> int:
    # Counting the parts is far quicker than printing them, and each takes a character or more.
    if any(count > MAX_PRINTED for count, _ in enumerate(sympy.preorder_traversal(value))):
        return MAX_PRINTED + 1
    return len(_text(value) or " " * (MAX_PRINTED + 1))


def _text(value: object) -> str | None:
    try:
        return str(value)
    except ValueError:  # Python does not print an integer of more than 4,300 digits.
        return None


def as_texts(data: object) -> Json:
    """For JSON, with each expression as sympy writes it."""
    if isinstance(data, Mapping | TermValues):
        return {key: as_texts(value) for key, value in data.items()}
    if isinstance(data, list | tuple | RowValues | MatrixValues):
        return [as_texts(value) for value in data]
    if hasattr(data, "as_expr"):
        data = data.as_expr()
    return data if data is None or isinstance(data, str | int | float | Fraction | Real) else _text(data)


def term_expressions(values: TermValues) -> Document:
    blocks = displayed((Name(name), value) for name, value in values.items())
    return Document("", blocks, lambda: as_texts(values))


def row_expressions(values: RowValues) -> Document:
    blocks = displayed((Name(f"Row {i}"), value) for i, value in enumerate(values, 1))
    return Document("", blocks, lambda: as_texts(values))


def matrix_expressions(values: MatrixValues) -> Document:
    return matrix_values(values, _matrix_blocks, lambda: as_texts(values))


def _matrix_blocks(rows: Sequence[Sequence[Value]]) -> list[Block]:
    if all(value is None or _length(value) <= MAX_IN_MATRIX for row in rows for value in row):
        return [Equation(Matrix([[printed(value) for value in row] for row in rows]))]
    return displayed(
        (Name(f"Entry ({i}, {j})"), value) for i, row in enumerate(rows, 1) for j, value in enumerate(row, 1)
    )
