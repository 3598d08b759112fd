"""Difficulties that people reported with other tools, on made-up data. Decimal reference values are R's."""

import struct
from fractions import Fraction

import pandas as pd
import pytest
from reference import assert_close

import exactreg as er

DATA = {
    "y": [3, 5, 4, 9, 8, 12, 11, 17, 13, 20],
    "x": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
    "z": [2, 7, 1, 8, 2, 8, 1, 9, 4, 5],
    "w": [1, 2, 3, 4, 5, 1, 2, 3, 4, 9],
}


def three_groups(first, second, third):
    return [first, second, third] * 3 + [third]


def test_genotypes_that_are_equal_as_fractions_stay_apart():
    fit = er.ols("y ~ factor(g)", {**DATA, "g": three_groups("1/1", "2/2", "1/2")})
    assert_close(fit.params, [7.6666666666667, 4.5833333333333, 2.3333333333333])


def test_seasons_are_not_read_as_fractions(tmp_path):
    path = tmp_path / "seasons.csv"
    pd.DataFrame({**DATA, "season": three_groups("2008/2009", "2009/2010", "2010/2011")}).to_csv(path)
    with pytest.raises(er.ExactregError, match=r"factor\(season\)"):
        er.ols("y ~ season", path)
    assert_close(
        er.ols("y ~ factor(season)", path).params, [7.6666666666667, 2.3333333333333, 4.5833333333333]
    )


def test_a_region_called_na_is_a_level():
    frame = pd.DataFrame({**DATA, "region": three_groups("EU", "NA", "AS")})
    assert_close(er.ols("y ~ region", frame).params, [12.25, -4.5833333333333, -2.25])


def test_a_header_may_mix_tabs_and_spaces_and_end_in_tabs(tmp_path):
    path = tmp_path / "boats.data"
    rows = [
        '1.0   1.   7\t"red one"',
        '3.0   2.   5\t"blue two"',
        '2.0   3.   9\t"green three"',
        '4.0   5.   4\t"grey four"',
    ]
    path.write_text("y\tx z\tname\t\t\t\n" + "\n".join(rows) + "\n")
    assert er.ols("y ~ x", path).params["x"] == Fraction(22, 35)  # By hand, Sxy/Sxx = (11/2)/(35/4).


def test_an_spss_file_is_named_as_one(tmp_path):
    path = tmp_path / "survey.sav"
    header = b"$FL2" + b"@(#) SPSS DATA FILE".ljust(60) + struct.pack("<5id", 2, 2, 1, 0, 3, 100.0)
    path.write_bytes(header + b"\x81\x8d\x00\xff" * 30)
    with pytest.raises(er.ExactregError, match="SPSS"):
        er.ols("y ~ x", path)


def test_a_logistic_summary_names_the_modelled_level():
    data = {"result": ["pass", "fail", "pass", "fail", "fail", "pass", "fail"], "x": [1, 2, 3, 4, 5, 6, 7]}
    assert "pass" in str(er.glm("result ~ x", data, family="binomial").summary())


def test_weights_follow_their_rows_after_sorting():
    frame = pd.DataFrame(DATA)
    fit = er.wls("y ~ x", frame.sort_values("z"), weights=frame["w"])
    assert_close(fit.params, [-0.17223650385605, 1.88380462724936])


def test_the_response_follows_its_rows_after_sorting():
    frame = pd.DataFrame(DATA)
    fit = er.ols(frame.sort_values("z")["y"], frame.assign(const=1)[["const", "x", "z"]])
    assert_close(fit.params, [-0.94191804211725, 1.63537279453614, 0.45688673875925])


def test_a_missing_predictor_spoils_only_its_own_prediction():
    mean = er.ols("y ~ x", DATA).predict({"x": [2, None, 12]}).mean
    assert_close(mean, [4.1757575757576, None, 21.3878787878788])
