"""A regression output with blanks, each of which the printed figures determine."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from string import ascii_lowercase
from typing import Literal, NamedTuple

from exactreg.exercises.draws import Draws
from exactreg.exercises.solution import Working
from exactreg.numbers import Number
from exactreg.numbers.real import require_exact

SHOWN_PLACES, ASKED_PLACES = 4, 2
WHOLE = ("n", "slopes", "df_model", "df_resid", "df_total", "ess", "rss", "tss")
_STATISTICS = (*WHOLE[2:], "mse_model", "mse_resid", "F", "rsquared", "s")
_BLANK_STATISTICS = 5
_HALF_UNIT = Fraction(1, 2 * 10**SHOWN_PLACES)
_ROOT_SCALE = 10**20

Operation = Literal["+", "-", "*", "/", "root", "square", "less one", "same"]
Bounds = tuple[Fraction, Fraction]


class Rule(NamedTuple):
    """One cell from others."""

    cell: str
    operation: Operation
    operands: tuple[str, ...]


# Each is monotone in every operand where that keeps its sign, so the corners of a box bound it.
_OPERATIONS: dict[Operation, Callable[..., Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "root": lambda value: Fraction(math.isqrt(int(value * _ROOT_SCALE**2)), _ROOT_SCALE),
    "square": lambda value: value**2,
    "less one": lambda value: value - 1,
    "same": lambda value: value,
}


def _rules(coefficients: int) -> Iterator[Rule]:
    """The definitions come first, so that a key prefers them to their rearrangements."""
    sums = [("df_total", "df_model", "df_resid"), ("tss", "ess", "rss")]
    ratios = [(f"t{j}", f"b{j}", f"se{j}") for j in range(coefficients)]
    ratios += [("mse_model", "ess", "df_model"), ("mse_resid", "rss", "df_resid")]
    ratios += [("F", "mse_model", "mse_resid"), ("rsquared", "ess", "tss")]
    yield Rule("df_model", "same", ("slopes",))
    yield Rule("df_total", "less one", ("n",))
    for total, first, second in sums:
        yield Rule(total, "+", (first, second))
        yield Rule(first, "-", (total, second))
        yield Rule(second, "-", (total, first))
    yield from (Rule(ratio, "/", (top, bottom)) for ratio, top, bottom in ratios)
    yield Rule("s", "root", ("mse_resid",))
    yield Rule("mse_resid", "square", ("s",))
    for ratio, top, bottom in ratios:
        yield Rule(top, "*", (ratio, bottom))
        yield Rule(bottom, "/", (top, ratio))


class Output:
    """The cells by name. `blanks` gives each blank's label, and `steps` fill them in turn."""

    def __init__(self, work: Working, draws: Draws | None) -> None:
        fit, self.work = work.fit, work
        size = work.predictors + 1
        self.cells: dict[str, Number] = {"n": work.rows, "slopes": work.predictors}
        for j, row in enumerate(zip(fit.params.values(), fit.bse.values(), fit.tvalues.values())):
            self.cells |= {f"{kind}{j}": require_exact(value) for kind, value in zip(("b", "se", "t"), row)}
        ess, rss = int(require_exact(fit.ess)), int(require_exact(fit.rss))
        self.cells |= {
            "df_model": work.predictors,
            "ess": ess,
            "mse_model": Fraction(ess, work.predictors),
            "F": work.f,
            "df_resid": work.rows - size,
            "rss": rss,
            "mse_resid": work.variance,
            "df_total": work.rows - 1,
            "tss": ess + rss,
            "s": fit.arithmetic.sqrt(work.variance),
            "rsquared": work.rsquared,
        }
        self._rules = list(_rules(size))
        self._printed = {cell: _printed(cell, value) for cell, value in self.cells.items()}
        hidden: list[str] = []
        if draws:
            kinds = draws.shuffled(["b", "se", "t"])
            for j in range(size):
                self._hide(hidden, [f"{kinds[(j + turn) % 3]}{j}" for turn in range(3)], 1)
            # At most one count, since those are the easiest.
            self._hide(hidden, draws.shuffled(_STATISTICS[:3]), 1)
            self._hide(hidden, draws.shuffled(_STATISTICS[3:]), _BLANK_STATISTICS - 1)
        in_order = (cell for cell in self.cells if cell in hidden)
        self.blanks = {cell: f"({letter})" for cell, letter in zip(in_order, ascii_lowercase)}
        self.steps = self._solved(hidden)

    @property
    def answers(self) -> dict[str, Number]:
        return {label: self.cells[cell] for cell, label in self.blanks.items()}

    def _hide(self, hidden: list[str], candidates: Sequence[str], count: int) -> None:
        """Add up to so many, as long as every blank can still be filled."""
        wanted = len(hidden) + count
        for cell in candidates:
            if len(hidden) < wanted and len(self._solved([*hidden, cell])) > len(hidden):
                hidden.append(cell)

    def _solved(self, hidden: Sequence[str]) -> list[Rule]:
        """The steps that settle a blank to the places asked, whatever the figures were rounded from."""
        known = {cell: bounds for cell, bounds in self._printed.items() if cell not in hidden}
        steps: list[Rule] = []
        while found := next(filter(None, (self._applied(rule, known) for rule in self._rules)), None):
            steps.append(found[0])
            known[found[0].cell] = found[1]
        return steps

    def _applied(self, rule: Rule, known: dict[str, Bounds]) -> tuple[Rule, Bounds] | None:
        if rule.cell in known or not all(cell in known for cell in rule.operands):
            return None
        boxes = [known[cell] for cell in rule.operands]
        if any(low <= 0 <= high for low, high in boxes):
            return None
        values = [_OPERATIONS[rule.operation](*corner) for corner in product(*boxes)]
        # A later step may use this result as it is, or as the key prints it.
        values += self._printed[rule.cell]
        low, high = min(values), max(values)
        first, last = (bound * 10**ASKED_PLACES + Fraction(1, 2) for bound in (low, high))
        return (rule, (low, high)) if math.floor(last) < first else None


def rounded(value: Number | None) -> Fraction:
    return Fraction(round(require_exact(value) * 10**SHOWN_PLACES), 10**SHOWN_PLACES)


def _printed(cell: str, value: Number) -> Bounds:
    """All that a reader knows of a cell from its print."""
    shown = rounded(value)
    return (shown, shown) if cell in WHOLE else (shown - _HALF_UNIT, shown + _HALF_UNIT)
