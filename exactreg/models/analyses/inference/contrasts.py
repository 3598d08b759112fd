"""One linear combination of the coefficients, with its standard error, test and interval."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.arithmetic.protocol import Number, scalar
from exactreg.caching import cached_property
from exactreg.data import NumberLike
from exactreg.design.hypotheses import Hypothesis, read_hypotheses
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError
from exactreg.models.analyses.inference.hypotheses import require_determined
from exactreg.models.analyses.inference.restricted import Restricted
from exactreg.models.core import frames
from exactreg.models.core.estimates import Estimates, significance_level
from exactreg.models.core.undefined import ratio, root, tail
from exactreg.models.core.values import Interval
from exactreg.numbers import is_zero, to_float

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Contrast(Printable):
    """`tvalue` and `pvalue` test that it is zero. `conf_int` is (lower, upper), at the level 1 - alpha."""

    fit: Estimates
    text: str
    combination: Hypothesis
    alpha: Fraction

    def _document(self) -> Document:
        from exactreg.reports.analyses.inference import contrasts

        return contrasts([self], as_list=False)

    @cached_property
    def _row(self) -> Matrix:
        return matrix([[self.combination.multiples[j] for j in self.fit.kept]])

    @cached_property
    def _enclosed(self) -> "Contrast":
        """The rest is irrational, so it need not wait for long fractions."""
        return replace(self, fit=self.fit.deferred) if self.fit._has_long_fractions else replace(self)

    @cached_property
    def value(self) -> Number:
        fit, number = self.fit, self.fit.arithmetic.number
        terms = [(fit.params[j], self.combination.multiples[j]) for j in fit.kept]
        parts = (b if multiple == 1 else b * number(multiple) for b, multiple in terms if multiple)
        return sum(parts, number(-self.combination.value))

    @cached_property
    def _is_fixed(self) -> bool:
        fit = self.fit
        return isinstance(fit, Restricted) and all(map(is_zero, (self._row @ fit.directions).tolist()[0]))

    @cached_property
    def _variance(self) -> Number | None:
        fit = self.fit
        if fit.covariance is None:
            return None
        if self._is_fixed:
            return fit.arithmetic.number(Fraction(0))
        row = fit.arithmetic.array(self._row)
        variance = scalar(row @ fit.covariance @ row.T)
        # Rounding can take a variance of zero to just below it.
        return variance if fit.arithmetic.name == "exact" else abs(variance)

    @cached_property
    def se(self) -> Number | None:
        return root(self.fit.arithmetic, self._enclosed._variance)

    @cached_property
    def tvalue(self) -> Number | None:
        """t, or z where the fit has z tests. It is undefined where restrictions fix the value."""
        return None if self._is_fixed else ratio(self.value, self.se)

    @cached_property
    def pvalue(self) -> Number | None:
        """Two-sided."""
        square = None if self._is_fixed else ratio(self._enclosed.value**2, self._enclosed._variance)
        return tail(self.fit.arithmetic, square, 1, self.fit.reference_df)

    @cached_property
    def conf_int(self) -> Interval:
        return self.fit.intervals([self._enclosed.value], [self.se], self.alpha)[0]

    def to_pandas(self) -> "pd.DataFrame":
        """One row of floats."""
        names = ("value", "se", "tvalue", "pvalue")
        floats = {name: [to_float(getattr(self._enclosed, name))] for name in names}
        return frames.frame({**floats, "conf_int": [[*map(to_float, self.conf_int)]]}, [self.text])


def estimate(fit: Estimates, text: object, alpha: NumberLike) -> Contrast:
    level = significance_level(alpha)
    if not isinstance(text, str):
        raise ExactregError('Give the combination of coefficients as text, such as "a - b".')
    text = text.strip()
    first, *others = read_hypotheses(text, fit.problem.names)
    if others or first.text != f"{text} = 0":
        raise ExactregError(
            f'Give one combination of coefficients, such as "a - b", not {text!r}. Equations go to `test`.'
        )
    if not any(first.multiples):
        raise ExactregError(f"The combination {text!r} does not depend on any coefficient.")
    require_determined(fit, [first], lambda _: f"The combination {text!r}")
    return Contrast(fit, text, first, level)
