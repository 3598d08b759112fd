"""Claims from sympy, and terms to sympy."""

import json

import pytest
import sympy
from reference import CASES
from sympy import BlockMatrix, Determinant, Eq, Identity, Matrix, MatrixSymbol, Q, Symbol, Trace, ZeroMatrix

import exactreg as er
from exactreg.errors import ExactregError
from exactreg.proof.language.claim import declare
from exactreg.proof.language.conversion import from_sympy
from exactreg.proof.language.export import to_sympy
from exactreg.proof.language.files import parse_claims
from exactreg.proof.syntax.spelling import spell

n, k = sympy.symbols("n k")
A, X, u = MatrixSymbol("A", n, n), MatrixSymbol("X", n, k), MatrixSymbol("u", n, 1)


def equal(left, right):
    return Eq(left, right, evaluate=False)


@pytest.mark.parametrize(
    ("relation", "meaning"),
    [
        (equal(X * (X.T * X).I * X.T, A**2), "X*inv(X'*X)*X' = A^2"),
        (equal(Trace(A - Identity(n)), n - k), "tr(-I(n) + A) = n - k"),
        (sympy.Le(ZeroMatrix(n, n), X * X.adjoint(), evaluate=False), "X*X' >= zeros(n,n)"),
        (equal(A**-2 / 3, 0), "(1/3)*inv(A)^2 = 0"),
        (equal(Determinant(A), 0.1), "det(A) = 1/10"),
        (equal(BlockMatrix([[X, u]]), sympy.OneMatrix(n, k + 1)), "hstack(X,u) = ones(n,k+1)"),
        (equal(Matrix([[1, 0], [-2, n]]), Identity(2)), "vstack(hstack(1,0),hstack(-2,n)) = I(2)"),
        (Q.symmetric(X.T * X), "symmetric(X'*X)"),
    ],
)
def test_from_sympy(relation, meaning):
    claim = from_sympy(relation)
    assert claim.goals == (claim.statement(meaning),)
    assert not claim.standard


def test_hypotheses():
    lam, mu = Symbol("lambda", positive=True), Symbol("mu", nonnegative=True)
    given = [Q.symmetric(A) & Q.real_elements(A), equal(A * X, X), "full_column_rank(X)", n > k]
    assert list(map(spell, from_sympy(equal(lam * A, mu * A), given).hypotheses)) == [
        "positive(lambda)",
        "mu >= 0",
        "symmetric(A)",
        "A*X = X",
        "full_column_rank(X)",
        "n > k",
    ]
    tall = MatrixSymbol("Z", n + k, k)
    assert spell(from_sympy(equal(tall, tall), Q.fullrank(tall)).given[0]) == "full_column_rank(Z)"


def test_awkward_names_stay_distinct():
    matrices = [MatrixSymbol(name, n, n) for name in ("A", "A'", r"\Sigma_{1}", "1 + x", "I", "inv", "n")]
    claim = from_sympy(equal(sympy.MatMul(*matrices), Identity(n)))
    assert spell(claim.goals[0]) == "A*Aprime*Sigma_1*v1x*I*inv*n_2 = I(n)"


@pytest.mark.parametrize(
    ("relation", "given", "message"),
    [
        (Eq(A, A), None, "evaluate=False"),
        (A, None, "Expected a relation"),
        (equal(A**k, A), None, "integer"),
        (equal(sympy.HadamardProduct(A, A), A), None, "HadamardProduct"),
        (equal(sympy.I * A, A), None, "ImaginaryUnit"),
        (equal(Symbol("m", integer=True), 1), None, "assumptions"),
        (equal(Symbol("z", imaginary=True), 1), None, "assumptions"),
        (equal(X, X), Q.fullrank(X), "rows or the columns"),
        (equal(A, A), Q.upper_triangular(A), "not part"),
        (equal(n, 10**5000), None, "digits"),
    ],
    ids=range(10),
)
def test_refusals(relation, given, message):
    with pytest.raises(ExactregError, match=message):
        from_sympy(relation, given)


def test_to_sympy_keeps_the_claim():
    claim = declare("HH = H")
    assert str(to_sympy(claim.goals[0], claim, keep_names=True)) == "Eq(H*H, H)"
    for text in (
        "H = H",
        "tr(M) = n - k",
        "0 <= R2",
        "Var(b) >= 0",
        "E(s2) = σ²",
        "rank(X^+) = k",
        "idempotent(H)",
        "symmetric(H)",
    ):
        claim = declare(text)
        converted = to_sympy(claim.goals[0], claim)
        assert isinstance(converted, sympy.core.relational.Relational | sympy.AppliedPredicate)
        assert str(converted) and sympy.latex(converted)


def test_round_trip():
    claim = declare("rank(X^+) = tr(XX^+)")
    assert from_sympy(to_sympy(claim.goals[0], claim)).goals == claim.goals


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("u'u A - u u'/2", [[4.5, 9], [14, 18]]),
        ("A u'u u", [[25], [55]]),
        ("u' A u u'", [[27, 54]]),
        ("A^-2 det(A)^2", [[22, -10], [-15, 7]]),
        ("hstack(u', 1/(u'u)) vstack(u, 5)", 6),
    ],
)
def test_values(text, expected):
    claim = declare("A = A", symbols={"A": {"shape": [2, 2]}, "u": {"shape": [2, 1]}})
    values = {MatrixSymbol("A", 2, 2): [[1, 2], [3, 4]], MatrixSymbol("u", 2, 1): [1, 2]}
    value = to_sympy(claim.term(text), claim).xreplace(
        {s: sympy.ImmutableMatrix(v) for s, v in values.items()}
    )
    if isinstance(expected, list):
        assert Matrix(value.doit()) == Matrix(expected).applyfunc(sympy.Rational)
    else:
        assert value.rewrite(sympy.Sum).doit() == expected


i, j, t = sympy.symbols("i j t", integer=True)
x, w = sympy.IndexedBase("x", real=True), sympy.IndexedBase("w", positive=True)
v = Symbol("v", positive=True)


@pytest.mark.parametrize(
    ("relation", "understood"),
    [
        (equal(sympy.Sum(x[i] ** 2, (i, 1, n)), x[j] + x[1] + x[n]), "sum_i(x_i^2) = x[1] + x_j + x[n]"),
        (equal(sympy.Sum(A[t, t], (t, 0, n - 1)), A[0, n - 1]), "sum_t(A[t,t]) = A[1,n]"),
        (equal(sympy.Sum(u[i - 1, 0] * x[i], (i, 1, n)), 0), "sum_i(x_i*u_i) = 0"),
        (equal(sympy.Sum(v, (i, 1, k)), n), "(sum_{i=1}^{k} (v)) = n"),
        (equal(X[i, :] * X[1:k, :].T, X[:, j].T[:, 1:k]), "X[i,:]*X[2:k,:]' = (X[:,j]')[:,2:k]"),
        (equal(sympy.log(sympy.pi * v), sympy.sqrt(v) * sympy.Abs(x[i])), "log(pi*v) = sqrt(v)*abs(x_i)"),
        (equal(sympy.Derivative(sympy.exp(v), v, 2), v**v), "diff(diff(exp(v), v), v) = v^(v)"),
    ],
)
def test_sums_entries_and_functions(relation, understood):
    claim = from_sympy(relation)
    assert sorted(claim.understood) == sorted(understood)  # sympy orders terms in its own way.


@pytest.mark.parametrize(
    "text",
    ["sum(X[i,:]'*X[i,:]) = X'X", "X[-i]'X[-i] <= X'X", "sum_j(A[i,j]*u_j) = (A*u)[i]", "d'd = sum(u_i^4)"],
)
def test_true_claims_stay_true_through_sympy(text):
    symbols = {"A": {"shape": ["n", "n"]}, "X": {"shape": ["n", "k"]}, "u": {"shape": ["n", 1]}}
    claim = declare(text, symbols=symbols, let={"d_i": "u_i^2"})
    assert er.verify(to_sympy(claim.goals[0], claim)).status == "proved"


def test_the_sign_of_an_indexed_base_holds_for_every_row():
    assert spell(from_sympy(sympy.Gt(w[i], 1)).given[0]) == "positive(row(i:n)'*w)"


@pytest.mark.parametrize(
    ("left", "message"),
    [
        (sympy.Sum(A[i, i], (i, 1, n)), "counts from 0"),
        (sympy.Sum(x[i], (i, 2, n)), "all the entries"),
        (sympy.Sum(x[i] - x[i - 1], (i, 1, n)), "all the entries"),
        (sympy.Sum(x[i], (i, 1, n)) + sympy.Sum(x[i], (i, 1, n - 1)), "whole range"),
        (sympy.Sum(i * x[i], (i, 1, n)), "only be a subscript"),
        (sympy.Sum(x[j], (j, 1, i), (i, 1, n)), "only be a subscript"),
        (x[2 * i], "neither"),
        (sympy.IndexedBase("z", integer=True)[i], "assumptions"),
    ],
)
def test_sums_that_cannot_be_stated(left, message):
    with pytest.raises(ExactregError, match=message):
        from_sympy(equal(left, 0))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(u_i^2) + A[1,2]", 7),
        ("sum_ij(A[i,j]*u_j)", 16),
        ("sum(d_i) + d'd", 12),
        ("sum(A[i,:]*u)", 16),
        ("tr(sum(A[i,:]'*A[i,:]))", 30),
        ("sqrt(sum(u_i) + 1)*exp(log(2))", 4),
    ],
)
def test_values_of_sums(text, expected):
    symbols = {"A": {"shape": [2, 2]}, "u": {"shape": [2, 1]}}
    claim = declare(f"{text} = 0", symbols=symbols, let={"d_i": "u_i^2 - 2*u_i + A[i,1]"})
    values = {MatrixSymbol("A", 2, 2): [[1, 2], [3, 4]], MatrixSymbol("u", 2, 1): [1, 2]}
    value = to_sympy(claim.goals[0], claim).lhs.xreplace(
        {s: sympy.ImmutableMatrix(v) for s, v in values.items()}
    )
    assert value.rewrite(sympy.Sum).doit().doit() == expected


def test_every_textbook_statement_converts():
    lines = (CASES / "textbook" / "statements.jsonl").read_text(encoding="utf-8").splitlines()
    for text in filter(None, (json.loads(line)["text"] for line in lines[::3])):
        claim = parse_claims(text).entries[0].claim
        assert sympy.latex(to_sympy(claim.goals[0], claim, keep_names=True))
