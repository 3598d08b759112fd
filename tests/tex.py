"""Checking that LaTeX compiles and stays on the page."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

# The narrowest line that a fragment is meant for, with only the packages that it asks for.
HOST = r"""\documentclass[11pt]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern,amsmath,booktabs,longtable}
\begin{document}
\input{fragment}
\end{document}
"""
FAULT = re.compile(r"^(?:!|Overfull|Missing character|LaTeX Warning: Command).*\n.*\n.*", re.MULTILINE)


def assert_compiles(latex_text: str) -> str:
    """pdflatex reports no error, overfull box or missing character. A fragment is set in an article.

    The result is the log.
    """
    program = shutil.which("pdflatex")
    if program is None:
        pytest.skip("pdflatex is not installed, so LaTeX output cannot be compiled")
    with tempfile.TemporaryDirectory() as folder:
        is_whole = latex_text.lstrip().startswith(r"\documentclass")
        Path(folder, "fragment.tex").write_text(latex_text, encoding="utf-8")
        Path(folder, "page.tex").write_text(latex_text if is_whole else HOST, encoding="utf-8")
        options = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "-draftmode"]
        run = subprocess.run([program, *options, "page.tex"], cwd=folder, capture_output=True, timeout=300)
        log = Path(folder, "page.log").read_text(encoding="utf-8", errors="replace")
    faults = FAULT.findall(log)
    assert not faults, "\n\n".join(faults[:5])
    assert run.returncode == 0, log[-2000:]
    return log


def assert_fits_slides(document) -> None:
    """TeX's shrinking of a frame is a last resort, and must not hide a bad estimate."""
    log = assert_compiles(document.to_latex(slides=True)).replace("\n", "")
    shrunk = re.findall(r"Frame (\d+) shrinks from ([\d.]+)pt to ([\d.]+)pt", log)
    assert [frame for frame, size, room in shrunk if float(room) < 0.85 * float(size)] == []
