"""Saving a document in the format that a file's extension names."""

import errno
import os
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path

from exactreg.errors import ExactregError

EXTENSIONS = {
    ".txt": "text",
    ".json": "json",
    ".md": "markdown",
    ".qmd": "markdown",
    ".html": "html",
    ".htm": "html",
    ".tex": "latex",
    ".pdf": "latex",
    ".docx": "word",
}


def save(path: str | os.PathLike[str], render: Callable[[str], str]) -> None:
    """`render` gives the whole file's text in the format that it is passed."""
    extension = Path(path).suffix.lower()
    if extension not in EXTENSIONS:
        raise ExactregError(
            f"Cannot tell a format from the name '{path}'. End it in {', '.join(EXTENSIONS)}."
        )
    text = render(EXTENSIONS[extension]) + "\n"
    if extension in (".pdf", ".docx"):
        from exactreg.document import programs

        write_whole(path, programs.pdf(text) if extension == ".pdf" else programs.docx(text))
    else:
        write_whole(path, text.encode(errors="backslashreplace"))


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace a file in one step, or write into a pipe or a device. A symbolic link is followed."""
    try:
        target = Path(os.path.expanduser(path))
        try:
            old = target.stat()
        except FileNotFoundError:
            old = None
        if old is None or stat.S_ISREG(old.st_mode):
            _replace(Path(os.path.realpath(target)), content, old)
        else:
            target.write_bytes(content)
    except (OSError, ValueError) as error:
        raise ExactregError(f"Cannot write '{path}': {getattr(error, 'strerror', None) or error}.") from error


def _replace(target: Path, content: bytes, old: os.stat_result | None) -> None:
    """Write beside the target and rename, so that a failure leaves the old file whole."""
    # Renaming asks only for the folder's permission, and would overwrite a protected file.
    if old and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".exactreg-") as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(content)
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        if old:
            draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(target)
