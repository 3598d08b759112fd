import json
import subprocess
import sys

import pytest
import sympy

import exactreg as er
from exactreg.proof import verification
from exactreg.proof.budget import ExhaustedError

SQUARE = {"shape": ["n", "n"]}
PAIR = {"dims": ["n"], "symbols": {"A": SQUARE, "B": SQUARE}}


def test_a_proof_lists_only_the_hypotheses_it_used():
    verdict = er.verify("H*H = H")
    assert (verdict.status, verdict.provisos, verdict.counterexample) == ("proved", [], None)
    assert verdict.hypotheses == ["full_column_rank(X)"]
    assert "X*c_ones = ones(n)" in er.verify("ones(n)'*e = 0").hypotheses
    assert "E(y) = X*beta" in er.verify("E(b) = beta").hypotheses


def test_an_inverse_that_does_not_follow_is_a_proviso():
    verdict = er.verify("inv(A)*A*B = B", **PAIR)
    assert (verdict.status, verdict.provisos) == ("proved", ["A"])
    assert er.verify("inv(A)*A*B = B", **PAIR, given=["invertible(A)"]).provisos == []


def test_a_counterexample_is_one():
    example = er.verify("A*B = B*A", **PAIR).counterexample
    a, b = (sympy.Matrix(example.values[name]) for name in "AB")
    assert a.rows == example.dims["n"]
    assert [sympy.Matrix(side) for side in example.sides] == [a * b, b * a]
    assert a * b != b * a


def test_an_impossible_inverse_is_refused_in_the_standard_model():
    with pytest.raises(er.ExactregError, match="rank is at most k"):
        er.verify("inv(X'X)*X' = X'*inv(X*X')")


def test_hypotheses_that_nothing_satisfies_prove_nothing():
    verdict = er.verify("A = B", **PAIR, given=["A = 0", "A = I(n)"], timeout=0.5)
    assert verdict.status == "unknown"
    assert "No instance" in verdict.reason
    with pytest.raises(er.UndecidedError):
        bool(verdict)


def test_an_empty_matrix_is_no_counterexample():
    for claim in ("tr(I(3-n)) >= 1", "tr(I(n-k)) + tr(I(k-n)) >= 1"):
        assert er.verify(claim, ["n", "k"], {}, timeout=0.3).status != "refuted"
    assert er.verify("tr(I(3-n)) >= 2", ["n"], {}).counterexample.dims == {"n": 2}


def test_truth_values():
    assert er.verify("M*X = 0")
    assert not er.verify("M*X = X")


def test_symbols_replace_the_standard_model_unless_it_is_kept():
    symbols = {"a": {"shape": ["k", "1"]}}
    assert er.verify("M*X*a = 0", symbols=symbols, standard=True)
    with pytest.raises(er.ExactregError, match="Unknown name"):
        er.verify("M*X*a = 0", symbols=symbols)


def test_a_hint_is_never_assumed():
    assert er.verify("A*B = B*A", **PAIR, hints=["A = B"]).status == "refuted"
    assert er.verify("H*H = H", hints=["H = M"]).status == "proved"


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "3", True, None])
def test_bad_timeouts(timeout):
    with pytest.raises(er.ExactregError, match="timeout"):
        er.verify("H*H = H", timeout=timeout)


def test_no_time_ends_in_unknown():
    assert er.verify("Var(b) = sigma^2*G", timeout=1e-6).status == "unknown"


def test_a_wrong_certificate_from_the_search_is_not_a_proof(monkeypatch):
    other = er.verify("M*X = 0").certificate
    for certificate in (other, {**other, "claim": "H*H = H"}):
        monkeypatch.setattr(verification, "prove", lambda *_, found=certificate: found)
        assert er.verify("H*H = H", timeout=0.3).status == "unknown"


def test_a_file_retries_with_the_earlier_claims_of_its_section(tmp_path, monkeypatch):
    prove = verification.prove

    def needy(claim, hints, *rest):
        if claim.text == "M*M = M" and not hints:
            raise ExhaustedError("Too hard.")
        return prove(claim, hints, *rest)

    monkeypatch.setattr(verification, "prove", needy)
    path = tmp_path / "made-up.claims"
    path.write_text("First: H*H = H\nSecond: M*M = M\nsection Alone\nThird: M*M = M\n")
    verdicts = er.verify_file(path, timeout=0.6)
    assert [verdict.status for verdict in verdicts] == ["proved", "proved", "unknown"]
    assert verdicts.status == "unknown"
    assert "Too hard." in verdicts["Third"].reason


def test_sympy_in_and_out():
    n = sympy.Symbol("n", integer=True, positive=True)
    a, b = sympy.MatrixSymbol("A", n, n), sympy.MatrixSymbol("B", n, n)
    verdict = er.verify(sympy.Eq(sympy.Trace(a * b), sympy.Trace(b * a), evaluate=False))
    assert verdict.status == "proved"
    assert verdict.to_sympy().lhs == sympy.Trace(a * b)
    assert er.verify(sympy.Eq(a * b, b * a, evaluate=False)).status == "refuted"


def test_a_verdict_cannot_be_changed():
    verdict = er.verify("H*H = H")
    verdict.certificate["steps"].clear()
    assert er.check(verdict.certificate)
    with pytest.raises(AttributeError):
        verdict.status = "refuted"


def test_check_reads_data_text_and_files(tmp_path):
    verdict = er.verify("tr(M) = n - k")
    path = tmp_path / "proof.json"
    path.write_text(json.dumps(verdict.certificate))
    for source in (verdict.certificate, path.read_text(), path, str(path), verdict.to_json()):
        assert er.check(source) is True
    for source in ({**verdict.certificate, "claim": "tr(M) = n"}, None, "{", "absent.json", [], 3):
        with pytest.raises(er.ExactregError):
            er.check(source)


def test_check_loads_none_of_the_search():
    script = "import sys, exactreg; exactreg.check(sys.stdin.read()); print(*sys.modules)"
    text = json.dumps(er.verify("H*H = H").certificate)
    run = subprocess.run(
        [sys.executable, "-c", script], input=text, capture_output=True, text=True, check=True
    )
    assert "proof.kernel" in run.stdout
    assert "proof.search" not in run.stdout
