"""The cost of leaving out every set of some terms, in floats with a bound on their error.

Branch and bound cuts little where all terms matter about equally. There, this rules out nearly all subsets.
"""

from collections.abc import Sequence

import numpy as np
from flint import arb, arb_mat

_LOOSEST = 1e-3
_INPUT_RADIUS = 2.0**-200


def cost_bounds(
    inverse: arb_mat, solved: arb_mat, groups: Sequence[Sequence[int]]
) -> tuple[np.ndarray, np.ndarray] | None:
    """Bounds on b_S' (V_SS)^-1 b_S, in a common unit. Bit k of the index says that S holds group k.

    Elimination on a positive definite C of size n with a unit diagonal is exact for entries that are off by
    about n roundings. So its relative error is below 4 n (n + 2) roundings times |C^-1|, and four times that
    is allowed. None if the columns are too ill-conditioned for this to be of use.
    """
    places = [i for group in groups for i in group]
    size, roots = len(places), {i: inverse[i, i].sqrt() for i in places}
    unit_diagonal = [[inverse[i, j] / (roots[i] * roots[j]) for j in places] for i in places]
    right = [solved[i, 0] / roots[i] for i in places]
    peak = max(entry.abs_upper() for entry in right)
    right = [entry / peak for entry in right]
    bordered = arb_mat([*([*row, entry] for row, entry in zip(unit_diagonal, right)), [*right, arb(0)]])
    error = arb_mat(unit_diagonal).inv(nonstop=True).trace() * 16 * size * (size + 2) * 2.0**-53
    if not error < _LOOSEST or not all(entry.rad() < _INPUT_RADIUS for entry in bordered.entries()):
        return None
    stack = np.array(bordered.tolist(), float)[:, :, None]
    for group in groups:
        swept = stack
        for _ in group:
            swept = swept[1:, 1:] - swept[1:, :1] * (swept[:1, 1:] / swept[0, 0])
        stack = np.concatenate([stack[len(group) :, len(group) :], swept], axis=2)
    costs = -stack[0, 0]
    slack = costs * float(error.abs_upper()) + _INPUT_RADIUS**0.5
    return costs - slack, costs + slack
