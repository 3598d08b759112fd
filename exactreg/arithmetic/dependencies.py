"""Dependencies among columns.

Rounded columns can be independent only through their rounding, and irrational ones can be dependent in a way
that no ball can prove. `Search` settles both cases.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np
from flint import nmod_mat

from exactreg.arithmetic.columns import Column, constant
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.matrix import Matrix, Rational, matrix
from exactreg.arithmetic.sources import DOUBLE, Source
from exactreg.caching import cached_property
from exactreg.errors import UndecidedError
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.rational import midpoint, to_ball
from exactreg.numbers.real import Exact, to_float

AGREED_DIGITS = 80  # Irrational columns are dependent if a relation holds this closely.
CLOSE_BITS = 8 * FIRST_RUNG
UNEXPLAINED = 1e-4  # The share of a column's spread that a dependency may leave.
NEAR_UNEXPLAINED = 0.05  # The same, for a relation that is only named.
_CONSTANT_ROUNDINGS = 64  # A column of doubles within so many roundings of a relation needs no spread.
_IRRATIONAL_ERROR = Fraction(10, 10**AGREED_DIGITS)
_CHECKED_ROWS = 256
_SOLVED_SINGLY = 2  # Beyond so many exact dependencies, one elimination finds the rest sooner.
_PRIME = 2**31 - 1  # Fits a word of 32-bit FLINT.

Relation = Mapping[int, Fraction]
Holds = Literal["exactly", "to rounding", "to many digits", "to the last decimal"]


@dataclass(frozen=True)
class Dependency:
    """column = the sum of coefficient times earlier column.

    One that is not exact may be off by `tolerance` times the size of its terms, or by `margin` in a row.
    """

    column: int
    coefficients: Mapping[int, Exact]
    holds: Holds = "exactly"
    tolerance: Fraction = Fraction(0)
    margin: Fraction = Fraction(0)


@dataclass(frozen=True, eq=False)
class Provenance:
    """Where some columns came from: what is known of them besides their cross-products.

    Sums alone have no `columns`. Their means come from `ones`, the positions of columns that add up to 1.
    """

    sources: Sequence[frozenset[Source]]
    nobs: int = 1
    columns: Sequence[Column] | None = None
    ones: Sequence[int] = ()

    @property
    def may_be_rounded(self) -> bool:
        return any(source.may_be_rounded for each in self.sources for source in each)


def exact_dependencies(gram: Rational) -> list[Dependency]:
    size = gram.shape[0]
    # Full rank modulo a prime proves full rank, and is far quicker to find.
    if not size or nmod_mat(gram.without_denominators(), _PRIME).rank() == size:
        return []
    echelon, rank = gram.value.rref()
    reduced = Rational(echelon)
    pivots: list[int] = []
    dependencies = []
    for j in range(size):
        if len(pivots) < rank and echelon[len(pivots), j] != 0:
            pivots.append(j)
        else:
            used = {k: reduced.entry(i, j) for i, k in enumerate(pivots) if echelon[i, j] != 0}
            dependencies.append(Dependency(j, used))
    return dependencies


def relative_errors(sources: frozenset[Source], measure: str) -> dict[Source, float]:
    """The relative error of each source, by one of three measures.

    "rounding" is the error that its values show. "last_digit" is half a unit in their last digit.
    "last_decimal" is the same, except that it takes whole numbers as exact.
    """
    if measure != "rounding":
        counted = measure == "last_digit"
        errors = {s: s.last_digit / 2 if counted or not s.is_count else 0.0 for s in sources}
    else:
        # Short decimals passed through the same type of float as what was computed from them.
        stored = 2 * max((source.digits.storage for source in sources), default=0.0)
        errors = {each: max(each.digits.rounding, stored * (not each.digits.whole)) for each in sources}
    return {each: error and error * each.gain for each, error in errors.items()}


def _root(square: Exact) -> Fraction:
    assert isinstance(square, Fraction)
    with working(FIRST_RUNG):
        return midpoint(to_ball(square).sqrt()) if square > 0 else Fraction(0)


class Search:
    """Looks closely at a column that the `Screen` could not clear.

    A relation's terms are its coefficients and -1 for the column. Its gap is the length of their sum.
    """

    def __init__(self, gram: Matrix, data: Provenance, bits: int = CLOSE_BITS) -> None:
        close = gram.midpoints(bits)
        if close is None:
            raise UndecidedError("The rank could not be decided, because a sum of products may be infinite.")
        self.gram, self.close, self.data, self.sources = gram, close, data, data.sources
        size = gram.shape[0]
        self.irrational = [not isinstance(gram.take([j], [j]), Rational) for j in range(size)]
        with working(FIRST_RUNG):
            squares = (gram.ball(bits)[j, j] for j in range(size))
            self.lengths = [midpoint(v.sqrt()) if v > 0 else Fraction(0) for v in squares]
        self._spreads: dict[int, Fraction] = {}
        self._exact_count = 0

    @cached_property
    def _exact(self) -> dict[int, Dependency]:
        return {each.column: each for each in exact_dependencies(self.close)}

    def dependency(self, j: int, kept: list[int]) -> Dependency | None:
        if not self.lengths[j]:
            if self.irrational[j]:
                return Dependency(j, {}, "to many digits", _IRRATIONAL_ERROR)
            return Dependency(j, {})
        known = self._exact.get(j) if self._exact_count > _SOLVED_SINGLY else None
        if known and set(known.coefficients) <= set(kept):
            return known
        relation = self._regression(j, kept)
        gap = self._gap(j, relation)
        if isinstance(self.gram, Rational):
            if not gap:
                self._exact_count += 1
                return Dependency(j, relation)
        elif gap <= (allowed := self._size(_terms(j, relation)) * _IRRATIONAL_ERROR) and (
            found := self._identity(j, self._pruned(j, relation, allowed), allowed)
        ):
            return found
        return self._to_rounding(j, relation)

    def _identity(self, j: int, relation: Relation, allowed: Fraction) -> Dependency | None:
        """A relation that holds to many digits, or exactly if its own columns are rational."""
        irrational = {k: c for k, c in _terms(j, relation).items() if self.irrational[k]}
        if not irrational:
            exact = self._exact_regression(j, list(relation))
            if self.gram.entry(j, j) == sum(c * self.gram.entry(k, j) for k, c in exact.items()):
                return Dependency(j, {k: c for k, c in exact.items() if c})
        # Large exact columns that nearly cancel would otherwise pass off any other column as an error.
        if self._gap(j, relation) ** 3 >= self._size(irrational) ** 3 * _IRRATIONAL_ERROR:
            return None
        return self._stated(j, relation, allowed, "to many digits")

    def _to_rounding(self, j: int, relation: Relation) -> Dependency | None:
        if not (found := self._within(j, relation, "rounding", Fraction(1))):
            return None
        relation, allowed = found
        terms, gap = _terms(j, relation), self._gap(j, relation)
        lone = self._lone(terms)
        doubles = {k: c for k, c in lone.items() if any(s.digits.is_full_double for s in self.sources[k])}
        if gap > self._size(doubles) * Fraction(_CONSTANT_ROUNDINGS * DOUBLE):
            if gap > (ceiling := self._ceiling(j, lone, UNEXPLAINED)):
                return None
            allowed = min(allowed, ceiling)
        return self._stated(j, relation, allowed, "to rounding")

    def near_relation(self, j: int, kept: list[int]) -> Dependency | None:
        """Whole numbers are seldom rounded, so they count only in a plain sum, as of percentages."""
        relation = self._regression(j, kept)
        if found := self._near(j, relation, len(kept), "last_decimal"):
            return found
        found = self._near(j, relation, len(kept), "last_digit")
        is_sum = found and all(c in (1, -1) for k, c in found.coefficients.items() if self.sources[k])
        return found if is_sum else None

    def _near(self, j: int, relation: Relation, fitted: int, measure: str) -> Dependency | None:
        # The regression itself takes up some of the errors.
        share = _root(1 - Fraction(fitted, self.data.nobs))
        if not (found := self._within(j, relation, measure, share)):
            return None
        relation, allowed = found
        ceiling = self._ceiling(j, self._lone(_terms(j, relation)), NEAR_UNEXPLAINED)
        if self._gap(j, relation) > ceiling:
            return None
        return self._stated(j, relation, min(allowed, ceiling), "to the last decimal")

    def _within(
        self, j: int, relation: Relation, measure: str, share: Fraction
    ) -> tuple[Relation, Fraction] | None:
        """The relation without its idle columns, and the gap allowed to it, if it keeps within that."""
        allowed = self._explained(_terms(j, relation), measure) * share
        if self._gap(j, relation) > allowed:
            return None
        shorter = self._pruned(j, relation, allowed)
        if self._gap(j, shorter) <= (less := self._explained(_terms(j, shorter), measure)):
            return shorter, less
        return relation, allowed

    def _parts(self, terms: Relation) -> dict[Source, dict[int, Fraction]]:
        """The terms that each column of data went into."""
        parts: dict[Source, dict[int, Fraction]] = defaultdict(dict)
        for k, c in terms.items():
            for source in self.sources[k]:
                parts[source.origin][k] = c
        return parts

    def _explained(self, terms: Relation, measure: str) -> Fraction:
        """The gap that the data's errors could open. Terms that cancel also cancel the error they share."""
        parts = self._parts(terms)
        errors: dict[Source, float] = defaultdict(float)
        sources = frozenset().union(*(self.sources[k] for k in terms))
        for source, error in relative_errors(sources, measure).items():
            errors[source.origin] = max(errors[source.origin], error)
        gaps = (Fraction(errors[each]) * self._length(part) for each, part in parts.items() if errors[each])
        return sum(gaps, Fraction(0))

    def _lone(self, terms: Relation) -> Relation:
        """The terms with data of their own. Powers of one variable have none, however nearly they cancel."""
        return {k: c for part in self._parts(terms).values() if len(part) == 1 for k, c in part.items()}

    def _ceiling(self, j: int, lone: Relation, unexplained: float) -> Fraction:
        """A relation must explain nearly all the spread of its column, and of its lone terms."""
        spread = sum((abs(c) * self._spread(k) for k, c in lone.items()), Fraction(0))
        return min(spread, self._spread(j)) * Fraction(unexplained)

    def _spread(self, k: int) -> Fraction:
        """The length of the column about its mean."""
        if k not in self._spreads:
            data = self.data
            if data.columns is None:
                total = sum((self.close.entry(one, k) for one in data.ones), Fraction(0))
            else:
                sums = cross([constant(1, data.nobs)], [data.columns[k]]).midpoints(FIRST_RUNG)
                total = sums.entry(0, 0) if sums else Fraction(0)
            self._spreads[k] = _root(self.close.entry(k, k) - total**2 / data.nobs)
        return self._spreads[k]

    def _stated(self, j: int, relation: Relation, allowed: Fraction, holds: Holds) -> Dependency | None:
        tolerance = allowed / self._size(_terms(j, relation))
        simple = self._simplified(j, relation, allowed, tolerance)
        if not self._holds_in_ordinary_rows(_terms(j, simple or relation), tolerance):
            return None
        coefficients = simple or self._exact_regression(j, list(relation))
        margin = allowed / _root(Fraction(self.data.nobs))
        return Dependency(j, coefficients, holds, _root(tolerance**2), _root(margin**2))

    def _exact_regression(self, j: int, support: list[int]) -> dict[int, Exact]:
        solution = self.gram.take(support, support).solve(self.gram.take(support, [j]))
        return {k: solution.entry(i, 0) for i, k in enumerate(support)}

    def _regression(self, j: int, support: list[int]) -> dict[int, Fraction]:
        solution = self.close.take(support, support).solve(self.close.take(support, [j]))
        assert isinstance(solution, Rational)
        return {k: c for i, k in enumerate(support) if (c := solution.entry(i, 0))}

    def _length(self, terms: Relation) -> Fraction:
        if len(terms) == 1:
            return self._size(terms)
        involved, weights = list(terms), matrix([list(terms.values())])
        return _root((weights @ self.close.take(involved, involved) @ weights.T).entry(0, 0))

    def _size(self, terms: Relation) -> Fraction:
        return sum((_root(c**2) * self.lengths[k] for k, c in terms.items()), Fraction(0))

    def _gap(self, j: int, relation: Relation) -> Fraction:
        return self._length(_terms(j, relation))

    def _pruned(self, j: int, relation: Relation, allowed: Fraction) -> Relation:
        """The relation without the columns that only fit its errors."""
        support = list(relation)
        if not support or not allowed:
            return relation
        variances = self.close.take(support, support).deferred_inverse().diagonal()
        costs = {k: to_float((relation[k] / allowed) ** 2 / each) for k, each in zip(support, variances)}
        spare = sorted((k for k in support if costs[k] < 1), key=costs.__getitem__)
        while spare:
            shorter = self._regression(j, [k for k in support if k not in spare])
            if self._gap(j, shorter) <= allowed:
                return shorter
            spare = spare[: len(spare) // 2]
        return relation

    def _simplified(
        self, j: int, relation: Relation, allowed: Fraction, tolerance: Fraction
    ) -> Relation | None:
        """The relation with short coefficients, if it holds with those too, and not by chance."""
        for digits in (0, 1, 2, 4, 6):
            if digits and tolerance * 100**digits > Fraction(1, 10):
                break
            simple = {k: _short(c, digits) for k, c in relation.items()}
            if self._gap(j, simple) <= allowed:
                return simple
        return None

    def _holds_in_ordinary_rows(self, terms: Relation, tolerance: Fraction) -> bool:
        """A few huge rows can hide that the others break the relation."""
        if self.data.columns is None:
            return True
        rows = np.arange(0, self.data.nobs, self.data.nobs // _CHECKED_ROWS | 1)
        scaled = {k: _root(c**2) * (1 if c > 0 else -1) for k, c in terms.items()}
        parts = np.array([(self.data.columns[k].take(rows) * c).floats() for k, c in scaled.items()])
        with np.errstate(all="ignore"):
            sizes = abs(parts).sum(axis=0)
            shares = (abs(parts.sum(axis=0)) / sizes)[sizes != 0]
        holding = shares <= max(float(tolerance) ** 0.5, 1e-6)
        return bool(4 * holding.sum() >= len(holding))


def _terms(j: int, relation: Relation) -> Relation:
    return {**relation, j: Fraction(-1)}


def _short(value: Fraction, digits: int) -> Fraction:
    if abs(value) < 1:
        return 1 / (1 / value).limit_denominator(10**digits)
    return value.limit_denominator(10**digits)
