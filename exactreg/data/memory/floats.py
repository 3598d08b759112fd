"""Float columns: typed ones are read as their decimals, computed ones bit for bit.

The test is the same throughout. If an integer m has at most 15 digits (6 in float32), 10**d is itself a
float, and the division m / 10**d gives x, then x is the float nearest to that decimal, and prints as it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from exactreg.arithmetic.columns import Scaled
from exactreg.arithmetic.integers import magnitude
from exactreg.arithmetic.threads import in_halves
from exactreg.data.scaling import narrowest_dtype, scaled_decimals, without_trailing_zeros
from exactreg.data.variables import Numeric, Origin, if_any
from exactreg.numbers.text import printed_parts, typed_limit

_BLOCK_VALUES = 1 << 16
_SAMPLE_ROWS = 48
_SECOND_SAMPLE_ROWS = 1024
# How far a column may exceed its sample and still fit the integers chosen for it.
_HEADROOM = 4


def read_floats(matrix: np.ndarray, origins: Sequence[Origin], floats: str) -> list[Numeric]:
    """Each column of a matrix of float16, float32 or float64. NaN is missing."""
    found = _read_fixed_point(matrix, _spread(matrix, _SAMPLE_ROWS)) if floats != "binary" else {}
    if others := [j for j in range(matrix.shape[1]) if j not in found]:
        for j, values, finite in zip(others, *_copy_columns(matrix, others)):
            missing = None if finite else _clear_missing(values, origins[j])
            found[j] = _read_column(values, missing, floats)
    return [found[j] for j in range(matrix.shape[1])]


@cache
def _exact_powers(dtype: np.dtype) -> np.ndarray:
    """The powers of ten that this type holds without error."""
    return np.array([10**d for d in range(23) if 5**d < 2 ** (np.finfo(dtype).nmant + 1)], dtype=dtype)


def _for_blocks(matrix: np.ndarray, columns: list[int], work: Callable[[slice, np.ndarray], None]) -> None:
    """Call work(rows, block) on cache-sized blocks of these columns, in two threads if they are many."""
    height = _block_rows(len(columns))
    chosen = slice(None) if len(columns) == matrix.shape[1] else columns

    def run(starts: Sequence[int]) -> None:
        with np.errstate(all="ignore"):
            for start in starts:
                rows = slice(start, start + height)
                work(rows, matrix[rows, chosen])

    starts = range(0, len(matrix) if columns else 0, height)
    in_halves(run, starts, len(matrix) * len(columns))


def _block_rows(width: int) -> int:
    return max(16, _BLOCK_VALUES // max(width, 1))


def _spread(values: np.ndarray, rows: int) -> np.ndarray:
    return values[:: max(1, len(values) // rows)]


def _guess_decimals(sample: list[float], dtype: np.dtype) -> tuple[int, float] | None:
    """The fewest decimals that seem to suit a sample of one column, and the largest integer they give."""
    limit, error, most = typed_limit(dtype), _relative_spacing(dtype), len(_exact_powers(dtype)) - 1
    places, power, peak = 0, 1.0, 0.0
    for size in map(abs, sample):
        if size > peak:
            peak = size
        # NaN fails each comparison, and so passes.
        while error * (scaled := size * power) < scaled % 1 < 1 - error * scaled:
            places, power = places + 1, power * 10
        if places > most or peak * power >= limit:
            return None
    return places, peak * power


@cache
def _relative_spacing(dtype: np.dtype) -> float:
    return float(np.finfo(dtype).eps)


def _read_fixed_point(matrix: np.ndarray, sample: np.ndarray) -> dict[int, Numeric]:
    """By position, the columns that have no more decimals, and not many more digits, than their sample."""
    guesses = enumerate(_guess_decimals(column, matrix.dtype) for column in sample.T.tolist())
    if not (suited := [(j, *guess) for j, guess in guesses if guess]):
        return {}
    columns, decimals, sizes = map(list, zip(*suited))
    shape = (len(columns), len(matrix))
    integers: np.ndarray = np.empty(shape, narrowest_dtype(max(sizes) * _HEADROOM))
    missing = np.zeros(shape, bool)
    incomplete, failed = np.zeros(len(columns), bool), np.zeros(len(columns), bool)
    # Laid out like a whole block, so that numpy runs one flat loop and not one for each row.
    powers = np.empty_like(matrix, shape=(min(len(matrix), _block_rows(len(columns))), len(columns)))
    powers[:] = [float(10**places) for places in decimals]

    def convert(rows: slice, block: np.ndarray) -> None:
        scaled = block * powers[: len(block)]
        rounded = np.rint(scaled, out=scaled).astype(integers.dtype)
        # Dividing what was stored also catches a value too large for the integer type.
        np.copyto(scaled, rounded, casting="unsafe")
        wrong = np.divide(scaled, powers[: len(block)], out=scaled) != block
        if np.count_nonzero(wrong):
            absent = np.isnan(block)
            rounded[wrong] = 0
            missing[:, rows] = absent.T
            incomplete[absent.any(axis=0)] = True
            failed[(wrong & ~absent).any(axis=0)] = True
        integers[:, rows] = rounded.T

    _for_blocks(matrix, columns, convert)
    limit = typed_limit(matrix.dtype)
    always_short = 256**integers.itemsize <= 2 * limit
    return {
        j: Numeric(
            Scaled(integers[i], Fraction(1, 10 ** decimals[i])),
            missing[i] if incomplete[i] else None,
            "decimal",
        )
        for i, j in enumerate(columns)
        if not failed[i] and (always_short or magnitude(integers[i]) < limit)
    }


def _copy_columns(matrix: np.ndarray, columns: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """A contiguous copy of each column, and whether it is finite throughout."""
    copies = np.empty((len(columns), len(matrix)), matrix.dtype)
    finite = np.ones(len(columns), bool)

    def copy(rows: slice, block: np.ndarray) -> None:
        if np.count_nonzero(is_finite := np.isfinite(block)) < block.size:
            finite[~is_finite.all(axis=0)] = False
        copies[:, rows] = block.T

    _for_blocks(matrix, columns, copy)
    return copies, finite


def _clear_missing(values: np.ndarray, origin: Origin) -> np.ndarray | None:
    """Put 0 in place of NaN and say where, or refuse infinity."""
    for row in np.flatnonzero(np.isinf(values))[:1].tolist():
        raise origin.refusal(row, float(values[row]), "is infinite. Correct it or mark it as missing.")
    missing = np.isnan(values)
    values[missing] = 0
    return if_any(missing)


def _read_column(values: np.ndarray, missing: np.ndarray | None, floats: str) -> Numeric:
    """Finite floats of any magnitudes."""
    limit = typed_limit(values.dtype)
    parts = None
    # A computed column nearly always shows it at once.
    if floats == "decimal" or (
        floats == "auto" and all(abs(printed_parts(v)[0]) < limit for v in values[:8])
    ):
        # A small sample misjudges a column that has long tails or is mostly zero.
        extremes = values.min(initial=0), values.max(initial=0)
        sample = np.append(_spread(values[values != 0], _SECOND_SAMPLE_ROWS), extremes)
        if found := _read_fixed_point(values[:, None], sample[:, None]):
            return replace(found[0], missing=missing)
        parts = _printed_decimals(values, limit if floats == "auto" else None)
    if parts is None:
        return Numeric(Scaled(values.astype(np.float64, copy=False)), missing, "binary")
    return Numeric(scaled_decimals(*parts), missing, "decimal")


def _printed_decimals(values: np.ndarray, limit: int | None) -> tuple[np.ndarray, np.ndarray] | None:
    """The mantissas and exponents that the values print as, or None once a mantissa reaches the limit."""
    powers, typed = _exact_powers(values.dtype), np.finfo(values.dtype).precision
    mantissas, exponents = np.empty((2, len(values)), np.int64)
    proved = np.empty(len(values), bool)

    def convert(rows: slice, block: np.ndarray) -> None:
        part = block[:, 0]
        places = typed - 1 - np.floor(np.log10(np.abs(part)))
        places = places.clip(1 - len(powers), len(powers) - 1).astype(np.int64)
        up, down = powers.take(places, mode="clip"), powers.take(-places, mode="clip")
        integers = np.rint(part * up / down)
        proved[rows] = (integers * down / up == part) & (np.abs(integers) < typed_limit(values.dtype))
        mantissas[rows], exponents[rows] = integers, -places

    _for_blocks(values[:, None], [0], convert)
    for row in np.flatnonzero(~proved):
        mantissas[row], exponents[row] = printed_parts(values[row])
        if limit and abs(mantissas[row]) >= limit:
            return None
    return without_trailing_zeros(mantissas, exponents)
