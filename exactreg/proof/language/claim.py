"""A claim: its goals, and all that it declares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Literal, NamedTuple

from exactreg.errors import ExactregError
from exactreg.proof.language.declarations import Model, define, extended, mapped
from exactreg.proof.language.limits import CERTIFIED, MAX_LETS, TYPED
from exactreg.proof.language.parser import Parser
from exactreg.proof.language.scope import Scope
from exactreg.proof.language.shapes import at_least
from exactreg.proof.language.spelling import spell, spell_size
from exactreg.proof.language.standard import SQUARES, STANDARD
from exactreg.proof.language.terms import (
    CONSTANTS,
    MOMENTS,
    ONE,
    SCALAR,
    Op,
    Size,
    Statement,
    Term,
)
from exactreg.proof.language.theory import Symbol, Theory
from exactreg.proof.language.tokens import FUNCTIONS


class Typed(NamedTuple):
    """How a term was typed. It serves printing alone, and has no bearing on any verdict.

    | kind | name | arguments | typed as |
    |---|---|---|---|
    | call | a function | its arguments | `Q(a, v)`, `abs(a)`, `SD(b1)`, `Corr(a, b)` |
    | indexed | a symbol or an abbreviation | a ROW for each index, if any | `y_ij`, `ybar_ij`, `bi` |
    | mean | | the summand | `mean(x_i)` |
    | power | | the base and the exponent | `a^(2/n)` |
    | conditional | | what follows the bar | a moment given X |
    """

    kind: Literal["call", "indexed", "mean", "power", "conditional"]
    name: str
    arguments: tuple[Term, ...]


@dataclass(frozen=True)
class Claim(Theory):
    """A theory as a user typed it. `typed` has the typed form of terms that the reader expanded."""

    text: str
    standard: bool
    namespace: Scope = field(compare=False)
    typed: Mapping[Term, Typed] = field(default_factory=dict, compare=False)

    def __repr__(self) -> str:
        return f"Claim({self.text!r})"

    @property
    def understood(self) -> str:
        """The claim as it was read, with every product and size written out."""
        return ", ".join(map(spell, self.goals))

    @property
    def random(self) -> Symbol | None:
        return self.symbols[self.namespace.random] if self.namespace.random else None

    def declarations(self) -> dict[str, object]:
        """Plain data, from which `declare` rebuilds the claim. The standard model is written out."""
        return {
            "dims": list(self.dims),
            "symbols": {name: _declaration(symbol) for name, symbol in self.symbols.items()},
            "let": {name: spell(term) for name, term in self.let.items()},
            "given": [spell(statement) for statement in self.given],
        }

    def term(self, text: str) -> Term:
        term = Parser(text, self.namespace, CERTIFIED).term()
        self._require_known_sizes([term])
        return term

    def statement(self, text: str) -> Statement:
        first, *others = Parser(text, self.namespace, CERTIFIED).statements()
        if others:
            raise ExactregError("Expected one statement, not a chain of several.")
        self._require_known_sizes(first.sides)
        return first

    def statements(self, text: str) -> tuple[Statement, ...]:
        """A typed statement, such as a hint. A chain gives one for each link."""
        return Parser(text, self.namespace, TYPED).statements()

    def with_let(self, mapping: Mapping[str, str]) -> Claim:
        """The same claim, with more abbreviations. Their names must be fresh."""
        texts = mapped(mapping, "abbreviations", MAX_LETS)
        if not texts:
            return self
        model = Model(self.namespace.without(), self.symbols, dict(self.let), self.given)
        model.scope.announce(texts)
        define(model, texts, CERTIFIED)
        self._require_known_sizes(model.let[name] for name in texts)
        claim = replace(self, let=model.let, namespace=model.scope)
        if any(name in FUNCTIONS for name in texts) or claim.statements(self.text) != self.goals:
            raise ExactregError("A new abbreviation must not take a name that already has a meaning.")
        return claim

    def is_random(self, term: Term) -> bool:
        """Whether the term depends on the random vector outside E, Var and Cov."""
        return self.namespace.measure(term, CERTIFIED).degree > 0

    @cached_property
    def _sized(self) -> set[str]:
        """The abbreviations whose sizes were already found to be positive."""
        return set()

    def _require_known_sizes(self, terms: Iterable[Term]) -> None:
        """Refuse a size that may be below 1. Otherwise, writing I(n-k) would let a proof assume n > k."""
        pending, opened, sizes = list(terms), set(), set[Size]()
        while pending:
            op, operands, shape, name = pending.pop()
            pending += operands
            if op in CONSTANTS:
                sizes.update(shape)
            elif op == Op.NAME and name in self.let and name not in self._sized and name not in opened:
                opened.add(name)
                pending.append(self.let[name])
        for size in sizes:
            if not at_least(size, ONE) and not any(at_least(size, known) for known in self.sizes):
                raise ExactregError(f"The size {spell_size(size)} is not known to be positive.")
        self._sized.update(opened)


def declare(
    text: str,
    dims: object = None,
    symbols: object = None,
    let: object = None,
    given: object = None,
    *,
    standard: bool | None = None,
) -> Claim:
    """Parse a claim. It extends the standard model if `standard` is true or, by default, without symbols."""
    if standard not in (None, True, False):
        raise ExactregError(f"standard must be true or false, not {type(standard).__name__}.")
    standard = symbols is None if standard is None else bool(standard)
    scope, symbols, let, given = extended(_base(standard), dims, symbols, let, given)
    claim = Claim(Parser(text, scope).statements(), scope.dims, symbols, let, given, text, standard, scope)
    _refuse_conditioning(claim)
    return claim


@cache
def _base(standard: bool) -> Model:
    if not standard:
        return Model(Scope(), {}, {}, ())
    model = extended(_base(False), **STANDARD)
    model.scope.squares = set(SQUARES)
    return model


def _refuse_conditioning(claim: Claim) -> None:
    """Refuse moments beside a hypothesis on the random vector, which would change its distribution."""
    for hypothesis in claim.hypotheses if claim.random else ():
        if any(map(claim.is_random, hypothesis.sides)):
            sides = (side for statement in (*claim.goals, *claim.given) for side in statement.sides)
            if any(node.op in MOMENTS for node in claim.reachable(sides)):
                raise ExactregError(
                    f"The hypothesis {spell(hypothesis)} restricts the random vector, so it cannot be "
                    "combined with E, Var or Cov. State it for fixed symbols, or as an abbreviation."
                )


def _declaration(symbol: Symbol) -> dict[str, object]:
    fields: dict[str, object] = {"scalar": True}
    if symbol.shape != SCALAR:
        fields = {"shape": [spell_size(size) for size in symbol.shape]}
    fields["assume"] = list(map(str, symbol.assume))
    if symbol.mean and symbol.cov:
        fields["random"] = {"mean": spell(symbol.mean), "cov": spell(symbol.cov)}
    return fields
