"""A design whose columns are arrays of sympy expressions."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import sympy

from exactreg.arithmetic.columns import Column
from exactreg.data import Categorical, Numeric, as_table, read_matrix, read_vector
from exactreg.data.memory.containers import is_pandas, is_sequence, is_sympy_matrix, named_columns
from exactreg.data.memory.indexes import aligned, paired_arrays
from exactreg.data.memory.sources import SymbolsFoundError, is_symbolic
from exactreg.design.building import array_regressors, build, from_arrays
from exactreg.design.design import Design
from exactreg.design.evaluation import Evaluator
from exactreg.design.formula import column_names
from exactreg.design.inputs import Input
from exactreg.design.learning import calls_on_all_rows
from exactreg.design.limits import MAX_POWER
from exactreg.design.parser import parse
from exactreg.design.rows import CompleteRows
from exactreg.design.subsets import chosen_rows
from exactreg.design.sympy_reader import SympyReader, Values, is_finite_real
from exactreg.design.syntax import Node
from exactreg.errors import ExactregError, error_at
from exactreg.numbers.text import exact_number

MAX_ROWS = 1_000


class Expressions:
    """`numbers` puts 1 in place of each expression, `codes` says which it was, and `column` joins the two."""

    def __init__(self) -> None:
        self._found: list[sympy.Expr] = [sympy.S.Zero]  # Code 0 is for a plain number.

    def numbers(self, data: object) -> object:
        return _mapped(lambda value: 1 if is_symbolic(value) else value, lambda values: values, data)

    def codes(self, data: object) -> object:
        return _mapped(self._code, _zeros, data)

    def _code(self, value: object) -> int:
        if not is_symbolic(value):
            return 0
        self._found.append(value)
        return len(self._found) - 1

    def column(self, numbers: Column, codes: Column) -> np.ndarray:
        column = sympy_column(numbers)
        for row, code in enumerate(codes.floats().astype(int)):
            if code:
                column[row] = checked(self._found[code])
        return column


def _zeros(values: np.ndarray) -> object:
    zeros = np.zeros(np.shape(values), int)
    return type(values)(zeros, index=values.index) if is_pandas(values) else zeros


def sympy_column(column: Column | np.ndarray) -> np.ndarray:
    """A column of fractions, or of expressions already."""
    if isinstance(column, np.ndarray):
        return column
    return np.array([sympy.Rational(column.item(row)) for row in range(len(column))], object)


def checked(value: sympy.Expr) -> sympy.Expr:
    """A real scalar, with its floats as the fractions that they stand for."""
    if not is_finite_real(value):
        raise ExactregError(f"The data hold {value}, which is not a finite real number.")
    floats = value.atoms(sympy.Float)
    return value.xreplace({each: sympy.Rational(exact_number(each, str(value))) for each in floats})


def _mapped(on_value: Callable[[object], object], on_typed: Callable[[Any], object], data: object) -> object:
    """The same nesting. A container whose type cannot hold an expression goes whole to `on_typed`."""
    inner = partial(_mapped, on_value, on_typed)
    if (columns := named_columns(data)) is not None:
        return {name: inner(values) for name, values in columns}
    if not is_sequence(data):
        return on_value(data)
    if str(getattr(data, "dtype", "object")).lower() != "object":
        return on_typed(data)
    values = [inner(each) for each in (data.tolist() if is_sympy_matrix(data) else data)]
    return type(data)(values, index=data.index, dtype=object) if is_pandas(data) else values


def symbolic_design(
    model: object, data: object, floats: str, weights: object, subset: object = None
) -> Design:
    expressions = Expressions()
    if isinstance(model, str):
        design = _from_formula(model, data, floats, weights, subset, expressions)
    else:
        design = _from_arrays(model, data, floats, weights, subset, expressions)
    if weights is None or isinstance(weights, str):
        return design
    assert design.weights is not None
    codes = read_vector(aligned(expressions.codes(weights), design.index, "the weights"), "weights")
    return replace(design, weights=_joined(expressions, design.weights, codes, design.dropped))


def _joined(expressions: Expressions, numbers: Column, codes: Input, dropped: np.ndarray) -> Any:
    _check_rows(len(numbers))
    assert isinstance(codes, Numeric)
    complete = np.delete(np.arange(len(codes.column)), dropped)
    return expressions.column(numbers, codes.column.take(complete))


def _refuse_symbols_in(subset: object, data: object, floats: str) -> None:
    """A condition must not be tested on the 1 that stands in for a symbol."""
    if isinstance(subset, str):
        try:
            chosen_rows(subset, as_table(data, floats=floats))
        except SymbolsFoundError:
            raise ExactregError("The subset reads a column that holds symbols. Give positions.") from None


def _check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise ExactregError(f"Symbols in the data are limited to {MAX_ROWS:,} rows, and there are {count:,}.")


def _from_arrays(
    y: object, X: object, floats: str, weights: object, subset: object, expressions: Expressions
) -> Design:
    plain_y, plain_X, plain_weights = map(expressions.numbers, (y, X, weights))
    if named_columns(X) is not None:
        _refuse_symbols_in(subset, X, floats)
    plain = from_arrays(plain_y, plain_X, floats=floats, weights=plain_weights, subset=subset)
    y_codes, X_codes, _, _ = paired_arrays(expressions.codes(y), expressions.codes(X), None)
    codes = [read_vector(y_codes, "y"), *read_matrix(X_codes)[1]]
    response, *columns = (
        _joined(expressions, numbers, each, plain.dropped)
        for numbers, each in zip([plain.response, *plain.regressors.columns], codes)
    )
    # The names depend on which column is the intercept, and `symbolic_fit` can tell a constant one.
    return replace(plain, response=response, regressors=array_regressors(columns, plain.array_names, None))


def _from_formula(
    formula: str, data: object, floats: str, weights: object, subset: object, expressions: Expressions
) -> Design:
    coded = expressions.codes(data)
    codes = as_table(coded) if coded else None  # A file holds no symbols, though its weights may.

    def holds_symbols(name: str) -> bool:
        found = codes.column(name) if codes and codes.resolve(name) else None
        return isinstance(found, Numeric) and bool(found.column.signs().any())

    # What is learned from a whole column would be learned from the 1s that stand in for its symbols.
    for text in (formula, weights):
        if isinstance(text, str) and not (codes and codes.resolve(text)):
            for call in calls_on_all_rows(parse(text)):
                if any(map(holds_symbols, column_names([call]))):
                    raise error_at(f"{call.text}() cannot take symbols.", text, call.start, call.end)

    def evaluator(source: str, inputs: Mapping[str, Input], rows: CompleteRows) -> Evaluator:
        _check_rows(rows.count)
        columns = {}
        for name, each in inputs.items():
            if codes and holds_symbols(name):
                if not isinstance(each, Numeric):
                    raise ExactregError(f"Column {name!r} holds symbols, so it cannot be a factor.")
                columns[name] = _joined(expressions, each.column, codes.column(name), rows.dropped)
        return _SymbolEvaluator(source, inputs, rows, columns)

    _refuse_symbols_in(subset, data, floats)
    data, weights = expressions.numbers(data), expressions.numbers(weights)
    return build(
        formula,
        data,
        floats=floats,
        weights=weights,
        subset=subset,
        evaluator_for=evaluator,
        cast=sympy_column,
    )


class _SymbolEvaluator(Evaluator):
    """Leaves factors and fractions to the usual evaluator, and works out all else in sympy."""

    def __init__(
        self, source: str, inputs: Mapping[str, Input], rows: CompleteRows, columns: Mapping[str, np.ndarray]
    ) -> None:
        super().__init__(source, inputs, rows.count, rows.place)
        self.columns, self.plain = columns, Evaluator(source, inputs, rows.count, rows.place)
        self.reader = SympyReader(source, self._known, rows.count, MAX_POWER)

    def _is_plain(self, node: Node) -> bool:
        return self.columns.keys().isdisjoint(column_names([node]))

    def _known(self, node: Node) -> Values | None:
        if self._is_plain(node) and (numbers := self.plain.column(node)).plain:
            return list(sympy_column(numbers))
        return list(self.columns[node.text]) if node.kind == "name" else None

    # These give arrays of expressions where the numeric evaluator gives columns.
    def variable(self, node: Node) -> Any:
        may_be_factor = self._is_plain(node) and not node.is_call("poly", "columns")
        if may_be_factor and isinstance(found := self.plain.variable(node), Categorical):
            return found
        return tuple(np.array(values, object) for values in self.reader.columns(node))

    def response(self, node: Node, binary: bool) -> Column:
        return self.column(node)

    def column(self, node: Node) -> Any:
        return np.array(self.reader.values(node), object)
