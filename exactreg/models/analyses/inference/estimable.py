"""Which combinations of the coefficients a rank-deficient fit determines."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from exactreg.arithmetic.columns import Column, digits_of, sources_of
from exactreg.errors import ExactregError
from exactreg.models.core.problem import Problem

_ROW_FACTOR = 8  # How far the error in one row may exceed that of a typical row.


def require_estimable(
    problem: Problem, columns: Sequence[Column], describe: Callable[[int], str], *, are_data: bool = True
) -> None:
    """Each row of these columns must obey the dependencies that the rows of X obey, and as closely.

    Rows of data may carry rounding of their own. Other rows, such as hypotheses, have no units.
    """
    for dependency in problem.rank.dependencies:
        aliased = columns[dependency.column]
        parts = [columns[j] * factor for j, factor in dependency.coefficients.items()]
        gap = aliased - sum(parts, Fraction(0)) if parts else aliased
        if dependency.holds == "exactly" and not gap.signs().any():
            continue
        tolerance, margin = dependency.tolerance, dependency.margin * are_data
        if are_data:
            used = [columns[j] for j in (dependency.column, *dependency.coefficients)]
            recorded = [source.digits for source in sources_of(used)] or map(digits_of, used)
            tolerance += Fraction(max(digits.rounding for digits in recorded))
        if tolerance:
            slack = (sum(map(abs, parts), abs(aliased)) * tolerance + margin) * _ROW_FACTOR
            broken = (abs(gap) - slack).signs() > 0
        else:
            broken = gap.signs() != 0
        if broken.any():
            others = ", ".join(problem.names[j] for j in dependency.coefficients)
            reason = f"is aliased with {others}" if others else "is zero in every row"
            raise ExactregError(
                f"{describe(int(broken.argmax()))} is not estimable: in the fitted data, "
                f"{problem.names[dependency.column]} {reason}, so the data do not determine it."
            )
