"""A square matrix of numbers, from memory or from a file without a header."""

import itertools
import os
import sys
from collections.abc import Mapping

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.data.arguments.tables import read_vector
from exactreg.data.files.delimited import parse_table, read_lines, text_column
from exactreg.data.files.layout import find_layout
from exactreg.data.memory.containers import is_pandas, is_sequence, is_sympy_matrix, named_columns
from exactreg.data.memory.indexes import positions, require_one_order
from exactreg.data.table import RowIndex
from exactreg.data.variables import Categorical, Numeric
from exactreg.errors import ExactregError
from exactreg.textfiles import FilePath


def read_square(
    source: object, size: int, name: str, floats: str, index: RowIndex | None = None
) -> tuple[list[Column], str]:
    """The columns of a matrix with a row and a column for each row of the data, and how it was read."""
    source = _in_order(source, index, name)
    if isinstance(source, str | os.PathLike):
        return [_complete(each, name) for each in _from_file(source, size, name)], "exact"
    # As one vector: read apart, equal floats could be decimals in one column and bits in another.
    entries = read_vector(_flattened(source, size, name), name, floats)
    whole = _complete(entries, name)
    return [whole.take(slice(j, None, size)) for j in range(size)], entries.reading


def _in_order(source: object, index: RowIndex | None, name: str) -> object:
    """A frame with its columns in the order of its rows, and both in that of the data."""
    if isinstance(source, Mapping) and source and all(map(is_pandas, source.values())):
        source = sys.modules["pandas"].DataFrame(source)
    if not is_pandas(source) or source.ndim != 2:
        if index is not None:
            require_one_order(index, f"the {name}")
        return source
    frame, rows, columns = source, source.index, source.columns
    if len(rows) != len(columns):
        return source
    # Read back from a file, the labels of the columns are text.
    across, down = (labels.to_flat_index().map(str) for labels in (columns, rows))
    if set(across) == set(down):
        places = positions(across, down, f"the columns of the {name}", "its rows")
        frame = frame if places is None else frame.iloc[:, places]
    if index is None:
        return frame
    places = positions(rows, index.labels, f"the {name}", "the data", spare=True)
    return frame if places is None else frame.iloc[places, places]


def _from_file(path: FilePath, size: int, name: str) -> list[Numeric | Categorical]:
    text = read_lines(path)
    width = find_layout(text, None).width if text.strip() else 0
    names = [f"column {j + 1}" for j in range(width)]
    table = parse_table(text, path, text_column, {"names": names, "totals": "keep"})
    _require_shape((table.nrows, width), size, name)
    return [table.column(each) for each in table.names]


def _flattened(source: object, size: int, name: str) -> object:
    if isinstance(source, np.ndarray) and source.ndim == 2:
        _require_shape(source.shape, size, name)
        return np.ravel(source)
    if is_sympy_matrix(source):
        if others := [entry for entry in source if not entry.is_Number]:
            raise ExactregError(f"The {name} must hold rational numbers only, but it has {others[0]}.")
        source = source.tolist()
    elif (columns := named_columns(source)) is not None:
        if not all(is_sequence(values) and len(values) == size for _, values in columns):
            raise ExactregError(f"Each column of the {name} must have {size:,} values, one for each row.")
        source = list(zip(*(values for _, values in columns)))
    if not isinstance(source, list | tuple) or not all(map(is_sequence, source)):
        raise ExactregError(
            f"The {name} must be a square matrix: a list of rows, an array, a sympy matrix or a file's path."
        )
    for row in source or [()]:
        _require_shape((len(source), len(row)), size, name)
    return list(itertools.chain.from_iterable(source))


def _require_shape(shape: tuple[int, ...], size: int, name: str) -> None:
    if shape != (size, size):
        raise ExactregError(
            f"The {name} is {shape[0]:,} by {shape[1]:,}, but it must be {size:,} by {size:,}: "
            "a row and a column for each row of the data, complete or not."
        )


def _complete(entries: Numeric | Categorical, name: str) -> Column:
    if isinstance(entries, Categorical):
        raise ExactregError(f"The {name} must hold numbers only, but it has {entries.levels[0]!r}.")
    if entries.missing is not None:
        raise ExactregError(f"The {name} has a missing entry.")
    return entries.column
