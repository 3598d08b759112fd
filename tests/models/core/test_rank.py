"""Dependencies: exact, through rounding, and among irrational columns. All data but Filip are made up."""

from fractions import Fraction

import numpy as np
import pytest

import exactreg as er


def accounts(seed, rows=30, dtype=float):
    rng = np.random.default_rng(seed)
    revenue, cost = (rng.uniform(100, 9000, rows).round(2).astype(dtype) for _ in range(2))
    other = rng.normal(size=rows)
    return {
        "y": rng.normal(size=rows),
        "z": other,
        "revenue": revenue,
        "cost": cost,
        "profit": revenue - cost,
    }


def relation(fit):
    (dependency,) = fit.problem.rank.dependencies
    return {fit.problem.names[j]: c for j, c in dependency.coefficients.items()}


def test_an_exact_dependency_is_printed():
    fit = er.ols(
        "y ~ a + b + c",
        {"y": [1, 5, 2, 7, 3], "a": [1, 2, 3, 4, 6], "b": [1, 0, 2, 0, 5], "c": [2, 2, 5, 4, 11]},
    )
    assert (fit.aliased, fit.params["c"], fit.not_estimable) == (["c"], None, ["a", "b", "c"])
    assert "c = a + b" in str(fit)
    assert np.isnan(np.asarray(fit.bse, dtype=float)[3])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(8))
def test_a_difference_computed_in_floats(seed, dtype):
    data = accounts(seed, (5, 8, 30, 3000)[seed % 4] + 2, dtype)
    fit = er.ols("y ~ z + revenue + cost + profit", data)
    assert relation(fit) == {"revenue": 1, "cost": -1}
    assert er.ols("y ~ profit + z + revenue + cost", data).aliased == ["cost"]


def test_the_summary_says_so_and_an_option_keeps_the_column():
    formula, data = "y ~ revenue + cost + profit", accounts(0)
    assert "profit ≈ revenue - cost" in str(er.ols(formula, data))
    literal = er.ols(formula, data, literal_rank=True)
    assert literal.rank == 4
    assert abs(literal.params["profit"]) > 1e9


@pytest.mark.parametrize("style", ["{!r}", "{:.15g}"])
def test_computed_columns_saved_as_text(style):
    data = accounts(1)
    total = data["revenue"] + data["cost"]
    shares = {"a": data["revenue"] / total, "b": data["cost"] / total, "y": data["y"]}
    fit = er.ols(
        "y ~ a + b", {name: [style.format(v) for v in column.tolist()] for name, column in shares.items()}
    )
    assert relation(fit) == {"(Intercept)": 1, "a": -1}


def test_a_standardised_copy():
    data = accounts(2)
    data["s"] = (data["cost"] - data["cost"].mean()) / data["cost"].std()
    assert float(relation(er.ols("y ~ z + cost + s", data))["cost"]) == pytest.approx(1 / data["cost"].std())


@pytest.mark.parametrize("rows", [8, 900])
def test_logarithms_and_reciprocals(rows):
    data = {name: np.round(column, 2) for name, column in accounts(3, rows).items()}
    fit = er.ols("y ~ log(revenue) + log(cost) + log(revenue * cost)", data)
    assert relation(fit) == {"log(revenue)": 1, "log(cost)": 1}
    assert er.ols("y ~ log(cost) + log10(cost)", data).aliased == ["log10(cost)"]
    assert relation(er.ols("y ~ I(1/cost) + I(3/cost)", data)) == {"I(1/cost)": 3}
    assert relation(er.ols("y ~ log(revenue) + cost + I(cost/7)", data)) == {"cost": Fraction(1, 7)}


def test_typed_numbers_are_never_rounding():
    x = [10**17 + v for v in (1, 2, 4, 8, 9, 11)]
    assert er.ols("y ~ x + z", {"x": x, "y": [1, 2, 4, 3, 7, 1], "z": accounts(4, 6)["z"]}).rank == 3


def test_one_huge_row_makes_no_dependency():
    data = accounts(5)
    data["a"], data["b"] = np.random.default_rng(5).normal(size=(2, 30))
    data["a"][0] = data["b"][0] = 1e40 / 3
    assert er.ols("y ~ a + b", data).rank == 3


def test_filip_keeps_every_term_as_floats():
    data = er.datasets.load("filip")
    X = np.vander(np.array(data["x"], float), 11, increasing=True)
    fit = er.ols(np.array(data["y"], float), X)
    assert fit.rank == 11
    assert float(fit.params[0]) == pytest.approx(-1467.48961422980, rel=1e-6)
