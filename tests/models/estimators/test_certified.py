"""NIST's certified values, and the inputs that float tools get wrong."""

import gzip
import math
from decimal import Decimal
from fractions import Fraction

import pytest
from reference import stored_cases

import exactreg as er


def assert_every_digit(value, printed, most=99):
    certified = Decimal(printed)
    if certified.is_infinite():
        assert value == math.inf
    elif not certified:
        assert value == 0
    else:
        digits = min(most, len(certified.as_tuple().digits))
        assert er.to_decimal(value, digits) == er.to_decimal(certified, digits)


@pytest.mark.parametrize("name", er.datasets.names(certified=True))
def test_nist_linear(name):
    dataset, nist = er.datasets.describe(name), er.datasets.certified(name)
    fit = er.ols(dataset.formula, dataset.path)
    assert (fit.nobs, fit.df_model, fit.df_resid) == (nist.nobs, nist.df_model, nist.df_resid)
    assert list(nist.params) == list(fit.params.keys())
    for term in nist.params:
        assert_every_digit(fit.params[term], nist.params[term])
        assert_every_digit(fit.bse[term], nist.bse[term])
    for key in ("sigma", "rsquared", "ess", "rss", "scale"):
        assert_every_digit(getattr(fit, key), getattr(nist, key))
    assert_every_digit(fit.ess / fit.df_model, nist.mean_square)
    # NIST prints this one F to 17 digits, with float error in the last two.
    assert_every_digit(fit.fvalue, nist.fvalue, 15 if name == "wampler5" else 99)


@pytest.mark.parametrize("case", stored_cases("nist/certified.json"))
def test_nist_anova(case, tmp_path):
    path = tmp_path / case["data"].name
    path.write_bytes(gzip.decompress(case["data"].with_suffix(".csv.gz").read_bytes()))
    fit = er.ols(case["formula"], path)
    assert (fit.nobs, fit.df_model, fit.df_resid) == (case["n"], int(case["df_model"]), int(case["df_resid"]))
    found = {
        "residual_sd": fit.sigma,
        "r_squared": fit.rsquared,
        "ss_model": fit.ess,
        "ms_model": fit.ess / fit.df_model,
        "ss_resid": fit.rss,
        "ms_resid": fit.scale,
        "f": fit.fvalue,
    }
    for name, value in found.items():
        assert_every_digit(value, case[name])


@pytest.mark.parametrize("case", stored_cases("hard-inputs/cases.json", lambda case: "coef" in case["exact"]))
def test_hard_inputs(case):
    source, exact = (case["formula"], case["data"]), case["exact"]
    fit = er.wls(*source, weights=case["weights"]) if "weights" in case else er.ols(*source)
    assert (fit.rank, fit.df_resid, fit.rss) == (exact["rank"], exact["df_resid"], Fraction(exact["rss"]))
    assert fit.aliased == exact.get("aliased", [])
    for term, value in exact["coef"].items():
        assert fit.params[term] == Fraction(value)
        assert fit.bse[term] ** 2 == Fraction(exact["se_squared"][term])
    if "min_norm_coef" in exact:
        assert fit.min_norm_params == {term: Fraction(v) for term, v in exact["min_norm_coef"].items()}
        assert [t for t in exact["min_norm_coef"] if t not in fit.not_estimable] == exact[
            "individually_estimable"
        ]
    if "r_squared" in exact:
        assert (fit.rsquared, fit.fvalue) == (exact["r_squared"], exact["f"])
    if "r_squared_uncentred" in exact:
        assert fit.rsquared == Fraction(exact["r_squared_uncentred"])
    if "aic_counting_variance" in exact:
        assert_every_digit(fit.aic, exact["aic_counting_variance"])
