"""Reading a Parquet file. Only the columns that a model uses are decoded."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import types
from pyarrow.parquet import ParquetFile

from exactreg.data.memory.sources import Levels, NumberArray, Strings, Values, label
from exactreg.data.table import Table
from exactreg.data.variables import RawColumn
from exactreg.errors import ExactregError
from exactreg.textfiles import FilePath


def read_parquet(path: FilePath) -> Table:
    with _refusing_damage(path):
        content = pa.py_buffer(Path(path).expanduser().read_bytes())
        file = ParquetFile(content)
        schema = file.schema_arrow
        index, categorical = _pandas_roles(schema)
    if not file.metadata.num_rows:
        raise ExactregError(f"{path} has no rows of data.")
    names = [name for name in schema.names if not re.fullmatch(r"__index_level_\d+__", name)]
    sources = [(name, partial(_column, path, content, name, name in categorical)) for name in names]
    return Table(sources, file.metadata.num_rows, row_names=index)


def _pandas_roles(schema: pa.Schema) -> tuple[list[str], list[str]]:
    """The columns that pandas saved as its index, and those that were categorical."""
    try:
        saved = schema.pandas_metadata or {}
        index = [name for name in saved.get("index_columns", ()) if isinstance(name, str)]
        columns = [each for each in saved.get("columns", ()) if each["pandas_type"] == "categorical"]
        return index, [each.get("field_name") or each["name"] for each in columns]
    except (AttributeError, KeyError, TypeError):
        raise ValueError("its pandas metadata is damaged") from None


@contextmanager
def _refusing_damage(path: FilePath) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise ExactregError(f"Cannot read {path} as Parquet: {str(error).rstrip('.')}.") from None


def _column(path: FilePath, content: pa.Buffer, name: str, is_categorical: bool) -> RawColumn:
    with _refusing_damage(path):
        table = ParquetFile(content).read([name])
        array = table.column(name).combine_chunks()
        if types.is_dictionary(array.type):
            # polars gives its Categorical, unlike its Enum, no order.
            keys = table.schema.field(name).metadata or ()
            is_unordered = any(key.startswith(b"_PL_CATEGORICAL") for key in keys)
            labels = [label(level) for level in array.dictionary.to_pylist()]
            return Levels(_codes(array), labels, is_unordered)
        return _sorted_levels(array) if is_categorical else _source(array)


def _sorted_levels(array: pa.Array) -> Levels:
    """Parquet keeps the order of categories only if they are text."""
    from pyarrow.compute import index_in

    levels = array.drop_null().unique().sort()
    codes = index_in(array, levels).fill_null(-1).to_numpy()
    return Levels(codes, [label(level) for level in levels.to_pylist()])


def _source(array: pa.Array) -> RawColumn:
    kind = array.type
    if types.is_string(kind) or types.is_large_string(kind):
        encoded = array.dictionary_encode()
        return Strings(_codes(encoded), encoded.dictionary.to_pylist())
    if types.is_floating(kind):
        return NumberArray(array.to_numpy(zero_copy_only=False))
    if types.is_integer(kind) or types.is_boolean(kind):
        # With a null among them, numpy would be given the integers as floats.
        filled = array.fill_null(False if types.is_boolean(kind) else 0)
        return NumberArray(*(each.to_numpy(zero_copy_only=False) for each in (filled, array.is_null())))
    return Values(array.to_pylist())


def _codes(array: pa.DictionaryArray) -> np.ndarray:
    return array.indices.cast("int64").fill_null(-1).to_numpy()
