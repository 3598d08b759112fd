"""The variables of a formula, worked out on complete rows."""

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled, as_data, with_sources
from exactreg.data import Categorical, Numeric
from exactreg.data.variables import factor_of
from exactreg.design import values
from exactreg.design.formula import column_names
from exactreg.design.functions import FUNCTIONS
from exactreg.design.gains import Magnified, measure
from exactreg.design.limits import MAX_LEVELS
from exactreg.design.parser import COMPARISONS
from exactreg.design.rows import FACTOR_CALLS, Input
from exactreg.design.syntax import Checker, Node
from exactreg.design.values import Fault, Value
from exactreg.errors import TooManyLevelsError
from exactreg.numbers.text import parse_number

# A factor, or numbers: one column, or several for a polynomial.
Variable = Categorical | tuple[Column, ...]

_TESTS: dict[str, np.ufunc] = dict(
    zip(COMPARISONS, (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal))
)
_WHOLE_TERMS = (*FACTOR_CALLS, "poly", "offset")
_SYNONYMS = {"ln": "log", "absolute": "abs", "fabs": "abs"}
_REWRITINGS = {
    "log2": "For log2(x), write I(log(x)/log(2))",
    "expm1": "For expm1(x), write I(exp(x) - 1)",
}


def _unsupported(name: str) -> str:
    """A function with a similar name would be another model, so only the same one is offered."""
    known = ["I", "factor", "poly", "offset", *FUNCTIONS]
    bare = name.rpartition(".")[2].lower()
    if same := [each for each in known if each.lower() == _SYNONYMS.get(bare, bare)]:
        return f"There is no function {name!r}. Did you mean {same[0]!r}?"
    advice = _REWRITINGS.get(bare, "Work it out as a column of the data, and name that column")
    return f"The function {name!r} is not supported. {advice}. The functions are: {', '.join(known)}."


def _column_of(source: str, node: Node, inputs: Mapping[str, Input], nrows: int) -> Column:
    return Evaluator(source, inputs, nrows, str).column(node)


class Evaluator(Checker):
    """Works out pieces of the text `source` on inputs that have no missing value."""

    def __init__(
        self, source: str, inputs: Mapping[str, Input], nrows: int, place: Callable[[int], str]
    ) -> None:
        self.source, self.nrows, self.place = source, nrows, place
        self.inputs = {
            name: replace(each, column=as_data(each.column)) if isinstance(each, Numeric) else each
            for name, each in inputs.items()
        }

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
        degree, value = self.degree(call), self.number(call.args[0])
        values.check_size(value.bits * degree, value, columns=(degree + 1) // 2)
        column = self._magnified(value.column(self.nrows), call.args[0])
        return (column, *(column**power for power in range(2, degree + 1)))

    def any_value(self, node: Node) -> Value | Categorical:
        if node.kind == "name":
            found = self.inputs[node.text]
            return Value(found.column, logical=found.logical) if isinstance(found, Numeric) else found
        if node.kind == "brackets" or node.is_call("I"):
            return self.any_value(self.argument(node))
        if node.is_call(*FACTOR_CALLS):
            return self.factor(self.argument(node))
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
        if node.is_chain("+", "-", "*", "/", "^", "&", "|"):
            return self.arithmetic(node)
        raise self.error("This has no meaning in arithmetic.", node)

    def number(self, node: Node) -> Value:
        found = self.any_value(node)
        if isinstance(found, Categorical):
            message = f"{node.short} is a factor, with levels such as {found.levels[0][:40]!r}"
            raise self.error(f"{message}, but numbers are needed here.", node)
        return found

    def function(self, call: Node) -> Value:
        if call.text in _WHOLE_TERMS:
            raise self.error(f"{call.text}() must be a term of its own.", call)
        if call.text not in FUNCTIONS:
            raise self.error(_unsupported(call.text[:40]), call)
        return FUNCTIONS[call.text].value(self.number(self.argument(call)))

    def arithmetic(self, node: Node) -> Value:
        operands = [self.number(arg) for arg in node.args]
        if node.is_chain("^"):
            return values.power(*operands)
        if node.is_chain("&", "|"):
            join = np.logical_and if node.is_chain("&") else np.logical_or
            return values.truth(reduce(join, (operand.signs() != 0 for operand in operands)))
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
        left, right = node.args
        if "string" not in (left.kind, right.kind):
            return values.truth(test(values.compare(self.number(left), self.number(right)), 0))
        if not node.is_chain("==", "!="):
            raise self.error("Text can only be compared with == or !=.", node)
        level, other = (left, right) if left.kind == "string" else (right, left)
        found = self.factor(other)
        code = found.levels.index(level.text) if level.text in found.levels else -1
        return values.truth(test(found.codes, code))
