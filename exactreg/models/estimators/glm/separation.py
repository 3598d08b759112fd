"""Directions in which the likelihood rises for ever.

Sign each row by the edge that its response is on, and take a row that is on no edge with both signs. There
is no maximum if some d has a'd >= 0 for all these rows a, and a'd > 0 for one.

Floats suggest the rows with a'd = 0. The direction is then taken from the exact null space of those, and its
sign in every other row is certified. If floats suggest nothing, rational arithmetic decides.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.dependencies import Provenance
from exactreg.arithmetic.forms import AsBalls
from exactreg.arithmetic.matrix import matrix
from exactreg.arithmetic.rank import decide_rank
from exactreg.errors import ExactregError, UndecidedError
from exactreg.models.estimators.glm.cones import SHORT_DIGITS, widest_direction
from exactreg.models.estimators.glm.divergence import diverging_rows, sparse_direction
from exactreg.models.estimators.glm.newton import Maximum, is_bounded
from exactreg.models.estimators.glm.sample import Sample, rationals
from exactreg.models.estimators.glm.start import MANY_STEPS, Search
from exactreg.numbers import to_decimal
from exactreg.numbers.precision import FIRST_RUNG, bits_for, working
from exactreg.numbers.rounding import trimmed

_IRRATIONAL_DIGITS = 60
_LEVEL = 1e-10  # Of the sizes of its terms: a sum in floats that is taken for zero.


@dataclass(frozen=True)
class _Separation:
    """The direction's entries other than zero, and the number of rows that it moves."""

    direction: Mapping[int, Fraction]
    count: int
    is_widest: bool = True  # Whether it is proved that no direction moves more.


def refuse_separation(sample: Sample, exhaustively: bool = False) -> None:
    """`exhaustively` leaves no separation unfound, but can take minutes on large data."""
    family, link = sample.likelihood.family, sample.likelihood.link
    edges = family.edges(sample.response).astype(int)
    if link.limits != (0, 1):
        edges = edges.clip(max=0)  # Under the log link, a probability of 1 lies at a finite predictor.
    if not edges.any() or link.is_power:
        return
    found = None
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError, UndecidedError):
        found = _decided(sample, edges) if exhaustively else _suggested(sample, edges)
    if found and found.count:
        raise ExactregError(_message(sample, found))


def _suggested(sample: Sample, edges: np.ndarray) -> _Separation | None:
    moved, point = diverging_rows(sample.axis_floats, edges)
    if not moved.any():
        return None
    # Relations among rational columns are found much sooner, and they are the usual cause.
    plain = [j for j, column in enumerate(sample.columns) if column.plain]
    is_worth_trying = 0 < len(plain) < len(sample.columns) and not moved.all()
    found = _certified(sample, edges, moved.copy(), point, plain) if is_worth_trying else None
    return found or _certified(sample, edges, moved, point, range(len(sample.columns)))


def _certified(
    sample: Sample, edges: np.ndarray, moved: np.ndarray, point: np.ndarray, usable: Sequence[int]
) -> _Separation | None:
    """A direction among the `usable` columns that moves these rows, or most of them, and no others."""
    X = sample.column_floats
    for _ in range(2):
        free = _null_space(sample.columns, usable, np.flatnonzero(~moved))
        if not free:
            return None
        null = np.zeros((X.size, len(free)))
        for k, vector in enumerate(free):
            null[list(vector), k] = list(map(float, vector.values()))
        rows = X.rows(moved)
        signed = (rows if moved.all() else rows @ null) * edges[moved, None]
        # A row can lie far out and yet be a combination of those that do not move.
        is_level = (abs(signed) <= (0 if moved.all() else abs(rows) @ abs(null) * _LEVEL)).all(axis=1)
        if not is_level.any():
            break
        moved[np.flatnonzero(moved)[is_level]] = False
    else:
        return None
    shares = sparse_direction(signed, sample.floats_for_columns(point) if moved.all() else None)
    if shares is None:
        return None
    direction = _combined(free, shares)
    columns = [sample.columns[j].take(np.flatnonzero(moved)) for j in direction]
    change = combinations(columns, matrix([[value] for value in direction.values()]).deferred())[0]
    if len(change.possible_zeros()) or (change.signs() != edges[moved]).any():
        return None
    kept = sorted(set(range(X.size)) - set(map(max, free)))
    return _Separation(direction, int(moved.sum()), _has_maximum(sample, np.flatnonzero(~moved), kept))


def _null_space(
    columns: Sequence[Column], usable: Sequence[int], rows: np.ndarray
) -> list[dict[int, Fraction]]:
    """Rational combinations that vanish at these rows. Each ends in a 1, at a column that no other has."""
    if not len(rows):
        return [{j: Fraction(1)} for j in usable]
    taken = [columns[j].take(rows) for j in usable]
    free = []
    for each in decide_rank(
        cross(taken), Provenance([frozenset()] * len(taken), len(rows), taken)
    ).dependencies:
        vector = {usable[j]: -value for j, value in each.coefficients.items() if isinstance(value, Fraction)}
        if len(vector) == len(each.coefficients):
            free.append({**vector, usable[each.column]: Fraction(1)})
    return free


def _combined(
    vectors: Sequence[Mapping[int, Fraction]], shares: Mapping[int, Fraction]
) -> dict[int, Fraction]:
    total: dict[int, Fraction] = {}
    for k, share in shares.items():
        for j, value in vectors[k].items():
            total[j] = total.get(j, Fraction(0)) + share * value
    return {j: total[j] for j in sorted(total) if total[j]}


def _has_maximum(sample: Sample, rows: np.ndarray, kept: Sequence[int]) -> bool:
    """Whether these rows alone are proved to have a maximum. No direction can then move any of them."""
    if not kept or not len(rows):
        return True
    weights, offset = (column and column.take(rows) for column in (sample.given_weights, sample.given_offset))
    columns = tuple(sample.columns[j].take(rows) for j in kept)
    part = replace(
        sample,
        columns=columns,
        response=sample.response.take(rows),
        given_weights=weights,
        given_offset=offset,
    )
    start = Search(part).found(MANY_STEPS)
    return start is not None and is_bounded(Maximum((len(kept), 1), None, part, start).ball(FIRST_RUNG))


def _decided(sample: Sample, edges: np.ndarray) -> _Separation:
    X = np.column_stack([_entries(column) for column in sample.columns])
    signed = np.vstack([X * np.where(edges < 0, -1, 1).astype(object)[:, None], -X[edges == 0]])
    return _Separation(*widest_direction(signed))


def _entries(column: Column) -> np.ndarray:
    if column.plain:
        return rationals(column)
    with working(bits := bits_for(_IRRATIONAL_DIGITS)), np.errstate(all="ignore"):
        return np.array([ball.mid().fmpq() for ball in AsBalls(bits).at(slice(None)).of(column)], object)


def _figure(value: Fraction) -> str:
    decimal = to_decimal(value, SHORT_DIGITS)
    if Fraction(decimal) == value:
        return f"{trimmed(decimal):+f}"
    is_short = max(abs(value.numerator), value.denominator) < 10**SHORT_DIGITS
    return f"{value.numerator:+}/{value.denominator}" if is_short else f"about {decimal:+g}"


def _message(sample: Sample, found: _Separation) -> str:
    direction, count, total = found.direction, found.count, len(sample.response)
    if sample.likelihood.link.limits == (0, 1):
        kind = "Complete separation" if count == total else "Quasi-complete separation"
        kind, limit = kind if found.is_widest else "Separation", "probabilities tend to 0 or 1"
    elif sample.likelihood.family.is_binomial:
        kind, limit = "Separation of failures", "probabilities tend to 0"
    else:
        kind, limit = "Separation of zero counts", "means tend to 0"
    moves = ", ".join(f"{sample.names[j]} {_figure(value)}" for j, value in direction.items())
    message = (
        f"{kind}: the likelihood has no maximum. It rises for ever as the coefficients move in the direction "
        f"[{moves}], and the fitted {limit} in {'' if found.is_widest else 'at least '}{count:,} of "
        f"{total:,} rows. Leave out a term or those rows, or merge levels."
    )
    if not all(sample.columns[j].plain for j in direction):
        message += f" Irrational columns were taken to {_IRRATIONAL_DIGITS} digits for this."
    return message
