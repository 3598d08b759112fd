"""Checks for the test suite of another least-squares solver."""

import reprlib
from fractions import Fraction

import numpy as np

from exactreg.data import ColumnLike, MatrixLike
from exactreg.data.arguments.published import labels_of
from exactreg.errors import ExactregError
from exactreg.models.analyses.audit.digits import FULL_DIGITS, correct_digits
from exactreg.models.analyses.audit.matching import by_name
from exactreg.models.analyses.audit.runs import FloatProblem
from exactreg.models.analyses.audit.solutions import on_kept_terms, required_digits
from exactreg.models.core.values import TermValues
from exactreg.models.estimators.least_squares import wls
from exactreg.numbers.rational import stored_value
from exactreg.numbers.real import Real, require_exact, to_decimal

__all__ = ["assert_digits"]

_MOST_DIGITS = 100


class ShapeError(ExactregError, AssertionError):
    """Coefficients that do not match the columns. The fault may be the solver's or the caller's."""


def assert_digits(
    coefficients: object,
    y: ColumnLike,
    X: MatrixLike,
    digits: float = 12,
    *,
    weights: ColumnLike | None = None,
) -> TermValues[float]:
    """Raise AssertionError unless each coefficient has this many correct digits. Return the digits kept.

    The reference is the exact least-squares solution for y, X and the weights as doubles, bit for bit, at
    their literal rank. No intercept is added. If X lacks full rank, any of the solutions will pass.

    >>> assert_digits([0.5, 13 / 14], [1, 3, 4], [[1, 1], [1, 2], [1, 4]]).values()
    [15.0, 15.0]
    """
    __tracebackhide__ = True  # pytest then shows the caller's line.
    wanted = required_digits(digits, "digits", _MOST_DIGITS)
    design = _doubles(X, "X")
    design = design[:, None] if design.ndim == 1 else design
    if design.ndim != 2:
        raise ExactregError(f"X must be a matrix, but its shape is {design.shape}.")
    given_weights = None if weights is None else _doubles(weights, "weights")
    fit = wls(_doubles(y, "y"), design, given_weights, floats="binary", literal_rank=True)  # type: ignore[arg-type]
    if not fit.kept:
        raise ExactregError("X is all zeros, so any coefficients would pass.")
    columns = labels_of(dict.fromkeys(getattr(X, "columns", ())))
    names = columns if columns and len(columns) == design.shape[1] else None
    entries = _entries(coefficients, names, design.shape[1])
    # NaN is how programs leave a term out, and it alone differs from itself.
    given = {j: _stored(entry) for j, entry in enumerate(entries) if entry is not None and entry == entry}
    found = on_kept_terms(fit, given)
    exact = {j: require_exact(fit.deferred.params[j]) for j in fit.kept}
    units, most = FloatProblem(fit).units, max(wanted, FULL_DIGITS)
    kept = {j: correct_digits(found[j], exact[j], units[j], most) for j in fit.kept}
    result = TermValues(names or fit.problem.names, map(kept.get, range(len(entries))))
    if min(kept.values()) < wanted:
        from exactreg.reports.audit.grading import shortfall

        is_single = np.asarray(entries).dtype == np.float32
        raise AssertionError(str(shortfall(result, found, exact, wanted, is_single)))
    return result


def _doubles(values: object, what: str) -> np.ndarray:
    """As numpy would hand them to LAPACK. A float32 widens without error."""
    if np.ma.is_masked(values):
        raise ExactregError(f"{what} has masked entries. Give the rows that the solver used.")
    try:
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
        if array.dtype.kind not in "biufO" or (array.dtype == object and str in set(map(type, array.flat))):
            raise TypeError
        doubles = array.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise ExactregError(f"{what} must be an array of real numbers, as the solver was given it.") from None
    if not (finite := np.isfinite(doubles)).all():
        place = ", ".join(map(str, np.argwhere(np.atleast_1d(~finite))[0]))
        raise ExactregError(f"{what}[{place}] is not finite, so there is no exact solution to compare with.")
    if array.dtype.kind == "f" and (doubles != array).any():
        raise ExactregError(f"{what} has more bits than doubles hold. Give the solver doubles.")
    return doubles


def _entries(coefficients: object, names: list[str] | None, count: int) -> list[object]:
    """One for each column: by name if both have names, and otherwise in order."""
    if (labels := labels_of(coefficients)) and hasattr(coefficients, "__getitem__"):
        entries = [coefficients[label] for label in labels]
    else:
        try:
            entries = list(np.atleast_1d(np.asarray(coefficients).squeeze()))
        except ValueError:
            raise ShapeError("Give the coefficients alone, as in lstsq(X, y)[0].") from None
    if any(np.ndim(entry) for entry in entries):
        raise ShapeError("The coefficients must be one vector. Check one response at a time.")
    if len(entries) != count:
        hint = " No intercept is added: give X its column of ones." * (len(entries) == count + 1)
        raise ShapeError(f"There are {len(entries)} coefficients, but X has {count} columns.{hint}")
    if labels and names:
        return [entry for _, entry in sorted(zip(by_name(labels, names), entries))]
    return entries


def _stored(entry: object) -> Fraction | None:
    if isinstance(entry, Real):
        return Fraction(to_decimal(entry, 2 * _MOST_DIGITS))
    if isinstance(entry, str | bool | np.bool_ | np.complexfloating) or not hasattr(entry, "__float__"):
        raise ExactregError(f"A coefficient must be a real number, not {reprlib.repr(entry)}.")
    return stored_value(entry)
