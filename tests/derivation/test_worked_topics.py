"""The worked numbers of the topics that need more than X and y, against the fit's own statistics."""

import pytest

import exactreg as er
from exactreg.derivation import catalogue
from exactreg.derivation.deriving import checked
from exactreg.derivation.parts import Worked

HALD = er.datasets.load("hald")
FIT = er.ols("y ~ x1 + x2", HALD)
# Made-up data.
GROUPS = {"group": list("aabbbcccc"), "y": [1, 3, 4, 6, 8, 2, 2, 5, 7]}


def results(topic, fit):
    return [part.result.value for part in checked(topic, fit).parts if isinstance(part, Worked)]


def scalars(topic, fit):
    return [float(value[0][0]) for value in results(topic, fit)]


@pytest.mark.parametrize("name", catalogue.written())
def test_it_has_a_theorem_a_proof_and_a_moral(name):
    lines = catalogue.source(name).splitlines()
    assert "proof" in lines
    assert any(line.startswith("  assumption ") for line in lines)
    assert any(line.endswith(" What to take away") for line in lines)


def test_a_line_through_the_origin():
    fit = er.ols("y ~ 0 + x1", HALD)
    expected = [fit.params[0], fit.rss, fit.scale, fit.bse[0]]
    assert scalars("through-the-origin", fit) == pytest.approx(list(map(float, expected)), rel=1e-14)


def test_intervals_are_those_of_r():
    # predict(lm(y ~ x1 + x2, MASS::cement), interval = ...)[1, ]
    assert scalars("intervals", FIT)[-4:] == pytest.approx(
        [77.386787080, 82.761216622, 74.076635860, 86.071367842], rel=1e-9
    )


def test_leverage_and_cooks_distance_are_the_first_rows():
    assert results("leverage", FIT)[:2] == [[[FIT.leverage[0]]], [[3]]]
    distance = results("cooks-distance", FIT)[-1][0][0]
    assert er.to_decimal(distance, 30) == er.to_decimal(FIT.influence().cooks_distance[0], 30)


@pytest.mark.parametrize("kind", ["HC0", "HC1", "HC2", "HC3"])
def test_the_sandwich_is_the_fits(kind):
    fit = FIT.robust(kind)
    assert results("sandwich", fit)[-1] == [list(row) for row in fit.cov_params().tolist()]
    assert f"The covariance is {kind}" in " ".join(str(er.derive("sandwich", fit)).split())


def test_a_plain_fit_has_whites_sandwich():
    assert results("sandwich", FIT) == results("sandwich", FIT.robust("HC0"))


@pytest.mark.parametrize("texts", [["x1 = x2"], ["x1 + x2 = 2", "x1 = 3*x2"]])
def test_restricted_coefficients_are_the_fits(texts):
    fit = FIT.restrict(*texts)
    *_, coefficients, _, rss = results("restricted", fit)
    assert (coefficients, rss) == ([[value] for value in fit.params.values()], [[fit.rss]])


def test_a_plain_fit_is_restricted_by_dropping_its_last_column():
    assert results("restricted", FIT)[-1] == [[er.ols("y ~ x1", HALD).rss]]


def test_cp_is_that_of_r():
    # Hald's x1, x2 and x3 among all four predictors, from lm's deviance and sigma.
    assert round(scalars("mallows-cp", er.ols("y ~ x1 + x2 + x3 + x4", HALD))[-1], 4) == 3.0413


def test_the_analysis_of_variance_is_the_fits():
    fit = er.ols("y ~ group", GROUPS)
    expected = [fit.ess, fit.rss, fit.tss, fit.fvalue]
    assert results("one-way-anova", fit)[-4:] == [[[value]] for value in expected]


@pytest.mark.parametrize(
    ("topic", "fit", "message"),
    [
        ("through-the-origin", er.ols("y ~ x1", HALD), "no intercept"),
        ("one-way-anova", FIT, "one mean for each group"),
        ("sandwich", FIT.robust("newey_west", lags=1), "not be the fit's"),
        ("sandwich", FIT.restrict("x1 = x2").robust("HC0"), "not be the fit's"),
        ("restricted", FIT.restrict("x1 = x2").robust("HC0"), "not be the fit's"),
        ("intervals", er.wls("y ~ x1", HALD, "x2"), "not be the fit's"),
        ("intervals", er.ols("y ~ x", {"x": [1, 2], "y": [1, 3]}), "more rows than coefficients"),
    ],
)
def test_a_fit_that_does_not_suit_is_refused(topic, fit, message):
    with pytest.raises(er.ExactregError, match=message):
        er.derive(topic, fit)
