"""Likelihood-ratio tests: the deviance by term, and between nested models."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.protocol import Number
from exactreg.caching import cached_property
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError, require_choice
from exactreg.models.analyses.inference import anova
from exactreg.models.core import frames
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.undefined import mean_square, ratio, tail
from exactreg.models.core.values import TermValues
from exactreg.models.estimators.glm.model import GeneralisedModel
from exactreg.numbers import Exact, to_float

if TYPE_CHECKING:
    from pandas import DataFrame

FIGURES = ("df", "deviance", "df_resid", "resid_deviance", "statistic", "pvalue")


@dataclass(frozen=True, eq=False, repr=False)
class DevianceDrop:
    """What `larger` gains over `smaller`. It is tested with the dispersion of `fit`."""

    term: str
    df: int
    deviance: Number
    smaller: GeneralisedModel
    larger: GeneralisedModel
    fit: GeneralisedModel
    test: str

    @property
    def df_resid(self) -> int:
        return self.larger.df_resid

    @property
    def resid_deviance(self) -> Number:
        return self.larger.deviance

    @cached_property
    def _per_df(self) -> Number | None:
        return ratio(mean_square(self.deviance, self.df), self.fit.scale)

    @cached_property
    def statistic(self) -> Number | None:
        """F, or the deviance over the dispersion."""
        return self._per_df if self.test == "F" or not self.df else ratio(self.deviance, self.fit.scale)

    @cached_property
    def pvalue(self) -> Number | None:
        return tail(
            self.fit.arithmetic, self._per_df, self.df, self.fit.df_resid if self.test == "F" else None
        )

    def __repr__(self) -> str:
        return f"<{self.term}: df={self.df}, deviance={self.deviance}, pvalue={self.pvalue}>"


class AnalysisOfDeviance(TermValues[DevianceDrop]):
    """A `DevianceDrop` for each term, by name or position."""

    def _document(self) -> Document:
        from exactreg.reports.analyses.deviance import analysis_of_deviance

        return analysis_of_deviance(self)

    def __init__(self, fit: GeneralisedModel, type: int, test: str, rows: Sequence[DevianceDrop]) -> None:
        super().__init__((row.term for row in rows), rows)
        self.fit, self.type, self.test = fit, type, test

    def to_pandas(self) -> "DataFrame":
        """The table as floats."""
        return _in_pandas(self.values())


def _in_pandas(steps: Sequence[DevianceDrop]) -> "DataFrame":
    columns = {name: [to_float(getattr(step, name)) for step in steps] for name in FIGURES}
    return frames.frame(columns, [step.term for step in steps])


@dataclass(frozen=True, eq=False, repr=False)
class DevianceComparison(Printable):
    """Nested `fits`, smallest first, and the `steps` between them. The test is that of the last step."""

    fits: tuple[GeneralisedModel, ...]
    steps: tuple[DevianceDrop, ...]

    @property
    def test(self) -> str:
        return self.steps[-1].test

    @property
    def deviance(self) -> Number:
        return self.steps[-1].deviance

    @property
    def df(self) -> tuple[int, int] | int:
        """A pair for F, and one number for chi-squared."""
        return (self.steps[-1].df, self.fits[-1].df_resid) if self.test == "F" else self.steps[-1].df

    @property
    def statistic(self) -> Number | None:
        return self.steps[-1].statistic

    @property
    def pvalue(self) -> Number | None:
        return self.steps[-1].pvalue

    def _document(self) -> Document:
        from exactreg.reports.analyses.deviance import comparison

        return comparison(self)

    def to_pandas(self) -> "DataFrame":
        """The steps as floats."""
        return _in_pandas(self.steps)


def analysis_of_deviance(fit: GeneralisedModel, type: int, test: str | None) -> AnalysisOfDeviance:
    anova.require_type(type)
    test = _checked_test([fit], test)
    whole = fit.replacing(problem=anova.sum_coded(_linear(fit))) if type == 3 else fit
    model = cache(whole.with_columns)
    rows = []
    for term, before in anova.adjustments(whole.problem, type):
        if term.variables:
            small, big = (model(anova.independent(whole.problem, each)) for each in (before, [*before, term]))
            try:
                rows.append(_step(term.label, small, big, fit, test))
            except ExactregError as error:
                raise ExactregError(
                    f"The test of {term.label} needs the fit of a smaller model. {error}"
                ) from None
    return AnalysisOfDeviance(fit, type, test, rows)


def compare(fits: Sequence[GeneralisedModel], test: str | None) -> DevianceComparison:
    if len(set(map(_kind, fits))) > 1:
        raise ExactregError("The models are not nested: they do not have the same family and link.")
    test = _checked_test(fits, test)
    ordered, steps = sorted(fits, key=lambda fit: -fit.df_resid), []
    for number, (small, big) in enumerate(pairwise(ordered), 2):
        to_rounding = anova.require_nested(_linear(small), _linear(big))
        steps.append(_step(f"Model {number}", small, big, ordered[-1], test, to_rounding))
    return DevianceComparison(tuple(ordered), tuple(steps))


def _kind(fit: GeneralisedModel) -> tuple[str, str]:
    return fit.likelihood.family.name, fit.likelihood.link.name


def _linear(fit: GeneralisedModel) -> LinearModel:
    """Least squares on the same columns, which span the same space."""
    return LinearModel(fit.problem, EXACT)


def _checked_test(fits: Sequence[GeneralisedModel], test: str | None) -> str:
    if robust := next((fit.sandwich for fit in fits if fit.sandwich), None):
        raise ExactregError(
            f"This fit has the {robust.name} covariance, but a test of deviances assumes the family's "
            "variance. Use the plain fit, or `test` for a robust test."
        )
    family = fits[0].likelihood.family
    if test is None:
        return "F" if family.has_dispersion else "Chisq"
    require_choice("test", test, ("Chisq", "LRT", "F"))
    if test == "F" and not family.has_dispersion:
        raise ExactregError(f"An F test needs an estimated dispersion, as the quasi{family.name} family has.")
    return "F" if test == "F" else "Chisq"


def _step(
    term: str,
    small: GeneralisedModel,
    big: GeneralisedModel,
    fit: GeneralisedModel,
    test: str,
    to_rounding: bool = False,
) -> DevianceDrop:
    df = small.df_resid - big.df_resid
    # The difference is taken exactly, since it can cancel. No ball could show that it is zero.
    drop: Exact = (
        small.exact_deviance - big.exact_deviance if df and not _is_same(small, big) else Fraction(0)
    )
    if (to_rounding or not fit.likelihood.is_concave) and drop < 0:
        if not to_rounding:
            raise ExactregError("The larger model has only a local maximum, below that of the smaller one.")
        drop = Fraction(0)  # The smaller model can fit better only through that rounding.
    return DevianceDrop(term, df, fit.arithmetic.number(drop), small, big, fit, test)


def _is_same(small: GeneralisedModel, big: GeneralisedModel) -> bool:
    """Whether the larger model is known to have the means of the smaller."""
    inner, outer = small.rational_means, big.rational_means
    if inner and outer:
        return anova.same(inner, outer)
    used = [
        x for x, b in zip(big.sample.columns, big.exact_params) if not (isinstance(b, Fraction) and not b)
    ]
    if len(used) > small.rank or not big.likelihood.is_concave:
        return False
    is_shared = all(any(anova.same(x, other) for other in small.sample.columns) for x in used)
    return is_shared and anova.same(small.sample.offset, big.sample.offset)
