"""Tests by the deviance, and after a robust covariance. The data are made up; the figures are from R."""

import json
import pickle

import pytest

import exactreg as er
from tests.models.estimators.glm.test_links import DATA, close
from tests.tex import assert_compiles

WHOLE = "count ~ x * g + z"


@pytest.mark.parametrize(
    ("family", "type", "statistics"),
    [  # By car::Anova, with sum-to-zero contrasts for type 3.
        ("poisson", 2, [19.75530154017, 1.27620185598, 2.52616798062, 3.96605164623]),
        ("poisson", 3, [16.21483475973, 2.03257027765, 2.52616798062, 3.96605164623]),
        ("quasipoisson", 2, [20.04472633350, 0.64744941750, 2.56317757242, 2.01207811765]),
    ],
)
def test_terms_after_the_others(family, type, statistics):
    table = er.glm(WHOLE, DATA, family).anova(type)
    assert close([step.statistic for step in table], statistics, 1e-7)
    assert list(json.loads(table.to_json())["terms"]) == ["x", "g", "z", "x:g"]


@pytest.mark.parametrize(
    ("family", "test", "df", "pvalue"),
    [
        ("poisson", None, 5, 0.19873),
        ("quasipoisson", None, (5, 53), 0.21099),
        ("quasipoisson", "LRT", 5, 0.19156),
    ],
)
def test_nested_fits(family, test, df, pvalue):
    found = er.compare(*(er.glm(formula, DATA, family) for formula in (WHOLE, "count ~ x")), test=test)
    assert (found.df, f"{found.deviance:.9f}", f"{found.pvalue:.5f}") == (df, "7.307935183", str(pvalue))


def test_what_cannot_be_compared():
    fit = er.glm("count ~ x + g", DATA, "poisson")
    for other, message in [
        (er.glm("count ~ z", DATA, "poisson"), "not nested"),
        (er.glm("count ~ x", DATA, "poisson", link="sqrt"), "same family and link"),
        (er.glm("n ~ x", DATA, "poisson"), "same response"),
        (er.ols("count ~ x", DATA), "two or more"),
        (fit.robust("HC0"), "robust test"),
    ]:
        with pytest.raises(er.ExactregError, match=message):
            er.compare(other, fit)
    with pytest.raises(er.ExactregError, match="quasipoisson"):
        fit.anova(test="F")
    with pytest.raises(er.ExactregError, match="test of n needs the fit of a smaller model"):
        er.glm("time ~ 0 + n", DATA, "Gamma").anova()


def test_a_term_that_explains_nothing_has_a_deviance_of_exactly_zero():
    data = {"a": list("pqrpqrpqr"), "b": list("uuuvvvwww"), "y": [18, 17, 15, 20, 10, 20, 25, 13, 12]}
    small, big = (er.glm(formula, data, "poisson") for formula in ("y ~ a", "y ~ a + b"))
    table, comparison = pickle.loads(pickle.dumps(big.anova())), er.compare(small, big)
    assert (table["b"].deviance, comparison.statistic, comparison.pvalue) == (0, 0, 1)
    assert_compiles(table.to_latex() + comparison.to_latex())


def test_robust_tests_are_by_the_normal_distribution_unless_df_is_given():
    fit = er.glm(WHOLE, DATA, "quasipoisson")
    found = [fit.robust("cluster", groups="firm", df=df).pvalues["x"] for df in (None, 8)]
    assert close(found, [0.0395455282642, 0.0735351288902], 1e-6)  # By lmtest::coeftest.


def test_a_leverage_of_one_is_refused():
    fit = er.glm("y ~ x + g", {"x": [1, 2, 3, 5, 4], "g": list("aaaab"), "y": [1, 4, 2, 7, 3]}, "poisson")
    with pytest.raises(er.ExactregError, match="row 5 has leverage 1"):
        fit.robust("HC3")
