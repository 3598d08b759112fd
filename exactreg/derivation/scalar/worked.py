"""A fit's numbers, put into the formulas of a topic.

The numeric layers are imported only once there is a fit: a topic alone does not wait for numpy.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any

import sympy

from exactreg.derivation.parts import Part, Prose, Worked
from exactreg.derivation.scalar.steps import eq
from exactreg.errors import ExactregError, whole_number
from exactreg.numbers import is_zero
from exactreg.symbolic.layout import Over, Value, arranged, meaning
from exactreg.symbolic.scalar import ScalarModel

if TYPE_CHECKING:
    from exactreg.arithmetic.columns import Column
    from exactreg.models.core.linear import LinearModel, LinearPredictor

MOST_TERMS = 10


def term_count(fit: LinearPredictor | None, asked: int | None, option: str, default: int) -> int:
    """How many terms stand beside the intercept: as in the fit, or else as asked."""
    asked = None if asked is None else whole_number(option, asked, 1, MOST_TERMS)
    if fit is None:
        return default if asked is None else asked
    from exactreg.arithmetic.matrix import Matrix

    problem = fit.problem
    if not isinstance(problem.gram, Matrix):
        raise ExactregError("Worked numbers need data without symbols.")
    if not problem.weighting.is_identity:
        raise ExactregError("This derivation gives every row the same weight, but the fit does not.")
    one = problem.intercept
    if one is None or not problem.is_ones(one):
        raise ExactregError("This derivation needs an intercept, a column of ones, but the fit has none.")
    count = len(problem.names) - 1
    if count != (asked or count) or not 1 <= count <= MOST_TERMS:
        wanted = {None: f"1 to {MOST_TERMS} terms", 1: "1 term"}.get(asked, f"{asked} terms")
        raise ExactregError(f"This derivation needs {wanted} beside the intercept, but the fit has {count}.")
    return count


def agree(first: Column, second: Column) -> bool:
    from exactreg.arithmetic.cross import cross

    return is_zero(cross([first - second]).entry(0, 0))


def require_least_squares(fit: LinearPredictor) -> LinearModel:
    """The textbook's formulas must give the fit's coefficients and their variances."""
    from exactreg.models.core.linear import LinearModel

    if not fit.is_least_squares or fit.sandwich is not None:
        kind = "has robust standard errors" if fit.is_least_squares else f"is by {fit.method.lower()}"
        raise ExactregError(f"This derivation needs plain least squares, but the fit {kind}.")
    if fit.aliased:
        raise ExactregError(f"This derivation needs independent terms, but {fit.aliased[0]} is aliased.")
    assert isinstance(fit, LinearModel)
    return fit


class Ledger:
    """The numbers of a fit by symbol. Each line that is worked out adds one."""

    def __init__(self, model: ScalarModel, fit: LinearPredictor) -> None:
        problem = fit.problem
        assert problem.intercept is not None  # `term_count` requires one.
        self.model, self.problem = model, problem
        # The fit's positions of the intercept, the regressors and the response.
        self.order = [problem.intercept, *(j for j in range(problem.response + 1) if j != problem.intercept)]
        self.estimates = dict(zip(model.coefficients, (fit.params[j] for j in self.order[:-1])))
        self.known: dict[sympy.Expr, Any] = {model.n: Fraction(problem.nobs)}
        for (j, u), (k, v) in combinations_with_replacement(
            zip(self.order, (*model.columns, model.response)), 2
        ):
            self.known[model.total(u * v)] = problem.gram.entry(j, k)

    def legend(self) -> Prose:
        """Which column each variable stands for."""
        model, problem = self.model, self.problem
        names = [problem.response_name + " less the offset" * bool(problem.offsets)]
        names += [problem.names[j] for j in self.order[1:-1]]
        pieces: list[object] = ["The data have ", eq(model.n, problem.nobs), " rows"]
        for variable, name in zip((model.response, *model.regressors), names):
            if variable.is_Indexed and variable.base.name != name:
                pieces += ["; ", variable.base.label, f" stands for {name}"]
        return Prose([*pieces, ". Each result comes from the exact values, not from the rounded ones shown."])

    def moments(self) -> Iterator[Part]:
        """The means, and the sums of products about them."""
        model = self.model
        values = self.moment_values()
        for symbol, formula in model.definitions.items():
            yield self.line(symbol, formula, values[symbol])

    def moment_values(self) -> dict[sympy.Expr, Any]:
        from exactreg.models.estimators.shrinkage.penalised import centred

        model, (one, *rest) = self.model, self.order
        about_means = centred(self.problem, rest, rest, one)
        values = {m: self.problem.gram.entry(one, j) / self.problem.nobs for m, j in zip(model.means, rest)}
        pairs = combinations_with_replacement(range(len(rest)), 2)
        return values | {model.moments[j, k]: about_means.entry(j, k) for j, k in pairs}

    def coefficients(self, lead: str) -> Prose:
        """The fit's coefficients, for lines that check them."""
        self.known |= self.estimates
        return Prose([lead, [eq(b, Value(value)) for b, value in self.estimates.items()], "."])

    def line(self, symbol: sympy.Expr, formula: sympy.Expr, result: Any) -> Worked:
        """`result` is the fit's own number. Where all is rational, the formula must give exactly that."""
        used: dict[sympy.Expr, Any] = {}
        substituted = self._filled(formula, used)
        is_rational = all(isinstance(number, Fraction | int) for number in (result, *used.values()))
        if is_rational and not formula.has(sympy.log, sympy.S.Half):
            exact = {part: sympy.Rational(number) for part, number in used.items()}
            if meaning(substituted).xreplace(exact) != sympy.Rational(result):
                raise ExactregError(f"The formula for {symbol} does not give this fit's value.")
        self.known[symbol] = result
        # 97/13 = 97/13 says nothing.
        is_quotient = is_rational and isinstance(substituted, Over)
        is_repeated = is_quotient and tuple(map(used.get, substituted.args)) == result.as_integer_ratio()
        return Worked(symbol, formula, None if is_repeated else substituted, Value(result))

    def _filled(self, formula: sympy.Expr, used: dict[sympy.Expr, Any]) -> sympy.Expr:
        if formula in self.known:
            used[value := Value(self.known[formula])] = self.known[formula]
            return value
        formula = arranged(formula)
        if formula.is_Atom:
            return formula
        parts = [self._filled(part, used) for part in formula.args]
        return formula.func(*parts, evaluate=False) if formula.is_Mul else formula.func(*parts)

    def equations(self) -> Iterator[Part]:
        """The fit's coefficients, and each normal equation met by them."""
        yield self.coefficients("Solved exactly, the normal equations give ")
        yield Prose(["Putting these into the left side of each equation returns its right side:"])
        for equation in self.model.normal_equations:
            yield self.line(equation.rhs, equation.lhs, self.known[equation.rhs])

    def residual_sum(self) -> sympy.Expr:
        """RSS in terms of the raw sums, which holds by the normal equations."""
        model = self.model
        explained = [b * each.rhs for b, each in zip(model.coefficients, model.normal_equations)]
        return model.total(model.response**2) - sympy.Add(*explained)
