"""The top of a worksheet: the table of products, the sums and the equations."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement

from exactreg import document as doc
from exactreg.document import Block, Code, Expression, Heading, Inline, Paragraph, Table
from exactreg.models.analyses.worksheets import Worksheet
from exactreg.models.core.problem import target
from exactreg.models.core.weighting import Weights
from exactreg.numbers import Exact
from exactreg.reports.equations.hand_notation import times_total
from exactreg.reports.phrases import listed
from exactreg.reports.symbols import own
from exactreg.reports.worksheets.letters import Letters
from exactreg.reports.worksheets.operations import lines

MAX_TABLE_ROWS = 30


def legend(letters: Letters) -> Paragraph:
    if letters.method == "gauss":
        names = ("1" if i == letters.one else Code(name) for i, name in enumerate(letters.names))
        named = zip(letters.variables, names, letters.unknowns)
        parts: list[Inline] = [[letter, " is ", name, " (unknown ", x, ")"] for letter, name, x in named]
        parts.append([letters.variables[-1], " is minus ", Code(letters.names[-1])])
    else:
        pairs = enumerate(zip(letters.variables, letters.names))
        parts = [[variable, " is ", Code(name)] for i, (variable, name) in pairs if i != letters.one]
    if letters.weighted:
        parts.append([letters.weight, " in a sum is the weight"])
    return Paragraph("Here ", listed(parts), ".")


def products_and_sums(sheet: Worksheet, letters: Letters) -> list[Block]:
    design, k = sheet.fit.problem.design, letters.response
    signs = [*[1] * k, -1 if sheet.method == "gauss" else 1]
    sums = [[v * signs[i] * signs[j] for j, v in enumerate(row)] for i, row in enumerate(sheet.raw_sums)]
    blocks: list[Block] = [Heading("Products and sums")]
    if design is not None and design.nrows <= MAX_TABLE_ROWS:
        blocks += _products(sheet, letters, sums, signs[-1])
    else:
        reason = "The rows are not known" if design is None else f"There are over {MAX_TABLE_ROWS} rows"
        blocks.append(Paragraph(reason, ", so the work starts from the sums of squares and products."))
        heads = _summands(letters, letters.one)
        blocks.append(Table(["", *heads], [[heads[i], *[""] * i, *row[i:]] for i, row in enumerate(sums)]))
    if sheet.deviations:
        solved = letters.solved
        text = "From here on, sums are about the means: each raw sum, less a total times a mean."
        total: Callable[[int, int], Expression] = letters.total
        if sheet.method == "gauss":
            text += " The mark y is for the response, so a bracket with one n has the opposite sign."
            total = partial(letters.indexed, "S")
        blocks += [
            Heading("Means and deviations"),
            Paragraph(text),
            *lines(sheet, "mean", lambda i: letters.mean(solved[i])),
            *lines(sheet, "centred", lambda i, j: total(solved[i], solved[j])),
        ]
    return blocks


def _products(sheet: Worksheet, letters: Letters, sums: list[list[Exact]], sign: int) -> list[Block]:
    problem = sheet.fit.problem
    design, weighting = problem.rows("the table of products"), problem.weighting
    columns = [*(design.regressors.columns[j] for j in sheet.fit.kept), target(design)]
    one = None if sheet.method == "gauss" else letters.one
    shown = [i for i in range(len(columns)) if i != one]
    every = combinations_with_replacement(range(len(columns)), 2)
    pairs = [pair for pair in every if letters.weighted or one not in pair]
    observed, products = [], []
    for row in range(design.nrows):
        values = [column.item(row) for column in columns]
        values[-1] *= sign
        weight = weighting.weights.item(row) if isinstance(weighting, Weights) else Fraction(1)
        check = sum(values, Fraction(0))
        observed.append([*[weight] * letters.weighted, *(values[i] for i in shown), check])
        products.append([*(weight * values[i] * values[j] for i, j in pairs), weight * check * check])
    s, w = own("s"), [letters.weight] * letters.weighted
    return [
        _summed([*w, *(letters.variables[i] for i in shown), s], observed),
        _summed([*(letters.product(i, j) for i, j in pairs), doc.Product([*w, s**2])], products),
        Paragraph(
            [
                "The check ",
                s,
                " is the sum of ",
                listed(_summands(letters, one)),
                ". The last total should be that of all ",
            ],
            ["the sums of squares and twice the sums of products, which is ", sum(map(sum, sums)), "."],
        ),
    ]


def _summands(letters: Letters, one: int | None) -> list[Inline]:
    return ["1" if i == one else variable for i, variable in enumerate(letters.variables)]


def _summed(header: list[Inline], rows: list[list[Exact]]) -> Table:
    body: list[list[Inline]] = [[str(number), *row] for number, row in enumerate(rows, 1)]
    return Table(["Row", *header], [*body, ["Sum", *map(sum, zip(*rows))]], rules=[len(rows)])


def equations(sheet: Worksheet, letters: Letters) -> list[Block]:
    *solved, y = letters.solved
    unknowns, sums = letters.solved_unknowns, sheet.sums[:-1]
    numbers = doc.linear_system([row[:-1] for row in sums], unknowns, [row[-1] for row in sums])
    if sheet.method == "gauss":
        rows = [
            [letters.total(i, y), *(letters.total(i, j) * letters.unknowns[j] for j in solved)]
            for i in solved
        ]
        zeros = [0] * len(solved)
        symbols = doc.System(rows, zeros, True)
        numbers = doc.System([[-row[-1], *terms] for terms, row in zip(numbers.terms, sums)], zeros, True)
    else:
        terms = [[times_total(letters.unknowns[j], letters.total(i, j)) for j in solved] for i in solved]
        symbols = doc.System(terms, [letters.total(i, y) for i in solved])
    return [Heading("Normal equations"), symbols, Paragraph("With the sums:"), numbers]
