"""How far an expression magnifies the rounding of its data, as `a - b` and `log(x)` near 1 do."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.forms import AsDoubleDouble
from exactreg.arithmetic.sources import Source
from exactreg.caching import cached_property
from exactreg.data import Numeric
from exactreg.design.inputs import Input
from exactreg.design.rows import taken
from exactreg.errors import ExactregError

_SAMPLE_ROWS = 64
_STEP = Fraction(1, 2**30)
_JUMP = 1e-3  # A row that moves by this share of the largest has crossed a comparison.


@dataclass(frozen=True)
class Gain:
    """The lengths of x times the derivative of an expression f by x, and of f. Those of chunks add."""

    change: float = 0.0
    length: float = 0.0

    def __add__(self, other: "Gain") -> "Gain":
        return Gain(math.hypot(self.change, other.change), math.hypot(self.length, other.length))

    @property
    def ratio(self) -> float:
        ratio = self.change / self.length if self.length else 1.0
        return ratio if 0 < ratio < math.inf else 1.0


class Magnified(Source):
    """A column of data as it enters an expression. `measure` is called only if the rounding is needed."""

    def __init__(self, origin: Source, name: str, measure: Gain | Callable[[], Gain]) -> None:
        self.values, self._origin, self.name, self._measure = origin.values, origin, name, measure

    @property
    def origin(self) -> Source:
        return self._origin

    @cached_property
    def measured(self) -> Gain:
        return self._measure if isinstance(self._measure, Gain) else self._measure()

    @property
    def gain(self) -> float:
        return self.measured.ratio


def measure(
    expression: Callable[[Mapping[str, Input], int], Column], inputs: Mapping[str, Input], name: str
) -> Gain:
    """Estimate the gain by a finite difference in one input, on a sample of the rows."""
    moved = inputs[name]
    assert isinstance(moved, Numeric)
    step = len(moved.column) // _SAMPLE_ROWS | 1
    rows = np.arange(0, len(moved.column), step)
    before = {key: taken(each, rows) for key, each in inputs.items()}
    after = {**before, name: replace(moved, column=moved.column.take(rows) * (1 - _STEP))}
    try:
        columns = [expression(each, len(rows)) for each in (before, after)]
    except ExactregError:  # The step left the domain.
        return Gain()
    with np.errstate(all="ignore"):
        first, second = (AsDoubleDouble().at(slice(None)).of(column).high for column in columns)
        changes = abs(second - first)
        changes = changes[changes <= _JUMP * abs(first).max()] / float(_STEP)
    return Gain(math.sqrt(step) * math.hypot(*changes), math.sqrt(step) * math.hypot(*first))
