"""Remedies, carried out in float64. Each is judged by the original coefficients, converted back in floats."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from exactreg.arithmetic.fixed import MpmathArithmetic
from exactreg.errors import whole_number
from exactreg.models.analyses.audit.digits import correct_digits, fewest
from exactreg.models.analyses.audit.methods import Arrays, usual_solutions
from exactreg.models.analyses.audit.runs import FloatProblem, Run
from exactreg.numbers.real import require_exact

MAX_REACH = 200  # Errors are measured as floats, which end near 1e-308.
MAX_PRECISION = 2_000
_SAMPLE_ROWS = 16
_MAX_EXPONENT = 200

# The data in another basis, and the matrix that takes its coefficients to the original ones.
Rebased = tuple[Arrays, np.ndarray]


def cures(floats: FloatProblem, runs: Mapping[str, Run]) -> dict[str, dict[str, float]]:
    """The digits of the worst coefficient, by cure and method. A cure that does not apply is left out."""
    found = {}
    with np.errstate(all="ignore"):
        for cure, (arrays, back) in _bases(floats):
            solutions = usual_solutions(arrays)
            found[cure] = {method: fewest(floats.digits(back @ b)) for method, b in solutions.items()}
            # Householder's QR rounds alike at any power of two, so scaling gains or loses nothing there.
            # That holds only far from overflow and underflow, and `back` lacks the scales of instruments.
            if cure == "scaled" and not arrays.Z.size and abs(np.log2(back.diagonal())).max() < _MAX_EXPONENT:
                found[cure]["qr"] = runs["qr"].fewest
    return found


def _bases(floats: FloatProblem) -> Iterator[tuple[str, Rebased]]:
    fit, arrays = floats.fit, floats.arrays
    one = fit.kept.index(fit.problem.intercept) if fit.problem.intercept in fit.kept else None
    yield "scaled", _scaled(arrays)
    if one is not None and len(fit.kept) > 1:
        yield "centred", _centred(arrays, one)
    if polynomials := _polynomials(floats.unweighted[:, : len(fit.kept)], one):
        yield "orthogonal", _orthogonal(floats, polynomials, one)


def _scaled(arrays: Arrays) -> Rebased:
    """Scale each column to a largest entry near 1, by a power of two so that nothing is rounded."""
    of_X, of_Z = (np.ldexp(1.0, -np.frexp(abs(part).max(axis=0))[1]) for part in (arrays.X, arrays.Z))
    return replace(arrays, X=arrays.X * of_X, Z=arrays.Z * of_Z), np.diag(of_X)


def _centred(arrays: Arrays, one: int) -> Rebased:
    """Centre the columns of X. The instruments are left as they are."""
    ones = arrays.X[:, one]
    means = ones @ arrays.X / (ones @ ones)
    means[one] = 0
    back = np.eye(len(means))
    back[one] -= means
    return replace(arrays, X=arrays.X - np.outer(means, ones).T), back


def _polynomials(X: np.ndarray, one: int | None) -> list[list[int]]:
    """The positions of x, x², ..., for each x with its square. Found by value, so arrays have them too."""
    free = [j for j in range(X.shape[1]) if j != one]
    found: list[list[int]] = []
    sample = X[:: max(1, len(X) // _SAMPLE_ROWS)]

    def chain(base: int) -> list[int]:
        powers = [base]
        while True:
            degree = len(powers) + 1
            likely = np.isclose(sample, sample[:, [base]] ** degree, 1e-13, 0).all(axis=0)
            others = (j for j in free if likely[j] and j not in powers)
            match = next((j for j in others if np.allclose(X[:, j], X[:, base] ** degree, 1e-13, 0)), None)
            if match is None:
                return powers
            powers.append(match)

    for powers in sorted(map(chain, free), key=len, reverse=True):
        x = X[:, powers[0]]
        if len(powers) > 1 and 0 < np.ptp(x) < np.inf and not any(set(powers) & set(p) for p in found):
            found.append(powers)
    return found


def _orthogonal(floats: FloatProblem, polynomials: list[list[int]], one: int | None) -> Rebased:
    """Chebyshev polynomials over the range of x; without an intercept, x times them."""
    values, back = floats.unweighted.copy(order="F"), np.eye(len(floats.fit.kept))
    for powers in polynomials:
        x = floats.unweighted[:, powers[0]]
        places = powers if one is None else [one, *powers]
        for j in powers:
            basis = np.polynomial.Chebyshev.basis(places.index(j), [x.min(), x.max()])
            values[:, j] = basis(x) * (x if one is None else 1)
            monomials = basis.convert(kind=np.polynomial.Polynomial).coef
            back[j, j] = 0
            back[places[: len(monomials)], j] = monomials
    return floats.in_basis(values, back), back


def digits_at(floats: FloatProblem, precision: int) -> float:
    """The correct digits of the worst coefficient in mpmath arithmetic, at most the precision itself."""
    fit = floats.fit.replacing(arithmetic=MpmathArithmetic(precision))
    most = float(min(precision, MAX_REACH + 1))
    return fewest(
        correct_digits(fit.params[j], require_exact(floats.fit.params[j]), floats.units[j], most)
        for j in fit.kept
    )


def checked_reach(digits: object) -> int:
    return whole_number("The digits to reach", digits, 1, MAX_REACH)


def precision_for(floats: FloatProblem, digits: int) -> int | None:
    """A working precision that gives these digits where one less does not; None past the limit."""
    digits = checked_reach(digits)
    low, high, step = digits - 1, digits, 1
    while digits_at(floats, high) < digits:
        if high == MAX_PRECISION:
            return None
        low, high, step = high, min(high + step, MAX_PRECISION), 2 * step
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if digits_at(floats, middle) < digits else (low, middle)
    return high
