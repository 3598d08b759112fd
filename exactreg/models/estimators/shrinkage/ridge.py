"""Ridge regression: the b that minimises RSS + k b'Db, for a diagonal D."""

import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Unpack, overload

import numpy as np

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.matrix import Matrix, Rational, diagonal_matrix
from exactreg.arithmetic.protocol import Arithmetic, Array, Number, diagonal
from exactreg.caching import cached_property
from exactreg.data import ColumnLike, Data, MatrixLike, NumberLike
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError
from exactreg.models.core.undefined import mean_square
from exactreg.models.core.values import TermValues
from exactreg.models.estimators.fits import Auditable, LeastSquaresFit
from exactreg.models.estimators.options import Keywords, Options, takes_options
from exactreg.models.estimators.shrinkage import penalised
from exactreg.models.estimators.shrinkage.ridge_penalty import RULES, Penalty
from exactreg.numbers import Exact, Real, is_zero, to_float

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from exactreg.models.estimators.shrinkage.ridge_symbolic import SymbolicRidge

# The bits of k times the number of terms. Past this, the coefficients are Reals, since fractions are slow.
_LONG_BITS = 100_000

_NumberOrRule = float | Fraction | Decimal | Real | str


class Ridge(penalised.PenalisedPredictor, Auditable):
    """A ridge fit. `rule` names the way in which `k` was chosen, if it was not given."""

    penalty: Penalty
    k: Exact
    rule: str | None
    method = "Ridge regression"

    def _document(self) -> Document:
        from exactreg.reports.fits.shrinkage import ridge_summary

        return ridge_summary(self)

    @property
    def form(self) -> str:
        return self.penalty.form

    @cached_property
    def _unpenalised(self) -> LeastSquaresFit | None:
        return LeastSquaresFit(self.problem, self.arithmetic) if is_zero(self.k) else None

    @property
    def kept(self) -> tuple[int, ...]:
        return self.penalty.columns if self._unpenalised is None else self._unpenalised.kept

    @property
    def penalty_diagonal(self) -> list[Exact]:
        if self._unpenalised is not None:
            return []
        return [self.k * self.penalty.weights.get(j, Fraction(0)) for j in self.kept]

    @cached_property
    def is_perfect_to_rounding(self) -> bool:
        """A penalty leaves residuals of its own, so this can hold only at k = 0."""
        return self._unpenalised is not None and self._unpenalised.is_perfect_to_rounding

    @cached_property
    def _added(self) -> Matrix:
        """kD, with a zero for every other column and for the response."""
        k = self.k
        if isinstance(k, Fraction) and k.denominator.bit_length() * len(self.kept) > _LONG_BITS:
            k = Real(operator.pos, k)
        return self.penalty.matrix(tuple(range(self.problem.response + 1))) * k

    @cached_property
    def system(self) -> Matrix:
        return self.problem.gram + self._added if self._unpenalised is None else self.problem.gram

    @cached_property
    def rss(self) -> Number:
        """The residual sum of squares, without the penalty."""
        if self._unpenalised is not None:
            return self._unpenalised.rss
        if penalised.is_constant_response(self.problem, self.penalty.free):
            return self.arithmetic.number(0)
        return super().rss

    @cached_property
    def _shrinkage(self) -> Array:
        """The matrix that takes β to the mean of b. Its powers have the traces of the hat matrix's."""
        array, kept = self.arithmetic.array, self.kept
        identity = array(diagonal_matrix([1] * len(kept)))
        return identity - self.solution.working_inverse @ array(self._added.take(kept, kept))

    @cached_property
    def effective_df(self) -> Number:
        """The trace of the hat matrix H, intercept included."""
        if self._unpenalised is not None:
            return self.arithmetic.number(self.rank)
        return sum(diagonal(self._shrinkage))

    @cached_property
    def df_resid(self) -> Number:
        """n - tr(2H - H²)."""
        if self._unpenalised is not None:
            return self._unpenalised.df_resid
        return self.nobs - 2 * self.effective_df + sum(diagonal(self._shrinkage @ self._shrinkage))

    @cached_property
    def gcv(self) -> Number | None:
        """RSS / (n - trace)², where the trace leaves out a free intercept."""
        return mean_square(self.rss, (self.nobs + self.penalty.uncounted - self.effective_df) ** 2)

    @cached_property
    def covariance(self) -> Array | None:
        """s² G X'X G, where G is the inverse of X'X + kD. It takes k as fixed, and ignores the bias."""
        return None if self.scale is None else self._shrinkage @ self.solution.working_inverse * self.scale

    @cached_property
    def scales(self) -> TermValues:
        """What each penalised column is divided by: its divisor-n standard deviation, if standardized."""
        arithmetic, weights = self.arithmetic, self.penalty.weights
        roots = (arithmetic.sqrt(arithmetic.number(weight)) for weight in weights.values())
        return TermValues((self.problem.names[j] for j in weights), roots)

    def _choice(self, k: Exact | None) -> Number | None:
        return None if k is None else self.arithmetic.number(k)

    @property
    def k_hkb(self) -> Number | None:
        return self._choice(self.penalty.hkb)

    @property
    def k_lw(self) -> Number | None:
        return self._choice(self.penalty.lw)

    @property
    def k_gcv(self) -> Number | None:
        return self._choice(self.penalty.gcv)

    def predict(
        self, new: Data | MatrixLike | None = None, alpha: None = None, weights: None = None
    ) -> penalised.Means:
        """The `.mean` at new rows, or at the fit's own. There are no intervals."""
        if self._unpenalised is not None and self.aliased and alpha is None and weights is None:
            # Least squares refuses rows that are not estimable.
            return penalised.Means(self._unpenalised.predict(new).mean)
        return super().predict(new, alpha, weights)

    def plot(self, kind: str = "trace", term: str | None = None) -> "Figure":
        """The ridge trace, with this k marked."""
        if kind != "trace":
            return super().plot(kind, term)
        from exactreg.reports.fits.shrinkage_plots import trace_plot

        return trace_plot(RidgeTrace(self.penalty, EXACT, _decades(self.penalty)), k=self.k)


@dataclass(frozen=True, eq=False, repr=False)
class RidgeTrace(Printable):
    """The ridge fits at each of `ks`."""

    penalty: Penalty
    arithmetic: Arithmetic
    ks: tuple[Fraction, ...]

    def _document(self) -> Document:
        from exactreg.reports.fits.shrinkage import trace_summary

        return trace_summary(self)

    @overload
    def at(self, k: _NumberOrRule) -> Ridge: ...
    @overload
    def at(self, k: object) -> "Ridge | SymbolicRidge": ...
    def at(self, k: object) -> "Ridge | SymbolicRidge":
        """The fit at any k that `ridge` takes."""
        return _fit(self.penalty, self.arithmetic, k)

    @cached_property
    def fits(self) -> tuple[Ridge, ...]:
        return tuple(map(self.at, self.ks))

    def plot(self) -> "Figure":
        """A matplotlib figure of the penalised coefficients against k."""
        from exactreg.reports.fits.shrinkage_plots import trace_plot

        return trace_plot(self)


def _decades(penalty: Penalty) -> tuple[Fraction, ...]:
    """Powers of ten from hardly any shrinkage to nearly all. Floats do, since they only pick the grid."""
    columns = penalty.penalised
    block = penalised.centred(penalty.problem, columns, columns, penalty.free)
    sums = np.array([list(map(to_float, row)) for row in block.tolist()])
    scales = np.sqrt([to_float(weight) for weight in penalty.weights.values()])
    rank = len(penalty.problem.rank.kept) - penalty.uncounted
    with np.errstate(all="ignore"):
        sums = sums / scales / scales[:, None]
    if rank < 1 or not np.isfinite(sums).all() or not sums.any():
        raise ExactregError("The columns are constant or beyond the range of floats, so give `ks`.")
    spectrum = np.linalg.eigvalsh(sums)
    low, high = math.log10(max(spectrum[-rank], spectrum[-1] * 1e-16)), math.log10(spectrum[-1])
    return tuple(Fraction(10) ** power for power in range(math.floor(low) - 2, math.ceil(high) + 2))


def _fit(penalty: Penalty, arithmetic: Arithmetic, k: object) -> "Ridge | SymbolicRidge":
    if getattr(k, "free_symbols", None):
        from exactreg.models.estimators.shrinkage.ridge_symbolic import SymbolicRidge  # It loads sympy.

        if arithmetic.name != "exact":
            raise ExactregError(f"A symbol for k needs exact arithmetic, not {arithmetic.name}.")
        if not all(isinstance(each, Rational) for each in penalty.bordered):
            raise ExactregError(
                "A symbol for k needs sums of products that are fractions, and a column such as log(x), "
                "or a long one such as 1/x, does not give them. Give a number for k, or use `ridge_trace`."
            )
        return SymbolicRidge(penalty.problem, arithmetic, penalty=penalty, k=k)
    if isinstance(k, str) and k in RULES:
        return Ridge(penalty.problem, arithmetic, penalty=penalty, k=penalty.chosen(k), rule=k)
    if k is None or (isinstance(k, str) and k.isalpha()):
        raise ExactregError(f'k must be a number, a sympy symbol, "hkb", "lw" or "gcv", not {k!r}.')
    size = k if isinstance(k, Real) and k >= 0 else penalised.penalty_size(k, "k")
    return Ridge(penalty.problem, arithmetic, penalty=penalty, k=size, rule=None)


@overload
def ridge(
    formula: str | ColumnLike,
    data: Data | MatrixLike,
    k: _NumberOrRule,
    form: str = "plain",
    *,
    weights: str | ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Ridge: ...
@overload
def ridge(
    formula: str | ColumnLike,
    data: Data | MatrixLike,
    k: object,
    form: str = "plain",
    *,
    weights: str | ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> "Ridge | SymbolicRidge": ...
@takes_options
def ridge(
    formula: str | ColumnLike,
    data: Data | MatrixLike | None = None,
    k: object = None,
    form: str = "plain",
    *,
    weights: str | ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> "Ridge | SymbolicRidge":
    """Ridge regression. Coefficients are in the units of the data in every form.

    k: a number, a sympy symbol, or the rule "hkb", "lw" or "gcv".
    form: "plain" is (X'X + kI)^-1 X'y, which penalises the intercept. "centered" leaves it free.
        "standardized" also multiplies each term's penalty by its column's divisor-n variance.

    >>> ridge("y ~ x", {"x": [1, 2, 4], "y": [1, 3, 4]}, k=1, form="centered").params["x"]
    Fraction(13, 17)
    """
    options = Options(**keywords)
    return _fit(Penalty(options.problem(formula, data, weights), form), options.working, k)


@takes_options
def ridge_trace(
    formula: str | ColumnLike,
    data: Data | MatrixLike | None = None,
    form: str = "plain",
    ks: Iterable[NumberLike] | None = None,
    *,
    weights: str | ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> RidgeTrace:
    """Ridge fits at each of `ks`: by default, the powers of ten over which the coefficients shrink."""
    options = Options(**keywords)
    penalty = Penalty(options.problem(formula, data, weights), form)
    if ks is None:
        return RidgeTrace(penalty, options.working, _decades(penalty))
    is_list = isinstance(ks, Iterable) and not isinstance(ks, str)
    if not (sizes := sorted({penalised.penalty_size(k, "k") for k in ks}) if is_list else []):
        raise ExactregError(f"ks must be a list of at least one number, not {ks!r}.")
    return RidgeTrace(penalty, options.working, tuple(sizes))
