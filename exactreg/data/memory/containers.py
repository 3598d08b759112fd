"""Recognising the containers of numpy, pandas, polars and sympy, without importing the last three."""

import reprlib
import sys
from collections.abc import Collection, Mapping, Set
from functools import lru_cache
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from exactreg.data.memory.results import ColumnsResult, RowResult
from exactreg.data.memory.sources import Levels, NumberArray, Strings, Values, is_machine_float, label
from exactreg.data.table import TableColumn
from exactreg.data.variables import RawColumn
from exactreg.errors import ExactregError

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import sympy

_FEW_ROWS = 1_000  # Python tells so few texts apart before pandas has started to.
_POLARS_ARRAYS = {"Boolean", "Float32", "Float64"} | {
    f"{u}Int{n}" for u in ("", "U") for n in (8, 16, 32, 64)
}


def _is_from(library: str, kind: str, value: object) -> bool:
    own: type = type(value)
    return (library, kind) in _ancestry(own)


@lru_cache(maxsize=64)
def _ancestry(kind: type) -> frozenset[tuple[str, str]]:
    return frozenset((each.__module__.partition(".")[0], each.__name__) for each in kind.__mro__)


def is_pandas(value: object) -> TypeGuard["pd.Series | pd.DataFrame"]:
    """Whether this is a series or a frame, whose rows have labels."""
    return _is_from("pandas", "NDFrame", value)


def copies_on_write(value: object) -> TypeGuard["pd.Series | pd.DataFrame"]:
    """Whether a shallow copy of this is safe from later edits, as it is from pandas 3 on."""
    return is_pandas(value) and int(sys.modules["pandas"].__version__.partition(".")[0]) >= 3


def is_sympy_matrix(value: object) -> TypeGuard["sympy.MatrixBase"]:
    return _is_from("sympy", "MatrixBase", value)


def _is_polars_frame(value: object) -> TypeGuard["pl.DataFrame"]:
    return _is_from("polars", "DataFrame", value)


def named_columns(data: object) -> list[tuple[str, object]] | None:
    """The columns of a mapping, frame or structured array; None for anything else."""
    if isinstance(data, ColumnsResult):
        return list(data._columns().items())
    if isinstance(data, Mapping) or (is_pandas(data) and data.ndim == 2):
        return [(str(name), values) for name, values in data.items()]
    if _is_polars_frame(data):
        return [(series.name, series) for series in data.get_columns()]
    if isinstance(data, np.ndarray) and data.dtype.names:
        return [(name, data[name]) for name in data.dtype.names]
    return None


def is_sequence(values: object) -> TypeGuard[Collection[object]]:
    """Whether this holds values in an order."""
    if isinstance(values, np.ndarray):
        return values.ndim > 0
    ordered = isinstance(values, Collection) and not isinstance(values, str | bytes | Mapping | Set)
    return ordered or is_sympy_matrix(values)


def as_source(values: object, name: str) -> RawColumn:
    """One column, from any container."""
    if isinstance(values, RowResult):
        return values._as_source()
    if isinstance(values, TableColumn):
        return values.table.source(values.name)
    if any(_is_from("pandas", kind, values) for kind in ("Series", "Index", "ExtensionArray")):
        return _pandas_source(values, name)
    if _is_from("polars", "Series", values):
        return _polars_source(values)
    if not is_sequence(values):
        raise ExactregError(f"Column {name!r} must be a sequence of values, not {reprlib.repr(values)}.")
    if len(shape := getattr(values, "shape", (0,))) > 1 and sum(size != 1 for size in shape) > 1:
        raise ExactregError(f"{name!r} must be one column, but its shape is {tuple(shape)}.")
    return _array_source(values) if isinstance(values, np.ndarray) else Values(list(values))


def _array_source(array: np.ndarray) -> RawColumn:
    values = np.asarray(array).reshape(-1)
    # Asking numpy.ma would import it.
    mask = getattr(array, "mask", None)
    missing = None if mask is None else np.broadcast_to(mask, array.shape).reshape(-1)
    if values.dtype.kind in "biu" or is_machine_float(values.dtype):
        return NumberArray(values, missing)
    if values.dtype.kind == "S":
        values = np.strings.decode(values, "utf-8", "replace")
    # tolist() would turn some dates into integers.
    items = list(values) if values.dtype.kind in "mM" else values.tolist()
    if missing is not None:
        items = [None if gone else item for item, gone in zip(items, missing)]
    return Values(items)


def _pandas_source(values: "pd.Series | pd.Index", name: str) -> RawColumn:
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _array_source(values.to_numpy())
    array = getattr(values, "array", values)
    if dtype.name == "category":
        return Levels(array.codes, [label(level) for level in array.categories])
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        zero = dtype.numpy_dtype.type(0).item()
        return NumberArray(array.to_numpy(dtype.numpy_dtype, na_value=zero), array.isna())
    is_long = dtype.kind in "OU" and len(array) > _FEW_ROWS
    if is_long and (dtype.name in ("str", "string") or isinstance(next(iter(array.dropna()[:1]), None), str)):
        try:
            codes, distinct = array.factorize()
        except TypeError:  # an unhashable value, which Values will point at
            return Values(array.tolist())
        if (texts := distinct.tolist()) and all(isinstance(text, str) for text in texts):
            return Strings(codes, texts)
    return as_source(np.asarray(values), name)


def _polars_source(series: "pl.Series") -> RawColumn:
    kind = series.dtype.base_type().__name__
    if kind in _POLARS_ARRAYS:
        missing = series.is_null().to_numpy() if series.null_count() else None
        return NumberArray(series.fill_null(strategy="zero").to_numpy(), missing)
    if kind not in ("String", "Categorical", "Enum") or series.null_count() == len(series):
        return Values(series.to_list())
    strings = series.cast(str)
    texts = series.dtype.categories if kind == "Enum" else strings.drop_nulls().unique(maintain_order=True)
    codes = strings.replace_strict(texts, np.arange(len(texts)), default=-1).to_numpy()
    labels = texts.to_list()
    return Strings(codes, labels) if kind == "String" else Levels(codes, labels, kind != "Enum")
