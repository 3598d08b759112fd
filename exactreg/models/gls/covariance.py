"""A covariance matrix given in full: its checks, and its inverse as a weighting."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import fmpq_mat

from exactreg.arithmetic.columns import Column, Scaled, combinations, from_fractions
from exactreg.arithmetic.forms import AsRationals
from exactreg.arithmetic.matrix import Matrix, Rational, matrix
from exactreg.errors import ExactregError
from exactreg.models.gls.definite import FloatImage
from exactreg.models.weighting import Weighting
from exactreg.numbers import Exact, elementary, to_decimal
from exactreg.numbers.rational import to_fraction
from exactreg.numbers.real import evaluate

MAX_ROWS = 2_000
# The cube of the rows, times the bits of an entry: an exact solve of this size takes about a second.
EXACT_SOLVE_WORK = 300_000_000


class Covariance(Weighting):
    """W is the inverse of a symmetric positive definite matrix V."""

    method = "Generalised least squares"
    description = "a given covariance"
    is_identity = is_diagonal = False

    def __init__(self, columns: Sequence[Column], rows: np.ndarray, literal: bool) -> None:
        """V is the part of `columns` that belongs to these rows of the data."""
        columns = [columns[j].take(rows) for j in rows]
        form = AsRationals().at(slice(None))
        self.matrix = Rational(fmpq_mat([list(form.of(column)) for column in columns]).transpose())
        self.image = FloatImage(np.array([column.floats() for column in columns]))
        _require_symmetric(self.matrix, rows)
        noise = 0.0 if literal else max(column.noise for column in columns)
        _require_positive_definite(self.matrix, self.image, rows, noise)
        whole = self.matrix.value.numer_denom()[0]
        bits = max(whole[i, i].bit_length() for i in range(len(rows)))
        self.is_short = len(rows) ** 3 * bits <= EXACT_SOLVE_WORK

    def times(self, columns: Sequence[Column]) -> list[Column]:
        exact = [j for j, column in enumerate(columns) if column.plain and self.is_short]
        others = [j for j in range(len(columns)) if j not in exact]
        result: dict[int, Column] = {}
        if exact:
            solved = self.matrix.solve(_as_matrix([columns[j] for j in exact]))
            result.update(zip(exact, _as_columns(solved)))
        if others:
            right = _as_matrix([columns[j] for j in others])
            result.update(zip(others, _as_columns(Matrix(right.shape, self.image.solve, self.matrix, right))))
        return [result[j] for j in range(len(columns))]

    def log_determinant(self) -> Exact:
        determinant = self.matrix.det() if self.is_short else Matrix.det(self.matrix)
        return -evaluate(elementary.log, determinant)

    def whitened(self, values: np.ndarray) -> np.ndarray:
        return np.linalg.solve(np.linalg.cholesky(self.image.floats), values)


def _as_matrix(columns: Sequence[Column]) -> Matrix:
    return matrix([[column.item(row) for row in range(len(column))] for column in columns]).T


def _as_columns(entries: Matrix) -> list[Column]:
    if isinstance(entries, Rational):
        return [from_fractions(list(map(to_fraction, row))) for row in entries.value.transpose().tolist()]
    return combinations([Scaled(unit) for unit in np.eye(entries.shape[0], dtype=bool)], entries)


def _require_symmetric(V: Rational, rows: np.ndarray) -> None:
    if V.value.transpose() == V.value:
        return
    i, j = next((i, j) for i in range(len(rows)) for j in range(i) if V.value[i, j] != V.value[j, i])
    below, above = (f"{to_decimal(value, 17).normalize():g}" for value in (V[i, j], V[j, i]))
    raise ExactregError(
        f"The covariance is not symmetric: row {rows[i] + 1}, column {rows[j] + 1} holds {below}, but row "
        f"{rows[j] + 1}, column {rows[i] + 1} holds {above}. If rounding did that, pass (V + V.T) / 2."
    )


def _require_positive_definite(V: Rational, image: FloatImage, rows: np.ndarray, noise: float) -> None:
    """Floats settle the clear cases with a proof, and the leading minors settle the others."""
    size = len(rows)
    for i in range(size):
        if V.value[i, i] <= 0:
            sign = "negative" if V.value[i, i] else "zero"
            raise _not_definite(f"the variance in row {rows[i] + 1} is {sign}")
    if image.floor:
        return
    if image.is_in_range:
        if noise and abs(image.least) <= 4 * size * noise:
            raise _not_definite(
                "it is singular to within the rounding of its entries, which were computed in floats. "
                "To take them as they are, use literal_rank=True"
            )
        direction = matrix([list(map(Fraction, np.linalg.eigh(image.correlations)[1][:, 0] * image.scales))])
        if (direction @ V @ direction.T).entry(0, 0) < 0:
            raise _not_definite("it has a negative eigenvalue")
    whole = V.value.numer_denom()[0]
    if not whole.det():
        raise _not_definite("it is singular")
    permutation, _, _, minors = whole.fflu()
    if not permutation.is_one() or any(minors[i, i] <= 0 for i in range(size)):
        raise _not_definite("it has a negative eigenvalue")


def _not_definite(reason: str) -> ExactregError:
    return ExactregError(f"The covariance is not positive definite: {reason}.")
