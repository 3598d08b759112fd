"""Values of terms, for given sizes, rows and matrices: exact, or else in balls."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Generator, Mapping
from contextlib import closing
from typing import Self

from flint import fmpq, fmpq_mat

from exactreg.errors import ExactregError
from exactreg.numbers.precision import working
from exactreg.proof.budget import Budget
from exactreg.proof.evidence import balls, matrices
from exactreg.proof.evidence.balls import BITS, MixedMatrices, Value
from exactreg.proof.evidence.evaluation import Evaluator, extent
from exactreg.proof.evidence.matrices import is_positive_semidefinite, scalar
from exactreg.proof.evidence.profiles import Profile, Profiles
from exactreg.proof.evidence.undefined import OversizedError, UndefinedError, UnsupportedError
from exactreg.proof.syntax.terms import Index, Op, Statement, Term

# One operation on matrices within these limits is short, so the budget is checked often enough.
MAX_SIDE = 60
MAX_ENTRY_BITS = 30_000
MAX_MATRIX_BITS = 600_000
_MAX_KNOWN = 200_000
_DOMAINS = {
    Op.SQRT: "A square root is of a negative number.",
    Op.LOG: "A logarithm is of 0 or less.",
    Op.SPAN: "A slice is empty, or lies outside its matrix.",
    Op.WITHOUT: "No row is left after one is deleted.",
}


class Valuation(Evaluator[Value]):
    """Numbers for a claim's dimensions and symbols, and `positions`, from 0, for its fixed indices.

    The matrices it returns are shared: do not alter them.
    """

    matrices = MixedMatrices()

    def __init__(
        self,
        scope: Profiles,
        dims: dict[str, int],
        values: Mapping[str, Value],
        budget: Budget,
        positions: Mapping[Index, int] | None = None,
    ) -> None:
        self.scope = scope
        self.dims = dims
        self.values = dict(values)
        self.budget = budget
        self.positions = dict(positions or {})
        self._known: dict[object, tuple[Value, Profile]] = {}

    def replacing(self, name: str, value: Value) -> Self:
        """The instance with one symbol set anew. What does not involve it is not computed again."""
        other = type(self)(self.scope, self.dims, {**self.values, name: value}, self.budget, self.positions)
        other._known = {key: known for key, known in self._known.items() if name not in known[1].degrees}
        return other

    def under(self, budget: Budget) -> Self:
        """The instance for another claim with the same declarations. The two share what they compute."""
        other = type(self)(self.scope, self.dims, self.values, budget, self.positions)
        other._known = self._known
        return other

    def spend(self, work: int = 1) -> None:
        self.scope.work += work
        self.budget.check()

    @abstractmethod
    def meets(self, statement: Statement) -> bool:
        """True only if the statement is certainly true here."""

    def everywhere(self, *terms: Term) -> Generator[None, None, None]:
        """Set the general indices of the terms to each of their values in turn."""
        general = {index: None for term in terms for index in self.scope.profile(term).general}
        return self._ranging(tuple(general))

    def value(self, term: Term) -> fmpq_mat:
        """The value, which must be rational. A general index that is free in the term is at its first row."""
        value = self.enclosure(term)
        if isinstance(value, fmpq_mat):
            return value
        if all(entry.is_exact() for entry in value.entries()):
            return balls.midpoints(value)
        raise UnsupportedError(term, "A value that must be rational is not known to be.")

    def stacked(self, term: Term) -> fmpq_mat:
        """Its values at every value of the general indices, one above the other."""
        with closing(self.everywhere(term)) as rows:
            blocks = [self.value(term) for _ in rows]
        return matrices.vstack(blocks) if blocks[1:] else blocks[0]

    def enclosure(self, term: Term) -> Value:
        """The rational value, or balls around an irrational one."""
        if not self.scope.profile(term).irrational:
            return self.evaluate(term)
        with working(BITS):
            return self.evaluate(term)

    def evaluate(self, term: Term) -> Value:
        if term.op == Op.NAME and term.value in self.values:
            return self.values[term.value]
        profile, positions = self.scope.profile(term), self.positions
        key = (id(term), *[positions.get(i, 0) for i in profile.general]) if profile.general else id(term)
        known = self._known.get(key)
        if known is None:
            self.spend()
            if len(self._known) > _MAX_KNOWN:
                raise OversizedError(term)
            watched = profile.watched
            try:
                value = self._compute(term, watched)
            except NotImplementedError:
                raise UnsupportedError(term, f"This use of {term.op} cannot be evaluated exactly.") from None
            known = self._known[key] = (self._limit(term, value) if watched else value, profile)
        return known[0]

    def shape(self, term: Term) -> tuple[int, int]:
        rows, columns = extent(term.shape[0], self.dims), extent(term.shape[1], self.dims)
        if rows < 0 or columns < 0:
            raise UndefinedError(term, "A size is negative.")
        if rows > MAX_SIDE or columns > MAX_SIDE:
            raise OversizedError(term)
        return rows, columns

    def _position(self, term: Term, index: Index) -> int:
        if index.fixed and index not in self.positions:
            raise UnsupportedError(term, f"The index {index.name} has no value.")
        return self.positions.get(index, 0)

    def _term(self, body: Term) -> Value:
        self.spend(0)  # Terms that are all remembered still take time.
        return self.evaluate(body)

    def _named(self, term: Term) -> Value:
        if term.value in self.dims:
            return scalar(self.dims[term.value])
        return self.evaluate(self.scope.claim.let[term.value])

    def _derivative(self, term: Term) -> Value:
        return self.evaluate(self.scope.derivatives.written_out(term))

    def _singular(self, term: Term) -> ExactregError:
        return UndefinedError(term, _DOMAINS[term.op]) if term.op in _DOMAINS else UndefinedError(term)

    def _limit(self, term: Term, matrix: Value, growth: int = 1) -> Value:
        self.budget.check()
        if isinstance(matrix, fmpq_mat):
            bits = matrices.height(matrix) * growth
        else:
            bits = max(abs(int(entry.mid().man_exp()[1])) for entry in matrix.entries())
        if bits > MAX_ENTRY_BITS or bits * matrix.nrows() * matrix.ncols() > MAX_MATRIX_BITS:
            raise OversizedError(term)
        return matrix

    def directions(self, cov: Term) -> list[tuple[fmpq, fmpq_mat]]:
        """Variances, and the columns along which a vector with this covariance varies without correlation."""
        covariance = self.value(cov)
        self._limit(cov, covariance, covariance.nrows())
        if not is_positive_semidefinite(covariance):
            raise UndefinedError(cov, "The covariance is not positive semidefinite.")
        return list(matrices.squares(covariance))
