"""Work to very many digits shows a bar on a terminal."""

import sys

import mpmath
import pytest
import tqdm

import exactreg as er

DATA = {"x": [1, 2, 3, 5, 6], "y": [2, 4, 3, 7, 6], "won": [0, 1, 0, 1, 1]}


@pytest.fixture
def steps(monkeypatch):
    seen = []
    monkeypatch.setattr(tqdm.tqdm, "update", lambda bar, amount: seen.append(bar.desc))
    return seen


def test_many_digits_are_counted_in_steps(monkeypatch, steps):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    str(er.ols("y ~ log(x)", DATA).summary().styled(digits=30))
    assert not steps
    str(er.ols("y ~ log(x)", DATA).summary().styled(digits=1_000))
    er.to_decimal(er.glm("won ~ x", DATA, family="binomial").params["x"], 2_000)
    assert set(steps) == {"1,000 digits", "2,000 digits"}


def test_mpmath_beyond_pythons_limit_on_digits():
    rough, exact = er.ols("y ~ x", DATA, arithmetic="mpmath", digits=5_000), er.ols("y ~ x", DATA)
    assert er.to_decimal(rough.pvalues["x"], 4_900) == er.to_decimal(exact.pvalues["x"], 4_900)
    with mpmath.workdps(5_000):
        assert abs(mpmath.mpf(exact.bse["x"]) - rough.bse["x"]) < mpmath.mpf(10) ** -4_990
