"""The grader on what programs and journals print."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from click.testing import CliRunner

import exactreg as er
from exactreg.cli import main
from exactreg.models.analyses.audit.figures import CORRECT, WRONG

CASES = Path(__file__).parents[3] / "cases" / "printouts"
DATA = CASES / "data.csv"
FIT = er.ols("y ~ x + x2 + household_income + g + I(x^2)", DATA)
LOGIT = er.glm("s ~ x + g", DATA, family="binomial")
STATA = er.ols("y ~ x + x2 + household_income + g + factor(k) * x + I(x^2) + s", DATA)
# R gives 1.46831 (0.12130), 0.66225 (0.04585) and 52.57735 (2.28617), with t of 12.10, 14.44 and 23.00.
HALD = er.ols("y ~ x1 + x2", er.datasets.load("hald"))


def text_of(name):
    return (CASES / name).read_text("utf-8")


def verdicts(grade):
    return [mark.verdict for mark in grade.marks]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "answer").write_text(text, "utf-8")
        return er.read_answer(tmp_path / "answer", **options)

    return read


@pytest.mark.parametrize(
    ("name", "fit", "count"),
    [
        ("r_lm.txt", FIT, 29),
        ("r_wrapped.txt", FIT, 29),
        ("r_coeftest.txt", FIT.robust("HC1"), 24),
        ("r_glm.txt", LOGIT, 16),
        ("r_matrix.txt", FIT, 24),
        ("r_print.txt", FIT, 6),
        ("r_coef.txt", FIT, 6),
        ("sm.txt", FIT, 28),
        ("sm2.txt", FIT, 28),
        ("sm_hc.txt", FIT.robust("HC1"), 22),
        ("sm_logit.txt", LOGIT, 16),
        ("sm_col.txt", FIT, 14),
        ("sm_frame.txt", FIT, 24),
        ("stata.txt", STATA, 50),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_every_figure_of_a_program_is_placed(name, fit, count):
    assert verdicts(fit.grade(er.read_answer(CASES / name))) == [CORRECT] * count
    assert verdicts(fit.grade(text_of(name).replace("\n", "\r\n"))) == [CORRECT] * count


def test_one_altered_figure_is_found():
    grade = FIT.audit(text_of("r_wrapped.txt").replace("5.145e-01", "5.154e-01")).grade
    assert verdicts(grade).count(WRONG) == 1 and grade.bse["ga"].verdict == WRONG


def test_zeros_that_r_adds_to_t_are_no_digits():
    line = "Coefficients:\n  Estimate t value\nx 1.643e-01 {}\n"
    assert FIT.grade(line.format("4.010e-01")).tvalues["x"].verdict == CORRECT
    assert FIT.grade(line.format("4.040e-01")).tvalues["x"].verdict == WRONG


def test_a_square_without_its_caret_is_not_another_variable():
    assert FIT.grade({"I(x2)": "0.0171"}).verdicts["I(x^2)"] == CORRECT


def test_other_errors_and_rows_are_not_taken_for_faults():
    assert verdicts(FIT.grade(text_of("sm_hc.txt"))) == [CORRECT] * 8
    assert verdicts(FIT.robust("HC1").grade(text_of("r_lm.txt"))) == [CORRECT] * 9
    robust = text_of("stata.txt").replace("           y |", "             |     Robust\n           y |")
    assert "are HC1" in " ".join(STATA.grade(robust.replace("=        30", "=        31")).notes)
    assert "31 rows" in STATA.grade(robust.replace("=        30", "=        31")).notes[0]


def test_errors_from_the_observed_information_are_not_graded():
    theirs = smf.probit("s ~ x + g", pd.read_csv(DATA)).fit(disp=0)
    fit = er.glm("s ~ x + g", DATA, family="binomial", link="probit")
    for other in (theirs, theirs.summary(), theirs.summary2()):
        grade = fit.grade(other)
        assert len(grade.marks) == 4 and min(grade.digits) > 3 and "observed" in grade.notes[0]


def test_frames_and_summaries_in_memory():
    theirs = smf.ols("y ~ x + household_income + g + I(x**2)", pd.read_csv(DATA)).fit()
    frame = theirs.summary2().tables[1]
    tidy = frame.rename_axis("term").reset_index()
    for other in (frame, tidy, pl.DataFrame(tidy.to_dict("list")), er.read_answer(CASES / "r_frame.csv")):
        marks = FIT.grade(other).marks
        assert len(marks) == 24 and min(mark.digits for mark in marks) > 7
    assert verdicts(FIT.grade(theirs.summary())) == [CORRECT] * 28
    assert verdicts(FIT.grade(str(theirs.params))) == [CORRECT] * 6
    with pytest.raises(er.ExactregError, match="several models"):
        FIT.grade(pd.DataFrame({"first": theirs.params, "second": theirs.params}))


@pytest.mark.parametrize("format", ["text", "latex", "markdown", "html"])
def test_our_own_tables_are_read(format, read):
    assert verdicts(FIT.grade(er.table(FIT, stars=True).render(format, True))) == [CORRECT] * 14
    assert set(verdicts(FIT.grade(FIT.summary().render(format)))) == {CORRECT}
    small = er.ols("y ~ g", DATA)
    several = er.table(FIT, small, stars=True).render(format)
    assert verdicts(small.grade(read(several, model=2))) == [CORRECT] * 8
    with pytest.raises(er.ExactregError, match="2 models"):
        read(several)


JOURNALS = {
    "pasted": "Table 2\nx1 1.468***\n(0.121)\nx2 0.662***\n(0.046)\nConstant 52.577\n(2.286)\nR² 0.979\nN 13",
    "beside": "x1  1.468 (0.121)\nx2  0.662 (0.046)\nConstant  52.577 (2.286)\nR-squared  0.979",
    "ruled": """
===============================================
                        Dependent variable:
                                 y
-----------------------------------------------
x1                           1.468***
                              (0.121)

x2                           0.662***
                              (0.046)

Constant                     52.577***
                              (2.286)

-----------------------------------------------
Observations                    13
Controls                        No
F Statistic           229.504*** (df = 2; 10)
===============================================
Note:               *p<0.1; **p<0.05; ***p<0.01
""",
    "latex": r"""\begin{tabular}{@{\extracolsep{5pt}}l*{1}{c}} \\[-1.8ex]\hline
 &\multicolumn{1}{c}{(1)}\\ \cline{2-2}
x1 & 1.468\sym{***}\\ & (0.121) \\
[1em]
x2 & 0.662$^{***}$ \\ & (0.046) \\ & \\
\_cons & $52.577^{***}$ \\ & $(2.286)$ \\ \hline
\(R^{2}\) & 0.979 \\ \(N\) & 13 \\
\multicolumn{2}{l}{\footnotesize Standard errors in parentheses}\\
\multicolumn{2}{l}{\footnotesize \sym{*} \(p<0.05\)}\\ \end{tabular}""",
    "csv": '="x1",="1.468***"\n="",="(0.121)"\nx2,0.662\n,(0.046)\n_cons,52.577\n,(2.286)\nR2,0.979',
    "tabs": "\tEstimate\nx1\t1.468\n\t(0.121)\nx2\t0.662\n\t(0.046)\nConstant\t52.577\n\t(2.286)\nR2\t0.979",
}


@pytest.mark.parametrize("name", JOURNALS)
def test_journals(name, read):
    assert verdicts(HALD.grade(read(JOURNALS[name]))) == [CORRECT] * 7


def test_brackets_are_t_values_only_if_someone_says_so(read):
    table = "x1  1.468\n   (12.10)\nSecond  0.662\n   (14.44)\n"
    terms = {"Second": "x2"}
    with pytest.raises(er.ExactregError, match="look like t values"):
        HALD.grade(read(table, terms=terms))
    with pytest.raises(er.ExactregError, match="does not say"):
        HALD.grade("x1  1.468\n   (0.5)\n")
    note = "t statistics based on standard errors in parentheses"
    for answer in (read(table, terms=terms, brackets="t"), read(table + note, terms=terms)):
        assert HALD.grade(answer).tvalues["x2"].verdict == CORRECT
    assert HALD.grade(read(table + "Standard errors in parentheses.", terms=terms)).bse["x2"].verdict == WRONG


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (text_of("r_lm.txt") + text_of("r_glm.txt"), {}, "2 models"),
        (text_of("stata.txt") * 2, {}, "2 models"),
        (text_of("sm.txt"), {"model": 2}, "no model 2"),
        (text_of("stata.txt").replace("Coefficient", "Odds ratio"), {}, "Odds ratio"),
        (text_of("r_lm.txt").replace("5.145e-01", ""), {}, "does not fit"),
        ("x1 1.8 1.4\n(0.5) (0.1)\nx2 0.6\n(0.04)", {"model": 2}, "not aligned"),
        ("x1 1.468\n(0.121)\n[0.000]", {}, "directly beneath"),
        ("x1 1.468\n0.121\nx2 0.662\n0.046", {}, "no label"),
        ("term,first,second\nx1,1.8,1.4\nx2,,0.6", {}, "several models"),
    ],
    ids=range(9),
)
def test_what_cannot_be_placed_is_refused(text, options, cause, read):
    with pytest.raises(er.ExactregError, match=cause):
        read(text, **options)


def test_an_abbreviation_must_fit_one_term():
    fit = er.ols(
        "y ~ male_athlete + male_graduate",
        {"y": [1, 3, 4, 9], "male_athlete": [1, 2, 4, 5], "male_graduate": [0, 1, 0, 0]},
    )
    assert fit.grade({"male_a~e": "1"}).params["male_athlete"]
    with pytest.raises(er.ExactregError, match="could be"):
        fit.grade({"male_~e": "1"})


def test_min_digits_sets_the_exit_code(tmp_path):
    def run(answer, digits, formula="y ~ x1 + x2"):
        (path := tmp_path / "answer").write_text(json.dumps(answer))
        arguments = ["audit", "hald", formula, "--other", str(path), "--min-digits", digits]
        return CliRunner().invoke(main, arguments)

    b = [float(each) for each in HALD.params]
    assert run(b, "14").exit_code == 0
    failed = run([b[0], b[1] * (1 + 2e-9), b[2]], "9")
    assert failed.exit_code == 1 and "x1 (8.6)" in failed.stderr and "Grading" in failed.stdout
    assert run({"x1": b[1]}, "9").exit_code == run([np.nan, *b[1:]], "9").exit_code == 1
    assert run(b, "0").exit_code == run(b[:2], "9").exit_code == 2
    aliased = "y ~ x1 + x2 + I(2 * x2)"
    assert (
        run([*b[:2], b[2] / 2, b[2] / 4], "14", aliased).exit_code
        == run([*b, np.nan], "14", aliased).exit_code
        == 0
    )
    assert run([*b, 1], "3", aliased).exit_code == run([*b, np.inf], "3", aliased).exit_code == 1


def test_the_command_grades_a_glm():
    arguments = ["audit", str(DATA), "s ~ x + g", "--family", "binomial", "--other", str(CASES / "r_glm.txt")]
    assert "16 correctly rounded" in CliRunner().invoke(main, arguments).stdout
