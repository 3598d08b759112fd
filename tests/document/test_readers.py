"""What other programs make of the output: sanitisers, Quarto, pandoc, and displays of right-to-left text."""

import html
import random
import re
import shutil
import subprocess
import unicodedata
from fractions import Fraction

import pytest
from results import RESULTS
from tex import assert_compiles

import exactreg as er
from exactreg import document as d
from exactreg.document.characters import columns
from exactreg.document.tex_characters import MATH

x, y, i = map(d.Symbol, "xyi")
QUARTO_LINE = "40em"
every_result = pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)


def page(*blocks):
    return d.Document("", blocks)


def sanitised(result):
    """The text that JupyterLab's sanitiser leaves: it drops style sheets, and MathML's tags."""
    markup = re.sub("(?s)<style>.*</style>", "", result._repr_html_())
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).replace("−", "-").split())


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (d.linear_combination([(Fraction(-5, 7), None), (Fraction(12, 7), x)]), "-(5/7) + (12/7) x"),
        (Fraction(5, 10**10), "5×10^(-10)"),
        (x.sub(1) ** 2 * y, "x_1^2 y"),
        (x**2 * y, "x^2 y"),
        (d.Root(x + 1) / (2 * y), "(√(x + 1)/(2 y))"),
        (d.Transpose(x, "T") * y, "x^T y"),
        (d.Matrix([[1, 23], [-4, 5]]), "[1, 23; -4, 5]"),
        (d.BigSum(x.sub(i), d.equals(i, 1), d.Symbol("n")), "∑_(i = 1)^n x_i"),
        (d.BigSum(x.sub(i), i), "∑_i x_i"),
        (d.Annotated(12, 3) * x, "12_(3) x"),
    ],
)
def test_mathematics_is_right_without_its_tags(expression, text):
    assert sanitised(page(d.Equation(expression))) == text


def random_expression(draw, depth):
    if not depth:
        value = Fraction(draw.choice([-1, 1]) * draw.randint(1, 30), draw.choice([1, 1, 7, 10**12]))
        return d.Number(value), value
    (a, p), (b, q) = (random_expression(draw, draw.randrange(depth)) for _ in range(2))
    choices = [(a + b, p + q), (a - b, p - q), (a * b, p * q), (-a, -p), (a**2, p**2)]
    return draw.choice(choices + ([(a / b, p / q), (b**-1, 1 / q)] if q else []))


@pytest.mark.parametrize("block", [d.Equation, d.Paragraph])
def test_the_text_without_tags_has_the_value_of_the_expression(block):
    draw = random.Random(1)
    for _ in range(300):
        expression, value = random_expression(draw, 3)
        text = sanitised(page(block(expression))).translate(str.maketrans({"×": "*", "⋅": "*", "^": "**"}))
        text = re.sub(r"(?<=[\d)]) (?=[\d(])", "*", text)
        assert eval(re.sub(r"[\d.]+", r"F('\g<0>')", text), {"F": Fraction}) == value, text


def test_the_linear_marks_are_hidden_without_a_style_sheet():
    markup = page(d.Equation(d.Root(x / y) ** 2)).to_html()
    visible = re.sub('(?s)<style>.*</style>|<mphantom style="display:none">.*?</mphantom>', "", markup)
    assert re.sub(r"<[^>]*>|\s", "", visible) == "(xy)2"


@every_result
def test_every_result_suits_quarto(make):
    result = make()
    assert all(
        'data-quarto-disable-processing="true"' in tag for tag in re.findall("<table[^>]*>", result.to_html())
    )
    assert result.to_markdown().isascii()


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
def test_signs_in_markdown_reach_the_pdf():
    names = [*MATH, "κ2", "2ρ′", "R² ≈1", "x\u0304", "β\u0302", "τιμή"]
    lines = [
        d.Paragraph(name, " ", d.Code(f"a{name}1"), " ", d.Emphasis(name), " ", x.sub(name)) for name in names
    ]
    markdown = "\n\n".join([page(*lines).to_markdown(), RESULTS["audit"]().report("all").to_markdown()])
    assert markdown.isascii()
    run = subprocess.run(
        ["pandoc", "-s", "-t", "latex", "-V", f"geometry:textwidth={QUARTO_LINE}"],
        input=markdown,
        capture_output=True,
        text=True,
        check=True,
    )
    assert r"\$" not in run.stdout
    latex = run.stdout[run.stdout.index(r"\documentclass") :]
    assert_compiles(latex.replace(r"\begin{document}", r"\begin{document}\raggedright"))


def test_a_display_taller_than_a_page_is_split_in_markdown():
    markdown = page(d.Chain(x, [d.ChainStep(y + k) for k in range(1, 101)])).to_markdown()
    assert max(block.count("\n") for block in markdown.split("\n\n")) < 40
    assert re.findall(r"y \+ (\d+)", markdown) == [str(k) for k in range(1, 101)]


AGE, INCOME, AREA = "عمر", "دخل", "אזור צפון 2"
MADE_UP = {INCOME: [1, 2, 4, 3, 7], AGE: [1, 2, 3, 4, 6], AREA: [0, 1, 0, 1, 1]}


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_right_to_left_names_are_isolated_one_by_one(format):
    fit = er.ols(f"{INCOME} ~ {AGE} + `{AREA}`", MADE_UP)
    isolate = "<bdi>(.*?)</bdi>" if format == "html" else "\u2068(.*?)\u2069"
    for result in (fit, fit.equation(), fit.normal_equations(), fit.anova(), fit.vif()):
        text = result.render(format).replace("&#160;", " ")
        assert {AGE, AREA} <= set(re.findall(isolate, text)) <= {AGE, INCOME, AREA}
        assert not {"R", "AL"} & set(map(unicodedata.bidirectional, re.sub(isolate, "", text)))


def test_a_right_to_left_sentence_stays_in_one_piece():
    sentence = "שלום, יש כאן 12 שורות"
    assert str(er.handout("", sentence)) == f"\u2068{sentence}\u2069"


def test_a_persian_name_keeps_its_spelling_and_its_column():
    name = "بیمه\u200cشده"
    text = str(page(d.Table(["term", "b"], [[name, 1], ["x", 2]])))
    assert name in text
    assert len(set(map(columns, text.split("\n")))) == 1
