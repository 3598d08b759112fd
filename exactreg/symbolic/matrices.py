"""Least squares in matrix notation, for symbolic numbers of rows and columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import sympy

from exactreg.caching import cached_property
from exactreg.document import Document, Printable
from exactreg.errors import require_choice

n, k, m, q = sympy.symbols("n k m q", integer=True, positive=True)
sigma, lam = sympy.symbols("sigma lambda", positive=True)
X, y, b = sympy.MatrixSymbol("X", n, k), sympy.MatrixSymbol("y", n, 1), sympy.MatrixSymbol("b", k, 1)
W, V, Z = sympy.MatrixSymbol("W", n, n), sympy.MatrixSymbol("V", n, n), sympy.MatrixSymbol("Z", n, m)
R, r, mu = sympy.MatrixSymbol("R", q, k), sympy.MatrixSymbol("r", q, 1), sympy.MatrixSymbol("mu", q, 1)
IDENTITY = sympy.Identity(n)


@dataclass(frozen=True, eq=False, repr=False)
class MatrixModel(Printable):
    """The b that minimises (y - Xb)' metric (y - Xb) + penalty b'b, where Var(y) = sigma² errors."""

    n: ClassVar = n
    k: ClassVar = k
    X: ClassVar = X
    y: ClassVar = y
    b: ClassVar = b
    sigma: ClassVar = sigma

    title: str
    properties: tuple[tuple[str, sympy.MatrixExpr], ...]
    metric: sympy.MatrixExpr = IDENTITY
    errors: sympy.MatrixExpr = IDENTITY
    penalty: sympy.Expr = sympy.S.Zero

    def _document(self) -> Document:
        from exactreg.reports.equations.symbolic_models import matrix_model

        return matrix_model(self)

    @property
    def assumptions(self) -> list[str]:
        """The properties of the matrices, as `er.verify` takes them in `given`."""
        return [f"{name}({subject})" for name, subject in self.properties]

    @property
    def symbols(self) -> Mapping[str, sympy.Expr]:
        """Every matrix, scalar and size, by name."""
        named = self.objective.free_symbols | {sigma}
        sizes = {size for symbol in named if symbol.is_Matrix for size in symbol.shape if size.is_Symbol}
        return {symbol.name: symbol for symbol in sorted(named | sizes, key=str)}

    @cached_property
    def objective(self) -> sympy.MatrixExpr:
        """A 1 by 1 matrix expression."""
        residuals = y - X * b
        metric = [] if self.metric.is_Identity else sympy.MatMul.make_args(self.metric)
        # The operators would multiply out the transpose.
        squares = sympy.MatMul(sympy.Transpose(residuals), *metric, residuals)
        return sympy.MatAdd(squares, self.penalty * b.T * b) if self.penalty else squares

    @cached_property
    def gradient(self) -> sympy.MatrixExpr:
        """The derivative of the objective by b, as a column."""
        derivative = self.objective.doit().diff(b)
        return derivative.xreplace({W.T: W, V.T: V}).doit().expand().doit()

    @cached_property
    def normal_equations(self) -> sympy.Eq:
        return sympy.Eq(self._system * b, self._right * y, evaluate=False)

    @cached_property
    def estimator(self) -> sympy.MatrixExpr:
        return self._inverse * self._right * y

    @cached_property
    def hat_matrix(self) -> sympy.MatrixExpr:
        """The matrix by which the fitted values depend on y."""
        return X * self._inverse * self._right

    @cached_property
    def covariance(self) -> sympy.MatrixExpr:
        """The covariance of the estimator, for fixed regressors and instruments."""
        if not self.penalty:
            # Every metric here has metric errors metric = metric, so the sandwich collapses.
            return sigma**2 * self._inverse
        middle = self._right * self.errors * self._right.T
        return sigma**2 * self._inverse * middle * self._inverse

    @cached_property
    def _system(self) -> sympy.MatrixExpr:
        return _multiplier(self.gradient / 2, b)

    @cached_property
    def _right(self) -> sympy.MatrixExpr:
        return _multiplier(-self.gradient / 2, y)

    @cached_property
    def _inverse(self) -> sympy.MatrixExpr:
        return sympy.Inverse(self._system)


class RestrictedModel(MatrixModel):
    """Least squares subject to Rb = r. The objective is the Lagrangian, with multipliers 2 mu."""

    @cached_property
    def objective(self) -> sympy.MatrixExpr:
        return sympy.MatAdd(super().objective, 2 * mu.T * (R * b - r))

    @property
    def constraint(self) -> sympy.Eq:
        return sympy.Eq(R * b, r, evaluate=False)

    @cached_property
    def normal_equations(self) -> sympy.Eq:
        """The bordered system, whose last block is the constraint."""
        border = _multiplier(self.gradient / 2, mu)
        left = sympy.BlockMatrix([[self._system, border], [R, sympy.ZeroMatrix(q, q)]])
        right = sympy.BlockMatrix([[self._right * y], [r]])
        return sympy.Eq(left * sympy.BlockMatrix([[b], [mu]]), right, evaluate=False)

    @cached_property
    def multipliers(self) -> sympy.MatrixExpr:
        """The value of mu at the solution."""
        return self._tested * (R * self._inverse * self._right * y - r)

    @cached_property
    def estimator(self) -> sympy.MatrixExpr:
        return super().estimator - self._inverse * R.T * self.multipliers

    @cached_property
    def hat_matrix(self) -> sympy.MatrixExpr:
        """The fitted values are this times y, plus a constant that is zero if r is."""
        return X * self._reduced * X.T

    @cached_property
    def covariance(self) -> sympy.MatrixExpr:
        return sigma**2 * self._reduced

    @property
    def _tested(self) -> sympy.MatrixExpr:
        return sympy.Inverse(R * self._inverse * R.T)

    @property
    def _reduced(self) -> sympy.MatrixExpr:
        return self._inverse - self._inverse * R.T * self._tested * R * self._inverse


_FULL_RANK = ("full_column_rank", X)
_MODELS = {
    "ols": MatrixModel("Ordinary least squares", (_FULL_RANK,)),
    "weighted": MatrixModel(
        "Weighted least squares", (_FULL_RANK, ("diagonal", W), ("positive_definite", W)), W, W.I
    ),
    "generalized": MatrixModel("Generalised least squares", (_FULL_RANK, ("positive_definite", V)), V.I, V),
    "ridge": MatrixModel("Ridge regression", (), penalty=lam),
    "restricted": RestrictedModel("Restricted least squares", (_FULL_RANK, ("full_row_rank", R))),
    "two-stage": MatrixModel(
        "Two-stage least squares",
        (("full_column_rank", Z), ("full_column_rank", Z.T * X)),
        Z * sympy.Inverse(Z.T * Z) * Z.T,
    ),
}


def matrix_model(kind: str = "ols") -> MatrixModel:
    """The "ols", "weighted", "generalized", "ridge", "restricted" or "two-stage" estimator."""
    kind = "generalized" if kind == "generalised" else kind
    require_choice("model", kind, _MODELS)
    return _MODELS[kind]


def _multiplier(expression: sympy.MatrixExpr, column: sympy.MatrixSymbol) -> sympy.MatrixExpr:
    """The matrix A of the part `A column` of an expression that is linear in the column."""
    terms = (term for term in sympy.MatAdd.make_args(expression.expand().doit()) if term.has(column))
    identity = sympy.Identity(column.rows)
    return sympy.MatAdd(*(sympy.MatMul(*term.args[:-1], identity) for term in terms)).doit()
