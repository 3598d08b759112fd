"""The data of a fit, kept for the columns that are named later: groups, or the variables of a test."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from exactreg.data import Categorical, Table
from exactreg.data.arguments.tables import table_of
from exactreg.data.memory.containers import copies_on_write
from exactreg.data.variables import Origin
from exactreg.design.inputs import Input
from exactreg.errors import ExactregError

_ALWAYS_COPIED_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class ReadColumn:
    """A column that was read already."""

    found: Input
    length: int
    holds = "numbers"

    def __len__(self) -> int:
        return self.length

    def read(self, origin: Origin, floats: str) -> Input:
        return self.found

    def read_labels(self, origin: Origin) -> Categorical:
        assert isinstance(self.found, Categorical)
        return self.found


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

    def table(self) -> Table:
        """All the data. A column that was not copied is there only if the fit read it."""
        skipped, sources = self._skipped, self._table.sources
        known = [(name, partial(self._uncopied, name) if name in skipped else make) for name, make in sources]
        return replace(self._table, sources=known)

    def _uncopied(self, name: str) -> ReadColumn:
        if name not in self.inputs:
            raise ExactregError(f"The fit kept no copy of the long column {name!r}. Give its values.")
        return ReadColumn(self.inputs[name], self._table.nrows)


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
