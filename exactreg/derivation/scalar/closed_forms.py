"""One and two predictors: the coefficients and their variances in S notation."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import sympy

from exactreg.derivation.parts import Assumptions, Chain, Cited, Part, Prose, Section
from exactreg.derivation.scalar import steps
from exactreg.derivation.scalar.steps import MEAN, RSS, SIGMA2, VARIANCE, eq, equal
from exactreg.derivation.scalar.worked import Ledger, require_least_squares, term_count
from exactreg.symbolic.building import model as scalar_model
from exactreg.symbolic.layout import Factors, Over, Terms

if TYPE_CHECKING:
    from exactreg.models.core.linear import LinearModel, LinearPredictor


D, S2 = sympy.symbols("D s2", real=True)


def simple_regression(fit: LinearPredictor | None) -> Iterator[Part]:
    return _ClosedForms(1).parts(fit)


def two_predictors(fit: LinearPredictor | None) -> Iterator[Part]:
    return _ClosedForms(2).parts(fit)


class _ClosedForms:
    def __init__(self, count: int) -> None:
        self.count = count
        self.model = model = scalar_model(count)
        self.S = S = model.moments
        self.divisor = S[0, 0] if count == 1 else D
        self.naming = [eq(D, model.determinant)] if count == 2 else []
        self.facts = [*steps.moment_facts(model), *self.naming]
        self.formulas = {b: self._short(model.solution[b]) for b in model.slopes}
        self.formulas[model.coefficients[0]] = steps.intercept(model)
        self.reduced = [
            eq(S[j, -1], sum(b * S[j, k] for k, b in enumerate(model.slopes))) for j in range(count)
        ]
        self.rss = S[-1, -1] - sum(b * S[j, -1] for j, b in enumerate(model.slopes))
        self.variances = {
            b: self._short(value).xreplace({model.sigma**2: SIGMA2}) for b, value in model.variances.items()
        }

    def _short(self, expression: sympy.Expr) -> sympy.Expr:
        return expression.xreplace({self.model.determinant: self.divisor})

    def parts(self, fit: LinearPredictor | None) -> Iterator[Part]:
        if fit is not None:
            term_count(fit, self.count, "predictors", self.count)
            fit = require_least_squares(fit)
        model = self.model
        spread = "The predictor is not constant."
        if self.count == 2:
            spread = "Neither predictor is constant, and neither is a linear function of the other."
        errors = "For the means and variances only: uncorrelated errors of mean 0 and variance "
        yield Assumptions([steps.model_assumption(model), [spread], [errors, SIGMA2, "."]])
        yield Section("The normal equations")
        yield from steps.normal_equations(model)
        yield Section("Solving them")
        yield from self._solution()
        yield Section("Why this is the minimum")
        yield from steps.minimum(model, "a")
        yield from self._residual_sum()
        yield Section("Means and variances")
        yield from self._moments()
        if fit is not None:
            yield Section("Worked numbers")
            yield from self._worked(fit)

    def _solution(self) -> Iterator[Part]:
        model, S, centred = self.model, self.S, steps.deviations(self.model)
        (first, *others), b0, n = model.normal_equations, model.coefficients[0], model.n
        squares = eq(S[0, 0], model.total(centred[0] ** 2))
        yield Prose(
            steps.text(
                "A bar marks a mean, and {} a sum of products about the means, such as {} or",
                sympy.Symbol("S"),
                squares,
            )
        )
        lines = [
            equal(model.total(Factors(centred[0], centred[-1])), "definition"),
            equal(model.definitions[S[0, -1]], "expand the product"),
        ]
        yield Chain(S[0, -1], lines, self.facts)
        yield Prose(["The first normal equation says that the fit passes through the means:"])
        yield Chain(b0, [equal(self.formulas[b0], "divide by ", n)], [*self.facts, first])
        yield Prose(["Taking a multiple of it from a later equation removes the intercept:"])
        for j, (x, equation) in enumerate(zip(model.regressors, others)):
            mean = model.means[j]
            lines = [
                equal(Terms(equation.rhs, -Factors(mean, first.rhs)), "expand the product"),
                equal(Terms(equation.lhs, -Factors(mean, first.lhs)), "normal equations"),
                equal(self.reduced[j].rhs, eq(model.total(x), n * mean), ", so ", b0, " cancels"),
            ]
            yield Chain(S[j, -1], lines, [*self.facts, first, equation])
        if self.count == 2:
            yield from self._elimination()
        yield Prose(["By the second assumption ", steps.relation(self.divisor, ">", 0), ", so"])
        for b in model.slopes:
            line = equal(self.formulas[b], "divide by ", self.divisor)
            yield Chain(b, [line], [*self.reduced, *self.naming])

    def _elimination(self) -> Iterator[Part]:
        S, slopes = self.S, self.model.slopes
        yield Prose(["Write ", *self.naming, ", and eliminate each slope in turn:"])
        for j, k in ((0, 1), (1, 0)):
            own, other = Factors(S[k, k], self.reduced[j].rhs), Factors(S[0, 1], self.reduced[k].rhs)
            lines = [
                equal(Terms(own, -other), "the two equations"),
                equal(slopes[j] * D, slopes[k], " cancels"),
            ]
            yield Chain(self.formulas[slopes[j]] * D, lines, [*self.reduced, *self.naming])

    def _residual_sum(self) -> Iterator[Part]:
        model, centred = self.model, steps.deviations(self.model)
        b0 = model.coefficients[0]
        residual = Terms(centred[-1], *(-Factors(b, x) for b, x in zip(model.slopes, centred)))
        yield Prose(["The minimum itself needs no residuals:"])
        lines = [
            equal(model.total(residual**2), "substitute for ", b0),
            equal(self.rss, "expand; equations for the slopes"),
        ]
        given = [eq(RSS, model.sum_of_squares), eq(b0, self.formulas[b0]), *self.facts, *self.reduced]
        yield Chain(RSS, lines, given)

    def _moments(self) -> Iterator[Part]:
        model, total, y = self.model, self.model.total, self.model.response
        b0, centred = model.coefficients[0], steps.deviations(model)
        c, truth = steps.by_row(model, "c"), steps.lettered(model, "beta")
        labels = ["w"] if self.count == 1 else ["w1", "w2"]
        weights = {b: steps.by_row(model, label) for b, label in zip(model.slopes, labels)}
        # A slope is linear in the S_jy, and S_jy is the sum of the deviations of x_j times y.
        by_deviation = {self.S[j, -1]: Terms(centred[j]) for j in range(self.count)}
        naming = [eq(weights[b], self.formulas[b].xreplace(by_deviation)) for b in model.slopes]
        shares = (-Factors(mean, weights[b]) for b, mean in zip(model.slopes, model.means))
        weights[b0] = steps.by_row(model, "v")
        naming.append(eq(weights[b0], Terms(1 / model.n, *shares)))
        yield Prose(["Each coefficient is a weighted sum of the responses, with ", naming, "."])
        mean_rule = eq(MEAN(total(c * y)), total(Factors(c, MEAN(y))))
        variance_rule = eq(VARIANCE(total(c * y)), SIGMA2 * total(c**2))
        yield Cited(
            "Moments of a weighted sum",
            ["For fixed weights ", mean_rule, ", and with these errors ", variance_rule, "."],
        )
        given = [*self.facts, *naming]
        solution = [eq(b, formula) for b, formula in self.formulas.items()]
        for b, w in weights.items():
            yield Chain(b, [equal(total(Factors(w, y)), "definition of ", w)], [*given, *solution])
            rules = [
                eq(MEAN(b), total(Factors(w, steps.true_mean(model)))),
                eq(VARIANCE(b), SIGMA2 * total(w**2)),
            ]
            results = [
                (truth[b], "expand; deviations sum to zero"),
                (self.variances[b], "square the weights and add"),
            ]
            for rule, (result, reason) in zip(rules, results):
                lines = [equal(rule.rhs, "the cited rule"), equal(result, reason)]
                yield Chain(rule.lhs, lines, [*given, rule])
        yield Cited(
            "Unbiased variance estimate",
            steps.text(
                "With more rows than coefficients, {} has mean {}. Putting it in place of {} and taking "
                "the root gives a standard error.",
                eq(S2, self._scale),
                SIGMA2,
                SIGMA2,
            ),
        )

    @property
    def _scale(self) -> sympy.Expr:
        return Over(RSS, self.model.n - self.count - 1)

    def _worked(self, fit: LinearModel) -> Iterator[Part]:
        ledger = Ledger(self.model, fit)
        yield ledger.legend()
        yield from ledger.moments()
        if self.count == 2:
            S = ledger.known
            value = S[self.S[0, 0]] * S[self.S[1, 1]] - S[self.S[0, 1]] ** 2
            yield ledger.line(D, self.model.determinant, value)
        for b, formula in self.formulas.items():
            yield ledger.line(b, formula, ledger.estimates[b])
        yield ledger.line(RSS, self.rss, fit.rss)
        if not fit.df_resid:
            yield Prose(["There are no more rows than coefficients, so ", SIGMA2, " cannot be estimated."])
            return
        yield ledger.line(S2, self._scale, fit.scale)
        positions = dict(zip(self.model.coefficients, ledger.order))
        for b in self.formulas:
            root = sympy.Pow(self.variances[b].xreplace({SIGMA2: S2}), sympy.S.Half, evaluate=False)
            yield ledger.line(sympy.Function("se")(b), root, fit.bse[positions[b]])
