"""Grades somebody else's answer against the exact fit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any, TypeGuard, cast

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled
from exactreg.design import Regressors
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError
from exactreg.models.analyses.audit.answers import BY_POSITION, answer_of
from exactreg.models.analyses.audit.digits import correct_digits, fewest
from exactreg.models.analyses.audit.figures import (
    BY_TERM,
    CORRECT,
    LAST_PLACE,
    OF_FIT,
    WRONG,
    Figure,
    read_figure,
)
from exactreg.models.analyses.audit.runs import FloatProblem
from exactreg.models.analyses.audit.solutions import on_kept_terms
from exactreg.models.core.estimates import Model
from exactreg.models.core.linear import LinearSmoother
from exactreg.models.core.problem import target
from exactreg.models.core.undefined import is_infinite
from exactreg.models.core.values import TermValues
from exactreg.models.core.weighting import Weights
from exactreg.numbers import is_zero
from exactreg.numbers.real import Exact, signed_root

AS_READ, DOUBLES = "data", "doubles"
_ONE = Fraction(1)
_LIKENESS = 2  # The digits that a figure must share with another term's coefficient to look misplaced.
_BITS = 53  # Of a double.


@dataclass(frozen=True, repr=False)
class Mark(Printable):
    """One figure against its exact value. Only a printed one has a `verdict`; a bound has no `digits`."""

    figure: Figure
    exact: Exact
    digits: float | None
    verdict: str | None

    def _document(self) -> Document:
        from exactreg.reports.audit.grading import one_mark

        return one_mark(self)


class Marks(TermValues[Mark | None]):
    """A Mark for each term, or None where nothing was graded."""

    def _document(self) -> Document:
        from exactreg.reports.audit.grading import term_marks

        return term_marks(self)


class Grade(Printable):
    """`params`, `bse`, `tvalues` and `pvalues` hold a Mark by term, or None where nothing was graded.

    `statistics` holds one for each statistic that was graded, under its name on a fit, such as "rsquared".
    For a program's raw output, `fewest_digits` has its worst coefficient against the exact fit of the "data"
    and of those data as "doubles". `reference` says which of the two the marks are against.
    """

    def _document(self) -> Document:
        from exactreg.reports.audit.grading import graded

        return graded(self)

    def __init__(self, fit: Model, other: object) -> None:
        # Only the scales of errors about zero are taken from the float problem, and any model has those.
        answer, self._fit, self._floats = answer_of(other, fit), fit, FloatProblem(cast(LinearSmoother, fit))
        self.source, self.matched_by, self.notes = answer.source, answer.matched_by, list(answer.notes)
        figures = {part: self._figures(part, answer.by_term.get(part, {})) for part in BY_TERM}
        params = self._params = figures["params"]
        if answer.in_brackets:
            figures["bse"] = self._as_errors(self._figures("bse", answer.in_brackets))
        if not any(figures.values()) and not answer.of_fit:
            raise ExactregError("The other answer has no coefficients to grade.")
        self._comparable = self._comparable_terms(params)
        self.reference = AS_READ
        self.fewest_digits: dict[str, float] = {}
        self._choose_reference({j: each for j, each in params.items() if j in self._comparable})
        self._has_absolute_t = _drops_signs(figures["tvalues"], params)
        if self._has_absolute_t:
            self.notes.append("No t value has a sign, so they are graded as absolute values.")
        self.params, self.bse, self.tvalues, self.pvalues = (self._marks(*each) for each in figures.items())
        self.statistics = self._statistics(answer.of_fit)
        if params and (absent := [fit.problem.names[j] for j in fit.kept if j not in params]):
            self.notes.append(f"It gives no coefficient for {', '.join(absent)}.")
        if noise := [fit.problem.names[j] for j in sorted(self._floats.noise) if self.params[j]]:
            self.notes.append(
                f"The fit is perfect to rounding, and only that rounding keeps {', '.join(noise)} from 0, so "
                "an error there is measured as one in an exact zero is."
            )
        near = [mark for mark in self.marks if mark.verdict == WRONG and (mark.digits or 0) > _LIKENESS]
        if near and hasattr(fit, "likelihood"):
            self.notes.append(
                "A program that stops iterating early can miss the last digits that it prints. "
                "In R, try glm(..., epsilon = 1e-14)."
            )
        if answer.matched_by == BY_POSITION:
            self._note_misplaced()

    @property
    def digits(self) -> TermValues[float]:
        """The correct digits of each coefficient."""
        return TermValues(self.params.keys(), (mark.digits if mark else None for mark in self.params))

    @property
    def verdicts(self) -> TermValues[str]:
        """The verdict on each printed coefficient."""
        return TermValues(self.params.keys(), (mark.verdict if mark else None for mark in self.params))

    @property
    def by_term(self) -> dict[str, Marks]:
        return {part: getattr(self, part) for part in BY_TERM}

    @property
    def marks(self) -> list[Mark]:
        by_term = (mark for marks in self.by_term.values() for mark in marks if mark)
        return [*by_term, *self.statistics.values()]

    def short_of(self, digits: float) -> dict[str, float]:
        """The digits of each coefficient that has fewer than these. One that is not given has none.

        With aliased terms, any of the solutions will do.
        """
        fit = self._fit
        given = {j: each.value for j, each in self._params.items() if str(each.text).casefold() != "nan"}
        found = on_kept_terms(fit, given) if fit.aliased and len(fit.kept) == fit.rank else given
        kept = {j: self._floats.term_digits(found.get(j), fit.params[j], j) for j in fit.kept}
        return {fit.problem.names[j]: each for j, each in kept.items() if each < digits}

    def _as_errors(self, figures: dict[int, Figure]) -> dict[int, Figure]:
        """Unexplained figures in brackets pass for standard errors only if most of them are just that."""
        hits = {}
        for part in ("bse", "tvalues", "pvalues"):
            values = self._exact(part)
            pairs = [(each, values[j]) for j, each in figures.items() if values is not None]
            hits[part] = sum(
                not {each.verdict(exact), each.verdict(abs(exact))}.isdisjoint((CORRECT, LAST_PLACE))
                for each, exact in pairs
                if _is_finite(exact)
            )
        best = max(reversed(hits), key=hits.__getitem__)
        is_clear = 2 * hits[best] > len(figures)
        if best != "bse" or not is_clear:
            raise ExactregError(
                "The table does not say whether its brackets hold standard errors, t values or p-values"
                f"{f', and they look like {BY_TERM[best]}s' * is_clear}. "
                'Say which, with read_answer(path, brackets="se") or --brackets se, t or p.'
            )
        self.notes.append("The table does not say what its brackets hold. They match the standard errors.")
        return figures

    def _figures(self, part: str, given: Mapping[int, object]) -> dict[int, Figure]:
        names = self._fit.problem.names
        return {
            j: figure
            for j, value in given.items()
            if (figure := read_figure(value, f"The {BY_TERM[part]} of {names[j]}", part))
        }

    def _comparable_terms(self, params: Mapping[int, Figure]) -> set[int]:
        """An answer that uses an aliased term is another of many solutions, and no worse for that."""
        fit = self._fit
        kept = set(fit.kept)
        if all(j in kept or each.value is None or is_zero(each.value) for j, each in params.items()):
            return kept
        self.notes.append(
            f"The data do not determine {', '.join(fit.not_estimable)}. The answer takes another of the many "
            "solutions, so these terms are not graded."
        )
        return kept - set(fit.problem.rank.entangled())

    def _choose_reference(self, params: Mapping[int, Figure]) -> None:
        """Floats that were read as decimals pose two problems, and a program may have been given either."""
        fit = self._fit
        if not isinstance(fit, LinearSmoother) or not any(each.is_raw for each in params.values()):
            return
        if (rounded := _on_doubles(fit)) is None:
            return
        digits, term_digits = self.fewest_digits, self._floats.term_digits
        for name, exact in ((AS_READ, fit), (DOUBLES, rounded)):
            digits[name] = fewest(term_digits(each.value, exact.params[j], j) for j, each in params.items())
        if "decimal" in fit.problem.readings.values() and digits[DOUBLES] > digits[AS_READ]:
            self.reference, self._fit = DOUBLES, rounded

    def _marks(self, part: str, figures: Mapping[int, Figure]) -> Marks:
        fit, marks = self._fit, {}
        wanted = [j for j in figures if j in self._comparable]
        values = self._exact(part) if wanted else None
        units = self._floats.units if part in ("params", "bse") else {}
        for j in wanted:
            if values is not None and _is_finite(exact := values[j]):
                exact = abs(exact) if part == "tvalues" and self._has_absolute_t else exact
                marks[j] = _mark(figures[j], exact, units.get(j, _ONE), j in self._floats.noise)
        if lacking := [fit.problem.names[j] for j in wanted if j not in marks]:
            self._note_lacking(f"{BY_TERM[part]} for {', '.join(lacking)}")
        return Marks(fit.problem.names, map(marks.get, range(len(fit.problem.names))))

    def _statistics(self, given: Mapping[str, object]) -> dict[str, Mark]:
        total, marks = self._floats.total, {}
        is_noise = getattr(self._floats.fit, "is_perfect_to_rounding", False)
        units = {"rss": total, "sigma": signed_root(total / self._fit.nobs)}
        for key, title in OF_FIT.items():
            if figure := read_figure(given.get(key), f"The {title}", key):
                if _is_finite(exact := self._exact(key)):
                    marks[key] = _mark(figure, exact, units.get(key, _ONE), key == "rss" and is_noise)
                else:
                    self._note_lacking(title)
        return marks

    def _exact(self, name: str) -> Any:
        """The fit's statistic, or None if it lacks it, as ridge does tests and the adjusted R-squared."""
        try:
            return getattr(self._fit, name)
        except ExactregError:
            if self._fit.is_least_squares:
                raise
            return None

    def _note_lacking(self, what: str) -> None:
        self.notes.append(f"Not graded, because this fit has no finite value: the {what}.")

    def _note_misplaced(self) -> None:
        poor = [(name, mark) for name, mark in self.params.items() if mark and (mark.digits or 0) < 1]
        for (name, mark), (other, rival) in product(poor, poor):
            exact = rival.exact
            if not is_zero(exact) and correct_digits(mark.figure.value, exact, exact) >= _LIKENESS:
                self.notes.append(
                    f"Its figure for {name} is like the coefficient of {other}. If the figures are in "
                    "another order, give them by name."
                )
                return


def _is_finite(value: Exact | float | None) -> TypeGuard[Exact]:
    return value is not None and not is_infinite(value)


def _mark(figure: Figure, exact: Exact, unit: Exact, is_noise: bool) -> Mark:
    digits = None if figure.relation else correct_digits(figure.value, exact, unit, is_noise=is_noise)
    return Mark(figure, exact, digits, figure.verdict(exact, digits))


def _drops_signs(tvalues: Mapping[int, Figure], params: Mapping[int, Figure]) -> bool:
    """Whether a table prints |t|: none is negative, even beside a negative coefficient of its own."""
    negative_t, negative = ({j for j in each if (each[j].value or 0) < 0} for each in (tvalues, params))
    return not negative_t and not negative.isdisjoint(tvalues)


def _on_doubles(fit: LinearSmoother) -> LinearSmoother | None:
    """The exact fit of the rounded columns, with the same terms. None if they overflow or are singular."""
    problem, design = fit.problem, fit.problem.rows("an audit")
    try:
        design = replace(
            design,
            response=_rounded(target(design)),
            offset=None,
            regressors=_all_rounded(design.regressors),
            instruments=design.instruments and _all_rounded(design.instruments),
        )
        weighting = problem.weighting
        if isinstance(weighting, Weights):
            weighting = Weights(_rounded(weighting.weights), weighting.description)
        gram = weighting.cross([*design.regressors.columns, design.response])
        rounded = fit.replacing(problem=replace(problem, design=design, sums=gram, weighting=weighting))
        _ = rounded.params
    except (OverflowError, ZeroDivisionError, ExactregError):
        return None
    return rounded


def _all_rounded(regressors: Regressors) -> Regressors:
    return replace(regressors, columns=tuple(map(_rounded, regressors.columns)))


def _rounded(column: Column) -> Column:
    if isinstance(column, Scaled) and column.scale == 1 and (column.holds_doubles or column.bits <= _BITS):
        return column
    doubles = column.floats()
    if not np.isfinite(doubles).all():
        raise OverflowError
    return Scaled(doubles)
