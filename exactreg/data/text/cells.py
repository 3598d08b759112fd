"""A column of text as spans of one byte buffer, so that no Python object is made for a cell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from exactreg.data.variables import distinct

# Every buffer starts and ends with this, so that a window around any cell stays inside it.
WIDEST_WINDOW = 32
MARGIN = b"\n" * WIDEST_WINDOW
_BYTES_AT_ONCE = 1 << 16


def is_blank(characters: np.ndarray) -> np.ndarray:
    return (characters == ord(" ")) | (characters == ord("\t"))


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell i is the UTF-8 text buffer[starts[i]:ends[i]]."""

    buffer: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def from_texts(cls, texts: Sequence[str]) -> "Cells":
        encoded = [text.encode(errors="replace") for text in texts]
        lengths = np.fromiter(map(len, encoded), np.intp, len(encoded))
        ends = lengths.cumsum() + len(MARGIN)
        return cls(np.frombuffer(MARGIN + b"".join(encoded) + MARGIN, np.uint8), ends - lengths, ends)

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    def take(self, rows: np.ndarray | slice) -> "Cells":
        return Cells(self.buffer, self.starts[rows], self.ends[rows])

    def text(self, row: int) -> str:
        return self.buffer[self.starts[row] : self.ends[row]].tobytes().decode()

    def stripped(self) -> "Cells":
        """Without the spaces and tabs at either end."""
        starts, ends = self.starts.copy(), self.ends.copy()
        for edge, offset, step in ((starts, 0, 1), (ends, -1, -1)):
            rows = np.flatnonzero(is_blank(self.buffer[edge + offset]))
            width = 1
            while len(rows := rows[starts[rows] < ends[rows]]):
                # The fewer cells are left, the further each looks ahead, so a long run takes few steps.
                ahead = np.arange(width)
                blank = is_blank(self.buffer.take((edge[rows] + offset)[:, None] + step * ahead, mode="clip"))
                blank &= ahead < (ends[rows] - starts[rows])[:, None]
                edge[rows] += step * np.logical_and.accumulate(blank, axis=1).sum(axis=1)
                rows = rows[is_blank(self.buffer[edge[rows] + offset])]
                width = min(2 * width, _BYTES_AT_ONCE // (len(rows) + 1) + 1)
        return Cells(self.buffer, starts, ends)

    def unquoted(self) -> "Cells":
        """Without surrounding spaces and quotes."""
        bare = self.stripped()
        quoted = self.buffer[bare.starts] == ord('"')
        if not quoted.any():
            return bare
        quoted &= (self.buffer[bare.ends - 1] == ord('"')) & (bare.lengths > 1)
        return Cells(self.buffer, bare.starts + quoted, bare.ends - quoted).stripped()

    def last_bytes(self, width: int) -> np.ndarray:
        """A (width, cells) matrix of the cells, aligned at their ends, with zeros before their starts."""
        windows = np.ndarray(len(self.buffer) - width + 1, f"V{width}", self.buffer.data, strides=(1,))
        matrix = windows[self.ends - width].view(np.uint8).reshape(len(self), width).T.copy()
        lengths = np.minimum(self.lengths, width).astype(np.uint8)
        matrix *= np.arange(width, 0, -1, dtype=np.uint8)[:, None] <= lengths
        return matrix

    def equal_to(self, word: str) -> np.ndarray:
        """The rows that hold just this word."""
        wanted = word.encode()
        rows = np.flatnonzero(self.lengths == len(wanted))
        for offset, byte in enumerate(wanted):
            rows = rows[self.buffer[self.starts[rows] + offset] == byte]
        return rows

    def distinct(self) -> tuple[np.ndarray, list[str]]:
        """Codes, and the distinct texts in order of appearance."""
        width = int(self.lengths.max(initial=1))
        if width > WIDEST_WINDOW:
            return distinct([self.text(row) for row in range(len(self))])
        codes, padded = distinct(self.last_bytes(width).T.copy().view(f"V{width}").ravel().tolist())
        return codes, [text.lstrip(b"\0").decode() for text in padded]
