"""Least squares subject to R b = r, by writing b = origin + directions g and fitting g."""

from typing import TYPE_CHECKING

from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.arithmetic.protocol import Arithmetic, Array, Number, Solution
from exactreg.arithmetic.rank import decide_rank
from exactreg.caching import cached_property
from exactreg.models.core.estimates import term_statistic
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.undefined import ratio, tail
from exactreg.models.core.values import TermValues

if TYPE_CHECKING:
    from exactreg.models.analyses.inference.hypotheses import Constraints


class _Substituted(Solution):
    def __init__(self, arithmetic: Arithmetic, free: Solution, origin: Matrix, directions: Matrix) -> None:
        self._free, self._origin, self._directions = free, *map(arithmetic.array, (origin, directions))

    @cached_property
    def coefficients(self) -> Array:
        return self._origin + self._directions @ self._free.coefficients

    @property
    def rss(self) -> Number:
        return self._free.rss

    @cached_property
    def inverse(self) -> Array:
        return self._directions @ self._free.inverse @ self._directions.T


class Restricted(LinearModel):
    """A fit whose coefficients obey `restrictions`. Each independent one adds a degree of freedom."""

    is_least_squares, has_sandwich = False, True
    restrictions: "Constraints"
    texts: tuple[object, ...] = ()

    @property
    def method(self) -> str:
        return f"Restricted {super().method.lower().removeprefix('ordinary ')}"

    @cached_property
    def directions(self) -> Matrix:
        left = self.restrictions.left
        return decide_rank(left.T @ left).null_space()

    @cached_property
    def origin(self) -> Matrix:
        left = self.restrictions.left
        return left.T @ (left @ left.T).solve(self.restrictions.right)

    @cached_property
    def solution(self) -> Solution:
        free, columns = self.directions.shape[1], [*self.kept, self.problem.response]
        rows = [[*row, -start] for row, (start,) in zip(self.directions.tolist(), self.origin.tolist())]
        change = matrix([*rows, [0] * free + [1]])
        gram = change.T @ self.system.take(columns, columns) @ change
        solved = self.arithmetic.regress(gram, range(free), free)
        return _Substituted(self.arithmetic, solved, self.origin, self.directions)

    @property
    def df_resid(self) -> int:
        return super().df_resid + self.restrictions.left.shape[0]

    @property
    def df_model(self) -> int:
        return super().df_model - self.restrictions.left.shape[0]

    @cached_property
    def rss(self) -> Number:
        return self.solution.rss

    @cached_property
    def fvalue(self) -> Number | None:
        """Undefined, since the constant model need not obey the restrictions."""
        return None

    @term_statistic
    def tvalues(self) -> TermValues:
        """Undefined for a coefficient that the restrictions fix."""
        pairs = zip(self.kept, self.directions.tolist())
        return self.by_term(ratio(self.params[j], self.bse[j]) if any(row) else None for j, row in pairs)

    @term_statistic
    def pvalues(self) -> TermValues:
        squares = (None if self.tvalues[j] is None else self.params[j] ** 2 for j in self.kept)
        ratios = map(ratio, squares, self.variances)
        return self.by_term(tail(self.arithmetic, each, 1, self.reference_df) for each in ratios)
