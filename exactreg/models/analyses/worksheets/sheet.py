"""A worksheet: which fits can have one, and the figures that it arrives at."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import TypeVar

from exactreg.arithmetic.matrix import Rational
from exactreg.caching import cached_property
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError, checks_flags, require_choice, whole_number
from exactreg.models.analyses.worksheets import methods
from exactreg.models.analyses.worksheets.desk import BreakdownError, Desk, Line, Operation, Result, Rows
from exactreg.models.core.deviations import in_deviations, obstacle_to_deviations
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.values import MatrixValues, TermValues
from exactreg.numbers import Exact, Real, is_zero

# The most unknowns for each method. Yule's and Cramer's work grows far faster than an elimination's.
MAX_UNKNOWNS = {"elimination": 20, "gauss": 20, "doolittle": 20, "yule": 10, "fisher": 20, "cramer": 10}
METHODS = tuple(MAX_UNKNOWNS)
MAX_HAND_DIGITS = 15
T = TypeVar("T")
_SOLVERS = {
    "elimination": methods.by_elimination,
    "gauss": methods.by_gauss,
    "doolittle": methods.by_doolittle,
    "fisher": methods.by_fisher,
    "cramer": methods.by_cramer,
}


@dataclass(frozen=True, repr=False, eq=False)
class Worksheet(Printable):
    """`params`, `rss`, `bse` and `inverse` come from the sheet's own `steps`, not from the fit.

    With `hand_digits` they are the rounded figures, or None after a `breakdown`; `exact` has the true ones.
    """

    fit: LinearModel
    method: str
    hand_digits: int | None
    deviations: bool
    raw_sums: Rows  # The exact sums of squares and products of the kept columns, with the response last.
    steps: tuple[Operation | Line, ...]  # Everything that was worked, in order.
    breakdown: Operation | None  # The divisor that rounding made zero or negative, where the work stopped.
    _sums: Rows
    _answer: Result | None
    _errors: Sequence[Exact | None]

    def _document(self) -> Document:
        from exactreg.reports.worksheets import worksheet

        return worksheet(self)

    @property
    def sums(self) -> Rows:
        """The sums that the method starts from: rounded by hand, and about the means with `deviations`."""
        return [list(row) for row in self._sums]

    @property
    def params(self) -> TermValues:
        return self.fit.by_term(self._answer.coefficients if self._answer else ())

    @property
    def rss(self) -> Exact | None:
        return self._answer.rss if self._answer else None

    @property
    def bse(self) -> TermValues:
        return self.fit.by_term(self._errors)

    @property
    def inverse(self) -> MatrixValues:
        """The inverse of X'WX, for the terms that are not aliased."""
        answer, names = self._answer, [self.fit.problem.names[j] for j in self.fit.kept]
        blank: Sequence[Sequence[Exact | None]] = [[None] * len(names)] * len(names)
        rows = answer.inverse if answer else blank
        return MatrixValues("Inverse", (len(rows), len(rows)), lambda i: list(rows[i]), names, names)

    @cached_property
    def exact(self) -> "Worksheet":
        """The same worksheet with nothing rounded."""
        return self if self.hand_digits is None else _worked(self.fit, self.method, None, self.deviations)

    @cached_property
    def zero_pivots(self) -> dict[str, tuple[Exact, Exact]]:
        """For each aliased term: its sum of squares, and what eliminating the earlier terms takes from it."""
        problem, found = self.fit.problem, {}
        for each in problem.rank.dependencies:
            j, gram = each.column, problem.gram
            removed = sum((gram.entry(i, j) * c for i, c in each.coefficients.items()), Fraction(0))
            found[problem.names[j]] = gram.entry(j, j), removed
        return found


def _standard_errors(desk: Desk, answer: Result, df: int) -> list[Exact | None]:
    if not df or desk.is_negative_by_rounding(answer.rss):
        return [None] * len(answer.inverse)
    variance = desk.quotient("variance", (), answer.rss, Fraction(df))
    s = desk.record("s", (), desk.root(variance), variance)
    errors = []
    for i, row in enumerate(answer.inverse):
        error = None if desk.is_negative_by_rounding(row[i]) else desk.multiply(s, desk.root(row[i]))
        errors.append(desk.record("error", (i,), error, s, row[i]))
    return errors


@checks_flags
def worksheet(
    fit: LinearModel,
    method: str = "elimination",
    hand_digits: int | None = None,
    deviations: bool | None = None,
) -> Worksheet:
    require_choice("method", method, METHODS)
    _require_plain(fit)
    fit = fit.in_exact_arithmetic()
    if not 1 <= fit.rank <= MAX_UNKNOWNS[method]:
        raise ExactregError(
            f"A worksheet by the {method} method takes 1 to {MAX_UNKNOWNS[method]} unknowns, "
            f"and this fit has {fit.rank}."
        )
    if hand_digits is not None:
        hand_digits = whole_number("hand_digits", hand_digits, 1, MAX_HAND_DIGITS)
    if method == "yule" and not isinstance(fit.problem.gram, Rational) and is_zero(fit.rss):
        raise ExactregError(
            "The yule method cannot decide the correlations of an exact fit to irrational columns. "
            "Use another method."
        )
    deviations = in_deviations(method, deviations, obstacle_to_deviations(fit, ones=True))
    if method == "yule" and not deviations:
        raise ExactregError("The yule method works only in deviations from the means.")
    return _worked(fit, method, hand_digits, deviations)


def _worked(fit: LinearModel, method: str, hand_digits: int | None, deviations: bool) -> Worksheet:
    desk, columns = Desk(hand_digits), [*fit.kept, fit.problem.response]
    raw_sums = fit.problem.gram.take(columns, columns).tolist()
    sheet = partial(Worksheet, fit, method, hand_digits, deviations, raw_sums)
    sums = [list(map(desk.enter, row)) for row in raw_sums]
    if deviations:
        one = fit.kept.index(fit.problem.intercept)
        count = sums[one][one]
        averages, sums = _about_means(desk, sums, one)
    try:
        answer = methods.by_yule(desk, sums, count) if method == "yule" else _SOLVERS[method](desk, sums)
    except BreakdownError as error:
        return sheet(tuple(desk.steps), error.args[0], sums, None, [None] * fit.rank)
    if deviations:
        answer = _with_intercept(desk, answer, averages, count, one)
    # No number of digits could show that irrational sums cancel, so these are taken from the algebra.
    known = {"solution check": Fraction(0), "inverse check": Fraction(1)}
    if isinstance(answer.rss, Real) and is_zero(fit.rss):
        known["rss"], answer = Fraction(0), answer._replace(rss=Fraction(0))
    for i, step in enumerate(desk.steps):
        if isinstance(step, Operation) and step.name in known and isinstance(step.value, Real):
            desk.steps[i] = step._replace(value=known[step.name])
    errors = _standard_errors(desk, answer, fit.df_resid)
    return sheet(tuple(desk.steps), None, sums, answer, errors)


def _require_plain(fit: LinearModel) -> None:
    if fit.arithmetic.name == "symbolic":
        raise ExactregError("A worksheet needs numbers, and these data hold symbols. Use normal_equations().")
    if not fit.is_least_squares or not fit.problem.weighting.is_diagonal:
        raise ExactregError(
            f"This is a fit by {fit.method[0].lower()}{fit.method[1:]}, "
            "and a worksheet can only be had for ordinary or weighted least squares."
        )
    if fit.sandwich:
        raise ExactregError(
            f"A worksheet gives the usual standard errors, not those of the {fit.sandwich.name} covariance. "
            "Make it from the fit before robust()."
        )


def _about_means(desk: Desk, sums: Rows, one: int) -> tuple[list[Exact], Rows]:
    """The means of all columns but the ones, and their sums of squares and products about them.

    The steps are indexed by position among the sums about the means.
    """
    rest = [j for j in range(len(sums)) if j != one]
    means = [desk.quotient("mean", (a,), sums[one][j], sums[one][one]) for a, j in enumerate(rest)]
    centred: Rows = [[Fraction(0)] * len(rest) for _ in rest]
    for a, i in enumerate(rest):
        for b, j in list(enumerate(rest))[a:]:
            terms = [(sums[i][j],), (-sums[one][i], means[b])]
            centred[a][b] = centred[b][a] = desk.accumulate("centred", (a, b), terms)
    return means, centred


def _with_intercept(desk: Desk, answer: Result, means: list[Exact], count: Exact, one: int) -> Result:
    slopes, inverse, rss = answer

    def less_means(values: Sequence[Exact]) -> list[tuple[Exact, ...]]:
        return [(-mean, value) for mean, value in zip(means, values)]

    def inserted(values: list[T], value: T) -> list[T]:
        return [*values[:one], value, *values[one:]]

    intercept = desk.accumulate("intercept", (), [(means[-1],), *less_means(slopes)])
    border = [desk.accumulate("border", (j,), less_means(column)) for j, column in enumerate(zip(*inverse))]
    corner = desk.accumulate("corner", (), [(desk.divide(Fraction(1), count),), *less_means(border)])
    whole = inserted([inserted(*each) for each in zip(inverse, border)], inserted(border, corner))
    return Result(inserted(slopes, intercept), whole, rss)
