"""Reads a text file in any of the encodings that editors and spreadsheets save."""

import codecs
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from exactreg.errors import ExactregError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

FilePath = str | os.PathLike[str]
CHUNK_BYTES = 1 << 22
_BLOCK_BYTES = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Pairs of bytes, the last of them ASCII: such a run ends between characters in each of the encodings.
_TO_A_CHARACTERS_END = re.compile(rb"(?s)(?:..)*?.[\0-\x7f]|.*")


def read_text(path: FilePath, most_bytes: int | None = None) -> str:
    """The file's text, with its line ends as they are. "-" is standard input."""
    with _opened(path) as file:
        raw = file.read(-1 if most_bytes is None else most_bytes + 1)
    if most_bytes is not None and len(raw) > most_bytes:
        raise ExactregError(f"{path} is too large: the limit is {most_bytes:,} bytes.")
    return str(_reading(raw, path))


def is_long(path: FilePath) -> bool:
    """Whether this is a file of several chunks."""
    location = os.path.expanduser(path)
    return path != "-" and os.path.isfile(location) and os.path.getsize(location) > 2 * CHUNK_BYTES


def is_pipe(path: FilePath) -> bool:
    """Whether this is standard input, or something else that can be read only once."""
    return path == "-" or (os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode))


def encoding_of(path: FilePath) -> str:
    """The encoding of a long file, which is that of its first block that is not all ASCII."""
    with _opened(path) as file:
        for block in iter(partial(file.read, _BLOCK_BYTES), b""):
            if not block.isascii():
                return _reading(block + _TO_A_CHARACTERS_END.findall(file.read(1024))[0], path).encoding
    return "ascii"


def utf8_blocks(path: FilePath, encoding: str) -> Iterator[tuple[bytes, int]]:
    """The text as UTF-8, a chunk at a time, each with the number of bytes that it took in the file."""
    decode = codecs.getincrementaldecoder(encoding)().decode
    with _opened(path) as file:
        while raw := file.read(CHUNK_BYTES):
            block = raw if encoding == "ascii" else decode(raw).encode()
            if b"\0" in block:
                raise _not_text(path)
            yield block.removeprefix(codecs.BOM_UTF8) if file.tell() == len(raw) else block, len(raw)
        decode(b"", final=True)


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
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory(prefix="exactreg-") as folder:
        copy = _Copy(path, os.path.join(folder, "input" + Path(path).suffix))
        with _opened(path) as source, open(copy, "wb") as target:
            shutil.copyfileobj(source, target, _BLOCK_BYTES)
        yield copy


@contextmanager
def _opened(path: FilePath) -> Iterator[BinaryIO]:
    if not isinstance(path, str | os.PathLike):
        raise ExactregError(f"The path must be a string or a Path, not {type(path).__name__}.")
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).expanduser().open("rb") as file:
            yield file
    except UnicodeDecodeError:
        raise _not_text(path) from None
    except (OSError, ValueError, RuntimeError) as error:
        raise ExactregError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def _reading(raw: bytes, path: FilePath) -> "CharsetMatch":
    from charset_normalizer import from_bytes  # slow to import

    # With no sample to judge by, validity decides. Judged as prose, a UTF-8 table can lose to Windows-1252.
    reading = from_bytes(
        raw, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if reading is None or "\0" in str(reading):
        raise _not_text(path)
    return reading


def _not_text(path: FilePath) -> ExactregError:
    return ExactregError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252 throughout.")
