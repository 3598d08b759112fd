"""Exact facts about rational matrices."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from flint import fmpq, fmpq_mat, fmpz_mat

from exactreg.proof.syntax.terms import Predicate


def scalar(value: int | fmpq) -> fmpq_mat:
    return fmpq_mat(1, 1, [value])


def diagonal(entries: Sequence[int | fmpq]) -> fmpq_mat:
    matrix = fmpq_mat(len(entries), len(entries))
    for i, entry in enumerate(entries):
        matrix[i, i] = entry
    return matrix


def identity(size: int) -> fmpq_mat:
    return diagonal([1] * size)


def unit(rows: int, columns: int, i: int, j: int = 0) -> fmpq_mat:
    matrix = fmpq_mat(rows, columns)
    matrix[i, j] = 1
    return matrix


def vstack(blocks: Sequence[fmpq_mat]) -> fmpq_mat:
    entries = [entry for block in blocks for entry in block.entries()]
    return fmpq_mat(sum(block.nrows() for block in blocks), blocks[0].ncols(), entries)


def hstack(blocks: Sequence[fmpq_mat]) -> fmpq_mat:
    return vstack([block.transpose() for block in blocks]).transpose()


def height(matrix: fmpq_mat) -> int:
    """The bits in the longest number, over a common denominator."""
    numerators, denominator = matrix.numer_denom()
    return int(max(number.bit_length() for number in [denominator, *numerators.entries()]))


def row_basis(matrix: fmpq_mat) -> fmpq_mat:
    reduced, rank = matrix.rref()
    return fmpq_mat(rank, matrix.ncols(), reduced.entries()[: rank * matrix.ncols()])


def pseudoinverse(matrix: fmpq_mat) -> fmpq_mat:
    if not matrix:
        return matrix.transpose()
    right, left = row_basis(matrix).transpose(), row_basis(matrix.transpose())
    return right * (left * matrix * right).solve(left)


def projector(columns: fmpq_mat) -> fmpq_mat:
    """The orthogonal projector on the span of the columns."""
    return columns * pseudoinverse(columns)


def null_projector(matrix: fmpq_mat) -> fmpq_mat:
    basis, _ = fmpz_mat.nullspace(matrix.numer_denom()[0])
    return projector(fmpq_mat(basis))


def is_symmetric(matrix: fmpq_mat) -> bool:
    return bool(matrix == matrix.transpose())


def is_positive_semidefinite(matrix: fmpq_mat) -> bool:
    # The eigenvalues are real, so none is negative just when det(tI + A) has no negative coefficient.
    return is_symmetric(matrix) and all(c >= 0 for c in (-matrix).charpoly().coeffs())


def is_positive_definite(matrix: fmpq_mat) -> bool:
    return is_symmetric(matrix) and all(c > 0 for c in (-matrix).charpoly().coeffs())


def satisfies(predicate: Predicate, a: fmpq_mat) -> bool:
    """Whether the matrix has a property. For a relation, it is the difference between the sides."""
    match predicate:
        case Predicate.EQUAL:
            return not a
        case Predicate.UNEQUAL:
            return bool(a)
        case Predicate.AT_LEAST | Predicate.POSITIVE_SEMIDEFINITE:
            return is_positive_semidefinite(a)
        case Predicate.GREATER | Predicate.POSITIVE_DEFINITE | Predicate.POSITIVE:
            return is_positive_definite(a)
        case Predicate.FULL_COLUMN_RANK:
            return a.rank() == a.ncols()
        case Predicate.FULL_ROW_RANK:
            return a.rank() == a.nrows()
        case Predicate.INVERTIBLE:
            return a.rank() == a.nrows() == a.ncols()
        case Predicate.SYMMETRIC:
            return is_symmetric(a)
        case Predicate.IDEMPOTENT:
            return a * a == a
        case Predicate.ORTHOGONAL:
            return a.transpose() * a == identity(a.ncols())
        case Predicate.DIAGONAL:
            return a == diagonal([a[i, i] for i in range(a.nrows())])
        case Predicate.BASIS_VECTOR:
            return [entry for entry in a.entries() if entry] == [1]
        case Predicate.BINARY:
            return all(entry in (0, 1) for entry in a.entries())
        case Predicate.INDICATOR:
            ones = all([entry for entry in row if entry] == [1] for row in a.tolist())
            return ones and all(map(any, a.transpose().tolist()))
        case _:
            raise ValueError(f"{predicate} is not about one matrix.")


def squares(matrix: fmpq_mat) -> Iterator[tuple[fmpq, fmpq_mat]]:
    """Weights w and columns v such that a positive semidefinite matrix is the sum of w v v'."""
    size = matrix.nrows()
    for j in range(size):
        if pivot := matrix[j, j]:
            column = matrix * unit(size, 1, j) / pivot
            yield pivot, column
            matrix = matrix - column * column.transpose() * pivot


def negative_direction(matrix: fmpq_mat) -> fmpq_mat | None:
    """A column v of integers with v'Av < 0, if the symmetric matrix A has one."""
    for column in _trial_directions(matrix):
        if (column.transpose() * matrix * column)[0, 0] < 0:
            return fmpq_mat(column.numer_denom()[0])
    return None


def _trial_directions(matrix: fmpq_mat) -> Iterator[fmpq_mat]:
    """The simplest columns first, and then those that completing squares leads to."""
    size = matrix.nrows()
    units = [unit(size, 1, i) for i in range(size)]
    yield from units
    for first, second in combinations(units, 2):
        yield from (first - second, first + second)
    basis = identity(size)
    for j in range(size):
        form = basis.transpose() * matrix * basis
        yield basis * units[j]
        if form[j, j]:
            basis = basis - basis * unit(size, size, j, j) * form / form[j, j]
            continue
        for i in range(size):
            if form[i, j]:
                yield basis * (units[i] - units[j] * ((form[i, i] + 1) / (2 * form[i, j])))
