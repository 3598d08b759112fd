"""What the data settle about a formula: which variables are factors, their levels, and their coding."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from exactreg.data import Categorical
from exactreg.design.contrasts import SUM, TREATMENT, Contrast
from exactreg.design.evaluation import Variable
from exactreg.design.formula import Side
from exactreg.design.limits import MAX_COLUMNS, MAX_ORTHOGONAL_DEGREE
from exactreg.design.rules import Recoding
from exactreg.design.syntax import Node
from exactreg.errors import ExactregError, error_at

T = TypeVar("T")
INTERCEPT = "(Intercept)"
Coding = Literal["numbers", "dummies", "contrasts"]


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
    contrast: Contrast = TREATMENT

    @property
    def suffixes(self) -> tuple[str, ...]:
        """What follows the variable in the name of each column."""
        return self.contrast.suffixes(self.levels) if self.coding == "contrasts" else self.levels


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
        """For each column, its term and levels. Under treatment coding, a key names one function of a row."""
        return [(term_label(term), key) for term in self.terms for key in crossed([p.suffixes for p in term])]

    def recoded(self, coding: Literal["dummies", "sum"]) -> "Schema":
        """Another coding in place of the contrasts. "dummies" gives a superset of their columns."""

        def other(part: Part) -> Part:
            if coding == "sum" and part.contrast.count is None:
                return replace(part, contrast=SUM)
            if coding == "sum":
                if part.contrast.kind == "treatment":
                    raise ExactregError(
                        f"The chosen contrasts of {part.variable} cannot be made to sum to zero."
                    )
                return part
            if part.contrast.kind != "treatment" or part.contrast.numbered:
                raise ExactregError(
                    f"Leaving out a term can change the coding of {part.variable} here, so its contrasts "
                    "cannot be kept. Choose the terms with the plain factor."
                )
            return replace(part, coding=coding)

        terms = (tuple(other(p) if p.coding == "contrasts" else p for p in t) for t in self.terms)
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
                parts.append(Part(label, _numbers(side.variables[label], len(variable)), "numbers"))
                continue
            if len(variable.levels) < 2 and not all_dummies:
                node = side.variables[label]
                level = variable.levels[0]
                message = f"The factor {label} has only one level, {level!r}, in the complete rows."
                raise error_at(f"{message} It needs two or more.", side.source, node.start, node.end)
            # Without an intercept, the first factor stands in for it.
            contrasts = not needs_constant and any(map((whole - {label}).issubset, earlier))
            needs_constant = False
            coding: Coding = "contrasts" if contrasts and not all_dummies else "dummies"
            contrast = _contrast(side, label, variable.levels) if coding == "contrasts" else TREATMENT
            parts.append(Part(label, variable.levels, coding, variable.as_written, contrast))
        terms.append(tuple(parts))
        earlier.append(whole)
    return Schema(side, tuple(terms))


def _numbers(node: Node, width: int) -> tuple[str, ...]:
    """What tells the columns of a numeric variable apart: its powers, its lags or their names."""
    if width == 1:
        return ("",)
    return tuple(map(str, node.learned if isinstance(node.learned, list) else range(1, width + 1)))


def _contrast(side: Side, label: str, levels: tuple[str, ...]) -> Contrast:
    node = side.variables[label]
    if not isinstance(node.learned, Recoding) or not (contrast := node.learned.contrast):
        return TREATMENT
    needed = contrast.levels or ([] if contrast.base is None else [contrast.base])
    if absent := [level for level in needed if level not in levels]:
        message = f"The contrasts of {label} need the level {absent[0]!r}, which no row of the fit has."
        if contrast.levels:
            message += ' R would drop them. C(g, Sum) and C(g, Treatment("b")) use the levels that remain.'
    elif contrast.kind == "poly" and len(levels) > MAX_ORTHOGONAL_DEGREE + 1:
        message = f"Polynomial contrasts are limited to {MAX_ORTHOGONAL_DEGREE + 1} levels."
    else:
        return contrast
    raise error_at(message, side.source, node.start, node.end)
