"""Each function of a formula means the same to numbers, to symbols and to the audit. The data is made up."""

import math
from fractions import Fraction

import pytest
import sympy

import exactreg as er
from exactreg.data import read_vector
from exactreg.design import build
from exactreg.design.functions import FUNCTIONS
from exactreg.design.values import Value

X, Y = [1, 2, 4, 7], [3, 1, 4, 9]
STEPS = {
    "sign": lambda x: (x > 0) - (x < 0),
    "floor": math.floor,
    "ceiling": math.ceil,
    "trunc": math.trunc,
    "round": round,
}
every_function = pytest.mark.parametrize("name", [name for name in FUNCTIONS if name not in STEPS])


def reference(name):
    return {"abs": abs, "qlogis": lambda p: math.log(p / (1 - p))}.get(name) or getattr(math, name)


def arguments(name):
    return [Fraction(x, 8) for x in X] if name in ("asin", "qlogis") else X


@every_function
def test_numbers_and_both_kinds_of_symbols_agree(name):
    formula, a = f"y ~ 0 + {name}(x)", sympy.Symbol("a", positive=True)
    X = arguments(name)
    column = list(map(reference(name), X))
    expected = pytest.approx(sum(x * y for x, y in zip(column, Y)) / sum(x * x for x in column))
    assert float(er.ols(formula, {"x": X, "y": Y}).params[f"{name}(x)"]) == expected
    for data in ({"x": [a * X[0], *X[1:]], "y": Y}, {"x": X, "y": [3 * a, *Y[1:]]}):
        assert float(er.ols(formula, data).params[f"{name}(x)"].subs(a, 1)) == expected
    model = er.symbolic.model(formula=formula)
    assert float(model.evaluate(model.solution[model.slopes[0]], {"x": X, "y": Y})) == expected


@every_function
def test_derivatives_match_differences(name):
    X = arguments(name)
    found = FUNCTIONS[name].derivative(Value(read_vector(X, "x").column)).column(len(X)).floats()
    f, step = reference(name), 1e-6
    assert list(found) == pytest.approx([(f(x + step) - f(x - step)) / (2 * step) for x in X], rel=1e-6)


@pytest.mark.parametrize("name", STEPS)
def test_step_functions_are_exact_at_and_beside_their_steps(name):
    tiny = Fraction(1, 10**30)
    x = [Fraction(j, 2) + off for j in (*range(-6, 7), 2 * 10**20 + 1) for off in (-tiny, 0, tiny)]
    data = {"x": x, "y": x, "one": [1] * len(x)}
    for inner in ("x", "x/one"):
        column = build(f"y ~ {name}({inner})", data).regressors.columns[1]
        assert [column.item(row) for row in range(len(x))] == list(map(STEPS[name], x))


def test_tangents_of_multiples_of_pi():
    column = build("y ~ tan(pi*t/4)", {"t": [0, 1, 3, 4], "y": Y}).regressors.columns[1]
    assert column.plain
    assert [column.item(row) for row in range(4)] == list(map(Fraction, [0, 1, -1, 0]))
    with pytest.raises(er.ExactregError, match=r"at row 2: the tangent .* is infinite"):
        er.ols("y ~ tan(pi*t/4)", {"t": X, "y": Y})
