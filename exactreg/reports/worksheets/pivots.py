"""Why a pivot is zero: an aliased term, or too few digits."""

from typing import Any

from exactreg.document import Block, Code, Equation, Heading, Number, Paragraph, Relation
from exactreg.models.worksheets import Worksheet
from exactreg.models.worksheets.desk import Operation
from exactreg.reports.fits import notes
from exactreg.reports.worksheets.letters import Letters


def aliased(sheet: Worksheet) -> list[Block]:
    blocks: list[Block] = []
    for name, (squares, removed) in sheet.zero_pivots.items():
        blocks += [
            Paragraph("Eliminating the earlier terms from the equation of ", Code(name), " leaves the pivot"),
            Equation(Relation(Number(squares) - removed, _sign(sheet, name), 0)),
        ]
    if not blocks:
        return []
    text = (
        "A zero pivot cannot be divided by. It means that the column is a combination of earlier ones, "
        "so its equation says nothing new. The work below leaves that equation and its unknown out."
    )
    return [Heading("Zero pivot"), *blocks, Paragraph(text), *notes.rank_notes(sheet.fit)]


def _sign(sheet: Worksheet, name: str) -> Any:
    holds = sheet.fit.problem.rank.dependencies[sheet.fit.aliased.index(name)].holds
    return "≈" if holds == "to rounding" else "="


def breakdown(sheet: Worksheet, step: Operation, letters: Letters) -> list[Block]:
    subject: Any = "The determinant"
    if step.name == "pivot":
        subject = ["The pivot of ", Code(letters.names[letters.solved[step.indices[0]]])]
    elif step.name == "squares":
        subject = ["The sum of squares ", letters.yule("S", step.indices * 2, 2)]
    elif step.name == "unexplained":
        subject = ["The factor ", 1 - letters.yule("r", step.indices, 2) ** 2]
    outcome = [" rounds to zero"] if step.value == 0 else [" comes out as ", step.value]
    advice = "" if letters.one is None else ", or measure the data from nearer their means"
    text = (
        ", so the work stops here. In exact arithmetic it could go on: figures that agree in their leading "
        f"digits were subtracted, and only rounding error was left. Carry more digits{advice}."
    )
    return [Heading("Too few digits"), Paragraph(subject, outcome, text)]
