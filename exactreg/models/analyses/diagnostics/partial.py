"""What is left of some columns once the others are taken out."""

from collections.abc import Sequence
from dataclasses import replace

from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.protocol import Number, Vector
from exactreg.arithmetic.rank import Rank
from exactreg.caching import cached_property
from exactreg.design.regressors import Regressors
from exactreg.errors import ExactregError, UnknownNameError, suggestion
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.problem import Problem, target
from exactreg.models.core.values import MatrixValues, RowValues, places_of


class PartialModel(LinearModel):
    """A regression of partialled columns, with the `whole` model's leverage and degrees of freedom."""

    whole: Problem
    may_use_axes = False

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
        kept = [self.whole.names[j] for j in self.whole.rank.kept]
        return [name for name in kept if name not in self.problem.names]

    @property
    def partialled(self) -> dict[str, RowValues]:
        """What is left of the response and of each chosen column, by name."""
        design = self.problem.rows("the partialled columns")
        names = [design.response_name, *self.problem.names]
        columns = zip(names, [design.response, *design.regressors.columns])
        return {
            name: RowValues(self.arithmetic.vector(column), places_of(design)) for name, column in columns
        }

    @property
    def df_resid(self) -> int:
        return self.nobs - self.rank - len(self.partialled_out)

    @cached_property
    def leverage_vector(self) -> Vector:
        return self._whole_fit.leverage_vector

    @cached_property
    def aic(self) -> Number | None:
        return self._whole_fit.aic

    @cached_property
    def bic(self) -> Number | None:
        return self._whole_fit.bic

    def _hat_matrix(self) -> MatrixValues:
        return self._whole_fit._hat_matrix()


def frisch_waugh_lovell(fit: LinearModel, terms: Sequence[str]) -> PartialModel:
    whole = fit.problem
    if isinstance(fit, PartialModel):
        _chosen_columns(fit.problem, terms)  # Refuses a term that is already taken out.
        whole = fit.whole
    chosen = _chosen_columns(whole, terms)
    others, both = [j for j in whole.rank.kept if j not in chosen], [*chosen, whole.response]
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
            slopes = whole.gram.take(others, others).solve(whole.gram.take(others, both))
            left = [a - b for a, b in zip(left, combinations([every[j] for j in others], slopes))]
        regressors = Regressors(names, tuple(left[:-1]), left_terms, None, None)
        design = replace(design, response=left[-1], offset=None, regressors=regressors, array_names=None)
    problem = replace(
        whole,
        names=names,
        terms=left_terms,
        intercept=None,
        sums=whole.gram.schur_complement(both, both, others),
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
