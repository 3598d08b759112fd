"""The syntax tree of a formula, and its text as R writes it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from exactreg.design.limits import MAX_ORTHOGONAL_DEGREE, MAX_POWER
from exactreg.errors import ExactregError, error_at
from exactreg.numbers.text import parse_number

# A "word" belongs to the language, as TRUE does. A "constant" is a number that was learned from the data.
_Leaf = Literal["name", "dot", "pi", "number", "string", "word", "constant"]
Kind = _Leaf | Literal["call", "keyword", "brackets", "prefix", "chain"]
TRUTHS = {"TRUE": True, "True": True, "T": True, "FALSE": False, "False": False, "F": False}
WORDS = {*TRUTHS, "NA", "Inf", "NULL", "None", "np.inf", "np.nan"}

_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA|\.|\.\.\.|\.\.[0-9]+"
)
_TIGHT = ("^", ":", "/", "%%", "%/%")


@dataclass(eq=False, slots=True)
class Node:
    """A piece of a formula and its place there.

    Operators of one precedence form a flat chain, so that a long sum is not a deep tree. A node that stands
    in for another keeps that one's text as its `label`, and what the data settled about it in `learned`.
    """

    kind: Kind
    text: str
    start: int
    end: int
    args: tuple["Node", ...] = ()
    operators: tuple[str, ...] = ()
    depth: int = 0
    label: str = ""
    learned: object = None

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def is_call(self, *names: str) -> bool:
        return self.kind == "call" and self.text in names

    def is_chain(self, *operators: str) -> bool:
        return self.kind == "chain" and self.operators[0] in operators

    def standing_in(
        self, kind: Kind, text: str, args: Iterable["Node"] = (), learned: object = None
    ) -> "Node":
        return Node(kind, text, self.start, self.end, tuple(args), (), self.depth, str(self), learned)

    @property
    def short(self) -> str:
        text = str(self)
        return text if len(text) <= 80 else text[:77] + "..."

    def __str__(self) -> str:
        if self.label:
            return self.label
        parts = [str(arg) for arg in self.args]
        match self.kind:
            case "name":
                return quoted(self.text)
            case "string":
                return '"' + re.sub(r'(["\\])', r"\\\1", self.text) + '"'
            case "call" if self.text == "[":
                return f"{parts[0]}[{', '.join(parts[1:])}]"
            case "call" | "brackets":
                return f"{self.text}({', '.join(parts)})"
            case "keyword":
                return f"{self.text} = {parts[0]}"
            case "chain":
                signs = (sign if sign in _TIGHT else f" {sign} " for sign in self.operators)
                return parts[0] + "".join(sign + part for sign, part in zip(signs, parts[1:]))
        return self.text + "".join(parts)


def chain(at: Node, first: Node, *rest: tuple[str, Node]) -> Node:
    """Operations of one precedence, which stand in for the node `at`."""
    args, signs = (first, *(node for _, node in rest)), tuple(sign for sign, _ in rest)
    return Node("chain", "", at.start, at.end, args, signs, at.depth, str(at)) if rest else first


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
        if not call.args:
            raise self.error(f"{call.text}() needs an argument.", call)
        if len(call.args) > 1 or call.args[0].kind == "keyword":
            raise self.error(f"{call.text}() takes one argument, without a name.", call.args[-1])
        return call.args[0]

    def arguments(self, call: Node, *names: str, needed: int = 1) -> dict[str, Node]:
        """The arguments by name, matched as R does: by name, by the start of a name, and then in order."""
        found: dict[str, Node] = {}
        for arg in call.args:
            if arg.kind == "keyword":
                fits = [arg.text] if arg.text in names else [n for n in names if n.startswith(arg.text)]
                if len(fits) != 1 or fits[0] in found:
                    raise self.error(
                        f"{call.text}() takes these arguments, each once: {', '.join(names)}.", arg
                    )
                found[fits[0]] = arg.args[0]
        free = [name for name in names if name not in found]
        unnamed = [arg for arg in call.args if arg.kind != "keyword"]
        if len(unnamed) > len(free):
            raise self.error(f"{call.text}() takes only these arguments: {', '.join(names)}.", unnamed[-1])
        found |= zip(free, unnamed)
        found = {k: v for k, v in found.items() if v.kind != "word" or v.text not in ("NULL", "None", "")}
        if absent := [name for name in names[:needed] if name not in found]:
            raise self.error(f"{call.text}() needs its argument {absent[0]}.", call)
        return found

    def flag(self, node: Node | None, default: bool) -> bool:
        if node is not None and (node.kind != "word" or node.text not in TRUTHS):
            raise self.error("Write TRUE or FALSE here.", node)
        return default if node is None else TRUTHS[node.text]

    def polynomial_of(self, call: Node) -> tuple[Node, int, bool]:
        """The variable in a call to poly, the degree, and whether the powers are raw."""
        given = self.arguments(call, "x", "degree", "raw")
        typed = given.get("degree")
        if typed and typed.kind != "number":
            raise self.error("poly() takes a variable and a degree, as in poly(x, 3, raw=TRUE).", call)
        degree, raw = parse_number(typed.text if typed else "1"), self.flag(given.get("raw"), False)
        limit = MAX_POWER if raw else MAX_ORTHOGONAL_DEGREE
        if degree.denominator != 1 or not 1 <= degree <= limit:
            raise self.error(f"The degree must be a whole number from 1 to the limit of {limit:,}.", call)
        return given["x"], int(degree), raw
