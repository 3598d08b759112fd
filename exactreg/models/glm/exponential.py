"""The exponential of a column, without a call to FLINT for each row."""

from typing import Any

import numpy as np

from exactreg.arithmetic.columns import Column, Derived
from exactreg.arithmetic.forms import AsPairs, Form
from exactreg.arithmetic.pairs import Pairs
from exactreg.numbers import elementary


class Exponential(Derived):
    def __init__(self, exponents: Column) -> None:
        super().__init__(elementary.exp, exponents)

    def express(self, form: Form) -> Any:
        return _exp(form.of(self.args[0])) if isinstance(form, AsPairs) else super().express(form)


def _exp(x: Pairs) -> Pairs:
    """exp(whole + part + z), where the first two take few values, and z is small enough for a series."""
    whole = np.rint(x.high)
    part = np.rint((x.high - whole) * 256) / 256
    z = x - Pairs(whole + part)
    s = z.high
    # Horner's rule for 120 exp(z). From the fifth power on, the terms need only one double.
    rest = 1 + s / 6 * (1 + s / 7 * (1 + s / 8 * (1 + s / 9 * (1 + s / 10))))
    series = Pairs(rest, 0.0, np.where(abs(s) + z.radius < 2.0**-8, 2.0**-51 + z.radius, np.inf))
    for coefficient in (5.0, 20.0, 60.0, 120.0, 120.0):
        series = series * z + Pairs(coefficient)
    near_one = series * Pairs(part).through_balls(lambda ball: ball.exp() / 120)
    return near_one * Pairs(whole).through_balls(elementary.exp)
