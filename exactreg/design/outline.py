"""What chunks of rows have shown of a model. Together they settle its levels, coding and names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exactreg.arithmetic.columns import Scaled, Sources
from exactreg.arithmetic.rounding import Source
from exactreg.data import Categorical
from exactreg.data.levels import are_codes, number_labels
from exactreg.data.variables import sorted_levels
from exactreg.design.evaluation import Variable
from exactreg.design.formula import Side
from exactreg.design.gains import Gain, Magnified
from exactreg.design.limits import MAX_COLUMNS
from exactreg.design.parser import COMPARISONS
from exactreg.design.readings import Reading
from exactreg.design.regressors import Regressors, regressors_of
from exactreg.design.rows import FACTOR_CALLS
from exactreg.design.schema import schema_of, term_label
from exactreg.design.syntax import Node
from exactreg.errors import ExactregError


class Level(NamedTuple):
    """As it was written, and what that meant if the chunk read its column as numbers or truth values."""

    text: str
    value: Fraction | bool | None


# A term's position, and for each of its variables a level or a power.
Key = tuple[int, tuple[Level | str, ...]]


def factor_column(node: Node) -> str | None:
    """The column that this variable merely names, if it does no more."""
    while node.kind == "brackets" or node.is_call("I", *FACTOR_CALLS):
        node = node.args[0]
    return node.text if node.kind == "name" else None


@dataclass(frozen=True, eq=False)
class Outline:
    """`widths` counts the columns of each variable that is no factor. `keys` are the columns summed.

    `gains` go by the text of an expression and the name of a column in it.
    """

    formula: str
    response: Node
    side: Side
    weights_name: str | None
    floats: str
    readings: Mapping[str, Reading]
    widths: Mapping[str, int] = field(default_factory=dict)
    keys: tuple[Key, ...] = ()
    gains: Mapping[tuple[str, str], Gain] = field(default_factory=dict)

    def joined(self, other: "Outline") -> "Outline":
        for option, ours, theirs in (
            ("formula", self.formula, other.formula),
            ("weights=", self.weights_name, other.weights_name),
        ):
            if ours != theirs:
                raise ExactregError(
                    f"These sums cannot be added: one has {ours!r} and the other {theirs!r}. "
                    f"Give every chunk the same {option}."
                )
        readings = {name: each.joined(other.readings[name], name) for name, each in self.readings.items()}
        keys = tuple(dict.fromkeys(self.keys + other.keys))
        if len(keys) > MAX_COLUMNS:
            raise ExactregError(
                f"With a column for every level, these sums have {len(keys):,} columns, beyond the limit of "
                f"{MAX_COLUMNS:,}. If a factor identifies rows, leave it out."
            )
        floats = other.floats if self.floats == "auto" else self.floats
        gains = {
            key: self.gains.get(key, Gain()) + other.gains.get(key, Gain())
            for key in {*self.gains, *other.gains}
        }
        widths = {**self.widths, **other.widths}
        return replace(self, floats=floats, readings=readings, widths=widths, keys=keys, gains=gains)

    def settled(self) -> tuple[Regressors, list[int | None]]:
        """The regressors of all the rows, and the place among them of each key; a baseline has none.

        Their columns hold one dummy row, and serve only to name their sources.
        """
        terms = [()] * self.side.intercept + list(self.side.terms)
        met: dict[str, set] = {label: set() for label in self.side.variables}
        for position, choices in self.keys:
            for label, choice in zip(terms[position], choices):
                met[label].add(choice)
        names = {label: self._level_names(label, met[label]) for label in met if label not in self.widths}
        variables: dict[str, Variable] = {
            label: Categorical(
                np.zeros(1, np.int8),
                tuple(dict.fromkeys(names[label].values())),
                as_written=self._reading(node).as_written,
            )
            if label in names
            else (Scaled(np.ones(1, np.int8), sources=self.sources(node)),) * self.widths[label]
            for label, node in self.side.variables.items()
        }
        schema = schema_of(self.side, variables)
        regressors = regressors_of(schema, variables, 1)
        regressors.check_names()
        place = {key: j for j, key in enumerate(schema.column_keys())}

        def column_key(position: int, choices: tuple) -> tuple[str, tuple[str, ...]]:
            suffixes = (names[v][c] if v in names else c for v, c in zip(terms[position], choices))
            return term_label(schema.terms[position]), tuple(suffixes)

        return regressors, [place.get(column_key(*key)) for key in self.keys]

    def _reading(self, node: Node) -> Reading:
        return self.readings.get(factor_column(node) or "", Reading("numbers"))

    def _level_names(self, label: str, levels: set[Level]) -> dict[Level, str]:
        """In the order, and with the labels, that one reading of all the rows would give."""
        node = self.side.variables[label]
        reading = self._reading(node)
        texts = {each.text for each in levels}
        if reading.kind == "a factor" or (reading.spelt and are_codes(texts)):
            rank = {text: j for j, text in enumerate(reading.order or sorted_levels(texts))}
            return {each: each.text for each in sorted(levels, key=lambda each: rank[each.text])}
        values = {each: Fraction(each.value or 0) for each in levels}
        ordered = sorted(levels, key=values.__getitem__)
        if isinstance(ordered[0].value, bool):
            # As in R, a logical has both levels even where only one occurs.
            both = [] if node.is_call(*FACTOR_CALLS) else [Level("FALSE", False), Level("TRUE", True)]
            return {each: "TRUE" if each.value else "FALSE" for each in both + ordered}
        return dict(zip(ordered, number_labels([values[each] for each in ordered], reading.floats)))

    @cached_property
    def _sources(self) -> dict[str, Source]:
        return {name: Source(each.digits) for name, each in self.readings.items()}

    def sources(self, *nodes: Node) -> Sources:
        """The columns of data whose rounding passes into these expressions."""
        return frozenset(
            Magnified(self._sources[name], name, self.gains.get((str(node), name), Gain()))
            for node in nodes
            for name in set(_numbers_in(node))
        )


def _numbers_in(node: Node) -> Iterator[str]:
    if node.kind == "name":
        yield node.text
    elif node.kind != "keyword" and not node.is_chain(*COMPARISONS, "&", "|"):
        for arg in node.args:
            yield from _numbers_in(arg)
