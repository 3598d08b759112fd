"""The question sheet of an exercise or of its variants."""

from collections.abc import Callable, Sequence
from functools import partial

from exactreg import document as doc
from exactreg.document import Block, Document, Inline, Items, Json, Paragraph, Sum, Symbol, Table, equals
from exactreg.document.figures import Style
from exactreg.exercises.exercise import Exercise, Paper, exercises_in
from exactreg.numbers import Number as Result
from exactreg.reports.phrases import count, listed

Y = Symbol("y")


def x(j: int) -> Symbol:
    """The predictor at a position that counts from 0."""
    return Symbol("x", index=str(j + 1))


def variables(exercise: Exercise) -> list[Symbol]:
    return [*map(x, range(len(exercise.new_point))), Y]


def by_row(header: Sequence[Inline], columns: Sequence[Sequence[Result]], totals: bool = False) -> Table:
    rows = [[str(i), *row] for i, row in enumerate(zip(*columns), 1)]
    foot = [["Sum", *map(sum, columns)]] if totals else []
    return Table(["Row", *header], rows + foot, "r" * (len(header) + 1), [len(rows)] if totals else [])


def paper(
    title: str,
    subject: Paper,
    blocks_of: Callable[[Exercise], list[Block]],
    data_of: Callable[[Exercise], dict[str, Json]],
) -> Document:
    """One exercise's blocks, or every variant's under its number."""
    style = Style(fractions=True)
    if isinstance(subject, Exercise):
        title += f", variant {subject.variant}" if subject.variant else ""
        return Document(title, blocks_of(subject), partial(data_of, subject), style)
    blocks: list[Block] = []
    variants = exercises_in(subject)
    for each in variants:
        blocks += [doc.Heading(f"Variant {each.variant}", new_page=bool(blocks)), *blocks_of(each)]
    return Document(title, blocks, lambda: {"variants": list(map(data_of, variants))}, style)


def question_sheet(subject: Paper) -> Document:
    return paper("Regression exercise", subject, _sheet, sheet_data)


def sheet_data(exercise: Exercise) -> dict[str, Json]:
    fields = ("variant", "formula", "data", "questions", "new_point", "leverage_row")
    return {name: getattr(exercise, name) for name in fields}


def _sheet(exercise: Exercise) -> list[Block]:
    return [*preamble(exercise), Items([wording(exercise, each) for each in exercise.questions], True)]


def preamble(exercise: Exercise) -> list[Block]:
    beta, names = Symbol("β"), variables(exercise)
    slopes = [beta.sub(j) * name for j, name in enumerate(names[:-1], 1)]
    return [
        Paragraph("These data are made up. The model, with independent normal errors of equal variance, is"),
        doc.Equation(equals(Y, Sum([beta.sub(0), *slopes, Symbol("ε")]))),
        by_row(names, exercise.columns),
    ]


def wording(exercise: Exercise, question: str) -> Inline:
    work = exercise._working
    match question:
        case "equations":
            return (
                "Find the means, and the sums of squares and products about the means. "
                "Write down the normal equations in deviations."
            )
        case "estimates":
            estimates = listed([Symbol("b").sub(j) for j in range(work.predictors + 1)])
            return ["Find the least-squares estimates ", estimates, ", and the residuals."]
        case "anova":
            return ["Draw up the analysis of variance, with ", Symbol("F"), " and ", Symbol("R") ** 2, "."]
        case "leverage":
            return f"Find the leverage of row {exercise.leverage_row}."
    critical: list[Inline] = [
        "With ",
        count(work.fit.df_resid, "degree"),
        " of freedom, the two-sided 5% point of ",
        [Symbol("t"), " is ", doc.Number(work.critical, places=3), "."],
    ]
    if question == "tests":
        slope = "each slope" if work.predictors > 1 else "the slope"
        task = f"Find the standard error of {slope}, and test at the 5% level whether it is zero. "
        return [task, critical]
    point = listed([equals(x(j), value) for j, value in enumerate(exercise.new_point)])
    interval = ", and give a 95% interval for a new observation there. "
    return ["Predict ", Y, " at ", point, interval, [] if "tests" in exercise.questions else critical]
