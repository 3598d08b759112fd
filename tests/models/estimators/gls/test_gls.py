"""Weighted and generalised least squares, against R and against plain fractions."""

import math
import pickle
import random
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import sympy
from reference import inverse, made_up, times, transpose
from tex import assert_compiles

import exactreg as er
from tests.models.estimators.test_against_r import ARITHMETICS, cases, check

DATA = {"y": [1, 3, 2, 6], "x": [1, 2, 4, 5]}
V = [[2, 1, 0, 0], [1, 2, 1, 0], [0, 1, 2, "1/2"], [0, 0, "1/2", 2]]


def textbook(y, X, covariance):
    left = times(transpose(X), inverse(covariance))
    return [row[0] for row in times(inverse(times(left, X)), times(left, [[v] for v in y]))]


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
@cases("gls")
def test_against_r(case, arithmetic):
    options = case["options"]
    covariance = er.ar1(options["rho"]) if "rho" in options else case["data"].parent / options["covariance"]
    check(er.gls(case["formula"], case["data"], covariance=covariance, arithmetic=arithmetic), case)


@pytest.mark.parametrize("seed", range(5))
def test_whole_weights_are_repeated_rows(seed):
    rng = random.Random(seed)
    y, X = made_up(rng, 12, 2)
    weights = [0, *(rng.randint(1, 4) for _ in y[1:])]
    rows = [i for i, weight in enumerate(weights) for _ in range(weight)]
    fit, repeated = er.wls(y, X, weights), er.ols([y[i] for i in rows], [X[i] for i in rows])
    assert (list(fit.params), fit.rss, fit.tss) == (list(repeated.params), repeated.rss, repeated.tss)
    assert (fit.nobs, fit.df_resid, len(fit.resid)) == (11, 8, 12)
    assert float(fit.llf) == float(er.wls(y[1:], X[1:], weights[1:]).llf)


@pytest.mark.parametrize(
    ("weights", "message"), [([1, -1, 1, 1], "row 2 is negative"), ("x - 2", "negative"), ([0] * 4, "Every")]
)
def test_bad_weights(weights, message):
    with pytest.raises(er.ExactregError, match=message):
        er.wls("y ~ x", DATA, weights)


@pytest.mark.parametrize("rho", [F(4, 5), F(-1, 3), F(0), F(0.1 + 0.2)])
def test_ar1_with_gaps_is_the_full_matrix(rho):
    y, X = made_up(random.Random(1), 24, 2)
    kept = [1, 2, 3, 5, 6, 18, 19, 21, 22]
    gappy = [value if i in kept else None for i, value in enumerate(y)]
    full = [[rho ** abs(i - j) for j in range(24)] for i in range(24)]
    part = [[full[i][j] for j in kept] for i in kept]
    quick, plain = er.gls(gappy, X, er.ar1(rho)), er.gls(gappy, X, full)
    assert (
        list(quick.params) == list(plain.params) == textbook([y[i] for i in kept], [X[i] for i in kept], part)
    )
    assert (quick.rss, quick.tss) == (plain.rss, plain.tss)
    spread = np.array(part, dtype=float) * float(quick.rss) / len(kept)
    density = -(len(kept) * (math.log(2 * math.pi) + 1) + np.linalg.slogdet(spread)[1]) / 2
    assert [float(quick.llf), float(plain.llf)] == pytest.approx([density] * 2, rel=1e-12)
    assert min(quick.audit().fewest_digits["qr"], plain.audit().fewest_digits["qr"]) > 12


def test_every_form_of_matrix(tmp_path):
    floats = np.array([[float(F(v)) for v in row] for row in V])
    np.savetxt(tmp_path / "v.csv", floats, delimiter=",")
    np.savetxt(tmp_path / "v.txt", floats, fmt="%g")
    expected = textbook(DATA["y"], [[1, x] for x in DATA["x"]], V)
    for form in (
        V,
        floats,
        pd.DataFrame(floats),
        sympy.Matrix(V),
        tmp_path / "v.csv",
        str(tmp_path / "v.txt"),
    ):
        assert list(er.gls("y ~ x", DATA, form).params) == expected


def test_long_entries_and_irrational_columns(monkeypatch):
    covariance = 0.7 ** abs(np.subtract.outer(range(4), range(4)))
    expected = np.asarray(er.gls("log(y) ~ x", DATA, er.ar1(0.7)).bse, dtype=float)
    for bits in (10**6, 0):
        monkeypatch.setattr("exactreg.models.estimators.gls.covariance.EXACT_SOLVE_WORK", bits)
        fit = pickle.loads(pickle.dumps(er.gls("log(y) ~ x", DATA, covariance)))
        assert np.asarray(fit.bse, dtype=float) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    ("covariance", "message"),
    [
        ([[2, 1], [0, 2]], "not symmetric: row 2, column 1"),
        ([[1, 2], [2, 1]], "negative eigenvalue"),
        ([[1, 1], [1, 1 - F(1, 10**40)]], "negative eigenvalue"),
        ([[1, 1], [1, 1]], "singular"),
        (np.outer([1 / 3, 1 / 7], [1 / 3, 1 / 7]), "within the rounding"),
        ([[1, 0], [0, 0]], "row 2 is zero"),
        ([[1, None], [None, 1]], "missing"),
        ([["a", "b"], ["b", "a"]], "numbers"),
        (sympy.diag(1, sympy.Symbol("a")), "rational numbers only"),
        (np.eye(3), "must be 2 by 2"),
        ([1, 2], "square matrix"),
        (None, "square matrix"),
    ],
)
def test_bad_covariances(covariance, message):
    with pytest.raises(er.ExactregError, match=message):
        er.gls("y ~ 1", {"y": [1, 2]}, covariance)


def test_barely_definite():
    assert er.gls("y ~ 1", {"y": [1, 2]}, [[1, 1], [1, 1 + F(1, 10**40)]]).params[0] == 1
    with pytest.raises(er.ExactregError, match="between -1 and 1"):
        er.ar1(1)


def test_documents():
    fit = er.gls("y ~ x", DATA, er.ar1("0.5"))
    assert "ar1(0.5)" in str(fit) and "inverse of the covariance" in " ".join(
        str(fit.normal_equations()).split()
    )
    assert_compiles(fit.to_latex() + fit.normal_equations().to_latex())


@pytest.mark.parametrize("nugget", [1, 1e-4, 1e-9])
def test_the_quick_log_determinant_encloses_the_exact_one(nugget):
    places, scales = np.arange(20), np.logspace(-20, 20, 20)
    kernel = np.exp(-(((places[:, None] - places) / 6) ** 2)) + nugget * np.eye(20)
    V = er.gls("y ~ 1", {"y": places}, kernel * np.outer(scales, scales)).problem.weighting
    quick = V.image.log_determinant()
    assert quick.contains((-V.log_determinant()).ball(400)) and quick.rad() < 1e-9


def test_refined_balls_hold_the_exact_digits(monkeypatch):
    y, X = made_up(random.Random(2), 30, 2)
    root = np.random.default_rng(2).normal(size=(30, 30)) * np.logspace(-4, 4, 30)[:, None]
    covariance = root @ root.T
    exact = er.gls(y, X, covariance)
    monkeypatch.setattr("exactreg.models.estimators.gls.covariance.EXACT_SOLVE_WORK", 0)
    lazy = er.gls(y, X, covariance)
    assert isinstance(lazy.rss, er.Real) and lazy.rss.exact() == exact.rss
    for digits in (10, 100, 1000):
        assert er.to_decimal(lazy.bse[1], digits) == er.to_decimal(exact.bse[1], digits)
        assert er.to_decimal(lazy.llf, digits) == er.to_decimal(exact.llf, digits)
