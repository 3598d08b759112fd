"""Directions in which the likelihood rises for ever, found in rational arithmetic.

Sign each row by the edge that its response is on, and take a row that is on no edge with both signs. There
is no maximum exactly if some d has a'd >= 0 for all these rows a, and a'd > 0 for one.
That holds for any link under which the mean rises from one edge to the other, as under the canonical one.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.forms import AsBalls
from exactreg.errors import ExactregError
from exactreg.models.estimators.glm.sample import Sample, rationals
from exactreg.numbers import to_decimal
from exactreg.numbers.precision import bits_for, working
from exactreg.numbers.rational import to_fmpq, to_fraction
from exactreg.numbers.rounding import trimmed

_IRRATIONAL_DIGITS = 60
_SHORT_DIGITS = 12


def refuse_separation(sample: Sample) -> None:
    family, link = sample.likelihood.family, sample.likelihood.link
    edges = family.edges(sample.response).astype(int)
    if link.limits != (0, 1):
        edges = edges.clip(max=0)  # Under the log link, a probability of 1 lies at a finite predictor.
    if not edges.any() or link.is_power:
        return
    X = np.column_stack([_entries(column) for column in sample.columns])
    peaks = abs(X).max(axis=0)
    signed = np.vstack([X * np.where(edges < 0, -1, 1).astype(object)[:, None], -X[edges == 0]])
    scaled = signed / peaks
    rough = scaled.astype(float)
    used = list(range(X.shape[1]))
    direction, count = _widest(_Rows(scaled, rough))
    if not count:
        return
    for j in reversed(range(len(used))):  # Leave out each column that the separation does not need.
        if fewer := [k for k in used if k != j]:
            other, reached = _widest(_Rows(scaled[:, fewer], rough[:, fewer]))
            if reached == count:
                used, direction = fewer, other
    shortest = _shortened(signed[:, used], direction / peaks[used])
    raise ExactregError(_message(sample, dict(zip(used, shortest)), count))


def _entries(column: Column) -> np.ndarray:
    if column.plain:
        return rationals(column)
    with working(bits := bits_for(_IRRATIONAL_DIGITS)), np.errstate(all="ignore"):
        return np.array([ball.mid().fmpq() for ball in AsBalls(bits).at(slice(None)).of(column)], object)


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
    for digits in range(1, _SHORT_DIGITS + 1):
        if signs(short := [Fraction(to_decimal(entry, digits)) for entry in exact]) == wanted:
            return short
    return exact


def _figure(value: Fraction) -> str:
    decimal = to_decimal(value, _SHORT_DIGITS)
    if Fraction(decimal) == value:
        return f"{trimmed(decimal):+f}"
    is_short = max(abs(value.numerator), value.denominator) < 10**_SHORT_DIGITS
    return f"{value.numerator:+}/{value.denominator}" if is_short else f"about {decimal:+g}"


def _message(sample: Sample, direction: dict[int, Fraction], count: int) -> str:
    total = len(sample.response)
    if sample.likelihood.link.limits == (0, 1):
        kind = "Complete separation" if count == total else "Quasi-complete separation"
        limit = "probabilities tend to 0 or 1"
    elif sample.likelihood.family.is_binomial:
        kind, limit = "Separation of failures", "probabilities tend to 0"
    else:
        kind, limit = "Separation of zero counts", "means tend to 0"
    moves = ", ".join(f"{sample.names[j]} {_figure(value)}" for j, value in direction.items())
    message = (
        f"{kind}: the likelihood has no maximum. It rises for ever as the coefficients move in the direction "
        f"[{moves}], and the fitted {limit} in {count:,} of {total:,} rows. "
        "Leave out a term or those rows, or merge levels."
    )
    if not all(sample.columns[j].plain for j in direction):
        message += f" Irrational columns were taken to {_IRRATIONAL_DIGITS} digits for this."
    return message
