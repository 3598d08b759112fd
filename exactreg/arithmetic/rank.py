"""Which columns are independent of those before them, and how the others depend on them.

A `Screen` looks first, in floats. Only the columns that it cannot clear are examined exactly.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, fmpz_mat

from exactreg.arithmetic import dependencies
from exactreg.arithmetic.dependencies import NEAR_UNEXPLAINED, UNEXPLAINED, Dependency, Provenance, Search
from exactreg.arithmetic.matrix import Bulk, Matrix, Rational, ScaledMatrix, matrix, partial_out
from exactreg.arithmetic.slices import SAFE_EXPONENT
from exactreg.arithmetic.sources import DOUBLE
from exactreg.caching import cached_property
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.real import Exact

_NEAR_MIN_DF = 3  # With fewer rows to spare, near relations arise by chance.
_FEW_COLUMNS = 8  # So few are sooner looked at one by one.


@dataclass(frozen=True)
class Rank:
    kept: tuple[int, ...]
    dependencies: tuple[Dependency, ...] = ()

    @property
    def width(self) -> int:
        return len(self.kept) + len(self.dependencies)

    def null_space(self) -> Matrix:
        return matrix(self.null_rows())

    def null_rows(self) -> list[list[Exact | int]]:
        """One column for each dependency: the combination of all columns that vanishes."""
        relations = [{**each.coefficients, each.column: Fraction(-1)} for each in self.dependencies]
        return [[relation.get(j, 0) for relation in relations] for j in range(self.width)]

    def entangled(self) -> list[int]:
        """The columns whose coefficients cannot be estimated separately."""
        return sorted({j for each in self.dependencies for j in (each.column, *each.coefficients)})


def decide_rank(gram: Matrix, data: Provenance | None = None) -> Rank:
    """The rank of columns with these cross-products. The rounding of their `data` does not add to it."""
    size = gram.shape[0]
    data = data or Provenance([frozenset()] * size)
    screen = Screen(gram, data) if any(data.sources) or not isinstance(gram, Rational) else None
    if screen and screen.is_clear():
        found = []
    elif isinstance(gram, Rational) and not data.may_be_rounded:
        found = dependencies.exact_dependencies(gram)
    else:
        assert screen
        found = screen.dependencies()
    aliased = {each.column for each in found}
    return Rank(tuple(j for j in range(size) if j not in aliased), tuple(found))


def is_positive_definite(symmetric: fmpz_mat) -> bool:
    """It is, exactly if its leading minors are all positive."""
    permutation, _, _, minors = symmetric.fflu()
    return permutation.is_one() and all(minors[i, i] > 0 for i in range(minors.nrows()))


class Screen:
    """Regresses each column on the earlier ones in floats. That clears most without a look at their data."""

    def __init__(self, gram: Matrix, data: Provenance) -> None:
        self.gram, self.data = gram, data
        self.cosines = cosines_of(gram)
        self.size = len(self.cosines)
        # Far above the error of the floats.
        self._doubt = self.size * 64 * DOUBLE

    @cached_property
    def _search(self) -> Search:
        return Search(self.gram, self.data)

    @cached_property
    def _distances(self) -> list[float]:
        """The share of its length by which each column stands off those before; 0 if in doubt."""
        with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
            factor = np.linalg.cholesky(self.cosines)
            sizes = abs(np.linalg.inv(factor)).sum(axis=1).tolist()
            return [d if self._doubt * s * s < 1 else 0.0 for d, s in zip(factor.diagonal().tolist(), sizes)]
        return [0.0] * self.size

    def is_clear(self, unexplained: float = UNEXPLAINED, count: int | None = None) -> bool:
        """Whether all columns, or the first `count`, stand further than this share from those before."""
        return all(distance > 2 * unexplained for distance in self._distances[:count])

    def dependencies(self) -> list[Dependency]:
        kept: list[int] = []
        found = []
        for j in self._suspects(range(self.size), kept, UNEXPLAINED, "rounding"):
            if dependency := self._search.dependency(j, kept):
                found.append(dependency)
            else:
                kept.append(j)
        return found

    def near_relations(self, independent: Sequence[int]) -> Iterator[Dependency]:
        """Relations among independent columns that hold to within the last decimal of their data."""
        count = max(independent, default=0) + 1
        if self.data.nobs - len(independent) < _NEAR_MIN_DF or self.is_clear(NEAR_UNEXPLAINED, count):
            return
        if not any(source.last_digit for j in independent for source in self.data.sources[j]):
            return
        kept: list[int] = []
        for j in self._suspects(independent, kept, NEAR_UNEXPLAINED, "last_digit"):
            if self._may_be_near(j, kept) and (relation := self._search.near_relation(j, kept)):
                yield relation
            else:
                kept.append(j)

    def _may_be_near(self, j: int, kept: list[int]) -> bool:
        """More digits can mean a pass over all rows. Columns that floats tell apart need only the first."""
        if isinstance(self.gram, Rational) or not self.is_clear(0, j + 1):
            return True
        return self._rough_search.near_relation(j, kept) is not None

    @cached_property
    def _rough_search(self) -> Search:
        return Search(self.gram, self.data, FIRST_RUNG)

    def last_stands_apart(self, kept: Sequence[int], share: float) -> bool:
        """Whether these independent columns clearly leave this share of the last one's length."""
        return bool(self._last_regression(kept)[1] > share**2)

    def _last_regression(self, kept: Sequence[int]) -> tuple[np.ndarray, float]:
        """The coefficients of the last column, and a lower bound on its squared residual."""
        right = self.cosines[list(kept), -1]
        with suppress(np.linalg.LinAlgError):
            slopes = np.linalg.solve(self.cosines[np.ix_(kept, kept)], right)
            if abs(slopes).sum() < 1 / DOUBLE:
                return slopes, self.cosines[-1, -1] - slopes @ right - self._error(slopes)
        return right, 0.0

    def last(self, kept: Sequence[int]) -> Dependency | None:
        """How the last column depends on these independent ones, if it does."""
        slopes, least = self._last_regression(kept)
        if least > (2 * UNEXPLAINED) ** 2 or self._clears(self.size - 1, kept, slopes, least, "rounding"):
            return None
        return self._search.dependency(self.size - 1, list(kept))

    def _suspects(
        self, order: Sequence[int], kept: list[int], unexplained: float, measure: str
    ) -> Iterator[int]:
        """Adds the columns that floats clear to `kept`. The caller decides on those that it is given."""
        position, cosines = 0, self.cosines[np.ix_(order, order)]
        lengths, across = np.ones(len(order)), np.zeros((0, len(order)))
        while True:
            start, added = position, list[int]()
            factor = np.zeros(cosines.shape)  # The inverse of a Cholesky factor of the added columns.
            for i, j in enumerate(order[start:]):
                k, position = len(added), position + 1
                projection = factor[:k, :k] @ cosines[added, i]
                slopes, rest = projection @ factor[:k, :k], cosines[i, i] - projection @ projection
                least = (rest - self._error(slopes)) * lengths[i] ** 2
                if least > (2 * unexplained) ** 2:
                    kept.append(j)
                else:
                    scaled = slopes * lengths[i] / lengths[added]
                    coefficients = np.append(across[:, i] - across[:, added] @ scaled, scaled)
                    if self._clears(j, kept, coefficients, least, measure):
                        kept.append(j)
                    else:
                        yield j
                if j in kept[-1:]:
                    if not least > 0:
                        break
                    factor[k, : k + 1] = np.append(-slopes, 1) / np.sqrt(rest)
                    added.append(i)
            # Floats cannot tell the last column from those before it, so balls take them out of the rest.
            if len(order) - position <= _FEW_COLUMNS:
                yield from order[position:]
                return
            cosines, lengths, across = self._partialled(kept, order[position:])

    def _partialled(self, kept: Sequence[int], others: Sequence[int]) -> tuple[np.ndarray, ...]:
        """The cosines and lengths of the others' residuals, and their coefficients, at unit lengths."""
        bits = 4 * FIRST_RUNG if isinstance(self.gram, Rational) else FIRST_RUNG
        with working(bits):
            balls = self.gram.ball(bits).tolist()
            left, solved = partial_out(balls, others, kept)
            sizes = [balls[j][j].sqrt() for j in range(self.size)]
            lengths = [float(left[i, i].sqrt() / sizes[j]) for i, j in enumerate(others)]
            across = [
                [float(solved[h, i] * sizes[k] / sizes[j]) for i, j in enumerate(others)]
                for h, k in enumerate(kept)
            ]
            return _ball_cosines(left), np.nan_to_num(lengths), np.nan_to_num(across)

    def _error(self, coefficients: np.ndarray) -> float:
        return float(self._doubt * (1 + abs(coefficients).sum()) ** 2)

    def _clears(self, j: int, kept: Sequence[int], slopes: np.ndarray, least: float, measure: str) -> bool:
        """Whether a squared residual of at least this size is more than the data's errors could leave."""
        if not least > 0:
            return False
        if measure == "last_digit" and not self._may_be_a_sum(j, kept, slopes):
            measure = "last_decimal"  # Whole numbers count as rounded only in a plain sum.
        sources = [self.data.sources[k] for k in (*kept, j)]
        errors = dependencies.relative_errors(frozenset().union(*sources), measure)
        bounds = [sum(errors[source] for source in each) for each in sources]
        return bool(least > (np.append(abs(slopes), 1) @ bounds) ** 2)

    def _may_be_a_sum(self, j: int, kept: Sequence[int], slopes: np.ndarray) -> bool:
        """Whether some coefficient of the data, in the data's own units, may be near 1 or -1."""
        with np.errstate(all="ignore"):
            sizes = abs(slopes) * self._lengths[j] / self._lengths[list(kept)]
        return any(not (size <= 0.5 or size >= 2) for k, size in zip(kept, sizes) if self.data.sources[k])

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.sqrt(self.gram.rough_diagonal())


def cosines_of(gram: Matrix) -> np.ndarray:
    """The cross-products of the columns scaled to length 1; zero for a column that may vanish."""
    if isinstance(gram, ScaledMatrix) and gram.row_scales == gram.column_scales:
        with suppress(OverflowError):
            wholes = gram.wholes.astype(float)
            signs = [1.0 if scale.numerator > 0 else -1.0 for scale in gram.row_scales]
            units = signs / np.sqrt(np.maximum(wholes.diagonal(), 1))
            return wholes * units[:, None] * units
    if isinstance(gram, Bulk) and (sums := gram.enclosure) is not None:
        squares, limit = sums.high.diagonal(), 2.0**SAFE_EXPONENT
        radii = sums.parts()[2].diagonal().tolist()
        if all(1 / limit < v < limit and r < v * 2.0**-56 for v, r in zip(squares.tolist(), radii)):
            lengths = np.sqrt(squares)
            return sums.high / lengths[:, None] / lengths
    return _ball_cosines(gram.ball(FIRST_RUNG))


def _ball_cosines(balls: arb_mat) -> np.ndarray:
    with working(FIRST_RUNG):
        size = balls.nrows()
        lengths = [balls[j, j] for j in range(size)]
        scales = [v.rsqrt() if v > 0 and v.rel_accuracy_bits() > 55 else arb(0) for v in lengths]
        result = np.zeros((size, size))
        for i in range(size):
            row = [float(balls[i, j] * scales[i] * scales[j]) for j in range(i, size)]
            result[i, i:] = result[i:, i] = row
    return result
