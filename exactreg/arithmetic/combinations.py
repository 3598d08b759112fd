"""Linear and quadratic combinations of columns, such as fitted values and leverage."""

import operator
from abc import abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from exactreg.arithmetic.columns import Column, Recipe, sources_of
from exactreg.arithmetic.forms import Form, T
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.numbers.lazy import Lazy
from exactreg.numbers.precision import FIRST_RUNG
from exactreg.numbers.rational import to_ball, to_fmpq
from exactreg.numbers.real import Exact, Real


class Sum(Recipe):
    """A column of sums. An entry is enclosed with its neighbours, and spelled out only for more digits."""

    @abstractmethod
    def spelled_out(self, row: int) -> Exact: ...

    def item(self, row: int) -> Exact:
        if self.plain:
            return self._plain_item(row)
        return Real(operator.pos, _Entry(None, self, range(self.length)[row]))


class _Entry(Lazy):
    __slots__ = ()

    def stands_for(self) -> Exact:
        column, row = self.args
        return column.spelled_out(row)

    def _enclose(self, bits: int) -> arb:
        column, row = self.args
        if bits == FIRST_RUNG:
            return column.ball_at(row)
        value = self.stands_for()
        return value.ball(bits) if isinstance(value, Real) else to_ball(value)

    def _compute(self) -> fmpq:
        value = self.stands_for()
        return value.rational() if isinstance(value, Real) else to_fmpq(value)


def _are_plain(columns: Sequence[Column], coefficients: Matrix) -> bool:
    return isinstance(coefficients, Rational) and all(column.plain for column in columns)


def _combined(columns: Sequence[Column], coefficients: Matrix, index: int, row: int) -> Exact:
    return sum((c.item(row) * coefficients[j, index] for j, c in enumerate(columns)), Fraction(0))


class _Product:
    """Some columns times a matrix, formed once for all columns of the result."""

    def __init__(self, columns: Sequence[Column], coefficients: Matrix) -> None:
        self.columns, self.coefficients = columns, coefficients
        self.sources, self.plain = sources_of(columns), _are_plain(columns, coefficients)
        self._unscaled, scales = zip(*(column.unscaled() for column in columns))
        self._scaled = coefficients.scaled(scales, [Fraction(1)] * coefficients.shape[1])

    def express(self, form: Form[T]) -> T:
        return form.product([form.of(column) for column in self._unscaled], self._scaled)


class _Combination(Sum):
    """One column of a product: a linear combination of columns."""

    def __init__(self, product: _Product, index: int) -> None:
        self.product, self.index = product, index
        self.length, self.sources, self.plain = len(product.columns[0]), product.sources, product.plain
        self.is_costly = product.coefficients.shape[1] == 1

    @property
    def span(self) -> int:
        return self.product.columns[0].span

    def spelled_out(self, row: int) -> Exact:
        return _combined(self.product.columns, self.product.coefficients, self.index, row)

    def _evaluate(self, form: Form[Any]) -> Any:
        return form.of(self.product)[self.index]


class _RowForms(Sum):
    is_costly = True

    def __init__(self, left: Sequence[Column], middle: Matrix, right: Sequence[Column]) -> None:
        self.left, self.middle, self.right = left, middle, right
        self.length, self.sources = len(left[0]), sources_of([*left, *right])
        self.plain = _are_plain([*left, *right], middle)
        self._left, rows = zip(*(column.unscaled() for column in left))
        self._right, columns = (self._left, rows) if right is left else zip(*(c.unscaled() for c in right))
        self._scaled = middle.scaled(rows, columns)

    def spelled_out(self, row: int) -> Exact:
        terms = (_combined(self.left, self.middle, j, row) * c.item(row) for j, c in enumerate(self.right))
        return sum(terms, Fraction(0))

    def _evaluate(self, form: Form[T]) -> T:
        return form.row_forms([*map(form.of, self._left)], self._scaled, [*map(form.of, self._right)])


class Shortcut(Sum):
    """An irrational column that is enclosed by one formula, and spelled out, when need be, by another."""

    plain = False

    def __init__(self, quick: Column, full: Callable[[], Column]) -> None:
        self.quick, self.full = quick, full
        self.length, self.sources = len(quick), quick.sources

    def spelled_out(self, row: int) -> Exact:
        return self.full().item(row)

    def _evaluate(self, form: Form[T]) -> T:
        return form.of(self.quick)


def combinations(columns: Sequence[Column], coefficients: Matrix) -> list[Column]:
    """The columns of (columns @ coefficients)."""
    product = _Product(columns, coefficients)
    return [_Combination(product, j) for j in range(coefficients.shape[1])]


def row_forms(left: Sequence[Column], middle: Matrix, right: Sequence[Column]) -> Column:
    """The diagonal of left @ middle @ right'."""
    return _RowForms(left, middle, right)
