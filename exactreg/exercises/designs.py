"""Making data whose fit is whole: y = Xb + e, with e a short integer vector orthogonal to X.

The draws are seeded and use no float, so every machine makes the same data.
"""

import hashlib
import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactreg.errors import ExactregError

Integers: TypeAlias = NDArray[np.int64]
_POOL = 400
_SHORT_ERROR_ROWS = range(8, 13)  # Where one or two slopes always have short standard errors.
_LARGEST_PART = 12  # The largest numerator or denominator of such an error.
_LARGEST_DEVIATION = 5
_LARGEST_DENOMINATOR = 240  # Of the inverse, where it is built from orthogonal columns.
_LARGEST_RESPONSE = 50
_ATTEMPTS = 5_000
_CANDIDATES = 120

# The predictors' deviations from their means, one a row, and the residuals.
Design = tuple[Integers, Integers]


class Draws:
    """Numbers from a hash, since library generators may change between versions."""

    def __init__(self, key: str) -> None:
        self._key, self._calls = key, 0

    def below(self, bound: int, *shape: int) -> Integers:
        self._calls += 1
        stream = hashlib.shake_128(f"{self._key}/{self._calls}".encode()).digest(4 * int(np.prod(shape)))
        return np.frombuffer(stream, "<u4").astype(np.int64).reshape(shape) % bound

    def index(self, bound: int) -> int:
        return int(self.below(bound, 1)[0])

    def signs(self, *shape: int) -> Integers:
        return 2 * self.below(2, *shape) - 1

    def order(self, length: int) -> Integers:
        return np.argsort(self.below(2**31, length), kind="stable")


def null_basis(basis: Integers, vector: Integers) -> Integers:
    """A short basis of the part of a lattice that is orthogonal to a vector, by Euclid's algorithm."""
    while np.count_nonzero(products := basis @ vector) > 1:
        pivot = min(np.flatnonzero(products).tolist(), key=lambda i: abs(products[i]))
        basis = basis - np.outer(_nearest_multiples(products, pivot), basis[pivot])
    return _shortened(basis[products == 0])


def _nearest_multiples(products: Integers, pivot: int) -> Integers:
    """Each over the pivot's, with halves rounded towards zero so that reductions end."""
    size = abs(products[pivot])
    multiples = np.sign(products * products[pivot]) * ((2 * abs(products) + size - 1) // (2 * size))
    multiples[pivot] = 0
    return multiples


def _shortened(basis: Integers) -> Integers:
    """Lagrange's reduction of every pair. FLINT's LLL rounds in floats, and may vary by machine."""
    while True:
        before = basis
        for i in range(len(basis)):
            basis = basis - np.outer(_nearest_multiples(basis @ basis[i], i), basis[i])
        if np.array_equal(basis, before):
            return basis


def short_vectors(draws: Draws, basis: Integers, largest: int, fewest_nonzero: int) -> Integers:
    """Sums of basis vectors with no entry beyond `largest`. There may be none."""
    density = 2 + draws.below(7, _POOL, 1)
    chosen = draws.below(10, _POOL, len(basis)) < density
    pool = (draws.signs(_POOL, len(basis)) * chosen) @ basis
    return pool[(abs(pool).max(axis=1) <= largest) & (np.count_nonzero(pool, axis=1) >= fewest_nonzero)]


def squared_lengths(vectors: Integers | Sequence[Integers]) -> Integers:
    return np.square(vectors).sum(axis=1)


def made_up_columns(draws: Draws, rows: int, predictors: int, orthogonal: bool) -> list[list[int]]:
    """The predictors and then the response."""
    attempt = _with_short_errors if predictors <= 2 and rows in _SHORT_ERROR_ROWS else _from_orthogonal
    for _ in range(_ATTEMPTS):
        if design := attempt(draws, rows, predictors, orthogonal):
            deviations, residuals = design
            slopes = draws.signs(predictors) * (1 + draws.below(3, predictors))
            centred = np.vstack([deviations, slopes @ deviations + residuals])
            means = draws.below(4, predictors + 1) - centred.min(axis=1)
            columns = centred + means[:, None]
            if means[-1] != slopes @ means[:-1] and columns.max() <= _LARGEST_RESPONSE:
                return columns[:, draws.order(rows)].tolist()
    raise ExactregError(f"No small data were found for {rows} rows. Try another seed, or more rows.")


def _zero_sum_basis(rows: int) -> Integers:
    identity = np.eye(rows, dtype=np.int64)
    return identity[1:] - identity[:-1]


def _with_short_errors(draws: Draws, rows: int, predictors: int, orthogonal: bool) -> Design | None:
    """Draw the residuals, then look among the columns orthogonal to them for roots that come out."""
    basis = _zero_sum_basis(rows)
    residuals = short_vectors(draws, basis, 3, rows - 3)[0]
    pool = short_vectors(draws, null_basis(basis, residuals), 4, rows - 3)[:_CANDIDATES]
    rss, df, squares = int(residuals @ residuals), rows - predictors - 1, squared_lengths(pool)
    if predictors == 1:
        found = np.argwhere(_has_short_root(np.full_like(squares, rss), df * squares))
    else:
        products, both = pool @ pool.T, np.outer(squares, squares)
        first, second = np.nonzero(products == 0 if orthogonal else _is_correlated(products, both))
        denominators = df * (both - products**2)[first, second]
        is_short = _has_short_root(rss * squares[first], denominators)
        is_short &= _has_short_root(rss * squares[second], denominators)
        found = np.column_stack([first, second])[is_short]
    return (pool[found[draws.index(len(found))]], residuals) if len(found) else None


def _has_short_root(numerators: Integers, denominators: Integers) -> NDArray[np.bool_]:
    common, squares = np.gcd(numerators, denominators), np.arange(1, _LARGEST_PART + 1) ** 2
    return np.isin(numerators // common, squares) & np.isin(denominators // common, squares)


def _is_correlated(products: Integers, both_squares: Integers) -> NDArray[np.bool_]:
    """Whether the correlation lies between 0.2 and 0.9 in size."""
    return (25 * products**2 >= both_squares) & (100 * products**2 <= 81 * both_squares)


def _from_orthogonal(draws: Draws, rows: int, predictors: int, orthogonal: bool) -> Design | None:
    """Add whole multiples of orthogonal columns, so that elimination has whole multipliers."""
    basis, denominator = _zero_sum_basis(rows), 1
    fewest_nonzero = min(rows // 2, rows - predictors - 1)
    chosen: list[Integers] = []
    for _ in range(predictors):
        pool = short_vectors(draws, basis, 3, fewest_nonzero)
        pool = pool[np.lcm(squared_lengths(pool), denominator) <= _LARGEST_DENOMINATOR]
        if not len(pool):
            return None
        chosen.append(pool[0])
        basis, denominator = null_basis(basis, pool[0]), math.lcm(denominator, int(pool[0] @ pool[0]))
    residuals = short_vectors(draws, basis, 4, fewest_nonzero)
    deviations = np.array(chosen) if orthogonal else _correlated(draws, np.array(chosen))
    return None if deviations is None or not len(residuals) else (deviations, residuals[0])


def _correlated(draws: Draws, columns: Integers) -> Integers | None:
    size = len(columns)
    for mixture in draws.below(3, _CANDIDATES, size, size) - 1:
        mixed = columns + np.tril(mixture, -1) @ columns
        squares = squared_lengths(mixed)
        pairs = _is_correlated(mixed @ mixed.T, np.outer(squares, squares))
        if pairs.sum() == size * (size - 1) and abs(mixed).max() <= _LARGEST_DEVIATION:
            return mixed
    return None
