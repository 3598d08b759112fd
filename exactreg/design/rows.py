"""The complete rows of the columns that a model reads."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np

from exactreg.data import Categorical, Numeric
from exactreg.data.variables import factor, if_any
from exactreg.design.inputs import Input
from exactreg.errors import ExactregError


def float_readings(inputs: Iterable[tuple[str, Input]]) -> dict[str, str]:
    return {
        name: each.reading for name, each in inputs if isinstance(each, Numeric) and each.reading != "exact"
    }


def gaps_in(inputs: Iterable[Input]) -> np.ndarray | None:
    """The rows where any of these is missing."""
    masks = [each.missing for each in inputs if each.missing is not None]
    return np.logical_or.reduce(masks) if masks else None


class OnlyGapsError(ExactregError):
    """No new row is complete, so none can stand in for the others."""


def filled(inputs: Mapping[str, Input], gaps: np.ndarray | None) -> dict[str, Input]:
    """For a prediction: a complete row stands in at the gaps, so that the others keep their positions."""
    if gaps is None:
        return dict(inputs)
    if len(gaps) and gaps.all():
        raise OnlyGapsError("Every new row has a missing value.")
    rows = np.where(gaps, gaps.argmin(), np.arange(len(gaps)))
    return {name: taken(each, rows) for name, each in inputs.items()}


def taken(values: Input, rows: np.ndarray) -> Input:
    """These rows of a column. A factor loses the levels that only other rows have."""
    if isinstance(values, Categorical):
        found = factor(values.codes[rows], values.levels, sort=False)
        numbers = values.numbers and _taken_numbers(values.numbers, rows)
        return replace(values, codes=found.codes, levels=found.levels, missing=found.missing, numbers=numbers)
    return _taken_numbers(values, rows)


def _taken_numbers(values: Numeric, rows: np.ndarray) -> Numeric:
    missing = None if values.missing is None else if_any(values.missing[rows])
    return replace(values, column=values.column.take(rows), missing=missing)


class NoRowsError(ExactregError):
    """No row is complete."""


def no_rows_chosen(nrows: int) -> str:
    return f"The subset leaves out every row of the {nrows:,}."


class CompleteRows:
    """Which rows have a value in every one of some columns, among those that a subset has `chosen`.

    `dropped` holds the positions of all others, and `excluded` counts those of them that were not chosen.
    """

    def __init__(
        self,
        inputs: Iterable[tuple[str, Input]],
        nrows: int,
        place: Callable[[int], str],
        chosen: np.ndarray | None = None,
    ) -> None:
        gaps = [(name, each.missing) for name, each in inputs if each.missing is not None]
        self.excluded = 0 if chosen is None else nrows - int(np.count_nonzero(chosen))
        masks = [mask for _, mask in gaps]
        if chosen is not None and self.excluded:
            masks.append(~chosen)
            gaps = [(name, mask[chosen]) for name, mask in gaps]
        self._place = place
        self._kept: np.ndarray | None = None
        self.dropped = np.empty(0, np.intp)
        if masks:
            missing = np.logical_or.reduce(masks)
            self._kept, self.dropped = np.flatnonzero(~missing), np.flatnonzero(missing)
        self.dropped.flags.writeable = False
        self.count = nrows - len(self.dropped)
        if not nrows:
            raise NoRowsError("The data has no rows.")
        if self.excluded == nrows:
            raise NoRowsError(no_rows_chosen(nrows))
        if not self.count:
            name, mask = max(gaps, key=lambda gap: int(gap[1].sum()))
            raise NoRowsError(
                f"There are no complete rows{' in the subset' * bool(self.excluded)}: "
                f"column {name!r} is missing in {mask.sum():,} of {len(mask):,}."
            )

    def place(self, row: int) -> str:
        """Where a complete row stands in the data."""
        return self._place(row if self._kept is None else int(self._kept[row]))

    def numbers(self, numeric: Numeric) -> Numeric:
        if self._kept is None:
            return numeric
        return replace(numeric, column=numeric.column.take(self._kept), missing=None)

    def select(self, inputs: Mapping[str, Input]) -> dict[str, Input]:
        """The complete rows, without the levels that only other rows have."""
        if self._kept is None:
            return dict(inputs)
        return {name: taken(each, self._kept) for name, each in inputs.items()}
