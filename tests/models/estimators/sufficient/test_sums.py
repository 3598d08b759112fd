"""Sums of made-up rows: however they are split, the fit is that of the whole."""

import pickle
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import exactreg as er
from exactreg.arithmetic import totals
from exactreg.errors import ExactregError


def made_up(rng, n=40):
    def column(draw, gaps=0.0):
        return [None if rng.random() < gaps else draw(i) for i in range(n)]

    data = {
        "y": column(lambda i: rng.randint(-99, 99) / 4, 0.05),
        "x": column(lambda i: f"{rng.uniform(1, 9):.{1 + i // 10}f}", 0.1),
        "z": column(lambda i: rng.randint(1, 9)),
        "g": column(lambda i: rng.choice("bc" if i < n - 8 else "ab"), 0.05),
        "sex": column(lambda i: rng.choice("FM")),
        "code": column(lambda i: rng.choice(["01", "2", "10", "x"])),
        "dose": column(lambda i: rng.choice(["2", "2.0", "10", "100000", "0.5"])),
        "flag": column(lambda i: rng.random() < 0.5),
        "w": column(lambda i: rng.randint(0, 4)),
        "a": column(lambda i: rng.random() * 1000),
        "b": column(lambda i: rng.random()),
    }
    return data | {"c": [a - b for a, b in zip(data["a"], data["b"])]}


def split_sums(formula, data, rng, **options):
    n = len(data["y"])
    cuts = sorted(rng.choices(range(n + 1), k=rng.choice([1, 4, 30])))
    chunks = [{k: v[a:b] for k, v in data.items()} for a, b in zip([0, *cuts], [*cuts, n])]
    rng.shuffle(chunks)
    return sum(pickle.loads(pickle.dumps(er.cross_products(formula, c, **options))) for c in chunks)


def figures(fit):
    def digits(values):
        return [None if v is None else er.to_decimal(v, 60) for v in values]

    problem = fit.problem
    relations = [(each.column, list(each.coefficients), each.holds) for each in problem.rank.dependencies]
    numbers = digits([*fit.params.values(), *fit.bse.values(), fit.rsquared, fit.llf])
    return problem.names, problem.terms, fit.nobs, problem.dropped, problem.readings, relations, numbers


@pytest.mark.parametrize("weights", [None, "w", "1/x"])
@pytest.mark.parametrize(
    "formula",
    [
        "y ~ g * x",
        "y ~ 0 + g + sex:x + offset(z)",
        "y ~ g:sex + flag + I(z > 4)",
        "y ~ factor(code) + factor(dose) + factor(z > 3)",
        "y ~ poly(x, 2, raw=TRUE) + z + I(x + z) + I(1/z)",
        "y ~ a + b + c",
        "sqrt(z) ~ log(x) + log(z) + log(x * z) + g",
    ],
)
def test_any_split_gives_the_fit_of_the_whole(formula, weights):
    for seed in range(3):
        rng = random.Random(f"{formula}{weights}{seed}")
        data = made_up(rng)
        whole = er.wls(formula, data, weights, floats="binary")
        fit = er.ols(split_sums(formula, data, rng, weights=weights, floats="binary"))
        assert figures(fit) == figures(whole)
        if "log" not in formula:
            assert list(fit.params.values()) == list(whole.params.values())


def test_literal_rank_keeps_a_rounded_column():
    rng = random.Random(1)
    sums = split_sums("y ~ a + b + c", made_up(rng), rng, floats="binary")
    assert (er.ols(sums).rank, er.ols(sums, literal_rank=True).rank) == (3, 4)


@pytest.mark.parametrize("saved", ["{!r}", "{:.15g}"])
def test_saved_digits_are_judged_on_all_the_rows(saved):
    rng = random.Random(saved)
    data = made_up(rng)
    data |= {name: ["1", *map(saved.format, data[name][1:])] for name in "abc"}
    data["a"][0] = "2"
    fit = er.ols(split_sums("y ~ a + b + c", data, rng))
    assert fit.rank == 3
    assert figures(fit) == figures(er.ols("y ~ a + b + c", data))


def test_declared_levels_keep_their_order():
    frame = pd.DataFrame({"y": [1, 2, 4, 8], "g": pd.Categorical(list("hmlh"), list("lmh"))})
    fit = er.ols(sum(er.cross_products("y ~ g", frame[i : i + 1]) for i in range(5)))
    assert dict(fit.params.items()) == {"(Intercept)": 4, "gm": -2, "gh": Fraction(1, 2)}


def sums_of(x, formula="y ~ x", **options):
    return er.cross_products(formula, {"x": x, "y": [1, 3]}, **options)


@pytest.mark.parametrize(
    ("other", "option"),
    [
        (lambda: sums_of([1 / 3, 2.0]), "floats="),
        (lambda: sums_of(["a", "b"]), r"factor\(x\)"),
        (lambda: sums_of([1, 2], "y ~ 0 + x"), "same formula"),
        (lambda: sums_of([1, 2], weights="x"), "weights="),
        (lambda: sums_of([1, 2], literal_rank=True), "literal_rank="),
    ],
)
def test_sums_read_differently_refuse_to_add(other, option):
    with pytest.raises(ExactregError, match=option):
        sums_of([0.5, 4.0]) + sums_of([0.1, 0.2]) + other()


@pytest.mark.parametrize("x", [[0.1, 0.2], [1 / 3, 0.2]])
def test_floats_that_read_the_same_either_way_add_to_both(x):
    whole = er.ols("y ~ x", {"x": [0.5, 4.0, *x], "y": [1, 3, 1, 3]})
    assert figures(er.ols(sums_of([0.5, 4.0]) + sums_of(x))) == figures(whole)


def test_irrational_sums_stay_small_and_refuse_digits_that_they_lack():
    parts = [sums_of([i, i + 1], "y ~ log(x)") for i in range(1, 201)]
    assert len(pickle.dumps(sum(parts))) < 1.2 * len(pickle.dumps(sum(parts[:5])))
    whole = er.ols("y ~ log(x)", {"x": [i + k for i in range(1, 201) for k in (0, 1)], "y": [1, 3] * 200})
    slope = pickle.loads(pickle.dumps(er.ols(sum(parts)))).params[1]
    assert er.to_decimal(slope, 200) == er.to_decimal(whole.params[1], 200)
    with pytest.raises(ExactregError, match="more digits than the sums hold"):
        er.to_decimal(slope, 300)


def test_fractions_too_long_to_keep_still_give_right_digits(monkeypatch):
    monkeypatch.setattr(totals, "MAX_FRACTION_BITS", 1000)
    rng = random.Random(2)
    data = {"x": [rng.randint(1, 10**6) for _ in range(600)], "y": list(range(600))}
    sums = split_sums("y ~ I(1/x)", data, rng)
    assert "230 digits" in repr(sums)
    assert figures(er.ols(sums)) == figures(er.ols("y ~ I(1/x)", data))


@pytest.mark.parametrize("weights", [None, "z"])
def test_a_fit_from_sums_prints_and_predicts_but_has_no_rows(weights):
    rng = random.Random(3)
    data, formula = made_up(rng), "y ~ g * x + offset(z)"
    whole = er.wls(formula, data, weights)
    fit = er.ols(split_sums(formula, data, rng, weights=weights))
    new = {"g": ["a", "c"], "x": [1, 2], "z": [3, 4]}
    assert np.array_equal(np.asarray(fit.predict(new).pred_int), np.asarray(whole.predict(new).pred_int))
    assert str(fit.anova()) == str(whole.anova())
    assert "gc:x" in str(fit)
    for statistic in (lambda: fit.resid, lambda: fit.robust().bse, fit.predict):
        with pytest.raises(ExactregError, match="sums alone"):
            statistic()


def test_the_dask_recipe():
    distributed = pytest.importorskip("dask.distributed")
    import dask
    import dask.dataframe as dd

    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(90), "y": rng.random(90), "g": np.repeat(list("cba"), 30)})
    cluster = distributed.LocalCluster(1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster):
        parts = [
            dask.delayed(er.cross_products)("y ~ g * x", part, floats="binary")
            for part in dd.from_pandas(frame, npartitions=4).to_delayed()
        ]
        fit = er.ols(dask.delayed(sum)(parts).compute())
    assert figures(fit) == figures(er.ols("y ~ g * x", frame, floats="binary"))


def test_a_fit_from_sums_prints_its_offset_and_its_rows_of_zero_weight():
    data = {"x": [1, 2, 3, 5, 6], "z": [2, 0, 1, 1, 4], "y": [2, 3, 7, 8, 8], "w": [1, 0, 2, 1, 3]}
    summed = er.ols(er.cross_products("y ~ x + offset(z)", data, weights="w"))
    assert str(summed.equation()) == str(er.wls("y ~ x + offset(z)", data, "w").equation())
    assert "1 row of zero weight" in str(summed)


def test_worked_numbers_from_sums_say_that_the_offset_is_taken_off():
    data = {"x": [1, 2, 3, 5, 6], "z": [2, 0, 1, 1, 4], "y": [2, 3, 7, 8, 8]}
    fit = er.ols(er.cross_products("y ~ x + offset(z)", data))
    assert "y less the offset" in " ".join(str(er.derive("simple-regression", fit=fit)).split())
