"""Proofreading a long booklet, as a whole process."""

import json
import re
import tempfile
from pathlib import Path

from benchmarks.cases import Case
from benchmarks.processes import python

_BOOKLET = Path(__file__).parents[2] / "derivations" / "booklet.tex"
_FOLDER = tempfile.TemporaryDirectory()


def _lengthened() -> Path:
    """The project's booklet has fewer than 30 pages, so every second chapter stands twice."""
    text, end, _ = _BOOKLET.read_text("utf-8").partition(r"\endgroup")
    chapters = re.split(r"(?m)^(?=\\subsection\*)", text)[1:]
    path = Path(_FOLDER.name, "booklet.tex")
    path.write_text(f"{text}{''.join(chapters[1::2])}{end}\\end{{document}}\n", "utf-8")
    return path


def _proved(path: Path) -> list[int]:
    report = python("-m", "exactreg", "proofread", str(path), "--format", "json").stdout
    return [json.loads(report)["counts"]["proved"]]


CASES = [Case("`exactreg proofread`, a booklet of 30 pages, whole process", _lengthened, _proved, limit=20)]
