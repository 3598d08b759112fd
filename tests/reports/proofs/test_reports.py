import json
import re
from xml.etree import ElementTree

import pytest
from tex import assert_compiles

import exactreg as er
from exactreg.document import Document, Paragraph
from exactreg.proof.language.claim import declare
from exactreg.proof.verdict import Verdicts
from exactreg.reports.proofs.formulas import Formulas
from exactreg.reports.proofs.lettering import Lettering

SYMBOLS = {name: {"shape": ["n", "k"]} for name in ("X1", "X_1", "Z_lam")}


def printed(text, lettering=None):
    claim = declare("X1 = X1", symbols=SYMBOLS, standard=True)
    return Document("", [Paragraph(Formulas(claim, lettering or Lettering()).term(claim.term(text)))])


@pytest.mark.parametrize(
    ("text", "plain", "latex"),
    [
        ("X1*beta", "X₁β", r"X_{1}{\beta}"),
        ("yhat - (y - e)", "ŷ - (y - e)", r"\hat{y} - (y - e)"),
        ("inv(X'*X)*pinv(X)", "(X'X)⁻¹X⁺", "(X'X)^{-1}X^{"),
        ("inv(G)'", "(G⁻¹)'", "(G^{-1})'"),
        ("ones(n)'*(I(n) - H)", "𝟏'(I - H)", r"\mathbf{1}'(I - H)"),
        ("tr(I(n) - H)", "tr(I_n - H)", "I_{n}"),
        ("y'*e*X", "(y'e)X", "(y'e)X"),
        ("X/n*beta", "(X/n)β", r"(X/n){\beta}"),
        ("s2^2", "(s²)²", "(s^{2})^{2}"),
        ("Z_lam", "Z_λ", r"Z_{{\lambda}}"),
        ("X_1", "X_1", r"X\_1"),
        ("hstack(vstack(G, X), vstack(X', H))", "[G, X'; X, H]", "[G, X'; X, H]"),
    ],
)
def test_terms(text, plain, latex):
    assert str(printed(text)) == plain
    assert latex in printed(text).to_latex()


def test_lettering():
    lettering = Lettering("T", True, {"X": "Z"})
    latex = Document(*lettering.applied("", printed("sigma*X'*yhat", lettering).blocks)).to_latex()
    assert r"{\sigma}\mathbf{Z}^{\mathsf{T}}\hat{\mathbf{y}}" in latex


def test_a_proof_keeps_names_and_gives_reasons():
    text = str(er.verify("H*H = H"))
    assert text.startswith("Proved: HH = H\n")
    for part in ("X has full column rank", "H = X(X'X)⁻¹X'", "definition of H"):
        assert part in text
    assert "intercept" not in text
    assert "the model has an intercept" in str(er.verify("ones(n)'*e = 0"))


def test_provisos_are_in_the_first_line():
    verdict = er.verify("inv(A)*A/t = I/t", symbols={"A": {"shape": ["n", "n"]}, "t": {"scalar": True}})
    assert str(verdict).splitlines()[0] == "Proved, provided that A is invertible and t ≠ 0"


def test_a_counterexample_shows_both_sides():
    verdict = er.verify("tr(M) = n - k + 1")
    n, k = (verdict.counterexample.dims[name] for name in "nk")
    assert f"tr(M) = {n - k}, n - k + 1 = {n - k + 1}" in str(verdict)
    assert "β" not in str(verdict)
    data = json.loads(verdict.to_json())
    assert (data["status"], data["certificate"]) == ("refuted", None)
    assert data["counterexample"]["sides"][0][0][0]["exact"] == str(n - k)
    assert "is not positive semidefinite" in str(er.verify("H >= M"))


def test_json_holds_the_certificate():
    verdict = er.verify("E(b) = beta")
    data = json.loads(verdict.to_json())
    assert data["certificate"] == verdict.certificate
    assert (data["provisos"], data["hypotheses"]) == ([], verdict.hypotheses)


def test_every_format_fits_its_page():
    false = map(er.verify, ["H >= M", "Var(b) = sigma^2*X'X", "symmetric(X*X'*J)", "R2 <= 1/2"])
    verdicts = Verdicts(
        [*er.catalogue.verify("gauss-markov", "frisch-waugh-lovell", "leave-one-out"), *false]
    )
    for document in (verdicts, verdicts.proofs()):
        assert max(map(len, str(document).splitlines())) <= 80
        assert "$" in document.to_markdown() or document is verdicts
        ElementTree.fromstring(f"<div>{document.to_html()}</div>")
        assert_compiles(document.to_latex())
    assert_compiles(verdicts.proofs("T", bold=True).to_latex(standalone=True))


@pytest.mark.parametrize(
    ("claim", "present", "absent"),
    [
        ("H' = H", "(X(X'X)⁻¹X')'", "Lemma"),
        ("Var(b) = sigma^2*inv(X'X)", "the covariance of linear forms", "Lemma"),
        ("E(s2) = sigma^2", "the mean of a quadratic form", "Reason"),
        ("M*X = 0", "HX = X", "X'H"),
        ("C*C = C", "𝟏'𝟏 = n", "n/n"),
    ],
)
def test_proofs_have_only_the_lines_that_a_reader_needs(claim, present, absent):
    text = str(er.verify(claim))
    assert present in text
    assert absent not in text


def test_a_lemma_within_a_case_states_its_condition():
    text = str(er.verify("(x'x)*I(n) >= x*x'", symbols={"x": {"shape": ["n", 1]}}))
    assert "If x'x = 0, then" in text
    assert "If x'x ≠ 0, then" in text


@pytest.mark.parametrize("claim", ["n - 1 > 0", "invertible(2*H + sigma*M)"])
def test_the_obvious_is_not_said(claim):
    text = " ".join(str(er.verify(claim)).split())
    assert not re.search(
        r"[.] [12] ≠ 0|\bI is invertible|(\S+ ≥ 0)[.] Reason: a sum of squares; since \1", text
    )
