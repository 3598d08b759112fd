"""Rows that double-doubles leave open are settled together in balls."""

import mpmath
import numpy as np

import exactreg as er
from exactreg.arithmetic import combinations


def test_nearly_collinear_terms_need_no_row_spelled_out(monkeypatch):
    rng = np.random.default_rng(3)
    x, y = 10**7 + rng.integers(0, 30, 60), rng.integers(1, 99, 60)
    fit = er.ols("log(y) ~ x + I(x^2)", {"x": x, "y": y})
    monkeypatch.delattr(combinations._Entry, "stands_for")
    with mpmath.workdps(150):
        X = mpmath.matrix([[v**power for power in range(3)] for v in x.tolist()])
        logs = mpmath.matrix([mpmath.log(v) for v in y.tolist()])
        hat = X * (X.T * X) ** -1 * X.T
        residuals = [float(each) for each in logs - hat * logs]
        assert np.asarray(fit.leverage, float).tolist() == [float(hat[i, i]) for i in range(60)]
    assert fit.residual_vector.signs().tolist() == np.sign(residuals).tolist()
    assert np.asarray(fit.resid, float).tolist() == residuals
