"""What floats prove about a covariance encloses the exact answer, on matrices that floats find hard."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, arb_mat, fmpq_mat

from exactreg.arithmetic.columns import Scaled
from exactreg.models.estimators.gls.covariance import FloatImage
from exactreg.numbers.precision import working

SIZES = [5, 7, 9]


def hilbert(size):
    """Hilbert's matrix, exactly and as its image."""
    unit = math.lcm(*range(1, 2 * size))
    wholes = unit // (np.add.outer(np.arange(size), np.arange(size)) + 1)
    return fmpq_mat.hilbert(size, size), FloatImage([Scaled(row, Fraction(1, unit)) for row in wholes])


@pytest.mark.parametrize("size", SIZES)
def test_the_log_determinant_is_enclosed(size):
    V, image = hilbert(size)
    with working(256):
        found = image.log_determinant()
        assert found.contains(arb(V.det()).log())
        assert found.rad() < 1e-9


@pytest.mark.parametrize("size", SIZES)
def test_a_solution_is_enclosed(size):
    V, image = hilbert(size)
    right = fmpq_mat(size, 2, [(-1) ** i * (i + 1) for i in range(2 * size)]) / 7
    with working(96):
        found = image.solve(arb_mat(right), lambda x: arb_mat(V * x))
    with working(512):
        assert found.contains(arb_mat(V.solve(right)))
        assert all(entry.rel_accuracy_bits() > 30 for entry in found.entries())


@pytest.mark.parametrize("size", SIZES)
def test_doubt_about_the_right_side_reaches_the_solution(size):
    V, image = hilbert(size)
    # Alternating signs are close to the direction that the inverse stretches most.
    corner = fmpq_mat(size, 1, [2**40 + (-1) ** i for i in range(size)])
    with working(256):
        found = image.solve(arb_mat(size, 1, [arb(2**40, 1)] * size), lambda x: arb_mat(V * x))
        assert all(entry.is_finite() for entry in found.entries())
        assert found.contains(arb_mat(V.solve(corner)))
