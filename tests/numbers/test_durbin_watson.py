"""The tail of the Durbin-Watson statistic lies in its ball, even when the rule is coarse."""

import itertools

import pytest
from flint import acb, arb

import exactreg as er
from exactreg.numbers import durbin_watson as serial
from exactreg.numbers.precision import working


def of_three_rows(d):
    """About a mean the eigenvalues are 1 and 3, so the statistic is 1 + 2 sin^2 of a uniform angle."""
    return 2 * ((d - 1) / 2).sqrt().asin() / arb.pi()


def at_the_centre(d):
    """About a mean the eigenvalues are symmetric about 2."""
    return arb(1) / 2


@pytest.mark.parametrize("bits", [8, 16, 32])
@pytest.mark.parametrize(
    ("rows", "d", "law"),
    [(3, 1.0625, of_three_rows), (3, 2.5, of_three_rows), (4, 2, at_the_centre), (30, 2, at_the_centre)],
)
def test_the_error_of_the_rule_is_enclosed(monkeypatch, rows, d, law, bits):
    # The doubt about the peak is wider than the rule's error, and would hide a missing bound.
    on_axis = serial._log_on_axis
    monkeypatch.setattr(serial, "_log_on_axis", lambda *place: on_axis(*place[:-1], 4 * bits))
    with working(256):
        found = serial.tail(serial.Determinant([[arb(1)] * rows], rows, arb(d), 1), bits)
        assert found.contains(law(arb(d)))
        assert found.rad() < 2.0 ** (5 - bits)


@pytest.mark.parametrize("places", [10, 30, 123])
@pytest.mark.parametrize("rows", [5, 40])
def test_series_in_whole_numbers_enclose_their_definition(rows, places):
    with working(192):
        units = serial._orthonormal([[arb(i + 2).log() for i in range(rows)], [arb(1)] * rows])
        r = acb(arb(9) / 10, arb(1) / 7)
        series = serial._lag_series(units, [[0, 1]], places)
        (found,) = serial._Polynomials(*series, places, 2 * rows + 1).at(r)
        powers = lambda i, j: (abs(i - j), i + j + 1, 2 * rows - abs(i - j), 2 * rows - i - j - 1)  # noqa: E731
        places_in = itertools.product(range(rows), repeat=2)
        expected = sum(units[0, i] * units[1, j] * r**p for i, j in places_in for p in powers(i, j))
        assert found.overlaps(expected)
        assert found.rad() < 2.0 ** (13 - places)


def test_too_many_digits_are_refused():
    test = er.ols("y ~ x", {"x": range(8), "y": [1, 3, 2, 5, 7, 4, 9, 8]}).durbin_watson()
    with pytest.raises(er.UndecidedError, match="fewer digits"):
        er.to_decimal(test.pvalue, 100_000)
