"""The diagonal matrix D in ridge's objective RSS + k b'Db, and the rules that choose k."""

from fractions import Fraction

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.matrix import Matrix, diagonal_matrix
from exactreg.caching import cached_property
from exactreg.errors import ExactregError, require_choice
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.problem import Problem
from exactreg.models.estimators.shrinkage import penalised
from exactreg.models.estimators.shrinkage.ridge_functions import RidgeFunctions, lowest_point
from exactreg.numbers import Exact, Number, is_zero, to_decimal
from exactreg.numbers.real import require_exact

FORMS = ("plain", "centered", "standardized")
RULES = {"hkb": "Hoerl-Kennard-Baldwin", "lw": "Lawless-Wang", "gcv": "generalised cross-validation"}
GCV_DIGITS = 10
_CLOSE_BITS = 384


class Penalty:
    """`free` is the position of an intercept that is not penalised.

    `columns` are all columns, but for constant ones that would have to be standardized.
    """

    def __init__(self, problem: Problem, form: str) -> None:
        require_choice("form", form, FORMS)
        if form == "centered" and problem.intercept is None:
            raise ExactregError('The centered form needs an intercept. Add one, or use form="plain".')
        self.problem, self.form = problem, form
        self.free = None if form == "plain" else problem.intercept
        # What GCV takes off the trace of the hat matrix: 1 for a free intercept, as MASS does.
        self.uncounted = int(self.free is not None)
        dependencies = problem.rank.dependencies if form == "standardized" else ()
        flat = {each.column for each in dependencies if set(each.coefficients) <= {self.free}}
        self.columns = tuple(j for j in range(len(problem.names)) if j not in flat)
        self.penalised = [j for j in self.columns if j != self.free]
        penalised.require_penalised(self.penalised)

    @cached_property
    def sums_of_squares(self) -> dict[int, Exact]:
        """The sum of squares of each penalised column, about its mean if the intercept is free."""
        return {j: penalised.sum_of_squares(self.problem, j, self.free) for j in self.penalised}

    @cached_property
    def weights(self) -> dict[int, Exact]:
        """The non-zero entries of D."""
        if self.form != "standardized":
            return dict.fromkeys(self.penalised, Fraction(1))
        total = penalised.total_weight(self.problem)
        return {j: squares / total for j, squares in self.sums_of_squares.items()}

    def matrix(self, columns: tuple[int, ...]) -> Matrix:
        return diagonal_matrix([self.weights.get(j, 0) for j in columns])

    @cached_property
    def bordered(self) -> tuple[Matrix, Matrix]:
        """The cross-products of `columns` and y, and D. GCV would fit any rounding that was left in them."""
        order = [*self.columns, self.problem.response]
        return penalised.without_rounding(self.problem).gram.take(order, order), self.matrix(self.columns)

    def chosen(self, rule: str) -> Exact:
        k = getattr(self, rule)
        if k is not None:
            return k
        if rule == "gcv":
            raise ExactregError("GCV has no lowest point: no k does better than no predictors. Give k.")
        raise ExactregError(
            f"The {RULES[rule]} rule needs at least two penalised terms, independent columns, more rows "
            'than terms, and a least-squares coefficient that is not zero. Give k, or use k="gcv".'
        )

    @cached_property
    def _least_squares(self) -> LinearModel | None:
        """The fit from which the plug-in rules start, if they apply."""
        fit = LinearModel(self.problem, EXACT)
        applies = fit.kept == self.columns and fit.scale is not None and len(self.penalised) > 1
        return fit if applies else None

    def _plug_in(self, fit: LinearModel, signal: Number) -> Exact | None:
        if fit.scale is None or is_zero(signal):
            return None
        return require_exact((len(self.penalised) - 2) * fit.scale / signal)

    @cached_property
    def hkb(self) -> Exact | None:
        """(m - 2) s² / b'Db, for m penalised terms and the least-squares b and s."""
        if (fit := self._least_squares) is None:
            return None
        squares = (weight * fit.params[j] ** 2 for j, weight in self.weights.items())
        return self._plug_in(fit, sum(squares, Fraction(0)))

    @cached_property
    def lw(self) -> Exact | None:
        """(m - 2) s² n / ESS. In general n is the mean sum of squares of a column, as it is penalised."""
        if (fit := self._least_squares) is None:
            return None
        explained = penalised.sum_of_squares(self.problem, self.problem.response, self.free) - fit.rss
        size = sum(self.sums_of_squares[j] / weight for j, weight in self.weights.items()) / len(self.weights)
        return self._plug_in(fit, explained / size)

    @property
    def interpolates(self) -> bool:
        """Whether k = 0 fits every row. A GCV that did not count the intercept would always choose that."""
        return len(self.problem.rank.kept) == self.problem.nobs

    @cached_property
    def gcv(self) -> Fraction | None:
        """The k of the lowest GCV, rounded so that the fit stays rational. None if it is infinite."""
        if penalised.is_constant_response(self.problem, self.free):
            return Fraction(0)
        gram, weights = (each.midpoints(_CLOSE_BITS) for each in self.bordered)
        if gram is None or weights is None:
            raise ExactregError("GCV cannot be minimised, because a sum of products may be infinite.")
        floor = Fraction(0)
        if gram is not self.bordered[0]:
            # Below this, the rounding of irrational sums could pass for data.
            sizes = (self.sums_of_squares[j] / weight for j, weight in self.weights.items())
            floor = min(Fraction(to_decimal(v, 3)) for v in sizes if not is_zero(v)) / 2 ** (_CLOSE_BITS // 3)
        rows = self.problem.nobs + (0 if self.interpolates else self.uncounted)
        k = lowest_point(RidgeFunctions(gram, weights).gcv(rows), floor)
        return None if k is None else Fraction(to_decimal(k, GCV_DIGITS))
