"""Exact matrices: rational ones are computed at once, any others when their digits are read."""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeVar, overload

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz_mat

from exactreg.arithmetic import slices
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.integers import magnitude_bits, over_one_denominator
from exactreg.caching import cached_property
from exactreg.numbers.lazy import FlintMatrix, FlintNumber, Lazy
from exactreg.numbers.precision import FIRST_RUNG
from exactreg.numbers.rational import to_ball, to_fmpq, to_fraction
from exactreg.numbers.real import Exact, Number, Real, require_exact

BULK_FROM_ENTRIES = 256  # On fewer, FLINT is done before numpy has started.
_BY_ROWS_FROM = 128  # From this size on, reading an entry makes balls of its row alone.
_Block = TypeVar("_Block", "Matrix", np.ndarray)


class Matrix(Lazy):
    """Entries are read as `m[i, j]` and blocks as `m[numpy.ix_(rows, columns)]`, as with an array."""

    __slots__ = ("shape",)
    __array_ufunc__ = None
    is_of_fractions = False  # Whether `written_out` may give a `Rational`.

    def __init__(self, shape: tuple[int, int], op: Callable[..., object] | None, *args: object) -> None:
        super().__init__(op, *args)
        self.shape = shape

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.shape, self.op, *self.args)

    @overload
    def __getitem__(self, index: tuple[np.ndarray, ...]) -> "Matrix": ...
    @overload
    def __getitem__(self, index: tuple[int, int]) -> Exact: ...
    def __getitem__(self, index: tuple[Any, ...]) -> "Exact | Matrix":
        rows, columns = index
        if isinstance(rows, np.ndarray):
            return self.take(rows.ravel().tolist(), columns.ravel().tolist())
        return self.entry(range(self.shape[0])[rows], range(self.shape[1])[columns])

    def entry(self, i: int, j: int) -> Exact:
        return Real(operator.getitem, self, (i, j))

    def take(self, rows: Sequence[int], columns: Sequence[int]) -> "Matrix":
        return _derive((len(rows), len(columns)), _take, self, tuple(rows), tuple(columns))

    def tolist(self) -> list[list[Exact]]:
        return [[self.entry(i, j) for j in range(self.shape[1])] for i in range(self.shape[0])]

    def diagonal(self) -> list[Exact]:
        return [self.entry(i, i) for i in range(self.shape[0])]

    def rough_diagonal(self) -> np.ndarray:
        """Floats that are not certified, for choosing a method."""
        balls = self.ball(FIRST_RUNG)
        return np.array([float(balls[i, i]) for i in range(self.shape[0])])

    def double_double(self) -> DoubleDouble:
        """An enclosure of the first rung. To be used with numpy's floating-point warnings off."""
        return DoubleDouble.of_balls(self.ball(FIRST_RUNG).entries()).reshape(*self.shape)

    def scaled(self, rows: Sequence[Fraction], columns: Sequence[Fraction]) -> "Matrix":
        """Entry (i, j) times `rows[i] * columns[j]`."""
        if all(factor == 1 for factor in (*rows, *columns)):
            return self
        return _derive(self.shape, _scaled, self, tuple(rows), tuple(columns))

    @property
    def T(self) -> "Matrix":
        return _derive(self.shape[::-1], _transpose, self)

    def __matmul__(self, other: "Matrix") -> "Matrix":
        if not self.shape[1]:
            return Rational(fmpq_mat(self.shape[0], other.shape[1]))
        return _derive((self.shape[0], other.shape[1]), operator.mul, self, other)

    def __add__(self, other: "Matrix") -> "Matrix":
        return _derive(self.shape, operator.add, self, other)

    def __sub__(self, other: "Matrix") -> "Matrix":
        return _derive(self.shape, operator.sub, self, other)

    def __mul__(self, factor: Number) -> "Matrix":
        factor = require_exact(factor)
        if not isinstance(factor, Real) and not factor:
            return Rational(fmpq_mat(*self.shape))
        return _derive(self.shape, operator.mul, self, factor)

    __rmul__ = __mul__

    def solve(self, right: "Matrix") -> "Matrix":
        """The caller has established that this matrix is invertible."""
        if isinstance(right, Rational) and not any(right.value.entries()):
            return right
        return _derive(right.shape, _solve, self, right)

    def schur_complement(self, rows: Sequence[int], columns: Sequence[int], given: Sequence[int]) -> "Matrix":
        """Of cross-products: those of `rows` with `columns`, once `given` is regressed out of both."""
        return schur_complement(self.take, Matrix.solve, rows, columns, given)

    def inverse(self) -> "Matrix":
        return _derive(self.shape, _inverse, self)

    def deferred(self) -> "Matrix":
        """The same matrix. Whatever is computed from it is enclosed, and no fraction is formed unasked."""
        return self

    def written_out(self) -> "Matrix":
        """The same matrix as fractions, if forming them was only put off."""
        return self

    def deferred_inverse(self) -> "Matrix":
        """The inverse as balls, also of a rational matrix: far quicker when it is large."""
        return self.deferred().inverse()

    def det(self) -> Exact:
        return Real(_det, self)

    def midpoints(self, bits: int) -> "Rational | None":
        """A rational matrix close to this one; None if that precision leaves an entry unbounded."""
        entries = self.ball(bits).entries()
        if not all(entry.is_finite() for entry in entries):
            return None
        return Rational(fmpq_mat(*self.shape, [entry.mid().fmpq() for entry in entries]))


class Rational(Matrix):
    """A matrix whose entries are all at hand as fractions."""

    is_of_fractions = True
    _last_block: tuple[tuple[tuple[int, ...], ...], Matrix] | None = None

    def __init__(self, value: fmpq_mat) -> None:
        super().__init__((value.nrows(), value.ncols()), None, value)
        self.value = value

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self.shape, self.value.entries())

    def _enclose(self, bits: int) -> arb_mat:
        return arb_mat(self.value)

    def _compute(self) -> fmpq_mat:
        return self.value

    def entry(self, i: int, j: int) -> Fraction:
        return to_fraction(self._fraction(i, j))

    def _fraction(self, i: int, j: int) -> fmpq:
        return self.value[i, j]

    def take(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        """The last block is kept, since a fit asks for X'X once for its rank and again to solve."""
        wanted = (tuple(rows), tuple(columns))
        last = self._last_block
        if last is None or last[0] != wanted:
            last = self._last_block = wanted, self._block(rows, columns)
        return last[1]

    def _block(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        return super().take(rows, columns)

    def without_denominators(self) -> fmpz_mat:
        """Whole numbers, with the same rank."""
        return self.value.numer_denom()[0]

    def deferred(self) -> Matrix:
        return _node(self.shape, _same, self)

    def det(self) -> Fraction:
        return to_fraction(self.value.det())

    def midpoints(self, bits: int) -> "Rational":
        return self

    def height_bits(self) -> int:
        """The length of the longest entry on the diagonal, where a matrix of cross-products peaks."""
        return max((self._fraction(i, i).height_bits() for i in range(min(self.shape))), default=0)


class Bulk(Matrix):
    """A large matrix, whose first rung is worked out in double-doubles. Only what is read becomes a ball."""

    reads_own_inputs = True

    def _in_bulk(self) -> DoubleDouble | None:
        assert self.op is not None
        if self.op in (_inverse, _solve):
            matrix, *right = self.args
            inverse = (
                matrix.inverse_enclosure
                if isinstance(matrix, Bulk)
                else slices.inverse(matrix.double_double())
            )
            if inverse is None or not right:
                return inverse
            return slices.solve(matrix.double_double(), inverse, right[0].double_double())
        return _IN_BULK[self.op](*(_bulk_argument(each) for each in self.args))

    @cached_property
    def inverse_enclosure(self) -> DoubleDouble | None:
        """A fit both solves and inverts its matrix."""
        return slices.inverse(self.double_double())

    @cached_property
    def enclosure(self) -> DoubleDouble | None:
        with np.errstate(all="ignore"):
            found = self._in_bulk()
            return found if found is not None and found.is_finite() else None

    def double_double(self) -> DoubleDouble:
        return super().double_double() if self.enclosure is None else self.enclosure

    def rough_diagonal(self) -> np.ndarray:
        return super().rough_diagonal() if self.enclosure is None else self.enclosure.high.diagonal()

    def entry(self, i: int, j: int) -> Exact:
        if min(self.shape) < _BY_ROWS_FROM:
            return super().entry(i, j)
        if i not in self._rows:
            self._rows[i] = Bulk((1, self.shape[1]), _take, self, (i,), tuple(range(self.shape[1])))
        return self._rows[i].entry(0, j)

    @cached_property
    def _rows(self) -> dict[int, "Bulk"]:
        return {}

    def diagonal(self) -> list[Exact]:
        column = Bulk((self.shape[0], 1), _diagonal, self)
        return [column.entry(i, 0) for i in range(self.shape[0])]

    def _enclose(self, bits: int) -> arb_mat:
        if bits == FIRST_RUNG and self.enclosure is not None:
            return self.enclosure.balls()
        return self._in_balls(bits)

    def _in_balls(self, bits: int) -> arb_mat:
        return self._apply(lambda node: node.ball(bits), to_ball)

    def _compute(self) -> fmpq_mat:
        return self._apply(Lazy.rational, to_fmpq)


def matrix(rows: Sequence[Sequence[Number]], width: int = 0) -> Matrix:
    """A matrix from its rows. `width` matters only where there are none."""
    shape = (len(rows), len(rows[0]) if rows else width)
    if all(type(v) is int for row in rows for v in row):  # Such as the rows that pick a large factor's terms.
        return Rational(fmpq_mat(*shape, [v for row in rows for v in row]))
    entries = [require_exact(v) for row in rows for v in row]
    return _derive(shape, _assemble, shape, *entries)


def schur_complement(
    take: Callable[[Sequence[int], Sequence[int]], _Block],
    solve: Callable[[_Block, _Block], _Block],
    rows: Sequence[int],
    columns: Sequence[int],
    given: Sequence[int],
) -> _Block:
    """A[rows, columns] - A[rows, given] A[given, given]^-1 A[given, columns], where `take` reads A."""
    if not given:
        return take(rows, columns)
    return take(rows, columns) - take(rows, given) @ solve(take(given, given), take(given, columns))


def ball_block(balls: list[list[arb]], rows: Sequence[int], columns: Sequence[int]) -> arb_mat:
    return arb_mat(len(rows), len(columns), [balls[i][j] for i in rows for j in columns])


def partial_out(balls: list[list[arb]], rest: Sequence[int], given: Sequence[int]) -> tuple[arb_mat, arb_mat]:
    """The cross-products of the `rest` once `given` is regressed out, and their coefficients on it."""
    slopes = _solve(ball_block(balls, given, given), ball_block(balls, given, rest))
    return ball_block(balls, rest, rest) - ball_block(balls, rest, given) * slopes, slopes


def diagonal_matrix(entries: Sequence[Number]) -> Matrix:
    return matrix([[v if i == j else 0 for j in range(len(entries))] for i, v in enumerate(entries)])


def _unpickle(shape: tuple[int, int], entries: list[fmpq]) -> Rational:
    return Rational(fmpq_mat(*shape, entries))


def _node(shape: tuple[int, int], op: Callable[..., FlintMatrix], *args: object) -> Matrix:
    entries = shape[0] * shape[1]
    for each in args:
        if isinstance(each, Matrix):
            entries = max(entries, each.shape[0] * each.shape[1])
    is_large = entries >= BULK_FROM_ENTRIES and (op in _IN_BULK or op in (_inverse, _solve))
    return (Bulk if is_large else Matrix)(shape, op, *args)


def _derive(shape: tuple[int, int], op: Callable[..., FlintMatrix], *args: object) -> Matrix:
    if not all(shape):
        return Rational(fmpq_mat(*shape))
    for each in args:
        if isinstance(each, Lazy) and not isinstance(each, Rational):
            return _node(shape, op, *args)
    return Rational(
        op(*(a.value if isinstance(a, Rational) else to_fmpq(a) if type(a) is Fraction else a for a in args))
    )


def _assemble(shape: tuple[int, int], *entries: FlintNumber) -> FlintMatrix:
    return (fmpq_mat if isinstance(entries[0], fmpq) else arb_mat)(*shape, entries)


def _take(m: FlintMatrix, rows: Sequence[int], columns: Sequence[int]) -> FlintMatrix:
    return type(m)(len(rows), len(columns), [m[i, j] for i in rows for j in columns])


def _diagonal(m: FlintMatrix) -> FlintMatrix:
    return type(m)([[m[i, i]] for i in range(m.nrows())])


def _same(m: FlintMatrix) -> FlintMatrix:
    return m


def _scaled(m: FlintMatrix, rows: Sequence[Fraction], columns: Sequence[Fraction]) -> FlintMatrix:
    convert = to_ball if isinstance(m, arb_mat) else to_fmpq
    across, down = list(map(convert, columns)), [a for a in map(convert, rows) for _ in columns]
    entries = map(operator.mul, map(operator.mul, m.entries(), down), across * len(rows))
    return type(m)(len(rows), len(columns), list(entries))


def _transpose(m: FlintMatrix) -> FlintMatrix:
    return m.transpose()


def _det(m: FlintMatrix) -> FlintNumber:
    return m.det()


def _solve(m: FlintMatrix, right: FlintMatrix) -> FlintMatrix:
    return m.solve(right, nonstop=True) if isinstance(m, arb_mat) else m.solve(right)


def _inverse(m: FlintMatrix) -> FlintMatrix:
    return m.inv(nonstop=True) if isinstance(m, arb_mat) else m.inv()


def _bulk_argument(value: object) -> object:
    if isinstance(value, Matrix):
        return value.double_double()
    if isinstance(value, Real):
        return DoubleDouble.of_balls([value.ball(FIRST_RUNG)])
    return DoubleDouble.of_fraction(value) if isinstance(value, Fraction) else value


def _bulk_product(left: DoubleDouble, right: DoubleDouble) -> DoubleDouble:
    return slices.product(left, right) if right.high.ndim == 2 else left * right


def bulk_scaled(m: DoubleDouble, rows: Sequence[Fraction], columns: Sequence[Fraction]) -> DoubleDouble:
    for factors, shape in ((rows, (-1, 1)), (columns, (1, -1))):
        if any(factor != 1 for factor in factors):
            m = m * DoubleDouble.of_fractions(factors).reshape(*shape)
    return m


_IN_BULK: dict[Callable[..., object], Callable[..., DoubleDouble]] = {
    _same: lambda m: m,
    _take: lambda m, rows, columns: m.rearranged(lambda part: part.take(rows, 0).take(columns, 1)),
    _diagonal: lambda m: m.rearranged(lambda part: part.diagonal()[:, None]),
    _transpose: lambda m: m.T,
    _scaled: bulk_scaled,
    operator.add: operator.add,
    operator.sub: operator.sub,
    operator.mul: _bulk_product,
}


class ScaledMatrix(Rational):
    """Entry (i, j) is `wholes[i, j] * row_scales[i] * column_scales[j]`, and no scale is zero.

    Making a fraction of every entry would take as long as the rest of a wide fit, so that waits for `value`.
    """

    def __init__(self, wholes: np.ndarray, row_scales: list[Fraction], column_scales: list[Fraction]) -> None:
        self.wholes, self.row_scales, self.column_scales = wholes, row_scales, column_scales
        shape = len(row_scales), len(column_scales)
        Matrix.__init__(self, shape, None, wholes.tolist(), row_scales, column_scales)

    def __reduce__(self) -> tuple[object, ...]:
        return ScaledMatrix, (self.wholes, self.row_scales, self.column_scales)

    @cached_property
    def _quotient(self) -> tuple[fmpz_mat, int]:
        (rows, above), (columns, beside) = map(over_one_denominator, (self.row_scales, self.column_scales))
        return fmpz_mat((self.wholes * rows[:, None] * columns).tolist()), above * beside

    @cached_property
    def value(self) -> fmpq_mat:
        return fmpq_mat(self._quotient[0]) / self._quotient[1]

    def _enclose(self, bits: int) -> arb_mat:
        return arb_mat(self._quotient[0]) / self._quotient[1]

    @cached_property
    def _in_flint(self) -> fmpz_mat:
        return fmpz_mat(self.args[0])

    def without_denominators(self) -> fmpz_mat:
        return self._in_flint

    def _fraction(self, i: int, j: int) -> fmpq:
        return to_fmpq(self.row_scales[i]) * to_fmpq(self.column_scales[j]) * self.wholes.item(i, j)

    def _block(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        if not len(rows) or not len(columns):
            return Rational(fmpq_mat(len(rows), len(columns)))
        return ScaledMatrix(
            self.wholes.take(rows, 0).take(columns, 1),
            [self.row_scales[i] for i in rows],
            [self.column_scales[j] for j in columns],
        )

    def solve(self, right: Matrix) -> Matrix:
        # Longer numbers tend to share factors with their scales, which fractions cancel.
        is_short = self.wholes.dtype != object
        if not (is_short and isinstance(right, ScaledMatrix) and right.row_scales == self.row_scales):
            return super().solve(right)
        rows = self._in_flint.solve(right._in_flint).tolist()
        below, above = (list(map(to_fmpq, side.column_scales)) for side in (self, right))
        return Rational(fmpq_mat([[v * (a / b) for v, a in zip(row, above)] for row, b in zip(rows, below)]))

    def double_double(self) -> DoubleDouble:
        if magnitude_bits(self.wholes) >= slices.SAFE_EXPONENT:
            return super().double_double()
        return bulk_scaled(DoubleDouble.of_integers(self.wholes), self.row_scales, self.column_scales)
