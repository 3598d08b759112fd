"""A search in floats for a separating direction. It only suggests one, and no proof rests on it."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from exactreg.models.estimators.glm.floats import FloatColumns
from exactreg.numbers import to_decimal

_STEPS, _HALVINGS = 100, 40
_SETTLED = 1e-5
_FAR = 16  # A logit beyond which a row hardly counts.
_DAMPING = 1e-13  # Keeps the information invertible as rows cease to count.
_CLEAR = 1e-12  # Of the sizes of its terms: a sum whose sign floats can tell.
_FEW_COLUMNS = 8
_PRUNING_WORK = 10**8  # Rows times columns squared.


def diverging_rows(X: FloatColumns, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose predictors seem to run off towards their edges, and the last coefficients.

    Newton's method minimises the logistic loss of the rows on an edge, and half the square of the others.
    """
    is_inside = edges == 0
    sides, any_inside = np.where(is_inside, 1.0, edges), is_inside.any()

    def loss(margins: np.ndarray) -> float:
        losses = np.log1p(np.exp(-abs(margins))) - np.minimum(margins, 0)
        return float((np.where(is_inside, margins**2 / 2, losses) if any_inside else losses).sum())

    point, margins = np.zeros(X.size), np.zeros(len(edges))
    least = loss(margins)
    for _ in range(_STEPS):
        pulls = 1 / (1 + np.exp(margins))
        weights = pulls * (1 - pulls)
        pulls[is_inside], weights[is_inside] = -margins[is_inside], 1
        information = X.gram(weights)
        information.flat[:: X.size + 1] *= 1 + _DAMPING
        information.flat[:: X.size + 1] += np.finfo(float).tiny
        step = np.linalg.solve(information, X.sums(pulls * sides))
        change = X.times(step) * sides
        if ((is_far := margins > _FAR) | (abs(change) < _SETTLED)).all():
            return is_far & ~is_inside, point
        for _ in range(_HALVINGS):
            if (lower := loss(margins + change)) <= least * (1 + _CLEAR):
                break
            step, change = step / 2, change / 2
        else:
            break
        point, margins, least = point + step, margins + change, lower
        if not any_inside and (margins > _SETTLED).all():
            return ~is_inside, point
    return np.zeros(len(edges), bool), point


def sparse_direction(rows: np.ndarray, known: np.ndarray | None = None) -> dict[int, Fraction] | None:
    """A d with a'd > 0 in all rows a, with few entries and short ones. `known` is any such d."""
    used = list(range(rows.shape[1]))
    direction = _direction(rows, used) if known is None else known
    if direction is None:
        return None
    if rows.size * len(used) <= _PRUNING_WORK:
        used, direction = _pruned(rows, direction)
    chosen, direction = rows[:, used], direction / abs(direction[np.flatnonzero(direction)[-1]])
    for digits in range(1, 18):
        short = [Fraction(to_decimal(entry, digits)) for entry in direction.tolist()]
        if _separates(chosen, np.array(short, float)):
            break
    return dict(zip(used, short))


def _separates(rows: np.ndarray, direction: np.ndarray) -> bool:
    return bool((rows @ direction > abs(rows) @ abs(direction) * _CLEAR).all())


def _direction(rows: np.ndarray, used: Sequence[int]) -> np.ndarray | None:
    chosen = rows[:, used]
    if not chosen.any(axis=1).all():
        return None
    moved, point = diverging_rows(FloatColumns.of_array(chosen.T), np.ones(len(rows)))
    return point if moved.all() else None


def _pruned(rows: np.ndarray, direction: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Halves the list of columns, from the least telling. Among a few, each is then tried."""
    used = list(range(rows.shape[1]))
    if len(used) > _FEW_COLUMNS:
        # A constant column is the same in size in every row, and is nearly always needed.
        telling = np.where(np.ptp(abs(rows), axis=0) > 0, abs(direction) * abs(rows).mean(axis=0), np.inf)
        order, too_few = (-telling).argsort(kind="stable").tolist(), 0
        while len(used) - too_few > 1:
            fewer = sorted(order[: (too_few + len(used)) // 2])
            if (other := _direction(rows, fewer)) is None:
                too_few = len(fewer)
            else:
                used, direction = fewer, other
    for j in reversed(used) if len(used) <= _FEW_COLUMNS else ():
        fewer = [k for k in used if k != j]
        if (other := _direction(rows, fewer)) is not None:
            used, direction = fewer, other
    return used, direction
