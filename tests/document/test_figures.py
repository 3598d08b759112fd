"""Which digits are printed, and when they are marked as rounded."""

import json
import math
import random
from fractions import Fraction

import pytest

from exactreg import document as d
from exactreg.document.figures import Style, figure_of
from exactreg.errors import ExactregError
from exactreg.numbers.real import signed_root


def shown(value, **style):
    """The figure, after ≈ if a note says that it is rounded."""
    figure, _, note = str(d.Document("", [d.Paragraph(value)]).styled(**style)).partition("\n\n")
    return "≈" * ("rounded" in note) + figure


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (None, "undefined"),
        (math.nan, "undefined"),
        (-math.inf, "-∞"),
        (0.0, "≈0.0"),
        (Fraction(2 * 10**12 + 2, 3 * 10**6), "≈666666.7"),
        (0.5, "≈0.500000"),
        (Fraction(-2, 3), "-2/3"),
        (Fraction("1234.5678"), "1234.5678"),
        (Fraction(53740300523, 34646514600), "≈1.55110"),
        (Fraction(10**9 + 1, 3), "≈3.33333e+8"),
        (Fraction(10**20 - 1, 10**20), "≈1.00000"),
        (Fraction(1, 10**200), "1e-200"),
        (10**30, "1e+30"),
        (signed_root(Fraction(2)), "≈1.41421"),
        (d.Number(Fraction(2, 3), digits=2), "≈0.67"),
        (d.Number(Fraction(1, 2), places=2), "0.50"),
    ],
)
def test_a_number_says_whether_it_is_rounded(value, text):
    assert shown(value) == text


def test_styles():
    value = Fraction(53740300523, 34646514600)
    assert shown(value, fractions=True) == "53740300523/34646514600"
    assert shown(value, digits=3) == "≈1.55"
    with pytest.raises(ExactregError, match="digits"):
        shown(value, digits=0)


def test_no_figure_has_a_wrong_digit_or_a_wrong_mark():
    draw = random.Random(1)
    for _ in range(2000):
        numerator = draw.choice([1, -1]) * draw.choice([draw.randrange(1, 10**9), 5, 95, 996, 9999996])
        value = Fraction(numerator, draw.choice([1, 3, 7919])) * Fraction(10) ** draw.randrange(-12, 12)
        places = draw.randrange(6)
        fixed = figure_of(d.Number(value, places=places), Style())
        assert Fraction(fixed.plain()) == round(value, places)
        for figure in (fixed, figure_of(value, Style(draw.randrange(1, 12)))):
            error = abs(Fraction(figure.plain()) - value)
            unit = Fraction(10) ** ((figure.exponent or 0) - len(figure.body.partition(".")[2]))
            assert error <= unit / 2
            assert figure.rounded == (error != 0)


def test_json_gives_both_forms():
    data = {"b": Fraction(29, 7000), "root": signed_root(Fraction(2)), "n": 3, "t": None}
    assert json.loads(d.Document("", [], data).to_json()) == {
        "b": {"exact": "29/7000", "decimal": "0.00414286"},
        "root": {"exact": None, "decimal": "1.41421"},
        "n": 3,
        "t": None,
    }
