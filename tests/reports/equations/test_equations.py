import json
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import sympy

import exactreg as er
from exactreg.reports.equations.normal_equations import STYLES
from tests.tex import assert_compiles

SMALL = {"x": [1, 2, 4, 5, 8], "z": [2, 1, 3, 7, 2], "y": [1, 3, 4, 9, 8], "w": [1, 2, 1, 3, 1]}


def lines(document):
    return {" ".join(line.split()) for line in str(document).splitlines()}


def made_up(unknowns, weighted=False):
    draw = random.Random(unknowns)
    names = [f"v{j}" for j in range(1, unknowns)]
    data = {name: [draw.randint(1, 99) for _ in range(unknowns + 6)] for name in [*names, "y", "w"]}
    formula = "y ~ " + " + ".join(names)
    return er.wls(formula, data, "w") if weighted else er.ols(formula, data)


def test_gauss_example():
    fit = er.wls("y ~ 0 + p + q + r", er.datasets.load("gauss"), weights="w")
    assert {
        "0 = [pan] + [paa]p + [pab]q + [pac]r",
        "0 = -88 + 27 p + 6 q",
        "0 = -70 + 6 p + 15 q + r",
        "0 = -107 + q + 54 r",
        "[pas] = [paa] + [pab] + [pac] + [pan] = -55",
        "[pbc,1] = [pbc] - [pab][pac]/[paa]",
        "[pcc,2] = [pcc,1] - [pbc,1]²/[pbb,1]",
        "0 = -454/9 + (41/3) q + r",
        "0 = -12707/123 + (2211/41) r",
        "[pnn,3] = [pnn,2] - [pcn,2]²/[pcc,2] = 1600/19899",
    } <= lines(fit.normal_equations("gauss").styled(fractions=True))
    assert all(each in str(fit.normal_equations("gauss", places=3)) for each in ("2.470", "3.551", "1.916"))
    multipliers = str(fit.normal_equations("fisher").styled(fractions=True))
    assert "809" in multipliers and "49154/19899" in multipliers


def test_legendre_example():
    fit = er.ols("y ~ 0 + z + u", er.datasets.load("legendre"))
    printed = {"0 ≈ 10.148 + z(25.099) - u(0.908)", "0 ≈ 5.098 - z(0.908) + u(19.580)"}
    assert printed <= lines(fit.normal_equations("legendre", places=3))
    assert all(each in str(fit.normal_equations("legendre", places=4)) for each in ("-0.4144", "-0.2796"))


def test_yule_agrees_with_numpy():
    text = str(er.ols("y ~ x + z", SMALL).normal_equations("yule", show="numbers", places=5))
    covariance = np.cov([SMALL[name] for name in "yxz"], bias=True)
    precision = np.linalg.inv(covariance)
    partial = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    assert f"12.3 ≈ {partial:.5f}" in text
    assert f"1.23 ≈ {precision[0, 0] ** -0.5:.5f}" in text
    assert f"2.13 ≈ {precision[1, 1] ** -0.5:.5f}" in text


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("deviations", [False, True])
def test_the_fit_solves_the_equations(style, deviations):
    for fit in (made_up(4), made_up(3, weighted=True)):
        data = fit.normal_equations(style, deviations=deviations).data()
        assert len(data["terms"]) == fit.rank - deviations
        for row, right in zip(data["matrix"], data["right"], strict=True):
            assert sum(each * fit.params[name] for each, name in zip(row, data["terms"])) == right


@pytest.mark.parametrize("style", STYLES)
def test_pages_fit(style):
    pages = [made_up(k, weighted=k == 5).normal_equations(style) for k in (2, 5, 8, 12)]
    pages += [made_up(8, True).normal_equations(style, deviations=each) for each in (False, True)]
    assert max(len(line) for page in pages for line in str(page).replace("\u0304", "").splitlines()) <= 80
    assert_compiles("".join(page.to_latex() for page in pages))


def test_more_unknowns_than_letters():
    assert "[a28a28,27]" in str(made_up(28).normal_equations("gauss", show="symbols"))


@pytest.mark.parametrize("style", STYLES)
def test_unusual_fits(style):
    fits = [
        er.ols("y ~ x + z", SMALL, arithmetic="float"),
        er.ols("y ~ x + z", SMALL, arithmetic="mpmath", digits=30),
        er.ols("I(x / 7 + 0.1) ~ x + z", SMALL, arithmetic="float"),
        er.ols("y ~ log(x) + z", SMALL),
        er.ols("y ~ x + I(2*x) + z", SMALL),
        er.ols("y ~ x + z", SMALL).robust(),
        er.ols("y ~ x", {"x": [1, 2], "y": [3, 5]}),
        er.ols("y ~ x", {"x": [1, 2, 4], "y": [3, 3, 3]}),
        er.ols("y ~ x", {"x": [1, 2, sympy.Symbol("t")], "y": [1, 3, 4]}),
    ]
    for fit in fits:
        for show in ("both", "symbols", "numbers"):
            for deviations in (False, True):
                page = fit.normal_equations(style, show=show, deviations=deviations)
                assert "undefined" not in str(page)
                assert page.to_markdown() and page._repr_html_()
                assert json.loads(page.to_json())["deviations"] is deviations


@pytest.mark.parametrize("style", STYLES)
def test_sums_alone(style):
    fit = er.ols("y ~ x + z", SMALL)
    bare = type(fit)(replace(fit.problem, design=None), fit.arithmetic)
    assert str(bare.normal_equations(style)) == str(fit.normal_equations(style))


def test_symbols_or_numbers():
    fit = er.ols("y ~ x + z", SMALL)
    symbols, numbers = (str(fit.normal_equations(show=show)) for show in ("symbols", "numbers"))
    assert "Σ" in symbols and "110" not in symbols
    assert "Σ" not in numbers and "110" in numbers


def test_two_stage_deviations():
    fit = er.iv("y ~ x | z + w", SMALL)
    page = fit.normal_equations(deviations=True)
    assert page.data()["right"][0] / page.data()["matrix"][0][0] == fit.params["x"]
    assert "A hat marks" in str(page)
    with pytest.raises(er.ExactregError, match=r"fisher style.*two-stage"):
        fit.normal_equations("fisher")


def test_generalised_deviations():
    fit = er.gls("y ~ x", SMALL, er.ar1("0.5"))
    data = fit.normal_equations(deviations=True).data()
    assert Fraction(data["right"][0], data["matrix"][0][0]) == fit.params["x"]
    with pytest.raises(er.ExactregError, match=r"gauss style.*generalised"):
        fit.normal_equations("gauss")


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        ("y ~ 0 + x", {"deviations": True}, "no intercept"),
        ("y ~ 0 + x", {"style": "yule"}, "yule.*no intercept"),
        ("y ~ 1", {"style": "yule"}, "no slope"),
        ("y ~ x", {"style": "gaus"}, "Did you mean 'gauss'"),
        ("y ~ x", {"show": "all"}, "show"),
        ("y ~ x", {"deviations": "yes"}, "deviations"),
        ("y ~ x", {"places": -1}, "places"),
    ],
)
def test_refusals(formula, options, cause):
    with pytest.raises(er.ExactregError, match=cause):
        er.ols(formula, SMALL).normal_equations(**options)
