"""The regressors projected on the instruments, and whether that identifies the model."""

from functools import cached_property

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.matrix import Matrix
from exactreg.arithmetic.rank import decide_rank
from exactreg.errors import ExactregError
from exactreg.models.problem import Problem, rank_of, target


class Projection:
    """`gram` holds the cross-products of the instruments Z, the regressors not among them, and y.

    `basis` and `places` are positions in it: of the independent instruments, and of each column of [X y].
    `exogenous` and `endogenous` are the kept columns of X that Z does and does not span, and `free` are
    the endogenous ones whose first-stage residuals are independent.
    """

    def __init__(self, problem: Problem) -> None:
        design = problem.rows("two-stage least squares")
        assert design.instruments is not None
        self.problem, self.instruments = problem, design.instruments
        named = dict(zip(self.instruments.names, self.instruments.columns))
        for name, column in zip(problem.names, design.regressors.columns):
            named.setdefault(name, column)
        position = {name: k for k, name in enumerate(named)}
        self.places = [*(position[name] for name in problem.names), len(named)]
        columns, every, width = list(named.values()), range(len(named)), len(self.instruments.names)
        self.gram = problem.weighting.cross([*columns, target(design)])
        rank = rank_of(columns, self.gram.take(every, every), problem.weighting, problem.literal_rank)
        self.basis = [k for k in rank.kept if k < width]
        spanned = {*range(width)}
        spanned |= {each.column for each in rank.dependencies if all(k < width for k in each.coefficients)}
        self.exogenous = [j for j in problem.rank.kept if self.places[j] in spanned]
        self.endogenous = [j for j in problem.rank.kept if self.places[j] not in spanned]
        self.free = [j for j in self.endogenous if self.places[j] in rank.kept]
        self._require_identified()

    @property
    def excluded(self) -> int:
        """The number of independent instruments beyond the exogenous regressors."""
        return len(self.basis) - len(self.exogenous)

    @property
    def redundant(self) -> list[str]:
        """The instruments that depend on earlier ones."""
        return [name for k, name in enumerate(self.instruments.names) if k not in self.basis]

    @cached_property
    def coefficients(self) -> Matrix:
        """Of each column of [X y] on the basis."""
        return self.gram.take(self.basis, self.basis).solve(self.gram.take(self.basis, self.places))

    @cached_property
    def sums(self) -> Matrix:
        """The cross-products of the projected [X y]."""
        return self.gram.take(self.places, self.basis) @ self.coefficients

    def columns(self) -> list[Column]:
        """The projections of the kept columns of X."""
        result = dict(enumerate(self.problem.rows("the first stage").regressors.columns))
        if self.endogenous:
            slopes = self.coefficients.take(range(len(self.basis)), self.endogenous)
            result.update(zip(self.endogenous, combinations(self.basis_columns(), slopes)))
        return [result[j] for j in self.problem.rank.kept]

    def basis_columns(self) -> list[Column]:
        return [self.instruments.columns[k] for k in self.basis]

    def _require_identified(self) -> None:
        if not self.endogenous:
            return
        names = self.problem.names
        if self.excluded < len(self.endogenous):
            redundant = f" These instruments depend on earlier ones: {', '.join(self.redundant)}."
            raise ExactregError(
                "The model is under-identified: the order condition fails. It needs as many excluded "
                f"instruments as endogenous regressors, but has {self.excluded} for {len(self.endogenous)} "
                f"({', '.join(names[j] for j in self.endogenous)}). Exogenous regressors must also follow "
                f"the bar.{redundant if self.redundant else ''}"
            )
        order = [*self.exogenous, *self.endogenous]
        if lost := decide_rank(self.sums.take(order, order)).dependencies:
            raise ExactregError(
                "The model is under-identified: the rank condition fails. The instruments explain nothing "
                f"of {', '.join(names[order[each.column]] for each in lost)} that is independent of what "
                "they explain of the other regressors."
            )
