"""Tests between nested fits of any kind."""

from exactreg.document.document import in_style_of, unstyled
from exactreg.errors import ExactregError
from exactreg.models.analyses.inference import anova
from exactreg.models.core.estimates import Estimates
from exactreg.models.core.linear import LinearModel
from exactreg.models.estimators.glm import deviance
from exactreg.models.estimators.glm.model import GeneralisedModel


def compare(*fits: Estimates, test: str | None = None) -> anova.Comparison | deviance.DevianceComparison:
    """Tests between nested fits: F for least squares, and the likelihood ratio for generalised linear models.

    The error variance, or the dispersion, is that of the largest.

    test: for generalised linear models, "Chisq" or "F". The default is F where the dispersion is estimated.

    >>> from exactreg import ols
    >>> data = {"x": [1, 2, 4], "y": [1, 3, 4]}
    >>> compare(ols("y ~ 1", data), ols("y ~ x", data)).statistic
    Fraction(169, 27)
    """
    given, fits = fits, tuple(map(unstyled, fits))
    linear = [fit for fit in fits if isinstance(fit, LinearModel)]
    generalised = [fit for fit in fits if isinstance(fit, GeneralisedModel)]
    if len(fits) < 2 or len(fits) not in (len(linear), len(generalised)):
        raise ExactregError(
            "compare takes two or more least-squares fits, or two or more generalised linear models, "
            "as in compare(small, big)."
        )
    if generalised:
        return in_style_of(given, deviance.compare(generalised, test))
    if test not in (None, "F"):
        raise ExactregError(f"Least-squares fits are compared by the F test, not by {test!r}.")
    return in_style_of(given, anova.compare(linear))
