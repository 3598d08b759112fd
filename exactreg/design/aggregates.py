"""The calls whose value in one row depends on the other rows: group means, running sums and ranks."""

from abc import ABC, abstractmethod
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled
from exactreg.arithmetic.denominators import from_fractions
from exactreg.arithmetic.protocol import as_column
from exactreg.arithmetic.ranges import range_sums
from exactreg.data import Categorical
from exactreg.design.factors import Factors
from exactreg.design.limits import MAX_RUNNING_ROWS
from exactreg.design.rules import Recoding
from exactreg.design.syntax import Node

_OF_GROUPS = ("mean", "sum", "median", "min", "max", "length")
_TIES = ("average", "min", "max", "first")


def dense_ranks(column: Column) -> np.ndarray:
    """From 0, without gaps. Irrational numbers tie if they round to the same float."""
    if isinstance(column, Scaled):
        ranks = np.unique(column.values, return_inverse=True)[1]
        return ranks if column.scale > 0 else (ranks.max() - ranks) * bool(column.scale)
    keys = np.array([*map(column.item, range(len(column)))], object) if column.plain else column.floats()
    return np.unique(keys, return_inverse=True)[1]


def _sums(column: Column, order: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> Column:
    return as_column(range_sums([column], order, starts, stops)[0])


def _by_group(name: str, column: Column, codes: np.ndarray) -> Column:
    """A statistic for each code. They run from 0, and all occur."""
    counts = np.bincount(codes)
    stops = counts.cumsum()
    starts = stops - counts
    if name == "length":
        return Scaled(counts)
    if name in ("mean", "sum"):
        sums = _sums(column, np.argsort(codes, kind="stable"), starts, stops)
        if name == "sum":
            return sums
        # Over one denominator the means stay whole numbers, whose sums are the quick ones.
        sizes, places = np.unique(counts, return_inverse=True)
        return sums * from_fractions([Fraction(1, size) for size in sizes.tolist()]).take(places)
    order = np.lexsort((dense_ranks(column), codes))
    if name == "median":
        return (column.take(order[starts + (counts - 1) // 2]) + column.take(order[starts + counts // 2])) / 2
    return column.take(order[starts if name == "min" else stops - 1])


class Aggregates(Factors, ABC):
    @abstractmethod
    def added(self, node: Node, column: Column, missing: np.ndarray | None = None) -> Node:
        """A column of its own. New rows must give it, under the same name."""

    def _whole(self, node: Node, call: Node) -> Node:
        if self.present(node).nrows < self.table.nrows:
            raise self.error(f"{call.text}() needs a value of {node.short} in every row.", call)
        return node

    def _codes(self, node: Node, call: Node) -> np.ndarray:
        """These groups get no columns, so there may be more of them than a factor has levels."""
        evaluator = self.evaluator(self._whole(node, call))
        with evaluator.blaming(node):
            found = evaluator.any_value(node)
        return found.codes if isinstance(found, Categorical) else dense_ranks(found.column(evaluator.nrows))

    def _choice(self, node: Node | None, choices: tuple[str, ...]) -> str:
        if node and (node.kind not in ("word", "string") or node.text not in choices):
            raise self.error(f"The choices here are: {', '.join(choices)}.", node)
        return node.text if node else choices[0]

    def _spread(self, node: Node) -> tuple[Column, np.ndarray]:
        """The values on all rows, where a neighbour stands in at the gaps, and those gaps."""
        known, gaps = self.present(node).column(node), self.evaluator(node).gaps(node)
        if gaps is None:
            return known, np.zeros(len(known), bool)
        return known.take(np.maximum(np.cumsum(~gaps) - 1, 0)), gaps

    def ave(self, call: Node) -> Node:
        options = [arg for arg in call.args if arg.kind == "keyword"]
        unnamed = [self.settled(arg) for arg in call.args if arg.kind != "keyword"]
        if not unnamed or [arg.text for arg in options] not in ([], ["FUN"]):
            raise self.error("ave() takes a column, its groups, and perhaps FUN=.", call)
        name = self._choice(options[0].args[0] if options else None, _OF_GROUPS)
        column, gaps = self._spread(unnamed[0])
        codes = np.zeros(len(column), np.int64)
        for node in unnamed[1:]:
            codes = np.unique(codes * len(codes) + self._codes(node, call), return_inverse=True)[1]
        missing = np.isin(codes, codes[gaps]) & (name != "length")
        return self.added(call, _by_group(name, column, codes).take(codes), missing)

    def cumsum(self, call: Node) -> Node:
        column, gaps = self._spread(self.settled(self.argument(call)))
        if not isinstance(column, Scaled) and len(column) > MAX_RUNNING_ROWS:
            message = (
                f"A running sum of quotients or irrational numbers is limited to {MAX_RUNNING_ROWS:,} rows."
            )
            raise self.error(message, call)
        rows = np.arange(len(column))
        return self.added(call, _sums(column, rows, rows * 0, rows + 1), np.logical_or.accumulate(gaps))

    def rank(self, call: Node) -> Node:
        given = self.arguments(call, "x", "na.last", "ties.method")
        x, ties = self.settled(given["x"]), self._choice(given.get("ties.method"), _TIES)
        if "na.last" in given:
            self._choice(given["na.last"], ("keep",))
        elif self.present(x).nrows < self.table.nrows:
            message = f'R would rank the missing values of {x.short} last. To drop them, add na.last="keep".'
            raise self.error(message, call)
        column, gaps = self._spread(x)
        dense = dense_ranks(column)
        dense = np.where(gaps, dense.max() + 1, dense)
        counts = np.bincount(dense)
        highest = counts.cumsum()[dense]
        lowest = highest - counts[dense] + 1
        if ties == "first":
            lowest = highest = np.argsort(np.argsort(dense, kind="stable")) + 1
        doubled = {"min": 2 * lowest, "max": 2 * highest}.get(ties, lowest + highest)
        return self.added(call, Scaled(doubled, Fraction(1, 2)), gaps)

    def reorder(self, call: Node) -> Node:
        given = self.arguments(call, "x", "X", "FUN", needed=2)
        x, by = self.settled(given["x"]), self._whole(self.settled(given["X"]), call)
        evaluator = self.evaluator(self._whole(x, call))
        with evaluator.blaming(x):
            groups = evaluator.factor(x)
        name = self._choice(given.get("FUN"), _OF_GROUPS)
        ranks = dense_ranks(_by_group(name, self.evaluator(by).column(by), groups.codes))
        order = tuple(groups.levels[j] for j in np.argsort(ranks, kind="stable"))
        return call.standing_in("call", "factor", [x], Recoding(order, order))
