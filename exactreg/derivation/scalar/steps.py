"""The steps that the topics in Σ notation share."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement

import sympy

from exactreg.derivation.parts import Chain, Line, Part, Pieces, Prose
from exactreg.symbolic.layout import Factors, Terms
from exactreg.symbolic.scalar import ScalarModel

Q, RSS = sympy.symbols("Q RSS", real=True)
SIGMA2 = sympy.Symbol("sigma2", positive=True)
MEAN, VARIANCE = sympy.Function("E"), sympy.Function("Var")


def eq(left: sympy.Expr, right: sympy.Expr) -> sympy.Eq:
    return sympy.Eq(left, right, evaluate=False)


def relation(left: sympy.Expr, sign: str, right: sympy.Expr) -> sympy.Rel:
    return sympy.Rel(left, right, sign, evaluate=False)


def equal(expression: sympy.Expr, *reason: object) -> Line:
    return Line("=", expression, reason)


def conclusion(chain: Chain) -> sympy.Eq:
    """What a chain of equalities shows, for later chains to use."""
    return eq(chain.start, chain.lines[-1].expression)


def text(template: str, *values: object) -> Pieces:
    """Prose with a piece in the place of each {}."""
    return [piece for pair in zip(template.split("{}"), (*values, ""), strict=True) for piece in pair]


def by_row(model: ScalarModel, name: str) -> sympy.Expr:
    return sympy.IndexedBase(name, real=True)[model.i]


def lettered(model: ScalarModel, letter: str) -> dict[sympy.Expr, sympy.Expr]:
    """Each coefficient's counterpart under another letter."""
    return {b: sympy.Symbol(f"{letter}{j}", real=True) for j, b in enumerate(model.coefficients)}


def true_mean(model: ScalarModel) -> sympy.Expr:
    return model.fitted.xreplace(lettered(model, "beta"))


def model_assumption(model: ScalarModel) -> Pieces:
    equation = eq(model.response, Terms(true_mean(model), by_row(model, "epsilon")))
    return [equation, " in each of ", model.n, " rows, with fixed predictors. Every sum runs over the rows."]


def intercept(model: ScalarModel) -> sympy.Expr:
    """The intercept that takes the fit through the means."""
    return Terms(model.means[-1], *(-Factors(b, mean) for b, mean in zip(model.slopes, model.means)))


def deviations(model: ScalarModel) -> list[sympy.Expr]:
    """The regressors and the response, less their means."""
    return [value - mean for value, mean in zip((*model.regressors, model.response), model.means)]


def moment_facts(model: ScalarModel) -> list[sympy.Eq]:
    """The definitions of the means and of each S, with the sums on the left: that keeps checks small."""
    values, centred = (*model.regressors, model.response), deviations(model)
    facts = [eq(model.total(value), model.n * mean) for value, mean in zip(values, model.means)]
    pairs = combinations_with_replacement(range(len(values)), 2)
    return facts + [eq(model.total(centred[j] * centred[k]), model.moments[j, k]) for j, k in pairs]


def normal_equations(model: ScalarModel) -> Iterator[Part]:
    """From the sum of squares to the normal equations."""
    definition = eq(Q, model.sum_of_squares)
    yield Prose(["Least squares chooses the coefficients that minimise ", definition, ". Differentiate:"])
    slopes = [sympy.Derivative(Q, b) for b in model.coefficients]
    for slope, value in zip(slopes, model.gradient):
        yield Chain(slope, [equal(value, "chain rule")], [definition])
    yield Prose(["At a minimum every derivative is zero. Summing term by term gives the normal equations:"])
    yield from solved_equations(model, slopes)


def solved_equations(model: ScalarModel, slopes: Sequence[sympy.Expr]) -> Iterator[Part]:
    """Each normal equation, from the derivative that is zero."""
    for slope, value, equation in zip(slopes, model.gradient, model.normal_equations):
        yield Chain(equation.lhs, [equal(equation.rhs, eq(slope, 0))], [eq(value, 0)])


def minimum(model: ScalarModel, letter: str) -> Iterator[Part]:
    """No coefficients have a smaller sum of squares than a solution of the normal equations."""
    others, total = lettered(model, letter), model.total
    e, d = by_row(model, "e"), by_row(model, "d")
    gaps = [Terms(b, -other) for b, other in others.items()]
    change = Terms(gaps[0], *map(Factors, gaps[1:], model.regressors))
    definitions = [eq(e, model.residual), eq(d, change), eq(RSS, total(e**2))]
    yield Prose(
        text(
            "Let {} be the residuals, and {}. Any other coefficients change the residuals by {}, so that",
            definitions[0],
            definitions[2],
            definitions[1],
        )
    )
    lines = [
        equal(total(Terms(e, d) ** 2), "definitions of ", e, " and ", d),
        equal(Terms(RSS, 2 * total(Factors(e, d)), total(d**2)), "expand the square"),
        equal(Terms(RSS, total(d**2)), "normal equations: ", eq(total(Factors(e, d)), 0)),
        Line(">=", RSS, ["squares are not negative"]),
    ]
    yield Chain(model.sum_of_squares.xreplace(others), lines, [*definitions, *model.normal_equations])
