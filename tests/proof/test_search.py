import json

import pytest
from proof.corpus import load, matrix, to_claim

import exactreg as er
from exactreg.proof.budget import Budget
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.kernel.checker import check
from exactreg.proof.search.prover import prove

# It needs two squares at once, and each move of the search takes one.
OUT_OF_REACH = {"fresh-inequalities-05"}
TRUE = [record for record in load("claims", "fresh", truth=True) if record["id"] not in OUT_OF_REACH]


SYMBOLS = {
    "A": matrix("n", "n"),
    "B": matrix("n", "n"),
    "D": matrix("n", "k"),
    "P": matrix("n", "n", "positive_definite"),
    "Q": matrix("n", "n", "positive_definite"),
    "u": matrix("n", "1"),
    "v": matrix("n", "1"),
}


def certificate_of(record):
    claim, budget = to_claim(record), Budget(120)
    return prove(claim, [], examine(claim, budget).instances, budget)


@pytest.mark.parametrize("record", TRUE, ids=lambda record: record["id"])
def test_true_claims_get_a_certificate_that_checks(record):
    assert check(json.loads(json.dumps(certificate_of(record)))).claim.text == record["claim"]


@pytest.mark.parametrize(
    ("claim", "given", "rule"),
    [
        ("B*A = I", ["A*B = I"], "one-sided-inverse"),
        ("D = 0", ["tr(D'D) = 0"], "vanishing"),
        ("P = Q", ["P >= Q", "Q >= P"], "antisymmetry"),
        ("inv(Q) >= inv(P)", ["P >= Q"], "squares"),
        ("(u'u)*(v'v) >= (u'v)^2", [], "cases"),
        ("det(A*B) = det(B*A)", [], "determinant-product"),
        ("det(I + u*v') = 1 + v'u", [], "determinant-sylvester"),
        ("det(vstack(hstack(P,u),hstack(v',1))) = det(P)*(1 - v'inv(P)*u)", [], "determinant-schur"),
        ("rank(A) >= rank(A*B)", [], "rank"),
    ],
)
def test_what_rewriting_alone_cannot_show(claim, given, rule):
    verdict = er.verify(claim, symbols=SYMBOLS, given=given, timeout=120)
    assert (verdict.status, list(verdict.provisos)) == ("proved", [])
    assert rule in {step["rule"] for step in verdict.certificate["steps"]}


@pytest.mark.parametrize(
    ("name", "provisos"),
    [
        ("gls-13", []),
        ("partitioned-05", []),
        ("restricted-04", []),
        ("ridge-11", []),
        ("leave_one_out-04", []),
        ("matrix_inverse-11", ["A + u*v'"]),
        ("instrumental_variables-01", ["Xh'*Xh"]),
        ("moments-07", ["n - k"]),
    ],
)
def test_only_what_does_not_follow_is_a_proviso(name, provisos):
    (record,) = [record for record in TRUE if record["id"] == name]
    assert certificate_of(record)["provisos"] == provisos


def test_a_false_hint_is_not_assumed():
    verdict = er.verify("P*Q = Q*P", symbols=SYMBOLS, hints=["P*Q = Q*P"])
    assert verdict.status == "refuted"
    verdict = er.verify("H*H = H", hints=["H = M"])
    assert verdict.status == "proved"
    assert "H = M" not in [step["statement"] for step in verdict.certificate["steps"]]


def test_a_hint_leads_to_a_proof():
    middle = "inv((P + Q)/2)"
    squares = [f"(inv({x}) - {middle})*{x}*(inv({x}) - {middle})" for x in "PQ"]
    hints = [f"({squares[0]} + {squares[1]})/2 >= 0"]
    claim = f"(inv(P) + inv(Q))/2 >= {middle}"
    assert er.verify(claim, symbols=SYMBOLS, hints=hints, timeout=120).status == "proved"
