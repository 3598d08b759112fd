"""Making data whose fit is whole: y = Xb + e, with e a short integer vector orthogonal to X."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from exactreg.errors import ExactregError
from exactreg.exercises.draws import Draws, Integers

_POOL = 1_000
_SHORT_ERROR_ROWS = range(8, 13)  # Where one or two slopes always have short standard errors.
_LARGEST_PART = 12  # The largest numerator or denominator of such an error.
_LARGEST_DEVIATION = 9
_LARGEST_DENOMINATOR = 480  # Of the inverse, where it is built from orthogonal columns.
_LARGEST_VALUE = 50
_MOST_DISTINCT = 10
_ATTEMPTS = 5_000
_PATIENCE = 15  # The attempts after which a predictor may take one value fewer.
_CANDIDATES = 300
_SLOPE_DRAWS = 12

# The predictors' deviations from their means, one a row, and the residuals.
Design = tuple[Integers, Integers]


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
    """Small combinations of basis vectors with no entry beyond `largest`. There may be none."""
    reach = 1 + draws.below(max(largest // 2, 1), _POOL, 1)
    pool = (draws.below(2**30, _POOL, len(basis)) % (2 * reach + 1) - reach) @ basis
    return pool[(abs(pool).max(axis=1) <= largest) & (np.count_nonzero(pool, axis=1) >= fewest_nonzero)]


def squared_lengths(vectors: Integers | Sequence[Integers]) -> Integers:
    return np.square(vectors).sum(axis=-1)


def _distinct(vectors: Integers) -> Integers:
    """How many different values each vector has."""
    return 1 + np.count_nonzero(np.diff(np.sort(vectors)), axis=-1)


def made_up_columns(
    draws: Draws, rows: int, predictors: int, orthogonal: bool, signs: Sequence[int] | None = None
) -> list[list[int]]:
    """The predictors and then the response. `signs` are those of the slopes."""
    attempt = _with_short_errors if predictors <= 2 and rows in _SHORT_ERROR_ROWS else _from_orthogonal
    varied = min(-(-3 * rows // 4), _MOST_DISTINCT)
    for failures in range(_ATTEMPTS):
        fewest = max(varied - failures // _PATIENCE, min(varied, -(-rows // 2)))
        design = attempt(draws, rows, predictors, orthogonal, fewest)
        if design and (columns := _placed(draws, design, signs)) is not None:
            return columns[:, draws.order(rows)].tolist()
    raise ExactregError(f"No small data were found for {rows} rows. Try another seed, or more rows.")


def _placed(draws: Draws, design: Design, signs: Sequence[int] | None) -> Integers | None:
    """Choose slopes and means that keep every value positive and small, and no predictor near zero."""
    deviations, residuals = design
    size = len(deviations)
    for _ in range(_SLOPE_DRAWS):
        drawn = draws.signs(size)
        slopes = (drawn if signs is None else np.array(signs)) * np.array([1, 1, 2, 3])[draws.below(4, size)]
        centred = np.vstack([deviations, slopes @ deviations + residuals])
        margins = draws.below(14, size + 1)
        means = 2 + margins - centred.min(axis=1)
        # The response lies high, so that a prediction interval seldom reaches below zero.
        means[-1] = max(means[-1], _LARGEST_VALUE - margins[-1] - centred[-1].max())
        columns: Integers = centred + means[:, None]
        if means[-1] != slopes @ means[:-1] and columns.max() <= _LARGEST_VALUE:
            return columns
    return None


def _zero_sum_basis(rows: int) -> Integers:
    identity = np.eye(rows, dtype=np.int64)
    return identity[1:] - identity[:-1]


def _with_short_errors(
    draws: Draws, rows: int, predictors: int, orthogonal: bool, fewest_values: int
) -> Design | None:
    """Draw the residuals, then look among the columns orthogonal to them for roots that come out."""
    basis = _zero_sum_basis(rows)
    residuals = short_vectors(draws, basis, 6, rows - 2)[0]
    pool = short_vectors(draws, null_basis(basis, residuals), 7, rows - 2)
    pool = pool[_distinct(pool) >= fewest_values][:_CANDIDATES]
    rss, df, squares = int(residuals @ residuals), rows - predictors - 1, squared_lengths(pool)
    if predictors == 1:
        found = np.argwhere(_has_short_root(np.full_like(squares, rss), df * squares))
    else:
        products, both = pool @ pool.T, np.outer(squares, squares)
        is_fit = products == 0 if orthogonal else _is_correlated(products, both)
        # The two variances are in the ratio of the squared lengths, so the product of those is a square.
        first, second = np.nonzero(is_fit & np.isin(both, np.arange(squares.max(initial=0) + 1) ** 2))
        denominators = df * (both - products**2)[first, second]
        is_short = _has_short_root(rss * squares[first], denominators)
        is_short &= _has_short_root(rss * squares[second], denominators)
        is_unlike = is_short & (squares[first] != squares[second])  # Then the standard errors differ.
        found = np.column_stack([first, second])[is_unlike if is_unlike.any() else is_short]
    return (pool[found[draws.index(len(found))]], residuals) if len(found) else None


def _has_short_root(numerators: Integers, denominators: Integers) -> NDArray[np.bool_]:
    common, squares = np.gcd(numerators, denominators), np.arange(1, _LARGEST_PART + 1) ** 2
    return np.isin(numerators // common, squares) & np.isin(denominators // common, squares)


def _is_correlated(products: Integers, both_squares: Integers) -> NDArray[np.bool_]:
    """Whether the correlation lies between 0.2 and 0.9 in size."""
    return (25 * products**2 >= both_squares) & (100 * products**2 <= 81 * both_squares)


def _from_orthogonal(
    draws: Draws, rows: int, predictors: int, orthogonal: bool, fewest_values: int
) -> Design | None:
    """Add whole multiples of orthogonal columns, so that elimination has whole multipliers."""
    basis, denominator = _zero_sum_basis(rows), 1
    fewest_nonzero = min(rows // 2, rows - predictors - 1)
    chosen: list[Integers] = []
    for _ in range(predictors):
        is_final = orthogonal or not chosen
        pool = short_vectors(draws, basis, 7 if is_final else 5, fewest_nonzero)
        pool = pool[np.lcm(squared_lengths(pool), denominator) <= _LARGEST_DENOMINATOR]
        pool = pool[_distinct(pool) >= (fewest_values if is_final else 0)]
        if not len(pool):
            return None
        chosen.append(pool[0])
        basis, denominator = null_basis(basis, pool[0]), math.lcm(denominator, int(pool[0] @ pool[0]))
    residuals = short_vectors(draws, basis, 6, fewest_nonzero)
    deviations = np.array(chosen) if orthogonal else _correlated(draws, np.array(chosen), fewest_values)
    return None if deviations is None or not len(residuals) else (deviations, residuals[0])


def _correlated(draws: Draws, columns: Integers, fewest_values: int) -> Integers | None:
    size = len(columns)
    mixed: Integers = columns + np.tril(draws.below(3, _CANDIDATES, size, size) - 1, -1) @ columns
    squares = squared_lengths(mixed)
    pairs = _is_correlated(mixed @ mixed.transpose(0, 2, 1), squares[:, :, None] * squares[:, None, :])
    is_fit = pairs.sum(axis=(1, 2)) == size * (size - 1)
    is_fit &= abs(mixed).max(axis=(1, 2)) <= _LARGEST_DEVIATION
    found = mixed[is_fit & (_distinct(mixed).min(axis=1) >= fewest_values)]
    return found[0] if len(found) else None
