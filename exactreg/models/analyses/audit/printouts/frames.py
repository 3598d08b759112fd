"""A row for each term and a column for each kind of figure, from a CSV file or a data frame."""

import re
from collections.abc import Sequence

from exactreg.models.analyses.audit.figures import BY_TERM, key_of
from exactreg.models.analyses.audit.printouts.printout import Printout, UnplacedError, without_repeats

_FIGURE = re.compile(r"\(?[-+−–]?\.?\d[-+−\d.,/eE]*\)?[*†‡ ]*|NA|nan")
_STUBS = ("term", "terms", "variable", "name", "parameter", "predictor")


def _is_figure(cell: object) -> bool:
    return not isinstance(cell, str) or bool(_FIGURE.fullmatch(cell))


def is_titled(row: Sequence[str]) -> bool:
    """Whether this is the header of a frame, and not of a journal's table."""
    return len({key_of(title, BY_TERM) for title in row} - {None}) > 1


def read_rows(rows: Sequence[Sequence[str]]) -> Printout:
    has_header = bool(rows) and (is_titled(rows[0]) or not any(map(_is_figure, rows[0][1:] or rows[0])))
    return read_frame(rows[0] if has_header else [], rows[has_header:])


def read_frame(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Printout:
    if not rows:
        raise UnplacedError("it has no figures")
    if is_titled(header) and all(len(row) == len(header) + 1 for row in rows):  # R gives the names no title.
        header = ["", *header]
    if len(header) > 2 and header[1].casefold() in _STUBS:  # The rows are numbered, as R writes them.
        header, rows = header[1:], [row[1:] for row in rows]
    found, keys = Printout(), [key_of(title, BY_TERM) for title in header]
    if len(rows) == 1 and "bse" not in keys and all(map(_is_figure, rows[0])) and len(rows[0]) > 1:
        if header and len(header) != len(rows[0]):
            raise UnplacedError(f"it has {len(header)} names and {len(rows[0])} figures")
        found["params"] = without_repeats(zip(header, rows[0])) or list(rows[0])
        return found
    named = keys[:1] != ["params"] and not all(_is_figure(row[0]) for row in rows)
    # The terms' own column may have a title such as "Statistic".
    places = without_repeats((key, j) for j, key in enumerate(keys) if key and j >= named)
    if int(named) not in places.values() and "params" not in places:
        if len(header) - named - len(places) > 1:
            raise UnplacedError(
                f"its columns {', '.join(header[named:])} could be several models, or errors or t values. "
                "Title them estimate, se, t and p"
            )
        places["params"] = int(named)
    first = places.get("params", int(named))
    if not header:
        places["bse"] = first + 1
    widest = len(header) or first + 2
    for row in rows:
        if not first < len(row) <= widest:
            shown = ", ".join(map(str, row))
            raise UnplacedError(f"the row {shown!r} should be a term, its coefficient and any standard error")
    found.has_z = "tvalues" in places and header[places["tvalues"]].startswith("z")
    for part, j in places.items():
        cells = [row[j] if j < len(row) else None for row in rows]
        found[part] = (
            without_repeats((str(row[0]), cell) for row, cell in zip(rows, cells)) if named else cells
        )
    return found
