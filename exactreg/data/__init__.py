"""Files and frames to exact columns."""

from exactreg.data.arguments.tables import as_table, read_matrix, read_vector
from exactreg.data.files.formats import read_table
from exactreg.data.table import Table
from exactreg.data.types import ColumnLike, Data, MatrixLike, NumberLike, PathLike
from exactreg.data.variables import Categorical, Numeric

__all__ = [
    "Categorical",
    "ColumnLike",
    "Data",
    "MatrixLike",
    "NumberLike",
    "Numeric",
    "PathLike",
    "Table",
    "as_table",
    "read_matrix",
    "read_table",
    "read_vector",
]
