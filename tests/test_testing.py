"""The check for other solvers' test suites."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy

import exactreg as er
from exactreg.testing import assert_digits

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(12, 3)), RANDOM.normal(size=12)


def solved(y, design):
    """By sympy, on the floats bit for bit."""
    y, design = (sympy.Matrix(np.vectorize(lambda x: Fraction(float(x)), "O")(each)) for each in (y, design))
    return np.array([float(each) for each in (design.T * design).solve(design.T * y)])


def test_the_message_has_the_digits_of_each_term():
    b = solved(Y, X)
    assert min(assert_digits(b, Y, X, 15)) == 15
    b[1] *= 1 + 1.1e-12
    assert_digits(b[:, None], Y[:, None], X, 11.9)
    with pytest.raises(AssertionError, match=r"(?s)1 of 3.*x1 +15\.0.*x2 +11\.9 +<.*x3 +15\.0"):
        assert_digits(b, Y, X)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_floats_are_not_read_as_decimals(kind):
    design = np.array([[1, 1000.1], [1, 1000.2], [1, 1000.4]], kind)
    y = np.array([0.1, 0.7, 0.3], kind)
    assert_digits(solved(y, design), y, design, 15)
    with pytest.raises(AssertionError):
        assert_digits(list(er.ols(y, design, floats="decimal").params), y, design, 14)


def test_a_column_that_only_rounding_sets_apart_counts():
    design = np.c_[X[:, :2], X[:, 0] / 3 + X[:, 1] / 7]
    assert_digits(solved(Y, design), Y, design, 15)
    with pytest.raises(AssertionError, match="3 of 3"):
        assert_digits(np.linalg.lstsq(design, Y)[0], Y, design, 1)


def test_any_solution_of_a_singular_problem_passes_and_nothing_else():
    design, b = np.c_[X, 2 * X[:, 0]], solved(Y, X)
    for right in (np.linalg.lstsq(design, Y)[0], [*b, np.nan], [np.nan, b[1], b[2], b[0] / 2]):
        assert assert_digits(right, Y, design)[3] is None
    for wrong in ([*b, 1e-3], [*b, np.inf], [-2e17, b[1], b[2], 1e17], [np.nan, b[1], b[2], np.nan]):
        with pytest.raises(AssertionError, match="rank 3"):
            assert_digits(wrong, Y, design)


def test_zeros_weights_and_names():
    design = [[1, 1], [1, 2], [1, 4]]
    assert_digits([1e-15, 2], [2, 4, 8], design)
    for wrong in ([1e-9, 2], [np.nan, 2], [None, 2]):
        with pytest.raises(AssertionError):
            assert_digits(wrong, [2, 4, 8], design)
    counts = np.arange(12) % 3
    b = solved(Y.repeat(counts), X.repeat(counts, 0))
    assert_digits(pd.Series(b, list("abc"))[::-1], Y, pd.DataFrame(X, columns=list("abc")), weights=counts)
    with pytest.raises(AssertionError):
        assert_digits(b, Y, X)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 2, 3, 4], Y, X), "No intercept is added"),
        ((np.linalg.lstsq(X, Y), Y, X), "coefficients alone"),
        ((X, Y, X), "one vector"),
        (([1, 2, 3], np.r_[Y[1:], np.nan], X), r"y\[11\] is not finite"),
        (([1, 2, 3], Y, X.astype(str)), "real numbers"),
        (([1, 2, 3], Y, 0 * X), "all zeros"),
        (([1, 2, 3], Y, X, 0), "above 0"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(er.ExactregError, match=cause):
        assert_digits(*arguments)


def test_it_fails_with_assertions_switched_off():
    code = "import exactreg as er; er.testing.assert_digits([1.1], [1, 2], [[1], [2]])"
    assert (
        "AssertionError"
        in subprocess.run([sys.executable, "-Oc", code], capture_output=True, text=True).stderr
    )
