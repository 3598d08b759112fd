"""Certified 2-norms and condition numbers, and eigenvalues that stay accurate however small they are."""

import operator
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from exactreg.arithmetic.matrix import Matrix
from exactreg.numbers.lazy import FlintMatrix, FlintNumber, Inexact
from exactreg.numbers.precision import working
from exactreg.numbers.real import Exact, Real

_MAX_EXACT_ORDER = 40
_RESOLVED = 1e-5  # Floats give about ten digits of an eigenvalue that is this share of the largest.


class Spectrum:
    """The ends of the spectrum of a positive definite X'X."""

    def __init__(self, gram: Matrix) -> None:
        self.largest = Real(_largest, gram)
        ratio = Real(operator.truediv, self.largest, Real(_smallest, gram))
        self.condition_number: Exact = ratio if gram.shape[0] > 1 else Fraction(1)


def unit_diagonal(gram: Matrix) -> Matrix:
    """The cross-products of the same columns at unit length. Read it as balls, or for its eigenvalues."""
    return Matrix(gram.shape, _unit_diagonal, gram)


def entries_of(matrix: arb_mat) -> np.ndarray:
    return np.array(matrix.entries(), object).reshape(matrix.nrows(), matrix.ncols())


def eigenpairs(gram: Matrix, bits: int) -> tuple[list[arb], np.ndarray]:
    """The eigenvalues of a positive definite matrix, largest first, and the eigenvectors as columns.

    Each value is good to about eight digits, if `bits` well exceeds the length of the condition number.
    Floats find the large ones. The Schur complement of their space, taken in balls, holds the others.
    """
    with working(bits):
        rest, basis = gram.ball(bits).mid(), np.eye(gram.shape[0])
        values: list[arb] = []
        vectors = []
        while True:
            size = rest.trace().mid()
            found, directions = np.linalg.eigh(entries_of(rest / size).astype(float))
            large = found >= _RESOLVED * found[-1]
            values += [size * value for value in found[large][::-1].tolist()]
            vectors.append(basis @ directions[:, large][:, ::-1])
            if large.all():
                return values, np.hstack(vectors)
            done, others = (arb_mat(directions[:, part].tolist()) for part in (large, ~large))
            projected = done.transpose() * rest
            others = (others - done * (projected * done).solve(projected * others, algorithm="approx")).mid()
            rest = (others.transpose() * rest * others).mid()
            basis = basis @ entries_of(others).astype(float)


def _unit_diagonal(gram: FlintMatrix) -> FlintMatrix:
    order = range(gram.nrows())
    if not isinstance(gram, arb_mat):
        # The roots are seldom rational, but this similar matrix is, and only its eigenvalues are used.
        return fmpq_mat([[gram[i, j] / gram[i, i] for j in order] for i in order])
    factors = [gram[i, i].rsqrt() for i in order]
    return arb_mat([[gram[i, j] * factors[i] * factors[j] for j in order] for i in order])


def _largest(gram: FlintMatrix) -> FlintNumber:
    return _norm(gram) if isinstance(gram, arb_mat) else _rational_ends(gram)[1]


def _smallest(gram: FlintMatrix) -> FlintNumber:
    return 1 / _norm(gram.inv(nonstop=True)) if isinstance(gram, arb_mat) else _rational_ends(gram)[0]


def _rational_ends(gram: fmpq_mat) -> tuple[fmpq, fmpq]:
    """The extreme eigenvalues, if rational. Balls cannot settle a condition number of exactly 1 or 2.5."""
    if gram.nrows() > _MAX_EXACT_ORDER:
        raise Inexact
    polynomial = gram.charpoly()
    roots = [root for root, _ in polynomial.roots()]
    if not roots:
        raise Inexact
    # All roots are real, so by Descartes' rule the signs tell whether any lies beyond these two.
    for end, outward in ((max(roots), 1), (min(roots), -1)):
        shifted = polynomial(type(polynomial)([end, outward]))
        if len({coefficient > 0 for coefficient in shifted.coeffs() if coefficient}) > 1:
            raise Inexact
    return min(roots), max(roots)


def _frobenius(matrix: arb_mat) -> arb:
    row = arb_mat([matrix.entries()])
    return (row * row.transpose())[0, 0].nonnegative_part().sqrt()


def _norm(matrix: arb_mat) -> arb:
    """|A|^2 = |A'A|, and repeated squaring leaves a matrix whose 2-norm its Frobenius norm pins down."""
    stages, size = [], _frobenius(matrix)
    for squarings in range(ctx.prec):
        if not size > 0:
            return arb.nan()
        # Squaring the midpoint keeps radii from compounding. They shift the norm by their own, at most.
        scaled = matrix / size.mid()
        middle = scaled.mid()
        stages.append((size.mid(), arb(0, _frobenius(scaled - middle).abs_upper())))
        matrix = middle.transpose() * middle
        size = _frobenius(matrix)
        square = size.union(size * size / matrix.trace())
        if square.rel_accuracy_bits() + squarings > ctx.prec - 16:
            break
    for size, shift in reversed(stages):
        square = (square.sqrt() + shift) * size
    return square
