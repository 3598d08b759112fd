"""Data that hold sympy expressions, split into two sets of plain numbers that the usual readers take."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import sympy

from exactreg.arithmetic.columns import Column
from exactreg.data.memory.containers import is_pandas, is_sequence, is_sympy_matrix, named_columns
from exactreg.data.memory.sources import is_symbolic
from exactreg.errors import ExactregError
from exactreg.numbers.text import exact_number


class Expressions:
    """`numbers` puts 1 in place of each expression, `codes` says which it was, and `column` joins the two."""

    def __init__(self) -> None:
        self._found: list[Any] = [None]

    def numbers(self, data: Any) -> Any:
        return _mapped(lambda value: 1 if is_symbolic(value) else value, lambda values: values, data)

    def codes(self, data: Any) -> Any:
        return _mapped(self._code, _zeros, data)

    def _code(self, value: Any) -> int:
        if not is_symbolic(value):
            return 0
        self._found.append(value)
        return len(self._found) - 1

    def column(self, numbers: Column, codes: Column) -> np.ndarray:
        column = sympy_column(numbers)
        for row, code in enumerate(codes.floats().astype(int)):
            if code:
                column[row] = checked(self._found[code])
        return column


def _zeros(values: Any) -> Any:
    zeros = np.zeros(np.shape(values), int)
    return type(values)(zeros, index=values.index) if is_pandas(values) else zeros


def sympy_column(column: Column | np.ndarray) -> np.ndarray:
    """A column of fractions, or of expressions already."""
    if isinstance(column, np.ndarray):
        return column
    return np.array([sympy.Rational(column.item(row)) for row in range(len(column))], object)


def checked(value: Any) -> Any:
    """A real scalar, with its floats as the fractions that they stand for."""
    is_finite = not value.has(sympy.nan, sympy.oo, -sympy.oo, sympy.zoo)
    is_real = not value.has(sympy.I) and value.is_extended_real is not False
    if not (value.is_commutative and is_finite and is_real):
        raise ExactregError(f"The data hold {value}, which is not a finite real number.")
    floats = value.atoms(sympy.Float)
    return value.xreplace({each: sympy.Rational(exact_number(each, str(value))) for each in floats})


def _mapped(on_value: Callable[[Any], Any], on_typed: Callable[[Any], Any], data: Any) -> Any:
    """The same nesting. A container whose type cannot hold an expression goes whole to `on_typed`."""
    inner = partial(_mapped, on_value, on_typed)
    if (columns := named_columns(data)) is not None:
        return {name: inner(values) for name, values in columns}
    if not is_sequence(data):
        return on_value(data)
    if str(getattr(data, "dtype", "object")).lower() != "object":
        return on_typed(data)
    values = [inner(each) for each in (data.tolist() if is_sympy_matrix(data) else data)]
    return type(data)(values, index=data.index, dtype=object) if is_pandas(data) else values
