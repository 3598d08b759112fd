"""Text that looks like a number, by every route. The data is made up; R's lm gave the reference values."""

from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

import exactreg as er
from exactreg import textfiles
from exactreg.data import as_table
from exactreg.data.streaming.adding import sum_over_chunks

Y = [3, 5, 4, 9, 8, 12, 11, 17, 13, 20]
PATTERN = [0, 1, 2, 0, 1, 2, 0, 1, 2, 2]
MEANS = [Fraction(23, 3), 10, Fraction(49, 4)]


def columns(labels):
    return {"y": Y, "g": [labels[i] for i in PATTERN]}


def saved(data, folder, copies=1):
    path = folder / "data.csv"
    rows = sorted(zip(data["g"], data["y"]))
    path.write_text("y,g\n" + "".join(f"{y},{g}\n" * copies for g, y in rows))
    return path


@pytest.fixture(params=["dict", "array", "pandas", "polars", "parquet", "workbook", "file", "stream"])
def fit(request, tmp_path, monkeypatch):
    def fitted(formula, data):
        if request.param == "stream":
            monkeypatch.setattr(textfiles, "CHUNK_BYTES", 256)
            path = saved(data, tmp_path, copies=100)
            return er.ols(sum_over_chunks(path, lambda rows: er.cross_products(formula, rows)))
        if request.param == "parquet":
            pd.DataFrame(data).to_parquet(path := tmp_path / "data.parquet")
            return er.ols(formula, path)
        if request.param == "workbook":
            pytest.importorskip("openpyxl")
            pd.DataFrame(data).to_excel(path := tmp_path / "data.xlsx", index=False)
            return er.ols(formula, path)
        routes = {
            "dict": dict,
            "array": lambda data: {name: np.array(values) for name, values in data.items()},
            "pandas": pd.DataFrame,
            "polars": pl.DataFrame,
            "file": lambda data: saved(data, tmp_path),
        }
        return er.ols(formula, routes[request.param](data))

    return fitted


SLASHED = [
    ["2008/2009", "2009/2010", "2010/2011"],
    ["2008/09", "2009/10", "2010/11"],
    ["2010/11", "2011/12", "2012/13"],
    ["18/19", "19/20", "20/21"],
    ["10/2020", "11/2020", "12/2020"],
    ["2020/1", "2020/2", "2020/3"],
    ["120/80", "130/85", "140/90"],
    ["121/80", "131/85", "143/90"],
    ["1/1", "1/2", "2/2"],
    ["1/15", "2/14", "3/17"],
    ["1/2/2020", "1/3/2020", "1/4/2020"],
]
CODES = [["1.1", "1.10", "1.2"], ["01", "1", "2"], ["007", "08", "10"], ["1E2", "100", "200"]]


@pytest.mark.parametrize("labels", SLASHED, ids=str)
def test_labels_with_a_slash_are_not_divided(fit, labels):
    with pytest.raises(er.ExactregError, match=r"factor\("):
        fit("y ~ g", columns(labels))


@pytest.mark.parametrize("labels", SLASHED + CODES, ids=str)
def test_labels_stay_as_written(fit, labels):
    found = fit("y ~ 0 + factor(g)", columns(labels))
    assert found.params == {f"factor(g){label}": mean for label, mean in zip(labels, MEANS)}
    assert [found.predict({"g": label}).mean[0] for label in labels] == MEANS


@pytest.mark.parametrize("labels", CODES, ids=str)
def test_text_is_compared_as_written(fit, labels):
    assert fit(f'y ~ I(g == "{labels[1]}")', columns(labels)).params[0] == Fraction(72, 7)


@pytest.mark.parametrize("labels", SLASHED + CODES, ids=str)
def test_groups_stay_as_written(labels, tmp_path):
    data = columns(labels)
    want = er.ols("y ~ 1", data).robust("cluster", groups=PATTERN).cov_params()
    for source, groups in ((data, "g"), (data, data["g"]), (saved(data, tmp_path), "g")):
        assert er.ols("y ~ 1", source).robust("cluster", groups=groups).cov_params() == want


def test_groups_stay_as_written_beside_their_use_as_numbers(tmp_path):
    data = columns(["01", "1", "2"])
    for source in (data, pd.DataFrame(data), saved(data, tmp_path)):
        assert er.ols("y ~ g", source).robust("cluster", groups="g").sandwich.clusters == 3


def test_long_identifiers_held_as_floats_stay_apart():
    assert er.ols("y ~ 0 + factor(g)", columns([1e15 + 1, 1e15 + 2, 1e15 + 3])).params.tolist() == MEANS


def test_numerals_are_in_numeric_order(fit):
    assert fit("y ~ factor(g)", columns(["10", "9", "100"])).params.keys()[1:] == [
        "factor(g)10",
        "factor(g)100",
    ]


def test_numbers_in_a_file_are_named_as_r_names_them(tmp_path):
    found = er.ols("y ~ 0 + factor(g)", saved(columns(["0.50", "1.0", "1"]), tmp_path))
    assert found.params.keys() == ["factor(g)0.5", "factor(g)1"]
    assert found.predict({"g": ["0.5", "1.00"]}).mean == found.params.tolist()


def test_a_new_spelling_is_a_new_level():
    found = er.ols("y ~ factor(g)", columns(["1.1", "1.2", "1.3"]))
    assert found.predict({"g": 1.2}).mean == [10]
    with pytest.raises(er.ExactregError, match=r"new level '1\.10'"):
        found.predict({"g": "1.10"})


@pytest.mark.parametrize(
    "texts", [["1/2", "2/3", "3"], ["3/10", "4/10", "5/10"], ["1/2", "2/4", "1"]], ids=str
)
def test_fractions_stay_numbers_and_the_summary_says_so(fit, texts):
    found = fit("y ~ g", columns(texts))
    assert found.params == er.ols("y ~ g", columns(list(map(Fraction, texts)))).params
    assert "read as fractions" in " ".join(str(found.summary()).split())


@pytest.mark.parametrize("container", [dict, pd.DataFrame, pl.DataFrame])
def test_the_word_na_in_memory_is_a_level(container):
    found = er.ols("y ~ g", container(columns(["EU", "NA", "AS"])))
    assert np.asarray(found.params, float) == pytest.approx([12.25, -4.5833333333333, -2.25])
    assert found.predict({"g": "NA"}).mean == [10]


def test_na_among_numbers_or_truth_values_is_missing():
    table = as_table(pd.DataFrame({"x": ["1.5", "NA", "2"], "b": ["TRUE", "NA", "FALSE"]}))
    assert table.column("x").missing.tolist() == table.column("b").missing.tolist() == [False, True, False]


def test_sums_keep_text_levels_as_written():
    data = columns(["1.1", "2.5", "3.25"])
    halves = [{name: values[part] for name, values in data.items()} for part in (slice(5), slice(5, None))]
    first, second = (er.cross_products("y ~ factor(g)", half) for half in halves)
    for fit in (er.ols(first + second), er.ols("y ~ factor(g)", data)):
        assert list(fit.predict({"g": ["1.1"]}).mean) == MEANS[:1]
        with pytest.raises(er.ExactregError, match=r"new level '1\.10'"):
            fit.predict({"g": ["1.10"]})
    numbers = er.ols(er.cross_products("y ~ factor(g)", columns([1.1, 2.5, 3.25])))
    assert list(numbers.predict({"g": ["1.10"]}).mean) == MEANS[:1]
