"""Generalised linear models. Data outside the reference cases are made up."""

import json
import pickle
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import exactreg as er
from exactreg.numbers.precision import FIRST_RUNG
from tests.reference import assert_close, shared_cases
from tests.tex import assert_compiles

DOSES = {"x": [1, 2, 3, 4, 5, 6], "y": [0, 0, 1, 0, 1, 1]}
TABLE = {"a": list("ppqq"), "b": list("uvuv"), "y": [10, 20, 30, 60]}
FROM_R = [
    0.2289891919714,
    0.2563603644551,
    1.354600932865,
    -1.443621885123,
]  # predict.glm and residuals.glm on DOSES


@pytest.mark.parametrize("case", shared_cases("r-reference/cases.json", lambda c: c["method"] == "glm"))
def test_against_r(case):
    fit = er.glm(case["formula"], case["data"], family=case["options"]["family"])
    expected = dict(case["expected"])
    assert fit.params.keys() == expected.pop("terms")
    names = {"coef": "params", "se": "bse", "z": "tvalues", "p": "pvalues", "loglik": "llf"}
    for name, value in expected.items():
        assert_close(getattr(fit, names.get(name, name)), value)


def test_many_digits_agree_with_mpmath():
    fit = pickle.loads(pickle.dumps(er.glm("y ~ x", DOSES, family="binomial")))
    with mpmath.workdps(130):

        def score(a, b):
            gaps = [y - 1 / (1 + mpmath.exp(-a - b * x)) for x, y in zip(*DOSES.values())]
            return sum(gaps), mpmath.fdot(gaps, DOSES["x"])

        slope = mpmath.findroot(score, (-4, 1))[1]
        assert str(er.to_decimal(fit.params["x"], 100)) == mpmath.nstr(slope, 100, strip_zeros=False)


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x + t", "y ~ x + t + I(t^2)", "y ~ x + t + log(t)"])
@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_a_long_sample_has_the_digits_of_its_weighted_rows(family, formula):
    """The short one is worked out in FLINT's balls alone."""
    rng = np.random.default_rng(3)
    short = {"x": rng.normal(size=40), "t": rng.integers(1990, 2020, 40), "y": rng.integers(2, size=40)}
    counts = rng.integers(5, 20, 40)
    one = er.glm(formula, short, family, weights=counts)
    other = er.glm(formula, {name: values.repeat(counts) for name, values in short.items()}, family)
    pairs = list(zip(*([*fit.params, *fit.bse, fit.deviance, fit.llf] for fit in (one, other))))
    for rung, bits in ((FIRST_RUNG, 32), (2 * FIRST_RUNG, 50)):  # From floats, and from double-doubles.
        for true, found in pairs:
            quick = found.ball(rung)
            assert quick.contains(true.ball(4 * FIRST_RUNG)) and quick.rel_accuracy_bits() > bits
    pairs += zip(*([*fit.predict(short).mean, *fit.predict(short).se] for fit in (one, other)))
    assert all(er.to_decimal(true, 40) == er.to_decimal(found, 40) for true, found in pairs)


def test_a_long_table_of_years_is_rational():
    data = {"t": [2000, 2001, 2002] * 200, "y": [10, 20, 40] * 200}
    fit = er.glm("y ~ t + I(t^2)", data, family="poisson")
    assert (fit.params[2], fit.deviance, fit.cov_params()[2, 2]) == (0, 0, Fraction(13, 32000))


def test_a_long_table_is_rational():
    fit = er.glm("y ~ a * b", {name: values * 100 for name, values in TABLE.items()}, family="poisson")
    assert (fit.params["aq:bv"], fit.deviance, fit.cov_params()[0, 0]) == (0, 0, Fraction(1, 1000))
    assert list(map(type, fit.fittedvalues)) == [Fraction] * 400


def test_a_huge_shift_of_a_predictor_leaves_its_slope():
    shifted = {**DOSES, "x": [x + 10**30 for x in DOSES["x"]]}
    slopes = (er.glm("y ~ x", data, family="binomial").params["x"] for data in (DOSES, shifted))
    assert len({er.to_decimal(slope, 30) for slope in slopes}) == 1


@pytest.mark.parametrize(
    ("formula", "data", "family", "term"),
    [
        ("y ~ a * b", TABLE, "poisson", "aq:bv"),
        ("y ~ log(x) + g", {"x": [1, 2, 5] * 2, "g": list("aaabbb"), "y": [1, 5, 7] * 2}, "poisson", "gb"),
        ("y ~ x", {"x": [-1, -1, 1, 1], "y": [0, 1, 0, 1]}, "binomial", "x"),
        ("y ~ x", {**DOSES, "x": [-5, -3, -1, 1, 3, 5]}, "binomial", "(Intercept)"),
        ("y ~ x + g", {"x": [1, 2, 4] * 2, "g": list("aaabbb"), "y": [1, 5, 7] * 2}, "poisson", "gb"),
        ("y ~ g + offset(log(t))", {"g": list("aab"), "t": [1, 2, 6], "y": [3, 2, 10]}, "poisson", "gb"),
    ],
)
def test_exact_zeros(formula, data, family, term):
    fit = er.glm(formula, data, family=family)
    assert (fit.params[term], fit.tvalues[term], fit.pvalues[term]) == (Fraction(0), 0, 1)
    assert "undecided" not in str(fit)


def test_a_nearly_zero_coefficient_is_not_zero():
    data = {"g": list("ab"), "y": [10**70, 10**70 + 1]}
    assert float(er.glm("y ~ g", data, family="poisson").params["gb"]) == 1e-70


def test_a_saturated_table_is_rational():
    fit = er.glm("y ~ a * b", TABLE, family="poisson")
    assert (fit.fittedvalues, fit.resid_deviance, fit.deviance) == (TABLE["y"], [0] * 4, 0)
    assert fit.cov_params()[0, 0] == Fraction(1, 10)


def test_proportions_match_their_trials():
    grouped = {"x": [1, 2, 4, 9], "y": [1 / 3, 2 / 3, 1.0, 0.5], "n": [3, 3, 2, 0]}
    single = {"x": [1, 1, 1, 2, 2, 2, 4, 4], "y": list("ynnyynyy")}
    one, other = er.glm("y ~ x", grouped, "binomial", weights="n"), er.glm("y ~ x", single, "binomial")
    for name in ("params", "bse"):
        assert er.to_decimal(getattr(one, name)[1], 40) == er.to_decimal(getattr(other, name)[1], 40)
    assert float(one.llf - other.llf) == pytest.approx(np.log(9))
    assert (one.nobs, len(one.resid)) == (3, 4)


@pytest.mark.parametrize("arithmetic", ["exact", "mpmath", "float"])
def test_rows_and_predictions_against_r(arithmetic):
    fit = er.glm("y ~ x", DOSES, family="binomial", arithmetic=arithmetic)
    found = fit.predict({"x": [2.5]})
    assert_close([found.mean[0], found.se[0], fit.resid_pearson[2], fit.resid_deviance[3]], FROM_R)
    assert found.conf_int[0][0] < found.mean[0] < found.conf_int[0][1]


@pytest.mark.parametrize(
    ("x", "y", "family", "message"),
    [
        ([1, 2, 3, 4], [0, 0, 1, 1], "binomial", r"^Complete.*\(Intercept\) -.*x \+1\].*4 of 4"),
        ([1, 2, 2, 3], [0, 0, 1, 1], "binomial", r"^Quasi.*\[\(Intercept\) -2, x \+1\].*2 of 4"),
        ([1, 2, 3, 4], [1, 1, 1, 1], "binomial", r"^Complete.*\[\(Intercept\) \+1\]"),
        (list("aabb"), [3, 1, 0, 0], "poisson", r"zero counts.*\[xb -1\].*2 of 4"),
        ([1, None, 3, 4], [0, 1, 2, 1], "binomial", "from 0 to 1.*row 3"),
        ([1, 2, 3, 4], [0, 0.5, 1, 1], "binomial", "trials.*row 2.*quasibinomial"),
        ([1, 2, 3, 4], [0, 1, 1, 2.5], "poisson", "count.*row 4.*quasipoisson"),
        ([1, 2, 3, 4], [0, -1, 1, 2], "poisson", "count.*row 2"),
        ([1, 2, 3, 4], [0, 1, 1, 2], "poison", "Did you mean 'poisson'"),
    ],
)
def test_refusals(x, y, family, message):
    with pytest.raises(er.ExactregError, match=message):
        er.glm("y ~ x", {"x": x, "y": y}, family=family)


def test_separation_is_refused_exactly_when_the_classes_do_not_overlap():
    rng = random.Random(1)
    for _ in range(60):
        zeros, ones = ([rng.randint(1, 5) for _ in range(3)] for _ in range(2))
        data = {"x": zeros + ones, "y": [0, 0, 0, 1, 1, 1]}
        if max(zeros) > min(ones) and max(ones) > min(zeros):
            assert er.glm("y ~ x", data, family="binomial").bse["x"] > 0
        else:
            with pytest.raises(er.ExactregError, match="separation"):
                er.glm("y ~ x", data, family="binomial")


def test_the_slightest_overlap_is_fitted():
    data = {"x": [0, 1 + Fraction(1, 10**25), 1, 2], "y": [0, 0, 1, 1]}
    assert float(er.glm("y ~ x", data, family="binomial").params["x"]) == pytest.approx(np.log(4e25))


def test_gaussian_is_least_squares():
    fit, plain = er.glm("y ~ x", DOSES, family="gaussian"), er.ols("y ~ x", DOSES)
    assert (fit.params, fit.deviance, fit.null_deviance) == (plain.params, plain.rss, plain.tss)


def test_documents():
    fit = er.glm("y ~ x + I(2*x)", DOSES, family="binomial")
    assert json.loads(fit.to_json())["aliased"] == fit.aliased != []
    assert_compiles(fit.to_latex() + fit.predict().to_latex())


def test_a_wald_test_of_one_coefficient_is_its_z_test():
    fit = er.glm("y ~ x", {"x": [1, 2, 3, 4, 5, 6], "y": [0, 1, 0, 1, 1, 1]}, family="binomial")
    found = fit.test("x = 0")
    assert (found.df, float(found.pvalue)) == (1, pytest.approx(float(fit.pvalues["x"]), rel=1e-14))


@pytest.mark.parametrize(
    ("response", "level"), [("status", "control"), ("factor(n)", "2"), ('I(status == "case")', None)]
)
def test_the_modelled_level_is_named(response, level):
    status = ["case", "control", "case", "control", "control", "case", "control", "other"]
    data = {"status": status, "n": [1, 2, 1, 2, 2, 1, 2, 3], "x": [1, 2, 3, 4, 5, 6, 7, None]}  # Made up.
    fit = er.glm(f"{response} ~ x", data, family="binomial")
    assert fit.modelled_level == json.loads(fit.to_json())["modelled_level"] == level
    assert (fit.params["x"] > 0) == bool(level)
    if level:
        assert f"is {level}, and not" in " ".join(str(fit).split()) and f"= {level})" in str(fit.equation())
        assert f"probability of {level}" in str(fit.predict())
