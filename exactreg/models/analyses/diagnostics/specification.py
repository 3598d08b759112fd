"""Tests by an auxiliary regression: Breusch-Pagan, White and RESET. Each is exact, then rounded."""

import operator
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.columns import Column, Derived, Scaled, constant
from exactreg.arithmetic.cross import SHORT_SUM_ROWS, cross
from exactreg.arithmetic.dependencies import Provenance
from exactreg.arithmetic.matrix import Matrix
from exactreg.arithmetic.protocol import Number, as_column
from exactreg.arithmetic.rank import Screen
from exactreg.design.auxiliary import auxiliary_columns
from exactreg.errors import ExactregError, whole_number
from exactreg.models.analyses.diagnostics.influence import is_perfect, row_weights, with_independent_rows
from exactreg.models.analyses.diagnostics.residual_tests import classical
from exactreg.models.analyses.inference.significance import Test, chi_squared_test, f_test
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.problem import rank_of
from exactreg.models.core.undefined import ratio, vanishes
from exactreg.models.core.values import places_of
from exactreg.models.core.weighting import Weighting
from exactreg.numbers import Exact
from exactreg.numbers.real import require_exact

MAX_WHITE_COLUMNS = 600
MAX_POWER = 10
_MANY_PRODUCTS = 50
_SOLVED_IN_FRACTIONS = 16  # Columns. With more, the statistic is only enclosed.


def _tested(fit: LinearModel, purpose: str) -> LinearModel:
    exact = with_independent_rows(fit, purpose)
    return exact.deferred if exact._has_long_fractions else exact


def _slopes(fit: LinearModel) -> list[Column]:
    return [as_column(c) for j, c in zip(fit.kept, fit.regressors) if j != fit.problem.intercept]


def _centred(column: Column) -> Column:
    """Roughly. Beside a constant its powers span the same space, and their enclosures lose fewer digits."""
    if isinstance(column, Scaled):
        return column
    return column - Fraction(f"{column.take(slice(None, None, len(column) // 64 + 1)).floats().mean():.4g}")


def _left_over(gram: Matrix, kept: Sequence[int]) -> Exact:
    """The residual sum of squares of the last column."""
    gram = gram if len(kept) <= _SOLVED_IN_FRACTIONS else gram.deferred()
    return EXACT.regress(gram, kept, gram.shape[0] - 1).rss


def _rounded(fit: LinearModel, statistic: Number | None) -> Number | None:
    return (
        statistic if statistic is None or isinstance(statistic, float) else fit.arithmetic.number(statistic)
    )


def breusch_pagan(fit: LinearModel, studentize: bool, variables: object = None) -> Test:
    exact = _tested(fit, "the Breusch-Pagan test")
    columns, subject = _slopes(exact), "the regressors"
    if variables is not None:
        design = fit.problem.rows("the Breusch-Pagan test")
        chosen = auxiliary_columns(design, places_of(design), variables)
        columns, subject = list(chosen.values()), ", ".join(chosen)
    form = "studentised (Koenker)" if studentize else "original form"
    return _variance_test(fit, exact, columns, studentize, f"Breusch-Pagan test, {form}", subject)


def white(fit: LinearModel, fitted: bool) -> Test:
    exact = _tested(fit, "White's test")
    if fitted:
        values = _centred(as_column(exact.fitted_vector))
        subject = "the fitted values or their squares"
        return _variance_test(fit, exact, [values, values**2], True, "White's test, special form", subject)
    slopes = list(map(_centred, _slopes(exact)))
    pairs = []
    for a, b in combinations_with_replacement(slopes, 2):
        is_dummy = all(isinstance(c, Scaled) and not c.is_long and c.values.dtype == bool for c in (a, b))
        # A dummy is its own square, and two levels of one factor never meet.
        if not is_dummy or (a is not b and (a * b).signs().any()):
            pairs.append((a, b))
        if len(slopes) + len(pairs) > MAX_WHITE_COLUMNS:
            raise ExactregError(
                f"White's test would need more than the limit of {MAX_WHITE_COLUMNS} squares and products. "
                "Use its special form, with fitted=True, or Breusch-Pagan on chosen variables."
            )
    subject = "the regressors, their squares or their products"
    return _variance_test(fit, exact, _with_products(slopes, pairs), True, "White's test", subject)


def _with_products(slopes: list[Column], pairs: list[tuple[Column, Column]]) -> list[Column]:
    """Exact sums of many products of doubles are slow, and are needed only to settle a rank in doubt."""
    has_doubles = any(isinstance(column, Scaled) and column.holds_doubles for column in slopes)
    if has_doubles and len(pairs) > _MANY_PRODUCTS and len(slopes[0]) > SHORT_SUM_ROWS:
        recipes = [*slopes, *(Derived(operator.mul, a, b) for a, b in pairs)]
        gram = cross([constant(1, len(slopes[0])), *recipes])
        if Screen(gram, Provenance([frozenset()] * gram.shape[0])).is_clear():
            return recipes
    return [*slopes, *(a * b for a, b in pairs)]


def _variance_test(
    fit: LinearModel, exact: LinearModel, regressors: list[Column], studentize: bool, name: str, subject: str
) -> Test:
    """Regress the weighted squared residuals on a constant and these regressors."""
    n, counted = fit.nobs, fit.problem.weighting.counted_rows
    squares = counted(as_column(exact.residual_vector) ** 2 * row_weights(exact))
    columns = [constant(1, n), *map(counted, regressors)]
    gram, every = cross([*columns, squares]), range(len(columns))
    kept = rank_of(columns, gram.take(every, every), Weighting(), fit.problem.literal_rank).kept
    if len(kept) < 2:
        raise ExactregError("A test of the error variance needs a regressor that is not constant.")
    statistic: Number | None = None
    if not is_perfect(exact):
        mean = require_exact(exact.rss) / n
        total = gram.entry(len(columns), len(columns)) - n * mean**2
        if vanishes(total / (n * mean**2)):
            statistic = None if studentize else EXACT.number(0)  # All squares are equal.
        else:
            explained = total - _left_over(gram, kept) if len(kept) < n else total
            statistic = n * explained / total if studentize else explained / (2 * mean**2)
    null = (f"the error variance does not depend on {subject}",)
    return chi_squared_test(
        name + classical(fit), null, fit.arithmetic, _rounded(fit, statistic), len(kept) - 1
    )


def reset(fit: LinearModel, powers: int | Iterable[int]) -> Test:
    """The F test for adding powers of the fitted values. As in R, an intercept centres them."""
    listed = list(powers) if isinstance(powers, Iterable) and not isinstance(powers, str) else [powers]
    exponents = sorted({whole_number("A power", each, 2, MAX_POWER) for each in listed})
    if not exponents:
        raise ExactregError("Give at least one power of the fitted values, such as 2.")
    exact = _tested(fit, "the RESET test")
    problem, weighting = exact.problem, exact.problem.weighting
    columns, added = [*map(as_column, exact.regressors)], []
    if exact.df_model:
        values = EXACT.combine(columns, exact.coefficients)[0]
        if (one := problem.intercept) is not None:
            level = columns[exact.kept.index(one)].item(0)
            values -= level * exact.gram.entry(one, problem.response) / exact.gram.entry(one, one)
        added = [values**exponent for exponent in exponents]
    columns += added
    gram = weighting.deferred().cross([*columns, as_column(exact.residual_vector)])
    every = range(len(columns))
    kept = rank_of(columns, gram.take(every, every), weighting, True).kept
    df = len(kept) - exact.rank, exact.nobs - len(kept)
    if not df[0]:
        raise ExactregError(
            "There is no RESET test: the model already spans the powers of its fitted values."
        )
    if not df[1]:
        raise ExactregError("There is no RESET test: the powers would leave no residual degree of freedom.")
    statistic = None
    if not is_perfect(exact):
        rss, rest = require_exact(exact.rss), _left_over(gram, kept)
        statistic = ratio((rss - rest) / df[0], 0 if vanishes(rest / rss) else rest / df[1])
    null = (f"the fitted values to the power {' or '.join(map(str, exponents))} add nothing to the model",)
    return f_test("RESET test" + classical(fit), null, fit.arithmetic, _rounded(fit, statistic), df)
