"""The columns of a fitted design, on rows that it has not seen."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.data import Categorical, Table, as_table, read_matrix
from exactreg.data.memory.containers import is_sequence, named_columns
from exactreg.data.variables import row_number
from exactreg.design.evaluation import Evaluator, Variable
from exactreg.design.regressors import regressors_of
from exactreg.design.rows import read_inputs, refuse_missing
from exactreg.design.schema import Schema
from exactreg.errors import ExactregError, suggestion
from exactreg.numbers.text import parse_number


def formula_rows(schema: Schema, data: Any, floats: str) -> tuple[tuple[Column, ...], Column | None]:
    side = schema.side
    table = new_table(data, floats)
    levels = {
        part.variable: part.levels for term in schema.terms for part in term if part.coding != "numbers"
    }
    bare_factors = {node.text for label, node in side.variables.items() if label in levels and not node.args}
    inputs = read_inputs(table, side.nodes(), bare_factors)
    refuse_missing(inputs.items(), table.place)
    evaluator = Evaluator(side.source, inputs, table.nrows, table.place)
    variables: dict[str, Variable] = {}
    for label, node in side.variables.items():
        if label in levels:
            with evaluator.blaming(node):
                variables[label] = _with_levels(evaluator.factor(node), levels[label], label, table)
        elif node.is_call("poly"):
            variables[label] = evaluator.variable(node)
        else:
            variables[label] = (evaluator.column(node),)
    return regressors_of(schema, variables, table.nrows).columns, evaluator.offset(side.offsets)


def array_rows(data: Any, width: int, names: Sequence[str] | None, floats: str) -> tuple[Column, ...]:
    """Columns are matched by name if both matrices have names, and otherwise by position."""
    if names is not None and (given := named_columns(data)) is not None:
        known = dict(given)
        if absent := [name for name in names if name not in known]:
            raise ExactregError(f"The new rows have no column {absent[0]!r}. {suggestion(absent[0], known)}")
        data = {name: known[name] for name in names}
    found, columns = read_matrix(_as_columns(data), floats)
    if found is None and len(columns) == 1 and len(columns[0].column) == width > 1 and np.ndim(data) == 1:
        columns = read_matrix([list(data)], floats)[1]
    if len(columns) != width:
        raise ExactregError(f"The new rows have {len(columns)} column(s), but X has {width}.")
    refuse_missing(zip(found or [f"X[:, {j}]" for j in range(width)], columns), row_number)
    return tuple(each.column for each in columns)


def _as_columns(data: Any) -> Any:
    """A dict of single values is one row."""
    if isinstance(data, Mapping) and not any(map(is_sequence, data.values())):
        return {name: [value] for name, value in data.items()}
    return data


def new_table(data: Any, floats: str) -> Table:
    table = as_table(_as_columns(data), floats=floats)
    if not table.nrows:
        raise ExactregError("The new data has no rows.")
    return table


def _meaning(level: str) -> object:
    """A number's label depends on its type: the float 1e+05 and the integer 100000 are one level."""
    try:
        return parse_number(level)
    except ExactregError:
        return level


def _with_levels(found: Categorical, levels: tuple[str, ...], label: str, table: Table) -> Categorical:
    by_label = {level: code for code, level in enumerate(levels)}
    by_meaning: dict[object, int | None] = {}
    for code, meaning in enumerate(map(_meaning, levels)):
        by_meaning[meaning] = None if meaning in by_meaning else code
    codes = [by_label.get(level, by_meaning.get(_meaning(level))) for level in found.levels]
    if None in codes:
        new = codes.index(None)
        level, place = found.levels[new], table.place(int((found.codes == new).argmax()))
        raise ExactregError(
            f"The factor {label} has the new level {level!r} at {place}. {suggestion(level, levels)}"
        )
    return Categorical(np.array(codes)[found.codes], levels)
