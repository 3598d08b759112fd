"""The routes that long and wide samples take, against slower ones. The data are made up."""

import re
from fractions import Fraction

import numpy as np
import pytest
from flint import arb

import exactreg as er
from exactreg.arithmetic.columns import Derived, Scaled
from exactreg.arithmetic.cross import cross
from exactreg.models.estimators.glm import floats, newton, separation
from exactreg.numbers import elementary
from exactreg.numbers.precision import FIRST_RUNG, working


def gram_is_enclosed(columns, weights):
    with working(400), np.errstate(all="ignore"):
        rough = floats.FloatColumns.of(columns, []).enclosed_gram(weights).ball(FIRST_RUNG)
        true = cross([column * weights for column in columns], columns).ball(400)
        return rough.contains(true), min(rough[j, j].rel_accuracy_bits() for j in range(len(columns)))


def test_the_information_in_floats_is_enclosed_and_needs_its_bound(monkeypatch):
    rng = np.random.default_rng(1)
    x, z, w = (Scaled(rng.integers(1, 10**6, 3000), Fraction(1, 1000)) for _ in range(3))
    columns, weights = [x, Derived(elementary.log, z), x / z - 1], Derived(elementary.log, w)
    is_enclosed, bits = gram_is_enclosed(columns, weights)
    assert is_enclosed and bits > 36
    assert gram_is_enclosed([x * Fraction(1, 10**170), z * 10**100], weights * Fraction(1, 10**90))[0]
    monkeypatch.setattr(floats, "_ROUNDING", 0.0)
    assert not gram_is_enclosed(columns, weights)[0]


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_a_proof_from_a_poor_point_still_holds_the_maximum(link, monkeypatch):
    """Far from the maximum, the bounds on the Newton step, the kernel and the variances are all needed."""
    rng = np.random.default_rng(2)
    x = rng.normal(size=200).round(2)
    data = {"x": x, "y": x + rng.logistic(size=200) > 1}
    true = er.glm("y ~ x", data, "binomial", link=link)
    first = newton._first_point
    monkeypatch.setattr(newton, "_QUICK_TOLERANCE", 1.0)
    monkeypatch.setattr(newton, "_first_point", lambda start: (first(start) * arb(1.00001)).mid())
    poor = er.glm("y ~ x", data, "binomial", link=link)
    for a, b in zip(*([*fit.params, *fit.bse, fit.deviance] for fit in (poor, true))):
        ball = a.ball(FIRST_RUNG)
        assert ball.contains(b.ball(2 * FIRST_RUNG)) and 3 < ball.rel_accuracy_bits() < 40


@pytest.mark.parametrize("link", ["log", "sqrt"])
def test_large_factors_give_what_dense_columns_give(link, monkeypatch):
    rng = np.random.default_rng(3)
    rows = np.arange(400)
    data = {"g": rows % 34, "h": rows // 12, "t": rng.integers(1990, 2020, 400), "y": rng.poisson(20, 400)}

    def figures():
        fit = er.glm("y ~ factor(g) + log(t) + factor(h)", data, "poisson", link=link)
        found = [*fit.params, *fit.bse, fit.deviance, fit.resid[5]]
        return len(fit.sample.axis_floats.factors), [f"{v:.9e}" for v in found], er.to_decimal(found[1], 30)

    sparse = figures()
    monkeypatch.setattr(floats, "_MANY_LEVELS", 1000)
    assert sparse[0] == 2 and figures() == (0, *sparse[1:])


def refusal(formula, data, family):
    with pytest.raises(er.ExactregError, match="eparation") as caught:
        er.glm(formula, data, family)
    return str(caught.value)


def test_floats_find_the_separation_that_fractions_find(monkeypatch):
    rng, cases = np.random.default_rng(4), []
    for family, most in (("binomial", 1), ("poisson", 3)) * 12:
        x, z = rng.integers(0, 4, (2, 24))
        data = {"x": x, "z": z, "g": rng.choice(list("abc"), 24), "y": rng.integers(0, most + 1, 24)}
        data["y"][(x + z < 3) | (data["g"] == rng.choice(list("abcd")))] = 0
        if family == "binomial":
            data["y"][x + z > 3] = 1
        else:
            data["y"][x < 3] = 0
        cases.append(("y ~ x + z + g", data, family))

    def verdicts():
        found = []
        for case in cases:
            try:
                found.append(er.glm(*case).rank)
            except er.ExactregError as error:
                found.append(re.sub(r"\[.*\]", "", str(error)))
        return found

    with monkeypatch.context() as patch:
        patch.setattr(separation, "widest_direction", None)
        quick = verdicts()
    monkeypatch.setattr(separation, "_suggested", lambda sample, edges: None)
    assert quick == verdicts() and sum(isinstance(each, str) for each in quick) > 12


@pytest.mark.parametrize("term", ["x{}", "log(x{})"])
def test_the_direction_of_wide_separated_data_separates_them(term, monkeypatch):
    monkeypatch.setattr(separation, "widest_direction", None)
    rng = np.random.default_rng(5)
    X = rng.lognormal(size=(20, 400))
    values = np.log(X) if "log" in term else X
    signal = rng.normal(size=20) @ values
    data = {f"x{j}": x for j, x in enumerate(X)} | {"y": signal > np.median(signal)}
    formula = "y ~ " + " + ".join(map(term.format, range(20)))
    message = refusal(formula, data, "binomial")
    direction = dict(entry.split() for entry in re.search(r"\[(.*)\]", message)[1].split(", "))
    eta = (
        float(direction.pop("(Intercept)"))
        + np.array([float(direction.get(term.format(j), 0)) for j in range(20)]) @ values
    )
    assert "400 of 400" in message and ((eta > 0) == data["y"]).all()
    data["g"] = np.array(list("abcd") * 100)
    data["y"] = (rng.random(400) < 0.5) & (data["g"] != "a")
    assert re.match(
        r"Quasi.*\[\(Intercept\) -1, gb \+1, gc \+1, gd \+1\].* in 100 of",
        refusal(f"{formula} + g", data, "binomial"),
    )


def test_a_wrong_suggestion_refuses_nothing(monkeypatch):
    monkeypatch.setattr(separation, "diverging_rows", lambda X, edges: (edges != 0, np.array([-2.5, 1.0])))
    fit = er.glm("y ~ x", {"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]}, "binomial")
    assert separation.refuse_separation(fit.sample) is None
