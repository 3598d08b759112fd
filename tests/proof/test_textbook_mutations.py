"""Textbook statements with one thing changed get no verdict that an independent evaluator contradicts."""

import importlib.util
import json
import random
import re

import pytest
from reference import SHARED

import exactreg as er

FOLDER = SHARED / "textbook"
# Each changes a sign, a constant, a degree of freedom, a power, an index or a relation.
CHANGES = [
    (r" \+ ", " - "),
    (r" - ", " + "),
    (r"(?<![\w^])2\b", "3"),
    (r"(?<![\w^])1\b", "2"),
    (r"(?<![\w^])0\b", "1"),
    (r"(?<=[(/ ,])n\b(?!\))", "(n+1)"),
    (r"\^2", ""),
    (r"(?<=[\w)])/(?=[\w(])", "/2/"),
    (r" = (?![(])", " = 2*"),
    (r" ~ ", "*2 ~ "),
    (r">=", "<="),
    (r"<=", ">="),
    (r"argmin", "argmax"),
    (r"_i\b", "_j"),
]


def mutants(text):
    *lines, claim = text.splitlines()
    for pattern, replacement in CHANGES:
        for match in re.finditer(pattern, claim):
            yield "\n".join([*lines, claim[: match.start()] + replacement + claim[match.end() :]])
    for at, line in enumerate(lines):
        givens = re.split(r", (?![^()]*\))", line.removeprefix("given ")) if line.startswith("given ") else []
        for dropped in givens:
            kept = [f"given {each}" for each in givens if each != dropped]
            yield "\n".join([*lines[:at], *kept, *lines[at + 1 :], claim])


def sample(seed, count):
    records = map(json.loads, (FOLDER / "statements.jsonl").read_text(encoding="utf-8").splitlines())
    texts = [mutant for each in records if each["truth"] and each["text"] for mutant in mutants(each["text"])]
    return random.Random(seed).sample(texts, len(texts))[:count]


def load_oracle():
    spec = importlib.util.spec_from_file_location("oracle", FOLDER / "oracle.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def status_of(text, folder):
    path = folder / "mutant.claims"
    path.write_text(text + "\n", encoding="utf-8")
    try:
        verdict = er.verify_file(path)[0]
    except er.ExactregError:
        return "refused"
    # The oracle does not know the proviso that an optimum lies in its domain.
    return "excused" if "argm" in text and verdict.provisos else verdict.status


@pytest.mark.skipif(not FOLDER.exists(), reason="../shared/data/textbook is absent")
def test_verdicts_on_mutants_agree_with_the_oracle(tmp_path):
    pytest.importorskip("scipy")
    oracle, decided = load_oracle(), 0
    for text in sample(seed=1, count=30):
        status = status_of(text, tmp_path)
        if status not in ("proved", "refuted"):
            continue
        try:
            held, failed, _ = oracle.judge(text)
        except (ArithmeticError, LookupError, TypeError, ValueError):  # It cannot judge every mutant.
            continue
        # The oracle draws no tiny numbers, so it can miss a counterexample to an inequality.
        missed = status == "refuted" and not failed and re.search("[<>]", text.splitlines()[-1])
        if (held or failed) and not missed:
            assert bool(failed) == (status == "refuted"), text
            decided += 1
    assert decided >= 20
