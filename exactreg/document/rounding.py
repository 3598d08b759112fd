"""The one note on rounding that stands for a mark on every rounded number of a page."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from exactreg.document.figures import Figure

# Fewer digits than this are common in exact decimals too, so their count would tell a reader nothing.
_TELLING_DIGITS = 3


class RoundingNote:
    """The rounded figures that have been written without a mark."""

    def __init__(self) -> None:
        self.figures: list[Figure] = []

    def take(self) -> str:
        """The note for the figures written since the last one, or "" if there are none."""
        bodies, self.figures = [figure.body for figure in self.figures], []
        if not bodies:
            return ""
        kind = "Decimals" if all("." in body for body in bodies) else "Numbers"
        fewest = min([len(body.replace(".", "").lstrip("0")) for body in bodies])
        which = f" of {fewest} or more significant digits" if fewest >= _TELLING_DIGITS else ""
        return f"{kind}{which} are rounded to the last digit shown."


_note: ContextVar[RoundingNote | None] = ContextVar("note", default=None)


@contextmanager
def rounding_note() -> Iterator[RoundingNote]:
    """Within this, rounded numbers have no marks, and the caller must print the note."""
    note = RoundingNote()
    token = _note.set(note)
    try:
        yield note
    finally:
        _note.reset(token)


def noted(*figures: Figure) -> bool:
    """Whether a note will say that these figures are rounded. If none will, they need the mark ≈."""
    if (note := _note.get()) is not None:
        note.figures += figures
    return note is not None
