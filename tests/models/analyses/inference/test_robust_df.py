"""Robust tests against statsmodels and plain numpy. The data are made up."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import exactreg as er

_rng = np.random.default_rng(13)
_z, _v, _w, _u, _noise = _rng.normal(size=(5, 64))
_x = _z + _v / 2 + _u + _noise
DATA = pd.DataFrame({"z": _z, "v": _v, "w": _w, "x": _x, "y": _x + _w + _u * (1 + abs(_z))}).round(2)
DATA = DATA.assign(g=np.arange(64) // 8, k=np.arange(64) % 3 + 1)
KINDS = [
    ({"kind": "HC1"}, {"cov_type": "HC1"}),
    ({"kind": "HC3"}, {"cov_type": "HC3"}),
    ({"kind": "cluster", "groups": "g"}, {"cov_type": "cluster", "cov_kwds": {"groups": DATA.g}}),
    ({"kind": "newey_west", "lags": 2}, {"cov_type": "HAC", "cov_kwds": {"maxlags": 2}}),
]


def close(ours, theirs):
    return np.allclose(np.asarray(ours, dtype=float), theirs, rtol=1e-8, atol=0)


@pytest.mark.parametrize("arithmetic", ["exact", "mpmath", "float"])
def test_clustered_inference_has_one_fewer_degrees_than_clusters(arithmetic):
    fit = er.ols("y ~ x + w", DATA, arithmetic=arithmetic).robust("cluster", groups="g")
    theirs = smf.ols("y ~ x + w", DATA).fit(use_t=True, **KINDS[2][1])
    assert close(fit.pvalues, theirs.pvalues) and close(fit.conf_int(), theirs.conf_int())
    assert close(fit.f_pvalue, theirs.f_test("x = 0, w = 0").pvalue)
    assert fit.test("x = w").df == (1, 7) and close(fit.test("x = w").pvalue, theirs.f_test("x = w").pvalue)
    spread = theirs.t_test(theirs.model.exog[:3]).conf_int()
    assert close(fit.predict(DATA[:3]).conf_int, spread)
    assert close(fit.frisch_waugh_lovell("x").pvalues["x"], theirs.pvalues["x"])
    assert fit.restrict("w = 1").test("x = 1").df == (1, 7) and fit.df_resid == 61


def test_other_degrees_of_freedom():
    fit = er.ols("y ~ x + w", DATA)
    options = {"groups": DATA.g, "df_correction": False}
    theirs = smf.ols("y ~ x + w", DATA).fit(use_t=True, cov_type="cluster", cov_kwds=options)
    assert close(fit.robust("cluster", groups="g", df=fit.df_resid).pvalues, theirs.pvalues)
    assert fit.robust("HC1", df=9).test("x = 0").df == (1, 9)
    assert fit.robust("cluster", groups="g").robust("HC1").test("x = 0").df == (1, 61)
    for df in (0, 2.5, "7", True):
        with pytest.raises(er.ExactregError, match="df must be a whole number"):
            fit.robust("cluster", groups="g", df=df)


@pytest.mark.parametrize("weights", [None, "k"])
@pytest.mark.parametrize(("ours", "theirs"), KINDS)
def test_the_tests_of_instruments_are_robust(ours, theirs, weights):
    fit = er.iv("y ~ x + w | z + v + w", DATA, weights=weights).robust(**ours)
    tests, k = fit.diagnostics(), DATA.k.to_numpy() if weights else np.ones(64)
    # Rows are scaled by hand, since statsmodels leaves the weights out of the leverage behind HC3.
    scaled = DATA.assign(one=1).mul(np.sqrt(k), axis=0)
    first = smf.ols("x ~ 0 + one + z + v + w", scaled).fit(use_t=True, **theirs)
    control = smf.ols("y ~ 0 + one + x + w + e", scaled.assign(e=first.resid)).fit(use_t=True, **theirs)
    assert close(fit.first_stages["x"].pvalues, first.pvalues)
    for name, test in ("Weak instruments", first.f_test("z = 0, v = 0")), ("Wu-Hausman", control.f_test("e")):
        assert close([tests[name].statistic, tests[name].pvalue], [test.fvalue, test.pvalue])

    Z, X, y = (scaled[names].to_numpy() for names in (["one", "z", "v", "w"], ["one", "x", "w"], "y"))
    scores = Z * (y - X @ np.asarray(fit.params, dtype=float))[:, None]
    apart = abs(np.subtract.outer(np.arange(64), np.arange(64)))
    kernels = {"cluster": np.kron(np.eye(8), np.ones((8, 8))), "newey_west": (1 - apart / 3).clip(0)}
    metric = Z @ np.linalg.inv(scores.T @ kernels.get(ours["kind"], np.eye(64)) @ scores) @ Z.T
    gaps = y - X @ np.linalg.solve(X.T @ metric @ X, X.T @ metric @ y)
    assert close(tests["Hansen J"].statistic, gaps @ metric @ gaps) and tests["Hansen J"].df == 1
    assert all("covariance" in test.name for test in tests.values()) and "Hansen J" in str(fit)


@pytest.mark.parametrize("arithmetic", ["exact", "float"])
def test_instruments_without_a_robust_test(arithmetic):
    data = DATA.assign(pair=DATA.g // 4, lone=DATA.index == 0)
    few = er.iv("y ~ x | z + log(k)", data, arithmetic=arithmetic).robust("cluster", groups="pair")
    assert few.weak_instruments()["x"].statistic is few.hansen().statistic is None
    assert "too few clusters" in " ".join(str(few).split())
    lone = er.iv("y ~ x | z + lone", data, arithmetic=arithmetic).robust("HC3")
    assert "HC1" in lone.weak_instruments()["x"].name and "the HC1 covariance" in str(lone)


def test_classical_figures_under_a_robust_fit_are_labelled():
    fit, staged = er.ols("y ~ x", DATA).robust(), er.iv("y ~ x | z + v", DATA).robust()
    for result in (fit.influence(), fit.durbin_watson(), fit.breusch_pagan(), fit.predict(), staged.sargan()):
        assert "classical" in str(result)
