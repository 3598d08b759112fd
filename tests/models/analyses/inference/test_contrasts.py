"""Combinations of coefficients. The figures are from R, with sandwich's covariances."""

from fractions import Fraction

import numpy as np
import pytest

import exactreg as er
from tests.made_up import DATA, LOGS, PLAIN


@pytest.mark.parametrize("arithmetic", ["exact", "float", "mpmath"])
@pytest.mark.parametrize(
    ("fit", "expected"),
    [
        (
            lambda **options: er.ols(PLAIN, DATA, **options),
            [1.0535521096285614, 0.5108726795992464, 0.0661363176792981, 0.1276152391483019],
        ),
        (
            lambda **options: er.ols(LOGS, DATA, **options).robust("HC3"),
            [1.67740893244601, 0.126994332394117, 1.17916609869105e-07, 1.44723664216425],
        ),
        (
            lambda **options: er.ols(PLAIN, DATA, **options).robust("cluster", groups="g"),
            [1.0535521096285614, 0.2389806610907827, 0.0477946418315175, 0.3557320252600756],
        ),
        (
            lambda **options: er.glm(PLAIN, DATA, family="poisson", **options),
            [1.02228291739764, 0.0626487279250648, 7.38710841117239e-60, 0.9192349300462],
        ),
    ],
)
def test_against_r(fit, expected, arithmetic):
    fit = fit(arithmetic=arithmetic)
    text = f"{fit.params.keys()[1]} - 2*z + 1"
    found = fit.estimate(text, alpha=0.1)
    figures = [found.value, found.se, found.pvalue, found.conf_int[0]]
    np.testing.assert_allclose([*map(float, figures)], expected, rtol=1e-10)
    frame = found.to_pandas()[["value", "se", "pvalue", "conf_int_lower"]]
    np.testing.assert_allclose(frame.loc[text], expected, rtol=1e-10)


def test_long_fractions_stay_exact():
    rng = np.random.default_rng(0)
    fit = er.ols(rng.normal(size=30), rng.normal(size=(30, 9)))
    found = fit.estimate("x1 - x2")
    assert type(found.value) is Fraction and found.value == fit.params[0] - fit.params[1]
    assert found.tvalue**2 == fit.test("x1 = x2").statistic
    assert str(found.value.denominator)[:20] in str(found.styled(fractions=True))


def test_only_what_is_estimable():
    aliased = er.ols("y ~ x + z + I(x + z)", DATA)
    assert aliased.estimate("x - z").value == er.ols(PLAIN, DATA).estimate("x - z").value
    with pytest.raises(er.ExactregError, match="'x' is not estimable"):
        aliased.estimate("x")


def test_a_value_that_restrictions_fix_has_no_test():
    found = er.ols(LOGS, DATA).restrict("log(x) + z = 1").estimate("log(x) + z")
    assert (float(found.value), found.se, found.tvalue, found.pvalue) == (1, 0, None, None)


@pytest.mark.parametrize("text", ["x = z", "x = 0", "x, z", "x - x", "3", "", "q", "x*z", ["x"], None])
def test_refusals(text):
    with pytest.raises(er.ExactregError):
        er.ols(PLAIN, DATA).estimate(text)
