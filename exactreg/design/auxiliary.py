"""Further columns on the rows of a fit, as for the auxiliary regression of a test."""

from dataclasses import replace
from functools import partial

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled
from exactreg.data import Numeric, Table, read_matrix, read_vector
from exactreg.data.memory.containers import named_columns
from exactreg.data.memory.indexes import on_rows
from exactreg.data.memory.results import Places
from exactreg.data.variables import if_any, row_number
from exactreg.design.building import build
from exactreg.design.design import Design
from exactreg.design.rows import gaps_in
from exactreg.design.snapshot import ReadColumn
from exactreg.errors import ExactregError

_RESPONSE = "residuals"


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
        sources=[*table.sources, (name, partial(ReadColumn, unused, places.total))],
        row_names=[*table.row_names, name],
    )
    built = build(f"{name} ~ {side.removeprefix('~')}", table)
    if len(extra := np.setdiff1d(built.dropped, places.dropped)):
        raise _missing(table.place(int(extra[0])))
    found = built.regressors
    return {name: c for j, (name, c) in enumerate(zip(found.names, found.columns)) if j != found.intercept}


def _data(design: Design, places: Places) -> Table:
    """All rows of the data as they were fitted. Of arrays, only the rows that were used are kept."""
    if design.snapshot is not None:
        return design.snapshot.table().with_floats(design.floats)
    rows, regressors = np.maximum(places.spread(), 0), design.regressors
    columns = zip(regressors.names, regressors.columns)
    sources = [(name, partial(ReadColumn, Numeric(c.take(rows)), places.total)) for name, c in columns]
    return Table(sources, places.total)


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
