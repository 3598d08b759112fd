"""The lasso path by homotopy (LARS): the b that minimises b'Cb/2 - c'b + mu sum|b|, as mu falls.

It works in FLINT's fractions, and only proposes. `lasso_solutions` verifies what it finds.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mat

Signs = dict[int, int]


class Knot(NamedTuple):
    """A point of the path. The columns in `tied` have zero coefficients, but correlations at the bound."""

    mu: fmpq
    support: Signs
    tied: Signs


def lars_path(gram: fmpq_mat, moments: list[fmpq], end: fmpq) -> Iterator[Knot]:
    """Each knot above `end`, and then `end` itself. The columns of a support are always independent."""
    size = len(moments)
    b, correlations = [fmpq(0)] * size, moments
    mu = max(end, *map(abs, moments))
    while True:
        bound = {j: 1 if v > 0 else -1 for j, v in enumerate(correlations) if mu and abs(v) == mu}
        support = {j: 1 if v > 0 else -1 for j, v in enumerate(b) if v}
        yield Knot(mu, support, {j: sign for j, sign in bound.items() if j not in support})
        if mu == end:
            return
        # Whatever the ties, the direction solves this small programme, in which a zero may move one way.
        moves = cone_minimum(signed_block(gram, bound), [1] * len(bound), _places(support, bound))
        direction = [fmpq(0)] * size
        for (j, sign), move in zip(bound.items(), moves):
            direction[j] = sign * move
        rates = (gram * fmpq_mat(size, 1, direction)).entries()
        steps = [mu - end, *(-b[j] / direction[j] for j in support if support[j] * direction[j] < 0)]
        for correlation, rate in zip(correlations, rates):
            steps += [(mu - s * correlation) / (1 - s * rate) for s in (1, -1) if s * rate < 1]
        step = min(steps)
        b = [value + step * move for value, move in zip(b, direction)]
        correlations = [value - step * rate for value, rate in zip(correlations, rates)]
        mu -= step


def interchangeable(gram: fmpq_mat, support: Signs, tied: Signs) -> set[int]:
    """Columns whose coefficients differ in other solutions, at a positive mu. Empty if there is no other.

    Another solution differs by a null vector of the columns at the bound, which moves each zero one way.
    """
    bound = {**support, **tied}
    block = signed_block(gram, bound)
    found: set[int] = set()
    if not tied or block.rank() == len(bound):
        return found
    for place in _places(tied, bound):
        # Minimise |Xz|² + (z[place] - 1)², which reaches zero only at such a vector.
        bumped = fmpq_mat(block)
        bumped[place, place] += 1
        z = cone_minimum(bumped, [int(i == place) for i in range(len(bound))], _places(support, bound))
        if z[place] == 1:
            found.update(j for j, value in zip(bound, z) if value)
    return found


def signed_block(gram: fmpq_mat, signs: Signs) -> fmpq_mat:
    pairs = signs.items()
    return fmpq_mat(len(pairs), len(pairs), [gram[i, j] * (s * t) for i, s in pairs for j, t in pairs])


def _places(some: Signs, among: Signs) -> list[int]:
    return [place for place, j in enumerate(among) if j in some]


def cone_minimum(quadratic: fmpq_mat, linear: Sequence[int], free: Collection[int]) -> list[fmpq]:
    """The z that minimises z'Qz/2 - l'z, with z >= 0 outside `free`, by Lawson and Hanson's method."""
    size = len(linear)

    def solved(active: list[int]) -> list[fmpq]:
        block = fmpq_mat(len(active), len(active), [quadratic[i, j] for i in active for j in active])
        values = block.solve(fmpq_mat(len(active), 1, [linear[i] for i in active])).entries()
        known = dict(zip(active, values))
        return [known.get(i, fmpq(0)) for i in range(size)]

    active = list(free)
    z = solved(active)
    while len(active) < size:
        reached = (quadratic * fmpq_mat(size, 1, z)).entries()
        entering = max(range(size), key=lambda i: linear[i] - reached[i])
        if linear[entering] <= reached[entering]:
            break
        active.append(entering)
        target = solved(active)
        while blocked := [i for i in active if i not in free and target[i] <= 0]:
            share = min(z[i] / (z[i] - target[i]) for i in blocked)
            z = [old + share * (new - old) for old, new in zip(z, target)]
            active = [i for i in active if i in free or z[i]]
            target = solved(active)
        z = target
    return z
