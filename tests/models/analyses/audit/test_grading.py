"""Grading other people's answers. The small data set is made up."""

import json
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures

import exactreg as er
from exactreg.models.analyses.audit.figures import BOUNDED, CORRECT, LAST_PLACE, LEADING, WRONG, read_figure
from tests.reference import least_squares
from tests.tex import assert_compiles

_rng = np.random.default_rng(1)
DATA = pd.DataFrame(_rng.integers(10, 999, (30, 3)) / 100, columns=["y", "x1", "x2"]).assign(
    g=["a", "b", "c:d"] * 10, k=[1.0, 2.0] * 15
)
FIT = er.ols("y ~ x1 + x2", DATA)
LINE = er.ols("y ~ x", {"x": [1, 2, 4], "y": [1, 3, 4]})  # 1/2 + 13/14 x, with RSS 9/14.


def fewest(audit):
    return min(mark.digits for mark in audit.grade.marks)


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1)])
def test_formula_terms_are_matched_by_column_or_else_by_name(rows):
    fit = er.ols("y ~ log(x2) + x1*g + I(x1^2) + factor(k) + I(x2 > 5)", DATA)
    theirs = smf.ols("y ~ C(g)*x1 + I(x1 ** 2) + np.log(x2) + C(k) + I(x2 > 5)", DATA[rows]).fit()
    audit = fit.audit(theirs)
    assert len(audit.grade.marks) == 2 * fit.rank + 1 and fewest(audit) > 10
    assert fit.audit(theirs.params).digits["other"] == audit.digits["other"]


def test_the_automatic_names_of_arrays_are_not_trusted():
    X = sm.add_constant(DATA[["x2", "x1"]].to_numpy(), prepend=False)
    assert fewest(FIT.audit(sm.OLS(DATA.y.to_numpy(), X).fit())) > 11
    with pytest.raises(er.ExactregError, match="not this model's columns"):
        FIT.audit(sm.OLS(DATA.y.to_numpy(), X**2).fit())


def test_weights_and_robust_errors():
    theirs = smf.wls("y ~ x1", DATA, weights=DATA.k)
    fit = er.wls("y ~ x1", DATA, "k")
    assert fewest(fit.audit(theirs.fit())) > 11
    grade = fit.audit(theirs.fit(cov_type="HC1")).grade
    assert grade.bse == [None, None] and "HC1" in grade.notes[0]


def test_scikit_learn():
    assert fewest(FIT.audit(LinearRegression().fit(DATA[["x2", "x1"]], DATA.y))) > 11
    swapped = FIT.audit(LinearRegression().fit(DATA[["x2", "x1"]].to_numpy(), DATA.y))
    assert "another order" in swapped.grade.notes[0]
    powers = PolynomialFeatures(2).fit_transform(DATA[["x1"]])
    for constant in (True, False):
        theirs = LinearRegression(fit_intercept=constant).fit(powers, DATA.y)
        assert fewest(er.ols("y ~ x1 + I(x1^2)", DATA).audit(theirs)) > 10


def test_digits_agree_with_a_direct_computation():
    digits = LINE.audit([0.5001, math.nan]).digits["other"]
    assert digits.values() == [pytest.approx(-math.log10(0.0002)), 0]
    assert LINE.audit({"x": Fraction(13, 14)}).digits["other"] == [None, 15]


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_another_solution_of_an_aliased_model_is_not_marked_wrong():
    formula = "y ~ x1 + x2 + I(2*x2)"
    digits = er.ols(formula, DATA).audit(smf.ols(formula, DATA).fit()).digits["other"]
    assert digits["x1"] > 11 and digits["x2"] is None


@pytest.mark.parametrize(
    ("text", "exact", "verdict"),
    [
        ("0.929***", "13/14", CORRECT),
        ("0.928", "13/14", LAST_PLACE),
        ("0.927", "13/14", WRONG),
        (Decimal("0.9290"), "13/14", WRONG),
        ("9.3E-1", "13/14", CORRECT),
        ("0.12", "0.125", CORRECT),
        ("0.13", "0.125", CORRECT),
        ("−3,482,260", "-3482258.6", CORRECT),
        ("1000", "1400", WRONG),
        ("0", "0.4", CORRECT),
        ("0.000", "0", CORRECT),
    ],
)
def test_printed_precision(text, exact, verdict):
    assert read_figure(text, "It").verdict(Fraction(exact)) == verdict


@pytest.mark.parametrize(
    "text",
    [
        "term,estimate\nconst,0.50\nx,0.9290",
        "x,0.9290,(0.37)\nIntercept,0.50,(0.98)\nRSS,0.643",
        '"","Estimate","Std. Error","t value"\n"(Intercept)",0.50,0.98,0.5\n"x",0.9290,0.37,2.5',
        "0.50\n0.9290",
        "0.50, 0.9290",
        "x\tconst\n0.9290\t0.50",
        "[0.50, 0.9290]",
        '{"params": {"x": 0.9290, "const": 0.50}, "bse": [0.37, 0.98], "rss": 0.643}',
    ],
)
def test_files_keep_their_final_zeros(text, tmp_path):
    (tmp_path / "answer").write_text(text)
    grade = LINE.audit(er.read_answer(tmp_path / "answer")).grade
    assert grade.verdicts == [CORRECT, WRONG]
    assert all(mark.verdict == CORRECT for mark in grade.marks[2:])


@pytest.mark.parametrize("text", ["", "x,1\nx,2", '{"x": 1, "x": 2}', "[1,", "x,1,2,3\nconst,1"])
def test_bad_files(text, tmp_path):
    (tmp_path / "answer").write_text(text)
    with pytest.raises(er.ExactregError, match="Cannot read an answer"):
        er.read_answer(tmp_path / "answer")


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ([1, 2, 3], "3 figures"),
        ({"z": 1}, "lacks"),
        ({"const": 1, "Intercept": 1}, "twice"),
        (["1,234", "1"], "not a number"),
        ([None, None], "no coefficients"),
        ({0: 1}, "names"),
        ({"R2": "0.9", "R-squared": "0.9"}, "R-squared twice"),
        ({"x": "<0.1"}, "not a number"),
        ({"params": [1, 2], "rsquare": "0.9"}, "Did you mean 'rsquared'"),
        (Ridge(), "fitted"),
        ("answer.csv", "read_answer"),
    ],
)
def test_refusals(other, cause):
    with pytest.raises(er.ExactregError, match=cause):
        LINE.audit(other).digits["other"]


def test_report():
    audit = LINE.audit({"params": ["0.50", "0.928"], "bse": [math.inf, 0.37], "rss": "0.7"})
    assert "1 correctly rounded, 2 off in the last place" in " ".join(str(audit).split())
    assert '"verdict": "off in the last place"' in audit.to_json()
    assert_compiles(audit.report("all").to_latex(standalone=True))


def test_the_foot_of_a_published_table_is_graded_or_listed():
    fit = er.ols("y ~ N + RSS", {"y": [1, 3, 4, 4], "N": [0, 1, 2, 2], "RSS": [0, 0, 1, -1]})
    audit = fit.audit({"N": "1.45", "RSS": "0.00", "Adj. R-squared": "0.91", "Observations": "4", "AIC": "7"})
    assert audit.grade.verdicts == [None, CORRECT, CORRECT]
    assert {key: mark.verdict for key, mark in audit.grade.statistics.items()} == {"rsquared_adj": CORRECT}
    assert "not graded: Observations, AIC." in " ".join(str(audit).split())
    with pytest.raises(er.ExactregError, match="lacks"):
        fit.audit({"Pseudo R2": "0.96"})


# What R's summary(lm(y ~ x1 + x2)) prints for Hald's data.
HALD = er.ols("y ~ x1 + x2", er.datasets.load("hald"))
HALD_TABLE = """\
,Estimate,Std. Error,t value,Pr(>|t|)
(Intercept),52.57735,2.28617,23.00,5.46e-10 ***
x1,1.46831,0.12130,12.11,2.69e-07 ***
x2,0.66225,0.04585,14.44,5.03e-08 ***
Residual standard error,2.406
Multiple R-squared,0.9787
Adjusted R-squared,0.9744
F-statistic,229.5 (df = 2; 10),,,4.407e-09
"""


def test_a_whole_summary_is_graded(tmp_path):
    (tmp_path / "paper.csv").write_text(HALD_TABLE)
    grade = HALD.audit(er.read_answer(tmp_path / "paper.csv")).grade
    assert list(grade.statistics) == ["sigma", "rsquared", "rsquared_adj", "fvalue", "f_pvalue"]
    # R rounds t twice, from 12.10465 through 12.105.
    assert [mark.figure.text for mark in grade.marks if mark.verdict != CORRECT] == ["12.11"]
    assert len(grade.marks) == 17 and grade.tvalues["x1"].verdict == LAST_PLACE
    assert json.loads(grade.to_json())["rsquared"]["given"] == "0.9787"
    assert_compiles(grade.to_latex(standalone=True))


def test_statistics_and_tests_agree_with_statsmodels():
    theirs = smf.ols("y ~ x1 + x2", DATA).fit(cov_type="HC1", use_t=True)
    names = ("tvalues", "pvalues", "rsquared", "rsquared_adj", "fvalue", "f_pvalue")
    audit = FIT.robust("HC1").audit({"sigma": theirs.scale**0.5, **{n: getattr(theirs, n) for n in names}})
    assert len(audit.grade.marks) == 11 and fewest(audit) > 10
    assert "other" not in audit.fewest_digits


@pytest.mark.parametrize(
    ("label", "key"),
    [
        ("R²", "rsquared"),
        ("R^2", "rsquared"),
        ("R̄²", "rsquared_adj"),
        ("R-sq(adj)", "rsquared_adj"),
        ("F(2, 10)", "fvalue"),
        ("Prob > F", "f_pvalue"),
        ("Prob (F-statistic)", "f_pvalue"),
        ("Root MSE", "sigma"),
        ("S.E. of regression", "sigma"),
        ("Sum squared resid", "rss"),
    ],
)
def test_labels_of_statistics(label, key):
    assert list(HALD.audit({label: "0.5"}).grade.statistics) == [key]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("<0.001", BOUNDED),
        ("p < .05*", BOUNDED),
        ("≥ 1e-7", BOUNDED),
        ("< 2e-16", WRONG),
        (">0.1", WRONG),
        ("[0.000]", CORRECT),
        ("0.001", LAST_PLACE),
        ("0.0612 .", WRONG),
    ],
)
def test_p_values_may_be_bounds(text, verdict):
    grade = HALD.audit({"pvalues": {"x1": text}}).grade
    assert grade.pvalues["x1"].verdict == verdict and verdict in str(grade)


def test_t_is_absolute_only_beside_a_negative_coefficient():
    fit = er.ols("y ~ x", {"x": [1, 2, 4], "y": [-1, -3, -4]})
    for slope, t, verdict in [
        ("-0.93", "(2.50)", CORRECT),
        ("-0.93", "-2.50", CORRECT),
        ("0.93", "2.50", WRONG),
    ]:
        assert fit.audit({"params": {"x": slope}, "tvalues": [t]}).grade.tvalues["x"].verdict == verdict


@pytest.mark.parametrize(
    "fit", [er.ridge("y ~ x1", DATA, k=1), er.ols("I(2*x1) ~ x1", DATA)], ids=["ridge", "perfect"]
)
def test_what_the_fit_lacks_is_noted(fit):
    grade = fit.audit({"tvalues": {"x1": "3.1"}, "fvalue": "9.6", "rsquared": "1.0"}).grade
    assert list(grade.statistics) == ["rsquared"] and grade.tvalues["x1"] is None
    assert "t value for x1" in grade.notes[0] and "F statistic" in grade.notes[1]


def test_the_row_of_f_is_read_by_its_column():
    f, p = "6.26", "0.242"  # 169/27 on 1 and 1 degrees of freedom.
    for answer, keys in [
        ({"pvalues": {"x": p, "F": p}}, ["f_pvalue"]),
        ({"params": {"x": "0.93", "F": ""}, "tvalues": {"x": "2.50", "F": f}}, ["fvalue"]),
        ({"params": {"x": "0.93", "F": f}, "pvalues": [p, p]}, ["fvalue", "f_pvalue"]),
    ]:
        grade = LINE.audit(answer).grade
        assert list(grade.statistics) == keys
        assert {mark.verdict for mark in grade.marks} == {CORRECT}


def test_a_column_of_z_is_not_taken_for_coefficients(tmp_path):
    (path := tmp_path / "paper.csv").write_text("term,z,p\nx,2.10,0.04\n")
    assert er.read_answer(path) == {"tvalues": {"x": "2.10"}, "pvalues": {"x": "0.04"}}


def test_a_long_export_has_correct_digits_and_is_not_wrong():
    fit = er.ols("y ~ .", er.datasets.load("longley"))
    design = fit.problem.design
    theirs = sm.OLS(
        design.response.floats(), np.array([x.floats() for x in design.regressors.columns]).T
    ).fit()
    export = {part: [f"{v:.15g}" for v in getattr(theirs, part)] for part in ("params", "bse", "tvalues")}
    grade = fit.audit(export).grade
    assert len(grade.marks) == 21 and WRONG not in {mark.verdict for mark in grade.marks}
    assert f"{min(grade.digits):.1f} in its worst coefficient" in " ".join(str(grade).split())
    export["params"][1] = "15.1618722713733"  # NIST certifies 15.0618722713733.
    assert fit.audit(export).grade.verdicts["x1"] == WRONG
    assert fit.audit({"x1": "15.06178"}).grade.verdicts["x1"] == WRONG


def test_rounding_error_about_a_zero_is_not_wrong():
    fit = er.ols("y ~ x", {"x": [1, 2, 4], "y": [2, 4, 8]})
    assert fit.audit(["1.026e-15", "2.000"]).grade.verdicts == [LEADING, CORRECT]
    assert fit.audit(["0.003", "2.000"]).grade.verdicts == [WRONG, CORRECT]


def test_a_solver_is_graded_on_the_doubles_that_it_was_given():
    X = np.vander(np.arange(21.0), 6, increasing=True)
    y = (X @ 10.0 ** -np.arange(6)).round(5)  # NIST's Wampler2.
    solved = least_squares(list(map(Fraction, y)), [list(map(Fraction, row)) for row in X])[0]
    answer, fit = list(map(float, solved)), er.ols(y, X)
    audit = fit.audit(answer)
    assert audit.fewest_digits["other"] == 15 and audit.grade.reference == "doubles"
    assert audit.grade.fewest_digits["data"] < 14 and "as doubles" in " ".join(str(audit).split())
    assert fit.audit(np.asarray(fit.params, dtype=float)).fewest_digits["other"] == 15
    typed = er.ols([f"{v:.5f}" for v in y], X.astype(int)).audit(answer).grade
    assert typed.reference == "data" and typed.fewest_digits == audit.grade.fewest_digits


def test_another_fit_with_another_covariance():
    grade = FIT.audit(FIT.robust("HC1")).grade
    assert grade.bse == [None] * 3 and "HC1" in grade.notes[0]


def test_marks_print():
    grade = LINE.audit({"x": "0.93"}).grade
    assert CORRECT in str(grade.params) and CORRECT in str(grade.params["x"]) and "Nothing" in str(grade.bse)
    assert json.loads(grade.params.to_json())["x"]["verdict"] == CORRECT


def test_a_coefficient_that_is_only_rounding_is_graded_as_a_zero():
    x, z, w = np.random.default_rng(0).normal(size=(3, 50))
    fit = er.ols("y ~ x + z + w", {"x": x, "z": z, "w": w, "y": np.pi * x + 1e-9 * w})
    assert fit.is_perfect_to_rounding and 0 < abs(fit.params["z"]) < 1e-15
    audit = fit.audit({"params": {"(Intercept)": "1e-17", "x": np.pi, "z": 1e-17, "w": 2e-9}, "rss": 1e-28})
    assert audit.grade.digits.values()[:3] == [15, 15, 15] and audit.grade.verdicts[0] != WRONG
    assert audit.grade.statistics["rss"].digits == 15 and audit.digits["qr"]["z"] > 14
    # A small coefficient that is real, and a real error in a zero, still count.
    assert audit.grade.digits["w"] < 0.1
    assert 3 < fit.audit({"z": 1e-3}).grade.digits["z"] < 4
