"""The loss of digits, split into rounding the data, the algorithm, and rank truncation."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Scaled
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.integers import binary_range
from exactreg.arithmetic.protocol import first_column
from exactreg.models.audit.digits import fewest
from exactreg.models.audit.methods import Arrays, Attempt, by_uncut_svd
from exactreg.models.audit.runs import Run, Subject
from exactreg.numbers.real import Exact

_SPARE_BITS = 53 - 24  # The last bits of a double that holds a float32 are zero.


@dataclass(frozen=True)
class Causes:
    """The digits that each cause alone leaves in the worst coefficient, or None where it has no part.

    `rounding` compares the exact solution of the rounded data with the true one. `algorithm` compares the
    run, with no rank cut, with that solution. `truncation` compares the run with and without its cut.
    """

    rounding: float
    algorithm: float | None
    truncation: float | None

    @property
    def chief(self) -> str:
        """The cause that leaves the fewest digits. Of equals, it is the one that strikes first."""
        present = {name: digits for name, digits in vars(self).items() if digits is not None}
        return min(present, key=present.__getitem__)


def _stored(values: np.ndarray) -> Scaled:
    """The floats, bit for bit. Those of float32 are multiplied sooner as whole numbers than as doubles."""
    doubles = np.ascontiguousarray(values, float)
    if values.dtype == np.float32:
        low, high = binary_range(doubles)
        low += _SPARE_BITS
        if high - low < np.iinfo(np.int64).bits:
            return Scaled((doubles * 2.0**-low).astype(np.int64), Fraction(2) ** low)
    return Scaled(doubles)


def solved_exactly(arrays: Arrays) -> list[Exact] | None:
    """The solution for the floats as they are stored; None if they overflow or have none."""
    columns, size = [*arrays.X.T, arrays.y, *arrays.Z.T], arrays.X.shape[1]
    if not all(np.isfinite(column).all() for column in columns):
        return None
    sums = cross(list(map(_stored, columns)))
    model, instruments = range(size + 1), range(size + 1, len(columns))
    try:
        if instruments:
            mixed = sums.take(instruments, model)
            sums = mixed.T @ sums.take(instruments, instruments).solve(mixed)
        square = sums.take(range(size), range(size))
        return first_column(square.solve(sums.take(range(size), [size])))
    except ZeroDivisionError:
        return None


def causes(subject: Subject, run: Run, rounded: list[Exact] | None) -> Causes:
    if rounded is None:
        return Causes(0.0, None, None)
    attempt = run.attempt
    uncut = (Attempt(by_uncut_svd, attempt.arrays) if run.cut else attempt).coefficients
    truncation = None
    if run.cut and np.isfinite(uncut).all():
        truncation = fewest(subject.digits(attempt.coefficients, list(map(Fraction, uncut.tolist()))))
    return Causes(fewest(subject.digits(rounded)), fewest(subject.digits(uncut, rounded)), truncation)
