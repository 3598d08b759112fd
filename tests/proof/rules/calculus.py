"""Cases of the rules for roots, logarithms and optima."""

from proof.corpus import matrix
from proof.soundness import Case


def signs(*texts):
    return [fact for text in texts for fact in (f"{text} >= 0", f"{text} != 0")]


def definite(*names):
    return [fact for name in names for fact in (f"positive_semidefinite({name})", f"invertible({name})")]


def optimum(claim, wrong, premises, witness, cited=(), **symbols):
    return Case("optimum", claim, wrong, premises, witness, {"claim": claim, **symbols}, list(cited))


SIDES = {"left": "a", "right": "c"}
FIRST, SECOND = [1, 2], [3, 4]
PAIR = {"symbols": {name: matrix("n", "n", "symmetric") for name in "AB"}, "let": {}}
RATIO = {"above": FIRST, "below": SECOND}

CASES = [
    Case("function", "sqrt(a)^2 = a", "sqrt(a) != 0", ["a >= 0"]),
    Case("function", "sqrt(a) != 0", "sqrt(a) = a", signs("a")),
    Case("function", "exp(a) >= 0", "exp(a) >= 1", [], {"exponent": "a"}),
    Case("square-roots", "a = c", "a = -c", ["a^2 = c^2", "a >= 0", "c >= 0"], SIDES),
    Case("square-roots", "a >= c", "c >= 0", ["a^2 >= c^2", "a >= 0"], SIDES),
    Case(
        "logarithms",
        "log(a/c) = log(a) - log(c)",
        "log(a/c) = log(a) + log(c)",
        signs("a", "c", "a/c"),
        {
            "left": [{"of": [5, 6], "power": 1}],
            "right": [{"of": FIRST, "power": 1}, {"of": SECOND, "power": -1}],
        },
        cited=[],
    ),
    Case(
        "logarithms",
        "exp(2*log(a)) = a^2",
        "exp(2*log(a)) = 2*a",
        signs("a"),
        {"left": [{"exp": "2*log(a)", "power": 1}], "right": [{"of": FIRST, "power": 2}]},
        cited=[],
    ),
    Case(
        "determinant-scale",
        "det(a*A) = exp(n*log(a))*det(A)",
        "det(a*A) = a*det(A)",
        signs("a"),
        {"scale": FIRST, "of": "A"},
        cited=[],
    ),
    Case("log-bound", "a/c - 1 >= log(a) - log(c)", "a/c - 1 >= log(a)", signs("a", "c"), RATIO, cited=[]),
    Case(
        "log-bound",
        "tr(inv(B)*A) - n >= log(det(A)) - log(det(B))",
        "tr(inv(A)*B) - n >= log(det(A)) - log(det(B))",
        definite("A", "B"),
        RATIO,
        PAIR,
        [],
    ),
    optimum("argmin((a - c)^2 + c,a,c)", "argmax((a - c)^2 + c,a,c)", [], {"parts": [{"side": "a - c"}]}),
    optimum(
        "argmin((a + c)^2 + (c - 1)^2,a,c,-1,1)",
        "argmin((a + c)^2,a,c,-1,1)",
        [],
        {"parts": [{"side": "c - 1"}, {"side": "a + c"}]},
    ),
    optimum(
        "argmin(tr((X - A*A'*Z')'*S*(X - A*A'*Z')),X,A*A'*Z')",
        "argmin(tr(X'*S*X),X,A*A'*Z')",
        definite("S"),
        {"parts": [{"side": "X - A*A'*Z'", "core": FIRST}]},
    ),
]
