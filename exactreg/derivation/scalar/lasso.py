"""The lasso's optimality conditions, and their solution for one predictor."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

import sympy

from exactreg.derivation.parts import Assumptions, Chain, Cited, Line, Part, Prose, Section
from exactreg.derivation.scalar import steps
from exactreg.derivation.scalar.steps import Q, eq, equal, relation
from exactreg.derivation.scalar.worked import Ledger, term_count
from exactreg.errors import ExactregError
from exactreg.numbers import is_zero
from exactreg.numbers.real import require_exact, sign
from exactreg.symbolic.building import model as scalar_model
from exactreg.symbolic.layout import Factors, Over, Terms, Value
from exactreg.symbolic.scalar import ScalarModel

if TYPE_CHECKING:
    from exactreg.models.core.linear import LinearPredictor
    from exactreg.models.estimators.shrinkage.lasso import Lasso


LAM = sympy.Symbol("lam", nonnegative=True)
F = sympy.Function("f")


def lasso(fit: LinearPredictor | None, predictors: int | None = None) -> Iterator[Part]:
    """The predictors are the fit's, or two by default."""
    if fit is not None:
        from exactreg.models.estimators.shrinkage.lasso import (
            Lasso,  # Slow to import, and needed only with data.
        )

        if not isinstance(fit, Lasso):
            raise ExactregError(f"This derivation needs a lasso fit, but the fit is by {fit.method.lower()}.")
    model = scalar_model(term_count(fit, predictors, "predictors", 2))
    yield from _conditions(model)
    yield from _thresholding(scalar_model(1))
    if fit is not None:
        yield from _worked(model, fit)


def _correlations(model: ScalarModel) -> dict[sympy.Expr, sympy.Expr]:
    """Each c: the mean product of a predictor with the residuals."""
    S, slopes = model.moments, model.slopes
    return {
        sympy.Symbol(f"c{j + 1}", real=True): Over(
            Terms(S[j, -1], *(-Factors(b, S[j, k]) for k, b in enumerate(slopes))), model.n
        )
        for j in range(len(slopes))
    }


def _shrunk(model: ScalarModel, j: int, side: int) -> sympy.Expr:
    """A slope of this sign, if its predictor is uncorrelated with the others."""
    return Over(Terms(model.moments[j, -1], -side * model.n * LAM), model.moments[j, j])


def _conditions(model: ScalarModel) -> Iterator[Part]:
    n, b0, facts = model.n, model.coefficients[0], steps.moment_facts(model)
    loss = eq(Q, Factors(1 / (2 * n), model.sum_of_squares))
    penalty = Factors(LAM, Terms(*map(sympy.Abs, model.slopes)))
    yield Assumptions(
        [
            ["There are ", n, " rows, every sum runs over them, and no model for the errors is needed."],
            steps.text(
                "The lasso minimises {}, where {} and {}.", Terms(Q, penalty), loss, relation(LAM, ">=", 0)
            ),
            ["The intercept is not penalised, and the predictors are not rescaled."],
        ]
    )
    yield Section("The optimality conditions")
    example = eq(model.moments[0, -1], model.total(Factors(*steps.deviations(model)[:: len(model.slopes)])))
    yield Prose(
        steps.text(
            "A bar marks a mean, and {} a sum of products about the means, such as {}. The intercept "
            "is free, so it makes its derivative zero, as in least squares:",
            sympy.Symbol("S"),
            example,
        )
    )
    slope, centre = sympy.Derivative(Q, b0), eq(b0, steps.intercept(model))
    stationary = eq(model.gradient[0], 0)
    yield Chain(b0, [equal(centre.rhs, eq(slope, 0))], [stationary, *facts[: len(model.means)]])
    pulls = _correlations(model)
    yield Prose(["With that intercept, the derivative by each slope is"])
    for b, gradient, (c, value) in zip(model.slopes, model.gradient[1:], pulls.items()):
        lines = [
            equal(-Factors(1 / n, gradient / -2), "chain rule"),
            equal(-value, "substitute for ", b0),
            equal(-c, "this defines ", c),
        ]
        yield Chain(sympy.Derivative(Q, b), lines, [loss, stationary, eq(c, value), *facts])
    b, c, s = (sympy.IndexedBase(name)[sympy.Symbol("j")] for name in "bcs")
    yield Cited(
        "Subgradient condition",
        steps.text(
            "A convex function is least exactly where 0 is one of its subgradients. Those of {} are "
            "the numbers {} that equal the sign of {}, or lie from −1 to 1 if {}. So the slopes are "
            "optimal exactly when {} for each of them.",
            sympy.Abs(b),
            s,
            b,
            eq(b, 0),
            eq(c, Factors(LAM, s)),
        ),
    )


def _thresholding(model: ScalarModel) -> Iterator[Part]:
    n, (b,), (xx, xy), yy = model.n, model.slopes, model.moments[0, :], model.moments[1, 1]
    a, s = sympy.symbols("a s", real=True)
    ((_, pull),) = _correlations(model).items()
    condition, spread, limit = eq(pull, Factors(LAM, s)), relation(xx, ">", 0), n * LAM
    yield Section("One predictor: soft thresholding")
    yield Prose(["For one predictor with ", spread, " the condition is ", condition, ". It has three cases."])
    for side, beyond in ((1, ">"), (-1, "<")):
        case = relation(xy, beyond, side * limit)
        yield Prose(["If ", case, ", take ", eq(s, side), ":"])
        lines = [
            equal(_shrunk(model, 0, side), "solve the condition"),
            Line(">" if side > 0 else "<", sympy.S.Zero, ["so ", s, " is its sign"]),
        ]
        yield Chain(b, lines, [condition, eq(s, side), case, spread])
    yield Prose(["If ", relation(sympy.Abs(xy), "<=", limit), ", take ", eq(limit * s, xy), ":"])
    line = equal(sympy.S.Zero, "solve; ", s, " lies from −1 to 1")
    yield Chain(Factors(b, xx), [line], [condition, eq(limit * s, xy)])
    yield Prose(
        steps.text(
            "So the least-squares slope {} moves towards zero by {}, and stops there. In an "
            "orthogonal design, where every {} between two predictors is zero, each condition holds "
            "one slope, and the same rule gives them all.",
            xy / xx,
            limit / xx,
            sympy.Symbol("S"),
        )
    )

    def objective(slope: sympy.Expr) -> sympy.Expr:
        squares = Terms(yy, -Factors(2, slope, xy), Factors(slope**2, xx))
        return eq(F(slope), Terms(Over(squares, 2 * n), Factors(LAM, sympy.Abs(slope))))

    yield Section("Why this is the minimum")
    yield Prose(["With the best intercept for a slope ", a, ", the objective is"])
    x, y = steps.deviations(model)
    start = Terms(Factors(1 / (2 * n), model.total(Terms(y, -Factors(a, x)) ** 2)), Factors(LAM, abs(a)))
    lines = [equal(start, "definition"), equal(objective(a).rhs, "expand the square")]
    yield Chain(F(a), lines, [eq(F(a), start), *steps.moment_facts(model)])
    matching, slack = eq(abs(b), Factors(s, b)), relation(abs(a), ">=", Factors(s, a))
    yield Prose(["In each case ", matching, ", and ", slack, " for every ", a, ". Hence"])
    curved = Factors(xx / (2 * n), Terms(a, -b) ** 2)
    lines = [
        equal(Terms(curved, Factors(LAM, Terms(abs(a), -slack.rhs))), "expand; use the condition"),
        Line(">=", sympy.S.Zero, ["neither term is negative"]),
    ]
    yield Chain(Terms(F(a), -F(b)), lines, [objective(a), objective(b), condition, matching, slack, spread])


def _worked(model: ScalarModel, fit: Lasso) -> Iterator[Part]:
    ledger, S, count = Ledger(model, fit), model.moments, len(model.slopes)
    known, estimates = ledger.known, ledger.estimates
    known[LAM] = fit.lam
    yield Section("Worked numbers")
    yield ledger.legend()
    yield Prose(["The penalty is ", eq(LAM, Value(fit.lam)), "."])
    if count <= 2:
        yield from ledger.moments()
    else:
        known |= ledger.moment_values()
    sides = [sign(require_exact(estimates[b])) for b in model.slopes]
    if all(is_zero(known[S[pair]]) for pair in combinations(range(count), 2)):
        for j, (b, side) in enumerate(zip(model.slopes, sides)):
            if side:
                yield ledger.line(b, _shrunk(model, j, side), estimates[b])
            else:
                known[b] = estimates[b]
                threshold = eq(model.n * LAM, Value(fit.nobs * fit.lam))
                yield Prose([abs(S[j, -1]), " does not exceed ", threshold, ", so ", eq(b, 0), "."])
    else:
        yield ledger.coefficients("The predictors are correlated, so no threshold applies. The lasso gives ")
    b0 = model.coefficients[0]
    yield ledger.line(b0, steps.intercept(model), estimates[b0])
    yield Prose(
        steps.text(
            "Each {} below is {} with the sign of its slope, or at most {} in size where the slope is"
            " zero, so the conditions hold.",
            sympy.Symbol("c"),
            LAM,
            LAM,
        )
    )
    for j, ((c, formula), side) in enumerate(zip(_correlations(model).items(), sides)):
        left = known[S[j, -1]] - sum(known[b] * known[S[j, k]] for k, b in enumerate(model.slopes))
        yield ledger.line(c, formula, side * fit.lam if side else left / fit.nobs)
