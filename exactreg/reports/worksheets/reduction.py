"""The elimination in the layouts of the textbook, Fisher, Gauss and Doolittle, and its zero pivots."""

from collections.abc import Sequence

from exactreg import document as doc
from exactreg.document import Block, Equation, Expression, Heading, Inline, Paragraph, Symbol, Table, equals
from exactreg.models.analyses.worksheets import Worksheet
from exactreg.models.analyses.worksheets.desk import Line, Operation
from exactreg.reports.equations import hand_notation as hand
from exactreg.reports.fits import notes
from exactreg.reports.worksheets.letters import Letters

_Groups = list[list[tuple[Inline, Line]]]


def by_stage(sheet: Worksheet, letters: Letters) -> list[Block]:
    """Each stage divides the pivot row, and clears its unknown from the rows below."""
    groups: _Groups = [[(f"E{line.equation + 1}", line) for line in _rows(sheet, "equation")]]
    for line in _rows(sheet, "divided", "reduced"):
        i = line.equation + 1
        if line.name == "divided":
            groups.append([(f"D{i} = E{i}/pivot", line)])
        else:
            groups[-1].append((f"E{i} - D{line.stage}[{i}] E{line.stage}", line))
    text = (
        "At each stage, D is the top equation divided by its pivot, which is its first entry. "
        "Each lower equation then loses a multiple of the top one and keeps its name: D1[2] is the entry "
        "of D1 in column 2. The check is worked like any other column, and should be the sum of its row."
    )
    right: list[str] = ["right"]
    if sheet.method == "fisher":
        right = [f"unit {i + 1}" for i in range(len(letters.solved) - 1)]
        text = "The right-hand sides are replaced by unit columns, to find the multipliers. " + text
    return [
        Heading("Elimination"),
        Paragraph(text),
        _table(sheet, [*letters.solved_unknowns, *right], groups),
    ]


def doolittle(sheet: Worksheet, letters: Letters) -> list[Block]:
    groups: _Groups = []
    for i in range(len(letters.solved) - 1):
        group: list[tuple[Inline, Line]] = []
        for line in _rows(sheet, "equation", "product", "reduced", "divided"):
            if line.equation != i or (line.name == "reduced" and line.stage < i):
                continue
            label = {
                "equation": f"E{i + 1}" if i else "A1",
                "product": f"A{line.stage} B{line.stage}[{i + 1}]",
                "reduced": f"A{i + 1}",
                "divided": f"B{i + 1}",
            }[line.name]
            group.append((label, line._replace(entries=(*[None] * i, *line.entries[i:]))))
        groups.append(group)
        if group[-1][1].name != "divided":
            break
    text = (
        "Each block lists an equation E, set to zero, and one product row for each earlier block: "
        "A1 B1[2] is row A1 times the entry of B1 in column 2. Their sum is A, and B is A divided by minus "
        "its pivot. The check of E includes the entries left of the diagonal, which are not written. "
        "That of A or B should be the sum of its row."
    )
    table = _table(sheet, [*letters.solved_unknowns, "constant"], groups)
    return [Heading("Forward solution"), Paragraph(text), table]


def gauss(sheet: Worksheet, letters: Letters) -> list[Block]:
    variables = [letters.variables[i] for i in letters.solved]

    def bracket(i: int, j: int | None, stage: int = 0) -> Expression:
        second = Symbol("·") if j is None else variables[j]
        return hand.bracket(variables[i], second, stage, letters.weighted)

    groups: _Groups = [[(bracket(line.equation, None), line) for line in _rows(sheet, "equation")]]
    for line in _rows(sheet, "divided", "reduced"):
        i, stage = line.equation, line.stage
        if line.name == "divided":
            groups.append([(-(bracket(i, None, stage) / bracket(i, i, stage)), line)])
        else:
            groups[-1].append((bracket(i, None, stage), line))
    last = len(variables) - 1
    rule = equals(bracket(1, last, 1), bracket(1, last) - bracket(0, 1) * bracket(0, last) / bracket(0, 0))
    return [
        Heading("Reduction"),
        Paragraph("Each stage removes one unknown, and raises the number after the comma, as in"),
        Equation(rule),
        Paragraph(
            ["The dot stands for the letter at the head of the column. The bracket with "],
            [hand.GAUSS_CHECK, " is reduced like the others, and should be the sum of its row."],
        ),
        _table(sheet, variables, groups, hand.GAUSS_CHECK),
    ]


def _rows(sheet: Worksheet, *names: str) -> list[Line]:
    return [step for step in sheet.steps if isinstance(step, Line) and step.name in names]


def _table(sheet: Worksheet, columns: Sequence[Inline], groups: _Groups, check: Inline = "check") -> Table:
    """By hand, the sum across each row is set beside the check, since the two can differ."""
    by_hand = sheet.hand_digits is not None
    rows: list[list[Inline]] = []
    rules = []
    for group in groups:
        rules.append(len(rows))
        for label, line in group:
            cells = [*line.entries, line.check, *[line.total] * by_hand]
            rows.append([label, *("" if cell is None else cell for cell in cells)])
    return Table(["Row", *columns, check, *["row sum"] * by_hand], rows, rules=rules)


def aliased(sheet: Worksheet) -> list[Block]:
    blocks: list[Block] = []
    for name, (squares, removed) in sheet.zero_pivots.items():
        holds = sheet.fit.problem.rank.dependencies[sheet.fit.aliased.index(name)].holds
        blocks += [
            Paragraph(
                "Eliminating the earlier terms from the equation of ", doc.Code(name), " leaves the pivot"
            ),
            Equation(doc.Relation(doc.Number(squares) - removed, "≈" if holds == "to rounding" else "=", 0)),
        ]
    if not blocks:
        return []
    text = (
        "A zero pivot cannot be divided by. It means that the column is a combination of earlier ones, "
        "so its equation says nothing new. The work below leaves that equation and its unknown out."
    )
    return [Heading("Zero pivot"), *blocks, Paragraph(text), *notes.rank_notes(sheet.fit)]


def breakdown(sheet: Worksheet, step: Operation, letters: Letters) -> list[Block]:
    subject: Inline = "The determinant"
    if step.name == "pivot":
        subject = ["The pivot of ", doc.Code(letters.names[letters.solved[step.indices[0]]])]
    elif step.name == "squares":
        subject = ["The sum of squares ", letters.yule("S", step.indices * 2, 2)]
    elif step.name == "unexplained":
        subject = ["The factor ", 1 - letters.yule("r", step.indices, 2) ** 2]
    outcome: Inline = [" rounds to zero"] if step.value == 0 else [" comes out as ", step.value]
    advice = "" if letters.one is None else ", or measure the data from nearer their means"
    text = (
        ", so the work stops here. In exact arithmetic it could go on: figures that agree in their leading "
        f"digits were subtracted, and only rounding error was left. Carry more digits{advice}."
    )
    return [Heading("Too few digits"), Paragraph(subject, outcome, text)]
