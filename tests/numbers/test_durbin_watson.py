"""The tail of the Durbin-Watson statistic lies in its ball, even when the rule is coarse."""

import pytest
from flint import arb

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
