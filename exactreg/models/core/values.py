"""Read-only results by term, by row and as matrices."""

import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from numbers import Number as AnyNumber
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeAlias, cast, overload

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from exactreg.arithmetic.columns import Column, floats_of
from exactreg.arithmetic.nearby import nearby_floats
from exactreg.arithmetic.protocol import Number
from exactreg.data.memory.containers import as_source, is_pandas
from exactreg.data.memory.indexes import on_rows
from exactreg.data.memory.results import ColumnsResult, Places, RowResult
from exactreg.data.variables import RawColumn
from exactreg.design import Design
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError, UnknownNameError, suggestion
from exactreg.models.core import frames
from exactreg.models.core.entries import Entries
from exactreg.numbers import to_float
from exactreg.numbers.real import as_exact

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import DTypeLike
    from typing_extensions import TypeVar

    # Before Python 3.13, only type checkers know of defaults.
    T = TypeVar("T", covariant=True, default=Number)
else:
    from typing import TypeVar

    T = TypeVar("T", covariant=True)

Interval: TypeAlias = tuple[Number, Number] | tuple[None, None]
_Key: TypeAlias = str | int
_Chosen: TypeAlias = np.ndarray | list[int] | list[bool]
ENDS = ("lower", "upper")
# The members of an array that results lend from their floats.
_OF_FLOATS = {"sum", "mean", "min", "max", "argmin", "argmax", "argsort", "cumsum", "round", "reshape", "T"}


class Values(Printable, NDArrayOperatorsMixin):
    """To numpy, these are correctly rounded floats. `dtype=object` gives the exact entries."""

    _FIELDS: tuple[str, ...] = ()
    _rounded: "Callable[[], Self] | None" = None
    __pandas_priority__ = 3500  # Above that of a series, which would pair the rows by position.

    @classmethod
    def on_demand(cls, exact: Callable[[], Self], rounded: Callable[[], Self]) -> Self:
        """Values whose fractions are formed when one is read. Floats come from the same values, enclosed."""
        values = cls.__new__(cls)
        vars(values).update(_exact=exact, _rounded=cache(rounded))
        return values

    @property
    def enclosed(self) -> Self:
        """The same values, read without forming long fractions. Whatever reads many of them reads these."""
        return self._rounded().enclosed if self._rounded else self

    def _form(self) -> None:
        if (exact := vars(self).get("_exact")) is not None:
            formed = exact()
            formed._form()
            vars(self).update(vars(formed), _rounded=self._rounded)
            vars(self).pop("_exact", None)

    if not TYPE_CHECKING:  # A type checker that saw this would accept every misspelling.

        def __getattr__(self, name: str) -> object:
            if name in _OF_FLOATS:
                return getattr(self.to_numpy(), name)
            if name in self._FIELDS:
                self._form()
            elif name == "__contains__":  # Hidden by `TermValues`.
                raise AttributeError(name)
            return object.__getattribute__(self, name)

    def __getstate__(self) -> dict[str, object]:
        self._form()
        return {name: value for name, value in vars(self).items() if name != "_rounded"}

    def __copy__(self) -> Self:
        return self  # It never changes, and a copy would form its fractions.

    def tolist(self) -> Sequence[object]:
        raise NotImplementedError

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def _floats(self) -> np.ndarray:
        entries = np.array(self.tolist(), object)
        return np.array([to_float(entry) for entry in entries.flat], float).reshape(entries.shape)

    def _nearby_floats(self) -> np.ndarray:
        """Enough for a few digits, and never costly. See `nearby_floats`."""
        floats = self._floats()
        return np.where(floats == 0, np.inf, floats)

    def _holds_numbers(self) -> bool:
        return True

    def to_numpy(self, dtype: "DTypeLike | None" = None) -> np.ndarray:
        """Correctly rounded floats, with NaN for None; or with `dtype=object`, the entries themselves."""
        if self.enclosed._holds_numbers() if dtype is None else np.dtype(dtype) != object:
            return self.enclosed._floats().astype(dtype or float, copy=False)
        entries = np.array(self.tolist(), object)
        entries[np.vectorize(operator.is_, otypes=[bool])(entries, None)] = np.nan
        return entries

    astype = to_numpy

    def __array__(self, dtype: "DTypeLike | None" = None, copy: bool | None = None) -> np.ndarray:
        # sympy.Matrix calls this just as numpy does, and has no other way to be given exact entries.
        is_for_sympy = sys._getframe(1).f_globals.get("__name__", "").startswith("sympy.")
        return self.to_numpy(object if is_for_sympy and dtype is None else dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **options: Any) -> Any:
        from exactreg.models.core.ufuncs import dispatch

        return dispatch(ufunc, method, inputs, options)

    def to_pandas(self) -> "pd.Series | pd.DataFrame":
        """Floats, labelled with the names of the terms or with the index of the data."""
        return frames.labelled(self.to_numpy(), *self.enclosed._labels())

    def _labels(self) -> tuple[Any, Sequence[str] | None]:
        """Those of the rows, and of any columns."""
        raise NotImplementedError

    def __eq__(self, other: object) -> Any:
        """One truth value beside a list or a result, and one for each entry beside a number or array."""
        if isinstance(other, Values | list | tuple):
            return self.tolist() == (other.tolist() if isinstance(other, Values) else list(other))
        return (
            self.__array_ufunc__(np.equal, "__call__", self, other)
            if _is_elementwise(other)
            else NotImplemented
        )

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal if isinstance(equal, bool) else ~equal


def _is_elementwise(other: object) -> bool:
    return isinstance(other, AnyNumber | np.ndarray) or is_pandas(other)


class Vector(Values):
    """Values in a row, on which arithmetic stays exact."""

    def __len__(self) -> int:
        raise NotImplementedError

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self),)

    def _entries(self) -> Entries | None:
        """None unless they are exact numbers."""
        return Entries.of(self.tolist())

    def _like(self, entries: "Entries | np.ndarray") -> "Vector":
        """Other values for the same terms or rows."""
        raise NotImplementedError

    def _paired(self, other: object) -> object:
        """The other operand of an operation, in the order of these values."""
        raise NotImplementedError


class TermValues(Vector, Generic[T]):
    """One value for each term, by name or position. Like a pandas Series, it iterates over the values.

    An undefined value is None. The types of all three containers leave that out, so that ordinary
    arithmetic on an entry passes a type checker.
    """

    _FIELDS = ("_names", "_values")

    def _document(self: "TermValues[Number]") -> Document:
        from exactreg.reports.values import term_values

        return term_values(self)

    def __init__(self, names: Iterable[str], values: Iterable[T | None]) -> None:
        self._names, self._values = tuple(names), cast("tuple[T, ...]", tuple(values))

    if not TYPE_CHECKING:

        def __getattribute__(self, name: str) -> object:
            # If pandas sees this method, `frame["b"] = fit.params` gives a column of NaN. `in` finds it.
            if name == "__contains__":
                raise AttributeError(name)
            return object.__getattribute__(self, name)

    def keys(self) -> list[str]:
        return list(self._at_hand._names)

    def values(self) -> list[T]:
        return list(self._values)

    tolist = values

    def items(self) -> list[tuple[str, T]]:
        return list(zip(self._names, self._values))

    @property
    def _at_hand(self) -> Self:
        return self if "_names" in vars(self) else self.enclosed

    @overload
    def __getitem__(self, key: str | int) -> T: ...

    @overload
    def __getitem__(self, key: slice | _Chosen | list[str]) -> Self: ...

    def __getitem__(self, key: str | int | slice | _Chosen | list[str]) -> T | Self:
        if not isinstance(key, slice | list) and not np.ndim(key):
            return self._values[position(cast(_Key, key), self._names)]
        if self._rounded:
            return self.on_demand(lambda: self._part(key), lambda: self.enclosed._part(key))
        return self._part(key)

    def _part(self, key: Any) -> Self:
        names, values = self._names, self._values
        if isinstance(key, list):
            key = [position(each, names) if isinstance(each, str) else each for each in key]
        chosen = np.arange(len(names))[key].tolist()
        part = type(self).__new__(type(self))
        vars(part).update(self.__getstate__())  # A subclass keeps its own fields.
        part._names, part._values = tuple(names[j] for j in chosen), tuple(values[j] for j in chosen)
        return part

    def __len__(self) -> int:
        return len(self._at_hand._values)

    def __iter__(self) -> Iterator[T]:
        return iter(self._values)

    def __contains__(self, name: object) -> bool:
        return name in self._at_hand._names

    def __eq__(self, other: object) -> Any:
        return dict(self.items()) == other if isinstance(other, dict) else super().__eq__(other)

    @property
    def shape(self) -> tuple[int, ...]:
        values = self._at_hand._values
        return (len(values), 2) if values and isinstance(values[0], tuple) else (len(values),)

    def _holds_numbers(self) -> bool:
        return all(v is None or isinstance(v, AnyNumber) for v in np.array(self._values, object).flat)

    def _labels(self) -> tuple[Any, Sequence[str] | None]:
        return self.keys(), ENDS

    def _like(self, entries: Entries | np.ndarray) -> "TermValues":
        return TermValues(self.keys(), RowValues[Number](entries))

    def _paired(self, other: object) -> object:
        names = self.keys()
        if isinstance(other, TermValues) and names != other.keys() and set(names) == set(other.keys()):
            return other[names]
        if is_pandas(other) and other.ndim == 1 and sorted(map(str, other.index)) == sorted(names):
            return other.set_axis(other.index.map(str))[names]
        return other


def places_of(design: Design) -> Places:
    """The rows that a fit used."""
    return Places(design.nrows + len(design.dropped), design.dropped, design.index)


class RowSource(Protocol[T]):
    """A vector, or anything else that gives its entries by row."""

    def __len__(self) -> int: ...

    def item(self, row: int, /) -> T | None: ...


class RowValues(Vector, RowResult, Sequence[T]):
    """One value for each row, worked out when it is read. `places` says which rows of the data they are."""

    _FIELDS = ("_vector", "_places")

    def _document(self: "RowValues[Number]") -> Document:
        from exactreg.reports.values import row_values

        return row_values(self)

    def __init__(self, vector: RowSource[T], places: Places | None = None) -> None:
        self._vector, self._places = vector, Places(len(vector)) if places is None else places

    @property
    def places(self) -> Places:
        return (self if "_places" in vars(self) else self.enclosed)._places

    def __len__(self) -> int:
        return len(self.places)

    @overload
    def __getitem__(self, row: int) -> T: ...

    @overload
    def __getitem__(self, row: slice | _Chosen) -> list[T]: ...

    def __getitem__(self, row: int | slice | _Chosen) -> T | list[T] | list[T | None] | None:
        vector = self._vector
        if type(row) is not int and not isinstance(row, slice) and np.ndim(row):
            is_truths = isinstance(row, RowResult) and np.asarray(row).dtype == bool
            chosen = np.asarray(self._paired(row)) if is_truths else row
            return [vector.item(i) for i in np.arange(len(vector))[chosen].tolist()]
        rows = range(len(vector))[cast("int | slice", row)]
        return [vector.item(i) for i in rows] if isinstance(rows, range) else vector.item(rows)

    def __iter__(self) -> Iterator[T]:
        return cast("Iterator[T]", map(self._vector.item, range(len(self))))

    def tolist(self) -> list[T]:
        return list(self)

    def _floats(self) -> np.ndarray:
        vector = self._vector
        if isinstance(vector, np.ndarray) and vector.dtype != object:
            return vector.astype(float)
        return vector.floats() if isinstance(vector, Column | Entries) else super()._floats()

    def _nearby_floats(self) -> np.ndarray:
        return floats_side_by_side([self], nearby=True)[:, 0]

    def _holds_numbers(self) -> bool:
        vector = self._vector
        return not isinstance(vector, np.ndarray) or all(
            value is None or isinstance(value, AnyNumber)
            for value in (vector if vector.dtype == object else ())
        )

    def _labels(self) -> tuple[Any, Sequence[str] | None]:
        return self.places.labels(), ENDS

    def _entries(self) -> Entries | None:
        vector = self._vector
        if isinstance(vector, Entries):
            return vector if vector.arithmetic.name == "exact" else None
        if isinstance(vector, np.ndarray) and vector.dtype != object:
            return None
        return Entries(vector) if isinstance(vector, Column) else super()._entries()

    def _like(self, entries: Entries | np.ndarray) -> "RowValues":
        return RowValues(entries, self.places)

    def _paired(self, other: object) -> object:
        return on_rows(other, self.places, "the operand")

    def _moved(self, rows: np.ndarray, places: Places) -> "RowValues":
        def moved(values: RowValues[Any]) -> RowValues:
            if np.array_equal(rows, np.arange(len(values))):
                return RowValues(values._vector, places)
            if (entries := values._entries()) is not None:
                return RowValues(entries.take(rows), places)
            return RowValues(np.fromiter([*values, None], object)[rows], places)

        if self._rounded:
            return RowValues.on_demand(lambda: moved(self), lambda: moved(self.enclosed))
        return moved(self)

    def _as_source(self) -> RawColumn:
        entries = self.enclosed._entries()
        if entries is None:
            return as_source([_as_data(value) for value in self], "a result")
        if infinite := [row for row, value in entries.special.items() if isinstance(value, float)]:
            row = self.places.positions[min(infinite)] + 1
            raise ExactregError(f"A result that is infinite at row {row} cannot serve as data or weights.")
        return entries.as_data()


def _as_data(value: object) -> object:
    """A number of mpmath is read bit for bit."""
    return as_exact(value) if hasattr(value, "_mpf_") and hasattr(value, "context") else value


def floats_side_by_side(values: "Sequence[RowValues[Any]]", nearby: bool = False) -> np.ndarray:
    """What their columns share is worked out once."""
    vectors = [each.enclosed._vector for each in values]
    entries = [Entries(v) if isinstance(v, Column) else v for v in vectors if isinstance(v, Column | Entries)]
    if len(entries) < len(values):
        side_by_side = np.column_stack([each.to_numpy(float) for each in values])
        return np.where(side_by_side == 0, np.inf, side_by_side) if nearby else side_by_side
    floats = (nearby_floats if nearby else floats_of)([each.ordinary for each in entries])
    return np.column_stack([each.completed(column) for each, column in zip(entries, floats)])


class MatrixValues(Values):
    """A matrix indexed `[i, j]`, by position or by name. Each row is worked out when it is read."""

    _FIELDS: tuple[str, ...] = ("title", "_shape", "row_names", "column_names", "places", "_row", "_last")

    def _document(self) -> Document:
        from exactreg.reports.values import matrix_values

        return matrix_values(self)

    def __init__(
        self,
        title: str,
        shape: tuple[int, int],
        row: Callable[[int], Sequence[Number | None]],
        row_names: Sequence[str] = (),
        column_names: Sequence[str] = (),
        places: Places | None = None,
    ) -> None:
        self.title, self._shape, self.row_names, self.column_names = title, shape, row_names, column_names
        self.places = places  # Of the rows, if they are those of data; and of the columns, if unnamed.
        self._row = cast("Callable[[int], list[Number]]", row)
        self._last: tuple[int, list[Number]] = (-1, [])

    @property
    def shape(self) -> tuple[int, int]:
        return (self if "_shape" in vars(self) else self.enclosed)._shape

    def _labels(self) -> tuple[Any, Sequence[str] | None]:
        rows = None if self.places is None else self.places.labels()
        return list(self.row_names) or rows, cast("Sequence[str]", list(self.column_names) or rows)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[list[Number]]:
        return map(self._row, range(len(self)))

    @overload
    def __getitem__(self, index: tuple[_Key, _Key]) -> Number: ...

    @overload
    def __getitem__(self, index: _Key | tuple[_Key, slice] | tuple[slice, _Key]) -> list[Number]: ...

    @overload
    def __getitem__(self, index: slice | tuple[slice, slice]) -> list[list[Number]]: ...

    def __getitem__(self, index: _Key | slice | tuple[_Key | slice, _Key | slice]) -> object:
        row, column = index if isinstance(index, tuple) else (index, slice(None))
        if isinstance(row, slice):
            return [self._entries(i, column) for i in range(len(self))[row]]
        return self._entries(range(len(self))[position(row, self.row_names)], column)

    def _entries(self, row: int, column: _Key | slice) -> Number | list[Number]:
        last = self._last
        if last[0] != row:
            last = self._last = row, self._row(row)
        return last[1][column if isinstance(column, slice) else position(column, self.column_names)]

    def tolist(self) -> list[list[Number]]:
        return list(self)

    def _floats(self) -> np.ndarray:
        are_vectors = len(self) and isinstance(self._row(0), RowValues)
        return (
            floats_side_by_side(cast("list[RowValues]", list(self))).T if are_vectors else super()._floats()
        )

    def __reduce__(self) -> tuple[object, ...]:
        row = self.tolist().__getitem__  # The original may be a closure, which does not pickle.
        return type(self), (self.title, self.shape, row, self.row_names, self.column_names, self.places)


class ColumnValues(MatrixValues, ColumnsResult):
    """A matrix with a row for each row of data, held as its named columns."""

    _FIELDS = (*MatrixValues._FIELDS, "_by_name")

    def __init__(self, title: str, places: Places, columns: Mapping[str, RowValues]) -> None:
        self._by_name = columns = dict(columns)
        shape, names = (len(places), len(columns)), tuple(columns)
        super().__init__(
            title, shape, lambda row: [each[row] for each in columns.values()], (), names, places
        )

    def _columns(self) -> dict[str, RowResult]:
        return dict(self.enclosed._by_name)

    def _floats(self) -> np.ndarray:
        return floats_side_by_side(list(self._by_name.values())) if self._by_name else np.empty(self.shape)

    def _nearby_floats(self) -> np.ndarray:
        return floats_side_by_side([*self._by_name.values()], True) if self._by_name else self._floats()

    def __reduce__(self) -> tuple[object, ...]:
        return ColumnValues, (self.title, self.places, self._by_name)


class TermExpressions(TermValues):
    def _like(self, entries: Entries | np.ndarray) -> TermValues:
        return TermExpressions(self.keys(), RowValues(entries))

    def _holds_numbers(self) -> bool:
        return False

    def _document(self) -> Document:
        from exactreg.reports.fits.symbols import term_expressions

        return term_expressions(self)


class RowExpressions(RowValues):
    def _like(self, entries: Entries | np.ndarray) -> RowValues:
        return RowExpressions(entries, self.places)

    def _holds_numbers(self) -> bool:
        return False

    def _document(self) -> Document:
        from exactreg.reports.fits.symbols import row_expressions

        return row_expressions(self)


class MatrixExpressions(MatrixValues):
    def _holds_numbers(self) -> bool:
        return False

    def _document(self) -> Document:
        from exactreg.reports.fits.symbols import matrix_expressions

        return matrix_expressions(self)


def position(key: str | int, names: Sequence[str]) -> int:
    if not isinstance(key, str):
        return operator.index(key)
    if key not in names:
        raise UnknownNameError(f"There is no term {key!r}. {suggestion(key, names)}")
    return names.index(key)
