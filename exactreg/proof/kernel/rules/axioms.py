"""The rules that are theorems of the claim language. Each holds at all sizes, and a step uses an instance."""

from functools import cache

from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.kernel.steps import Facts, Step
from exactreg.proof.syntax.canonical import Reader
from exactreg.proof.syntax.terms import ONE, Op, Statement, Term, dimension
from exactreg.proof.syntax.theory import Symbol, Theory

_Statements = list[Statement]
_N, _K, _M = map(dimension, "nkm")
_SHAPES = {"ab": (ONE, ONE), "uv": (_N, ONE), "ABP": (_N, _N), "X": (_N, _K), "Y": (_K, _M), "Z": (_K, _N)}
VARIABLES = Theory((), ("n", "k", "m"), {v: Symbol(v, s) for vs, s in _SHAPES.items() for v in vs}, {}, ())

# The rule, the fields of the step that give variables, the premises in order, and the conclusions.
# Any other variable is the matrix of a premise or of the first conclusion, where it stands alone.
AXIOMS: list[tuple[str, dict[str, str], str, str]] = [
    ("ones", {"of": "X"}, "", "ones(n)'*ones(n) = n"),
    ("basis-vector", {}, "basis_vector(u)", "u'*u = 1, ones(n)'*u = 1"),
    ("basis-vector", {}, "basis_vector(u), basis_vector(v)", "(u'*v)*u = (u'*v)*v"),
    ("count", {}, "indicator(Z), basis_vector(u)", "ones(k)'*Z*u >= 1, ones(k)'*Z*u > 0"),
    ("diagonal", {}, "diagonal(A)", "A' = A"),
    ("diagonal", {}, "diagonal(A), diagonal(B)", "A*B = B*A"),
    ("diagonal", {}, "diagonal(A), basis_vector(u)", "A*u = (u'*A*u)*u"),
    ("inverse", {}, "invertible(A)", "inv(A)*A = I(n), A*inv(A) = I(n)"),
    ("penrose", {"of": "X"}, "", "X*pinv(X)*X = X, pinv(X)*X*pinv(X) = pinv(X)"),
    ("penrose", {"of": "X"}, "", "symmetric(X*pinv(X)), symmetric(pinv(X)*X)"),
    ("one-sided-inverse", {"inverse": "B"}, "B*A = I(n)", "invertible(A)"),
    ("one-sided-inverse", {"inverse": "B"}, "A*B = I(n)", "invertible(A)"),
    ("rank", {"of": "X", "inverse": "Z"}, "X*Z*X = X", "rank(X) = tr(X*Z)"),
    ("rank-size", {"of": "X"}, "", "rank(X) >= 0, n >= rank(X), k >= rank(X)"),
    ("rank-sylvester", {"left": "X", "right": "Y"}, "", "rank(X*Y) >= rank(X) + rank(Y) - k"),
    ("full-rank", {"of": "X"}, "rank(X) = k", "invertible(X'*X)"),
    ("full-rank", {"of": "A"}, "rank(A) = n", "invertible(A)"),
    ("symmetry", {}, "A >= 0", "A' = A"),
    ("antisymmetry", {}, "A >= 0, -A >= 0", "A = 0"),
    ("vanishing", {"side": "X"}, "X'*X = 0", "X = 0"),
    ("vanishing", {"side": "X"}, "tr(X'*X) = 0", "X = 0"),
    ("vanishing", {"side": "X"}, "X'*P*X = 0, P >= 0", "P*X = 0"),
    ("vanishing", {"side": "X"}, "tr(X'*P*X) = 0, P >= 0", "P*X = 0"),
    ("definite", {"side": "X", "inverse": "Z"}, "Z*X = I(k)", "invertible(X'*X)"),
    ("definite", {"side": "X", "inverse": "Z"}, "Z*X = I(k), P >= 0, invertible(P)", "invertible(X'*P*X)"),
    ("domination", {}, "A >= 0, invertible(A), B >= 0", "invertible(A + B)"),
    ("reweighting", {}, "a >= 0, a != 0, A >= 0, B >= 0, invertible(A + B)", "invertible(a*A + B)"),
    ("trace-sign", {}, "A >= 0, invertible(A)", "tr(A) != 0"),
    ("trace-sign", {}, "A >= 0, invertible(A), B >= 0, invertible(B)", "tr(A*B) != 0"),
    ("trace-bound", {}, "A >= 0", "tr(A)*I(n) >= A"),
    ("determinant-product", {"left": "A", "right": "B"}, "", "det(A*B) = det(A)*det(B)"),
    ("determinant-sylvester", {"left": "X", "right": "Z"}, "", "det(I(n) + X*Z) = det(I(k) + Z*X)"),
    ("determinant-sign", {}, "A >= 0", "det(A) >= 0"),
    ("determinant-sign", {}, "invertible(A)", "det(A) != 0"),
    ("determinant-sign", {}, "det(A) != 0", "invertible(A)"),
    ("determinant-order", {}, "A >= 0, B >= 0", "det(A + B) >= det(A)"),
    ("function", {}, "a >= 0", "sqrt(a) >= 0, sqrt(a)^2 = a"),
    ("function", {}, "a >= 0, a != 0", "sqrt(a) > 0"),
    ("function", {"exponent": "a"}, "", "exp(a) > 0"),
    ("function", {}, "", "pi() > 0"),
    ("square-roots", {"left": "a", "right": "b"}, "a^2 = b^2, a >= 0, b >= 0", "a = b"),
    ("square-roots", {"left": "a", "right": "b"}, "a^2 >= b^2, a >= 0", "a >= b"),
]


@cache
def _read(text: str) -> _Statements:
    return Reader(text, VARIABLES).whole(lambda each: each.listed(each.statement)) if text else []


class Rules(Step):
    def instances(self) -> Facts:
        for name, fields, premises, conclusions in AXIOMS:
            if name == self.record["rule"] and all(key in self.record for key in fields):
                values = {variable: self.matrix(key) for key, variable in fields.items()}
                yield from self.instance(values, _read(premises), _read(conclusions))

    def instance(self, values: dict[str, Polynomial], given: _Statements, shown: _Statements) -> Facts:
        """Whatever the variables stand for, the instance is true if their shapes fit."""
        known, sizes = self.cited(), {ONE: ONE}
        for (_, (subject, *_)), fact in zip([*given, *shown], [*known, self.fact]):
            if subject.op == Op.NAME and subject.value in VARIABLES.symbols:
                values.setdefault(subject.value, fact.matrix)
        pairs = [pair for v in values for pair in zip(VARIABLES.symbols[v].shape, values[v].shape)]
        if len(known) != len(given) or any(sizes.setdefault(old, new) != new for old, new in pairs):
            return
        values |= {name: self.meaning.size(sizes.get(dimension(name), ONE)) for name in VARIABLES.dims}

        def value(term: Term) -> Polynomial:
            sized = term._replace(shape=(sizes[term.shape[0]], sizes[term.shape[1]]))
            parts = list(map(value, term.operands))
            return values[term.value] if term.op == Op.NAME else self.meaning.operated(sized, parts)

        def facts(statements: _Statements) -> Facts:
            return (f for kind, sides in statements for f in self.meaning.stated(kind, *map(value, sides)))

        if all(cited.gives(needed) for cited, needed in zip(known, facts(given), strict=True)):
            yield from facts(shown)


Rules.rules = {name: Rules.instances for name, *_ in AXIOMS}
