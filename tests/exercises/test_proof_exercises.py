import json
import re
from functools import cache

import pytest
from click.testing import CliRunner

import exactreg as er
from exactreg.cli.exercises import exercise as command
from tests.tex import assert_compiles

OWN = """title Residuals
chain e'*e
  = (y - X*b)'*(y - X*b)              because definition of $e$
  = y'*y - 2*b'*X'*y + b'*X'*X*b      because expand the product
  = y'*y - b'*X'*y                    because the normal equations
"""
derived = cache(er.derive)


def answers(problem):
    return json.loads(problem.solution.to_json())


def flat(document):
    return "".join(str(document).split())


def test_a_gap_is_in_the_key_and_in_no_form_of_the_sheet():
    hidden = set()
    for seed in range(6):
        problem = derived(OWN).exercise(gaps=1, seed=seed)
        (gap,) = answers(problem)["gaps"]
        line = "(y-Xb)'(y-Xb)" if gap["step"].startswith("e'") else "y'y-2b'X'y+b'X'Xb"
        hidden.add(line)
        assert line in flat(problem.solution)
        assert line not in flat(problem.question) + flat(problem.question.to_json())
        assert "gap1" in flat(problem.question)
    assert len(hidden) == 2


@pytest.mark.parametrize(
    "topic", ["gauss-markov", "simple-regression", "error-variance", "t-and-f-tests", OWN]
)
def test_a_slip_is_false_and_the_sheet_does_not_point_to_it(topic):
    for seed in range(3):
        problem = derived(topic).exercise(slips=1, seed=seed)
        (slip,) = answers(problem)["slips"]
        assert slip["wrong"] != slip["step"]
        assert er.verify(slip["wrong"], **{"standard": None, **slip["declarations"]}).status == "refuted"
        assert "counterexample" in str(problem.solution)
        for format in ("text", "json", "latex", "markdown", "html"):
            sheet = problem.question.render(format, standalone=True)
            assert not any(
                each in sheet for each in (slip["slip"], "ounterexample", "% exactreg", "proved by")
            )


def test_what_is_true_under_a_later_assumption_is_no_slip():
    text = "A: n x n\nB: n x n\nchain (A*B)'\n  = B'*A'\n{}chain A\n  = A''\n"
    assert answers(er.derive(text.format("")).exercise(slips=1))["slips"]
    with pytest.raises(er.ExactregError, match="no slips"):
        er.derive(text.format("given B = I(n)\ngiven A = A'\n")).exercise(slips=1)


def test_seeds_notation_and_the_command():
    source = derived("gauss-markov")
    sheets = [str(source.exercise(gaps=2, slips=1, seed=seed)) for seed in (1, 1, 2, 3)]
    assert sheets[0] == sheets[1]
    assert len(set(sheets)) > 1
    assert (
        CliRunner().invoke(command, ["gauss-markov", "--gaps", "2", "--slips", "1"]).output.strip()
        == sheets[0]
    )
    book = er.Notation(transpose="T", estimator="betahat")
    problem = source.styled(notation=book).exercise(gaps=2, slips=1)
    assert str(problem.solution) == str(source.exercise(gaps=2, slips=1).styled(notation=book).solution)
    assert "X'" not in str(problem.question) + str(problem.solution)
    assert_compiles(problem.question.to_latex() + "\n\n" + problem.solution.to_latex())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "at least one"),
        ({"gaps": 6}, "only [45] gaps"),
        ({"slips": 3}, "room for only"),
        ({"gaps": 1.5}, "whole"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(er.ExactregError, match=cause):
        derived(OWN).exercise(**options)


@pytest.mark.parametrize(
    "told", ["$(y - X*b)'*(y - X*b)$", r"\((y - Xb)^\top (y - Xb)\)", "(y - Xb)'(y - Xb)"]
)
def test_what_the_prose_gives_away_is_not_a_gap(told):
    source = er.derive(f"{OWN}\nWe began with {told} here.\n")
    assert all("2*b" in answers(source.exercise(gaps=1, seed=seed))["gaps"][0]["step"] for seed in range(6))


def test_a_short_derivation_gives_up_its_reasons_too():
    sheet = str(er.derive(["tr(M)", ("n - k", "the trace is linear")]).exercise(gaps=2))
    assert re.search(r"tr\(M\) = \[gap 1\] +\[gap 2: the reason\]", sheet)
