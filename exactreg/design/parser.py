"""Text to a syntax tree, with R's precedence. Nothing is ever evaluated as Python."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from exactreg.data.variables import double_label
from exactreg.design.limits import MAX_DEPTH, MAX_LENGTH
from exactreg.design.syntax import WORDS, Kind, Node, is_word
from exactreg.errors import ExactregError, error_at
from exactreg.numbers.text import parse_number

NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_TOKEN = re.compile(
    rf"""(?P<number>{NUMBER})(?:L\b)?
      | (?P<word>(?:[A-Za-z][A-Za-z0-9.]*+::)?(?:[A-Za-z0-9_.]|[^\x00-\x7f\s])++)
      | (?P<name>`(?:[^`\\]|\\.)*+`)
      | (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')
      | (?P<sign>%in%|%/?%|\*\*|[<>=!]=|[-+*/^:~|&!<>=(),\[\]])
      | (?P<other>\S)""",
    re.VERBOSE | re.DOTALL,
)
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_SPECIAL = ("%in%", "%%", "%/%")
_LEVELS = (("~",), ("|",), ("&",), (), COMPARISONS, ("+", "-"), ("*", "/"), _SPECIAL, (":",), (), ("^",))
_INFIX = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs}
_PREFIX = {"!": _INFIX["<"], "+": _INFIX["^"], "-": _INFIX["^"]}
_BACKTICKS = "A name with spaces or symbols goes in `backticks`."


class _Token(NamedTuple):
    kind: str  # An operator or bracket is its own kind.
    text: str
    start: int
    end: int


def parse(source: str) -> Node:
    """The tree of a formula or of an expression.

    >>> print(parse("y~I(x**2/2.0)+`a b`"))
    y ~ I(x^2/2) + `a b`
    """
    if not isinstance(source, str):
        raise ExactregError(f"A formula is text such as 'y ~ x', not {type(source).__name__}.")
    if len(source) > MAX_LENGTH:
        raise ExactregError(f"The formula is longer than the limit of {MAX_LENGTH:,} characters.")
    return _parsed(source)


@lru_cache(maxsize=32)
def _parsed(source: str) -> Node:
    """A loop often fits one formula to many sets of data. No tree is changed once it is made."""
    parser = _Parser(source)
    tree = parser.expression()
    parser.expect("end", "an operator such as +")
    return tree


def has_instruments(formula: str) -> bool:
    """A bar within brackets, as in I(a | b), is no bar between the terms and their instruments."""
    if "|" not in formula:
        return False
    tree = parse(formula)
    return tree.is_chain("~") and tree.args[-1].is_chain("|")


def _token(match: re.Match[str]) -> _Token:
    kind, text = str(match.lastgroup), match[match.lastgroup or 0]
    if kind == "sign":
        kind = text = "^" if text == "**" else text
    elif kind in ("name", "string"):
        text = re.sub(r"\\([\\`'\"])", r"\1", text[1:-1])
    elif kind == "other" or (kind == "word" and not is_word(text.replace("::", "."))):
        if text in ("`", "'", '"'):
            raise error_at(f"This {text} is never closed.", match.string, *match.span())
        advice = "Name a column alone, as x and not d$x. " * (text == "$") + _BACKTICKS
        raise error_at(f"Unexpected {text[:40]!r}. {advice}", match.string, *match.span())
    return _Token(kind, text, *match.span())


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens = map(_token, _TOKEN.finditer(source))
        self.last = _Token("end", "", len(source), len(source))
        self.next = next(self.tokens, self.last)
        self.open = 0

    def take(self) -> _Token:
        token, self.next = self.next, next(self.tokens, self.last)
        return token

    def unexpected(self, token: _Token, wanted: str) -> ExactregError:
        found = "the end" if token.kind == "end" else repr(token.text[:40])
        hint = f" {_BACKTICKS}" if token.kind in ("word", "number") else ""
        return error_at(f"Expected {wanted}, but found {found}.{hint}", self.source, token.start, token.end)

    def expect(self, kind: str, wanted: str) -> _Token:
        if self.next.kind != kind:
            raise self.unexpected(self.next, wanted)
        return self.take()

    def check_depth(self, depth: int, start: int) -> None:
        if depth > MAX_DEPTH:
            message = f"The formula is nested beyond the limit of {MAX_DEPTH} levels."
            raise error_at(message, self.source, start)

    def branch(
        self, kind: Kind, text: str, start: int, end: int, args: Sequence[Node], signs: Sequence[str] = ()
    ) -> Node:
        # A chain is evaluated as a balanced tree, so it counts as deep as that tree.
        depth = max((arg.depth for arg in args), default=0) + max(1, len(signs).bit_length())
        self.check_depth(depth, start)
        return Node(kind, text, start, end, tuple(args), tuple(signs), depth)

    def expression(self, lowest: int = 0) -> Node:
        self.check_depth(self.open, self.next.start)
        self.open += 1
        node = self.operand()
        while self.next.kind == "[":
            self.take()
            end, args = self.arguments("]")
            node = self.branch("call", "[", node.start, end, [node, *args])
        while (level := _INFIX.get(self.next.kind, -1)) >= lowest:
            args, signs = [node], list[str]()
            while _INFIX.get(self.next.kind) == level and not (signs and signs[0] in _SPECIAL):
                signs.append(self.take().text)
                args.append(self.expression(level if signs[0] == "^" else level + 1))
            node = self.branch("chain", "", node.start, args[-1].end, args, signs)
        self.open -= 1
        return node

    def operand(self) -> Node:
        kind, text, start, end = token = self.take()
        if kind in _PREFIX:
            inner = self.expression(_PREFIX[kind])
            return self.branch("prefix", text, start, inner.end, [inner])
        if kind == "(":
            inner = self.expression()
            return self.branch("brackets", "", start, self.expect(")", "a closing bracket").end, [inner])
        if kind == "number":
            return Node("number", self.number(token), start, end)
        if kind == "string":
            return Node("string", text, start, end)
        if kind == "word" and self.next.kind == "(":
            return self.call(token)
        if kind == "[":
            # A list, as patsy's users write levels.
            return self.branch("call", "c", start, *self.arguments("]"))
        if kind in ("word", "name"):
            return Node("dot" if (kind, text) == ("word", ".") else "name", text, start, end)
        raise self.unexpected(token, "a name, a number or a bracket")

    def number(self, token: _Token) -> str:
        """R's spelling of the literal, unless that would round it."""
        try:
            value = parse_number(token.text)
            label = double_label(value)
            return label if parse_number(label) == value else token.text
        except ExactregError as error:
            raise error_at(str(error), self.source, token.start, token.end) from None

    def call(self, function: _Token) -> Node:
        self.take()
        end, args = self.arguments(")")
        # The name of a contrast or of a function is no column.
        for position, arg in enumerate(args[1:], 1):
            is_option = function.text == "C" or (function.text, position) == ("reorder", 2)
            value = arg.args[0] if arg.kind == "keyword" else arg
            if value.kind == "name" and (is_option or (arg.kind, arg.text) == ("keyword", "FUN")):
                value.kind = "word"
        return self.branch("call", function.text, function.start, end, args)

    def arguments(self, closing: str) -> tuple[int, list[Node]]:
        """Where a list of arguments ends, and the arguments."""
        args: list[Node] = []
        while self.next.kind == "," if args else self.next.kind != closing:
            if args:
                self.take()
                if self.next.kind == ",":  # R leaves an argument out so.
                    args.append(Node("word", "", self.next.start, self.next.end))
                    continue
            arg = self.expression()
            if arg.kind == "name" and self.next.kind == "=":
                self.take()
                value = self.expression()
                if value.kind == "name" and self.source[value.start : value.end] in WORDS:
                    value.kind = "word"
                arg = self.branch("keyword", arg.text, arg.start, value.end, [value])
            args.append(arg)
        return self.expect(closing, "a closing bracket").end, args
