"""What the data settle about a formula: which variables are factors, their levels, and their coding."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from exactreg.data import Categorical
from exactreg.design.evaluation import Variable
from exactreg.design.formula import Side
from exactreg.design.limits import MAX_COLUMNS
from exactreg.errors import ExactregError, error_at

T = TypeVar("T")
INTERCEPT = "(Intercept)"
Coding = Literal["numbers", "dummies", "treatment", "sum"]


def crossed(choices: Sequence[Sequence[T]]) -> Iterator[tuple[T, ...]]:
    """One from each, with the first varying fastest, as in R."""
    return (choice[::-1] for choice in itertools.product(*reversed(choices)))


@dataclass(frozen=True)
class Part:
    """One variable within one term. `levels` are a factor's, or the powers of a polynomial."""

    variable: str
    levels: tuple[str, ...]
    coding: Coding
    as_written: bool = False

    @property
    def suffixes(self) -> tuple[str, ...]:
        """What follows the variable in the name of each column."""
        if self.coding == "sum":
            return tuple(map(str, range(1, len(self.levels))))
        return self.levels[1:] if self.coding == "treatment" else self.levels


@dataclass(frozen=True, eq=False)
class Schema:
    """The parts of each term of `side`. The intercept comes first, and is the term with no part."""

    side: Side
    terms: tuple[tuple[Part, ...], ...]

    def __post_init__(self) -> None:
        widths = [math.prod(len(part.suffixes) for part in term) for term in self.terms]
        if sum(widths) > MAX_COLUMNS:
            widest = term_label(self.terms[widths.index(max(widths))])
            raise ExactregError(
                f"The formula gives {sum(widths):,} columns, beyond the limit of {MAX_COLUMNS:,}. "
                f"The term {widest} has {max(widths):,}."
            )

    def column_keys(self) -> list[tuple[str, tuple[str, ...]]]:
        """For each column, its term and levels. Outside sum coding, a key names one function of a row."""
        return [(term_label(term), key) for term in self.terms for key in crossed([p.suffixes for p in term])]

    def recoded(self, coding: Coding) -> "Schema":
        """Another coding in place of treatment contrasts. "dummies" gives a superset of their columns."""
        terms = (
            tuple(replace(p, coding=coding) if p.coding == "treatment" else p for p in t) for t in self.terms
        )
        return Schema(self.side, tuple(terms))


def term_label(term: Sequence[Part]) -> str:
    return ":".join(part.variable for part in term) or INTERCEPT


def schema_of(side: Side, variables: Mapping[str, Variable], all_dummies: bool = False) -> Schema:
    """R's rule: a factor takes contrasts if the rest of its term is within an earlier one, else dummies.

    `all_dummies` is for a part of the rows, where a factor may have one level.
    """
    terms: list[tuple[Part, ...]] = [()] if side.intercept else []
    earlier: list[frozenset[str]] = [frozenset()]
    needs_constant = not side.intercept
    for labels in side.terms:
        parts, whole = [], frozenset(labels)
        for label in labels:
            variable = variables[label]
            if not isinstance(variable, Categorical):
                powers = tuple(map(str, range(1, len(variable) + 1))) if len(variable) > 1 else ("",)
                parts.append(Part(label, powers, "numbers"))
                continue
            if len(variable.levels) < 2 and not all_dummies:
                node = side.variables[label]
                level = variable.levels[0]
                message = f"The factor {label} has only one level, {level!r}, in the complete rows."
                raise error_at(f"{message} It needs two or more.", side.source, node.start, node.end)
            # Without an intercept, the first factor stands in for it.
            contrasts = not needs_constant and any(map((whole - {label}).issubset, earlier))
            needs_constant = False
            coding: Coding = "treatment" if contrasts and not all_dummies else "dummies"
            parts.append(Part(label, variable.levels, coding, variable.as_written))
        terms.append(tuple(parts))
        earlier.append(whole)
    return Schema(side, tuple(terms))
