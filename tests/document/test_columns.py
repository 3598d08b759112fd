"""One style for a column, and one note on rounding."""

import random
import re
from decimal import Decimal
from fractions import Fraction

import pytest

import exactreg as er
from exactreg import document as d
from exactreg.document.text import TextWriter
from exactreg.document.writer import Writer
from exactreg.numbers.real import signed_root

LONG = Fraction(53740300523, 34646514600)
NOTE = "Decimals of 6 or more significant digits are rounded to the last digit shown."
PAGE_FORMATS = ["text", "latex", "markdown", "html"]


def page(*blocks):
    return d.Document("", blocks)


def column(*values, **style):
    text = str(page(d.Table(["b"], [[value] for value in values])).styled(**style))
    return [line.split() for line in text.split("\n\n")[0].split("\n")[2:]]


def test_short_fractions_stand_beside_a_column_of_decimals():
    rows = [["u", -10 * LONG], ["v", Fraction(3801, 862)], ["w", Fraction(2)], ["z", Fraction(0)]]
    assert str(page(d.Table(["", "b"], rows))).split("\n") == [
        "           b   exactly",
        "----------------------",
        "u  -15.51103",
        "v    4.40951  3801/862",
        "w    2.00000     2",
        "z    0",
        "",
        NOTE,
    ]


def test_they_stand_beneath_where_the_page_is_too_narrow():
    rows = [["u", *[LONG] * 6], ["v", *[Fraction(3801, 862)] * 6]]
    lines = str(page(d.Table(["", *"abcdef"], rows))).split("\n")
    assert [line.split() for line in lines[3:5]] == [["v", *["4.40951"] * 6], ["exactly", *["3801/862"] * 6]]


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        ([Fraction("78.5"), Fraction(104), Fraction("-0.25")], ["78.50", "104.00", "-0.25"]),
        ([Fraction(2, 3), Fraction(1, 2), Fraction(3)], ["2/3", "1/2", "3"]),
        ([LONG, LONG / 10**9], ["1.55110e+0", "1.55110e-9"]),
        ([LONG, LONG * 10**7], ["1.55110", "15511026.47508"]),
        ([LONG * 10**5, LONG * 10**6], ["155110.3", "1551102.6"]),
        # To 6 digits the second is 10.0000.
        ([LONG / 100, 10 - LONG / 10**6], ["0.0155110", "9.9999984"]),
        ([LONG / 100, 10 - LONG / 10**9], ["0.0155110", "10.0000000"]),
        # A float has no 13 digits to spare.
        ([1.5, 1.5e7], ["1.50000e+0", "1.50000e+7"]),
    ],
)
def test_the_style_of_a_column(values, cells):
    assert column(*values) == [[cell] for cell in cells]


def test_every_digit_of_a_column_is_right_and_its_style_is_one():
    draw = random.Random(1)
    for _ in range(300):
        digits, power = draw.randint(1, 9), draw.randint(-7, 9)
        near = (draw.choice([1, draw.random()]) for _ in range(4))
        values = [
            (Fraction(each) - Fraction(1, 3 * 10 ** draw.randint(9, 12) + 1))
            * Fraction(10) ** (power + draw.randint(0, 4))
            for each in near
        ]
        numbers = [value if draw.random() < 0.5 else signed_root(value**2 * 2) for value in values]
        cells = [row[0] for row in column(*numbers, digits=digits)]
        assert len({("e" in cell, len(cell.partition("e")[0].partition(".")[2])) for cell in cells}) == 1
        for cell, number in zip(cells, numbers):
            assert len(Decimal(cell).as_tuple().digits) >= digits
            assert abs(Fraction(cell) - number) <= Fraction(10) ** Decimal(cell).as_tuple().exponent / 2


def test_a_sentence_leaves_rounding_to_the_note_and_a_display_has_its_sign():
    b = d.Symbol("b")
    sentence = d.Paragraph(d.equals(b, LONG), " exceeds ", LONG / 2, ".")
    assert str(page(sentence)) == f"b = 1.55110 exceeds 0.775551.\n\n{NOTE}"
    assert str(page(d.Equation(d.equals(b, LONG)))) == "  b ≈ 1.55110"
    assert str(page(d.Equation(d.Relation(b, "<", LONG)))) == f"  b < 1.55110\n\n{NOTE}"
    assert str(page(d.Paragraph(d.equals(b, Fraction(3, 2))))) == "b = 1.5"


def test_each_page_with_a_rounded_number_has_a_note():
    turn = d.Heading("Next", new_page=True)
    text = str(page(d.Paragraph(LONG), turn, d.Paragraph(1), turn, d.Paragraph(LONG), d.Paragraph(LONG)))
    assert [part.count(NOTE) for part in text.split("Next")] == [1, 0, 1]


@pytest.mark.parametrize("format", PAGE_FORMATS)
def test_a_summary_has_one_note_and_no_marks(format):
    text = er.ols("y ~ .", er.datasets.load("longley")).render(format)
    assert not re.search(r"≈|\\approx", text)
    assert text.count("are rounded") == 1
    # NIST certifies -3482258.63459582 and -0.358191792925910E-01.
    assert "6345958" in text
    assert "0358192" in text


def test_plain_words_wrap_as_any_text_does():
    draw, writer = random.Random(1), TextWriter(d.Style(), False)
    pieces = ["a few words ", "and, ", "x" * 30, ". ", d.Code("x1"), d.Code("a + b"), d.Symbol("R") ** 2]
    for _ in range(200):
        content, room = tuple(draw.choices(pieces, k=draw.randint(1, 12))), draw.randint(20, 80)
        quick, usual = writer.wrapped(content, room), Writer.wrapped(writer, content, room)
        assert [line[:2] for line in quick] == [line[:2] for line in usual]


def test_in_a_handout_the_note_stays_with_the_part_that_needs_it():
    text = str(er.handout("Week", page(d.Paragraph(LONG), d.Paragraph("Its end.")), "Later words."))
    assert text.index("Its end.") < text.index(NOTE) < text.index("Later words.")
