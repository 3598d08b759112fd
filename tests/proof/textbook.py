"""Statements in textbook notation, and their verdicts."""

import json
import tempfile
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import exactreg as er
from exactreg.proof import budget

HERE = Path(__file__).parent


def _read(path):
    return [record for record in map(json.loads, path.read_text("utf-8").splitlines()) if record["text"]]


SOURCED = {each["id"]: each for each in _read(HERE.parent / "cases" / "textbook" / "statements.jsonl")}
RECALLED = {
    f"{path.stem}/{record['id']}": record
    for path in sorted(HERE.glob("claims/textbook-*.jsonl"))
    for record in _read(path)
}


def decided(text, seconds=30):
    """The budget runs on processor time, so that a loaded machine gives the same verdict."""
    clock = SimpleNamespace(monotonic=time.process_time)
    with tempfile.TemporaryDirectory() as folder, patch.object(budget, "time", clock):
        path = Path(folder) / "statement.claims"
        path.write_text(text + "\n", encoding="utf-8")
        [verdict] = er.verify_file(path, timeout=seconds)
    return verdict


# Only for the sourced statements, which several tests read. A verdict is large.
verdict_of = cache(decided)
