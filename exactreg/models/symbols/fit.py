"""A fit with symbols in its data: `LinearModel` works on rational functions, and this shows them in sympy."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from exactreg.arithmetic.field import Function
from exactreg.arithmetic.matrix import Matrix
from exactreg.arithmetic.protocol import Array, Solution
from exactreg.arithmetic.symbolic import SymbolicArithmetic
from exactreg.design import Design
from exactreg.models.fits import Fit
from exactreg.models.linear import LinearModel
from exactreg.models.symbols.problem import conditions_of, pose_symbols
from exactreg.models.undefined import signed_infinity
from exactreg.models.values import (
    MatrixExpressions,
    MatrixValues,
    RowExpressions,
    RowValues,
    TermExpressions,
    TermValues,
)

if TYPE_CHECKING:
    from exactreg.document import Document


@signed_infinity.register
def _(value: Function) -> Any:
    return sympy.oo * sympy.sign(value.as_expr())


def _in_sympy(value: Any) -> Any:
    if isinstance(value, TermValues):
        return TermExpressions(value.keys(), map(_in_sympy, value))
    if isinstance(value, RowValues):
        return RowExpressions(np.array([_in_sympy(each) for each in value], object))
    if isinstance(value, MatrixValues):
        names = value.row_names, value.column_names
        return MatrixExpressions(value.title, value.shape, lambda i: list(map(_in_sympy, value[i])), *names)
    return value if value is None or isinstance(value, float) else sympy.sympify(value, strict=True)


def _statistic(name: str) -> Any:
    return cached_property(lambda fit: _in_sympy(getattr(fit._working, name)))


class SymbolicFit(Fit):
    """Its statistics are factored sympy expressions, which hold under `conditions`."""

    arithmetic: SymbolicArithmetic
    _design: Design
    _determinant: Any
    is_least_squares = True

    def _document(self) -> "Document":
        from exactreg.reports.fits.symbols import summary

        return summary(self)

    def _why_not(self, name: str) -> str:
        return f"{name} needs numbers, and the data of this fit hold sympy expressions."

    def __reduce__(self) -> tuple[Any, ...]:
        # FLINT's polynomials do not pickle.
        return symbolic_fit, (self._design,)

    @cached_property
    def _working(self) -> LinearModel:
        return LinearModel(self.problem, self.arithmetic)

    @property
    def method(self) -> str:
        return self._working.method

    @property
    def df_resid(self) -> int:
        return self._working.df_resid

    @property
    def system(self) -> Matrix:
        return self._working.system

    @property
    def solution(self) -> Solution:
        return self._working.solution

    @property
    def coefficients(self) -> Array:
        return self._working.coefficients

    @cached_property
    def conditions(self) -> tuple[Any, ...]:
        """What real values of the symbols must satisfy for the solution to hold, such as `Ne(a, 0)`."""
        return conditions_of(self.problem, self.arithmetic.field, self._determinant)

    def normal_equations(
        self,
        style: str = "modern",
        *,
        deviations: bool | None = None,
        show: str = "both",
        places: int | None = None,
    ) -> "Document":
        """The normal equations as a scalar system, with their solution and where it holds."""
        from exactreg.reports.equations.normal_equations import normal_equations

        return normal_equations(self, style, deviations, show, places)

    def cov_params(self) -> MatrixValues:
        return _in_sympy(self._working.cov_params())

    def hat_matrix(self) -> MatrixValues:
        return _in_sympy(self._working._hat_matrix())

    params, min_norm_params = _statistic("params"), _statistic("min_norm_params")
    bse, tvalues, pvalues = _statistic("bse"), _statistic("tvalues"), _statistic("pvalues")
    fittedvalues, resid, leverage = _statistic("fittedvalues"), _statistic("resid"), _statistic("leverage")
    rss, ess, tss = _statistic("rss"), _statistic("ess"), _statistic("tss")
    scale, sigma = _statistic("scale"), _statistic("sigma")
    rsquared, rsquared_adj = _statistic("rsquared"), _statistic("rsquared_adj")
    fvalue, f_pvalue = _statistic("fvalue"), _statistic("f_pvalue")
    llf, aic, bic = _statistic("llf"), _statistic("aic"), _statistic("bic")


def symbolic_fit(design: Design) -> SymbolicFit:
    problem, arithmetic, determinant = pose_symbols(design)
    return SymbolicFit(problem, arithmetic, _design=design, _determinant=determinant)
