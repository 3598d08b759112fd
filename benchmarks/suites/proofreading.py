"""Proofreading a long booklet, as a whole process."""

import json
from pathlib import Path

from benchmarks.cases import Case
from benchmarks.processes import python

_BOOKLET = Path(__file__).parents[2] / "derivations" / "booklet.tex"


def _proved(path: Path) -> list[int]:
    report = python("-m", "exactreg", "proofread", str(path), "--format", "json").stdout
    return [json.loads(report)["counts"]["proved"]]


CASES = [
    Case("`exactreg proofread`, a booklet of 36 pages, whole process", lambda: _BOOKLET, _proved, limit=20)
]
