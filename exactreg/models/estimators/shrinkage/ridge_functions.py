"""Ridge regression for all k at once, as quotients of FLINT polynomials."""

from fractions import Fraction
from itertools import pairwise

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz

from exactreg.arithmetic.matrix import Rational, diagonal_matrix
from exactreg.arithmetic.quotients import Quotient
from exactreg.caching import cached_property
from exactreg.errors import ExactregError
from exactreg.numbers.rational import to_fmpq, to_fraction
from exactreg.progress import progress

MAX_TERMS = 120
_ROOT_BITS = 128


class Ratio(Quotient):
    """A rational function of k."""

    def __init__(self, top: fmpq_poly | fmpq | int | list[int], bottom: fmpq_poly | int = 1) -> None:
        super().__init__(fmpq_poly(top), fmpq_poly(bottom))

    def derivative(self) -> "Ratio":
        return Ratio(
            self.top.derivative() * self.bottom - self.top * self.bottom.derivative(), self.bottom**2
        )

    def __call__(self, k: fmpq) -> fmpq:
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

    def combination(self, factors: list[fmpq]) -> Ratio:
        """The sum of each coefficient times its factor."""
        return Ratio(sum(top * factor for top, factor in zip(self.numerators, factors)), self.determinant)

    @cached_property
    def rss(self) -> Ratio:
        explained = self.combination(self._right.entries())
        return Ratio(self._total) - explained + K * explained.derivative()

    @cached_property
    def trace(self) -> Ratio:
        """Of the hat matrix H."""
        return Ratio(self.size) - K * Ratio(self.determinant.derivative(), self.determinant)

    def df_resid(self, rows: int) -> Ratio:
        """n - tr(2H - H²)."""
        return Ratio(rows) - self.trace + K * self.trace.derivative()

    def gcv(self, rows: int) -> Ratio:
        left = Ratio(rows) - self.trace
        return self.rss / (left * left)

    @cached_property
    def sandwich(self) -> list[Ratio]:
        """The entries of GAG, row by row."""
        determinant, *tops = self._adjugate_times(diagonal_matrix([1] * self.size).rational())
        inverse = (Ratio(top, determinant) for top in tops)
        return [entry + K * entry.derivative() for entry in inverse]


def lowest_point(function: Ratio, floor: Fraction) -> Fraction | None:
    """The k above `floor` that minimises a bounded function: 0 if it is the floor, and None if infinite."""
    start = to_fmpq(floor)
    stationary = positive_roots(function.derivative().top)
    best = min([start, *(k for k in stationary if k > start)], key=function)
    if function.top[function.bottom.degree()] < function(best):
        return None
    return Fraction(0) if best == start else to_fraction(best)


def positive_roots(polynomial: fmpq_poly) -> list[fmpq]:
    """Each distinct root above zero, to 128 bits. Descartes' rule of signs is far quicker than all roots."""
    if polynomial.degree() < 1:
        return []
    simple = polynomial // polynomial.gcd(polynomial.derivative())
    if not simple[0]:
        simple //= fmpq_poly([0, 1])
    coefficients = simple.numer().coeffs()
    roots = []
    pending = [(fmpq(2) ** -_bound_bits(coefficients[::-1]), fmpq(2) ** _bound_bits(coefficients))]
    while pending:
        low, high = pending.pop()
        changes = _sign_changes(simple, low, high)
        if changes == 1 and simple(low):
            roots.append(_bisected(simple, low, high))
        elif changes:
            middle = _middle(low, high)
            roots += [] if simple(middle) else [middle]
            pending += [(low, middle), (middle, high)]
    return roots


def _bound_bits(coefficients: list[fmpz]) -> int:
    """Every root is below 2 to this power, by Fujiwara's bound."""
    lead, *rest = (c.bit_length() for c in reversed(coefficients))
    return 3 + max([0, *((bits - lead) // gap for gap, bits in enumerate(rest, 1))])


def _sign_changes(polynomial: fmpq_poly, low: fmpq, high: fmpq) -> int:
    """The number of roots strictly between the two, plus an even number."""
    on_unit_interval = polynomial(fmpq_poly([low, high - low])).numer()
    on_half_line = fmpq_poly(on_unit_interval.coeffs()[::-1])(fmpq_poly([1, 1])).numer()
    return sum(a != b for a, b in pairwise(c > 0 for c in on_half_line.coeffs() if c))


def _middle(low: fmpq, high: fmpq) -> fmpq:
    """Halfway in the exponent while that is the wider gap."""
    octaves = (high / low).floor().bit_length() - 1
    return low * 2 ** (octaves // 2) if octaves > 1 else (low + high) / 2


def _bisected(polynomial: fmpq_poly, low: fmpq, high: fmpq) -> fmpq:
    is_positive = polynomial(low) > 0
    while (high - low) * 2**_ROOT_BITS > low:
        middle = _middle(low, high)
        low, high = (middle, high) if (polynomial(middle) > 0) == is_positive else (low, middle)
    return high
