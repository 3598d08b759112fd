"""A design from a formula and data, or from arrays."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled, as_data
from exactreg.data import Categorical, Table, as_table, read_matrix, read_vector
from exactreg.data.memory.indexes import aligned, paired_arrays
from exactreg.data.variables import row_number
from exactreg.design.design import Design
from exactreg.design.evaluation import Evaluator, Variable
from exactreg.design.formula import read_formula
from exactreg.design.inputs import Input
from exactreg.design.learning import Learner, needs_all_rows
from exactreg.design.limits import MAX_COLUMNS
from exactreg.design.regressors import Regressors, one_term_each, regressors_of
from exactreg.design.rows import CompleteRows, float_readings
from exactreg.design.schema import INTERCEPT, schema_of
from exactreg.design.snapshot import Snapshot
from exactreg.design.subsets import chosen_rows, without_other_infinities
from exactreg.design.weights import WEIGHTS, checked_weights, given_weights, weights_expression
from exactreg.errors import ExactregError, error_at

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
    failures: Column | None = None


class ModelFrame:
    """A formula and its weights, read from a table.

    `inputs` are the table's columns that are read, on all rows. `named` adds weights given as values.
    """

    def __init__(self, source: str, table: Table, weights: object, instruments: bool = False) -> None:
        weights = aligned(weights, table.index, "the weights", nrows=table.nrows)
        self.source, self.table, self.weights = source, table, weights
        parsed = read_formula(source, table, instruments)
        self.expression = [weights_expression(weights, table)] if isinstance(weights, str) else []
        self.given = [] if self.expression else given_weights(weights, table.nrows, table.floats)
        self.weights_name = str(self.expression[0]) if self.expression else WEIGHTS if self.given else None
        self.nodes = [parsed.response, *(n for side in parsed.sides for n in side.nodes()), *self.expression]
        learner = Learner(table, self.nodes)
        self.formula = learner.formula(source, parsed)
        self.expression = [learner.expression(str(weights), node) for node in self.expression]
        self.inputs, self.gaps = learner.inputs, [*learner.gaps.items(), *self.given]
        self.named, self.centred = [*self.inputs.items(), *self.given], learner.centred

    def evaluated(
        self,
        evaluator_for: EvaluatorFor = numeric_evaluator,
        binary: bool = False,
        chosen: np.ndarray | None = None,
    ) -> Evaluated:
        parsed = self.formula
        rows = CompleteRows(self.gaps, self.table.nrows, self.table.place, chosen)
        inputs = rows.select(self.inputs)
        evaluator = evaluator_for(self.source, inputs, rows)
        failures = None
        if binary and parsed.response.is_call("cbind") and len(parsed.response.args) == 2:
            response, failures = map(evaluator.column, parsed.response.args)
        else:
            response = evaluator.response(parsed.response, binary)
        used = {label: node for side in parsed.sides for label, node in side.variables.items()}
        variables = {label: evaluator.variable(node) for label, node in used.items()}
        for label, node in parsed.repeats.items():
            if label in variables and not isinstance(variables[label], Categorical):
                power = node.args[1] if node.is_chain("^") else 2
                message = f"In a formula, {label} crossed with itself is just {label}."
                raise evaluator.error(f"{message} For a power, write I({label}^{power}).", node)
        if (
            binary
            and not failures
            and isinstance(outcome := evaluator.any_value(parsed.response), Categorical)
        ):
            variables[str(parsed.response)] = outcome  # So that the fit can name the level that it models.
        weights = rows.numbers(self.given[0][1]).column if self.given else None
        if self.expression:
            weights = evaluator_for(str(self.weights), inputs, rows).column(self.expression[0])
        return Evaluated(
            rows, response, variables, evaluator.offset(parsed.sides[0].offsets), weights, failures
        )


def build(
    formula: str,
    data: object,
    *,
    floats: str = "auto",
    weights: object = None,
    subset: object = None,
    instruments: bool = False,
    binary_response: bool = False,
    evaluator_for: EvaluatorFor = numeric_evaluator,
    cast: Callable[[Column], object] = lambda column: column,
) -> Design:
    """The design of a formula. `weights` is a column name, an expression such as "1/x", or values.

    `evaluator_for` and `cast`, which is passed to `regressors_of`, serve data that hold symbols.

    >>> build("y ~ g * x", {"y": [1, 2, 4], "g": ["a", "b", "a"], "x": [3, 1, 2]}).regressors.names
    ('(Intercept)', 'gb', 'x', 'gb:x')
    """
    table = as_table(data, floats=floats)
    chosen = chosen_rows(subset, table)
    # A statistic or a lag would reach into the other rows.
    if chosen is not None and not any(needs_all_rows(t) for t in (formula, weights) if isinstance(t, str)):
        table = without_other_infinities(table, chosen)
    model = ModelFrame(formula, table, weights, instruments)
    snapshot = Snapshot(data, table, model.inputs)
    found = model.evaluated(evaluator_for, binary_response, chosen)
    rows, variables, sides = found.rows, found.variables, model.formula.sides
    matrices = [regressors_of(schema_of(side, variables), variables, rows.count, cast) for side in sides]
    for matrix in matrices:
        matrix.check_names()
        _refuse_ambiguous_dummies(matrix, variables)
    if isinstance(found.weights, Column):
        checked_weights(found.weights, rows)
    return Design(
        formula=model.formula.text,
        response_name=str(model.formula.response),
        response=found.response,
        offset=found.offset,
        failures=found.failures,
        regressors=matrices[0],
        instruments=matrices[1] if instruments else None,
        weights=found.weights,
        weights_name=model.weights_name,
        nrows=rows.count,
        dropped=rows.dropped,
        excluded=rows.excluded,
        readings=float_readings(model.named),
        floats=table.floats,
        variables=variables,
        centred=_centred_columns(model, found),
        snapshot=snapshot,
        index=table.index,
    )


def _centred_columns(model: ModelFrame, found: Evaluated) -> tuple[Column, ...]:
    """A mean that was taken before some rows were left out does not centre the rest."""
    variables = {**found.variables, str(model.formula.response): (found.response,)}
    centred = (variables.get(label) for label, count in model.centred.items() if count == found.rows.count)
    return tuple(each[0] for each in centred if isinstance(each, tuple))


def _refuse_ambiguous_dummies(matrix: Regressors, variables: Mapping[str, Variable]) -> None:
    """A labelled 0/1 column is a number to some programs and a factor to others. Mostly the two agree."""
    assert matrix.schema
    side = matrix.schema.side
    for part in (part for term in matrix.schema.terms for part in term if part.coding == "dummies"):
        node, variable = side.variables[part.variable], variables[part.variable]
        numbers = variable.numbers if node.kind == "name" and isinstance(variable, Categorical) else None
        if numbers and np.isin(numbers.column.floats(), (0, 1)).all():
            message = (
                f"{node} is 0 or 1 with value labels, and here a factor and a number give different "
                f"models. Write factor({node}) for a column for each label, or as.numeric({node}) for one."
            )
            raise error_at(message, side.source, node.start, node.end)


def from_arrays(
    y: object, X: object, *, floats: str = "auto", weights: object = None, subset: object = None
) -> Design:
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
    chosen = None
    if subset is not None:
        named = as_table(X, floats=floats) if given_names else Table([], nrows)
        chosen = chosen_rows(subset, replace(named, index=index))
    rows = CompleteRows([("y", response), *zip(places, inputs), *given], nrows, row_number, chosen)

    columns = [as_data(rows.numbers(each).column) for each in inputs]
    intercept = next((j for j, column in enumerate(columns) if _is_nonzero_constant(column)), None)
    regressors = array_regressors(columns, given_names, intercept)
    return Design(
        response_name="y",
        response=as_data(rows.numbers(response).column),
        regressors=regressors,
        weights=checked_weights(rows.numbers(given[0][1]).column, rows) if given else None,
        weights_name=WEIGHTS if given else None,
        nrows=rows.count,
        dropped=rows.dropped,
        excluded=rows.excluded,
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
