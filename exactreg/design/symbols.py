"""A design whose columns are arrays of sympy expressions."""

import operator
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import sympy

from exactreg.arithmetic.columns import Column
from exactreg.data import Categorical, Numeric, as_table, read_matrix, read_vector
from exactreg.data.memory.indexes import aligned, paired_arrays
from exactreg.data.memory.symbols import Expressions, checked, sympy_column
from exactreg.design.building import array_regressors, from_arrays, read_model
from exactreg.design.design import Design
from exactreg.design.evaluation import Evaluator
from exactreg.design.formula import column_names
from exactreg.design.limits import MAX_POWER
from exactreg.design.rows import CompleteRows, Input
from exactreg.design.syntax import Node
from exactreg.errors import ExactregError

MAX_ROWS = 1_000
_FUNCTIONS = {
    **{name: getattr(sympy, name) for name in ("sqrt", "exp", "log", "sin", "cos", "tan")},
    "abs": sympy.Abs,
    "I": lambda value: value,
}
_OPERATORS: dict[str, Any] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": pow,
}


def symbolic_design(model: Any, data: Any, floats: str, weights: Any) -> Design:
    expressions = Expressions()
    if isinstance(model, str):
        design = _from_formula(model, data, floats, weights, expressions)
    else:
        design = _from_arrays(model, data, floats, weights, expressions)
    if weights is None or isinstance(weights, str):
        return design
    assert design.weights is not None
    codes = read_vector(aligned(expressions.codes(weights), design.index, "the weights"), "weights")
    return replace(design, weights=_joined(expressions, design.weights, codes, design.dropped))


def _joined(expressions: Expressions, numbers: Column, codes: Any, dropped: np.ndarray) -> Any:
    _check_rows(len(numbers))
    complete = np.delete(np.arange(len(codes.column)), dropped)
    return expressions.column(numbers, codes.column.take(complete))


def _check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise ExactregError(f"Symbols in the data are limited to {MAX_ROWS:,} rows, and there are {count:,}.")


def _from_arrays(y: Any, X: Any, floats: str, weights: Any, expressions: Expressions) -> Design:
    plain_y, plain_X, plain_weights = map(expressions.numbers, (y, X, weights))
    plain = from_arrays(plain_y, plain_X, floats=floats, weights=plain_weights)
    y_codes, X_codes, _, _ = paired_arrays(expressions.codes(y), expressions.codes(X), None)
    codes = [read_vector(y_codes, "y"), *read_matrix(X_codes)[1]]
    response, *columns = (
        _joined(expressions, numbers, each, plain.dropped)
        for numbers, each in zip([plain.response, *plain.regressors.columns], codes)
    )
    # The names depend on which column is the intercept, and `pose_symbols` can tell a constant one.
    return replace(plain, response=response, regressors=array_regressors(columns, plain.array_names, None))


def _from_formula(formula: str, data: Any, floats: str, weights: Any, expressions: Expressions) -> Design:
    numbers = expressions.numbers(data)
    table = as_table(numbers, floats=floats)
    coded = expressions.codes(data)
    codes = as_table(coded) if coded else None  # A file holds no symbols, though its weights may.

    def evaluator(source: str, inputs: Mapping[str, Input], rows: CompleteRows) -> Evaluator:
        _check_rows(rows.count)
        columns = {}
        for name, each in inputs.items():
            if codes and _has_codes(found := codes.column(name)):
                if not isinstance(each, Numeric):
                    raise ExactregError(f"Column {name!r} holds symbols, so it cannot be a factor.")
                columns[name] = _joined(expressions, each.column, found, rows.dropped)
        return _SymbolEvaluator(source, inputs, rows, columns)

    return read_model(formula, numbers, table, expressions.numbers(weights), evaluator, cast=sympy_column)


def _has_codes(codes: Any) -> bool:
    return bool(codes.column.signs().any())


class _SymbolEvaluator(Evaluator):
    """Leaves factors and fractions to the usual evaluator, and works out all else in sympy."""

    def __init__(
        self, source: str, inputs: Mapping[str, Input], rows: CompleteRows, columns: Mapping[str, np.ndarray]
    ) -> None:
        super().__init__(source, inputs, rows.count, rows.place)
        self.columns, self.plain = columns, Evaluator(source, inputs, rows.count, rows.place)

    def _is_plain(self, node: Node) -> bool:
        return self.columns.keys().isdisjoint(column_names([node]))

    def variable(self, node: Node) -> Any:
        if node.is_call("poly"):
            base = self.column(node.args[0])
            return tuple(base**power for power in range(1, self.degree(node) + 1))
        if self._is_plain(node) and isinstance(found := self.plain.variable(node), Categorical):
            return found
        return (self.column(node),)

    def response(self, node: Node, binary: bool) -> Any:
        return self.column(node)

    def column(self, node: Node) -> Any:
        if self._is_plain(node) and (numbers := self.plain.column(node)).plain:
            return sympy_column(numbers)
        return np.array([checked(value) for value in self._values(node)], object)

    def _values(self, node: Node) -> Any:
        if node.kind == "name":
            return self.columns[node.text]
        if node.kind == "pi":
            return [sympy.pi] * self.nrows
        if node.kind == "brackets":
            return self.column(node.args[0])
        if node.is_call(*_FUNCTIONS):
            return map(_FUNCTIONS[node.text], self.column(self.argument(node)))
        if node.kind == "prefix" and node.text in "+-":
            return _OPERATORS[node.text](0, self.column(node.args[0]))
        if not node.is_chain(*_OPERATORS):
            offered = ", ".join(_FUNCTIONS)
            raise self.error(f"With symbols in the data, a term may use + - * / ^ and {offered}.", node)
        first, *rest = map(self.column, node.args)
        if node.is_chain("^") and any(power.is_Number and abs(power) > MAX_POWER for power in rest[0]):
            raise self.error(f"With symbols in the data, a power is limited to {MAX_POWER:,}.", node)
        return reduce(lambda left, step: _OPERATORS[step[0]](left, step[1]), zip(node.operators, rest), first)
