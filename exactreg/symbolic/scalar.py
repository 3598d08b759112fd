"""Least squares in Σ notation, for a symbolic number of rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import sympy

from exactreg.caching import cached_property
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError
from exactreg.symbolic.sums import normalised, written_out

# A determinant of more rows than this stays a `Determinant`: written out, it has thousands of terms by 8.
LARGEST_EXPANDED = 3


@dataclass(frozen=True, eq=False, repr=False)
class ScalarModel(Printable):
    """A linear model on rows i = 1, ..., n. `response` and `regressors` are the values in row i."""

    n: sympy.Symbol
    i: sympy.Symbol
    sigma: sympy.Symbol
    variables: Mapping[str, sympy.IndexedBase]
    response: sympy.Expr
    regressors: tuple[sympy.Expr, ...]
    intercept: bool
    coefficients: tuple[sympy.Symbol, ...]
    letters: tuple[str, str] = ("x", "y")  # For the regressors and the response, in the means and each S.

    def _document(self) -> Document:
        from exactreg.reports.equations.symbolic_models import scalar_model

        return scalar_model(self)

    @property
    def slopes(self) -> tuple[sympy.Symbol, ...]:
        return self.coefficients[self.intercept :]

    @property
    def columns(self) -> tuple[sympy.Expr, ...]:
        """What each coefficient multiplies."""
        return (sympy.S.One,) * self.intercept + self.regressors

    def total(self, summand: sympy.Expr) -> sympy.Sum:
        """The sum over the rows."""
        return sympy.Sum(summand, (self.i, 1, self.n))

    @cached_property
    def fitted(self) -> sympy.Expr:
        return _dot(self.coefficients, self.columns)

    @cached_property
    def residual(self) -> sympy.Expr:
        return self.response - self.fitted

    @cached_property
    def sum_of_squares(self) -> sympy.Sum:
        return self.total(self.residual**2)

    @property
    def gradient(self) -> list[sympy.Expr]:
        """The partial derivative of the sum of squares by each coefficient."""
        return [-2 * self.total(summand) for summand in self._scores]

    @property
    def normal_equations(self) -> list[sympy.Eq]:
        """The gradient set to zero, with the unknowns on the left. The intercept's equation is first."""
        return list(self._equations)

    @cached_property
    def means(self) -> tuple[sympy.Symbol, ...]:
        """The symbols for the means of the regressors and, last, of the response."""
        names = [f"{self.letters[0]}bar{j}" if j.isdecimal() else f"{j}bar" for j in self._labels]
        return tuple(sympy.Symbol(name, real=True) for name in names)

    @cached_property
    def moments(self) -> sympy.ImmutableMatrix:
        """The symbols S_xx, S_xy, ... as a symmetric matrix. The response's row and column are last."""
        labels = self._labels
        comma = "," if any(len(label) > 1 for label in labels) else ""

        def symbol(j: int, k: int) -> sympy.Symbol:
            return sympy.Symbol(f"S_{labels[min(j, k)]}{comma}{labels[max(j, k)]}", real=True)

        return sympy.ImmutableMatrix(len(labels), len(labels), symbol)

    @property
    def definitions(self) -> dict[sympy.Symbol, sympy.Expr]:
        """Each mean and S as sums of the data. An S is about the means, or without an intercept about 0."""
        return dict(self._definitions)

    @property
    def solution(self) -> dict[sympy.Symbol, sympy.Expr]:
        """Each coefficient in closed form, by Cramer's rule."""
        square, right = self._square, self.moments[:-1, -1]
        slopes = [
            _determinant(square[:, :j].row_join(right).row_join(square[:, j + 1 :])) / self.determinant
            for j in range(square.cols)
        ]
        constant = [self.means[-1] - _dot(slopes, self.means)] * self.intercept
        return dict(zip(self.coefficients, constant + slopes))

    @property
    def variances(self) -> dict[sympy.Symbol, sympy.Expr]:
        """The variance of each coefficient, for uncorrelated errors of variance sigma²."""
        square = self._square
        factors = [_determinant(square.minor_submatrix(j, j)) / self.determinant for j in range(square.cols)]
        if self.intercept:
            means = sympy.ImmutableMatrix(square.rows, 1, self.means[:-1])
            bordered = square.row_join(means).col_join(sympy.ImmutableMatrix([[*means, 0]]))
            factors.insert(0, 1 / self.n + (-_determinant(bordered)) / self.determinant)
        return {b: self.sigma**2 * factor for b, factor in zip(self.coefficients, factors)}

    @cached_property
    def determinant(self) -> sympy.Expr:
        """The denominator of the closed forms. The solution is unique unless it is zero."""
        return _determinant(self._square)

    def evaluate(self, expression: sympy.Expr, data: Mapping[str, Iterable[object]]) -> sympy.Expr:
        """An expression of this model, exactly, on a dict or frame of columns of numbers or symbols."""
        if missing := [name for name in self.variables if name not in data]:
            raise ExactregError(f"The data have no column {missing[0]!r}.")
        columns = {base: [_cell(v, name) for v in data[name]] for name, base in self.variables.items()}
        if len(lengths := {len(values) for values in columns.values()}) > 1 or 0 in lengths:
            raise ExactregError("The columns must have the same number of rows, and at least one.")
        used = expression.free_symbols
        values = {s: written_out(d, self.n, columns) for s, d in self._definitions.items() if s in used}
        result = written_out(expression, self.n, columns).xreplace(values)
        result = result.replace(sympy.Determinant, lambda matrix: matrix.det())
        if result.has(sympy.nan, sympy.zoo):
            raise ExactregError("This divides by zero on these data, as it does if regressors are collinear.")
        return result

    @cached_property
    def _scores(self) -> list[sympy.Expr]:
        return [self.sum_of_squares.function.diff(b) / -2 for b in self.coefficients]

    @cached_property
    def _equations(self) -> list[sympy.Eq]:
        equations = []
        for score in self._scores:
            known, unknown = normalised(self.total(score)).as_independent(*self.coefficients, as_Add=True)
            equations.append(sympy.Eq(-unknown, known, evaluate=False))
        return equations

    @cached_property
    def _labels(self) -> list[str]:
        if len(self.regressors) != 1:
            return [*(str(j) for j in range(1, len(self.regressors) + 1)), self.letters[1]]
        names = [str(v.base) if v.is_Indexed else "" for v in (*self.regressors, self.response)]
        return names if all(len(name) == 1 and name.isalpha() for name in names) else list(self.letters)

    @cached_property
    def _definitions(self) -> dict[sympy.Symbol, sympy.Expr]:
        values = (*self.regressors, self.response)
        sums = [self.total(value) for value in values]
        found = {mean: total / self.n for mean, total in zip(self.means, sums) if self.intercept}
        for j, k in combinations_with_replacement(range(len(values)), 2):
            correction = sums[j] * sums[k] / self.n if self.intercept else 0
            found[self.moments[j, k]] = self.total(values[j] * values[k]) - correction
        return found

    @cached_property
    def _square(self) -> sympy.ImmutableMatrix:
        parts = [sympy.expand(column).as_coefficients_dict() for column in self.columns]
        products = {key: None for part in parts for key in part}
        _, independent = sympy.Matrix([[part.get(key, 0) for part in parts] for key in products]).rref()
        if dependent := [column for j, column in enumerate(self.columns) if j not in independent]:
            message = f"The term {dependent[0]} is a combination of those before it"
            raise ExactregError(f"{message}, so the normal equations have no single solution.")
        return self.moments[:-1, :-1]


def _cell(value: object, column: str) -> sympy.Expr:
    from exactreg.numbers.text import exact_number  # It loads numpy, which a derivation does not need.

    if isinstance(value, sympy.Expr):
        return value
    return sympy.Rational(exact_number(value, f"A value of {column}"))


def _dot(first: Sequence[sympy.Expr], second: Sequence[sympy.Expr]) -> sympy.Expr:
    return sympy.Add(*(a * b for a, b in zip(first, second)))


def _determinant(matrix: sympy.ImmutableMatrix) -> sympy.Expr:
    return sympy.Determinant(matrix) if matrix.rows > LARGEST_EXPANDED else matrix.det("laplace").expand()
