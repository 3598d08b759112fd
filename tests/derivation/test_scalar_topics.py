from fractions import Fraction

import pytest

import exactreg as er
from exactreg.derivation.deriving import checked, derive
from exactreg.derivation.parts import Worked
from tests.tex import assert_compiles

HALD = er.datasets.load("hald")
# Made-up data, with orthogonal predictors.
SQUARE = {"u": [-1, -1, 1, 1], "w": [-1, 1, -1, 1], "y": [1, 2, 7, 9]}
FITS = [
    ("simple-regression", er.ols("y ~ x4", HALD)),
    ("simple-regression", er.ols("log(y) ~ log(x1)", HALD)),
    ("simple-regression", er.ols([1, 3, 4], [[2, 1], [5, 1], [6, 1]])),
    ("two-predictors", er.ols("y ~ x1 + x2", HALD)),
    ("polynomial", er.ols("y ~ x1 + I(x1^2) + I(x1^3)", HALD)),
    ("maximum-likelihood", er.ols("y ~ x1 + x2 + x3", HALD)),
    ("lasso", er.lasso("y ~ x4", HALD, lam=5)),
    ("lasso", er.lasso("y ~ x1 + x2 + x3", HALD, lam=5)),
    ("lasso", er.lasso("y ~ u + w", SQUARE, lam=1)),
]


def worked(topic, fit):
    lines = [part for part in checked(topic, fit).parts if isinstance(part, Worked)]
    return {line.symbol.value: [row[0] for row in line.result.value] for line in lines}


@pytest.mark.parametrize(("topic", "fit"), FITS)
def test_the_coefficients_are_the_fits(topic, fit):
    results = worked(topic, fit)
    found = results.get("b") or [results[f"b{j}"][0] for j in range(len(fit.params))]
    assert sorted(map(float, found)) == pytest.approx(sorted(map(float, fit.params.values())), rel=1e-14)


def test_results_are_the_published_ones():
    results = worked("two-predictors", er.ols("y ~ x1 + x2", HALD))
    names = ("b0", "b1", "b2", "se0", "se1", "se2")
    assert [round(float(results[b][0]), 4) for b in names] == [
        52.5773,
        1.4683,
        0.6623,
        2.2862,
        0.1213,
        0.0459,
    ]


def test_an_orthogonal_design_is_thresholded():
    results = worked(*FITS[-1])
    assert (results["b1"], results["c2"]) == ([Fraction(13 - 4, 4)], [Fraction(3, 4)])


@pytest.mark.parametrize(
    ("topic", "fit", "reason"),
    [
        ("simple-regression", er.ols("y ~ x1 + x2", HALD), "needs 1 term"),
        ("simple-regression", er.ols("y ~ 0 + x1", HALD), "intercept"),
        ("simple-regression", er.ols([1, 3, 4], [[2, 1], [2, 2], [2, 4]]), "column of ones"),
        ("simple-regression", er.wls("y ~ x1", HALD, weights="x2"), "not be the fit's"),
        ("simple-regression", er.ols("y ~ x1", HALD).robust(), "not be the fit's"),
        ("simple-regression", er.ridge("y ~ x1", HALD, k=1), "not be the fit's"),
        ("two-predictors", er.ols("y ~ x1 + I(2*x1)", HALD), "aliased"),
        ("polynomial", er.ols("y ~ x1 + x2", HALD), "x2 is not exactly x1"),
        ("maximum-likelihood", er.ols("y ~ x", {"x": [1, 2, 3], "y": [2, 4, 6]}), "rss > 0"),
        ("lasso", er.ols("y ~ x1", HALD), "a lasso fit"),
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


def test_sums_alone_give_the_same_numbers_or_none():
    fit = er.ols("y ~ x1 + x2", HALD)
    alone = er.ols(er.cross_products("y ~ x1 + x2", HALD))
    assert str(derive("two-predictors", alone)) == str(derive("two-predictors", fit))
    with pytest.raises(er.ExactregError, match="without the rows"):
        derive("x1_i, x2_i, y_i: data\nchain 1\n  = 1\nworked sum(x1_i*x2_i*y_i)\n", alone)


@pytest.mark.parametrize("formula", ["y ~ x1 + x2", "y ~ 0 + x4", "y ~ 1"])
@pytest.mark.parametrize("topic", ["maximum-likelihood", "normal-equations", "error-variance"])
def test_sums_alone_serve_for_products_of_matrices(topic, formula):
    alone = er.ols(er.cross_products(formula, HALD))
    assert str(derive(topic, alone)) == str(derive(topic, er.ols(formula, HALD)))


@pytest.mark.parametrize("line", ["e", "H", "tr(H)", "y'*M*y", "y[1]", "ones(n)'*y", "sum(y_i^3)"])
def test_sums_alone_do_not_serve_for_rows(line):
    alone = er.ols(er.cross_products("y ~ x1", HALD))
    with pytest.raises(er.ExactregError, match="without the rows"):
        derive(f"chain 1\n  = 1\nworked b\nworked {line}\n", alone)


@pytest.mark.parametrize(
    ("topic", "formula", "rows", "slope"),
    [("simple-regression", "y ~ u", 2, Fraction(5, 2)), ("two-predictors", "y ~ u + w", 3, Fraction(5, 2))],
)
def test_a_fit_without_residual_freedom_has_no_variance_line(topic, formula, rows, slope):
    fit = er.ols(formula, {"u": [1, 3, 1][:rows], "w": [0, 0, 1][:rows], "y": [2, 7, 4][:rows]})
    results = worked(topic, fit)
    assert (results["b1"], results["rss"]) == ([slope], [0])
    assert "s2" not in results
    assert f"do not have n > {rows}" in str(derive(topic, fit))


def test_a_condition_excuses_no_line_whose_proof_needs_it():
    text = "x_i, y_i: data\ngiven sum(x_i) = 0\nworked sum(x_i) if sum(x_i) = 0\nworked {}\n"
    fit = er.ols("y ~ x1", HALD)
    assert "left out" in str(derive(text.format("sum(x_i + y_i) = sum(x_i) + sum(y_i)"), fit))
    with pytest.raises(er.ExactregError, match="do not meet the assumption"):
        derive(text.format("sum(x_i + y_i) = sum(y_i)"), fit)


def test_the_likelihood_needs_no_proviso_beside_an_imperfect_fit():
    assert "provided that" not in str(derive("maximum-likelihood"))
