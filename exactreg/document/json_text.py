"""A document's figures as JSON text. A number becomes its exact fraction and its decimal."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactreg.document.blocks import Json
from exactreg.document.expressions import Number, Value
from exactreg.document.figures import UNDEFINED, Style, figure_of
from exactreg.numbers import fraction_text, known_rational

_INDENT = "  "
_LONGEST_UNASKED = 10**50  # Of the numerator and the denominator of a fraction among `Numbers`.
_DIGITS_OF_FLOATS = 13
_FLOAT_ERROR = 2.0**-48  # Of a nearby float, and of scaling it by a power of ten.


@dataclass(frozen=True)
class Numbers:
    """A number, or rows of numbers, whose long fractions are written only if the style asks for them.

    `exact` gives them all. Otherwise each is read as `entry(index)`, unless its float in `floats`
    settles its digits. Those are off by less than 2**-51 of their size, unless they are infinite.
    """

    exact: Callable[[], Json]
    shape: tuple[int, ...]
    entry: Callable[[tuple[int, ...]], Value]
    floats: Callable[[], np.ndarray] | None = None

    def __iter__(self) -> Iterator[Any]:
        exact = self.exact()
        return iter(exact if isinstance(exact, Iterable) else [exact])


def json_text(item: Json, style: Style, margin: str = "\n") -> str:
    """Laid out as by `json.dumps(indent=2)`, which would take seconds over a table of influence."""
    if item is None or isinstance(item, str | int):
        return json.dumps(item)
    if isinstance(item, Numbers):
        return json_text(item.exact(), style, margin) if style.fractions else _numbers(item, style, margin)
    inner = margin + _INDENT
    if isinstance(item, Mapping) or hasattr(item, "items"):
        members = {str(key): json_text(value, style, inner) for key, value in item.items()}
        return _enclosed("{}", [f"{json.dumps(key)}: {text}" for key, text in members.items()], margin)
    if isinstance(item, Iterable):
        return _enclosed("[]", [json_text(value, style, inner) for value in item], margin)
    return _number(item, style, margin)


def _enclosed(brackets: str, members: list[str], margin: str) -> str:
    inner = margin + _INDENT
    return brackets[0] + inner + f",{inner}".join(members) + margin + brackets[1] if members else brackets


def _pair(exact: str, decimal: str, margin: str) -> str:
    return _enclosed("{}", [f'"exact": {exact}', f'"decimal": "{decimal}"'], margin)


def _number(item: Number | Value, style: Style, margin: str, short: bool = False) -> str:
    number = item if isinstance(item, Number) else Number(item)
    figure = figure_of(Number(number.value, number.digits or style.digits, number.places), style)
    if figure == UNDEFINED:
        return "null"
    exact = known_rational(number.value)
    if exact is None or (short and max(abs(exact.numerator), exact.denominator) >= _LONGEST_UNASKED):
        fraction = "null"
    else:
        fraction = f'"{fraction_text(exact)}"'
    return _pair(fraction, figure.plain().replace("∞", "Infinity"), margin)


def _numbers(numbers: Numbers, style: Style, margin: str) -> str:
    shape = numbers.shape
    inner = margin + _INDENT * len(shape)
    if numbers.floats is None or style.digits > _DIGITS_OF_FLOATS:
        texts = [_number(numbers.entry(index), style, inner, short=True) for index in np.ndindex(shape)]
    else:
        floats = numbers.floats()
        texts = _from_floats(floats.ravel().tolist(), style.digits, inner)
        for place in np.flatnonzero(np.isnan(floats)).tolist():
            texts[place] = "null"
        if len(zeros := np.flatnonzero(floats == 0)):
            first = tuple(map(int, np.unravel_index(zeros[0], shape)))
            zero = _number(numbers.entry(first), style, inner)
            for place in zeros.tolist():
                texts[place] = zero
        unsettled = ~np.isnan(floats) & (floats != 0) & ~_settles(floats, style.digits)
        for place, index in zip(np.flatnonzero(unsettled).tolist(), np.argwhere(unsettled).tolist()):
            texts[place] = _number(numbers.entry(tuple(index)), style, inner, short=True)
    for depth in reversed(range(len(shape))):
        size, around = shape[depth], margin + _INDENT * depth
        groups = range(int(np.prod(shape[:depth])))
        texts = [_enclosed("[]", texts[i * size : (i + 1) * size], around) for i in groups]
    return texts[0]


def _settles(floats: np.ndarray, digits: int) -> np.ndarray:
    """Whether every number that rounds to the float has the same digits."""
    with np.errstate(all="ignore"):
        sizes = abs(floats)
        scaled = sizes * 10.0 ** (digits - 1 - np.floor(np.log10(sizes)))
        return (sizes > 1e-280) & (sizes < 1e280) & (abs(scaled % 1 - 0.5) > scaled * _FLOAT_ERROR)


def _from_floats(floats: list[float], digits: int, margin: str) -> list[str]:
    """As `figure_of` writes rounded numbers."""
    text = f"%#.{digits}g;" * len(floats) % tuple(floats)
    for python, ours in (("e-0", "e-"), ("e+0", "e+"), (".e", "e"), (".;", ";")):
        text = text.replace(python, ours)
    before, after = _pair("null", ";", margin).split(";")
    return [before + decimal + after for decimal in text.split(";")[:-1]]
