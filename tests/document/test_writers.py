"""What each format makes of signs, parentheses and names."""

import html
import subprocess
import sys
from fractions import Fraction

import pytest

from exactreg import document as d

x, y, b = map(d.Symbol, "xyb")
LONG = Fraction(53740300523, 34646514600)


def page(*blocks):
    return d.Document("", blocks)


@pytest.mark.parametrize(
    ("expression", "text", "tex"),
    [
        (d.linear_combination([(-1, x), (1, y), (0, b), (-2, None)]), "-x + y - 2", "-x + y - 2"),
        (x - (y - 1), "x - (y - 1)", "x - (y - 1)"),
        (x * -3, "x (-3)", r"x\,(-3)"),
        (d.Product([2, "2019"]), "2 · 2019", r"2 \cdot \text{2019}"),
        ((x / y) ** 2, "(x/y)²", "(x/y)^{2}"),
        (x / (2 * y), "x/(2 y)", r"x/(2\,y)"),
        (d.Name("a + b") ** 2, "(a + b)²", r"(\text{a + b})^{2}"),
    ],
)
def test_signs_and_parentheses(expression, text, tex):
    document = page(d.Paragraph(expression))
    assert str(document) == text
    assert document.to_markdown() == f"${tex}$"
    assert f"${tex}$" in document.to_latex()


def test_a_system_is_aligned_by_unknown():
    system = d.linear_system([[27, 6, 0], [6, -15, 1], [0, 1, 54]], [x, y, b], [88, 70, 107])
    assert str(page(system)).split("\n") == [
        "  27 x +  6 y        =  88",
        "   6 x - 15 y +    b =  70",
        "            y + 54 b = 107",
    ]


def test_a_common_denominator_comes_out_of_a_matrix():
    matrix = d.Matrix([[Fraction(1, 3), Fraction(-2, 7)], [1, Fraction(5, 21)]])
    assert str(page(d.Equation(matrix))) == "  (1/21) ⎡  7  -6 ⎤\n         ⎣ 21   5 ⎦"


def test_a_split_matrix_keeps_every_entry_and_is_transposed_whole():
    rows = [[10**8 + 20 * i + j for j in range(20)] for i in range(3)]
    text = str(page(d.Equation(d.Matrix(rows).T)))
    assert all(text.count(str(entry)) == 1 for row in rows for entry in row)
    assert "columns 1 to" in text
    assert ")'" in text


@pytest.mark.parametrize(
    "name", ["cost_$", "50%", "a&b", "<b>", "a|b", "*x*", r"\input{x}", "1. a", "- a", "# a", "[a](b)", "`a`"]
)
def test_names_stay_text_in_markdown(name):
    parser = pytest.importorskip("markdown_it").MarkdownIt().enable("table")
    markdown = page(d.Paragraph(name), d.Table(["term"], [[name]])).to_markdown()
    rendered = parser.render(markdown).replace("<span>$</span>", "$")
    assert f"<p>{html.escape(name)}</p>" in rendered
    assert f">{html.escape(name)}</td>" in rendered


def test_names_stay_text_in_latex_and_html():
    document = page(d.Paragraph(r"\input{x} <b> é α 価"), d.Equation(b.sub("<i>50%")))
    escaped = r"\textbackslash{}input\{x\} \textless{}b\textgreater{} \'{e} \ensuremath{\alpha} "
    escaped += r"\inscript{CJK}{価}"
    assert escaped in document.to_latex()
    assert r"50\%" in document.to_latex()
    assert "&lt;b&gt; é α 価" in document.to_html()
    assert "<mtext>&lt;i&gt;50%</mtext>" in document.to_html()


def test_text_loads_no_other_writer():
    script = "import sys; from exactreg.document import *; str(Document('a', [])); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "exactreg.document.text" in loaded
    assert not {"sympy", "exactreg.document.measured", "exactreg.document.files"} & set(loaded)


def test_markdown_leaves_no_accent_without_its_letter():
    page = d.Document("", [d.Equation(d.Name("β\u0302 ά é $\u0301"))])
    expected = r"{\hat{\beta}}\text{ }{\acute{\alpha}}\text{ é }\$\text{[U+0301]}"
    assert expected in page.to_markdown()


def test_a_fraction_has_two_storeys_and_no_needless_brackets():
    assert r"\frac{x/2}{y/3}" in page(d.Equation((x / 2) / (y / 3))).to_latex()
    product = page(d.Equation(d.Fenced(x / y) * b))
    assert "\n" + r"\frac{x}{y}" in product.to_latex()
    assert str(product) == "  (x/y)b"
