"""Matrices that are rational where they can be, and enclosed in balls where they cannot."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat

from exactreg.proof.evidence import matrices
from exactreg.proof.evidence.matrices import identity, negative_direction, scalar
from exactreg.proof.syntax.terms import Op, Predicate

BITS = 256
_MAX_EXPONENT = 2_000  # Past this, exp gives numbers too long to print or to use.
Value: TypeAlias = fmpq_mat | arb_mat
Entry: TypeAlias = fmpq | arb


def gathered(rows: int, columns: int, entries: Sequence[Any]) -> Value:
    if any(isinstance(entry, arb) for entry in entries):
        return arb_mat(rows, columns, entries)
    return fmpq_mat(rows, columns, entries)


def midpoints(a: Value) -> fmpq_mat:
    if isinstance(a, fmpq_mat):
        return a
    pairs = (entry.mid().man_exp() for entry in a.entries())
    return fmpq_mat(a.nrows(), a.ncols(), [man * fmpq(2) ** int(exp) for man, exp in pairs])


def is_nonzero(a: Value) -> bool:
    """Whether some entry is certainly not zero."""
    return any(entry > 0 or entry < 0 for entry in a.entries())


class MixedMatrices:
    """The evaluator's operations. What needs an exact zero test raises NotImplementedError for balls."""

    identity = staticmethod(identity)

    def filled(self, rows: int, columns: int, entry: int) -> Value:
        return fmpq_mat(rows, columns, [entry] * (rows * columns))

    def take(self, a: Value, rows: Sequence[int], columns: Sequence[int]) -> Value:
        return type(a)(len(rows), len(columns), [a[i, j] for i in rows for j in columns])

    def vstack(self, blocks: Sequence[Value]) -> Value:
        entries = [entry for block in blocks for entry in block.entries()]
        return gathered(sum(block.nrows() for block in blocks), blocks[0].ncols(), entries)

    def negative(self, a: Value) -> Value:
        return -a

    def transpose(self, a: Value) -> Value:
        return a.transpose()

    def trace(self, a: Value) -> Value:
        return type(a)(1, 1, [sum(a[i, i] for i in range(a.nrows()))])

    def det(self, a: Value) -> Value:
        return type(a)(1, 1, [a.det()])

    def rank(self, a: Value) -> Value:
        if isinstance(a, fmpq_mat):
            return scalar(a.rank())
        if _has_full_rank(a):
            return scalar(min(a.nrows(), a.ncols()))
        raise NotImplementedError

    def pseudoinverse(self, a: Value) -> Value:
        if isinstance(a, fmpq_mat):
            return matrices.pseudoinverse(a)
        raise NotImplementedError

    def multiply(self, a: Any, b: Any) -> Any:
        if type(a) is not type(b):
            a, b = arb_mat(a), arb_mat(b)
        if a.ncols() == b.nrows():
            return a * b
        return b * a[0, 0] if a.nrows() == a.ncols() == 1 else a * b[0, 0]

    def inverse(self, a: Value) -> Value:
        return a.inv()

    def function(self, op: Op, a: Value) -> Value:
        x = a[0, 0]
        if (op == Op.SQRT and not x >= 0) or (op == Op.LOG and not x > 0):
            raise ZeroDivisionError
        if op == Op.EXP and not abs(x) < _MAX_EXPONENT:
            raise NotImplementedError
        if isinstance(x, fmpq):
            if op == Op.SQRT and (root := fmpq(x.p.isqrt(), x.q.isqrt())) ** 2 == x:
                return scalar(root)
            if (op, x) in ((Op.LOG, 1), (Op.EXP, 0)):
                return scalar(1 - x)
        return arb_mat(1, 1, [getattr(arb(x), op)()])

    def pi(self) -> Value:
        return arb_mat(1, 1, [arb.pi()])


def _has_full_rank(a: arb_mat) -> bool:
    tall = a if a.nrows() >= a.ncols() else a.transpose()
    return bool((tall.transpose() * tall).det() > 0)


def decide(predicate: Predicate, a: Value) -> bool | None:
    """Whether the matrix has a property, or None if its balls cannot tell."""
    if isinstance(a, fmpq_mat) or all(entry.is_exact() for entry in a.entries()):
        return matrices.satisfies(predicate, midpoints(a))
    rows, columns = a.nrows(), a.ncols()
    match predicate:
        case Predicate.FULL_COLUMN_RANK | Predicate.FULL_ROW_RANK | Predicate.INVERTIBLE | Predicate.UNEQUAL:
            fits = rows <= columns if predicate == Predicate.FULL_ROW_RANK else rows >= columns
            return fits and (_has_full_rank(a) or None)
        case Predicate.EQUAL:
            gap = a
        case Predicate.SYMMETRIC:
            gap = a - a.transpose()
        case Predicate.IDEMPOTENT:
            gap = a * a - a
        case Predicate.ORTHOGONAL:
            gap = a.transpose() * a - identity(columns)
        case Predicate.DIAGONAL:
            gap = arb_mat([[a[i, j] * int(i != j) for j in range(columns)] for i in range(rows)])
        case Predicate.BINARY | Predicate.BASIS_VECTOR | Predicate.INDICATOR:
            gap = arb_mat([[entry * (entry - 1) for entry in a.entries()]])
        case _:
            return _definite(a)
    return False if is_nonzero(gap) else None


def _definite(a: arb_mat) -> bool | None:
    if a.nrows() == 1 and a[0, 0] > 0:
        return True
    middle = midpoints(a)
    direction = negative_direction(middle + middle.transpose())
    negative = direction is not None and (arb_mat(direction.transpose()) * a * arb_mat(direction))[0, 0] < 0
    return False if negative or is_nonzero(a - a.transpose()) else None
