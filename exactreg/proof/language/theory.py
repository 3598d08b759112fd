"""What a certificate is about: goals, and all that they are declared with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from exactreg.proof.language import terms
from exactreg.proof.language.terms import MOMENTS, SCALAR, Op, Predicate, Shape, Size, Statement, Term


class Symbol(NamedTuple):
    name: str
    shape: Shape
    assume: tuple[Predicate, ...] = ()
    mean: Term | None = None
    cov: Term | None = None


@dataclass(frozen=True)
class Theory:
    """`axes` holds each dimension that is a product of others, as n = a*b*m in a balanced layout.

    Its rows are numbered by one index for each axis, of which the last runs fastest.
    """

    goals: tuple[Statement, ...]
    dims: tuple[str, ...]
    symbols: dict[str, Symbol]
    let: dict[str, Term]  # Each comes after those that it uses.
    given: tuple[Statement, ...]
    axes: Mapping[Size, tuple[Size, ...]] = field(default_factory=dict, kw_only=True)

    @cached_property
    def leaves(self) -> dict[str, Term]:
        """The term for each name."""
        shapes = {name: each.shape for name, each in self.symbols.items()}
        shapes |= {name: each.shape for name, each in self.let.items()}
        return {name: Term(Op.NAME, (), shapes.get(name, SCALAR), name) for name in (*self.dims, *shapes)}

    @property
    def randoms(self) -> list[Symbol]:
        """Different random symbols are uncorrelated."""
        return [symbol for symbol in self.symbols.values() if symbol.mean]

    @property
    def hypotheses(self) -> tuple[Statement, ...]:
        """The properties of the symbols, then the givens."""
        assumed = (
            Statement(each, (self.leaves[s.name],)) for s in self.symbols.values() for each in s.assume
        )
        return (*assumed, *self.given)

    @property
    def conditions(self) -> tuple[Statement, ...]:
        """The hypotheses, and what goes without saying: that each covariance is semidefinite."""
        covariances = (Statement(Predicate.POSITIVE_SEMIDEFINITE, (s.cov,)) for s in self.randoms if s.cov)
        return (*self.hypotheses, *covariances)

    @property
    def stated(self) -> list[Term]:
        """The sides of the goals and the givens, and the means and covariances."""
        sides = [side for statement in (*self.goals, *self.given) for side in statement.sides]
        return sides + [moment for symbol in self.randoms for moment in (symbol.mean, symbol.cov) if moment]

    @cached_property
    def sizes(self) -> frozenset[Size]:
        """The sizes in the goals, givens and symbols. The claim is about cases where all are positive."""
        roots = [*self.stated, *(self.leaves[name] for name in self.symbols)]
        return frozenset(size for node in self.reachable(roots) for size in terms.sizes_of(node))

    def reachable(self, roots: Iterable[Term]) -> Iterator[Term]:
        """Every distinct node of the terms, operands first, opening each abbreviation once."""
        return terms.reachable(roots, self.let)

    def degree(self, term: Term) -> float:
        """A bound on the degree in the random symbols, outside E, Var and Cov. It may be infinite."""
        found: dict[Term, float] = {self.leaves[symbol.name]: 1 for symbol in self.randoms}
        for node in self.reachable([term]):
            if node.op == Op.NAME:
                found.setdefault(node, found[self.let[node.value]] if node.value in self.let else 0)
            else:
                found[node] = (
                    0
                    if node.op in MOMENTS
                    else terms.degree_of(node, [found[each] for each in node.operands])
                )
        return found[term]

    def is_random(self, term: Term) -> bool:
        return self.degree(term) > 0
