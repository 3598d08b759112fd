"""Read-only results by term, by row and as matrices."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from typing import TYPE_CHECKING, Generic, Protocol, Self, TypeAlias, cast, overload

import numpy as np

from exactreg.arithmetic.columns import Column, floats_of
from exactreg.arithmetic.protocol import Number
from exactreg.document import Document, Printable
from exactreg.errors import UnknownNameError, suggestion
from exactreg.numbers import to_float

if TYPE_CHECKING:
    from numpy.typing import DTypeLike
    from typing_extensions import TypeVar

    # Before Python 3.13, only type checkers know of defaults.
    T = TypeVar("T", covariant=True, default=Number)
else:
    from typing import TypeVar

    T = TypeVar("T", covariant=True)

Interval: TypeAlias = tuple[Number, Number] | tuple[None, None]
_Key: TypeAlias = str | int


class Values(Printable):
    """Converts to numpy: exact entries by default, correctly rounded ones for `dtype=float`."""

    _FIELDS: tuple[str, ...] = ()
    _rounded: "Callable[[], Values] | None" = None

    @classmethod
    def on_demand(cls, exact: Callable[[], Self], rounded: Callable[[], Self]) -> Self:
        """Values whose fractions are formed when one is read. Floats come from the same values, enclosed."""
        values = cls.__new__(cls)
        vars(values).update(_exact=exact, _rounded=rounded)
        return values

    def _form(self) -> None:
        if (exact := vars(self).get("_exact")) is not None:
            vars(self).update(vars(exact()))
            vars(self).pop("_exact", None)

    if not TYPE_CHECKING:  # A type checker that saw this would accept every misspelling.

        def __getattr__(self, name: str) -> object:
            if name in self._FIELDS:
                self._form()
            return object.__getattribute__(self, name)

    def __getstate__(self) -> dict[str, object]:
        self._form()
        return {name: value for name, value in vars(self).items() if name != "_rounded"}

    def tolist(self) -> Sequence[object]:
        raise NotImplementedError

    def _floats(self) -> np.ndarray:
        entries = np.array(self.tolist(), object)
        return np.array([to_float(entry) for entry in entries.flat], float).reshape(entries.shape)

    def __array__(self, dtype: "DTypeLike | None" = None, copy: bool | None = None) -> np.ndarray:
        if dtype is not None and np.dtype(dtype) != object:
            return (self._rounded() if self._rounded else self)._floats().astype(dtype, copy=False)
        entries = np.array(self.tolist(), object)
        if dtype is None and all(isinstance(v, float) or v is None for v in entries.flat):
            return self._floats()
        entries[np.vectorize(operator.is_, otypes=[bool])(entries, None)] = np.nan
        return entries

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Values):
            return self.tolist() == other.tolist()
        return self.tolist() == list(other) if isinstance(other, list | tuple) else NotImplemented


class TermValues(Values, Generic[T]):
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

    def keys(self) -> list[str]:
        return list(self._names)

    def values(self) -> list[T]:
        return list(self._values)

    tolist = values

    def items(self) -> list[tuple[str, T]]:
        return list(zip(self._names, self._values))

    @overload
    def __getitem__(self, key: str | int) -> T: ...

    @overload
    def __getitem__(self, key: slice) -> Self: ...

    def __getitem__(self, key: str | int | slice) -> T | Self:
        if isinstance(key, slice):
            part = copy(self)  # A subclass keeps its own fields.
            part._names, part._values = self._names[key], self._values[key]
            return part
        return self._values[position(key, self._names)]

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[T]:
        return iter(self._values)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __eq__(self, other: object) -> bool:
        return dict(self.items()) == other if isinstance(other, dict) else super().__eq__(other)


class RowSource(Protocol[T]):
    """A vector, or anything else that gives its entries by row."""

    def __len__(self) -> int: ...

    def item(self, row: int, /) -> T | None: ...


class RowValues(Values, Sequence[T]):
    """One value for each row, worked out when it is read."""

    _FIELDS = ("_vector",)

    def _document(self: "RowValues[Number]") -> Document:
        from exactreg.reports.values import row_values

        return row_values(self)

    def __init__(self, vector: RowSource[T]) -> None:
        self._vector = vector

    def __len__(self) -> int:
        return len(self._vector)

    @overload
    def __getitem__(self, row: int) -> T: ...

    @overload
    def __getitem__(self, row: slice) -> list[T]: ...

    def __getitem__(self, row: int | slice) -> T | list[T] | list[T | None] | None:
        rows = range(len(self))[row]
        return [self._vector.item(i) for i in rows] if isinstance(rows, range) else self._vector.item(rows)

    def tolist(self) -> list[T]:
        return self[:]

    def _floats(self) -> np.ndarray:
        return self._vector.floats() if isinstance(self._vector, Column) else super()._floats()


def floats_side_by_side(values: Sequence[RowValues]) -> np.ndarray:
    """What their columns share is worked out once."""
    columns = [each._vector for each in values if isinstance(each._vector, Column)]
    return np.column_stack(
        floats_of(columns) if len(columns) == len(values) else [v._floats() for v in values]
    )


class MatrixValues(Values):
    """A matrix indexed `[i, j]`, by position or by name. Each row is worked out when it is read."""

    _FIELDS = ("title", "shape", "row_names", "column_names", "_row", "_last")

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
    ) -> None:
        self.title, self.shape, self.row_names, self.column_names = title, shape, row_names, column_names
        self._row = cast("Callable[[int], list[Number]]", row)
        self._last: tuple[int, list[Number]] = (-1, [])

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

    def __reduce__(self) -> tuple[object, ...]:
        row = self.tolist().__getitem__  # The original may be a closure, which does not pickle.
        return type(self), (self.title, self.shape, row, self.row_names, self.column_names)


class TermExpressions(TermValues):
    def _document(self) -> Document:
        from exactreg.reports.fits.symbols import term_expressions

        return term_expressions(self)


class RowExpressions(RowValues):
    def _document(self) -> Document:
        from exactreg.reports.fits.symbols import row_expressions

        return row_expressions(self)


class MatrixExpressions(MatrixValues):
    def _document(self) -> Document:
        from exactreg.reports.fits.symbols import matrix_expressions

        return matrix_expressions(self)


def position(key: str | int, names: Sequence[str]) -> int:
    if not isinstance(key, str):
        return operator.index(key)
    if key not in names:
        raise UnknownNameError(f"There is no term {key!r}. {suggestion(key, names)}")
    return names.index(key)
