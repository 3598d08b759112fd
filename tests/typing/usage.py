"""Never run: mypy checks it. Ordinary use must pass, and each ignored line must be an error."""

import numpy as np

import exactreg as er

data = {"x": [1, 2, 4], "y": [1, 3, 4]}
fit = er.ols("y ~ x", data, arithmetic="float")
print(fit.anova(), fit.params["x"] + 1, fit.rss / 2, fit.robust("HC1").pvalues["x"] < 0.05)
print(float(fit.resid[0]), fit.restrict("x = 1").test("x = 2").pvalue, fit.cov_params()["x", "x"] * 2)
print(er.ols(er.cross_products("y ~ x", data)).anova(), er.ols(np.ones(3), np.ones((3, 1))).influence())
print(fit.summary().to_latex().upper(), er.to_decimal(fit.rss, 10), er.verify("H*H = H").status.upper())

fit.rss.no_such_method()  # type: ignore[union-attr]
print(fit.rsqared)  # type: ignore[attr-defined]
fit.summary().no_such_method()  # type: ignore[attr-defined]
er.ols("y ~ x", data, digit=3)  # type: ignore[call-overload]
er.iv("y ~ x | x", data).anova()  # type: ignore[attr-defined]
print(er.lasso("y ~ x", data, 1).pvalues)  # type: ignore[attr-defined]
