"""Exact values of terms and statements, for given sizes and given matrices."""

from __future__ import annotations

from functools import cached_property

from flint import fmpq, fmpq_mat

from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.evidence import matrices
from exactreg.proof.evidence.matrices import is_positive_semidefinite, scalar
from exactreg.proof.evidence.scope import GROWTH_CAP, Profile, Scope
from exactreg.proof.language.terms import MOMENTS, Size, Statement, Term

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


def extent(size: Size, dims: dict[str, int]) -> int:
    number = size.constant
    for name, count in size.multiples:
        number += count * dims[name]
    return number


class Instance:
    """Numbers for a claim's dimensions and symbols. The matrices it returns are shared: do not alter them."""

    def __init__(
        self, scope: Scope, dims: dict[str, int], values: dict[str, fmpq_mat], budget: Budget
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
        if statement.predicate == "=":
            return bool(sides[0] == sides[1])
        if len(sides) == 2:
            matrix, test = sides[0] - sides[1], matrices.RELATION_TESTS[statement.predicate]
        else:
            matrix, test = sides[0], matrices.PROPERTY_TESTS[statement.predicate]
        if any(self.scope.profile(side).growth >= GROWTH_CAP for side in statement.sides):
            _limit(statement.sides[0], matrix, matrix.nrows())
        return test(matrix)

    def value(self, term: Term) -> fmpq_mat:
        if term.op == "name" and term.value in self.values:
            return self.values[term.value]
        known = self._known.get(id(term))
        if known is None:
            self.budget.check()
            profile = self.scope.profile(term)
            watched = profile.growth >= GROWTH_CAP
            value = self._compute(term, watched)
            known = self._known[id(term)] = (_limit(term, value) if watched else value, profile)
        return known[0]

    def shape(self, term: Term) -> tuple[int, int]:
        rows, columns = extent(term.shape[0], self.dims), extent(term.shape[1], self.dims)
        if rows < 0 or columns < 0:
            raise UndefinedError(term, "A size is negative.")
        if rows > MAX_SIDE or columns > MAX_SIDE:
            raise OversizedError(term)
        return rows, columns

    def _compute(self, term: Term, watched: bool) -> fmpq_mat:
        op = term.op
        if not term.operands:
            return self._leaf(term)
        if op in MOMENTS:
            return self._moment(term)
        first, *others = map(self.value, term.operands)
        if op in ("mul", "add"):
            for other in others:
                first = _product(first, other) if op == "mul" else first + other
                if watched:
                    self.budget.check()
                    _limit(term, first)
            return first
        if op == "transpose":
            return first.transpose()
        if op == "neg":
            return -first
        if op == "tr":
            return scalar(sum(first[i, i] for i in range(first.nrows())))
        if op == "power":
            return self._power(term, first)
        if op in ("hstack", "vstack"):
            self.shape(term)
            return (matrices.hstack if op == "hstack" else matrices.vstack)([first, *others])
        if watched:
            _limit(term, first, first.nrows() * (4 if op == "pinv" else 1))
        if op == "pinv":
            return matrices.pseudoinverse(first)
        if op in ("rank", "det"):
            return scalar(first.rank() if op == "rank" else first.det())
        try:
            return first.inv() if op == "inv" else first * (1 / others[0][0, 0])
        except ZeroDivisionError:
            raise UndefinedError(term) from None

    def _leaf(self, term: Term) -> fmpq_mat:
        if term.op == "number":
            return scalar(term.value)
        if term.op == "name":
            if term.value in self.dims:
                return scalar(self.dims[term.value])
            return self.value(self.scope.claim.let[term.value])
        rows, columns = self.shape(term)
        if term.op == "I":
            return matrices.identity(rows)
        return fmpq_mat(rows, columns, [int(term.op == "ones")] * (rows * columns))

    def _power(self, term: Term, base: fmpq_mat) -> fmpq_mat:
        result = matrices.identity(base.nrows())
        for bit in f"{term.value:b}":
            self.budget.check()
            result = _limit(term, result * result * base if bit == "1" else result * result)
        return result

    def _moment(self, term: Term) -> fmpq_mat:
        """Differences about the mean give the moments of a quadratic exactly, whatever the law."""
        left, right = term.operands[0], term.operands[-1]
        random = self.scope.claim.random
        degrees = [self.scope.degree(operand, random.name) if random else 0 for operand in term.operands]
        if not any(degrees):
            values = [self.value(operand) for operand in term.operands]
            return values[0] if term.op == "E" else fmpq_mat(*self.shape(term))
        if max(degrees) > (2 if term.op == "E" else 1):
            raise UndefinedError(term, "The mean and the covariance do not settle this moment.")
        centre = self._centre
        middle = centre.value(left)
        if term.op == "E":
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
        if not is_positive_semidefinite(_limit(random.cov, covariance, covariance.nrows())):
            raise UndefinedError(random.cov, "The covariance is not positive semidefinite.")
        centre, name = self._centre, random.name
        mean = centre.values[name]
        return [
            (weight, centre.replacing(name, mean + step), centre.replacing(name, mean - step))
            for weight, step in matrices.squares(covariance)
        ]


def _product(left: fmpq_mat, right: fmpq_mat) -> fmpq_mat:
    if left.ncols() == right.nrows():
        return left * right
    return right * left[0, 0] if left.nrows() == left.ncols() == 1 else left * right[0, 0]


def _limit(term: Term, matrix: fmpq_mat, growth: int = 1) -> fmpq_mat:
    """The matrix, if its numbers would still be short enough after growing so many times longer."""
    bits = matrices.height(matrix) * growth
    if bits > MAX_ENTRY_BITS or bits * matrix.nrows() * matrix.ncols() > MAX_MATRIX_BITS:
        raise OversizedError(term)
    return matrix
