"""What else may be meant by a text from lecture notes that reads as it stands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from exactreg.proof.language.guessing import customs
from exactreg.proof.language.guessing.edits import Edit, inserted, start_of, term_end
from exactreg.proof.language.parser import Parser
from exactreg.proof.language.scope import Scope, Token

_LOSS = r"∂(?:\^\{?2\}?)?\s*(?P<loss>RSS|SSE|SSR|rss)\s*\}\{\s*∂\s*(?P<by>β_hat|β|b)(?![a-z])"


def alternatives(text: str, parser: Parser, scope: Scope) -> Iterator[Edit]:
    tokens = parser.tokens
    if insertions := _longer_moments(text, tokens, of_sums=False):
        yield Edit(inserted(text, insertions), "E as reaching to the end of its term")
    yield from _longer_sums(text, parser)
    yield from _longer_derivatives(text, tokens)
    for token in tokens:
        if (
            token.kind == "Σ"
            and "≠" in token.indices
            and (second := token.indices[-1]) in parser.indices.free
        ):
            edited = inserted(text, [(token.start, f"∑_{{{second}}} ")])
            yield Edit(edited, f"a sum over {token.indices} as one over both")
    if re.search(r"\bM\^(?:0|\{0\})", text) and scope.find("C"):
        yield Edit(re.sub(r"\bM\^(?:0|\{0\})", "C ", text), "M^0 as C", is_sure=False)
    named = [token for token in tokens if token.kind in ("name", "defined")]
    for name in dict.fromkeys(token.text for token in named):
        other = customs.otherwise(name, scope)
        if other and all(scope.find(each) for each in re.findall("[a-z]{3}$", other)):
            edited = text
            for token in reversed([token for token in named if token.text == name]):
                subscript = f"_{token.indices}" if token.indices else ""
                edited = f"{edited[: token.start]} {other}{subscript} {edited[token.end :]}"
            yield Edit(edited, f"{name} as {other}", is_sure=False, once=True)


def likelier(text: str, tokens: Sequence[Token], scope: Scope) -> Iterator[Edit]:
    """What is meant instead. In books, E(a - b)^2 is the mean of a square, and ∂RSS/∂β is not zero."""
    if insertions := _longer_moments(text, tokens, of_sums=True):
        yield Edit(inserted(text, insertions))
        return
    found = re.search(_LOSS, text)
    if found and scope.model in ("simple", "standard") and not scope.definition(found["loss"], ""):
        by = found["by"]
        loss = f"sum((y_i - {by}_0 - {by}_1*x_i)^2)" if scope.model == "simple" else f"(‖y - X*{by}‖^2)"
        edited = text[: found.start("loss")] + loss + text[found.end("loss") :]
        yield Edit(edited, f"{found['loss']} as a function of {by}", is_sure=False)


def _longer_derivatives(text: str, tokens: Sequence[Token]) -> Iterator[Edit]:
    """The brackets after ∂/∂a may have been left out."""
    starts = [at for at in range(len(tokens) - 3) if [t.kind for t in tokens[at : at + 3]] == ["∂", "}", "{"]]
    for at in starts[:1] if not starts[1:] else ():
        first = term_end(tokens, at + 3) + 1
        end = near = term_end(tokens, min(first, len(tokens) - 1))
        while tokens[end].kind in ("+", "-"):
            end = term_end(tokens, end + 1)
        if end > near:
            places = start_of(text, tokens[first]), start_of(text, tokens[end])
            yield Edit(inserted(text, list(zip(places, "()"))), "a derivative as reaching past + and -")


def _longer_moments(text: str, tokens: Sequence[Token], of_sums: bool) -> list[tuple[int, str]]:
    """Brackets that take each E(...) to the end of its term."""
    insertions = []
    for at, token in enumerate(tokens):
        if token[:2] == ("call", "E") and tokens[at + 1].kind == "(":
            close = first = term_end(tokens, at + 2)
            while tokens[close].kind in ("+", "-"):
                close = term_end(tokens, close + 1)
            if tokens[close].kind != ")" or tokens[close + 1].kind not in ("power", "(", "'"):
                continue
            end = term_end(tokens, close + 1)
            has_moment = any(each[:2] == token[:2] and each is not token for each in tokens[close:end])
            is_apart = has_moment and tokens[close + 1].kind != "(" and tokens[close + 2].kind != "("
            if (
                (close > first) == of_sums
                and not is_apart
                and end > close + 1 + (tokens[close + 1].kind == "'")
            ):
                insertions += [(tokens[at + 1].start, "["), (start_of(text, tokens[end]), "]")]
    return insertions


def _longer_sums(text: str, parser: Parser) -> Iterator[Edit]:
    """Where an index is left over after a sum, its brackets were probably left out."""
    tokens, insertions = parser.tokens, []
    for at, token in enumerate(tokens):
        letter = token.indices or "i"
        if token.kind != "Σ" or letter not in parser.indices.free:
            continue
        first = at + 1 + (tokens[at + 1].kind == "upper")
        end = last = term_end(tokens, first)
        while tokens[end].kind in ("+", "-"):
            start, end = end, term_end(tokens, end + 1)
            if any(each.kind == "Σ" for each in tokens[start:end]):
                break
            last = end
        if any(letter in each.indices for each in tokens[term_end(tokens, first) : last]):
            insertions += [(start_of(text, tokens[first]), "("), (start_of(text, tokens[last]), ")")]
    if insertions:
        yield Edit(inserted(text, insertions), "a sum as reaching past + and -")
