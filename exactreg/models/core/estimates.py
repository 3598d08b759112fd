"""Coefficients, then their covariance, then their tests and intervals. Each class builds on the last."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any, Protocol, Self, TypeVar, cast

import numpy as np

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.matrix import Matrix
from exactreg.arithmetic.protocol import (
    Arithmetic,
    Array,
    Number,
    Vector,
    as_matrix,
    diagonal,
    first_column,
    scalar,
)
from exactreg.arithmetic.rank import decide_rank
from exactreg.caching import cached_property
from exactreg.data import NumberLike
from exactreg.document import Document, Printable
from exactreg.document.blocks import Rounded
from exactreg.errors import ExactregError
from exactreg.models.core.problem import Problem
from exactreg.models.core.undefined import ratio, root, tail
from exactreg.models.core.values import Interval, MatrixValues, T, TermValues, Values
from exactreg.numbers import is_zero
from exactreg.numbers.short import may_be_short
from exactreg.numbers.text import exact_number

V = TypeVar("V", bound=Values)


class SingularError(ExactregError):
    """The covariance of the tested combinations has no inverse."""


class CovarianceKind(Protocol):
    """What tests and reports need to know of a robust covariance."""

    @property
    def kind(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def clusters(self) -> int | None: ...
    @property
    def df(self) -> int | None: ...
    @property
    def lags(self) -> int | None: ...
    @property
    def groups_name(self) -> str | None: ...


class term_statistic:
    """A cached property with a value for each term. Reading them as floats forms no fraction."""

    def __init__(self, compute: Callable[[Any], TermValues]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.key = f"_{owner.__name__}_{name}"

    def exact(self, model: "Model") -> TermValues:
        if self.key not in vars(model):
            vars(model).setdefault(self.key, self.compute(model))
        return cast(TermValues, vars(model)[self.key])

    def __get__(self, model: "Model | None", owner: type | None = None) -> TermValues:
        if model is None:
            return cast(TermValues, self)
        return model.on_demand(TermValues, self.exact)


class Model(Printable):
    """Coefficients for the columns of a problem. Each figure is computed when it is first read."""

    problem: Problem
    arithmetic: Arithmetic
    sandwich: CovarianceKind | None = None  # The setting that `robust` makes.
    is_least_squares = False  # Whether the coefficients minimise e'We, with no penalty or instruments.
    is_deferred = False  # The setting that `deferred` makes.
    _settings: dict[str, object]

    def __init__(self, problem: Problem, arithmetic: Arithmetic, **settings: object) -> None:
        vars(self).update(problem=problem, arithmetic=arithmetic, _settings=settings, **settings)

    def replacing(
        self, problem: Problem | None = None, arithmetic: Arithmetic | None = None, **settings: object
    ) -> Self:
        """The same model with another problem, arithmetic or setting."""
        return type(self)(problem or self.problem, arithmetic or self.arithmetic, **self._settings | settings)

    def _keeping(self, results: Iterable[str], **settings: object) -> Self:
        """The same model with other settings, which keeps those of these results that are worked out."""
        model = self.replacing(None, None, **settings)
        vars(model).update({name: vars(self)[name] for name in results if name in vars(self)})
        return model

    def in_exact_arithmetic(self) -> Self:
        return self if self.arithmetic.name in ("exact", "symbolic") else self.replacing(arithmetic=EXACT)

    @property
    def deferred(self) -> Self:
        """The same model, with each result a `Real`: it is enclosed, and no fraction is formed unasked.

        Floats and printed digits come from this. It is the model itself where that would save nothing.
        """
        return self

    def on_demand(self, kind: type[V], compute: Callable[[Self], V]) -> V:
        """Values whose entries come from this model, and whose floats come from the deferred one."""
        if (deferred := self.deferred) is self:
            return compute(self)
        return kind.on_demand(partial(compute, self), partial(compute, deferred))

    def printed(self, report: Callable[[Self], Document], enclosed: Iterable[object] = ()) -> Document:
        """The report, from the deferred model if its fractions would be costly and too long to print.

        `enclosed` are figures of the report that could be short although the coefficients are long.
        """
        if not self._has_long_fractions or any(map(may_be_short, enclosed)):
            return report(self)
        rounded, exact = report(self.deferred), cache(partial(report, self))
        blocks = [Rounded(rounded.blocks, lambda: exact().blocks)]
        return Document(rounded.title, blocks, lambda: exact().figures(), rounded.style)

    @property
    def _has_long_fractions(self) -> bool:
        return False

    def __getstate__(self) -> dict[str, object]:
        return dict(vars(self))  # A copy, since pickling a result may work out others.

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A fit cannot be changed, so {name!r} cannot be set.")

    @property
    def coefficients(self) -> Array:
        """Those of the kept columns, as one column."""
        raise NotImplementedError

    def explained(self, vectors: Sequence[Vector]) -> Vector:
        """X b, for the kept columns of X at any rows."""
        return self.arithmetic.combine(vectors, self.coefficients)[0]

    @property
    def kept(self) -> tuple[int, ...]:
        """The positions of the terms that are not aliased."""
        return self.problem.rank.kept

    def by_term(self, values: Iterable[T | None], aliased: T | None = None) -> TermValues[T]:
        """Values for the kept columns, spread over all terms."""
        known = dict(zip(self.kept, values))
        return TermValues(self.problem.names, (known.get(j, aliased) for j in range(len(self.problem.names))))

    @property
    def formula(self) -> str | None:
        return self.problem.formula

    @property
    def nobs(self) -> int:
        """The number of complete rows with a weight above zero."""
        return self.problem.nobs

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def df_model(self) -> int:
        """The rank, not counting the intercept."""
        return self.rank - (self.problem.intercept is not None)

    @property
    def aliased(self) -> list[str]:
        """The terms that depend on earlier ones."""
        return [self.problem.names[each.column] for each in self.problem.rank.dependencies]

    @property
    def not_estimable(self) -> list[str]:
        """The terms in a dependency. Their coefficients would change if another of them were left out."""
        return [self.problem.names[j] for j in self.problem.rank.entangled()]

    @term_statistic
    def params(self) -> TermValues:
        return self.by_term(first_column(self.coefficients))


class WithCovariance(Model):
    """A model whose coefficients have a covariance, and so standard errors."""

    @property
    def covariance(self) -> Array | None:
        """None where it cannot be estimated."""
        raise NotImplementedError

    @property
    def df_resid(self) -> Number:
        """A whole number, unless a penalty makes it a fraction."""
        raise NotImplementedError

    @cached_property
    def variances(self) -> Sequence[Number | None]:
        return [None] * self.rank if self.covariance is None else diagonal(self.covariance)

    @term_statistic
    def bse(self) -> TermValues:
        return self.by_term(root(self.arithmetic, variance) for variance in self.variances)

    def cov_params(self) -> MatrixValues:
        """The covariance of the coefficients, with None in the rows and columns of aliased terms."""
        return self.on_demand(MatrixValues, WithCovariance._covariance_by_name)

    def _covariance_by_name(self) -> MatrixValues:
        names = self.problem.names
        entries = np.full((len(names), len(names)), None)
        if self.covariance is not None and self.kept:
            entries[np.ix_(self.kept, self.kept)] = self.covariance.tolist()
        return MatrixValues(
            "Covariance of the coefficients", entries.shape, lambda i: entries[i].tolist(), names, names
        )


class Estimates(WithCovariance):
    """A model with tests and intervals. Subclasses give `reference_df` and `llf`."""

    @property
    def df_resid(self) -> int:
        return self.nobs - self.rank

    @property
    def reference_df(self) -> int | None:
        """The degrees of freedom of t; None where the normal distribution takes its place."""
        raise NotImplementedError

    @property
    def llf(self) -> Number | None:
        """The log-likelihood at its maximum."""
        raise NotImplementedError

    @property
    def _parameters(self) -> int:
        return self.rank

    @cached_property
    def aic(self) -> Number | None:
        return None if self.llf is None else -2 * self.llf + 2 * self._parameters

    @cached_property
    def bic(self) -> Number | None:
        if self.llf is None:
            return None
        return -2 * self.llf + self.arithmetic.log(self.arithmetic.number(self.nobs)) * self._parameters

    @cached_property
    def min_norm_params(self) -> TermValues:
        """The Moore-Penrose solution: the shortest of all coefficient vectors with the same fitted values."""
        if not self.aliased:
            return self.params
        arithmetic = self.arithmetic
        null = arithmetic.from_rows(self.problem.rank.null_rows())
        padded = arithmetic.from_rows([[0 if value is None else value] for value in self.params])
        shortest = padded - null @ arithmetic.solve(null.T @ null, null.T @ padded)
        return TermValues(self.problem.names, first_column(shortest))

    @term_statistic
    def tvalues(self) -> TermValues:
        return TermValues(self.problem.names, map(ratio, self.params, self.bse))

    @term_statistic
    def pvalues(self) -> TermValues:
        """Two-sided."""
        squares = (ratio(self.params[j] ** 2, variance) for j, variance in zip(self.kept, self.variances))
        return self.by_term(tail(self.arithmetic, square, 1, self.reference_df) for square in squares)

    def conf_int(self, alpha: NumberLike = 0.05) -> TermValues[Interval]:
        """(lower, upper) for each term, at the level 1 - alpha."""
        significance_level(alpha)
        return self.on_demand(
            TermValues, lambda fit: TermValues(fit.problem.names, fit.intervals(fit.params, fit.bse, alpha))
        )

    def intervals(
        self, centres: Iterable[Number], errors: Iterable[Number | None], alpha: NumberLike
    ) -> list[Interval]:
        critical = self.critical_value(alpha)
        return [
            (None, None)
            if error is None or critical is None
            else (centre - critical * error, centre + critical * error)
            for centre, error in zip(centres, errors)
        ]

    def critical_value(self, alpha: NumberLike) -> Number | None:
        level = significance_level(alpha)
        return None if self.reference_df == 0 else self.arithmetic.t_critical(level, self.reference_df)


def significance_level(alpha: NumberLike) -> Fraction:
    level = exact_number(alpha, "alpha")
    if not 0 < level < 1:
        raise ExactregError(f"alpha must lie between 0 and 1, as 0.05 does for 95%, but it is {alpha}.")
    return level


def wald_statistic(fit: Estimates, left: Matrix, right: Matrix) -> Number | None:
    """(Rb - r)' (R V R')^-1 (Rb - r)."""
    if fit.covariance is None:
        return None
    arithmetic, exact = fit.arithmetic, fit.in_exact_arithmetic()
    if is_zero(getattr(exact, "scale", None)):
        exact_gap = left @ as_matrix(exact.coefficients) - right
        return ratio(scalar(exact_gap.T @ exact_gap), 0)
    if fit.sandwich or not fit.is_least_squares:
        _require_invertible(exact, left)
    rows = arithmetic.array(left)
    gap = rows @ fit.coefficients - arithmetic.array(right)
    return scalar(gap.T @ arithmetic.solve(rows @ fit.covariance @ rows.T, gap))


def _require_invertible(exact: Estimates, left: Matrix) -> None:
    """Decided in exact arithmetic, since rounding would hide a zero."""
    assert exact.covariance is not None
    size, sandwich, covariance = left.shape[0], exact.sandwich, as_matrix(exact.covariance)
    if sandwich and sandwich.clusters and size >= sandwich.clusters:
        reason = f"{sandwich.clusters} clusters can test at most {sandwich.clusters - 1} at once"
    elif (rank := len(decide_rank(left @ covariance @ left.T).kept)) < size:
        reason = f"its rank is {rank}"
    else:
        return
    raise SingularError(
        f"The covariance of the {size} tested combination(s) is singular, so there is no Wald test: {reason}."
    )
