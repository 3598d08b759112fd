"""Weights, given as values or as an expression, for the rows of a fit or of a prediction."""

from collections.abc import Callable

import numpy as np

from exactreg.arithmetic.columns import Column, constant
from exactreg.data import Numeric, Table, read_vector
from exactreg.data.memory.indexes import aligned, on_complete_rows
from exactreg.data.variables import row_number
from exactreg.design import values
from exactreg.design.design import Design
from exactreg.design.evaluation import Evaluator
from exactreg.design.formula import bind
from exactreg.design.learning import Learner, calls_on_all_rows
from exactreg.design.parser import parse
from exactreg.design.prediction import new_index, new_table
from exactreg.design.rows import CompleteRows
from exactreg.design.syntax import Node
from exactreg.design.values import Value
from exactreg.errors import ExactregError

WEIGHTS = "weights"


def weights_expression(text: str, table: Table) -> Node:
    tree = Node("name", text, 0, len(text)) if table.resolve(text) is not None else parse(text)
    return bind(tree, text, table)


def given_weights(weights: object, nrows: int, floats: str) -> list[tuple[str, Numeric]]:
    """A list that holds the weights as a named input. It is empty if there are no weights."""
    if weights is None:
        return []
    numeric = read_vector(weights, WEIGHTS, floats)
    if len(numeric.column) != nrows:
        raise ExactregError(f"There are {len(numeric.column):,} weights, but the data has {nrows:,} rows.")
    return [(WEIGHTS, numeric)]


def weight_signs(weights: Column, place: Callable[[int], str]) -> np.ndarray:
    signs = weights.signs()
    if (negative := signs < 0).any():
        raise ExactregError(f"The weight at {place(int(negative.argmax()))} is negative.")
    return signs


def new_weights(
    design: Design, new: object, weights: object, nrows: int, gaps: np.ndarray | None
) -> Numeric | None:
    """The weights of rows to predict: those given, or else the design's own if the rows have its columns."""
    if weights is None and (new is None or design.weights is None):
        return None if design.weights is None else Numeric(design.weights)
    if new is None:
        weights = on_complete_rows(weights, design.index, design.dropped, "the weights")
    elif design.formula is None:
        new, weights = None, aligned(weights, new_index(new, nrows), "the weights", "the new rows")
    return weights_of(new, weights, design.weights_name, nrows, design.floats, gaps)


def weights_of(
    new: object, weights: object, default: str | None, nrows: int, floats: str, gaps: np.ndarray | None
) -> Numeric | None:
    """The weights given, or else the expression `default` if the new rows have its columns.

    A known weight stands in at the `gaps`, and where one is missing.
    """
    if gaps is not None and gaps.all():
        return None if weights is None and default is None else Numeric(constant(1, nrows), gaps)
    if weights is not None and not isinstance(weights, str):
        weights = aligned(weights, new_index(new, nrows), "the weights", "the new rows")
        given = given_weights(weights, nrows, floats)[0][1]
        return _where_known(
            lambda known: given.column.take(np.flatnonzero(known)), nrows, row_number, gaps, given.missing
        )
    text = weights or default
    if new is None or text is None:
        if weights is None:
            return None
        raise ExactregError("Give these weights as values. A name needs a formula and new rows.")
    table = new_table(new, floats)
    try:
        expression = weights_expression(text, table)
    except ExactregError:
        if weights is None:
            return None
        raise
    if weights is None and any(not call.is_call("ifelse", "is.na") for call in calls_on_all_rows(expression)):
        # The new rows have other statistics than those of the fit.
        return None
    learner = Learner(table, [expression])
    expression = learner.expression(text, expression)
    evaluator = Evaluator(text, learner.inputs, nrows, table.place)
    missing = evaluator.gaps(expression)
    return _where_known(
        lambda known: evaluator.at(known, expression).column(expression), nrows, table.place, gaps, missing
    )


def _where_known(
    column_at: Callable[[np.ndarray], Column],
    nrows: int,
    place: Callable[[int], str],
    *masks: np.ndarray | None,
) -> Numeric:
    missing = np.logical_or.reduce([np.zeros(nrows, bool), *(mask for mask in masks if mask is not None)])
    if missing.all():
        return Numeric(constant(1, nrows), missing)
    column, rows = column_at(~missing), np.flatnonzero(~missing)
    weight_signs(column, lambda row: place(int(rows[row])))
    return (
        Numeric(values.spread(Value(column), ~missing).column(nrows), missing)
        if missing.any()
        else Numeric(column)
    )


def require_some_weight(is_any_positive: object) -> None:
    if not is_any_positive:
        raise ExactregError("Every weight is zero, so no row is left to fit.")


def checked_weights(weights: Column, rows: CompleteRows) -> Column:
    require_some_weight(weight_signs(weights, rows.place).any())
    return weights
