"""What a step that is false or unreadable leaves in doubt for those after it."""

import re

from exactreg.proof.syntax.terms import Op
from exactreg.proofreading import failures
from exactreg.proofreading.asking import RANGE, Asker
from exactreg.proofreading.assumptions import hypothesis_of
from exactreg.proofreading.chains import Link
from exactreg.proofreading.checking import Outcome, check
from exactreg.proofreading.cues import Cue
from exactreg.proofreading.models import aliases, is_response, names_in

_FONTS = re.compile(r"\\(?:math[a-z]+|text[a-z]*|operatorname|mbox|boldsymbol|bm|bf|left)(?![a-z])|[\s{}]")
_ERROR_MOMENT = re.compile(
    r"(?:E|V|[Vv]ar|[Cc]ov)[(\[](?:\\(?:var)?epsilon|[euyY](?![a-z]))|\\sigma(?:\^2)?_i"
)
_CONDITIONING = re.compile(r"(?:\\mid|\\vert|\|)(?:(?!\\right)[^)\]])*")


def is_about_errors(ask: Asker, link: Link) -> bool:
    """Whether the left side is the response or the errors, given X or not."""
    name = ask.head(_CONDITIONING.sub("", ask.sides(link)[0]).strip())[1] or ""
    model = ask.meanings.model
    return is_response(model, name) or bool(
        {name, *aliases(model, name)} & {"eps", *ask.meanings.error_terms}
    )


def unsettle(ask: Asker, link: Link, why: str) -> str | None:
    """The name that opens this chain, which may mean something else from now on."""
    left, right = ask.sides(link)
    if link.previous or failures.is_number(right) or link.sign not in ("=", r"\sim"):
        return None
    if link.is_inline and link.cue == Cue.SUPPOSED:
        return None
    if is_about_errors(ask, link) and (link.sign != "=" or not RANGE.search(right) or "+" in right):
        ask.assumptions.other_law = f"Line {link.line} may have another model for the response."
    name, model = ask.head(left)[1] if link.sign == "=" else None, ask.meanings.model
    if not name or name in model.symbols or name in model.scope.dims:
        return None
    if not re.search(rf"{RANGE.pattern}|arg", right):  # These only restate it.
        ask.meanings.unsettle(
            name, f"Line {link.line} {why}, and may give {name} another meaning.", link.line
        )
    return name


def note_unread(ask: Asker, link: Link) -> None:
    """If the link is an assumption, and more than a range or what the model says already."""
    if not link.is_stated or link.previous or RANGE.search(link.right) or re.fullmatch("[ijlt]", link.left):
        return
    if check(ask.meanings.model, _CONDITIONING.sub("", ask.text(link)), ask.glance(), prove=False).holds:
        return
    reason = f"Line {link.line} assumes something that could not be read."
    if _ERROR_MOMENT.match(_FONTS.sub("", link.left)) or (
        link.sign == r"\sim" and is_about_errors(ask, link)
    ):
        ask.assumptions.other_law = reason  # It has no bearing on algebra.
    elif link.cue == Cue.ASSUMED:
        ask.assumptions.unread = reason
    else:
        ask.assumptions.doubt_for_now(reason)


def suppose(ask: Asker, link: Link, outcome: Outcome) -> None:
    """Keep a false equation that may be assumed. A displayed one is in doubt, so it proves nothing."""
    meanings, assumptions = ask.meanings, ask.assumptions
    if failures.has_chance(outcome):
        if link.is_stated:
            assumptions.other_law = f"Line {link.line} assumes other moments than the model has."
        return
    is_relevant = not link.is_inline or link.cue in (Cue.SOLVED, Cue.LET)
    if not (link.is_stated or (is_relevant and failures.is_solvable(outcome))):
        return
    if not (hypothesis := hypothesis_of(meanings.model, ask.text(link), link.line, link.is_stated)):
        note_unread(ask, link)
        return
    left, right = outcome.sides[:2]
    # A formula for an abbreviation is more likely a conclusion with a slip than an assumption.
    is_formula = left.op == Op.NAME and left.value in meanings.model.let and names_in([right], {})
    is_required = (
        link.cue == Cue.SOLVED and failures.is_zero(right) and hypothesis.names & meanings.own_symbols
    )
    if link.is_inline and not is_formula and (link.cue == Cue.ASSUMED or is_required):
        assumptions.assume(hypothesis._replace(is_stated=True))
    else:
        assumptions.allow(hypothesis)
