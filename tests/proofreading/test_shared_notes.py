"""The targets on excerpts from public lecture notes, whose steps are model-labelled."""

import json
from collections import Counter
from pathlib import Path

import pytest

import exactreg as er

NOTES = Path(__file__).parents[3] / "shared" / "data" / "notes"
FOUND = ("wrong", "doubtful")

pytestmark = pytest.mark.skipif(not NOTES.is_dir(), reason="needs ../shared")


def statuses(entry, key):
    report = er.proofread(NOTES / entry[key], NOTES / entry["model"])
    assert all(step.counterexample for step in report if step.status == "wrong")
    return {(step.line, step.relation.nth): step.status for step in report}


def places(steps):
    return [(step["line"], step["nth"]) for step in steps]


@pytest.fixture(scope="module")
def index():
    return json.loads((NOTES / "index.json").read_text(encoding="utf-8"))


def test_true_steps_are_proved_and_real_slips_are_found(index):
    counts = {}
    for entry in index:
        found = statuses(entry, "file")
        for step, place in zip(entry["steps"], places(entry["steps"])):
            counts.setdefault(step["label"], Counter())[found[place]] += 1
    holds, errors = counts["holds"], counts.pop("error")
    assert holds["proved"] >= 0.85 * holds.total()
    assert not errors["proved"] and errors["wrong"] + errors["doubtful"] > errors.total() / 2
    assert sum(each["wrong"] for each in counts.values()) <= 2


def test_planted_slips_are_found(index):
    caught, alarms = [], 0
    for entry in index:
        found = statuses(entry, "seeded_file")
        false = set(places(step for step in entry["steps"] if step["label"] == "error"))
        for slip in entry["seeded_details"]:
            false.update(places(slip["false_steps"]))
            caught.append(any(found[place] in FOUND for place in places(slip["false_steps"])))
        assert all(found[place] != "proved" for place in false)
        alarms += sum(status == "wrong" for place, status in found.items() if place not in false)
    assert sum(caught) >= 0.75 * len(caught) and alarms <= 2
