"""Outside reference values, and a plain-Fraction least squares that shares no code with the product."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().parent / "cases"
# R's results are under another licence, so they lie outside the repository.
SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def stored_cases(path, keep=lambda case: True, root=CASES):
    """The cases of a reference file as pytest parameters."""
    cases = json.loads((root / path).read_text(encoding="utf-8"))
    if isinstance(cases, dict):
        cases = [{"id": name, **case} for name, case in cases.items()]
    folder = (root / path).parent
    return [pytest.param({**c, "data": folder / c["data"]}, id=c["id"]) for c in cases if keep(c)]


def shared_cases(path, keep=lambda case: True):
    """The cases of a file outside the repository, or one that skips where the file is absent."""
    if not (SHARED / path).exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"../shared/data/{path} is absent"))]
    return stored_cases(path, keep, SHARED)


def assert_close(found, expected, rel=1e-10):
    """Compare with R's printed figures: one, a list, or a dict by name."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_close(found[name], value, rel)
    elif isinstance(expected, list):
        assert len(found) == len(expected)
        for one, other in zip(found, expected):
            assert_close(one, other, rel)
    elif expected is None:
        assert found is None
    else:
        assert float(found) == pytest.approx(float(expected), rel=rel, abs=0)


def transpose(a):
    return [list(column) for column in zip(*a)]


def times(a, b):
    return [[sum(x * y for x, y in zip(row, column)) for column in zip(*b)] for row in a]


def inverse(a):
    size = len(a)
    rows = [[Fraction(v) for v in row] + [Fraction(i == j) for j in range(size)] for i, row in enumerate(a)]
    for j in range(size):
        pivot = next(i for i in range(j, size) if rows[i][j])
        rows[j], rows[pivot] = rows[pivot], rows[j]
        rows[j] = [v / rows[j][j] for v in rows[j]]
        rows = [r if i == j else [v - r[j] * p for v, p in zip(r, rows[j])] for i, r in enumerate(rows)]
    return [row[size:] for row in rows]


def least_squares(y, X):
    """The coefficients, the residuals and the inverse of X'X."""
    bread = inverse(times(transpose(X), X))
    b = times(bread, times(transpose(X), [[v] for v in y]))
    return [row[0] for row in b], [v - fitted[0] for v, fitted in zip(y, times(X, b))], bread


def made_up(rng, rows, predictors):
    """Made-up y and X, with an intercept and two decimals."""
    X = [[1, *(Fraction(rng.randint(-999, 999), 100) for _ in range(predictors))] for _ in range(rows)]
    return [Fraction(rng.randint(-999, 999), 100) + sum(row) for row in X], X
