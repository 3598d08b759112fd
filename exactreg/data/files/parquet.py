"""Reading a Parquet file. Only the columns that a model uses are decoded."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from exactreg.data.memory.sources import Levels, NumberArray, Strings, Values, label
from exactreg.data.table import Table
from exactreg.data.variables import Source
from exactreg.errors import ExactregError


def read_parquet(path: str | os.PathLike[str]) -> Table:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise ExactregError('Parquet files need pyarrow: pip install "exactreg[parquet]".') from None

    with _refusing_damage(path):
        content = pyarrow.py_buffer(Path(path).expanduser().read_bytes())
        file = ParquetFile(content)
        names = file.schema_arrow.names
    if not file.metadata.num_rows:
        raise ExactregError(f"{path} has no rows of data.")
    return Table([(name, partial(_column, path, content, name)) for name in names], file.metadata.num_rows)


@contextmanager
def _refusing_damage(path: str | os.PathLike[str]) -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise ExactregError(f"Cannot read {path} as Parquet: {str(error).rstrip('.')}.") from None


def _column(path: str | os.PathLike[str], content: Any, name: str) -> Source:
    from pyarrow.parquet import ParquetFile

    with _refusing_damage(path):
        return _source(ParquetFile(content).read([name]).column(name).combine_chunks())


def _source(array: Any) -> Source:
    from pyarrow import types

    kind = array.type
    if types.is_dictionary(kind):
        levels = [label(level) for level in array.dictionary.to_pylist()]
        return Levels(_codes(array), levels, sort=not kind.ordered)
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


def _codes(array: Any) -> Any:
    return array.indices.cast("int64").fill_null(-1).to_numpy()
