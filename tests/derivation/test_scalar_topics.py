import math
from fractions import Fraction

import pytest
import sympy

import exactreg as er
from exactreg.derivation.deriving import checked, derive
from exactreg.derivation.parts import Chain, Worked
from exactreg.derivation.scalar import TOPICS
from exactreg.symbolic.checking import holds
from exactreg.symbolic.layout import Value, meaning
from tests.tex import assert_compiles

HALD = er.datasets.load("hald")
# Made-up data, with orthogonal predictors.
SQUARE = {"u": [-1, -1, 1, 1], "w": [-1, 1, -1, 1], "y": [1, 2, 7, 9]}
FITS = [
    ("simple-regression", er.ols("y ~ x4", HALD)),
    ("simple-regression", er.ols("log(y) ~ log(x1)", HALD)),
    ("simple-regression", er.ols([1, 3], [[2, 1], [5, 1]])),
    ("two-predictors", er.ols("y ~ x1 + x2", HALD)),
    ("polynomial", er.ols("y ~ x1 + I(x1^2) + I(x1^3)", HALD)),
    ("maximum-likelihood", er.ols("y ~ x1 + x2 + x3", HALD)),
    ("lasso", er.lasso("y ~ x4", HALD, lam=5)),
    ("lasso", er.lasso("y ~ x1 + x2 + x3", HALD, lam=5)),
    ("lasso", er.lasso("y ~ u + w", SQUARE, lam=1)),
]


def worked(topic, fit):
    return [part for part in checked(topic, fit).parts if isinstance(part, Worked)]


@pytest.mark.parametrize("topic", TOPICS)
def test_every_corrupted_step_is_rejected(topic):
    chains = [part for part in checked(topic, None).parts if isinstance(part, Chain)]
    assert chains
    for chain in chains:
        left = chain.start
        for line in chain.lines:
            wrong = line.expression + (-1 if "<" in line.sign else 1)
            assert line.reason
            assert not holds(line.sign, left, wrong, chain.given)
            left = line.expression


@pytest.mark.parametrize(("topic", "fit"), FITS)
def test_substitutions_give_the_results(topic, fit):
    lines = [line for line in worked(topic, fit) if line.substituted is not None]
    assert lines
    for line in lines:
        numbers = {value: sympy.Float(float(value.number)) for value in line.substituted.atoms(Value)}
        value = meaning(line.substituted).xreplace(numbers)
        assert math.isclose(value, float(line.result.number), rel_tol=1e-8)


def test_results_are_the_fits_and_the_published_ones():
    fit = er.ols("y ~ x1 + x2", HALD)
    results = {str(line.symbol): line.result.number for line in worked("two-predictors", fit)}
    assert [results[b] for b in ("b0", "b1", "b2")] == list(fit.params.values())
    assert [round(float(results[b]), 4) for b in ("b0", "b1", "b2")] == [52.5773, 1.4683, 0.6623]


def test_an_orthogonal_design_is_thresholded():
    results = {str(line.symbol): line.result.number for line in worked(*FITS[-1])}
    assert (results["b1"], results["c2"]) == (Fraction(13 - 4, 4), Fraction(3, 4))


@pytest.mark.parametrize(
    ("topic", "fit", "reason"),
    [
        ("simple-regression", er.ols("y ~ x1 + x2", HALD), "needs 1 term"),
        ("simple-regression", er.ols("y ~ 0 + x1", HALD), "intercept"),
        ("simple-regression", er.ols([1, 3, 4], [[2, 1], [2, 2], [2, 4]]), "column of ones"),
        ("simple-regression", er.wls("y ~ x1", HALD, weights="x2"), "same weight"),
        ("simple-regression", er.ols("y ~ x1", HALD).robust(), "robust"),
        ("simple-regression", er.ridge("y ~ x1", HALD, k=1), "plain least squares"),
        ("two-predictors", er.ols("y ~ x1 + I(2*x1)", HALD), "aliased"),
        ("polynomial", er.ols("y ~ x1 + x2", HALD), "x2 is not exactly x1"),
        ("maximum-likelihood", er.ols("y ~ x", {"x": [1, 2, 3], "y": [2, 4, 6]}), "perfect"),
        ("lasso", er.ols("y ~ x1", HALD), "needs a lasso fit"),
    ],
)
def test_a_fit_of_the_wrong_shape_is_refused(topic, fit, reason):
    with pytest.raises(er.ExactregError, match=reason):
        derive(topic, fit=fit)


@pytest.mark.parametrize("degree", [0, 11, 2.5, "2", True])
def test_a_bad_degree_is_refused(degree):
    with pytest.raises(er.ExactregError, match="degree must be"):
        derive("polynomial", degree=degree)


def test_names_stay_text_and_compile():
    page = derive("simple-regression", names={"x": "cost_$", "y": r"\input{x}"}, estimator="betahat")
    assert "mean(cost_$)" in str(page)
    assert "b₁" not in str(page)
    assert "+ -" not in str(page)
    assert_compiles(page.to_latex())
