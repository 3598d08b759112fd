"""Every family under every link, against R and against mpmath. The data are made up."""

import csv
import json
import math
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest

import exactreg as er
from exactreg.models.estimators.glm.families import FAMILIES
from exactreg.numbers.precision import FIRST_RUNG

FOLDER = Path(__file__).parents[3] / "cases" / "glm"
DATA = FOLDER / "data.csv"
FROM_R = json.loads((FOLDER / "answers.json").read_text())


def floats(values):
    return [math.nan if value is None else float(value) for value in values]


def close(ours, theirs, tolerance=1e-8):
    return floats(ours) == pytest.approx(floats(theirs), rel=tolerance, nan_ok=True)


@pytest.mark.parametrize("case", FROM_R, ids=lambda case: f"{case['family']} {case['link']}")
def test_against_r(case):
    fit = er.glm(case["formula"], DATA, case["family"], link=case["link"], weights=case["weights"] or None)
    for name in ("params", "bse", "pvalues"):
        assert close(getattr(fit, name), case[name])
    assert close([fit.scale, fit.deviance, fit.null_deviance, fit.llf, fit.aic], case["figures"])
    row = [fit.fittedvalues[1], fit.resid_pearson[1], fit.resid_deviance[1], fit.predict().se[1]]
    assert close(row, case["row"])
    for kind in ("HC0", "HC1", "HC2", "HC3"):
        assert close(fit.robust(kind).bse, case[kind])
    assert close(fit.robust("cluster", groups="firm").bse, case["cluster"])
    assert close(fit.robust("newey_west", lags=3).bse, case["newey_west"])
    table = fit.anova()
    assert close([step.deviance for step in table], case["deviances"])
    assert close([step.pvalue for step in table], case["anova"])
    assert f"The link is the {case['link']}" in str(fit) and "undecided" not in f"{fit}{table}"


MEANS = {
    "logit": mpmath.sigmoid,
    "probit": mpmath.ncdf,
    "cloglog": lambda eta: 1 - mpmath.exp(-mpmath.exp(eta)),
    "log": mpmath.exp,
    "identity": lambda eta: eta,
    "inverse": lambda eta: 1 / eta,
    "sqrt": lambda eta: eta**2,
    "1/mu^2": lambda eta: 1 / mpmath.sqrt(eta),
}
# The response, and the variance function.
VARIANCES = {
    "binomial": ("b", lambda mean: mean * (1 - mean)),
    "quasipoisson": ("count", lambda mean: mean),
    "Gamma": ("time", lambda mean: mean**2),
    "inverse.gaussian": ("time", lambda mean: mean**3),
    "gaussian": ("time", lambda mean: 1),
}
PAIRS = [(name, each.link.name) for name in VARIANCES for each in FAMILIES[name].pairings]


@pytest.mark.parametrize(("family", "link"), [pair for pair in PAIRS if pair != ("gaussian", "identity")])
def test_the_certified_digits_are_those_of_mpmath(family, link):
    """Fisher's scoring, from the definitions alone, with the link differentiated numerically."""
    (response, variance), mean = VARIANCES[family], MEANS[link]
    fit = er.glm(f"{response} ~ x", DATA, family, link=link)
    ours = [*fit.params, *fit.bse]
    quick = [[er.Real(abs, value).ball(bits) for value in ours] for bits in (FIRST_RUNG, 2 * FIRST_RUNG)]
    with mpmath.workdps(80), DATA.open() as file:
        rows = [(mpmath.mpf(row["x"]), mpmath.mpf(row[response])) for row in csv.DictReader(file)]
        a, b = (mpmath.mpf(str(er.to_decimal(value, 47))) for value in fit.params)
        step, sums, scores, pearson = mpmath.mpf(10) ** -26, [0, 0, 0], [0, 0], 0
        for x, y in rows:
            at = mean(eta := a + b * x)
            slope = (mean(eta + step) - mean(eta - step)) / (2 * step)
            sums = [total + x**k * slope**2 / variance(at) for k, total in enumerate(sums)]
            scores = [total + x**k * (y - at) * slope / variance(at) for k, total in enumerate(scores)]
            pearson += (y - at) ** 2 / variance(at)
        inverse = mpmath.matrix([sums[:2], sums[1:]]) ** -1
        assert mpmath.norm(inverse * mpmath.matrix(scores)) < 1e-43  # So a and b are the root.
        scale = 1 if family == "binomial" else pearson / (len(rows) - 2)
        truths = [a, b, *(mpmath.sqrt(inverse[j, j] * scale) for j in (0, 1))]
        for value, truth, *balls in zip(ours, truths, *quick):
            assert abs(mpmath.mpf(str(er.to_decimal(value, 47))) - truth) < 1e-42
            for ball, bits in zip(balls, (32, 58)):
                middle, radius = (mpmath.mpf(part.str(75, radius=False)) for part in (ball.mid(), ball.rad()))
                assert abs(middle - abs(truth)) <= radius + 1e-44 < abs(truth) * 2.0**-bits


@pytest.mark.parametrize("link", ["probit", "cloglog"])
def test_rows_far_out_in_the_tails_change_nothing(link):
    rng = np.random.default_rng(1)
    x = rng.normal(size=80).round(2)
    near = {"x": x, "y": x + rng.normal(size=80) > 0}
    far = {"x": np.append(x, [-300, -150, 45, 300]), "y": np.append(near["y"], [False, False, True, True])}
    one, other = (er.glm("y ~ x", data, "binomial", link=link) for data in (near, far))
    for a, b in zip(*([*fit.params, *fit.bse, fit.deviance] for fit in (one, other))):
        assert float(a) == float(b) and b.ball(2 * FIRST_RUNG).rel_accuracy_bits() > 55


@pytest.mark.parametrize(
    ("family", "link"), [("Gamma", "inverse"), ("Gamma", "identity"), ("gaussian", "log")]
)
@pytest.mark.parametrize("unit", [Fraction(1, 10**12), 10**12])
def test_the_units_of_the_response_change_no_test(family, link, unit):
    data = {"x": [1, 2, 3, 4, 5, 6], "y": [2, 3, 7, 6, 9, 14]}
    scaled = {**data, "y": [y * unit for y in data["y"]]}
    assert (
        len({er.to_decimal(er.glm("y ~ x", d, family, link=link).pvalues[1], 30) for d in (data, scaled)})
        == 1
    )


@pytest.mark.parametrize(
    ("y", "family", "link", "message"),
    [
        ([0, 0, 1, 5, 9], "poisson", "identity", "boundary.*row 1 to 0.*log link"),
        ([0, 1, 0, 1, 1], "binomial", "log", "boundary.*row 5 to 1.*logit link"),
        ([0, 0, 1, 1, 1], "binomial", "probit", "^Complete separation"),
        ([0, 0, 1, 1, 1], "quasibinomial", "cloglog", "^Complete separation"),
        ([1, 0, 0, 0, 0], "binomial", "log", "^Separation of failures.*4 of 5"),
        ([0, 0, 0, 0, 9], "gaussian", "log", "not concave"),
        ([1, 2, 0, 4, 5], "Gamma", None, "above zero.*row 3"),
        ([1, 2, -1, 4, 5], "quasipoisson", None, "not negative.*row 3"),
        (
            [1, 2, 3, 4, 5],
            "poisson",
            "cloglog",
            "does not take the cloglog link. Its links are log, identity",
        ),
    ],
)
def test_refusals(y, family, link, message):
    with pytest.raises(er.ExactregError, match=message):
        er.glm("y ~ x", {"x": [0, 1, 2, 3, 4], "y": y}, family, link=link)


def test_a_maximum_is_called_global_only_where_that_is_proved():
    tight, loose = ({"x": [1, 2, 3, 4, 5], "y": y} for y in ([10, 13, 15, 19, 22], [10, 2, 25, 4, 40]))
    proved, local = (er.glm("y ~ x", data, "Gamma", link="identity") for data in (tight, loose))
    assert proved.is_global_maximum and "local" not in str(proved)
    assert not local.is_global_maximum and "A local maximum" in " ".join(str(local).split())


def test_a_stationary_point_that_is_no_maximum_is_not_certified():
    """By symmetry the slope 0 is stationary, but fitting one end alone leaves smaller residuals."""
    with pytest.raises(er.ExactregError, match="No maximum"):
        er.glm("y ~ x", {"x": [-1, 0, 0, 0, 0, 0, 1], "y": [9, 1, 1, 1, 1, 1, 9]}, "gaussian", link="log")


def test_r_s_ways_to_name_a_family():
    def figures(family, **names):
        fit = er.glm("time ~ x", DATA, family, **names)
        return [*floats(fit.bse), float(fit.deviance), fit.aic is None]

    assert figures('Gamma(link = "log")') == figures("gamma(log)") == figures("Gamma", link="log")
    quasi = figures("quasi", link="log", variance="mu^2")
    assert quasi == figures("quasi(link=log, variance=mu^2)") == [*figures("Gamma(log)")[:-1], True]
    assert figures("quasi", variance="constant")[:2] == floats(er.ols("time ~ x", DATA).bse)
    for family, names, message in [
        ("quasi", {}, "needs variance="),
        ("Gamma", {"variance": "mu"}, "belongs to the quasi"),
        ("Gamma(log)", {"link": "inverse"}, "given twice"),
        ("Gamma(lnk=log)", {}, "Did you mean 'link'"),
        ("Negative Binomial(2)", {}, "no negative binomial"),
        (object(), {}, "by its name"),
    ]:
        with pytest.raises(er.ExactregError, match=message):
            figures(family, **names)


def test_the_null_likelihood_and_mcfaddens_r_squared():
    fit, null = (er.glm(f"cbind(s, n - s) ~ {terms}", DATA, "binomial(probit)") for terms in ("x", "1"))
    assert floats([fit.llnull, fit.prsquared, null.prsquared]) == floats(
        [null.llf, 1 - fit.llf / null.llf, 0]
    )


def test_a_start_that_leads_to_a_plateau_is_given_up():
    y = [Fraction(1, 10**6), 1, 2, 5]  # R starts from the smallest.
    fit = er.glm("y ~ 1", {"y": y}, "inverse.gaussian", link="log")
    assert fit.fittedvalues[0] == sum(y) / 4 and fit.is_global_maximum


def test_group_means_are_fractions():
    fit = er.glm("y ~ g", {"g": list("aabbb"), "y": [1, 2, 2, 3, 7]}, "Gamma")
    assert (fit.params, fit.scale) == ([Fraction(2, 3), Fraction(-5, 12)], Fraction(79, 216))
    assert fit.cov_params()[0, 0] == Fraction(79, 216) * Fraction(2, 9)


@pytest.mark.parametrize("link", ["probit", "cloglog", "log", "identity"])
def test_a_balanced_term_is_exactly_zero_under_any_link(link):
    data = {"x": [1, 2, 4] * 2, "g": list("aaabbb"), "s": [1, 4, 5] * 2}
    fit = er.glm("cbind(s, 9 - s) ~ x + g", data, "binomial", link=link)
    assert (fit.params["gb"], fit.anova()["g"].deviance, fit.anova()["g"].pvalue) == (0, 0, 1)


def test_a_perfect_fit_has_no_dispersion():
    fit = er.glm("y ~ x", {"x": [0, 1, 2, 3], "y": [3, 6, 12, 24]}, "Gamma", link="log")
    assert (fit.deviance, fit.scale, fit.bse, fit.llf) == (0, 0, [0, 0], math.inf)
    saturated = er.glm("y ~ x", {"x": [0, 1], "y": [3, 7]}, "Gamma")
    assert (saturated.scale, saturated.bse, saturated.predict().se[0]) == (None, [None, None], None)
    assert "undecided" not in f"{fit}{saturated}"


def test_an_interval_that_passes_zero_is_undefined_under_the_inverse_link():
    fit = er.glm("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 5, 2, 9]}, "Gamma")
    found = fit.predict({"x": [4, 9]})
    assert (found.conf_int[0], found.mean[1]) == ((None, None), None) and found.mean[0] > 0


def test_successes_and_failures():
    data = {"x": [1, 2, 3, 4, 5], "s": [1, 0, 2, None, 4], "f": [3, 0, 2, 1, 1]}
    fit = er.glm("cbind(s, f) ~ x", data, "binomial")
    same = er.glm("I(s/n) ~ x", {"x": [1, 3, 5], "s": [1, 2, 4], "n": [4, 4, 5]}, "binomial", weights="n")
    assert (fit.nobs, len(fit.resid), float(fit.aic)) == (3, 4, float(same.aic))
    assert floats(fit.robust("HC3").bse) == floats(same.robust("HC3").bse)
    for failures, message in (("f - 1", "failures is -1.0 at row 2"), ("f / 2", "whole counts.*row 1")):
        with pytest.raises(er.ExactregError, match=message):
            er.glm(f"cbind(s, {failures}) ~ x", data, "binomial")
    with pytest.raises(er.ExactregError, match="cbind"):
        er.glm("cbind(s, f) ~ x", data, "poisson")
