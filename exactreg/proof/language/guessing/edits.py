"""An edit of a text from lecture notes, and finding its place among the tokens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from exactreg.proof.language.scope import Token
from exactreg.proof.language.tokens import CLOSERS, RELATION_SIGNS

_ENDS_TERM = ("+", "-", ",", "end", "~", "|", *RELATION_SIGNS, *CLOSERS.values())


class Edit(NamedTuple):
    text: str
    guess: str = ""
    is_sure: bool = True
    once: bool = False  # A second time would undo it.


def inserted(text: str, insertions: Sequence[tuple[int, str]]) -> str:
    for place, piece in sorted(insertions, reverse=True):
        text = text[:place] + piece + text[place:]
    return text


def term_end(tokens: Sequence[Token], at: int) -> int:
    """The token that ends the product which holds token `at`."""
    depth = 0
    while tokens[at].kind != "end" and (depth or tokens[at].kind not in _ENDS_TERM):
        depth += (tokens[at].kind in CLOSERS) - (tokens[at].kind in CLOSERS.values())
        at += 1
    return at


def opener_of(tokens: Sequence[Token], at: int, kinds: Sequence[str]) -> int | None:
    """The nearest token of these kinds before `at`, outside any brackets that close before it."""
    depth = 0
    for place in range(at - 1, -1, -1):
        if not depth and tokens[place].kind in kinds:
            return place
        depth += (tokens[place].kind in CLOSERS.values()) - (tokens[place].kind in CLOSERS)
    return None


def start_of(text: str, token: Token) -> int:
    """Where a token starts, with the command that marks it as a word."""
    return token.start - len("\\operatorname{") * text[: token.start].endswith("\\operatorname{")
