"""A syntax tree to lists of terms, by R's algebra of formulas."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from exactreg.data import Table
from exactreg.design.limits import MAX_COLUMNS, MAX_EXPANSION, MAX_ORDER
from exactreg.design.parser import COMPARISONS, parse
from exactreg.design.spellings import MIXED_MODELS, SPELLINGS, refuse_out_of_scope
from exactreg.design.syntax import WORDS, Checker, Node, quoted
from exactreg.errors import error_at, suggestion

# A term is a set of variables, held as bits. A dict keeps terms distinct and in order.
_Terms = dict[int, None]


@dataclass(frozen=True, eq=False)
class Side:
    """A right-hand side, expanded. A variable is a column or a call, and is known by its text."""

    source: str
    variables: dict[str, Node]
    terms: tuple[tuple[str, ...], ...]
    intercept: bool
    offsets: tuple[Node, ...]
    response: Node

    def nodes(self) -> list[Node]:
        return [*self.variables.values(), *self.offsets]

    def keeping(self, terms: Sequence[tuple[str, ...]]) -> "Side":
        used = {label for term in terms for label in term}
        variables = {label: node for label, node in self.variables.items() if label in used}
        return replace(self, variables=variables, terms=tuple(terms))

    def __str__(self) -> str:
        parts = [*map(":".join, self.terms), *map(str, self.offsets)]
        return " + ".join(parts if self.intercept else ["0", *parts]) or "1"


@dataclass(frozen=True, eq=False)
class Formula:
    """`repeats` holds the variables that are multiplied by themselves, each with the place."""

    text: str
    response: Node
    sides: tuple[Side, ...]
    repeats: dict[str, Node]


def read_formula(source: str, table: Table, instruments: bool) -> Formula:
    """The response, the regressors and, after a bar, the instruments."""
    tree = parse(source)
    if not tree.is_chain("~") or len(tree.args) != 2:
        raise error_at("A formula has one ~ after its response, as in 'y ~ x'.", source, tree.start, tree.end)
    if "|" in source:
        _refuse_random_effects(tree.args[1], source)
    response, right = bind(tree, source, table).args
    parts = right.args if right.is_chain("|") else (right,)
    if len(parts) > 1 and not instruments:
        message = (
            "A bar introduces instruments: use er.iv for this formula. Absorbed fixed effects are not "
            "supported: add factor(g) as a term for each."
        )
        raise error_at(message, source, source.index("|", parts[0].end))
    if len(parts) != 2 and instruments:
        message = "Give all the instruments after one bar, as in 'y ~ x + w | z + w'."
        raise error_at(message, source, right.start, right.end)
    in_response = column_names([response])
    others = [name for name in table.names if name not in in_response]
    repeats: dict[str, Node] = {}
    sides, texts = [], []
    for position, part in enumerate(parts):
        expansion = _Expansion(source, others, repeats)
        # As in R's ivreg, a dot after the bar is the regressors, unless they have a dot themselves.
        if position and not any(node.kind == "dot" for node in parts[0].walk()):
            expansion.regressors = parts[0]
        side = expansion.side(part, response)
        if node := side.variables.get(str(response)):
            raise expansion.error(f"The response {response} cannot also be on the right of the ~.", node)
        if position and side.offsets:
            raise expansion.error("An offset belongs before the bar.", side.offsets[0])
        # A model may have no coefficient, but only where that is asked for outright.
        if not (side.terms or side.intercept) and (expansion.variables or expansion.dotted or instruments):
            raise expansion.error("This leaves no term and no intercept.", part)
        sides.append(side)
        texts.append(str(side if expansion.dotted else part))
    return Formula(f"{response} ~ {' | '.join(texts)}", response, tuple(sides), repeats)


def bind(node: Node, source: str, table: Table) -> Node:
    """The tree with every name spelt as the table spells it, and every function under its usual name."""
    if node.kind == "name":
        return node if node.text in table.names else _bound_name(node, source, table)
    if node.kind == "call":
        refuse_out_of_scope(node, source)
        if node.text == "Q" and [arg.kind for arg in node.args] == ["string"]:
            return node.standing_in("call", "I", [bind(replace(node.args[0], kind="name"), source, table)])
    args = tuple([bind(arg, source, table) for arg in node.args])
    if args != node.args:
        node = replace(node, args=args)
    if node.kind == "call" and node.text in SPELLINGS:
        return node.standing_in("call", SPELLINGS[node.text], args)
    return node


def _bound_name(node: Node, source: str, table: Table) -> Node:
    if node.text in ("pi", "np.pi", "math.pi"):
        return replace(node, kind="pi")
    name = table.resolve(node.text)
    if node.text in WORDS and name is None:
        return replace(node, kind="word")
    if name is None:
        message = f"There is no column {node.text[:80]!r}. {suggestion(node.text[:80], table.names)}"
        raise error_at(message, source, node.start, node.end)
    return replace(node, text=name)


def column_names(nodes: Iterable[Node]) -> dict[str, None]:
    """The columns that these expressions read, in order."""
    names: dict[str, None] = {}
    for node in nodes:
        if node.kind == "name":
            names[node.text] = None
        elif node.args:
            names |= column_names(node.args)
    return names


def _is_computed(node: Node) -> bool:
    """Whether this is an operation that has no other meaning in a formula, and so needs no I()."""
    if node.is_chain("%in%"):
        return node.args[1].is_call("c")
    return node.is_chain(*COMPARISONS, "&", "%%", "%/%") or (node.kind, node.text) == ("prefix", "!")


def _refuse_random_effects(node: Node, source: str) -> None:
    if node.kind == "brackets" and node.args[0].is_chain("|"):
        raise error_at(MIXED_MODELS, source, node.start, node.end)
    if node.kind == "brackets" or (node.kind == "chain" and not _is_computed(node)):
        for arg in node.args:
            _refuse_random_effects(arg, source)


def _positions(term: int) -> Iterator[int]:
    while term:
        lowest = term & -term
        yield lowest.bit_length() - 1
        term ^= lowest


class _Expansion(Checker):
    def __init__(self, source: str, others: list[str], repeats: dict[str, Node]) -> None:
        self.source, self.others, self.repeats = source, others, repeats
        self.regressors: Node | None = None
        self.bits: dict[str, int] = {}
        self.variables: list[tuple[str, Node]] = []
        self.offsets: dict[str, Node] = {}
        self.intercept, self.dotted, self.work = True, False, 0

    def side(self, node: Node, response: Node) -> Side:
        found = sorted(self.terms(node, 1), key=int.bit_count)
        if found and found[-1].bit_count() > MAX_ORDER:
            raise self.error(f"An interaction has more than {MAX_ORDER} variables, the limit.", node)
        terms = [tuple(self.variables[i][0] for i in _positions(term)) for term in found]
        offsets = tuple(self.offsets.values())
        return Side(self.source, dict(self.variables), (), self.intercept, offsets, response).keeping(terms)

    def terms(self, node: Node, sign: int) -> _Terms:
        """`sign` is 1 where terms are added, -1 where they are removed, and 0 inside a product."""
        if node.is_call("offset"):
            if sign != 1:
                raise self.error("An offset can only be added. To subtract one, write offset(-x).", node)
            self.offsets[str(node)] = node
            return {}
        if node.kind in ("name", "call") or _is_computed(node):
            return {self.variable(node): None}
        if node.kind == "dot":
            return self.dot(node, sign)
        if node.kind == "number" and node.text in ("0", "1") and sign:
            self.intercept = (node.text == "1") == (sign == 1)
            return {}
        if node.kind == "brackets" or (node.kind, node.text) == ("prefix", "+"):
            return self.terms(node.args[0], sign)
        if (node.kind, node.text) == ("prefix", "-") and sign:
            self.terms(node.args[0], -sign)
            return {}
        if node.is_chain("+", "-"):
            return self.sum(node, sign)
        if node.is_chain("*", "/", ":", "%in%"):
            return self.product(node)
        if node.is_chain("^"):
            return self.power(node)
        if node.kind == "string":
            raise self.error(f"A column name takes backticks, not quotes: {quoted(node.text[:80])}.", node)
        if node.is_chain("|", "~"):
            raise self.error(f"A {node.operators[0]} has no meaning inside a term.", node)
        raise self.error("This is not a term. Arithmetic goes inside I(), as in I(x/2).", node)

    def variable(self, node: Node) -> int:
        label = str(node)
        if label not in self.bits:
            self.bits[label] = 1 << len(self.variables)
            self.variables.append((label, node))
        return self.bits[label]

    def dot(self, node: Node, sign: int) -> _Terms:
        self.dotted = True
        if self.regressors:
            offsets = dict(self.offsets)
            terms = self.terms(self.regressors, sign)
            self.offsets = offsets
            return terms
        # Spelling a name costs far more than joining two terms.
        self.spend(20 * len(self.others), len(self.others), node)
        return {self.variable(Node("name", name, node.start, node.end)): None for name in self.others}

    def spend(self, work: int, count: int, node: Node) -> None:
        self.work += work
        if count > MAX_COLUMNS:
            raise self.error(f"This expands to more than {MAX_COLUMNS:,} columns, the limit.", node)
        if self.work > MAX_EXPANSION:
            raise self.error(f"Expanding this takes more than {MAX_EXPANSION:,} steps, the limit.", node)

    def sum(self, node: Node, sign: int) -> _Terms:
        total: _Terms = {}
        for symbol, arg in zip(("+", *node.operators), node.args):
            if symbol == "+":
                total |= self.terms(arg, sign)
            else:
                for term in self.terms(arg, -sign):
                    total.pop(term, None)
            self.spend(1, len(total), node)
        return total

    def crossed(self, left: Iterable[int], right: _Terms, node: Node) -> _Terms:
        result: _Terms = {}
        for a in left:
            result |= {a | b: None for b in right}
            self.spend(len(right), len(result), node)
        return result

    def operand(self, node: Node) -> _Terms:
        if not (terms := self.terms(node, 0)):
            raise self.error("No term is left here to cross with another.", node)
        return terms

    def product(self, node: Node) -> _Terms:
        total = self.operand(node.args[0])
        alone = next(iter(total)) if len(total) == 1 else 0
        for symbol, arg in zip(node.operators, node.args[1:]):
            right = self.operand(arg)
            if len(right) == 1 and symbol in ("*", ":") and arg.kind != "dot":
                (term,) = right
                self.note_repeats(alone & term, node)
                alone |= term
            if symbol == ":":
                total = self.crossed(total, right, node)
            elif symbol == "*":
                total = total | right | self.crossed(total, right, node)
            elif symbol == "/":
                total = total | self.crossed([reduce(operator.or_, total)], right, node)
            else:
                total = self.crossed(total, {reduce(operator.or_, right): None}, node)
            self.spend(len(total), len(total), node)
        return total

    def power(self, node: Node) -> _Terms:
        base, exponent = node.args
        total = terms = self.operand(base)
        order = float(exponent.text) if exponent.kind == "number" else 0.0
        if order < 1 or not order.is_integer():
            advice = f"For a power, write I({str(node)[:80]})."
            raise self.error(f"Here ^ crosses terms, and needs a whole number. {advice}", node)
        if len(terms) == 1 and order > 1 and base.kind != "dot":
            self.note_repeats(next(iter(terms)), node)
        for _ in range(min(int(order), len(terms)) - 1):
            total = self.crossed(terms, total, node)
        return total

    def note_repeats(self, term: int, node: Node) -> None:
        self.repeats |= {self.variables[i][0]: node for i in _positions(term)}
