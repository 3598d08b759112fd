"""The groups that rows fall into, by a column that the formula need not use."""

import copy
from collections.abc import Mapping

import numpy as np

from exactreg.arithmetic.columns import Scaled
from exactreg.data import Categorical, Table, as_table
from exactreg.data.arguments.tables import table_of
from exactreg.data.memory.containers import copies_on_write, is_pandas
from exactreg.data.memory.indexes import on_complete_rows
from exactreg.data.table import RowIndex
from exactreg.data.variables import distinct
from exactreg.design.inputs import Input
from exactreg.errors import ExactregError

_ALWAYS_COPIED_ROWS = 10_000


class Snapshot:
    """The data as it was when the fit was made. Columns are copied only where nothing cheaper is safe."""

    def __init__(self, data: object, table: Table, inputs: Mapping[str, Input]) -> None:
        self.inputs, self._skipped = inputs, set()
        columns = None if isinstance(data, Table) else table.borrowed
        if columns is None:
            self._table = table  # It holds its own text or lists.
            return
        sources = []
        for name, values in columns:
            owned = None if _serves_as_labels(inputs.get(name), values) else _owned(values)
            if owned is None:
                self._skipped.add(name)
            sources.append((name, owned))
        self._table = table_of(sources, table.nrows, table.index)

    def labels(self, name: str) -> Input:
        known = self._table.origin(name).name
        if known in self._skipped:
            if known in self.inputs:
                return self.inputs[known]
            raise ExactregError(
                f"Column {name!r} does not look like labels of groups, so the fit kept no copy of it. "
                "Give the groups as values."
            )
        return self._table.labels(known)


def _serves_as_labels(found: Input | None, values: object) -> bool:
    """Whether the fit's own reading of a column tells its rows apart. That of text as numbers may not."""
    is_numeric = getattr(getattr(values, "dtype", None), "kind", "O") in "biuf"
    return isinstance(found, Categorical) or (found is not None and is_numeric)


def _owned(values: object) -> object:
    """The values, safe from the caller's edits; None for a long column of measurements."""
    library = type(values).__module__.partition(".")[0]
    if library == "polars" and hasattr(values, "clone"):
        return values.clone()
    if copies_on_write(values):
        return values.copy(deep=False)
    is_float = getattr(getattr(values, "dtype", None), "kind", "") == "f"
    if is_float and np.asarray(values).size > _ALWAYS_COPIED_ROWS:
        sample = np.asarray(values)[:100]
        if (sample > np.floor(sample)).any():
            return None
    return copy.copy(values) if hasattr(values, "__len__") else None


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
