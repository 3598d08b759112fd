"""Ordinary least squares against plain fractions, and at its edges. All data here are made up."""

import math
import pickle
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from reference import least_squares, made_up, times, transpose

import exactreg as er

LONGLEY = "y ~ x1 + x2 + x3 + x4 + x5 + x6", er.datasets.load("longley")


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_plain_fractions(seed):
    rng = random.Random(seed)
    y, X = made_up(rng, rng.randint(6, 12), rng.randint(1, 4))
    b, residuals, bread = least_squares(y, X)
    fit = er.ols(y, X)
    scale = sum(e * e for e in residuals) / (len(y) - len(b))
    hat = times(times(X, bread), transpose(X))
    assert (fit.params, fit.resid, fit.scale) == (b, residuals, scale)
    assert fit.cov_params().tolist() == [[v * scale for v in row] for row in bread]
    assert fit.hat_matrix().tolist() == hat
    assert fit.leverage == [hat[i][i] for i in range(len(y))]
    assert np.asarray(fit.resid, dtype=float).tolist() == [float(e) for e in residuals]
    assert all(type(v) is Fraction for v in [*fit.params, *fit.leverage, fit.rsquared, fit.fvalue])


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, j: rng.choice([-(2**63), 2**63 - 1, 2**21, 2**42 - 1, rng.randint(-9, 9)]),
        lambda rng, j: rng.random() * 10.0 ** rng.choice([-200, 0, 200]),
        lambda rng, j: rng.random() * 10.0 ** (-200, 200, 0)[j],
    ],
    ids=["int64 extremes", "mixed within a column", "mixed across columns"],
)
def test_extreme_magnitudes(draw):
    rng = random.Random(1)
    data = np.array([[draw(rng, j) for j in range(3)] for _ in range(12)])
    exact = [[Fraction(v) for v in row] for row in data.tolist()]
    fit = er.ols(data[:, 2], data[:, :2], floats="binary")
    b, residuals, _ = least_squares([row[2] for row in exact], [row[:2] for row in exact])
    assert (fit.params, fit.rss) == (b, sum(e * e for e in residuals))
    assert "float64 keeps" in str(fit)


def test_a_constant_column_is_the_intercept():
    data = LONGLEY[1]
    X = [[*(data[f"x{j}"][i] for j in range(1, 7)), 5] for i in range(16)]
    by_arrays, by_formula = er.ols(data["y"], X), er.ols(*LONGLEY)
    assert (by_arrays.rsquared, by_arrays.fvalue) == (by_formula.rsquared, by_formula.fvalue)
    assert by_arrays.params["(Intercept)"] * 5 == by_formula.params[0]


@pytest.mark.parametrize("arithmetic", ["exact", "mpmath", "float"])
class TestEdges:
    def test_perfect_fit(self, arithmetic):
        fit = er.ols("y ~ x", {"x": [1, 2, 3, 4], "y": [-2, -4, -6, -8]}, arithmetic=arithmetic)
        assert (fit.rss, fit.rsquared, fit.fvalue, fit.f_pvalue) == (0, 1, math.inf, 0)
        assert (fit.tvalues["x"], fit.pvalues["x"], fit.llf, fit.aic) == (-math.inf, 0, math.inf, -math.inf)
        assert "perfect" in str(fit)

    def test_constant_response(self, arithmetic):
        fit = er.ols("y ~ x", {"x": [1, 2, 4], "y": [0.7] * 3}, arithmetic=arithmetic)
        assert (fit.rsquared, fit.rsquared_adj, fit.fvalue, fit.f_pvalue) == (None,) * 4
        assert (fit.params["x"], fit.tvalues["x"]) == (0, None)

    def test_as_many_terms_as_rows(self, arithmetic):
        fit = er.ols("y ~ log(x)", {"x": [2, 3], "y": [1, 5]}, arithmetic=arithmetic)
        assert (fit.rss, fit.scale, fit.sigma, fit.fvalue, fit.rsquared_adj) == (0, None, None, None, None)
        assert fit.bse == fit.pvalues == [None, None]
        assert fit.conf_int()[0] == (None, None)
        assert "as many independent terms" in str(fit)

    def test_fewer_rows_than_terms(self, arithmetic):
        X, y = [[1, 2, 3, 5], [1, 1, 4, 9]], [3, 7]
        fit = er.ols(y, X, arithmetic=arithmetic)
        assert (fit.rank, fit.aliased) == (2, ["x2", "x3"])
        shortest = sympy.Matrix(X).pinv() * sympy.Matrix(y)
        assert np.asarray(fit.min_norm_params, dtype=float) == pytest.approx([float(v) for v in shortest])

    @pytest.mark.parametrize("formula", ["y ~ 1", "y ~ 0 + zero"])
    def test_nothing_to_test(self, arithmetic, formula):
        fit = er.ols(formula, {"y": [1, 2, 6], "zero": [0, 0, 0]}, arithmetic=arithmetic)
        assert (fit.rsquared, fit.fvalue, fit.rss) == (0, None, 14 if formula == "y ~ 1" else 41)
        assert sum(fit.leverage) == pytest.approx(fit.rank)
        assert len(fit.hat_matrix().tolist()) == len(fit.resid) == 3
        assert "undefined" in str(fit)


def test_a_perfect_fit_beside_an_irrational_column():
    fit = er.ols("y ~ x + log(x)", {"x": [1, 2, 3, 5, 7], "y": [5, 8, 11, 17, 23]})
    assert (fit.params, fit.rss) == ([2, 3, 0], 0)


def test_a_perfect_irrational_fit_is_undecided():
    fit = er.ols("log(y) ~ log(x)", {"x": [1, 2, 3, 5], "y": [3, 12, 27, 75]})
    assert er.to_decimal(fit.params[1], 40) == 2
    with pytest.raises(er.UndecidedError):
        er.to_decimal(fit.rss, 5)
    assert "may be perfect" in str(fit)


def test_logarithms_to_many_digits():
    x, y = [2, 3, 5, 7, 11], [1, 4, 4, 9, 10]
    fit = er.ols("y ~ log(x)", {"x": x, "y": y})
    with mpmath.workdps(130):
        b, _ = mpmath.qr_solve(mpmath.matrix([[1, mpmath.log(v)] for v in x]), mpmath.matrix(y))
        assert er.to_decimal(fit.params[1], 100) == er.to_decimal(b[1], 100)


def test_offset():
    data = {"x": [1, 2, 3, 5], "z": [4, 1, 0, 2], "y": [3, 1, 4, 9]}
    fit, shifted = er.ols("y ~ x + offset(z)", data), er.ols("I(y - z) ~ x", data)
    assert (fit.params, fit.resid, fit.rsquared) == (shifted.params, shifted.resid, shifted.rsquared)
    assert fit.fittedvalues == [f + z for f, z in zip(shifted.fittedvalues, data["z"])]


@pytest.mark.parametrize(("digits", "least", "most"), [(20, 15, 24), (60, 55, 64)])
def test_mpmath_works_at_the_digits_asked_for(digits, least, most):
    before = mpmath.mp.prec
    fit, exact = er.ols(*LONGLEY, arithmetic="mpmath", digits=digits), er.ols(*LONGLEY)
    error = max(abs(Fraction(er.to_decimal(a, 99)) / b - 1) for a, b in zip(fit.params, exact.params))
    assert 10.0**-most < error < 10.0**-least
    assert isinstance(fit.aic, mpmath.mpf)
    assert mpmath.mp.prec == before


def test_many_terms_defer_the_inverse():
    rng = np.random.default_rng(0)
    X, y = rng.integers(-9999, 9999, (80, 45)), rng.integers(-9999, 9999, 80)
    fit = er.ols(y, X)
    assert isinstance(fit.cov_params()[3, 3], Fraction)
    assert (fit.bse[3] ** 2).exact() == fit.cov_params()[3, 3]


@pytest.mark.parametrize("arithmetic", ["exact", "mpmath", "float"])
def test_pickles(arithmetic):
    fit = er.ols("y ~ x1 + log(x2)", LONGLEY[1], arithmetic=arithmetic)
    text, _ = str(fit), fit.resid[0]
    assert str(pickle.loads(pickle.dumps(fit))) == text


def test_owns_its_rows_and_cannot_be_changed():
    X, y = np.array([[1, 1], [1, 2], [1, 4]]), np.array([1.5, 1 / 3, 2])
    fit, untouched = er.ols(y, X), er.ols(y.copy(), X.copy())
    X[:], y[:] = 0, 0
    assert fit.resid == untouched.resid
    with pytest.raises(AttributeError):
        fit.rss = 0


def test_matrices_convert_to_sympy():
    fit = er.ols(*LONGLEY)
    hat = sympy.Matrix(fit.hat_matrix())
    assert hat.trace() == 7
    assert sympy.Matrix(fit.cov_params())[1, 2] == fit.cov_params()["x1", "x2"]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: er.ols(*LONGLEY, arithmetic="double"), "Unknown arithmetic"),
        (lambda: er.ols(*LONGLEY, digits=30), "working precision"),
        (lambda: er.ols(*LONGLEY).conf_int(95), "between 0 and 1"),
        (lambda: er.ols(*LONGLEY).params["X1"], "Did you mean 'x1'"),
        (lambda: er.ols("y ~ x"), "its data"),
        (lambda: er.ols(np.arange(3000) ** 2, np.arange(3000)).hat_matrix(), "limit"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(er.ExactregError, match=message):
        attempt()


def test_the_intercept_is_zero_only_if_every_column_is_centred_on_the_rows_used():
    data = {"x": [1, 2, 4, 7, 9], "y": [2, 3, 5, 4, 9], "z": [3, 1, 1, 8, 2], "gap": [1, None, 5, 2, 2]}
    fit = er.ols("scale(log(y)) ~ scale(x) + center(sqrt(z))", data)
    assert fit.params[0] == 0
    assert "undecided" not in str(fit)
    plain = "scale(log(y)) ~ scale(x)"
    others = [er.ols(plain, data, subset="x > 1"), er.wls(plain, data, "z")]
    for more in ("+ z", "* scale(z)", "+ scale(gap)", "+ offset(z)", "+ scale(z, center=FALSE)"):
        others.append(er.ols(plain + more, data))
    assert all(abs(float(each.params[0])) > 1e-3 for each in others)
