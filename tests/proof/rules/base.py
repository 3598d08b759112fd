"""Cases of the rules for matrices: the rule, a right conclusion, a wrong one, premises and witness."""

from proof.soundness import Case

TOP, BOTTOM = "vstack(I(n),zeros(n,n))", "vstack(zeros(n,n),I(n))"
BLOCK = f"({TOP}*A*{TOP}' + {BOTTOM}*S*{BOTTOM}')"
PIVOT = f"{TOP}'*{BLOCK}*{TOP}"
COMPLEMENT = f"{BOTTOM}'*({BLOCK} - {BLOCK}*{TOP}*B*{TOP}'*{BLOCK})*{BOTTOM}"
LINK = {"to": "B*X", "by": [{"step": 1, "right": "X"}]}
SQUARE = {"side": "X", "core": 1, "weights": [2], "times": "2"}
WEIGHTED = ["a >= 0", "a != 0", "A >= 0", "B >= 0", "invertible(A + B)"]
ROWS = [
    ("hypothesis", "B = A", "B = A'", ["A = B"], {"hypothesis": "A = B"}),
    ("definition", "L = A*B", "L = B*A", [], {}),
    ("chain", "A*X = B*X", "A'*X = B*X", ["A = B"], {"start": "A*X", "links": [LINK]}),
    ("substitution", "B >= 0", "-B >= 0", ["A >= 0", "A = B"], {}),
    ("congruence", "det(A) = det(B)", "det(A) = rank(B)", ["A = B"], {}),
    ("dimension", "n >= 1", "n >= 2", [], {}),
    ("ones", "ones(n)'*ones(n) = n", "ones(n)'*ones(n) = k", [], {"of": "X"}),
    ("blocks", f"{TOP}'*{BOTTOM} = 0", f"{TOP}*{BOTTOM}' = 0", [], {"of": "vstack(A,B)"}),
    ("basis-vector", "u'*u = 1", "u*u' = I(n)", ["basis_vector(u)"], {}),
    ("basis-vector", "(u'*v)*u = (u'*v)*v", "u'*v = 0", ["basis_vector(u)", "basis_vector(v)"], {}),
    ("diagonal", "A*B = B*A", "A*S = S*A", ["diagonal(A)", "diagonal(B)"], {}),
    ("diagonal", "A*u = (u'*A*u)*u", "A*u = u", ["diagonal(A)", "basis_vector(u)"], {}),
    ("inverse", "inv(A)*A = I(n)", "inv(A)*A' = I(n)", ["invertible(A)"], {}),
    ("penrose", "X*pinv(X)*X = X", "pinv(X)*X = I(k)", [], {"of": "X"}),
    ("one-sided-inverse", "invertible(A)", "invertible(S)", ["B*A = I(n)"], {"inverse": "B"}),
    ("factors", "invertible(a*A)", "invertible(a*I(n) + A)", ["a != 0", "invertible(A)"], {}),
    ("rank", "rank(X) = tr(X*Z)", "rank(Z) = tr(X*Z)", ["X*Z*X = X"], {"of": "X", "inverse": "Z"}),
    ("symmetry", "A' = A", "A' = -A", ["A >= 0"], {}),
    ("squares", "2*a*X'*A*X >= 0", "-2*a*X'*A*X >= 0", ["A >= 0", "a >= 0"], {"terms": [SQUARE]}),
    ("vanishing", "A*X = 0", "X = 0", ["tr(X'*A*X) = 0", "A >= 0"], {"side": "X"}),
    ("antisymmetry", "A = B", "A = 0", ["A >= B", "B >= A"], {}),
    ("definite", "invertible(X'*X)", "invertible(X*X')", ["Z*X = I(k)"], {"side": "X", "inverse": "Z"}),
    ("domination", "invertible(A + B)", "invertible(A - B)", ["A >= 0", "invertible(A)", "B >= 0"], {}),
    ("reweighting", "invertible(a*A + B)", "invertible(a*A - B)", WEIGHTED, {}),
    ("trace-sign", "tr(A) != 0", "tr(A*S) != 0", ["A >= 0", "invertible(A)"], {}),
    (
        "trace-sign",
        "tr(A*B) != 0",
        "tr(A - B) != 0",
        ["A >= 0", "invertible(A)", "B >= 0", "invertible(B)"],
        {},
    ),
    ("trace-bound", "tr(A)*I(n) >= A", "tr(A)*I(n) >= 2*A", ["A >= 0"], {}),
    ("whole-number", "n >= k + 1", "n >= k + 2", ["n >= k", "n != k"], {}),
    ("whole-number", "2*rank(A) >= n*k + 1", "rank(A) >= n*k", ["2*rank(A) >= n*k", "2*rank(A) != n*k"], {}),
    ("determinant-order", "det(A + B) >= det(A)", "det(A) >= det(A + B)", ["A >= 0", "B >= 0"], {}),
    (
        "expectation",
        "E(y'*y) = tr(S*S) + u'*u",
        "E(y'*y) = u'*u",
        [],
        {"of": "y'*y", "quadratic": [{"trace": True}]},
    ),
    (
        "covariance",
        "Var(A*y) = A*S*S*A'",
        "Var(A*y) = A'*S*S*A",
        [],
        {"of": "Var(A*y)", "left": "A", "right": "A"},
    ),
    ("determinant-product", "det(A*B) = det(A)*det(B)", "det(A*B) = det(A)", [], {"left": "A", "right": "B"}),
    (
        "determinant-sylvester",
        "det(I(n) + X*Z) = det(I(k) + Z*X)",
        "det(X*Z) = det(Z*X)",
        [],
        {"left": "X", "right": "Z"},
    ),
    (
        "determinant-schur",
        f"det({BLOCK}) = det({PIVOT})*det({COMPLEMENT})",
        f"det({BLOCK}) = det({PIVOT})",
        [f"B*{PIVOT} = I(n)"],
        {"of": BLOCK, "pivot": TOP, "other": BOTTOM, "inverse": "B"},
    ),
    ("determinant-sign", "det(A) >= 0", "det(A) != 0", ["A >= 0"], {}),
    ("determinant-sign", "invertible(A)", "invertible(A + B)", ["det(A) != 0"], {}),
]
CASES = [Case(*row) for row in ROWS]
