"""The float32 runs against LAPACK's single precision, through scipy. The data are made up."""

import numpy as np
import pytest
import scipy.linalg

from exactreg.models.analyses.audit import textbook
from exactreg.models.analyses.audit.methods import METHODS


def problem(rng, size, condition):
    left, right = (np.linalg.qr(rng.normal(size=(rows, size)))[0] for rows in (40, size))
    X = (left * np.geomspace(1, 1 / condition, size) @ right).astype(np.float32)
    return X, X @ np.ones(size, np.float32)


@pytest.mark.parametrize("size", [1, 2, 7, 12])
@pytest.mark.parametrize("method", METHODS)
def test_each_method_solves_in_the_type_of_its_arrays(method, size):
    rng = np.random.default_rng(size)
    X, Y = problem(rng, size, 5)[0], rng.normal(size=(40, 3)).astype(np.float32)
    for y in (Y, Y[:, 0]):
        found, inverse, rank = METHODS[method](X, y)
        assert found.dtype == inverse().dtype == np.float32 and rank == size
        assert found == pytest.approx(np.linalg.lstsq(X, y)[0], abs=1e-4)
        assert inverse() == pytest.approx(np.linalg.inv(X.T @ X), abs=1e-3)


def lapack_qr(X, y):
    q, r = scipy.linalg.qr(X, mode="economic")
    return scipy.linalg.solve_triangular(r, q.T @ y)


LAPACK = {
    "normal_equations": lambda X, y: scipy.linalg.lu_solve(scipy.linalg.lu_factor(X.T @ X), X.T @ y),
    "cholesky": lambda X, y: scipy.linalg.cho_solve(scipy.linalg.cho_factor(X.T @ X), X.T @ y),
    "qr": lapack_qr,
    "svd": lambda X, y: scipy.linalg.lstsq(X, y)[0],
}


@pytest.mark.parametrize("method", LAPACK)
def test_as_many_digits_are_lost_as_by_lapack(method):
    rng, gaps = np.random.default_rng(0), []
    for _ in range(30):
        X, y = problem(rng, 6, 300)
        exact = np.linalg.lstsq(X.astype(float), y.astype(float))[0]
        ours, theirs = (
            abs(found - exact).max() for found in (METHODS[method](X, y)[0], LAPACK[method](X, y))
        )
        gaps.append(np.log10(ours / theirs))
    assert abs(np.mean(gaps)) < 0.4


def test_singular_values_at_extreme_scales():
    square = np.random.default_rng(1).normal(size=(5, 5))
    for scale in (1e-30, 1e30):
        values = textbook.svd((square * scale).astype(np.float32))[1]
        assert values / scale == pytest.approx(np.linalg.svd(square)[1], rel=1e-4)
