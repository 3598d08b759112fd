"""Tables that leave out what would only fill the page: blank columns, and the middle of a long list."""

from collections.abc import Callable, Sequence

from exactreg.document import Inline, Table

SHOWN_ROWS = 100
_END_ROWS = 10


def filled_table(
    header: Sequence[Inline],
    rows: Sequence[Sequence[Inline]],
    align: str,
    rules: Sequence[int] = (),
    stub: int = 1,
) -> Table:
    """A table without the columns that are blank in every row."""
    filled = [j for j in range(len(header)) if any(not isinstance(row[j], str) or row[j] for row in rows)]
    header, *rows = ([row[j] for j in filled] for row in (header, *rows))
    return Table(header, rows, "".join(align[j] for j in filled), rules, stub)


def row_table(header: Sequence[Inline], length: int, cells: Callable[[int], Sequence[Inline]]) -> Table:
    """Numbered rows of figures. Of a long table only the two ends are worked out."""
    ends = [*range(_END_ROWS), None, *range(length - _END_ROWS, length)]
    shown = ends if length > SHOWN_ROWS else range(length)
    rows = [["...", *[""] * len(header)] if i is None else [str(i + 1), *cells(i)] for i in shown]
    return Table(["Row", *header], rows, "r" + "d" * len(header))
