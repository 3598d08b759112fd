"""The one evaluator gives sympy's values, over the refuter's matrices and over a fit's."""

import math

import pytest
import sympy
from flint import fmpq_mat

from exactreg.arithmetic.matrix import matrix
from exactreg.derivation.evaluating import FitEvaluator
from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.evidence.profiles import Profiles
from exactreg.proof.evidence.values import Instance, UndefinedError
from exactreg.proof.language.claim import declare

ROWS = [[1, 2], [3, -1], [0, 4]]  # Made up.
X = sympy.Matrix(ROWS)
G, ONES = X.T * X, sympy.ones(3, 1)
CLAIM = declare("X = X", symbols={"X": {"shape": ["n", "k"]}}, let={"G": "X'*X"})
VALUES = {
    "inv(G) - G^5/n": G.inv() - G**5 / 3,
    "G^0 + zeros(k,k) + 2*I(k)": 3 * sympy.eye(2),
    "pinv(X*X')": (X * X.T).pinv(),
    "tr(G)*det(G) + rank(X*X')": sympy.Matrix([G.trace() * G.det() + 2]),
    "hstack(X, ones(n))": X.row_join(ONES),
    "vstack(X, G)": X.col_join(G),
    "X*G*X'*ones(n)*k": X * G * X.T * ONES * 2,
}


def evaluators():
    instance = Instance(Profiles(CLAIM), {"n": 3, "k": 2}, {"X": fmpq_mat(ROWS)}, Budget(60))
    return instance, FitEvaluator(CLAIM, {"X": matrix(ROWS)})


@pytest.mark.parametrize("text", VALUES)
def test_values(text):
    for evaluator in evaluators():
        rows = evaluator.value(CLAIM.term(text)).tolist()
        assert sympy.Matrix([[sympy.Rational(str(entry)) for entry in row] for row in rows]) == VALUES[text]


@pytest.mark.parametrize("text", ["inv(X*X')", "G/det(X*X')"])
def test_missing_inverses(text):
    instance, fitted = evaluators()
    with pytest.raises(UndefinedError):
        instance.value(CLAIM.term(text))
    with pytest.raises(ExactregError, match="has no inverse"):
        fitted.value(CLAIM.term(text))


def on_a_line(text):
    """The term, and an evaluator at made-up data, for which b1 = 11/10, Sxx = 5 and rss = 27/10."""
    claim = declare("b1 = b1", model="simple")
    data = {"x": matrix([[0], [1], [2], [3]]), "y": matrix([[1], [3], [2], [5]]), "beta1": matrix([[3]])}
    return claim.statements(f"{text} = 0")[0].sides[0], FitEvaluator(claim, data)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(e_i^2)", 2.7),
        ("H[1,1]", 0.7),
        ("sum(H[i,i])", 2),
        ("b1/sqrt(s2/Sxx)", 1.1 / 0.27**0.5),
        ("log(2*pi*rss/n) + exp(ybar)", math.log(2 * math.pi * 2.7 / 4) + math.exp(2.75)),
        ("diff(sum((y_i - beta1*x_i)^2), beta1)", 40),
    ],
)
def test_sums_entries_and_functions_at_a_fit(text, expected):
    term, evaluator = on_a_line(text)
    assert float(evaluator.value(term).entry(0, 0)) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize(("text", "message"), [("e_i", "the index i"), ("log(-rss)", "has no value")])
def test_what_a_fit_leaves_open(text, message):
    term, evaluator = on_a_line(text)
    with pytest.raises(ExactregError, match=message):
        evaluator.value(term)
