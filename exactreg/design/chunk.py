"""The columns of some rows, coded so that their sums add to those of any other rows.

A chunk cannot know the baseline of a factor, so it has a dummy for every level that it meets.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from exactreg.arithmetic.columns import Column, digits_of
from exactreg.data import Categorical, Numeric, Table
from exactreg.data.memory.sources import Levels, NumberArray
from exactreg.design.building import Evaluated, ModelFrame
from exactreg.design.gains import Magnified
from exactreg.design.inputs import FACTOR_CALLS, factor_column
from exactreg.design.learning import refuse_in_chunks
from exactreg.design.outline import Key, Level, Outline, Reading, may_read_either_way, reading_of
from exactreg.design.regressors import regressors_of
from exactreg.design.rows import NoRowsError
from exactreg.design.schema import crossed, schema_of
from exactreg.design.weights import given_weights
from exactreg.errors import ExactregError
from exactreg.numbers.text import parse_number


@dataclass(frozen=True, eq=False)
class Chunk:
    """One column for each of the outline's keys. Without a complete row, nothing was `evaluated`."""

    outline: Outline
    columns: Sequence[Column] = ()
    evaluated: Evaluated | None = None


def read_chunk(formula: str, table: Table, weights: object, chosen: np.ndarray | None = None) -> Chunk:
    refuse_in_chunks(formula, table)
    refuse_in_chunks(weights, table)
    model = ModelFrame(formula, table, weights)
    if typed := [name for name in model.inputs if table.resolve(name) is None]:
        raise ExactregError(
            f"{typed[0][:80]} stands for all the rows, so it cannot be used in sums that are added."
        )
    parsed, side = model.formula, model.formula.sides[0]
    spellings = _spellings(model)
    readings = {name: _reading(model, name, found, name in spellings) for name, found in model.named}
    outline = Outline(parsed.text, parsed.response, side, model.weights_name, table.floats, readings)
    try:
        found = model.evaluated(chosen=chosen)
    except NoRowsError:
        return Chunk(outline)
    for key, read in model.inputs.items():
        if isinstance(read, Numeric):
            readings[key] = replace(readings[key], digits=digits_of(found.rows.numbers(read).column))
    variables, levels = dict(found.variables), {}
    for label, variable in found.variables.items():
        if not isinstance(variable, Categorical):
            continue
        name = factor_column(side.variables[label])
        if name and isinstance(model.inputs[name], Categorical):
            levels[label] = {text: Level(text, None) for text in variable.levels}
            continue
        spelt = found.rows.select({name: spellings[name]})[name] if name in spellings else variable
        assert isinstance(spelt, Categorical)
        codes = np.arange(len(spelt.levels))
        if spelt is not variable:
            codes[spelt.codes] = variable.codes
        variables[label] = spelt
        levels[label] = {text: _level(text, variable.levels[code]) for text, code in zip(spelt.levels, codes)}
    schema = schema_of(side, variables, all_dummies=True)
    keys: list[Key] = []
    for position, term in enumerate(schema.terms):
        choices = [[levels.get(p.variable, {}).get(each, each) for each in p.suffixes] for p in term]
        keys += [(position, choice) for choice in crossed(choices)]
    widths = {label: len(each) for label, each in variables.items() if not isinstance(each, Categorical)}
    columns = regressors_of(schema, variables, found.rows.count).columns
    formed = {
        str(side.variables[label]): each[0] for label, each in variables.items() if isinstance(each, tuple)
    }
    gains = {
        (text, source.name): source.measured
        for text, column in {**formed, str(outline.response): found.response}.items()
        for source in column.sources
        if isinstance(source, Magnified) and not readings[source.name].digits.is_count
    }
    outline = replace(outline, readings=readings, widths=widths, keys=tuple(keys), gains=gains)
    return Chunk(outline, columns, found)


def _level(text: str, label: str) -> Level:
    return Level(text, label == "TRUE" if label in ("FALSE", "TRUE") else parse_number(label))


def _spellings(model: ModelFrame) -> dict[str, Categorical]:
    """The text of factors that look like numbers or truth values here, as "F" does until "M" turns up."""
    uses = Counter(part.text for node in model.nodes for part in node.walk() if part.kind == "name")
    for node in model.formula.sides[0].variables.values():
        name = factor_column(node)
        if name and (node.is_call(*FACTOR_CALLS) or getattr(model.inputs[name], "logical", True)):
            uses[name] -= 1
    spellings = {}
    for name, found in model.inputs.items():
        if not uses[name] and not isinstance(source := model.table.source(name), NumberArray):
            origin = model.table.origin(name)
            spellings[name] = found if isinstance(found, Categorical) else source.read_labels(origin)
    return spellings


def _reading(model: ModelFrame, name: str, found: Numeric | Categorical, spelt: bool) -> Reading:
    reading, table = replace(reading_of(found), spelt=spelt), model.table
    if isinstance(found, Categorical):
        source = table.source(name)
        if isinstance(source, Levels) and not source.sort:
            return replace(reading, order=tuple(source.labels), spelt=False)
        return reading
    if reading.either_way or not may_read_either_way(found):
        return reading
    floats = "decimal" if found.reading == "binary" else "binary"
    if found is model.inputs.get(name):
        other = table.with_floats(floats).column(name)
    else:
        other = given_weights(model.weights, table.nrows, floats)[0][1]
    assert isinstance(other, Numeric)
    return replace(reading, either_way=not (found.column - other.column).signs().any())
