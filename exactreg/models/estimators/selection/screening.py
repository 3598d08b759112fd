"""The subsets that may be best, by branch and bound on whole arrays of branches, in floats with error bounds.

Leaving out columns S costs b_S' (V_SS)^-1 b_S, for the coefficients b and the inverse V. Scale V to C, with a
unit diagonal and of size n. Elimination on C is exact for entries that are off by about n roundings. So the
relative error of a cost is below 4 n (n + 2) roundings times |C^-1|, and four times that is allowed.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

import numpy as np
from flint import arb, arb_mat

_LOOSEST = 1e-3
_INPUT_RADIUS = 2.0**-200
_MOST_CONTENDERS = 200
_BEAM = 32  # Branches for each size, in the first search.
_STACK_ENTRIES = 1 << 18

# For each branch: its swept matrix, along the last axis, and a bit for each group that it leaves out.
_Branches = tuple[np.ndarray, np.ndarray]


def contenders(
    inverse: arb_mat,
    solved: arb_mat,
    groups: Sequence[Sequence[int]],
    containing: Sequence[set[int]],
    advance: Callable[[float], object],
) -> list[set[int]] | None:
    """The sets of groups of columns that may be the cheapest of their size to leave out.

    A group leaves only with those `containing` it. None if floats cannot tell: the columns are too
    ill-conditioned, or many sets tie. `advance` counts the sets that are settled.
    """
    singly = [sum(float(solved[i, 0] ** 2 / inverse[i, i]) for i in group) for group in groups]
    # The costliest groups come first, since most branches that leave them out are soon cut.
    order = sorted(range(len(groups)), key=lambda k: -singly[k])
    if (scaled := _bordered(inverse, solved, [i for k in order for i in groups[k]])) is None:
        return None
    needs = [sum(1 << order.index(other) for other in containing[k]) for k in order]
    found = _Screen(*scaled, [len(groups[k]) for k in order], needs).run(advance)
    return None if found is None else [{k for n, k in enumerate(order) if lost >> n & 1} for lost in found]


def _bordered(inverse: arb_mat, solved: arb_mat, places: Sequence[int]) -> tuple[np.ndarray, float] | None:
    """C bordered by b, and the relative error of a cost."""
    size, roots = len(places), {i: inverse[i, i].sqrt() for i in places}
    unit_diagonal = [[inverse[i, j] / (roots[i] * roots[j]) for j in places] for i in places]
    right = [solved[i, 0] / roots[i] for i in places]
    peak = max(entry.abs_upper() for entry in right)
    right = [entry / peak for entry in right]
    bordered = arb_mat([*([*row, entry] for row, entry in zip(unit_diagonal, right)), [*right, arb(0)]])
    error = arb_mat(unit_diagonal).inv(nonstop=True).trace() * 16 * size * (size + 2) * 2.0**-53
    if not error < _LOOSEST or not all(entry.rad() < _INPUT_RADIUS for entry in bordered.entries()):
        return None
    return np.array(bordered.tolist(), float), float(error.abs_upper())


class _Screen:
    """Level k decides whether group k stays. `records[m]` is the cost of some way to leave out m groups."""

    def __init__(self, bordered: np.ndarray, error: float, sizes: list[int], needs: list[int]) -> None:
        self.root: _Branches = bordered[:, :, None], np.zeros(1, np.int64)
        self.error, self.sizes, self.needs = error, sizes, needs
        self.starts = np.array([0, *accumulate(sizes)])
        self.records = np.full(len(sizes) + 1, np.inf)
        # Sweeping only lowers eigenvalues, so these bound those of every branch at a level.
        self.norms = [np.linalg.eigvalsh(bordered[i:-1, i:-1])[-1] * (1 + error) for i in self.starts[:-1]]

    def run(self, advance: Callable[[float], object]) -> list[int] | None:
        # A narrow search sets records that cut the full one early, and shows at once if many sets tie.
        branches = self.root
        for level in range(len(self.sizes)):
            branches = _cheapest(self._children(branches, level))
        if len(self._close(-branches[0][0, 0], branches[1])[1]) > _MOST_CONTENDERS:
            return None
        costs, lost, settled = np.empty(0), np.empty(0, np.int64), 0
        for (stack, more), count in self._leaves(self.root, 0):
            costs, lost = self._close(np.append(costs, -stack[0, 0]), np.append(lost, more))
            if len(lost) > _MOST_CONTENDERS:
                advance(-settled)
                return None
            settled += count
            advance(count)
        return [each for each in lost.tolist() if each]

    def _may_reach(self, costs: np.ndarray, counts: np.ndarray) -> np.ndarray:
        highest = (self.records * (1 + self.error) + 2 * _INPUT_RADIUS**0.5) / (1 - self.error)
        return costs <= highest[counts]

    def _close(self, costs: np.ndarray, lost: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Enters whole choices in the records, and gives those that may hold one."""
        counts = np.bitwise_count(lost)
        np.minimum.at(self.records, counts, costs)
        close = self._may_reach(costs, counts)
        return costs[close], lost[close]

    def _children(self, branches: _Branches, level: int) -> _Branches:
        (stack, lost), size, bit = branches, self.sizes[level], 1 << level
        swept = stack
        for _ in range(size):
            swept = swept[1:, 1:] - swept[1:, :1] * (swept[:1, 1:] / swept[0, 0])
        stack = np.concatenate([stack[size:, size:], swept], axis=2)
        margins = sum(1 << k for k in range(level) if self.needs[k] & bit)
        allowed = np.append(lost & margins == 0, ~lost & self.needs[level] & (bit - 1) == 0)
        return _among((stack, np.append(lost, lost | bit)), allowed)

    def _promising(self, branches: _Branches, level: int) -> _Branches:
        """Leaving out more columns T adds at least |b_T|^2 over the largest eigenvalue."""
        stack, lost = branches
        squares = stack[:-1, -1] ** 2
        if len(squares) > len(self.sizes) - level:
            squares = np.add.reduceat(squares, self.starts[level:-1] - self.starts[level])
        least = np.zeros((len(squares) + 1, len(lost)))
        for more, each in enumerate(np.sort(squares, axis=0)):
            least[more + 1] = least[more] + each
        counts = np.bitwise_count(lost) + np.arange(len(least))[:, None]
        reach = self._may_reach(least / self.norms[level] - stack[-1, -1], counts)
        return _among(branches, np.logical_or.reduce(reach))

    def _leaves(self, branches: _Branches, level: int) -> Iterator[tuple[_Branches, int]]:
        """The whole choices that are not cut, in batches, each with the number of sets that it settles."""
        count = len(branches[1]) << len(self.sizes) - level
        while level < len(self.sizes):
            stack, lost = branches
            if stack.size > _STACK_ENTRIES and len(lost) > 1:
                count -= len(lost) << len(self.sizes) - level
                for half in (slice(len(lost) // 2), slice(len(lost) // 2, None)):
                    for leaves, settled in self._leaves((stack[:, :, half], lost[half]), level):
                        yield leaves, settled + count
                        count = 0
                return
            branches, level = self._children(self._promising(branches, level), level), level + 1
        yield branches, count


def _among(branches: _Branches, chosen: np.ndarray) -> _Branches:
    stack, lost = branches
    return branches if chosen.all() else (stack.compress(chosen, axis=2), lost[chosen])


def _cheapest(branches: _Branches) -> _Branches:
    """The few cheapest branches of each size."""
    stack, lost = branches
    counts = np.bitwise_count(lost)
    order = np.lexsort((-stack[-1, -1], counts))
    chosen = order[np.arange(len(order)) - np.searchsorted(counts[order], counts[order]) < _BEAM]
    return stack[:, :, chosen], lost[chosen]
