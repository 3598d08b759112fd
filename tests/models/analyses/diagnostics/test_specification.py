"""White, RESET and Breusch-Pagan on chosen variables. The figures are from R's lmtest."""

import json

import numpy as np
import pandas as pd
import pytest

import exactreg as er
from tests.command import run
from tests.made_up import DATA, LABELS, LOGS, PLAIN, USED

FRAME = pd.DataFrame(DATA, index=LABELS)


@pytest.mark.parametrize("arithmetic", ["exact", "float", "mpmath"])
@pytest.mark.parametrize(
    ("formula", "call", "statistic", "pvalue", "df"),
    [
        (PLAIN, lambda fit: fit.white(), 6.213180741811134, 0.286024756776497, 5),
        (LOGS, lambda fit: fit.white(), 9.499567404567147, 0.0907219660641723, 5),
        ("y ~ x + g", lambda fit: fit.white(), 10.02624453341118, 0.12355114726119, 6),
        (LOGS, lambda fit: fit.white(fitted=True), 6.743656401509867, 0.0343268236180649, 2),
        (PLAIN, lambda fit: fit.breusch_pagan(on="log(z) + g"), 1.464166767285861, 0.690564967298908, 3),
        (LOGS, lambda fit: fit.breusch_pagan(False, on=["k"]), 2.109864902767486, 0.146352237404048, 1),
        (PLAIN, lambda fit: fit.reset(), 3.5448244817939276, 0.0790029668690512, (2, 8)),
        (LOGS, lambda fit: fit.reset(), 4.386138178868269, 0.051759718918489, (2, 8)),
        (PLAIN, lambda fit: fit.reset(3), 0.59438397529985, 0.460488856510239, (1, 9)),
        ("y ~ 0 + x + z", lambda fit: fit.reset([2, 3, 4]), 3.51243680210807, 0.0689779846143186, (3, 8)),
    ],
)
def test_against_r(formula, call, statistic, pvalue, df, arithmetic):
    test = call(er.ols(formula, DATA, arithmetic=arithmetic))
    assert [float(test.statistic), float(test.pvalue)] == pytest.approx([statistic, pvalue], rel=1e-11)
    assert test.df == df


def test_reset_uses_the_weights():
    # From R's anova of the two weighted fits.
    assert float(er.wls(PLAIN, DATA, "1/x").reset().statistic) == pytest.approx(3.7815343706684095, rel=1e-11)


def test_long_fractions_give_the_same_tests():
    rng = np.random.default_rng(0)
    data = {name: rng.normal(size=40) for name in "yabcdef"}
    fit = er.ols("y ~ .", data)
    products = " + ".join(f"I({a}*{b})" for i, a in enumerate("abcdef") for b in "abcdef"[i:])
    squares = er.ols(f"u ~ . - y + {products}", {**data, "u": fit.resid**2})
    assert er.to_decimal(fit.white().statistic, 30) == er.to_decimal(40 * squares.rsquared, 30)
    larger = er.ols("y ~ . + I(h^2) + I(h^3) - h", {**data, "h": fit.fittedvalues})
    assert er.to_decimal(fit.reset().statistic, 30) == er.to_decimal(er.compare(fit, larger).statistic, 30)


def test_every_way_of_giving_variables():
    fit = er.ols(PLAIN, FRAME)
    expected, z = fit.breusch_pagan(on="z").statistic, np.array(DATA["z"])
    ways = ["~ z", "I(z)", ["z"], FRAME.z[::-1], FRAME[["z"]], DATA["z"], z, z[USED], {"z": z}]
    for on in [*ways, fit.fittedvalues * 0 + z]:
        assert fit.breusch_pagan(on=on).statistic == expected
    assert er.ols(FRAME.y, fit.design_matrix()).breusch_pagan(on="I(z)").statistic == expected


def test_variables_are_evaluated_only_on_the_rows_used():
    chosen = er.ols(PLAIN, FRAME, subset="z > 1").breusch_pagan(on="log(z - 1)")
    alone = er.ols(PLAIN, FRAME[FRAME.z > 1]).breusch_pagan(on="log(z - 1)")
    assert float(chosen.statistic) == float(alone.statistic)


def test_equal_squares_and_perfect_fits_have_no_statistic():
    equal = er.ols("y ~ x", {"y": [0, 2, 1, 3, 2, 4], "x": [0, 0, 1, 1, 2, 2]})
    assert equal.white().statistic is None and equal.breusch_pagan(studentize=False).statistic == 0
    perfect = er.ols("I(2*z) ~ z", DATA)
    assert perfect.white().pvalue is perfect.reset().pvalue is None
    assert er.ols("I(z^2) ~ z", DATA).reset().statistic == np.inf


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: er.ols("y ~ z", DATA).breusch_pagan(on="x"), "missing at row 4"),
        (lambda: er.ols("y ~ z", DATA).breusch_pagan(on=DATA["x"]), "missing at row 4"),
        (lambda: er.ols("y ~ z", DATA).breusch_pagan(on=[1, 2]), "2 values"),
        (lambda: er.ols("y ~ z", DATA).breusch_pagan(on="q"), "choices are: y, x, z, g, k\\."),
        (lambda: er.ols("y ~ k", DATA).reset(), "already spans"),
        (lambda: er.ols("y ~ 1", DATA).reset(), "already spans"),
        (lambda: er.ols("y ~ z", DATA, subset="1:4").reset(), "no residual degree"),
        (lambda: er.ols("y ~ z", DATA).reset(1), "from 2 to 10"),
        (lambda: er.ols(np.arange(50), np.random.default_rng(0).integers(9, size=(50, 35))).white(), "limit"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(er.ExactregError, match=message):
        call()


def test_the_command_line(tmp_path):
    FRAME.to_csv(path := tmp_path / "d.csv", index=False)
    fit = er.ols(PLAIN, path)
    expected = {
        ("--white",): fit.white(),
        ("--white-fitted",): fit.white(fitted=True),
        ("--reset", "--reset-power", 3): fit.reset(3),
        ("--breusch-pagan-on", "log(z) + g"): fit.breusch_pagan(on="log(z) + g"),
    }
    options = [part for option in expected for part in option]
    more = ["--estimate", "x - z", "--alpha", "0.1", "--format", "json"]
    found = json.loads(run("fit", path, PLAIN, *options, *more).output)
    for option, result in expected.items():
        assert found[option[0][2:].replace("-", "_")] == json.loads(result.to_json())
    assert found["estimate"] == [json.loads(fit.estimate("x - z", 0.1).to_json())]
    assert run("fit", path, PLAIN, "--estimate", "x = z").exit_code == 2


@pytest.mark.parametrize("has_dummy", [False, True])
def test_white_on_many_doubles_agrees_with_a_regression_in_floats(has_dummy):
    rng = np.random.default_rng(0)
    X, y = np.column_stack([np.ones(600), rng.normal(size=(600, 11))]), rng.normal(size=600)
    if has_dummy:
        X[:, 1] = X[:, 1] > 0
    Z = np.column_stack([X[:, i] * X[:, j] for i in range(12) for j in range(i + 1)])
    squares = (y - X @ np.linalg.lstsq(X, y)[0]) ** 2
    test = er.ols(y, X).white()
    assert test.df == 77 - has_dummy
    explained = (Z @ np.linalg.lstsq(Z, squares)[0]).var() / squares.var()
    assert float(test.statistic) == pytest.approx(600 * explained, rel=1e-10)
