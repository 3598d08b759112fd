"""What numpy's ufuncs, and so the operators, do with results: exact on vectors, and otherwise on floats."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from numbers import Number
from typing import Any, Protocol, TypeGuard, cast

import numpy as np

from exactreg.data import read_vector
from exactreg.data.memory.results import RowResult
from exactreg.data.memory.row_arrays import RowArray
from exactreg.errors import ExactregError
from exactreg.models.core.entries import Entries
from exactreg.models.core.operations import COMPARISONS, EXACT_UFUNCS, Operand, applied, compared
from exactreg.numbers import Real, to_float
from exactreg.numbers.text import exact_number

_OF_ANY_NUMBERS = (np.add, np.subtract, np.multiply, np.divide, np.power, np.negative, np.absolute)


class _Vector(Protocol):
    """What is used here of a `values.Vector`. That module imports this one."""

    @property
    def enclosed(self) -> "_Vector": ...
    def __len__(self) -> int: ...
    def on_demand(self, exact: Callable[[], Any], rounded: Callable[[], Any]) -> "_Vector": ...
    def to_numpy(self, dtype: type | None = None) -> np.ndarray: ...
    def _entries(self) -> Entries | None: ...
    def _like(self, entries: Entries | np.ndarray) -> "_Vector": ...
    def _paired(self, other: object) -> object: ...


def _is_result(value: object) -> TypeGuard[_Vector]:
    return hasattr(type(value), "enclosed")


def _is_vector(value: Any) -> TypeGuard[_Vector]:
    return hasattr(type(value), "_paired") and np.ndim(value) == 1


def dispatch(ufunc: np.ufunc, method: str, inputs: Sequence[Any], options: dict[str, Any]) -> Any:
    if any(map(_is_result, options.get("out", ()))):
        del options["out"]  # Results never change, so `values *= 2` binds the name to new ones.
    first = next(filter(_is_vector, inputs), None)
    if first is not None and method == "__call__" and ufunc.signature is None:
        inputs = [
            first._paired(each) if each is not first and np.ndim(each) == 1 else each for each in inputs
        ]
        lengths = [np.shape(each) for each in inputs if np.ndim(each)]
        if all(len(shape) == 1 for shape in lengths) and len(set(lengths) - {(1,)}) > 1:
            raise ExactregError(f"Cannot pair {lengths[0][0]:,} values with {lengths[1][0]:,}.")
        if not options and len(set(lengths)) == 1 and (ufunc in EXACT_UFUNCS or ufunc in COMPARISONS):
            return _with_rows(_on_vectors(ufunc, first, inputs), first)
        return _with_rows(ufunc(*map(_rounded, inputs), **options), first)
    return getattr(ufunc, method)(*map(_rounded, inputs), **options)


def _with_rows(found: object, first: _Vector) -> object:
    """Truth values and floats stay with the rows of the result that they came from."""
    if type(found) is np.ndarray and found.shape == (len(first),) and isinstance(first, RowResult):
        return RowArray.of(found, first.places)
    return found


def _on_vectors(ufunc: np.ufunc, first: _Vector, inputs: Sequence[Any]) -> _Vector | np.ndarray:
    # Other operands are read now, since their owner may edit them.
    given = [each if _is_result(each) else _read(each) for each in inputs]

    def operands(enclosed: bool) -> list[Any]:
        return [
            (each.enclosed if enclosed else each)._entries() if _is_result(each) else each for each in given
        ]

    quick = operands(enclosed=True)
    if any(each is None for each in quick):
        return ufunc(*map(_rounded, inputs)) if ufunc in COMPARISONS else _inexactly(ufunc, first, inputs)
    if ufunc in COMPARISONS:
        return compared(ufunc, quick)
    if (entries := applied(ufunc, quick)) is None:
        return first._like(ufunc(*map(_rounded, inputs)))
    result = first._like(entries)
    if all(each.enclosed is each for each in filter(_is_result, given)):
        return result
    return result.on_demand(lambda: first._like(applied(ufunc, operands(False)) or entries), lambda: result)


def _read(value: Any) -> Operand | None:
    """Floats are read as in data. None stands for anything but finite numbers."""
    with suppress(ExactregError):
        if not np.ndim(value):
            return value if isinstance(value, Real) else exact_number(np.asarray(value)[()], "The operand")
        numbers = read_vector(value, "the operand")
        missing = [] if numbers.missing is None else np.flatnonzero(numbers.missing).tolist()
        return Entries(numbers.column, dict.fromkeys(missing))
    return None


def _inexactly(ufunc: np.ufunc, first: _Vector, inputs: Sequence[Any]) -> _Vector:
    """In the numbers of another arithmetic: floats, those of mpmath, or expressions."""
    arrays = [each.to_numpy(object) if _is_result(each) else each for each in inputs]
    is_float = all(isinstance(v, float | Real) for v in first.to_numpy(object)[:1])
    if not is_float and ufunc in _OF_ANY_NUMBERS:
        with suppress(ZeroDivisionError):
            return first._like(ufunc(*arrays))
    return first._like(ufunc(*map(_rounded, inputs)))


def _rounded(value: Any) -> Any:
    if _is_result(value):
        return value.to_numpy()
    if isinstance(value, int | float | complex | np.generic) or not isinstance(value, Number):
        return value
    return to_float(cast(Any, value))
