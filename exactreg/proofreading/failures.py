"""What to call a step that is false as it was read. Any innocent explanation makes it less than wrong."""

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from exactreg.proof.language.model import Model
from exactreg.proof.syntax.terms import LAWS, MOMENTS, Op, Statement, Term
from exactreg.proofreading.assumptions import Assumptions, Hypothesis, hypothesis_of
from exactreg.proofreading.chains import Link
from exactreg.proofreading.checking import Outcome
from exactreg.proofreading.cues import Cue
from exactreg.proofreading.meanings import Meanings
from exactreg.proofreading.models import names_in

# Whether the step holds on every instance tried, in a model and under more hypotheses.
# It is None if there was no instance.
Retry = Callable[[Model, Sequence[Statement]], bool | None]

_ESTIMATES = {"standard": "beta = b", "simple": "beta0 = b0, beta1 = b1"}
_LAYOUT = re.compile(
    r"\\(?:begin|end)\{\w+\*?\}(?:\{[lcr| ]+\})?|\\(?:d?frac|left|right|cdot|times|sqrt|quad)|\\\\"
)
_LARGE_NUMBER = re.compile(r"\d\.\d|(?<![\d_^])(?<![_^]\{)(?!12\b)\d{2,}")
_ROUNDING = 20  # A rounded result may be off by one part in so many.


def is_number(latex: str) -> bool:
    """Whether a side holds no name."""
    return not re.search(r"[^\W\d_]", _LAYOUT.sub("", latex))


def is_zero(term: Term) -> bool:
    return term.op == Op.ZEROS or (term.op == Op.NUMBER and term.value == 0)


def has_chance(outcome: Outcome) -> bool:
    claim = outcome.claim
    return claim is not None and (
        any(goal.predicate in LAWS for goal in claim.goals)
        or any(node.op in MOMENTS for node in claim.reachable(outcome.sides))
    )


def fixed_moments(outcome: Outcome) -> list[Term]:
    """The moments that it takes of something that the model holds fixed."""
    claim = outcome.claim
    moments = (node for node in claim.reachable(outcome.sides) if node.op in MOMENTS) if claim else ()
    return [node for node in moments if claim and not all(map(claim.is_random, node.operands))]


def beside_the_point(link: Link, outcome: Outcome) -> str | None:
    """Why a failure says nothing at all against the step."""
    if any(node.op != Op.E for node in fixed_moments(outcome)):
        return (
            "It takes a variance of something that is fixed in the model, so it may mean that of the sample."
        )
    sides = link.left, link.right
    if all(map(is_number, sides)):
        example = outcome.verdict.counterexample if outcome.verdict is not None else None
        if example and "." in link.left + link.right:
            pairs = (pair for rows in zip(*example.sides) for pair in zip(*rows))
            # A sum that should cancel is judged by the size of its terms.
            terms = re.findall(r"\d+(?:\.\d+)?", link.left + " " + link.right)
            least = max(map(float, terms)) if any(map(is_zero, outcome.sides)) else 0
            if all(
                abs(Fraction(a) - Fraction(b)) * _ROUNDING <= max(abs(Fraction(a)), least) for a, b in pairs
            ):
                return "The sides agree only roughly, as rounded numbers do."
    elif any(_LARGE_NUMBER.search(side) or (is_number(side) and r"\begin" in side) for side in sides):
        return "It seems to be about particular data, which the model does not have."
    return None


def may_be_condition(link: Link, outcome: Outcome) -> str | None:
    """Why the step may be something other than a claim that follows."""
    claim, sides = outcome.claim, outcome.sides[:2]
    if link.is_stated and not link.previous:
        return "The words before it suggest an assumption."
    if len(link.chain) == 1:
        return "It stands alone, so it may be an assumption, or an equation that is being solved."
    if link.follows_words:
        return "Words stand between it and the side before it, so it may go on from something else."
    if link.sign == r"\sim":
        return None
    if any(map(is_zero, sides)):
        return "One side is zero, so it may be a condition that is being solved."
    if is_number(link.left) != is_number(link.right):
        return "One side is a number, so it may be a condition, or a value in an example."
    opening = sides[:1] if link.previous else sides  # A symbol at the end of a chain is its result.
    if claim and any(_is_free(side, claim.symbols.keys() | set(claim.dims)) for side in opening):
        return "One side is a free symbol, so it may be an assumption, or a solution."
    if link.sign != "=" and not any(each.sign == "=" for each in link.chain[: link.chain.index(link)]):
        return "An inequality may be an assumption."
    if not link.previous and (link.cue == Cue.SOLVED or link.relation.implied):
        return "It opens a chain that may follow from an equation that is being solved."
    return None


def is_solvable(outcome: Outcome) -> bool:
    """Whether a false equation could be a condition: it has a parameter, or a constant side."""
    claim = outcome.claim
    if not claim:
        return False
    if _has_derivative(outcome):
        return any(map(is_zero, outcome.sides))
    data = {"X", "x", "sigma", *(symbol.name for symbol in claim.randoms)}
    has_parameter = names_in(outcome.sides, {}) & claim.symbols.keys() - data
    return bool(has_parameter) or any(not names_in([side], {}) for side in outcome.sides)


def _has_derivative(outcome: Outcome) -> bool:
    return any(node.op == Op.DIFF for side in outcome.sides for node in side.walk())


def _is_free(side: Term, symbols: set[str]) -> bool:
    """Whether it is one symbol, or one of its entries."""
    if side.op == Op.MUL and any(node.op in (Op.ROW, Op.SPAN) for node in side.walk()):
        names = [each for each in side.operands if each.op == Op.NAME]
        selects = all(node.op in (Op.ROW, Op.SPAN, Op.TRANSPOSE, Op.NAME, Op.MUL) for node in side.walk())
        return selects and len(names) == 1 and names_in([side], {}) <= symbols and _is_free(names[0], symbols)
    return side.op == Op.NAME and side.value in symbols


def doubts(
    link: Link, outcome: Outcome, meanings: Meanings, assumptions: Assumptions
) -> Iterator[str | None]:
    """Reasons to think that the step was not read as it was meant."""
    yield outcome.doubt
    yield None if outcome.is_sure else "Books differ on how some of it is read."
    yield assumptions.unread or assumptions.unread_here or assumptions.unread_now
    written = meanings.written(outcome.sides)
    yield from (meanings.doubts.get(name) for name in sorted(written))
    if has_chance(outcome) or "eps" in written:
        yield assumptions.other_law
    if fixed_moments(outcome):
        yield "It takes the mean of something that is fixed in the model, and may be random in the notes."
    if claim := outcome.claim:
        for node in claim.reachable(outcome.sides):
            if node.op == Op.DIFF and node.operands[1].value not in claim.names_in(node.operands[:1]):
                yield f"As it was read, the function does not depend on {node.operands[1].value}."


def excuse(model: Model, assumptions: Assumptions, retry: Retry) -> tuple[list[Hypothesis], str | None]:
    """Earlier equations under which the step holds, or else a doubt if an assumption could not be tried."""
    stated = [each for each in assumptions.possible if each.is_stated]
    others = [each for each in assumptions.possible if not each.is_stated]
    trials = [[each] for each in (*reversed(stated), *reversed(others))]
    trials += [each[-2:] for each in (stated, others) if len(each) > 1]
    standing = [statement for each in assumptions.standing for statement in each.statements]
    doubt = None
    for trial in trials:
        holds = retry(model, [*standing, *(statement for each in trial for statement in each.statements)])
        if holds:
            return trial, None
        if holds is None and trial[0].is_stated and len(trial) == 1:
            doubt = doubt or f"It could not be tried under what line {trial[0].line} assumes."
    return [], doubt


def other_meaning(outcome: Outcome, meanings: Meanings, retry: Retry) -> str | None:
    written = meanings.written(outcome.sides)
    for name, former in meanings.formers.items():
        if name in written and retry(former.model, ()):
            return f"It holds if {name} means what it did before line {former.line}."
    return None


def holds_at_estimates(outcome: Outcome, model: Model, retry: Retry) -> bool:
    """Authors often leave off the hats while they solve for the coefficients."""
    names = names_in(outcome.sides, {})
    written = names_in(outcome.sides, {name: term for name, term in model.let.items() if name != "eps"})
    if _has_derivative(outcome) and not any(map(is_zero, outcome.sides)):
        return False  # Every slip of sign or factor in a gradient vanishes there.
    if "eps" in names or has_chance(outcome) or not {"beta", "beta0", "beta1"} & written:
        return False
    found = (text for text in _ESTIMATES.get(model.scope.model or "", "").split(", ") if text)
    hypotheses = [hypothesis_of(model, text, 0, False) for text in found]
    statements = [statement for each in hypotheses if each for statement in each.statements]
    return bool(statements and retry(model, statements))
