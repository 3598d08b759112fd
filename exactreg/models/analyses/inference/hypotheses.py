"""Wald tests of linear hypotheses R b = r."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from exactreg.arithmetic.denominators import from_fractions
from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.arithmetic.rank import decide_rank
from exactreg.design.hypotheses import Hypothesis, read_hypotheses
from exactreg.errors import ExactregError
from exactreg.models.analyses.inference.estimable import require_estimable
from exactreg.models.analyses.inference.significance import Test, chi_squared_test, f_test
from exactreg.models.core.estimates import Estimates, wald_statistic
from exactreg.models.core.undefined import mean_square


@dataclass(frozen=True, eq=False)
class Constraints:
    """Independent equations `left` b = `right` on the kept coefficients. `lines` are all that were given."""

    left: Matrix
    right: Matrix
    lines: tuple[str, ...]


def unwrapped(texts: Sequence[object]) -> Sequence[object]:
    """Equations may be given one by one, or as one list."""
    return texts[0] if len(texts) == 1 and isinstance(texts[0], list | tuple) else texts


def constraints(fit: Estimates, texts: Sequence[object]) -> Constraints:
    lines = [text for text in texts if isinstance(text, str)]
    if not texts or len(lines) < len(texts):
        raise ExactregError('Give one or more equations as text, such as "a - b = 0".')
    given = [each for text in lines for each in read_hypotheses(text, fit.problem.names)]
    independent = _independent(given)
    require_determined(fit, given, lambda i: f"The hypothesis {given[i].text!r}")
    return Constraints(
        matrix([[given[i].multiples[j] for j in fit.kept] for i in independent]),
        matrix([[given[i].value] for i in independent]),
        tuple(each.text + ("" if i in independent else " (redundant)") for i, each in enumerate(given)),
    )


def require_determined(fit: Estimates, given: Sequence[Hypothesis], describe: Callable[[int], str]) -> None:
    if fit.rank < len(fit.problem.names):
        columns = [from_fractions(column) for column in zip(*(each.multiples for each in given))]
        require_estimable(fit.problem, columns, describe, are_data=False)


def _independent(given: Sequence[Hypothesis]) -> tuple[int, ...]:
    rows = matrix([each.multiples for each in given])
    rank = decide_rank(rows @ rows.T)
    for each in rank.dependencies:
        if given[each.column].value != sum(c * given[i].value for i, c in each.coefficients.items()):
            others = " and ".join(repr(given[i].text) for i in each.coefficients)
            reason = f"contradicts {others}" if others else "can never hold"
            raise ExactregError(f"The hypotheses are inconsistent: {given[each.column].text!r} {reason}.")
    if not rank.kept:
        raise ExactregError(f"The hypothesis {given[0].text!r} holds whatever the coefficients are.")
    return rank.kept


def wald_test(fit: Estimates, hypotheses: Sequence[object]) -> Test:
    """F, or chi-squared for a model whose tests are by the normal distribution."""
    null = constraints(fit, unwrapped(hypotheses))
    statistic, df = wald_statistic(fit, null.left, null.right), null.left.shape[0]
    name = "Wald test" + (f", with the {fit.sandwich.name} covariance" if fit.sandwich else "")
    if fit.reference_df is None:
        return chi_squared_test(name, null.lines, fit.arithmetic, statistic, df)
    return f_test(name, null.lines, fit.arithmetic, mean_square(statistic, df), (df, fit.reference_df))
