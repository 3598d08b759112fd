"""The regressors projected on the instruments, and whether that identifies the model."""

import math

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.dependencies import UNEXPLAINED, relative_errors
from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.arithmetic.protocol import first_column
from exactreg.arithmetic.rank import decide_rank
from exactreg.caching import cached_property
from exactreg.errors import ExactregError
from exactreg.models.core.problem import Problem, rank_of, target
from exactreg.numbers import to_float

_ONLY_ROUNDING = ", apart from the rounding of the data. To take that as real, use literal_rank=True."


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
        self._columns = columns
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
        lost = [order[each.column] for each in decide_rank(self.sums.take(order, order)).dependencies]
        rounded = [] if lost else self._identified_by_rounding()
        if lost or rounded:
            raise ExactregError(
                "The model is under-identified: the rank condition fails. The instruments explain nothing "
                f"of {', '.join(names[j] for j in lost or rounded)} that is independent of what "
                f"they explain of the other regressors{_ONLY_ROUNDING if rounded else '.'}"
            )

    def _identified_by_rounding(self) -> list[int]:
        """The endogenous columns whose projections are independent only through the rounding of the data."""
        design = self.problem.rows("the first stage")
        columns = [*self._columns, *([] if design.weights is None else [design.weights])]
        sources = frozenset().union(*(column.sources for column in columns))
        if self.problem.literal_rank or not any(source.may_be_rounded for source in sources):
            return []
        by_source = relative_errors(sources, "rounding")
        errors = [sum(by_source[source] for source in column.sources) for column in columns]
        kept, lost = list(self.exogenous), list[int]()
        for j in self.endogenous:
            (lost if self._is_rounding(j, kept, errors) else kept).append(j)
        return lost

    def _is_rounding(self, j: int, kept: list[int], errors: list[float]) -> bool:
        """Whether rounding can account for all that the instruments explain of column j, beyond `kept`.

        Let v be column j less the combination of `kept` whose projection is nearest to its own. An error
        in a regressor moves v, and an error in an instrument or in the weights turns the space that v is
        projected on. `errors` are relative: of each column in `gram` but y, and then of any weights.
        """
        factors = [*first_column(EXACT.regress(self.sums, kept, j).coefficients), -1]
        places, gram = [self.places[k] for k in (*kept, j)], self.gram
        row = matrix([factors])
        square = (row @ gram.take(places, places) @ row.T).entry(0, 0)
        share = math.sqrt(to_float(self.sums.schur_complement([j], [j], kept).entry(0, 0) / square))
        if share > UNEXPLAINED:
            return False
        moved = sum(
            errors[k] * math.sqrt(to_float(factor**2 * gram.entry(k, k) / square))
            for k, factor in zip(places, factors)
        )
        inverse = gram.take(self.basis, self.basis).deferred_inverse()
        turned = sum(
            errors[k] * math.sqrt(to_float(inverse.entry(i, i) * gram.entry(k, k)))
            for i, k in enumerate(self.basis)
        )
        return share <= moved + turned + sum(errors[len(self._columns) :])
