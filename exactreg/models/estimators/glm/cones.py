"""The widest direction of a cone, in rational arithmetic. It is slow, but floats cannot mislead it."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

from exactreg.numbers import to_decimal
from exactreg.numbers.rational import to_fmpq, to_fraction

SHORT_DIGITS = 12


def widest_direction(rows: np.ndarray) -> tuple[dict[int, Fraction], int]:
    """A d with a'd >= 0 in all rows a and a'd > 0 in as many as any has, and their number.

    It is given by its entries other than zero, of which none could be spared.
    """
    peaks = abs(rows).max(axis=0)
    scaled = rows / peaks
    rough = scaled.astype(float)
    used = list(range(rows.shape[1]))
    direction, count = _widest(_Rows(scaled, rough))
    if not count:
        return {}, 0
    for j in reversed(range(len(used))):
        if fewer := [k for k in used if k != j]:
            other, reached = _widest(_Rows(scaled[:, fewer], rough[:, fewer]))
            if reached == count:
                used, direction = fewer, other
    return dict(zip(used, _shortened(rows[:, used], direction / peaks[used]))), count


class _Rows:
    """Rational rows, and floats near them that only suggest which row to try next."""

    def __init__(self, entries: np.ndarray, rough: np.ndarray) -> None:
        self.entries, self.rough, self.matrix = entries, rough, fmpq_mat(entries.tolist())

    def times(self, direction: np.ndarray) -> np.ndarray:
        return _flat(self.matrix * _as_column(direction))

    def violated(self, direction: np.ndarray) -> int | None:
        """A row with a'd < 0."""
        if not any(direction):
            return None
        guess = int((self.rough @ (direction / abs(direction).max()).astype(float)).argmin())
        if self.entries[guess] @ direction < 0:
            return guess
        products = self.times(direction)
        return int(products.argmin()) if (products < 0).any() else None


def _flat(matrix: fmpq_mat) -> np.ndarray:
    return np.fromiter(matrix.entries(), object)


def _as_column(vector: np.ndarray) -> fmpq_mat:
    return fmpq_mat(len(vector), 1, vector.tolist())


def _widest(rows: _Rows) -> tuple[np.ndarray, int]:
    """A direction with a'd > 0 in as many rows as any has, and their number."""
    direction = np.full(rows.entries.shape[1], fmpq(0), object)
    level = np.ones(len(rows.entries), bool)
    while level.any():
        more = _nearest_direction(rows, rows.entries[level].sum(axis=0))
        if not any(more):
            break
        direction = direction + more / abs(more).max()
        level[level] = rows.times(more)[level] == 0
    return direction, int((~level).sum())


def _nearest_direction(rows: _Rows, target: np.ndarray) -> np.ndarray:
    """The d nearest to the target with all a'd >= 0, by Lawson and Hanson's non-negative least squares.

    It is the shortest target + sum(m_i a_i) with m >= 0, and is zero only if no such d has target'd > 0.
    """
    active: list[int] = []
    shares, direction = np.empty(0, object), target
    while (row := rows.violated(direction)) is not None:
        active, shares = [*active, row], np.append(shares, np.array([fmpq(0)], object))
        while True:
            chosen = fmpq_mat(rows.entries[active].tolist())
            best = -_flat((chosen * chosen.transpose()).solve(chosen * _as_column(target)))
            if (best > 0).all():
                break
            reach = min(now / (now - then) for now, then in zip(shares, best) if then <= 0)
            shares = shares + (best - shares) * reach
            active, shares = [i for i, share in zip(active, shares) if share > 0], shares[shares > 0]
        shares, direction = best, target + best @ rows.entries[active]
    return direction


def _shortened(signed: np.ndarray, direction: np.ndarray) -> Sequence[Fraction]:
    """The same separation in as few digits as will give it."""
    rows = fmpq_mat(signed.tolist())
    exact = [to_fraction(entry / abs(direction[-1])) for entry in direction]

    def signs(entries: Sequence[Fraction]) -> tuple[list[bool], bool]:
        products = _flat(rows * fmpq_mat([[to_fmpq(entry)] for entry in entries]))
        return (products > 0).tolist(), bool((products < 0).any())

    wanted = signs(exact)
    for digits in range(1, SHORT_DIGITS + 1):
        if signs(short := [Fraction(to_decimal(entry, digits)) for entry in exact]) == wanted:
            return short
    return exact
