import csv
import io
import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner

import exactreg as er
from exactreg.cli.exercises import exercise as command
from tests.tex import assert_compiles

SHAPES = [(rows, p) for p in (1, 2, 3, 4) for rows in (p + 2, 8, 9, 10, 11, 12, 30)]


@pytest.mark.parametrize("orthogonal", [False, True])
@pytest.mark.parametrize(("rows", "predictors"), SHAPES)
def test_problems_come_out_nicely(rows, predictors, orthogonal):
    for seed in range(4):
        problem = er.exercise(rows, predictors, seed, orthogonal)
        fit, columns = er.ols(problem.formula, problem.data), np.array(list(problem.data.values()))
        assert columns.shape == (predictors + 1, rows)
        assert 0 <= columns.min() < columns.max() <= 50
        assert min(map(len, map(set, columns[:-1]))) >= min(rows / 2, 10)
        assert not (columns.sum(axis=1) % rows).any()
        assert all(value.denominator == 1 for value in [*fit.params.values(), *fit.resid])
        assert fit.rss > 0
        assert all(fit.params.values())
        correlations = abs(np.corrcoef(columns)[np.triu_indices(predictors, 1)])
        assert np.allclose(correlations, 0) if orthogonal else (abs(correlations - 0.55) < 0.3501).all()
        if predictors <= 2 and 8 <= rows <= 12:
            for error in list(fit.bse.values())[1:]:
                assert isinstance(error, Fraction)
                assert max(error.numerator, error.denominator) <= 12


@pytest.mark.parametrize(("rows", "predictors"), SHAPES)
def test_the_key_agrees_with_the_fit(rows, predictors):
    problem = er.exercise(rows, predictors, seed=rows)
    fit, work, answers = er.ols(problem.formula, problem.data), problem._working, problem.answers
    last, slopes = work.tableau(predictors), range(1, predictors + 1)
    assert [row[predictors] for row in last] == list(fit.params.values())[1:]
    assert work.inverse == [[fit.cov_params()[i, j] / fit.scale for j in slopes] for i in slopes]
    for k in range(predictors):
        before, after = np.array(work.tableau(k)), np.array(work.tableau(k + 1))
        assert (after[k] * before[k, k] == before[k]).all()
        assert not np.delete(before - np.outer(before[:, k], after[k]) - after, k, axis=0).any()
    assert [work.leverage(work.predictors_in(i + 1)) for i in range(rows)] == list(fit.leverage)
    assert list(answers["estimates"].values()) == list(fit.params.values())
    assert answers["equations"]["S(x1, y)"] == pytest.approx(
        np.cov(problem.data["x1"], problem.data["y"])[0, 1] * (rows - 1)
    )
    predicted = fit.predict({name: [value] for name, value in zip(problem.data, problem.new_point)})
    mean, half = answers["prediction"].values()
    assert mean == predicted.mean[0]
    assert er.to_decimal(mean + half, 25) == er.to_decimal(predicted.pred_int[0][1], 25)
    key = str(problem.solution)
    assert key.count("so reject") == sum(p < Fraction(1, 20) for p in list(fit.pvalues.values())[1:])
    assert max(map(len, key.splitlines())) <= 80


def test_a_seed_fixes_the_problem():
    assert er.exercise(seed=1).data == {
        "x1": [16, 12, 7, 9, 6, 11, 8, 11],
        "x2": [18, 19, 17, 16, 11, 10, 14, 15],
        "y": [22, 37, 44, 37, 50, 46, 45, 31],
    }
    assert er.exercise(questions="anova").data == er.variants(2)[0].data != er.exercise(seed=2).data


def test_variants_differ_even_in_the_smallest_shape():
    papers = er.variants(100, rows=3, predictors=1)
    assert len({tuple(sorted(zip(*each.columns))) for each in papers}) == 100
    with pytest.raises(er.ExactregError, match="from 1 to 100"):
        er.variants(500, rows=3, predictors=1)


def test_the_sheet_asks_only_what_was_chosen_and_the_key_shows_what_that_rests_on():
    problem = er.exercise(questions=["tests"])
    assert "leverage" not in str(problem.question) + str(problem.solution).lower()
    assert "Working: Estimates" in str(problem.solution)
    assert "answers" not in json.loads(problem.question.to_json())
    assert json.loads(problem.solution.to_json())["answers"]["tests"]["se(b1)"]["exact"] == "3/5"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rows": 3}, "no residual"),
        ({"rows": 10**9}, "from 4 to 30"),
        ({"predictors": 5}, "from 1 to 4"),
        ({"seed": 1.5}, "whole number"),
        ({"questions": "anuva"}, "anova"),
        ({"questions": []}, "at least one"),
        ({"names": {"x3": "age"}}, "only x1, x2, y"),
        ({"names": {"x1": "y"}}, "Two variables"),
        ({"names": {"y": "two\nlines"}}, "one line"),
        ({"names": ["price"]}, "dict"),
        ({"story": 3}, "must be text"),
        ({"story": r"$\input{secret}$"}, "input"),
        ({"marks": [1, 2]}, "for each of"),
        ({"marks": {"blanks": 2}}, "questions are"),
        ({"marks": 0}, "from 1 to 100"),
        ({"signs": "+"}, "each slope"),
        ({"orthogonal": "no"}, "True or False"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(er.ExactregError, match=cause):
        er.exercise(**options)


@pytest.mark.parametrize(("rows", "predictors"), [(8, 1), (8, 2), (30, 4)])
def test_latex_compiles(rows, predictors):
    papers = er.variants(2, rows, predictors)
    assert_compiles(papers.question.to_latex() + "\n\n" + papers.solution.to_latex())


@pytest.mark.parametrize("kind", ["cloze", "numerical"])
def test_moodle_accepts_the_answers_to_four_digits(kind):
    papers = er.variants(2, predictors=3)
    xml = papers.to_moodle(kind)
    assert xml.startswith("<?xml")
    quiz = ElementTree.fromstring(xml)
    category, *questions = quiz
    assert (quiz.tag, category.get("type")) == ("quiz", "category")
    marks = []
    for question in questions:
        assert question.get("type") == kind
        assert question.findtext("name/text")
        html = question.findtext("questiontext[@format='html']/text")
        ElementTree.fromstring(f"<div>{html}</div>")
        blanks = re.findall(r"\{1:NUMERICAL:=(-?[\d.]+):([\d.]+)\}", html)
        assert html.count("{") == len(blanks)
        answer = question.find("answer[@fraction='100']")
        marks += blanks or [(answer.findtext("text"), answer.findtext("tolerance"))]
    expected = [value for each in papers for part in each.answers.values() for value in part.values()]
    for (mark, tolerance), value in zip(marks, expected, strict=True):
        assert (
            abs(float(mark) - float(er.to_decimal(value, 4))) <= float(tolerance) <= abs(float(value)) / 100
        )


def test_the_command(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(command, ["--variants", "2", *arguments], catch_exceptions=False).output

    papers = er.variants(2)
    assert run().strip() == str(papers.question)
    assert run("--key").strip() == str(papers.solution)
    rows = list(csv.DictReader(io.StringIO(run("--csv"))))
    assert [int(row["y"]) for row in rows if row["variant"] == "2"] == papers[1].data["y"]
    run("-o", str(tmp_path / "quiz.xml"))
    assert (tmp_path / "quiz.xml").read_text(encoding="utf-8") == papers.to_moodle()
    with pytest.raises(er.ExactregError, match="at once"):
        run("--key", "--csv")


def test_moodle_banks_that_differ_have_categories_of_their_own():
    choices = [{}, {"questions": "tests"}, {"questions": "tests, anova"}, {"orthogonal": True}, {"seed": 2}]
    banks = [er.variants(2, **each).to_moodle(kind) for each in choices for kind in ("cloze", "numerical")]
    assert len({ElementTree.fromstring(bank).findtext("question/category/text") for bank in banks}) == len(
        banks
    )


def test_the_lecturers_story_names_marks_and_signs():
    names = {"y": "price, $ & 100%", "x1": r"\input{size}_`"}
    problem = er.exercise(
        names=names, story=r"Flats sell for **thousands**, with $\sigma^2$ unknown.", signs="+-",
        questions=["tests", "estimates"], marks=[7, 2],
    )  # fmt: skip
    fit = er.ols(problem.formula, problem.data)
    assert list(fit.params.values()) == list(problem.answers["estimates"].values())
    assert [slope > 0 for slope in fit.params.values()][1:] == [True, False]
    assert next(csv.reader(io.StringIO(problem.to_csv()))) == [names["x1"], "x2", names["y"]]
    assert problem.marks == {"estimates": 2, "tests": 7}
    text, latex = str(problem.question), problem.question.to_latex()
    assert all(each in text for each in ("made up", names["y"], "[2 marks]", "Total: 9 marks"))
    assert r"\textbf{thousands}" in latex
    assert r"\input" not in latex
    assert "mark" not in str(er.exercise(marks=False))
    assert_compiles(latex + "\n\n" + problem.solution.to_latex())


def test_a_key_gives_the_formula_before_the_numbers_in_the_books_notation():
    book = er.Notation(estimator="betahat", columns="p+1", names={"rss": "SSE", "ess": "SSR"})
    problem = er.exercise(questions=["anova", "blanks", "interpretation"]).styled(notation=book)
    key = str(problem.solution)
    assert "s² = SSE/(n - p - 1) = 104/5" in key
    assert "R² = SSR/TSS = 488/592" in key
    for text in (key, str(problem.question), problem.to_moodle()):
        assert not re.search(r"RSS|ESS|\bb[₀-₂]|>b<|\bk\b", text)


@pytest.mark.parametrize("kind", ["cloze", "numerical"])
def test_moodle_has_the_working_as_feedback_and_no_blank_from_the_lecturers_text(kind):
    trap = "<b>@@@ {1:NUMERICAL:=3}]]>"
    problem = er.exercise(
        questions="estimates blanks interpretation", names={"y": trap}, story=trap, marks={"estimates": 6}
    )
    _, *questions = ElementTree.fromstring(problem.to_moodle(kind))
    for question in questions:
        html, feedback = (question.findtext(f"{tag}/text") for tag in ("questiontext", "generalfeedback"))
        page = ElementTree.fromstring(f"<div>{html}</div>")
        assert trap in "".join(page.itertext())
        assert ElementTree.fromstring(f"<div>{feedback}</div>").find(".//{*}math") is not None
    assert "Cramer" in questions[0].findtext("generalfeedback/text")
    if kind == "cloze":
        assert sum(map(int, re.findall(r"\{(\d+):", html))) == sum(problem.marks.values())
        verdicts = [each for each in problem.answers["interpretation"].values() if isinstance(each, bool)]
        assert [each == "=Yes~No" for each in re.findall("MULTICHOICE:(.*?)}", html)] == verdicts
    else:
        assert sum(float(each.findtext("defaultgrade")) for each in questions) == sum(problem.marks.values())


def test_the_command_takes_a_story_names_and_marks(tmp_path):
    (story := tmp_path / "story.md").write_text("Flats in $n = 8$ towns.", encoding="utf-8")
    arguments = [
        "--story-file",
        str(story),
        "--name",
        "y=price",
        "--questions",
        "blanks",
        "--marks",
        "blanks=5",
    ]
    problem = er.exercise(story="Flats in $n = 8$ towns.", names={"y": "price"}, questions="blanks", marks=5)
    assert CliRunner().invoke(command, arguments).output.strip() == str(problem)
    with pytest.raises(er.ExactregError, match="input file"):
        CliRunner().invoke(command, [*arguments, "-o", str(story)], catch_exceptions=False)
