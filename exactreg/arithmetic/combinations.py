"""Linear combinations of columns, such as fitted values."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exactreg.arithmetic.columns import Column, Recipe, sources_of
from exactreg.arithmetic.forms import Form, T
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.numbers.real import Exact


class _Product:
    """Some columns times a matrix, formed once for all columns of the result."""

    def __init__(self, columns: Sequence[Column], coefficients: Matrix) -> None:
        self.columns, self.coefficients = columns, coefficients
        self.sources = sources_of(columns)
        self.plain = isinstance(coefficients, Rational) and all(column.plain for column in columns)

    def express(self, form: Form[T]) -> T:
        return form.product([form.of(column) for column in self.columns], self.coefficients)


class _Combination(Recipe):
    """One column of a product: a linear combination of columns."""

    def __init__(self, product: _Product, index: int) -> None:
        self.product, self.index = product, index
        self.length, self.sources, self.plain = len(product.columns[0]), product.sources, product.plain

    def item(self, row: int) -> Exact:
        if self.plain:
            return self._plain_item(row)
        coefficients = self.product.coefficients
        terms = (c.item(row) * coefficients[j, self.index] for j, c in enumerate(self.product.columns))
        return sum(terms, Fraction(0))

    def express(self, form: Form[Any]) -> Any:
        return form.of(self.product)[self.index]


def combinations(columns: Sequence[Column], coefficients: Matrix) -> list[Column]:
    """The columns of (columns @ coefficients)."""
    product = _Product(columns, coefficients)
    return [_Combination(product, j) for j in range(coefficients.shape[1])]
