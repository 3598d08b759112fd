"""A design from a formula and data, or from arrays."""

import itertools
from collections.abc import Sequence
from typing import Any

from exactreg.arithmetic.columns import Column, Scaled
from exactreg.arithmetic.rounding import as_data
from exactreg.data import Table, as_table, read_matrix, read_vector
from exactreg.data.memory.indexes import paired_arrays
from exactreg.data.variables import row_number
from exactreg.design.design import Design
from exactreg.design.groups import Snapshot
from exactreg.design.limits import MAX_COLUMNS
from exactreg.design.model import EvaluatorFor, Model, numeric_evaluator
from exactreg.design.regressors import Regressors, one_term_each, regressors_of
from exactreg.design.rows import CompleteRows, float_readings
from exactreg.design.schema import INTERCEPT, schema_of
from exactreg.design.weights import WEIGHTS, checked_weights, given_weights
from exactreg.errors import ExactregError


def build(
    formula: str,
    data: Any,
    *,
    floats: str = "auto",
    weights: Any = None,
    instruments: bool = False,
    binary_response: bool = False,
) -> Design:
    """The design of a formula. `weights` is a column name, an expression such as "1/x", or values.

    >>> build("y ~ g * x", {"y": [1, 2, 4], "g": ["a", "b", "a"], "x": [3, 1, 2]}).regressors.names
    ('(Intercept)', 'gb', 'x', 'gb:x')
    """
    table = as_table(data, floats=floats)
    return read_model(formula, data, table, weights, instruments=instruments, binary_response=binary_response)


def read_model(
    formula: str,
    data: Any,
    table: Table,
    weights: Any,
    evaluator_for: EvaluatorFor = numeric_evaluator,
    *,
    instruments: bool = False,
    binary_response: bool = False,
    **coding: Any,
) -> Design:
    """`build` on the data's table, with a choice of evaluator. `coding` is passed to `regressors_of`."""
    model = Model(formula, table, weights, instruments)
    snapshot = Snapshot(data, table, model.inputs)
    found = model.evaluated(evaluator_for, binary_response)
    rows, variables = found.rows, found.variables
    matrices = [
        regressors_of(schema_of(side, variables), variables, rows.count, **coding)
        for side in model.formula.sides
    ]
    for matrix in matrices:
        matrix.check_names()
    if isinstance(found.weights, Column):
        checked_weights(found.weights, rows)
    return Design(
        formula=model.formula.text,
        response_name=str(model.formula.response),
        response=found.response,
        offset=found.offset,
        regressors=matrices[0],
        instruments=matrices[1] if instruments else None,
        weights=found.weights,
        weights_name=model.weights_name,
        nrows=rows.count,
        dropped=rows.dropped,
        readings=float_readings(model.named),
        floats=table.floats,
        variables=variables,
        snapshot=snapshot,
        index=table.index,
    )


def from_arrays(y: Any, X: Any, *, floats: str = "auto", weights: Any = None) -> Design:
    """The design of a vector and a matrix. No column is added; the first constant one is the intercept."""
    if isinstance(weights, str):
        raise ExactregError("With arrays, give the weights as values. A name or expression needs a formula.")
    y, X, weights, index = paired_arrays(y, X, weights)
    response = read_vector(y, "y", floats)
    given_names, inputs = read_matrix(X, floats)
    nrows = len(response.column)
    if not 0 < len(inputs) <= MAX_COLUMNS:
        raise ExactregError(
            f"X has {len(inputs):,} columns. It needs from 1 to the limit of {MAX_COLUMNS:,}."
        )
    if len(inputs[0].column) != nrows:
        raise ExactregError(f"y has {nrows:,} values, but X has {len(inputs[0].column):,} rows.")
    given = given_weights(weights, nrows, floats)
    places = given_names or [f"X[:, {j}]" for j in range(len(inputs))]
    rows = CompleteRows([("y", response), *zip(places, inputs), *given], nrows, row_number)

    columns = [as_data(rows.numbers(each).column) for each in inputs]
    intercept = next((j for j, column in enumerate(columns) if _is_nonzero_constant(column)), None)
    regressors = array_regressors(columns, given_names, intercept)
    return Design(
        formula=None,
        response_name="y",
        response=as_data(rows.numbers(response).column),
        offset=None,
        regressors=regressors,
        instruments=None,
        weights=checked_weights(rows.numbers(given[0][1]).column, rows) if given else None,
        weights_name=WEIGHTS if given else None,
        nrows=rows.count,
        dropped=rows.dropped,
        readings=float_readings([("y", response), *zip(regressors.names, inputs), *given]),
        floats=floats,
        array_names=tuple(given_names) if given_names else None,
        index=index,
    )


def array_regressors(
    columns: Sequence[Column], given: Sequence[str] | None, intercept: int | None
) -> Regressors:
    numbered = (f"x{j}" for j in itertools.count(1))
    names = [
        INTERCEPT if j == intercept else given[j] if given else next(numbered) for j in range(len(columns))
    ]
    regressors = one_term_each(names, columns, intercept)
    regressors.check_names()
    return regressors


def _is_nonzero_constant(column: Column) -> bool:
    first = column.item(0)
    if not first or first != column.item(len(column) - 1):
        return False
    if isinstance(column, Scaled):
        return bool((column.values == column.values[0]).all())
    return all(column.item(row) == first for row in range(len(column)))
