"""Cases of the rules for distributions. Those that need a proviso are in test_distributions.py."""

from proof.corpus import matrix
from proof.soundness import SYMBOLS, Case


def standard(size):
    return {**matrix(size, "1"), "random": {"mean": f"zeros({size},1)", "cov": f"I({size})"}}


THEORY = {"symbols": {**SYMBOLS, "p": standard("n"), "q": standard("k")}}
MOMENTS = ["normal(y)", "E(A*y) = A*u", "Var(A*y) = A*S*S*A'"]
PROJECTION = ["N(p,zeros(n,1),I(n))", "S*S = S", "normal(p)"]
SQUARES = ["chi2(p'*p,n)", "chi2(q'*q,k)", "independent(p'*p,q'*q)", "normal(p,q)"]
CRAIG = {"left": [{"column": "p", "form": "S", "equals": "p'*S*p"}], "right": [{"column": "Z*p"}]}
CASES = [
    Case("normal", "N(A*y,A*u,A*S*S*A')", "N(A*y,u,A*S*S*A')", MOMENTS),
    Case(
        "chi-squared",
        "chi2(p'*S*p,tr(S))",
        "chi2(p'*S*p,n)",
        PROJECTION,
        {"form": "S", "idempotent": "S"},
        THEORY,
    ),
    Case("two-chi-squared", "chi2(p'*p + q'*q,n + k)", "chi2(p'*p - q'*q,n - k)", SQUARES, {}, THEORY),
    Case(
        "independence",
        "independent(p'*S*p,Z*p)",
        "independent(p'*p,Z*p)",
        ["normal(p)", "S*Cov(p,Z*p) = 0"],
        CRAIG,
        THEORY,
    ),
]
