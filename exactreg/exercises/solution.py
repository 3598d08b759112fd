"""The figures that a student meets on the way to the answers."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactreg.arithmetic.matrix import matrix
from exactreg.models.estimators import ols

ALPHA = Fraction(1, 20)
Rows = list[list[Any]]


def dot(left: Sequence[Any], right: Sequence[Any]) -> Any:
    return sum(a * b for a, b in zip(left, right, strict=True))


class Working:
    """Lists run over the predictors and then, where it has a place, the response."""

    def __init__(self, formula: str, data: Mapping[str, Sequence[int]]) -> None:
        self.fit = ols(formula, data)
        self.columns = list(data.values())
        self.rows, self.predictors = len(self.columns[0]), len(data) - 1
        self.means = [sum(column) // self.rows for column in self.columns]
        self.deviations = [[v - mean for v in column] for column, mean in zip(self.columns, self.means)]
        self.sums = [[dot(a, b) for b in self.deviations] for a in self.deviations]
        self.intercept, *self.slopes = map(int, self.fit.params.values())
        self.errors = list(self.fit.bse.values())[1:]
        self.tvalues = list(self.fit.tvalues.values())[1:]

    @cached_property
    def critical(self) -> Any:
        return self.fit.critical_value(ALPHA)

    @cached_property
    def inverse(self) -> Rows:
        """Of the predictors' sums of products about their means."""
        return [row[-self.predictors :] for row in self.tableau(self.predictors)]

    def tableau(self, pivots: int) -> Rows:
        """The equations beside an identity matrix, after so many pivots of Gauss-Jordan elimination."""
        size = self.predictors
        rows = [[*self.sums[i], *(int(i == j) for j in range(size))] for i in range(size)]
        # Pivoting multiplies by the inverse of the columns that end as the identity.
        basis = [[*row[:pivots], *row[size + 1 + pivots :]] for row in rows]
        return matrix(basis).solve(matrix(rows)).tolist()

    def offsets(self, point: Sequence[int]) -> list[int]:
        return [value - mean for value, mean in zip(point, self.means)]

    def solved(self, point: Sequence[int]) -> list[Fraction]:
        return [dot(row, self.offsets(point)) for row in self.inverse]

    def leverage(self, point: Sequence[int]) -> Fraction:
        return Fraction(1, self.rows) + dot(self.offsets(point), self.solved(point))

    def predictors_in(self, row: int) -> list[int]:
        """Rows count from 1, as on the sheet."""
        return [column[row - 1] for column in self.columns[:-1]]

    def prediction(self, point: Sequence[int]) -> int:
        return self.intercept + dot(self.slopes, point)

    def prediction_error(self, point: Sequence[int]) -> Any:
        """The standard error of a new observation less its prediction."""
        return self.fit.arithmetic.sqrt(self.fit.scale * (1 + self.leverage(point)))
