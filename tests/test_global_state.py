"""What a program has set in decimal, mpmath, numpy or FLINT changes no result."""

import decimal
from contextlib import contextmanager

import flint
import mpmath
import numpy as np
import pytest
from results import RESULTS, fit

import exactreg as er

TEXTS = {
    "moodle": lambda: er.variants(2).to_moodle(),
    "format": lambda: " ".join(f"{fit().bse['x1']:{spec}}" for spec in ("", ".9f", ",.4e", ".3%")),
    "near-dependency": lambda: er.ols("y ~ .", er.datasets.load("hald")).audit().report("all"),
    "levels": lambda: er.ols("y ~ factor(g)", {"g": np.array([1 / 3, 1 / 3, 2e-7 / 3]), "y": [1, 2, 4]}),
    "float array": lambda: er.ols("y ~ x", {"x": np.arange(5) / 3, "y": np.array([1e-300, 1, 3, 2, 1e150])}),
    "separation": lambda: refusal(
        lambda: er.glm("y ~ x", {"x": [1, 1234, 1235, 2000], "y": [0, 0, 1, 1]}, family="binomial")
    ),
}


def refusal(call):
    with pytest.raises(er.ExactregError) as raised:
        call()
    return raised.value


@contextmanager
def odd_settings():
    context = decimal.Context(2, decimal.ROUND_UP, -3, 3, capitals=0, traps=list(decimal.Context().traps))
    bits, flint.ctx.prec = flint.ctx.prec, 8
    try:
        with (
            decimal.localcontext(context),
            mpmath.workdps(2),
            np.printoptions(precision=1, legacy="1.13"),
            np.errstate(all="raise"),
        ):
            yield
    finally:
        flint.ctx.prec = bits


@pytest.mark.parametrize("name", [*RESULTS, *TEXTS])
def test_settings_change_nothing(name):
    make = (RESULTS | TEXTS)[name]
    with odd_settings():
        text = str(make())
    assert text == str(make())
