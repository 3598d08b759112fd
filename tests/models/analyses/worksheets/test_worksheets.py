"""Worksheets against the fit, against Gauss's example, and against a calculator of four digits."""

import decimal
import json
import random
from decimal import Decimal
from fractions import Fraction as F

import pytest

import exactreg as er
from exactreg.models.analyses.worksheets import METHODS
from tests.tex import assert_compiles

GAUSS = {
    "p": [1, 3, 4, -2],
    "q": [-1, 2, 1, 6],
    "r": [2, -5, 4, 6],
    "y": [3, 5, 21, 28],
    "w": [1, 1, 1, F(1, 4)],
}


def gauss_fit():
    return er.wls("y ~ 0 + p + q + r", GAUSS, "w")


def made_up(seed, predictors, rows, weighted=False, intercept=True, spread=9):
    draw = random.Random(seed)
    names = [f"x{i + 1}" for i in range(predictors)]
    data = {name: [draw.randint(-spread, spread) for _ in range(rows)] for name in (*names, "y")}
    formula = "y ~ " + " + ".join([str(int(intercept)), *names])
    weights = [F(draw.randint(i == 0, 4), 2) for i in range(rows)]
    return er.wls(formula, data, weights) if weighted else er.ols(formula, data)


def assert_equals_fit(sheet, fit):
    assert sheet.params == fit.params
    assert all(type(sheet.params[j]) is F for j in fit.kept)
    assert type(sheet.rss) is F and sheet.rss == fit.rss
    assert sheet.bse == fit.bse
    assert sheet.inverse.tolist() == fit.solution.inverse.tolist()
    for step in sheet.steps:
        if step.name in ("equation", "reduced", "divided"):
            assert step.check == step.total == sum(v for v in step.entries if v is not None)
        elif step.name in ("solution check", "inverse check"):
            assert step.value == (step.name == "inverse check")


@pytest.mark.parametrize("method", METHODS)
def test_every_method_reaches_the_fit(method):
    # Entries of -1, 0 and 1 in few rows bring aliased terms, exact fits and constant responses.
    for seed in range(120):
        draw = random.Random(seed)
        intercept = method == "yule" or seed % 4 > 0
        fit = made_up(
            seed, draw.randint(1, 4), draw.randint(3, 8), seed % 3 == 0, intercept, draw.choice([1, 9])
        )
        if fit.rank <= intercept:
            continue
        for deviations in [None] if method == "yule" or not intercept else [False, True]:
            assert_equals_fit(fit.worksheet(method, deviations=deviations), fit)
        if seed < 30:
            assert "Result" in str(fit.worksheet(method, hand_digits=draw.choice([None, 1, 2, 4])))


def test_doolittle_table_of_gauss_example():
    sheet = gauss_fit().worksheet("doolittle")
    printed = [line.split() for line in str(sheet).splitlines()]
    for row in (
        "A1 27 6 0 -88 -55",
        "B1 -1 -2/9 0 88/27 55/27",
        "A2 41/3 1 -454/9 -322/9",
        "B2 -1 -3/41 454/123 322/123",
        "A3 2211/41 -12707/123 -6074/123",
        "B3 -1 12707/6633 6074/6633",
    ):
        assert row.split() in printed
    assert sheet.params == [F(49154, 19899), F(2617, 737), F(12707, 6633)]
    assert sheet.rss == F(1600, 19899)
    assert [sheet.inverse[i, i] for i in range(3)] == [F(809, 19899), F(54, 737), F(41, 2211)]


def test_hand_digits_follow_a_calculator():
    fit = er.ols("y ~ x", {"x": ["1.23", "4.56", "7.89", "2.5"], "y": ["2.1", "3.9", "9.7", "3.3"]})
    with decimal.localcontext(prec=4, rounding=decimal.ROUND_HALF_UP):
        n, x, y, xx, xy = (+Decimal(v) for v in ("4", "16.18", "19", "90.8086", "105.150"))
        slope = (xy - y * (x / n)) / (xx - x * (x / n))
        intercept = y / n - x / n * slope
    sheet = fit.worksheet(hand_digits=4)
    assert sheet.params == [F(intercept), F(slope)] != fit.params.tolist()
    assert sheet.exact.params == fit.params
    assert json.loads(sheet.to_json())["exact"]["params"]["x"]["exact"] == str(fit.params["x"])


@pytest.mark.parametrize("method", METHODS)
def test_hand_results_approach_the_exact_ones(method):
    fit = made_up(1, 3, 12)
    sheet = fit.worksheet(method, hand_digits=12)
    for by_hand, exact in zip([*sheet.params, *sheet.bse], [*fit.params, *fit.bse]):
        assert float(by_hand) == pytest.approx(float(exact), rel=1e-9)
        assert F(f"{float(by_hand):.11e}") == by_hand


@pytest.mark.parametrize("method", METHODS)
def test_zero_pivots_are_explained(method):
    aliased = er.ols("y ~ a + b", {"a": [1, 2, 4, 5], "b": [2, 4, 8, 10], "y": [1, 3, 2, 7]}).worksheet(
        method
    )
    assert "184 - 184 = 0" in str(aliased) and aliased.params["b"] is None
    rounded = er.ols("y ~ x", {"x": [999, 1000, 1001], "y": [1, 3, 4]}).worksheet(method, hand_digits=4)
    assert rounded.breakdown.value == 0 and rounded.params == [None, None]
    assert "rounds to zero" in str(rounded) and rounded.exact.params["x"] == F(3, 2)


@pytest.mark.parametrize("method", METHODS)
def test_irrational_columns_and_sums_alone(method):
    fit = er.ols("y ~ x + log(x)", {"x": [1, 2, 3, 5, 8], "y": [2, 3, 7, 8, 9]})
    sheet = fit.worksheet(method)
    assert [f"{v:.30e}" for v in (*sheet.params, *sheet.bse)] == [
        f"{v:.30e}" for v in (*fit.params, *fit.bse)
    ]
    assert "undecided" not in str(sheet) + sheet.to_json()
    summed = er.from_sums([[5, 15], [15, 55]], [20, 66], 86, 5)
    assert_equals_fit(summed.worksheet(method), summed)
    assert "rows are not known" in str(summed.worksheet(method))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gauss_fit().worksheet("yule"), "needs an intercept"),
        (lambda: gauss_fit().worksheet(deviations=True), "needs an intercept"),
        (lambda: gauss_fit().worksheet("dolittle"), "Did you mean 'doolittle'"),
        (lambda: gauss_fit().worksheet(hand_digits=0), "from 1 to 15"),
        (lambda: gauss_fit().robust("HC0").worksheet(), "HC0"),
        (lambda: gauss_fit().restrict("p = q").worksheet(), "ordinary or weighted"),
        (
            lambda: (
                er.ols("y ~ log(b)", {"b": [2, 2, 3, 3], "y": [1, -1, 1, -1]}).worksheet(hand_digits=4).rss
            ),
            "cancel",
        ),
        (lambda: made_up(0, 10, 15).worksheet("cramer"), "1 to 10 unknowns"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(er.ExactregError, match=message):
        make()


@pytest.mark.parametrize("unknowns", [2, 5, 8])
def test_pages_fit(unknowns):
    fit = made_up(unknowns, unknowns - 1, 10, weighted=unknowns == 5, spread=99)
    sheets = [fit.worksheet(method, 4 if unknowns == 5 else None) for method in METHODS]
    assert max(len(line) for sheet in sheets for line in str(sheet).splitlines()) <= 80
    assert_compiles("\n".join(sheet.to_latex() for sheet in sheets))
