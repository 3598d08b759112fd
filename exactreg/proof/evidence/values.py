"""Exact values of terms and statements, for given sizes and given matrices."""

from __future__ import annotations

from functools import cached_property

from flint import fmpq, fmpq_mat

from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.evidence import matrices
from exactreg.proof.evidence.evaluation import Evaluator, extent
from exactreg.proof.evidence.matrices import is_positive_semidefinite, scalar
from exactreg.proof.evidence.profiles import GROWTH_CAP, Profile, Profiles
from exactreg.proof.language.terms import Op, Predicate, Statement, Term

# One operation on matrices within these limits is short, so the budget is checked often enough.
MAX_SIDE = 60
MAX_ENTRY_BITS = 30_000
MAX_MATRIX_BITS = 600_000


class UndefinedError(ExactregError):
    """A term has no value here. `.term` is the inverse, quotient or moment at fault."""

    def __init__(self, term: Term, message: str = "An inverse or a quotient does not exist.") -> None:
        super().__init__(message)
        self.term = term


class OversizedError(UndefinedError):
    """A value is too large to compute."""

    def __init__(self, term: Term) -> None:
        super().__init__(term, "The matrices or their entries are too large to evaluate exactly.")


class RationalMatrices:
    """The evaluator's operations on FLINT's rational matrices."""

    identity = staticmethod(matrices.identity)
    pseudoinverse = staticmethod(matrices.pseudoinverse)
    vstack = staticmethod(matrices.vstack)

    def filled(self, rows: int, columns: int, entry: int) -> fmpq_mat:
        return fmpq_mat(rows, columns, [entry] * (rows * columns))

    def negative(self, a: fmpq_mat) -> fmpq_mat:
        return -a

    def transpose(self, a: fmpq_mat) -> fmpq_mat:
        return a.transpose()

    def trace(self, a: fmpq_mat) -> fmpq_mat:
        return scalar(sum(a[i, i] for i in range(a.nrows())))

    def det(self, a: fmpq_mat) -> fmpq_mat:
        return scalar(a.det())

    def rank(self, a: fmpq_mat) -> fmpq_mat:
        return scalar(a.rank())

    def multiply(self, a: fmpq_mat, b: fmpq_mat) -> fmpq_mat:
        if a.ncols() == b.nrows():
            return a * b
        return b * a[0, 0] if a.nrows() == a.ncols() == 1 else a * b[0, 0]

    def inverse(self, a: fmpq_mat) -> fmpq_mat:
        return a.inv()


class Instance(Evaluator[fmpq_mat]):
    """Numbers for a claim's dimensions and symbols. The matrices it returns are shared: do not alter them."""

    matrices = RationalMatrices()

    def __init__(
        self, scope: Profiles, dims: dict[str, int], values: dict[str, fmpq_mat], budget: Budget
    ) -> None:
        self.scope = scope
        self.dims = dims
        self.values = values
        self.budget = budget
        self._known: dict[int, tuple[fmpq_mat, Profile]] = {}

    def replacing(self, name: str, value: fmpq_mat) -> Instance:
        """The instance with one symbol set anew. What does not involve it is not computed again."""
        other = Instance(self.scope, self.dims, {**self.values, name: value}, self.budget)
        other._known = {key: known for key, known in self._known.items() if name not in known[1].degrees}
        return other

    def under(self, budget: Budget) -> Instance:
        """The instance for another claim with the same declarations. The two share what they compute."""
        other = Instance(self.scope, self.dims, self.values, budget)
        other._known = self._known
        return other

    def holds(self, statement: Statement) -> bool:
        sides = [self.value(side) for side in statement.sides]
        if statement.predicate == Predicate.EQUAL:
            return bool(sides[0] == sides[1])
        matrix = sides[0] - sides[1] if len(sides) == 2 else sides[0]
        if any(self.scope.profile(side).growth >= GROWTH_CAP for side in statement.sides):
            self._limit(statement.sides[0], matrix, matrix.nrows())
        return matrices.satisfies(statement.predicate, matrix)

    def value(self, term: Term) -> fmpq_mat:
        if term.op == Op.NAME and term.value in self.values:
            return self.values[term.value]
        known = self._known.get(id(term))
        if known is None:
            self.budget.check()
            profile = self.scope.profile(term)
            watched = profile.growth >= GROWTH_CAP
            value = self._compute(term, watched)
            known = self._known[id(term)] = (self._limit(term, value) if watched else value, profile)
        return known[0]

    def shape(self, term: Term) -> tuple[int, int]:
        rows, columns = extent(term.shape[0], self.dims), extent(term.shape[1], self.dims)
        if rows < 0 or columns < 0:
            raise UndefinedError(term, "A size is negative.")
        if rows > MAX_SIDE or columns > MAX_SIDE:
            raise OversizedError(term)
        return rows, columns

    def _named(self, term: Term) -> fmpq_mat:
        if term.value in self.dims:
            return scalar(self.dims[term.value])
        return self.value(self.scope.claim.let[term.value])

    def _singular(self, term: Term) -> ExactregError:
        return UndefinedError(term)

    def _limit(self, term: Term, matrix: fmpq_mat, growth: int = 1) -> fmpq_mat:
        self.budget.check()
        bits = matrices.height(matrix) * growth
        if bits > MAX_ENTRY_BITS or bits * matrix.nrows() * matrix.ncols() > MAX_MATRIX_BITS:
            raise OversizedError(term)
        return matrix

    def _moment(self, term: Term) -> fmpq_mat:
        """E, Var or Cov by finite differences about the mean, which are exact for a quadratic."""
        left, right = term.operands[0], term.operands[-1]
        random = self.scope.claim.random
        degrees = [self.scope.degree(operand, random.name) if random else 0 for operand in term.operands]
        if not any(degrees):
            values = [self.value(operand) for operand in term.operands]
            return values[0] if term.op == Op.E else fmpq_mat(*self.shape(term))
        if max(degrees) > (2 if term.op == Op.E else 1):
            raise UndefinedError(term, "The mean and the covariance do not settle this moment.")
        centre = self._centre
        middle = centre.value(left)
        if term.op == Op.E:
            total = middle
            for weight, above, below in self._spread if degrees[0] == 2 else ():
                total = total + (above.value(left) + below.value(left) - middle * 2) * (weight / 2)
            return total
        other_middle = centre.value(right)
        total = fmpq_mat(*self.shape(term))
        for weight, above, _ in self._spread:
            total += (above.value(left) - middle) * (above.value(right) - other_middle).transpose() * weight
        return total

    @cached_property
    def _centre(self) -> Instance:
        random = self.scope.claim.random
        assert random is not None and random.mean is not None
        return self.replacing(random.name, self.value(random.mean))

    @cached_property
    def _spread(self) -> list[tuple[fmpq, Instance, Instance]]:
        """A step to each side of the mean, along each of some uncorrelated directions."""
        random = self.scope.claim.random
        assert random is not None and random.cov is not None
        covariance = self.value(random.cov)
        if not is_positive_semidefinite(self._limit(random.cov, covariance, covariance.nrows())):
            raise UndefinedError(random.cov, "The covariance is not positive semidefinite.")
        centre, name = self._centre, random.name
        mean = centre.values[name]
        return [
            (weight, centre.replacing(name, mean + step), centre.replacing(name, mean - step))
            for weight, step in matrices.squares(covariance)
        ]
