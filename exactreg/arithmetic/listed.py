"""A column of exact numbers that are given one by one, irrational ones too."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactreg.arithmetic.columns import Recipe
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.forms import AsDoubleDouble, Form
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.rational import to_ball
from exactreg.numbers.real import Exact, Real


class Listed(Recipe):
    plain, is_costly = False, True

    def __init__(self, values: Sequence[Exact]) -> None:
        self.length = len(values)
        self.values = np.fromiter(values, object, self.length)

    def item(self, row: int) -> Exact:
        return self.values.item(row)

    def _evaluate(self, form: Form[Any]) -> Any:
        values = self.values[form.rows]
        if not isinstance(form, AsDoubleDouble):
            return np.fromiter(map(form.constant, values), object, len(values))
        with working(2 * FIRST_RUNG):
            balls = [v.ball(FIRST_RUNG) if isinstance(v, Real) else to_ball(v) for v in values]
        return DoubleDouble.of_balls(balls)
