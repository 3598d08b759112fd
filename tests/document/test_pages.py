"""Documents that are hard to fit, in every format."""

import random
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from tex import assert_compiles

from exactreg import document as d
from exactreg.document.characters import columns

NAMES = [
    *["cost_$", "50%", "a&b", "<b>", "a|b", "*x*", r"\input{x}", "[a]", "x^2~#", "`q`", 'a--"b"', "(c)"],
    *["größe", "Łódź", "ąčę", "βέτα", "価格", "цена", "🙂", "a\nb", "x\u0302", "\u0301"],
]
LONG = "household_income_before_taxes_and_transfers:WWWMMM_" * 4
X, Y, B, BETA = d.Symbol("X", True), d.Symbol("y", True), d.Symbol("b"), d.Symbol("β", True, "hat")


def fractions(rows, count, length):
    draw = random.Random(length).randrange
    top = 10**length
    return [
        [Fraction(draw(-top, top), draw(1, top)) * Fraction(10) ** draw(-3, 4) for _ in range(count)]
        for _ in range(rows)
    ]


def systems():
    for count in (2, 5, 8, 11):
        unknowns = [B.sub(i) for i in range(count)]
        x = [d.Symbol("x").sub(i + 1) for i in range(count)]
        sums = [[d.BigSum(left * right) for right in x] for left in x]
        yield d.Heading(f"{count} unknowns")
        yield d.System(
            [[unknown * total for unknown, total in zip(unknowns, row)] for row in sums],
            [d.BigSum(left * d.Symbol("y")) for left in x],
        )
        yield d.linear_system(fractions(count, count, 12), unknowns, fractions(1, count, 2)[0])


def table(rows, count, length):
    cells = fractions(rows, count, length)
    return d.Table(["term", *(f"c{j}" for j in range(count))], [[f"x{i}", *r] for i, r in enumerate(cells)])


def matrix(size, length):
    return d.Equation(d.equals(d.Symbol("H"), d.Matrix(fractions(size, size, length))))


def named(names):
    values = fractions(3, len(names), 9)
    return [
        d.Heading(names),
        *(d.Paragraph(name, " ", d.Code(name), " ", d.Emphasis(name), " ", B.sub(name)) for name in names),
        d.Items(names),
        d.Facts(list(zip(names, names))),
        d.Table(["", *names], [[name, *values[0]] for name in names]),
        d.annotated_equation(names[0], zip(values[0], names, map(abs, values[1]))),
        d.linear_system(values, [B.sub(name) for name in names], [1, 2, 3]),
        d.Equation(d.Matrix([names, names])),
    ]


def derivation():
    inverse = d.Fenced(X.T * X) ** -1
    reason = ("because ", X.T * X, " is symmetric and has full rank, so that its inverse is symmetric too")
    long_sum = d.Sum([Y.T * X * inverse * X.T * Y] * 9)
    block = d.Matrix([[X.sub(i).T * X.sub(j) for j in (1, 2)] for i in (1, 2)])
    nested = d.Matrix([[d.Matrix(fractions(3, 7, 9)), 0], [0, d.Matrix([[1, 2], [3, 4]])]])
    i = d.Symbol("i")
    squares = d.BigSum(d.Fenced(d.Symbol("x").sub(i) - d.Symbol("x", accent="bar")) ** 2, d.equals(i, 1), "n")
    return [
        d.Paragraph("The estimator ", d.equals(BETA, inverse * X.T * Y), " is unbiased. " * 12, long_sum),
        d.Chain(
            BETA, [d.ChainStep(inverse * X.T * Y, "by definition"), d.ChainStep(-BETA + 1, ("as ", X, " is"))]
        ),
        d.Equation(d.equals(d.Partial(d.Symbol("RSS"), B.sub(0)), d.Root(squares / 3), Fraction(1, 3))),
        d.Equation(d.equals(block**-1 * d.Matrix([[B.sub(1)], [B.sub(2)]]), d.Transpose(block, "T"))),
        d.Equation(d.equals(X, d.Matrix([[Fraction(1, 3), Fraction(-2, 7)], [1, Fraction(5, 21)]]))),
        d.Equation(d.equals(X, nested)),
        d.Equation(d.Root(long_sum / long_sum) ** 2),
        d.Chain(long_sum, [d.ChainStep(0, reason)]),
        d.Chain(d.Symbol("RSS"), [d.ChainStep(long_sum, reason), d.ChainStep(Y.T * Y, reason)] * 12),
    ]


def long_numbers():
    (values,) = fractions(1, 2, 977)
    return [
        d.Paragraph("The slope is ", values[0], "."),
        d.Facts([("slope", values[0])]),
        table(2, 2, 977),
        matrix(2, 977),
        d.annotated_equation("y", [(values[0], "x", values[1])]),
        d.linear_system([values], [B.sub(0), B.sub(1)], [1]),
    ]


PAGES = {
    "systems": d.Document("Systems", list(systems())),
    "matrices": d.Document("Matrices", [matrix(13, 12), matrix(13, 1), matrix(82, 12)]),
    "tables": d.Document("Tables", [table(7, 4, 12), table(5, 4, 1), table(120, 14, 12)]),
    "names": d.Document("Names", named(NAMES)),
    "long names": d.Document(LONG, named([LONG, "two words " * 20, "価格" * 30])),
    "derivation": d.Document("Derivation", derivation()),
    "fractions": d.Document("Fractions", long_numbers()).styled(fractions=True),
    "60 digits": d.Document("60 digits", long_numbers()).styled(digits=60),
    "1000 digits": d.Document("1000 digits", long_numbers()).styled(digits=1000),
    "empty": d.Document("", []),
}
every_page = pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)


@every_page
@pytest.mark.parametrize("standalone", [True, False])
def test_latex_compiles_within_the_margins(page, standalone):
    assert_compiles(page.to_latex(standalone))


@every_page
def test_text_fits_80_columns_and_joins_no_signs(page):
    text = str(page)
    assert max(map(columns, text.split("\n"))) <= 80
    assert not re.search(r"[-+] +-\d", text) or "⎡" in text


@every_page
def test_html_is_well_formed_and_loads_nothing(page):
    root = ElementTree.fromstring(page.to_html().replace("<wbr>", ""))
    assert not {element.tag for element in root.iter()} & {"b", "script", "link", "img"}
    assert "http" not in page.to_html(standalone=True)


@every_page
def test_markdown_closes_its_mathematics(page):
    markdown = page.to_markdown()
    assert "\0" not in markdown
    for block in re.sub(r"\\\$|`[^`\n]*`", "", markdown).split("\n\n"):
        assert block.count("$") % 2 == 0
        assert block.startswith("$$\n") or "$$" not in block


@pytest.mark.parametrize("name", ["fractions", "1000 digits"])
def test_breaking_a_number_loses_no_digit(name):
    page = d.Document("", PAGES[name].blocks[:1], style=PAGES[name].style)
    digits = re.sub(r"\D", "", str(page))
    assert len(digits) >= 1000
    assert re.sub(r"\D", "", page.to_markdown()) == digits
    assert re.sub(r"\D", "", page.to_latex().partition("slope")[2]) == digits


def test_the_check_notices_an_overfull_box():
    with pytest.raises(AssertionError, match="Overfull"):
        assert_compiles(r"\mbox{" + "wide " * 50 + "}")
