"""What every model with coefficients and a covariance has: errors, tests and intervals, term by term."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.protocol import Arithmetic, Array, Number, diagonal, first_column
from exactreg.errors import ExactregError, checks_flags
from exactreg.models.problem import Problem
from exactreg.models.undefined import ratio, root, tail
from exactreg.models.values import MatrixValues, TermValues
from exactreg.numbers.text import exact_number
from exactreg.printable import Printable

if TYPE_CHECKING:
    from exactreg.models.inference.robust import Sandwich
    from exactreg.models.inference.significance import Test


class Estimates(Printable):
    """Subclasses give `reference_df`, `llf`, and the `coefficients` and `covariance` of the kept columns."""

    problem: Problem
    arithmetic: Arithmetic
    sandwich: "Sandwich | None" = None  # The setting that `robust` makes.
    is_least_squares = False  # Whether the coefficients minimise e'We, with no penalty or instruments.
    _settings: dict[str, Any]

    def __init__(self, problem: Problem, arithmetic: Arithmetic, **settings: Any) -> None:
        vars(self).update(problem=problem, arithmetic=arithmetic, _settings=settings, **settings)

    def replacing(self, **changes: Any) -> Self:
        """The same model with another problem, arithmetic or setting."""
        return type(self)(
            **{"problem": self.problem, "arithmetic": self.arithmetic, **self._settings, **changes}
        )

    def in_exact_arithmetic(self) -> Self:
        return self if self.arithmetic.name == "exact" else self.replacing(arithmetic=EXACT)

    def test(self, *hypotheses: str) -> "Test":
        """The joint test of linear hypotheses, such as "a - b = 0" and "c = 5"."""
        from exactreg.models.inference.hypotheses import wald_test

        return wald_test(self, hypotheses)

    @checks_flags
    def equation(self, standard_errors: bool = False) -> Any:
        """The fitted equation, as a document."""
        from exactreg.reports.fits.fitted_equation import fitted_equation

        return fitted_equation(self, standard_errors=standard_errors)

    @checks_flags
    def summary(self, digits: int | None = None, fractions: bool = False) -> Any:
        """The table of coefficients and the fit's statistics, as a document."""
        return self._document().styled(digits, fractions)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A fit cannot be changed, so {name!r} cannot be set.")

    @property
    def coefficients(self) -> Array:
        raise NotImplementedError

    @property
    def covariance(self) -> Array | None:
        """None where it cannot be estimated."""
        raise NotImplementedError

    @property
    def reference_df(self) -> int | None:
        """The degrees of freedom of t; None where the normal distribution takes its place."""
        raise NotImplementedError

    @property
    def llf(self) -> Number:
        """The log-likelihood at its maximum."""
        raise NotImplementedError

    @property
    def _parameters(self) -> int:
        return self.rank

    @cached_property
    def aic(self) -> Number:
        return -2 * self.llf + 2 * self._parameters

    @cached_property
    def bic(self) -> Number:
        return -2 * self.llf + self.arithmetic.log(self.arithmetic.number(self.nobs)) * self._parameters

    @cached_property
    def variances(self) -> list[Number]:
        return [None] * self.rank if self.covariance is None else diagonal(self.covariance)

    @property
    def kept(self) -> tuple[int, ...]:
        """The positions of the terms that are not aliased."""
        return self.problem.rank.kept

    def by_term(self, values: Iterable[Any], aliased: Any = None) -> TermValues:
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
    def df_resid(self) -> int:
        return self.nobs - self.rank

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

    @cached_property
    def params(self) -> TermValues:
        return self.by_term(first_column(self.coefficients))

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

    @cached_property
    def bse(self) -> TermValues:
        return self.by_term(root(self.arithmetic, variance) for variance in self.variances)

    @cached_property
    def tvalues(self) -> TermValues:
        return TermValues(self.problem.names, map(ratio, self.params, self.bse))

    @cached_property
    def pvalues(self) -> TermValues:
        """Two-sided."""
        squares = (ratio(self.params[j] ** 2, variance) for j, variance in zip(self.kept, self.variances))
        return self.by_term(tail(self.arithmetic, square, 1, self.reference_df) for square in squares)

    def cov_params(self) -> MatrixValues:
        """The covariance of the coefficients, with None in the rows and columns of aliased terms."""
        names = self.problem.names
        entries = np.full((len(names), len(names)), None)
        if self.covariance is not None and self.kept:
            entries[np.ix_(self.kept, self.kept)] = self.covariance.tolist()
        return MatrixValues(
            "Covariance of the coefficients", entries.shape, lambda i: entries[i].tolist(), names, names
        )

    def conf_int(self, alpha: Any = 0.05) -> TermValues:
        """(lower, upper) for each term, at the level 1 - alpha."""
        return TermValues(self.problem.names, self.intervals(self.params, self.bse, alpha))

    def intervals(
        self, centres: Iterable[Number], errors: Iterable[Number], alpha: Any
    ) -> list[tuple[Any, Any]]:
        critical = self.critical_value(alpha)
        return [
            (None, None) if error is None else (centre - critical * error, centre + critical * error)
            for centre, error in zip(centres, errors)
        ]

    def critical_value(self, alpha: Any) -> Number:
        level = significance_level(alpha)
        return None if self.reference_df == 0 else self.arithmetic.t_critical(level, self.reference_df)


def significance_level(alpha: Any) -> Fraction:
    level = exact_number(alpha, "alpha")
    if not 0 < level < 1:
        raise ExactregError(f"alpha must lie between 0 and 1, as 0.05 does for 95%, but it is {alpha}.")
    return level
