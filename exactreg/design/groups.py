"""The groups that rows fall into, by a column that the formula need not use."""

import numpy as np

from exactreg.arithmetic.columns import Scaled
from exactreg.data import Categorical, as_table
from exactreg.data.memory.containers import is_pandas
from exactreg.data.memory.indexes import on_complete_rows
from exactreg.data.table import RowIndex
from exactreg.data.variables import distinct
from exactreg.design.inputs import Input


def given_labels(values: object, index: RowIndex | None, dropped: np.ndarray) -> Input:
    values = on_complete_rows(values, index, dropped, "the groups")
    if is_pandas(values) and values.ndim == 2 and values.shape[1] == 1:
        values = values.iloc[:, 0]
    return as_table({"groups": values}).labels("groups")


def group_codes(labels: Input) -> np.ndarray:
    """A number for each row's group, or -1 where it is missing. Numbers are told apart by every digit."""
    if isinstance(labels, Categorical):
        return labels.codes
    column = labels.column
    if isinstance(column, Scaled):
        codes = np.unique(column.values, return_inverse=True)[1]
    else:
        codes = distinct([column.item(row) for row in range(len(column))])[0]
    return codes if labels.missing is None else np.where(labels.missing, -1, codes)
