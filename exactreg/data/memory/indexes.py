"""Pairing the rows of pandas objects and of results by their labels. Other containers have only positions."""

import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from exactreg.data.memory.containers import is_pandas, is_sequence, named_columns
from exactreg.data.memory.results import ColumnsResult, Places, RowResult
from exactreg.data.table import RowIndex
from exactreg.errors import ExactregError

if TYPE_CHECKING:
    import pandas as pd

_BY_POSITION = "To pair them by position, pass .to_numpy()."


def index_of(data: object) -> RowIndex | None:
    """The row labels of a series, a frame, or a dict that holds series or nothing but results."""
    if isinstance(data, ColumnsResult):
        data = data._columns()
    if not isinstance(data, Mapping):
        return RowIndex(data.index) if is_pandas(data) else None
    if data and all(isinstance(values, RowResult) for values in data.values()):
        return next(iter(data.values())).places.index
    return _commonest([values.index for values in data.values() if is_pandas(values)])


def row_count(columns: Iterable[object]) -> int:
    """The commonest length, so that the odd column is the one refused, and only if it is used.

    A result fits beside all rows of its data or beside those used, so it counts only among its like.
    """
    columns = list(columns)
    others = [len(values) for values in columns if is_sequence(values) and not isinstance(values, RowResult)]
    lengths = Counter(others or [values.places.total for values in columns if isinstance(values, RowResult)])
    return max(lengths, key=lengths.__getitem__, default=0)


def _commonest(indexes: Iterable["pd.Index"]) -> RowIndex | None:
    """The index that most columns share, so that the odd column is the one refused, if it is used."""
    alike: list[list[pd.Index]] = []
    for index in indexes:
        if group := next((group for group in alike if group[0].equals(index)), None):
            group.append(index)
        else:
            alike.append([index])
    if not alike:
        return None
    labels = max(alike, key=len)[0]
    return RowIndex(labels, sum(len(group[0]) == len(labels) for group in alike) > 1)


def is_numbered(labels: "pd.Index", in_order: bool = True) -> bool:
    """Whether these are 0, 1, 2, ..., which pandas gives to rows that have no labels of their own."""
    if labels.dtype.kind not in "iu" or labels.hasnans:
        return False
    return np.array_equal(labels if in_order else np.sort(labels), np.arange(len(labels)))


def positions(
    found: "pd.Index", wanted: "pd.Index", name: str, other: str, spare: bool = False
) -> np.ndarray | None:
    """Where each wanted label stands among those found; None if all are in place.

    With `spare`, more labels may be found than are wanted.
    """
    if found.equals(wanted):
        return None

    def refusal(reason: str, advice: str = _BY_POSITION) -> ExactregError:
        return ExactregError(f"Cannot pair {name} with {other} by their pandas indexes: {reason}. {advice}")

    def first(labels: "pd.Index") -> str:
        return reprlib.repr(labels[:1].tolist()[0])

    if found.nlevels != wanted.nlevels:
        raise refusal(f"they have {found.nlevels} and {wanted.nlevels} levels")
    if found.nlevels > 1 and found.names != wanted.names and set(found.names) == set(wanted.names):
        return positions(found.reorder_levels(wanted.names), wanted, name, other, spare)
    for labels, owner in ((found, name), (wanted, other)):
        if not labels.is_unique:
            raise refusal(f"they differ, and {first(labels[labels.duplicated()])} is repeated in {owner}")
    places = found.get_indexer(wanted)
    if (places < 0).any():
        raise refusal(f"the label {first(wanted[places < 0])} is in {other} but not in {name}")
    # Rows that were filtered and then numbered afresh would take the labels of other rows.
    if len(found) > len(wanted) and (not spare or is_numbered(wanted, in_order=False)):
        extra = first(found.delete(places))
        raise refusal(f"the label {extra} is in {name} but not in {other}", "Give both the same rows.")
    return places


def require_one_order(index: RowIndex, name: str) -> None:
    if index.reordered:
        raise ExactregError(
            f"Cannot place {name}, which has no pandas index, beside columns whose indexes differ: it could "
            "follow the order of either. Give it an index, or put the others in one order."
        )


def _placed(result: RowResult, wanted: Places, name: str, other: str) -> RowResult | np.ndarray:
    """The result on the wanted rows, missing at those that its fit left out."""
    own = result.places
    if own.index is not None and wanted.index is not None:
        labels = wanted.index.labels
        if len(own) < own.total and labels.equals(own.labels()):
            rows = np.arange(len(own))
        else:
            found = positions(own.index.labels, labels, name, other, spare=True)
            rows = own.spread() if found is None else own.spread()[found]
    else:
        if wanted.index is not None:
            require_one_order(wanted.index, name)
        if wanted.total not in (own.total, len(own)):
            return result  # If its length is wrong, the reader says so.
        rows = own.spread() if wanted.total == own.total else np.arange(len(own))
    return result._moved(rows[wanted.positions], wanted)


def aligned(
    values: object,
    index: RowIndex | None,
    name: str,
    other: str = "the data",
    spare: bool = True,
    nrows: int | None = None,
) -> object:
    """The values in the order of the index. Without labels on both sides, they stay as they are.

    A result of a fit is spread over `nrows` rows, if its data had so many.
    """
    if isinstance(values, RowResult) and (count := nrows if index is None else len(index.labels)):
        return _placed(values, Places(count, index=index), name, other)
    if index is None:
        return values
    if isinstance(values, Mapping):
        return {key: aligned(column, index, name, other, spare) for key, column in values.items()}
    if is_pandas(values):
        places = positions(values.index, index.labels, name, other, spare)
        return values if places is None else values.take(places)
    if is_sequence(values):
        require_one_order(index, name)
    return values


def on_complete_rows(values: object, index: RowIndex | None, dropped: np.ndarray, name: str) -> object:
    """Align values that are given after a fit. Labelled ones need not cover the rows that it dropped."""
    if isinstance(values, RowResult) and (index is not None or len(dropped)):
        total = values.places.total if index is None else len(index.labels)
        if total > dropped.max(initial=-1):
            return _placed(values, Places(total, dropped, index), name, "the data")
    if index is None or not len(dropped) or not is_pandas(values):
        return aligned(values, index, name)
    if len(values) >= len(index.labels):
        places = positions(values.index, index.labels, name, "the data", spare=True)
        return values.take(np.delete(np.arange(len(index.labels)) if places is None else places, dropped))
    return aligned(values, RowIndex(index.labels.delete(dropped)), name)


def on_rows(values: object, places: Places, name: str) -> object:
    """One value for each of these rows, from values for them or for all rows of their data."""
    if isinstance(values, RowResult):
        return values if values.places is places else _placed(values, places, name, "the other values")
    values = on_complete_rows(values, places.index, places.dropped, name)
    if not is_sequence(values) or not len(places) < len(values) == places.total:
        return values
    if isinstance(values, np.ndarray) or is_pandas(values):
        return values.take(places.positions, axis=0)
    listed = list(values)
    return [listed[row] for row in places.positions.tolist()]


def _with_results_placed(y: object, X: object, weights: object) -> tuple[object, object, object, Places]:
    """Results among the three take the rows of the others, or else those of their own data."""
    named = dict(named_columns(X) or ())
    parts = [*(named.values() or [X]), y]
    rows = Places(row_count(parts), index=index_of(dict(enumerate(parts))))

    def placed(values: object, name: str) -> object:
        return _placed(values, rows, name, "the other values") if isinstance(values, RowResult) else values

    if any(isinstance(values, RowResult) for values in named.values()):
        X = {name: placed(values, f"column {name!r}") for name, values in named.items()}
    return placed(y, "y"), placed(X, "X"), placed(weights, "the weights"), rows


def paired_arrays(y: object, X: object, weights: object) -> tuple[object, object, object, RowIndex | None]:
    """All three in the order of X, or else of y; and the labels of those rows."""
    columns = X.values() if isinstance(X, Mapping) else ()
    if any(isinstance(each, RowResult | ColumnsResult) for each in (y, X, weights, *columns)):
        y, X, weights, rows = _with_results_placed(y, X, weights)
        if not any(map(is_pandas, (y, X, weights))):
            return y, X, weights, rows.index
    of_y, of_X = index_of(y), index_of(X)
    if of_X is None:
        index, other = of_y, "y"
    else:
        index, other = of_X, "X"
        y = aligned(y, index, "y", other, spare=False)
        if of_y is not None and not of_y.labels.equals(index.labels):
            index = RowIndex(index.labels, reordered=True)
    if index is None:
        return y, X, weights, index_of(weights)
    of_weights = index_of(weights)
    if None in (of_y, of_X) and of_weights and len(of_weights.labels) == len(index.labels):
        reordered = not of_weights.labels.equals(index.labels)
        require_one_order(RowIndex(index.labels, reordered), "y" if of_X else "X")
    return y, X, aligned(weights, index, "the weights", other), index
