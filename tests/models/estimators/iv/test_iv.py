"""Two-stage least squares, against R and against its definition."""

import json
import pickle
import random

import pytest
from reference import assert_close, least_squares, made_up, transpose
from tex import assert_compiles

import exactreg as er
from tests.models.estimators.test_against_r import ARITHMETICS, cases, check

FORMULA = "y ~ x + w | z + v + w"


def sample(seed=0, rows=14):
    y, X = made_up(random.Random(seed), rows, 4)
    return {"y": y, **dict(zip(["one", "x", "w", "z", "v"], transpose(X)))}


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
@cases("iv")
def test_against_r(case, arithmetic):
    fit = er.iv(case["formula"], case["data"], arithmetic=arithmetic)
    found = {}
    for name, test in fit.diagnostics().items():
        df1, df2 = test.df if isinstance(test.df, tuple) else (test.df, None)
        found[name] = {"df1": df1, "df2": df2, "statistic": test.statistic, "p": test.pvalue}
    check(fit, case, wald_f=fit.fvalue, diagnostics=found)


@pytest.mark.parametrize("seed", range(4))
def test_the_two_stages(seed):
    data = sample(seed)
    fit = er.iv(FORMULA, data)
    Z = transpose([data[name] for name in ("one", "z", "v", "w")])
    slopes, left, _ = least_squares(data["x"], Z)
    fitted = [x - e for x, e in zip(data["x"], left)]
    b, _, bread = least_squares(data["y"], transpose([data["one"], fitted, data["w"]]))
    residuals = [y - b[0] - b[1] * x - b[2] * w for y, x, w in zip(data["y"], data["x"], data["w"])]
    rss = sum(e * e for e in residuals)
    assert (list(fit.first_stages["x"].params), list(fit.params), list(fit.resid)) == (slopes, b, residuals)
    assert (fit.rss, fit.cov_params()[1, 1]) == (rss, bread[1][1] * rss / 11)
    assert fit.sargan().statistic == 14 * (1 - sum(e * e for e in least_squares(residuals, Z)[1]) / rss)
    assert fit.test("x = 0", "w = 0").statistic == fit.fvalue
    meat = sum(
        (e * (bread[1][0] + bread[1][1] * x + bread[1][2] * w)) ** 2
        for e, x, w in zip(residuals, fitted, data["w"])
    )
    assert fit.robust("HC0").cov_params()[1, 1] == meat
    assert fit.predict({"x": [1], "w": [0]}).mean[0] == b[0] + b[1]


@pytest.mark.parametrize("instruments", ["x + w", "I(x + w) + I(x - w)", "w + x + z"])
def test_own_instruments_give_least_squares(instruments):
    fit, plain = er.iv(f"y ~ x + w | {instruments}", sample()), er.ols("y ~ x + w", sample())
    assert (list(fit.params), fit.rss, fit.fvalue) == (list(plain.params), plain.rss, plain.fvalue)
    assert fit.cov_params()[1, 2] == plain.cov_params()[1, 2] and not fit.endogenous
    assert "least-squares fit" in str(fit)


def test_whole_weights_are_repeated_rows():
    data, weights = sample(), [0, 1, 2, 3, 1, 1, 2] * 2
    repeated = {name: [v for v, n in zip(column, weights) for _ in range(n)] for name, column in data.items()}
    fit, plain = er.iv(FORMULA, data, weights=weights), er.iv(FORMULA, repeated)
    assert (list(fit.params), fit.rss, fit.nobs) == (list(plain.params), plain.rss, 12)


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
def test_perfect_fit_and_no_spare_rows(arithmetic):
    data = {"x": [1, 2, 4, 7, 9], "z": [2, 3, 9, 5, 11], "v": [1, 0, 0, 1, 1], "y": [3, 5, 9, 15, 19]}
    fit = er.iv("y ~ x | log(z) + v", data, arithmetic=arithmetic)
    assert_close(fit.params, [1, 2])
    assert fit.rss == 0 and fit.sargan().statistic is fit.wu_hausman().statistic is None
    assert "perfect" in str(fit)
    tight = er.iv("y ~ x | z", {"y": [1, 5], "x": [1, 2], "z": [3, 1]}, arithmetic=arithmetic)
    assert tight.bse["x"] is None and "cannot be estimated" in " ".join(str(tight).split())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + v | z", "order condition.* 1 for 2 .x, v"),
        ("y ~ x + v | z + I(2*z)", "order condition.*depend on earlier"),
        ("y ~ x | z", "rank condition.* x "),
        ("y ~ x", "instruments"),
    ],
)
def test_under_identification(formula, message):
    data = {"y": [1, 2, 4, 9], "x": [1, 2, 2, 1], "z": [1, 2, 3, 4], "v": [0, 1, 5, 2]}
    with pytest.raises(er.ExactregError, match=message):
        er.iv(formula, data)


def test_what_does_not_apply():
    fit = er.iv("y ~ x | z", sample())
    assert fit.llf is fit.aic is fit.bic is None
    with pytest.raises(er.ExactregError, match="just identified"):
        fit.sargan()


def test_documents():
    fit = er.iv(FORMULA, sample())
    text = str(fit)
    assert all(part in text for part in ("First stage", "Second stage", "Sargan", "may be weak"))
    assert str(pickle.loads(pickle.dumps(fit))) == text and max(map(len, text.splitlines())) <= 80
    assert json.loads(fit.to_json())["diagnostics"]["Sargan"]["df"] == 1
    assert fit.audit().fewest_digits["qr"] > 12
    assert_compiles(fit.to_latex() + fit.normal_equations().to_latex())
