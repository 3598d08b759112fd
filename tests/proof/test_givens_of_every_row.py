"""What is given of every row serves in one row and in sums, and a proved hint serves as a given does."""

import pytest

import exactreg as er

DUMMY, BOUNDED = "x_i^2 = x_i for all i", "x_i^2 <= 1 for all i"


@pytest.mark.parametrize(
    ("given", "true", "false"),
    [
        (DUMMY, "x_i^2 = x_i", "x_i^2 = 1"),
        (DUMMY, "x_i^3*y_i = x_i*y_i", "x_i^3*y_i = y_i"),
        ("x_i*(1 - x_i) = 0 for all i", "(1 - x_i)^2 = 1 - x_i", "(1 - x_i)^2 = 1 + x_i"),
        (DUMMY, "Sxx = n*xbar*(1 - xbar)", "Sxx = n*xbar*(1 + xbar)"),
        ("x_i^2 = 1 for all i", "Sxx = n - n*xbar^2", "Sxx = n"),
        (BOUNDED, "Sxx <= n", "Sxx <= n - 1"),
    ],
)
def test_a_given_of_every_row(given, true, false):
    assert er.verify(true, model="simple", given=[given]).status == "proved"
    assert er.verify(false, model="simple", given=[given], timeout=1).status != "proved"


def test_a_proved_inequality_bounds_a_quotient():
    verdict = er.verify("Var(b1) >= sigma^2/n", model="simple", given=[BOUNDED], hints=["Sxx <= n"])
    assert verdict.status == "proved"
