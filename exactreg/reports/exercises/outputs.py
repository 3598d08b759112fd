"""A regression output as a program prints it, and the filling of its blanks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from exactreg import document as doc
from exactreg.document import (
    Block,
    Expression,
    Inline,
    Json,
    Number,
    Operand,
    Paragraph,
    Symbol,
    Table,
    equals,
)
from exactreg.exercises.exercise import Exercise
from exactreg.exercises.output import ASKED_PLACES, SHOWN_PLACES, WHOLE, Operation, Output, rounded
from exactreg.numbers import Number as Result
from exactreg.numbers.real import require_exact
from exactreg.reports.exercises.symbols import RSQUARED, F, T, b, headed
from exactreg.reports.symbols import ESS, RSS, TSS, K, N

_LEAST_PVALUE = Fraction(1, 10**SHOWN_PLACES)
_SYMBOLS: dict[str, Expression] = {
    "n": N,
    "ess": ESS,
    "rss": RSS,
    "tss": TSS,
    "F": F,
    "s": Symbol("s"),
    "rsquared": RSQUARED,
    **{
        f"df_{key}": Symbol("df").sub(Symbol(word))
        for key, word in (("model", "reg"), ("resid", "res"), ("total", "tot"))
    },
    "mse_model": Symbol("MS").sub(Symbol("reg")),
    "mse_resid": Symbol("MS").sub(Symbol("res")),
}


def pvalue(value: Result | None) -> Inline:
    return Number(rounded(value), places=SHOWN_PLACES) if require_exact(value) >= _LEAST_PVALUE else "<0.0001"


def _printed(output: Output, cell: str) -> Number:
    return Number(output.cells[cell], places=None if cell in WHOLE else SHOWN_PLACES)


def tables(exercise: Exercise, filled: bool = False) -> list[Block]:
    output = exercise._output
    fit = output.work.fit

    def cells(*names: str) -> list[Inline]:
        """Rounded beforehand, as a program's are, so that no mark tells which of them are exact."""
        figures = {n: replace(_printed(output, n), value=rounded(output.cells[n])) for n in names}
        return [figures[n] if filled else output.blanks.get(n, figures[n]) for n in names]

    terms = ["Intercept", *(headed(exercise, j) for j in range(output.work.predictors))]
    coefficients = [
        [term, *cells(f"b{j}", f"se{j}", f"t{j}"), pvalue(p)]
        for j, (term, p) in enumerate(zip(terms, fit.pvalues.values()))
    ]
    sources: list[list[Inline]] = [
        ["Regression", *cells("df_model", "ess", "mse_model", "F"), pvalue(fit.f_pvalue)],
        ["Residual", *cells("df_resid", "rss", "mse_resid")],
        ["Total", *cells("df_total", "tss")],
    ]
    header: list[Inline] = ["Observations", ["Residual standard error ", _SYMBOLS["s"]], RSQUARED]
    p: Inline = [Symbol("p"), "-value"]
    return [
        Table(["Term", "Estimate", "Standard error", T, p], coefficients, "lrrrr"),
        Table(["Source", "df", "Sum of squares", "Mean square", F, p], sources, "lrrrrr", [2]),
        Table(header, [cells("n", "s", "rsquared")], "ccc"),
    ]


def output_data(output: Output) -> dict[str, Json]:
    """The cells as they are printed, with the label of each blank in its place."""
    printed = {
        cell: int(v) if cell in WHOLE else float(v)
        for cell, v in zip(output.cells, map(rounded, output.cells.values()))
    }
    return {**printed, **output.blanks}


def filling(exercise: Exercise) -> Iterator[Block]:
    """Each blank from figures that are printed or already found."""
    output = exercise._output
    yield Paragraph(
        ["Each line uses only printed figures and the lines above it. There are "],
        [K, " coefficients, and ", Symbol("MS"), " is a mean square."],
    )
    for cell, operation, operands in output.steps:
        result = Number(output.cells[cell], places=None if cell in WHOLE else ASKED_PLACES)
        if operation == "same":
            sides: list[Operand] = [K - 1]
        else:
            sides = [_applied(operation, [*map(_symbol, operands)])]
            sides.append(_applied(operation, [_printed(output, each) for each in operands]))
        yield doc.Equation(equals(_symbol(cell), *sides, result), output.blanks[cell])
    yield Paragraph("The whole output, to four decimal places, is:")
    yield from tables(exercise, filled=True)


def _symbol(cell: str) -> Expression:
    if cell in _SYMBOLS:
        return _SYMBOLS[cell]
    kind, j = cell[:-1], int(cell[-1])
    return {"b": b(j), "se": doc.Call("se", b(j)), "t": Symbol("t", index=str(j))}[kind]


def _applied(operation: Operation, operands: Sequence[Expression]) -> Expression:
    first, last = operands[0], operands[-1]
    return {
        "+": first + last,
        "-": first - last,
        "*": doc.Product(operands, dot=True),
        "/": first / last,
        "root": doc.Root(first),
        "square": first**2,
        "less one": first - 1,
    }[operation]
