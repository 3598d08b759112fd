"""The variables of a formula, worked out row by row."""

import copy
import itertools
import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from typing import Self, cast

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled, as_data, with_sources
from exactreg.data import Categorical, Numeric
from exactreg.data.variables import factor, factor_of, if_any
from exactreg.design import values
from exactreg.design.formula import column_names
from exactreg.design.functions import FUNCTIONS
from exactreg.design.gains import Magnified, measure
from exactreg.design.inputs import FACTOR_CALLS, Input
from exactreg.design.limits import MAX_LEVELS, MAX_STEPS
from exactreg.design.parser import COMPARISONS
from exactreg.design.rows import taken
from exactreg.design.rules import Cuts, Numbering, Recoding, Rounding, among, number_in, seconds_of
from exactreg.design.statistics import Orthogonal
from exactreg.design.syntax import TRUTHS, Checker, Node
from exactreg.design.values import Fault, Value
from exactreg.errors import TooManyLevelsError
from exactreg.numbers.text import parse_number

# A factor, or numbers: one column, or several for a polynomial.
Variable = Categorical | tuple[Column, ...]

_TESTS: dict[str, np.ufunc] = dict(
    zip(COMPARISONS, (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal))
)
_LOGIC = ("&", "|")
_UNKNOWN = -1  # The third truth value, beside 0 and 1.


def is_strict(node: Node) -> bool:
    """Whether an expression is missing in just the rows where one of its columns is."""
    if node.kind == "name":
        return True
    if node.is_call("ifelse", "is.na") or node.is_chain("%in%", *_LOGIC) or _leaves_gaps(node):
        return False
    return not _is_missing(node) and all(map(is_strict, node.args))


def _leaves_gaps(node: Node) -> bool:
    return isinstance(node.learned, Cuts) or (isinstance(node.learned, Recoding) and node.learned.closed)


def _is_missing(node: Node) -> bool:
    return node.kind == "word" and node.text in ("NA", "np.nan")


def _numbers_behind(found: Value | Categorical) -> Value | Categorical:
    """Where numbers are needed, a factor of value labels gives the values that it labels."""
    return Value(found.numbers.column) if isinstance(found, Categorical) and found.numbers else found


def _column_of(source: str, node: Node, inputs: Mapping[str, Input], nrows: int) -> Column:
    return Evaluator(source, inputs, nrows, str).column(node)


class Evaluator(Checker):
    """Works out pieces of the text `source` once a `Learner` has settled them.

    An expression must have a value in every row, though its columns need not, as in is.na(x).
    `gaps` tells where it has none, and `at` leaves those rows out.
    """

    def __init__(
        self, source: str, inputs: Mapping[str, Input], nrows: int, place: Callable[[int], str]
    ) -> None:
        self.source, self.nrows, self.place = source, nrows, place
        self._steps = itertools.count()
        self.inputs = {
            name: replace(each, column=as_data(each.column)) if isinstance(each, Numeric) else each
            for name, each in inputs.items()
        }

    def at(self, where: np.ndarray | None, node: Node) -> Self:
        """The evaluator of one expression in some of the rows."""
        if next(self._steps) > MAX_STEPS:
            raise self.error(f"These nested conditions take more than {MAX_STEPS:,} steps, the limit.", node)
        if where is None or where.all():
            return self
        rows, part = np.flatnonzero(where), copy.copy(self)
        part.inputs = {name: taken(self.inputs[name], rows) for name in column_names([node])}
        part.nrows, part.place = len(rows), lambda row: self.place(int(rows[row]))
        return part

    def gaps(self, node: Node) -> np.ndarray | None:
        """The rows where an expression is missing, by R's rules."""
        if node.kind == "name":
            return self.inputs[node.text].missing
        if _is_missing(node):
            return np.ones(self.nrows, bool)
        if node.is_call("is.na") or node.is_chain("%in%"):
            return None
        masks = [mask for mask in map(self.gaps, node.args) if mask is not None]
        gaps = reduce(np.logical_or, masks) if masks else None
        if _leaves_gaps(node) and (gaps is None or not gaps.all()):
            gaps = np.zeros(self.nrows, bool) if gaps is None else gaps.copy()
            gaps[~gaps] = self.at(~gaps, node).factor(node).codes < 0
        elif gaps is not None and (node.is_chain(*_LOGIC) or node.is_call("ifelse")):
            gaps, part = gaps.copy(), self.at(gaps, node)
            gaps[gaps] = part._choice_gaps(node) if node.kind == "call" else part.truths(node) == _UNKNOWN
        return if_any(gaps)

    def _choice_gaps(self, call: Node) -> np.ndarray:
        truths = self.truths(call.args[0])
        gaps = truths == _UNKNOWN
        for where, branch in zip((truths == 1, truths == 0), call.args[1:]):
            if where.any() and (found := self.at(where, branch).gaps(branch)) is not None:
                gaps[where] = found
        return gaps

    def truths(self, node: Node) -> np.ndarray:
        """1 where a condition holds, 0 where it fails, and -1 where it is missing."""
        if node.kind == "brackets":
            return self.truths(node.args[0])
        if not node.is_chain(*_LOGIC):
            return self._where_known(node, lambda part: part.number(node).signs() != 0, _UNKNOWN)
        deciding = int(node.is_chain("|"))
        truths = np.full(self.nrows, 1 - deciding, np.int8)
        for arg in node.args:
            # A row that is decided is not looked at again, so x > 0 & log(x) > 1 is safe.
            if (undecided := truths != deciding).any():
                found = self.at(undecided, arg).truths(arg)
                truths[undecided] = np.where(found == 1 - deciding, truths[undecided], found)
        return truths

    def _where_known(
        self, node: Node, test: Callable[[Self], np.ndarray | bool], otherwise: int
    ) -> np.ndarray:
        gaps = self.gaps(node)
        found = np.full(self.nrows, otherwise, np.int8)
        if gaps is None or not gaps.all():
            part = self.at(None if gaps is None else ~gaps, node)
            with part.blaming(node):
                found[slice(None) if gaps is None else ~gaps] = test(part)
        return found

    @contextmanager
    def blaming(self, node: Node) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            where = "" if fault.row is None else f" at {self.place(fault.row)}"
            raise self.error(f"Cannot work out {node.short}{where}: {fault}.", node) from None

    def variable(self, node: Node) -> Variable:
        with self.blaming(node):
            if node.is_call("poly"):
                return self.polynomial(node)
            if node.is_call("columns"):
                return tuple(self._magnified(self.column(arg), arg) for arg in node.args)
            found = self.any_value(node)
        if isinstance(found, Categorical):
            self.check_levels(len(found.levels), node)
            return found
        column = self._magnified(found.column(self.nrows), node)
        if found.logical:
            # As in R, a logical has both levels even where only one occurs.
            return Categorical(column.signs().astype(np.int8), ("FALSE", "TRUE"))
        return (column,)

    def column(self, node: Node) -> Column:
        with self.blaming(node):
            return self.number(node).column(self.nrows)

    def _magnified(self, column: Column, node: Node) -> Column:
        """The column of this expression, with the gain on each of its sources."""
        if node.kind == "name" or not column.sources:
            return column
        inputs = {name: self.inputs[name] for name in column_names([node])}
        expression = partial(_column_of, self.source, node)
        sources = (
            Magnified(source, name, partial(measure, expression, inputs, name))
            for name, each in inputs.items()
            if isinstance(each, Numeric)
            for source in each.column.sources & column.sources
        )
        return with_sources(column, frozenset(sources))

    def offset(self, nodes: tuple[Node, ...]) -> Column | None:
        columns = [self.column(self.argument(node)) for node in nodes]
        return values.balanced(operator.add, columns) if columns else None

    def response(self, node: Node, binary: bool) -> Column:
        with self.blaming(node):
            found = self.any_value(node)
        if not binary:
            found = _numbers_behind(found)
        if isinstance(found, Value):
            return self._magnified(found.column(self.nrows), node)
        if binary and len(found.levels) == 2:
            return Scaled(found.codes == 1)
        wanted = "numbers or a factor of two levels" if binary else "numbers"
        levels = f"{len(found.levels):,} level(s), such as {found.levels[0][:40]!r}"
        raise self.error(f"The response {node.short} must be {wanted}, not a factor with {levels}.", node)

    def factor(self, node: Node) -> Categorical:
        """An expression as a factor, whatever it holds."""
        found = self.inputs[node.text] if node.kind == "name" else self.any_value(node)
        if isinstance(found, Value):
            found = Numeric(found.column(self.nrows), logical=found.logical)
        if isinstance(found, Categorical):
            return found
        column = found.column
        if not column.plain:
            raise self.error("The levels of a factor cannot be irrational numbers.", node)
        if isinstance(column, Scaled):
            if column.scale < 0:
                # Levels are ordered by the stored values.
                flipped = column * Scaled(np.full(self.nrows, -1, np.int8))
                found = replace(found, column=-flipped)
            # An identifier shows itself early, before all its levels are labelled.
            self.check_levels(len(np.unique(column.values[: 4 * MAX_LEVELS])), node)
        return factor_of(found)

    def check_levels(self, count: int, node: Node) -> None:
        if count > MAX_LEVELS:
            message = f"{node.short} has more than {MAX_LEVELS:,} levels, the limit for a factor."
            error = self.error(f"{message} If it identifies rows, leave it out.", node)
            raise TooManyLevelsError(*error.args)

    def polynomial(self, call: Node) -> tuple[Column, ...]:
        base, degree, _ = self.polynomial_of(call)
        value = self.number(base)
        values.check_size(value.bits * degree, value, columns=(degree + 1) // 2)
        column = self._magnified(value.column(self.nrows), base)
        if isinstance(call.learned, Orthogonal):
            return call.learned.columns(column)
        return (column, *(column**power for power in range(2, degree + 1)))

    def any_value(self, node: Node) -> Value | Categorical:
        if node.kind == "name":
            found = self.inputs[node.text]
            return Value(found.column, logical=found.logical) if isinstance(found, Numeric) else found
        if node.kind == "brackets" or node.is_call("I"):
            return self.any_value(self.argument(node))
        if node.kind == "constant":
            return cast(Value, node.learned)
        if node.kind == "word" and node.text in TRUTHS:
            return values.truth(np.array(TRUTHS[node.text]))
        if node.kind == "number":
            return Value(parse_number(node.text))
        if node.kind == "pi":
            return values.PI
        if node.kind == "call":
            return self.function(node)
        if node.kind == "prefix":
            inner = self.number(node.args[0])
            if node.text == "!":
                return values.truth(inner.signs() == 0)
            return values.negative(inner) if node.text == "-" else replace(inner, logical=False)
        if node.is_chain(*COMPARISONS):
            return self.comparison(node)
        if node.is_chain(*_LOGIC):
            return values.truth(self.truths(node) == 1)
        if node.is_chain("%in%"):
            return self.membership(node)
        if node.is_chain("+", "-", "*", "/", "^", "%%", "%/%"):
            return self.arithmetic(node)
        raise self.error("This has no meaning in arithmetic.", node)

    def number(self, node: Node) -> Value:
        found = _numbers_behind(self.any_value(node))
        if isinstance(found, Categorical):
            message = f"{node.short} is a factor, with levels such as {found.levels[0][:40]!r}"
            raise self.error(f"{message}, but numbers are needed here.", node)
        return found

    def function(self, call: Node) -> Value | Categorical:
        if isinstance(call.learned, Rounding):
            return call.learned(self.number(call.args[0]), self.nrows)
        if call.text in FUNCTIONS:
            return FUNCTIONS[call.text].value(self.number(self.argument(call)))
        if isinstance(call.learned, Cuts):
            return call.learned(self.number(call.args[0]), self.nrows)
        if isinstance(call.learned, Recoding):
            return call.learned(self.factor(call.args[0]))
        if isinstance(call.learned, Numbering):
            return call.learned(self.labels(call.args[0]))
        if call.is_call(*FACTOR_CALLS, "as.character"):
            return replace(self.factor(self.argument(call)), numbers=None)
        if call.is_call("is.na"):
            # The values are worked out, since R would call log(-1) missing, where it is refused here.
            node = call.args[0]
            return values.truth(self._where_known(node, lambda part: not part.any_value(node), 1) == 1)
        if call.is_call("interaction"):
            return reduce(_combined, map(self.factor, call.args))
        if call.is_call("ifelse"):
            return self.choice(call)
        if call.is_call("pmin", "pmax"):
            return values.balanced(partial(_extreme, call.text == "pmax"), [*map(self.number, call.args)])
        if call.is_call("cbind"):
            message = "cbind() can only be a term of its own, or the successes and failures of er.glm"
            raise self.error(f"{message} with the binomial or quasibinomial family.", call)
        raise self.error(f"{call.short} must be a term of its own.", call)

    def labels(self, node: Node) -> Categorical:
        """An expression as a factor, where a string is a factor of one level."""
        if node.kind == "string":
            return Categorical(np.zeros(self.nrows, np.int8), (node.text,), as_written=True)
        return self.factor(node)

    def _compared(self, node: Node, texts: list[str]) -> Categorical:
        """The labels of what is compared with these texts. A word would silently match no number."""
        found = None if node.kind == "string" else self.any_value(node)
        words = [text for text in texts if number_in(text) is None and text not in ("TRUE", "FALSE")]
        if isinstance(found, Value) and words:
            raise self.error(
                f"{node.short} is read as numbers here, so it cannot be {words[0][:40]!r}.", node
            )
        return found if isinstance(found, Categorical) else self.labels(node)

    def choice(self, call: Node) -> Value | Categorical:
        """Each branch is worked out only in its own rows, so ifelse(x > 0, log(x), 0) is safe."""
        chosen = self.truths(call.args[0]) == 1
        branches = [pair for pair in zip((chosen, ~chosen), call.args[1:]) if pair[0].any()]
        numbers, codes, labels = [], np.zeros(self.nrows, np.intp), list[str]()
        for where, branch in branches:
            part = self.at(where, branch)
            with part.blaming(branch):
                if call.learned:
                    found = part.labels(branch)
                    codes[where] = found.codes.astype(np.intp) + len(labels)
                    labels += found.levels
                else:
                    numbers.append(values.spread(part.number(branch), where))
        if call.learned:
            return replace(factor(codes, labels, sort=True), as_written=True)
        return values.chosen(chosen, numbers[0], numbers[-1])

    def membership(self, node: Node) -> Value:
        subject, items = node.args[0], cast(list, node.learned)
        texts = [item for item in items if isinstance(item, str)]

        def test(part: Evaluator) -> np.ndarray:
            return among(
                part._compared(subject, texts) if texts else _numbers_behind(part.any_value(subject)), items
            )

        return values.truth(self._where_known(subject, test, any(item is None for item in items)) == 1)

    def arithmetic(self, node: Node) -> Value:
        operands = [self.number(arg) for arg in node.args]
        if node.is_chain("^"):
            return values.power(*operands)
        if node.is_chain("%%"):
            return values.remainder(*operands)
        if node.is_chain("%/%"):
            return values.floor(values.divide(*operands))
        signed = list(zip(("", *node.operators), operands))
        if node.is_chain("+", "-"):
            return values.balanced(values.add, [values.negative(v) if s == "-" else v for s, v in signed])
        above = values.balanced(values.multiply, [value for sign, value in signed if sign != "/"])
        below = [value for sign, value in signed if sign == "/"]
        return values.divide(above, values.balanced(values.multiply, below)) if below else above

    def comparison(self, node: Node) -> Value:
        if len(node.args) > 2:
            raise self.error("Comparisons do not chain. Join them with &, as in I(0 < x & x < 1).", node)
        test = _TESTS[node.operators[0]]
        if any(arg.kind == "string" for arg in node.args):
            return values.truth(test(self._text_order(node), 0))
        left, right = (_numbers_behind(self.any_value(arg)) for arg in node.args)
        if isinstance(left, Value) and isinstance(right, Value):
            return values.truth(test(values.compare(left, right), 0))
        found, other = (left, right) if isinstance(left, Categorical) else (right, left)
        assert isinstance(found, Categorical)
        if node.is_chain("==", "!=") and isinstance(other, Categorical):
            return values.truth(test(self._text_order(node), 0))
        # A factor whose levels are numbers can be compared with one, as in R.
        is_numbered = node.is_chain("==", "!=") and any(number_in(each) is not None for each in found.levels)
        if is_numbered and isinstance(other, Value) and isinstance(other.data, Fraction):
            return values.truth(test(among(found, [other.data]), True))
        return values.truth(test(values.compare(*map(self.number, node.args)), 0))

    def _text_order(self, node: Node) -> np.ndarray:
        """Negative, zero or positive in each row. Text has an order only where it is a date."""
        typed = [arg.text for arg in node.args if arg.kind == "string"]
        sides = [self._compared(arg, typed) for arg in node.args]
        texts = {level for side in sides for level in side.levels}
        seconds = {text: each for text in texts if (each := seconds_of(text)) is not None}
        order = {each: j for j, each in enumerate(sorted(seconds.values()))}
        rank = {text: order[seconds[text]] if text in seconds else -1 - j for j, text in enumerate(texts)}
        if len(seconds) < len(texts) and not node.is_chain("==", "!="):
            raise self.error(
                "Text can only be compared with == or !=, unless it is a date as 2020-12-31.", node
            )
        left, right = (np.array([rank[level] for level in side.levels])[side.codes] for side in sides)
        return left - right


def _combined(first: Categorical, second: Categorical) -> Categorical:
    """A level for each pair that occurs, with the first varying fastest."""
    width = len(first.levels)
    pairs, codes = np.unique(second.codes.astype(np.int64) * width + first.codes, return_inverse=True)
    labels = [f"{first.levels[pair % width]}.{second.levels[pair // width]}" for pair in pairs.tolist()]
    return replace(factor(codes, labels, sort=False), as_written=True)


def _extreme(is_largest: bool, a: Value, b: Value) -> Value:
    signs = Value(a.data - b.data).signs()
    return replace(values.chosen(signs >= 0 if is_largest else signs <= 0, a, b), logical=False)
