"""Lasso solutions: the b that minimises b'Cb/2 - c'b + mu sum|b|, where mu is n lam.

The homotopy algorithm (LARS) follows the path in FLINT's fractions as mu falls, and only proposes solutions.
`LassoSolutions` verifies each against the optimality conditions on the true cross-products.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from exactreg.arithmetic.matrix import Matrix, Rational, matrix
from exactreg.caching import cached_property
from exactreg.errors import ExactregError, UndecidedError
from exactreg.models.core.problem import Problem
from exactreg.models.estimators.shrinkage import penalised
from exactreg.numbers import Exact, to_decimal
from exactreg.numbers.rational import to_fmpq, to_fraction
from exactreg.numbers.real import sign
from exactreg.progress import progress

# Irrational sums are searched at this precision, and a knot this far below the first is put down to it.
_CLOSE_BITS, _NOISE_BITS = 384, 192
_UNCERTIFIED = (
    "The lasso solution could not be certified: the sums of products are not fractions, as with log(x), "
    "and there is a tie or a zero that no precision decides. Remove dependent columns, or round the values."
)


Signs = dict[int, int]


class Knot(NamedTuple):
    """A point of the path. The columns in `tied` have zero coefficients, but correlations at the bound."""

    mu: fmpq
    support: Signs
    tied: Signs


@dataclass(frozen=True, eq=False)
class Point:
    """A verified solution. `slopes`, `support` and `tied` count the penalised columns only."""

    lam: Exact
    slopes: Matrix
    support: Signs
    tied: Signs


class LassoSolutions:
    """The solutions of one problem. `columns` are the penalised ones."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.columns = [j for j in range(len(problem.names)) if j != problem.intercept]
        penalised.require_penalised(self.columns)
        self._total = penalised.total_weight(problem)
        self._rank = len(problem.rank.kept) - (problem.intercept is not None)
        # Otherwise the end of the path would fit the rounding by which dependent columns differ.
        self._sums = sums = penalised.without_rounding(problem)
        self.gram = penalised.centred(sums, self.columns, self.columns, problem.intercept)
        if penalised.is_constant_response(sums, problem.intercept):
            self.moments: Matrix = Rational(fmpq_mat(len(self.columns), 1))
        else:
            self.moments = penalised.centred(sums, self.columns, [problem.response], problem.intercept)
        self.is_rational = isinstance(self.gram, Rational) and isinstance(self.moments, Rational)

    @property
    def independent_by_rounding(self) -> bool:
        return any(each.holds == "to rounding" for each in self.problem.rank.dependencies)

    def _proposed_knots(self, mu: Exact) -> Iterator[Knot]:
        close, moments = self.gram.midpoints(_CLOSE_BITS), self.moments.midpoints(_CLOSE_BITS)
        if close is None or moments is None:
            raise UndecidedError(_UNCERTIFIED)
        gram, right = fmpq_mat(close.value), moments.value.entries()
        end = to_fmpq(mu if isinstance(mu, Fraction) else Fraction(to_decimal(mu, _CLOSE_BITS // 4)))
        if not self.is_rational:
            end = max(end, max(map(abs, right)) / 2**_NOISE_BITS)
            for j in range(len(right)):  # Rounding could have left the matrix indefinite.
                gram[j, j] *= 1 + fmpq(1, 2 ** (_CLOSE_BITS - 64))
        with progress("Lasso path", unit=" knots") as advance:
            for knot in _lars_path(gram, right, end):
                yield knot
                advance(1)

    def at(self, lam: Fraction) -> Point:
        mu = lam * self._total
        *_, last = self._proposed_knots(mu)
        return self._verified(mu, last.support, last.tied if self.is_rational else {}, lam)

    @cached_property
    def knots(self) -> list[Point]:
        """From the least lam at which every slope is zero, down to 0."""
        points = []
        for knot in self._proposed_knots(Fraction(0)):
            mu = self._exact_mu(knot)
            points.append(self._verified(mu, knot.support, knot.tied, mu / self._total))
        for upper, lower in pairwise(points):
            # The conditions are linear, so they hold between two knots whose signs agree.
            for one, other in ((upper, lower), (lower, upper)):
                bound = {**other.support, **other.tied}
                self._require(other is points[-1] or one.support.items() <= bound.items())
            self._require(upper.lam > lower.lam)
        self._require(points[-1].lam == 0)
        return points

    def middles(self) -> Iterator[Point]:
        """The point halfway between each two knots."""
        for upper, lower in pairwise(self.knots):
            support = {**upper.support, **lower.support}
            # At lam = 0 every correlation is zero, and so at the bound.
            below = upper.tied if lower is self.knots[-1] else lower.tied
            tied = {j: s for j, s in upper.tied.items() if j not in support and below.get(j) == s}
            slopes = (upper.slopes + lower.slopes) * Fraction(1, 2)
            yield Point((upper.lam + lower.lam) / 2, slopes, support, tied)

    def _line(self, support: Signs) -> tuple[Matrix, Matrix]:
        """u and v, such that the slopes are u - mu v on this support."""
        active, size = list(support), len(self.columns)
        right = matrix([[self.moments.entry(j, 0), s] for j, s in support.items()], 2)
        solved = self.gram.take(active, active).solve(right)
        rows = dict(zip(active, solved.tolist()))
        u, v = (matrix([[rows[j][i] if j in rows else 0] for j in range(size)]) for i in (0, 1))
        return u, v

    def _exact_mu(self, knot: Knot) -> Exact:
        if self.is_rational:
            return to_fraction(knot.mu)
        if not knot.tied:
            return Fraction(0)
        self._require(len(knot.tied) == 1)
        ((j, side),) = knot.tied.items()
        row = self.gram.take([j], range(len(self.columns)))
        start, rate = ((row @ part).entry(0, 0) for part in self._line(knot.support))
        return (self.moments.entry(j, 0) - start) / (side - rate)

    def _verified(self, mu: Exact, support: Signs, tied: Signs, lam: Exact) -> Point:
        """Each correlation must be mu times its slope's sign, or within mu where the slope is zero."""
        u, v = self._line(support)
        slopes = u - v * mu
        correlations = self.moments - self.gram @ slopes
        bound = {**support, **tied}
        try:
            self._require(all(sign(slopes.entry(j, 0)) == s for j, s in support.items()))
            for j in range(len(self.columns)):
                value = correlations.entry(j, 0)
                if self.is_rational:
                    self._require(value == bound[j] * mu if j in bound else abs(value) <= mu)
                elif j not in bound and not (
                    mu == 0 and (len(support) == self._rank or self._is_uncorrelated)
                ):
                    # No ball shows an equality. Those at the bound hold by the construction of u, v and mu.
                    self._require(abs(value) < mu)
        except UndecidedError:
            raise UndecidedError(_UNCERTIFIED) from None
        return Point(lam, slopes, support, tied)

    @property
    def _is_uncorrelated(self) -> bool:
        return isinstance(self.moments, Rational) and not any(self.moments.value.entries())

    def _require(self, condition: bool) -> None:
        if not condition:
            fault = "A lasso solution failed its optimality conditions. This is a fault in exactreg."
            raise ExactregError(fault if self.is_rational else _UNCERTIFIED)

    def not_unique(self, point: Point) -> set[int]:
        """The positions of terms whose coefficients differ in other solutions."""
        if self._rank == len(self.columns):
            return set()
        if point.lam == 0:
            return set(self.problem.rank.entangled()) - {self.problem.intercept}
        if not self.is_rational:  # The other conditions were certified as strict inequalities.
            return set()
        return {self.columns[j] for j in _interchangeable(self.gram.rational(), point.support, point.tied)}

    def coefficients(self, point: Point) -> list[Exact]:
        """The slopes, with the intercept in its place."""
        values = [
            point.slopes.entry(j, 0) if j in point.support else Fraction(0) for j in range(len(self.columns))
        ]
        gram, one = self._sums.gram, self.problem.intercept
        if one is not None:
            explained = sum(gram.entry(one, self.columns[j]) * values[j] for j in point.support)
            values.insert(one, (gram.entry(one, self.problem.response) - explained) / gram.entry(one, one))
        return values


def _lars_path(gram: fmpq_mat, moments: list[fmpq], end: fmpq) -> Iterator[Knot]:
    """Each knot above `end`, and then `end` itself. The columns of a support are always independent."""
    size = len(moments)
    b, correlations = [fmpq(0)] * size, moments
    mu = max(end, *map(abs, moments))
    while True:
        bound = {j: 1 if v > 0 else -1 for j, v in enumerate(correlations) if mu and abs(v) == mu}
        support = {j: 1 if v > 0 else -1 for j, v in enumerate(b) if v}
        yield Knot(mu, support, {j: side for j, side in bound.items() if j not in support})
        if mu == end:
            return
        # Whatever the ties, the direction solves this small programme, in which a zero may move one way.
        moves = _cone_minimum(_signed_block(gram, bound), [1] * len(bound), _places(support, bound))
        direction = [fmpq(0)] * size
        for (j, side), move in zip(bound.items(), moves):
            direction[j] = side * move
        rates = (gram * fmpq_mat(size, 1, direction)).entries()
        steps = [mu - end, *(-b[j] / direction[j] for j in support if support[j] * direction[j] < 0)]
        for correlation, rate in zip(correlations, rates):
            steps += [(mu - s * correlation) / (1 - s * rate) for s in (1, -1) if s * rate < 1]
        step = min(steps)
        b = [value + step * move for value, move in zip(b, direction)]
        correlations = [value - step * rate for value, rate in zip(correlations, rates)]
        mu -= step


def _interchangeable(gram: fmpq_mat, support: Signs, tied: Signs) -> set[int]:
    """Columns whose coefficients differ in other solutions, at a positive mu. Empty if there is no other.

    Another solution differs by a null vector of the columns at the bound, which moves each zero one way.
    """
    bound = {**support, **tied}
    block = _signed_block(gram, bound)
    found: set[int] = set()
    if not tied or block.rank() == len(bound):
        return found
    for place in _places(tied, bound):
        # Minimise |Xz|² + (z[place] - 1)², which reaches zero only at such a vector.
        bumped = fmpq_mat(block)
        bumped[place, place] += 1
        z = _cone_minimum(bumped, [int(i == place) for i in range(len(bound))], _places(support, bound))
        if z[place] == 1:
            found.update(j for j, value in zip(bound, z) if value)
    return found


def _signed_block(gram: fmpq_mat, signs: Signs) -> fmpq_mat:
    pairs = signs.items()
    return fmpq_mat(len(pairs), len(pairs), [gram[i, j] * (s * t) for i, s in pairs for j, t in pairs])


def _places(some: Signs, among: Signs) -> list[int]:
    return [place for place, j in enumerate(among) if j in some]


def _cone_minimum(quadratic: fmpq_mat, linear: Sequence[int], free: Collection[int]) -> list[fmpq]:
    """The z that minimises z'Qz/2 - l'z, with z >= 0 outside `free`, by Lawson and Hanson's method."""
    size = len(linear)

    def solved(active: list[int]) -> list[fmpq]:
        block = fmpq_mat(len(active), len(active), [quadratic[i, j] for i in active for j in active])
        values = block.solve(fmpq_mat(len(active), 1, [linear[i] for i in active])).entries()
        known = dict(zip(active, values))
        return [known.get(i, fmpq(0)) for i in range(size)]

    active = list(free)
    z = solved(active)
    while len(active) < size:
        reached = (quadratic * fmpq_mat(size, 1, z)).entries()
        entering = max(range(size), key=lambda i: linear[i] - reached[i])
        if linear[entering] <= reached[entering]:
            break
        active.append(entering)
        target = solved(active)
        while blocked := [i for i in active if i not in free and target[i] <= 0]:
            share = min(z[i] / (z[i] - target[i]) for i in blocked)
            z = [old + share * (new - old) for old, new in zip(z, target)]
            active = [i for i in active if i in free or z[i]]
            target = solved(active)
        z = target
    return z
