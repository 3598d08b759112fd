"""A covariance matrix given in full: its checks, and its inverse as a weighting."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, fmpz_mat

from exactreg.arithmetic.columns import Column, Rows, Selection, digits_of
from exactreg.arithmetic.denominators import from_fractions, whole_rows
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.forms import AsDoubleDouble, Form
from exactreg.arithmetic.matrix import Matrix, Rational, matrix
from exactreg.arithmetic.rank import is_positive_definite
from exactreg.arithmetic.slices import product
from exactreg.caching import cached_property
from exactreg.errors import ExactregError
from exactreg.models.core.weighting import Weighting
from exactreg.numbers import Exact, Real, elementary, to_decimal
from exactreg.numbers.lazy import FlintMatrix, Inexact, Lazy
from exactreg.numbers.precision import FIRST_RUNG
from exactreg.numbers.rational import to_fraction
from exactreg.numbers.real import evaluate
from exactreg.numbers.rounding import trimmed

MAX_ROWS = 2_000
# The cube of the rows, times the bits of an entry: an exact solve of this size takes about a second.
EXACT_SOLVE_WORK = 300_000_000
_MOST_REFINED_BITS = 2048
_ROUNDING = 2.0**-53
_FEWEST_BITS_A_STEP = 8


class Covariance(Weighting):
    """W is the inverse of a symmetric positive definite matrix V."""

    method = "Generalised least squares"
    description = "a given covariance"
    is_identity = is_diagonal = False

    def __init__(self, columns: Sequence[Column], rows: np.ndarray, literal: bool) -> None:
        """V is the part of `columns` that belongs to these rows of the data."""
        columns = [columns[j].take(rows) for j in rows]
        self.image = FloatImage(columns)
        whole, self._denominator = whole_rows(columns)
        self._numerators = Rational(fmpq_mat(whole))
        _require_symmetric(columns, whole, rows)
        _require_positive_definite(whole, self.image, rows, () if literal else columns)
        bits = max(whole[i, i].bit_length() for i in range(len(rows)))
        self.is_short = len(rows) ** 3 * bits <= EXACT_SOLVE_WORK

    @cached_property
    def matrix(self) -> Rational:
        """Put off, since reducing every entry can take longer than a solve in balls."""
        return Rational(self._numerators.value / self._denominator)

    def times(self, columns: Sequence[Column]) -> list[Column]:
        exact = [j for j, column in enumerate(columns) if column.plain and self.is_short]
        others = [j for j in range(len(columns)) if j not in exact]
        result: dict[int, Column] = {}
        if exact:
            solved = self.matrix.solve(_as_matrix([columns[j] for j in exact]))
            result.update(zip(exact, _as_columns(solved)))
        if others:
            right = _as_matrix([columns[j] for j in others])
            result.update(zip(others, _as_columns(Matrix(right.shape, self._solve, right))))
        return [result[j] for j in range(len(columns))]

    def _solve(self, right: FlintMatrix) -> FlintMatrix:
        """On a FLINT matrix of fractions or of balls."""
        if not isinstance(right, arb_mat):
            return self.matrix.value.solve(right)
        if self.image.floor and ctx.prec <= _MOST_REFINED_BITS:
            return self.image.solve(right, lambda x: arb_mat(self._numerators.value * x) / self._denominator)
        return self.matrix.ball(ctx.prec).solve(right, nonstop=True)

    def log_determinant(self) -> Exact:
        if self.is_short:
            return -evaluate(elementary.log, self.matrix.det())
        return Real(operator.neg, _LogDeterminant(None, self))

    def same_as(self, other: Weighting, columns: Sequence[Column]) -> bool:
        if isinstance(other, Covariance):
            return bool(self.matrix.value == other.matrix.value)
        return super().same_as(other, columns)

    def whitened(self, values: np.ndarray) -> np.ndarray:
        return np.linalg.solve(np.linalg.cholesky(self.image.floats), values)


class _LogDeterminant(Lazy):
    """Of a large covariance. Elimination in balls is slow, and so waits until more digits are wanted."""

    __slots__ = ()

    def _enclose(self, bits: int) -> arb:
        (V,) = self.args
        quick = V.image.log_determinant() if bits == FIRST_RUNG else None
        return V.matrix.ball(bits).det().log() if quick is None else quick

    def _compute(self) -> None:
        raise Inexact


class _Solved(Column):
    """The entries of a matrix of one row, as a column."""

    plain = False

    def __init__(self, entries: Matrix) -> None:
        self.entries, self.length = entries, entries.shape[1]

    def item(self, row: int) -> Exact:
        return self.entries[0, row]

    def take(self, rows: Rows) -> Column:
        return Selection(self, np.arange(self.length)[rows])

    def express(self, form: Form[Any]) -> Any:
        return form.product([form.scaled(np.ones(1, bool), Fraction(1))], self.entries)[form.rows, 0]


def _as_matrix(columns: Sequence[Column]) -> Matrix:
    return matrix([[column.item(row) for row in range(len(column))] for column in columns]).T


def _as_columns(entries: Matrix) -> list[Column]:
    if isinstance(entries, Rational):
        return [from_fractions(list(map(to_fraction, row))) for row in entries.value.transpose().tolist()]
    rows, width = entries.shape
    return [_Solved(entries.take(range(rows), [j]).T) for j in range(width)]


def _require_symmetric(columns: Sequence[Column], whole: fmpz_mat, rows: np.ndarray) -> None:
    if whole.transpose() == whole:
        return
    i, j = next((i, j) for i in range(len(rows)) for j in range(i) if whole[i, j] != whole[j, i])
    below, above = (f"{trimmed(to_decimal(v, 17)):g}" for v in (columns[j].item(i), columns[i].item(j)))
    raise ExactregError(
        f"The covariance is not symmetric: row {rows[i] + 1}, column {rows[j] + 1} holds {below}, but row "
        f"{rows[j] + 1}, column {rows[i] + 1} holds {above}. If rounding did that, pass (V + V.T) / 2."
    )


def _require_positive_definite(
    whole: fmpz_mat, image: FloatImage, rows: np.ndarray, rounded: Sequence[Column]
) -> None:
    """Floats settle the clear cases with a proof, and the leading minors settle the others."""
    size = len(rows)
    for i in range(size):
        if whole[i, i] <= 0:
            sign = "negative" if whole[i, i] else "zero"
            raise _not_definite(f"the variance in row {rows[i] + 1} is {sign}")
    if image.floor:
        return
    if image.is_in_range:
        noise = max((digits_of(column).storage for column in rounded), default=0.0)
        if noise and abs(image.least) <= 4 * size * noise:
            raise _not_definite(
                "it is singular to within the rounding of its entries, which were computed in floats. "
                "To take them as they are, use literal_rank=True"
            )
        direction = matrix([list(map(Fraction, np.linalg.eigh(image.correlations)[1][:, 0] * image.scales))])
        if (direction @ Rational(fmpq_mat(whole)) @ direction.T).entry(0, 0) < 0:
            raise _not_definite("it has a negative eigenvalue")
    if not whole.det():
        raise _not_definite("it is singular")
    if not is_positive_definite(whole):
        raise _not_definite("it has a negative eigenvalue")


def _not_definite(reason: str) -> ExactregError:
    return ExactregError(f"The covariance is not positive definite: {reason}.")


class FloatImage:
    """A symmetric matrix V with a positive diagonal, rounded and scaled to correlations."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self.floats = floats = np.array([column.floats() for column in columns])
        with np.errstate(all="ignore"):
            self.scales = floats.diagonal() ** -0.5
            self.correlations = floats * self.scales * self.scales[:, None]
        self.is_in_range = bool(np.isfinite(self.correlations).all() and floats.diagonal().min() > 2.0**-900)
        self.least = float(np.linalg.eigvalsh(self.correlations)[0]) if self.is_in_range else math.nan

    @cached_property
    def floor(self) -> float:
        """A proved positive bound below the eigenvalues of V, or 0 if floats find none.

        A Cholesky factor in floats is exact for a matrix within (n + 1) n roundings, in the 2-norm. So one
        that survives a larger shift, which also covers the rounding of the entries, is a proof.
        """
        if not self.least > 0:
            return 0.0
        size = len(self.floats)
        shift = self.least / 2 + 8 * size * (size + 2) * _ROUNDING
        try:
            factor = np.linalg.cholesky(self.correlations - shift * np.eye(size))
        except np.linalg.LinAlgError:
            return 0.0
        return float(self.least / 4 * self.floats.diagonal().min()) if np.isfinite(factor).all() else 0.0

    def log_determinant(self) -> arb | None:
        """Of V; None if floats do not suffice.

        For a triangular R with R V R' = I + E, it is log det(I + E) - 2 sum log R_ii. The first term is
        within the sum of squares of E of its trace, if that sum is below 1/4.
        """
        if not self.floor:
            return None
        R = np.tril(np.linalg.inv(np.linalg.cholesky(self.correlations)))
        form = AsDoubleDouble().at(slice(None))
        with np.errstate(all="ignore"):
            # Powers of two balance V without rounding, since a product's error goes by its largest entry.
            units = np.ldexp(1.0, np.frexp(self.scales)[1])
            V = DoubleDouble.stack([form.of(column) for column in self.columns])
            V = V * DoubleDouble(np.outer(units, units))
            R *= self.scales / units
            E = product(product(DoubleDouble(R), V), DoubleDouble(R.T)) - DoubleDouble(np.eye(len(R)))
            squares = 2 * float(((abs(E.high) + E.radius) ** 2).sum())  # Doubled, to cover its rounding.
        if not squares < 0.25:
            return None
        trace = sum(arb(high, radius) + low for high, low, radius in zip(*map(np.diagonal, E.parts())))
        return trace + arb(0, squares) - 2 * sum(arb(entry).log() for entry in R.diagonal() * units)

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.inv(self.correlations) * self.scales * self.scales[:, None]

    def solve(self, right: arb_mat, times: Callable[[fmpq_mat], arb_mat]) -> arb_mat:
        """By iterative refinement, within |residual| / floor. The floor is positive; `times` is by V."""
        solution, residual = arb_mat(right.nrows(), right.ncols()), right
        for _ in range(ctx.prec // _FEWEST_BITS_A_STEP):
            columns = residual.transpose().tolist()
            sizes = [sum((abs(v.mid()) for v in column), arb(0)).mid() for column in columns]
            if not any(size > sum(v.rad() for v in column) for size, column in zip(sizes, columns)):
                break
            units = [
                [float(v / size) if size > 0 else 0.0 for v in column] for size, column in zip(sizes, columns)
            ]
            rows = (self._inverse @ np.array(units).T).tolist()
            steps = fmpq_mat([[fmpq(*v.as_integer_ratio()) for v in row] for row in rows])
            stretch = arb_mat(np.diag(np.array(sizes, object)).tolist())
            solution += arb_mat(steps) * stretch
            residual -= times(steps) * stretch
        errors = [sum(v.abs_upper() for v in column) / self.floor for column in residual.transpose().tolist()]
        return solution + arb_mat([[error * arb(0, 1) for error in errors]] * right.nrows())
