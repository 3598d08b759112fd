"""Maximum likelihood under normal errors."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import sympy

from exactreg.derivation.parts import Assumptions, Chain, Cited, Line, Part, Prose, Section
from exactreg.derivation.scalar import steps
from exactreg.derivation.scalar.steps import RSS, SIGMA2, Q, conclusion, eq, equal, relation
from exactreg.derivation.scalar.worked import Ledger, require_least_squares, term_count
from exactreg.errors import ExactregError
from exactreg.numbers import is_zero
from exactreg.symbolic.building import model as scalar_model
from exactreg.symbolic.layout import Factors, Over, Terms, meaning
from exactreg.symbolic.scalar import ScalarModel

if TYPE_CHECKING:
    from exactreg.models.core.linear import LinearPredictor


ELL, PEAK = sympy.symbols("ell ell_max", real=True)
ESTIMATE, RATIO = sympy.symbols("sigmahat2 t", positive=True)


def maximum_likelihood(fit: LinearPredictor | None, predictors: int | None = None) -> Iterator[Part]:
    """The predictors are the fit's, or one by default."""
    model = scalar_model(term_count(fit, predictors, "predictors", 1))
    yield from _theory(model)
    yield from _maximum(model)
    if fit is not None:
        yield from _worked(model, fit)


def _log(variance: sympy.Expr) -> sympy.Expr:
    return sympy.log(Factors(2, sympy.pi, variance))


def _likelihood(n: sympy.Expr, squares: sympy.Expr, variance: sympy.Expr) -> sympy.Expr:
    return Terms(-Factors(n / 2, _log(variance)), -Over(squares, 2 * variance))


def _slope(n: sympy.Expr, squares: sympy.Expr, variance: sympy.Expr) -> sympy.Expr:
    """The derivative by the variance."""
    return meaning(_likelihood(n, squares, variance)).diff(variance)


def _peak(n: sympy.Expr) -> sympy.Expr:
    return -Factors(n / 2, Terms(_log(ESTIMATE), 1))


def _theory(model: ScalarModel) -> Iterator[Part]:
    n, truth, error = model.n, steps.lettered(model, "beta"), steps.by_row(model, "epsilon")
    yield Assumptions(
        [
            steps.model_assumption(model),
            ["The errors are independent and normal, with mean 0 and variance ", SIGMA2, "."],
            ["No predictor is a linear function of the others or constant, and the fit is not perfect."],
        ]
    )
    yield Section("The log-likelihood")
    one_row = Terms(-Factors(sympy.S.Half, _log(SIGMA2)), -Over(error**2, 2 * SIGMA2))
    yield Cited(
        "Normal density",
        steps.text(
            "The logarithm of the density of one error is {}. Independent densities multiply, so "
            "their logarithms add.",
            one_row,
        ),
    )
    squares = eq(Q, model.sum_of_squares.xreplace(truth))
    yield Prose(["With the sum of squared errors ", squares, ", the log-likelihood is"])
    lines = [
        equal(model.total(one_row), "add over the rows"),
        equal(_likelihood(n, Q, SIGMA2), "definition of ", Q),
    ]
    given = [eq(ELL, model.total(one_row)), eq(error, model.residual.xreplace(truth)), squares]
    yield (likelihood := Chain(ELL, lines, given))
    yield Section("Its derivatives")
    given = [conclusion(likelihood), squares]
    slopes = [sympy.Derivative(ELL, beta) for beta in truth.values()]
    for slope, value in zip(slopes, model.gradient):
        line = equal(Factors(1 / SIGMA2, value.xreplace(truth) / -2), "chain rule")
        yield Chain(slope, [line], given)
    by_variance = sympy.Derivative(ELL, SIGMA2)
    yield Chain(by_variance, [equal(_slope(n, Q, SIGMA2), Q, " does not depend on ", SIGMA2)], given)
    yield Section("The estimates")
    yield Prose(
        steps.text(
            "The estimates {} make every derivative zero. The variance cancels from all but the last,"
            " which leaves the normal equations of least squares:",
            [*model.coefficients, ESTIMATE],
        )
    )
    yield from steps.solved_equations(model, slopes)
    yield Prose(["At their solution ", Q, " is the residual sum of squares, and so"])
    yield Chain(ESTIMATE, [equal(RSS / n, eq(by_variance, 0))], [eq(_slope(n, RSS, ESTIMATE), 0)])
    unbiased = n - len(model.coefficients)
    yield Prose(["The unbiased estimate divides by ", unbiased, ", so this one is too small on average."])


def _maximum(model: ScalarModel) -> Iterator[Part]:
    n = model.n
    yield Section("Why this is the maximum")
    yield from steps.minimum(model, "beta")
    yield Prose(["That is, ", relation(Q, ">=", RSS), ". At the estimates the log-likelihood is"])
    at_estimates, rss = _likelihood(n, RSS, ESTIMATE), eq(RSS, n * ESTIMATE)
    lines = [equal(at_estimates, "put in the estimates"), equal(_peak(n), rss)]
    yield (peak := Chain(PEAK, lines, [eq(PEAK, at_estimates), rss]))
    bound = relation(sympy.log(RATIO), "<=", Terms(RATIO, -1))
    yield Cited("Concavity of the logarithm", ["For every positive ", RATIO, ", ", bound, "."])
    ratio = eq(RATIO, ESTIMATE / SIGMA2)
    yield Prose(["For any coefficients and any variance, put ", ratio, ". Then"])
    gap, excess = Terms(RATIO, -1, -sympy.log(RATIO)), Over(Terms(Q, -RSS), 2 * SIGMA2)
    lines = [
        equal(Terms(Factors(n / 2, gap), excess), "subtract, and use ", rss),
        Line(">=", sympy.S.Zero, ["neither term is negative"]),
    ]
    given = [conclusion(peak), eq(ELL, _likelihood(n, Q, SIGMA2)), rss, ratio, bound, relation(Q, ">=", RSS)]
    yield Chain(Terms(PEAK, -ELL), lines, given)


def _worked(model: ScalarModel, fit: LinearPredictor) -> Iterator[Part]:
    fit = require_least_squares(fit)
    if is_zero(fit.rss):
        raise ExactregError("The fit is perfect, so the likelihood grows without bound and has no maximum.")
    ledger = Ledger(model, fit)
    yield Section("Worked numbers")
    yield ledger.legend()
    yield from ledger.equations()
    yield ledger.line(RSS, ledger.residual_sum(), fit.rss)
    yield ledger.line(ESTIMATE, RSS / model.n, fit.rss / fit.nobs)
    yield ledger.line(PEAK, _peak(model.n), fit.llf)
