"""Further columns on the rows of a fit, as for the auxiliary regression of a test."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled
from exactreg.data import Categorical, Numeric, Table, read_matrix, read_vector
from exactreg.data.memory.containers import named_columns
from exactreg.data.memory.indexes import on_rows
from exactreg.data.memory.results import Places
from exactreg.data.variables import Origin, RawColumn, if_any, row_number
from exactreg.design.building import build
from exactreg.design.design import Design
from exactreg.design.rows import Input, gaps_in
from exactreg.errors import ExactregError

_RESPONSE = "residuals"


@dataclass(frozen=True, eq=False)
class _Read:
    """A column that was read already."""

    found: Input
    length: int
    holds = "numbers"

    def __len__(self) -> int:
        return self.length

    def read(self, origin: Origin, floats: str) -> Input:
        return self.found

    def read_labels(self, origin: Origin) -> Categorical:
        assert isinstance(self.found, Categorical)
        return self.found


def auxiliary_columns(design: Design, places: Places, variables: object) -> dict[str, Column]:
    """From the right side of a formula, a list of names, or values. There is no intercept among them."""
    is_list = isinstance(variables, list | tuple) and all(isinstance(each, str) for each in variables)
    if not is_list and not isinstance(variables, str):
        return _given(variables, places, design.floats)
    texts = [
        str(each).strip() for each in (variables if isinstance(variables, list | tuple) else [variables])
    ]
    own = dict(zip(design.regressors.names, design.regressors.columns))
    if all(text in own for text in texts):
        return {text: own[text] for text in texts}
    table = _data(design, places)
    side = " + ".join(f"`{t}`" if t in table.names and not t.isidentifier() else t for t in texts)
    name = _RESPONSE
    while table.resolve(name):
        name += "_"
    # This response is missing at the rows that the fit left out, so nothing is evaluated there.
    unused = Numeric(Scaled(np.zeros(places.total, np.int8)), if_any(places.spread() < 0))
    table = replace(
        table,
        sources=[*table.sources, (name, partial(_Read, unused, places.total))],
        row_names=[*table.row_names, name],
    )
    built = build(f"{name} ~ {side.removeprefix('~')}", table)
    if len(extra := np.setdiff1d(built.dropped, places.dropped)):
        raise _missing(table.place(int(extra[0])))
    found = built.regressors
    return {name: c for j, (name, c) in enumerate(zip(found.names, found.columns)) if j != found.intercept}


def _data(design: Design, places: Places) -> Table:
    """All rows of the data as they were fitted. Of arrays, only the rows that were used are kept."""
    snapshot = design.snapshot
    if snapshot is None:
        rows, regressors = np.maximum(places.spread(), 0), design.regressors
        columns = zip(regressors.names, regressors.columns)
        sources = [(name, partial(_Read, Numeric(c.take(rows)), places.total)) for name, c in columns]
        return Table(sources, places.total)

    def uncopied(name: str) -> RawColumn:
        if name not in snapshot.inputs:
            raise ExactregError(f"The fit kept no copy of the long column {name!r}. Give its values.")
        return _Read(snapshot.inputs[name], places.total)

    table, skipped = snapshot._table, snapshot._skipped
    known = [(name, partial(uncopied, name) if name in skipped else make) for name, make in table.sources]
    return replace(table, sources=known, floats=design.floats)


def _given(values: object, places: Places, floats: str) -> dict[str, Column]:
    if (named := named_columns(values)) is None:
        columns = read_matrix(on_rows(values, places, "the variables"), floats, "variables")[1]
        found = {f"z{j}": each for j, each in enumerate(columns, 1)}
    else:
        found = {name: read_vector(on_rows(each, places, repr(name)), name, floats) for name, each in named}
    for name, each in found.items():
        if len(each.column) != len(places):
            raise ExactregError(
                f"{name!r} has {len(each.column):,} values, but the fit used {len(places):,} rows."
            )
    if (gaps := gaps_in(found.values())) is not None:
        raise _missing(row_number(int(places.positions[gaps.argmax()])))
    return {name: each.column for name, each in found.items()}


def _missing(place: str) -> ExactregError:
    return ExactregError(f"A variable of the test is missing at {place}, which the fit used.")
