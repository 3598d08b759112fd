"""The syntax tree of a formula, and its text as R writes it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from exactreg.design.limits import MAX_POWER
from exactreg.errors import ExactregError, error_at
from exactreg.numbers.text import parse_number

Kind = Literal["name", "dot", "pi", "number", "string", "call", "keyword", "brackets", "prefix", "chain"]

_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA|\.|\.\.\.|\.\.[0-9]+"
)
_TIGHT = ("^", ":", "/")


@dataclass(frozen=True, eq=False)
class Node:
    """A piece of a formula and its place there.

    Operators of one precedence form a flat chain, so that a long sum is not a deep tree.
    """

    kind: Kind
    text: str
    start: int
    end: int
    args: tuple["Node", ...] = ()
    operators: tuple[str, ...] = ()
    depth: int = 0

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def is_call(self, *names: str) -> bool:
        return self.kind == "call" and self.text in names

    def is_chain(self, *operators: str) -> bool:
        return self.kind == "chain" and self.operators[0] in operators

    @property
    def short(self) -> str:
        text = str(self)
        return text if len(text) <= 80 else text[:77] + "..."

    def __str__(self) -> str:
        parts = [str(arg) for arg in self.args]
        match self.kind:
            case "name":
                return quoted(self.text)
            case "string":
                return '"' + re.sub(r'(["\\])', r"\\\1", self.text) + '"'
            case "call" | "brackets":
                return f"{self.text}({', '.join(parts)})"
            case "keyword":
                # An option's value is a word of the language, such as TRUE, and not a column.
                return f"{self.text} = {self.args[0].text if self.args[0].kind == 'name' else parts[0]}"
            case "chain":
                signs = (sign if sign in _TIGHT else f" {sign} " for sign in self.operators)
                return parts[0] + "".join(sign + part for sign, part in zip(signs, parts[1:]))
        return self.text + "".join(parts)


def is_word(text: str) -> bool:
    """Whether the text has the letters of a name: those of a Python identifier, and dots."""
    return text.replace(".", "_").isidentifier()


def quoted(name: str) -> str:
    """The name, in backticks if R needs them."""
    if is_word(name) and not re.match(r"_|\.[0-9]", name) and not _RESERVED.fullmatch(name):
        return name
    return "`" + re.sub(r"([`\\])", r"\\\1", name) + "`"


class Checker:
    """Checks the arguments of calls, and points at faults in the text `source`."""

    source: str

    def error(self, message: str, node: Node) -> ExactregError:
        return error_at(message, self.source, node.start, node.end)

    def argument(self, call: Node) -> Node:
        if len(call.args) > 1 or call.args[0].kind == "keyword":
            raise self.error(f"{call.text}() takes one argument, without a name.", call.args[-1])
        return call.args[0]

    def degree(self, call: Node) -> int:
        """The degree in a call to poly."""
        base, *rest = call.args
        options = {arg.text: arg.args[0] for arg in rest if arg.kind == "keyword"}
        degrees = [arg for arg in rest if arg.kind != "keyword"]
        degrees += [options["degree"]] if "degree" in options else []
        if len(degrees) != 1 or degrees[0].kind != "number" or len(rest) != 1 + ("raw" in options):
            raise self.error("poly() takes a variable and a degree, as in poly(x, 3, raw=TRUE).", call)
        if "raw" not in options or options["raw"].text not in ("TRUE", "T", "True"):
            fixed = f"poly({base.short}, {degrees[0].short}, raw=TRUE)"
            advice = f"Write {fixed}: the fitted values are the same."
            raise self.error(f"Orthogonal polynomials are not offered. {advice}", call)
        degree = parse_number(degrees[0].text)
        if degree.denominator != 1 or not 1 <= degree <= MAX_POWER:
            raise self.error(f"The degree must be a whole number from 1 to the limit of {MAX_POWER:,}.", call)
        return int(degree)
