"""The values that are typed in a formula or learned from whole columns: c(...), 1:4, seq() and statistics."""

import itertools
import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.design import statistics
from exactreg.design.evaluation import Evaluator
from exactreg.design.formula import column_names
from exactreg.design.limits import MAX_VECTOR
from exactreg.design.rules import Item
from exactreg.design.syntax import TRUTHS, Checker, Node
from exactreg.design.values import Value
from exactreg.numbers import Exact, real
from exactreg.numbers.text import parse_number

STATISTICS: dict[str, Callable[[Column], Exact]] = {
    "mean": statistics.mean,
    "sd": lambda x: real.signed_root(statistics.variance(x)),
    "var": statistics.variance,
    "sum": statistics.total,
    "min": lambda x: statistics.quantiles(x, [0])[0],
    "max": lambda x: statistics.quantiles(x, [1])[0],
    "median": lambda x: statistics.quantiles(x, [Fraction(1, 2)])[0],
    "np.std": lambda x: real.signed_root(statistics.variance(x, lost=0)),
    "np.var": lambda x: statistics.variance(x, lost=0),
}
STATISTICS |= {f"np.{name}": STATISTICS[name] for name in ("mean", "sum", "min", "max", "median")}
_WORDS: dict[str, Item] = {**TRUTHS, "NA": None, "np.nan": None, "Inf": math.inf, "np.inf": math.inf}
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def is_vector(node: Node) -> bool:
    """Whether this may hold several values, and not one for each row."""
    if node.is_call("c", "seq", "rep") or node.is_chain(":"):
        return True
    return (node.kind in ("brackets", "prefix") or node.is_chain(*_OPERATIONS)) and any(
        map(is_vector, node.args)
    )


class Constants(Checker, ABC):
    @abstractmethod
    def settled(self, node: Node) -> Node:
        """An expression that can be worked out row by row."""

    @abstractmethod
    def evaluator(self, node: Node) -> Evaluator:
        """For a settled expression, on all rows."""

    def present(self, node: Node) -> Evaluator:
        """For a settled expression, on the rows where it has a value."""
        whole = self.evaluator(node)
        gaps = whole.gaps(node)
        if not whole.nrows or (gaps is not None and gaps.all()):
            raise self.error(f"{node.short} has no value in any row.", node)
        return whole.at(None if gaps is None else ~gaps, node)

    def _column(self, call: Node, given: dict[str, Node]) -> Column:
        """The values that a statistic takes: those of x, or of x[condition]."""
        typed = given["x"]
        is_indexed = typed.is_call("[") and len(typed.args) == 2
        node = self.settled(typed.args[0] if is_indexed else typed)
        whole = self.evaluator(node)
        truths = self.condition(typed.args[1]) if is_indexed else np.ones(whole.nrows, np.int8)
        gaps = whole.gaps(node)
        known = truths == 1 if gaps is None else (truths == 1) & ~gaps
        if not known.any():
            raise self.error(f"{typed.short} has no value in any row.", typed)
        if not self.flag(given.get("na.rm"), call.text.startswith("np.")) and truths[~known].any():
            advice = f"Write {call.text}({typed.short}, na.rm=TRUE) to use the others."
            raise self.error(
                f"{typed.short} has missing values, so {call.short} is missing too. {advice}", call
            )
        return whole.at(known, node).column(node)

    def condition(self, typed: Node) -> np.ndarray:
        """1 where it holds, 0 where it fails, and -1 where it is missing."""
        node = self.settled(typed)
        evaluator = self.evaluator(node)
        truths = evaluator.truths(node)
        if (known := truths >= 0).any():
            first = np.arange(len(known)) == known.argmax()
            found = evaluator.at(first, node).any_value(node)
            if not (isinstance(found, Value) and found.logical):
                raise self.error(f"This is a number, and not a condition such as {node.short} == 1.", node)
        return truths

    def statistic(self, call: Node) -> Exact:
        if call.is_call("quantile"):
            return self.number(call)
        if sum(arg.kind != "keyword" for arg in call.args) > 1:
            advice = f" For the {call.text}imum in each row, use p{call.text}()." * call.is_call("min", "max")
            raise self.error(f"{call.text}() takes one column.{advice}", call)
        return STATISTICS[call.text](self._column(call, self.arguments(call, "x", "na.rm")))

    def vector(self, node: Node) -> list[Item]:
        if node.kind == "number":
            return [parse_number(node.text)]
        if node.kind == "string":
            return [node.text]
        if node.kind == "word" and node.text in _WORDS:
            return [_WORDS[node.text]]
        if node.kind == "name" and node.text.lower() == "inf":
            return [math.inf]  # Letter case is ignored in names, and inflation is often called inf.
        if node.kind == "brackets":
            return self.vector(node.args[0])
        if node.is_call("c"):
            items = itertools.chain.from_iterable(map(self.vector, node.args))
            found = list(itertools.islice(items, MAX_VECTOR + 1))
            return found[: self._length(len(found), node)]
        if node.is_call("seq") or (node.is_chain(":") and len(node.args) == 2):
            return [*self._sequence(node)]
        if node.is_call("rep"):
            return self._repeated(node)
        if node.is_call("quantile"):
            return [*self._quantiles(node)]
        if (node.kind, node.text) == ("prefix", "-"):
            return [-each for each in self.numbers(node.args[0], infinite=True)]
        if node.is_chain(*_OPERATIONS) and is_vector(node):
            return self._arithmetic(node)
        settled = self.settled(node)
        if not column_names([settled]):
            evaluator = self.evaluator(settled)
            with evaluator.blaming(node):
                if not isinstance(data := evaluator.number(settled).data, Column):
                    return [data]
        raise self.error("Give fixed values here, as in c(1, 2), and not one for each row.", node)

    def numbers(self, node: Node, infinite: bool = False) -> list[Exact | float]:
        items = self.vector(node)
        found = [each for each in items if each is not None and not isinstance(each, str | bool)]
        if len(found) < len(items) or (not infinite and any(isinstance(each, float) for each in found)):
            raise self.error("Numbers are needed here.", node)
        return found

    def number(self, node: Node) -> Exact:
        found = self.numbers(node)
        if len(found) != 1 or isinstance(found[0], float):
            raise self.error("One number is needed here.", node)
        return found[0]

    def wholes(self, node: Node) -> list[int]:
        found = self.numbers(node)
        if not all(isinstance(each, Fraction) and each.denominator == 1 for each in found):
            raise self.error("Only whole numbers will do here.", node)
        return list(map(int, found))

    def whole(self, node: Node | None, default: int, lowest: int, highest: int) -> int:
        if node is None:
            return default
        found = self.wholes(node)
        if len(found) != 1 or not lowest <= found[0] <= highest:
            raise self.error(f"A whole number from {lowest:,} to {highest:,} is needed here.", node)
        return found[0]

    def constant(self, node: Node, value: Exact) -> Node:
        return node.standing_in("constant", "", learned=Value(value))

    def _length(self, count: int, node: Node) -> int:
        if count > MAX_VECTOR:
            raise self.error(f"This has more than {MAX_VECTOR:,} values, the limit.", node)
        return count

    def _sequence(self, node: Node) -> list[Exact]:
        given = self.arguments(node, "from", "to", "by", "length.out", needed=2)
        first, last = self.number(given["from"]), self.number(given["to"])
        step: Exact = Fraction(1 if last >= first else -1)
        if "length.out" in given and "by" not in given:
            step = (last - first) / (self.whole(given["length.out"], 0, 2, MAX_VECTOR) - 1)
        elif "by" in given:
            step = self.number(given["by"])
        if not step or (last - first) / step < 0 or len(given) == 4:
            raise self.error("This step does not lead from the first value to the last.", node)
        return [first + j * step for j in range(self._length(math.floor((last - first) / step) + 1, node))]

    def _repeated(self, call: Node) -> list[Item]:
        given = self.arguments(call, "x", "times", "length.out", "each")
        items, each = self.vector(given["x"]), self.whole(given.get("each"), 1, 1, MAX_VECTOR)
        self._length(len(items) * each, call)
        items = [item for item in items for _ in range(each)]
        if "length.out" in given:
            count = self.whole(given["length.out"], 0, 1, MAX_VECTOR)
            return list(itertools.islice(itertools.cycle(items), count))
        times = self.wholes(given["times"]) if "times" in given else [1]
        if not items or len(times) not in (1, len(items)) or min(times) < 0:
            raise self.error("Give one count that is not negative, or one for each value.", call)
        if len(times) == 1:
            return items * (self._length(len(items) * times[0], call) // len(items))
        self._length(sum(times), call)
        return [item for item, count in zip(items, times) for _ in range(count)]

    def _quantiles(self, call: Node) -> list[Exact]:
        given = self.arguments(call, "x", "probs", "na.rm")
        typed = self.numbers(given["probs"]) if "probs" in given else [Fraction(j, 4) for j in range(5)]
        shares = [each for each in typed if isinstance(each, Fraction) and 0 <= each <= 1]
        if len(shares) < len(typed):
            raise self.error("The probabilities must be from 0 to 1.", given["probs"])
        return statistics.quantiles(self._column(call, given), shares)

    def _arithmetic(self, node: Node) -> list[Item]:
        total = self.numbers(node.args[0])
        for sign, arg in zip(node.operators, node.args[1:]):
            other = self.numbers(arg)
            if len({len(total), len(other)} - {1}) > 1 or (sign == "/" and not all(other)):
                raise self.error("These values differ in number, or one divides by zero.", node)
            count = len(other) if len(total) == 1 else len(total)
            total = [_OPERATIONS[sign](total[j % len(total)], other[j % len(other)]) for j in range(count)]
        return [*total]
