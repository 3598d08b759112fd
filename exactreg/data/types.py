"""The types of what users pass. Frames are protocols, so that neither pandas nor polars is needed."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol, SupportsFloat, TypeAlias

import numpy as np

from exactreg.data.table import Table
from exactreg.textfiles import FilePath


class Shaped(Protocol):
    """An array, a series or a sympy matrix."""

    @property
    def shape(self) -> tuple[int, ...]: ...


class Frame(Shaped, Protocol):
    """A pandas or polars DataFrame."""

    @property
    def columns(self) -> Collection[object]: ...


# An int, float, Fraction, Decimal, numpy or sympy number, or text such as "1/3".
NumberLike: TypeAlias = SupportsFloat | str
PathLike: TypeAlias = FilePath
# One value for each row. Where it is text, it is the name of a column or an expression.
ColumnLike: TypeAlias = Collection[object] | Shaped
# A list of rows, a dict of columns, an array, a frame or a sympy matrix. A vector is one column.
MatrixLike: TypeAlias = Collection[object] | Shaped
# Named columns. The array is a structured one, and the sequence holds a dict for each row.
Data: TypeAlias = (
    PathLike | Table | Mapping[str, object] | Frame | np.ndarray | Sequence[Mapping[str, object]]
)
