"""A compressed file as a temporary plain one, which every reader can then take, whole or in chunks."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO

from exactreg.errors import ExactregError
from exactreg.textfiles import CHUNK_BYTES, FilePath, temporary_copy

# Tables of real data shrink by far less. A file that grows by more was built to fill the disk.
MOST_GROWTH = 100
ALWAYS_UNPACKED_BYTES = 1 << 28
_SIGNATURES = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d1AY&SY", "lzma": rb"\xfd7zXZ", "zipfile": rb"PK\x03\x04"}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml", "[Content_Types].xml"}


def first_bytes(path: FilePath) -> bytes:
    """None are taken from a pipe. The reader that comes next says what is wrong with a path."""
    with suppress(OSError, TypeError, ValueError):
        if path != "-" and os.path.isfile(location := os.path.expanduser(path)):
            with open(location, "rb") as file:
                return file.read(512)
    return b""


def compression(path: FilePath) -> str | None:
    """The module that unpacks this file, if it is compressed. A workbook is a zip archive, but is not."""
    start = first_bytes(path)
    module = next((module for module, begins in _SIGNATURES.items() if re.match(begins, start)), None)
    return None if module == "zipfile" and _may_be_workbook(os.path.expanduser(path)) else module


@contextmanager
def unpacked(path: FilePath) -> Iterator[FilePath]:
    """The path itself, or for a compressed file, that of a temporary plain copy."""
    if (module := compression(path)) is None:
        yield path
        return
    with temporary_copy(path, _blocks(path, module)) as copy:
        if compression(copy):
            raise ExactregError(f"{path} is compressed twice. Unpack it once.")
        yield copy


def _blocks(path: FilePath, module: str) -> Iterator[bytes]:
    location = os.path.expanduser(path)
    limit, size = max(ALWAYS_UNPACKED_BYTES, MOST_GROWTH * os.path.getsize(location)), 0
    try:
        with _only_member(path) if module == "zipfile" else import_module(module).open(location) as file:
            while block := file.read(CHUNK_BYTES):
                if (size := size + len(block)) > limit:
                    raise ExactregError(
                        f"{path} unpacks to over {MOST_GROWTH} times its size and over "
                        f"{ALWAYS_UNPACKED_BYTES >> 20} MiB, which is the limit. If you trust it, unpack it."
                    )
                yield block
    except ExactregError:
        raise
    except Exception as error:  # Each library has errors of its own, with no common base.
        raise ExactregError(f"Cannot unpack {path}: {str(error).rstrip('.')}.") from None


@contextmanager
def _only_member(path: FilePath) -> Iterator[IO[bytes]]:
    import zipfile

    with zipfile.ZipFile(os.path.expanduser(path)) as archive:
        # macOS adds hidden files of its own.
        members = [each for each in archive.infolist() if not re.search(r"(^|/)(\.[^/]*)?$", each.filename)]
        if len(members) != 1:
            raise ExactregError(
                f"{path} is a zip archive of {len(members):,} files. Unpack it, and give the one to read."
            )
        if members[0].flag_bits & 1:
            raise ExactregError(f"{path} needs a password. Unpack it.")
        # zipfile puts no bound on what one step of the other methods gives.
        if members[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ExactregError(f"{path} is a zip archive that does not use the usual method. Unpack it.")
        with archive.open(members[0]) as file:
            yield file


def _may_be_workbook(location: str) -> bool:
    import zipfile

    try:
        with zipfile.ZipFile(location) as archive:
            return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return not location.lower().endswith(".zip")  # Either reader describes the damage.
