"""Stepwise selection, by the rules of R's `step`."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key
from typing import Unpack

from flint import arb

from exactreg.arithmetic.protocol import Arithmetic, Number
from exactreg.data import ColumnLike, Data, MatrixLike
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError, require_choice
from exactreg.models.estimators.fits import LeastSquaresFit
from exactreg.models.estimators.options import Keywords, Options, takes_options
from exactreg.models.estimators.selection.sweeps import BITS, ResidualSum, Subset, Sweeps, sign_or_tie
from exactreg.numbers import Exact, elementary, is_zero, real
from exactreg.numbers.precision import working
from exactreg.progress import progress


@dataclass(frozen=True)
class Move:
    """The model after `step`, such as "- x" or "+ x", which is "" at the start."""

    step: str
    terms: tuple[str, ...]
    df_resid: int
    rss: Number
    criterion: Number


class Path(Printable, tuple[Move, ...]):
    """The models that a search passed through."""

    __slots__ = ()

    def _document(self) -> Document:
        from exactreg.reports.fits.selection import path

        return path(self)


class StepwiseFit(LeastSquaresFit):
    path: Path
    direction: str
    criterion: str

    def _document(self) -> Document:
        from exactreg.reports.fits.selection import stepwise

        return stepwise(self)


@dataclass(frozen=True)
class _Candidate:
    step: str
    subset: Subset
    score: ResidualSum


class _Criterion:
    """n log(RSS / n) + k p, where k is 2 or log n."""

    def __init__(self, name: str, sweeps: Sweeps, nobs: int) -> None:
        self.is_aic, self.sweeps, self.nobs = name == "aic", sweeps, nobs
        self.penalty = Fraction(2) if self.is_aic else real.evaluate(elementary.log, Fraction(nobs))

    def value(self, score: ResidualSum) -> Exact:
        spread = real.evaluate(elementary.log, score.rss / self.nobs)
        return self.nobs * spread + self.penalty * len(score.columns)

    def _fits_rounding(self, move: _Candidate) -> bool:
        sweeps = self.sweeps
        return bool(sweeps.pool.rounded_response and sweeps.subproblem(move.subset).rounded_response)

    def compare(self, first: _Candidate, second: _Candidate) -> int:
        a, b, n = first.score, second.score, self.nobs
        extra = len(a.columns) - len(b.columns)
        if not extra:
            return a.compare(b)
        if all(map(self._fits_rounding, (first, second))):
            return extra
        gap = n * (a.ball / b.ball).log() + extra * (2 if self.is_aic else arb(n).log())
        if gap > 0 or gap < 0:
            return 1 if gap > 0 else -1
        perfect = [not sign_or_tie(each.rss) for each in (a, b)]
        if any(perfect):  # Both criteria may be minus infinity: then the smaller model is better.
            return extra if all(perfect) else -1 if perfect[0] else 1
        if self.is_aic:
            return sign_or_tie(self.value(a) - self.value(b))
        return sign_or_tie((a.rss / b.rss) ** n * Fraction(n) ** extra - 1)


@takes_options
def stepwise(
    formula: str | ColumnLike,
    data: Data | MatrixLike | None = None,
    direction: str = "both",
    criterion: str = "aic",
    *,
    weights: str | ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> StepwiseFit:
    """Add or drop one term at a time while the "aic" or "bic" falls. The fit's `path` lists the steps.

    "forward" starts from no terms; "backward" and "both" start from all.
    """
    require_choice("direction", direction, ("both", "backward", "forward"))
    require_choice("criterion", criterion, ("aic", "bic"))
    options = Options(**keywords)
    problem = options.problem(formula, data, weights)
    if direction != "forward" and len(problem.rank.kept) >= problem.nobs:
        raise ExactregError(
            f"The full model has as many independent columns as rows ({problem.nobs:,}), so its "
            f'{criterion.upper()} is minus infinity. Use fewer terms, or direction="forward".'
        )
    with working(BITS), progress("Stepwise", unit=" steps") as advance:
        sweeps = Sweeps(problem)
        rule = _Criterion(criterion, sweeps, problem.nobs)
        start = () if direction == "forward" else sweeps.everything
        moves = [_Candidate("", start, sweeps.score(start))]
        while (move := _next_move(sweeps, moves[-1], direction, rule)) is not moves[-1]:
            moves.append(move)
            advance(1)
    path = Path(_step(sweeps, move, rule, options.working) for move in moves)
    chosen = sweeps.subproblem(moves[-1].subset)
    return StepwiseFit(chosen, options.working, path=path, direction=direction, criterion=criterion)


def _next_move(sweeps: Sweeps, now: _Candidate, direction: str, rule: _Criterion) -> _Candidate:
    """A tie goes to the first of: staying, the drops, the additions."""
    rank = len(now.score.columns)
    drops = [] if direction == "forward" else _drops(sweeps, now.subset)
    if idle := [move for move in drops if len(move.score.columns) == rank]:
        return idle[-1]
    additions = [] if direction == "backward" else _additions(sweeps, now.subset)
    useful = [move for move in additions if rank < len(move.score.columns) < rule.nobs]
    return min([now, *drops, *useful], key=cmp_to_key(rule.compare))


def _drops(sweeps: Sweeps, subset: Subset) -> list[_Candidate]:
    free = [term for term in subset if not sweeps.containing(term, subset)]
    smaller = [tuple(i for i in subset if i != term) for term in free]
    steps = (f"- {label}" for label in sweeps.labels(tuple(free)))
    return list(map(_Candidate, steps, smaller, sweeps.scores_within(subset, smaller)))


def _additions(sweeps: Sweeps, subset: Subset) -> list[_Candidate]:
    free = [i for i in sweeps.everything if i not in subset and sweeps.margins[i].issubset(subset)]
    larger = [tuple(sorted([*subset, i], key=lambda k: len(sweeps.terms[k].variables))) for i in free]
    steps = (f"+ {label}" for label in sweeps.labels(tuple(free)))
    return list(map(_Candidate, steps, larger, sweeps.scores_beyond(subset, larger)))


def _step(sweeps: Sweeps, move: _Candidate, rule: _Criterion, arithmetic: Arithmetic) -> Move:
    score = move.score
    value = -math.inf if is_zero(score.rss) else arithmetic.number(rule.value(score))
    df_resid = rule.nobs - len(score.columns)
    return Move(move.step, sweeps.labels(move.subset), df_resid, arithmetic.number(score.rss), value)
