"""Numbered equations, theorems and lists of contents."""

import pickle

import pytest

from exactreg import document as doc
from exactreg.document.labels import Label, continued, in_chapter

X = doc.Symbol("x")
FIRST, SECOND = (Label("equation", number, "({})") for number in (1, 2))
BLOCKS = [
    doc.Theorem(["Theorem ", Label("theorem", 1)], [doc.Equation(doc.equals(X, 1), FIRST)]),
    doc.Chain(X, [doc.ChainStep(X + 0, ["by ", FIRST]), doc.ChainStep(1, "", "=", SECOND)]),
]


@pytest.mark.parametrize("format", ["text", "latex", "markdown", "html"])
def test_numbers_run_on_in_every_format(format):
    text = doc.Document("", [*BLOCKS, *continued(BLOCKS, after=BLOCKS)]).render(format)
    assert [text.count(f"({number})") for number in range(1, 6)] == [2, 1, 2, 1, 0]
    assert "Theorem 1" in text and "Theorem 2" in text


def test_a_tag_stands_in_the_margin_of_its_own_line():
    lines = str(doc.Document("", in_chapter(BLOCKS, 3))).split("\n")
    assert lines[0] == "Theorem 3.1" and lines[-1].split() == ["=", "1", "(3.2)"] and len(lines[-1]) == 80
    assert pickle.loads(pickle.dumps(SECOND)).number == 2
