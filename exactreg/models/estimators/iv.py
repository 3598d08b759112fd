"""Two-stage least squares, and the tests of its instruments."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.arithmetic.protocol import Array, Number, Vector, as_matrix, first_column
from exactreg.arithmetic.rank import decide_rank
from exactreg.caching import cached_property
from exactreg.data import ColumnLike, Data
from exactreg.design import Design, Regressors
from exactreg.design.regressors import one_term_each
from exactreg.document import Document
from exactreg.errors import ExactregError
from exactreg.models.analyses.inference.significance import Test, chi_squared_test, f_test
from exactreg.models.core.problem import pose, target
from exactreg.models.core.projection import Projection
from exactreg.models.core.undefined import is_infinite, mean_square, ratio
from exactreg.models.estimators import fits
from exactreg.models.estimators.options import Keywords, Options, takes_options
from exactreg.numbers import Exact, is_zero

_VALID_INSTRUMENTS = ("The instruments are uncorrelated with the errors",)
_PURPOSE = "a test of the instruments"


class TwoStageFit(fits.WithPrediction, fits.WithRobustErrors, fits.Auditable, fits.WithNormalEquations):
    """The residuals are those of the regressors themselves, not of their first-stage fits."""

    method = "Two-stage least squares"
    is_least_squares = False
    has_sandwich = True

    def _document(self) -> Document:
        from exactreg.reports.fits.two_stage import summary

        return self.printed(summary)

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
    def first_stages(self) -> dict[str, fits.LeastSquaresFit]:
        """The fit of each endogenous regressor on all instruments, with this fit's kind of covariance."""
        return dict(zip(self.endogenous, self._first_stages))

    @cached_property
    def _first_stages(self) -> list[fits.LeastSquaresFit]:
        problem, instruments = self.problem, self.projection.instruments
        design = problem.rows("the first stage")
        assert instruments.schema is not None
        stages = []
        for j, name in zip(self.projection.endogenous, self.endogenous):
            named = replace(design, formula=f"{name} ~ {instruments.schema.side}", response_name=name)
            stages.append(self._stage(named, design.regressors.columns[j], instruments, problem.literal_rank))
        return stages

    def _stage(self, design: Design, y: Column, X: Regressors, literal_rank: bool) -> fits.LeastSquaresFit:
        """The least-squares fit of other columns on the same rows, with the same weights and covariance."""
        design = replace(design, response=y, regressors=X, instruments=None, offset=None)
        fit = fits.LeastSquaresFit(pose(design, self.problem.weighting, literal_rank), self.arithmetic)
        return self.sandwich.applied_to(fit) if self.sandwich else fit

    def weak_instruments(self) -> dict[str, Test]:
        """For each endogenous regressor, the F test of the excluded instruments in its first stage."""
        return dict(zip(self.endogenous, map(self._weak_instruments, self.projection.endogenous)))

    def _weak_instruments(self, j: int) -> Test:
        projection, regressor = self.projection, self.problem.names[j]
        name, null = f"Weak instruments ({regressor})", f"The excluded instruments do not explain {regressor}"
        if self.sandwich:
            columns = self.problem.rows(_PURPOSE).regressors.columns
            included = [columns[k] for k in projection.exogenous]
            tested = projection.basis_columns()
            return self._robust_f_test(name, null, columns[j], included, tested, self.problem.literal_rank)
        gram, places, basis = projection.gram, projection.places, projection.basis
        without = _rss(gram, [places[k] for k in projection.exogenous], places[j])
        df = projection.excluded, self.nobs - len(basis)
        return self._f_test(name, null, _f_statistic(without, _rss(gram, basis, places[j]), df), df)

    def wu_hausman(self) -> Test:
        """The F test of the first-stage residuals, added to the regressors of an ordinary fit."""
        if not self.endogenous:
            raise ExactregError("The Wu-Hausman test needs an endogenous regressor, and there is none.")
        name, null = "Wu-Hausman", "All regressors are exogenous"
        gram, free, y = self.problem.gram, self.projection.free, self.problem.response
        df = len(free), self.df_resid - len(free)
        if self.is_perfect_to_rounding:
            return self._f_test(name, null, None, df)
        if self.sandwich:
            # Adding the first stages' fitted values gives the same test as adding their residuals.
            projected = dict(zip(self.kept, self.projection.columns()))
            response, tested = target(self.problem.rows(_PURPOSE)), [projected[j] for j in free]
            return self._robust_f_test(name, null, response, self.kept_columns(_PURPOSE), tested, True)
        plain, residual = gram.tolist(), (gram - self.projection.sums).tolist()
        rows = [[*row, *(rest[j] for j in free)] for row, rest in zip(plain, residual)]
        rows += [[*residual[i], *(residual[i][j] for j in free)] for i in free]
        widened = [*self.kept, *range(y + 1, len(rows))]
        least = self._ordinary_rss if is_zero(self._ordinary_rss) else _rss(matrix(rows), widened, y)
        return self._f_test(name, null, _f_statistic(self._ordinary_rss, least, df), df)

    @property
    def overidentification(self) -> int:
        """The number of independent instruments beyond those that the model needs."""
        return len(self.projection.basis) - self.rank

    def sargan(self) -> Test:
        """The test of the over-identifying restrictions: n R² of the residuals on the instruments."""
        self._require_overidentified("Sargan")
        explained = self.arithmetic.number(self._residual_squares(self.projection.sums))
        statistic = None if self.is_perfect_to_rounding else ratio(self.nobs * explained, self.rss)
        name = "Sargan, with the classical covariance" if self.sandwich else "Sargan"
        return chi_squared_test(name, _VALID_INSTRUMENTS, self.arithmetic, statistic, self.overidentification)

    def hansen(self) -> Test:
        """Hansen's J, the robust test of the same restrictions. On a classical fit it is Sargan's."""
        self._require_overidentified("Hansen")
        sandwich, projection = self.sandwich, self.projection
        if not sandwich:
            return self.sargan()
        # J is the least value of e'Z S^-1 Z'e, where S is the covariance of Z'e at the two-stage residuals.
        exact, size, statistic = self.in_exact_arithmetic(), len(projection.basis), None
        has_residuals = not (is_zero(exact.rss) or self.is_perfect_to_rounding)
        # With as many clusters as instruments, the statistic would say nothing of the data.
        if has_residuals and (sandwich.clusters is None or sandwich.clusters > size):
            weighted = self.problem.weighting.times(projection.basis_columns())
            spread = as_matrix(sandwich.score_covariance(exact, weighted))
            if len(decide_rank(spread).kept) == size:
                places = [projection.places[j] for j in (*self.kept, self.problem.response)]
                moments = projection.gram.take(projection.basis, places)
                least = _rss(moments.T @ spread.solve(moments), range(self.rank), self.rank)
                statistic = self.arithmetic.number(least)
        test = chi_squared_test("Hansen J", _VALID_INSTRUMENTS, self.arithmetic, statistic, size - self.rank)
        return _named(test, "HC0" if sandwich.kind.startswith("HC") else sandwich.name)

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

    def _f_test(self, name: str, null: str, exact: Number | None, df: tuple[int, int]) -> Test:
        statistic = exact if exact is None or is_infinite(exact) else self.arithmetic.number(exact)
        return f_test(name, (null,), self.arithmetic, statistic, df)

    def _robust_f_test(
        self, name: str, null: str, y: Column, given: list[Column], tested: list[Column], literal_rank: bool
    ) -> Test:
        """That the tested columns explain nothing of y beyond the given ones, under the fit's covariance."""
        X = one_term_each([f"x{j}" for j in range(len(given) + len(tested))], given + tested, None)
        fit = self.in_exact_arithmetic()._stage(self.problem.rows(_PURPOSE), y, X, literal_rank)
        assert fit.sandwich is not None and fit.reference_df is not None
        added = [j for j in fit.kept if j >= len(given)]
        test = self._f_test(name, null, fit.wald_fvalue(added), (len(added), fit.reference_df))
        return _named(test, fit.sandwich.name)


def _f_statistic(rss_without: Exact, rss_with: Exact, df: tuple[int, int]) -> Number | None:
    return ratio(mean_square(rss_without - rss_with, df[0]), mean_square(rss_with, df[1]))


def _named(test: Test, covariance: str) -> Test:
    return replace(test, name=f"{test.name}, with the {covariance} covariance", covariance=covariance)


def _rss(gram: Matrix, regressors: Sequence[int], response: int) -> Exact:
    return EXACT.regress(gram, regressors, response).rss


@takes_options
def iv(
    formula: str, data: Data, *, weights: str | ColumnLike | None = None, **keywords: Unpack[Keywords]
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
