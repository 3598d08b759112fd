"""The rule for optima refuses each way in which its argument could fail."""

import pytest
from proof.corpus import matrix
from proof.soundness import Case, follows

SYMBOLS = {
    "a": matrix("1", "1"),
    "c": matrix("1", "1"),
    "s": matrix("1", "1", "positive"),
    "y": {**matrix("1", "1"), "random": {"mean": "c", "cov": "s"}},
}


def accepted(claim, parts, premises=(), cited=()):
    theory = {"claim": claim, "dims": [], "symbols": SYMBOLS, "let": {"d": "a"}}
    return follows(Case("optimum", claim, "", list(premises), {"parts": parts}, theory, list(cited)), claim)


def test_an_abbreviation_may_hold_a_variable():
    assert accepted("argmin((d - 1)^2,a,1)", [{"side": "a - 1"}])
    assert not accepted("argmin((a - 1)^2 + d,a,1)", [{"side": "a - 1"}])
    assert not accepted("argmin((a - d)^2,a,d)", [{"side": "a - d"}])


def test_a_maximum_is_not_a_minimum():
    assert accepted("argmax(-a^2,a,0)", [{"side": "a"}])
    assert not accepted("argmax(a^2,a,0)", [{"side": "a"}])


@pytest.mark.parametrize(
    ("claim", "sides", "premises", "cited"),
    [
        ("argmin((a^2 - 1)^2,a,1)", ["a^2 - 1"], [], []),
        ("argmin((a + c)^2,a,c,0,0)", ["a + c"], [], []),
        ("argmin(0*a,a,a)", ["a - a"], [], []),
        ("argmin((a - c)^2 + 0*c,a,c,c,c)", ["a - c", "c - c"], [], []),
        ("argmin(a^3,a,0)", ["a"], ["a^3 = a^2"], [1]),
        ("argmin(a^2,a,0)", ["a"], ["a >= 2"], []),
        ("argmin((y - 1)^2,y,1)", ["y - 1"], [], []),
        ("argmin(c^2 + E(y),c,0)", ["c"], [], []),
        ("argmin(a^2 + diff(a^2,a),a,0)", ["a"], [], []),
        ("argmin((a - y)^2 + E(a)*0,a,y)", ["a - y"], [], []),
    ],
    ids=[
        "two optima",
        "a line of optima",
        "the point is the variable",
        "the point holds another variable",
        "a given makes the parts add up",
        "a given excludes the point",
        "a random variable",
        "a mean moves with the variable",
        "under a derivative",
        "a random point under a mean",
    ],
)
def test_a_faulty_argument_is_refused(claim, sides, premises, cited):
    assert not accepted(claim, [{"side": side} for side in sides], premises, cited)


def test_a_square_settles_only_a_positive_variable():
    assert accepted("argmin((s^2 - 1)^2,s,1)", [{"side": "s^2 - 1"}])
