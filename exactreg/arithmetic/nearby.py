"""Floats that are close to the entries of columns. Rounding the last bit correctly can cost far more."""

from collections.abc import Sequence

import numpy as np

from exactreg.arithmetic.columns import Column, first_pass, zeros_of
from exactreg.arithmetic.double_double import DoubleDouble

_LOOSEST = 2.0**-52


def _if_close(values: DoubleDouble) -> tuple[np.ndarray, np.ndarray]:
    return values.high, values.radius < abs(values.high) * _LOOSEST


def nearby_floats(columns: Sequence[Column]) -> list[np.ndarray]:
    """Each is off by less than 2**-51 of its size, so a zero is exact. Infinity marks a failure."""
    answers = first_pass(columns, _if_close)
    for column, (floats, is_close) in zip(columns, answers):
        floats[~is_close] = np.inf
        floats[zeros_of(column, np.flatnonzero(~is_close))] = 0
    return [floats for floats, _ in answers]
