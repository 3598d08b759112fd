"""Random rational matrices with chosen properties."""

from collections.abc import Set
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from exactreg.proof.evidence.matrices import diagonal, hstack, identity, projector, scalar, unit
from exactreg.proof.syntax.terms import Predicate

DEFINITE = frozenset((Predicate.POSITIVE_DEFINITE, Predicate.POSITIVE))
SEMIDEFINITE = DEFINITE | {Predicate.POSITIVE_SEMIDEFINITE}
SYMMETRIC = SEMIDEFINITE | {Predicate.SYMMETRIC, Predicate.DIAGONAL}
FULL_RANK = DEFINITE | {
    Predicate.FULL_COLUMN_RANK,
    Predicate.FULL_ROW_RANK,
    Predicate.INVERTIBLE,
    Predicate.ORTHOGONAL,
}
DISCRETE = frozenset((Predicate.INDICATOR, Predicate.BINARY))
_SCALES = (fmpq(1, 2), fmpq(1, 3), fmpq(2, 3), fmpq(1, 10), fmpq(1, 100), fmpq(3, 2), 3, 10, 100)


class Style(NamedTuple):
    entries: tuple[int, ...]
    degenerate: float = 0  # The chance that a matrix has low rank, repeats another, and so on.
    scaled: float = 0  # The chance that a matrix is made much larger or smaller.
    aligned: bool = False  # Matrices share their singular vectors, so they commute or are orthogonal.


GENERIC = Style((-7, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6))
SMALL = Style((-2, -1, 0, 1, 1, 2, 3))
TINY = Style((-1, 0, 0, 1, 1, 2), degenerate=0.1)
DEFICIENT = Style(SMALL.entries, degenerate=1)
DEGENERATE = Style((-1, 0, 1, 1, 2), degenerate=0.45)
SCALED = Style(SMALL.entries, degenerate=0.1, scaled=0.6)
ALIGNED = Style((-1, 0, 1, 1, 2, 3), scaled=0.1, aligned=True)


class Draws:
    """The source of matrices for one instance. A draw is only a proposal: the caller tests it."""

    def __init__(self, rng: Random, style: Style) -> None:
        self.rng = rng
        self.style = style
        self._frames: dict[int, fmpq_mat] = {}
        self._earlier: dict[tuple[int, int], fmpq_mat] = {}

    def matrix(self, rows: int, columns: int, properties: Set[Predicate]) -> fmpq_mat:
        rng = self.rng
        if Predicate.BASIS_VECTOR in properties:
            return unit(rows, columns, rng.randrange(rows))
        if Predicate.INDICATOR in properties:
            # A variance within each group needs two rows there.
            least = [*range(columns)] * (2 if rows >= 2 * columns and not self.style.degenerate else 1)
            groups = sorted([*least, *rng.choices(range(columns), k=max(0, rows - len(least)))])
            return fmpq_mat(rows, columns, [int(i == j) for i in groups[:rows] for j in range(columns)])
        if Predicate.BINARY in properties:
            return fmpq_mat(rows, columns, rng.choices((0, 1), k=rows * columns))
        if Predicate.POSITIVE in properties and rows != columns:  # Data whose entries are all positive.
            data = fmpq_mat(rows, columns, [abs(entry) or 1 for entry in self.dense(rows, columns).entries()])
            return data * rng.choice(_SCALES) if rng.random() < self.style.scaled else data
        if Predicate.IDEMPOTENT in properties:
            return self._idempotent(rows, properties)
        if Predicate.ORTHOGONAL in properties:
            return self._orthogonal(rows, columns, properties)
        degenerate = rng.random() < self.style.degenerate
        if degenerate and rng.random() < 0.4:
            return self._special(rows, columns)
        rank = min(rows, columns)
        if degenerate and not properties & FULL_RANK:
            rank = rng.randint(min(1, rank - 1), rank - 1)
        matrix = self._of_rank(rows, columns, rank, properties)
        if rng.random() < self.style.scaled:
            matrix = matrix * rng.choice(_SCALES)
        self._earlier[rows, columns] = matrix
        return matrix

    def curved(self, rows: int, columns: int, properties: Set[Predicate]) -> fmpq_mat:
        """One of the kinds of matrix that solve common non-linear equations, such as A*A = A."""
        rng, side = self.rng, min(rows, columns)
        kind = rng.randrange(10 if rows == columns else 5)
        if kind < 2:
            return self._orthogonal(rows, columns, properties) * rng.choice((1, 1, 1, 2))
        if kind == 2:
            lengths = diagonal(rng.choices((1, 2, 3), k=columns))
            return self._orthogonal(rows, columns, properties) * lengths
        if kind == 3:
            return self._of_rank(rows, columns, rng.randint(0, side), properties)
        if kind == 4:
            return Draws(rng, DEGENERATE).matrix(rows, columns, properties)
        split = self._idempotent(rows, properties if kind > 5 else {Predicate.SYMMETRIC})
        if kind == 8:
            return split * 2 - identity(rows)
        if kind == 9:
            return split * self.dense(rows, rows) * (identity(rows) - split)
        return split

    def dense(self, rows: int, columns: int) -> fmpq_mat:
        return fmpq_mat(rows, columns, self.rng.choices(self.style.entries, k=rows * columns))

    def rotation(self, within: fmpq_mat) -> fmpq_mat:
        """An orthogonal matrix that moves only the range of a projector: a product of reflections."""
        size = within.nrows()
        result = identity(size)
        for _ in range(self.rng.randint(1, 3)):
            normal = within * fmpq_mat(size, 1, self.rng.choices(SMALL.entries, k=size))
            result = result - result * projector(normal) * 2
        return result

    def _special(self, rows: int, columns: int) -> fmpq_mat:
        kind = self.rng.randrange(8)
        if kind >= 6:
            return unit(rows, columns, self.rng.randrange(rows), self.rng.randrange(columns))
        if kind < 3 and (rows, columns) in self._earlier:
            return self._earlier[rows, columns] * (-1 if kind == 0 else 1)
        if kind % 3 == 0:
            return fmpq_mat(rows, columns, [1] * (rows * columns))
        if kind % 3 == 1:
            return fmpq_mat(rows, columns)
        return fmpq_mat(rows, columns, [int(i == j) for i in range(rows) for j in range(columns)])

    def _of_rank(self, rows: int, columns: int, rank: int, properties: Set[Predicate]) -> fmpq_mat:
        if rank == 0:
            return fmpq_mat(rows, columns)
        if rows == columns == 1:
            return scalar(self._spectrum(1, 1, properties)[0])
        if Predicate.DIAGONAL in properties or (self.style.aligned and rows == columns):
            return self._with_spectrum(self._spectrum(rows, rank, properties), properties)
        if properties & SYMMETRIC:
            if rank == rows and not properties & SEMIDEFINITE:
                entries = self.dense(rows, rows)
                return fmpq_mat([[entries[min(i, j), max(i, j)] for j in range(rows)] for i in range(rows)])
            factor = self.dense(rows, rank)
            signs = self.rng.choices((1,) if properties & SEMIDEFINITE else (1, -1), k=rank)
            gram = factor * diagonal(signs) * factor.transpose()
            return gram + identity(rows) if properties & DEFINITE and not gram.det() else gram
        if self.style.aligned:
            return self._orthogonal(rows, columns, properties) * self.dense(columns, columns)
        if rank < min(rows, columns):
            return self.dense(rows, rank) * self.dense(rank, columns)
        return self.dense(rows, columns)

    def _spectrum(self, size: int, rank: int, properties: Set[Predicate]) -> list[int]:
        pool = [entry for entry in self.style.entries if entry or not properties & FULL_RANK]
        values = self.rng.choices(pool, k=rank) + [0] * (size - rank)
        self.rng.shuffle(values)
        return [abs(value) for value in values] if properties & SEMIDEFINITE else values

    def _with_spectrum(self, values: list[int], properties: Set[Predicate]) -> fmpq_mat:
        if Predicate.DIAGONAL in properties:
            return diagonal(values)
        frame = self._frame(len(values))
        return frame * diagonal(values) * frame.transpose()

    def _frame(self, size: int) -> fmpq_mat:
        if not self.style.aligned or size not in self._frames:
            plain = self.style is not GENERIC and self.rng.random() < 0.3
            self._frames[size] = identity(size) if plain else self.rotation(identity(size))
        return self._frames[size]

    def _orthogonal(self, rows: int, columns: int, properties: Set[Predicate]) -> fmpq_mat:
        """Orthonormal columns, or rows if there are fewer of those."""
        if rows < columns:
            return self._orthogonal(columns, rows, properties).transpose()
        if properties & SYMMETRIC:
            signs = self.rng.choices((1,) if properties & SEMIDEFINITE else (1, -1), k=rows)
            return self._with_spectrum(signs, properties)
        places = self.rng.sample(range(rows), columns)
        chosen = [unit(rows, 1, i) * self.rng.choice((1, 1, -1)) for i in places]
        return self._frame(rows) * hstack(chosen)

    def _idempotent(self, size: int, properties: Set[Predicate]) -> fmpq_mat:
        rng = self.rng
        if properties & FULL_RANK:
            return identity(size)
        proper = size > 1 and rng.random() >= max(self.style.degenerate / 2, 0.05)
        rank = rng.randint(1, size - 1) if proper else rng.choice((0, size))
        if Predicate.DIAGONAL in properties or self.style.aligned or not proper:
            return self._with_spectrum(rng.sample([1] * rank + [0] * (size - rank), size), properties)
        onto = projector(self.dense(size, rank))
        if properties & SYMMETRIC:
            return onto
        return onto + onto * self.dense(size, size) * (identity(size) - onto)
