"""Cross-products of scaled columns that are cheaper to add up by group than to multiply row by row.

Those are the dummies of a factor, with at most one entry in each row, and high powers of few distinct values.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain

import numpy as np
from flint import fmpz

from exactreg.arithmetic.columns import Power, Scaled, chunks
from exactreg.arithmetic.integers import fitted
from exactreg.arithmetic.limbs import LIMB_BITS, MAX_LIMBS, Limbs, limb_cross
from exactreg.arithmetic.matrix import ScaledMatrix
from exactreg.arithmetic.shifted import Shifted
from exactreg.arithmetic.threads import in_halves

_FEWEST_ROWS = 1024
_FEWEST_DISJOINT = 32  # BLAS is quicker on fewer.
_SAMPLE_ROWS = 256
_SPARSE = 4  # Rows for each one that is not zero, or for each distinct value.
_ROWS_PER_WORD = 1 << (60 - 2 * LIMB_BITS)
_BUFFER_ENTRIES = 1 << 22


@dataclass(frozen=True, eq=False)
class _Groups:
    """In a row of group g, column `places[g]` has `limbs * factors[g]`, and the other columns have zero."""

    codes: np.ndarray  # The group of each row.
    places: np.ndarray
    limbs: Limbs
    factors: np.ndarray | None = None


class _Side:
    """Some columns, sorted into dense ones and groups. Their sums are in units of `scales`."""

    def __init__(self, columns: Sequence[Scaled]) -> None:
        self.groups = [*_disjoint(columns), *_repeated(columns)] if len(columns[0]) >= _FEWEST_ROWS else []
        units = {j: each.limbs.scale for each in self.groups for j in each.places.tolist()}
        dense = [j for j in range(len(columns)) if j not in units]
        cut = in_halves(lambda some: [Limbs(columns[j]) for j in some], dense, len(dense) * len(columns[0]))
        self.dense = dict(zip(dense, chain(*cut)))
        self.scales = [
            self.dense[j].scale if j in self.dense else c.scale * units[j] for j, c in enumerate(columns)
        ]

    def dense_as_groups(self, length: int) -> list[_Groups]:
        codes = np.zeros(length, np.intp)
        return [_Groups(codes, np.array([j]), limbs) for j, limbs in self.dense.items()]


def scaled_cross(left: Sequence[Scaled], right: Sequence[Scaled] | None = None) -> ScaledMatrix:
    """The exact matrix left' right, or left' left."""
    sides = [_Side(side) for side in ([left] if right is None else [left, right])]
    a, b = sides[0], sides[-1]
    if a.dense and b.dense:
        wholes = limb_cross([list(side.dense.values()) for side in sides])
        wholes = fitted(wholes) if wholes.dtype == object else wholes
    if a.groups or b.groups:
        blocks = list(_group_blocks(a, b, len(left[0])))
        if a.dense and b.dense:
            blocks.append((np.ix_(list(a.dense), list(b.dense)), wholes))
        dtype = np.result_type(np.int64, *(sums for _, sums in blocks))
        wholes = np.zeros((len(a.scales), len(b.scales)), dtype)
        for place, sums in blocks:
            wholes[place] = sums
    if not (all(a.scales) and all(b.scales)):
        wholes[[not scale for scale in a.scales]] = wholes[:, [not scale for scale in b.scales]] = 0
    return ScaledMatrix(wholes, *([scale or Fraction(1) for scale in side.scales] for side in (a, b)))


def _group_blocks(a: _Side, b: _Side, length: int) -> Iterator[tuple[tuple[np.ndarray, ...], np.ndarray]]:
    """The places and values of all sums that involve a group."""
    dense = b.dense_as_groups(length)
    for i, groups in enumerate(a.groups):
        for other in [*dense, *b.groups[i if a is b else 0 :]]:
            place, sums = _group_cross(groups, other)
            yield place, sums
            if a is b:
                yield place[::-1], sums
    if a is not b:
        yield from (_group_cross(each, other) for each in a.dense_as_groups(length) for other in b.groups)


def _group_cross(a: _Groups, b: _Groups) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    met, codes = np.unique(a.codes.astype(np.int64) * len(b.places) + b.codes, return_inverse=True)
    sums = _sums_by_code(codes, len(met), a.limbs, b.limbs)
    in_a, in_b = np.divmod(met, len(b.places))
    for side, group in ((a, in_a), (b, in_b)):
        if side.factors is not None:
            sums = sums * side.factors[group]
    width = b.places.max() + 1
    places, codes = np.unique(a.places[in_a].astype(np.int64) * width + b.places[in_b], return_inverse=True)
    totals = np.zeros(len(places), object)
    np.add.at(totals, codes, sums)
    return np.divmod(places, width), fitted(np.array(list(map(int, totals)), object))


def _sums_by_code(codes: np.ndarray, count: int, a: Limbs, b: Limbs) -> np.ndarray:
    total = np.zeros(count, object)
    for rows in chunks(len(codes), min(_ROWS_PER_WORD, _BUFFER_ENTRIES // (a.count + b.count))):
        rights = b.cut(rows)
        for i, left in enumerate(a.cut(rows)):
            for j, right in enumerate(rights):
                sums = np.zeros(count, np.int64)
                np.add.at(sums, codes[rows], left * right)
                total += sums.astype(object) << LIMB_BITS * (i + j)
    return total


def _disjoint(columns: Sequence[Scaled]) -> Iterator[_Groups]:
    """Each long run of columns that share no row, merged into one."""
    if len(columns) < _FEWEST_DISJOINT:
        return
    for run in _disjoint_runs(columns):
        if len(run) >= _FEWEST_DISJOINT:
            merged = np.zeros_like(columns[min(run)].values)
            codes = np.zeros(len(merged), np.intp)
            for code, (j, rows) in enumerate(run.items()):
                codes[rows], merged[rows] = code, columns[j].values[rows]
            yield _Groups(codes, np.array(list(run)), Limbs(Scaled(merged)))


def _disjoint_runs(columns: Sequence[Scaled]) -> Iterator[dict[int, np.ndarray]]:
    """Sparse columns of one type, by position, with the rows where they are not zero."""
    run: dict[int, np.ndarray] = {}
    taken, dtype = np.zeros(len(columns[0]), bool), None
    for j, column in enumerate(columns):
        if isinstance(column, Power | Shifted):
            continue
        sample = column.values[:: len(column) // _SAMPLE_ROWS]
        if _SPARSE * np.count_nonzero(sample) > len(sample):
            continue
        rows = np.flatnonzero(column.values.astype(bool, copy=False))
        if run and (column.values.dtype != dtype or taken[rows].any()):
            yield run
            run, taken[:] = {}, False
        run[j], taken[rows], dtype = rows, True, column.values.dtype
    yield run


def _repeated(columns: Sequence[Scaled]) -> Iterator[_Groups]:
    """Each long power of few distinct values, raised once for each."""
    for j, column in enumerate(columns):
        if isinstance(column, Power) and column.bits > MAX_LIMBS * LIMB_BITS:
            bases, codes = np.unique(column.base.values, return_inverse=True)
            if _SPARSE * len(bases) <= len(column):
                powers = np.array([fmpz(int(base)) ** column.exponent for base in bases.tolist()], object)
                ones = Limbs(Scaled(np.ones(len(column), bool)))
                yield _Groups(codes, np.full(len(bases), j), ones, powers)
