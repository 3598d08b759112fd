"""The two routes that need no elimination: Cramer's determinants and Yule's correlations."""

from itertools import groupby

from exactreg import document as doc
from exactreg.document import Block, Equation, Heading, Operand, Paragraph, Symbol, Table, equals
from exactreg.models.analyses.worksheets import Worksheet
from exactreg.models.analyses.worksheets.desk import Operation
from exactreg.reports.symbols import own
from exactreg.reports.worksheets.letters import Letters
from exactreg.reports.worksheets.operations import lines, named, product, worked


def cramer(sheet: Worksheet, letters: Letters) -> list[Block]:
    solved, d = letters.solved, Symbol("D")
    blocks: list[Block] = [
        Heading("Determinants"),
        Paragraph(
            "The cofactors are symmetric. Each is a signed minor of the coefficients, "
            "expanded along its first row."
        ),
        *lines(sheet, "cofactor", lambda i, j: letters.indexed("C", solved[i], solved[j])),
        Paragraph("The determinant is the first row times its cofactors. Every other row checks it."),
        *lines(sheet, "determinant", lambda: d),
        *lines(sheet, "determinant check", lambda i: d),
    ]
    if numerators := lines(sheet, "numerator", lambda j: d.sub(letters.numbers[solved[j]])):
        blocks += [Paragraph("With the right-hand sides in place of each column in turn:"), *numerators]
    return blocks


def yule(sheet: Worksheet, letters: Letters) -> list[Block]:
    correlations = sorted(named(sheet, "correlation"), key=lambda step: (len(step.indices), step.indices))
    if not correlations:
        return []
    blocks: list[Block] = [Heading("Correlations")]
    for size, steps in groupby(correlations, lambda step: len(step.indices)):
        blocks += _correlations(letters, size - 2, list(steps))
    if any(step.value is None for step in correlations):
        blocks.append(
            Paragraph("A correlation is undefined where nothing of the response is left to explain.")
        )
    blocks.append(Heading("Standard deviations"))
    for step in sorted(named(sheet, "deviation"), key=lambda step: (step.indices[0], len(step.indices))):
        first, second = step.operands
        working: Operand = doc.Root(doc.Quotient(first, second))
        if len(step.indices) > 1:
            unexplained = 1 - doc.Fenced(doc.Number(second)) ** 2
            working = None if second is None else doc.Product([first, doc.Root(unexplained)], dot=True)
        blocks.append(worked(letters.yule("σ", step.indices, 1), working, step.value))
    return blocks


def _correlations(letters: Letters, order: int, steps: list[Operation]) -> list[Block]:
    """One order: the formula of its first correlation, then a row of figures for each."""
    i, j, *given = steps[0].indices
    if order:
        *lower, last = given
        heads = [letters.yule("r", (*sorted(pair), *lower), 2) for pair in ((i, j), (i, last), (j, last))]
        direct, first, second = heads
        formula = (direct - first * second) / doc.Root(doc.Fenced(1 - first**2) * doc.Fenced(1 - second**2))
    else:
        heads = [letters.yule("S", pair, 2) for pair in ((i, j), (i, i), (j, j))]
        formula = heads[0] / doc.Root(heads[1] * heads[2])
    rows = [[letters.yule("r", step.indices, 2), *(step.operands or [""] * 3), step.value] for step in steps]
    return [
        Paragraph(f"Order {order}" + (", each in the same way as the first:" if len(steps) > 1 else ":")),
        Equation(equals(rows[0][0], formula)),
        Table(["", *([head, " etc."] if len(steps) > 1 else head for head in heads), "value"], rows),
    ]


def yule_slopes(sheet: Worksheet, letters: Letters) -> list[Block]:
    blocks: list[Block] = []
    for step in named(sheet, "slope", "slope of exact fit"):
        label, (_, j, *rest) = letters.yule("b", step.indices, 2), step.indices
        if not step.operands:
            blocks.append(worked(label, None, step.value))
            continue
        top, bottom = ((1, j, *rest), (j, 1, *rest)) if step.name == "slope" else ((1, *rest), (j, *rest))
        r = letters.yule("r", step.indices, 2)
        formula = r * letters.yule("σ", top, 1) / letters.yule("σ", bottom, 1)
        numbers = doc.Quotient(product(step.operands[:2]), step.operands[2])
        blocks.append(Equation(equals(label, formula, numbers, doc.Number(step.value))))
    return blocks


def yule_equation(sheet: Worksheet, letters: Letters) -> list[Block]:
    values = [sheet.params[j] for j in sheet.fit.kept]
    terms = list(zip(values, letters.numbers))
    slopes = [(value, Symbol("x").sub(number)) for value, number in terms if number]
    raw = [(value, own("X").sub(number) if number else None) for value, number in terms]
    return [
        Paragraph("The equation in deviations, and then in raw units:"),
        Equation(equals(Symbol("x").sub(1), doc.linear_combination(slopes))),
        Equation(equals(own("X").sub(1), doc.linear_combination(raw))),
    ]
