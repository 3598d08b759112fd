"""Whatever a user passes as data, to a table, a vector or a matrix."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from exactreg.data.files.formats import read_table
from exactreg.data.memory.containers import (
    as_source,
    copies_on_write,
    is_sequence,
    is_sympy_matrix,
    named_columns,
)
from exactreg.data.memory.floats import read_floats
from exactreg.data.memory.indexes import aligned, index_of, row_count
from exactreg.data.memory.sources import is_machine_float
from exactreg.data.scaling import narrowed
from exactreg.data.table import RowIndex, Table
from exactreg.data.variables import Categorical, Numeric, Origin, RawColumn, require_reading
from exactreg.errors import ExactregError

if TYPE_CHECKING:
    import pandas as pd


def as_table(data: object, *, floats: str = "auto") -> Table:
    """The table of a path, a dict of columns, a frame, a structured array or a list of row dicts."""
    if isinstance(data, str | os.PathLike):
        data = read_table(data)
    if isinstance(data, Table):
        return data if floats in ("auto", data.floats) else data.with_floats(floats)
    if copies_on_write(data) and data.ndim == 2 and data.shape[1]:
        return _frame_table(data.copy(deep=False), floats)
    columns = borrowed = named_columns(data)
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        data = columns_of_rows(data)
        columns = named_columns(data)
    if columns is None:
        raise ExactregError(
            "The data must be a path, a dict of columns, a pandas or polars DataFrame, a structured array "
            f"or a list of row dicts, not {type(data).__name__}."
        )
    if not columns:
        raise ExactregError("The data has no columns.")
    nrows = row_count(values for _, values in columns)
    table = table_of(columns, nrows, index_of(data), floats)
    table.borrowed = borrowed
    return table


def _frame_table(frame: "pd.DataFrame", floats: str) -> Table:
    """Of a frame that nobody else can edit. pandas is slow to hand out columns, so each waits until read."""
    labels = enumerate(frame.columns.tolist())
    sources = [(str(label), partial(_frame_source, frame, j, label)) for j, label in labels]
    return Table(sources, len(frame), floats, index=RowIndex(frame.index))


def _frame_source(frame: "pd.DataFrame", position: int, label: object) -> RawColumn:
    return as_source(frame[label] if type(label) is str else frame.iloc[:, position], str(label))


def columns_of_rows(rows: Sequence[Mapping[str, object]]) -> dict[str, list[object]]:
    """A value that a row lacks is missing."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def table_of(
    columns: Iterable[tuple[str, object]], nrows: int, index: RowIndex | None, floats: str = "auto"
) -> Table:
    """Series among the columns are put in the order of the index."""
    sources = [(name, partial(_source, values, name, index, nrows)) for name, values in columns]
    return Table(sources, nrows, floats, index=index)


def _source(values: object, name: str, index: RowIndex | None, nrows: int) -> RawColumn:
    return as_source(
        aligned(values, index, f"column {name!r}", "the other columns", spare=False, nrows=nrows), name
    )


def read_vector(values: object, name: str, floats: str = "auto") -> Numeric:
    """One numeric column, which may come as a matrix or frame of one column."""
    require_reading(floats)
    if named_columns(values) is None and not _is_nested(values):
        return _numeric(as_source(values, name).read(Origin(name), floats), name)
    columns = read_matrix(values, floats, name)[1]
    if len(columns) != 1:
        raise ExactregError(f"{name!r} must be one column, but it has {len(columns)}.")
    return columns[0]


def read_matrix(
    matrix: object, floats: str = "auto", name: str = "X"
) -> tuple[list[str] | None, list[Numeric]]:
    """The names, if the matrix has any, and the numeric columns. A vector is one column."""
    require_reading(floats)
    if named_columns(matrix) is not None:
        table = as_table(matrix, floats=floats)
        return list(table.names), [_numeric(table.column(each), each) for each in table.names]
    plain = matrix if type(matrix) is np.ndarray and matrix.ndim == 2 else None
    if plain is not None and plain.dtype.kind in "iu":
        # Picking columns out of rows is slow, so it is done once, on the narrowest type.
        columns = list(np.ascontiguousarray(narrowed(plain).T))
    elif isinstance(matrix, np.ndarray) and matrix.ndim == 2:
        columns = list(matrix.T)
    elif is_sympy_matrix(matrix):
        columns = matrix.T.tolist()
    elif _is_nested(matrix):
        columns = _transposed(matrix, name)
    else:
        return None, [read_vector(matrix, name, floats)]
    names = [name] if len(columns) == 1 else [f"{name}[:, {j}]" for j in range(len(columns))]
    if plain is not None and is_machine_float(plain.dtype):
        return None, read_floats(plain, [Origin(each) for each in names], floats)
    return None, [read_vector(column, each, floats) for column, each in zip(columns, names)]


def _is_nested(values: object) -> TypeGuard[Sequence[Collection[object]]]:
    """Whether this is a list of rows, judged by the first."""
    return isinstance(values, list | tuple) and len(values) > 0 and is_sequence(values[0])


def _transposed(rows: Sequence[Collection[object]], name: str) -> list[tuple[object, ...]]:
    """The columns of a list of rows. Going through numpy would round large integers to floats."""
    for number, row in enumerate(rows, 1):
        if not is_sequence(row) or len(row) != len(rows[0]):
            raise ExactregError(f"Row {number} of {name} does not have {len(rows[0])} values, as row 1 does.")
    if (index := index_of(rows[0])) is not None:
        ordered = (aligned(row, index, f"row {i} of {name}", "row 1") for i, row in enumerate(rows, 1))
        rows = list(filter(is_sequence, ordered))
    columns = list(zip(*rows))
    if any(map(_is_nested, columns)):
        raise ExactregError(f"{name} has more than two dimensions.")
    return columns


def _numeric(column: Numeric | Categorical, name: str) -> Numeric:
    if isinstance(column, Categorical):
        raise ExactregError(
            f"Column {name!r} must hold numbers, but it is a factor with levels {list(column.levels[:3])}. "
            "Only a formula can code a factor."
        )
    return column
