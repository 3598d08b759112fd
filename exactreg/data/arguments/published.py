"""Short lists and symmetric tables of numbers, as a book prints them."""

import reprlib
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from exactreg.data.memory.containers import is_pandas, is_sequence, is_sympy_matrix
from exactreg.errors import ExactregError
from exactreg.numbers.text import exact_number

# In units of a float's epsilon. Two different typed floats are always further apart than this.
_ROUNDING_UNITS = 4


def labels_of(values: object) -> list[str] | None:
    """The keys of a dict, a series or a frame, if they are names."""
    keys = list(values.keys()) if hasattr(values, "keys") else []
    return keys if keys and all(isinstance(key, str) for key in keys) else None


def read_names(names: object) -> list[str]:
    if not is_sequence(names) or not all(isinstance(name, str) and name.strip() for name in names):
        raise ExactregError(f"The names must be a list of texts, not {reprlib.repr(names)}.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ExactregError(f"Two variables are named {repeated[0]!r}. Rename one.")
    return list(map(str, names))


def items(values: object, what: str, names: Sequence[str] | None = None) -> list[object]:
    """The entries in order. Labelled ones are matched to the names."""
    if (labels := labels_of(values)) and hasattr(values, "__getitem__"):
        if names is not None and sorted(labels) != sorted(names):
            raise ExactregError(f"The labels of {what} are {labels}, but the variables are {list(names)}.")
        return [values[name] for name in names or labels]
    if names is not None and is_pandas(values) and not all(a.is_monotonic_increasing for a in values.axes):
        raise ExactregError(
            f"The labels of {what} are neither names nor in increasing order. Label each entry with the name "
            "of its variable, or pass .to_numpy() to go by position."
        )
    if hasattr(values, "to_numpy") or isinstance(values, np.matrix):
        values = np.asarray(values)
    if not is_sequence(values):
        raise ExactregError(f"Give {what} as a list, not {reprlib.repr(values)}.")
    return values.tolist() if is_sympy_matrix(values) else list(values)


def read_list(values: object, what: str, names: Sequence[str]) -> list[Fraction]:
    """One number for each name. A matrix of one column will do."""
    if is_pandas(values) and values.ndim == 2 and values.shape[1] == 1:
        values = values.iloc[:, 0]
    entries = items(values, what, names)
    if len(entries) != len(names):
        raise ExactregError(f"{len(names)} numbers are needed in {what}, not {len(entries)}.")
    entries = [next(iter(each)) if is_sequence(each) and len(each) == 1 else each for each in entries]
    return [exact_number(entry, f"The entry for {name} in {what}") for name, entry in zip(names, entries)]


def read_symmetric(
    table: object, what: str, names: Sequence[str], diagonal: int | None = None
) -> list[list[Fraction]]:
    """A square table, or either triangle of it. A triangle may leave out a known `diagonal`.

    Computed floats need match their mirror images, and the diagonal, only to rounding.
    """
    rows = table_rows(table, what, names)
    size = len(names)
    given = {} if diagonal is None else {(i, i): Fraction(diagonal) for i in range(size)}
    slack: dict[tuple[int, int], Fraction] = {}
    for row, places in zip(rows, _places(list(map(len, rows)), size, diagonal is not None, what)):
        for entry, (i, j) in zip(row, places):
            value = exact_number(entry, f"The entry for {names[i]} and {names[j]} in {what}")
            slack[i, j] = _rounding(entry) * abs(value)
            if i == j and diagonal is not None and abs(value - diagonal) <= slack[i, j]:
                value = Fraction(diagonal)
            given[i, j] = value
    for (i, j), value in given.items():
        if abs(given.get((j, i), value) - value) > slack.get((i, j), 0):
            raise ExactregError(
                f"The table of {what} is not symmetric: row {i + 1}, column {j + 1} differs from row "
                f"{j + 1}, column {i + 1}. Correct one, or give only a triangle, with shorter rows."
            )
    square = {(j, i): value for (i, j), value in given.items()} | given
    return [[(square[i, j] + square[j, i]) / 2 for j in range(size)] for i in range(size)]


def table_rows(table: object, what: str, names: Sequence[str]) -> list[list[object]]:
    """The entries of a symmetric table as they were given, in the order of the names."""
    # A symmetric table that names only its rows, or only its columns, has the same order in both.
    if is_pandas(table) and table.ndim == 2 and table.shape[0] == table.shape[1]:
        named = table if labels_of(table) else table.T
        if labels_of(named) and not labels_of(named.T):
            table = named.set_axis(named.columns, axis=0)
    return [items(row, f"each row of {what}", names) for row in items(table, what, names)]


def _rounding(entry: object) -> Fraction:
    """The relative error that computing this entry may have left in it."""
    if not isinstance(entry, float | np.floating):
        return Fraction(0)
    return _ROUNDING_UNITS * Fraction(float(np.finfo(np.result_type(entry)).eps))


def _places(lengths: list[int], size: int, knows_diagonal: bool, what: str) -> list[list[tuple[int, int]]]:
    """Where each given entry stands in the square, judged by the lengths of the rows."""
    layouts = [lambda i: range(size), lambda i: range(i + 1), lambda i: range(i, size)]
    if knows_diagonal:
        layouts += [range, lambda i: range(i + 1, size)]
    for layout in layouts:
        rows = [i for i in range(size) if layout(i)]
        if [len(layout(i)) for i in rows] == lengths:
            return [[(i, j) for j in layout(i)] for i in rows]
    raise ExactregError(
        f"The table of {what} must be {size} by {size}, or a triangle of that, but its rows have "
        f"the lengths {reprlib.repr(lengths)}."
    )
