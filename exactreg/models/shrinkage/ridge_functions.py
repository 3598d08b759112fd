"""Ridge regression for all k at once, as quotients of FLINT polynomials."""

from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq_mat, fmpq_poly

from exactreg.arithmetic.matrix import Rational, diagonal_matrix
from exactreg.arithmetic.quotients import Quotient
from exactreg.errors import ExactregError
from exactreg.models.shrinkage.polynomial_roots import positive_roots
from exactreg.numbers.rational import to_fmpq, to_fraction
from exactreg.progress import progress

MAX_TERMS = 120


class Ratio(Quotient):
    """A rational function of k."""

    def __init__(self, top: Any, bottom: Any = 1) -> None:
        super().__init__(fmpq_poly(top), fmpq_poly(bottom))

    def slope(self) -> "Ratio":
        return Ratio(
            self.top.derivative() * self.bottom - self.top * self.bottom.derivative(), self.bottom**2
        )

    def __call__(self, k: Any) -> Any:
        return self.top(k) / self.bottom(k)


K = Ratio([0, 1])


class RidgeFunctions:
    """From the cross-products [A c; c' y'y] and the diagonal D. Write G for the inverse of A + kD.

    Since dG/dk = -GDG, every statistic follows from Gc and det(A + kD) by differentiation.
    """

    def __init__(self, gram: Rational, weights: Rational) -> None:
        self.size = size = weights.shape[0]
        if size > MAX_TERMS:
            raise ExactregError(
                f'A symbol for k, or k="gcv", is limited to {MAX_TERMS} terms, and there are {size}. '
                "`ridge_trace` gives the fits and their GCV on a grid."
            )
        every = range(size)
        self._right = gram.take(every, [size]).rational()
        self._total = gram.value[size, size]
        self._left, self._weights = gram.take(every, every).rational(), weights.value
        self.determinant, *self.numerators = self._adjugate_times(self._right)

    def _adjugate_times(self, right: fmpq_mat) -> list[fmpq_poly]:
        """det(A + kD), then the entries of adj(A + kD) right, interpolated from whole values of k."""
        points, values = range(1, self.size + 2), []
        with progress("Ridge for all k", len(points)) as advance:
            for k in points:
                system = self._left + self._weights * k
                determinant = system.det()
                values.append([determinant, *(system.solve(right) * determinant).entries()])
                advance(1)
        powers = fmpq_mat([[k**j for j in range(len(points))] for k in points])
        return list(map(fmpq_poly, (powers.inv() * fmpq_mat(values)).transpose().tolist()))

    def combination(self, factors: list[Any]) -> Ratio:
        """The sum of each coefficient times its factor."""
        return Ratio(sum(top * factor for top, factor in zip(self.numerators, factors)), self.determinant)

    @cached_property
    def rss(self) -> Ratio:
        explained = self.combination(self._right.entries())
        return Ratio(self._total) - explained + K * explained.slope()

    @cached_property
    def trace(self) -> Ratio:
        """Of the hat matrix H."""
        return Ratio(self.size) - K * Ratio(self.determinant.derivative(), self.determinant)

    def df_resid(self, rows: int) -> Ratio:
        """n - tr(2H - H²)."""
        return Ratio(rows) - self.trace + K * self.trace.slope()

    def gcv(self, rows: int) -> Ratio:
        left = Ratio(rows) - self.trace
        return self.rss / (left * left)

    @cached_property
    def sandwich(self) -> list[Ratio]:
        """The entries of GAG, row by row."""
        determinant, *tops = self._adjugate_times(diagonal_matrix([1] * self.size).rational())
        inverse = (Ratio(top, determinant) for top in tops)
        return [entry + K * entry.slope() for entry in inverse]


def lowest_point(function: Ratio, floor: Fraction) -> Fraction | None:
    """Where a bounded function is lowest above `floor`; 0 if that is at the floor, and None at infinity."""
    start = to_fmpq(floor)
    turns = positive_roots(function.slope().top)
    best = min([start, *(turn for turn in turns if turn > start)], key=function)
    if function.top[function.bottom.degree()] < function(best):
        return None
    return Fraction(0) if best == start else to_fraction(best)
