"""Reads a text file in any of the encodings that editors and spreadsheets save."""

import codecs
import io
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from exactreg.errors import ExactregError

FilePath = str | os.PathLike[str]
CHUNK_BYTES = 1 << 22
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: FilePath, most_bytes: int | None = None) -> str:
    """The file's text, with its line ends as they are. "-" is standard input."""
    with _opened(path) as file:
        raw = file.read(-1 if most_bytes is None else most_bytes + 1)
    if most_bytes is not None and len(raw) > most_bytes:
        raise ExactregError(f"{path} is too large: the limit is {most_bytes:,} bytes.")
    from charset_normalizer import from_bytes  # slow to import

    # With no sample to judge by, validity decides. Judged as prose, a UTF-8 table can lose to Windows-1252.
    best = from_bytes(raw, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if best is None or "\0" in str(best):
        raise ExactregError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252 throughout.")
    return str(best)


def is_long(path: FilePath) -> bool:
    """Whether this is a file of several chunks."""
    location = os.path.expanduser(path)
    return path != "-" and os.path.isfile(location) and os.path.getsize(location) > 2 * CHUNK_BYTES


def is_pipe(path: FilePath) -> bool:
    """Whether this is standard input, or something else that can be read only once."""
    return path == "-" or (os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode))


def utf8_opener(path: FilePath) -> tuple[Callable[[], AbstractContextManager[BinaryIO]], int]:
    """A way to open the text as UTF-8 many times, and its size. Only a file in UTF-8 can stay on disk."""
    if _is_utf8(path):
        return partial(_opened, path), os.path.getsize(os.path.expanduser(path))
    content = read_text(path).encode()
    return partial(io.BytesIO, content), len(content)


def _is_utf8(path: FilePath) -> bool:
    with _opened(path) as file:
        try:
            return not any("\0" in text for text in codecs.iterdecode(byte_chunks(file), "utf-8"))
        except UnicodeDecodeError:
            return False


def byte_chunks(file: BinaryIO) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK_BYTES), b"")


@dataclass(frozen=True)
class _Copy(os.PathLike[str]):
    """A temporary file that messages call by the name of its original."""

    original: FilePath
    location: str

    def __fspath__(self) -> str:
        return self.location

    def __str__(self) -> str:
        return str(self.original)


@contextmanager
def rereadable(path: FilePath) -> Iterator[FilePath]:
    """The path itself, or for standard input or a pipe, that of a temporary copy."""
    if not is_pipe(path):
        yield path
        return
    with temporary_copy(path, _blocks_of(path)) as copy:
        yield copy


def _blocks_of(path: FilePath) -> Iterator[bytes]:
    with _opened(path) as file:
        yield from byte_chunks(file)


@contextmanager
def temporary_copy(path: FilePath, blocks: Iterable[bytes]) -> Iterator[FilePath]:
    """A file of these blocks, which stands for the path."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="exactreg-") as folder:
        copy = _Copy(path, os.path.join(folder, "input" + Path(path).suffix))
        try:
            with open(copy, "wb") as target:
                target.writelines(blocks)
        except OSError as error:
            raise ExactregError(f"Cannot make a temporary copy of {path}: {error.strerror}.") from None
        yield copy


@contextmanager
def _opened(path: FilePath) -> Iterator[BinaryIO]:
    if not isinstance(path, str | os.PathLike):
        raise ExactregError(f"The path must be a string or a Path, not {type(path).__name__}.")
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).expanduser().open("rb") as file:
            yield file
    except (OSError, ValueError, RuntimeError) as error:
        raise ExactregError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
