"""Which combinations of the coefficients a rank-deficient fit determines."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.dependencies import AGREED_DIGITS, ROUNDINGS, Dependency
from exactreg.errors import ExactregError
from exactreg.models.problem import Problem


def require_estimable(problem: Problem, columns: Sequence[Column], describe: Callable[[int], str]) -> None:
    """Each row of these columns must obey the dependencies that the rows of X obey."""
    for dependency in problem.rank.dependencies:
        aliased = columns[dependency.column]
        parts = [columns[j] * factor for j, factor in dependency.coefficients.items()]
        gap = aliased - sum(parts, Fraction(0)) if parts else aliased
        if slack := _slack(problem, dependency):
            broken = (abs(gap) - sum(map(abs, parts), abs(aliased)) * slack).signs() > 0
        else:
            broken = gap.signs() != 0
        if broken.any():
            others = ", ".join(problem.names[j] for j in dependency.coefficients)
            reason = f"is aliased with {others}" if others else "is zero in every row"
            raise ExactregError(
                f"{describe(int(broken.argmax()))} is not estimable: in the fitted data, "
                f"{problem.names[dependency.column]} {reason}, so the data do not determine it."
            )


def _slack(problem: Problem, dependency: Dependency) -> Fraction:
    """A dependency that holds only closely in the data is asked to hold as closely elsewhere."""
    if dependency.holds == "exactly":
        return Fraction(0)
    involved = [dependency.column, *dependency.coefficients]
    noise = max(problem.regressors.columns[j].noise for j in involved) if problem.regressors else 0
    return max(Fraction(noise), Fraction(1, 10**AGREED_DIGITS)) * (ROUNDINGS + len(involved))
