"""Reads somebody else's answer from a small CSV or JSON file, keeping each figure as it is printed."""

import csv
import json
import re
from collections.abc import Mapping
from typing import TypeVar

from exactreg.data import PathLike
from exactreg.errors import ExactregError
from exactreg.models.analyses.audit.figures import BY_TERM, key_of
from exactreg.textfiles import read_text

T = TypeVar("T")
MAX_BYTES = 1_000_000
_FIGURE = re.compile(r"\(?[-+−–]?\.?\d[-+−\d.,/eE]*\)?[*†‡ ]*|NA|nan")


def read_answer(path: PathLike) -> Mapping[str, object] | list[object]:
    """The figures of a CSV or JSON file, for `fit.audit`. Each is judged at its printed precision.

    CSV has a row for each term: its name, its coefficient and, optionally, its standard error. With a header
    it may have t values and p-values too. Rows such as R-squared and F hold those statistics. JSON is a list,
    a mapping by term, or a mapping with the names that a fit has: params, bse, rsquared and so on.
    """
    text = read_text(path, MAX_BYTES).strip()
    try:
        if text.startswith(("{", "[")):
            return json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=_without_repeats)
        delimiter = next((mark for mark in "\t;" if mark in text.partition("\n")[0]), ",")
        rows = csv.reader(text.splitlines(), delimiter=delimiter, skipinitialspace=True)
        return _from_rows([[cell.strip() for cell in row] for row in rows if any(row)])
    except (ValueError, RecursionError, csv.Error) as error:
        raise ExactregError(f"Cannot read an answer from {path}: {error}.") from None


def _without_repeats(pairs: list[tuple[str, T]]) -> dict[str, T]:
    found: dict[str, T] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"{name!r} is given twice")
        found[name] = value
    return found


def _from_rows(rows: list[list[str]]) -> dict[str, object]:
    has_header = rows and not any(map(_FIGURE.fullmatch, rows[0][1:] or rows[0]))
    header = rows.pop(0) if has_header else []
    if not rows:
        raise ValueError("it has no figures")
    places = {part: j for j, title in reversed([*enumerate(header)]) if (part := key_of(title, BY_TERM))}
    if len(rows) == 1 and "bse" not in places and all(map(_FIGURE.fullmatch, rows[0])) and len(rows[0]) > 1:
        if header and len(header) != len(rows[0]):
            raise ValueError(f"it has {len(header)} names and {len(rows[0])} figures")
        return {"params": _without_repeats(list(zip(header, rows[0]))) or rows[0]}
    named = places.get("params") != 0 and not all(_FIGURE.fullmatch(row[0]) for row in rows)
    if named:  # The terms' own column may have a title such as "Statistic".
        places = {part: j for part, j in places.items() if j}
    if int(named) not in places.values():
        places.setdefault("params", int(named))
    first = places.get("params", int(named))
    if not header:
        places["bse"] = first + 1
    widest = len(header) or first + 2
    for row in rows:
        if not first < len(row) <= widest:
            raise ValueError(
                f"the row {', '.join(row)!r} should be a term, its coefficient and any standard error"
            )

    def column(j: int) -> dict[str, str | None] | list[str | None]:
        cells = [row[j] if j < len(row) else None for row in rows]
        return _without_repeats([(row[0], cell) for row, cell in zip(rows, cells)]) if named else cells

    return {part: column(j) for part, j in places.items()}
