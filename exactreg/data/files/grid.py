"""Delimited text cut into rows and fields, by numpy."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from exactreg.data.text.cells import MARGIN, Cells, is_blank
from exactreg.errors import ExactregError

WHITESPACE = " "
NO_DELIMITER = "\n"
MAX_ROW_BYTES = 1 << 23
_NEWLINE = ord("\n")
_FIELDS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class FieldGrid:
    """Field k lies between bounds[k] and bounds[k + 1]. Row i has counts[i] fields, from firsts[i] on."""

    buffer: np.ndarray
    bounds: np.ndarray
    firsts: np.ndarray
    counts: np.ndarray
    lines: np.ndarray  # where each row begins in the file, from 1
    is_bare: bool = False  # no field has a quote or a blank
    continued: np.ndarray | None = None  # the first lines of the rows that run over several

    def __len__(self) -> int:
        return len(self.firsts)

    def take(self, rows: np.ndarray | slice) -> "FieldGrid":
        return replace(self, firsts=self.firsts[rows], counts=self.counts[rows], lines=self.lines[rows])

    def without(self, lines: Collection[int]) -> "FieldGrid":
        return self.take(~np.isin(self.lines, list(lines))) if lines else self

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}"

    def column(self, position: int) -> Cells:
        """One field of every row, empty where the row is too short."""
        fields = self.firsts + np.minimum(position, self.counts - 1)
        ends = self.bounds[fields + 1]
        cells = Cells(self.buffer, np.where(position < self.counts, self.bounds[fields] + 1, ends), ends)
        return cells if self.is_bare else cells.unquoted()

    def texts(self) -> list[list[str]]:
        """Every cell as a string, for a few rows."""
        stops = self.counts.cumsum()
        fields = np.arange(self.counts.sum()) + np.repeat(self.firsts - stops + self.counts, self.counts)
        codes, texts = self._fields(fields).distinct()
        cells = [texts[code].strip().replace('""', '"') for code in codes.tolist()]
        return [cells[stop - count : stop] for stop, count in zip(stops.tolist(), self.counts.tolist())]

    def continued_rows(self) -> Iterator[tuple[int, list[bytes]]]:
        """Each row with a line break inside quotes, and its lines."""
        if self.continued is not None:
            for row in np.flatnonzero(np.isin(self.lines, self.continued)).tolist():
                start, end = self.bounds[self.firsts[row]], self.bounds[self.firsts[row] + self.counts[row]]
                yield row, self.buffer[start + 1 : end].tobytes().split(b"\n")

    def empty_from(self, position: int) -> np.ndarray:
        """For each row, whether all its fields from this position on are empty."""
        empty = np.ones(len(self), bool)
        rows, width = np.arange(len(self)), 1
        while len(rows := rows[self.counts[rows] > position]):
            # The fewer rows are left, the more fields each tries, so a very wide row takes few steps.
            places = np.minimum(position + np.arange(width), self.counts[rows, None] - 1)
            fields = self._fields((self.firsts[rows, None] + places).ravel())
            filled = fields.lengths.reshape(-1, width).any(axis=1)
            empty[rows[filled]] = False
            rows, position = rows[~filled], position + width
            width = min(2 * width, _FIELDS_AT_ONCE // (len(rows) + 1) + 1)
        return empty

    def _fields(self, fields: np.ndarray) -> Cells:
        cells = Cells(self.buffer, self.bounds[fields] + 1, self.bounds[fields + 1])
        return cells if self.is_bare else cells.unquoted()


def split(text: bytes, delimiter: str, first_line: int = 1) -> FieldGrid:
    """The non-empty rows of UTF-8 text whose lines end in a line feed."""
    _refuse_long_lines(text, first_line)
    padded = b"".join((MARGIN, text, MARGIN))
    buffer = np.frombuffer(padded, np.uint8)
    # From the line feed before the text to the one after it.
    start, stop = len(MARGIN) - 1, len(MARGIN) + len(text) + 1
    body = buffer[start:stop]
    is_newline = body == _NEWLINE
    if delimiter == WHITESPACE:
        is_bound = is_blank(body)
        is_bound[1:] &= ~(is_bound | is_newline)[:-1]
    else:
        is_bound = body == ord(delimiter)
    is_bound |= is_newline
    if b'"' in text:
        is_bound &= ~_inside_quotes(padded, delimiter)[start:stop]
    bounds = np.flatnonzero(is_bound)
    row_bounds = np.flatnonzero(is_newline.take(bounds))
    firsts, counts, row_ends = row_bounds[:-1], np.diff(row_bounds), bounds[row_bounds[1:]]
    if delimiter == WHITESPACE:
        counts -= is_blank(body[row_ends - 1]) & (counts > 1)
    if np.count_nonzero(is_newline) == len(row_bounds):
        lines, continued = np.arange(len(firsts)), None
    else:
        edges = np.searchsorted(np.flatnonzero(is_newline), bounds[row_bounds])
        lines, continued = edges[:-1], edges[:-1][np.diff(edges) > 1] + first_line
        if len(long := np.flatnonzero(np.diff(bounds[row_bounds]) > MAX_ROW_BYTES + 1)):
            raise _too_long(int(lines[long[0]]) + first_line, "Shorten its cells, or look for a stray quote.")
    bounds += start
    is_bare = b'"' not in text and b" " not in text and (delimiter == "\t" or b"\t" not in text)
    grid = FieldGrid(buffer, bounds, firsts, counts, lines + first_line, is_bare, continued)
    empty = grid.empty_from(0)
    return grid.take(~empty) if empty.any() else grid


def _refuse_long_lines(text: bytes, first_line: int) -> None:
    start = 0
    while len(text) - start > MAX_ROW_BYTES:
        if not (end := text.rfind(b"\n", start, start + MAX_ROW_BYTES + 1) + 1):
            line = first_line + text.count(b"\n", 0, start)
            raise _too_long(line, "Shorten its cells, or leave it out with drop= (--drop).")
        start = end


def _too_long(line: int, advice: str) -> ExactregError:
    return ExactregError(
        f"The row at line {line} is longer than the limit of {MAX_ROW_BYTES >> 20} MiB. {advice}"
    )


def fields_of_line(line: bytes, delimiter: str) -> list[str]:
    """The fields of one line on its own. A quote that it does not close is an ordinary character."""
    parts = re.split(_quoted_field(delimiter), b"\n" + line + b"\n")
    parts[1::2] = [
        re.sub(rb"[\s%b]" % re.escape(delimiter).encode(), b"", part[1:-1]) for part in parts[1::2]
    ]
    text = b"".join(parts)[1:-1].decode()
    return [field.strip() for field in text.split(None if delimiter == WHITESPACE else delimiter)]


def whole_rows_end(text: bytes, delimiter: str) -> int:
    """Where to cut text that ends in a line feed, so that no quoted field can run across the cut."""
    last_quote = text.rfind(b'"')
    if last_quote < 0 or (last_quote and text[last_quote - 1] not in f'{delimiter}\n\t "'.encode()):
        return len(text)
    padded = b"\n" + text
    is_quoted = _inside_quotes(padded, delimiter, unfinished=True)
    return int(np.flatnonzero((np.frombuffer(padded, np.uint8) == _NEWLINE) & ~is_quoted)[-1])


def end_of_rows(text: bytes, start: int, count: int, delimiters: str) -> int:
    """Where so many rows end, whichever of the delimiters is theirs. Quoted line breaks do not count."""
    row = re.compile(rb'(?:[^"\n]++|%b|")*+\n' % _quoted_field(delimiters))
    for _ in range(count):
        found = row.match(text, start, start + MAX_ROW_BYTES + 1)
        start = found.end() if found else text.find(b"\n", start) + 1 or len(text)
    return start


def without_long_cells(text: bytes, delimiters: str) -> bytes:
    """A word stands in for each quoted field of several lines, which could pass for rows."""
    return re.sub(_quoted_field(delimiters), lambda cell: b"text" if b"\n" in cell[0] else cell[0], text)


def _inside_quotes(padded: bytes, delimiter: str, unfinished: bool = False) -> np.ndarray:
    """Which bytes belong to a quoted field. A quote elsewhere, as in 5" pipe, is an ordinary character."""
    lengths = np.fromiter(map(len, re.split(_quoted_field(delimiter, unfinished), padded)), np.intp)
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)


def _quoted_field(delimiter: str, unfinished: bool = False) -> bytes:
    edge = re.escape(delimiter) + r"\n\t"
    closing = rf'"(?= *[{edge}])' + (r"|\Z" if unfinished else "")
    return rf'("(?<=[{edge} ]")(?:[^"]++|"")*+(?:{closing}))'.encode()
