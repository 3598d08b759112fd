"""Rational functions of symbols behave as numbers wherever the symbols allow."""

import pytest
import sympy

from exactreg.arithmetic.field import Field


def test_order_magnitude_and_float():
    t = sympy.Symbol("t")
    field = Field([t])
    x = field.read(t)
    constant = (1 - x) / (2 * x - 2)
    assert (float(constant), abs(constant)) == (-0.5, sympy.Rational(1, 2))
    assert -1 < constant <= 0
    with pytest.raises(TypeError):
        bool(x < 0)
