"""The value of a term at a fit's numbers."""

import operator
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

from exactreg.arithmetic.matrix import Matrix, Rational, diagonal_matrix, matrix
from exactreg.errors import ExactregError
from exactreg.numbers import is_zero
from exactreg.proof.evidence import matrices
from exactreg.proof.evidence.values import extent
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.spelling import spell, spell_shape
from exactreg.proof.language.terms import ONE, SCALAR, Term

MAX_ENTRIES = 250_000


class Evaluator:
    """Exact values of terms. Unlike the prover's instances, the data may be long or irrational."""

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
            self._known[term] = self._compute(term)
        return self._known[term]

    def _compute(self, term: Term) -> Matrix:
        rows, columns = self.shape(term)
        parts: list[Any] = [self.value(operand) for operand in term.operands]
        match term.op:
            case "name" if term.value in self.claim.let:
                return self.value(self.claim.let[term.value])
            case "name" if term.value in self.dims:
                return matrix([[self.dims[term.value]]])
            case "number":
                return matrix([[term.value]])
            case "I":
                return diagonal_matrix([1] * rows)
            case "ones" | "zeros":
                return matrix([[int(term.op == "ones")] * columns] * rows)
            case "add":
                return reduce(operator.add, parts)
            case "neg":
                return parts[0] * -1
            case "mul":
                return _product(term, parts)
            case "transpose":
                return parts[0].T
            case "power":
                return reduce(operator.matmul, parts * term.value, diagonal_matrix([1] * rows))
            case "inv" | "div":
                if is_zero(parts[-1].det()):
                    raise ExactregError(f"For these data, {spell(term.operands[-1])} has no inverse.")
                return parts[0].inverse() if term.op == "inv" else parts[0] * (1 / parts[1].entry(0, 0))
            case "tr" | "det":
                return matrix([[sum(parts[0].diagonal()) if term.op == "tr" else parts[0].det()]])
            case "hstack":
                return matrix([row for part in parts for row in part.T.tolist()]).T
            case "vstack":
                return matrix([row for part in parts for row in part.tolist()])
            case "pinv" if isinstance(parts[0], Rational):
                return Rational(matrices.pseudoinverse(parts[0].value))
            case "rank" if isinstance(parts[0], Rational):
                return matrix([[parts[0].value.rank()]])
            case "pinv" | "rank":
                raise ExactregError(f"{spell(term)} can be worked only for rational data.")
        raise ExactregError(f"The fit gives no value for {spell(term)}.")


def _product(term: Term, factors: Sequence[Matrix]) -> Matrix:
    def times(left: Matrix, right: Matrix) -> Matrix:
        if left.shape[1] == right.shape[0]:
            require_small(left.shape[0], right.shape[1])
            return left @ right
        return right * left.entry(0, 0) if left.shape == (1, 1) else left * right.entry(0, 0)

    shapes = [operand.shape for operand in term.operands if operand.shape != SCALAR]
    if term.shape[1] == ONE and all(left[1] == right[0] != ONE for left, right in pairwise(shapes)):
        # From the right, a column never grows into an n by n matrix.
        return reduce(lambda right, left: times(left, right), reversed(factors))
    return reduce(times, factors)


def require_small(rows: int, columns: int) -> None:
    if rows * columns > MAX_ENTRIES:
        raise ExactregError(
            f"The worked numbers need a {rows:,} by {columns:,} matrix, and the limit is "
            f"{MAX_ENTRIES:,} entries. Use fewer rows."
        )
