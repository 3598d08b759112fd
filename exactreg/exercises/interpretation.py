"""Questions on what a fit means, with the answers that its numbers give."""

from fractions import Fraction

from exactreg.exercises.draws import Draws
from exactreg.exercises.solution import ALPHA, Working
from exactreg.numbers import Number
from exactreg.numbers.real import require_exact

_MARGIN = Fraction(1, 20)  # A claim lies this far from the interval's ends, so that rounding cannot matter.


class Interpretation:
    """`changed`, `tested` and `claimed` are the positions of the predictors that the parts are about."""

    def __init__(self, work: Working, draws: Draws) -> None:
        self.work = work
        self.changed, self.tested, self.claimed = (draws.shuffled(range(work.predictors)) * 3)[:3]
        self.step = 2 + draws.index(4)
        slope = work.slopes[self.claimed]
        self.half_width = half = work.critical * work.errors[self.claimed]
        reach = int(round(half, 0)) + 2
        claims = [slope + sign * gap for gap in range(1, reach + 1) for sign in (1, -1)]
        self.claim = next(c for c in draws.shuffled(claims) if c and abs(abs(c - slope) - half) > _MARGIN)
        self.pvalue = require_exact(list(work.fit.pvalues.values())[self.tested + 1])

    @property
    def answers(self) -> dict[str, Number]:
        work = self.work
        return {
            "Change in the prediction": self.step * work.slopes[self.changed],
            "Evidence of a relation": bool(self.pvalue < ALPHA),
            "The claim is consistent with the data": bool(
                abs(self.claim - work.slopes[self.claimed]) < self.half_width
            ),
            "Percentage explained": 100 * work.rsquared,
        }
