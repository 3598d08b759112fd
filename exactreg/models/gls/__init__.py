"""Generalised least squares."""

from dataclasses import replace
from typing import Any

import numpy as np

from exactreg.arithmetic import arithmetic_named
from exactreg.data.arguments.square_matrix import read_square
from exactreg.errors import ExactregError, checks_flags
from exactreg.models.estimators import design_of
from exactreg.models.fit import Fit
from exactreg.models.gls.autoregression import AR1, Autoregression
from exactreg.models.gls.covariance import MAX_ROWS, Covariance
from exactreg.models.problem import pose
from exactreg.numbers.text import exact_number


def ar1(rho: Any) -> AR1:
    """The covariance rho^|i - j| between rows i and j, for `gls`. The matrix is never formed."""
    value = exact_number(rho, "rho")
    if abs(value) >= 1:
        raise ExactregError(
            f"rho must lie strictly between -1 and 1 for a positive definite covariance, but it is {rho}."
        )
    return AR1(value)


@checks_flags
def gls(
    formula: Any,
    data: Any,
    covariance: Any,
    *,
    arithmetic: str = "exact",
    digits: int | None = None,
    floats: str = "auto",
    literal_rank: bool = False,
) -> Fit:
    """Generalised least squares, for errors whose covariance is an unknown multiple of `covariance`.

    That is `ar1(rho)`, or a symmetric positive definite matrix with a row for each row of the data:
    a list of rows, an array, a sympy matrix, or the path of a file without a header.

    >>> gls("y ~ 1", {"y": [1, 2, 6]}, ar1("1/2")).params[0]
    Fraction(16, 5)
    """
    working = arithmetic_named(arithmetic, digits)
    design = design_of(formula, data, floats=floats)
    size = design.nrows + len(design.dropped)
    rows = np.delete(np.arange(size), design.dropped)
    if isinstance(covariance, AR1):
        return Fit(pose(design, Autoregression(covariance, rows), literal_rank), working)
    if size > MAX_ROWS:
        raise ExactregError(
            f"The data has {size:,} rows, and the limit for a full covariance matrix is {MAX_ROWS:,}. "
            "There is none for ar1(rho), or for wls if the matrix is diagonal."
        )
    columns, reading = read_square(covariance, size, "covariance", floats, design.index)
    if reading != "exact":
        design = replace(design, readings={**design.readings, "covariance": reading})
    return Fit(pose(design, Covariance(columns, rows, literal_rank), literal_rank), working)
