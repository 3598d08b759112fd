"""The prover: the typical claim of the corpus, and a whole process."""

import statistics
import time
from pathlib import Path
from typing import Any

import exactreg as er
from benchmarks.cases import Case
from benchmarks.processes import TWICE_IMPORTING_SYMPY, exit_code
from exactreg.proof.language.files import read_claims

_CORPUS = Path(__file__).parents[2] / "tests" / "proof" / "claims" / "claims.jsonl"


def _median_claim() -> dict[str, Any]:
    """The claim whose time, from text to checked verdict, is the corpus's median."""
    claims = [
        {"claim": entry.claim.text, **entry.claim.declarations()} for entry in read_claims(_CORPUS).entries
    ]
    seconds = [min(_seconds(claim) for _ in range(3)) for claim in claims]
    return claims[seconds.index(statistics.median_high(seconds))]


def _seconds(claim: dict[str, Any]) -> float:
    start = time.perf_counter()
    er.verify(**claim)
    return time.perf_counter() - start


CASES = [
    Case("`verify`, median claim of the corpus", _median_claim, lambda claim: er.verify(**claim), limit=0.05),
    Case(
        '`exactreg verify "tr(M) = n - k"`, whole process',
        lambda: None,
        lambda _: exit_code("-m", "exactreg", "verify", "tr(M) = n - k"),
        [TWICE_IMPORTING_SYMPY],
    ),
]
