"""Saving a document in the format that a file's extension names."""

import errno
import os
import shutil
import stat
import subprocess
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
}
TEX_SECONDS = 300


def save(path: str | os.PathLike[str], render: Callable[[str], str]) -> None:
    """`render` gives the whole file's text in the format that it is passed."""
    extension = Path(path).suffix.lower()
    if extension not in EXTENSIONS:
        raise ExactregError(
            f"Cannot tell a format from the name '{path}'. End it in {', '.join(EXTENSIONS)}."
        )
    content = (render(EXTENSIONS[extension]) + "\n").encode(errors="backslashreplace")
    write_whole(path, _pdf(content) if extension == ".pdf" else content)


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


def _pdf(latex: bytes) -> bytes:
    program = shutil.which("pdflatex")
    if program is None:
        raise ExactregError(
            "A PDF needs pdflatex, which is not on the PATH. Install TeX Live, MacTeX or MiKTeX (on Debian: "
            "apt install texlive-latex-recommended lmodern), or save as .tex or .html."
        )
    command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    # A fixed date keeps the bytes the same from run to run.
    environment = {"SOURCE_DATE_EPOCH": "0", **os.environ}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.tex").write_bytes(latex)
        # A table that runs over pages learns its column widths on the first pass.
        for _ in range(2):
            try:
                run = subprocess.run(
                    command, cwd=folder, env=environment, input=b"", capture_output=True, timeout=TEX_SECONDS
                )
            except subprocess.TimeoutExpired:
                raise ExactregError(
                    f"pdflatex did not finish in {TEX_SECONDS} s. Save as .tex instead."
                ) from None
            log = run.stdout.decode(errors="replace")
            if run.returncode:
                causes = (line[2:] for line in log.splitlines() if line.startswith("! "))
                raise ExactregError(f"pdflatex failed: {next(causes, 'no reason given')}")
            if "Rerun" not in log:
                break
        return Path(folder, "page.pdf").read_bytes()
