"""Recorded steps as lines of arithmetic."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from exactreg import document as doc
from exactreg.document import Block, Equation, Operand, Value, equals
from exactreg.models.analyses.worksheets import Worksheet
from exactreg.models.analyses.worksheets.desk import Operation


def named(sheet: Worksheet, *names: str) -> list[Operation]:
    return [step for step in sheet.steps if isinstance(step, Operation) and step.name in names]


def arithmetic(step: Operation) -> Operand:
    """A sum of products or a quotient, in numbers; None if the value is only copied."""
    operands = step.operands
    if operands and not isinstance(operands[0], tuple):
        top, bottom = operands
        if isinstance(step.value, Fraction) and step.value.as_integer_ratio() == operands:
            return None
        return doc.Quotient(top, product(bottom) if isinstance(bottom, tuple) else bottom)
    return doc.Sum([product(factors) for factors in operands]) if sum(map(len, operands)) > 1 else None


def product(factors: Sequence[Value]) -> Operand:
    return doc.Product(factors, dot=True) if len(factors) > 1 else factors[0]


def worked(label: Operand, working: Operand, value: Value) -> Block:
    """label = working = value."""
    sides = [doc.Number(value)] if working is None else [working, doc.Number(value)]
    return Equation(equals(label, *sides))


def lines(sheet: Worksheet, name: str, label: Callable[..., Operand]) -> list[Block]:
    """Each step of this name, with a label made from its index."""
    return [worked(label(*step.indices), arithmetic(step), step.value) for step in named(sheet, name)]


def checks(sheet: Worksheet, name: str) -> list[Block]:
    return [Equation(equals(arithmetic(step), step.value)) for step in named(sheet, name)]
