"""Stepwise selection and best subsets. Data outside the reference cases are made up."""

import itertools
import json
import pickle
import random

import pytest

import exactreg as er
from tests.reference import assert_close, shared_cases
from tests.tex import assert_compiles

CASES = "r-reference/cases.json"
HALD = "y ~ x1 + x2 + x3 + x4"


@pytest.mark.parametrize("case", shared_cases(CASES, lambda c: c["method"] == "step"))
def test_stepwise_against_r(case):
    fit = er.stepwise(case["formula"], case["data"], **case["options"])
    expected = dict(case["expected"])
    assert (fit.params.keys(), fit.nobs) == (expected.pop("terms"), expected.pop("nobs"))
    assert_close(fit.params, expected.pop("coef"))
    for found, step in zip(fit.path, map(dict, expected.pop("path")), strict=True):
        assert found.step == step.pop("step")
        assert_close(vars(found), step)
    assert not expected


@pytest.mark.parametrize("case", shared_cases(CASES, lambda c: c["method"] == "subsets"))
def test_subsets_against_r(case):
    (expected,) = case["expected"].values()
    names = {"r_squared": "rsquared", "adj_r_squared": "rsquared_adj"}
    for found, row in zip(er.best_subsets(case["formula"], case["data"]), map(dict, expected), strict=True):
        assert list(found.terms) == row.pop("terms")
        for name, value in row.items():
            assert_close(getattr(found, names.get(name, name)), value)


def awkward(seed):
    rng = random.Random(seed)
    data = {name: [rng.randint(1, 4) for _ in range(18)] for name in "abcy"}
    data["d"] = [a + b for a, b in zip(data["a"], data["b"])]
    data["e"] = [a * 10**70 + rng.randint(0, 1) for a in data["a"]]
    return {**data, "f": list("pqr") * 6, "g": list("uuuvvv") * 3}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("start", "terms"),
    [
        ("y ~ ", "a b c d e f"),
        ("d ~ ", "c a y b e"),
        ("y ~ ", "a f g log(c) a:f f:g"),
        ("y ~ 0 + ", "a f g b"),
        ("y ~ ", "b a:f f:g"),
    ],
)
def test_subsets_match_refitting_every_one(seed, start, terms):
    data, terms = awkward(seed), terms.split()

    def has_margins(subset):
        return all(part in subset for term in subset for part in term.split(":") if part in terms)

    for row in er.best_subsets(start + " + ".join(terms), data):
        subsets = filter(has_margins, itertools.combinations(terms, row.size))
        sums = {s: er.to_decimal(er.ols(start + " + ".join(s), data).rss, 200) for s in subsets}
        best = min(sums, key=sums.get)
        assert [set(term.split(":")) for term in row.terms] == [set(term.split(":")) for term in best]
        assert er.to_decimal(row.rss, 200) == sums[best]


def test_a_lead_too_small_for_floats_decides():
    signs = list(itertools.product([-1, 1], repeat=4))
    data = dict(zip("abcd", map(list, zip(*signs))))
    data["y"] = [10**30 * sum(row) + row[2] + row[0] * row[1] for row in signs]
    found = ["".join(row.terms) for row in er.best_subsets("y ~ .", data)]
    assert found == ["c", "ac", "abc", "abcd"]


def test_stepwise_keeps_rows_and_margins():
    data = awkward(0)
    data["c"][0] = None
    data["y"] = [10 * a * (g == "u") + y for a, g, y in zip(data["a"], data["g"], data["y"])]
    for direction in ("both", "backward", "forward"):
        fit = er.stepwise("y ~ a * g + c", data, direction, "bic")
        assert (fit.nobs, len(fit.resid), set(fit.path[-1].terms)) == (17, 17, {"a", "g", "a:g"})
        assert all({"a", "g"} <= set(step.terms) for step in fit.path if "a:g" in step.terms)


def test_a_perfect_fit_keeps_only_what_it_needs():
    assert er.stepwise("d ~ a + c + b + f", awkward(0)).path[-1].terms == ("a", "b")
    assert er.best_subsets("d ~ a + c + b", awkward(0))[0].cp is None


def test_refusals():
    wide = {name: [1, 2, k * k] for k, name in enumerate(["y", *(f"x{j}" for j in range(31))])}
    with pytest.raises(er.ExactregError, match="up to 30 terms"):
        er.best_subsets("y ~ .", wide)
    with pytest.raises(er.ExactregError, match="minus infinity"):
        er.stepwise("y ~ .", wide)
    with pytest.raises(er.ExactregError, match="Unknown direction"):
        er.stepwise("y ~ x1", wide, direction="up")


def test_documents_and_plot():
    hald = er.datasets.load("hald")
    fit, rows = pickle.loads(pickle.dumps((er.stepwise(HALD, hald), er.best_subsets(HALD, hald))))
    assert json.loads(fit.to_json())["path"][1]["step"] == "- x3"
    assert json.loads(rows.to_json())["subsets"][1]["terms"] == ["x1", "x2"]
    assert list(rows.plot().axes[0].lines[1].get_ydata()) == [float(row.cp) for row in rows]
    assert_compiles(fit.to_latex() + fit.path.to_latex() + rows.to_latex())
