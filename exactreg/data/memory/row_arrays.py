"""An array that knows its rows: truth values such as fit.resid > 0, or floats such as np.sin(fit.resid)."""

from typing import Any

import numpy as np

from exactreg.data.memory.containers import as_source
from exactreg.data.memory.indexes import on_rows
from exactreg.data.memory.results import Places, RowResult
from exactreg.data.variables import RawColumn
from exactreg.errors import ExactregError


class RowArray(np.ndarray, RowResult):
    """Operators and `astype` keep the rows. Any other array that numpy makes from it has only positions."""

    _places: Places | None = None

    @classmethod
    def of(cls, values: np.ndarray, places: Places) -> "RowArray":
        array = values.view(cls)
        array._places = places
        return array

    @property
    def places(self) -> Places:
        return Places(len(self)) if self._places is None else self._places

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def astype(self, *args: Any, **options: Any) -> Any:
        values = np.asarray(self).astype(*args, **options)
        return values if self._places is None else self.of(values, self._places)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(each, RowResult) and not isinstance(each, np.ndarray) for each in inputs):
            return NotImplemented  # The result pairs the rows, and keeps its numbers exact.
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        if isinstance(options.get("where"), RowArray):
            options["where"] = np.asarray(options["where"])
        if self._places is None or method != "__call__" or ufunc.signature:
            return getattr(ufunc, method)(*map(_plain, inputs), **options)
        found = ufunc(
            *(self._on_own_rows(each) if np.ndim(each) == 1 else _plain(each) for each in inputs), **options
        )
        is_by_row = type(found) is np.ndarray and found.shape == self.shape
        return self.of(found, self._places) if is_by_row else found

    def _on_own_rows(self, other: object) -> np.ndarray:
        paired = on_rows(other, self.places, "the operand")
        if isinstance(other, RowArray) and np.ma.is_masked(paired):
            raise ExactregError("These values come from fits that used different rows.")
        return np.asarray(paired)

    def _moved(self, rows: np.ndarray, places: Places) -> np.ndarray:
        filler = np.full(1, np.nan if self.dtype.kind == "f" else 0, self.dtype)
        values = np.append(np.asarray(self), filler)[rows]
        return np.ma.array(values, mask=rows < 0) if (rows < 0).any() else values

    def _as_source(self) -> RawColumn:
        return as_source(np.asarray(self), "a result")


def _plain(value: object) -> object:
    return np.asarray(value) if isinstance(value, RowArray) else value
