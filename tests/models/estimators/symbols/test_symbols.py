"""Symbols in the data. All data here are made up."""

import json
import pickle
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from flint import fmpq, fmpq_mpoly_ctx
from sympy import Matrix, Ne, Rational, cos, sin, sqrt

import exactreg as er
from exactreg.arithmetic.polynomials import expression_of, factorised
from exactreg.models.estimators.fits import Fit
from tests.tex import assert_compiles

a, b, t, w, y1, y2, y3 = sympy.symbols("a b t w y1:4")
Y, X = [y1, y2, y3], [[1, -a], [1, 0], [1, a]]
RATIONAL = "params min_norm_params resid fittedvalues leverage rss ess tss scale rsquared rsquared_adj fvalue"


def flat(value):
    return np.array(value.tolist() if hasattr(value, "tolist") else value, object).ravel().tolist()


def assert_agree(symbolic, numeric, point):
    def pairs(names):
        for name in names.split():
            ours, theirs = (getattr(fit, name) for fit in (symbolic, numeric))
            ours, theirs = (ours(), theirs()) if callable(ours) else (ours, theirs)
            for mine, other in zip(flat(ours), flat(theirs), strict=True):
                assert (mine is None) == (other is None), name
                if mine is not None:
                    yield name, mine.xreplace(point), other

    assert symbolic.params.keys() == numeric.params.keys()
    for name, mine, other in pairs(RATIONAL + " cov_params hat_matrix"):
        assert mine == Rational(other), name
    for name, mine, other in pairs("bse tvalues sigma llf aic bic"):
        assert float(mine) == pytest.approx(float(other), rel=1e-12), name


@pytest.mark.parametrize("make", [list, Matrix, lambda rows: np.array(rows, object)])
def test_three_points(make):
    fit = er.ols(make(Y), make(X))
    assert isinstance(fit, Fit)
    assert fit.params == [sympy.factor((y1 + y2 + y3) / 3), sympy.factor((y3 - y1) / (2 * a))]
    assert fit.rss == sympy.factor((y1 - 2 * y2 + y3) ** 2 / 6)
    assert Matrix(fit.hat_matrix()) == Matrix([[5, 2, -1], [2, 2, 2], [-1, 2, 5]]) / 6
    assert Matrix(fit.cov_params()) == sympy.diag(fit.rss / 3, fit.rss / (2 * a**2))
    assert fit.conditions == (Ne(a, 0),)
    assert fit.pvalues == [None, None] and fit.f_pvalue is None


@pytest.mark.parametrize("seed", range(12))
def test_substituting_gives_the_numeric_fit(seed):
    rng = random.Random(seed)

    def column():
        entries = [sympy.S(each) for each in rng.sample(range(-9, 10), 5)]
        entries[rng.randrange(5)] = rng.choice([a, b, a * b, 1 / a, a**2 - b / 3, (a + 1) / (b - 2)])
        return Matrix(entries)

    columns = [sympy.ones(5, 1) if seed % 2 else column(), column()]
    if seed % 3 == 0:
        columns.insert(1, columns[0] * b if seed % 2 == 0 else columns[1] * b - columns[0])
    data = [column(), Matrix.hstack(*columns), Matrix([1, w, 0, 2, 1] if seed % 4 < 2 else [1] * 5)]
    point = {symbol: Rational(rng.randrange(1, 900), 101) for symbol in (a, b, w)}
    fit = er.wls(*data)
    assert all(condition.subs(point) for condition in fit.conditions)
    assert_agree(fit, er.wls(*(each.xreplace(point) for each in data)), point)


@pytest.mark.parametrize("make", [dict, pd.DataFrame])
@pytest.mark.parametrize(
    "formula", ["y ~ g * x", "y ~ poly(x, 2, raw=TRUE) + offset(-z)", "I(y/z) ~ I(1/x - z)"]
)
def test_formulas(formula, make):
    def fit(a, y1):
        y, x = [1, y1, None, 4, 0.5, 7, 3], [1, 2, a, a, 5, 3, 8]
        return er.wls(formula, make({"y": y, "x": x, "z": range(1, 8), "g": list("uvuvuvu")}), "1/x")

    assert_agree(fit(a, y1), fit(Fraction(7, 3), Fraction(-2)), {a: Rational(7, 3), y1: sympy.S(-2)})


def test_conditions():
    assert er.ols(Y, [[1, 1 / a], [1, 0], [1, 1]]).conditions[0] == Ne(a, 0)
    assert er.ols(Y, [[1, a], [1, 0], [1, 1]]).conditions == ()
    assert er.ols(Y, [a, 1, 0]).conditions == ()
    assert er.wls(Y, [[1, 0], [1, 1], [1, 2]], [1, w, 1]).conditions == (w > 0,)


def test_other_atoms_keep_their_relations():
    assert er.ols(Y, [[1, sqrt(2)], [sqrt(2), 2], [0, 0]]).aliased == ["x2"]
    assert er.ols(Y, [[1, sin(k * t) ** 2, cos(k * t) ** 2] for k in (1, 2, 3)]).aliased == ["x2"]
    assert er.ols([sqrt(2), 2, 0], [1, sqrt(2), 0]).rss == 0
    design = Matrix([[1, sqrt(2)], [1, sin(t)], [1, 0.5 * sqrt(t)]])
    point = {t: 2, y1: 1, y2: 5, y3: -3}
    expected = np.linalg.lstsq(np.array(design.subs(point), float), [1, 5, -3])[0]
    assert [float(each.subs(point)) for each in er.ols(Y, design).params] == pytest.approx(expected)


def test_perfect_and_saturated_fits():
    perfect = er.ols([a, 2 * a, 3 * a], [[1, 1], [1, 2], [1, 3]])
    assert perfect.tvalues[0] is None and perfect.tvalues[1].subs(a, -1) == -sympy.oo
    assert "perfect" in str(perfect)
    assert er.ols(Y[:2], X[:2]).bse == [None, None]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: er.ols(Y, X).audit(), "audit needs numbers"),
        (lambda: er.ols(Y, X).conf_int(), "conf_int needs numbers"),
        (lambda: er.ols(Y, X, arithmetic="float"), "in exact arithmetic"),
        (lambda: er.ridge(Y, X, k=1), "Only ols and wls"),
        (lambda: er.ols(Y, [a, sympy.I, 1]), "not a finite real"),
        (lambda: er.ols(Y, [1, 2, 1 / ((a + 1) ** 2 - a**2 - 2 * a - 1)]), "which is zero"),
        (lambda: er.wls(Y, X, [1, -(w**2) - 1, 1]), "row 2 is negative"),
        (lambda: er.ols(Y[:2], X), "y has 2 values"),
        (lambda: er.ols("y ~ factor(x)", {"y": Y, "x": Y}), "a term may use"),
        (lambda: er.ols(Y, [a**10**9, 1, 2]), "limit of degree"),
        (lambda: er.ols([a] * 1001, range(1001)), "1,000 rows"),
        (lambda: er.ols(range(12), Matrix(12, 6, sympy.symbols("x:72"))), "Too large"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(er.ExactregError, match=cause):
        call()


def test_printing_and_pickling():
    fit = pickle.loads(pickle.dumps(er.ols(Y, X)))
    for document in (fit.summary(), fit.normal_equations()):
        assert "fails where\n\n  a = 0" in str(document)
        assert json.loads(document.to_json())["params"]["x1"] == str(fit.params["x1"])
    for values in (fit.params, fit.resid, fit.cov_params()):
        assert "y1" in values.to_json() and "<math" in values.to_html()


def test_pages_compile():
    fit = er.ols(Y, [[1, a, 1 + a * b], [1, 0, 1], [1, 1, 1 + b]])
    for document in (fit, fit.normal_equations(), fit.cov_params(), fit.hat_matrix()):
        assert_compiles(document.to_latex(standalone=True))


def test_the_short_cut_finds_the_factors_that_flint_finds():
    u, v, z = fmpq_mpoly_ctx.get(("v", 3), "lex").gens()
    for each in (-u / 3, (2 * u - 3) ** 2 * u * (u * z / 5 - 4 * v**2), (3 - 6 * u) * (2 * v + z) / 7):
        (constant, found), (expected, factors) = factorised(each), each.factor()
        assert constant == expected and sorted(map(str, found)) == sorted(map(str, factors))


def test_polynomials_are_built_as_sympy_builds_them():
    rng, ring = random.Random(1), fmpq_mpoly_ctx.get(("v", 4), "lex")
    variables = [y2, sympy.Symbol("c", positive=True), sympy.Dummy("d"), a]
    for _ in range(60):
        exponents = (tuple(rng.choice([0, 0, 0, 1, 1, 2, 11]) for _ in variables) for _ in range(25))
        terms = {each: fmpq(rng.randint(-3, 3), rng.choice([1, 1, 2, 3])) for each in exponents}
        expected = sum(Rational(str(c)) * sympy.prod(map(pow, variables, ks)) for ks, c in terms.items())
        assert expression_of(ring.from_dict(terms).terms(), variables) == expected
