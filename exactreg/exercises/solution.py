"""The answers to an exercise, and the figures that a student meets on the way to them."""

from collections.abc import Sequence
from fractions import Fraction

from exactreg.arithmetic.matrix import matrix
from exactreg.models.estimators.least_squares import ols
from exactreg.numbers import Number
from exactreg.numbers.rational import to_fraction
from exactreg.numbers.real import require_exact

ALPHA = Fraction(1, 20)
Rows = list[list[Fraction]]
BY_HAND = ("equations", "estimates", "anova", "tests", "prediction", "leverage")
QUESTIONS = (*BY_HAND, "blanks", "interpretation")


def default_names(predictors: int) -> list[str]:
    return [*(f"x{j + 1}" for j in range(predictors)), "y"]


def dot(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(a * b for a, b in zip(left, right, strict=True))


def _weighted_sum(values: Sequence[Fraction], weights: Sequence[int]) -> Fraction:
    return sum((v * w for v, w in zip(values, weights, strict=True)), Fraction(0))


class Working:
    """Lists run over the predictors and then, where it has a place, the response."""

    def __init__(self, columns: Sequence[Sequence[int]]) -> None:
        self.columns = [list(column) for column in columns]
        self.rows, self.predictors = len(columns[0]), len(columns) - 1
        names = default_names(self.predictors)
        self.fit = ols("y ~ " + " + ".join(names[:-1]), dict(zip(names, self.columns)))
        self.means = [sum(column) // self.rows for column in self.columns]
        self.deviations = [[v - mean for v in column] for column, mean in zip(self.columns, self.means)]
        self.sums = [[dot(a, b) for b in self.deviations] for a in self.deviations]
        self.intercept, *self.slopes = (int(require_exact(b)) for b in self.fit.params.values())
        # An exercise always has residuals, so every statistic is defined.
        self.errors = list(map(require_exact, self.fit.bse.values()))[1:]
        self.tvalues = list(map(require_exact, self.fit.tvalues.values()))[1:]
        self.variance, self.f = require_exact(self.fit.scale), require_exact(self.fit.fvalue)
        self.rsquared = require_exact(self.fit.rsquared)
        self.critical = require_exact(self.fit.critical_value(ALPHA))
        # Of the predictors' sums of products about their means.
        self.inverse = [row[-self.predictors :] for row in self.tableau(self.predictors)]

    def tableau(self, pivots: int) -> Rows:
        """The equations beside an identity matrix, after so many pivots of Gauss-Jordan elimination."""
        size = self.predictors
        rows = [[*self.sums[i], *(int(i == j) for j in range(size))] for i in range(size)]
        # Pivoting multiplies by the inverse of the columns that end as the identity.
        basis = [[*row[:pivots], *row[size + 1 + pivots :]] for row in rows]
        solved = matrix(basis).solve(matrix(rows))
        return [[to_fraction(entry) for entry in row] for row in solved.rational().tolist()]

    def offsets(self, point: Sequence[int]) -> list[int]:
        return [value - mean for value, mean in zip(point, self.means)]

    def solved(self, point: Sequence[int]) -> list[Fraction]:
        return [_weighted_sum(row, self.offsets(point)) for row in self.inverse]

    def leverage(self, point: Sequence[int]) -> Fraction:
        return Fraction(1, self.rows) + _weighted_sum(self.solved(point), self.offsets(point))

    def predictors_in(self, row: int) -> list[int]:
        """Rows count from 1, as on the sheet."""
        return [column[row - 1] for column in self.columns[:-1]]

    def prediction(self, point: Sequence[int]) -> int:
        return self.intercept + dot(self.slopes, point)

    def prediction_error(self, point: Sequence[int]) -> Number:
        """The standard error of a new observation less its prediction."""
        return self.fit.arithmetic.sqrt(self.variance * (1 + self.leverage(point)))


def answers(work: Working, point: Sequence[int], row: int) -> dict[str, dict[str, Number]]:
    """By question and then by label. An `int` is whole in every exercise."""
    fit, every = work.fit, range(work.predictors)
    names = default_names(work.predictors)
    return {
        "equations": {
            f"S({names[i]}, {names[j]})": work.sums[i][j] for i in every for j in range(i, len(names))
        },
        "estimates": {f"b{j}": value for j, value in enumerate([work.intercept, *work.slopes])},
        "anova": {
            "Regression sum of squares": int(require_exact(fit.ess)),
            "Residual sum of squares": int(require_exact(fit.rss)),
            "Residual mean square": work.variance,
            "F": work.f,
            "R-squared": work.rsquared,
        },
        "tests": {
            **{f"se(b{j + 1})": work.errors[j] for j in every},
            **{f"t(b{j + 1})": work.tvalues[j] for j in every},
        },
        "prediction": {
            "Prediction": work.prediction(point),
            "Half-width of the interval": work.critical * work.prediction_error(point),
        },
        "leverage": {"Leverage": fit.leverage[row - 1]},
    }
