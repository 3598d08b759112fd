"""The project's own derivations proofread clean."""

from pathlib import Path

import pytest

import exactreg as er

FOLDER = Path(__file__).parents[2] / "derivations"


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.tex")), ids=lambda path: path.stem)
def test_no_step_is_wrong(path):
    report = er.proofread(path)
    assert not report.unread
    assert not [step for step in report if step.status == "wrong"]
    if not path.stem.startswith("example"):  # These calculate with rounded numbers.
        assert not report.counts["doubtful"]


def test_a_slip_in_one_is_found(tmp_path):
    text = (FOLDER / "hat-matrix.tex").read_text("utf-8")
    assert r"I - 2\,H + HH" in text
    (tmp_path / "slip.tex").write_text(text.replace(r"I - 2\,H + HH", r"I + 2\,H + HH"), "utf-8")
    assert er.proofread(tmp_path / "slip.tex").counts["wrong"]


def test_a_named_assumption_that_is_not_usual_casts_doubt(tmp_path):
    text = (FOLDER / "hat-matrix.tex").read_text("utf-8").replace("{Full rank.}", "{Orthogonal design.}")
    (tmp_path / "slip.tex").write_text(text.replace(r"I - 2\,H + HH", r"I + 2\,H + HH"), "utf-8")
    counts = er.proofread(tmp_path / "slip.tex").counts
    assert counts["doubtful"] and not counts["wrong"]
