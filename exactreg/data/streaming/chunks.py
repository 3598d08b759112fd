"""A long text file as a series of grids, each of whole rows."""

from codecs import BOM_UTF8
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

import numpy as np

from exactreg.data.files.delimited import END_OF_FILE, TextOptions, with_line_feeds
from exactreg.data.files.grid import FieldGrid, split, whole_rows_end
from exactreg.data.files.layout import holds_sample
from exactreg.progress import progress
from exactreg.textfiles import FilePath, byte_chunks, utf8_opener

T = TypeVar("T")
# Lines for the first chunk: more than the layout looks at.
_HEAD_LINES = 1000
# numpy releases the GIL, but too much else needs it for more threads to pay.
_THREADS = 2


class Chunks:
    """The rows of data in a file that can be read many times. Only a few chunks are in memory at once."""

    def __init__(self, path: FilePath, options: TextOptions, threaded: bool) -> None:
        self.path, self.options, self.threaded = path, options, threaded and _threads_can_start()
        self._open, self._size = utf8_opener(path)
        head, blocks = b"", self._blocks(lambda done: None)
        for block in blocks:
            head += block
            if _line_feeds(head.lstrip()) > _HEAD_LINES and holds_sample(head, options.delimiter):
                break
        layout = options.layout(head, path)
        self.delimiter = layout.delimiter
        top = b""
        for text, _ in self._texts(chain([head], blocks)):
            top += text
            if len(top) >= len(head):
                break
        self.heading, body = options.heading(split(top, self.delimiter), layout, path)
        self.first_line, self.filled_at_top = int(body.lines[0]), self.heading.filled(body)

    def map(self, work: Callable[[FieldGrid], T], label: str) -> Generator[T, None, None]:
        """The work's result for each chunk that has rows, in order."""

        def run(text: bytes, line: int) -> list[T]:
            grid = split(text, self.delimiter, line)
            if line < self.first_line:
                grid = grid.take(grid.lines >= self.first_line)
            return [work(grid)] if len(grid) else []

        pending: deque[Future[list[T]]] = deque()
        with progress(label, self._size, "B") as advance, ThreadPoolExecutor(_THREADS) as pool:
            for count, (text, line) in enumerate(self._texts(self._blocks(advance))):
                # The first chunk runs alone, so that a refusal there waits for no other.
                if not count or not self.threaded:
                    yield from run(text, line)
                    continue
                pending.append(pool.submit(run, text, line))
                if len(pending) > _THREADS:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()

    def _lines(self, advance: Callable[[float], object]) -> Iterator[bytes]:
        """Blocks of whole lines. The last has no line feed, and may be empty."""
        rest: list[bytes | memoryview] = []
        with self._open() as file:
            if file.read(len(BOM_UTF8)) != BOM_UTF8:
                file.seek(0)
            for block in byte_chunks(file):
                advance(len(block))
                # A carriage return at the very end may be half of a line end.
                if end := block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1:
                    yield with_line_feeds(b"".join([*rest, memoryview(block)[:end]]))
                    rest = []
                rest.append(block[end:])
        yield with_line_feeds(b"".join(rest)).removesuffix(END_OF_FILE)

    def _blocks(self, advance: Callable[[float], object]) -> Iterator[bytes]:
        """Blocks of lines, with those that are not data emptied."""
        options, line = self.options, 1
        for text in self._lines(advance):
            if line == 1:
                options.obey_sep_line(text)
            yield options.blanked(text, line)
            if line <= max([1, options.skip, *options.dropped]):
                line += _line_feeds(text)
        options.require_lines(line)

    def _texts(self, blocks: Iterator[bytes]) -> Iterator[tuple[bytes, int]]:
        """Texts of whole rows, each with the number of its first line."""
        line, rest = 1, []
        for block in blocks:
            rest.append(block)
            # A field that is open stays so until there is another quote.
            if not block.endswith(b"\n") or (len(rest) > 1 and b'"' not in block):
                continue
            text = b"".join(rest)
            end = whole_rows_end(text, self.delimiter)
            text, rest = text[:end], [text[end:]] if end < len(text) else []
            if text:
                yield text, line
                line += _line_feeds(text)
        if text := b"".join(rest):
            yield text, line


def _threads_can_start() -> bool:
    """In a browser they cannot."""
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(lambda: True).result()
    except RuntimeError:
        return False


def _line_feeds(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
