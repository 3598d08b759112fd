"""The digits of a solver's whole vector of coefficients, which may be any of many solutions."""

import math
from collections.abc import Mapping
from fractions import Fraction

from exactreg.errors import ExactregError
from exactreg.models.core.estimates import Model
from exactreg.numbers.real import Exact, require_exact
from exactreg.numbers.text import exact_number


def required_digits(digits: object, what: str, most: float) -> float:
    """A check for no digits could never fail, so it is refused."""
    number = 0 if isinstance(digits, bool) else exact_number(digits, what)
    if not 0 < number <= most:
        raise ExactregError(f"{what} must be above 0 and at most {most:g}, not {digits!r}.")
    return float(number)


def on_kept_terms(fit: Model, given: Mapping[int, Fraction | None]) -> dict[int, Exact | None]:
    """The coefficients that give the same fitted values without the aliased terms. None is no number.

    All solutions come to the same values. A term of a dependency that is not given was left out, and
    counts as 0, unless there are more such terms than dependencies.
    """
    rank = fit.problem.rank
    absent = [j for j in rank.entangled() if j not in given]
    values = {
        **given,
        **dict.fromkeys(absent, Fraction(0) if len(absent) <= len(rank.dependencies) else None),
    }
    moved: dict[int, Exact | None] = {j: values.get(j) for j in fit.kept}
    for dependency in rank.dependencies:
        share = values.get(dependency.column)
        for j, factor in dependency.coefficients.items():
            own = moved[j]
            moved[j] = None if own is None or share is None else own + require_exact(factor) * share
    return moved


def floored(digits: float) -> str:
    """Rounded down, so that 11.97 does not seem to reach 12."""
    return f"{math.floor(10 * digits) / 10:.1f}"
