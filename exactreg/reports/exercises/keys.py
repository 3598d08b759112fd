"""The worked key of an exercise, in steps small enough to follow by hand."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from exactreg import document as doc
from exactreg.document import Block, Fenced, Number, Paragraph, Product, Quotient, Root, Sum, Symbol, equals
from exactreg.exercises.exercise import Exercise, Paper
from exactreg.exercises.solution import Working
from exactreg.numbers import Number as Result
from exactreg.reports.exercises.sheets import Y, by_row, paper, sheet_data, variables, x
from exactreg.reports.phrases import listed

B, C, D, H, S, T = map(Symbol, "bCdhSt")
FITTED, VARIANCE = Symbol("y", accent="hat"), Symbol("s") ** 2
RSS, ESS, TSS = map(Symbol, ("RSS", "ESS", "TSS"))


def key(subject: Paper) -> doc.Document:
    return paper("Key to the regression exercise", subject, _key, _key_data)


def _key_data(exercise: Exercise) -> dict[str, doc.Json]:
    answers = {
        question: {label: Number(value) for label, value in values.items()}
        for question, values in exercise.answers.items()
    }
    return {**sheet_data(exercise), "seed": exercise.seed, "answers": answers}


def _key(exercise: Exercise) -> list[Block]:
    """The parts that were asked, and those that they rest on."""
    needed = set(exercise.questions)
    for name, (_, _, earlier) in reversed(_PARTS.items()):
        if name in needed:
            needed.update(earlier)
    blocks: list[Block] = []
    for name, (title, steps, _) in _PARTS.items():
        if name in needed:
            label = f"{exercise.questions.index(name) + 1}." if name in exercise.questions else "Working:"
            blocks += [doc.Heading(f"{label} {title}", 2), *steps(exercise, exercise._working)]
    return blocks


def _line(*sides: doc.Operand) -> doc.Equation:
    return doc.Equation(equals(*sides))


def _times(*factors: Result) -> Product:
    return Product([Fenced(factor) if factor < 0 else factor for factor in factors], dot=True)


def _products(left: Sequence[Result], right: Sequence[Result]) -> Sum:
    return Sum([_times(a, b) for a, b in zip(left, right)])


def _rounded(value: Result) -> Number:
    return Number(value, digits=4)


def _result(value: Result) -> list[doc.Operand]:
    """A fraction and then its decimal; a whole number as it is; a root as a decimal."""
    if not isinstance(value, Fraction):
        return [_rounded(value)]
    return [value] if value.denominator == 1 else [value, _rounded(value)]


def _unknowns(work: Working) -> list[doc.Expression]:
    return [B.sub(j + 1) for j in range(work.predictors)]


def _equations(exercise: Exercise, work: Working) -> Iterator[Block]:
    names, size = variables(exercise), work.predictors
    means = [
        equals(Symbol(name.letters, accent="bar", index=name.index), Quotient(sum(column), work.rows), mean)
        for name, column, mean in zip(names, work.columns, work.means)
    ]
    short = [*(Symbol("u", index=name.index) for name in names[:-1]), Symbol("v")]
    pairs = [(i, j) for i in range(size + 1) for j in range(i, size + 1)]
    header = [short[i] ** 2 if i == j else short[i] * short[j] for i, j in pairs]
    products = [[a * b for a, b in zip(work.deviations[i], work.deviations[j])] for i, j in pairs]
    yield from map(doc.Equation, means)
    yield Paragraph("Write ", listed(short), " for the deviations of ", listed(names), " from their means.")
    yield by_row([*short, *header], [*work.deviations, *products], totals=True)
    yield Paragraph("The sums give the normal equations in deviations, with the matrix ", S, " on the left:")
    rows = work.sums[:-1]
    yield doc.linear_system([row[:-1] for row in rows], _unknowns(work), [row[-1] for row in rows])


def _estimates(exercise: Exercise, work: Working) -> Iterator[Block]:
    yield from {1: _by_division, 2: _by_determinants}.get(work.predictors, _by_elimination)(work)
    yield Paragraph("The fit passes through the means, which gives the intercept:")
    yield _line(B.sub(0), Number(work.means[-1]) - Fenced(_products(work.slopes, work.means)), work.intercept)
    terms = [(work.intercept, None), *((slope, x(j)) for j, slope in enumerate(work.slopes))]
    yield _line(FITTED, doc.linear_combination(terms))
    residuals, e = list(work.fit.resid), Symbol("e")
    columns = [work.columns[-1], list(work.fit.fittedvalues), residuals, [r * r for r in residuals]]
    yield by_row([Y, FITTED, e, e**2], columns, totals=True)


def _by_division(work: Working) -> Iterator[Block]:
    yield _line(B.sub(1), Quotient(work.sums[0][1], work.sums[0][0]), work.slopes[0])
    yield _line(C, S**-1, work.inverse[0][0])


def _by_determinants(work: Working) -> Iterator[Block]:
    (a, b, first), (_, d, second) = work.sums[:2]
    determinant = a * d - b * b
    yield Paragraph("By Cramer's rule:")
    yield _line(doc.Call("det", S), _times(a, d) - _times(b, b), determinant)
    numerators = (_times(d, first) - _times(b, second), _times(a, second) - _times(b, first))
    for unknown, numerator, slope in zip(_unknowns(work), numerators, work.slopes):
        yield _line(unknown, numerator / determinant, Quotient(slope * determinant, determinant), slope)
    yield _inverse(work, determinant)


def _by_elimination(work: Working) -> Iterator[Block]:
    size = work.predictors
    tableaux = [work.tableau(pivots) for pivots in range(size + 1)]
    labels = [Symbol("R", index=str(i + 1)) for i in range(size)]
    rows: list[list[doc.Inline]] = [[labels[i], *row] for i, row in enumerate(tableaux[0])]
    for k, (before, after) in enumerate(pairwise(tableaux)):
        pivot = labels[k]
        for i in (k, *range(k), *range(k + 1, size)):
            terms: list[tuple[Result, Symbol]] = [(1, labels[i]), (-before[i][k], pivot)]
            rows.append([pivot / before[k][k] if i == k else doc.linear_combination(terms), *after[i]])
    yield Paragraph(
        "Set an identity matrix beside the equations. At each stage, divide one row by its pivot, "
        "and use the new row to clear that unknown from the others."
    )
    header: list[doc.Inline] = ["Row", *_unknowns(work), "Right", *(C.sub(j + 1) for j in range(size))]
    yield doc.Table(header, rows, "l" + "r" * (2 * size + 1), range(size, len(rows), size))
    slopes = [equals(unknown, slope) for unknown, slope in zip(_unknowns(work), work.slopes)]
    yield Paragraph("So ", listed(slopes), ", and the last columns hold the inverse:")
    yield _inverse(work, math.lcm(*(entry.denominator for row in work.inverse for entry in row)))


def _inverse(work: Working, denominator: int) -> doc.Equation:
    whole = doc.Matrix([[entry * denominator for entry in row] for row in work.inverse])
    return _line(C, S**-1, Quotient(1, denominator) * whole)


def _anova(exercise: Exercise, work: Working) -> Iterator[Block]:
    fit, regression = work.fit, work.fit.ess / work.predictors
    yield Paragraph("The regression sum of squares is the slopes times the right sides of the equations.")
    yield _line(ESS, _products(work.slopes, work.sums[-1]), fit.ess)
    yield _line(RSS, TSS - ESS, Number(fit.tss) - fit.ess, fit.rss)
    rows: list[list[doc.Inline]] = [
        ["Regression", work.predictors, fit.ess, regression],
        ["Residual", fit.df_resid, fit.rss, work.variance],
        ["Total", work.rows - 1, fit.tss, ""],
    ]
    yield doc.Table(["Source", "df", "Sum of squares", "Mean square"], rows, "lrrr", [2])
    yield _line(VARIANCE, RSS / fit.df_resid, *_result(work.variance))
    yield _line(Symbol("F"), Quotient(regression, work.variance), *_result(work.f))
    yield _line(Symbol("R") ** 2, ESS / TSS, *_result(work.rsquared))


def _tests(exercise: Exercise, work: Working) -> Iterator[Block]:
    yield Paragraph("A slope's variance is ", VARIANCE, " times its entry on the diagonal of ", C, ".")
    critical = Number(work.critical, places=3)
    for j, unknown in enumerate(_unknowns(work)):
        error, t, entry = work.errors[j], work.tvalues[j], work.inverse[j][j]
        roots = Root(_times(work.variance, entry)), Root(work.variance * entry)
        yield _line(doc.Call("se", unknown), *roots, *_result(error))
        yield _line(T.sub(j + 1), Quotient(work.slopes[j], _result(error)[0]), *_result(t))
        exceeds, verdict = ("exceeds", "") if abs(t) > work.critical else ("does not exceed", "do not ")
        null = equals(Symbol("β").sub(j + 1), 0)
        size = Fenced(T.sub(j + 1), "||")
        yield Paragraph(size, f" {exceeds} ", critical, f", so {verdict}reject ", null, ".")


def _leverage_at(work: Working, point: Sequence[int]) -> Iterator[Block]:
    offsets, solved, share = work.offsets(point), work.solved(point), Quotient(1, work.rows)
    yield Paragraph("There the predictors lie ", D, " from their means:")
    for name, values in ((D.T, offsets), (Fenced(C * D).T, solved)):
        yield _line(name, doc.Matrix([values]))
    numbers = Sum([share, *_products(offsets, solved).terms])
    yield _line(H, Quotient(1, Symbol("n")) + Product([D.T, C, D]), numbers, *_result(work.leverage(point)))


def _prediction(exercise: Exercise, work: Working) -> Iterator[Block]:
    point = exercise.new_point
    mean, error = work.prediction(point), work.prediction_error(point)
    half = work.critical * error
    yield _line(FITTED, Sum([work.intercept, *_products(work.slopes, point).terms]), mean)
    yield from _leverage_at(work, point)
    variance = _times(work.variance, 1 + work.leverage(point))
    yield _line(Symbol("se"), Root(VARIANCE * Fenced(1 + H)), Root(variance), *_result(error))
    yield Paragraph(
        ["With ", equals(T, Number(work.critical, places=3)), ", the half-width is "],
        equals(Product([T, Symbol("se")], dot=True), _rounded(half)),
        [", so the interval runs from ", Number(mean - half, places=2)],
        [" to ", Number(mean + half, places=2), "."],
    )


def _leverage(exercise: Exercise, work: Working) -> Iterator[Block]:
    point = work.predictors_in(exercise.leverage_row)
    values = listed([equals(x(j), value) for j, value in enumerate(point)])
    yield Paragraph(f"Row {exercise.leverage_row} has ", values, ".")
    yield from _leverage_at(work, point)


# Each part's title, its steps, and the parts that it rests on.
_PARTS: dict[str, tuple[str, Callable[[Exercise, Working], Iterator[Block]], list[str]]] = {
    "equations": ("Normal equations", _equations, []),
    "estimates": ("Estimates", _estimates, ["equations"]),
    "anova": ("Analysis of variance", _anova, ["estimates"]),
    "tests": ("Tests", _tests, ["anova"]),
    "prediction": ("Prediction", _prediction, ["anova"]),
    "leverage": ("Leverage", _leverage, ["estimates"]),
}
