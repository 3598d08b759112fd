"""Checking declarations that arrive as plain data, and parsing the texts in them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from exactreg.errors import ExactregError, require_choice
from exactreg.proof.language import shapes
from exactreg.proof.language.limits import (
    MAX_DIMS,
    MAX_GIVENS,
    MAX_LETS,
    MAX_NAME,
    MAX_SYMBOLS,
    TYPED,
    Limits,
)
from exactreg.proof.language.parser import Parser
from exactreg.proof.language.scope import NAME, Measure, Scope, plain, too_deep, unbraced
from exactreg.proof.language.spelling import spell_shape
from exactreg.proof.language.terms import (
    MOMENTS,
    ONE,
    PROPERTIES,
    SCALAR,
    Op,
    Predicate,
    Shape,
    Statement,
    Term,
    reachable,
)
from exactreg.proof.language.theory import Symbol

# What users pass as declarations.
Texts: TypeAlias = str | Sequence[str]
SymbolSpecs: TypeAlias = Mapping[str, Mapping[str, object]]


class Model(NamedTuple):
    """Everything that a claim declares."""

    scope: Scope
    symbols: dict[str, Symbol]
    let: dict[str, Term]
    given: tuple[Statement, ...]


class DeclarationError(ExactregError):
    """`subject` is the declared name that is at fault, or the number of the given."""

    def __init__(self, message: str, subject: str | int | None = None) -> None:
        super().__init__(message)
        self.subject = subject


@contextmanager
def within(place: str, subject: str | int | None = None) -> Iterator[None]:
    """Say where an error arose."""
    try:
        yield
    except ExactregError as error:
        raise DeclarationError(f"{place}: {error}", subject) from None


def listed(value: object, what: str, most: int) -> list[Any]:
    """A list of items. None is no items, and a text is one."""
    items = [] if value is None else [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple):
        raise ExactregError(f"{what} must be a list, not {type(value).__name__}.")
    if len(items) > most:
        raise ExactregError(f"{what} has too many entries: the limit is {most}.")
    return list(items)


def mapped(value: object, what: str, most: int) -> dict[str, Any]:
    if not isinstance(value, Mapping | None):
        raise ExactregError(f"{what} must be a dict, not {type(value).__name__}.")
    if not all(isinstance(key, str) for key in listed(list(value or ()), what, most)):
        raise ExactregError(f"The keys of {what} must be text.")
    return dict(value or {})


def unique_fields(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A JSON object. Of a repeated field a reader may see the first, where Python would keep the last."""
    fields: dict[str, object] = {}
    for key, value in pairs:
        if key in fields:
            raise ExactregError(f"The field {key[:MAX_NAME]!r} appears twice.")
        fields[key] = value
    return fields


def extended(base: Model, dims: object, symbols: object, let: object, given: object) -> Model:
    """A model with more declarations. A new name may replace an abbreviation of the base."""
    specs, texts = mapped(symbols, "symbols", MAX_SYMBOLS), mapped(let, "let", MAX_LETS)
    sides = {}
    for name, spec in specs.items():
        with within(f"In the symbol {name[:MAX_NAME]}", name):
            sides[name] = _sides(spec)
    if dims is None:
        words = (
            word for pair in sides.values() for side in pair for word in re.findall(NAME, unbraced(side))
        )
        spellings: dict[str, str] = {}
        for word in words:  # k1 and k_1 are one dimension.
            spellings.setdefault(plain(word), word)
        dims = list(spellings.values())
    new_dims = [name for name in listed(dims, "dims", MAX_DIMS) if name not in base.scope.dims]
    fresh = Scope()
    fresh.announce([*new_dims, *specs, *texts])
    model = _without(base, {name for name in base.let if fresh.find(name)})
    scope = model.scope
    for name in (*specs, *texts, *new_dims):
        if taken := scope.find(name):
            raise DeclarationError(
                f"{taken[0]} belongs to the standard model and cannot be declared again. Choose another "
                "name, or declare all the symbols yourself.",
                name,
            )
    scope.announce([*new_dims, *specs, *texts])
    scope.dims += tuple(new_dims)
    scope.leaves.update({name: Term(Op.NAME, (), SCALAR, name) for name in new_dims})
    sizes = Scope()
    sizes.announce(scope.dims)
    sizes.dims, sizes.leaves = scope.dims, scope.leaves
    for name, spec in specs.items():
        with within(f"In the symbol {name}", name):
            rows, columns = (Parser(side, sizes).size() for side in sides[name])
            model.symbols[name] = _symbol(name, (rows, columns), spec, scope)
    define(model, texts, TYPED)
    if scope.random in specs:
        model.symbols[scope.random] = _with_law(
            model, model.symbols[scope.random], specs[scope.random]["random"]
        )
    statements = list(model.given)
    for number, text in enumerate(listed(given, "given", MAX_GIVENS), 1):
        with within(f"In given {number}", number):
            statements += Parser(text, scope).statements()
    return model._replace(given=tuple(statements))


def define(model: Model, texts: Mapping[str, str], limits: Limits) -> None:
    """Add announced abbreviations to a model under construction, each after those that it uses."""
    scope = model.scope

    def visit(name: str, path: Sequence[str]) -> None:
        if name in path:
            circle = " uses ".join([*path[path.index(name) :], name])
            raise DeclarationError(f"The abbreviations are circular: {circle}.", name)
        if name in scope.leaves:
            return
        if len(path) > limits.depth:
            raise too_deep(limits)
        with within(f"In the abbreviation {name}", name):
            parser = Parser(texts[name], scope, limits)
        for token in parser.tokens:
            if token.kind == "name" and token.text not in scope.leaves:
                visit(token.text, [*path, name])
        with within(f"In the abbreviation {name}", name):
            _add_let(model, name, parser.term(), limits)

    for name in texts:
        visit(name, [])


def _add_let(model: Model, name: str, term: Term, limits: Limits) -> None:
    depth, length, degree = model.scope.measure(term, limits)
    if depth >= limits.depth:
        raise too_deep(limits)
    model.let[name] = term
    model.scope.leaves[name] = Term(Op.NAME, (), term.shape, name)
    model.scope.measures[name] = Measure(depth + 1, length, degree)


def _without(base: Model, dropped: set[str]) -> Model:
    """A copy without some abbreviations. The others keep their meaning: these are written out in them."""

    def opened(term: Term) -> Term:
        if term.op == Op.NAME and term.value in dropped:
            return opened(base.let[term.value])
        return term._replace(operands=tuple(map(opened, term.operands)))

    let = {name: opened(term) if dropped else term for name, term in base.let.items() if name not in dropped}
    return Model(base.scope.without(dropped), dict(base.symbols), let, base.given)


def _sides(spec: object) -> list[str]:
    fields = mapped(spec, "a declaration", MAX_SYMBOLS)
    for key in fields:
        require_choice("field", key[:MAX_NAME], ("shape", "scalar", "assume", "random"))
    scalar, shape = fields.get("scalar", False), fields.get("shape")
    if scalar is True and shape is None:
        return ["1", "1"]
    if scalar is False and isinstance(shape, list | tuple) and len(shape) == 2:
        sides = [str(max(-999, min(side, 999))) if type(side) is int else side for side in shape]
        if all(isinstance(side, str) and len(side) <= TYPED.characters for side in sides):
            return sides
    raise ExactregError('Give either "scalar": true, or a "shape" with two sizes, such as ["n", "k"].')


def _symbol(name: str, shape: Shape, spec: Mapping[str, object], scope: Scope) -> Symbol:
    leaf = scope.leaves[name] = Term(Op.NAME, (), shape, name)
    assume = listed(spec.get("assume"), "assume", 2 * len(PROPERTIES))
    for each in assume:
        require_choice("property", each[:MAX_NAME] if isinstance(each, str) else type(each), PROPERTIES)
        shapes.having(Predicate(each), leaf)
    if spec.get("random") is not None:
        if scope.random:
            raise ExactregError(
                f"Only one vector can be random, and {scope.random} already is. Stack the two into one."
            )
        if shape[1] != ONE:
            raise ExactregError(f"Only a column can be random, but this is {spell_shape(shape)}.")
        scope.random, scope.measures[name] = name, Measure(degree=1)
    return Symbol(name, shape, tuple(dict.fromkeys(map(Predicate, assume))))


def _with_law(model: Model, symbol: Symbol, law: object) -> Symbol:
    if not isinstance(law, Mapping) or set(law) != {"mean", "cov"}:
        raise ExactregError(f"The random vector {symbol.name} needs a mean and a cov, and nothing else.")
    terms = []
    for key, columns in ("mean", ONE), ("cov", symbol.shape[0]):
        with within(f"In the {key} of {symbol.name}", symbol.name):
            text = "0" if type(law[key]) is int and law[key] == 0 else law[key]
            terms.append(Parser(text, model.scope).term((symbol.shape[0], columns)))
            if any(node.op in MOMENTS or node.value == symbol.name for node in reachable(terms, model.let)):
                raise ExactregError(f"It must be fixed, so it cannot use {symbol.name}, E, Var or Cov.")
    return symbol._replace(mean=terms[0], cov=terms[1])
