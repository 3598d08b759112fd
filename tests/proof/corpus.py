"""The labelled claims in claims/, for tests: `from proof.corpus import load, to_claim`."""

import json
from pathlib import Path

from reference import CASES

from exactreg.proof.budget import Budget
from exactreg.proof.conclusions import concluded
from exactreg.proof.kernel import checker
from exactreg.proof.language.claim import declare
from exactreg.proof.migration import migrated
from exactreg.proof.retired import Retired

FILES = {
    "claims": CASES / "claims" / "claims.jsonl",
    "traps": CASES / "claims" / "traps.jsonl",
    "fresh": Path(__file__).parent / "claims" / "fresh.jsonl",
}


def load(*names, truth=None):
    """The records of the named files (all, by default), or only the true or the false ones."""
    paths = [FILES[name] for name in names or FILES]
    records = [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines()]
    return [record for record in records if truth in (None, record["truth"])]


def matrix(rows, columns, *assume):
    return {"shape": [rows, columns], "assume": list(assume)}


def declarations(record):
    return {key: record.get(key) for key in ("dims", "symbols", "let", "given")}


def replay(certificate):
    """What the kernel finds a certificate of either version to show, with no look for an instance."""
    typed = None
    if type(certificate.get("version")) is int and certificate["version"] == 1:
        certificate, typed = migrated(certificate, Budget(60))
    return concluded(checker.check(certificate, None, *([Retired] if typed else [])), certificate, typed)


def to_claim(record):
    return declare(record["claim"], **declarations(record))
