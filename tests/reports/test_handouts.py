import json

import pytest

import exactreg as er
from tests.tex import assert_compiles

FIT = er.ols("y ~ x1 + x2", er.datasets.load("hald"))
PROBLEM = er.exercise(seed=1)


def headings(document):
    return [line for line in document.to_markdown().splitlines() if line.startswith("#")]


def test_a_heading_replaces_only_the_next_title():
    text = "Read this\nfirst.\n\n#3 is hard.\n# Homework\nDue Friday."
    page = er.handout("Week 3", text, PROBLEM.question, PROBLEM.solution)
    assert headings(page)[:4] == [
        "## Week 3",
        "### Homework",
        "### Key to the regression exercise",
        r"##### 1\. Normal equations \[5 marks\]",
    ]
    assert "Read this first.\n\n#3 is hard.\n\nHomework" in str(page)


def test_each_result_keeps_its_own_style():
    inner = er.handout("", FIT.equation().styled(digits=3), FIT.equation().styled(fractions=True))
    text = str(er.handout("Styles", inner, FIT.equation()).styled(digits=9))
    for figure in ("52.6 ", str(FIT.params["x1"]), "52.5773489"):
        assert figure in text


def test_json_has_each_result():
    data = json.loads(er.handout("Week 3", "Text.", FIT, PROBLEM).to_json())
    assert data == {"title": "Week 3", "results": [json.loads(FIT.to_json()), json.loads(PROBLEM.to_json())]}


def test_every_kind_of_result_compiles_and_text_stays_text():
    results = (
        er.derive("normal-equations", FIT),
        FIT,
        FIT.params,
        FIT.anova(),
        FIT.worksheet(),
        er.verify("H*H = H"),
    )
    page = er.handout(
        "Costs & 100%", r"# A $5 fee_x" "\n" r"\input{x} <b>", *results, er.variants(2).solution
    )
    assert "&lt;b&gt;" in page.to_html() and r"\input{x}" not in page.to_latex()
    assert_compiles(page.to_latex(standalone=True))


@pytest.mark.parametrize(
    ("arguments", "message"), [((FIT,), "its title"), (("T", FIT, [FIT]), "Part 2.*not list")]
)
def test_refusals(arguments, message):
    with pytest.raises(er.ExactregError, match=message):
        er.handout(*arguments)
