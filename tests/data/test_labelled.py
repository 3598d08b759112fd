"""The files of Stata and SPSS. The data are made up."""

import pickle
import struct
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import exactreg as er
from exactreg.data.files import labelled

FRAME = pd.DataFrame(
    {
        "y": [3.1, 1, 4, 1.5, 5, 9, 2, 6],
        "size": [3, 1, 2, 3, 1, 2, None, 1],
        "female": [0, 1, 1, 0, 1, 0, 0, 1],
        "educ": [0, 12, 16, 8, 20, 12, 9, 10],
        "twice": [1, 2, 3, 1, 2, 3, 1, 2],
    }
)
LABELS = {
    "size": {1: "small", 2: "medium", 3: "large", 4: "huge"},
    "female": {0: "no", 1: "yes"},
    "educ": {0: "none", 20: "20 or more"},
    "twice": {1: "a", 2: "a", 3: "b"},
}


@pytest.fixture(params=["dta", "sav", "zsav"])
def path(request, tmp_path):
    path = tmp_path / f"data.{request.param}"
    if request.param == "dta":
        pyreadstat.write_dta(FRAME, path, variable_value_labels=LABELS)
    else:
        pyreadstat.write_sav(FRAME, path, variable_value_labels=LABELS, compress=request.param == "zsav")
    return path


def test_labels_are_levels_in_the_order_of_their_codes(path, entries):
    table = er.read_table(path)
    assert table.column("size").levels == ("small", "medium", "large")
    assert entries(table.column("size"))[5:] == ["medium", None, "small"]
    assert table.column("twice").levels == ("a (1)", "a (2)", "b")
    assert entries(table.column("educ")) == FRAME.educ.tolist()
    assert table.labels("educ").levels == ("none", "8", "9", "10", "12", "16", "20 or more")
    fit = pickle.loads(pickle.dumps(er.ols("y ~ size + female", path)))
    assert fit.params.keys() == ["(Intercept)", "sizemedium", "sizelarge", "femaleyes"]
    assert er.ols(er.cross_products("y ~ size + female", path)).params == fit.params


@pytest.mark.parametrize(
    ("formula", "subset"),
    [
        ("y ~ female * educ", None),
        ("y ~ educ + I(female * educ)", None),
        ("female ~ educ", "size < 3"),
        ("y ~ 0 + as.numeric(female)", None),
        ("y ~ 0 + factor(female)", None),
        ("y ~ educ", "female == 1"),
    ],
)
def test_labels_do_not_change_the_model_of_a_dummy(path, formula, subset):
    found, expected = (er.ols(formula, data, subset=subset).params for data in (path, FRAME))
    assert found.values() == expected.values()


def test_a_dummy_is_refused_where_a_factor_is_another_model(path):
    for formula in ("y ~ 0 + female", "y ~ female:educ"):
        with pytest.raises(er.ExactregError, match=r"as\.numeric\(female\)"):
            er.ols(formula, path)
    assert er.ols("y ~ educ", path, subset='female == "yes"').nobs == 4


def test_a_file_cut_short_is_refused(path):
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(er.ExactregError, match=r"Cannot read .* as a file of S"):
        er.ols("y ~ educ", path)


def test_columns_read_a_few_at_a_time(path, monkeypatch):
    expected = er.ols("y ~ twice + educ", path).params
    monkeypatch.setattr(labelled, "_VALUES_AT_ONCE", 16)
    assert er.ols("y ~ twice + educ", path).params == expected


@pytest.mark.parametrize("version", [114, 117, 118, 119])
def test_statas_types(tmp_path, entries, version):
    frame = pd.DataFrame(
        {
            "typed": np.float32([0.1, 2.35]),
            "computed": np.float32([1 / 3, 2]),
            "whole": np.int32([2_000_000_001, 1234567]),
            "text": ["é", ""],
            "day": pd.to_datetime(["1959-12-30", "2020-02-29"]),
        }
    )
    frame.to_stata(path := tmp_path / "a.dta", version=version, convert_dates={"day": "td"})
    # The code of the extended missing value .a.
    path.write_bytes(path.read_bytes().replace(struct.pack("<i", 1234567), struct.pack("<i", 2147483622)))
    table = er.read_table(path)
    assert entries(table.column("typed")) == [Fraction(1, 10), Fraction(47, 20)]
    assert entries(table.column("computed")) == [Fraction(11184811, 2**25), 2]
    assert entries(table.column("whole")) == [2_000_000_001, None]
    assert entries(table.column("text")) == ["é", None]
    assert entries(table.labels("day")) == ["1959-12-30", "2020-02-29"]
    assert er.ols("as.numeric(day) ~ 1", table, subset="2").params[0] == 18321


def test_spss_missing_values_dates_and_portable_files(tmp_path, entries):
    frame = pd.DataFrame({"x": [0.1, 99, 7], "day": pd.to_datetime(["2020-01-01", None, "1900-03-01"]).date})
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", missing_ranges={"x": [{"lo": 98, "hi": 99}]})
    assert entries(er.read_table(path).column("x")) == [Fraction(1, 10), None, 7]
    assert entries(er.read_table(path).labels("day")) == ["2020-01-01", None, "1900-03-01"]
    pyreadstat.write_por(frame[["x"]], path := tmp_path / "a.por")
    assert entries(er.read_table(path).column("x")) == [Fraction(1, 10), 99, 7]


def test_without_the_extra(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(er.ExactregError, match="files need pyreadstat"):
        er.read_table(path)


def test_damage_that_crashes_the_reader_is_refused(tmp_path):
    frame = pd.DataFrame({"x": [1.0, 2, 3, 4] * 5, "g": [1, 2, 1, 2] * 5, "s": list("abcd") * 5})
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", variable_value_labels={"g": {1: "a", 2: "b"}})
    content = bytearray(path.read_bytes())
    content[321], content[576], content[671] = 102, 9, 69
    path.write_bytes(content)
    with pytest.raises(er.ExactregError, match=r"Cannot read .* as a file of SPSS"):
        er.read_table(path)


@pytest.mark.parametrize("executable", ["", "absent"])
def test_where_no_process_can_start(path, monkeypatch, executable):
    monkeypatch.setattr(sys, "executable", executable and str(path.parent / executable))
    assert er.read_table(path).column("size").levels == ("small", "medium", "large")
