"""Recorded steps as lines of arithmetic."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from exactreg.document import Block, Equation, Fenced, Number, Product, Quotient, Sum, equals
from exactreg.models.worksheets import Worksheet
from exactreg.models.worksheets.desk import Operation


def named(sheet: Worksheet, *names: str) -> list[Any]:
    return [step for step in sheet.steps if step.name in names]


def arithmetic(step: Operation) -> Any:
    """A sum of products or a quotient, in numbers; None if the value is only copied."""
    operands = step.operands
    if operands and not isinstance(operands[0], tuple):
        top, bottom = operands
        if isinstance(step.value, Fraction) and step.value.as_integer_ratio() == operands:
            return None
        return Quotient(top, product(bottom) if isinstance(bottom, tuple) else bottom)
    return Sum([product(factors) for factors in operands]) if sum(map(len, operands)) > 1 else None


def product(factors: tuple[Any, ...]) -> Any:
    return Product(factors, dot=True) if len(factors) > 1 else factors[0]


def square(value: Any) -> Any:
    return Fenced(Number(value)) ** 2


def worked(label: Any, working: Any, value: Any) -> Block:
    """label = working = value."""
    return Equation(
        equals(label, Number(value)) if working is None else equals(label, working, Number(value))
    )


def lines(sheet: Worksheet, name: str, label: Callable[..., Any]) -> list[Block]:
    """Each step of this name, with a label made from its index."""
    return [worked(label(*step.indices), arithmetic(step), step.value) for step in named(sheet, name)]


def checks(sheet: Worksheet, name: str) -> list[Block]:
    return [Equation(equals(arithmetic(step), step.value)) for step in named(sheet, name)]
