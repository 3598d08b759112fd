"""Blanks and interpretation, against a student who has only the printed sheet."""

import re
from operator import add, mul, sub, truediv

import numpy as np
import pytest
import statsmodels.api as sm
from mpmath import iv

import exactreg as er
from tests.tex import assert_compiles

CELL = r"\([a-z]\)|<?-?[\d.]+"


def printed_cells(problem):
    lines = str(problem.question).splitlines()

    def row(start):
        line = next(each.strip() for each in lines if re.match(rf" *{start} {{2,}}\S", each))
        return re.findall(CELL, line[len(start) :])

    terms = ["Intercept", *(f"x{digit}" for digit in "₁₂₃₄"[: len(problem.data) - 1])]
    cells = {f"{kind}{j}": v for j, term in enumerate(terms) for kind, v in zip("bet", row(term))}
    cells |= dict(zip(("dm", "sm", "mm", "F"), row("Regression")))
    cells |= dict(zip(("dr", "sr", "mr"), row("Residual"))) | dict(zip(("dt", "st"), row("Total")))
    at = next(at for at, line in enumerate(lines) if "Observations" in line)
    return cells | dict(zip(("n", "s", "R2"), re.findall(CELL, lines[at + 2]))), len(terms)


def ranges(cells, size):
    """Narrow every cell by all the identities, from all that would print as the figures do."""
    half = {name: 5e-5 * ("." in text) for name, text in cells.items() if text[0] != "("}
    box = {
        name: iv.mpf([abs(float(cells[name])) - h, abs(float(cells[name])) + h]) for name, h in half.items()
    }
    box = {**dict.fromkeys(cells, iv.mpf([1e-9, 1e9])), **box, "one": iv.mpf(1), "dm": iv.mpf(size - 1)}
    sums = ["dt dm dr", "st sm sr", "n dt one"]
    products = ["sm mm dm", "sr mr dr", "mm F mr", "sm R2 st", *(f"b{j} t{j} e{j}" for j in range(size))]

    def narrow(name, other):
        box[name] = iv.mpf([max(box[name].a, other.a), min(box[name].b, other.b)])

    for _ in range(4):
        for identities, join, part in ((sums, add, sub), (products, mul, truediv)):
            for whole, first, second in map(str.split, identities):
                narrow(whole, join(box[first], box[second]))
                narrow(first, part(box[whole], box[second]))
                narrow(second, part(box[whole], box[first]))
        narrow("s", iv.sqrt(box["mr"]))
        narrow("mr", box["s"] ** 2)
    for pair in ((f"b{j}", f"t{j}") for j in range(size)):
        box |= {name: -box[name] for name in pair if any(cells[each][0] == "-" for each in pair)}
    return {label: box[name] for name, label in cells.items() if label[0] == "("}


@pytest.mark.parametrize(("rows", "predictors"), [(3, 1), (8, 1), (5, 2), (8, 2), (15, 3), (30, 4)])
def test_the_printed_figures_determine_each_blank_to_two_places(rows, predictors):
    for problem in er.variants(25, rows, predictors, questions="blanks"):
        cells, size = printed_cells(problem)
        answers = problem.answers["blanks"]
        assert len(answers) == size + 5
        found = ranges(cells, size)
        assert found.keys() == answers.keys()
        for label, box in found.items():
            assert round(float(box.a), 2) == round(float(box.b), 2) == round(float(answers[label]), 2)


def test_interpretation_follows_the_numbers():
    seen = set()
    for problem in er.variants(30, questions="interpretation"):
        *columns, y = problem.data.values()
        fit = sm.OLS(y, sm.add_constant(np.transpose(columns))).fit()
        sheet, key = (" ".join(str(each).split()) for each in (problem.question, problem.solution))
        sheet = sheet.translate(str.maketrans("₁₂", "12"))
        changed, step, tested, claimed, claim = map(
            int,
            re.search(r"when x(.) rises by (\d).*related to x(.).*slope of x(.) is (-?\d+)", sheet).groups(),
        )
        low, high = fit.conf_int()[claimed]
        verdicts = fit.pvalues[tested] < 0.05, low < claim < high
        expected = [step * fit.params[changed], *map(float, verdicts), 100 * fit.rsquared]
        assert [*map(float, problem.answers["interpretation"].values())] == pytest.approx(expected)
        assert ("Yes, there is evidence" in key, "lies inside" in key) == verdicts
        assert (" rises by" in key) == (fit.params[changed] > 0)
        seen.add(verdicts)
    assert len(seen) == 4


def test_a_sheet_prints_no_answer_to_another_question():
    alone, both = er.exercise(questions="blanks"), er.exercise(questions="anova blanks")
    assert alone.data == both.data
    assert "Row" not in str(alone)
    assert '"data"' not in alone.question.to_json()
    assert "second made-up sample" in str(both)
    assert printed_cells(both) != printed_cells(alone)
    assert both._output.work.sums != both._working.sums


def test_outputs_compile():
    papers = er.variants(2, predictors=4, questions="tests blanks interpretation", names={"x1": "floor area"})
    assert_compiles(papers.question.to_latex() + "\n\n" + papers.solution.to_latex())
