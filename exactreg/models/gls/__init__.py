"""Generalised least squares."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from exactreg.arithmetic import arithmetic_named as arithmetic_named
from exactreg.data import ColumnLike, Data, MatrixLike, NumberLike, PathLike
from exactreg.data.arguments.square_matrix import read_square
from exactreg.errors import ExactregError
from exactreg.errors import checks_flags as checks_flags
from exactreg.models.fits import LeastSquaresFit
from exactreg.models.gls.autoregression import AR1, Autoregression
from exactreg.models.gls.covariance import MAX_ROWS, Covariance
from exactreg.models.options import Keywords, Options, takes_options
from exactreg.models.problem import pose as pose
from exactreg.numbers.text import exact_number


def ar1(rho: NumberLike) -> AR1:
    """The covariance rho^|i - j| between rows i and j, for `gls`. The matrix is never formed."""
    value = exact_number(rho, "rho")
    if abs(value) >= 1:
        raise ExactregError(
            f"rho must lie strictly between -1 and 1 for a positive definite covariance, but it is {rho}."
        )
    return AR1(value)


@takes_options
def gls(
    formula: str | ColumnLike,
    data: Data | MatrixLike,
    covariance: AR1 | MatrixLike | PathLike,
    **keywords: Unpack[Keywords],
) -> LeastSquaresFit:
    """Generalised least squares, for errors whose covariance is an unknown multiple of `covariance`.

    That is `ar1(rho)`, or a symmetric positive definite matrix with a row for each row of the data:
    a list of rows, an array, a sympy matrix, or the path of a file without a header.

    >>> gls("y ~ 1", {"y": [1, 2, 6]}, ar1("1/2")).params[0]
    Fraction(16, 5)
    """
    options = Options(**keywords)
    design = options.design(formula, data)
    size = design.nrows + len(design.dropped)
    rows = np.delete(np.arange(size), design.dropped)
    if isinstance(covariance, AR1):
        return LeastSquaresFit(options.pose(design, Autoregression(covariance, rows)), options.working)
    if size > MAX_ROWS:
        raise ExactregError(
            f"The data has {size:,} rows, and the limit for a full covariance matrix is {MAX_ROWS:,}. "
            "There is none for ar1(rho), or for wls if the matrix is diagonal."
        )
    columns, reading = read_square(covariance, size, "covariance", options.floats, design.index)
    if reading != "exact":
        design = replace(design, readings={**design.readings, "covariance": reading})
    return LeastSquaresFit(
        options.pose(design, Covariance(columns, rows, options.literal_rank)), options.working
    )
