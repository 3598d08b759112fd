"""Ridge regression with a symbol for k. This is where its rational functions become sympy expressions."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy
from flint import fmpq_poly

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.matrix import Rational
from exactreg.arithmetic.polynomials import expression_of
from exactreg.errors import ExactregError, checks_flags
from exactreg.models.problem import Problem
from exactreg.models.shrinkage.penalised import Means, refused, spread
from exactreg.models.shrinkage.ridge_functions import Ratio, RidgeFunctions
from exactreg.models.shrinkage.ridge_penalty import Penalty
from exactreg.models.values import TermExpressions
from exactreg.numbers import Exact
from exactreg.numbers.rational import to_fmpq
from exactreg.printable import Printable

if TYPE_CHECKING:
    from exactreg.document import Document


@dataclass(frozen=True, eq=False, repr=False)
class SymbolicRidge(Printable):
    """The results of a ridge fit, as functions of `k`."""

    penalty: Penalty
    k: Any
    tvalues, pvalues, conf_int = refused(), refused(), refused()

    def _document(self) -> "Document":
        from exactreg.reports.fits.ridge import symbolic_summary

        return symbolic_summary(self)

    def __post_init__(self) -> None:
        if not all(isinstance(each, Rational) for each in self.penalty.bordered):
            raise ExactregError(
                "A symbol for k needs sums of products that are fractions, and a column such as log(x), "
                "or a long one such as 1/x, does not give them. Give a number for k, or use `ridge_trace`."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        # FLINT's polynomials do not pickle.
        return SymbolicRidge, (self.penalty, self.k)

    @property
    def problem(self) -> Problem:
        return self.penalty.problem

    @property
    def nobs(self) -> int:
        return self.problem.nobs

    @cached_property
    def functions(self) -> RidgeFunctions:
        return RidgeFunctions(*(Rational(each.rational()) for each in self.penalty.bordered))

    def _expression(self, function: Ratio | None) -> Any:
        if function is None:
            return None
        top, bottom = function.top, function.bottom
        common = top.denom().lcm(bottom.denom())
        return self._polynomial(top * common) / self._polynomial(bottom * common)

    def _polynomial(self, whole: fmpq_poly) -> Any:
        return expression_of((([j], c) for j, c in enumerate(whole.coeffs())), [self.k])

    def _by_term(self, values: Sequence[Any]) -> TermExpressions:
        known, names = dict(zip(self.penalty.columns, values)), self.problem.names
        return TermExpressions(names, map(known.get, range(len(names))))

    @cached_property
    def params(self) -> TermExpressions:
        functions = self.functions
        return self._by_term(
            [self._expression(Ratio(n, functions.determinant)) for n in functions.numerators]
        )

    @cached_property
    def rss(self) -> Any:
        return self._expression(self.functions.rss)

    @cached_property
    def rsquared(self) -> Any:
        total = _fraction(spread(self.problem, self.problem.response, self.problem.intercept))
        return self._expression(Ratio(1) - self.functions.rss / Ratio(total)) if total else None

    @cached_property
    def effective_df(self) -> Any:
        return self._expression(self.functions.trace)

    @cached_property
    def df_resid(self) -> Any:
        return self._expression(self.functions.df_resid(self.nobs))

    @cached_property
    def gcv(self) -> Any:
        return self._expression(self.functions.gcv(self.nobs + self.penalty.uncounted))

    @cached_property
    def _scale(self) -> Ratio | None:
        df = self.functions.df_resid(self.nobs)
        return None if df.top.is_zero() else self.functions.rss / df

    @cached_property
    def scale(self) -> Any:
        return self._expression(self._scale)

    def _covariance(self, i: int, j: int) -> Any:
        columns = self.penalty.columns
        if self._scale is None or i not in columns or j not in columns:
            return sympy.nan
        entry = self.functions.sandwich[columns.index(i) * len(columns) + columns.index(j)]
        return self._expression(entry * self._scale)

    def cov_params(self) -> Any:
        """A sympy matrix, with nan where an entry is undefined."""
        size = len(self.problem.names)
        return sympy.ImmutableMatrix(size, size, self._covariance)

    @cached_property
    def bse(self) -> TermExpressions:
        variances = (self._covariance(j, j) for j in self.penalty.columns)
        return self._by_term([None if v is sympy.nan else sympy.sqrt(v) for v in variances])

    def _means(self, columns: Sequence[Column], offset: Column | None) -> list[Ratio]:
        return [
            self.functions.combination([_fraction(columns[j].item(i)) for j in self.penalty.columns])
            + Ratio(0 if offset is None else _fraction(offset.item(i)))
            for i in range(len(columns[0]))
        ]

    @cached_property
    def _fitted(self) -> list[Ratio]:
        design = self.problem.rows("fitted values and residuals")
        return self._means(design.regressors.columns, design.offset)

    @cached_property
    def fittedvalues(self) -> tuple[Any, ...]:
        return tuple(map(self._expression, self._fitted))

    @cached_property
    def resid(self) -> tuple[Any, ...]:
        y = self.problem.rows("residuals").response
        return tuple(self._expression(Ratio(_fraction(y.item(i))) - f) for i, f in enumerate(self._fitted))

    def predict(self, new: Any = None) -> Means:
        """The `.mean` at new rows, or at the fit's own."""
        if new is None:
            means, gaps = self._fitted, None
        else:
            columns, offset, gaps = self.problem.rows("prediction").for_new_rows(new)
            means = self._means(columns, offset)
        values = [None if gaps is not None and gaps[i] else self._expression(m) for i, m in enumerate(means)]
        return Means(TermExpressions(map(str, range(1, len(means) + 1)), values))

    @checks_flags
    def summary(self, digits: int | None = None, fractions: bool = False) -> Any:
        """The coefficients' numerators and their common denominator, as a document."""
        return self._document().styled(digits, fractions)


def _fraction(value: Exact) -> Any:
    return to_fmpq(value if isinstance(value, Fraction) else value.exact())
