"""Two-stage least squares, and the tests of its instruments."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Unpack

from exactreg.arithmetic import EXACT
from exactreg.arithmetic import arithmetic_named as arithmetic_named
from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.arithmetic.protocol import Array, Number, Vector, as_matrix, first_column
from exactreg.arithmetic.rank import decide_rank
from exactreg.data import ColumnLike, Data
from exactreg.data import MatrixLike as MatrixLike
from exactreg.data import NumberLike as NumberLike
from exactreg.data import PathLike as PathLike
from exactreg.design.regressors import one_term_each
from exactreg.document import Document
from exactreg.errors import ExactregError
from exactreg.errors import checks_flags as checks_flags
from exactreg.models.analyses.inference.significance import Test, chi_squared_test, f_test
from exactreg.models.core.estimates import SingularError, wald_statistic
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.problem import pose, target
from exactreg.models.core.projection import Projection
from exactreg.models.core.undefined import is_infinite, mean_square, ratio
from exactreg.models.estimators.fits import (
    Auditable,
    LeastSquaresFit,
    WithNormalEquations,
    WithPrediction,
    WithRobustErrors,
)
from exactreg.models.estimators.options import Keywords, Options, takes_options
from exactreg.numbers import Exact, is_zero

_VALID_INSTRUMENTS = "The instruments are uncorrelated with the errors"
_PURPOSE = "a test of the instruments"


class TwoStageFit(WithPrediction, WithRobustErrors, Auditable, WithNormalEquations):
    """The residuals are those of the regressors themselves, not of their first-stage fits."""

    is_least_squares = False
    has_sandwich = True

    def _document(self) -> Document:
        from exactreg.reports.fits.two_stage import summary

        return summary(self)

    @property
    def method(self) -> str:
        return "Two-stage least squares"

    @cached_property
    def projection(self) -> Projection:
        return Projection(self.problem)

    @property
    def endogenous(self) -> list[str]:
        """The regressors that are not combinations of the instruments."""
        return [self.problem.names[j] for j in self.projection.endogenous]

    @cached_property
    def system(self) -> Matrix:
        if not self.endogenous:
            return self.problem.gram
        # With y'y left whole, a just-identified fit has no zero pivot for balls to puzzle over.
        rows, y = self.projection.sums.tolist(), self.problem.response
        rows[y][y] = self.problem.gram.entry(y, y)
        return matrix(rows)

    @cached_property
    def _ordinary_rss(self) -> Exact:
        return _rss(self.problem.gram, self.kept, self.problem.response)

    @cached_property
    def _exact_coefficients(self) -> Matrix:
        """A perfect fit is the same by any instruments, and only the plain sums can show its zeros."""
        sums = self.problem.gram if is_zero(self._ordinary_rss) else self.system
        return EXACT.regress(sums, self.kept, self.problem.response).coefficients

    @property
    def coefficients(self) -> Array:
        return self._exact_coefficients if self.arithmetic.name == "exact" else self.solution.coefficients

    def _residual_squares(self, sums: Matrix) -> Exact:
        """The sum of squares of y - Xb, from cross-products of [X y]."""
        if not self.df_resid or is_zero(self._ordinary_rss):
            return EXACT.number(0)
        used = [*self.kept, self.problem.response]
        weights = matrix([[*first_column(self._exact_coefficients), -1]])
        return (weights @ sums.take(used, used) @ weights.T).entry(0, 0)

    @cached_property
    def rss(self) -> Number:
        if not self.endogenous:
            return super().rss
        return self.arithmetic.number(self._residual_squares(self.problem.gram))

    @cached_property
    def fvalue(self) -> Number | None:
        """The Wald statistic for all terms but the intercept."""
        if self.sandwich is not None or not self.endogenous:
            return super().fvalue
        if not self.df_model or is_zero(self.tss):
            return None
        y, one = self.problem.response, self.problem.intercept
        explained = _rss(self.system, [] if one is None else [one], y) - _rss(self.system, self.kept, y)
        return ratio(self.arithmetic.number(explained / self.df_model), self.scale)

    @cached_property
    def llf(self) -> None:
        """Two-stage least squares maximises no likelihood, so this, AIC and BIC are undefined."""

    @cached_property
    def weighted_regressors(self) -> list[Vector]:
        projected = self.problem.weighting.times(self.projection.columns())
        return [self.arithmetic.vector(column) for column in projected]

    @property
    def first_stages(self) -> dict[str, LeastSquaresFit]:
        """The fit of each endogenous regressor on all instruments, with this fit's kind of covariance."""
        return dict(zip(self.endogenous, self._first_stages))

    @cached_property
    def _first_stages(self) -> list[LeastSquaresFit]:
        problem, instruments = self.problem, self.projection.instruments
        design = problem.rows("the first stage")
        assert instruments.schema is not None
        common = replace(design, regressors=instruments, instruments=None, offset=None)
        stages = (
            replace(
                common,
                formula=f"{problem.names[j]} ~ {instruments.schema.side}",
                response_name=problem.names[j],
                response=design.regressors.columns[j],
            )
            for j in self.projection.endogenous
        )
        fits = [
            LeastSquaresFit(pose(stage, problem.weighting, problem.literal_rank), self.arithmetic)
            for stage in stages
        ]
        return list(map(self.sandwich.applied_to, fits)) if self.sandwich else fits

    def weak_instruments(self) -> dict[str, Test]:
        """For each endogenous regressor, the F test of the excluded instruments in its first stage."""
        return dict(zip(self.endogenous, map(self._weak_instruments, self.projection.endogenous)))

    def _weak_instruments(self, j: int) -> Test:
        projection, regressor = self.projection, self.problem.names[j]
        name, null = f"Weak instruments ({regressor})", f"The excluded instruments do not explain {regressor}"
        if self.sandwich:
            return _robust_weak_instruments(self, projection, j, name, null)
        gram, places = projection.gram, projection.places
        return self._f_test(
            name,
            null,
            _rss(gram, [places[k] for k in projection.exogenous], places[j]),
            _rss(gram, projection.basis, places[j]),
            (projection.excluded, self.nobs - len(projection.basis)),
        )

    def wu_hausman(self) -> Test:
        """The F test of the first-stage residuals, added to the regressors of an ordinary fit."""
        if not self.endogenous:
            raise ExactregError("The Wu-Hausman test needs an endogenous regressor, and there is none.")
        name, null = "Wu-Hausman", "All regressors are exogenous"
        gram, free, y = self.problem.gram, self.projection.free, self.problem.response
        if self.is_perfect_to_rounding:
            return f_test(name, (null,), self.arithmetic, None, (len(free), self.df_resid - len(free)))
        if self.sandwich:
            return _robust_wu_hausman(self, self.projection, name, null)
        plain, residual = gram.tolist(), (gram - self.projection.sums).tolist()
        rows = [[*row, *(rest[j] for j in free)] for row, rest in zip(plain, residual)]
        rows += [[*residual[i], *(residual[i][j] for j in free)] for i in free]
        widened = [*self.kept, *range(y + 1, len(rows))]
        return self._f_test(
            name,
            null,
            self._ordinary_rss,
            self._ordinary_rss if is_zero(self._ordinary_rss) else _rss(matrix(rows), widened, y),
            (len(free), self.df_resid - len(free)),
        )

    @property
    def overidentification(self) -> int:
        """The number of independent instruments beyond those that the model needs."""
        return len(self.projection.basis) - self.rank

    def sargan(self) -> Test:
        """The test of the over-identifying restrictions: n R² of the residuals on the instruments."""
        self._require_overidentified("Sargan")
        explained = self.arithmetic.number(self._residual_squares(self.projection.sums))
        return chi_squared_test(
            "Sargan, with the classical covariance" if self.sandwich else "Sargan",
            (_VALID_INSTRUMENTS,),
            self.arithmetic,
            None if self.is_perfect_to_rounding else ratio(self.nobs * explained, self.rss),
            self.overidentification,
        )

    def hansen(self) -> Test:
        """Hansen's J, the robust test of the same restrictions. On a classical fit it is Sargan's."""
        self._require_overidentified("Hansen")
        if not self.sandwich:
            return self.sargan()
        return _robust_hansen(self, self.projection, _VALID_INSTRUMENTS)

    def _require_overidentified(self, test: str) -> None:
        if not self.overidentification:
            raise ExactregError(
                f"The {test} test needs more instruments than regressors, but the model is just identified."
            )

    def diagnostics(self) -> dict[str, Test]:
        """Those of the three tests that apply, with this fit's kind of covariance."""
        weak = self.weak_instruments()
        tests = {"Weak instruments" + f" ({name})" * (len(weak) > 1): test for name, test in weak.items()}
        if weak:
            tests["Wu-Hausman"] = self.wu_hausman()
        if self.overidentification:
            tests["Hansen J" if self.sandwich else "Sargan"] = self.hansen()
        return tests

    def _f_test(self, name: str, null: str, smaller: Exact, larger: Exact, df: tuple[int, int]) -> Test:
        statistic = ratio(mean_square(smaller - larger, df[0]), mean_square(larger, df[1]))
        if statistic is not None and not is_infinite(statistic):
            statistic = self.arithmetic.number(statistic)
        return f_test(name, (null,), self.arithmetic, statistic, df)


def _rss(gram: Matrix, regressors: Sequence[int], response: int) -> Exact:
    return EXACT.regress(gram, regressors, response).rss


@takes_options
def iv(
    formula: str,
    data: Data,
    *,
    weights: str | ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> TwoStageFit:
    """Two-stage least squares. All instruments follow the bar, the exogenous regressors among them.

    >>> iv("y ~ x | z", {"y": [1, 2, 4, 7], "x": [1, 3, 2, 6], "z": [0, 0, 1, 1]}).params["x"]
    Fraction(2, 1)
    """
    options = Options(**keywords)
    if not isinstance(formula, str):
        raise ExactregError('Two-stage least squares needs a formula, such as "y ~ x + w | z + w".')
    design = options.design(formula, data, weights, instruments=True)
    fit = TwoStageFit(options.pose(design), options.working)
    _ = fit.projection  # Refuses an under-identified model now, and not when a figure is first read.
    return fit


# The tests under a sandwich covariance. Each is exact, then rounded to the arithmetic.


def _robust_weak_instruments(fit: LinearModel, projection: Projection, j: int, name: str, null: str) -> Test:
    columns = fit.problem.rows(_PURPOSE).regressors.columns
    included = [columns[k] for k in projection.exogenous]
    stage = _auxiliary(fit, columns[j], [*included, *projection.basis_columns()], fit.problem.literal_rank)
    return _wald_test(fit, stage, len(included), name, null)


def _robust_wu_hausman(fit: LinearModel, projection: Projection, name: str, null: str) -> Test:
    """Adding the first stages' fitted values gives the same test as adding their residuals."""
    projected = dict(zip(fit.kept, projection.columns()))
    columns = [*fit.kept_columns(_PURPOSE), *(projected[j] for j in projection.free)]
    widened = _auxiliary(fit, target(fit.problem.rows(_PURPOSE)), columns, literal_rank=True)
    return _wald_test(fit, widened, fit.rank, name, null)


def _robust_hansen(fit: LinearModel, projection: Projection, null: str) -> Test:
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
