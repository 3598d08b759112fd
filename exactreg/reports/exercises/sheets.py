"""The question sheet of an exercise or of its variants."""

from collections.abc import Callable
from functools import partial

from exactreg import document as doc
from exactreg.document import Block, Document, Inline, Json, Paragraph, Sum, Symbol, equals
from exactreg.document.blocks import Outline
from exactreg.document.figures import Style
from exactreg.exercises.exercise import Exercise, Paper, exercises_in
from exactreg.exercises.options import story
from exactreg.reports.exercises import interpretations, outputs
from exactreg.reports.exercises.symbols import (
    RSQUARED,
    F,
    T,
    Y,
    b,
    beta,
    by_row,
    called,
    headed,
    meanings,
    variables,
)
from exactreg.reports.phrases import count, listed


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
    """Only what the sheet prints."""
    options = exercise.options
    fields = ["variant", "formula", "questions"]
    fields += ["data", "new_point", "leverage_row"] * options.by_hand + ["marks"] * (
        options.marks is not None
    )
    data: dict[str, Json] = {name: getattr(exercise, name) for name in fields}
    data |= {"story": options.story} if options.story else {}
    return data | ({"output": outputs.output_data(exercise._output)} if options.has_output else {})


def marks_note(marks: int | None) -> Inline:
    """As a Name, it is not broken over two lines."""
    return "" if marks is None else [" ", doc.Name(f"[{count(marks, 'mark')}]")]


def marks_of(exercise: Exercise) -> dict[str, int]:
    """Those that are printed."""
    return {} if exercise.options.marks is None else exercise.marks


def _sheet(exercise: Exercise) -> list[Block]:
    marks = marks_of(exercise)
    tasks = []
    for question in exercise.questions:
        task = Paragraph(wording(exercise, question), marks_note(marks.get(question)))
        parts = interpretations.parts(exercise) if question == "interpretation" else []
        tasks.append([task, *exhibits(exercise, question), *map(Paragraph, interpretations.NUMERALS, parts)])
    blocks = [*preamble(exercise), Outline(tasks, 1)]
    return blocks + [Paragraph(f"Total: {count(sum(marks.values()), 'mark')}.")] * (len(marks) > 1)


def preamble(exercise: Exercise) -> list[Block]:
    """The story, the model, and the data or else the output."""
    names, options = variables(exercise), exercise.options
    slopes = [beta(j) * name for j, name in enumerate(names[:-1], 1)]
    named = meanings(exercise)
    blocks: list[Block] = [
        *story(options.story),
        Paragraph(
            "These data are made up. "
            if options.by_hand
            else "The output below comes from made-up data, and is rounded to four decimal places. ",
            "The model, with independent normal errors of equal variance, is",
        ),
        doc.Equation(equals(Y, Sum([beta(0), *slopes, Symbol("ε")])), ending="," if named else "."),
    ]
    blocks += [Paragraph("where ", named, ".")] if named else []
    if not options.by_hand:
        return blocks + outputs.tables(exercise)
    return [*blocks, by_row([headed(exercise, j) for j in range(len(names))], exercise.columns)]


def exhibits(exercise: Exercise, question: str) -> list[Block]:
    """The output of a second sample stands under its question."""
    return outputs.tables(exercise) if question == "blanks" and exercise.options.has_second_sample else []


def wording(exercise: Exercise, question: str, alone: bool = False, reasons: bool = True) -> Inline:
    """`alone` is for a question that is shown without the others. A quiz has no room for `reasons`."""
    work, options = exercise._working, exercise.options
    match question:
        case "equations":
            return (
                "Find the means, and the sums of squares and products about the means. "
                "Write down the normal equations in deviations."
            )
        case "estimates":
            estimates = listed([b(j) for j in range(work.predictors + 1)])
            return ["Find the least-squares estimates ", estimates, ", and the residuals."]
        case "anova":
            return ["Draw up the analysis of variance, with ", F, " and ", RSQUARED, "."]
        case "leverage":
            return f"Find the leverage of row {exercise.leverage_row}."
        case "blanks":
            first, *_, last = exercise._output.blanks.values()
            return [
                "A second made-up sample gave the output below, rounded to four decimal places. "
                * options.has_second_sample,
                f"Fill in the blanks {first} to {last}, to two decimal places. ",
                "Keep four places in any figure that you use again. The sums of squares are whole numbers.",
            ]
    users = [each for each in exercise.questions if each in ("tests", "prediction", "interpretation")]
    critical: list[Inline] = [
        [" With ", count(work.fit.df_resid, "degree"), " of freedom, the two-sided 5% point of "],
        [T, " is ", doc.Number(work.critical, places=3), "."],
    ] * (alone or question == users[0])
    if question == "tests":
        slope = "each slope" if work.predictors > 1 else "the slope"
        return [f"Find the standard error of {slope}, and test at the 5% level whether it is zero.", critical]
    if question == "interpretation":
        source = "the second sample's output" if options.has_second_sample else "the output"
        return [
            "Answer from ",
            source if options.has_output else "your fit",
            ", and give your reasons" * reasons,
            ".",
            critical,
        ]
    point = listed([[called(exercise, j), " is ", value] for j, value in enumerate(exercise.new_point)])
    interval = ", and give a 95% interval for a new observation there."
    return ["Predict ", called(exercise, -1), " where ", point, interval, critical]
