"""A formula and its weights, read from a table and worked out on the complete rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from exactreg.arithmetic.columns import Column
from exactreg.data import Categorical, Table
from exactreg.data.memory.indexes import aligned
from exactreg.design.evaluation import Evaluator, Variable
from exactreg.design.formula import read_formula
from exactreg.design.rows import CompleteRows, Input, read_inputs
from exactreg.design.weights import WEIGHTS, given_weights, weights_expression

EvaluatorFor = Callable[[str, Mapping[str, Input], CompleteRows], Evaluator]


def numeric_evaluator(source: str, inputs: Mapping[str, Input], rows: CompleteRows) -> Evaluator:
    return Evaluator(source, inputs, rows.count, rows.place)


@dataclass(frozen=True, eq=False)
class Evaluated:
    rows: CompleteRows
    response: Column
    variables: dict[str, Variable]
    offset: Column | None
    weights: Column | None


class Model:
    """`inputs` are the table's columns that are read, on all rows. `named` adds weights given as values."""

    def __init__(self, source: str, table: Table, weights: Any, instruments: bool = False) -> None:
        weights = aligned(weights, table.index, "the weights")
        self.source, self.table, self.weights = source, table, weights
        self.formula = parsed = read_formula(source, table, instruments)
        self.expression = [weights_expression(weights, table)] if isinstance(weights, str) else []
        self.given = [] if self.expression else given_weights(weights, table.nrows, table.floats)
        self.weights_name = str(self.expression[0]) if self.expression else WEIGHTS if self.given else None
        self.nodes = [parsed.response, *(n for side in parsed.sides for n in side.nodes()), *self.expression]
        self.inputs = read_inputs(table, self.nodes)
        self.named = [*self.inputs.items(), *self.given]

    def evaluated(self, evaluator_for: EvaluatorFor = numeric_evaluator, binary: bool = False) -> Evaluated:
        parsed = self.formula
        rows = CompleteRows(self.named, self.table.nrows, self.table.place)
        inputs = rows.select(self.inputs)
        evaluator = evaluator_for(self.source, inputs, rows)
        response = evaluator.response(parsed.response, binary)
        used = {label: node for side in parsed.sides for label, node in side.variables.items()}
        variables = {label: evaluator.variable(node) for label, node in used.items()}
        for label, node in parsed.repeats.items():
            if label in variables and not isinstance(variables[label], Categorical):
                power = node.args[1] if node.is_chain("^") else 2
                message = f"In a formula, {label} crossed with itself is just {label}."
                raise evaluator.error(f"{message} For a power, write I({label}^{power}).", node)
        if binary and isinstance(outcome := evaluator.any_value(parsed.response), Categorical):
            variables[str(parsed.response)] = outcome  # So that the fit can name the level that it models.
        weights = rows.numbers(self.given[0][1]).column if self.given else None
        if self.expression:
            weights = evaluator_for(self.weights, inputs, rows).column(self.expression[0])
        return Evaluated(rows, response, variables, evaluator.offset(parsed.sides[0].offsets), weights)
