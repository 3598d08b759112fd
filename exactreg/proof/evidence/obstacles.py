"""Saying why a claim has no instance, or none of ordinary sizes."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from exactreg.proof.evidence.evaluation import extent
from exactreg.proof.evidence.sampler import UnmetError
from exactreg.proof.evidence.values import OversizedError, UndefinedError
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.spelling import spell, spell_size
from exactreg.proof.language.terms import ONE, SCALAR, Op, Size, Term, dimension

Failure = tuple[UnmetError | UndefinedError, dict[str, int]]  # What stopped a draw, and at which sizes.
_FEWEST_FAILURES = 5  # So many singular draws are no accident.


def confinement(found: Sequence[dict[str, int]], failures: Sequence[Failure]) -> str | None:
    """An equation between sizes that held in every instance, where other sizes left an inverse undefined."""
    singular = [
        dims
        for error, dims in failures
        if isinstance(error, UndefinedError) and error.term.op in (Op.INV, Op.DIV)
    ]
    for left, right in combinations([*map(dimension, found[0]), ONE], 2):
        kept = [extent(left, dims) == extent(right, dims) for dims in (*found, *singular)]
        if all(kept[: len(found)]) and kept.count(False) >= _FEWEST_FAILURES:
            return f"{spell_size(left)} = {spell_size(right)}"
    return None


def explain(claim: Claim, failures: Sequence[Failure]) -> tuple[str, bool]:
    """A sentence, and whether the cause is an inverse or a quotient that never existed."""
    errors = [error for error, _ in failures]
    if oversized := [error for error in errors if isinstance(error, OversizedError)]:
        return str(oversized[0]), False
    if undefined := [error for error in errors if isinstance(error, UndefinedError)]:
        term = Counter(error.term for error in undefined).most_common(1)[0][0]
        if term.op not in (Op.INV, Op.DIV):
            return next(str(error) for error in undefined if error.term == term), False
        tried = [dims for error, dims in failures if isinstance(error, UndefinedError)]
        return _missing(claim, term, tried), True
    if unmet := [error for error in errors if isinstance(error, UnmetError)]:
        hypothesis = spell(max(unmet, key=lambda error: error.progress).hypothesis)
        return f"No instance was found in which {hypothesis} holds along with the other hypotheses.", False
    return "The time ran out before any instance was evaluated.", False


def _missing(claim: Claim, term: Term, tried: Sequence[dict[str, int]]) -> str:
    operand = term.operands[-1]
    if operand.shape == SCALAR:
        return f"The divisor {spell(operand)} was zero in every instance of the hypotheses that was tried."
    side = operand.shape[0]
    for bound in _rank_bounds(claim, operand):
        if all(extent(bound, dims) < extent(side, dims) for dims in tried):
            size = spell_size(side)
            return (
                f"{spell(term)} does not exist: {spell(operand)} is {size} by {size} "
                f"but its rank is at most {spell_size(bound)} < {size}."
            )
    return f"{spell(operand)} was singular in every instance of the hypotheses that was tried."


def _rank_bounds(claim: Claim, term: Term) -> list[Size]:
    """The sides of all the factors of a product."""
    bounds: list[Size] = []
    pending, opened = [term], set()
    while pending:
        factor = pending.pop()
        bounds += factor.shape
        if factor.op == Op.NAME and factor.value in claim.let and factor.value not in opened:
            opened.add(factor.value)
            pending.append(claim.let[factor.value])
        elif factor.op in (Op.MUL, Op.DIV, Op.NEG, Op.TRANSPOSE, Op.PINV):
            pending += [operand for operand in factor.operands if operand.shape != SCALAR]
    return bounds
