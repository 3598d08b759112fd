"""A claim: its goals, and all that it declares."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from exactreg.errors import ExactregError
from exactreg.proof.language.declarations import Model, Symbol, define, extended, mapped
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
    Predicate,
    Size,
    Statement,
    Term,
    reachable,
)
from exactreg.proof.language.tokens import FUNCTIONS


@dataclass(frozen=True)
class Claim:
    text: str
    goals: tuple[Statement, ...]
    dims: tuple[str, ...]
    symbols: dict[str, Symbol]
    let: dict[str, Term]  # Each comes after those that it uses.
    given: tuple[Statement, ...]
    standard: bool
    namespace: Scope = field(compare=False)

    def __repr__(self) -> str:
        return f"Claim({self.text!r})"

    @property
    def understood(self) -> str:
        """The claim as it was read, with every product and size written out."""
        return ", ".join(map(spell, self.goals))

    @property
    def hypotheses(self) -> tuple[Statement, ...]:
        """The properties of the symbols, then the givens."""
        leaves = self.namespace.leaves
        assumed = (Statement(each, (leaves[s.name],)) for s in self.symbols.values() for each in s.assume)
        return (*assumed, *self.given)

    @property
    def conditions(self) -> tuple[Statement, ...]:
        """The hypotheses, and the implicit condition that the covariance is positive semidefinite."""
        cov = self.random and self.random.cov
        return (
            (*self.hypotheses, Statement(Predicate.POSITIVE_SEMIDEFINITE, (cov,))) if cov else self.hypotheses
        )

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

    def reachable(self, terms: Iterable[Term]) -> Iterator[Term]:
        """Every distinct node of the terms, operands first, opening each abbreviation once."""
        return reachable(terms, self.let)

    def is_random(self, term: Term) -> bool:
        """Whether the term depends on the random vector outside E, Var and Cov."""
        return self.namespace.measure(term, CERTIFIED).degree > 0

    @cached_property
    def sizes(self) -> frozenset[Size]:
        """The sizes in the goals, givens and symbols. The claim is about cases where all are positive."""
        terms = [side for statement in (*self.goals, *self.given) for side in statement.sides]
        terms += [self.namespace.leaves[name] for name in self.symbols]
        terms += [moment for s in self.symbols.values() for moment in (s.mean, s.cov) if moment]
        return frozenset(size for node in self.reachable(terms) for size in node.shape)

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
    claim = Claim(text, Parser(text, scope).statements(), scope.dims, symbols, let, given, standard, scope)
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
