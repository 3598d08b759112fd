"""The symbols of exercises, and the names that the lecturer gave to the variables."""

from collections.abc import Sequence
from dataclasses import replace

from exactreg.document import Expression, Inline, Name, Symbol, Table
from exactreg.exercises.exercise import Exercise
from exactreg.exercises.solution import default_names
from exactreg.numbers import Number
from exactreg.reports.phrases import listed
from exactreg.reports.symbols import B

Y, T, F = map(Symbol, "ytF")
FITTED, VARIANCE, RSQUARED = Symbol("y", accent="hat"), Symbol("s") ** 2, Symbol("R") ** 2


def x(j: int) -> Symbol:
    """The predictor at a position that counts from 0."""
    return Symbol("x", index=str(j + 1))


def b(j: int) -> Expression:
    """An estimate. The intercept is at 0."""
    return replace(B, index=str(j))


def beta(j: int) -> Expression:
    return Symbol("β", index=str(j))


def variables(exercise: Exercise) -> list[Symbol]:
    return [*map(x, range(exercise.options.predictors)), Y]


def is_named(exercise: Exercise, j: int) -> bool:
    return exercise.options.names[j] != default_names(exercise.options.predictors)[j]


def called(exercise: Exercise, j: int) -> Inline:
    """A variable as a sentence speaks of it. The response is at -1."""
    return Name(exercise.options.names[j]) if is_named(exercise, j) else variables(exercise)[j]


def headed(exercise: Exercise, j: int) -> Inline:
    """A variable with both its name and its symbol."""
    symbol = variables(exercise)[j]
    return [called(exercise, j), " (", symbol, ")"] if is_named(exercise, j) else symbol


def meanings(exercise: Exercise) -> list[Inline]:
    """What each symbol stands for, if the lecturer has said."""
    named = [j for j in (-1, *range(exercise.options.predictors)) if is_named(exercise, j)]
    return listed([[variables(exercise)[j], " is ", called(exercise, j)] for j in named])


def by_row(header: Sequence[Inline], columns: Sequence[Sequence[Number]], totals: bool = False) -> Table:
    rows = [[str(i), *row] for i, row in enumerate(zip(*columns), 1)]
    foot = [["Sum", *map(sum, columns)]] if totals else []
    return Table(["Row", *header], rows + foot, "r" * (len(header) + 1), [len(rows)] if totals else [])
