"""Variance inflation and partial correlations: each term, given the others."""

from exactreg.arithmetic.protocol import Number, as_matrix, diagonal, first_column
from exactreg.design.regressors import Term
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.undefined import ratio, root
from exactreg.models.core.values import TermValues


def variance_inflation(fit: LinearModel) -> TermValues:
    """Fox and Monette's: a term's generalised variance, over what it would be without the other terms.

    Columns are centred if there is an intercept. A term that is part of a dependency has no finite value.
    """
    fit.require_least_squares("variance inflation")
    problem, exact = fit.problem, fit.in_exact_arithmetic()
    base = [] if problem.intercept is None else [problem.intercept]
    entangled = set(problem.rank.entangled())

    def inflation(term: Term) -> Number:
        if entangled.intersection(term.columns):
            return float("inf")
        places, alone = [fit.kept.index(j) for j in term.columns], [*base, *term.columns]
        spread = problem.gram.take(alone, alone).det() / (problem.gram.take(base, base).det() if base else 1)
        variance = as_matrix(exact.solution.working_inverse).take(places, places).det()
        return fit.arithmetic.number(variance * spread)

    terms = [term for term in problem.terms if term.columns and list(term.columns) != base]
    return TermValues((term.label for term in terms), map(inflation, terms))


def partial_correlations(fit: LinearModel) -> TermValues:
    """The signed root of the share of the remaining variation that each column explains."""
    fit.require_least_squares("partial correlation")
    problem, entangled = fit.problem, fit.problem.rank.entangled()
    found = {}
    for j, b, spread in zip(fit.kept, first_column(fit.coefficients), diagonal(fit.solution.working_inverse)):
        if j not in entangled and not fit.is_perfect_to_rounding:
            found[j] = root(fit.arithmetic, ratio(b * abs(b), b**2 + fit.rss * spread))
    shown = [j for j in range(len(problem.names)) if j != problem.intercept]
    return TermValues((problem.names[j] for j in shown), map(found.get, shown))
