"""The columns of a fitted design, on rows that it has not seen."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from exactreg.arithmetic.columns import Column, constant
from exactreg.data import Categorical, Table, as_table, read_matrix
from exactreg.data.arguments.tables import columns_of_rows
from exactreg.data.memory.containers import is_pandas, is_sequence, named_columns
from exactreg.data.memory.indexes import index_of, is_numbered
from exactreg.data.table import RowIndex
from exactreg.data.variables import are_codes
from exactreg.design.evaluation import Evaluator, Variable, is_strict
from exactreg.design.formula import column_names
from exactreg.design.inputs import Input, factor_column, read_inputs
from exactreg.design.regressors import regressors_of
from exactreg.design.rows import OnlyGapsError, filled, gaps_in
from exactreg.design.schema import INTERCEPT, Part, Schema
from exactreg.design.syntax import Node
from exactreg.errors import ExactregError, suggestion
from exactreg.numbers.text import parse_number

if TYPE_CHECKING:
    import pandas as pd


class NewColumns(NamedTuple):
    """At the `gaps`, where a value is missing, a complete row stands in. Its results are not to be shown."""

    columns: tuple[Column, ...]
    offset: Column | None = None
    gaps: np.ndarray | None = None


def formula_rows(schema: Schema, data: object, floats: str) -> NewColumns:
    side = schema.side
    table = new_table(data, floats)
    parts = {part.variable: part for term in schema.terms for part in term if part.coding != "numbers"}
    numeric = column_names([node for label, node in side.variables.items() if label not in parts])
    factors = {
        name: _is_text(part)
        for label, part in parts.items()
        if (name := factor_column(side.variables[label])) and name not in numeric
    }
    inputs = read_inputs(table, side.nodes(), factors)
    try:
        evaluator, gaps = _filled_evaluator(side.source, side.nodes(), inputs, table)
    except OnlyGapsError:
        return _only_gaps(len(schema.column_keys()), table.nrows)
    variables: dict[str, Variable] = {}
    for label, node in side.variables.items():
        if label in parts:
            with evaluator.blaming(node):
                variables[label] = _with_levels(evaluator.factor(node), parts[label], table)
        elif node.is_call("poly", "columns"):
            variables[label] = evaluator.variable(node)
        else:
            variables[label] = (evaluator.column(node),)
    columns = regressors_of(schema, variables, table.nrows).columns
    # Without any column, an offset still tells how many rows there are.
    offset = evaluator.offset(side.offsets) if columns or side.offsets else constant(0, table.nrows)
    return NewColumns(columns, offset, gaps)


def _only_gaps(width: int, nrows: int) -> NewColumns:
    """Zeros stand in, since their mean is always estimable."""
    return NewColumns(
        (constant(0, nrows),) * width, None if width else constant(0, nrows), np.ones(nrows, bool)
    )


def _filled_evaluator(
    source: str, nodes: Sequence[Node], inputs: Mapping[str, Input], table: Table
) -> tuple[Evaluator, np.ndarray | None]:
    """The evaluator of new rows, and their gaps."""
    if all(map(is_strict, nodes)):
        gaps = gaps_in(inputs.values())
    else:
        whole = Evaluator(source, inputs, table.nrows, table.place)
        masks = [mask for mask in map(whole.gaps, nodes) if mask is not None]
        gaps = np.logical_or.reduce(masks) if masks else None
    return Evaluator(source, filled(inputs, gaps), table.nrows, table.place), gaps


def array_rows(data: object, width: int, names: Sequence[str] | None, floats: str) -> NewColumns:
    """Columns are matched by name if both matrices have names, and otherwise by position."""
    data = _as_columns(data, names or ())
    if names is not None and is_pandas(data) and data.ndim == 1:
        if width > 1 and not is_numbered(data.index):
            data = _rows_as_columns([data])
        elif width == 1 and isinstance(data.name, str):
            data = data.to_frame()
    if names is not None and (given := named_columns(data)) is not None:
        known = dict(given)
        if repeated := [name for name in names if sum(name == each for each, _ in given) > 1]:
            raise ExactregError(f"The new rows have several columns named {repeated[0]!r}. Rename them.")
        if absent := [name for name in names if name not in known]:
            raise ExactregError(f"The new rows have no column {absent[0]!r}. {suggestion(absent[0], known)}")
        data = {name: known[name] for name in names}
    found, columns = read_matrix(data, floats)
    is_one_row = found is None and len(columns) == 1 and len(columns[0].column) == width > 1
    if is_one_row and is_sequence(data) and np.asarray(data).ndim == 1:
        columns = read_matrix([list(data)], floats)[1]
    if len(columns) != width:
        raise ExactregError(f"The new rows have {len(columns)} column(s), but X has {width}.")
    return numeric_columns(dict(zip(found or [f"X[:, {j}]" for j in range(width)], columns)))


def numeric_columns(inputs: Mapping[str, Input]) -> NewColumns:
    gaps, columns = gaps_in(inputs.values()), []
    if gaps is not None and gaps.all():
        return _only_gaps(len(inputs), len(gaps))
    for name, each in filled(inputs, gaps).items():
        if isinstance(each, Categorical):
            raise ExactregError(f"Column {name!r} must hold numbers, but it has {each.levels[0]!r}.")
        columns.append(each.column)
    return NewColumns(tuple(columns), None, gaps)


def refuse_reordered(data: object, terms: Sequence[str]) -> None:
    """For a matrix without names, whose terms were named x1, x2, ... by their positions."""
    keys = list(data.keys()) if isinstance(data, Mapping) or is_pandas(data) else getattr(data, "columns", [])
    given = [key for key in keys if key in terms]
    if given != [term for term in terms if term in given] and set(terms) - {INTERCEPT} <= set(given):
        raise ExactregError(
            f"The new rows have the columns {given}, but the terms are {list(terms)}. X had no names, so "
            "give the columns in the order of the terms, or as an array."
        )


def _as_columns(data: object, names: Sequence[str] | None = None) -> object:
    """A dict of single values is one row, and so is a series, if its labels hold the names."""
    if (isinstance(data, Mapping) and not any(map(is_sequence, data.values()))) or _is_row(data, names):
        return _rows_as_columns([data])
    rows = data if isinstance(data, list | tuple) else ()
    are_rows = rows and all(isinstance(row, Mapping) or _is_row(row, names) for row in rows)
    return _rows_as_columns(rows) if are_rows else data


def _is_row(data: object, names: Sequence[str] | None) -> bool:
    if not is_pandas(data) or data.ndim != 1:
        return False
    if names is None:
        return all(isinstance(label, str) for label in data.index)
    # Beside a matrix of one column, a numbered series is that column.
    is_column = len(names) == 1 and data.index.dtype.kind in "iu"
    return bool(names) and not is_column and set(names) <= set(map(str, data.index))


def _rows_as_columns(rows: Sequence["Mapping[object, object] | pd.Series"]) -> dict[str, list[object]]:
    named = [{str(name): value for name, value in row.items()} for row in rows]
    if any(len(each) < len(row) for each, row in zip(named, rows)):
        raise ExactregError("The new row has several values with one label. Rename them.")
    return columns_of_rows(named)


def new_index(data: object, nrows: int) -> RowIndex | None:
    """The labels of new rows. Those of a series that is one row name its columns instead."""
    is_row = is_pandas(data) and data.ndim == 1 and nrows == 1
    return None if is_row else index_of(data)


def new_table(data: object, floats: str) -> Table:
    table = as_table(_as_columns(data), floats=floats)
    if not table.nrows:
        raise ExactregError("The new data has no rows.")
    return table


def _is_text(part: Part) -> bool:
    """Whether the levels were text, and not numbers or truth values that took these names."""
    if part.as_written or are_codes(part.levels):
        return True
    return any(isinstance(_meaning(level), str) for level in set(part.levels) - {"FALSE", "TRUE"})


def _meaning(level: str) -> object:
    """A number's label depends on its type: the float 1e+05 and the integer 100000 are one level."""
    try:
        return parse_number(level)
    except ExactregError:
        return level


def _with_levels(found: Categorical, part: Part, table: Table) -> Categorical:
    levels, label = part.levels, part.variable
    by_label = {level: code for code, level in enumerate(levels)}
    by_meaning: dict[object, int | None] = {}
    if not found.as_written and not by_label.keys() >= set(found.levels):
        for code, level in enumerate(levels):
            if "/" not in level:
                meaning = _meaning(level)
                by_meaning[meaning] = None if meaning in by_meaning else code
    codes = [by_label[each] if each in by_label else by_meaning.get(_meaning(each)) for each in found.levels]
    if None in codes:
        new = codes.index(None)
        level, place = found.levels[new], table.place(int((found.codes == new).argmax()))
        raise ExactregError(
            f"The factor {label} has the new level {level!r} at {place}. {suggestion(level, levels)}"
        )
    return Categorical(np.array(codes)[found.codes], levels)
