"""The prover: the typical claim of each corpus, and a whole process."""

import json
import statistics
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import exactreg as er
from benchmarks.cases import Case
from benchmarks.processes import TWICE_IMPORTING_SYMPY, exit_code

_CASES = Path(__file__).parents[2] / "tests" / "cases"
_FOLDER = tempfile.TemporaryDirectory()


def _lines(path: str) -> list[str]:
    return (_CASES / path).read_text("utf-8").splitlines()


def _median_file(texts: Iterable[str], suffix: str) -> Path:
    """The file of the claim whose time, from text to checked verdict, is the median."""
    paths = []
    for number, text in enumerate(texts):
        paths.append(Path(_FOLDER.name, f"{number}{suffix}"))
        paths[-1].write_text(text, "utf-8")
    seconds = [min(_seconds(path) for _ in range(2)) for path in paths]
    return paths[seconds.index(statistics.median_high(seconds))]


def _seconds(path: Path) -> float:
    start = time.perf_counter()
    er.verify_file(path)
    return time.perf_counter() - start


def _textbook() -> Path:
    records = map(json.loads, _lines("textbook/statements.jsonl"))
    return _median_file((record["text"] for record in records if record["text"]), ".claims")


CASES = [
    Case(
        "`verify`, median claim of the matrix corpus",
        lambda: _median_file(_lines("claims/claims.jsonl"), ".json"),
        er.verify_file,
        limit=0.05,
    ),
    Case("`verify`, median textbook statement", _textbook, er.verify_file, limit=0.05),
    Case(
        '`exactreg verify "tr(M) = n - k"`, whole process',
        lambda: None,
        lambda _: exit_code("-m", "exactreg", "verify", "tr(M) = n - k"),
        [TWICE_IMPORTING_SYMPY],
    ),
]
