"""Settles what a formula takes from whole columns, so that the rest can be worked out row by row.

As in R, this comes before any row is left out. A statistic becomes a constant, a lag a column of its own, and
a call such as cut() gets its rule. Prediction works out the settled expressions, and so reuses all of these.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled
from exactreg.arithmetic.denominators import from_fractions
from exactreg.data import Categorical, Numeric, Table
from exactreg.data.variables import if_any
from exactreg.design import statistics
from exactreg.design.aggregates import Aggregates
from exactreg.design.constants import STATISTICS
from exactreg.design.evaluation import Evaluator, is_strict
from exactreg.design.formula import Formula, column_names
from exactreg.design.functions import FUNCTIONS
from exactreg.design.inputs import FACTOR_CALLS, Input, Lag, compares_dates, read_inputs
from exactreg.design.limits import MAX_COLUMNS, MAX_ORDER, MAX_STEPS, MAX_VECTOR
from exactreg.design.matrices import Matrices, matrix
from exactreg.design.parser import parse
from exactreg.design.rules import DAY, Numbering, Recoding, Rounding
from exactreg.design.spellings import SPELLINGS, unsupported
from exactreg.design.syntax import Node, chain, quoted
from exactreg.design.values import Fault
from exactreg.errors import ExactregError, error_at
from exactreg.numbers import real

EXTREMES = ("which.max", "which.min")
_ONE_ARGUMENT = ("I", "offset", "as.factor", "as.character", "is.na", *FUNCTIONS)
_ROW_BY_ROW = {"I", "Q", "offset", "c", "cbind", "pmin", "pmax", "power", "square", "xor", *FUNCTIONS}


def calls_on_all_rows(tree: Node) -> Iterator[Node]:
    """The calls whose value, type or levels in some rows depend on the other rows."""
    for node in tree.walk():
        name = SPELLINGS.get(node.text, node.text)
        if node.is_call("head"):
            yield node
        if node.kind != "call" or name in _ROW_BY_ROW or (name not in _CALLS and name not in _ONE_ARGUMENT):
            continue
        is_raw = name == "poly" and any(
            a.text == "raw" and a.args[0].text[:1] == "T" for a in node.args if a.args
        )
        if not is_raw and (name not in FACTOR_CALLS or len(node.args) > 1):
            yield node


def needs_all_rows(text: str) -> bool:
    """Whether a formula, weights or a condition cannot be worked out a chunk at a time."""
    try:
        return "(" in text and any(calls_on_all_rows(parse(text)))
    except ExactregError:
        return False  # It may be the name of a column.


def refuse_in_chunks(text: object, table: Table) -> None:
    if isinstance(text, str) and needs_all_rows(text) and table.resolve(text) is None:
        call = next(calls_on_all_rows(parse(text)))
        message = (
            f"{call.short} needs all the rows at once, so it cannot be used in sums that are added. "
            "Fit the rows themselves, or work it out first as a column of the data."
        )
        raise error_at(message, text, call.start, call.end)


class Learner(Aggregates, Matrices):
    """Settles bound expressions, which must be among `nodes`.

    `inputs` then holds the columns that they read, lags included, and `gaps` all that can leave a row out.
    `centred` has the text of each call that takes out a mean, and the number of rows in that mean.
    """

    def __init__(self, table: Table, nodes: Sequence[Node]) -> None:
        self.table, self.source = table, ""
        self.inputs = read_inputs(table, nodes)
        self.gaps: dict[str, Input] = {}
        self.centred: dict[str, int] = {}
        self._steps = itertools.count()

    def formula(self, source: str, formula: Formula) -> Formula:
        response = self.expression(source, formula.response)
        sides = tuple(
            replace(
                side,
                variables={label: self._term(source, node) for label, node in side.variables.items()},
                offsets=tuple(self.expression(source, node) for node in side.offsets),
                response=response,
            )
            for side in formula.sides
        )
        return Formula(formula.text, response, sides, formula.repeats)

    def _term(self, source: str, node: Node) -> Node:
        self.source = source
        return self._noting_gaps(self.cbind(node)) if node.is_call("cbind") else self.expression(source, node)

    def expression(self, source: str, node: Node) -> Node:
        if node.kind == "name":
            self.gaps[node.text] = self.inputs[node.text]
            return node
        self.source = source
        return self._noting_gaps(self._rewritten(node))

    def _noting_gaps(self, node: Node) -> Node:
        if is_strict(node):
            self.gaps |= {name: self.inputs[name] for name in column_names([node])}
        elif (gaps := self.evaluator(node).gaps(node)) is not None:
            self.gaps[str(node)] = Numeric(Scaled(gaps), gaps)
        return node

    def evaluator(self, node: Node) -> Evaluator:
        inputs = {name: self.inputs[name] for name in column_names([node])}
        return Evaluator(self.source, inputs, self.table.nrows, self.table.place)

    def settled(self, node: Node) -> Node:
        found = self._rewritten(node)
        if isinstance(found.learned, Recoding) and found.learned.contrast:
            raise self.error("A factor with contrasts must be a term of its own.", node)
        return found

    def _rewritten(self, node: Node) -> Node:
        if node.is_call("c") and node.args and node.args[-1].is_call("diff", "head"):
            return self._padded(node)
        if node.is_call("c") or (node.is_chain(":") and len(node.args) == 2):
            return self._typed_column(node)
        if (node.kind, node.text) == ("word", ""):
            raise self.error("An argument is missing here.", node)
        if node.kind == "call":
            if node.text in _CALLS:
                try:
                    return _CALLS[node.text](self, node)
                except Fault as fault:
                    raise self.error(f"Cannot work out {node.short}: {fault}.", node) from None
            if node.text not in _ONE_ARGUMENT:
                raise self.error(unsupported(node.text[:40], dict.fromkeys([*_ONE_ARGUMENT, *_CALLS])), node)
            self.argument(node)
        elif node.is_chain("%in%"):
            subject, items = node.args
            # The items stay as they were typed, since they tell how the column is to be read.
            kept = Node("string", "", items.start, items.end)
            learned = self.vector(items)
            args = (self.settled(subject), *[kept] * any(isinstance(item, str) for item in learned))
            return replace(node, args=args, label=str(node), learned=learned)
        elif compares_dates(node):
            return replace(
                node, args=tuple(self._in_days(self.settled(arg)) for arg in node.args), label=str(node)
            )
        return self._with_settled_arguments(node)

    def _in_days(self, node: Node) -> Node:
        is_text = node.kind == "string" or (
            node.kind == "name" and isinstance(self.inputs[node.text], Categorical)
        )
        return node.standing_in("call", "as.Date", [node], Numbering(unit=DAY)) if is_text else node

    def _which(self, call: Node) -> Node:
        raise self.error(f"{call.text}() can only be the whole of a subset, with or without a minus.", call)

    def _indexed(self, call: Node) -> Node:
        message = "A column can only be indexed in a statistic, as in mean(x[z > 0])."
        raise self.error(f"{message} Choose rows with subset=, and write lag(x) for the row before.", call)

    def _padded(self, call: Node) -> Node:
        """c(NA, diff(x)) and c(NA, head(x, -1)), which are a difference and a lag in plain R."""
        *padding, last = call.args
        if last.is_call("diff"):
            given = self.arguments(last, "x", "lag", "differences")
            steps = math.prod(self.whole(given.get(k), 1, 1, MAX_VECTOR) for k in ("lag", "differences"))
        else:
            given = self.arguments(last, "x", "n", needed=2)
            steps = -self.whole(given["n"], 0, -MAX_VECTOR, -1)
        is_shortened = any(node.is_call("diff") for node in given["x"].walk())
        if is_shortened or [each for arg in padding for each in self.vector(arg)] != [None] * steps:
            raise self.error("This does not give one value for each row. Write diff(x) or lag(x).", call)
        found = self._diff(last) if last.is_call("diff") else self._lagged(self.settled(given["x"]), steps)
        return call.standing_in("call", "I", [found])

    def _xor(self, call: Node) -> Node:
        a, b = (
            call.standing_in("prefix", "!", [self.settled(arg)])
            for arg in self.arguments(call, "x", "y", needed=2).values()
        )
        return chain(call, a, ("!=", b))

    def _row_count(self, call: Node) -> Node:
        if self.argument(call).kind != "name":
            raise self.error("length() takes the name of a column.", call)
        return self.constant(call, Fraction(self.table.nrows))

    def _with_settled_arguments(self, node: Node) -> Node:
        args = tuple([self.settled(arg) for arg in node.args])
        return node if args == node.args else replace(node, args=args, label=str(node))

    def _typed_column(self, node: Node) -> Node:
        items = self.vector(node)
        numbers = [each for each in items if isinstance(each, Fraction)]
        if not len(items) == len(numbers) == self.table.nrows:
            raise self.error(f"Here this must be one number for each of the {self.table.nrows:,} rows.", node)
        return self.added(node, from_fractions(numbers))

    def _counting(self, call: Node) -> Node:
        if not column_names([self.argument(call)]):
            raise self.error("seq_along() takes a column.", call)
        return self.added(call, Scaled(np.arange(1, self.table.nrows + 1)))

    def added(self, node: Node, column: Column, missing: np.ndarray | None = None) -> Node:
        name = self._unused(str(node))
        self.inputs[name] = Numeric(column, if_any(missing))
        return node.standing_in("name", name)

    def _unused(self, name: str) -> str:
        while name in self.table.names:
            name += "'"
        return name

    def _complete(self, call: Node) -> Node:
        absent = [call.standing_in("call", "is.na", [arg]) for arg in self._several(call).args]
        anywhere = chain(call, absent[0], *(("|", each) for each in absent[1:])) if absent[1:] else absent[0]
        return call.standing_in("prefix", "!", [anywhere])

    def _logical(self, call: Node) -> Node:
        return chain(call, self.settled(self.argument(call)), ("!=", self.constant(call, Fraction(0))))

    def _statistic(self, call: Node) -> Node:
        return self.constant(call, self.statistic(call))

    def _log(self, call: Node) -> Node:
        given = {name: self.settled(arg) for name, arg in self.arguments(call, "x", "base").items()}
        if (given["x"],) == call.args:
            return call
        base = given.get("base")
        if base is None or (base.kind == "number" and base.text in ("2", "10")):
            return call.standing_in("call", "log" + (base.text if base else ""), [given["x"]])
        above, below = (call.standing_in("call", "log", [arg]) for arg in (given["x"], base))
        return chain(call, above, ("/", below))

    def _power(self, call: Node) -> Node:
        if call.is_call("square"):
            base, exponent = self.argument(call), self.constant(call, Fraction(2))
        else:
            base, exponent = self.arguments(call, "x", "exponent", needed=2).values()
        return chain(call, self.settled(base), ("^", self.settled(exponent)))

    def _several(self, call: Node) -> Node:
        if not call.args or any(arg.kind == "keyword" for arg in call.args):
            raise self.error(f"{call.text}() takes columns or numbers, without names or options.", call)
        return self._with_settled_arguments(call)

    def _ifelse(self, call: Node) -> Node:
        given = self.arguments(call, "test", "yes", "no", needed=3)
        test, *branches = (self.settled(given[name]) for name in ("test", "yes", "no"))
        texts = [b.kind == "string" or b.is_call("as.character") or b.learned is True for b in branches]
        if any(texts) and not all(is_text or b.kind == "word" for b, is_text in zip(branches, texts)):
            raise self.error(
                "If one branch is text, both must be. For a factor, write as.character(g).", call
            )
        return call.standing_in("call", "ifelse", [test, *branches], any(texts) or None)

    def _round(self, call: Node) -> Node:
        given = self.arguments(call, "x", "digits", "decimals")
        x, digits = (
            self.settled(given["x"]),
            self.whole(given.get("digits") or given.get("decimals"), 0, -22, 22),
        )
        as_in_r = x.kind == "name" and str(call).startswith("round")
        return call.standing_in("call", "round", [x], Rounding(digits, as_in_r) if digits else None)

    def _box_cox(self, call: Node) -> Node:
        """The constructed variable of R's car package: y (log(y / geometric mean) - 1)."""
        y = self.settled(self.argument(call))
        log = call.standing_in("call", "log", [y])
        centre = self.constant(call, statistics.mean(self.present(log).column(log)) + 1)
        return chain(call, y, ("*", chain(call, log, ("-", centre))))

    def _scale(self, call: Node) -> Node:
        """R's scale, and patsy's center and standardize, which divides by n and not n - 1."""
        given = self.arguments(call, "x", *["center", "scale"] * call.is_call("scale"))
        x = self.settled(given["x"])
        column = self.present(x).column(x)
        centre, scale = given.get("center"), given.get("scale")
        if centre and centre.kind != "word":
            middle = self.number(centre)
        elif self.flag(centre, True):
            middle = statistics.mean(column)
            self.centred[str(call)] = len(column)
        else:
            middle = Fraction(0)
        centred = chain(call, x, ("-", self.constant(call, middle)))
        if scale and scale.kind != "word":
            return chain(call, centred, ("/", self.constant(call, self.number(scale))))
        if not self.flag(scale, not call.is_call("center")):
            return centred
        lost = int(call.is_call("scale"))
        square = statistics.variance(column, lost)
        if centre and (centre.kind != "word" or not self.flag(centre, True)):
            # About another centre than the mean, R divides by the root mean square.
            square += (statistics.mean(column) - middle) ** 2 * Fraction(len(column), len(column) - lost)
        if not square:
            raise Fault(f"{x.short} is the same in every row")
        return chain(call, centred, ("*", self.constant(call, real.signed_root(1 / square))))

    def _lag(self, call: Node) -> Node:
        given = self.arguments(call, "x", "k", "n")
        x, typed = self.settled(given["x"]), given.get("k") or given.get("n")
        steps = self.wholes(typed) if typed else [1]
        if not 0 < len(steps) <= MAX_COLUMNS or len(given) > 2:
            raise self.error(f"Give from 1 to {MAX_COLUMNS:,} lags, once.", call)
        if not call.is_call("L") and min(steps) < 0:
            advice = "Write L(x, 1) for the row before, or lead(x) for the row after."
            raise self.error(f"R's packages disagree on what a negative lag means. {advice}", call)
        lags = [self._lagged(x, -each if call.is_call("lead") else each) for each in steps]
        return matrix(call, lags, [*map(str, steps)]) if lags[1:] else call.standing_in("call", "I", lags)

    def _diff(self, call: Node) -> Node:
        given = self.arguments(call, "x", "lag", "differences")
        x, lag = self.settled(given["x"]), self.whole(given.get("lag"), 1, 1, MAX_VECTOR)
        order = self.whole(given.get("differences"), 1, 1, MAX_ORDER)
        terms = []
        for j in range(1, order + 1):
            multiple = self.constant(call, Fraction(math.comb(order, j)))
            terms.append(("-" if j % 2 else "+", chain(call, multiple, ("*", self._lagged(x, j * lag)))))
        return chain(call, x, *terms)

    def _lagged(self, node: Node, steps: int) -> Node:
        if not steps:
            return node
        moved = self._moved(node, steps)
        if is_strict(node) and column_names([node]):
            return moved
        # Before the first row even is.na(x) is missing.
        branches = [self._lag_of(None, steps, node), moved, node.standing_in("word", "NA")]
        part = self.present(node)
        with part.blaming(node):
            if isinstance(part.any_value(node), Categorical):
                levels = self.levels(node)
                text = node.standing_in("call", "ifelse", branches, True)
                return node.standing_in("call", "factor", [text], Recoding(levels, levels))
        return node.standing_in("call", "ifelse", branches)

    def _moved(self, node: Node, steps: int) -> Node:
        """A settled expression is worked out row by row, so to lag it is to lag its columns."""
        if next(self._steps) > MAX_STEPS:
            raise self.error(f"These nested lags take more than {MAX_STEPS:,} steps, the limit.", node)
        if node.kind == "name":
            return self._lag_of(node, steps, node)
        return replace(node, args=tuple(self._moved(arg, steps) for arg in node.args), label=str(node))

    def _lag_of(self, column: Node | None, steps: int, at: Node) -> Node:
        inner = "" if column is None else column.text if column.learned else quoted(column.text)
        name = self._unused(f"lag({inner})" if steps == 1 else f"lag({inner}, {steps})")
        lag = Lag(column, steps)
        if name not in self.inputs:
            self.inputs[name] = lag.read(self.inputs[column.text] if column else None, self.table.nrows)
        return Node("name", name, at.start, at.end, label=name, learned=lag)


_CALLS: dict[str, Callable[[Learner, Node], Node]] = {
    "log": Learner._log,
    **dict.fromkeys(["power", "square"], Learner._power),
    **dict.fromkeys(["pmin", "pmax", "cbind", "interaction"], Learner._several),
    "ifelse": Learner._ifelse,
    "poly": Learner.poly,
    "round": Learner._round,
    "boxCoxVariable": Learner._box_cox,
    "ave": Learner.ave,
    "cumsum": Learner.cumsum,
    "rank": Learner.rank,
    "reorder": Learner.reorder,
    **dict.fromkeys(["seq", "rep"], Learner._typed_column),
    **dict.fromkeys(["scale", "center", "standardize"], Learner._scale),
    **dict.fromkeys([*STATISTICS, "quantile"], Learner._statistic),
    **dict.fromkeys(["lag", "L", "lead"], Learner._lag),
    "diff": Learner._diff,
    "seq_along": Learner._counting,
    **dict.fromkeys(["complete.cases", "is.finite"], Learner._complete),
    **dict.fromkeys(["which", *EXTREMES], Learner._which),
    "[": Learner._indexed,
    "xor": Learner._xor,
    "length": Learner._row_count,
    "as.logical": Learner._logical,
    **dict.fromkeys(["factor", "ordered"], Learner.factor),
    "relevel": Learner.relevel,
    "C": Learner.coded,
    "cut": Learner.cut,
    **dict.fromkeys(["as.numeric", "as.integer"], Learner.as_numeric),
    "as.Date": Learner.as_date,
}
