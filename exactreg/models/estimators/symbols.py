"""A fit with symbols in its data: `LinearModel` works on rational functions, and this shows them in sympy."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import sympy
from flint import fmpq_mpoly

from exactreg.arithmetic.field import Field, Function, too_large
from exactreg.arithmetic.matrix import Matrix
from exactreg.arithmetic.protocol import Array, Number, Solution
from exactreg.arithmetic.symbolic import Elimination, SymbolicArithmetic, SymbolicGram
from exactreg.caching import cached_property
from exactreg.design import Design
from exactreg.design.building import array_regressors
from exactreg.design.weights import require_some_weight
from exactreg.document import Document
from exactreg.errors import ExactregError
from exactreg.models.core import values
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.problem import Problem, target
from exactreg.models.core.undefined import signed_infinity
from exactreg.models.core.weighting import Weighting, Weights
from exactreg.models.estimators.fits import Fit, WithNormalEquations

MAX_TERMS = 20
_COUNTED_DEGREE = 30  # Up to here, seeking the real roots of a polynomial is quick.


class SymbolicWeights(Weights):
    """A weight that is not zero throughout is taken to be positive."""

    def __init__(self, weights: Any, design: Design) -> None:
        self.weights, self._factor, self.description = weights, weights, design.weights_name
        self.positive = {row: weight.as_expr() for row, weight in enumerate(weights) if weight != 0}
        require_some_weight(self.positive)
        for row, weight in self.positive.items():
            if _among_reals(weight).is_nonpositive:
                raise ExactregError(f"The weight at {design.place(row)} is negative.")
        self.counted = None if len(self.positive) == len(weights) else np.array(list(self.positive))

    def log_determinant(self) -> sympy.Expr:
        return sympy.Add(*map(sympy.log, self.positive.values()))


def _in_field(design: Design) -> tuple[Design, Field]:
    old = design.regressors
    others = {name: getattr(design, name) for name in ("response", "offset", "weights")}
    others = {name: column for name, column in others.items() if column is not None}
    cells: list[Any] = [*old.columns, *others.values()]
    field = Field(np.concatenate(cells))
    read: Any = np.frompyfunc(field.read, 1, 1)
    columns = tuple(map(read, old.columns))
    if old.schema is None:
        constant = (j for j, c in enumerate(columns) if c[0] != 0 and all(entry == c[0] for entry in c))
        regressors = array_regressors(columns, design.array_names, next(constant, None))
    else:
        regressors = replace(old, columns=columns)
    return replace(design, regressors=regressors, **{k: read(v) for k, v in others.items()}), field


def conditions_of(problem: Problem, field: Field, determinant: fmpq_mpoly) -> tuple[sympy.Rel, ...]:
    """Relations in sympy, without those that hold for all real values."""
    divisors = [determinant, *field.poles]
    if problem.intercept is not None:
        divisors.append(problem.gram.entries[problem.intercept, problem.intercept].top)  # type: ignore[attr-defined]
    factors = {factor for divisor in divisors for factor, _ in field.factors(divisor)[1]}
    weights = set(
        problem.weighting.positive.values() if isinstance(problem.weighting, SymbolicWeights) else ()
    )
    # A positive weight can settle a factor, as in w1 + w2.
    positive = {weight for weight in weights if weight.is_Symbol}
    return (
        *(sympy.Gt(w, 0) for w in sympy.ordered(weights) if not _among_reals(w).is_positive),
        *(
            sympy.Ne(factor, 0, evaluate=False)
            for factor in sympy.ordered(factors - weights)
            if not factor.is_number and not _is_never_zero(_among_reals(factor, positive))
        ),
    )


def _is_never_zero(expression: sympy.Expr) -> bool:
    single = expression.as_poly(*expression.free_symbols) if len(expression.free_symbols) == 1 else None
    if single and single.domain.is_ZZ and single.degree() <= _COUNTED_DEGREE and not single.intervals():
        return True
    return bool(expression.is_positive or expression.is_negative)


def _among_reals(expression: sympy.Expr, positive: Iterable[sympy.Symbol] = ()) -> sympy.Expr:
    real = {s: sympy.Dummy(real=True) for s in expression.free_symbols if s.is_Symbol and s.is_real is None}
    return expression.xreplace(real | {symbol: sympy.Dummy(positive=True) for symbol in positive})


@signed_infinity.register
def _(value: Function) -> sympy.Expr:
    return sympy.oo * sympy.sign(value.as_expr())


def _in_sympy(value: Number | None) -> sympy.Expr:
    """An undefined value stays None, and an infinite one a float."""
    return value if value is None or isinstance(value, float) else sympy.sympify(value, strict=True)


def _matrix_in_sympy(matrix: values.MatrixValues) -> values.MatrixValues:
    names = matrix.row_names, matrix.column_names
    return values.MatrixExpressions(
        matrix.title, matrix.shape, lambda i: list(map(_in_sympy, matrix[i])), *names
    )


def _scalar(name: str) -> "cached_property[sympy.Expr]":
    return cached_property(lambda fit: _in_sympy(getattr(fit._working, name)))


def _by_term(name: str) -> "cached_property[values.TermValues]":
    return cached_property(
        lambda fit: values.TermExpressions(fit.problem.names, map(_in_sympy, getattr(fit._working, name)))
    )


def _by_row(name: str) -> "cached_property[values.RowValues]":
    def expressions(fit: "SymbolicFit") -> values.RowValues:
        found = getattr(fit._working, name)
        return values.RowExpressions(np.array(list(map(_in_sympy, found)), object), found.places)

    return cached_property(expressions)


class SymbolicFit(Fit):
    """Its statistics are factored sympy expressions, which hold under `conditions`."""

    arithmetic: SymbolicArithmetic
    _design: Design
    _determinant: fmpq_mpoly
    is_least_squares = True

    def _document(self) -> Document:
        from exactreg.reports.fits.symbols import summary

        return summary(self)

    def _why_not(self, name: str) -> str:
        hint = " Use normal_equations()." if name == "worksheet" else ""
        return f"{name} needs numbers, and the data of this fit hold sympy expressions.{hint}"

    def __reduce__(self) -> tuple[object, ...]:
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
    def conditions(self) -> tuple[sympy.Rel, ...]:
        """What real values of the symbols must satisfy for the solution to hold, such as `Ne(a, 0)`."""
        return conditions_of(self.problem, self.arithmetic.field, self._determinant)

    normal_equations = WithNormalEquations.normal_equations

    def cov_params(self) -> values.MatrixValues:
        return _matrix_in_sympy(self._working.cov_params())

    def hat_matrix(self) -> values.MatrixValues:
        return _matrix_in_sympy(self._working._hat_matrix())

    params, min_norm_params = _by_term("params"), _by_term("min_norm_params")
    bse, tvalues, pvalues = _by_term("bse"), _by_term("tvalues"), _by_term("pvalues")
    fittedvalues, resid, leverage = _by_row("fittedvalues"), _by_row("resid"), _by_row("leverage")
    rss, ess, tss = _scalar("rss"), _scalar("ess"), _scalar("tss")
    scale, sigma = _scalar("scale"), _scalar("sigma")
    rsquared, rsquared_adj = _scalar("rsquared"), _scalar("rsquared_adj")
    fvalue, f_pvalue = _scalar("fvalue"), _scalar("f_pvalue")
    llf, aic, bic = _scalar("llf"), _scalar("aic"), _scalar("bic")


def symbolic_fit(given: Design) -> SymbolicFit:
    """From columns of sympy expressions."""
    if (width := len(given.regressors.names)) > MAX_TERMS:
        raise too_large(f"the model has {width:,} terms, and the limit is {MAX_TERMS}")
    design, field = _in_field(given)
    regressors, arithmetic = design.regressors, SymbolicArithmetic(field)
    weighting = Weighting() if design.weights is None else SymbolicWeights(design.weights, design)
    columns: Any = [*regressors.columns, target(design)]
    weighted: Any = weighting.times(columns)
    gram: Any = SymbolicGram(arithmetic.cross(columns, weighted))
    elimination = Elimination(field, gram.take(range(width), range(width)))
    problem = Problem.of(design, gram, elimination.rank, weighting)
    return SymbolicFit(problem, arithmetic, _design=given, _determinant=elimination.determinant)
