"""The value of a term at a fit's numbers, and whether those numbers meet an assumption."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise

from flint import fmpq_mat

from exactreg.arithmetic.matrix import Matrix, Rational, diagonal_matrix, matrix
from exactreg.errors import ExactregError, UndecidedError
from exactreg.numbers import Exact, elementary, is_zero
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.real import PI, evaluate, sign, signed_root
from exactreg.proof.evidence import matrices
from exactreg.proof.evidence.evaluation import Evaluator, extent
from exactreg.proof.evidence.profiles import Profiles
from exactreg.proof.language.claim import Claim
from exactreg.proof.syntax.indices import free_indices
from exactreg.proof.syntax.spelling import spell, spell_shape
from exactreg.proof.syntax.terms import COMPOUND, ONE, SCALAR, Index, Op, Predicate, Statement, Term

MAX_ENTRIES = 250_000
# Telling an irrational matrix from zero takes the highest precision, for every entry.
MAX_IRRATIONAL_SIDE = 50
_SIGNS_DECIDE = set(Predicate) - {Predicate.IDEMPOTENT, Predicate.ORTHOGONAL}  # Of a diagonal matrix.


class ExactMatrices:
    """The evaluator's operations on a fit's matrices, whose entries are fractions or `Real`s."""

    def filled(self, rows: int, columns: int, entry: int) -> Matrix:
        return matrix([[entry] * columns] * rows)

    def identity(self, size: int) -> Matrix:
        return diagonal_matrix([1] * size)

    def take(self, a: Matrix, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        return a.take(rows, columns)

    def function(self, op: Op, a: Matrix) -> Matrix:
        value = a.entry(0, 0)
        if op != Op.EXP and _sign(value) <= 0:
            if op == Op.LOG or _sign(value):
                raise ZeroDivisionError
            return matrix([[0]])
        if op == Op.SQRT:
            return matrix([[signed_root(value)]])
        return matrix([[evaluate(elementary.log if op == Op.LOG else elementary.exp, value)]])

    def pi(self) -> Matrix:
        return matrix([[PI]])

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

    def inverse(self, a: Matrix) -> Matrix:
        if is_zero(a.det()):
            raise ZeroDivisionError
        return a.inverse()


class FitEvaluator(Evaluator[Matrix]):
    """Exact values of terms. Unlike the prover's instances, the data may be long or irrational."""

    matrices = ExactMatrices()

    def __init__(self, claim: Claim, values: dict[str, Matrix]) -> None:
        self.claim, self.dims = claim, dict[str, int]()
        self.positions = dict[Index, int]()
        self._scope = Profiles(claim)
        self._known = {claim.leaves[name]: value for name, value in values.items() if name in claim.symbols}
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
        """The value of a term that has no free index."""
        if free := free_indices(term, self.claim.let):
            raise ExactregError(f"The fit gives no value for the index {min(free).name}.")
        return self.evaluate(term)

    def evaluate(self, term: Term) -> Matrix:
        if self._scope.profile(term).general:  # One of many rows, which are not worth remembering.
            return self._compute(term)
        if term not in self._known:
            require_small(*self.shape(term))
            if term.op in (Op.PINV, Op.RANK) and not isinstance(self.evaluate(term.operands[0]), Rational):
                raise ExactregError(f"{spell(term)} can be worked only for rational data.")
            self._known[term] = self._compute(term)
        return self._known[term]

    def gaps(self, statement: Statement) -> Iterator[Matrix]:
        """The difference between the sides, or the one side, at every value of the free indices."""
        indices = sorted({index for side in statement.sides for index in free_indices(side, self.claim.let)})
        if any(index.fixed for index in indices):
            raise _unknown(statement.sides[0])
        for _ in self._ranging(indices):
            first, *others = map(self.evaluate, statement.sides)
            yield first - others[0] if others else first

    def _named(self, term: Term) -> Matrix:
        if term.value in self.claim.let:
            return self.evaluate(self.claim.let[term.value])
        if term.value in self.dims:
            return matrix([[self.dims[term.value]]])
        raise _unknown(term)

    def _derivative(self, term: Term) -> Matrix:
        return self.evaluate(self._scope.derivatives.written_out(term))

    def _moment(self, term: Term) -> Matrix:
        raise _unknown(term)

    def _singular(self, term: Term) -> ExactregError:
        if term.op not in (Op.INV, Op.DIV):
            return ExactregError(f"For these data, {self.claim.worded(term)} has no value.")
        return ExactregError(f"For these data, {self.claim.worded(term.operands[-1])} has no inverse.")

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


def holds(statement: Statement, evaluator: FitEvaluator) -> bool:
    """A number that no precision tells from zero counts as zero."""
    if statement.predicate in COMPOUND:
        raise ExactregError(f"Data cannot show that {spell(statement)}.")
    return all(_has(statement.predicate, gap) for gap in evaluator.gaps(statement))


def _has(predicate: Predicate, a: Matrix) -> bool:
    if isinstance(a, Rational):
        return matrices.satisfies(predicate, a.value)
    if predicate in (Predicate.FULL_COLUMN_RANK, Predicate.FULL_ROW_RANK) and a.shape[0] != a.shape[1]:
        tall = a if predicate == Predicate.FULL_COLUMN_RANK else a.T
        return tall.shape[0] > tall.shape[1] and bool(_sign((tall.T @ tall).det()))
    signs = _signs(a)
    if predicate in (Predicate.BASIS_VECTOR, Predicate.BINARY, Predicate.INDICATOR):
        return _has(predicate, signs) and _has(Predicate.EQUAL, a - signs)
    if predicate in (Predicate.EQUAL, Predicate.DIAGONAL) or (
        predicate in _SIGNS_DECIDE and _has(Predicate.DIAGONAL, signs)
    ):
        return _has(predicate, signs)
    return _square_has(predicate, a)


def _square_has(predicate: Predicate, a: Matrix) -> bool:
    if a.shape[0] > MAX_IRRATIONAL_SIDE:
        raise ExactregError(f"It is about an irrational matrix of over {MAX_IRRATIONAL_SIDE} rows.")
    match predicate:
        case Predicate.ORTHOGONAL:
            return _has(Predicate.EQUAL, a.T @ a - diagonal_matrix([1] * a.shape[0]))
        case Predicate.IDEMPOTENT:
            return _has(Predicate.EQUAL, a @ a - a)
        case Predicate.INVERTIBLE | Predicate.FULL_COLUMN_RANK | Predicate.FULL_ROW_RANK | Predicate.UNEQUAL:
            return bool(_sign(a.det()))
        case Predicate.SYMMETRIC:
            return _has(Predicate.EQUAL, a - a.T)
        case (
            Predicate.AT_LEAST
            | Predicate.GREATER
            | Predicate.POSITIVE_SEMIDEFINITE
            | Predicate.POSITIVE_DEFINITE
            | Predicate.POSITIVE
        ):
            return _has(Predicate.EQUAL, a - a.T) and _has(predicate, _pivot_signs(a))
        case _:
            raise ValueError(f"The signs of the entries decide {predicate}.")


def _pivot_signs(a: Matrix) -> Matrix:
    """A diagonal matrix that is as definite as this symmetric one."""
    signs = []
    while a.shape[0]:
        rest = range(1, a.shape[0])
        pivot, column, a = a.entry(0, 0), a.take(rest, [0]), a.take(rest, rest)
        if pivot_sign := _sign(pivot):
            a -= column @ column.T * (1 / pivot)
        signs.append(pivot_sign if pivot_sign or _has(Predicate.EQUAL, column) else -1)
    return diagonal_matrix(signs)


def _signs(a: Matrix) -> Matrix:
    with working(FIRST_RUNG):
        balls = a.ball(FIRST_RUNG).entries()
    signs = [
        0 if ball.is_zero() else _sign(a.entry(*divmod(at, a.shape[1]))) for at, ball in enumerate(balls)
    ]
    return Rational(fmpq_mat(*a.shape, signs))


def _sign(value: Exact) -> int:
    try:
        return sign(value)
    except UndecidedError:
        return 0
