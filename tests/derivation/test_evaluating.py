"""The one evaluator gives sympy's values, over the refuter's matrices and over a fit's."""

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
