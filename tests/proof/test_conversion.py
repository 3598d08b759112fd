"""Claims from sympy, and terms to sympy."""

import pytest
import sympy
from sympy import BlockMatrix, Determinant, Eq, Identity, Matrix, MatrixSymbol, Q, Symbol, Trace, ZeroMatrix

from exactreg.errors import ExactregError
from exactreg.proof.language.claim import declare
from exactreg.proof.language.conversion import from_sympy
from exactreg.proof.language.export import to_sympy
from exactreg.proof.language.spelling import spell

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
