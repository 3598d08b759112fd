import random

import pytest
import sympy
from sympy import Derivative, Eq, Ge, Gt, log

from exactreg.document import Document, Equation
from exactreg.reports.proofs.lettering import Lettering
from exactreg.reports.sympy_nodes import expression
from exactreg.symbolic.checking import holds
from exactreg.symbolic.layout import Over, Terms
from exactreg.symbolic.sums import written_out

n, i = sympy.symbols("n i", integer=True, positive=True)
a, b, m, q = sympy.symbols("a b m q", real=True)
v = sympy.Symbol("v", positive=True)
X, Y = sympy.IndexedBase("x", real=True), sympy.IndexedBase("y", real=True)
x, y = X[i], Y[i]
hidden_zero = (a + 1) ** 2 - a**2 - 2 * a - 1


def total(body):
    return sympy.Sum(body, (i, 1, n))


@pytest.mark.parametrize(
    "step",
    [
        ("=", total(x - m), 0, [Eq(m, total(x) / n)]),
        ("=", total((x - total(x) / n) ** 2), total(x**2) - total(x) ** 2 / n, []),
        ("=", Derivative(q, b), -2 * total(x * (y - b * x)), [Eq(q, total((y - b * x) ** 2))]),
        ("=", a, b, [Eq(n * a, n * b)]),
        ("=", log(2 * v), log(2) + log(v), []),
        (">=", a + total(x**2), a, []),
        (">", a / v, 0, [Gt(a, 0)]),
        ("<=", (a + b) ** 2, a**2 + 2 * a * b + b**2, []),
    ],
)
def test_right_steps_hold(step):
    assert holds(*step)


@pytest.mark.parametrize(
    "step",
    [
        ("=", total(x * y), total(x) * total(y), []),
        ("=", total(1 / x), 1 / total(x), []),
        ("=", total(a), a, []),
        ("=", total(x), sympy.Sum(x, (i, 2, n)), []),
        ("=", total(m), total(x), [Eq(m, x)]),
        ("=", a, 0, [Eq(a * b, 0)]),
        ("=", Derivative(q, b), 0, []),
        ("=", Derivative(a * b, b), 0, [Eq(b, 2)]),
        ("=", Over(hidden_zero, hidden_zero), 1, []),
        ("=", Over(a, a), 1, [Eq(2 * a, 0)]),
        ("=", a, b, [Eq(2 * m, 1), Eq(2 * m, 3)]),
        ("=", a, m, [Eq(a, b + 1), Eq(b, a + 1)]),
        ("=", sympy.sqrt(a**2), a, []),
        ("=", log(a * b), log(a) + log(b), []),
        ("=", 0.1 * a, a / 10, []),
        (">", total(x**2), 0, []),
        (">=", total(x), 0, []),
        (">=", sympy.Symbol("z") ** 2, 0, []),
        (">=", sympy.I + 1, sympy.I, []),
        (">", a, 0, [Ge(a, 0)]),
        (">=", total(x), 0, [Ge(x, 0)]),
        ("<", a**2, 0, []),
    ],
)
def test_wrong_or_unshown_steps_fail(step):
    assert not holds(*step)


def test_verdicts_agree_with_numbers():
    rng = random.Random(1)
    columns = {base: [sympy.Integer(rng.randint(2, 10**6)) for _ in range(4)] for base in (X, Y)}

    def summand(depth):
        if not depth:
            return rng.choice([x, y, a, 1 / x, total(y) / n])
        first, second = summand(depth - 1), summand(depth - 1)
        return rng.choice([first + second, first * second, first - 2 * second])

    verdicts = set()
    for _ in range(40):
        first, second = summand(1), summand(1)
        left = total(first * second)
        right = rng.choice([total(sympy.expand(first * second)), total(first) * total(second) / n])
        verdict = holds("=", left, right)
        gap = written_out(left - right, n, columns).subs(a, 1009)
        assert verdict == (gap == 0)
        verdicts.add(verdict)
    assert verdicts == {True, False}


def printed(value, **lettering):
    return str(Document("", [Equation(expression(value, Lettering(**lettering)))])).strip()


def test_terms_are_in_textbook_order():
    b2, b10 = sympy.symbols("b2 b10")
    assert printed(a - b10 - b2) == "a - b₂ - b₁₀"
    assert printed(Terms(-a, b)) == "-a + b"
