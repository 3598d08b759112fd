"""Linear equations among named coefficients, read from text. Nothing is evaluated as Python."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from exactreg.design.limits import MAX_DEPTH, MAX_LENGTH
from exactreg.design.parser import NUMBER
from exactreg.errors import ExactregError, error_at, suggestion
from exactreg.numbers.text import parse_number

_CONSTANT = -1
_Form = dict[int, Fraction]  # The multiple of each coefficient, by position, and the constant.
_NUMBER = re.compile(NUMBER)
_QUOTED = re.compile(r"`((?:[^`\\]|\\.)*)`")
_UNKNOWN = re.compile(r"(?:[\w.:]|\([^()]*\))+|\S")


@dataclass(frozen=True)
class Hypothesis:
    """The sum of `multiples` times the coefficients equals `value`."""

    text: str
    multiples: tuple[Fraction, ...]
    value: Fraction


def read_hypotheses(source: str, names: Sequence[str]) -> list[Hypothesis]:
    """Equations are separated by commas and may be chained. A lone expression equals zero.

    >>> [each.text for each in read_hypotheses("a = a:b = 1/2, (Intercept)", ["(Intercept)", "a", "a:b"])]
    ['a = a:b', 'a:b = 1/2', '(Intercept) = 0']
    """
    if len(source) > MAX_LENGTH:
        raise ExactregError(f"The hypothesis is longer than the limit of {MAX_LENGTH:,} characters.")
    reader = _Reader(source, names)
    found = reader.chain()
    while reader.take(","):
        found += reader.chain()
    if reader.next_character():
        raise reader.error("Expected +, -, *, / or = here. A hypothesis is a linear equation.")
    return found


def _pattern(name: str) -> re.Pattern[str]:
    """Spaces are free within brackets. Elsewhere they tell `g1 - 2` from the level `g1-2`."""
    parts, depth = [], 0
    for piece in re.findall(r"[\w.]+|.", name, re.DOTALL):
        if not (depth > 0 and piece == " "):
            parts.append(r"\s*" * (depth > 0) + re.escape(piece))
        depth += (piece == "(") - (piece == ")")
    return re.compile("".join(parts) + r"(?![\w.:])")


def _times(form: _Form, factor: Fraction | int) -> _Form:
    return {j: value * factor for j, value in form.items()}


def _plus(left: _Form, right: _Form) -> _Form:
    return left | {j: left.get(j, 0) + value for j, value in right.items()}


def _constant(form: _Form) -> Fraction | None:
    return form[_CONSTANT] if form.keys() == {_CONSTANT} else None


class _Reader:
    def __init__(self, source: str, names: Sequence[str]) -> None:
        self.source, self.names, self.at = source, names, 0

    def error(self, message: str, end: int | None = None) -> ExactregError:
        return error_at(message, self.source, self.at, end)

    def next_character(self) -> str:
        while self.source[self.at : self.at + 1].isspace():
            self.at += 1
        return self.source[self.at : self.at + 1]

    def take(self, *signs: str) -> str:
        self.next_character()
        sign = next((sign for sign in signs if self.source.startswith(sign, self.at)), "")
        self.at += len(sign)
        return sign

    def chain(self) -> list[Hypothesis]:
        sides: list[tuple[str, _Form]] = []
        while not sides or self.take("==", "="):
            start, form = self.at, self.sum(0)
            sides.append((self.source[start : self.at].strip(), form))
        if len(sides) == 1:
            sides.append(("0", {}))
        found = []
        for (left_text, left), (right_text, right) in pairwise(sides):
            form = _plus(left, _times(right, -1))
            *multiples, constant = (form.get(j, Fraction(0)) for j in [*range(len(self.names)), _CONSTANT])
            found.append(Hypothesis(f"{left_text} = {right_text}", tuple(multiples), -constant))
        return found

    def sum(self, depth: int) -> _Form:
        form = self.product(depth)
        while self.next_character() in ("+", "-"):
            form = _plus(form, self.product(depth))
        return form

    def product(self, depth: int) -> _Form:
        form = self.factor(depth)
        while True:
            sign = self.take("*", "/")
            is_implied = _constant(form) is not None and re.match(r"[^\W\d]|[(`]", self.next_character())
            if not sign and not is_implied:
                return form
            start, other = self.at, self.factor(depth)
            left, right = _constant(form), _constant(other)
            if right is None and left is not None and sign != "/":
                form = _times(other, left)
            elif right is None:
                message = "This is not linear: a coefficient can only be multiplied or divided by a number."
                raise error_at(message, self.source, start, self.at)
            elif sign == "/" and not right:
                raise error_at("This divides by zero.", self.source, start, self.at)
            else:
                form = _times(form, 1 / right if sign == "/" else right)

    def factor(self, depth: int) -> _Form:
        if depth > MAX_DEPTH:
            raise self.error(f"The hypothesis nests deeper than the limit of {MAX_DEPTH}.")
        if not self.next_character():
            raise self.error("Expected a coefficient or a number here.")
        end, position = self.longest_name()
        if (number := _NUMBER.match(self.source, self.at)) and number.end() >= end:
            self.at = number.end()
            return {_CONSTANT: parse_number(number[0])}
        if position is not None:
            self.at = end
            return {position: Fraction(1)}
        if sign := self.take("+", "-"):
            return _times(self.factor(depth + 1), -1 if sign == "-" else 1)
        if self.take("("):
            form = self.sum(depth + 1)
            if not self.take(")"):
                raise self.error("Expected ) here.")
            return form
        match = _QUOTED.match(self.source, self.at) or _UNKNOWN.match(self.source, self.at)
        assert match
        name = match[0].strip("`")[:80]
        raise self.error(f"There is no coefficient {name!r}. {suggestion(name, self.names)}", match.end())

    def longest_name(self) -> tuple[int, int | None]:
        """Where the longest name that starts here ends, and its position. A level can hold any sign."""
        best: tuple[int, int | None] = (self.at, None)
        quoted = _QUOTED.match(self.source, self.at)
        if quoted and (name := re.sub(r"\\([\\`])", r"\1", quoted[1])) in self.names:
            best = quoted.end(), self.names.index(name)
        for j, name in enumerate(self.names):
            match = name[:1] == self.source[self.at] and _pattern(name).match(self.source, self.at)
            if match and (match.end() > best[0] or (match.end() == best[0] and match[0] == name)):
                best = match.end(), j
        return best
