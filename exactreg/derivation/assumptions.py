"""Whether a fit's numbers meet an assumption. What no precision tells from zero counts as zero."""

from typing import assert_never

from flint import fmpq_mat

from exactreg.arithmetic.matrix import Matrix, Rational, diagonal_matrix
from exactreg.derivation.evaluating import FitEvaluator
from exactreg.errors import ExactregError, UndecidedError
from exactreg.numbers import Exact
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.real import sign
from exactreg.proof.evidence.matrices import satisfies
from exactreg.proof.language.terms import Predicate, Statement

# Telling an irrational matrix from zero takes the highest precision, for every entry.
MAX_IRRATIONAL_SIDE = 50
_SIGNS_DECIDE = set(Predicate) - {Predicate.IDEMPOTENT, Predicate.ORTHOGONAL}  # Of a diagonal matrix.


def holds(statement: Statement, evaluator: FitEvaluator) -> bool:
    first, *others = map(evaluator.value, statement.sides)
    return _has(statement.predicate, first - others[0] if others else first)


def _has(predicate: Predicate, a: Matrix) -> bool:
    if isinstance(a, Rational):
        return satisfies(predicate, a.value)
    if predicate in (Predicate.FULL_COLUMN_RANK, Predicate.FULL_ROW_RANK) and a.shape[0] != a.shape[1]:
        tall = a if predicate == Predicate.FULL_COLUMN_RANK else a.T
        return tall.shape[0] > tall.shape[1] and bool(_sign((tall.T @ tall).det()))
    signs = _signs(a)
    if predicate == Predicate.BASIS_VECTOR:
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
        case Predicate.EQUAL | Predicate.DIAGONAL | Predicate.BASIS_VECTOR:
            raise ValueError(f"The signs of the entries decide {predicate}.")
        case _:
            assert_never(predicate)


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
