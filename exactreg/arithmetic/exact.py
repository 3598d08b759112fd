"""The default arithmetic: fractions where a result is rational, and Reals elsewhere."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.combinations import combinations, row_forms
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.matrix import Matrix, Rational, matrix
from exactreg.arithmetic.protocol import Arithmetic, Array, Number, Solution, Vector, as_column, as_matrix
from exactreg.caching import cached_property
from exactreg.numbers.real import Exact, Real, require_exact

# The cube of the number of terms, times the bits of a sum: an exact inverse of this size takes 10-30 ms.
QUICK_INVERSE_WORK = 2_000_000


class ExactSolution(Solution):
    def __init__(self, gram: Matrix, regressors: Sequence[int], response: int) -> None:
        self._left = gram.take(regressors, regressors)
        self._right = gram.take(regressors, [response])
        self._total = gram.entry(response, response)
        self._perfect = None if isinstance(gram, Rational) else _perfect_fit(gram, regressors, response)

    @cached_property
    def coefficients(self) -> Matrix:
        return self._left.solve(self._right) if self._perfect is None else self._perfect

    @cached_property
    def rss(self) -> Exact:
        if self._perfect is not None:
            return Fraction(0)
        return self._total - self.explained.entry(0, 0)

    @property
    def explained(self) -> Matrix:
        """b'c, as a matrix of one entry."""
        return self._right.T @ self.coefficients

    @cached_property
    def inverse(self) -> Matrix:
        return self._left.inverse()

    @cached_property
    def working_inverse(self) -> Matrix:
        left = self._left
        if isinstance(left, Rational) and left.shape[0] ** 3 * left.height_bits() > QUICK_INVERSE_WORK:
            return left.deferred_inverse()
        return self.inverse


def _perfect_fit(gram: Matrix, regressors: Sequence[int], response: int) -> Matrix | None:
    """The coefficients, if the rational columns alone leave no residual. Balls cannot prove a zero."""
    if not isinstance(gram.entry(response, response), Fraction):
        return None
    rational = [j for j in regressors if isinstance(gram.entry(j, j), Fraction)]
    block = gram.take([*rational, response], [*rational, response])
    if not isinstance(block, Rational) or block.det():
        return None
    solved = ExactSolution(block, range(len(rational)), len(rational)).coefficients
    return matrix([[solved.entry(rational.index(j), 0) if j in rational else 0] for j in regressors], 1)


class ExactArithmetic(Arithmetic):
    name = "exact"

    def number(self, value: Number) -> Exact:
        return value if isinstance(value, Real | Fraction) else require_exact(value)

    def vector(self, column: Column) -> Column:
        return column

    def array(self, matrix: Matrix) -> Matrix:
        return matrix

    def from_rows(self, rows: Sequence[Sequence[Number]], width: int = 0) -> Matrix:
        return matrix(rows, width)

    def entries(self, vector: Vector) -> list[Exact]:
        return list(map(as_column(vector).item, range(len(vector))))

    def regress(self, gram: Matrix, regressors: Sequence[int], response: int) -> ExactSolution:
        return ExactSolution(gram, regressors, response)

    def combine(self, vectors: Sequence[Vector], coefficients: Array) -> list[Column]:
        return combinations([*map(as_column, vectors)], as_matrix(coefficients))

    def row_forms(self, left: Sequence[Vector], middle: Array, right: Sequence[Vector]) -> Column:
        columns = [*map(as_column, left)]
        return row_forms(columns, as_matrix(middle), columns if right is left else [*map(as_column, right)])

    def cross(self, left: Sequence[Vector], right: Sequence[Vector] | None = None) -> Matrix:
        return cross([*map(as_column, left)], None if right is None else [*map(as_column, right)])

    def _apply(self, function: Callable[..., Matrix | Number], *args: object) -> Array | Number:
        return function(*args)


EXACT = ExactArithmetic()
