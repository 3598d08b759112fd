"""A schema and its variables to named columns."""

import operator
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from exactreg.arithmetic.columns import Column, Scaled, constant
from exactreg.data import Categorical
from exactreg.design.evaluation import Variable
from exactreg.design.schema import INTERCEPT, Part, Schema, crossed, term_label
from exactreg.design.values import balanced
from exactreg.errors import ExactregError


@dataclass(frozen=True)
class Term:
    """A term of the model, and the positions of its columns. The intercept has no variables."""

    label: str
    variables: frozenset[str]
    columns: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Regressors:
    """The columns of a design matrix. `intercept` is a position; `schema` is None for arrays."""

    names: tuple[str, ...]
    columns: tuple[Column, ...]
    terms: tuple[Term, ...]
    intercept: int | None
    schema: Schema | None

    def check_names(self) -> None:
        """Results are looked up by name, so no two columns may share one."""
        for name, count in Counter(self.names).items():
            if count > 1:
                raise ExactregError(f"{count} columns of the model would be named {name!r}. Rename one.")


def regressors_of(
    schema: Schema,
    variables: Mapping[str, Variable],
    nrows: int,
    cast: Callable[[Column], Any] = lambda column: column,
) -> Regressors:
    """`cast` turns each column into the type that is multiplied and kept."""

    @cache
    def coded(part: Part) -> list[tuple[str, Column]]:
        columns = _columns(part, variables[part.variable])
        return [(part.variable + suffix, column) for suffix, column in zip(part.suffixes, columns)]

    names: list[str] = []
    columns: list[Column] = []
    terms = []
    for term in schema.terms:
        start = len(names)
        for choice in crossed([coded(part) for part in term] or [[(INTERCEPT, constant(1, nrows))]]):
            names.append(":".join(name for name, _ in choice))
            columns.append(balanced(operator.mul, [cast(column) for _, column in choice]))
        labels = frozenset(part.variable for part in term)
        terms.append(Term(term_label(term), labels, tuple(range(start, len(names)))))
    intercept = 0 if schema.side.intercept else None
    return Regressors(tuple(names), tuple(columns), tuple(terms), intercept, schema)


def one_term_each(names: Sequence[str], columns: Sequence[Column], intercept: int | None) -> Regressors:
    terms = (Term(name, frozenset(() if j == intercept else [name]), (j,)) for j, name in enumerate(names))
    return Regressors(tuple(names), tuple(columns), tuple(terms), intercept, None)


def _columns(part: Part, variable: Variable) -> Sequence[Column]:
    if not isinstance(variable, Categorical):
        return variable
    if part.coding == "contrasts":
        return part.contrast.columns(variable.codes, part.levels)
    return [Scaled(variable.codes == code) for code in range(len(part.levels))]
