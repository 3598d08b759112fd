"""One piece of mathematics in a derivation: how it is shown, and what it claims."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, get_args

from exactreg.derivation.parts import AsTyped, Chain, Line, Side, Sign
from exactreg.derivation.wording import starts_with_sign
from exactreg.errors import ExactregError
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.parser import Parser
from exactreg.proof.language.scope import Token
from exactreg.proof.language.splitting import statement_parts
from exactreg.proof.language.tokens import STATEMENTS
from exactreg.proof.syntax.terms import DISTRIBUTIONS, OPTIMA, Statement, Term

_SIGNS: dict[str, Sign] = {sign: sign for sign in get_args(Sign)}
_APART = r"(?:\\q?quad\s*)*\\(?:text|mbox)\{\s*and\s*\}(?:\s*\\q?quad)*|\sand\s|[,;]\s*(?:\\q?quad\s*)+"
_LINKING = r"[(){}\[\]]|[<>!=]=|[=<>≤≥≠∼]|(?<=\s)~(?=\s)|\\(?:[lg]eq?|neq?|sim)(?![A-Za-z])"


class Reading(NamedTuple):
    """`last` is the text of the last side, where a chain can go on from it."""

    shown: Term | Statement | AsTyped | Chain
    claims: Sequence[str] = ()
    last: str | None = None


def read(text: str, scope: Claim) -> Reading:
    """An expression, a statement in words, or a Chain of relations in the order written."""
    own = replace(scope, namespace=scope.namespace.without())
    parser = Parser(text, own.namespace, is_goal=True)
    tokens = parser.tokens
    signs = [token for token in tokens if token.kind in _SIGNS]
    if signs[1:] and signs[-1].kind == "~":
        return _ending_in_a_law(text, signs[-1], scope)
    is_worded = tokens[0].kind == "call" and tokens[0].text in STATEMENTS
    if not (signs or is_worded or any(token.kind in ("⊥", "⫫") for token in tokens)):
        return Reading(_as_typed(parser.term(), own, parser, scope))
    statements = parser.statements()
    first = statements[0]
    if is_worded or not signs or first.predicate in (*DISTRIBUTIONS, *OPTIMA):
        shown = _as_typed(first, own, parser, scope)
        if is_worded or not signs:
            return Reading(shown, [text])
        assert not isinstance(shown, Term)
        is_turned = first.predicate in OPTIMA and tokens[0].kind != "optimum"
        line = Line(_SIGNS[signs[-1].kind], Side(shown, not is_turned), ())
        return Reading(Chain(Side(shown, is_turned), [line]), [text])
    links = [each.sides[:: -1 if "<" in sign.kind else 1] for each, sign in zip(statements, signs)]
    terms = [links[0][0], *(right for _, right in links)]
    texts = [
        text[start:end]
        for start, end in zip([0, *(sign.end for sign in signs)], [*(_start(text, s) for s in signs), None])
    ]
    sides = [_side(term, each, own, parser, scope) for term, each in zip(terms, texts)]
    lines = [Line(_SIGNS[sign.kind], side, ()) for sign, side in zip(signs, sides[1:])]
    # A bare I or 0 has its size only here, so it is handed on with that size.
    return Reading(
        Chain(sides[0], lines),
        [text],
        texts[-1] if _stands_alone(texts[-1], terms[-1], scope) else own.worded(terms[-1]),
    )


def formulas_in(text: str) -> list[str]:
    """The formulas that stand side by side, as in a = b, c = d, or with \\quad between."""
    found = [each for run in re.split(_APART, text) for each in statement_parts(run) if each]
    # What starts with a quantifier or a sign goes on from the formula before it.
    if any(
        re.match(r"for\b|\\forall|∀|[ijl]\s*=\s*1\s*$", each) or starts_with_sign(each) for each in found[1:]
    ):
        return [text]
    return found or [text]


def links_in(text: str) -> list[str]:
    """A text such as "a = b <= c", cut before each sign that is outside brackets."""
    cuts, depth = [0], 0
    for found in re.finditer(_LINKING, text):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if not depth and found[0] not in "()[]{}" and text[cuts[-1] : found.start()].strip(" &=<>!"):
            cuts.append(found.start())
    if re.search(r"\bfor\b|\\forall|∀|\\[lc]?dots|…|\.\.\.", text):
        return [text]
    return [text[start:end].strip(" &") for start, end in zip(cuts, [*cuts[1:], None])]


def _start(text: str, sign: Token) -> int:
    """A command such as \\geq leaves its sign at its own last letter."""
    return text.rindex("\\", 0, sign.end) if text[sign.start].isalpha() else sign.start


def _stands_alone(text: str, term: Term, scope: Claim) -> bool:
    with suppress(ExactregError):
        parser = Parser(text, scope.namespace.without(), is_goal=True)
        return parser.term() == term and not any(t.kind == "bare" or t.text == "0" for t in parser.tokens)
    return False


def _side(term: Term, text: str, own: Claim, parser: Parser, scope: Claim) -> Term | AsTyped:
    """Each side keeps its own typed forms. Otherwise a function's definition would read Q(a) = Q(a)."""
    if own.typed == scope.typed and not parser.indices.memberships():
        return term
    alone = replace(scope, namespace=scope.namespace.without())
    try:
        Parser(text, alone.namespace, is_goal=True).term(term.shape)
    except ExactregError:
        alone = own
    shown = _as_typed(term, alone, parser, scope)
    assert not isinstance(shown, Statement)
    return shown


def _as_typed(item: Term | Statement, own: Claim, parser: Parser, scope: Claim) -> Term | Statement | AsTyped:
    memberships = own.namespace.memberships = parser.indices.memberships()
    if own.typed == scope.typed and not memberships:
        return item
    return AsTyped(item, replace(own, given=(*memberships, *own.given)))


def _ending_in_a_law(text: str, sign: Token, scope: Claim) -> Reading:
    """As in t = b/se ~ t(n-k)."""
    cut = _start(text, sign)
    before = read(text[:cut], scope)
    if before.last is None:
        raise ExactregError("State one distribution at a time.")
    law = read(f"{before.last} {text[cut:]}", scope)
    assert isinstance(before.shown, Chain) and isinstance(law.shown, Chain)
    lines = [*before.shown.lines, *law.shown.lines]
    return Reading(Chain(before.shown.start, lines), [*before.claims, *law.claims])


def bare(item: object) -> object:
    return item.item if isinstance(item, AsTyped) else item
