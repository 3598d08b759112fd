"""Whatever a user passes as data, to a table."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from exactreg.data.files.formats import read_table
from exactreg.data.memory.containers import as_source, is_sequence, named_columns
from exactreg.data.memory.indexes import aligned, index_of
from exactreg.data.table import RowIndex, Table
from exactreg.data.variables import Source
from exactreg.errors import ExactregError


def as_table(data: Any, *, floats: str = "auto") -> Table:
    """The table of a path, a dict of columns, a frame, a structured array or a list of row dicts."""
    if isinstance(data, str | os.PathLike):
        data = read_table(data)
    if isinstance(data, Table):
        return data if floats in ("auto", data.floats) else data.with_floats(floats)
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        data = {name: [row.get(name) for row in data] for name in names}
    columns = named_columns(data)
    if columns is None:
        raise ExactregError(
            "The data must be a path, a dict of columns, a pandas or polars DataFrame, a structured array "
            f"or a list of row dicts, not {type(data).__name__}."
        )
    if not columns:
        raise ExactregError("The data has no columns.")
    # The commonest length, so that the odd column is the one refused, and only if it is used.
    lengths = Counter(len(values) for _, values in columns if is_sequence(values))
    nrows = max(lengths, key=lengths.__getitem__, default=0)
    return table_of(columns, nrows, index_of(data), floats)


def table_of(
    columns: Iterable[tuple[str, Any]], nrows: int, index: RowIndex | None, floats: str = "auto"
) -> Table:
    """Series among the columns are put in the order of the index."""
    sources = [(name, partial(_source, values, name, index)) for name, values in columns]
    return Table(sources, nrows, floats, index=index)


def _source(values: Any, name: str, index: RowIndex | None) -> Source:
    return as_source(aligned(values, index, f"column {name!r}", "the other columns", spare=False), name)
