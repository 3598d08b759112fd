"""The rows that `subset=` chooses: by R's condition or positions, by truth values, or by pandas labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from exactreg.data import Numeric, Table
from exactreg.data.memory.containers import as_source, is_pandas, is_sequence
from exactreg.data.memory.indexes import aligned
from exactreg.data.memory.sources import NumberArray
from exactreg.data.variables import Origin, RawColumn
from exactreg.design.conditions import selection
from exactreg.design.formula import column_names
from exactreg.design.learning import calls_on_all_rows, needs_all_rows
from exactreg.design.parser import parse
from exactreg.errors import ExactregError

if TYPE_CHECKING:
    import pandas as pd


class Positions:
    """R's positions, counted from 1: the rows to keep or, if they are negative, those to leave out."""

    def __init__(self, values: np.ndarray) -> None:
        if (values == 0).any():
            raise ExactregError("The subset has the position 0, but its rows are counted from 1, as in R.")
        self.keeps = not (values < 0).any()
        if not self.keeps and (values > 0).any():
            raise ExactregError("The subset mixes positions to keep with negative ones to leave out.")
        self.rows = np.sort(abs(values)) - 1
        if self.keeps and len(repeats := self.rows[1:][np.diff(self.rows) == 0]):
            raise ExactregError(
                f"The subset takes row {repeats[0] + 1} more than once. Repeat the row in the data instead."
            )

    def require_rows(self, nrows: int) -> None:
        if len(self.rows) and self.rows[-1] >= nrows:
            raise ExactregError(f"The subset names row {self.rows[-1] + 1}, but the data has {nrows:,} rows.")

    def among(self, nrows: int, before: int = 0) -> np.ndarray:
        """Which are chosen of `nrows` rows that come after `before` others."""
        start, stop = np.searchsorted(self.rows, [before, before + nrows])
        chosen = np.full(nrows, not self.keeps)
        chosen[self.rows[start:stop] - before] = self.keeps
        return chosen


def typed_positions(text: str) -> Positions | None:
    """The positions that this text gives without reading any column, if it does."""
    try:
        found = _selection(text, Table([], 1))
    except ExactregError:  # It names a column, or has a fault that the table's own reading will show.
        return None
    return found if isinstance(found, Positions) else None


def chosen_rows(subset: object, table: Table) -> np.ndarray | None:
    """A truth value for each row, or None if there is no subset. A missing one counts as false, as in R."""
    if subset is None:
        return None
    if not isinstance(subset, str):
        return _given(subset, table)
    found = _selection(subset, table)
    if isinstance(found, Positions):
        found.require_rows(table.nrows)
        return found.among(table.nrows)
    return found


def looks_beyond_rows(text: str) -> bool:
    """Whether a condition depends on other rows than the one that it tests, as with max(x) or lag(x)."""
    if not needs_all_rows(text):
        return False
    tree = parse(text)
    # Not -which(), which is refused if it finds no row.
    calls = calls_on_all_rows(tree.args[0] if tree.is_call("which") and len(tree.args) == 1 else tree)
    return any(not call.is_call("is.na", "is.finite", "complete.cases", "as.Date") for call in calls)


def without_other_infinities(table: Table, chosen: np.ndarray) -> Table:
    """An infinite float is refused as it is read, so in the rows that are left out it counts as missing."""
    return replace(table, sources=[(name, partial(_finite, make, chosen)) for name, make in table.sources])


def _finite(make: Callable[[], RawColumn], chosen: np.ndarray) -> RawColumn:
    source = make()
    if not isinstance(source, NumberArray) or source.values.dtype.kind != "f" or len(source) != len(chosen):
        return source
    spared = np.isinf(source.values) & ~chosen
    return replace(source, missing=spared if source.missing is None else spared | source.missing)


def _selection(text: str, table: Table) -> np.ndarray | Positions:
    if not text.strip():
        raise ExactregError(
            'The subset is empty. Give a condition such as "x > 0", or positions such as "1:4".'
        )
    if not table.sources and (names := column_names([parse(text)])):
        raise ExactregError(
            f"The subset names {next(iter(names))!r}, but X has no column names. Give booleans."
        )
    found = selection(text, table)
    return found if found.dtype == bool else Positions(found)


def _given(values: object, table: Table) -> np.ndarray:
    if not is_sequence(values):
        raise _ambiguous(values)
    if hasattr(values, "get_indexer") and getattr(values, "dtype", None) != np.dtype(bool):
        return _labelled(cast("pd.Index", values), table)
    if is_pandas(values) and values.ndim == 2 and values.shape[1] == 1:
        values = values.iloc[:, 0]
    truths = _truths(values)  # Before pairing, so that a series of positions is not blamed for its labels.
    if (paired := aligned(values, table.index, "the subset", nrows=table.nrows)) is not values:
        truths = _truths(paired)
    if len(truths) != table.nrows:
        raise ExactregError(f"The subset has {len(truths):,} values, but the data has {table.nrows:,} rows.")
    return truths


def _truths(values: object) -> np.ndarray:
    source = as_source(values, "subset")
    try:
        found = source.read(Origin("subset"), "binary")
    except ExactregError:
        raise _ambiguous(values) from None
    if not isinstance(found, Numeric) or not found.logical:
        raise _ambiguous(values)
    return found.column.signs() > 0


def _labelled(labels: "pd.Index", table: Table) -> np.ndarray:
    if table.index is None:
        raise ExactregError("The subset is a pandas index, but the rows of the data have no labels.")
    rows = table.index.labels
    if len(absent := labels[~labels.isin(rows)]):
        raise ExactregError(f"The label {absent[:1].tolist()[0]!r} is in the subset but not in the data.")
    chosen = np.asarray(rows.isin(labels))
    if not labels.is_unique or not rows[chosen].is_unique:
        raise ExactregError("A label of the subset is repeated, in it or in the data. Give truth values.")
    return chosen


def _ambiguous(values: object) -> ExactregError:
    return ExactregError(
        f"The subset must be True or False for each row, or text, not this {type(values).__name__}. "
        "Numbers could be labels, flags, or positions from 0 or from 1. Give positions from 1 as R's text, "
        'such as "c(2, 5)" or "1:4", flags as `flags == 1`, and labels as a pandas Index.'
    )
