"""Columns in plain floats, for the search and for sums that a proof needs to only a few digits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from flint import arb_mat, fmpq_mat

from exactreg.arithmetic.columns import Column, Scaled, chunks
from exactreg.arithmetic.double_double import OUTWARD, DoubleDouble
from exactreg.arithmetic.forms import AsDoubleDouble
from exactreg.arithmetic.matrix import Bulk, Matrix
from exactreg.caching import cached_property
from exactreg.numbers.lazy import Inexact

_MANY_LEVELS = 32
_CACHED_ROWS = 4096  # Their products stay in the processor's cache.
_SUM_ROWS = 256  # Shorter sums round less.
_ROUNDING = 1.01 * 2.0**-53  # Of one operation, with room for the products of such errors.
_TINY = 2.0**-400  # Its square covers any underflow.
_ORDINARY_BITS = 200
_LOOSEST = 2.0**-60  # Of a column's peak: the radius up to which its double-doubles stand in for it.


class Doubles(Bulk):
    """The matrix within a radius of some doubles."""

    @classmethod
    def of(cls, values: np.ndarray, radius: np.ndarray) -> "Doubles":
        return cls(values.shape, None, values, radius)

    def _in_bulk(self) -> DoubleDouble:
        values, radius = self.args
        return DoubleDouble(values, radius=radius)

    def _in_balls(self, bits: int) -> arb_mat:
        return self._in_bulk().balls() if self.enclosure else arb_mat(np.full(self.shape, np.nan).tolist())

    def _compute(self) -> fmpq_mat:
        raise Inexact


@dataclass(frozen=True, eq=False)
class Dummies:
    """Columns of 0 and 1 that share no row. Row i has its 1 in `places[codes[i] - 1]`, or a code of 0."""

    places: list[int]
    codes: np.ndarray

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes, values, len(self.places) + 1)[1:]


def large_factors(columns: Sequence[Column]) -> list[Dummies]:
    """Each long run of dummies. As dense columns, they would cost hundreds of times more."""
    if len(columns) < _MANY_LEVELS:
        return []
    runs = [Dummies([], np.zeros(len(columns[0]), np.intp))]
    for j, column in enumerate(columns):
        if isinstance(column, Scaled) and column.values.dtype == bool and column.scale == 1:
            rows = np.flatnonzero(column.values)
            if runs[-1].codes[rows].any():
                runs.append(Dummies([], np.zeros(len(column), np.intp)))
            runs[-1].places.append(j)
            runs[-1].codes[rows] = len(runs[-1].places)
    return [run for run in runs if len(run.places) >= _MANY_LEVELS]


def enclosed(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Floats, and how far the true entries may lie from them."""
    form, high, error = AsDoubleDouble(), np.empty(len(column)), np.empty(len(column))
    for rows in chunks(len(column)):
        part = form.at(rows).of(column)
        high[rows], error[rows] = part.high, abs(part.low) + part.radius
    return high, error


@dataclass(frozen=True, eq=False)
class FloatColumns:
    """A matrix X. `dense` has a row for each of its columns that is not in one of the `factors`.

    The true entries of that column are within a rounding and its `slack` of these.
    """

    dense: np.ndarray
    slack: np.ndarray
    places: list[int]
    factors: Sequence[Dummies] = ()

    @classmethod
    def of(cls, columns: Sequence[Column], factors: Sequence[Dummies]) -> "FloatColumns":
        taken = {j for factor in factors for j in factor.places}
        places, length = [j for j in range(len(columns)) if j not in taken], len(columns[0])
        dense, slack = np.empty((len(places), length)), np.full(len(places), _TINY)
        derived = {i: columns[j] for i, j in enumerate(places) if not isinstance(columns[j], Scaled)}
        with np.errstate(all="ignore"):
            for form in map(AsDoubleDouble().at, chunks(length) if derived else ()):
                for i, column in derived.items():
                    part = form.of(column)
                    dense[i, form.rows], slack[i] = part.high, np.maximum(slack[i], part.radius.max())
        for i, j in enumerate(places):
            if i not in derived or not slack[i] < abs(dense[i]).max() * _LOOSEST:
                dense[i], slack[i] = columns[j].floats(), _TINY
        return cls(dense, slack, places, factors)

    @classmethod
    def of_array(cls, dense: np.ndarray) -> "FloatColumns":
        return cls(np.ascontiguousarray(dense), np.full(len(dense), _TINY), list(range(len(dense))))

    @cached_property
    def size(self) -> int:
        return len(self.places) + sum(len(factor.places) for factor in self.factors)

    @property
    def length(self) -> int:
        return self.dense.shape[1]

    @cached_property
    def _peaks(self) -> np.ndarray:
        return np.maximum(self.dense.max(axis=1), -self.dense.min(axis=1))

    @property
    def is_ordinary(self) -> bool:
        """Whether no column is so large or so small that floats would give poor bounds."""
        return bool((abs(np.log2(self._peaks)) < _ORDINARY_BITS).all())

    def rows(self, chosen: np.ndarray) -> np.ndarray:
        """These rows of X, written out."""
        dense = self.dense[:, chosen].T
        found = np.zeros((len(dense), self.size))
        found[:, self.places] = dense
        for factor in self.factors:
            codes = factor.codes[chosen]
            found[np.flatnonzero(codes), np.array(factor.places)[codes[codes > 0] - 1]] = 1
        return found

    def times(self, coefficients: np.ndarray) -> np.ndarray:
        if not self.factors:
            return coefficients @ self.dense
        return self._with_factors(coefficients[self.places] @ self.dense, coefficients)

    def _with_factors(self, total: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        for factor in self.factors:
            total += np.append(0, coefficients[factor.places])[factor.codes]
        return total

    def greatest_change(self, radii: np.ndarray) -> float:
        """At least sum_j radii[j] |x_ij| in every row, for radii of at most 1."""
        own = radii[self.places]
        dense = np.concatenate([own @ abs(self.dense[:, rows]) for rows in chunks(self.length)])
        return float(self._with_factors(dense, radii).max() + own @ self.slack + _TINY**2) * OUTWARD

    def sums(self, values: np.ndarray) -> np.ndarray:
        """X' values."""
        if not self.factors:
            return self.dense @ values
        found = np.empty(self.size)
        found[self.places] = self.dense @ values
        for factor in self.factors:
            found[factor.places] = factor.sums(values)
        return found

    def _dense_gram(self, weights: np.ndarray, start: int, stop: int, run: int) -> np.ndarray:
        """By halves, down to a `run` of rows. Each term so meets few roundings."""
        if stop - start <= run:
            part = self.dense[:, start:stop]
            return (part * weights[start:stop]) @ part.T
        middle = (start + stop) // 2
        return self._dense_gram(weights, start, middle, run) + self._dense_gram(weights, middle, stop, run)

    def gram(self, weights: np.ndarray, run: int = _CACHED_ROWS) -> np.ndarray:
        """X'WX."""
        dense = self._dense_gram(weights, 0, self.length, run)
        if not self.factors:
            return dense
        found, weighted = np.zeros((self.size, self.size)), self.dense * weights
        found[np.ix_(self.places, self.places)] = dense
        for i, factor in enumerate(self.factors):
            found[factor.places, factor.places] = factor.sums(weights)
            for j, row in zip(self.places, weighted):
                found[j, factor.places] = found[factor.places, j] = factor.sums(row)
            for other in self.factors[:i]:
                height, width = len(factor.places) + 1, len(other.places) + 1
                pairs = np.bincount(factor.codes * width + other.codes, weights, height * width)
                found[np.ix_(factor.places, other.places)] = block = pairs.reshape(height, width)[1:, 1:]
                found[np.ix_(other.places, factor.places)] = block.T
        return found

    def enclosed_gram(self, weights: Column) -> Matrix:
        """X'WX to about 12 digits, where there is no large factor.

        By Cauchy and Schwarz, errors of e_i |x_ij x_ik| add up to at most the product of two columns' lengths
        under the weights e.
        """
        high, error = enclosed(weights)
        sizes = abs(high) + error
        steps = min(self.length, _SUM_ROWS) + self.length.bit_length() + 8
        both, squares = np.array([sizes, error + sizes * (steps * _ROUNDING)]), np.zeros((2, self.size))
        for rows in chunks(self.length, _CACHED_ROWS):
            squares += both[:, rows] @ np.square(self.dense[:, rows]).T
        lengths, errors = np.sqrt(squares + _TINY**2 * (1 + sizes.max()))
        slack = self.slack * np.sqrt(sizes.sum())
        radius = errors[:, None] * errors + slack[:, None] * (lengths + slack) + lengths[:, None] * slack
        # A product that underflows loses less than _TINY^2.5, before one more entry multiplies it.
        radius += _TINY**2 * self._peaks.max()
        return Doubles.of(self.gram(high, _SUM_ROWS), radius * (1 + (self.length + 32) * _ROUNDING))
