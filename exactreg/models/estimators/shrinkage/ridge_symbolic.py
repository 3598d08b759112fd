"""Ridge regression with a symbol for k. This is where its rational functions become sympy expressions."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import sympy
from flint import fmpq, fmpq_poly

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.matrix import Rational
from exactreg.arithmetic.polynomials import expression_of
from exactreg.caching import cached_property
from exactreg.data import Data, MatrixLike
from exactreg.document import Document
from exactreg.models.core.values import TermExpressions
from exactreg.models.estimators.fits import Auditable
from exactreg.models.estimators.shrinkage import penalised
from exactreg.models.estimators.shrinkage.ridge_functions import Ratio, RidgeFunctions
from exactreg.models.estimators.shrinkage.ridge_penalty import Penalty
from exactreg.numbers import Exact
from exactreg.numbers.rational import to_fmpq


class SymbolicRidge(penalised.Penalised):
    """The results of a ridge fit, as functions of `k`."""

    penalty: Penalty
    k: sympy.Expr

    def _document(self) -> Document:
        from exactreg.reports.fits.shrinkage import symbolic_summary

        return symbolic_summary(self)

    def _why_not(self, name: str) -> str:
        if hasattr(penalised.PenalisedPredictor, name) or hasattr(Auditable, name):
            return f"`{name}` is not available with a symbol for k. Give k a number."
        return super()._why_not(name)

    def __getstate__(self) -> dict[str, object]:
        # FLINT's polynomials do not pickle, so the cached figures are left out.
        return vars(self.replacing())

    @property
    def kept(self) -> tuple[int, ...]:
        return self.penalty.columns

    @cached_property
    def functions(self) -> RidgeFunctions:
        return RidgeFunctions(*(Rational(each.rational()) for each in self.penalty.bordered))

    def _expression(self, function: Ratio) -> sympy.Expr:
        top, bottom = function.top, function.bottom
        common = top.denom().lcm(bottom.denom())
        return self._polynomial(top * common) / self._polynomial(bottom * common)

    def _polynomial(self, whole: fmpq_poly) -> sympy.Expr:
        return expression_of((([j], c) for j, c in enumerate(whole.coeffs())), [self.k])

    def _by_term(self, values: Iterable[sympy.Expr | None]) -> TermExpressions:
        return TermExpressions(self.problem.names, self.by_term(values))

    @cached_property
    def params(self) -> TermExpressions:
        return self._by_term(self.coefficients)

    @cached_property
    def coefficients(self) -> sympy.ImmutableMatrix:
        functions = self.functions
        return sympy.ImmutableMatrix(
            [self._expression(Ratio(top, functions.determinant)) for top in functions.numerators]
        )

    @cached_property
    def rss(self) -> sympy.Expr:
        return self._expression(self.functions.rss)

    @cached_property
    def rsquared(self) -> sympy.Expr | None:
        problem = self.problem
        total = _fraction(penalised.sum_of_squares(problem, problem.response, problem.intercept))
        return self._expression(Ratio(1) - self.functions.rss / Ratio(total)) if total else None

    @cached_property
    def effective_df(self) -> sympy.Expr:
        return self._expression(self.functions.trace)

    @cached_property
    def df_resid(self) -> sympy.Expr:
        return self._expression(self.functions.df_resid(self.nobs))

    @cached_property
    def gcv(self) -> sympy.Expr:
        return self._expression(self.functions.gcv(self.nobs + self.penalty.uncounted))

    @cached_property
    def _scale(self) -> Ratio | None:
        df = self.functions.df_resid(self.nobs)
        return None if df.top.is_zero() else self.functions.rss / df

    @cached_property
    def scale(self) -> sympy.Expr | None:
        return None if self._scale is None else self._expression(self._scale)

    def _covariance(self, i: int, j: int) -> sympy.Expr:
        columns = self.penalty.columns
        if self._scale is None or i not in columns or j not in columns:
            return sympy.nan
        entry = self.functions.sandwich[columns.index(i) * len(columns) + columns.index(j)]
        return self._expression(entry * self._scale)

    def cov_params(self) -> sympy.ImmutableMatrix:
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
    def fittedvalues(self) -> tuple[sympy.Expr, ...]:
        return tuple(map(self._expression, self._fitted))

    @cached_property
    def resid(self) -> tuple[sympy.Expr, ...]:
        y = self.problem.rows("residuals").response
        return tuple(self._expression(Ratio(_fraction(y.item(i))) - f) for i, f in enumerate(self._fitted))

    def predict(self, new: Data | MatrixLike | None = None) -> penalised.Means:
        """The `.mean` at new rows, or at the fit's own."""
        if new is None:
            means, gaps = self._fitted, None
        else:
            columns, offset, gaps = self.problem.rows("prediction").for_new_rows(new)
            means = self._means(columns, offset)
        values = [None if gaps is not None and gaps[i] else self._expression(m) for i, m in enumerate(means)]
        return penalised.Means(TermExpressions(map(str, range(1, len(means) + 1)), values))


def _fraction(value: Exact) -> fmpq:
    return to_fmpq(value if isinstance(value, Fraction) else value.exact())
