"""What chunks of rows have shown of a model. Together they settle its levels, coding and names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from exactreg.arithmetic.columns import Scaled, Sources
from exactreg.arithmetic.sources import Digits, Source
from exactreg.caching import cached_property
from exactreg.data import Categorical, Numeric
from exactreg.data.variables import are_codes, number_labels, sorted_levels
from exactreg.design.evaluation import Variable
from exactreg.design.formula import Side
from exactreg.design.gains import Gain, Magnified
from exactreg.design.inputs import FACTOR_CALLS, factor_column
from exactreg.design.limits import MAX_COLUMNS
from exactreg.design.parser import COMPARISONS
from exactreg.design.regressors import Regressors, regressors_of
from exactreg.design.schema import schema_of, term_label
from exactreg.design.syntax import Node
from exactreg.errors import ExactregError

_SAMPLE_ROWS = 16


@dataclass(frozen=True)
class Reading:
    """How a chunk read one column.

    With `either_way`, its floats are the same as decimals and bit for bit.
    With `spelt`, its text is kept too.
    `order` holds all the levels that a frame declares, also those that the chunk lacks.
    With `as_written`, its levels are text, even where they look like numbers.
    """

    kind: Literal["nothing", "numbers", "truth values", "a factor"]
    floats: str = "exact"
    either_way: bool = True
    digits: Digits = field(default_factory=Digits)
    spelt: bool = False
    order: tuple[str, ...] | None = None
    as_written: bool = False

    def joined(self, other: "Reading", name: str) -> "Reading":
        """The reading of both chunks as one."""
        if "nothing" in (self.kind, other.kind):
            return other if self.kind == "nothing" else self
        if self.kind != other.kind:
            if not (self.spelt and other.spelt):
                raise ExactregError(
                    f"These sums cannot be added: column {name!r} was read as {self.kind} in one and as "
                    f"{other.kind} in the other. Give it one type in every chunk, or write factor({name}). "
                    "If a word in it means missing, name that with missing= (--missing)."
                )
            return Reading("a factor", spelt=True, as_written=True)
        if self.order != other.order:
            raise ExactregError(
                f"These sums cannot be added: they declare different levels for column {name!r}. Give every "
                "chunk the same categories= in the same order, or make the column plain text."
            )
        if self.floats != other.floats and not (self.either_way or other.either_way):
            raise ExactregError(
                f"These sums cannot be added: the floats in {name!r} were read as decimals in one and bit "
                'for bit in the other. Give every chunk floats="decimal" or floats="binary" (--floats).'
            )
        firmer = min(self, other, key=lambda each: (each.either_way, each.floats != "fraction", each.floats))
        spelt, as_written = self.spelt and other.spelt, self.as_written or other.as_written
        return replace(firmer, digits=self.digits + other.digits, spelt=spelt, as_written=as_written)


def reading_of(found: Numeric | Categorical) -> Reading:
    if isinstance(found, Categorical):
        return Reading("a factor" if found.levels else "nothing", as_written=found.as_written)
    if not len(found.column) or (found.missing is not None and found.missing.all()):
        return Reading("nothing")
    kind: Literal["numbers", "truth values"] = "truth values" if found.logical else "numbers"
    return Reading(kind, found.reading, found.reading in ("exact", "fraction"))


def may_read_either_way(found: Numeric) -> bool:
    """A quick look, which spares most columns of floats a second reading."""
    sample = map(found.fraction, range(min(len(found.column), _SAMPLE_ROWS)))
    return all(abs(v) < 2**1023 and v == float(v) == Fraction(repr(float(v))) for v in sample)


class Level(NamedTuple):
    """A level's text, and its value if the chunk read the column as numbers or truth values."""

    text: str
    value: Fraction | bool | None


# A term's position, and for each of its variables a level or a power.
Key = tuple[int, tuple[Level | str, ...]]


@dataclass(frozen=True, eq=False)
class Outline:
    """What is known of a model from the chunks so far.

    `widths` counts the columns of each variable that is no factor. `keys` are the columns summed.
    `gains` are keyed by the text of an expression and the name of a column in it.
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
        gains = {key: self.gains.get(key, Gain()) + each for key, each in other.gains.items()}
        gains = {**self.gains, **gains}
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
        variables: dict[str, Variable] = {}
        for label, node in self.side.variables.items():
            if label in names:
                levels, reading = tuple(dict.fromkeys(names[label].values())), self._reading(node)
                variables[label] = Categorical(np.zeros(1, np.int8), levels, as_written=reading.as_written)
            else:
                ones = Scaled(np.ones(1, np.int8), sources=self.sources(node))
                variables[label] = (ones,) * self.widths[label]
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
        """The name of each level, in the order and spelling that one reading of all the rows would give."""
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
    elif not node.is_chain(*COMPARISONS, "&", "|", "%in%"):
        for arg in node.args:
            yield from _numbers_in(arg)
