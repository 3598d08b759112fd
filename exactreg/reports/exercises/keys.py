"""The worked key of an exercise, in steps small enough to follow by hand."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise

from exactreg import document as doc
from exactreg.document import Block, Fenced, Number, Paragraph, Product, Quotient, Root, Sum, Symbol, equals
from exactreg.exercises.exercise import Exercise, Paper
from exactreg.exercises.solution import Working
from exactreg.numbers import Number as Result
from exactreg.reports.exercises.interpretations import model_answers
from exactreg.reports.exercises.outputs import filling
from exactreg.reports.exercises.sheets import marks_note, marks_of, paper, sheet_data
from exactreg.reports.exercises.symbols import (
    FITTED,
    RSQUARED,
    VARIANCE,
    F,
    T,
    Y,
    b,
    beta,
    by_row,
    meanings,
    variables,
    x,
)
from exactreg.reports.phrases import listed
from exactreg.reports.symbols import ESS, RSS, TSS, K, N, matrix

C, D, S = map(matrix, "CdS")
H, E = Symbol("h"), Symbol("e")


def key(subject: Paper) -> doc.Document:
    return paper("Key to the regression exercise", subject, key_blocks, _key_data)


def _key_data(exercise: Exercise) -> dict[str, doc.Json]:
    answers = {
        question: {label: v if isinstance(v, bool) else Number(v) for label, v in values.items()}
        for question, values in exercise.answers.items()
    }
    return {**sheet_data(exercise), "data": exercise.data, "seed": exercise.seed, "answers": answers}


def key_blocks(exercise: Exercise, only: str | None = None) -> list[Block]:
    """The parts that were asked, or `only` one of them, and those that they rest on."""
    asked = [only] if only else exercise.questions
    needed = set(asked)
    if "interpretation" in needed and not exercise.options.has_output:
        needed.add("tests")
    for name, (_, _, earlier) in reversed(_PARTS.items()):
        if name in needed:
            needed.update(earlier)
    marks, named = marks_of(exercise), meanings(exercise)
    blocks: list[Block] = [Paragraph("The data are made up.", [" Here ", named, "."] if named else "")]
    for name, (title, steps, _) in _PARTS.items():
        if name in needed:
            label = f"{exercise.questions.index(name) + 1}." if name in asked else "Working:"
            note = marks_note(marks.get(name) if name in asked else None)
            blocks += [doc.Heading([f"{label} {title}", note], 2), *steps(exercise, exercise._working)]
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


def _divided(top: Result, bottom: Result) -> list[doc.Operand]:
    """The quotient as it is substituted, and then in its lowest terms if that is another."""
    result = _result(value := top / bottom)
    is_lowest = isinstance(value, Fraction) and (value.numerator, value.denominator) == (top, bottom)
    return result if is_lowest else [Quotient(top, bottom), *result]


def _unknowns(work: Working) -> list[doc.Expression]:
    return [b(j + 1) for j in range(work.predictors)]


def _sum_of(work: Working, i: int, j: int) -> doc.Expression:
    """A sum of products about the means. The response comes after the predictors."""
    numbers = "".join(str(each + 1) for each in sorted((i, j)) if each < work.predictors)
    if len(numbers) == 2:
        return Symbol("S", index=numbers)
    return Symbol("S").sub(Product([int(numbers) if numbers else Y, Y]))


def _mean(name: Symbol) -> Symbol:
    return Symbol(name.letters, accent="bar", index=name.index)


def _dots(left: Sequence[doc.Operand], right: Sequence[doc.Operand]) -> list[doc.Operand]:
    return [Product(pair) for pair in zip(left, right)]


def _equations(exercise: Exercise, work: Working) -> Iterator[Block]:
    names, size = variables(exercise), work.predictors
    means = [
        equals(_mean(name), doc.BigSum(name) / N, Quotient(sum(column), work.rows), mean)
        for name, column, mean in zip(names, work.columns, work.means)
    ]
    short = [*(Symbol("u", index=name.index) for name in names[:-1]), Symbol("v")]
    pairs = [(i, j) for i in range(size + 1) for j in range(i, size + 1)]
    header = [short[i] ** 2 if i == j else short[i] * short[j] for i, j in pairs]
    products = [[a * b for a, b in zip(work.deviations[i], work.deviations[j])] for i, j in pairs]
    yield from map(doc.Equation, means)
    yield Paragraph("Write ", listed(short), " for the deviations of ", listed(names), " from their means.")
    yield by_row([*short, *header], [*work.deviations, *products], totals=True)
    sums = [equals(_sum_of(work, *pair), doc.BigSum(each)) for pair, each in zip(pairs, header)]
    yield Paragraph(
        ["Name the sums ", listed([sums[0], sums[size], sums[-1]], ", "), ", and so on" * (size > 1), ". "],
        ["The normal equations in deviations, with the matrix ", S, " on the left, are"],
    )
    general = [[_sum_of(work, i, j) for j in range(size + 1)] for i in range(size)]
    yield doc.System([_dots(row, _unknowns(work)) for row in general], [row[-1] for row in general])
    yield Paragraph("and with these sums they read")
    rows = work.sums[:-1]
    yield doc.linear_system([row[:-1] for row in rows], _unknowns(work), [row[-1] for row in rows])


def _estimates(exercise: Exercise, work: Working) -> Iterator[Block]:
    yield from {1: _by_division, 2: _by_determinants}.get(work.predictors, _by_elimination)(work)
    *means, mean = map(_mean, variables(exercise))
    explained = Sum(_dots(_unknowns(work), means))
    general = mean - (Fenced(explained) if means[1:] else explained.terms[0])
    yield Paragraph("The fit passes through the means, which gives the intercept:")
    yield _line(
        b(0), general, Number(work.means[-1]) - Fenced(_products(work.slopes, work.means)), work.intercept
    )
    terms = [(work.intercept, None), *((slope, x(j)) for j, slope in enumerate(work.slopes))]
    yield _line(FITTED, _fitted(work), doc.linear_combination(terms))
    yield Paragraph("Each residual is ", equals(E, Y - FITTED), ":")
    residuals = list(work.fit.resid)
    columns: list[Sequence[Result]] = [
        work.columns[-1],
        list(work.fit.fittedvalues),
        residuals,
        [r * r for r in residuals],
    ]
    yield by_row([Y, FITTED, E, E**2], columns, totals=True)


def _fitted(work: Working) -> Sum:
    return Sum([b(0), *_dots(_unknowns(work), [x(j) for j in range(work.predictors)])])


def _by_division(work: Working) -> Iterator[Block]:
    squares, products = _sum_of(work, 0, 0), _sum_of(work, 0, 1)
    yield _line(b(1), products / squares, Quotient(work.sums[0][1], work.sums[0][0]), work.slopes[0])
    yield _line(C, S**-1, 1 / squares, work.inverse[0][0])


def _by_determinants(work: Working) -> Iterator[Block]:
    sums, named, det = work.sums, partial(_sum_of, work), doc.Call("det", S)
    determinant = sums[0][0] * sums[1][1] - sums[0][1] ** 2
    yield Paragraph("By Cramer's rule:")
    numbers = _times(sums[0][0], sums[1][1]) - _times(sums[0][1], sums[0][1])
    yield _line(det, named(0, 0) * named(1, 1) - named(0, 1) ** 2, numbers, determinant)
    for j, other in ((0, 1), (1, 0)):
        general = named(other, other) * named(j, 2) - named(0, 1) * named(other, 2)
        numbers = _times(sums[other][other], sums[j][2]) - _times(sums[0][1], sums[other][2])
        slope = work.slopes[j]
        yield _line(
            b(j + 1), general / det, numbers / determinant, Quotient(slope * determinant, determinant), slope
        )
    adjugate = doc.Matrix([[named(1, 1), -named(0, 1)], [-named(0, 1), named(0, 0)]])
    yield _inverse(work, determinant, (1 / det) * adjugate)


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


def _inverse(work: Working, denominator: int, *general: doc.Expression) -> doc.Equation:
    whole = doc.Matrix([[entry * denominator for entry in row] for row in work.inverse])
    return _line(C, S**-1, *general, Quotient(1, denominator) * whole)


def _anova(exercise: Exercise, work: Working) -> Iterator[Block]:
    fit, regression = work.fit, work.fit.ess / work.predictors
    yield Paragraph("The regression sum of squares is the slopes times the right sides of the equations.")
    right_sides = [_sum_of(work, j, work.predictors) for j in range(work.predictors)]
    yield _line(ESS, Sum(_dots(_unknowns(work), right_sides)), _products(work.slopes, work.sums[-1]), fit.ess)
    yield _line(TSS, _sum_of(work, work.predictors, work.predictors), fit.tss)
    yield _line(RSS, TSS - ESS, Number(fit.tss) - fit.ess, fit.rss)
    rows: list[list[doc.Inline]] = [
        ["Regression", work.predictors, fit.ess, regression],
        ["Residual", fit.df_resid, fit.rss, work.variance],
        ["Total", work.rows - 1, fit.tss, ""],
    ]
    yield Paragraph(
        ["With ", K, " coefficients, the degrees of freedom are ", listed([K - 1, N - K, N - 1])],
        ". A mean square is a sum of squares over its degrees of freedom.",
    )
    yield doc.Table(["Source", "df", "Sum of squares", "Mean square"], rows, "lrrr", [2])
    yield _line(VARIANCE, RSS / (N - K), *_divided(fit.rss, fit.df_resid))
    yield _line(
        F,
        ESS / (Fenced(K - 1) * VARIANCE),
        Quotient(fit.ess, _times(work.predictors, work.variance)),
        *_result(work.f),
    )
    yield _line(RSQUARED, ESS / TSS, *_divided(fit.ess, fit.tss))


def _tests(exercise: Exercise, work: Working) -> Iterator[Block]:
    yield Paragraph("A slope's variance is ", VARIANCE, " times its entry on the diagonal of ", C, ".")
    critical = Number(work.critical, places=3)
    for j, unknown in enumerate(_unknowns(work)):
        error, t, entry = work.errors[j], work.tvalues[j], work.inverse[j][j]
        roots = Root(_times(work.variance, entry)), Root(work.variance * entry)
        se, statistic = doc.Call("se", unknown), Symbol("t", index=str(j + 1))
        yield _line(se, Root(VARIANCE * Symbol("C", index=f"{j + 1}" * 2)), *roots, *_result(error))
        yield _line(statistic, unknown / se, Quotient(work.slopes[j], _result(error)[0]), *_result(t))
        exceeds, verdict = ("exceeds", "") if abs(t) > work.critical else ("does not exceed", "do not ")
        null = equals(beta(j + 1), 0)
        size = Fenced(statistic, "||")
        yield Paragraph(size, f" {exceeds} ", critical, f", so {verdict}reject ", null, ".")


def _leverage_at(work: Working, point: Sequence[int]) -> Iterator[Block]:
    offsets, solved, share = work.offsets(point), work.solved(point), Quotient(1, work.rows)
    yield Paragraph("There the predictors lie ", D, " from their means:")
    for name, values in ((D.T, offsets), (Fenced(C * D).T, solved)):
        yield _line(name, doc.Matrix([values]))
    numbers = Sum([share, *_products(offsets, solved).terms])
    yield _line(H, Quotient(1, N) + Product([D.T, C, D]), numbers, *_result(work.leverage(point)))


def _prediction(exercise: Exercise, work: Working) -> Iterator[Block]:
    point = exercise.new_point
    mean, error = work.prediction(point), work.prediction_error(point)
    half, reach = work.critical * error, Product([T, Symbol("se")], dot=True)
    yield _line(FITTED, _fitted(work), Sum([work.intercept, *_products(work.slopes, point).terms]), mean)
    yield from _leverage_at(work, point)
    variance = _times(work.variance, 1 + work.leverage(point))
    yield _line(Symbol("se"), Root(VARIANCE * Fenced(1 + H)), Root(variance), *_result(error))
    yield Paragraph(
        ["The interval is ", FITTED, " plus or minus ", reach, ". With "],
        [equals(T, Number(work.critical, places=3)), ", the half-width is ", equals(reach, _rounded(half))],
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
    "blanks": ("Blanks", lambda exercise, _: filling(exercise), []),
    "interpretation": ("Interpretation", lambda exercise, _: model_answers(exercise), []),
}
