"""PDF and Word files, made by the programs that the user has installed."""

import io
import os
import re
import shutil
import subprocess
import tempfile
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path

from exactreg.errors import ExactregError

SECONDS = 300
# Nothing in a document is raw TeX, a citation or a setting for pandoc.
_MARKDOWN = (
    "markdown-raw_tex-latex_macros-citations-smart-yaml_metadata_block-pandoc_title_block-auto_identifiers"
)


def pdf(latex: str) -> bytes:
    """By pdflatex, unless another engine is there and sets more of the document's letters."""
    engine = _engine(latex)
    if shutil.which(engine) is None:
        raise ExactregError(
            "A PDF needs pdflatex, which is not on the PATH. Install TeX Live, MacTeX or MiKTeX (on Debian: "
            "apt install texlive-latex-recommended lmodern), or save as .tex or .html."
        )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.tex").write_bytes(latex.encode(errors="backslashreplace"))
        # Page numbers, and the widths of a table that runs over pages, are learnt on the pass before.
        for _ in range(3):
            run = _run(
                [engine, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "page.tex"], folder
            )
            log = run.stdout.decode(errors="replace")
            if run.returncode:
                causes = (line[2:] for line in log.splitlines() if line.startswith("! "))
                raise ExactregError(f"{engine} failed: {next(causes, 'no reason given')}")
            if "Rerun" not in log:
                break
        if not latex.isascii():
            _warn_of_code_points(log, engine)
        return Path(folder, "page.pdf").read_bytes()


def _warn_of_code_points(log: str, engine: str) -> None:
    from exactreg.document.tex_scripts import LACKING

    if LACKING in log:
        needs = "xelatex or lualatex (on Debian: apt install texlive-xetex), and " * (engine == "pdflatex")
        warnings.warn(
            f"Some letters print as code points in this PDF. Install {needs}a font for their script, such as "
            "Noto, or save as .html or .docx.",
            stacklevel=2,
        )


def docx(markdown: str) -> bytes:
    if shutil.which("pandoc") is None:
        raise ExactregError(
            "A Word file needs pandoc, which is not on the PATH. Install it from pandoc.org (on Debian: "
            "apt install pandoc), or save as .html or .md."
        )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.md").write_bytes(markdown.encode(errors="backslashreplace"))
        options = ["--from", _MARKDOWN, "--shift-heading-level-by=-2", "--columns=300"]
        run = _run(["pandoc", *options, "--output", "page.docx", "page.md"], folder)
        log = " ".join(run.stderr.decode(errors="replace").split())
        # pandoc only warns of a formula that it leaves as TeX.
        if (
            run.returncode
            or re.search("Could not convert TeX", log)
            or not Path(folder, "page.docx").exists()
        ):
            raise ExactregError(f"pandoc failed: {log[:300] or 'no reason given'}")
        return _in_schema_order(Path(folder, "page.docx"))


def _in_schema_order(path: Path) -> bytes:
    """Some versions of pandoc name a closing bracket too early, and LibreOffice then draws it as a )."""
    mended = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(mended, "w") as new:
        for entry in old.infolist():
            content = old.read(entry)
            if entry.filename == "word/document.xml":
                content = re.sub(rb"(<m:endChr [^>]*/>)(<m:sepChr [^>]*/>)", rb"\2\1", content)
            new.writestr(entry, content)
    return mended.getvalue()


def _engine(latex: str) -> str:
    if latex.isascii():
        return "pdflatex"
    from exactreg.document.tex_scripts import encodings_for, is_beyond_pdftex

    if is_beyond_pdftex(latex) or not all(_has(f"{name.lower()}enc.def") for name in encodings_for(latex)):
        for engine, needed in (("xelatex", "fontspec.sty"), ("lualatex", "luaotfload.sty")):
            if shutil.which(engine) and _has(needed):
                return engine
    return "pdflatex"


def _has(file: str) -> bool:
    return shutil.which("kpsewhich") is not None and _run(["kpsewhich", file], None).returncode == 0


def _run(command: Sequence[str], folder: str | None) -> subprocess.CompletedProcess[bytes]:
    # A fixed date keeps the bytes the same from run to run.
    environment = {"SOURCE_DATE_EPOCH": "0", **os.environ}
    program = os.path.abspath(shutil.which(command[0]) or command[0])
    try:
        return subprocess.run(
            [program, *command[1:]],
            cwd=folder,
            env=environment,
            input=b"",
            capture_output=True,
            timeout=SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ExactregError(
            f"{command[0]} did not finish in {SECONDS} s. Save as .tex or .html instead."
        ) from None
    except OSError as error:
        raise ExactregError(f"Cannot run {command[0]}: {error.strerror}.") from error
