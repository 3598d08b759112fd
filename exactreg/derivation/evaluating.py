"""The value of a term at a fit's numbers."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from exactreg.arithmetic.matrix import Matrix, Rational, diagonal_matrix, matrix
from exactreg.errors import ExactregError
from exactreg.numbers import is_zero
from exactreg.proof.evidence import matrices
from exactreg.proof.evidence.evaluation import Evaluator, extent
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.spelling import spell, spell_shape
from exactreg.proof.language.terms import ONE, SCALAR, Op, Term

MAX_ENTRIES = 250_000


class ExactMatrices:
    """The evaluator's operations on a fit's matrices, whose entries are fractions or `Real`s."""

    def filled(self, rows: int, columns: int, entry: int) -> Matrix:
        return matrix([[entry] * columns] * rows)

    def identity(self, size: int) -> Matrix:
        return diagonal_matrix([1] * size)

    def add(self, a: Matrix, b: Matrix) -> Matrix:
        return a + b

    def negative(self, a: Matrix) -> Matrix:
        return a * -1

    def transpose(self, a: Matrix) -> Matrix:
        return a.T

    def trace(self, a: Matrix) -> Matrix:
        return matrix([[sum(a.diagonal())]])

    def det(self, a: Matrix) -> Matrix:
        return matrix([[a.det()]])

    def rank(self, a: Matrix) -> Matrix:
        assert isinstance(a, Rational)
        return matrix([[a.value.rank()]])

    def pseudoinverse(self, a: Matrix) -> Matrix:
        assert isinstance(a, Rational)
        return Rational(matrices.pseudoinverse(a.value))

    def vstack(self, blocks: Sequence[Matrix]) -> Matrix:
        return matrix([row for block in blocks for row in block.tolist()])

    def multiply(self, a: Matrix, b: Matrix) -> Matrix:
        if a.shape[1] == b.shape[0]:
            require_small(a.shape[0], b.shape[1])
            return a @ b
        return b * a.entry(0, 0) if a.shape == (1, 1) else a * b.entry(0, 0)

    def divide(self, a: Matrix, scalar: Matrix) -> Matrix:
        if is_zero(scalar.det()):
            raise ZeroDivisionError
        return a * (1 / scalar.entry(0, 0))

    def inverse(self, a: Matrix) -> Matrix:
        if is_zero(a.det()):
            raise ZeroDivisionError
        return a.inverse()


class FitEvaluator(Evaluator[Matrix]):
    """Exact values of terms. Unlike the prover's instances, the data may be long or irrational."""

    matrices = ExactMatrices()

    def __init__(self, claim: Claim, values: dict[str, Matrix]) -> None:
        self.claim, self.dims = claim, dict[str, int]()
        self._known = {claim.term(name): value for name, value in values.items() if name in claim.symbols}
        for term, value in self._known.items():
            for size, number in zip(term.shape, value.shape):
                if not size.constant and [count for _, count in size.multiples] == [1]:
                    self.dims.setdefault(size.multiples[0][0], number)
        for term, value in self._known.items():
            if self.shape(term) != value.shape:
                raise ExactregError(
                    f"{term.value} is declared {spell_shape(term.shape)}, but in the fit it is "
                    f"{value.shape[0]} by {value.shape[1]}."
                )
        self.names = {*(values.keys() & claim.symbols), *self.dims, *claim.let}

    def shape(self, term: Term) -> tuple[int, int]:
        try:
            rows, columns = extent(term.shape[0], self.dims), extent(term.shape[1], self.dims)
        except KeyError as error:
            raise ExactregError(f"The fit gives no value for {error.args[0]}.") from None
        if min(rows, columns) < 1:
            raise ExactregError(f"For these data, {spell(term)} would be {rows} by {columns}.")
        return rows, columns

    def value(self, term: Term) -> Matrix:
        if term not in self._known:
            require_small(*self.shape(term))
            if term.op in (Op.PINV, Op.RANK) and not isinstance(self.value(term.operands[0]), Rational):
                raise ExactregError(f"{spell(term)} can be worked only for rational data.")
            self._known[term] = self._compute(term)
        return self._known[term]

    def _named(self, term: Term) -> Matrix:
        if term.value in self.claim.let:
            return self.value(self.claim.let[term.value])
        if term.value in self.dims:
            return matrix([[self.dims[term.value]]])
        raise _unknown(term)

    def _moment(self, term: Term) -> Matrix:
        raise _unknown(term)

    def _singular(self, term: Term) -> ExactregError:
        return ExactregError(f"For these data, {spell(term.operands[-1])} has no inverse.")

    def _product(self, term: Term, factors: Sequence[Matrix], watched: bool) -> Matrix:
        shapes = [operand.shape for operand in term.operands if operand.shape != SCALAR]
        if term.shape[1] == ONE and all(left[1] == right[0] != ONE for left, right in pairwise(shapes)):
            # From the right, a column never grows into an n by n matrix.
            return reduce(lambda right, left: self.matrices.multiply(left, right), reversed(factors))
        return super()._product(term, factors, watched)


def _unknown(term: Term) -> ExactregError:
    return ExactregError(f"The fit gives no value for {spell(term)}.")


def require_small(rows: int, columns: int) -> None:
    if rows * columns > MAX_ENTRIES:
        raise ExactregError(
            f"The worked numbers need a {rows:,} by {columns:,} matrix, and the limit is "
            f"{MAX_ENTRIES:,} entries. Use fewer rows."
        )
