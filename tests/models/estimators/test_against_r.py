"""Every figure that R gave for the reference analyses."""

import numpy as np
import pytest
from reference import assert_close, shared_cases

import exactreg as er

ARITHMETICS = ["exact", "mpmath", "float"]
READERS = {
    "nobs": lambda fit: fit.nobs,
    "rank": lambda fit: fit.rank,
    "df_resid": lambda fit: fit.df_resid,
    "coef": lambda fit: fit.params,
    "min_norm_coef": lambda fit: fit.min_norm_params,
    "se": lambda fit: fit.bse,
    "t": lambda fit: fit.tvalues,
    "p": lambda fit: fit.pvalues,
    "ci95_lower": lambda fit: {term: ends[0] for term, ends in fit.conf_int().items()},
    "ci95_upper": lambda fit: {term: ends[1] for term, ends in fit.conf_int().items()},
    "rss": lambda fit: fit.rss,
    "sigma": lambda fit: fit.sigma,
    "r_squared": lambda fit: fit.rsquared,
    "adj_r_squared": lambda fit: fit.rsquared_adj,
    "f": lambda fit: fit.fvalue,
    "f_df": lambda fit: [fit.df_model, fit.df_resid],
    "f_p": lambda fit: fit.f_pvalue,
    "loglik": lambda fit: fit.llf,
    "aic": lambda fit: fit.aic,
    "bic": lambda fit: fit.bic,
    "fitted": lambda fit: fit.fittedvalues,
    "residuals": lambda fit: fit.resid,
    "dropped_rows": lambda fit: np.add(fit.problem.design.dropped, 1),
}


def cases(*methods):
    return pytest.mark.parametrize(
        "case", shared_cases("r-reference/cases.json", lambda case: case["method"] in methods)
    )


def check(fit, case, **figures):
    """Compare every listed figure: one that nothing reads is a KeyError."""
    rel = 1e-8 if case["id"] == "robust-newey-west" else 1e-10
    for name, expected in case["expected"].items():
        if name == "terms":
            assert fit.params.keys() == expected
        elif name == "aliased":
            assert fit.aliased == expected
        else:
            assert_close(figures[name] if name in figures else READERS[name](fit), expected, rel)


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
@cases("ols")
def test_ols(case, arithmetic):
    check(er.ols(case["formula"], case["data"], arithmetic=arithmetic), case)


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
@cases("wls")
def test_wls(case, arithmetic):
    check(
        er.wls(case["formula"], case["data"], weights=case["options"]["weights"], arithmetic=arithmetic), case
    )
