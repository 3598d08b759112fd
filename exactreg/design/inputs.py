"""The columns that expressions read, each read in the way that its uses call for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from exactreg.data import Categorical, Numeric, Table
from exactreg.data.variables import factor, if_any, logical
from exactreg.design.parser import COMPARISONS
from exactreg.design.syntax import Node

FACTOR_CALLS = ("factor", "C", "as.factor")
Input = Numeric | Categorical
_LABELS = (*FACTOR_CALLS, "relevel", "reorder", "ordered", "relabel", "as.character")
_PASS_ON = ("I", "lag", "L", "lead")


class _Use(IntEnum):
    """A column is read for the highest of its uses."""

    PRESENCE = 0
    LABELS = 1
    TEXT = 2
    NUMBERS_OR_WORDS = 3
    ITSELF = 4


@dataclass(frozen=True, eq=False)
class Lag:
    """The column `of`, moved down by some rows. Without a column, it is TRUE where there is such a row."""

    of: Node | None
    steps: int

    def read(self, values: Input | None, nrows: int) -> Input:
        values = values or logical(np.ones(nrows, bool), None)
        wanted = np.arange(nrows) - max(-nrows, min(self.steps, nrows))
        rows = wanted.clip(0, nrows - 1)
        missing = rows != wanted if values.missing is None else (rows != wanted) | values.missing[rows]
        if isinstance(values, Categorical):
            moved = factor(np.where(missing, -1, values.codes[rows]), values.levels, sort=False)
            numbers = values.numbers and replace(
                values.numbers, column=values.numbers.column.take(rows), missing=if_any(missing)
            )
            return replace(moved, as_written=values.as_written, numbers=numbers)
        return replace(values, column=values.column.take(rows), missing=if_any(missing))


def factor_column(node: Node) -> str | None:
    """The column that this variable merely names, if it does no more than order its levels."""
    while node.kind == "brackets" or node.is_call("I", *FACTOR_CALLS):
        node = node.args[0]
    return node.text if node.kind == "name" else None


def compares_dates(node: Node) -> bool:
    return node.is_chain(*COMPARISONS) and any(arg.is_call("as.Date") for arg in node.args)


def read_inputs(
    table: Table, nodes: Sequence[Node], factors: Mapping[str, bool] | None = None
) -> dict[str, Input]:
    """The columns behind these expressions. One that serves only as a factor is read as labels.

    `factors` are those that a fit has read already, with whether it took their text as written.
    """
    uses: dict[str, _Use] = {}
    lags: dict[str, Lag] = {}
    for node in nodes:
        _note_uses(node, _Use.ITSELF, uses, lags)

    def read(name: str, use: _Use, lag: object, as_text: bool | None) -> Input:
        # New rows may give a lag outright, under its own name.
        if isinstance(lag, Lag) and name not in table.names:
            return lag.read(read(lag.of.text, use, lag.of.learned, as_text) if lag.of else None, table.nrows)
        if as_text is not None:
            return table.labels(name, True) if as_text else table.column_or_words(name)
        if use in (_Use.LABELS, _Use.TEXT):
            return table.labels(name, use == _Use.TEXT)
        return table.column(name) if use == _Use.ITSELF else table.column_or_words(name)

    return {name: read(name, use, lags.get(name), (factors or {}).get(name)) for name, use in uses.items()}


def _note_uses(node: Node, use: _Use, uses: dict[str, _Use], lags: dict[str, Lag]) -> None:
    if node.kind == "name":
        uses[node.text] = max(use, uses.get(node.text, use))
        if isinstance(node.learned, Lag):
            lags[node.text] = node.learned
    for position, arg in enumerate(node.args):
        _note_uses(arg, _use_within(node, position, use), uses, lags)


def _use_within(node: Node, position: int, use: _Use) -> _Use:
    if node.kind == "chain":
        if node.is_chain(*COMPARISONS, "%in%") and any(map(_holds_text, node.args)):
            return _Use.TEXT if node.is_chain("==", "!=", "%in%") else _Use.NUMBERS_OR_WORDS
        return _Use.NUMBERS_OR_WORDS if compares_dates(node) else _Use.ITSELF
    if node.is_call("interaction") or (node.is_call("ave") and position):
        return _Use.LABELS
    if node.is_call("is.na", "complete.cases", "seq_along", "length"):
        return _Use.PRESENCE
    if position:
        return _Use.ITSELF
    if node.kind in ("brackets", "keyword") or node.is_call(*_PASS_ON):
        return use
    if node.is_call(*_LABELS):
        return _Use.LABELS
    if node.is_call("as.numeric", "as.integer", "as.Date"):
        return _Use.NUMBERS_OR_WORDS
    return _Use.ITSELF


def _holds_text(node: Node) -> bool:
    return node.kind == "string" or (node.is_call("c") and any(map(_holds_text, node.args)))
