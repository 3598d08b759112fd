"""The tests of the instruments under a sandwich covariance. Each is exact, then rounded to the arithmetic."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.matrix import matrix
from exactreg.arithmetic.protocol import as_matrix
from exactreg.arithmetic.rank import decide_rank
from exactreg.design.regressors import one_term_each
from exactreg.models.estimates import SingularError, wald_statistic
from exactreg.models.inference.significance import Test, chi_squared_test, f_test
from exactreg.models.linear import LinearModel
from exactreg.models.problem import pose, target
from exactreg.models.projection import Projection
from exactreg.models.undefined import is_infinite, mean_square
from exactreg.numbers import is_zero

_PURPOSE = "a test of the instruments"


def weak_instruments(fit: LinearModel, projection: Projection, j: int, name: str, null: str) -> Test:
    columns = fit.problem.rows(_PURPOSE).regressors.columns
    included = [columns[k] for k in projection.exogenous]
    stage = _auxiliary(fit, columns[j], [*included, *projection.basis_columns()], fit.problem.literal_rank)
    return _wald_test(fit, stage, len(included), name, null)


def wu_hausman(fit: LinearModel, projection: Projection, name: str, null: str) -> Test:
    """Adding the first stages' fitted values gives the same test as adding their residuals."""
    projected = dict(zip(fit.kept, projection.columns()))
    columns = [*fit.kept_columns(_PURPOSE), *(projected[j] for j in projection.free)]
    widened = _auxiliary(fit, target(fit.problem.rows(_PURPOSE)), columns, literal_rank=True)
    return _wald_test(fit, widened, fit.rank, name, null)


def hansen(fit: LinearModel, projection: Projection, null: str) -> Test:
    """The least value of e'Z S^-1 Z'e, where S is the covariance of Z'e at the two-stage residuals."""
    exact, sandwich, size = fit.in_exact_arithmetic(), fit.sandwich, len(projection.basis)
    assert sandwich is not None
    statistic = None
    # With as many clusters as instruments, the statistic would say nothing of the data.
    has_residuals = not (is_zero(exact.rss) or fit.is_perfect_to_rounding)
    if has_residuals and (sandwich.clusters is None or sandwich.clusters > size):
        spread = as_matrix(
            sandwich.score_covariance(exact, [*fit.problem.weighting.times(projection.basis_columns())])
        )
        if len(decide_rank(spread).kept) == size:
            places = [projection.places[j] for j in (*fit.kept, fit.problem.response)]
            moments = projection.gram.take(projection.basis, places)
            least = EXACT.regress(moments.T @ spread.solve(moments), range(fit.rank), fit.rank).rss
            statistic = fit.arithmetic.number(least)
    kind = "HC0" if sandwich.kind.startswith("HC") else sandwich.name
    return _named(chi_squared_test("Hansen J", (null,), fit.arithmetic, statistic, size - fit.rank), kind)


def _auxiliary(
    fit: LinearModel, response: Column, columns: Sequence[Column], literal_rank: bool
) -> LinearModel:
    """The least-squares fit of other columns on the same rows, with the same weights and covariance."""
    assert fit.sandwich is not None
    regressors = one_term_each([f"x{j}" for j in range(len(columns))], columns, None)
    design = replace(
        fit.problem.rows(_PURPOSE), response=response, regressors=regressors, instruments=None, offset=None
    )
    return fit.sandwich.applied_to(LinearModel(pose(design, fit.problem.weighting, literal_rank), EXACT))


def _wald_test(fit: LinearModel, auxiliary: LinearModel, first: int, name: str, null: str) -> Test:
    """That the columns from `first` on add nothing. It is undefined if their covariance is singular."""
    assert auxiliary.sandwich is not None and auxiliary.reference_df is not None
    rows = [[int(j == k) for j in auxiliary.kept] for k in auxiliary.kept if k >= first]
    statistic = None
    with suppress(SingularError):
        statistic = mean_square(wald_statistic(auxiliary, matrix(rows), matrix([[0]] * len(rows))), len(rows))
    if statistic is not None and not is_infinite(statistic):
        statistic = fit.arithmetic.number(statistic)
    test = f_test(name, (null,), fit.arithmetic, statistic, (len(rows), auxiliary.reference_df))
    return _named(test, auxiliary.sandwich.name)


def _named(test: Test, covariance: str) -> Test:
    return replace(test, name=f"{test.name}, with the {covariance} covariance", covariance=covariance)
