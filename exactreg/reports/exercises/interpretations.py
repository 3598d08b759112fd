"""The wording of the questions on what a fit means, and of their model answers."""

from collections.abc import Iterator

from exactreg import document as doc
from exactreg.document import Block, Inline, Number, Paragraph, equals
from exactreg.exercises.exercise import Exercise
from exactreg.reports.exercises.outputs import pvalue
from exactreg.reports.exercises.symbols import FITTED, RSQUARED, T, b, beta, called, x
from exactreg.reports.phrases import listed
from exactreg.reports.symbols import ESS, TSS

NUMERALS = ("(i) ", "(ii) ", "(iii) ", "(iv) ")


def _others(exercise: Exercise, j: int) -> Inline:
    others = [called(exercise, each) for each in range(exercise.options.predictors) if each != j]
    return [", with ", listed(others), " held fixed"] if others else ""


def parts(exercise: Exercise) -> list[Inline]:
    """One for each answer."""
    meaning, y = exercise._interpretation, called(exercise, -1)
    changed, tested, claimed = meaning.changed, meaning.tested, meaning.claimed
    return [
        [
            ["By how much does the prediction of ", y, " change when ", called(exercise, changed)],
            [f" rises by {meaning.step} units", _others(exercise, changed), "?"],
        ],
        [
            ["Is there evidence at the 5% level that ", y, " is related to ", called(exercise, tested)],
            [_others(exercise, tested), "?"],
        ],
        [
            ["Someone claims that the true slope of ", called(exercise, claimed), " is ", meaning.claim],
            ". Going by a 95% confidence interval, is the claim consistent with the data?",
        ],
        ["What percentage of the variation in ", y, " does the model explain?"],
    ]


def model_answers(exercise: Exercise) -> Iterator[Block]:
    meaning, y = exercise._interpretation, called(exercise, -1)
    work = meaning.work
    change, is_related, is_consistent, percentage = meaning.answers.values()
    j, slope = meaning.changed, work.slopes[meaning.changed]
    yield Paragraph(
        [NUMERALS[0], "A slope is the change in the prediction for one unit of its predictor"],
        [_others(exercise, j), ":"],
    )
    delta, factor = doc.Symbol("Δ"), doc.Fenced(slope) if slope < 0 else slope
    general = doc.Product([b(j + 1), delta * x(j)], dot=True)
    yield doc.Equation(equals(delta * FITTED, general, doc.Product([factor, meaning.step], dot=True), change))
    yield Paragraph(
        ["So the prediction of ", y, " rises" if slope > 0 else " falls", f" by {abs(change)} units. "],
        "This describes an association, and need not be an effect.",
    )
    j = meaning.tested
    yield Paragraph(
        [
            NUMERALS[1],
            "Reject ",
            equals(beta(j + 1), 0),
            " if ",
            doc.Fenced(T, "||"),
            " exceeds its 5% point, ",
        ],
        ["which is when the ", doc.Symbol("p"), "-value is below 0.05. Here "],
        [equals(T, Number(work.tvalues[j], places=2)), " and the ", doc.Symbol("p"), "-value is "],
        [pvalue(meaning.pvalue), ". "],
        "Yes, there is evidence of a relation."
        if is_related
        else "No, the evidence is too weak. That does not show that the slope is zero.",
    )
    j = meaning.claimed
    slope, half, estimate = work.slopes[j], meaning.half_width, b(j + 1)
    yield Paragraph(
        NUMERALS[2], "The interval reaches this far on each side of ", equals(estimate, slope), ":"
    )
    numbers = [Number(work.critical, places=3), Number(work.errors[j], places=4)]
    products = (doc.Product(each, dot=True) for each in ([T, doc.Call("se", estimate)], numbers))
    yield doc.Equation(equals(*products, Number(half, places=2)))
    yield Paragraph(
        ["It runs from ", Number(slope - half, places=2), " to ", Number(slope + half, places=2), ". "],
        ["Yes, " if is_consistent else "No, ", meaning.claim],
        " lies inside it, so the data are consistent with the claim, though they do not prove it."
        if is_consistent
        else " lies outside it, so the claim is rejected at the 5% level.",
    )
    yield Paragraph(NUMERALS[3], "The share that the model explains is")
    share = doc.Quotient(work.fit.ess, work.fit.tss)
    yield doc.Equation(equals(RSQUARED, ESS / TSS, share, Number(work.rsquared, places=4)))
    yield Paragraph(
        ["It explains ", Number(percentage, places=2), "% of the variation in ", y, " about its mean."]
    )
