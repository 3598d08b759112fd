"""Mathematics that users type: what is refused, and what becomes of the rest in each format."""

import contextlib
import html
import random
import re
from xml.etree import ElementTree

import pytest
from tex import assert_compiles

from exactreg import ExactregError
from exactreg import document as d
from exactreg.document import tex_vocabulary as known
from exactreg.document.typed import mixed, tex

ARGUMENTS = {"array": "{cc}", "alignat": "{1}", "alignedat": "{1}"}
VOCABULARY = [
    *(f"a {sign} b" for sign in sorted(known.SYMBOLS | known.OPERATORS)),
    *(f"a {name} {{A}}{{B}}" for name in [*known.ALIASES, *sorted(known.ARGUMENTS), *sorted(known.TEXTS)]),
    *(rf"a \not{sign} b" for sign in known.NEGATIONS),
    *(rf"\left{sign} x\right{sign}" for sign in sorted(known.DELIMITERS)),
    *(rf"{size}( x" for size in sorted(known.SIZES)),
    *(rf"\color{{{colour}}} x" for colour in sorted(known.COLOURS)),
    *(
        rf"\begin{{{name}}}{ARGUMENTS.get(name, '')} a&b\\ [c]&d\end{{{name}}}"
        for name in sorted(known.ENVIRONMENTS)
    ),
    r"\begin{pmatrix}" + "&".join("1" * 12) + r"\end{pmatrix}",
    r"{\hat\beta_1}_2 + x_i'^2 + x^2' + \dots\boldsymbol{x²}",
]


def page(*sources):
    return d.Document("", [d.Equation(tex(source)) for source in sources])


def random_sources(count):
    pieces = [*"xy1{{}}^_'[]()|&*-²β", "\\\\", r"\hat{x}_1", r"\text{a}", r"\left(", r"\right)", r"\sqrt "]
    names = "hat sum bf over limits quad frac big dots mathop underbrace"
    pieces += [rf"\{name} " for name in names.split()]
    draw = random.Random(1)
    while count:
        with contextlib.suppress(ExactregError):
            yield tex("".join(draw.choices(pieces, k=draw.randint(1, 7)))).source
            count -= 1


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        *(
            (rf"x \{name}{{a}}", rf"\\{name} is not")
            for name in ["input", "write", "def", "csname", "href", "catcode"]
        ),
        (r"\text{\input{a}}", r"\\input is not"),
        (r"\text{a $\include{b}$}", r"\\include is not"),
        (r"\operatorname{\input{a}}", r"\\input is not"),
        (r"\tag{\input{a}}", r"\\input is not"),
        (r"\color{\input{a}} x", "the colours are"),
        (r"\begin{array}{>{\input{a}}c} x \end{array}", "columns of an array"),
        (r"\begin{input} x \end{input}", "not one of the environments"),
        (r"x \end{document}", r"has no \\begin"),
        ("^^5cinput", "escape for a character"),
        ("x % y", "starts a comment"),
        ("{x", "never closed"),
        ("x}", "closes nothing"),
        (r"\left( x", r"has no \\right"),
        ("x^a^b", "two of"),
        (r"\frac{a}", "argument is missing"),
        (r"\begin{cases} a & b & c \end{cases}", "3 columns"),
        ("\beta", "raw string"),
        ("{" * 99 + "}" * 99, "nested"),
        (r"\hat" * 999 + " x", "nested"),
        ("x" * 5001, "5000 characters"),
    ],
)
def test_what_is_refused(source, cause):
    with pytest.raises(ExactregError, match=cause):
        tex(source)
    with pytest.raises(ExactregError, match=cause):
        d.Document("", [d.Paragraph(d.Tex(source))]).to_latex()


def test_whatever_is_accepted_compiles_and_is_mathml():
    document = page(*VOCABULARY, *random_sources(400), "+".join(["x_{ij}"] * 40))
    assert_compiles(document.to_latex(standalone=True))
    for formula in re.findall("<math.*?</math>", document.to_html()):
        assert not re.search(r"\\[a-zA-Z]{2}", "".join(ElementTree.fromstring(formula).itertext()))


def test_word_takes_the_whole_vocabulary(tmp_path, pandoc):
    page(*VOCABULARY).save(tmp_path / "all.docx")
    assert pandoc(tmp_path / "all.docx").count("<m:oMathPara>") == len(VOCABULARY)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"\varepsilon \sim N(0, \sigma^2 I)", "ε ~ N(0, σ²I)"),
        (r"\hat\beta = (X^\top X)^{-1} X'y", "β̂ = (XᵀX)⁻¹X'y"),
        (r"\frac{a+b}{2c} - \sqrt{n-1}", "(a + b)/(2c) - √(n - 1)"),
        (r"\frac{1}{n} x", "1/n x"),
        (r"\frac12 x^23", "1/2 x²3"),
        (r"\sum_{i=1}^n x_i y_i", "Σ_(i=1)^n x_i y_i"),
        (r"{\bf y} = -\log x", "y = -log x"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", "[1, 2; 3, 4]"),
        (r"95% \text{ of <b> \& co}", "95% of <b> & co"),
    ],
)
def test_plain_text(source, text):
    assert str(page(source)).strip() == text


def test_a_formula_is_right_without_its_tags():
    markup = re.search("<math.*</math>", page(r"\frac{a+b}{2c} x^{n-1}").to_html())[0]
    assert html.unescape(re.sub("<[^>]*>", "", markup)).replace(" ", "") == "(a+b)/(2c)x^(n−1)"


def test_no_markup_comes_through():
    document = page(r"<script>a</script> [a](javascript:b) \text{<img src=x> [a](b)}")
    for output in (document.to_html(), document.to_markdown()):
        assert "<script" not in output and "<img" not in output
    assert "](" not in document.to_markdown()


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$5 and $6", []),
        ("from $5-$6, or US$7 to A$8", []),
        ("5$ and 6$, 7$/8$", []),
        ("$5 each, or in all 6$", []),
        ("df$x and df$y", []),
        (r"\$x\$", []),
        ("$5 for $x$ ($6 if $2y$)", ["x", "2y"]),
        (r"2$\sigma$, $ \beta $, n$^2$ and $1 - p$", [r"\sigma", r" \beta ", "^2", "1 - p"]),
        (r"\(a\) and $\text{if $b$}$", ["a", r"\text{if $b$}"]),
    ],
)
def test_prices_stay_text(text, formulas):
    assert [piece.source for piece in mixed(text) if isinstance(piece, d.Tex)] == formulas
