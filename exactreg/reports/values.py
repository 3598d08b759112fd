"""Values by term, by row and as matrices."""

import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from exactreg import document as doc
from exactreg.document import Block, Document, Equation, Expression, Json, Paragraph, Symbol, Table, Value
from exactreg.document.blocks import Rounded
from exactreg.models.core.values import MatrixValues, RowValues, TermValues
from exactreg.numbers.short import may_be_short
from exactreg.reports.phrases import count, names
from exactreg.reports.symbols import B_VECTOR, matrix
from exactreg.reports.tables import SHOWN_ROWS, row_table

Container = TermValues[Any] | RowValues[Any] | MatrixValues
Reader = Callable[[Container, Any], Any]  # Gives an entry, by its key.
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


def to_print(enclosed: Any, exact: Callable[[], Any]) -> Any:
    """A number or a pair as it is enclosed, unless its fraction may be short enough to print."""
    return (
        exact()
        if any(map(may_be_short, enclosed if isinstance(enclosed, tuple) else [enclosed]))
        else enclosed
    )


def _to_print(values: Any, key: object) -> Any:
    enclosed = values.enclosed
    return values[key] if enclosed is values else to_print(enclosed[key], lambda: values[key])


def reading(blocks: Callable[[Reader], Sequence[Block]]) -> Block:
    """Blocks that show entries of results. Long fractions are formed only if the style prints them."""
    return Rounded(blocks(_to_print), lambda: blocks(operator.getitem))


def in_bulk(values: RowValues[Any] | MatrixValues, is_cheap: bool = True) -> Json:
    """For JSON, without long fractions. Short ones are looked for in few rows, if that `is_cheap`."""
    from exactreg.document.json_text import Numbers

    is_small = is_cheap and len(values) <= SHOWN_ROWS
    source: Any = values if is_small else values.enclosed

    def entry(index: tuple[int, ...]) -> Value:
        if isinstance(source, MatrixValues):
            return source[index[0], index[1]]
        return source[index[0]][index[1]] if len(index) > 1 else source[index[0]]

    return Numbers(lambda: values, values.shape, entry, None if is_small else source._nearby_floats)


def term_values(values: TermValues) -> Document:
    def table(read: Reader) -> list[Block]:
        entries = ((name, read(values, j)) for j, name in enumerate(values.keys()))
        return [Table([], [[name, *(each if isinstance(each, tuple) else [each])] for name, each in entries])]

    return Document("", [reading(table) if len(values) else Paragraph("No terms.")], values)


def row_values(values: RowValues) -> Document:
    table = reading(lambda read: [row_table(["Value"], len(values), lambda i: [read(values, i)])])
    return Document("", [table], values)


def matrix_values(
    values: MatrixValues,
    display: Callable[[Sequence[Sequence[Value]]], list[Block]] | None = None,
    data: Callable[[], Json] | None = None,
) -> Document:
    title, order = values.enclosed.title, values.enclosed.column_names
    if not all(values.shape):
        return Document(title, [Paragraph("The matrix is empty.")], [])
    if max(values.shape) > SHOWN_ROWS:
        size = f"{count(values.shape[0], 'row')} and {count(values.shape[1], 'column')}"
        notice = f"The matrix has {size}; at most {SHOWN_ROWS} of each are printed. Read it by index."
        return Document(title, [Paragraph(notice)], data or values.tolist)
    legend = [Paragraph("The columns are ", names(order, SHOWN_ROWS), ".")] if order else []
    symbol = _SYMBOLS.get(title, title)

    def shown(read: Reader) -> list[Block]:
        rows = [[read(values, (i, j)) for j in range(values.shape[1])] for i in range(len(values))]
        return display(rows) if display else [Equation(doc.equals(symbol, doc.Matrix(rows)))]

    return Document(title, [reading(shown), *legend], data or values.tolist)
