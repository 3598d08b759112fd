import json

import pytest
from proof.corpus import load, matrix, to_claim

import exactreg as er
from exactreg.proof.budget import Budget
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.kernel.checker import check
from exactreg.proof.search.prover import prove

TRUE = load("claims", "fresh", truth=True)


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
    assert check(json.loads(json.dumps(certificate_of(record)))).theory.goals == to_claim(record).goals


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
        ("rank(A) >= rank(A*B)", [], "rank-bound"),
        ("tr(P) > 0", [], "trace-sign"),
        ("tr(P*Q) > 0", [], "trace-sign"),
        ("tr(D'D) > 0", ["full_column_rank(D)"], "trace-sign"),
        ("tr(A'A)*I >= A'A", [], "trace-bound"),
        ("tr(P)*tr(Q) >= tr(P*Q)", [], "trace-bound"),
        ("det(P + D*D') >= det(P)", [], "determinant-order"),
        ("det(I + A'A) >= 1", [], "determinant-order"),
        ("n - k >= 1", ["n > k"], "whole-number"),
        ("n > 1", ["n > k"], "whole-number"),
        ("inv(P) + inv(Q) >= 4*inv(P + Q)", [], "squares"),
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
    assert certificate_of(record)["provisos"] == [f"invertible({each})" for each in provisos]


@pytest.mark.parametrize(
    "claim",
    [
        "(1 - u'H*u)*e'e >= (u'e)^2",
        "inv(lam*H + mu*M) = H/lam + M/mu",
        "2*J + mu*C > 0",
        "lam*inv(V) + (1 - lam)*inv(W) >= inv(lam*V + (1 - lam)*W)",
    ],
)
def test_textbook_facts_need_no_hint_and_no_proviso(claim):
    weight, definite = matrix("1", "1", "positive"), matrix("n", "n", "positive_definite")
    symbols = {
        "u": matrix("n", "1", "basis_vector"),
        "lam": weight,
        "mu": weight,
        "V": definite,
        "W": definite,
    }
    verdict = er.verify(claim, symbols=symbols, given=["lam < 1"], standard=True, timeout=120)
    assert (verdict.status, verdict.provisos) == ("proved", [])


def test_a_false_hint_is_not_assumed():
    verdict = er.verify("P*Q = Q*P", symbols=SYMBOLS, hints=["P*Q = Q*P"])
    assert verdict.status == "refuted"
    verdict = er.verify("H*H = H", hints=["H = M"])
    assert verdict.status == "proved"
    assert "H = M" not in [step["statement"] for step in verdict.certificate["steps"]]


def test_a_hint_leads_to_a_proof():
    middle = "inv(P + 4*Q)"
    squares = [f"(inv({x}) - {t}*{middle})*{x}*(inv({x}) - {t}*{middle})" for x, t in (("P", 3), ("Q", 6))]
    hints = [f"{squares[0]} + {squares[1]} >= 0"]
    claim = f"inv(P) + inv(Q) >= 9*{middle}"
    assert er.verify(claim, symbols=SYMBOLS, hints=hints, timeout=120).status == "proved"


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("R2adj <= R2", "proved"),
        ("s2 >= rss/(n - 1)", "proved"),
        ("X'X/n > 0", "proved"),
        ("R2adj < R2", "refuted"),
    ],
)
def test_quotients_by_sizes(claim, status):
    assert er.verify(claim, timeout=120).status == status


@pytest.mark.parametrize(
    "claim",
    [
        "b - inv(X[-i]'X[-i])*X[-i]'*y[-i] = G*X[i,:]'*e_i/(1 - h_ii)",
        "X[i,:]*inv(X[-i]'X[-i])*X[i,:]' = h_ii/(1 - h_ii)",
    ],
)
def test_a_deletion_formula_has_one_proviso_and_needs_no_intercept(claim):
    verdict = er.verify(claim, model="standard")
    assert verdict.status == "proved"
    assert len(verdict.checked.provisos) == 1
    assert "intercept" not in str(verdict)
    assert len(str(verdict).splitlines()) <= 60
