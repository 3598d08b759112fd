"""The calls that make factors or number them, settled on whole columns."""

import math
from abc import ABC
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product
from typing import cast

from exactreg.data import Categorical, Table
from exactreg.data.memory.sources import Levels
from exactreg.design import statistics
from exactreg.design.constants import Constants
from exactreg.design.contrasts import Contrast, Kind
from exactreg.design.inputs import Lag
from exactreg.design.limits import MAX_LEVELS
from exactreg.design.rules import (
    DAY,
    Cuts,
    Item,
    Numbering,
    Recoding,
    interval_labels,
    label_of,
    matches,
    seconds_of,
)
from exactreg.design.syntax import Node
from exactreg.errors import suggestion
from exactreg.numbers import Exact, real

_R_CONTRASTS = ("treatment", "SAS", "sum", "helmert", "poly")
_PATSY_CONTRASTS = {"Treatment": ("reference",), "Sum": ("omit",), "Helmert": (), "Poly": ()}


def _bare(node: Node) -> Node:
    while node.kind == "brackets" or node.is_call("I"):
        node = node.args[0]
    return node


def _spaced(low: Exact | float, high: Exact | float, count: int) -> list[Exact | float]:
    """In the order of R's own operations, which decides how floats round."""
    span = high - low
    return [low - span / 1000, *(low + j * (span / count) for j in range(1, count)), high + span / 1000]


class Factors(Constants, ABC):
    table: Table

    def _column_behind(self, node: Node) -> str | None:
        """The column of the table that a settled expression names or lags."""
        behind: Node | None = _bare(node)
        while behind and isinstance(behind.learned, Lag):
            behind = behind.learned.of
        return self.table.resolve(behind.text) if behind and behind.kind == "name" else None

    def _declared(self, node: Node) -> tuple[str, ...] | None:
        """The levels that a frame or a call declares. As in R, they count even where no row has them."""
        node = _bare(node)
        if isinstance(node.learned, Recoding | Cuts):
            return tuple(dict.fromkeys(node.learned.labels))
        if node.is_call("as.factor", "C"):
            return self._declared(node.args[0])
        if node.is_call("interaction"):
            each = [self.levels(arg) for arg in node.args]
            self._length(math.prod(map(len, each)), node)
            return tuple(dict.fromkeys(".".join(choice[::-1]) for choice in product(*each[::-1])))
        name = self._column_behind(node)
        if name and isinstance(source := self.table.source(name), Levels) and not source.sort:
            return tuple(dict.fromkeys(source.labels))
        return None

    def _occurring(self, node: Node) -> tuple[str, ...]:
        part = self.present(node)
        with part.blaming(node):
            return part.factor(node).levels

    def levels(self, node: Node) -> tuple[str, ...]:
        return self._declared(node) or self._occurring(node)

    def _named_level(self, item: Item, levels: tuple[str, ...], node: Node) -> str:
        found = matches(levels, [item], as_written=True)
        if 0 not in found:
            text = label_of(item)[:80]
            raise self.error(f"There is no level {text!r}. {suggestion(text, levels)}", node)
        return levels[found.index(0)]

    def _item(self, node: Node) -> Item:
        if len(found := self.vector(node)) != 1:
            raise self.error("One level is needed here.", node)
        return found[0]

    def _labels(self, node: Node, count: int) -> tuple[str, ...]:
        labels = self.vector(node)
        if len(labels) != count or None in labels:
            raise self.error(f"There must be one label for each of the {count:,} levels.", node)
        return tuple(map(label_of, labels))

    def factor(self, call: Node) -> Node:
        given = self.arguments(call, "x", "levels", "labels", "ordered")
        x = self.settled(given["x"])
        is_ordered = self.flag(given.get("ordered"), call.is_call("ordered"))
        if len(given) == 1 and not is_ordered:
            return call.standing_in("call", call.text, [x])
        levels: tuple[Item, ...]
        if "levels" in given:
            levels = tuple(each for each in self.vector(given["levels"]) if each is not None)
            if len(set(map(label_of, levels))) < len(levels):
                raise self.error("A level is given twice.", given["levels"])
            labelled = self.present(x).any_value(x) if all(isinstance(v, Fraction) for v in levels) else None
            if isinstance(labelled, Categorical) and labelled.numbers:
                x = x.standing_in("prefix", "+", [x])  # The levels are the values behind the labels.
            if max(matches(found := self._occurring(x), levels)) < 0:
                raise self.error(f"None of these is a value of {x.short}, such as {found[0][:40]!r}.", call)
        else:
            levels = self._occurring(x)
        labels = tuple(map(label_of, levels))
        if (typed := given.get("labels")) and typed.kind == "string" and len(levels) > 1:
            labels = tuple(f"{typed.text}{j}" for j in range(1, len(levels) + 1))
        elif typed:
            labels = self._labels(typed, len(levels))
        rule = Recoding(levels, labels, "levels" in given, Contrast("poly") if is_ordered else None)
        return call.standing_in("call", "relabel" if typed else "factor", [x], rule)

    def relevel(self, call: Node) -> Node:
        given = self.arguments(call, "x", "ref", needed=2)
        x, ref = self.settled(given["x"]), self._item(given["ref"])
        levels = self.levels(x)
        if not isinstance(ref, Fraction):
            first = self._named_level(ref, levels, given["ref"])
        elif ref in range(1, len(levels) + 1) and isinstance(self.present(x).any_value(x), Categorical):
            first = levels[int(ref) - 1]
        else:
            message = f"A number is the position of a level in a factor, from 1 to {len(levels):,}."
            raise self.error(f'{message} To name the level, write ref="{label_of(ref)}".', given["ref"])
        order = (first, *(level for level in levels if level != first))
        return call.standing_in("call", "factor", [x], Recoding(order, order))

    def coded(self, call: Node) -> Node:
        """C(g, ...), as R's users or patsy's write it."""
        given = self.arguments(call, "object", "contr", "how.many", "base", "levels")
        x = self.settled(given["object"])
        if "levels" in given:
            x = self.factor(call.standing_in("call", "factor", [given["object"], given.pop("levels")]))
        if len(given) == 1:
            return x if x.learned and x.label == str(call) else call.standing_in("call", "C", [x])
        levels, how = self.levels(x), given.get("contr")
        if how and how.text in _PATSY_CONTRASTS and given.keys().isdisjoint(["base", "how.many"]):
            contrast = self._patsy_contrast(how, levels)
        else:
            contrast = self._r_contrast(how, given.get("base"), levels)
        if "how.many" in given:
            if not how:
                message = "R's choice of contrasts depends on whether this factor is ordered."
                raise self.error(f"{message} Name them, as in C({x.short}, contr.poly, 1).", call)
            count = self.whole(given["how.many"], 0, 1, len(levels) - 1)
            # Given a count, R makes the matrix itself, and so numbers the columns.
            contrast = replace(contrast, count=count, numbered=True)
        return call.standing_in("call", "factor", [x], Recoding(levels, levels, contrast=contrast))

    def _patsy_contrast(self, how: Node, levels: tuple[str, ...]) -> Contrast:
        kind = cast(Kind, how.text.lower())
        if not (given := [*self.arguments(how, *_PATSY_CONTRASTS[how.text], needed=0).values()]):
            return Contrast(kind)
        base = self._item(given[0])
        # A number that is no level is a position, counted as in Python.
        if isinstance(base, Fraction) and 0 not in matches(levels, [base]):
            return Contrast(kind, levels[self.whole(given[0], 0, -len(levels), len(levels) - 1)])
        return Contrast(kind, self._named_level(base, levels, given[0]))

    def _r_contrast(self, how: Node | None, base: Node | None, levels: tuple[str, ...]) -> Contrast:
        name = how.text.removeprefix("contr.") if how else "treatment"
        if how and name not in _R_CONTRASTS:
            known = [*(f"contr.{each}" for each in _R_CONTRASTS), *_PATSY_CONTRASTS]
            raise self.error(f"These contrasts are not supported. The choices are: {', '.join(known)}.", how)
        # R names the columns by level only where it is given the name of the contrasts, and not their matrix.
        numbered = not how or bool(base) or not (how.kind == "string" or how.text == name)
        if how and how.kind == "call":
            given = self.arguments(how, "n", "base")
            self.whole(given["n"], 0, len(levels), len(levels))
            base = given.get("base", base)
        if name not in ("treatment", "SAS"):
            if base:
                raise self.error("Only treatment contrasts have a base.", base)
            return Contrast(cast(Kind, name), levels=levels)
        if base and base.kind == "string":
            return Contrast("treatment", self._named_level(base.text, levels, base))
        position = self.whole(base, len(levels) if name == "SAS" else 1, 1, len(levels))
        return Contrast("treatment", levels[position - 1], numbered, levels)

    def cut(self, call: Node) -> Node:
        names = ("x", "breaks", "labels", "include.lowest", "right", "dig.lab", "ordered_result")
        given = self.arguments(call, *names, needed=2)
        x = self.settled(given["x"])
        right, outer = self.flag(given.get("right"), True), self.flag(given.get("include.lowest"), False)
        breaks = self.numbers(given["breaks"], infinite=True)
        upward: dict[int, bool] = {}
        if len(breaks) == 1:
            breaks, floats = self._even_breaks(x, self.whole(given["breaks"], 0, 2, MAX_LEVELS))
            upward = self._rounded_ties(call, x, breaks, floats, right)
        else:
            breaks = sorted(breaks[: MAX_LEVELS + 2])
            floats = [each if isinstance(each, float) else real.to_float(each) for each in breaks]
        if not 2 <= len(breaks) <= MAX_LEVELS + 1 or any(a == b for a, b in pairwise(breaks)):
            raise self.error(
                f"The breaks must be from 2 to {MAX_LEVELS + 1:,} different numbers.", given["breaks"]
            )
        typed = given.get("labels")
        as_numbers = typed is not None and typed.kind == "word" and not self.flag(typed, True)
        if typed and not as_numbers:
            labels = self._labels(typed, len(breaks) - 1)
        else:
            labels = tuple(interval_labels(floats, self.whole(given.get("dig.lab"), 3, 1, 17), right, outer))
        found = call.standing_in("call", "cut", [x], Cuts(tuple(breaks), labels, right, outer, upward))
        if as_numbers:
            return self._positions(call, found)
        if self.flag(given.get("ordered_result"), False):
            return call.standing_in(
                "call", "factor", [found], Recoding(labels, labels, False, Contrast("poly"))
            )
        return found

    def _even_breaks(self, x: Node, count: int) -> tuple[list[Exact | float], list[float]]:
        """Equal intervals, the outer ones wider by a thousandth of the range; and R's floats for them."""
        low, high = statistics.quantiles(self.present(x).column(x), [0, 1])
        if low == high:
            raise self.error(f"{x.short} has only one value, so it cannot be cut.", x)
        floats = _spaced(real.to_float(low), real.to_float(high), count)
        return _spaced(low, high, count), list(map(float, floats))

    def _rounded_ties(
        self, call: Node, x: Node, breaks: list[Exact | float], floats: list[float], right: bool
    ) -> dict[int, bool]:
        """Where R's rounding moves a break, whether a value on that break goes to the interval above."""
        ours = list(map(real.to_float, breaks))
        upward = {j: theirs < ours[j] for j, theirs in enumerate(floats) if theirs != ours[j]}
        if _bare(x).kind == "name":
            return upward
        rounded = self.present(x).column(x).floats()
        if tied := [ours[j] for j, up in upward.items() if up == right and (rounded == ours[j]).any()]:
            message = f"The computed value {tied[0]:.15g} lies on a break, where R's rounding errors decide."
            raise self.error(f"{message} Give the breaks themselves, as in cut(x, c(0, 5, 10)).", call)
        return {}

    def _positions(self, call: Node, x: Node) -> Node:
        positions = {level: j for j, level in enumerate(self.levels(x), 1)}
        return call.standing_in("call", "as.numeric", [x], Numbering(positions))

    def as_date(self, call: Node) -> Node:
        """A date is its number of days."""
        x = self.settled(self.argument(call))
        return call.standing_in("call", "as.Date", [x], Numbering(unit=DAY, whole=True))

    def as_numeric(self, call: Node) -> Node:
        x = self.settled(self.argument(call))
        part = self.present(x)
        with part.blaming(x):
            found = part.any_value(x)
        name = self._column_behind(x)
        if not isinstance(found, Categorical) or found.numbers:
            number = call.standing_in("prefix", "+", [x])
        elif _bare(x).is_call("as.character"):
            number = call.standing_in("call", "as.numeric", [x], Numbering())
        elif name and not self._declared(x) and seconds_of((levels := part.factor(x).levels)[0]) is not None:
            has_times = any((seconds_of(level) or 0) % DAY for level in levels)
            number = call.standing_in("call", "as.numeric", [x], Numbering(unit=1 if has_times else DAY))
        else:
            if name:
                self.table.column(name)  # It refuses text that stands for a quantity, such as 31/12/2020.
            number = self._positions(call, x)
        if call.is_call("as.integer"):
            return call.standing_in("call", "trunc", [number])
        return call.standing_in("call", "I", [number])
