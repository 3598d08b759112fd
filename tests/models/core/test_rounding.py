"""Rounding is not fitted as signal, by whatever route the data came. All data but NIST's are made up."""

import pickle

import numpy as np
import pandas as pd
import pytest

import exactreg as er


def positive(rng, n, count):
    return rng.lognormal(5, 0.5, (count, n))


def shares(rng, n):
    parts = positive(rng, n, 3)
    return parts / parts.sum(axis=0)


def converted(rng, n):
    fahrenheit = rng.normal(60, 15, n).round(1)
    return fahrenheit, rng.normal(size=n), (fahrenheit - 32) * 5 / 9


def difference(rng, n):
    a, b = positive(rng, n, 2)
    return a, b, a - b


def parts_and_total(rng, n):
    a, b = positive(rng, n, 2)
    return a, b, a + b


def large_amounts(rng, n):
    return [each * 1e9 for each in difference(rng, n)]


def centred(rng, n):
    return [each - each.mean() for each in parts_and_total(rng, n)]


def standardised(rng, n):
    return [each / each.std() for each in centred(rng, n)]


def demeaned(rng, n):
    groups = rng.integers(0, n // 4, n)
    return [each - pd.Series(each).groupby(groups).transform("mean") for each in parts_and_total(rng, n)]


def growth(rng, n):
    output = 2e9 * np.cumprod(rng.normal(1.03, 0.02, n + 1))
    people = 5e6 * np.cumprod(rng.normal(1.01, 0.003, n + 1))
    return [np.diff(np.log(each)) for each in (output, people, output / people)]


FAMILIES = [shares, converted, difference, large_amounts, centred, standardised, demeaned, growth]


def frame_of(family, seed, n):
    rng = np.random.default_rng(seed)
    a, b, c = family(rng, n)
    return pd.DataFrame({"y": rng.normal(size=n), "a": a, "z": rng.normal(size=n), "b": b, "c": c})


def routes(frame, folder):
    single = frame.astype("float32")
    yield "frame", frame
    yield "float32", single
    yield "float32 widened", single.astype(float)
    saved = [(frame, f"%.{digits}g") for digits in (17, 15, 10)] + [(single, None), (single, "%.15g")]
    for k, (source, style) in enumerate(saved):
        source.to_csv(path := folder / f"{k}.csv", index=False, float_format=style)
        yield f"CSV {k}", path
        yield f"CSV {k} through pandas", pd.read_csv(path)
    frame.to_excel(path := folder / "data.xlsx", index=False)
    yield "xlsx", path


def in_chunks(formula, frame, size=17, **options):
    parts = (frame[start : start + size] for start in range(0, len(frame), size))
    return er.ols(sum(er.cross_products(formula, part, floats="binary", **options) for part in parts))


@pytest.mark.parametrize(("seed", "n"), [(0, 12), (1, 150)])
@pytest.mark.parametrize("family", FAMILIES)
def test_columns_dependent_in_intent_are_aliased_by_every_route(family, seed, n, tmp_path):
    for route, data in routes(frame_of(family, seed, n), tmp_path):
        assert er.ols("y ~ .", data).aliased == ["c"], route
        assert er.ols(er.cross_products("y ~ .", data)).aliased == ["c"], route
        assert er.ols("y ~ a + z + b", data).pvalues["z"] is not None, route
        assert er.ols("c ~ a + z + b", data).is_perfect_to_rounding, route


@pytest.mark.parametrize("family", FAMILIES)
def test_every_estimator_sees_the_same_rank(family):
    data = frame_of(family, 2, 60).astype("float32").astype(float)
    data["w"], data["s"], data["d"] = np.arange(60) % 5 + 1, data.z + data.y, data.y > 0
    formula = "y ~ a + z + b + c"
    fits = [
        er.wls(formula, data, weights="1/w"),
        er.iv(f"{formula} | a + s + b + c", data),
        er.glm("d ~ a + z + b + c", data, family="binomial"),
        er.ols(data.y.to_numpy(), data.assign(one=1)[["one", "a", "z", "b", "c"]]),
        in_chunks(formula, data),
        in_chunks(formula, data, 1, weights="w"),
    ]
    assert [fit.aliased for fit in fits] == [["c"]] * len(fits)
    assert er.iv("y ~ z | a + b + c", data).projection.redundant == ["c"]
    assert pickle.loads(pickle.dumps(fits[0])).aliased == ["c"]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_prediction_must_obey_the_relation_as_closely_as_the_data(family):
    frame = frame_of(family, 3, 80)
    single = frame.astype("float32")
    for old, new in ((frame, frame), (frame, single), (single, frame), (single, single)):
        fit = er.ols("y ~ .", old[:50])
        assert len(fit.predict(new).mean) == 80
        with pytest.raises(er.ExactregError, match="not estimable"):
            fit.predict(new.assign(c=new.c * 1.01))
        with pytest.raises(er.ExactregError, match="not estimable"):
            fit.test("a = 0")
        assert fit.test("z = 0").pvalue is not None


@pytest.mark.parametrize("n", [10, 2000])
@pytest.mark.parametrize("mean", [0, 50])
def test_a_real_difference_between_doubles_is_kept(n, mean):
    y, a, step = np.random.default_rng(n).normal(size=(3, n))
    frame = pd.DataFrame({"y": y, "a": a + mean, "b": a + mean + 1e-9 * step})
    assert not er.ols("y ~ a + b", frame).aliased
    assert not in_chunks("y ~ a + b", frame, 700).aliased
    assert er.ols("b ~ a + y", frame).pvalues["y"] is not None


@pytest.mark.parametrize("name", er.datasets.names())
def test_reference_data_keep_every_term_and_test(name):
    fit = er.ols(er.datasets.describe(name).formula, er.datasets.load(name))
    assert not fit.aliased
    assert not fit.is_perfect_to_rounding


@pytest.mark.parametrize("kind", [str, float])
def test_long_numbers_with_a_small_spread_stay_predictors(kind):
    x = [kind(f"1000000.{digit}") for digit in (1, 2, 1, 2, 2, 1, 1, 2)]
    data = {"x": x, "y": [3, 1, 4, 1, 5, 9, 2, 6], "g": list("aabbaabb")}
    for formula in ("y ~ x", "y ~ 0 + g + x", "x ~ y"):
        for fit in (er.ols(formula, data), er.ols(er.cross_products(formula, data))):
            assert not fit.aliased
            assert not fit.is_perfect_to_rounding
            assert not fit.problem.near_relations


def test_terms_formed_from_the_same_variables_share_their_rounding():
    rng = np.random.default_rng(4)
    data = dict(zip("yzab", rng.normal(size=(4, 40)).astype("float32")))
    data["x"], data["v"] = data["a"] + 2000, data["b"] + 2000
    assert not er.ols("y ~ z + poly(x, 8, raw=TRUE)", data).aliased
    assert not er.ols("y ~ z + x * v + log(x)", data).aliased
    assert er.ols("I(x^3) ~ z + x + I(x^2)", data).scale is not None


@pytest.mark.parametrize("formula", ["y ~ log(a) + log(b) + log(product)", "y ~ I(a - b) + gap"])
def test_a_formula_that_magnifies_rounding(formula, tmp_path):
    y, a, b = np.random.default_rng(7).normal(1, 0.01, (3, 40))
    frame = pd.DataFrame({"y": y, "a": a, "b": b, "product": a * b, "gap": a - b})
    for route, data in routes(frame, tmp_path):
        assert len(er.ols(formula, data).aliased) == 1, route
        assert len(er.ols(er.cross_products(formula, data)).aliased) == 1, route
    assert pickle.loads(pickle.dumps(er.ols("y ~ log(a)", frame))).rank == 2


def test_relations_are_found_after_columns_that_floats_cannot_tell_apart():
    frame = frame_of(standardised, 9, 120).astype("float32")
    frame["year"], frame["g"], frame["h"] = (
        2000 + np.arange(120) % 11,
        np.arange(120) // 6,
        np.arange(120) // 24,
    )
    fit = er.ols("y ~ poly(year, 6, raw=TRUE) + a + b + c + factor(h) + factor(g)", frame)
    assert fit.aliased == ["c", *(f"factor(g){level}" for level in (7, 11, 15, 19))]


def test_short_decimals_that_are_a_bit_off():
    a, b = np.random.default_rng(8).integers(1, 99, (2, 12)) / 10
    assert er.ols("y ~ a + b + c", {"y": np.arange(12), "a": a, "b": b, "c": a + b}).aliased == ["c"]


def test_a_relation_within_the_levels_of_a_factor():
    k = np.arange(1, 41)
    data = {"y": np.sin(k), "g": ["a", "b"] * 20, "x": k / 3, "k": k}
    assert er.ols("y ~ k + g:x", data).aliased == ["gb:x"]


def test_a_near_relation_is_fitted_and_named_above_the_table():
    frame = frame_of(shares, 5, 60).round(3)
    for fit in (er.ols("y ~ .", frame), er.ols(er.cross_products("y ~ .", frame))):
        text = str(fit)
        assert not fit.aliased
        assert 0 < text.index("c ≈ 1 - a - b") < text.index("Estimate")
    assert "≈ 1" not in str(er.ols("y ~ a + b + z", frame))


def test_whole_percentages_are_named_too():
    frame = (
        pd.DataFrame(np.random.default_rng(5).dirichlet([2, 2, 2], 80), columns=list("abc")) * 100
    ).round()
    assert "c ≈ 100 - a - b" in str(er.ols("y ~ .", frame.assign(y=np.arange(80))))
    assert not er.ols(
        er.datasets.describe("longley").formula, er.datasets.load("longley")
    ).problem.near_relations


@pytest.mark.parametrize("unit", [1, 10**3, 10**9])
def test_whole_timestamps_are_exact(unit):
    rng = np.random.default_rng(6)
    start = rng.integers(17 * 10**8, 18 * 10**8, 50)
    data = {"start": start * unit, "end": (start + rng.integers(0, 3, 50)) * unit, "y": rng.normal(size=50)}
    assert not er.ols("y ~ start + end", data).aliased
    assert not er.ols("end ~ start", data).is_perfect_to_rounding


def test_float16_has_too_few_digits_to_show_a_dependency():
    (relation,) = er.ols("y ~ .", frame_of(difference, 5, 60).astype("float16")).problem.near_relations
    assert list(relation.coefficients.values()) == [1, -1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("family", [shares, difference, standardised])
def test_sums_and_correlations_computed_in_floats(family, seed):
    frame = frame_of(family, seed, 50)
    for columns, aliased in ((["a", "z", "b", "c"], ["c"]), (["a", "z", "b"], [])):
        X, part = np.column_stack([np.ones(50), frame[columns]]), frame[["y", *columns]]
        for fit in (
            er.from_sums(X.T @ X, X.T @ frame.y, frame.y @ frame.y, 50, columns),
            er.from_correlations(part.mean(), part.std(), part.corr(), 50),
        ):
            assert fit.aliased == aliased
            assert float(fit.pvalues["z"]) == pytest.approx(float(er.ols("y ~ .", part).pvalues["z"]))


def test_a_fit_that_is_perfect_to_rounding_gives_no_tests():
    x, z = np.arange(1.0, 31), np.random.default_rng(6).normal(size=30)
    data = {"y": x / 3 + 1, "x": x, "z": z, "s": z + x % 3, "t": x % 7}
    fit = er.ols("y ~ x + z", data)
    others = [
        fit.robust("HC1"),
        fit.restrict("x = 1/3"),
        er.wls("y ~ x + z", data, weights="x"),
        er.iv("y ~ x + z | x + s + t", data),
        er.ols("y ~ x + z", data, arithmetic="float"),
        er.ols(er.cross_products("y ~ x + z", data)),
    ]
    for each in (fit, *others):
        assert "perfect to rounding" in str(each)
        assert (each.pvalues["z"], each.tvalues["z"], each.f_pvalue) == (None, None, None)
        assert each.test("z = 0").pvalue is None
    assert float(fit.params["x"]) == pytest.approx(1 / 3)
    assert fit.durbin_watson().pvalue is fit.breusch_pagan().pvalue is None
    for two_stage in (others[3], others[3].robust("HC1")):
        assert two_stage.wu_hausman().pvalue is two_stage.hansen().pvalue is None
    noise = {f"n{j}": each for j, each in enumerate(np.random.default_rng(6).normal(size=(9, 30)))}
    assert er.stepwise("y ~ .", {"y": data["y"], "x": x, **noise}).path[-1].terms == ("x",)
    assert fit.restrict("x = 1").pvalues["z"] is not None
    assert er.ols("y ~ x + z", data, literal_rank=True).pvalues["z"] is not None


@pytest.mark.parametrize("test", [">= 0.3", "> 0.3", "== 0.3", "!= 0.7", "<= 0.1", "== 1/3"])
def test_a_literal_is_compared_with_computed_floats_as_a_float(test, tmp_path):
    frame = pd.DataFrame({"share": np.arange(31) / 30})
    expected = frame.eval(f"share {test}").sum()
    frame.to_csv(path := tmp_path / "shares.csv", float_format="%.17g")
    for data in (frame, frame.astype("float32"), path):
        assert er.ols(f"I(share {test}) ~ 1", data).params[0] * 31 == expected


def test_text_is_compared_exactly():
    data = {"x": ["0.3", "0.3000000000000000000000001", "1234567.1"]}
    assert er.ols("I(x > 0.3) ~ 1", data).params[0] * 3 == 2


@pytest.mark.parametrize("call", ["lagged(y)", "log3(x)", "bs(x)", "ns(x, 3)"])
def test_no_other_function_is_suggested(call):
    with pytest.raises(er.ExactregError, match="not supported") as refusal:
        er.ols(f"y ~ {call}", {"x": [1, 2, 3], "y": [1, 3, 2]})
    assert "Did you mean" not in str(refusal.value)
