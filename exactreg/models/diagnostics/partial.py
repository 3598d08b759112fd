"""What is left of some columns once the others are taken out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.protocol import Number, Vector, diagonal, first_column
from exactreg.arithmetic.rank import Rank
from exactreg.design.regressors import Regressors, Term
from exactreg.errors import ExactregError, UnknownNameError, suggestion
from exactreg.models.linear import LinearModel
from exactreg.models.problem import Problem, target
from exactreg.models.undefined import ratio, root
from exactreg.models.values import MatrixValues, RowValues, TermValues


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
        return fit.arithmetic.number(exact.solution.working_inverse.take(places, places).det() * spread)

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


class PartialModel(LinearModel):
    """A regression of partialled columns, with the `whole` model's leverage and degrees of freedom."""

    whole: Problem

    @property
    def method(self) -> str:
        return "Frisch-Waugh-Lovell regression"

    @cached_property
    def _whole_fit(self) -> LinearModel:
        return LinearModel(self.whole, self.arithmetic)

    @cached_property
    def is_perfect_to_rounding(self) -> bool:
        return self._whole_fit.is_perfect_to_rounding

    @property
    def partialled_out(self) -> list[str]:
        """The columns that were taken out of both sides."""
        return [
            self.whole.names[j] for j in self.whole.rank.kept if self.whole.names[j] not in self.problem.names
        ]

    @property
    def partialled(self) -> dict[str, RowValues]:
        """What is left of the response and of each chosen column, by name."""
        design = self.problem.rows("the partialled columns")
        columns = zip(
            [design.response_name, *self.problem.names], [design.response, *design.regressors.columns]
        )
        return {name: RowValues(self.arithmetic.vector(column)) for name, column in columns}

    @property
    def df_resid(self) -> int:
        return self.nobs - self.rank - len(self.partialled_out)

    @cached_property
    def leverage_vector(self) -> Vector:
        return self._whole_fit.leverage_vector

    @cached_property
    def aic(self) -> Number:
        return self._whole_fit.aic

    @cached_property
    def bic(self) -> Number:
        return self._whole_fit.bic

    def hat_matrix(self) -> MatrixValues:
        return self._whole_fit.hat_matrix()


def frisch_waugh_lovell(fit: LinearModel, terms: Sequence[str]) -> PartialModel:
    whole = fit.problem
    if isinstance(fit, PartialModel):
        _chosen_columns(fit.problem, terms)  # Refuses a term that is already taken out.
        whole = fit.whole
    chosen = _chosen_columns(whole, terms)
    others, both = [j for j in whole.rank.kept if j not in chosen], [*chosen, whole.response]
    links = whole.gram.take(others, both)
    slopes = whole.gram.take(others, others).solve(links)
    names = tuple(whole.names[j] for j in chosen)
    left_terms = tuple(
        replace(term, columns=places)
        for term in whole.terms
        if (places := tuple(chosen.index(j) for j in term.columns if j in chosen))
    )
    design = whole.design
    if design is not None:
        every = [*design.regressors.columns, target(design)]
        left = [every[j] for j in both]
        if others:
            left = [a - b for a, b in zip(left, combinations([every[j] for j in others], slopes))]
        regressors = Regressors(names, tuple(left[:-1]), left_terms, None, None)
        design = replace(design, response=left[-1], offset=None, regressors=regressors, array_names=None)
    problem = replace(
        whole,
        names=names,
        terms=left_terms,
        intercept=None,
        gram=whole.gram.take(both, both) - links.T @ slopes,
        rank=Rank(tuple(range(len(chosen)))),
        design=design,
    )
    return PartialModel(problem, fit.arithmetic, whole=whole, sandwich=fit.sandwich)


def _chosen_columns(problem: Problem, terms: Sequence[str]) -> list[int]:
    known: dict[str, Sequence[int]] = {name: [j] for j, name in enumerate(problem.names)}
    known |= {term.label: term.columns for term in problem.terms}
    if not terms:
        raise ExactregError("Name at least one term to keep; the others are taken out of both sides.")
    for term in terms:
        if not isinstance(term, str) or term not in known:
            raise UnknownNameError(f"There is no term {term!r}. {suggestion(str(term), known)}")
        if not set(known[term]) & set(problem.rank.kept):
            raise ExactregError(f"{term!r} is aliased: nothing is left of it once the others are taken out.")
    return [j for j in problem.rank.kept if any(j in known[term] for term in terms)]
