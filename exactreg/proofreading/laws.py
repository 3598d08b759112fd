"""Notes that assume another mean or covariance for the response than their model has."""

import re

from exactreg.proof.language.model import Model
from exactreg.proof.syntax.spelling import spell_size
from exactreg.proof.syntax.terms import Op, Predicate, Term
from exactreg.proofreading.asking import Asker
from exactreg.proofreading.assumptions import normality_of
from exactreg.proofreading.chains import Link
from exactreg.proofreading.checking import Kind, Outcome, parsed
from exactreg.proofreading.cues import Cue, Shaped
from exactreg.proofreading.failures import is_zero
from exactreg.proofreading.models import aliases, is_response

# The covariance or the distribution of the errors or the response, as books write it.
_OF_ERRORS = re.compile(
    r"(?:[Vv]ar|[Cc]ov)?[^a-zA-Z]*(?:[a-z]{2,12}[^a-zA-Z]+)*?(?:\w*epsilon|[yYue])\b(?!_)"
)


def changed_law(link: Link, outcome: Outcome, ask: Asker) -> str | None:
    """Takes up an assumption such as Var(y) = sigma^2 V, and says what it did."""
    meanings = ask.meanings
    if link.cue != Cue.ASSUMED or link.previous or len(meanings.model.scope.randoms) != 1:
        return None
    [name] = meanings.model.scope.randoms
    missing = outcome.missing or ""
    is_covariance = link.sign == r"\sim" or re.search("[Vv]ar(?!e)|[Cc]ov", link.left)
    if re.fullmatch("[A-ZΓ-Ω]", missing) and is_covariance and _OF_ERRORS.search(link.left):
        size = spell_size(meanings.model.symbols[name].shape[0])
        meanings.describe(Shaped(missing, (size, size), ("positive definite",)), link.line)
        meanings.declare_described(missing)
        outcome = parsed(meanings.model, ask.text(link))
    elif outcome.kind != Kind.FALSE:
        return None
    model = meanings.model
    moments = _moments(outcome, model, {"eps", *meanings.error_terms})
    if not moments or any(map(model.scope.is_random, moments.values())):
        return None
    for moment, term in moments.items():
        meanings.assume_moment(name, moment, term, link.line)
    assumptions = ask.assumptions
    if link.sign == r"\sim":
        assumptions.normality = assumptions.normality or normality_of(model, link.line)
    assumptions.other_law = f"The moments that line {link.line} assumes may not be meant here."
    return " ".join(meanings.laws[name, moment] for moment in moments)


def _moments(outcome: Outcome, model: Model, errors: set[str]) -> dict[str, Term]:
    """What a statement says of the mean and the covariance of the whole response."""
    if not outcome.claim:
        return {}
    predicate, (subject, *values) = outcome.claim.goals[0]
    if predicate == Predicate.GAUSSIAN:
        moments = dict(zip(("mean", "cov"), values))
    elif predicate == Predicate.EQUAL and subject.op in (Op.E, Op.VAR):
        moments, subject = {"mean" if subject.op == Op.E else "cov": values[0]}, subject.operands[0]
    else:
        return {}
    if subject.op != Op.NAME or any(node.op in (Op.E, Op.VAR, Op.COV) for v in values for node in v.walk()):
        return {}
    if is_response(model, subject.value):
        return moments
    is_centred = "mean" not in moments or is_zero(moments.pop("mean"))
    return moments if is_centred and errors & {*aliases(model, subject.value)} else {}
