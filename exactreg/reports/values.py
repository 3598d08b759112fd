"""Values by term, by row and as matrices."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from exactreg import document as doc
from exactreg.document import Block, Document, Equation, Expression, Json, Paragraph, Symbol, Table, Value
from exactreg.models.core.values import MatrixValues, RowValues, TermValues
from exactreg.reports.phrases import count, names
from exactreg.reports.symbols import B_VECTOR, matrix
from exactreg.reports.tables import SHOWN_ROWS, row_table

_SYMBOLS = {"Hat matrix": matrix("H"), "Covariance of the coefficients": doc.Call(Symbol("Var"), B_VECTOR)}


def printed(value: Value) -> Expression | Value:
    """A number as it is, and a function of symbols as an expression node."""
    if value is None or not hasattr(value, "as_expr"):
        return value
    from exactreg.reports.proofs.lettering import Lettering
    from exactreg.reports.sympy_nodes import expression

    formula = value.as_expr()
    return Fraction(formula.p, formula.q) if formula.is_Rational else expression(formula, Lettering())


def figures(result: object, attributes: Iterable[str]) -> dict[str, Json]:
    """These attributes by name, for the JSON form, whose keys are the attributes' names."""
    return {name: getattr(result, name) for name in attributes}


def term_values(values: TermValues) -> Document:
    rows = [[name, *(value if isinstance(value, tuple) else [value])] for name, value in values.items()]
    return Document("", [Table([], rows)] if rows else [Paragraph("No terms.")], values)


def row_values(values: RowValues) -> Document:
    return Document("", [row_table(["Value"], len(values), lambda i: [values[i]])], values)


def matrix_values(
    values: MatrixValues,
    display: Callable[[Sequence[Sequence[Value]]], list[Block]] | None = None,
    data: Callable[[], Json] | None = None,
) -> Document:
    if not all(values.shape):
        return Document(values.title, [Paragraph("The matrix is empty.")], [])
    if max(values.shape) > SHOWN_ROWS:
        size = f"{count(values.shape[0], 'row')} and {count(values.shape[1], 'column')}"
        notice = f"The matrix has {size}; at most {SHOWN_ROWS} of each are printed. Read it by index."
        return Document(values.title, [Paragraph(notice)], data or values.tolist)
    order = values.column_names
    legend = [Paragraph("The columns are ", names(order, SHOWN_ROWS), ".")] if order else []
    rows = values.tolist()
    symbol = _SYMBOLS.get(values.title, values.title)
    shown: list[Block] = display(rows) if display else [Equation(doc.equals(symbol, doc.Matrix(rows)))]
    return Document(values.title, [*shown, *legend], data or values.tolist)
