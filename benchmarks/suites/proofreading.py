"""Proofreading a long booklet, as a whole process."""

import json
import tempfile
from pathlib import Path

from benchmarks.cases import Case
from benchmarks.processes import python

_BOOKLET = Path(__file__).parents[2] / "derivations" / "booklet.tex"
_FOLDER = tempfile.TemporaryDirectory()


def _doubled() -> Path:
    """The project's booklet has fewer than 30 pages, so its text stands twice."""
    preamble, start, rest = _BOOKLET.read_text("utf-8").partition(r"\begin{document}")
    body, end, _ = rest.partition(r"\end{document}")
    path = Path(_FOLDER.name, "booklet.tex")
    path.write_text(f"{preamble}{start}{body}\\clearpage{body}{end}\n", "utf-8")
    return path


def _proved(path: Path) -> list[int]:
    report = python("-m", "exactreg", "proofread", str(path), "--format", "json").stdout
    return [json.loads(report)["counts"]["proved"]]


CASES = [
    Case(
        "`exactreg proofread`, the booklet twice over (40 pages), whole process", _doubled, _proved, limit=20
    )
]
