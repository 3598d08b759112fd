"""Proposing values of one symbol that solve the equations which are affine in it."""

from collections.abc import Iterator, Sequence, Set

from flint import fmpq_mat, fmpq_poly

from exactreg.proof.evidence import matrices
from exactreg.proof.evidence.draws import SEMIDEFINITE, SYMMETRIC, Draws
from exactreg.proof.evidence.matrices import identity, null_projector, projector, vstack
from exactreg.proof.evidence.values import Instance, OversizedError, UndefinedError
from exactreg.proof.syntax.terms import Predicate, Term

_MAX_COEFFICIENTS = 12_000
_MAX_SOLUTION_BITS = 6_000
Equation = tuple[Term, fmpq_mat]  # A term, and its values at every general index, stacked.


def roots_on_line(
    instance: Instance, symbol: Term, quadratic: Term, start: fmpq_mat, end: fmpq_mat
) -> Iterator[fmpq_mat]:
    """The rational points at which a scalar of degree 2 is zero, on the line through two values."""
    step = end - start
    try:
        before, middle, after = (
            instance.replacing(symbol.value, start + step * t).value(quadratic)[0, 0] for t in (-1, 0, 1)
        )
    except UndefinedError:
        return
    if parabola := fmpq_poly([middle, (after - before) / 2, (after + before) / 2 - middle]):
        yield from (start + step * root for root, _ in parabola.roots())


class Solutions:
    """The matrices that solve some affine equations, among the symmetric or diagonal ones if so declared."""

    def __init__(
        self, instance: Instance, symbol: Term, properties: Set[Predicate], equations: Sequence[Equation]
    ) -> None:
        self._shape = rows, columns = instance.shape(symbol)
        self._mirrored = bool(properties & SYMMETRIC) and rows == columns
        self._cells = [
            (i, j)
            for i in range(rows)
            for j in range(columns)
            if (i == j if Predicate.DIAGONAL in properties else i <= j or not self._mirrored)
        ]
        count = len(self._cells)
        if count * sum(target.nrows() * target.ncols() for _, target in equations) > _MAX_COEFFICIENTS:
            raise OversizedError(symbol)
        origin = instance.replacing(symbol.value, fmpq_mat(rows, columns))
        offsets = [origin.stacked(term) for term, _ in equations]
        entries = []
        for i, j in self._cells:
            step = matrices.unit(rows, columns, i, j)
            if self._mirrored:
                step[j, i] = 1
            probe = origin.replacing(symbol.value, step)
            for (term, _), offset in zip(equations, offsets):
                entries += (probe.stacked(term) - offset).entries()
        for (_, target), offset in zip(equations, offsets):
            entries += (offset - target).entries()
        system = fmpq_mat(count + 1, len(entries) // (count + 1), entries).transpose()
        bits = matrices.height(system) * min(system.nrows(), count)  # A bound on the numbers in a solution.
        if bits > _MAX_SOLUTION_BITS:
            raise OversizedError(symbol)
        # A solution, with a 1 appended, is a null vector of these rows.
        self._system = matrices.row_basis(system)
        self._pivots = [next(j for j, entry in enumerate(row) if entry) for row in self._system.tolist()]
        self.exist = count not in self._pivots
        self.unique = len(self._pivots) == count

    def propose(self, draws: Draws, properties: Set[Predicate]) -> fmpq_mat:
        """A solution, with a fair chance of having the properties."""
        rng, size = draws.rng, self._shape[0]
        structured = properties & {Predicate.IDEMPOTENT, Predicate.ORTHOGONAL} or (
            properties & SEMIDEFINITE and rng.random() < 0.3
        )
        if structured and not self.unique and Predicate.DIAGONAL not in properties and size == self._shape[1]:
            return self._around_fixed_spaces(draws, properties)
        start = draws.matrix(*self._shape, properties)
        if Predicate.POSITIVE in properties and size != self._shape[1]:
            return (
                self._nearest(start / rng.choice((1, 1, 4, 20)))
                if rng.random() < 0.7
                else self._completing(start)
            )
        if properties & SEMIDEFINITE and not self.unique and rng.random() < 0.7:
            return self._nearest(start + identity(size) * rng.choice((0, 1, 10, 100)))
        return self._completing(start)

    def _completing(self, start: fmpq_mat) -> fmpq_mat:
        """The solution that keeps the free entries of a matrix."""
        point = self._point(start)
        errors = self._system * point
        for row, pivot in enumerate(self._pivots):
            point[pivot, 0] -= errors[row, 0]
        return self._matrix(point)

    def _nearest(self, start: fmpq_mat) -> fmpq_mat:
        point, count = self._point(start), len(self._cells)
        slopes = fmpq_mat(self._system)
        for row in range(slopes.nrows()):
            slopes[row, count] = 0
        return self._matrix(point - matrices.pseudoinverse(slopes) * (self._system * point))

    def _around_fixed_spaces(self, draws: Draws, properties: Set[Predicate]) -> fmpq_mat:
        """A matrix that keeps and kills the vectors that all solutions do, as in P*X = X and P*Z = 0."""
        size = self._shape[0]
        whole = identity(size)
        samples = [self._completing(draws.dense(size, size)) for _ in range(3)]
        kept = null_projector(vstack([sample - whole for sample in samples]))
        free = null_projector(vstack([kept, null_projector(vstack(samples))]))
        if Predicate.IDEMPOTENT in properties:
            rank = draws.rng.randint(0, free.rank())
            onto = kept + projector(free * draws.dense(size, rank))
            if properties & SYMMETRIC:
                return onto
            return onto + onto * draws.dense(size, size) * free * (whole - onto)
        if Predicate.ORTHOGONAL in properties:
            if properties & SYMMETRIC:
                return whole - projector(free * draws.dense(size, draws.rng.randint(1, size))) * 2
            return draws.rotation(free)
        return kept + free * draws.matrix(size, size, properties & SEMIDEFINITE) * free

    def _point(self, matrix: fmpq_mat) -> fmpq_mat:
        return fmpq_mat(len(self._cells) + 1, 1, [*(matrix[cell] for cell in self._cells), 1])

    def _matrix(self, point: fmpq_mat) -> fmpq_mat:
        matrix = fmpq_mat(*self._shape)
        for (i, j), entry in zip(self._cells, point.entries()):
            matrix[i, j] = entry
            if self._mirrored:
                matrix[j, i] = entry
        return matrix
