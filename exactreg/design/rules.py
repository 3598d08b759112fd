"""What is learned from a whole column about levels and cuts. Each rule then applies to any rows."""

import datetime
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from exactreg.arithmetic.columns import Scaled
from exactreg.arithmetic.denominators import from_fractions
from exactreg.data import Categorical
from exactreg.data.variables import decimal_of, double_label, factor
from exactreg.design import values
from exactreg.design.contrasts import Contrast
from exactreg.design.values import Fault, Value
from exactreg.numbers import Exact

# A value that is typed in a formula. The floats are the infinities, and None is NA.
Item = Exact | str | bool | float | None
DAY = 86_400
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T].+)?")
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


def label_of(item: Item) -> str:
    """As R writes it for a level."""
    if isinstance(item, bool):
        return str(item).upper()
    return double_label(item) if isinstance(item, Fraction) else str(item)


def number_in(level: str) -> Fraction | None:
    decimal = decimal_of(level) if len(level) < 400 and "," not in level else None
    return None if decimal is None else Fraction(decimal)


def matches(levels: Sequence[str], items: Iterable[Item], as_written: bool = False) -> list[int]:
    """For each level, the position of the item that it is, or -1. 1e+05 and 100000 are the same number."""
    by_label: dict[str, int] = {}
    by_number: dict[Fraction | None, int] = {}
    for position, item in enumerate(items):
        if item is not None:
            by_label.setdefault(label_of(item), position)
        if isinstance(item, Fraction) or (isinstance(item, str) and not as_written):
            by_number.setdefault(item if isinstance(item, Fraction) else number_in(item), position)
    by_number.pop(None, None)
    return [by_label[each] if each in by_label else by_number.get(number_in(each), -1) for each in levels]


def among(found: Value | Categorical, items: Sequence[Item]) -> np.ndarray:
    """The rows whose value is one of the items."""
    if isinstance(found, Categorical):
        return (np.array(matches(found.levels, items, as_written=True)) >= 0)[found.codes]
    finite = [each for each in items if each is not None and not isinstance(each, str | float)]
    numbers = [Fraction(each) if isinstance(each, bool) else each for each in finite]
    data = found.data
    if isinstance(data, Scaled) and data.scale and data.values.dtype.kind in "biu":
        wholes = [each / data.scale for each in numbers if isinstance(each, Fraction)]
        if not any(source.float_type for source in data.sources):
            return np.isin(data.values, [int(v) for v in wholes if v.denominator == 1 and abs(v) < 2**63])
    inside = np.array(False)
    for number in numbers:
        inside = inside | (values.compare(found, Value(number)) == 0)
    return inside


def seconds_of(text: str) -> Fraction | None:
    """Since 1970, of a date or time in ISO form. One without a time zone is in UTC."""
    if not _DATE.fullmatch(text):
        return None
    try:
        moment = datetime.datetime.fromisoformat(text)
    except ValueError:
        return None
    since = moment.replace(tzinfo=moment.tzinfo or datetime.UTC) - _EPOCH
    decimals = re.search(r"[.,]([0-9]{1,30})", text)
    return since.days * DAY + since.seconds + Fraction(f"0.{decimals[1]}" if decimals else 0)


@dataclass(frozen=True, eq=False)
class Recoding:
    """The `levels` of a factor in order, and their new `labels`. If `closed`, all others are missing."""

    levels: tuple[Item, ...]
    labels: tuple[str, ...]
    closed: bool = False
    contrast: Contrast | None = None

    def __call__(self, found: Categorical) -> Categorical:
        codes, labels = matches(found.levels, self.levels, found.as_written), list(self.labels)
        for j, level in enumerate(found.levels):
            if codes[j] < 0 and not self.closed:
                codes[j] = len(labels)
                labels.append(level)
        return replace(factor(np.array(codes)[found.codes], labels, sort=False), as_written=found.as_written)


@dataclass(frozen=True, eq=False)
class Numbering:
    """A factor as numbers: the `positions` of its levels, its dates in a `unit` of seconds, or its text."""

    positions: Mapping[str, int] | None = None
    unit: int | None = None
    whole: bool = False

    def __call__(self, found: Categorical) -> Value:
        numbers: list[Fraction | None]
        if self.positions is not None:
            known = [*map(Fraction, self.positions.values()), None]
            numbers, wanted = [known[j] for j in matches(found.levels, self.positions)], "a level of the fit"
        elif self.unit:
            numbers = [seconds and seconds / self.unit for seconds in map(seconds_of, found.levels)]
            wanted = "a date in the form 2020-12-31"
        else:
            numbers, wanted = list(map(number_in, found.levels)), "a number"
        if None in numbers:
            code = numbers.index(None)
            raise Fault(f"{found.levels[code][:40]!r} is not {wanted}", int((found.codes == code).argmax()))
        value = Value(from_fractions([each or Fraction(0) for each in numbers]).take(found.codes))
        return values.floor(value) if self.whole else value


@dataclass(frozen=True, eq=False)
class Cuts:
    """Intervals between `breaks`, closed on the `right` or else the left. `outer` closes the open end too.

    `upward` overrules that at some breaks: it tells whether a value on one goes to the interval above.
    """

    breaks: tuple[Exact | float, ...]
    labels: tuple[str, ...]
    right: bool
    outer: bool
    upward: Mapping[int, bool]

    def __call__(self, x: Value, nrows: int) -> Categorical:
        passed = np.zeros(nrows, np.int16)
        for j, each in enumerate(self.breaks):
            signs = -np.sign(each) if isinstance(each, float) else values.compare(x, Value(each))
            is_open_end = j == (0 if self.right else len(self.breaks) - 1)
            goes_up = self.upward.get(j, self.right == (self.outer and is_open_end))
            passed += signs >= 0 if goes_up else signs > 0
        return factor(np.where(passed == len(self.breaks), -1, passed - 1), self.labels, sort=False)


@dataclass(frozen=True, eq=False)
class Rounding:
    """To some decimal places. At a half, R goes by rounding errors, which are known only `as_in_r`."""

    digits: int
    as_in_r: bool

    def __call__(self, x: Value, nrows: int) -> Value:
        unit, half = Value(Fraction(10) ** -self.digits), Value(Fraction(1, 2))
        x = Value(x.column(nrows), x.estimate)
        below = values.floor(values.divide(x, unit))
        signs = values.compare(x, values.multiply(values.add(below, half), unit))
        if not self.as_in_r:
            complaint = "it lies halfway, where programs differ. To round up, use floor(10 * x + 0.5)/10"
            values.refuse_where(signs == 0, complaint)
        elif (ties := signs == 0).any():
            signs[ties] = self._r_signs(x.column(nrows).take(np.flatnonzero(ties)).floats())
        return values.multiply(values.add(below, values.truth(signs > 0)), unit)

    def _r_signs(self, floats: np.ndarray) -> np.ndarray:
        """1 where R 4 rounds up. It takes the neighbour that is nearer in floats, or else the even one."""
        size = abs(floats)
        power = 10.0**self.digits if self.digits > 0 else 1 / 10.0**-self.digits
        lower = np.floor(size * power)
        down, up = size - lower / power, np.ceil(size * power) / power - size
        return np.where((down < up) | ((down == up) & (lower % 2 == 0)), -1, 1) * np.sign(floats)


def interval_labels(breaks: Sequence[float], digits: int, right: bool, outer: bool) -> list[str]:
    """As R's cut writes them: with the fewest digits from `digits` up that tell the breaks apart."""
    for shown in range(digits, max(12, digits) + 1):
        texts = [f"{each:.{shown}g}".replace("inf", "Inf") for each in breaks]
        if len(set(texts)) == len(texts):
            break
    else:
        return [f"Range_{j}" for j in range(1, len(breaks))]
    if (texts[0], texts[-1]) == ("-Inf", "Inf"):
        texts[-1] = " Inf"  # R pads the infinities to one width.
    labels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(texts)]
    if outer and right:
        labels[0] = "[" + labels[0][1:]
    elif outer:
        labels[-1] = labels[-1][:-1] + "]"
    return labels
