"""Worked numbers for a fit that has sums but no rows.

A few weighted points have the same means and cross-products as the rows. So a sum of any term of degree at
most 2 in a row's values is exactly its weighted sum over those points. Anything else is refused.
"""

from collections.abc import Collection, Iterator, Sequence

from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.derivation.binding import predictors
from exactreg.derivation.evaluating import FitEvaluator
from exactreg.errors import UnavailableError
from exactreg.models.core.linear import LinearPredictor
from exactreg.numbers import is_zero
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.indices import entry_parts
from exactreg.proof.language.terms import SCALAR, Index, Op, Statement, Term, degree_of, is_general

_NO_ROWS = "This fit was made from sums alone, and these worked numbers cannot be had without the rows."


def suits(fit: LinearPredictor, needed: Collection[str]) -> bool:
    """Whether the fit lacks rows, and the derivation needs only its predictors and its response."""
    try:
        fit.problem.rows("worked numbers")
    except UnavailableError:
        is_plain = fit.is_least_squares and fit.sandwich is None and fit.problem.weighting.is_identity
        columns = {name for name in predictors(fit, needed) if name[0] == "x"}
        return is_plain and fit.problem.intercept is not None and set(needed) == {*columns, "y"}
    return False


class SumsEvaluator(FitEvaluator):
    def __init__(self, claim: Claim, fit: LinearPredictor, needed: Collection[str]) -> None:
        problem, one = fit.problem, fit.problem.intercept
        assert one is not None and isinstance(problem.gram, Matrix)
        columns = {**predictors(fit, needed), "y": problem.response}
        order, self._rows = list(columns.values()), problem.nobs
        sums = problem.gram.take(order, [one])
        rest = problem.gram.take(order, order) - sums @ sums.T * (1 / problem.gram.entry(one, one))
        means = sums * (1 / problem.gram.entry(one, one))
        points, weights = [means, means], []
        for at in range(len(order)):
            if not is_zero(pivot := rest.entry(at, at)):
                step = rest.take(range(len(order)), [at]) * (1 / pivot)
                rest -= step @ step.T * pivot
                points += [means + step, means - step]
                weights += [pivot / 2, pivot / 2]
        self._weights = [self._rows - sum(weights), 0, *weights]  # One point would be a scalar.
        values = {name: matrix([[p.entry(at, 0)] for p in points]) for at, name in enumerate(columns)}
        super().__init__(claim, values)

    def value(self, term: Term) -> Matrix:
        self._degree(term)
        return super().value(term)

    def gaps(self, statement: Statement) -> Iterator[Matrix]:
        if any(map(self._degree, statement.sides)):
            raise UnavailableError(_NO_ROWS)
        return super().gaps(statement)

    def _degree(self, term: Term) -> float:
        """In the values of one row."""
        match entry_parts(term):
            case (Term(op=Op.ROW), Term(op=Op.NAME, value=name), None):
                if (body := self.claim.let.get(name)) is None:
                    return 1
                if body.op == Op.SUM and [f.op for f in body.operands[0].operands[:-1]] == [Op.ROW]:
                    return self._degree(body.operands[0].operands[-1])
        if term.shape != SCALAR:
            raise UnavailableError(_NO_ROWS)
        if term.op == Op.NAME and term.value in self.claim.let:
            return self._degree(self.claim.let[term.value])
        degrees = [self._degree(each) for each in term.operands]
        if term.op != Op.SUM:
            return degree_of(term, degrees)
        if degrees[0] > 2 or len(term.value) > 1 or is_general(term):
            raise UnavailableError(_NO_ROWS)
        return 0

    def _named(self, term: Term) -> Matrix:
        return matrix([[self._rows]]) if term.value in self.dims else super()._named(term)

    def _sum(self, term: Term, watched: bool) -> Matrix:
        if term.shape != SCALAR:
            return super()._sum(term, watched)
        indices: Sequence[Index] = term.value
        parts = zip(self._terms(term.operands[0], indices), self._weights, strict=True)
        return matrix([[sum(part.entry(0, 0) * weight for part, weight in parts)]])
