import pickle
import random
import re

import numpy as np
import pytest

from exactreg.design import build
from exactreg.errors import ExactregError

DATA = {"y": [None, 2, 4, 3], "x": [1, 4, 9, 16], "z": [2, 1, 0, 5], "g": list("abca"), "one": list("vuuu")}
WIDE = {f"x{j}": [j, 1, 2] for j in range(1000)} | {"y": [1, 2, 3]}
REFUSALS = [
    ("x + z", "one ~"),
    ("y ~ x +", "found the end"),
    ("y ~ (x", "closing bracket"),
    ("y ~ `x", "never closed"),
    ("y ~ x z", "backticks"),
    ("y ~ 'x'", "backticks"),
    ("y ~ xx", "Did you mean 'x'?"),
    ("y ~ np.ln(x)", "Did you mean 'log'?"),
    ("y ~ sqrt(x, 2)", "one argument"),
    ("y ~ x^2", "I(x^2)"),
    ("y ~ x**3", "I(x^3)"),
    ("y ~ x*x", "I(x^2)"),
    ("y ~ x:g:x", "I(x^2)"),
    ("y ~ x^0.5", "I(x^0.5)"),
    ("y ~ 2*x", "inside I()"),
    ("y ~ poly(x, 4)", "less than the number of distinct values"),
    ("y ~ poly(x, 0, raw=TRUE)", "degree"),
    ("y ~ x | z", "er.iv"),
    ("y ~ x + y", "response y"),
    ("y ~ 0 + x - x", "no term"),
    ("y ~ (x - x)*z", "No term is left"),
    ("y ~ x - offset(z)", "only be added"),
    ("g ~ x", "must be numbers"),
    ("y ~ one", "only one level"),
    ("y ~ log(g)", "g is a factor"),
    ("y ~ factor(log(x))", "irrational"),
    ("y ~ log(z)", "log(z) at row 3"),
    ("y ~ sqrt(5 - x)", "sqrt(5 - x) at row 3"),
    ("y ~ I(x/z)", "I(x/z) at row 3: it divides by zero"),
    ("y ~ I(z^-1)", "divides by zero"),
    ("y ~ I(x/0)", "divides by zero"),
    ("y ~ I((-x)^0.3)", "negative"),
    ("y ~ I(x^1000000)", "limit"),
    ("y ~ I(2^2^2^2^2^2)", "limit"),
    ("y ~ I(((x^999)^999)^999)", "limit"),
    ("y ~ exp(exp(exp(x)))", "limit"),
    ("y ~ I(x*1e99999)", "limit"),
    ("y ~ poly(x, 1e9, raw=TRUE)", "limit"),
    ("y ~ " + "(" * 10_000 + "x" + ")" * 10_000, "limit"),
    ("y ~ I(" + "-" * 10_000 + "x)", "limit"),
    ("y ~ I(" + "x^" * 10_000 + "x)", "limit"),
    ("y ~ " + "x + " * 30_000 + "x", "limit"),
]


@pytest.mark.parametrize(("formula", "message"), REFUSALS, ids=[formula[:30] for formula, _ in REFUSALS])
def test_refusal(formula, message):
    with pytest.raises(ExactregError, match=re.escape(message)):
        build(formula, DATA)


def test_an_error_points_at_its_place():
    with pytest.raises(ExactregError) as caught:
        build("y ~ x + log(zz)", DATA)
    assert str(caught.value).splitlines()[1:] == ["  y ~ x + log(zz)", "              ^^"]


@pytest.mark.parametrize(
    "right", [".^9", "(" + "+".join(list(WIDE)[:40]) + ")^20", "*".join(list(WIDE)[:40])]
)
def test_expansion_stops_at_the_column_limit(right):
    with pytest.raises(ExactregError, match="2,000 columns"):
        build(f"y ~ {right}", WIDE)


def test_large_factors_are_refused():
    data = {"y": np.arange(10_000), "id": np.arange(10_000), "a": np.arange(10_000) % 100}
    with pytest.raises(ExactregError, match="2,000 levels"):
        build("y ~ factor(id)", data)
    with pytest.raises(ExactregError, match="10,001 columns"):
        build("y ~ factor(a):C(a)", data)


def test_no_complete_rows():
    with pytest.raises(ExactregError, match="no complete rows"):
        build("y ~ x", {"y": [1, None], "x": [None, 2]})


def test_columns_may_not_share_a_name():
    with pytest.raises(ExactregError, match="named 'gb'"):
        build("y ~ g + gb", DATA | {"gb": [1, 2, 3, 4]})


def test_long_flat_sums_work():
    names = list(WIDE)[:-1]
    assert len(build("y ~ " + " + ".join(names), WIDE).regressors.names) == 1001
    total = build(f"y ~ I({' + '.join(f'1/({name} + 1)' for name in names)})", WIDE).regressors.columns[1]
    assert total.item(1) == 500


def test_the_deepest_formula_can_be_evaluated_and_pickled():
    design = build("y ~ " + "sin(" * 59 + "x" + ")" * 59, DATA)
    expected = 4.0
    for _ in range(59):
        expected = np.sin(expected)
    assert pickle.loads(pickle.dumps(design)).regressors.columns[1].floats()[0] == pytest.approx(expected)


def random_text(rng, depth):
    if not depth or rng.random() < 0.25:
        return rng.choice(["x", "z", "g", "x", "z", "0", "1", "2", "0.5", "pi", ".", "'a'", "1e900"])
    inner = random_text(rng, depth - 1)
    if rng.random() < 0.5:
        sign = rng.choice(
            ["+", "-", "*", "/", ":", "^", "%in%", "<", "==", "&", "|", ",", "=", "~", "+", "*"]
        )
        return f"{inner} {sign} {random_text(rng, depth - 1)}"
    head = rng.choice(
        ["", "I", "I", "I", "-", "!", "log", "exp", "sqrt", "sin", "abs", "factor", "offset", "poly"]
    )
    return f"{head}({inner}, 2, raw=TRUE)" if head == "poly" else f"{head}({inner})"


def test_any_text_gives_a_design_or_a_refusal():
    rng = random.Random(1)
    built = 0
    for _ in range(1500):
        text = "y ~ " + random_text(rng, 4)
        if rng.random() < 0.2:
            cut = rng.randrange(len(text))
            text = text[:cut] + rng.choice("`'\"\\()$\0\n²é.e") + text[cut + 1 :]
        try:
            design = build(text, DATA)
        except ExactregError:
            continue
        built += 1
        assert all(len(column) == design.nrows for column in design.regressors.columns)
    assert built > 100
