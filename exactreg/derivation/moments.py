"""Worked numbers for a fit that has sums but no rows.

A few weighted points have the same cross-products as the rows. So a product such as X'y, or a sum of a term
of degree at most 2 in a row's values, is exactly its weighted sum over those points. The rest is refused.
"""

from collections.abc import Collection, Iterator, Sequence

from exactreg.arithmetic.matrix import Matrix, diagonal_matrix, matrix
from exactreg.derivation.binding import predictors
from exactreg.derivation.evaluating import FitEvaluator
from exactreg.errors import UnavailableError
from exactreg.models.core.linear import LinearPredictor
from exactreg.numbers import Exact, is_zero
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.indices import entry_parts
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.indices import is_general
from exactreg.proof.syntax.terms import SCALAR, Index, Op, Predicate, Statement, Term, degree_of, dimension

_NO_ROWS = "This fit was made from sums alone, and these worked numbers cannot be had without the rows."
_ROWS = dimension("n")
_LINEAR = (Op.NAME, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.TRANSPOSE)


def evaluator_for(
    fit: LinearPredictor, needed: Collection[str]
) -> "type[SumsEvaluator | ProductsEvaluator] | None":
    """For a fit without rows, if the derivation needs only its predictors and its response."""
    try:
        fit.problem.rows("worked numbers")
    except UnavailableError:
        is_plain = fit.is_least_squares and fit.sandwich is None and fit.problem.weighting.is_identity
        columns = {name for name in predictors(fit, needed) if name[0] == "x"}
        if is_plain and set(needed) == {"X", "y"}:
            return ProductsEvaluator
        if is_plain and fit.problem.intercept is not None and set(needed) == {*columns, "y"}:
            return SumsEvaluator
    return None


def _squares(rest: Matrix) -> Iterator[tuple[Exact, Matrix]]:
    """Weights w and columns v, for which the sum of w vv' is this semidefinite matrix."""
    for at in range(size := rest.shape[0]):
        if not is_zero(pivot := rest.entry(at, at)):
            step = rest.take(range(size), [at]) * (1 / pivot)
            rest -= step @ step.T * pivot
            yield pivot, step


class ProductsEvaluator(FitEvaluator):
    """In matrices: each product over the rows is taken with the weights."""

    def __init__(self, claim: Claim, fit: LinearPredictor, needed: Collection[str]) -> None:
        gram, response = fit.problem.gram, fit.problem.response
        assert isinstance(gram, Matrix)
        squares, self._rows = list(_squares(gram)), fit.problem.nobs
        spare = [[0] * gram.shape[0]] * 2  # One point would be a scalar.
        points = matrix([*(step.T.tolist()[0] for _, step in squares), *spare])
        self._weights = diagonal_matrix([*(weight for weight, _ in squares), 0, 0])
        sizes = [claim.symbols[name].shape for name in needed if name in claim.symbols]
        if any(rows != _ROWS or columns == _ROWS for rows, columns in sizes):
            raise UnavailableError(_NO_ROWS)
        rows = range(points.shape[0])
        super().__init__(claim, {"X": points.take(rows, range(response)), "y": points.take(rows, [response])})

    def shape(self, term: Term) -> tuple[int, int]:
        if any(size != _ROWS and "n" in dict(size.multiples) for size in term.shape):
            raise UnavailableError(_NO_ROWS)
        return super().shape(term)

    def value(self, term: Term) -> Matrix:
        self._require_products([term])
        return super().value(term)

    def gaps(self, statement: Statement) -> Iterator[Matrix]:
        sides = statement.sides
        if statement.predicate == Predicate.FULL_COLUMN_RANK and sides[0].shape[1] != _ROWS:
            sides = (shapes.multiplied([shapes.unary(Op.TRANSPOSE, sides[0]), sides[0]]),)
        self._require_products(sides)
        return super().gaps(statement._replace(sides=sides))

    def _require_products(self, terms: Sequence[Term]) -> None:
        """The rows may only be added, multiplied and transposed, and must be summed over in the end."""
        others = [node for node in self.claim.reachable(terms) if node.op not in _LINEAR]
        for term in (*terms, *others, *(operand for node in others for operand in node.operands)):
            if any("n" in dict(size.multiples) for size in term.shape):
                raise UnavailableError(_NO_ROWS)

    def _named(self, term: Term) -> Matrix:
        return matrix([[self._rows]]) if term.value == "n" else super()._named(term)

    def _product(self, term: Term, factors: Sequence[Matrix], watched: bool) -> Matrix:
        weighted = list(factors)
        for at, operand in enumerate(term.operands[1:], 1):
            if operand.shape[0] == _ROWS == shapes.multiplied(term.operands[:at]).shape[1]:
                weighted[at] = self._weights @ factors[at]
        return super()._product(term, weighted, watched)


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
        for pivot, step in _squares(rest):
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
