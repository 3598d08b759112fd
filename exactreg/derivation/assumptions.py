"""Whether a fit's numbers meet an assumption. What no precision tells from zero counts as zero."""

from flint import fmpq_mat

from exactreg.arithmetic.matrix import Matrix, Rational, diagonal_matrix
from exactreg.derivation.evaluating import Evaluator
from exactreg.errors import ExactregError, UndecidedError
from exactreg.numbers import Exact
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.real import sign
from exactreg.proof.evidence.matrices import PROPERTY_TESTS, RELATION_TESTS
from exactreg.proof.language.terms import Statement

# Telling an irrational matrix from zero takes the highest precision, for every entry.
MAX_IRRATIONAL_SIDE = 50
_TESTS = PROPERTY_TESTS | RELATION_TESTS
_SIGNS_DECIDE = _TESTS.keys() - {"idempotent", "orthogonal"}  # Of a diagonal matrix.


def holds(statement: Statement, evaluator: Evaluator) -> bool:
    first, *others = map(evaluator.value, statement.sides)
    return _has(statement.predicate, first - others[0] if others else first)


def _has(predicate: str, a: Matrix) -> bool:
    if isinstance(a, Rational):
        return _TESTS[predicate](a.value)
    if predicate in ("full_column_rank", "full_row_rank") and a.shape[0] != a.shape[1]:
        tall = a if predicate == "full_column_rank" else a.T
        return tall.shape[0] > tall.shape[1] and bool(_sign((tall.T @ tall).det()))
    signs = _signs(a)
    if predicate == "basis_vector":
        return _has(predicate, signs) and _has("=", a - signs)
    if predicate in ("=", "diagonal") or (predicate in _SIGNS_DECIDE and _has("diagonal", signs)):
        return _has(predicate, signs)
    return _square_has(predicate, a)


def _square_has(predicate: str, a: Matrix) -> bool:
    if a.shape[0] > MAX_IRRATIONAL_SIDE:
        raise ExactregError(f"It is about an irrational matrix of over {MAX_IRRATIONAL_SIDE} rows.")
    if predicate == "orthogonal":
        return _has("=", a.T @ a - diagonal_matrix([1] * a.shape[0]))
    if predicate == "idempotent":
        return _has("=", a @ a - a)
    if predicate in ("invertible", "full_column_rank", "full_row_rank"):
        return bool(_sign(a.det()))
    return _has("=", a - a.T) and (predicate == "symmetric" or _has(predicate, _pivot_signs(a)))


def _pivot_signs(a: Matrix) -> Matrix:
    """A diagonal matrix that is as definite as this symmetric one."""
    signs = []
    while a.shape[0]:
        rest = range(1, a.shape[0])
        pivot, column, a = a.entry(0, 0), a.take(rest, [0]), a.take(rest, rest)
        if pivot_sign := _sign(pivot):
            a -= column @ column.T * (1 / pivot)
        signs.append(pivot_sign if pivot_sign or _has("=", column) else -1)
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
