"""A certified inverse of a well-conditioned matrix, from one in doubles."""

import numpy as np

from exactreg.arithmetic.double_double import DoubleDouble, power_above, slice_width

_ROUNDING = 2.0**-52  # Twice the error of one operation, which also covers rounding in the bounds.
_MAX_RESIDUAL = 2.0**-26  # Its cube is the relative error, which has to settle a double.
_MAX_BALANCED = 2.0**20  # Keeps the columns of X so large that the radius of A covers any underflow.
SAFE_EXPONENT = 400
_SLICES = 3  # Enough for a double.


def corrected_inverse(a: DoubleDouble) -> DoubleDouble | None:
    """An enclosure of the inverse, or None where doubles do not suffice. Overflow leaves entries non-finite.

    For any X and R = I - AX of norm below 1, the inverse is X + X (R + R^2 + (I - R)^-1 R^3).
    """
    diagonal = abs(a.high.diagonal())
    if not ((diagonal > 2.0**-SAFE_EXPONENT) & (diagonal < 2.0**SAFE_EXPONENT)).all():
        return None
    # Powers of two balance the matrix without rounding.
    scales = np.ldexp(1.0, -np.frexp(diagonal)[1] // 2)
    balance = np.outer(scales, scales)
    a = a.scaled(balance)
    if not abs(a.high).max() < _MAX_BALANCED:
        return None
    try:
        guess, residual = _with_residual(a, np.linalg.inv(a.high))
    except np.linalg.LinAlgError:
        return None
    r, error = residual.high, abs(residual.low) + residual.radius
    size = abs(r) + error
    norm, rounding = size.sum(axis=1).max(), (len(r) + 2) * _ROUNDING
    if not norm < _MAX_RESIDUAL:
        return None
    series = r + r @ r
    # What R^2 and the later terms can differ by from r @ r, anywhere in a column.
    beyond = norm * error.max(axis=0) + size.max(axis=0) * (
        error.sum(axis=1).max() + norm * (rounding + norm)
    )
    radius = abs(guess) @ (2 * (error + beyond) + rounding * abs(series))
    return (DoubleDouble(guess) + DoubleDouble(guess @ series, 0.0, radius)).scaled(balance)


def _with_residual(a: DoubleDouble, guess: np.ndarray) -> tuple[np.ndarray, DoubleDouble]:
    """X, which is the guess rounded a little, and I - AX. BLAS multiplies their slices without error."""
    width = slice_width(len(guess))
    lefts, rest = a.slices(power_above(a.high, axis=1), width, _SLICES)
    rights, _ = DoubleDouble(guess).slices(power_above(guess, axis=0), width, _SLICES)
    x = np.sum(rights, axis=0)
    lost = (len(x) + 2) * _ROUNDING * abs(rest.high) + 2 * rest.radius
    residual = DoubleDouble(np.eye(len(x)), 0.0, lost @ abs(x))
    for left in filter(np.any, lefts):
        for right in rights:
            residual += DoubleDouble(-left @ right)
    return x, residual + DoubleDouble(-rest.high @ x)
